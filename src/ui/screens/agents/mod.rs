//! The dialogs that create, adopt, rename and remove agents.

mod adopt;
pub mod existing;

use adopt::Adopt;
use egui::{Context, Label, Ui};

use crate::base::{AgentId, ProjectId};
use crate::runtime::{Origin, Owner, ProjectView};
use crate::t;
use crate::ui::commands::Command;
use crate::ui::widgets::{self, Answer, Banner, Button, Dialog, Empty, Field, Input};
use crate::ui::{Cx, Intent, Job, Page};
use crate::workflow::Agent;

/// What the user wants done with an agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgentIntent {
    Rename,
    ChangeChat,
    Remove { archive: bool },
}

#[derive(Default)]
pub struct Agents {
    open: Option<(ProjectId, Open)>,
}

enum Open {
    Create { name: String, job: Job<AgentId> },
    Adopt(Box<Adopt>),
    Rename { agent: AgentId, name: String, job: Job<()> },
    Remove { agent: AgentId, archive: bool, job: Job<()> },
}

impl Agents {
    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx) {
        let Some(known) = cx.project() else { return };
        if self.open.is_some() {
            return;
        }
        let open = match intent {
            Intent::Command(Command::NewAgent) => Open::Create { name: String::new(), job: Job::default() },
            Intent::Command(Command::AdoptChat) => Open::Adopt(Adopt::new(cx, None, None)),
            Intent::Adopt(chat) => Open::Adopt(Adopt::new(cx, None, Some(chat.clone()))),
            Intent::Agent(agent, AgentIntent::ChangeChat) => Open::Adopt(Adopt::new(cx, Some(agent.clone()), None)),
            Intent::Agent(agent, AgentIntent::Rename) => {
                let name = known.project.workflow.agent(agent).map(|agent| agent.name.clone()).unwrap_or_default();
                Open::Rename { agent: agent.clone(), name, job: Job::default() }
            }
            Intent::Agent(agent, AgentIntent::Remove { archive }) => {
                Open::Remove { agent: agent.clone(), archive: *archive, job: Job::default() }
            }
            _ => return,
        };
        self.open = Some((known.project.id.clone(), open));
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx) {
        let Some((project, open)) = &mut self.open else { return };
        let stays = cx.view.projects.get(project).is_some_and(|known| {
            let find = |agent| known.project.workflow.agent(agent);
            match open {
                Open::Create { name, job } => create(ctx, cx, known, name, job),
                Open::Adopt(adopt) => adopt.show(ctx, cx, known),
                Open::Rename { agent, name, job } => {
                    find(agent).is_some_and(|agent| rename(ctx, cx, known, agent, name, job))
                }
                Open::Remove { agent, archive, job } => {
                    find(agent).is_some_and(|agent| remove(ctx, cx, known, agent, *archive, job))
                }
            }
        });
        if !stays {
            self.open = None;
        }
    }
}

/// Goes to an agent that has just got its chat.
fn welcome(ctx: &Context, cx: &mut Cx, agent: AgentId) {
    cx.nav.agent = Some(agent);
    if !matches!(cx.nav.page, Page::Workflow | Page::Prompts | Page::Setup) {
        cx.nav.page = Page::Chat;
    }
    ctx.request_repaint();
}

fn create(ctx: &Context, cx: &mut Cx, known: &ProjectView, name: &mut String, job: &mut Job<AgentId>) -> bool {
    if let Some(agent) = job.take() {
        welcome(ctx, cx, agent);
        return false;
    }
    let blocked = known.may_add_agents().err();
    let dialog = Dialog::new("new agent", t!("agents-new")).confirm(t!("agents-create")).busy(job.is_busy());
    let answer = dialog.enabled(blocked.is_none() && !name.trim().is_empty()).error(blocked.as_ref()).show(ctx, |ui| {
        let input = Input::line(name).hint(t!("agents-name-hint")).autofocus();
        let field = Field::new(t!("agents-name")).help(t!("agents-new-help"));
        job.field(ui, field, input);
        if job.is_busy() {
            widgets::loading(ui, t!("agents-creating"));
        }
    });
    if answer == Answer::Confirmed {
        job.start(cx.handle.give_chat(known.project.id.clone(), Owner::New(name.clone()), Origin::Fresh));
    }
    answer != Answer::Cancelled
}

fn rename(ctx: &Context, cx: &Cx, known: &ProjectView, agent: &Agent, name: &mut String, job: &mut Job<()>) -> bool {
    if job.take().is_some() {
        return false;
    }
    let dialog = Dialog::new("rename agent", t!("agents-rename-title", name = &agent.name)).confirm(t!("rename"));
    let answer = dialog.busy(job.is_busy()).show(ctx, |ui| {
        job.field(ui, Field::new(t!("agents-name")).help(t!("agents-name-help")), Input::line(name).autofocus());
    });
    if answer == Answer::Confirmed {
        job.start(cx.handle.rename_agent(known.project.id.clone(), agent.id.clone(), name.clone()));
    }
    answer != Answer::Cancelled
}

fn remove(ctx: &Context, cx: &Cx, known: &ProjectView, agent: &Agent, archive: bool, job: &mut Job<()>) -> bool {
    if job.take().is_some() {
        return false;
    }
    let name = &agent.name;
    let blocked = known.may_let_go(agent).err();
    let (title, text, action) = if archive {
        (t!("agents-delete-title", name = name), t!("agents-delete-text"), t!("delete"))
    } else {
        (t!("agents-remove-title", name = name), t!("agents-remove-text"), t!("agents-remove-action"))
    };
    let dialog = Dialog::new("remove agent", title).danger(action).enabled(blocked.is_none()).busy(job.is_busy());
    let answer = dialog.error(blocked.as_ref().or(job.error.as_ref())).show(ctx, |ui| {
        ui.add(Label::new(text).wrap());
        let project = &known.project;
        let mut wires: Vec<String> =
            project.workflow.wires_lost_with(&agent.id).iter().map(ToString::to_string).collect();
        for other in project.workflows_besides(&project.workflow.id) {
            let lost = other.wires_lost_with(&agent.id).into_iter();
            wires.extend(lost.map(|wire| t!("workflows-lost-in", workflow = project.name_of(&other), wire = wire)));
        }
        if !wires.is_empty() {
            Banner::warning(wires.join("\n")).title(t!("agents-wires-lost", count = wires.len())).show(ui);
        }
    });
    if answer == Answer::Confirmed {
        job.start(cx.handle.remove_agent(known.project.id.clone(), agent.id.clone(), archive));
    }
    answer != Answer::Cancelled
}

/// What a page that is about one agent shows while there is none.
pub fn no_agent(ui: &mut Ui, cx: &mut Cx, icon: &'static str, text: String) {
    if Empty::new(icon, t!("agents-none")).text(text).action(ui, Button::filled(t!("agents-create-one"))) {
        cx.ask(Intent::Command(Command::NewAgent));
    }
}
