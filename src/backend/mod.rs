//! The one trait through which the program reaches chats, whichever backend has them.

use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use crate::base::{ChatId, Msg, TurnId};
use crate::model::backend::{Destination, NeededChat};
use crate::model::chat::{
    Attachment, ChatHit, ChatInfo, CodexInfo, CommandResult, Found, Item, Link, Mode, ModelInfo, OtherLimits, Page,
    Quota, Request, Response, Sandbox, TurnError, TurnReport,
};
use crate::model::run_chat::ChatCopy;
use crate::msg;

mod calls;
pub mod capture;
mod check_control;
pub mod claude;
pub mod codex;
pub mod process;
pub mod router;
mod search;
pub mod simulated;

/// A request to a backend. It begins when it is made, and always ends: each has a time limit. Calls that change or
/// look at one chat run in the order in which they were made.
pub type Call<T> = Pin<Box<dyn Future<Output = Result<T, Error>> + Send>>;

fn done<T: Send + 'static>(result: Result<T, Error>) -> Call<T> {
    Box::pin(std::future::ready(result))
}

/// No backend has an input for a plain file, so its path goes as a text that begins like this.
const ATTACHED: &str = "Attached file: ";

/// Takes a backend's events, in the order in which they happened.
pub type Sink = Arc<dyn Fn(Event) + Send + Sync>;

#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    pub kind: Trouble,
    pub msg: Msg,
}

pub use self::check_control::CheckControl;
pub use crate::model::chat::Trouble;

/// Long enough for Codex to load a very long chat from a slow disk.
pub const PATIENCE: Duration = Duration::from_secs(90);

impl Error {
    fn refused(msg: Msg) -> Self {
        Self { kind: Trouble::Refused, msg }
    }

    fn busy() -> Self {
        Self { kind: Trouble::Busy, msg: msg!("codex-chat-busy") }
    }

    fn gone() -> Self {
        Self { kind: Trouble::Gone, msg: msg!("codex-chat-gone") }
    }

    fn signed_out() -> Self {
        Self::refused(msg!("codex-signed-out"))
    }

    fn request_closed() -> Self {
        Self::refused(msg!("codex-request-closed"))
    }
}

impl From<Error> for Msg {
    fn from(error: Error) -> Msg {
        error.msg
    }
}

#[derive(Clone, Debug)]
pub enum Event {
    Link(Link),
    /// The process has ended, with every turn and request in it. No later event belongs to it.
    Lost,
    Quota(Quota),
    OtherLimits(OtherLimits),
    Chat(ChatId, ChatEvent),
    /// Something for the log, such as a request that was refused because this version does not know it.
    Note(Msg),
}

#[derive(Clone, Debug)]
pub enum ChatEvent {
    TurnStarted {
        turn: TurnId,
    },
    /// An item began, or with `done` reached its final form. A done `Body::User` is the receipt for its message.
    Item {
        turn: TurnId,
        item: Item,
        done: bool,
    },
    /// More of an item's text, or of a command's output.
    Delta {
        turn: TurnId,
        item: String,
        text: String,
    },
    /// The chat's tokens so far without cached input, and how full its context is.
    Tokens {
        total: u64,
        context: u64,
        window: Option<u64>,
    },
    /// What the turn has cost so far, as in its `TurnReport`. It comes after each model request but the last.
    Spent {
        turn: TurnId,
        tokens: u64,
        cached: u64,
    },
    /// An error that Codex will try again by itself.
    Retrying {
        turn: TurnId,
        error: TurnError,
    },
    /// For the log. The same one can come with every turn.
    Warning(Msg),
    /// Likewise: the turn goes on without a tool server, a call or a hook.
    ToolFailed(Msg),
    Request(Request),
    RequestClosed(u64),
    TurnEnded(TurnReport),
    Renamed(String),
    /// The turn that is about to end could not be written to the chat's history, as on a full disk.
    Unsaved {
        cause: String,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    /// Comes back in the `Body::User` item.
    pub id: String,
    pub text: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug, Default)]
pub struct TurnSetup {
    /// The turn is refused in a chat that is elsewhere.
    pub destination: Destination,
    pub mode: Mode,
    pub sandbox: Sandbox,
    /// Whether the model may ask to leave the sandbox.
    pub approvals: bool,
    /// Named texts that are in force on this turn, of any length. Each enters the history once per change.
    pub context: Vec<(String, String)>,
    /// Like `context`, but the model gets them as material with no authority.
    pub quoted: Vec<(String, String)>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub schema: Option<serde_json::Value>,
}

