//! Codex as the backend shows it. It does not deduplicate, its reply is no receipt, and a kill can cut a turn at
//! any stage. Another client may hold a chat, and run what is in its queue.

use std::collections::{BTreeMap, VecDeque};

use codex_orchestrator::base::{ChatId, Time, TurnId};
use codex_orchestrator::engine::checkpoints::FileWork;
use codex_orchestrator::engine::watchdog::Sign;
use codex_orchestrator::engine::{Effect, Input, Outgoing, Reply, Way};
use codex_orchestrator::model::chat::{
    CommandResult, ErrorKind, Found, Outcome, Quota, QuotaWindow, Trouble, TurnReport,
};
use codex_orchestrator::msg;

use super::chance::{Chance, Due, Fault, HOUR, MINUTE, SECOND};
use super::drivers::DriverId;
use super::folders::Folders;
use super::judge::Judge;
use super::model::{self, Pace};

/// The ID of every message that is not ours.
const THEIRS: &str = "theirs";

#[derive(Default)]
pub struct Codex {
    pub chats: BTreeMap<ChatId, Chat>,
    /// Every look says that the message is absent, as if nobody looked before sending again.
    blind: bool,
    pub folders: Folders,
    /// When the last work on files is done, by the time awake. It is done in order.
    files_free_at: i64,
    serial: u64,
    limited_until: Time,
}

#[derive(Clone, Default)]
pub struct Chat {
    pub turns: Vec<Turn>,
    pub gone: bool,
    pub holder: Holder,
    /// Who has made it, and gets its events. The agents' own chats are the project's.
    pub driver: DriverId,
    queue: VecDeque<Outgoing>,
    /// When the last call to it is done, by the time awake.
    free_at: i64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Holder {
    #[default]
    Nobody,
    We,
    Other,
}

#[derive(Clone)]
pub struct Turn {
    pub id: TurnId,
    pub message: String,
    pub stage: Stage,
    pub pace: Pace,
    pub outcome: Outcome,
    /// The model's history has the message.
    pub heard: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Starting,
    Working,
    Answered,
    Ended,
    /// Cut before its message was stored.
    Empty,
    Cut,
    CutWithAnswer,
}

impl Chat {
    pub fn running(&self) -> Option<&Turn> {
        self.turns.last().filter(|turn| matches!(turn.stage, Stage::Starting | Stage::Working | Stage::Answered))
    }

    pub fn turn_of(&self, message: &str) -> Option<&Turn> {
        self.turns.iter().find(|turn| turn.message == message && !matches!(turn.stage, Stage::Starting | Stage::Empty))
    }

    /// Its holder dies. With `gently`, it first ends the running turn.
    fn cut(&mut self, chance: &mut Chance, gently: bool) {
        self.holder = Holder::Nobody;
        let Some(turn) = self.turns.last_mut() else { return };
        match turn.stage {
            Stage::Starting => (turn.stage, turn.heard) = (Stage::Empty, chance.one_in(5)),
            Stage::Working if gently => (turn.stage, turn.outcome) = (Stage::Ended, Outcome::Interrupted),
            Stage::Working => turn.stage = Stage::Cut,
            Stage::Answered => turn.stage = Stage::CutWithAnswer,
            _ => {}
        }
    }
}

fn trouble<T>(trouble: Trouble) -> Reply<T> {
    Err((trouble, msg!("runtime-ended")))
}

fn report(turn: &Turn) -> TurnReport {
    TurnReport { tokens: 400, ..TurnReport::bare(turn.id.clone(), turn.outcome.clone()) }
}

/// The reply to a call that has come to nothing, or whose own reply was lost.
fn failed(effect: &Effect, kind: Trouble) -> Option<Input> {
    match *effect {
        Effect::Send(ref message) => Some(Input::Sent { ticket: message.ticket, reply: trouble(kind) }),
        Effect::MakeChat { ticket, .. } | Effect::CopyChat { ticket, .. } => {
            Some(Input::ChatMade { ticket, reply: trouble(kind) })
        }
        Effect::Look { ticket, .. } => Some(Input::Looked { ticket, reply: trouble(kind) }),
        Effect::Check { ticket, .. } => Some(Input::Checked { ticket, reply: trouble(kind) }),
        Effect::Verify { ref handoff, .. } => Some(Input::Verified { handoff: handoff.clone(), present: false }),
        Effect::Archive { ref chat } => Some(Input::Archived { chat: chat.clone() }),
        Effect::Files(ref task) => Some(Input::FilesDone { ticket: task.ticket, reply: Err(msg!("runtime-ended")) }),
        Effect::Interrupt { .. } => None,
    }
}

impl Codex {
    pub fn new(folders: Folders, blind: bool) -> Self {
        Self { folders, blind, ..Self::default() }
    }

