//! Texts that are too long for a message go as a part, and the path of a file that holds the whole.

use std::borrow::Cow;
use std::path::PathBuf;

use super::Env;
use crate::base::RunId;
use crate::base::text::sha256;
use crate::model::handoff::{Payload, Source};
use crate::msg;

/// The most text in one handoff. Codex's compaction keeps about 80 KB of a message, and drops the rest unasked.
const HANDOFF_BYTES: usize = 64_000;

/// A text that exceeds its room by no more than the note about its file would take stays whole.
const NOTE_BYTES: usize = 400;

#[derive(Clone, Copy)]
pub(super) enum Keep {
    Start,
    End,
}

pub(super) struct Shortener<'a> {
    env: &'a Env<'a>,
    folder: PathBuf,
    /// The files to write before the message leaves.
    files: &'a mut Vec<(PathBuf, String)>,
}

impl<'a> Shortener<'a> {
    pub fn new(env: &'a Env<'a>, run: Option<&RunId>, files: &'a mut Vec<(PathBuf, String)>) -> Self {
        let folder = env.project.handoff_folder(env.data_folder, run);
        Self { env, folder, files }
    }

    /// The text, or at most `room` bytes of it and a note that says where the whole is.
    pub fn shorten<'t>(&mut self, text: &'t str, room: usize, keep: Keep) -> Cow<'t, str> {
        if text.len() <= room + NOTE_BYTES {
            return Cow::Borrowed(text);
        }
        // Named by its content, a text that several agents get is written once.
        let path = self.folder.join(format!("{}.txt", &sha256(text)[..16]));
        let note = (self.env.word)(&msg!("model-text-cut", path = &path));
        self.files.push((path, text.to_owned()));
        Cow::Owned(match keep {
            Keep::Start => format!("{}\n{note}", &text[..text.floor_char_boundary(room)]),
            Keep::End => format!("{note}\n{}", &text[text.ceil_char_boundary(text.len() - room)..]),
        })
    }

    /// The result with its longest parts cut, so that all fit one message. `None` if they do as they are.
    pub fn fit(&mut self, payload: &Payload) -> Option<Payload> {
        let room = room_for_each(payload.parts.iter().map(|part| part.text.len()).collect())?;
        let mut fitted = payload.clone();
        for part in &mut fitted.parts {
            // A test run says at its end what failed.
            let keep = if matches!(part.from, Source::Check { .. }) { Keep::End } else { Keep::Start };
            part.text = self.shorten(&part.text, room, keep).into_owned();
        }
        Some(fitted)
    }
}

/// The length to which the longer texts must be cut, when the shorter ones stay whole. `None` if all fit.
fn room_for_each(mut lengths: Vec<usize>) -> Option<usize> {
    lengths.sort_unstable();
    let mut left = HANDOFF_BYTES;
    for (index, &length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - index);
        if length > share {
            return Some(share);
        }
        left -= length;
    }
    None
}
