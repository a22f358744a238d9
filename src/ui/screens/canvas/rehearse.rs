//! The rehearsal on the canvas: the user's choices, and the way that the work has taken.

use egui::Ui;

use super::{Flow, Marks, Sheet, Side};
use crate::engine::state::AgentState;
use crate::runtime::rehearsal::Rehearsal;
use crate::ui::Cx;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{Banner, Button, State, caption, card, divider, muted, strong};
use crate::workflow::graph::Graph;
use crate::{msg, t};

/// How many of the latest events are listed, and how many choices can be taken back.
const REMEMBERED: usize = 100;

/// The wires that have not been travelled are faded.
pub fn marks(graph: &Graph, rehearsal: &Rehearsal) -> Marks {
    let mut marks =
        Marks::live(graph, &rehearsal.state, rehearsal.now, |agent| match rehearsal.state.agent_state(&agent.id) {
            AgentState::Working { .. } => (State::Running, String::new()),
            AgentState::Queued { count } => (State::Queued, t!("agents-queued", count = count)),
            AgentState::Forwarded => (State::Done, t!("agents-forwarded")),
            AgentState::Error(_) => (State::Failed, t!("agents-error")),
            AgentState::Waiting | AgentState::NeedsYou => (State::Idle, String::new()),
        });
    for mark in marks.nodes.values_mut().filter(|mark| mark.state == Some(State::Running)) {
        mark.state = Some(State::NeedsYou);
        mark.text = Some(t!("rehearsal-your-choice"));
    }
    marks.wires.values_mut().for_each(|flow| *flow = Flow::Active);
    marks.wires.extend(
        graph.wire_indices().filter(|wire| !rehearsal.travelled.contains(wire)).map(|wire| (wire, Flow::Faded)),
    );
    marks
}

impl Sheet {
    /// Begins a rehearsal, or ends the one that is under way.
    pub(super) fn rehearse(&mut self, cx: &Cx<'_>) {
        if !self.rehearsal.is_empty() {
            self.end_rehearsal();
        } else if self.editor.locked {
            self.editor.error = Some(msg!("rehearsal-during-run"));
        } else if self.blocking() > 0 {
            self.side = Some(Side::Problems);
            self.editor.error = Some(msg!("rehearsal-blocked"));
        } else {
            self.rehearsal = vec![Rehearsal::new(&self.editor.graph, cx.now)];
            self.side = Some(Side::Rehearsal);
            self.editor.error = None;
            self.select([]);
            self.show_board(None);
            self.reveal(self.rehearsal[0].questions().into_iter().find_map(|question| question.node));
        }
    }

    /// A rehearsal moves the view, so the whole picture comes back after it.
    pub(super) fn end_rehearsal(&mut self) {
        if !std::mem::take(&mut self.rehearsal).is_empty() {
            self.camera.fit();
        }
    }

    pub(super) fn rehearsal_panel(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let Some((rehearsal, run)) = self.rehearsal.last().and_then(|last| Some((last, last.state.run.as_ref()?)))
        else {
            return;
        };
        let tokens = theme::tokens(ui);
        let turns = rehearsal.turns();
        ui.label(muted(match run.bound {
            Some(bound) => t!("rehearsal-turns-of", turns = turns, bound = bound),
            None => t!("rehearsal-turns", turns = turns),
        }));
        if let Some(end) = run.end {
            let banner = if end.is_finished() { Banner::success } else { Banner::info };
            banner(end.msg().to_string()).show(ui);
        }
        let mut chosen = None;
        for question in rehearsal.questions() {
            card(ui, |ui| {
                ui.label(strong(question.text.to_string()));
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().item_spacing = egui::Vec2::splat(GAP / 2.0);
                    for choice in question.choices {
                        let button = Button::outlined(choice.label.to_string()).colour(if choice.bad {
                            tokens.red
                        } else {
                            tokens.text
                        });
                        if button.show(ui).clicked() {
                            chosen = Some(choice);
                        }
                    }
                });
            });
        }
        let has_moved = self.rehearsal.len() > 1;
        let steps =
            [(t!("rehearsal-back"), icon::ARROW_U_UP_LEFT), (t!("rehearsal-again"), icon::ARROW_COUNTER_CLOCKWISE)];
        let [back, again] = ui
            .horizontal(|ui| {
                steps.map(|(label, icon)| Button::bare(label).icon(icon).enabled(has_moved).show(ui).clicked())
            })
            .inner;
        divider(ui);
        ui.spacing_mut().item_spacing.y = GAP / 2.0;
        rehearsal.timeline.iter().rev().take(REMEMBERED).for_each(|line| drop(ui.label(caption(line.to_string()))));

        if let Some(choice) = chosen {
            let mut next = rehearsal.clone();
            next.choose(&choice);
            self.reveal(next.questions().into_iter().find_map(|question| question.node));
            self.rehearsal.push(next);
            self.rehearsal.drain(..self.rehearsal.len().saturating_sub(REMEMBERED));
        } else if back {
            self.rehearsal.pop();
        } else if again {
            self.rehearsal = vec![Rehearsal::new(&self.editor.graph, cx.now)];
        }
    }
}