    /// The rule that the driver breaks if the effect is for another's chat. It may only copy such a one.
    pub fn trespass(&self, driver: DriverId, effect: &Effect) -> Option<&'static str> {
        let chat = match effect {
            Effect::Send(message) => &message.chat,
            Effect::Look { chat, .. } | Effect::Interrupt { chat } | Effect::Archive { chat } => chat,
            _ => return None,
        };
        (self.chats[chat].driver != driver).then_some("a run works in a chat that is not its own")
    }

    /// The calls to one chat run in the order in which they were made.
    pub fn call(&mut self, chance: &mut Chance, driver: DriverId, effect: Effect) {
        let mut at = chance.awake() + chance.lag();
        let chat = match &effect {
            Effect::Send(message) => Some(&message.chat),
            Effect::Look { chat, .. } | Effect::Interrupt { chat } | Effect::Archive { chat } => Some(chat),
            Effect::MakeChat { fork, .. } => fork.as_ref(),
            Effect::CopyChat { copy, .. } => Some(&copy.source.chat),
            Effect::Check { .. } | Effect::Verify { .. } | Effect::Files(_) => None,
        };
        if let Some(chat) = chat {
            at = at.max(self.chat(chat).free_at);
            self.chat(chat).free_at = at;
        }
        if matches!(effect, Effect::Files(_)) {
            at = at.max(self.files_free_at);
            self.files_free_at = at;
        }
        chance.after(at - chance.awake(), Due::Call(driver, effect));
    }

    fn chat(&mut self, chat: &ChatId) -> &mut Chat {
        self.chats.entry(chat.clone()).or_default()
    }

    pub fn serve(&mut self, chance: &mut Chance, judge: &mut Judge, driver: DriverId, effect: Effect) {
        if chance.strikes(Fault::Refused) {
            let kind = chance.pick(&[Trouble::Refused, Trouble::Passing, Trouble::Unknown]);
            return failed(&effect, kind).into_iter().for_each(|input| chance.reply(driver, input));
        }
        // A merge into the folder is all or nothing, and only a crash can lose its reply.
        let is_merge = matches!(&effect, Effect::Files(task) if matches!(task.work, FileWork::MergeItem { .. }));
        let lost = failed(&effect, Trouble::Unknown).filter(|_| !is_merge && chance.strikes(Fault::Missing));
        let reply = match effect {
            Effect::Send(message) => Input::Sent { ticket: message.ticket, reply: self.send(chance, judge, *message) },
            Effect::MakeChat { ticket, fork, .. } => Input::ChatMade { ticket, reply: self.make(chance, driver, fork) },
            Effect::CopyChat { ticket, copy, .. } => {
                Input::ChatMade { ticket, reply: self.make(chance, driver, Some(copy.source.chat)) }
            }
            Effect::Look { ticket, chat, message } => {
                Input::Looked { ticket, reply: self.look(chance, &chat, &message) }
            }
            Effect::Check { ticket, .. } => {
                let exit_code = chance.pick(&[Some(0), Some(0), Some(1), None]);
                Input::Checked { ticket, reply: Ok(CommandResult { exit_code, output: model::CONTENT.into() }) }
            }
            Effect::Verify { handoff, .. } => Input::Verified { handoff, present: !chance.strikes(Fault::BadAnswer) },
            Effect::Files(task) => {
                Input::FilesDone { ticket: task.ticket, reply: Ok(self.folders.work(chance, driver, task.work)) }
            }
            Effect::Interrupt { chat } => return self.interrupt(chance, &chat),
            Effect::Archive { chat } => {
                self.interrupt(chance, &chat);
                self.chat(&chat).gone = true;
                Input::Archived { chat }
            }
        };
        chance.reply(driver, lost.unwrap_or(reply));
    }

