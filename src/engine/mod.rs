//! Decides what happens next. [`step`] maps a state, an input and the time to the next state, its events and its
//! effects. It has no I/O, clock, thread or random source.

mod answers;
mod as_item;
mod batches;
mod briefing;
mod budget;
mod chats;
pub mod checkpoints;
mod checks;
mod children;
mod compose;
mod copies;
mod decisions;
mod ending;
pub mod family;
mod invariants;
mod joins;
mod long_texts;
mod outbox;
mod oversight;
mod picks;
mod questions;
mod receipts;
pub mod rewind;
mod route;
mod routing;
mod runs;
pub mod state;
mod steering;
mod turns;
mod unsaved;
pub mod watchdog;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use answers::{legal_actions, required_file};

use self::checkpoints::{FileReply, FileTask};
use crate::base::{ChatId, HandoffId, Msg, RunId, Time, TurnId};
use crate::engine::state::{Handoff, Phase, Run, WorkState};
use crate::journal::Event;
use crate::model::backend::Destination;
use crate::model::chat::{Attachment, CommandResult, Found, Mode, Question, Quota, Trouble, TurnReport};
use crate::model::files::CopyPlace;
use crate::model::handoff::HandoffContent;
use crate::model::inbox::{Cause, InboxItem};
use crate::model::items::{Allowance, Report};
use crate::model::order::Order;
use crate::model::project::Project;
use crate::model::run::Interruption;
use crate::model::run_chat::ChatCopy;
use crate::model::settings::Settings;
use crate::workflow::graph::Graph;
use crate::workflow::schedule::Zone;
use crate::workflow::{Agent, OutputPort};

/// What the engine may read besides the state.
pub struct Env<'a> {
    pub now: Time,
    pub zone: &'a dyn Zone,
    pub project: &'a Project,
    pub settings: &'a Settings,
    pub quota: &'a Quota,
    /// Where texts that are too long for a message are kept as files.
    pub data_folder: &'a Path,
    /// Whether checkpoints are taken. A rehearsal takes none.
    pub keeps_files: bool,
    /// How many turns the run may have under way, given what other runs take.
    pub most_turns: usize,
    /// Words a message in the project's language, for a model to read.
    pub word: &'a dyn Fn(&Msg) -> String,
}

/// The result of an effect. One whose ticket is no longer waited for is ignored.
pub type Reply<T> = Result<T, (Trouble, Msg)>;

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "each value is handled at once, and never stored")]
pub enum Input {
    Order(Order),
    /// The deadline has come.
    Tick,
    /// The state was left by a driver that ended in the middle of its work.
    Recovered,
    /// Codex has ended, with every turn in it.
    Lost,
    /// The computer slept for so many milliseconds.
    Slept(i64),
    /// A quota that was too low for the run no longer is, as after a purchase.
    QuotaBack,
    /// Something for the next diagnosis. It holds no project content.
    Fault(String),
    Overdue {
        handoff: HandoffId,
        interruption: Interruption,
    },

    Sent {
        ticket: u64,
        reply: Reply<()>,
    },
    ChatMade {
        ticket: u64,
        reply: Reply<ChatId>,
    },
    /// Codex has archived the chat, or could not.
    Archived {
        chat: ChatId,
    },
    Looked {
        ticket: u64,
        reply: Reply<Found>,
    },
    Checked {
        ticket: u64,
        reply: Reply<CommandResult>,
    },
    FilesDone {
        ticket: u64,
        reply: Result<FileReply, Msg>,
    },
    /// To a parent: how its child run stands, or why there is none.
    ItemReported {
        run: RunId,
        report: Result<Report, Msg>,
    },
    /// To a parent: its child run has refused the oldest decision.
    ItemRefused {
        run: RunId,
        why: Msg,
    },
    /// To a child run: what its parent lets it do.
    Allowed(Allowance),
    Verified {
        handoff: HandoffId,
        present: bool,
    },

    TurnStarted {
        chat: ChatId,
    },
    /// A user message is in the chat's history.
    Received {
        chat: ChatId,
        turn: TurnId,
        message: Option<String>,
    },
    /// The model has asked these without waiting for a reply.
    Asked {
        chat: ChatId,
        turn: TurnId,
        questions: Vec<Question>,
    },
    /// The tokens so far of a turn that has not given its answer yet.
    Spending {
        chat: ChatId,
        turn: TurnId,
        tokens: u64,
    },
    /// The running turn will be missing from the chat's history.
    TurnUnsaved {
        chat: ChatId,
        error: String,
    },
    TurnEnded {
        chat: ChatId,
        report: TurnReport,
    },
}

