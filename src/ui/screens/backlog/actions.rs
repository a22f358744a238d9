//! What can be done with a card: the bar below the board, its keys, and carrying it out.

use egui::{Key, KeyboardShortcut, Label, Modifiers, Ui};

use super::{BacklogScreen, neighbours};
use crate::model::files::ChangeState;
use crate::model::order::Order;
use crate::runtime::Activity;
use crate::runtime::backlog::{Backlog, Card, Column};
use crate::runtime::changes::FollowUpRequest;
use crate::t;
use crate::ui::theme::{self, GAP, LINE, icon};
use crate::ui::widgets::{Button, caption, strong};
use crate::ui::{Cx, Intent, Job};

/// In a narrower bar, the German labels fit only without their icons.
const ROOM_FOR_ICONS: f32 = 680.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Answer,
    Read,
    Accept,
    CancelAccept,
    Discard,
    SendBack,
    BringUpToDate,
    Stop,
    Edit,
    MoveUp,
    MoveDown,
    StartAfter,
    Remove,
}

use Action::*;

impl Action {
    /// In the bar's order. Where two have the same key, the first that applies gets it.
    const ALL: [Self; 13] = [
        Answer,
        Read,
        Accept,
        CancelAccept,
        Discard,
        SendBack,
        BringUpToDate,
        Stop,
        Edit,
        MoveUp,
        MoveDown,
        StartAfter,
        Remove,
    ];

    pub fn applies_to(self, card: &Card) -> bool {
        let is_queued = card.started.is_none();
        let is_open = !is_queued && card.end.is_none();
        // A change that is in line to be accepted is shown as working.
        let awaits_decision = card.is_decidable() && card.column != Column::Working;
        match self {
            Answer => is_open && card.column == Column::NeedsYou,
            Read => !is_queued,
            Accept | Discard | SendBack => awaits_decision,
            CancelAccept => card.is_decidable() && card.column == Column::Working,
            BringUpToDate => awaits_decision && card.column == Column::NeedsYou,
            Stop => is_open,
            Edit | StartAfter | Remove => is_queued,
            MoveUp | MoveDown => card.column == Column::Queued,
        }
    }

    /// What Enter and a double click do.
    pub fn main_of(card: &Card) -> Self {
        [Answer, Read].into_iter().find(|action| action.applies_to(card)).unwrap_or(Edit)
    }

    fn keys(self, card: &Card) -> Option<KeyboardShortcut> {
        let (modifiers, key) = match self {
            _ if self == Self::main_of(card) => (Modifiers::NONE, Key::Enter),
            Accept => (Modifiers::NONE, Key::A),
            // D leads from any page to the chosen agent's board.
            Discard => (Modifiers::NONE, Key::X),
            SendBack => (Modifiers::NONE, Key::S),
            BringUpToDate => (Modifiers::NONE, Key::U),
            MoveUp => (Modifiers::SHIFT, Key::ArrowUp),
            MoveDown => (Modifiers::SHIFT, Key::ArrowDown),
            Remove => (Modifiers::NONE, Key::Delete),
            Stop | CancelAccept => (Modifiers::SHIFT, Key::X),
            Answer | Read | Edit | StartAfter => return None,
        };
        Some(KeyboardShortcut::new(modifiers, key))
    }

    pub fn for_keys(card: &Card, modifiers: Modifiers, key: Key) -> Option<Self> {
        let pressed = Some(KeyboardShortcut::new(modifiers, key));
        Self::ALL.into_iter().find(|action| action.applies_to(card) && action.keys(card) == pressed)
    }

    fn button(self, bar_width: f32) -> Button {
        let (label, icon) = match self {
            Answer => (t!("backlog-answer"), icon::TRAY),
            Read => (t!("backlog-read"), icon::EYE),
            Accept => (t!("backlog-accept"), icon::CHECK),
            CancelAccept => (t!("cancel"), icon::STOP_CIRCLE),
            Discard => (t!("backlog-discard"), icon::X),
            SendBack => (t!("backlog-send-back"), icon::ARROW_U_UP_LEFT),
            BringUpToDate => (t!("backlog-update"), icon::GIT_MERGE),
            Stop => (t!("inbox-stop"), icon::STOP_CIRCLE),
            Edit => (t!("backlog-edit"), icon::PENCIL_SIMPLE),
            MoveUp => return Button::icon_only(icon::ARROW_UP, t!("backlog-move-up")),
            MoveDown => return Button::icon_only(icon::ARROW_DOWN, t!("backlog-move-down")),
            StartAfter => (t!("backlog-start-after"), icon::GIT_BRANCH),
            Remove => (t!("backlog-remove"), icon::TRASH),
        };
        let button = Button::outlined(label);
        if bar_width < ROOM_FOR_ICONS { button } else { button.icon(icon) }
    }
}

