//! Everything that waits for the user, in all projects, each with its ways on.

use std::collections::HashMap;

use egui::{Context, Frame, Label, RichText, ScrollArea, Stroke, Ui};

use super::pick::Comparison;
use crate::base::text::excerpt;
use crate::engine::state::{AgentState, Run};
use crate::model::handoff::{Part, Payload};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::order::Order;
use crate::workflow::{Agent, NodeIndex, OutputPort};

use crate::base::{AgentId, Msg, ProjectId, Time};
use crate::runtime::{Asked, ProjectView, View};
use crate::task_bridge::Bridge;
use crate::task_bridge::ledger::LedgerView;
use crate::task_bridge::ledger::snapshot::TaskRow;
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::dotted;
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent, Job, Page, markdown};
use crate::{i18n, t};

/// Each part of a held result is shown up to this many characters. Editing it shows all.
const PREVIEW: usize = 4000;

/// An inbox item's project and number. A request has the empty project, and a task of the ledger its own name.
type Key = (ProjectId, u64);

#[derive(Default)]
pub struct Inbox {
    cards: HashMap<Key, Card>,
    /// The card that was jumped to, and whether it has yet to be scrolled to.
    pointed: Option<(Key, bool)>,
    editing: Option<Key>,
    comparison: Option<Comparison>,
}

#[derive(Default)]
struct Card {
    /// The reply to an Ask, or the edited result.
    text: String,
    status: Option<String>,
    sent: Job<()>,
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Decision(&'a ProjectView, &'a InboxItem),
    /// An approval or a question of Codex's. It is answered in its chat, where the work that led to it can be read.
    Request(&'a Asked),
    /// A team plan, by its manager. It is reviewed in that chat.
    Plan(&'a ProjectView, &'a Agent),
    /// A task of the ledger that is blocked.
    Blocked(&'a TaskRow),
}

impl Item<'_> {
    fn key(self) -> Key {
        match self {
            Item::Decision(project, inbox_item) => key(project, inbox_item),
            Item::Request(asked) => (ProjectId::default(), asked.request.id),
            Item::Plan(project, _) => (project.project.id.clone(), u64::MAX),
            Item::Blocked(task) => (task.blockage().into(), 0),
        }
    }
}

/// Oldest first, and team plans last.
fn items(view: &View) -> Vec<Item<'_>> {
    let inbox_items = view
        .projects
        .values()
        .flat_map(|known| known.state.inbox_for_user().map(move |inbox_item| Item::Decision(known, inbox_item)));
    let mut all: Vec<_> = inbox_items.chain(view.requests.iter().map(|asked| Item::Request(asked))).collect();
    all.extend(plans(view));
    all.extend(LedgerView::of(view).waiting_for_user().map(Item::Blocked));
    all.sort_by_key(|item| match item {
        Item::Decision(_, inbox_item) => inbox_item.since,
        Item::Request(asked) => asked.since,
        Item::Blocked(task) => task.since.millis(),
        Item::Plan(..) => Time::MAX,
    });
    all
}

fn plans(view: &View) -> impl Iterator<Item = Item<'_>> {
    view.projects.values().filter_map(|known| Some(Item::Plan(known, known.project.planner()?)))
}

fn open_chat(cx: &mut Cx<'_>, project: &ProjectView, agent: &AgentId) {
    cx.nav.project = Some(project.project.id.clone());
    cx.nav.agent = Some(agent.clone());
    cx.ask(Intent::Command(Command::Go(Page::Chat)));
}

fn key(project: &ProjectView, inbox_item: &InboxItem) -> Key {
    (project.project.id.clone(), inbox_item.id)
}

pub fn count(view: &View) -> usize {
    view.requests.len()
        + plans(view).count()
        + LedgerView::of(view).waiting_for_user().count()
        + view.projects.values().map(|project| project.state.inbox_for_user().count()).sum::<usize>()
}

impl Inbox {
    /// Scrolls to an inbox item, and goes to its project and agent.
    pub fn point_at(&mut self, project: &ProjectId, id: u64, cx: &mut Cx<'_>) {
        self.pointed = Some(((project.clone(), id), true));
        let Some(known) = cx.view.projects.get(project).filter(|known| known.project.is_listed()) else { return };
        cx.nav.project = Some(project.clone());
        if let Some(agent) = known
            .state
            .inbox_items
            .iter()
            .find(|inbox_item| inbox_item.id == id)
            .and_then(|inbox_item| inbox_item.agent.clone())
        {
            cx.nav.agent = Some(agent);
        }
    }

