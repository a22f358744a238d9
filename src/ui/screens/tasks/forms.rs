//! The dialogs of the tasks view. One stays open, with what was typed, until its change has been made.

use egui::{Context, Ui};

use super::workers;
use crate::base::text::same_name;
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::LedgerView;
use crate::task_bridge::ledger::snapshot::Focus;
use crate::task_bridge::ledger::team::{Setup, Written};
use crate::task_bridge::ledger::{Ledger, Result};
use crate::task_bridge::rules::{LEADER, State, Task, WORKERS, team};
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::{self, Answer, Banner, Dialog, Field, Input, MenuItem};
use crate::ui::{Cx, Job, markdown};
use crate::{i18n, t};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Create,
    Edit,
    Retry(State),
}

#[derive(Clone)]
pub(super) enum Form {
    Job { title: String, notify: String },
    Task { purpose: Purpose, job: String, id: String, requirement: String, agent: String },
    Delete { job: String, id: String },
    Team { in_codex: [bool; team::ROLES.len()], replace: bool },
    TeamReady(Written),
}

impl Form {
    pub(super) fn job() -> Form {
        Form::Job { title: String::new(), notify: LEADER.to_owned() }
    }

    pub(super) fn new_task(job: &str) -> Form {
        Form::Task {
            purpose: Purpose::Create,
            job: job.to_owned(),
            id: String::new(),
            requirement: String::new(),
            agent: WORKERS[1].to_owned(),
        }
    }

    pub(super) fn change_task(task: &Task, retry: bool) -> Form {
        let Task { job_id: job, id, requirement, assigned_agent: agent, state, .. } = task.clone();
        Form::Task { purpose: if retry { Purpose::Retry(state) } else { Purpose::Edit }, job, id, requirement, agent }
    }

    pub(super) fn delete(task: &Task) -> Form {
        Form::Delete { job: task.job_id.clone(), id: task.id.clone() }
    }

    pub(super) fn team() -> Form {
        Form::Team { in_codex: [true; team::ROLES.len()], replace: false }
    }

    /// Makes the change, and says what to look at then.
    fn apply(self, ledger: &mut Ledger) -> Result<Focus> {
        let focus = |task: Task| Focus { job: Some(task.job_id), task: Some(task.id) };
        Ok(match self {
            Form::Job { title, notify } => {
                Focus { job: Some(ledger.create_job(title.trim(), &notify)?.id), task: None }
            }
            Form::Task { purpose: Purpose::Create, job, requirement, agent, .. } => {
                focus(ledger.create_task(Some(&job), &requirement, &agent)?)
            }
            Form::Task { purpose, job, id, requirement, agent } => {
                focus(ledger.edit_task(Some(&job), &id, Some(&requirement), Some(&agent), purpose != Purpose::Edit)?)
            }
            Form::Delete { job, id } => Focus { task: None, ..focus(ledger.delete_task(Some(&job), &id)?) },
            Form::Team { .. } | Form::TeamReady(_) => Focus::default(),
        })
    }
}

#[derive(Default)]
pub(super) struct Forms {
    form: Option<Form>,
    saving: Job<Focus>,
    setting_up: Job<Written>,
}

impl Forms {
    pub(super) fn open(&mut self, form: Form) {
        *self = Forms { form: Some(form), ..Forms::default() };
    }

