//! The Setup page: an agent's name, role, model and chat. Every change is stored as it is made.

mod actions;
mod model;
mod routing;

use std::sync::Arc;

use egui::{Context, Id, Label, Ui};

use super::agents::AgentIntent;
use super::watching::copyable;
use crate::base::{AgentId, ProjectId};
use crate::model::project::Project;
use crate::prompt::wording::default_role;
use crate::runtime::ProjectView;
use crate::t;
use crate::ui::theme::icon;
use crate::ui::widgets::{self, Banner, Button, Field, Input};
use crate::ui::{Cx, Intent, Job, Typing};
use crate::workflow::graph::Graph;
use crate::workflow::{Agent, IfHeld, NewChat};

#[derive(Default)]
pub struct Setup {
    form: Option<Form>,
    /// The selected workflow's graph, which is made once for each state of the project.
    graph: Option<(Arc<Project>, Graph)>,
}

/// The texts that are being typed for one agent.
#[derive(Default)]
struct Form {
    project: ProjectId,
    agent: AgentId,
    name: String,
    role: String,
    /// The name and the role as they were last seen stored.
    stored: (String, Option<String>),
    /// The name has been typed in, and is stored when its field is left.
    name_typed: bool,
    renaming: Job<()>,
    role_typed: Typing,
    action: Option<actions::ActionDialog>,
}

/// The agent on the page, and the way to change it.
struct Subject<'a> {
    known: &'a ProjectView,
    agent: &'a Agent,
    graph: &'a Graph,
}

impl Subject<'_> {
    fn change(&self, cx: &Cx, change: impl FnOnce(&mut Agent) + Send + 'static) {
        cx.handle.update_agent(self.known.project.id.clone(), self.agent.id.clone(), change);
    }
}

impl Setup {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (Some(known), Some(agent)) = (cx.project(), cx.agent()) else {
            return super::agents::no_agent(ui, cx, icon::SLIDERS_HORIZONTAL, t!("setup-empty"));
        };
        if let Some(mut left) = self.form.take_if(|form| (&form.project, &form.agent) != (&known.project.id, &agent.id))
        {
            left.store_name(cx);
            left.store_role(cx);
        }
        let new = || Form { project: known.project.id.clone(), agent: agent.id.clone(), ..Form::default() };
        let form = self.form.get_or_insert_with(new);
        self.graph.take_if(|(project, _)| !Arc::ptr_eq(project, &known.project));
        let make_graph = || (known.project.clone(), Graph::new(known.project.workflow.clone()));
        let (_, graph) = self.graph.get_or_insert_with(make_graph);
        let subject = Subject { known, agent, graph };
        form.follow(agent);
        widgets::page(ui, ("setup", &agent.id), |ui| {
            if known.state.open_run().is_some() {
                Banner::info(t!("setup-in-run")).show(ui);
            }
            widgets::section(ui, t!("setup-agent"));
            widgets::card(ui, |ui| {
                form.fields(ui, known, agent);
                model::show(ui, cx, &subject);
            });
            routing::show(ui, cx, &subject, &mut form.action);
            widgets::section(ui, t!("setup-chat"));
            widgets::card(ui, |ui| chat(ui, cx, &subject));
            ui.add_space(4.0);
            ui.horizontal_wrapped(|ui| {
                let buttons =
                    [(Button::outlined(t!("agents-remove")), false), (Button::danger(t!("agents-delete")), true)];
                for (button, archive) in buttons {
                    if button.show(ui).clicked() {
                        cx.ask(Intent::Agent(agent.id.clone(), AgentIntent::Remove { archive }));
                    }
                }
            });
        });
        form.action.take_if(|dialog| dialog.show(ui, cx, &subject));
    }

    /// Stores what was typed, also when the page has been left meanwhile.
    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx) {
        let Some(form) = &mut self.form else { return };
        form.renaming.take();
        let has_focus = ctx.memory(|memory| memory.has_focus(form.name_id()));
        if !has_focus || ctx.input(|input| input.viewport().close_requested()) {
            form.store_name(cx);
        }
        if form.role_typed.is_due(ctx) {
            form.store_role(cx);
        }
    }
}

impl Form {
    fn name_id(&self) -> Id {
        Id::new(("agent name", &self.agent))
    }

