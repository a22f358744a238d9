//! The dialog in which the user changes a plan before applying it.

use std::sync::Arc;

use egui::{Context, Id, Response, ScrollArea, Ui, vec2};

use super::card::graph;
use crate::base::Msg;
use crate::base::text::same_name;
use crate::model::project::Project;
use crate::runtime::manager::Review;
use crate::t;
use crate::ui::screens::canvas::Preview;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::{Answer, Button, Dialog, Field, Input, card, number, segmented};
use crate::ui::{Cx, Job};
use crate::workflow::{Agent, Kind, Workflow, plan};

pub struct Editor {
    project: Arc<Project>,
    plan: Workflow,
    /// The plan as it is being typed, while it is shown as text.
    text: Option<String>,
    /// Of the last version that could be applied.
    review: Option<Review>,
    refusal: Option<Msg>,
    is_readable: bool,
    preview: Preview,
    job: Job<()>,
}

impl Editor {
    /// In the form, a node names its agent by the agent's ID, so that it follows whatever is typed as the name.
    pub fn new(project: Arc<Project>, plan: Workflow) -> Self {
        let mut editor = Self {
            project,
            plan,
            text: None,
            review: None,
            refusal: None,
            is_readable: true,
            preview: Preview::default(),
            job: Job::default(),
        };
        editor.pin_names();
        editor.check();
        editor
    }

    fn pin_names(&mut self) {
        self.plan.agents.iter_mut().for_each(|agent| agent.id = agent.name.as_str().into());
    }

    /// The plan with each node under its agent's present name.
    fn edited(&self) -> Workflow {
        let mut plan = self.plan.clone();
        for node in &mut plan.nodes {
            if let Kind::Agent { agent: name, .. } = &mut node.kind
                && let Some(agent) = self.plan.agents.iter().find(|agent| same_name(&agent.id, name))
            {
                name.clone_from(&agent.name);
            }
        }
        plan.agents.iter_mut().for_each(|agent| agent.id = Default::default());
        plan
    }

    fn check(&mut self) {
        let read = self.text.as_deref().map(plan::read).transpose();
        self.is_readable = read.is_ok();
        if let Ok(Some(plan)) = &read {
            self.plan = plan.clone();
            self.pin_names();
        }
        let review = read.and_then(|_| Review::of_edit(&self.project, &self.edited()));
        self.refusal = review.as_ref().err().cloned();
        self.job.error = None;
        self.review = review.ok().or(self.review.take());
    }

    /// Confirmed once the plan is stored.
    pub fn show(&mut self, ctx: &Context, cx: &Cx<'_>) -> Answer {
        if self.job.take().is_some() {
            return Answer::Confirmed;
        }
        let problem = self.refusal.clone().or(self.job.error.clone());
        let room = ctx.content_rect().height() - 220.0;
        let dialog = Dialog::new("plan editor", t!("plan-editor-title")).width(1100.0).confirm(t!("plan-editor-save"));
        let dialog = dialog.enabled(self.refusal.is_none()).busy(self.job.is_busy()).error(problem.as_ref());
        let answer = dialog.show(ctx, |ui| {
            if let Some(review) = &self.review {
                ui.allocate_ui(vec2(ui.available_width(), room * 0.4), |ui| graph(ui, &mut self.preview, review));
            }
            let mut as_text = self.text.is_some();
            let forms = [(false, t!("plan-editor-form")), (true, t!("plan-editor-text"))];
            ui.add_enabled_ui(self.is_readable, |ui| segmented(ui, &mut as_text, &forms));
            if as_text != self.text.is_some() {
                self.text = as_text.then(|| plan::text(&self.edited()));
            }
            let scroll = ScrollArea::vertical().id_salt(as_text).auto_shrink(false).max_height(room * 0.6 - 40.0);
            let changed = scroll.show(ui, |ui| match &mut self.text {
                Some(text) => Input::lines(text, 8).code().name(t!("plan-editor-text-name")).show(ui).changed(),
                None => form(ui, &mut self.plan, &self.project.workflow),
            });
            if changed.inner {
                self.check();
            }
        });
        if answer == Answer::Confirmed {
            self.job.start(cx.handle.edit_plan(self.project.id.clone(), self.edited()));
        }
        if answer == Answer::Cancelled { answer } else { Answer::Open }
    }
}

/// Returns whether the plan was changed.
fn form(ui: &mut Ui, plan: &mut Workflow, team: &Workflow) -> bool {
    let before = plan.clone();
    let mut removed = None;
    for agent in &mut plan.agents {
        let is_new = team.agent_named(&agent.id).is_none();
        let id = Id::new(&*agent.id);
        if ui.push_id(id, |ui| card(ui, |ui| agent_form(ui, agent, is_new)).inner).inner {
            removed = Some(agent.id.clone());
        }
    }
    if let Some(id) = removed {
        if let Some(agent) = plan.agent_mut(&id) {
            agent.name = id.to_string();
        }
        plan::take_out(plan, &id);
    }
    for status in plan.statuses.iter_mut().filter(|status| team.status(&status.name).is_none()) {
        line(ui, t!("plan-editor-meaning", name = &status.name), &mut status.meaning);
    }
    for node in &mut plan.nodes {
        match &mut node.kind {
            Kind::Counter { limit } => {
                Field::new(t!("plan-editor-limit", id = &node.id)).show(ui, |ui| number(ui, limit, 1..=9999, ""))
            }
            Kind::Check { command, .. } => {
                Field::new(t!("plan-editor-command")).show(ui, |ui| Input::lines(command, 1).code().show(ui))
            }
            Kind::Ask { question } => line(ui, t!("plan-editor-question"), question),
            Kind::Schedule(schedule) => line(ui, t!("plan-editor-task"), &mut schedule.task),
            _ => continue,
        };
    }
    *plan != before
}

fn line(ui: &mut Ui, label: String, text: &mut String) -> Response {
    Field::new(label).show(ui, |ui| Input::line(text).show(ui))
}

/// Returns whether the agent is to be taken out.
fn agent_form(ui: &mut Ui, agent: &mut Agent, is_new: bool) -> bool {
    let hint = if is_new { String::new() } else { t!("plan-editor-kept") };
    let mut role = agent.role.clone().unwrap_or_default();
    let removes = ui.horizontal_top(|ui| {
        let name =
            |ui: &mut Ui| Input::line(&mut agent.name).with(|edit| edit.interactive(is_new)).width(200.0).show(ui);
        Field::new(t!("plan-editor-name")).show(ui, name);
        let width = ui.available_width() - 64.0;
        Field::new(t!("plan-editor-role")).show(ui, |ui| Input::line(&mut role).hint(&hint).width(width).show(ui));
        ui.vertical(|ui| {
            ui.add_space(2.5 * GAP);
            Button::icon_only(icon::TRASH, t!("plan-editor-remove", name = &agent.name)).show(ui).clicked()
        })
    });
    agent.role = Some(role).filter(|role| !role.is_empty());
    Field::new(t!("plan-editor-prompt")).show(ui, |ui| Input::lines(&mut agent.prompt, 2).hint(&hint).show(ui));
    removes.inner.inner
}