/// What to do once the step is committed.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Send(Box<Outgoing>),
    /// Makes a chat, or copies `fork`. `internal` is for the diagnosis worker, which gets no tools and no project.
    MakeChat {
        ticket: u64,
        name: String,
        fork: Option<ChatId>,
        internal: bool,
        copy: Option<CopyPlace>,
        destination: Destination,
        model: Option<String>,
    },
    /// Makes a run's chat as a copy of another. The reply is [`Input::ChatMade`].
    CopyChat {
        ticket: u64,
        name: String,
        copy: ChatCopy,
    },
    Look {
        ticket: u64,
        chat: ChatId,
        message: String,
    },
    Interrupt {
        chat: ChatId,
    },
    Archive {
        chat: ChatId,
    },
    Check {
        ticket: u64,
        command: String,
        seconds: u32,
        copy: Option<CopyPlace>,
    },
    Files(Box<FileTask>),
    /// Looks whether `file`, below [`Project::files_folder`], exists and is not blank.
    Verify {
        handoff: HandoffId,
        file: String,
        copy: Option<CopyPlace>,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outgoing {
    pub ticket: u64,
    pub chat: ChatId,
    pub way: Way,
    pub mode: Mode,
    /// The message's ID.
    pub id: String,
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// Our named instructions that are in force on this turn.
    pub context: Vec<(String, String)>,
    /// Named texts that are in force like those, but are quoted material with no authority.
    pub quoted: Vec<(String, String)>,
    /// The files that the texts refer to, with their contents. They are written before the message leaves.
    pub files: Vec<(PathBuf, String)>,
    /// The run whose files this turn may read.
    pub run: Option<RunId>,
    pub destination: Destination,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub schema: Option<serde_json::Value>,
    /// The working copy in which the turn works.
    pub copy: Option<CopyPlace>,
    pub read_only: bool,
    pub also_writable: Vec<PathBuf>,
    /// For the diagnosis worker.
    pub internal: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Way {
    #[default]
    Turn,
    /// Through Codex's queue.
    Queue,
    /// Into this running turn.
    Steer(TurnId),
    Compact,
}

pub struct Transition {
    /// `None` if nothing has changed, so that there is nothing to commit.
    pub state: Option<WorkState>,
    pub events: Vec<(Option<RunId>, Event)>,
    pub effects: Vec<Effect>,
    /// When to give [`Input::Tick`].
    pub deadline: Option<Time>,
}

/// Only an order can be refused, and then nothing changes.
pub fn step(state: &WorkState, input: Input, env: &Env) -> Result<Transition, Msg> {
    let mut engine = Engine { state: state.clone(), env, events: Vec::new(), effects: Vec::new() };
    engine.take(input)?;
    engine.advance();
    debug_assert_eq!(engine.state.broken_invariant(), None);
    let changed = !engine.events.is_empty() || engine.state != *state;
    if changed {
        engine.count_time();
    }
    let deadline = engine.deadline();
    Ok(Transition { state: changed.then_some(engine.state), events: engine.events, effects: engine.effects, deadline })
}

/// A step in the making. Its methods name a handoff by its index in the state's list, which holds until one is closed.
struct Engine<'a> {
    state: WorkState,
    env: &'a Env<'a>,
    events: Vec<(Option<RunId>, Event)>,
    effects: Vec<Effect>,
}

impl Engine<'_> {
    fn take(&mut self, input: Input) -> Result<(), Msg> {
        match input {
            Input::Order(order) => self.carry_out(order)?,
            Input::Tick => {}
            Input::Recovered => self.recover(),
            Input::Lost => self.unconfirm_all(),
            Input::Slept(millis) => self.slept(millis),
            Input::QuotaBack => self.quota_is_back(),
            Input::Fault(text) => self.fault(text),
            Input::Overdue { handoff, interruption } => self.overdue(&handoff, interruption),
            Input::Sent { ticket, reply } => self.sent(ticket, reply),
            Input::ChatMade { ticket, reply } => self.chat_made(ticket, reply),
            Input::Archived { chat } => self.archived(&chat),
            Input::Looked { ticket, reply } => self.looked(ticket, reply),
            Input::Checked { ticket, reply } => self.checked(ticket, reply),
            Input::FilesDone { ticket, reply } => self.files_done(ticket, reply),
            Input::ItemReported { run, report } => self.item_reported(&run, report),
            Input::ItemRefused { run, why } => self.item_refused(&run, why),
            Input::Allowed(allowance) => self.allow(allowance),
            Input::Verified { handoff, present } => self.verified(&handoff, present),
            Input::TurnStarted { chat } => self.turn_started(&chat),
            Input::Received { chat, turn, message } => self.received(&chat, turn, message.as_deref()),
            Input::Asked { chat, turn, questions } => self.note_questions(&chat, &turn, questions),
            Input::Spending { chat, turn, tokens } => self.spending(&chat, &turn, tokens),
            Input::TurnUnsaved { chat, error } => self.turn_unsaved(&chat, error),
            Input::TurnEnded { chat, report } => self.turn_ended(&chat, report),
        }
        Ok(())
    }

    /// Starts all that can start now, and ends a run that has nothing left to do.
    fn advance(&mut self) {
        self.look_up_unconfirmed();
        self.return_unheard_steering();
        self.work_on_files();
        self.advance_batches();
        self.withdraw_outdated_reviews();
        self.end_if_idle();
        if self.state.is_running() {
            self.fire_schedules();
            self.advance_batches();
            self.end_if_idle();
        }
        if self.state.is_running() {
            self.start_checks();
            self.monitor();
            self.deliver_report();
        }
        self.interrupt_over_budget();
        self.dispatch();
        // A used-up budget may just have paused the last work that was still moving.
        self.raise_held_results();
        self.forget_past_rounds();
        self.archive_retired_chats();
        self.release_copies();
    }

    fn deadline(&self) -> Option<Time> {
        let handoffs = self.state.handoffs.iter().filter(|handoff| self.state.moves(handoff));
        let mut times: Vec<Time> = handoffs
            .filter_map(|handoff| match handoff.phase {
                Phase::Queued { not_before: time }
                | Phase::Sending { look_at: time, .. }
                | Phase::Unconfirmed { look_at: time } => Some(time),
                _ => None,
            })
            .collect();
        if let Some(run) = self.state.open_run() {
            times.extend(run.quota_wait);
            times.extend(self.end_of_time_budget());
            if self.state.is_running() {
                times.extend(run.schedules.values().chain(run.monitors.values().map(|(next, _)| next)));
            }
        }
        times.into_iter().filter(|time| *time > self.env.now).min()
    }

    fn serial(&mut self) -> u64 {
        self.state.serial += 1;
        self.state.serial
    }

    /// The open run, for code that runs only while there is one.
    fn run(&mut self) -> &mut Run {
        self.state.run.as_mut().expect("there is a run")
    }

    fn graph(&mut self) -> Arc<Graph> {
        self.run().graph.clone()
    }

    fn find(&self, wanted: impl Fn(&Handoff) -> bool) -> Option<usize> {
        self.state.handoffs.iter().position(wanted)
    }

    fn content(&self, index: usize) -> Arc<HandoffContent> {
        self.state.handoffs[index].content.clone()
    }

    fn in_open_run(&self, content: &HandoffContent) -> bool {
        self.state.open_run().is_some_and(|run| content.run.as_ref() == Some(&run.id))
    }

    /// Whether the handoff's run has ended, so that nothing more is done for it.
    fn outlives_run(&self, content: &HandoffContent) -> bool {
        content.run.is_some() && !self.in_open_run(content)
    }

    /// The receiver as the handoff's run has it, or else as the project has it now.
    fn receiver(&self, content: &HandoffContent) -> Option<&Agent> {
        match &self.state.run {
            Some(run) if content.run.is_some() => run.graph.agent(&content.agent),
            _ => self.env.project.workflow.agent(&content.agent),
        }
    }

    fn destination(&self, content: &HandoffContent) -> Destination {
        self.receiver(content).map(Agent::destination).unwrap_or_default()
    }

    /// Records an event of the open run.
    fn record(&mut self, event: Event) {
        self.events.push((self.state.open_run().map(|run| run.id.clone()), event));
    }

    fn record_for(&mut self, content: &HandoffContent, event: Event) {
        self.events.push((content.run.clone(), event));
    }

    fn record_about(&mut self, inbox_item: &InboxItem, event: Event) {
        if inbox_item.in_run {
            self.record(event);
        } else {
            self.events.push((None, event));
        }
    }

    /// An inbox item of the open run that is about nothing in particular yet.
    fn inbox_item(&self, cause: Cause) -> InboxItem {
        InboxItem {
            id: 0,
            since: self.env.now,
            cause,
            in_run: true,
            agent: None,
            name: String::new(),
            node: None,
            handoff: None,
            payload: None,
            statuses: Vec::new(),
            port: OutputPort::First,
            of_item: None,
        }
    }

    /// The one way in which work comes to wait for the user.
    fn raise(&mut self, mut inbox_item: InboxItem) {
        inbox_item.id = self.serial();
        self.record_about(&inbox_item, Event::NeedsYou { inbox_item: Box::new(inbox_item.clone()) });
        self.state.inbox_items.push(inbox_item);
    }

    /// Raises the item unless the inbox has one with the same cause and agent.
    fn raise_once(&mut self, inbox_item: InboxItem) {
        let is_same = |open: &InboxItem| open.cause == inbox_item.cause && open.agent == inbox_item.agent;
        if !self.state.inbox_items.iter().any(is_same) {
            self.raise(inbox_item);
        }
    }
}
