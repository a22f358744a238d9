//! Chats, turns and their items, as the rest of the program sees them whatever backend they come from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::access::{Gap, Network};
use crate::base::text::excerpt;
use crate::base::{ChatId, Msg, Time, TurnId};

/// The chat that an ID or a deeplink such as `codex://threads/ID` names.
pub fn parse_chat(text: &str) -> Option<ChatId> {
    let text = text.trim().trim_matches(['"', '<', '>']).to_ascii_lowercase();
    let id = text.strip_prefix("codex://threads/").unwrap_or(&text).split(['?', '#', '/']).next()?;
    let shaped = id.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    (shaped && id.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())).then(|| id.into())
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ChatInfo {
    pub id: ChatId,
    /// Its name, or else the start of its first message.
    pub title: String,
    pub folder: PathBuf,
    pub updated: Time,
}

/// A chat that holds the words of a search.
#[derive(Clone, Debug, PartialEq)]
pub struct ChatHit {
    pub chat: ChatInfo,
    /// The words with some text around them.
    pub snippet: String,
}

impl ChatHit {
    /// Looks for the words, in any letter case, in the messages and answers of these turns.
    pub fn among<'a>(turns: impl Iterator<Item = &'a Turn>, chat: &ChatInfo, words: &str) -> Option<Self> {
        let words = words.to_lowercase();
        let texts = turns.flat_map(|turn| &turn.items).filter_map(|item| match &item.body {
            Body::User { text, .. } | Body::Answer { text } => Some(text),
            _ => None,
        });
        let line = texts.flat_map(|text| text.lines()).find(|line| line.to_lowercase().contains(&words))?;
        Some(Self { chat: chat.clone(), snippet: excerpt(line, 300) })
    }
}

/// What a message asks of its turn. A mode holds for that one turn, and never for the chat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Work,
    /// The agent only reads, may ask questions, and proposes a plan.
    Plan,
    /// The backend's own reviewer answers. It only reads, and does not know the chat's history.
    Review,
}

/// Turns of a chat, newest first.
#[derive(Clone, Debug, Default)]
pub struct Page {
    pub turns: Vec<Turn>,
    /// Leads to the older turns.
    pub next: Option<String>,
}