    /// Takes in a name or a role that has changed in the store, unless it is what is being typed.
    fn follow(&mut self, agent: &Agent) {
        if self.stored.0 != agent.name && !self.name_typed {
            self.name = agent.name.clone();
            self.renaming.error = None;
        }
        if self.stored.1 != agent.role && !self.role_typed.is_pending() && self.typed_role() != agent.role {
            self.role = agent.role.clone().unwrap_or_default();
        }
        self.stored = (agent.name.clone(), agent.role.clone());
    }

    fn typed_role(&self) -> Option<String> {
        Some(self.role.trim().to_owned()).filter(|role| !role.is_empty())
    }

    fn store_name(&mut self, cx: &Cx) {
        if std::mem::take(&mut self.name_typed) && self.name != self.stored.0 {
            self.renaming.start(cx.handle.rename_agent(self.project.clone(), self.agent.clone(), self.name.clone()));
        }
    }

    fn store_role(&mut self, cx: &Cx) {
        if self.role_typed.take() {
            let role = self.typed_role();
            cx.handle.update_agent(self.project.clone(), self.agent.clone(), |agent| agent.role = role);
        }
    }

    fn fields(&mut self, ui: &mut Ui, known: &ProjectView, agent: &Agent) {
        let id = self.name_id();
        let field = Field::new(t!("agents-name")).help(t!("agents-name-help"));
        let name = field.error(self.renaming.error.as_ref()).show(ui, |ui| Input::line(&mut self.name).id(id).show(ui));
        if name.changed() {
            self.name_typed = true;
            self.renaming.error = None;
        }
        let role =
            Input::lines(&mut self.role, 2).id(id.with("role")).hint(default_role(&agent.name, known.project.lang));
        if Field::new(t!("setup-role")).help(t!("setup-role-help")).show(ui, |ui| role.show(ui)).changed() {
            self.role_typed.note(ui);
        }
    }
}

fn new_chat(ui: &mut Ui, cx: &Cx, subject: &Subject) {
    let mut new_chat = subject.agent.new_chat;
    let choices = [
        (NewChat::Never, t!("setup-new-chat-never")),
        (NewChat::Run, t!("setup-new-chat-run")),
        (NewChat::Turn, t!("setup-new-chat-turn")),
    ];
    let help = match new_chat {
        NewChat::Never => t!("setup-new-chat-never-help"),
        NewChat::Run => t!("setup-new-chat-run-help"),
        NewChat::Turn => t!("setup-new-chat-turn-help"),
    };
    let field = Field::new(t!("setup-new-chat")).help(help);
    if field.show(ui, |ui| widgets::segmented(ui, &mut new_chat, &choices)).changed() {
        subject.change(cx, move |agent| agent.new_chat = new_chat);
    }
}

fn chat(ui: &mut Ui, cx: &mut Cx, subject: &Subject) {
    let agent = subject.agent;
    let blocked = subject.known.may_let_go(subject.agent).err();
    new_chat(ui, cx, subject);
    match &agent.chat {
        Some(chat) => copyable(ui, t!("watching-id"), chat),
        None => drop(
            Field::new(t!("watching-id")).show(ui, |ui| ui.add(Label::new(widgets::muted(t!("setup-no-chat"))).wrap())),
        ),
    }
    if !agent.backend.capabilities().adopts_chats {
        return;
    }
    let mut choices = vec![(IfHeld::Ask, t!("setup-held-ask")), (IfHeld::Fork, t!("setup-held-fork"))];
    choices.extend((!agent.only_reads()).then(|| (IfHeld::Queue, t!("setup-held-queue"))));
    let (mut if_held, help) = match agent.if_held {
        IfHeld::Ask => (IfHeld::Ask, t!("setup-held-ask-help")),
        IfHeld::Fork => (IfHeld::Fork, t!("setup-held-fork-help")),
        IfHeld::Queue => (IfHeld::Queue, t!("setup-held-queue-help")),
    };
    if Field::new(t!("setup-held")).help(help).show(ui, |ui| widgets::segmented(ui, &mut if_held, &choices)).changed() {
        subject.change(cx, move |agent| agent.if_held = if_held);
    }
    if Button::outlined(t!("setup-change-chat")).icon(icon::SWAP).enabled(blocked.is_none()).show(ui).clicked() {
        cx.ask(Intent::Agent(agent.id.clone(), AgentIntent::ChangeChat));
    }
    if let Some(why) = blocked {
        ui.add(Label::new(widgets::caption(why.to_string())).wrap());
    }
}
