//! The dialog that rewinds a run to one of its handoffs.

use egui::{Context, ScrollArea, Ui};

use super::step;
use crate::base::text::excerpt;
use crate::base::{ProjectId, RunId};
use crate::model::handoff::Part;
use crate::prompt::action::Envelope;
use crate::runtime::runs::RewindPlan;
use crate::runtime::runs::timeline::Timeline;
use crate::t;
use crate::ui::screens::changes::path_list;
use crate::ui::widgets::*;
use crate::ui::{Cx, Job, theme};

pub(super) struct RewindDialog {
    project: ProjectId,
    name: String,
    /// The handoff's parts, each with the text that the user edits.
    parts: Vec<(Part, String)>,
    was_blank: bool,
    planning: Job<RewindPlan>,
    plan: Option<RewindPlan>,
    rewinding: Job<(ProjectId, RunId)>,
}

impl RewindDialog {
    pub fn open(timeline: &Timeline, step: usize, cx: &Cx<'_>) -> Option<Self> {
        let content = &timeline.steps[step].turn()?.content;
        let project = timeline.project.id.clone();
        let mut planning = Job::default();
        planning.start(cx.handle.plan_rewind(project.clone(), timeline.run.record.id.clone(), content.id.clone()));
        let parts = content.payload.parts.iter().map(|part| (part.clone(), editable(part))).collect();
        let name = content.to.clone();
        let was_blank = content.payload.text().trim().is_empty();
        Some(Self { project, name, parts, was_blank, planning, plan: None, rewinding: Job::default() })
    }

    /// `Some` once the dialog is done, with the new run unless it was cancelled.
    pub fn show(&mut self, ctx: &Context, cx: &Cx<'_>) -> Option<Option<(ProjectId, RunId)>> {
        if let Some(started) = self.rewinding.take() {
            return Some(Some(started));
        }
        self.plan = self.planning.take().or(self.plan.take());
        let view = if self.rewinding.is_busy() { None } else { cx.view.projects.get(&self.project) };
        let is_busy =
            view.is_some_and(|view| !view.project.is_isolated() && view.state.is_running() && view.state.is_live());
        let replaces = view.is_some_and(|view| view.project.is_listed() && view.state.open_run().is_some());
        let has_text = self.was_blank || self.parts.iter().any(|(_, text)| !text.trim().is_empty());
        let dialog =
            Dialog::new("rewind", t!("runs-rewind-title", name = &self.name)).width(640.0).confirm(t!("runs-rewind"));
        let dialog = dialog.enabled(self.plan.is_some() && has_text && !is_busy).activity(self.rewinding.activity());
        let answer = dialog.error(self.rewinding.error.as_ref().or(self.planning.error.as_ref())).show(ctx, |ui| {
            ui.label(muted(t!("runs-rewind-text")));
            if is_busy {
                Banner::warning(t!("runs-rewind-busy")).show(ui);
            } else if replaces {
                Banner::warning(t!("runs-rewind-replaces")).show(ui);
            }
            for (place, (part, text)) in self.parts.iter_mut().enumerate() {
                Field::new(step::source(part)).show(ui, |ui| {
                    let scroll = ScrollArea::vertical().id_salt(place).max_height(200.0).min_scrolled_height(200.0);
                    scroll.show(ui, |ui| Input::lines(text, 5).show(ui)).inner
                });
            }
            match &self.plan {
                Some(plan) => consequences(ui, plan),
                None if self.planning.is_busy() => loading(ui, t!("runs-rewind-looking")),
                None => {}
            }
        });
        if let (Answer::Confirmed, Some(plan)) = (answer, &self.plan) {
            let sent = |(part, text): &(Part, String)| if *text == editable(part) { &part.text } else { text }.clone();
            let texts = self.parts.iter().map(sent).collect();
            self.rewinding.start_long(cx.handle, |handle| handle.rewind(plan.clone(), texts));
        }
        (answer == Answer::Cancelled && self.rewinding.cancel()).then_some(None)
    }
}

/// A structured answer is offered as the words in it.
fn editable(part: &Part) -> String {
    let words = |said: Envelope| [vec![said.summary, said.reason], said.artifacts].concat().join("\n\n");
    Envelope::parse(&part.text).map_or_else(|_| part.text.clone(), words)
}

fn consequences(ui: &mut Ui, plan: &RewindPlan) {
    let others: Vec<&str> = plan.contents().into_iter().skip(1).map(|content| &*content.to).collect();
    if !others.is_empty() {
        ui.label(t!("runs-rewind-others", names = others.join(", ")));
    }
    let items: Vec<String> = plan.items_done_again().iter().map(ToString::to_string).collect();
    if !items.is_empty() {
        ui.label(t!("items-rewind-again", items = excerpt(&items.join(", "), 300)));
    }
    if plan.is_isolated() {
        ui.label(muted(t!("isolation-rewind")));
        return;
    }
    ui.label(strong(t!("runs-rewind-files", count = plan.changed.len())));
    if plan.changed.is_empty() {
        return;
    }
    ui.add_space(-theme::GAP / 2.0);
    ui.label(muted(t!("runs-rewind-files-help")));
    path_list(ui, plan.changed.len(), |index| plan.changed[index].display().to_string());
}