impl Page {
    /// Up to `count` of a chat's turns, which are given oldest first.
    pub fn of(all: &[Turn], cursor: Option<String>, count: u32) -> Self {
        let end = cursor.and_then(|cursor| cursor.parse().ok()).unwrap_or(usize::MAX).min(all.len());
        let start = end.saturating_sub(count.max(1) as usize);
        Self { turns: all[start..end].iter().rev().cloned().collect(), next: (start > 0).then(|| start.to_string()) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub id: TurnId,
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// `None` while it has not ended: it runs, here or in another client, or its process was killed.
    pub outcome: Option<Outcome>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Body {
    /// `message` is the ID that its sender gave it.
    User {
        text: String,
        message: Option<String>,
        attachments: Vec<Attachment>,
    },
    Answer {
        text: String,
    },
    /// A progress note.
    Commentary {
        text: String,
    },
    /// A message or question in the middle of a turn. It blocks nothing; the reply is an ordinary message.
    Aside {
        text: String,
        questions: Vec<Question>,
    },
    Reasoning {
        text: String,
    },
    /// The checklist that an agent keeps while it works.
    Plan {
        text: String,
    },
    /// What a turn in [`Mode::Plan`] proposes to do.
    Proposal {
        text: String,
    },
    Command {
        command: String,
        output: String,
        exit_code: Option<i32>,
        progress: Progress,
    },
    Files {
        changes: Vec<FileChange>,
        progress: Progress,
    },
    /// Any other tool, such as a web search, and any item that this version does not know.
    Tool {
        name: String,
        detail: String,
        progress: Progress,
    },
    Compaction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Progress {
    Running,
    Done,
    Failed,
    Declined,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Attachment {
    Image(PathBuf),
    File(PathBuf),
}

impl Attachment {
    pub fn path(&self) -> &Path {
        let (Attachment::Image(path) | Attachment::File(path)) = self;
        path
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: PathBuf,
    /// A unified diff.
    pub diff: String,
}

/// How a turn ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The answer with all its parts, which is empty if there was none.
    Answer(String),
    Failed(TurnError),
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnError {
    pub kind: ErrorKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    UsageLimit,
    /// The account has no credit, or has reached a cap on its spending. Waiting does not help.
    NoCredit,
    /// A server error, a plain 429, a dropped stream or a lost network.
    Passing,
    Login,
    /// Worth one more try at once: Codex's `other`, or a full context window.
    Other,
    /// No use trying again.
    Final,
}

/// A turn that has ended, with what it was seen to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnReport {
    pub turn: TurnId,
    pub outcome: Outcome,
    /// Input and output of this turn, without the input that came from the provider's cache.
    pub tokens: u64,
    /// The input that came from the cache.
    #[serde(default)]
    pub cached: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<CommandRun>,
    /// Each diff is cut at 64 KB.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<FileChange>,
    /// It was watched from start to end and used no tool, so it cannot have changed a file.
    #[serde(skip)]
    pub only_talked: bool,
    /// The last progress note of a turn that gave no answer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub last_note: String,
}

impl TurnReport {
    pub fn bare(turn: TurnId, outcome: Outcome) -> Self {
        Self {
            turn,
            outcome,
            tokens: 0,
            cached: 0,
            commands: Vec::new(),
            changes: Vec::new(),
            only_talked: false,
            last_note: String::new(),
        }
    }

    /// The report of a stored turn, if that has ended. Its tokens are not stored.
    pub fn of(turn: &Turn) -> Option<Self> {
        let mut report = Self::bare(turn.id.clone(), Outcome::Interrupted);
        turn.items.iter().for_each(|item| report.add(&item.body));
        report.end(turn.outcome.clone()?);
        Some(report)
    }

    /// Takes note of an item in its last form.
    pub fn add(&mut self, body: &Body) {
        self.only_talked &= !matches!(body, Body::Command { .. } | Body::Files { .. } | Body::Tool { .. });
        match body {
            Body::Commentary { text } | Body::Aside { text, .. } => self.last_note.clone_from(text),
            Body::Command { command, exit_code, progress, .. } if *progress != Progress::Declined => {
                self.commands.push(CommandRun { command: command.clone(), exit_code: *exit_code });
            }
            Body::Files { changes, progress: Progress::Done } => {
                self.changes.extend(changes.iter().map(|FileChange { path, diff }| FileChange {
                    path: path.clone(),
                    diff: diff[..diff.floor_char_boundary(64_000)].into(),
                }));
            }
            _ => {}
        }
    }

    pub fn end(&mut self, outcome: Outcome) {
        // A turn that was cut short may have begun something that it never reported.
        self.only_talked &= matches!(outcome, Outcome::Answer(_));
        if matches!(&outcome, Outcome::Answer(answer) if !answer.trim().is_empty()) {
            self.last_note.clear();
        }
        self.outcome = outcome;
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandRun {
    pub command: String,
    pub exit_code: Option<i32>,
}

/// What a Check's command did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandResult {
    /// `None` if it ran out of time.
    pub exit_code: Option<i32>,
    /// Both streams: their start and their end if they are long.
    pub output: String,
}

/// What became of a message that may or may not have reached its chat.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// It is not there and cannot arrive any more, and what its attempt left behind has been taken out.
    Absent,
    /// Too early to say: it is in Codex's queue, the chat is busy with something else, or another client holds the
    /// chat and has not ended its turn.
    NotYet,
    /// Its turn runs in our Codex, so its events will come.
    Running(TurnId),
    /// Its turn's process was killed. `answer` is there if the model had given its final answer by then.
    Cut {
        turn: TurnId,
        answer: Option<String>,
    },
    Ended(TurnReport),
}

/// Where a turn or a Check works, and what it may touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sandbox {
    pub folder: PathBuf,
    pub read_only: bool,
    /// The project's folder. Unless there is a `copy`, it is `folder` or holds it.
    pub project: Option<PathBuf>,
    /// What stands for the project's folder in the working copy that holds `folder`.
    pub copy: Option<PathBuf>,
    pub also_writable: Vec<PathBuf>,
    /// What stays read-only inside the writable folders.
    pub protected: Vec<PathBuf>,
    /// It cannot be read, but for the other paths that are named here.
    pub data_folder: Option<PathBuf>,
    /// Each a [`Project::handoff_folder`].
    pub handoffs: Vec<PathBuf>,
    pub also_readable: Vec<PathBuf>,
    /// Where package managers keep what they fetch and build.
    pub cache: Option<PathBuf>,
    pub network: Network,
    /// What [`Network::Packages`] opens.
    pub hosts: Vec<String>,
    /// The variables that reach commands although they look like secrets.
    pub variables: Vec<String>,
    /// The variables that commands get besides.
    pub set_variables: Vec<(String, String)>,
}

impl Sandbox {
    /// Whether a read-only agent can write to the temporary folder and the caches. On Windows it must work without
    /// Codex's sandbox being set up, so it writes nowhere.
    pub const READERS_HAVE_SCRATCH: bool = cfg!(unix);
}

/// Something that Codex asks of the user, and waits for.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    /// Unique in this process, also across restarts of Codex.
    pub id: u64,
    pub chat: ChatId,
    pub turn: Option<TurnId>,
    pub reason: Option<String>,
    pub asks: Asks,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Asks {
    Command {
        command: String,
        folder: Option<PathBuf>,
    },
    Files {
        changes: Vec<FileChange>,
    },
    Permissions {
        read: Vec<PathBuf>,
        write: Vec<PathBuf>,
        network: bool,
    },
    /// The model's questions, or the fields of a tool's form.
    Questions(Vec<Question>),
    /// A tool wants the user to visit a page.
    Visit {
        url: String,
    },
}

fn joined<'a>(paths: impl Iterator<Item = &'a PathBuf>) -> String {
    paths.map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ")
}

impl Asks {
    /// What it is about, for the log.
    pub fn subject(&self) -> String {
        let subject = match self {
            Asks::Command { command, .. } => command.clone(),
            Asks::Files { changes } => joined(changes.iter().map(|change| &change.path)),
            Asks::Permissions { read, write, .. } => joined(write.iter().chain(read)),
            Asks::Questions(questions) => questions.first().map(|question| question.text.clone()).unwrap_or_default(),
            Asks::Visit { url } => url.split('?').next().unwrap_or_default().to_owned(),
        };
        excerpt(&subject, 160)
    }

    /// Whether allowing this for a chat allows `other` too.
    pub fn covers(&self, other: &Asks) -> bool {
        match (self, other) {
            (Asks::Files { changes: allowed }, Asks::Files { changes }) => {
                let is_allowed = |change: &FileChange| allowed.iter().any(|known| known.path == change.path);
                !changes.is_empty() && changes.iter().all(is_allowed)
            }
            _ => self == other,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub text: String,
    pub options: Vec<String>,
    /// What some of the options mean.
    #[serde(default)]
    pub notes: BTreeMap<String, String>,
    pub secret: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Response {
    Accept,
    AcceptForChat,
    Decline,
    /// Declines, and ends the turn.
    Cancel,
    /// Each question's ID and its answer.
    Answers(Vec<(String, String)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ModelInfo {
    pub id: String,
    pub name: String,
    pub efforts: Vec<String>,
    pub is_default: bool,
}

/// Instructions that a message calls up as `$name`.
#[derive(Clone, Debug, PartialEq)]
pub struct Skill {
    pub name: String,
    pub description: String,
}

/// An MCP server from the user's configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolServer {
    pub name: String,
    pub state: ToolServerState,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ToolServerState {
    Ready { tools: Vec<String> },
    Starting,
    NeedsLogin,
    Failed { cause: String },
    Off,
}

/// The windows of the account's main limit, such as five hours and a week.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Quota {
    pub windows: Vec<QuotaWindow>,
}

/// What the account has besides its [`Quota`]. It is only shown, and holds up no run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OtherLimits {
    /// The limits that single models have, by their names.
    pub of_models: Vec<(String, Vec<QuotaWindow>)>,
    /// The cap that a workspace has put on this user's spending.
    pub spending_cap: Option<QuotaWindow>,
    pub credits: Option<Credits>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Credits {
    Unlimited,
    /// There are some, but the account does not say how many.
    Available,
    /// Rounded to whole credits.
    Balance(u64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QuotaWindow {
    pub used_percent: f64,
    pub minutes: Option<u32>,
    pub resets: Option<Time>,
}

impl Quota {
    /// Until when some window has no more than `percent` left.
    pub fn low_until(&self, percent: u8, now: Time) -> Option<Time> {
        let low = self.windows.iter().filter(|window| 100.0 - window.used_percent <= f64::from(percent));
        low.filter_map(|window| window.resets).filter(|resets| *resets > now).max()
    }
}

/// The state of the connection to Codex.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Link {
    #[default]
    Starting,
    Up(CodexInfo),
    /// It crashed or hung, and will be started again.
    Restarting(Msg),
    Missing(Msg),
    TooOld(Msg),
}

impl Link {
    /// What the sandbox cannot enforce, as far as that is known.
    pub fn gaps(&self) -> &[Gap] {
        match self {
            Link::Up(codex) if codex.sandbox_ready => &codex.gaps,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CodexInfo {
    pub version: String,
    pub signed_in: bool,
    /// False on a Windows where Codex's sandbox has not been set up.
    pub sandbox_ready: bool,
    /// Why no command can start in the sandbox.
    pub sandbox_fault: Option<Msg>,
    pub gaps: Vec<Gap>,
    /// A display name that the account suggests. Never an e-mail address.
    pub account_name: Option<String>,
}

/// Why a request to a backend failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Another client holds the chat, and still did after two seconds.
    Held,
    /// A turn runs in the chat.
    Busy,
    /// The chat does not exist, or is archived.
    Gone,
    /// It had no effect, because Codex cannot reach its servers just now.
    Passing,
    /// It certainly had no effect, and would fail again: Codex is missing, or turned it down.
    Refused,
    /// It may have had its effect: the process died or did not answer in time.
    Unknown,
}