    /// Goes to the item after the last one, or to the oldest.
    pub fn point_at_next(&mut self, cx: &mut Cx<'_>, oldest: bool) {
        let all = items(cx.view);
        let last = self.pointed.as_ref().filter(|_| !oldest);
        let last = last.and_then(|(last, _)| all.iter().position(|item| item.key() == *last));
        match last.and_then(|last| all.get(last + 1)).or(all.first()) {
            Some(Item::Decision(project, inbox_item)) => self.point_at(&project.project.id, inbox_item.id, cx),
            Some(item @ Item::Request(asked)) => {
                self.pointed = Some((item.key(), true));
                cx.ask(Intent::ShowChat { chat: asked.request.chat.clone(), turn: None });
            }
            Some(item @ Item::Plan(project, manager)) => {
                self.pointed = Some((item.key(), true));
                open_chat(cx, project, &manager.id);
            }
            Some(item @ Item::Blocked(_)) => self.pointed = Some((item.key(), true)),
            None => {}
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let margin = Frame::new().inner_margin(egui::Margin::symmetric(4, 0));
        margin.show(ui, |ui| {
            pane_header(ui, t!("inbox-title"), |ui| {
                Command::Inbox.offer(ui, cx, Button::icon_only(icon::X, t!("inbox-close")))
            });
        });
        if count(cx.view) == 0 {
            return Empty::new(icon::TRAY, t!("inbox-empty")).text(t!("inbox-empty-help")).show(ui);
        }
        ui.add_space(-ui.spacing().item_spacing.y);
        let scroll =
            ScrollArea::vertical().auto_shrink(false).content_margin(egui::Margin { top: 0, ..egui::Margin::same(8) });
        scroll.show(ui, |ui| self.cards(ui, cx));
    }

    pub fn cards(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        for item in items(cx.view) {
            ui.push_id(item.key(), |ui| self.card(ui, cx, item));
        }
    }

    fn card(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, item: Item<'_>) {
        let tokens = theme::tokens(ui);
        let key = item.key();
        let pointed =
            self.pointed.as_mut().filter(|(pointed, _)| *pointed == key).map(|(_, fresh)| std::mem::take(fresh));
        let border = Stroke::new(1.0, if pointed.is_some() { tokens.needs_you } else { tokens.hairline });
        let shown = card_frame(ui)
            .fill(tokens.background)
            .stroke(border)
            .inner_margin(egui::Margin { top: 6, ..egui::Margin::same(12) })
            .show(ui, |ui| {
                ui.set_width(ui.available_width());
                match item {
                    Item::Decision(project, inbox_item) => self.inbox_item(ui, cx, project, inbox_item),
                    Item::Plan(project, manager) => {
                        let reason = project.project.plan_notice(manager);
                        summary(
                            ui,
                            Origin::of(cx.view, Some(project), None),
                            &manager.name,
                            String::new(),
                            &reason,
                            |_| (),
                        );
                        if Button::filled(t!("plan-review")).show(ui).clicked() {
                            open_chat(cx, project, &manager.id);
                        }
                    }
                    Item::Blocked(task) => blocked_task(ui, cx, task),
                    Item::Request(asked) => {
                        let project = asked.project.as_ref().and_then(|id| cx.view.projects.get(id));
                        let origin = Origin::of(cx.view, project, project.and_then(|known| known.state.open_run()));
                        summary(ui, origin, &asked.name, i18n::moment(asked.since, cx.now), &asked.msg(), |_| ());
                        if Button::filled(t!("inbox-in-chat")).show(ui).clicked() {
                            cx.ask(Intent::ShowChat { chat: asked.request.chat.clone(), turn: None });
                        }
                    }
                }
            });
        if pointed == Some(true) {
            shown.response.scroll_to_me(None);
        }
    }

    fn inbox_item(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView, inbox_item: &InboxItem) {
        let card = self.cards.entry(key(project, inbox_item)).or_default();
        // A failure's payload holds only the error, which the reason has told.
        let result = inbox_item.payload.as_ref().filter(|_| !matches!(inbox_item.cause, Cause::Failed { .. }));
        let since = i18n::moment(inbox_item.since, cx.now);
        let origin = Origin::of(cx.view, Some(project), project.state.open_run().filter(|_| inbox_item.in_run));
        let from_menu =
            summary(ui, origin, &inbox_item.name, since, &inbox_item.reason(), |ui| more(ui, cx, project, inbox_item));
        if let Some(result) = result.filter(|result| !result.text().trim().is_empty()) {
            fold(ui, "held", t!("inbox-held"), |ui| {
                let text = match inbox_item.cause {
                    Cause::ScriptChanged { .. } => inbox_item.shown(Msg::to_string).unwrap_or_default(),
                    _ => preview(result),
                };
                let scroll = ScrollArea::vertical().max_height(220.0).min_scrolled_height(220.0);
                scroll.show(ui, |ui| markdown::show(ui, "held text", &text));
            });
        }
        if let Some(result) = result.filter(|result| result.failed_check()) {
            failed_check_output(ui, result);
        }
        if matches!(inbox_item.cause, Cause::Ask { .. })
            || (inbox_item.is_question() && can_reach_asker(project, inbox_item))
        {
            Input::lines(&mut card.text, 2).hint(t!("inbox-reply")).name(t!("inbox-reply")).show(ui);
        }
        card.sent.error.as_ref().map(|message| error(ui, message));
        let row = |ui: &mut Ui| {
            if let Cause::Pick { candidates } = &inbox_item.cause
                && Button::filled(t!("items-compare")).show(ui).clicked()
            {
                self.comparison = Some(Comparison::open(cx, project.project.id.clone(), inbox_item.id, candidates));
            }
            actions(ui, cx, project, inbox_item, card.text.trim())
        };
        let buttons = |ui: &mut Ui| ui.horizontal_wrapped(row).inner;
        match ui.add_enabled_ui(!card.sent.is_busy(), buttons).inner.or(from_menu) {
            Some(Choice::Order(order)) => card.sent.start(cx.handle.order(project.project.id.clone(), order)),
            Some(Choice::Edit) => {
                if card.text.is_empty() {
                    card.text = result.map(|result| result.shown(Msg::to_string)).unwrap_or_default();
                }
                self.editing = Some(key(project, inbox_item));
            }
            None => {}
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        self.comparison.take_if(|comparison| !comparison.show(ctx, cx));
        let find = |(project, id): &Key| {
            cx.view.projects.get(project)?.state.inbox_items.iter().find(|inbox_item| inbox_item.id == *id)
        };
        self.cards.retain(|key, _| find(key).is_some());
        for card in self.cards.values_mut().filter(|card| card.sent.is_busy()) {
            card.sent.take();
            if !card.sent.is_busy() {
                ctx.request_repaint();
            }
        }
        let Some(key) = self.editing.take() else { return };
        let (Some(inbox_item), Some(card)) = (find(&key), self.cards.get_mut(&key)) else { return };
        let dialog = Dialog::new("edit result", t!("inbox-edit-title")).width(640.0).confirm(t!("inbox-send"));
        let dialog =
            dialog.enabled(!card.text.trim().is_empty()).busy(card.sent.is_busy()).error(card.sent.error.as_ref());
        let answer = dialog.show(ctx, |ui| {
            if !inbox_item.statuses.is_empty() {
                let statuses = inbox_item.statuses.iter().map(|status| (Some(status.clone()), status.clone()));
                let options: Vec<_> = std::iter::once((None, t!("inbox-same-status"))).chain(statuses).collect();
                Field::new(t!("inbox-route")).show(ui, |ui| select(ui, &mut card.status, &options));
            }
            Field::new(t!("inbox-result")).show(ui, |ui| Input::lines(&mut card.text, 10).autofocus().show(ui));
        });
        if answer == Answer::Confirmed {
            let decision = Decision::Send { text: Some(card.text.clone()), status: card.status.clone() };
            card.sent.start(cx.handle.order(key.0.clone(), Order::Decide { inbox_item: inbox_item.id, decision }));
        }
        self.editing = (answer != Answer::Cancelled).then_some(key);
    }
}

fn blocked_task(ui: &mut Ui, cx: &mut Cx<'_>, task: &TaskRow) {
    let Some(reason) = &task.alert else { return };
    let origin = Origin { project: &t!("page-tasks"), task: &task.title };
    summary(ui, origin, &task.agent, i18n::moment(task.since.millis(), cx.now), reason, |_| ());
    ui.horizontal_wrapped(|ui| {
        if Button::filled(t!("inbox-show-task")).show(ui).clicked() {
            cx.ask(Intent::ShowLedgerTask { job: task.job.clone(), task: task.id.clone() });
        }
        if Button::outlined(t!("shell-dismiss")).tooltip(t!("inbox-dismiss-task-help")).show(ui).clicked() {
            Bridge::of(cx.handle).dismiss_blocked(task);
        }
    });
}

/// The held result with each part cut short, so that a long one does not hide those after it.
fn preview(result: &Payload) -> String {
    let start = |part: &Part| {
        let text = match part.text.char_indices().nth(PREVIEW) {
            Some((end, _)) => format!("{}…", &part.text[..end]),
            None => part.text.clone(),
        };
        Part { from: part.from.clone(), text }
    };
    result.followed_by(result.parts.iter().map(start).collect()).shown(Msg::to_string)
}

/// The output of the Check that a result has just failed, scrolled to its end, where the verdict is.
fn failed_check_output(ui: &mut Ui, result: &Payload) {
    if let Some(output) = result.parts.last().map(|part| part.text.trim()).filter(|output| !output.is_empty()) {
        fold(ui, "check output", t!("runs-part-check"), |ui| super::running::output_view(ui, output));
    }
}

/// The project and the task that an entry belongs to. Either may be empty.
struct Origin<'a> {
    project: &'a str,
    task: &'a str,
}

impl<'a> Origin<'a> {
    fn of(view: &'a View, workplace: Option<&ProjectView>, run: Option<&'a Run>) -> Self {
        let owner = workplace.and_then(|known| view.projects.get(known.project.owner()));
        let owner = owner.filter(|known| known.project.is_listed());
        Self {
            project: owner.map_or("", |known| &known.project.name),
            task: run.map_or("", |run| &run.background.task),
        }
    }
}

/// Who waits, for which task, since when, and why.
fn summary<R>(
    ui: &mut Ui,
    origin: Origin<'_>,
    agent: &str,
    time: String,
    reason: &Msg,
    corner: impl FnOnce(&mut Ui) -> R,
) -> R {
    let title = |ui: &mut Ui| {
        state_mark(ui, State::NeedsYou, t!("inbox-title"));
        ui.label(strong(dotted(&[agent, origin.project])));
    };
    let (_, (chosen, _)) = sides(ui, title, |ui| (corner(ui), ui.label(caption(time))));
    ui.add_space(-GAP / 2.0);
    if !origin.task.is_empty() {
        ui.add(Label::new(caption(t!("inbox-task", task = excerpt(origin.task, 120)))).truncate());
    }
    ui.add(Label::new(RichText::new(reason.to_string()).line_height(Some(18.0))).wrap().selectable(true));
    chosen
}

fn settle(inbox_item: &InboxItem, decision: Decision) -> Option<Choice> {
    Some(Choice::Order(Order::Decide { inbox_item: inbox_item.id, decision }))
}

enum Choice {
    Order(Order),
    Edit,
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
fn actions(ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView, inbox_item: &InboxItem, reply: &str) -> Option<Choice> {
    ui.spacing_mut().item_spacing = egui::Vec2::splat(GAP - 2.0);

    if let Cause::Question { options, .. } = &inbox_item.cause {
        let reply = if can_reach_asker(project, inbox_item) { reply_buttons(ui, options, reply) } else { None };
        if Button::outlined(t!("inbox-dismiss")).show(ui).clicked() {
            return settle(inbox_item, Decision::Skip);
        }
        return settle(inbox_item, Decision::Answer(reply?));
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
            choice = settle(inbox_item, decision);
        }
    }
    let failed_check = project.state.open_run().and_then(|run| inbox_item.before_failed_check(&run.graph));
    if failed_check.is_some() && Button::outlined(t!("check-again")).show(ui).clicked() {
        choice = settle(inbox_item, Decision::CheckAgain);
    }
    if let Some(decision) = switches(ui, cx, project, inbox_item) {
        choice = settle(inbox_item, decision);
    }
    let by = |status: Option<&String>| Decision::Send { text: None, status: status.cloned() };
    if inbox_item.statuses.first().is_some_and(|status| inbox_item.allows(&by(Some(status)))) {
        menu(&Button::outlined(t!("inbox-pick-route")).show(ui), |ui| {
            for status in &inbox_item.statuses {
                if menu_item(ui, icon::ARROW_BEND_DOWN_RIGHT, status) {
                    choice = settle(inbox_item, by(Some(status)));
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
fn can_reach_asker(project: &ProjectView, inbox_item: &InboxItem) -> bool {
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
fn more(ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView, inbox_item: &InboxItem) -> Option<Choice> {
    let mut choice = None;
    more_menu(ui, t!("inbox-more"), |ui| {
        let agent = inbox_item.agent.as_ref().filter(|_| project.project.is_listed());
        if let Some(agent) = agent.filter(|_| menu_item(ui, icon::CHAT_CIRCLE, t!("inbox-open-chat"))) {
            open_chat(cx, project, agent);
        }
        let run = project.state.open_run().filter(|_| inbox_item.in_run);
        if let Some(run) = run.filter(|_| menu_item(ui, icon::CLOCK_COUNTER_CLOCKWISE, t!("inbox-open-run"))) {
            cx.ask(Intent::ShowRun { project: project.project.id.clone(), run: run.id.clone() });
        }
        if !inbox_item.is_question()
            && inbox_item.allows(&Decision::Skip)
            && menu_item(ui, icon::SKIP_FORWARD, t!("inbox-skip"))
        {
            choice = settle(inbox_item, Decision::Skip);
        }
        if run.is_some() && MenuItem::new(t!("inbox-stop")).icon(icon::STOP_CIRCLE).danger().show(ui).clicked() {
            choice = Some(Choice::Order(Order::Stop { interrupt: false }));
        }
    });
    choice
}