    fn hold(&mut self, chance: &mut Chance, id: &ChatId) -> Reply<()> {
        let chat = self.chat(id);
        match chat.holder {
            _ if chat.gone => return trouble(Trouble::Gone),
            Holder::Other => return trouble(Trouble::Held),
            _ => chat.holder = Holder::We,
        }
        self.dequeue(chance, id);
        Ok(())
    }

    fn make(&mut self, chance: &mut Chance, driver: DriverId, fork: Option<ChatId>) -> Reply<ChatId> {
        let mut chat = fork.map(|source| self.chat(&source).clone()).unwrap_or_default();
        if chat.gone {
            return trouble(Trouble::Gone);
        }
        chat.cut(chance, false);
        self.serial += 1;
        let id = ChatId::from(format!("chat-{}", self.serial));
        self.chats.insert(id.clone(), Chat { turns: chat.turns, holder: Holder::We, driver, ..Chat::default() });
        Ok(id)
    }

    fn send(&mut self, chance: &mut Chance, judge: &mut Judge, message: Outgoing) -> Reply<()> {
        let id = message.chat.clone();
        if let Way::Steer(turn) = message.way {
            return self.steer(chance, id, turn, message.id);
        }
        if message.way == Way::Queue && !self.chat(&id).gone {
            judge.arrives(&message, self);
            self.chat(&id).queue.push_back(message);
            chance.after(6 * SECOND, Due::Dequeue(id));
            return Ok(());
        }
        self.hold(chance, &id)?;
        if let Some(turn) = self.chat(&id).running() {
            // Codex would merge the two. The backend prevents that, but the engine must not count on it.
            judge.meets_turn(&message, &turn.message);
            return trouble(Trouble::Busy);
        }
        judge.arrives(&message, self);
        self.begin(chance, &message, judge.is_watched(&message.id));
        Ok(())
    }

    /// A turn whose command outlasts it never takes the message in.
    fn steer(&mut self, chance: &mut Chance, chat: ChatId, turn: TurnId, message: String) -> Reply<()> {
        if self.chat(&chat).running().is_none_or(|running| running.id != turn) {
            return trouble(Trouble::Refused);
        }
        if !chance.one_in(3) {
            let driver = self.chat(&chat).driver;
            chance.event(Due::Input(driver, Input::Received { chat, turn, message: Some(message) }));
        }
        Ok(())
    }

    /// Whether the message is in the chat's queue or in the model's history, or is about to be.
    pub fn has(&self, chat: &ChatId, message: &str) -> bool {
        let Some(chat) = self.chats.get(chat).filter(|chat| !chat.gone) else { return false };
        chat.queue.iter().any(|queued| queued.id == message)
            || chat.turns.iter().any(|turn| turn.message == message && (turn.heard || turn.stage == Stage::Starting))
    }

    pub fn dequeue(&mut self, chance: &mut Chance, id: &ChatId) {
        let chat = self.chat(id);
        if chat.holder != Holder::Nobody
            && chat.running().is_none()
            && let Some(message) = chat.queue.pop_front()
        {
            self.begin(chance, &message, false);
        }
    }