/// What a new chat has to know of its first turn.
#[derive(Clone, Debug, Default)]
pub struct FirstTurn {
    pub destination: Destination,
    pub model: Option<String>,
    pub sandbox: Sandbox,
    /// Its model can run and read nothing.
    pub without_tools: bool,
}

/// Every call starts the backend if it is not up. In the chats that it holds, self-started turns and the tools
/// that message other chats are off.
pub trait Backend: Send + Sync {
    /// Fails, naming the cause, unless turns can run now: Codex is there, new enough and signed in, and has its sandbox.
    fn ready(&self) -> Call<CodexInfo> {
        self.ready_for(vec![NeededChat::default()])
    }
    /// The same for turns in these chats. Only their providers' logins are needed.
    fn ready_for(&self, chats: Vec<NeededChat>) -> Call<CodexInfo>;
    fn models(&self) -> Call<Vec<ModelInfo>>;
    /// The names and folders of Codex's own projects.
    fn projects(&self) -> Call<Vec<(String, PathBuf)>>;
    /// Every chat that is not archived, newest first.
    fn chats(&self) -> Call<Vec<ChatInfo>>;
    /// The chats whose messages or answers hold the words, in any letter case. Archived ones are among them.
    fn search(&self, words: &str) -> Call<Vec<ChatHit>>;
    /// Like `history`, it never takes the chat from another client.
    fn chat(&self, chat: &ChatId) -> Call<ChatInfo>;
    /// A chat that has had no turn gives an empty page.
    fn history(&self, chat: &ChatId, cursor: Option<String>, turns: u32) -> Call<Page>;

    /// Makes a chat that outlasts a restart, with no model turn. Without `tools` its model can run and read nothing.
    fn create(&self, name: &str, folder: PathBuf, tools: bool) -> Call<ChatId>;
    /// Like `create`, with the agent's backend and provider. The chat need not be loaded again for that sandbox.
    fn create_for(&self, name: &str, first: FirstTurn) -> Call<ChatId> {
        self.create(name, first.sandbox.folder, !first.without_tools)
    }
    /// Makes a chat with tools that is gone after a restart or a release, unless `rename` has named it by then.
    fn draft(&self, folder: PathBuf) -> Call<ChatId>;
    /// Copies the chat up to and including `last_turn`, or whole.
    fn fork(&self, chat: &ChatId, last_turn: Option<TurnId>) -> Call<ChatId>;
    /// Like `fork`, also of an archived chat. A repeated request gives the copy that the earlier one made.
    fn copy(&self, copy: ChatCopy, _name: &str) -> Call<ChatId> {
        self.fork(&copy.source.chat, copy.source.last_turn)
    }
    fn rename(&self, chat: &ChatId, name: &str) -> Call<()>;
    /// Takes the chat out of the list. Its history can still be read and copied, but not added to.
    fn archive(&self, chat: &ChatId) -> Call<()>;
    /// Lets other clients open the chat, unless a turn runs in it. Does not start the backend.
    fn release(&self, chat: &ChatId) -> Call<()>;

    /// Takes hold of the chat if need be, and starts a turn unless one runs there. Success is no receipt.
    fn send(&self, chat: &ChatId, message: Message, setup: TurnSetup) -> Call<()>;
    /// Leaves the message in Codex's queue, for the client that holds the chat.
    fn enqueue(&self, chat: &ChatId, message: Message) -> Call<()>;
    /// Starts a turn that compacts the history, unless one runs there. `look` cannot find that turn.
    fn compact(&self, chat: &ChatId) -> Call<()>;
    /// Reads the chat to learn what became of a message. It waits for any `send` to that chat that is under way.
    /// Of a chat that another client holds it never says `Absent` or `Cut`: it fails with `Held` if the message is
    /// neither in a turn nor in the queue.
    fn look(&self, chat: &ChatId, message: &str) -> Call<Found>;
    fn steer(&self, chat: &ChatId, turn: &TurnId, message: Message) -> Call<()>;
    /// Ends the running turn, even one that is only just starting, and the commands that it left running.
    fn interrupt(&self, chat: &ChatId) -> Call<()>;
    fn respond(&self, request: u64, response: Response) -> Call<()>;

    /// Runs a Check's command in the sandbox, by the agents' shell. The call ends only when the command has.
    fn exec(&self, command: &str, sandbox: Sandbox, timeout: Duration, control: CheckControl) -> Call<CommandResult>;
    /// Ends the process and its children for good.
    fn shut_down(&self) -> Call<()>;
}
