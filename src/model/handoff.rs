//! What travels along wires, and the content of a handoff.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::chat::{Attachment, Mode};
use crate::base::text::{excerpt, ticks};
use crate::base::{AgentId, ChatId, HandoffId, Msg, NodeId, RunId, TurnId};
use crate::msg;
use crate::workflow::round::{Lineage, Superseded};
use crate::workflow::{NodeIndex, WireIndex, is_default, status_title};

/// A result on its way through the graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub parts: Vec<Part>,
    /// The images and files of the run's task, on their way to the first agents.
    #[serde(skip_serializing_if = "is_default")]
    pub attachments: Vec<Attachment>,
    /// The status that filters compare.
    #[serde(skip_serializing_if = "is_default")]
    pub status: Option<String>,
    /// The Schedule whose firing began this work.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<NodeId>,
    /// The wires that it has travelled since it left an agent, by their indices in the run's workflow.
    #[serde(skip_serializing_if = "is_default")]
    pub via: Vec<WireIndex>,
    /// The fan-outs that it descends from.
    #[serde(skip_serializing_if = "is_default")]
    pub lineage: Lineage,
    /// In an isolated run: the number of its branch's working copy.
    #[serde(skip_serializing_if = "is_default")]
    pub copy: Option<u32>,
}

impl Payload {
    pub fn of(from: Source, text: impl Into<String>) -> Self {
        Self { parts: vec![Part { from, text: text.into() }], ..Self::default() }
    }

    /// A new result that follows from this one: it belongs to the same firing and the same rounds.
    pub fn followed_by(&self, parts: Vec<Part>) -> Self {
        Self { parts, origin: self.origin.clone(), lineage: self.lineage.clone(), copy: self.copy, ..Self::default() }
    }

    /// Gives it the status. An answer of one agent says so in its first part, while joined ones keep their own.
    pub fn with_status(mut self, given: &str) -> Self {
        self.status = Some(given.to_owned());
        if self.senders().len() == 1
            && let Some(Part { from: Source::Agent { status, .. }, .. }) = self.parts.first_mut()
        {
            status.clone_from(&self.status);
        }
        self
    }

    /// The wire by which it came to where it is.
    pub fn last_wire(&self) -> Option<WireIndex> {
        self.via.last().copied()
    }

    /// Whether it no longer counts in the Join that it has come to.
    pub fn is_outdated(&self, join: NodeIndex, by: &Superseded) -> bool {
        self.last_wire().is_some_and(|wire| self.lineage.is_outdated(join, wire, by))
    }

    /// Whether it holds more than one answer or task, or the output of more than one Check.
    pub fn has_several_results(&self) -> bool {
        let count = |wanted: fn(&Source) -> bool| self.parts.iter().filter(|part| wanted(&part.from)).count();
        let results = count(|from| matches!(from, Source::User | Source::Agent { .. } | Source::Failure { .. }));
        let has_items = count(|from| matches!(from, Source::Item { .. } | Source::SkippedItem { .. })) > 0;
        results > 1 || (has_items && self.parts.len() > 1) || count(|from| matches!(from, Source::Check { .. })) > 1
    }

    /// What the user reads of it: its one result as it is, or all its parts as Markdown, each under its title.
    pub fn shown(&self, word: impl Fn(&Msg) -> String) -> String {
        if !self.has_several_results() {
            return self.text().to_owned();
        }
        let section = |part: &Part| {
            let title = word(&part.from.title());
            match part.from {
                _ if part.text.trim().is_empty() => format!("### {title}"),
                Source::Check { .. } => {
                    format!("### {title}\n\n{0}\n{1}\n{0}", ticks(&part.text, 3), part.text.trim_end())
                }
                _ => format!("### {title}\n\n{}", part.text.trim_end()),
            }
        };
        self.parts.iter().map(section).collect::<Vec<String>>().join("\n\n")
    }

    /// Who or what had it last, for a line in the log.
    pub fn maker(&self) -> Msg {
        self.parts.last().map_or_else(|| msg!("part-task"), |part| part.from.title())
    }

    /// The first part's text: the answer, task or error that it began as.
    pub fn text(&self) -> &str {
        self.parts.first().map_or("", |part| &part.text)
    }

    /// The names of the agents whose answers or failures it holds.
    pub fn senders(&self) -> Vec<&str> {
        let names = self.parts.iter().filter_map(|part| match &part.from {
            Source::Agent { name, .. } | Source::Failure { name, .. } => Some(name.as_str()),
            _ => None,
        });
        names.collect()
    }

    /// Whether it comes straight from a Check that failed.
    pub fn failed_check(&self) -> bool {
        self.parts
            .last()
            .is_some_and(|part| matches!(part.from, Source::Check { exit_code, .. } if exit_code != Some(0)))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub from: Source,
    pub text: String,
}

/// Whose words a part holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Source {
    /// The user's own message or task, or the program's: it goes as it is.
    User,
    Agent {
        name: String,
        status: Option<String>,
        chat: Option<ChatId>,
        turn: Option<TurnId>,
    },
    /// The error of the agent at `node`, which has now failed `streak` times in a row.
    Failure {
        name: String,
        node: NodeId,
        streak: u32,
    },
    /// The last that a failed agent had to show.
    LastWork {
        name: String,
    },
    /// A Check's output. No exit code means that it ran out of time.
    Check {
        command: String,
        exit_code: Option<i32>,
    },
    /// The user's reply to an Ask.
    Reply {
        question: String,
        rejected: bool,
    },
    /// One entry of a For each's list. In a joined result, the parts after it are what came of it.
    Item {
        number: u32,
    },
    /// An entry that the user gave up.
    SkippedItem {
        number: u32,
    },
    /// The heading of one attempt at a Pick. The parts after it are its result.
    Attempt {
        batch: u64,
        number: u32,
    },
    /// The files in which an item's earlier work conflicts with what was merged before it.
    Conflict,
}