    fn begin(&mut self, chance: &mut Chance, message: &Outgoing, is_watched: bool) {
        self.serial += 1;
        let (id, now) = (TurnId::from(format!("turn-{}", self.serial)), chance.now());
        if self.limited_until <= now && chance.strikes(Fault::UsageLimit) {
            self.limited_until = now + chance.rng.i64(MINUTE..HOUR);
        }
        let (mut outcome, mut pace) = (model::outcome(chance, message, &id), model::pace(chance, is_watched));
        if self.limited_until > now {
            (outcome, pace) = (model::failure(ErrorKind::UsageLimit), Pace::Quick);
            // Only some providers say when the limit ends.
            let resets = Some(self.limited_until).filter(|until| until % 4 != 0);
            let windows = vec![QuotaWindow { used_percent: 100.0, minutes: None, resets }];
            chance.event(Due::Quota(Quota { windows }));
        }
        let chat = self.chat(&message.chat);
        if chat.holder == Holder::We {
            chance.event(Due::Input(chat.driver, Input::TurnStarted { chat: message.chat.clone() }));
        }
        // A compaction has no message.
        let (stage, heard) = (if message.way == Way::Compact { Stage::Answered } else { Stage::Starting }, false);
        chat.turns.push(Turn { id: id.clone(), message: message.id.clone(), stage, pace, outcome, heard });
        chance.after(50, Due::Progress(message.chat.clone(), id));
    }

    pub fn progress(&mut self, chance: &mut Chance, id: &ChatId, turn: &TurnId) {
        let chat = self.chats.entry(id.clone()).or_default();
        let driver = chat.driver;
        let (is_ours, is_running) = (chat.holder == Holder::We, chat.running().is_some_and(|last| last.id == *turn));
        let Some(turn) = chat.turns.last_mut().filter(|_| is_running) else { return };
        let sign = |chance: &mut Chance, sign: Sign| {
            if is_ours {
                chance.event(Due::Sign(id.clone(), turn.id.clone(), sign));
            }
        };
        let wait = match (turn.stage, turn.pace) {
            (Stage::Starting, pace) => {
                if is_ours && !chance.strikes(Fault::Missing) {
                    let (chat, message) = (id.clone(), Some(turn.message.clone()));
                    chance.event(Due::Input(driver, Input::Received { chat, turn: turn.id.clone(), message }));
                }
                if is_ours && chance.one_in(2) {
                    chance.event(Due::Input(
                        driver,
                        Input::Spending { chat: id.clone(), turn: turn.id.clone(), tokens: 300 },
                    ));
                }
                match pace {
                    Pace::Quick | Pace::Stalled => {}
                    Pace::Quiet | Pace::Endless => sign(chance, Sign::Opened("command".into())),
                    Pace::Asking => sign(chance, Sign::Asked(1)),
                    Pace::Offline => sign(chance, Sign::Retrying),
                }
                (turn.stage, turn.heard) = (Stage::Working, true);
                self.folders.write(chance, &turn.message);
                match pace {
                    Pace::Quick => chance.rng.i64(0..90 * SECOND),
                    Pace::Quiet => 10 * MINUTE,
                    Pace::Asking => HOUR,
                    Pace::Offline => 8 * MINUTE,
                    Pace::Stalled | Pace::Endless => return,
                }
            }
            (Stage::Working, pace) if matches!(turn.outcome, Outcome::Answer(_)) => {
                if pace != Pace::Quick {
                    sign(chance, Sign::Answered(1));
                }
                turn.stage = Stage::Answered;
                20
            }
            _ => return self.end(chance, id),
        };
        chance.after(wait, Due::Progress(id.clone(), turn.id.clone()));
    }

    fn end(&mut self, chance: &mut Chance, id: &ChatId) {
        let chat = self.chat(id);
        let Some(turn) = chat.turns.last_mut() else { return };
        turn.stage = if turn.stage == Stage::Starting { Stage::Empty } else { Stage::Ended };
        for _ in 0..u8::from(chat.holder == Holder::We) << u8::from(chance.strikes(Fault::Doubled)) {
            chance.event(Due::Input(chat.driver, Input::TurnEnded { chat: id.clone(), report: report(turn) }));
        }
        if !chat.queue.is_empty() {
            chance.after(50, Due::Dequeue(id.clone()));
        }
    }

