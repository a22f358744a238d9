//! The rules for one workplace. Its judge keeps its own books, from the journal, the effects and the chats, and never
//! reads the state.

use std::collections::{BTreeSet, HashMap};
use std::fmt::{self, Debug, Write};
use std::sync::Arc;

use codex_orchestrator::base::{AgentId, ChatId, HandoffId, NodeId, RunId, Time, TurnId};
use codex_orchestrator::engine::{Effect, Outgoing, Way};
use codex_orchestrator::journal::{Event, Fate};
use codex_orchestrator::model::chat::{ErrorKind, Outcome};
use codex_orchestrator::model::handoff::{HandoffContent, Purpose, handoff_of};
use codex_orchestrator::model::inbox::{Cause, Decision, InboxItem};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::run_chat::ChatOwner;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::{Kind, NewChat};

use super::codex::{Codex, Stage, Turn};
use super::disk::Events;
use super::honesty::Honesty;
use super::model::{CONTENT, Pace};
use super::user::TASK;

pub const DOUBLED: &str = "a message is in its chat twice";

/// The most messages for one handoff between two decisions of the user, the waits for the quota aside.
const MOST_MESSAGES: u32 = 20;

/// What has come of a seed.
#[derive(Default)]
pub struct Findings {
    /// The first rule that was broken, and how.
    pub broken: Option<(&'static str, String)>,
    /// The kinds of events, causes, decisions and ends that came up.
    pub seen: BTreeSet<String>,
    pub entries: u64,
    /// How many handoffs have been closed.
    pub closed: u32,
    /// How many inbox items have been settled.
    pub settled: u32,
    pub checked: u32,
}

impl Findings {
    pub fn require(&mut self, holds: bool, rule: &'static str, about: &dyn Debug) {
        self.note((!holds).then_some(rule), about);
    }

    pub fn note(&mut self, broken: Option<&'static str>, about: &dyn Debug) {
        if let (Some(rule), None) = (broken, &self.broken) {
            self.broken = Some((rule, format!("{about:?}")));
        }
    }

    pub fn take_from(&mut self, judge: &mut Judge) {
        if self.broken.is_none() {
            self.broken = judge.broken.take();
        }
    }

    pub fn see(&mut self, kind: &str) {
        if !self.seen.contains(kind) {
            self.seen.insert(kind.to_owned());
        }
    }

