//! A message for the user that is not worded yet, so that it can be stored and shown in any language.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970, UTC.
pub type Time = i64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lang {
    #[default]
    En,
    De,
}

impl Lang {
    /// One of two things that differ by language, such as two files. Sentences come from the catalogues.
    pub fn pick<T>(self, english: T, german: T) -> T {
        match self {
            Lang::En => english,
            Lang::De => german,
        }
    }
}

/// A key of the catalogues with its arguments. Made by [`msg!`](crate::msg), and the error type of all that can fail
/// in front of the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Msg {
    pub key: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<(Cow<'static, str>, Arg)>,
    /// What code goes by. The key is only for the wording.
    #[serde(default, skip_serializing_if = "MsgKind::is_plain")]
    pub kind: MsgKind,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MsgKind {
    /// Nobody treats it specially.
    #[default]
    Plain,
    /// The user asked for something that is wrong or cannot be done now. So are the next three.
    BadInput,
    InvalidWorkflow,
    /// A run has nothing to begin with.
    NoTask,
    /// The inbox item that a decision is for has gone.
    AlreadyDecided,
    /// A change collides with the folder or the repository, and nothing was written.
    Conflict,
    /// Another process drives the project.
    DrivenElsewhere,
    /// The project has been forgotten, or never was.
    UnknownProject,
    /// A run waits, with nothing to decide.
    Paused,
    /// A run waits after a failure.
    Failure,
    /// A notice that is no error.
    News,
    /// The note that a harness run was cancelled. Its argument is the reason.
    Cancelled,
}

impl MsgKind {
    fn is_plain(&self) -> bool {
        *self == MsgKind::Plain
    }

    pub fn is_bad_input(self) -> bool {
        matches!(self, MsgKind::BadInput | MsgKind::InvalidWorkflow | MsgKind::NoTask | MsgKind::AlreadyDecided)
    }
}

impl Msg {
    pub fn of_kind(self, kind: MsgKind) -> Self {
        Self { kind, ..self }
    }

    pub fn bad_input(self) -> Self {
        self.of_kind(MsgKind::BadInput)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Arg {
    Number(i64),
    Text(String),
    /// Shown as a local date and time.
    Time {
        time: Time,
    },
    Msg(Msg),
}

/// `msg!("key", name = value)` makes a [`Msg`].
#[macro_export]
macro_rules! msg {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::base::Msg {
            key: $key.into(),
            args: vec![$((stringify!($name).into(), $crate::base::Arg::from($value))),*],
            kind: $crate::base::MsgKind::Plain,
        }
    };
}

macro_rules! args_from {
    ($($source:ty),+ => |$value:ident| $arg:expr) => {
        $(impl From<$source> for Arg {
            fn from($value: $source) -> Self {
                $arg
            }
        })+
    };
}

args_from!(u8, u16, u32, i32 => |number| Arg::Number(number.into()));
args_from!(u64, usize => |number| Arg::Number(number.try_into().unwrap_or(i64::MAX)));
args_from!(i64 => |number| Arg::Number(number));
args_from!(&str, &String => |text| Arg::Text(text.to_owned()));
args_from!(String => |text| Arg::Text(text));
args_from!(&Path, &PathBuf => |path| Arg::Text(super::paths::plain(path)));
args_from!(Msg => |msg| Arg::Msg(msg));
args_from!(&Msg => |msg| Arg::Msg(msg.clone()));
