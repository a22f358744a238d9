//! The header's menu that shows how the chat's tool servers stand.

use egui::{Frame, Label, Ui};

use crate::base::ChatId;
use crate::base::text::excerpt;
use crate::model::chat::{ToolServer, ToolServerState};
use crate::t;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::{State, caption, error, icon_button, loading, menu, muted, state_mark, strong};
use crate::ui::{Cx, Job};

const WIDTH: f32 = 320.0;

#[derive(Default)]
pub struct ToolServers {
    reading: Job<Vec<ToolServer>>,
    servers: Vec<ToolServer>,
}

impl ToolServers {
    pub fn button(&mut self, ui: &mut Ui, cx: &Cx, chat: Option<&ChatId>) {
        if let Some(servers) = self.reading.take() {
            self.servers = servers;
        }
        let button = icon_button(ui, icon::PLUG, t!("tool-servers"));
        if button.clicked() && !self.reading.is_busy() {
            self.servers.clear();
            self.reading.start(cx.handle.tool_servers(chat.cloned()));
        }
        menu(&button, |ui| {
            ui.set_width(WIDTH);
            Frame::new().inner_margin(GAP).show(ui, |ui| self.list(ui));
        });
    }

    fn list(&self, ui: &mut Ui) {
        ui.label(strong(t!("tool-servers")));
        if let Some(fault) = &self.reading.error {
            error(ui, fault);
        } else if self.reading.is_busy() {
            loading(ui, t!("tool-servers-reading"));
        } else if self.servers.is_empty() {
            ui.add(Label::new(muted(t!("tool-servers-none"))).wrap());
        }
        for server in &self.servers {
            let (mark, word, detail) = match &server.state {
                ToolServerState::Ready { tools } => {
                    (State::Done, t!("tool-servers-ready", count = tools.len()), excerpt(&tools.join(", "), 300))
                }
                ToolServerState::Starting => (State::Idle, t!("tool-servers-starting"), String::new()),
                ToolServerState::NeedsLogin => {
                    (State::NeedsYou, t!("tool-servers-no-login"), t!("tool-servers-log-in", name = &server.name))
                }
                ToolServerState::Failed { cause } => (State::Failed, t!("tool-servers-failed"), cause.clone()),
                ToolServerState::Off => (State::Paused, t!("tool-servers-off"), String::new()),
            };
            ui.horizontal(|ui| {
                state_mark(ui, mark, &word);
                ui.label(excerpt(&server.name, 28));
                ui.label(caption(word));
            });
            if !detail.is_empty() {
                ui.add(Label::new(caption(detail)).wrap().selectable(true));
            }
        }
    }
}