pub(super) fn bar_height(ui: &Ui, card: Option<&Card>) -> f32 {
    // The row of buttons is always kept free, so that the second half of a double click on a card cannot press one.
    theme::tokens(ui).row + if card.is_some() { 2.0 * LINE } else { 0.0 }
}

/// The selected card's title, what a card is too narrow to tell, and its actions.
pub(super) fn bar(ui: &mut Ui, card: Option<&Card>) -> Option<Action> {
    ui.spacing_mut().item_spacing.y = GAP / 2.0;
    let Some(card) = card else {
        ui.add_space(GAP);
        ui.add(Label::new(caption(t!("backlog-keys"))).truncate());
        return None;
    };
    ui.add(Label::new(strong(&card.title)).truncate());
    let mut details = Vec::from_iter(card.status.as_ref().map(ToString::to_string));
    if !card.collides_with.is_empty() {
        details.push(t!("backlog-collides-with", tasks = card.collides_with.join("; ")));
    }
    if details.is_empty() && card.change == ChangeState::Open {
        details.push(t!("backlog-keys-decide"));
    }
    ui.add(Label::new(caption(details.join(" · "))).truncate());
    let width = ui.available_width();
    let mut chosen = None;
    ui.horizontal(|ui| {
        for action in Action::ALL.into_iter().filter(|action| action.applies_to(card)) {
            if action.button(width).keys(action.keys(card)).show(ui).clicked() {
                chosen = Some(action);
            }
        }
    });
    chosen
}

impl BacklogScreen {
    pub(super) fn carry_out(&mut self, action: Action, card: &Card, backlog: &Backlog, cx: &mut Cx<'_>) {
        let run = card.run.clone();
        let (above, below) = neighbours(backlog, card);
        let is_in_same_queue = |other: &&Card| other.project == card.project;
        match action {
            Answer => cx.ask(where_to_answer(card, cx)),
            Read => cx.ask(Intent::ShowRun { project: card.project.clone(), run }),
            Accept => drop(cx.handle.accept_in_turn(vec![run])),
            CancelAccept => cx.handle.stop_accepting(vec![run]),
            Discard => {
                let mut job = Job::default();
                job.start_long(cx.handle, |handle| handle.discard_change(run));
                self.discarding.push(job);
            }
            SendBack => self.dialogs.send_back(card, cx),
            BringUpToDate => {
                drop(cx.handle.reporting_to(&Activity::default()).follow_up(run, FollowUpRequest::BringUpToDate))
            }
            Stop => drop(cx.handle.order(card.workplace.clone(), Order::Stop { interrupt: true })),
            Edit => self.dialogs.edit(card, cx),
            MoveUp => {
                if let Some(previous) = above.iter().rfind(is_in_same_queue) {
                    cx.handle.move_queued(card.project.clone(), run, Some(previous.run.clone()));
                }
            }
            MoveDown => {
                if let Some(next) = below.iter().find(is_in_same_queue) {
                    cx.handle.move_queued(card.project.clone(), next.run.clone(), Some(run));
                }
            }
            StartAfter => self.dialogs.start_after(card, backlog),
            Remove => self.dialogs.remove(card),
        }
        if matches!(action, Accept | Discard | BringUpToDate) {
            self.selected = None;
            if let Some(next) = below.first().or(above.last()) {
                self.select(next);
            }
        }
    }
}

fn where_to_answer(card: &Card, cx: &Cx<'_>) -> Intent {
    let workplace = cx.view.projects.get(&card.workplace);
    if let Some(item) = workplace.and_then(|known| known.state.inbox_items.iter().find(|item| item.in_run)) {
        return Intent::ShowInboxItem { project: card.workplace.clone(), inbox_item: item.id };
    }
    match cx.view.requests.iter().find(|asked| asked.project.as_ref() == Some(&card.workplace)) {
        Some(asked) => Intent::ShowChat { chat: asked.request.chat.clone(), turn: None },
        None => Intent::ShowRun { project: card.project.clone(), run: card.run.clone() },
    }
}