    /// Returns what to look at, once a change has been made.
    pub(super) fn show(&mut self, ctx: &Context, cx: &Cx) -> Option<Focus> {
        if let Some(focus) = self.saving.take() {
            return self.form.take().map(|_| focus);
        }
        if let Some(written) = self.setting_up.take() {
            self.open(Form::TeamReady(written));
        }
        let busy = self.saving.is_busy() || self.setting_up.is_busy();
        let error = self.saving.error.as_ref().or(self.setting_up.error.as_ref());
        let dialog = |title: String| Dialog::new("tasks", title).busy(busy).error(error);
        let project = cx.project().map(|seen| &seen.project).filter(|project| !project.is_simulated());
        let form = self.form.as_mut()?;
        let answer = match form {
            Form::Job { title, notify } => dialog(t!("tasks-new-job"))
                .confirm(t!("tasks-create"))
                .enabled(!title.trim().is_empty())
                .show(ctx, |ui| {
                    Field::new(t!("tasks-title")).show(ui, |ui| Input::line(title).autofocus().show(ui));
                    Field::new(t!("tasks-notify"))
                        .help(t!("tasks-notify-help"))
                        .show(ui, |ui| Input::line(notify).show(ui));
                }),
            Form::Task { purpose, requirement, agent, .. } => {
                let dialog = match purpose {
                    Purpose::Create => dialog(t!("tasks-new-task")).confirm(t!("tasks-create")),
                    Purpose::Edit => dialog(t!("tasks-edit-task")).confirm(t!("save")),
                    Purpose::Retry(_) => dialog(t!("tasks-retry-task")).confirm(t!("tasks-requeue")),
                };
                dialog.width(560.0).enabled(!requirement.trim().is_empty()).show(ctx, |ui| {
                    if *purpose == Purpose::Retry(State::Running) {
                        Banner::warning(t!("tasks-retry-running")).show(ui);
                    }
                    let field = Field::new(t!("tasks-requirement")).help(t!("tasks-requirement-help"));
                    field.show(ui, |ui| Input::lines(requirement, 6).autofocus().show(ui));
                    worker_field(ui, cx, agent);
                })
            }
            Form::Delete { .. } => dialog(t!("tasks-delete-title"))
                .danger(t!("delete"))
                .show(ctx, |ui| drop(ui.label(t!("tasks-delete-text")))),
            Form::Team { in_codex, replace } => {
                let dialog = dialog(t!("tasks-team-title")).width(520.0).confirm(t!("tasks-set-up"));
                dialog.show(ctx, |ui| team_form(ui, project.map(|project| &*project.name), in_codex, replace))
            }
            Form::TeamReady(written) => {
                dialog(t!("tasks-team-ready")).width(620.0).show(ctx, |ui| team_ready(ui, written))
            }
        };
        match (answer, &*form) {
            (Answer::Confirmed, Form::Team { in_codex, replace }) => {
                let roles =
                    team::ROLES.iter().zip(in_codex).filter(|(_, codex)| **codex).map(|(role, _)| role.to_string());
                let language = project.map_or_else(i18n::language, |project| project.lang);
                let setup = Setup { language, workspaces: None, bin: None, replace: *replace };
                self.setting_up.start(
                    Bridge::of(cx.handle)
                        .set_up_team(setup, project.map(|project| (project.id.clone(), roles.collect()))),
                );
            }
            (Answer::Confirmed, form) => {
                let form = form.clone();
                self.saving.start(Bridge::of(cx.handle).in_ledger(|ledger| form.apply(ledger)));
            }
            (Answer::Cancelled, _) => *self = Forms::default(),
            _ => {}
        }
        None
    }
}

/// Any name can be typed, and the known ones are in a menu.
fn worker_field(ui: &mut Ui, cx: &Cx, agent: &mut String) {
    let known: Vec<String> =
        LedgerView::of(cx.view).snapshot.iter().flatten().flat_map(|snapshot| workers::names(cx, snapshot)).collect();
    let is_known = known.iter().map(String::as_str).chain([LEADER, ""]).any(|name| same_name(name, agent));
    Field::new(t!("tasks-worker")).help(t!("tasks-worker-help")).show(ui, |ui| {
        let line = ui.horizontal(|ui| {
            let input = Input::line(agent).width(280.0).show(ui);
            widgets::menu(&widgets::icon_button(ui, icon::CARET_DOWN, t!("tasks-known-workers")), |ui| {
                for name in known {
                    if MenuItem::new(&name).checked(name == *agent).show(ui).clicked() {
                        *agent = name;
                    }
                }
            });
            input
        });
        line.inner
    });
    if !is_known {
        Banner::warning(t!("tasks-worker-unknown")).show(ui);
    }
}

fn team_form(ui: &mut Ui, project: Option<&str>, in_codex: &mut [bool], replace: &mut bool) {
    ui.label(project.map_or_else(|| t!("tasks-team-no-project"), |project| t!("tasks-team-text", project = project)));
    ui.add_space(GAP / 2.0);
    let duties = [
        t!("tasks-role-leader"),
        t!("tasks-role-planning"),
        t!("tasks-role-code"),
        t!("tasks-role-quality"),
        t!("tasks-role-release"),
    ];
    for ((role, duty), in_codex) in team::ROLES.into_iter().zip(duties).zip(&mut *in_codex) {
        *in_codex &= project.is_some();
        let who = |ui: &mut Ui| (ui.label(widgets::strong(role)), ui.label(widgets::muted(duty)));
        widgets::sides(ui, who, |ui| {
            let options = [(true, t!("tasks-codex")), (false, t!("tasks-openclaw"))];
            ui.add_enabled_ui(project.is_some(), |ui| widgets::segmented(ui, in_codex, &options));
        });
    }
    if in_codex.contains(&false) {
        ui.add_space(GAP / 2.0);
        widgets::switch_row(ui, replace, t!("tasks-replace"), t!("tasks-replace-help"));
    }
}

fn team_ready(ui: &mut Ui, written: &Written) {
    if !written.kept.is_empty() {
        Banner::warning(written.kept.join("\n")).title(t!("tasks-kept")).show(ui);
    }
    if !written.register.is_empty() {
        ui.label(t!("tasks-register"));
        markdown::code(ui, "register", "sh", &written.register.join("\n"));
    }
    ui.label(t!("tasks-team-next"));
}