    pub fn count(&mut self, event: &Event) {
        self.entries += 1;
        match event {
            Event::RunFinished { end, .. } => self.see(&variant(end)),
            Event::NeedsYou { inbox_item } => self.see(&variant(&inbox_item.cause)),
            Event::Queued { content } => self.see(&variant(&content.purpose)),
            Event::ItemChanged { state, label, .. } => {
                let kind = if label.text.is_some() { "Item" } else { "Attempt" };
                self.see(&format!("{kind}{state:?}"));
            }
            Event::Watchdog { .. } => self.see("Watchdog"),
            Event::Decided { decision, .. } => {
                self.see(&variant(decision));
                self.settled += 1;
            }
            Event::Closed { .. } => self.closed += 1,
            Event::Checked { .. } => self.checked += 1,
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct Judge {
    broken: Option<(&'static str, String)>,
    pub entries: u64,
    /// Until the judges of its children have been told.
    pub has_seen_renewal: bool,
    /// Its run is a child run, whose parent asks the user after a restart.
    is_of_child: bool,
    has_parents_task: bool,
    files: HashMap<HandoffId, File>,
    inbox_items: Vec<InboxItem>,
    run: Option<Run>,
    honesty: Honesty,
    /// The last handoff that arrived for an agent, from a run or from the user.
    arrived: HashMap<(AgentId, Option<RunId>), u64>,
    interrupted: BTreeSet<TurnId>,
    /// The turns that outlasted a driver. The next one cannot know what they are silent about.
    outlasting: BTreeSet<TurnId>,
    /// The chats that were made for a run, and the one run, firing or handoff that each may serve.
    run_chats: BTreeSet<ChatId>,
    purposes: HashMap<ChatId, String>,
    archived: BTreeSet<ChatId>,
}

/// What is known of one handoff.
#[derive(Default)]
struct File {
    content: Arc<HandoffContent>,
    entry: u64,
    /// The chat that it was last sent to, and the turn that confirmed it.
    chat: Option<ChatId>,
    turn: Option<TurnId>,
    arrived: bool,
    messages: u32,
    /// It has waited for the user, so others may have passed it.
    parked: bool,
    closed: bool,
    /// It was open at a restart, and the user has not said to go on with it.
    unasked: bool,
}

#[derive(Default)]
struct Run {
    id: RunId,
    graph: Arc<Graph>,
    quota_wait: Time,
    unasked: bool,
    team_changed: bool,
    has_task: bool,
    /// The number of the entry with which each Schedule fired last.
    firings: HashMap<NodeId, u64>,
}

/// The name of an enum's variant.
fn variant(value: &impl Debug) -> String {
    /// Stops the formatting after its first piece, which is the name.
    struct FirstPiece(String);

    impl Write for FirstPiece {
        fn write_str(&mut self, piece: &str) -> fmt::Result {
            self.0.push_str(piece);
            Err(fmt::Error)
        }
    }

    let mut name = FirstPiece(String::new());
    write!(name, "{value:?}").ok();
    name.0
}

impl Judge {
    pub fn of_child(has_parents_task: bool) -> Self {
        Self { is_of_child: true, has_parents_task, ..Self::default() }
    }

    fn require(&mut self, holds: bool, rule: &'static str, about: &dyn Debug) {
        if !holds && self.broken.is_none() {
            self.broken = Some((rule, format!("{about:?}")));
        }
    }

    fn file(&mut self, handoff: &HandoffId) -> &mut File {
        self.files.get_mut(handoff).expect("it was queued")
    }

    fn is_in_run(&self, content: &HandoffContent) -> bool {
        self.run.as_ref().is_some_and(|run| content.run.as_ref() == Some(&run.id))
    }

    /// Whether the watchdog looks after the message's turn.
    pub fn is_watched(&self, message: &str) -> bool {
        let content = &self.files[&handoff_of(message).0].content;
        content.run.is_some() || content.purpose == Purpose::Diagnosis
    }

    pub fn driver_ends(&mut self, codex: &Codex) {
        self.outlasting.extend(codex.chats.values().filter_map(|chat| Some(chat.running()?.id.clone())));
    }

    /// A message is being prepared, or has gone back to waiting. That changes its agent's state and leaves no trace in the journal.
    pub fn stirs(&mut self) {
        self.run.iter_mut().for_each(|run| run.team_changed = true);
    }

    /// Unless it `was_live`, a run that is not paused only waited for the user, and stays as it is.
    pub fn restarted(&mut self, codex: &Codex, was_live: bool) {
        self.driver_ends(codex);
        let open = self.files.values_mut().filter(|file| file.content.run.is_none() && !file.closed);
        open.for_each(|file| file.unasked = file.content.purpose != Purpose::Automatic);
        let waits = was_live || self.inbox_items.iter().any(InboxItem::pauses);
        self.run.iter_mut().for_each(|run| run.unasked = waits && !self.is_of_child);
    }

    /// A step has been committed. `graph` is that of the latest run.
    pub fn committed(&mut self, order: Option<&Order>, events: &Events, graph: Option<&Arc<Graph>>, codex: &Codex) {
        match (order, &mut self.run) {
            (Some(Order::Resume), Some(run)) => (run.quota_wait, run.unasked) = (0, false),
            (Some(Order::Withdraw(_)), Some(run)) => run.unasked = false,
            _ => {}
        }
        for (run, event) in events {
            self.entries += 1;
            if let Some(rule) = self.honesty.weigh(run.as_ref(), event, events) {
                self.require(false, rule, event);
            }
            self.book(run.as_ref(), event, graph);
            self.weigh(event, order, events, codex);
        }
        if let Some(Order::Stop { .. }) = order {
            self.require(self.run.is_none(), "the run outlasts Stop", &order);
        }
    }

    fn book(&mut self, run: Option<&RunId>, event: &Event, graph: Option<&Arc<Graph>>) {
        match event {
            Event::RunStarted { .. } => {
                let graph = graph.expect("a run has a graph").clone();
                let id = run.expect("it is the run's event").clone();
                self.honesty = Honesty::new(graph.clone(), self.is_of_child);
                self.run = Some(Run { id, graph, has_task: self.has_parents_task, ..Run::default() });
            }
            Event::RunFinished { .. } => {
                self.inbox_items.retain(|inbox_item| !inbox_item.in_run);
                self.run = None;
            }
            Event::NeedsYou { inbox_item } => {
                let mut inbox_item = (**inbox_item).clone();
                if inbox_item.of_item.is_some() {
                    // It is the child's.
                    inbox_item.handoff = None;
                }
                inbox_item.handoff.iter().for_each(|handoff| self.file(handoff).parked = true);
                self.inbox_items.push(inbox_item);
            }
            Event::Decided { inbox_item, decision } => self.settled(*inbox_item, decision),
            Event::Queued { content } => {
                let file = File { content: content.clone(), entry: self.entries, ..File::default() };
                let is_new = self.files.insert(content.id.clone(), file).is_none();
                self.require(is_new, "an ID is used twice", event);
            }
            Event::Confirmed { handoff, chat, turn, .. } => {
                (self.file(handoff).chat, self.file(handoff).turn) = (Some(chat.clone()), Some(turn.clone()));
            }
            Event::TurnEnded { handoff, report, .. } => {
                let file = self.file(handoff);
                if matches!(&report.outcome, Outcome::Failed(error) if error.kind == ErrorKind::UsageLimit) {
                    file.messages = 0;
                }
            }
            Event::Closed { handoff, .. } => {
                self.inbox_items.retain(|inbox_item| inbox_item.handoff.as_ref() != Some(handoff));
            }
            Event::Waiting { until, quota: true, .. } => self.run.iter_mut().for_each(|run| run.quota_wait = *until),
            Event::ChatMade { chat, owner: ChatOwner::Run { .. }, .. } => drop(self.run_chats.insert(chat.clone())),
            Event::Fired { node } => {
                if let Some(run) = &mut self.run {
                    run.firings.insert(node.clone(), self.entries);
                }
            }
            _ => {}
        }
        let is_monitoring = match event {
            Event::Queued { content } => content.purpose == Purpose::Monitor,
            Event::Attempt { handoff, .. }
            | Event::Confirmed { handoff, .. }
            | Event::TurnEnded { handoff, .. }
            | Event::Closed { handoff, .. } => self.file(handoff).content.purpose == Purpose::Monitor,
            _ => false,
        };
        self.run.iter_mut().for_each(|run| run.team_changed |= !is_monitoring);
    }

    /// The chats of ended runs that nobody has asked Codex to archive.
    pub fn stray_chats(&self) -> Vec<ChatId> {
        self.run_chats.difference(&self.archived).cloned().collect()
    }

    /// Whether the effect starts a turn or a Check of a run.
    pub fn is_work_of_run(&self, effect: &Effect) -> bool {
        match effect {
            Effect::Send(message) => self.files[&handoff_of(&message.id).0].content.run.is_some(),
            _ => matches!(effect, Effect::Check { .. }),
        }
    }

    pub fn lets_children_work(&self, parent: &RunId, now: Time) -> bool {
        let is_paused = self.inbox_items.iter().any(|inbox_item| inbox_item.pauses() && inbox_item.since < now);
        // A parent that recovers from a failed write pauses too, and its children learn of that just as late.
        let has_just_recovered =
            self.inbox_items.iter().any(|inbox_item| inbox_item.cause == Cause::Restarted && inbox_item.since == now);
        !is_paused && self.run.as_ref().is_some_and(|run| run.id == *parent && (!run.unasked || has_just_recovered))
    }

    fn settled(&mut self, inbox_item: u64, decision: &Decision) {
        let index = self.inbox_items.iter().position(|raised| raised.id == inbox_item).expect("it was raised");
        let inbox_item = self.inbox_items.remove(index);
        if let Some(handoff) = &inbox_item.handoff {
            (self.file(handoff).unasked, self.file(handoff).messages) = (false, 0);
            // A turn that has outlived its interruption is watched afresh once the user takes it up again.
            if let Some(turn) = self.file(handoff).turn.clone() {
                self.interrupted.remove(&turn);
            }
        }
        let Some(run) = self.run.as_mut().filter(|_| inbox_item.in_run) else { return };
        run.unasked &= *decision == Decision::Outdated;
        if matches!(inbox_item.cause, Cause::TurnBudget { .. } | Cause::TokenBudget { .. } | Cause::TimeBudget { .. }) {
            self.budget_is_renewed();
            self.has_seen_renewal = true;
        }
    }

    /// The user has asked for every interrupted turn to go on.
    pub fn budget_is_renewed(&mut self) {
        self.files.values_mut().for_each(|file| file.messages = 0);
    }

    fn weigh(&mut self, event: &Event, order: Option<&Order>, events: &Events, codex: &Codex) {
        let any = |wanted: &dyn Fn(&Event) -> bool| events.iter().any(|(_, event)| wanted(event));
        match event {
            Event::Queued { content } => {
                self.queued(content);
                let is_asked = order == Some(&Order::Diagnose) || any(&|event| matches!(event, Event::Watchdog { .. }));
                let follows_restart = order.is_none()
                    && any(
                        &|event| matches!(event, Event::Closed { handoff, .. } if self.files.get(handoff).is_some_and(|file| file.unasked)),
                    );
                self.file(&content.id).unasked = follows_restart && content.run.is_none();
                self.require(content.purpose != Purpose::Diagnosis || is_asked, "a diagnosis without a cause", event);
            }
            Event::Closed { handoff, fate, .. } => {
                let file = self.file(handoff);
                let (content, chat, again) =
                    (file.content.clone(), file.chat.clone(), std::mem::replace(&mut file.closed, true));
                let is_excused = file.unasked || order.is_some();
                self.require(!again, "a handoff is closed twice", event);
                let is_there = chat.is_some_and(|chat| codex.chats[&chat].turn_of(handoff).is_some());
                let is_routed = content.purpose.is_routed() && self.is_in_run(&content);
                self.require(is_there || *fate == Fate::Dropped || !is_routed, "a handoff never arrived", event);
                let is_ending = any(&|event| matches!(event, Event::RunFinished { .. }));
                let goes_on = match fate {
                    Fate::Dropped => is_excused || is_ending,
                    // What becomes of a judge's answer is for the rules on attempts to say.
                    _ if self.is_for_pick(&content) => true,
                    _ => any(&|event| match event {
                        Event::Routed { node, .. } => Some(node) == content.node.as_ref(),
                        Event::Decided { decision, .. } => *decision == Decision::Outdated,
                        _ => false,
                    }),
                };
                self.require(goes_on || !is_routed, "a handoff or its answer is lost", event);
            }
            Event::Routed { wires, .. } => {
                let Some(graph) = self.run.as_ref().map(|run| run.graph.clone()) else { return };
                for to in wires.iter().map(|wire| &graph.wires[*wire].to) {
                    let works = |kind: &Kind| matches!(kind, Kind::Agent { .. } | Kind::Attempts { .. });
                    let is_agent = graph.node(to).is_some_and(|node| works(&node.kind));
                    let gets_it = any(&|event| match event {
                        Event::Queued { content } => content.node.as_ref() == Some(to),
                        Event::NeedsYou { inbox_item } => inbox_item.node.as_ref() == Some(to),
                        Event::Arrived { node, .. } | Event::BatchBegun { node, .. } => node == to,
                        _ => false,
                    });
                    self.require(gets_it || !is_agent, "a result is lost on a wire", event);
                }
            }
            Event::Watchdog { name, .. } => {
                let own = self.files.values().filter(|file| !file.closed && file.content.to == *name);
                let turns = own.filter_map(|file| {
                    codex.chats[file.chat.as_ref()?].turns.iter().find(|turn| Some(&turn.id) == file.turn.as_ref())
                });
                let is_seen = |turn: &&Turn| turn.stage == Stage::Working && !self.outlasting.contains(&turn.id);
                for turn in turns.filter(is_seen).collect::<Vec<_>>() {
                    let is_sick = matches!(turn.pace, Pace::Stalled | Pace::Endless);
                    self.require(is_sick, "the watchdog interrupts a healthy turn", &turn.id);
                    let is_first = self.interrupted.insert(turn.id.clone());
                    self.require(is_first, "the watchdog acts twice on a turn", &turn.id);
                }
            }
            _ => {}
        }
    }

    fn is_for_pick(&self, content: &HandoffContent) -> bool {
        let node = self.run.as_ref().zip(content.node.as_ref()).and_then(|(run, node)| run.graph.node(node));
        node.is_some_and(|node| matches!(node.kind, Kind::Pick { .. }))
    }

    fn queued(&mut self, content: &HandoffContent) {
        let Some(run) = self.run.as_mut().filter(|_| content.run.is_some()) else { return };
        run.has_task |= content.purpose == Purpose::Start && content.payload.text() == TASK;
        let has_news = content.purpose != Purpose::Monitor || std::mem::take(&mut run.team_changed);
        self.require(has_news, "an unchanged team costs a monitoring turn", content);
    }

    /// An effect is about to be carried out.
    pub fn acts(&mut self, effect: &Effect, now: Time) {
        if matches!(effect, Effect::MakeChat { .. } | Effect::CopyChat { .. } | Effect::Files(_)) {
            self.stirs();
        }
        match effect {
            Effect::Send(message) => {
                self.require(!self.archived.contains(&message.chat), "a message goes to an archived chat", &message.id);
                self.sends(message, now);
            }
            Effect::Archive { chat } => {
                let mut used = self.files.values().filter(|file| file.chat.as_ref() == Some(chat));
                let is_ours =
                    self.run_chats.contains(chat) || used.all(|file| file.content.purpose == Purpose::Diagnosis);
                self.require(is_ours, "an agent's own chat is archived", chat);
                self.archived.insert(chat.clone());
            }
            Effect::Check { .. } => {
                let may = self.run.as_ref().is_some_and(|run| !run.unasked);
                self.require(may, "a Check starts after the run's end, or unasked after a restart", effect);
            }
            _ => {}
        }
    }

    fn sends(&mut self, message: &Outgoing, now: Time) {
        let (handoff, is_follow_up) = handoff_of(&message.id);
        let file = self.file(&handoff);
        let content = file.content.clone();
        let unasked = file.unasked;
        let id = &message.id;
        self.require(!unasked, "a message is sent unasked after a restart", id);
        let is_whole = content.payload.parts.iter().all(|part| message.text.contains(&part.text));
        self.require(is_whole || is_follow_up, "a message lacks its content", id);
        self.require(!is_follow_up || !message.text.contains(CONTENT), "a follow-up repeats content", id);
        let is_sealed = message.internal && message.read_only && !message.text.contains(CONTENT);
        self.require(is_sealed || content.purpose != Purpose::Diagnosis, "the diagnosis sees the project", id);
        if content.run.is_none() {
            return;
        }
        self.require(self.is_in_run(&content), "a message is sent after its run has ended", id);
        self.require(message.read_only || !self.is_for_pick(&content), "a judge can write", id);
        let Some(run) = self.run.take() else { return };
        let is_excused = |inbox_item: &InboxItem| {
            content.purpose == Purpose::Diagnosis && matches!(inbox_item.cause, Cause::Failed { .. })
        };
        // A budget that runs out later in the same step holds back only the messages after this one.
        let holds_back =
            |inbox_item: &&InboxItem| inbox_item.pauses() && inbox_item.since < now && !is_excused(inbox_item);
        self.require(self.inbox_items.iter().find(holds_back).is_none(), "a paused run sends", id);
        self.require(!run.unasked, "a run sends unasked after a restart", id);
        self.require(run.quota_wait <= now, "a run sends before the quota's reset", id);
        let needs_task = run.has_task && content.purpose.is_routed() && content.payload.origin.is_none();
        let knows_task = message.quoted.iter().any(|(_, text)| text == TASK) || message.text.contains(TASK);
        let follows_in_queue = is_follow_up && message.way == Way::Queue;
        self.require(knows_task || follows_in_queue || !needs_task, "an agent works without the task", id);
        let only_reads = run.graph.agent(&content.agent).is_some_and(|agent| agent.only_reads());
        let is_harmless = message.read_only || message.copy.is_some();
        self.require(!only_reads || (is_harmless && message.way != Way::Queue), "a reader can write", id);
        let new_chat = run.graph.agent(&content.agent).map_or(NewChat::Never, |agent| agent.new_chat);
        let purpose = match new_chat {
            _ if !content.purpose.is_routed() => None,
            NewChat::Never => None,
            NewChat::Run => {
                Some(format!("{} {:?}", run.id, content.payload.origin.as_ref().map(|origin| run.firings.get(origin))))
            }
            NewChat::Turn => Some(handoff.to_string()),
        };
        if let Some(purpose) = purpose {
            let is_fresh = *self.purposes.entry(message.chat.clone()).or_insert_with(|| purpose.clone()) == purpose;
            self.require(is_fresh && self.run_chats.contains(&message.chat), "an agent carries earlier work along", id);
        }
        self.run = Some(run);
    }

    /// A message reaches a chat in which the turn of `running` has not ended.
    pub fn meets_turn(&mut self, message: &Outgoing, running: &str) {
        // The engine cannot know of a stranger's turn, nor of one that it could not look at and has left to the user.
        let is_known = self.files.get(&handoff_of(running).0).is_some_and(|file| !file.parked && !file.closed);
        self.require(!is_known, "a turn is started in a busy chat", &message.id);
    }

    /// How many turns of the open run Codex works on. Those that it had to leave to the user do not count.
    pub fn running_turns(&self, codex: &Codex) -> usize {
        let running = codex.chats.values().filter_map(|chat| self.files.get(&handoff_of(&chat.running()?.message).0));
        running.filter(|file| self.is_in_run(&file.content) && !file.parked && !file.closed).count()
    }

    fn has_room_for(&self, handoff: &HandoffId, codex: &Codex) -> bool {
        let run = self.run.as_ref().filter(|_| self.is_in_run(&self.files[handoff].content));
        run.is_none_or(|run| self.running_turns(codex) < run.graph.limits.at_once())
    }

    /// A message is about to enter its chat, or that chat's queue.
    pub fn arrives(&mut self, message: &Outgoing, codex: &Codex) {
        let (id, (handoff, is_follow_up)) = (&message.id, handoff_of(&message.id));
        self.require(!codex.has(&message.chat, id), DOUBLED, id);
        self.require(self.has_room_for(&handoff, codex), "more turns run at once than the limit", id);
        self.require(
            !is_follow_up || codex.has(&message.chat, &handoff),
            "a follow-up arrives without its handoff",
            id,
        );
        let file = self.file(&handoff);
        file.messages += 1;
        let (content, entry, messages) = (file.content.clone(), file.entry, file.messages);
        // A compaction has no receipt, and is given up if Codex takes too long.
        let is_given_up = file.closed && content.purpose == Purpose::Compact;
        let may_be_late =
            std::mem::replace(&mut file.arrived, true) || is_given_up || (file.parked && content.run.is_none());
        self.require(messages <= MOST_MESSAGES, "a handoff runs away", id);
        let last = self.arrived.entry((content.agent.clone(), content.run.clone())).or_default();
        let is_in_order = may_be_late || *last < entry;
        *last = entry.max(*last);
        self.require(is_in_order, "messages arrive out of order", id);
    }
}
