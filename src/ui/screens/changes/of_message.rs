//! What the turns of direct messages changed: a line below each in the chat, and a dialog with the diff and Undo.

use std::collections::{HashMap, HashSet};

use egui::{Ui, vec2};

use super::browser::{Browser, Offers};
use crate::base::TurnId;
use crate::files::FileDiff;
use crate::runtime::ProjectView;
use crate::runtime::changes::ChangeOutcome;
use crate::runtime::runs::review::{MessageChange, StoreAddress};
use crate::t;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};

#[derive(Default)]
pub struct MessageChanges {
    by_turn: HashMap<TurnId, MessageChange>,
    /// The last entry of the journal that has been asked for.
    seen: u64,
    loading: Job<Vec<MessageChange>>,
    undone: HashSet<TurnId>,
    open: Option<OpenChange>,
}

#[derive(Default)]
struct OpenChange {
    turn: TurnId,
    browser: Browser,
    listing: Job<Vec<FileDiff>>,
    undoing: Job<ChangeOutcome>,
    outcome: Option<ChangeOutcome>,
}

fn address_of(known: &ProjectView) -> StoreAddress {
    StoreAddress { owner: known.project.id.clone(), folder: known.project.folder.clone() }
}

impl MessageChanges {
    /// Keeps up with the project's journal, and shows the dialog. Call it in every frame.
    pub fn follow(&mut self, ui: &Ui, cx: &Cx<'_>, known: &ProjectView) {
        self.by_turn.extend(self.loading.take().into_iter().flatten().map(|found| (found.turn.clone(), found)));
        if !self.loading.is_busy() && known.last_seq > self.seen {
            self.loading.start(cx.handle.message_changes(known.project.clone(), self.seen + 1..=known.last_seq));
            self.seen = known.last_seq;
        }
        self.dialog(ui, cx, known);
    }

    /// The line below a turn, if that changed files.
    pub fn line(&mut self, ui: &mut Ui, cx: &Cx<'_>, known: &ProjectView, turn: &TurnId) {
        let Some(found) = self.by_turn.get(turn) else { return };
        let label = if self.undone.contains(turn) {
            t!("changes-of-message-undone", count = found.file_count)
        } else {
            t!("changes-of-message", count = found.file_count)
        };
        ui.add_space(GAP);
        if Button::outlined(label).icon(icon::GIT_DIFF).show(ui).clicked() {
            let mut open = OpenChange { turn: turn.clone(), ..OpenChange::default() };
            open.listing.start(cx.handle.files_of_change(address_of(known), found.change.clone()));
            self.open = Some(open);
        }
    }

    fn dialog(&mut self, ui: &Ui, cx: &Cx<'_>, known: &ProjectView) {
        let Some(open) = &mut self.open else { return };
        if let Some(files) = open.listing.take() {
            open.browser.set_files(files);
        }
        if let Some(outcome) = open.undoing.take() {
            if outcome.is_done() && !self.undone.remove(&open.turn) {
                self.undone.insert(open.turn.clone());
            }
            open.outcome = Some(outcome);
        }
        let is_undone = self.undone.contains(&open.turn);
        let window = ui.content_rect().size();
        let dialog =
            Dialog::new("message changes", t!("changes-of-message-title")).width((window.x - 120.0).min(1000.0));
        let dialog = dialog.danger(if is_undone { t!("changes-redo") } else { t!("changes-undo") });
        let dialog = dialog.enabled(!open.browser.files().is_empty()).activity(open.undoing.activity());
        let answer = dialog.error(open.undoing.error.as_ref().or(open.listing.error.as_ref())).show(ui, |ui| {
            match &open.outcome {
                Some(outcome) if !outcome.is_done() => Banner::warning(outcome.msg().to_string()).show(ui),
                Some(_) if is_undone => Banner::success(t!("changes-undone")).show(ui),
                Some(_) => Banner::success(t!("changes-redone")).show(ui),
                None => {}
            }
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), (window.y - 300.0).clamp(160.0, 520.0)));
            let mut inner = ui.new_child(egui::UiBuilder::new().id_salt("browser").max_rect(rect));
            if !open.listing.is_busy() {
                open.browser.show(&mut inner, cx, &address_of(known), Offers::default());
            }
        });
        match answer {
            Answer::Confirmed => {
                let change = &self.by_turn[&open.turn].change;
                let change = if is_undone { change.reversed() } else { change.clone() };
                open.undoing.start_long(cx.handle, |handle| handle.undo_change(known.project.id.clone(), change));
            }
            Answer::Cancelled if open.undoing.cancel() => self.open = None,
            _ => {}
        }
    }
}
