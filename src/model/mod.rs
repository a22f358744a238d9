//! Plain data, and the rules that need nothing but data.

mod msg;
pub mod text;

pub use msg::{Arg, Lang, Msg, Time};
