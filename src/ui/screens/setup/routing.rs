//! The part of an agent's setup that steers a run: statuses, structured actions, forwarding, and managing.

use egui::{Label, Ui};

use super::Subject;
use super::actions::{self, ActionDialog};
use crate::base::text::same_name;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::screens::canvas::Act;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{self, Button, Field, switch, switch_row};
use crate::ui::{Cx, Intent};
use crate::workflow::{Agent, IfHeld, Monitor, is_failure};

const MONITOR_MINUTES: u32 = 10;

pub(super) fn show(ui: &mut Ui, cx: &mut Cx, subject: &Subject, dialog: &mut Option<ActionDialog>) {
    widgets::section(ui, t!("setup-routing"));
    widgets::card(ui, |ui| {
        let mut forward = subject.agent.forward;
        if switch_row(ui, &mut forward, t!("setup-forward"), t!("setup-forward-help")).changed() {
            subject.change(cx, move |agent| agent.forward = forward);
        }
        widgets::divider(ui);
        if subject.agent.actions.is_empty() {
            statuses(ui, cx, subject);
            widgets::divider(ui);
            heading(ui, t!("setup-actions"), t!("action-none-help"));
        } else {
            heading(ui, t!("setup-actions"), t!("action-some-help"));
        }
        actions::list(ui, cx, subject, dialog);
    });
    widgets::section(ui, t!("setup-kind"));
    widgets::card(ui, |ui| kind(ui, cx, subject));
}

fn heading(ui: &mut Ui, title: String, help: String) {
    Field::new(title).show(ui, |ui| ui.add(Label::new(widgets::caption(help)).wrap()));
}

fn statuses(ui: &mut Ui, cx: &mut Cx, subject: &Subject) {
    let graph = subject.graph;
    let agent = subject.agent;
    let unassigned = Agent::named(&agent.name);
    let wired = graph.statuses_of(&unassigned);
    let help = if graph.statuses.is_empty() { t!("setup-no-statuses") } else { t!("setup-statuses-help") };
    heading(ui, t!("setup-statuses"), help);
    for status in graph.statuses.iter().filter(|status| !is_failure(&status.name)) {
        let is_wired = wired.iter().any(|name| same_name(name, &status.name));
        let mut on = is_wired || agent.statuses.iter().any(|name| same_name(name, &status.name));
        let row = ui.horizontal(|ui| {
            let changed = ui.add_enabled_ui(!is_wired, |ui| switch(ui, &mut on, &status.name)).inner.changed();
            if is_wired {
                widgets::chip(ui, t!("setup-status-wired"), theme::tokens(ui).blue)
                    .on_hover_text(t!("setup-status-wired-help"));
            }
            ui.add(Label::new(widgets::caption(&status.meaning)).truncate());
            changed
        });
        if row.inner {
            let name = status.name.clone();
            subject.change(cx, move |agent| set_member(&mut agent.statuses, name, on));
        }
    }
    if Button::outlined(t!("setup-edit-statuses")).icon(icon::TAG).show(ui).clicked() {
        cx.ask(Intent::Command(Command::Canvas(Act::Statuses)));
    }
}

fn set_member(names: &mut Vec<String>, name: String, is_member: bool) {
    names.retain(|other| !same_name(other, &name));
    names.extend(is_member.then_some(name));
}

/// An agent's place in its team.
#[derive(Clone, Copy, PartialEq)]
enum TeamRole {
    Specialist,
    Reader,
    Manager,
}

impl TeamRole {
    fn give_to(self, agent: &mut Agent) {
        agent.manager = self == TeamRole::Manager;
        agent.read_only = self == TeamRole::Reader;
        if !agent.manager {
            agent.monitor = None;
        }
        // A queued turn runs in the other client's sandbox, where it could write.
        if agent.only_reads() && agent.if_held == IfHeld::Queue {
            agent.if_held = IfHeld::Ask;
        }
    }
}

fn kind(ui: &mut Ui, cx: &Cx, subject: &Subject) {
    let agent = subject.agent;
    let (mut team_role, help) = match (agent.manager, agent.read_only) {
        (true, _) => (TeamRole::Manager, t!("setup-manager-help")),
        (false, true) => (TeamRole::Reader, t!("setup-reader-help")),
        (false, false) => (TeamRole::Specialist, t!("setup-specialist-help")),
    };
    let mut team_roles = vec![(TeamRole::Reader, t!("setup-reader")), (TeamRole::Manager, t!("setup-manager"))];
    if agent.backend.capabilities().runs_commands {
        team_roles.insert(0, (TeamRole::Specialist, t!("setup-specialist")));
    }
    if widgets::segmented(ui, &mut team_role, &team_roles).changed() {
        subject.change(cx, move |agent| team_role.give_to(agent));
    }
    ui.add(Label::new(widgets::caption(help)).wrap());
    if !agent.manager {
        return;
    }
    widgets::divider(ui);
    let mut plans = agent.plans;
    let mut monitors = agent.monitor.is_some();
    if switch_row(ui, &mut plans, t!("setup-plans"), t!("setup-plans-help")).changed() {
        subject.change(cx, move |agent| agent.plans = plans);
    }
    if switch_row(ui, &mut monitors, t!("setup-monitor"), t!("setup-monitor-help")).changed() {
        let monitor = monitors.then(|| Monitor { minutes: MONITOR_MINUTES, agents: Vec::new() });
        subject.change(cx, |agent| agent.monitor = monitor);
    }
    if let Some(stored) = &agent.monitor {
        let mut changed = stored.clone();
        monitor(ui, subject, &mut changed);
        if changed != *stored {
            subject.change(cx, |agent| agent.monitor = Some(changed));
        }
    }
}

fn monitor(ui: &mut Ui, subject: &Subject, monitor: &mut Monitor) {
    let team = subject.known.project.workflow.agents.iter().filter(|other| other.id != subject.agent.id);
    let team: Vec<String> = team.map(|other| other.name.clone()).collect();
    let mut chosen = !monitor.agents.is_empty();
    let unit = t!("setup-minutes");
    Field::new(t!("setup-interval")).show(ui, |ui| widgets::number(ui, &mut monitor.minutes, 1..=1440, &unit));
    let scopes = [(false, t!("setup-whole-team")), (true, t!("setup-chosen"))];
    let field =
        Field::new(t!("setup-monitored")).help(if chosen { t!("setup-chosen-help") } else { t!("setup-team-help") });
    if field
        .show(ui, |ui| widgets::segmented(ui, &mut chosen, &scopes[..if team.is_empty() { 1 } else { 2 }]))
        .changed()
    {
        monitor.agents = if chosen { team.clone() } else { Vec::new() };
    }
    if !chosen {
        return;
    }
    for name in team {
        let mut on = monitor.agents.iter().any(|other| same_name(other, &name));
        // With no names left, the monitor would be one of the whole team.
        if ui.add_enabled_ui(!on || monitor.agents.len() > 1, |ui| switch(ui, &mut on, &name)).inner.changed() {
            set_member(&mut monitor.agents, name, on);
        }
    }
}
