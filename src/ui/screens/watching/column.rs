//! The watched chats and their latest completions, as narrow mode shows them.

use egui::{Context, Frame, Label, Ui, vec2};

use super::{ChatIntent, ChatList, Scope, Watching, completion_row, copied, watched_row, watches};
use crate::t;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::{self, Answer, Dialog, icon_button, muted};
use crate::ui::{Cx, Intent};

/// How many completions are listed. The Chats page has all.
const COMPLETIONS: usize = 20;

impl Watching {
    pub fn column(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let add = |ui: &mut Ui| icon_button(ui, icon::PLUS, t!("narrow-watch")).clicked();
        if widgets::list_header(ui, t!("narrow-watched"), add) {
            self.choosing = Some(ChatList::default());
            cx.handle.list_chats(cx.backend(), false);
        }
        let watches = watches(cx);
        if watches.is_empty() {
            let help = Label::new(muted(t!("watching-no-watches-text"))).wrap();
            Frame::new().inner_margin(vec2(GAP, 0.0)).show(ui, |ui| ui.add(help));
        }
        for (place, (chat, _)) in watches.iter().enumerate() {
            let opened = ui.push_id(chat, |ui| watched_row(ui, cx, &watches, place)).inner;
            cx.nav.intents.extend(opened);
        }
        if let Some(answer) = cx.view.watching.copied.as_ref().filter(|copied| copied.backend == cx.backend()) {
            ui.add_space(GAP);
            copied(ui, cx, answer);
        }
        let activity = &cx.view.watching.watches.activity;
        if activity.is_empty() {
            return;
        }
        ui.add_space(GAP);
        widgets::fold(ui, "activity", t!("watching-tab-activity"), |ui| {
            for completion in activity.iter().take(COMPLETIONS) {
                cx.nav.intents.extend(completion_row(ui, completion));
            }
        });
    }
}

/// The dialog that starts to watch the chat that is chosen in it.
pub(super) fn choose(ctx: &Context, cx: &mut Cx, list: &mut ChatList) -> Answer {
    let mut chosen = None;
    let answer = Dialog::new("watch chat", t!("narrow-watch")).width(500.0).show(ctx, |ui| {
        let field = list.search_field(ui);
        let size = vec2(ui.available_width(), (ctx.content_rect().height() - 220.0).clamp(88.0, 400.0));
        chosen = ui.allocate_ui(size, |ui| list.show(ui, cx, Scope::Everywhere, &field, &mut |_, _, _| ())).inner;
    });
    let Some(chat) = chosen else { return answer };
    cx.ask(Intent::Chat(chat, ChatIntent::Watch));
    Answer::Confirmed
}
