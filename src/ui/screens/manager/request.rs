//! "Plan team": the only way in which a manager is asked for a plan outside a run.

use egui::{Context, Ui};

use crate::base::{AgentId, ProjectId};
use crate::model::chat::Outcome;
use crate::model::handoff::Purpose;
use crate::prompt::wording::PLAN_HINT;
use crate::runtime::ProjectView;
use crate::t;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{Answer, Button, Dialog, Field, Input};
use crate::ui::{Cx, Intent, Job};
use crate::workflow::Agent;

#[derive(Default)]
pub struct Request {
    open: Option<(ProjectId, AgentId)>,
    wish: String,
    job: Job<()>,
}

pub(super) fn is_planning(project: &ProjectView) -> bool {
    project.state.handoffs.iter().any(|handoff| handoff.content.purpose == Purpose::Plan)
}

fn may_plan(agent: &Agent) -> bool {
    agent.manager && agent.plans
}

/// Who can be asked for a plan now: the chosen agent, or else the project's first that may plan.
pub fn manager_to_ask<'a>(cx: &Cx<'a>) -> Option<&'a Agent> {
    let project = cx.project().filter(|project| !is_planning(project))?;
    cx.agent().into_iter().chain(&project.project.workflow.agents).find(|agent| may_plan(agent))
}

/// Whether the manager's last answer says that the user has asked it for a team.
fn is_offered(cx: &Cx<'_>, manager: &Agent) -> bool {
    let last = manager.chat.as_ref().and_then(|chat| cx.view.chats.known.get(chat)?.turns.last());
    let Some(Outcome::Answer(answer)) = last.and_then(|turn| turn.outcome.as_ref()) else { return false };
    answer.trim_end().trim_end_matches(['*', '`', '.']).ends_with(PLAN_HINT)
}

/// The composer's button, if the agent may plan. What it returns is for [`Cx::ask`].
pub fn button(ui: &mut Ui, cx: &Cx<'_>, project: &ProjectView, agent: &Agent, narrow: bool) -> Option<Intent> {
    if !may_plan(agent) {
        return None;
    }
    let at_once = is_offered(cx, agent);
    let label = t!("plan-ask");
    let button = match (at_once, narrow) {
        (true, _) => Button::outlined(label).selected(true),
        (false, true) => Button::icon_only(icon::TREE_STRUCTURE, label),
        (false, false) => Button::bare(label).colour(theme::tokens(ui).muted),
    };
    let button = button.icon(icon::TREE_STRUCTURE).tooltip(t!("plan-ask-help", name = &agent.name));
    button.enabled(!is_planning(project)).show(ui).clicked().then_some(Intent::PlanTeam { at_once })
}

impl Request {
    /// `at_once` if the chat has said what the user wants.
    pub fn begin(&mut self, cx: &Cx<'_>, at_once: bool) {
        let Some((project, agent)) = cx.nav.project.clone().zip(cx.nav.agent.clone()) else { return };
        if at_once {
            drop(cx.handle.ask_for_plan(project, agent, String::new()))
        } else {
            self.open = Some((project, agent))
        }
    }

    pub fn dialog(&mut self, ctx: &Context, cx: &Cx<'_>) {
        if self.job.take().is_some() {
            *self = Self::default();
        }
        let Some((project, agent)) = self.open.clone() else { return };
        let Some(manager) = cx.view.projects.get(&project).and_then(|known| known.project.workflow.agent(&agent))
        else {
            return self.open = None;
        };
        let history = manager.chat.as_ref().and_then(|chat| cx.view.chats.known.get(chat));
        let has_task = cx.view.projects[&project].project.workflow.task().is_some();
        let knows_enough = has_task || history.is_some_and(|history| !history.turns.is_empty());
        let dialog = Dialog::new("plan team", t!("plan-ask")).width(520.0).confirm(t!("plan-ask-send"));
        let answer =
            dialog.enabled(knows_enough || !self.wish.trim().is_empty()).busy(self.job.is_busy()).show(ctx, |ui| {
                ui.label(t!("plan-ask-help", name = &manager.name));
                ui.add_space(ui.spacing().item_spacing.y);
                let help = if knows_enough { t!("plan-ask-wish-optional") } else { t!("plan-ask-wish-help") };
                self.job.field(
                    ui,
                    Field::new(t!("plan-ask-wish")).help(help),
                    Input::lines(&mut self.wish, 4).autofocus(),
                );
            });
        match answer {
            Answer::Confirmed => self.job.start(cx.handle.ask_for_plan(project, agent, self.wish.trim().to_owned())),
            Answer::Cancelled => self.open = None,
            _ => {}
        }
    }
}