    fn interrupt(&mut self, chance: &mut Chance, id: &ChatId) {
        let chat = self.chat(id);
        if chat.holder == Holder::We && chat.running().is_some() {
            chat.turns.last_mut().expect("it runs").outcome = Outcome::Interrupted;
            self.end(chance, id);
        }
    }

    fn look(&mut self, chance: &mut Chance, id: &ChatId, message: &str) -> Reply<Found> {
        if self.blind {
            return Ok(Found::Absent);
        }
        let held = self.hold(chance, id);
        let chat = self.chat(id);
        let is_queued = chat.queue.iter().any(|queued| queued.id == message);
        Ok(match (chat.turn_of(message), held) {
            (_, Err((Trouble::Gone, _))) => return trouble(Trouble::Gone),
            (Some(turn), _) if turn.stage == Stage::Ended => Found::Ended(TurnReport { tokens: 0, ..report(turn) }),
            (None, Err(held)) if !is_queued => return Err(held),
            (_, Err(_)) => Found::NotYet,
            (Some(turn), _) => match (turn.stage, &turn.outcome) {
                (Stage::CutWithAnswer, Outcome::Answer(text)) => {
                    Found::Cut { turn: turn.id.clone(), answer: Some(text.clone()) }
                }
                (Stage::Cut | Stage::CutWithAnswer, _) => Found::Cut { turn: turn.id.clone(), answer: None },
                _ => Found::Running(turn.id.clone()),
            },
            (None, _) if is_queued || chat.running().is_some() => Found::NotYet,
            (None, _) => {
                chat.turns.retain(|turn| turn.stage != Stage::Empty);
                Found::Absent
            }
        })
    }

    /// Ends our Codex, with every turn and call in it.
    pub fn kill(&mut self, chance: &mut Chance) {
        let gently = chance.one_in(3);
        self.chats.values_mut().filter(|chat| chat.holder == Holder::We).for_each(|chat| chat.cut(chance, gently));
        for due in chance.cancel(|due| matches!(due, Due::Call(..))) {
            let Due::Call(driver, effect) = due else { continue };
            failed(&effect, Trouble::Unknown).into_iter().for_each(|input| chance.reply(driver, input));
        }
        chance.event(Due::Lost);
    }

    /// Lets go of the driver's chats in which nothing goes on.
    pub fn release(&mut self, chance: &Chance, driver: DriverId) {
        let is_idle = |chat: &&mut Chat| chat.running().is_none() && chat.free_at <= chance.awake();
        let ours = self.chats.values_mut().filter(|chat| chat.holder == Holder::We && chat.driver == driver);
        ours.filter(is_idle).for_each(|chat| chat.holder = Holder::Nobody);
    }

    /// The other client opens the chat if we do not hold it, or closes it.
    pub fn other_client(&mut self, chance: &mut Chance, id: &ChatId) {
        let chat = self.chat(id);
        match chat.holder {
            Holder::Nobody => {
                // An empty turn cannot be reverted in a held chat. It shows nowhere, and never led to a model request.
                chat.turns.retain(|turn| turn.stage != Stage::Empty);
                chat.holder = Holder::Other;
            }
            Holder::Other => chat.cut(chance, false),
            Holder::We => {}
        }
        self.dequeue(chance, id);
    }

    /// A stranger steers the running turn, or leaves a message in the chat's queue.
    pub fn foreign_message(&mut self, chance: &mut Chance, id: &ChatId) {
        let chat = self.chat(id);
        match chat.running().filter(|turn| turn.stage == Stage::Working && chat.holder == Holder::We) {
            Some(turn) if chance.one_in(2) => {
                chance.event(Due::Input(
                    chat.driver,
                    Input::Received { chat: id.clone(), turn: turn.id.clone(), message: None },
                ));
            }
            _ => chat.queue.push_back(Outgoing { chat: id.clone(), id: THEIRS.into(), ..Outgoing::default() }),
        }
        self.dequeue(chance, id);
    }
}
