//! What can be done with any chat, from its row or its header: watch it, copy its answer, paste one, see its details.

use std::path::PathBuf;

use egui::{Context, Label, RichText, Ui};

use super::{ending, list};
use crate::base::text::excerpt;
use crate::base::{ChatId, ProjectId};
use crate::runtime::{Completion, PasteAccess};
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{self, Answer, Banner, Dialog, MenuItem, icon_button, menu_item};
use crate::ui::{Cx, Intent, Job};
use crate::{msg, t};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChatIntent {
    Watch,
    Pause,
    Unwatch,
    Copy,
    Paste,
    Details,
}

#[derive(Default)]
pub(super) struct Actions {
    copying: Job<String>,
    paste: Option<Paste>,
    details: Option<Details>,
}

struct Paste {
    chat: ChatId,
    project: Option<ProjectId>,
    /// No project says what a chat that is no agent may do in its folder, so the user is asked first.
    asks: bool,
    finding_folder: Job<PathBuf>,
    /// Where a chat that is no agent works, once that is known.
    folder: Option<PathBuf>,
    may_write: bool,
    job: Job<()>,
}

struct Details {
    chat: ChatId,
    job: Job<Vec<Completion>>,
    completions: Vec<Completion>,
}

/// What the watch button does for this chat, with its icon and its label.
pub(super) fn watch_toggle(cx: &Cx, chat: &ChatId) -> (ChatIntent, &'static str, String) {
    match cx.view.watching.watch(chat) {
        Some(watch) if !watch.paused => (ChatIntent::Pause, icon::PAUSE, t!("watching-pause")),
        _ => (ChatIntent::Watch, icon::EYE, t!("watching-watch")),
    }
}

/// The items of a chat's menu.
pub fn menu_items(ui: &mut Ui, cx: &mut Cx, chat: &ChatId) {
    let refusal = cx.view.pastable(cx.backend(), chat, cx.now).err();
    let unwatch = cx.view.watching.watch(chat).map(|_| (ChatIntent::Unwatch, icon::EYE_SLASH, t!("watching-unwatch")));
    let items = [
        Some((ChatIntent::Copy, icon::COPY, t!("watching-copy"))),
        Some((ChatIntent::Paste, icon::CLIPBOARD_TEXT, t!("watching-paste"))),
        Some(watch_toggle(cx, chat)),
        unwatch,
        Some((ChatIntent::Details, icon::INFO, t!("watching-details"))),
    ];
    for (intent, icon, label) in items.into_iter().flatten() {
        let refusal = if intent == ChatIntent::Paste { refusal.as_ref() } else { None };
        let item = MenuItem::new(label).icon(icon).enabled(refusal.is_none()).show(ui);
        if item.clicked() {
            cx.ask(Intent::Chat(chat.clone(), intent));
        }
        if let Some(why) = refusal {
            item.on_disabled_hover_text(why.to_string());
        }
    }
    if cx.project().is_some() && cx.view.agent_in(chat).is_none() && menu_item(ui, icon::LINK, t!("watching-adopt")) {
        cx.ask(Intent::Adopt(chat.clone()));
    }
}

fn title(cx: &Cx, chat: &ChatId) -> String {
    let agent = cx.view.agent_in(chat).map(|(_, agent)| &agent.name);
    let listed = cx.view.listing(cx.backend()).chat(chat).map(|listed| &listed.title);
    let watched = cx.view.watching.watch(chat).map(|watch| &watch.title);
    agent.or(listed).or(watched).map_or_else(|| chat.to_string(), |title| excerpt(title, 60))
}

impl Actions {
    pub(super) fn start(&mut self, cx: &Cx, chat: &ChatId, intent: ChatIntent) {
        let backend = cx.backend();
        let chat = chat.clone();
        match intent {
            ChatIntent::Watch => drop(cx.handle.watch_chat(backend, chat)),
            ChatIntent::Pause => drop(cx.handle.pause_watch(chat)),
            ChatIntent::Unwatch => drop(cx.handle.end_watch(chat)),
            ChatIntent::Copy => self.copying.start(cx.handle.copy_answer(backend, chat)),
            ChatIntent::Paste if self.paste.is_some() => {}
            ChatIntent::Paste => {
                let project = cx.view.paste_project(backend, &chat, cx.nav.project.as_ref());
                let project = project.map(|known| known.project.id.clone());
                let asks = cx.view.agent_in(&chat).is_none();
                let mut paste = Paste {
                    chat,
                    project,
                    asks,
                    finding_folder: Job::default(),
                    folder: None,
                    may_write: false,
                    job: Job::default(),
                };
                if asks {
                    paste.finding_folder.start(cx.handle.chat_folder(backend, paste.chat.clone()));
                } else {
                    paste.send(cx);
                }
                self.paste = Some(paste);
            }
            ChatIntent::Details => {
                let mut job = Job::default();
                job.start(cx.handle.chat_completions(backend, chat.clone()));
                self.details = Some(Details { chat, job, completions: Vec::new() });
            }
        }
    }