impl Source {
    pub fn title(&self) -> Msg {
        match self {
            Source::Item { number } => msg!("items-item", number = *number),
            Source::SkippedItem { number } => msg!("items-item-skipped", number = *number),
            Source::Attempt { number, .. } => msg!("items-attempt", number = *number),
            Source::Conflict => msg!("items-part-conflict"),
            Source::User => msg!("part-task"),
            Source::Agent { name, status: Some(status), .. } => {
                msg!("part-answer", name = name, status = status_title(status))
            }
            Source::Agent { name, .. } => msg!("kind-named", name = name),
            Source::Failure { name, .. } => msg!("chat-part-failure", name = name),
            Source::LastWork { name } => msg!("chat-part-last-work", name = name),
            Source::Check { command, exit_code: Some(0) } => msg!("part-check-passed", command = excerpt(command, 120)),
            Source::Check { command, .. } => msg!("part-check-failed", command = excerpt(command, 120)),
            Source::Reply { question, .. } => msg!("chat-part-reply", question = excerpt(question, 120)),
        }
    }
}

/// Why a message is sent. Only the answers to the first three are routed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Start,
    Schedule,
    Handoff,
    #[default]
    Direct,
    /// An answer that the user copied from another chat.
    Paste,
    /// A prompt file that the user handed over.
    Prompt,
    /// Not a message: the chat's history is compacted.
    Compact,
    /// A message from a program that keeps its own record of it. It is sent on after a restart without asking the user.
    #[serde(rename = "ledger")]
    Automatic,
    Monitor,
    /// The request for a team plan.
    Plan,
    Diagnosis,
    /// A diagnosis, for the manager.
    Report,
}

impl Purpose {
    pub fn is_routed(self) -> bool {
        matches!(self, Purpose::Start | Purpose::Schedule | Purpose::Handoff)
    }
}

/// The content of a handoff. It never changes once it is queued.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HandoffContent {
    /// If empty in an order, the engine gives it one.
    pub id: HandoffId,
    pub purpose: Purpose,
    #[serde(skip_serializing_if = "is_default")]
    pub run: Option<RunId>,
    /// Empty for a chat that is no agent, which then gets no role.
    pub agent: AgentId,
    /// The receiver's name.
    pub to: String,
    /// The receiver's chat as the handoff was queued. Given in an order only for a chat that is no agent.
    #[serde(skip_serializing_if = "is_default")]
    pub chat: Option<ChatId>,
    /// The number of the run's chat that it is for. Without it, it is for the receiver's own chat.
    #[serde(skip_serializing_if = "is_default")]
    pub run_chat: Option<u64>,
    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<NodeId>,
    #[serde(rename = "parcel")]
    pub payload: Payload,
    #[serde(skip_serializing_if = "is_default")]
    pub attachments: Vec<Attachment>,
    /// Folders that this turn may write to besides the project's.
    #[serde(skip_serializing_if = "is_default")]
    pub also_writable: Vec<PathBuf>,
    /// What the user is shown of a message whose text is meant for a model alone.
    #[serde(skip_serializing_if = "is_default")]
    pub caption: Option<Box<Caption>>,
    /// Only a message of the user's has another than the default.
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Mode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Caption {
    pub title: Msg,
    /// A few lines of Markdown.
    pub text: String,
}

impl HandoffContent {
    /// A message outside any run, for [`Order::Send`].
    pub fn message(agent: AgentId, purpose: Purpose, text: impl Into<String>) -> Self {
        Self { agent, purpose, payload: Payload::of(Source::User, text), ..Self::default() }
    }
}

/// A short message that takes up a handoff which is already in the chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FollowUp {
    /// The turn was cut off or failed.
    GoOn,
    /// The user wants another answer.
    Again,
    /// The answer, which is kept here, had no clear status.
    AskStatus { answer: Payload },
    /// Its work conflicts with another branch's in these files.
    Resolve { paths: Vec<String> },
    /// The answer is for a For each, which takes at most so many items.
    AskList { why: Msg, most: u32 },
    /// The judge has picked none of these attempts.
    AskPick { candidates: Vec<u32> },
    /// The structured answer or the plan was refused.
    #[serde(rename = "mend")]
    Repair { reason: String },
}

/// The ID of a handoff's `number`th message, counted from 0.
pub fn message_id(handoff: &HandoffId, number: u32) -> String {
    if number == 0 { handoff.to_string() } else { format!("{handoff}~{number}") }
}

/// The handoff that a message ID belongs to, and whether the message is a [`FollowUp`].
pub fn handoff_of(message: &str) -> (HandoffId, bool) {
    message.split_once('~').map_or((message.into(), false), |(handoff, _)| (handoff.into(), true))
}
