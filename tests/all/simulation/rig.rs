//! The engine alone, stepped by hand, for stories that are told turn by turn.

use std::collections::HashMap;

use codex_orchestrator::base::{ChatId, Lang, Time};
use codex_orchestrator::engine::state::WorkState;
use codex_orchestrator::engine::{self, Effect, Env, Input, Outgoing};
use codex_orchestrator::model::chat::{CommandResult, Found, Outcome, Trouble, TurnReport};
use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::inbox::{Cause, Decision};
use codex_orchestrator::model::order::{Begin, Launch, Order};
use codex_orchestrator::model::project::Project;
use codex_orchestrator::model::run::End;
use codex_orchestrator::{i18n, msg};

use crate::lab::Flow;

/// Each agent's ID and chat are its name. A turn's ID is that of its message.
pub struct Rig {
    pub project: Project,
    pub state: WorkState,
    pub now: Time,
    pub keeps_files: bool,
    pub deadline: Option<Time>,
    /// All so far.
    pub effects: Vec<Effect>,
    /// The lines of the log so far.
    pub log: Vec<String>,
}

impl Rig {
    pub fn new(flow: &Flow) -> Self {
        let mut project = Project { id: "p".into(), workflow: flow.workflow(), ..Project::default() };
        for agent in &mut project.workflow.agents {
            (agent.id, agent.chat) = (agent.name.as_str().into(), Some(agent.name.as_str().into()));
        }
        Self {
            project,
            state: WorkState::default(),
            now: 1_800_000_000_000,
            keeps_files: false,
            deadline: None,
            effects: Vec::new(),
            log: Vec::new(),
        }
    }

    pub fn started(flow: &Flow) -> Self {
        let mut rig = Self::new(flow);
        rig.start();
        rig
    }

    pub fn start(&mut self) {
        let (workflow, begin) = (self.project.workflow.clone(), Begin::Signal("Build it.".into()));
        self.order(Order::Start(Box::new(Launch { id: "run".into(), workflow, drawn: true, begin, files: None })));
    }

    #[track_caller]
    pub fn give(&mut self, input: Input) {
        let (settings, quota, word) =
            (&Default::default(), &Default::default(), &|msg: &_| i18n::text_in(Lang::En, msg));
        let env = Env {
            now: self.now,
            zone: &chrono::Utc,
            project: &self.project,
            settings,
            quota,
            data_folder: "/data".as_ref(),
            keeps_files: self.keeps_files,
            most_turns: usize::MAX,
            word,
        };
        let transition = engine::step(&self.state, input, &env).unwrap();
        transition.events.iter().for_each(|(_, event)| self.project.absorb(event));
        self.log.extend(transition.events.iter().filter_map(|(_, event)| Some(word(&event.msg()?))));
        self.state = transition.state.unwrap_or_else(|| self.state.clone());
        self.deadline = transition.deadline;
        self.effects.extend(transition.effects);
    }

    #[track_caller]
    pub fn order(&mut self, order: Order) {
        self.give(Input::Order(order));
    }

    pub fn tell(&mut self, agent: &str, purpose: Purpose, text: &str) {
        self.order(Order::Send(Box::new(HandoffContent::message(agent.into(), purpose, text))));
    }

    pub fn wait(&mut self, minutes: i64) {
        self.now += minutes * 60_000;
        self.give(Input::Tick);
    }

    pub fn sent(&self, chat: &str) -> Vec<&Outgoing> {
        let sent =
            self.effects.iter().filter_map(|effect| if let Effect::Send(sent) = effect { Some(&**sent) } else { None });
        sent.filter(|sent| &*sent.chat == chat).collect()
    }

    #[track_caller]
    pub fn last(&self, chat: &str) -> Outgoing {
        self.sent(chat).pop().expect("a message was sent there").clone()
    }

    /// Codex confirms the last message to the chat.
    pub fn confirm(&mut self, chat: &str) {
        let id = self.last(chat).id;
        self.give(Input::Received { chat: chat.into(), turn: id.as_str().into(), message: Some(id) });
    }

    pub fn end(&mut self, chat: &str, outcome: Outcome) {
        self.confirm(chat);
        self.give(Input::TurnEnded { chat: chat.into(), report: TurnReport::bare(self.last(chat).id.into(), outcome) });
    }

    pub fn answer(&mut self, chat: &str, text: &str) {
        self.end(chat, Outcome::Answer(text.into()));
    }

    /// Answers in a turn that is not that of the chat's last message.
    pub fn end_turn(&mut self, chat: &str, turn: &str, answer: &str) {
        let report = TurnReport::bare(turn.into(), Outcome::Answer(answer.into()));
        self.give(Input::TurnEnded { chat: chat.into(), report });
    }

    /// Ends the latest run of this command.
    #[track_caller]
    pub fn check(&mut self, command: &str, exit_code: i32) {
        let ticket = self.effects.iter().rev().find_map(|effect| match effect {
            Effect::Check { ticket, command: own, .. } if own == command => Some(*ticket),
            _ => None,
        });
        let result = CommandResult { exit_code: Some(exit_code), output: String::new() };
        self.give(Input::Checked { ticket: ticket.expect("the Check was started"), reply: Ok(result) });
    }

    pub fn end_of_run(&self) -> Option<End> {
        self.state.run.as_ref()?.end
    }

    pub fn refuse(&mut self, chat: &str, trouble: Trouble) {
        self.give(Input::Sent { ticket: self.last(chat).ticket, reply: Err((trouble, msg!("runtime-ended"))) });
    }

    /// Answers the last look for each message.
    pub fn find(&mut self, found: impl Fn(&str) -> Result<Found, Trouble>) {
        let looks = self.effects.iter().filter_map(|effect| match effect {
            Effect::Look { ticket, message, .. } => Some((message.clone(), *ticket)),
            _ => None,
        });
        for (message, ticket) in looks.collect::<HashMap<String, u64>>() {
            let reply = found(&message).map_err(|trouble| (trouble, msg!("runtime-ended")));
            self.give(Input::Looked { ticket, reply });
        }
    }

    /// The tickets of the chats that have been asked for.
    pub fn chats_asked(&self) -> Vec<u64> {
        let ticket = |effect: &Effect| if let Effect::MakeChat { ticket, .. } = effect { Some(*ticket) } else { None };
        self.effects.iter().filter_map(ticket).collect()
    }

    pub fn make_chat(&mut self, chat: &str) {
        let ticket = self.chats_asked().pop().expect("a chat was asked for");
        self.give(Input::ChatMade { ticket, reply: Ok(ChatId::from(chat)) });
    }

    pub fn causes(&self) -> Vec<Cause> {
        self.state.inbox_items.iter().map(|inbox_item| inbox_item.cause.clone()).collect()
    }

    /// Settles the oldest inbox item.
    #[track_caller]
    pub fn decide(&mut self, decision: Decision) {
        self.order(Order::Decide { inbox_item: self.state.inbox_items[0].id, decision });
    }
}
