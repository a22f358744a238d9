//! The team: who does each name's work, and what is in its queue.

use egui::Ui;

use super::forms::Form;
use super::{Tasks, rows, run_state, task_row};
use crate::base::text;
use crate::t;
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::LedgerView;
use crate::task_bridge::ledger::Member;
use crate::task_bridge::ledger::snapshot::{Snapshot, WorkerRow};
use crate::task_bridge::rules::LEADER;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{self, Button, MenuItem};
use crate::ui::{Cx, Page};

/// The names that have tasks, and the Codex agents that have none yet.
pub(super) fn names(cx: &Cx, snapshot: &Snapshot) -> Vec<String> {
    let mut names: Vec<String> = crate::task_bridge::rules::WORKERS.map(str::to_owned).into();
    for name in
        snapshot.contents.workers.iter().map(|worker| &worker.agent).chain(LedgerView::of(cx.view).roster.codex.keys())
    {
        if name != LEADER && !names.iter().any(|known| text::same_name(known, name)) {
            names.push(name.clone());
        }
    }
    names
}

/// The chosen project's agents that can work on tasks.
fn candidates(cx: &Cx) -> Vec<(String, Member)> {
    let Some(project) = cx.project().map(|seen| &seen.project).filter(|project| !project.is_simulated()) else {
        return Vec::new();
    };
    let agents = project.workflow.agents.iter().filter(|agent| !agent.manager);
    agents.map(|agent| (agent.name.clone(), Member { project: project.id.clone(), agent: agent.id.clone() })).collect()
}

impl Tasks {
    pub(super) fn team_button(&mut self, ui: &mut Ui) {
        if Button::filled(t!("tasks-set-up-team")).icon(icon::USERS_THREE).show(ui).clicked() {
            self.forms.open(Form::team());
        }
    }

    pub(super) fn workers(&mut self, ui: &mut Ui, cx: &mut Cx, snapshot: &Snapshot) {
        widgets::page(ui, "tasks-workers", |ui| {
            let heading = |ui: &mut Ui| ui.label(widgets::heading(t!("tasks-team")));
            widgets::sides(ui, heading, |ui| {
                self.team_button(ui);
                add_agent(ui, cx);
            });
            ui.label(widgets::muted(t!("term-worker")));
            for name in std::iter::once(LEADER.to_owned()).chain(names(cx, snapshot)) {
                let worker = snapshot.contents.workers.iter().find(|worker| text::same_name(&worker.agent, &name));
                ui.push_id(&name, |ui| widgets::card(ui, |ui| self.worker(ui, cx, &name, worker)));
            }
        });
    }

    fn worker(&mut self, ui: &mut Ui, cx: &mut Cx, name: &str, worker: Option<&WorkerRow>) {
        let (tasks, queued) = worker.map_or((&[][..], 0), |worker| (&worker.tasks[..], worker.queued));
        let who = |ui: &mut Ui| {
            ui.label(widgets::strong(name));
            let is_busy = tasks.first().is_some_and(|task| task.state == crate::task_bridge::rules::State::Running);
            ui.label(widgets::muted(match (is_busy, queued) {
                (false, 0) if name == LEADER => t!("tasks-leads"),
                (true, _) => t!("tasks-busy", count = queued),
                (false, _) => t!("tasks-idle", count = queued),
            }));
        };
        widgets::sides(ui, who, |ui| binding(ui, cx, name));
        if !tasks.is_empty() {
            rows(ui, |ui| {
                for task in tasks {
                    if task_row(cx, task, task.alert.as_ref().map_or_else(|| run_state(task), ToString::to_string))
                        .show(ui)
                        .clicked()
                    {
                        self.open(task);
                    }
                }
            });
        }
    }
}

fn add_agent(ui: &mut Ui, cx: &Cx) {
    let mut others = candidates(cx);
    others.retain(|(_, member)| !LedgerView::of(cx.view).roster.codex.values().any(|bound| bound == member));
    let button = Button::bare(t!("tasks-add-agent")).icon(icon::PLUS).tooltip(t!("tasks-add-agent-help"));
    widgets::menu(&button.enabled(!others.is_empty()).show(ui), |ui| {
        for (name, member) in others {
            if MenuItem::new(&name).show(ui).clicked() {
                Bridge::of(cx.handle).bind_worker(name, Some(member));
            }
        }
    });
}

/// Says who does this name's work, and lets the user choose another.
fn binding(ui: &mut Ui, cx: &mut Cx, name: &str) {
    let member = LedgerView::of(cx.view).roster.member(name);
    let project = member.and_then(|member| cx.view.projects.get(&member.project)).map(|seen| &seen.project);
    let agent =
        project.zip(member).and_then(|(project, member)| Some((project, project.workflow.agent(&member.agent)?)));
    let button = match (member, agent) {
        (None, _) => Button::bare(t!("tasks-openclaw")),
        (_, Some((project, agent))) if agent.name == name => {
            Button::bare(t!("tasks-codex-in", project = text::excerpt(&project.name, 32)))
        }
        (_, Some((project, agent))) => Button::bare(t!(
            "tasks-codex-agent",
            project = text::excerpt(&project.name, 24),
            agent = text::excerpt(&agent.name, 24)
        )),
        (_, None) => Button::bare(t!("tasks-agent-gone")).colour(theme::tokens(ui).failed),
    };
    widgets::menu(&button.icon(icon::CARET_DOWN).tooltip(t!("tasks-binding-help", name = name)).show(ui), |ui| {
        let choices = candidates(cx).into_iter().map(|(label, member)| (label, Some(member)));
        for (label, choice) in std::iter::once((t!("tasks-openclaw"), None)).chain(choices) {
            if MenuItem::new(label).checked(choice.as_ref() == member).show(ui).clicked() {
                Bridge::of(cx.handle).bind_worker(name.to_owned(), choice);
            }
        }
    });
    if let Some((project, agent)) = agent
        && widgets::icon_button(ui, icon::CHAT_CIRCLE, t!("tasks-open-chat", name = &agent.name)).clicked()
    {
        cx.nav.project = Some(project.id.clone());
        cx.nav.agent = Some(agent.id.clone());
        cx.nav.page = Page::Chat;
    }
}
