//! The ways on from an inbox item: its buttons and its menu.

use egui::Ui;

use super::items::run_of;
use super::open_chat;
use crate::base::text::excerpt;
use crate::engine::state::AgentState;
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::order::Order;
use crate::runtime::ProjectView;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::theme::{GAP, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent};
use crate::workflow::{NodeIndex, OutputPort};

pub(super) enum Choice {
    Order(Order),
    Edit,
}

fn decide(inbox_item: &InboxItem, decision: Decision) -> Option<Choice> {
    Some(Choice::Order(Order::Decide { inbox_item: inbox_item.id, decision }))
}

/// Whether both outputs of the Ask lead to the same nodes, so that there is nothing to approve.
fn only_asks(project: &ProjectView, inbox_item: &InboxItem) -> bool {
    let Some(run) = project.state.open_run() else { return false };
    let Some(node) = inbox_item.node.as_ref().and_then(|node| run.graph.index_of(node)) else { return false };
    let targets = |port: OutputPort| -> std::collections::BTreeSet<NodeIndex> {
        run.graph.leaving(node).iter().filter(|edge| edge.port == port).map(|edge| edge.to).collect()
    };
    run.graph.has_output(node, OutputPort::Second) && targets(OutputPort::First) == targets(OutputPort::Second)
}

/// The likely ways on from this inbox item.
pub(super) fn actions(
    ui: &mut Ui,
    cx: &mut Cx<'_>,
    project: &ProjectView,
    inbox_item: &InboxItem,
    reply: &str,
) -> Option<Choice> {
    ui.spacing_mut().item_spacing = egui::Vec2::splat(GAP - 2.0);

    if let Cause::Question { options, .. } = &inbox_item.cause {
        let reply = if can_reach_asker(project, inbox_item) { reply_buttons(ui, options, reply) } else { None };
        if Button::outlined(t!("inbox-dismiss")).show(ui).clicked() {
            return decide(inbox_item, Decision::Skip);
        }
        return decide(inbox_item, Decision::Answer(reply?));
    }
    let mut choice = None;
    let mut is_first = true;
    if inbox_item.cause == Cause::Login {
        Command::SignIn.offer(ui, cx, Button::outlined(Command::SignIn.label()));
    }
    let leads_on = project.state.open_run().zip(inbox_item.node.as_ref()).is_some_and(|(run, node)| {
        run.graph.index_of(node).is_some_and(|node| run.graph.has_output(node, OutputPort::Second))
    });
    let answer = if only_asks(project, inbox_item) { t!("inbox-answer-only") } else { t!("inbox-answer") };
    let buttons = [
        (Decision::Answer(reply.to_owned()), answer),
        (Decision::Reject(reply.to_owned()), if leads_on { t!("inbox-reject") } else { t!("inbox-reject-ends") }),
        (Decision::Resume, inbox_item.resume_label().to_string()),
        (Decision::Fork, t!("inbox-fork")),
        (Decision::Queue, t!("inbox-queue")),
    ];
    for (decision, label) in buttons.into_iter().filter(|(decision, _)| inbox_item.allows(decision)) {
        if Button::outlined(label).main(std::mem::take(&mut is_first)).show(ui).clicked() {
            choice = decide(inbox_item, decision);
        }
    }
    let failed_check = project.state.open_run().and_then(|run| inbox_item.before_failed_check(&run.graph));
    if failed_check.is_some() && Button::outlined(t!("check-again")).show(ui).clicked() {
        choice = decide(inbox_item, Decision::CheckAgain);
    }
    if let Some(decision) = switches(ui, cx, project, inbox_item) {
        choice = decide(inbox_item, decision);
    }
    let by = |status: Option<&String>| Decision::Send { text: None, status: status.cloned() };
    if inbox_item.statuses.first().is_some_and(|status| inbox_item.allows(&by(Some(status)))) {
        menu(&Button::outlined(t!("inbox-pick-route")).show(ui), |ui| {
            for status in &inbox_item.statuses {
                if menu_item(ui, icon::ARROW_BEND_DOWN_RIGHT, status) {
                    choice = decide(inbox_item, by(Some(status)));
                }
            }
        });
    }
    if inbox_item.allows(&by(None)) && Button::outlined(t!("inbox-edit")).show(ui).clicked() {
        choice = Some(Choice::Edit);
    }
    choice
}

