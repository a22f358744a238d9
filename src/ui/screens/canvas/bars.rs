//! The bars above and below the canvas.

use egui::{Label, RichText, Sides, Ui};

use super::editor::Direction;
use super::{Act, Sheet, Side};
use crate::base::text::excerpt;
use crate::ui::screens::workflows;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{Button, divider, elided, icon_button, more_menu, muted, segmented, sides_with};
use crate::ui::{Cx, Intent};
use crate::{msg, t};

impl Sheet {
    pub(super) fn top_bar(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let room = ui.available_width();
        let drawn = !self.editor.graph.nodes.is_empty();
        let may_undo = self.editor.can_step(Direction::Undo);
        let may_redo = self.editor.can_step(Direction::Redo);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.scope(|ui| {
                ui.set_max_width((room * 0.24).min(240.0));
                workflows::picker(ui, cx);
            });
            ui.add_space(theme::GAP);
            let room = ui.available_width();
            let is_narrow = room < 440.0;
            let name_length = if is_narrow { 10 } else { 14 };
            if let Some(agent) = cx.agent() {
                let views = [(None, t!("canvas-team")), (Some(agent.id.clone()), excerpt(&agent.name, name_length))];
                let mut board = self.board.clone();
                if segmented(ui, &mut board, &views).on_hover_text(t!("canvas-board-help")).changed() {
                    self.show_board(board);
                }
                ui.add_space(theme::GAP);
            }
            self.offer(Act::Tools, Act::Tools.button(room > 520.0).selected(self.tools_open), ui, cx);
            self.offer(
                Act::Statuses,
                Act::Statuses.button(room > 660.0).selected(self.side == Some(Side::Statuses)),
                ui,
                cx,
            );
            self.offer(Act::Arrange, Act::Arrange.button(room > 660.0).enabled(drawn), ui, cx);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                more_menu(ui, t!("canvas-more-actions"), |ui| {
                    if is_narrow {
                        self.offer_item(Act::Undo, Act::Undo.item().enabled(may_undo), ui, cx);
                        self.offer_item(Act::Redo, Act::Redo.item().enabled(may_redo), ui, cx);
                        divider(ui);
                    }
                    for act in [Act::Templates, Act::Versions, Act::Import] {
                        self.offer_item(act, act.item().enabled(!self.editor.locked), ui, cx);
                    }
                    self.offer_item(Act::Export, Act::Export.item().enabled(drawn), ui, cx);
                    divider(ui);
                    self.offer_item(Act::Limits, Act::Limits.item(), ui, cx);
                    self.offer_item(Act::Prompts, Act::Prompts.item().enabled(cx.agent().is_some()), ui, cx);
                    self.offer_item(Act::Grid, Act::Grid.item().checked(self.snaps), ui, cx);
                });
                let rehearsing = !self.rehearsal.is_empty();
                let rehearse = Act::Rehearse.button(room > 580.0).selected(rehearsing).tooltip(t!("rehearsal-help"));
                self.offer(Act::Rehearse, rehearse.enabled(drawn && (rehearsing || !self.editor.locked)), ui, cx);
                if !is_narrow {
                    self.offer(Act::Redo, Act::Redo.button(false).enabled(may_redo), ui, cx);
                    self.offer(Act::Undo, Act::Undo.button(false).enabled(may_undo), ui, cx);
                }
            });
        });
    }

    /// How the workflow stands, and the zoom.
    pub(super) fn foot(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let tokens = theme::tokens(ui);
        let zoom = self.camera.to_screen.scaling;
        let blocking = self.blocking();
        let mut dismisses_error = false;
        let mut lists_problems = false;
        let mut fits = false;
        let mut wanted_zoom = None;
        let state = |ui: &mut Ui| {
            let button = match (&self.editor.error, blocking, self.problems.len()) {
                (Some(error), ..) => {
                    dismisses_error = icon_button(ui, icon::X, t!("close")).clicked();
                    ui.add(Label::new(RichText::new(error.to_string()).color(tokens.red)).truncate());
                    return;
                }
                _ if self.editor.locked => {
                    ui.label(muted(if self.rehearsal.is_empty() { t!("canvas-locked") } else { t!("rehearsal-free") }));
                    return;
                }
                (_, 0, 0) => Button::bare(t!("canvas-ready")).icon(icon::CHECK_CIRCLE).colour(tokens.muted),
                (_, 0, count) => {
                    Button::bare(t!("canvas-hint-count", count = count)).icon(icon::INFO).colour(tokens.amber)
                }
                (_, count, _) => Button::bare(t!("canvas-problem-count", count = count))
                    .icon(icon::WARNING_CIRCLE)
                    .colour(tokens.red),
            };
            lists_problems = button.show(ui).clicked();
            if ui.available_width() > 130.0 {
                last_run(ui, cx);
            }
        };
        let view = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            fits = Act::Fit.button(false).show(ui).clicked();
            let steps = [
                (Button::icon_only(icon::PLUS, t!("canvas-zoom-in")), zoom * 1.25),
                (
                    Button::bare(t!("canvas-zoom", percent = (zoom * 100.0).round() as i32))
                        .colour(tokens.muted)
                        .min_width(56.0)
                        .tooltip(t!("canvas-zoom-reset")),
                    1.0,
                ),
                (Button::icon_only(icon::MINUS, t!("canvas-zoom-out")), zoom / 1.25),
            ];
            for (button, zoom) in steps {
                if button.show(ui).clicked() {
                    wanted_zoom = Some(zoom);
                }
            }
        };

        sides_with(ui, Sides::new().height(tokens.row).shrink_left().truncate(), state, view);
        if dismisses_error {
            self.editor.error = None;
        }
        if let Some(zoom) = wanted_zoom {
            self.camera.zoom_to(zoom);
        }
        if lists_problems {
            self.act(Act::Problems, ui, cx);
        }
        if fits {
            self.act(Act::Fit, ui, cx);
        }
    }
}

/// How the run ended whose marks the cards still bear, and the way to its result.
fn last_run(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(known) = cx.project() else { return };
    let latest = known.state.run.as_ref().filter(|run| run.is_of(&known.project.workflow.id));
    let Some((run, end)) = latest.and_then(|run| Some((run, run.end?))) else {
        return;
    };
    let tokens = theme::tokens(ui);
    let how = t!("canvas-last-run-ended", how = msg!("event-run-finished", end = end.msg(), turns = run.spent.turns));
    let fits = elided(ui, &how, theme::body(), tokens.text, f32::INFINITY).size().x + 48.0 < ui.available_width();
    let button = if fits { Button::bare(&how) } else { Button::bare(t!("canvas-last-run")).tooltip(&how) };
    let colour = if end.is_finished() { tokens.done } else { tokens.muted };
    if button.icon(icon::FLAG_CHECKERED).colour(colour).show(ui).clicked() {
        cx.ask(Intent::ShowRun { project: known.project.id.clone(), run: run.id.clone() });
    }
}