    pub(super) fn dialogs(&mut self, ctx: &Context, cx: &Cx) {
        if let Some(text) = self.copying.take() {
            ctx.copy_text(text);
        }
        self.copying.error.take_if(|error| {
            Dialog::new("copy failed", t!("watching-copy-failed")).error(Some(error)).show(ctx, |_| {}) != Answer::Open
        });
        self.paste.take_if(|paste| !paste.show(ctx, cx));
        self.details.take_if(|details| !details.show(ctx, cx));
    }
}

impl Paste {
    fn send(&mut self, cx: &Cx) {
        if let Some(project) = &self.project {
            let access = if self.may_write { PasteAccess::Write } else { PasteAccess::Read };
            self.job.start(cx.handle.paste_answer(project.clone(), self.chat.clone(), access));
        }
    }

    /// Whether it is still under way.
    fn show(&mut self, ctx: &Context, cx: &Cx) -> bool {
        if self.job.take().is_some() {
            return false;
        }
        self.asks |= self.job.error.is_some();
        if !self.asks {
            return true;
        }
        let known = self.project.as_ref().and_then(|project| cx.view.projects.get(project));
        if let Some(folder) = self.finding_folder.take() {
            self.may_write = known.is_some_and(|known| folder.starts_with(known.project.work_folder()));
            self.folder = Some(folder);
        }
        let error = match known {
            Some(_) => self.job.error.clone().or(self.finding_folder.error.clone()),
            None => Some(msg!("watching-paste-no-project")),
        };
        let is_ready = known.is_some() && !self.finding_folder.is_busy();
        let dialog = Dialog::new("paste", t!("watching-paste-title", name = title(cx, &self.chat))).width(500.0);
        let dialog = dialog.confirm(t!("watching-paste-action")).enabled(is_ready).busy(self.job.is_busy());
        let answer = dialog.error(error.as_ref()).show(ctx, |ui| {
            if let Some(copied) = &cx.view.watching.copied {
                widgets::card(ui, |ui| {
                    ui.label(widgets::strong(t!("watching-copied", name = &copied.from)));
                    ui.add(Label::new(widgets::muted(excerpt(&copied.text, 300))).wrap());
                });
            }
            if let (Some(known), Some(folder)) = (known, &self.folder) {
                Banner::info(t!("watching-paste-rules", project = &known.project.name)).show(ui);
                widgets::switch_row(ui, &mut self.may_write, t!("watching-paste-write"), folder.display().to_string());
            }
        });
        if answer == Answer::Confirmed {
            self.send(cx);
        }
        answer != Answer::Cancelled
    }
}

impl Details {
    /// Whether the dialog stays open.
    fn show(&mut self, ctx: &Context, cx: &Cx) -> bool {
        self.completions.extend(self.job.take().into_iter().flatten());
        let dialog = Dialog::new("chat details", title(cx, &self.chat)).width(500.0).error(self.job.error.as_ref());
        let answer = dialog.show(ctx, |ui| {
            copyable(ui, t!("watching-id"), &self.chat);
            if let Some(listed) = cx.view.listing(cx.backend()).chat(&self.chat) {
                copyable(ui, t!("watching-folder"), &listed.folder.path.to_string_lossy());
            }
            if let Some((state, words)) = list::watch_state(cx, &self.chat) {
                widgets::Field::new(t!("watching-state")).show(ui, |ui| widgets::state_label(ui, state, words));
            }
            ui.label(widgets::strong(t!("watching-completions")));
            if self.job.is_busy() {
                widgets::placeholder_rows(ui, 2);
            } else if self.completions.is_empty() && self.job.error.is_none() {
                ui.label(widgets::muted(t!("watching-empty-chat")));
            }
            for (state, words) in self.completions.iter().map(ending) {
                widgets::state_label(ui, state, words);
            }
        });
        answer == Answer::Open
    }
}

/// A labelled value in the code font, with a button that copies it.
pub fn copyable(ui: &mut Ui, label: String, value: &str) {
    let name = t!("watching-copy-value", name = &label);
    widgets::Field::new(label).show(ui, |ui| {
        let text = |ui: &mut Ui| ui.add(Label::new(RichText::new(value).font(theme::code())).selectable(true));
        let (text, copy) = widgets::sides(ui, text, |ui| icon_button(ui, icon::COPY, name));
        if copy.clicked() {
            ui.copy_text(value.to_owned());
        }
        text
    });
}