/// The ways on for an agent that is stuck: a new chat, or another model.
fn switches(ui: &mut Ui, cx: &Cx<'_>, project: &ProjectView, inbox_item: &InboxItem) -> Option<Decision> {
    // For a chat that is gone, resuming is what makes a new one.
    if !inbox_item.is_stuck() || inbox_item.cause == Cause::ChatGone {
        return None;
    }
    let mut decision = None;
    if Button::outlined(t!("chats-new")).tooltip(t!("chats-switch-chat-help")).show(ui).clicked() {
        decision = Some(Decision::Switch { new_chat: true, model: None });
    }
    let agent = project.state.open_run().zip(inbox_item.agent.as_ref()).and_then(|(run, id)| run.graph.agent(id));
    let models = agent.map(|agent| cx.view.models_for(agent)).unwrap_or_default();
    if inbox_item.in_run && !models.is_empty() {
        menu(&Button::outlined(t!("chats-switch-model")).tooltip(t!("chats-switch-model-help")).show(ui), |ui| {
            for model in models.iter() {
                if MenuItem::new(&model.name).show(ui).clicked() {
                    decision = Some(Decision::Switch { new_chat: false, model: Some(model.id.clone()) });
                }
            }
        });
    }
    decision
}

/// An agent that only a workflow file has can be written to just while it works.
pub(super) fn can_reach_asker(project: &ProjectView, inbox_item: &InboxItem) -> bool {
    inbox_item.agent.as_ref().is_some_and(|agent| {
        let is_working = matches!(project.state.agent_state(agent), AgentState::Working { .. });
        is_working || project.project.workflow.agent(agent).is_some()
    })
}

/// Gives the reply to an agent's question: one of its options, or what the user has typed.
fn reply_buttons(ui: &mut Ui, options: &[String], typed: &str) -> Option<String> {
    let mut reply = None;
    for option in options {
        if Button::outlined(excerpt(option, 32)).tooltip(option).show(ui).clicked() {
            reply = Some(option.clone());
        }
    }
    let send = Button::filled(t!("inbox-send-reply"));
    if send.enabled(!typed.is_empty()).show(ui).clicked() {
        reply = Some(typed.to_owned());
    }
    reply
}

/// The menu of its other ways on.
pub(super) fn more(ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView, inbox_item: &InboxItem) -> Option<Choice> {
    let mut choice = None;
    more_menu(ui, t!("inbox-more"), |ui| {
        if project.project.is_listed()
            && let Some(agent) = &inbox_item.agent
            && menu_item(ui, icon::CHAT_CIRCLE, t!("inbox-open-chat"))
        {
            open_chat(cx, project, agent);
        }
        let run = run_of(project, inbox_item);
        if let Some(run) = run
            && menu_item(ui, icon::CLOCK_COUNTER_CLOCKWISE, t!("inbox-open-run"))
        {
            cx.ask(Intent::ShowRun { project: project.project.id.clone(), run: run.id.clone() });
        }
        if !inbox_item.is_question()
            && inbox_item.allows(&Decision::Skip)
            && menu_item(ui, icon::SKIP_FORWARD, t!("inbox-skip"))
        {
            choice = decide(inbox_item, Decision::Skip);
        }
        if run.is_some() && MenuItem::new(t!("inbox-stop")).icon(icon::STOP_CIRCLE).danger().show(ui).clicked() {
            choice = Some(Choice::Order(Order::Stop { interrupt: false }));
        }
    });
    choice
}
