//! Texts that are too long for a message go as a part, and the path of a file that holds the whole.

use std::borrow::Cow;
use std::path::PathBuf;

use super::Env;
use crate::base::RunId;
use crate::base::text::sha256;
use crate::model::handoff::{Payload, Source};
use crate::msg;

/// The most text in one handoff, with the headings of its parts. Codex's compaction keeps about 80 KB of a message, and drops the rest unasked.
const HANDOFF_BYTES: usize = 64_000;

/// A text that exceeds its room by no more than the note about its file would take stays whole.
const NOTE_BYTES: usize = 400;

/// With less room than this for each part, notes would take the place of the texts, and the agent would have too many
/// files to read.
const LEAST_PART_BYTES: usize = 4000;

#[derive(Clone, Copy)]
enum Keep {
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
    pub fn shorten<'t>(&mut self, text: &'t str, room: usize) -> Cow<'t, str> {
        if text.len() <= room + NOTE_BYTES {
            return Cow::Borrowed(text);
        }
        let note = self.note_on_file_with(text);
        Cow::Owned(cut(text, room, Keep::Start, &note))
    }

    /// The message for a result, with no more than [`HANDOFF_BYTES`]. `word` makes a message of a result.
    pub fn fit(&mut self, payload: &Payload, word: impl Fn(&Payload) -> String) -> String {
        let whole = word(payload);
        if whole.len() <= HANDOFF_BYTES {
            return whole;
        }
        let lengths: Vec<usize> = payload.parts.iter().map(|part| part.text.len()).collect();
        let headings = whole.len().saturating_sub(lengths.iter().sum());
        let room = room_for_each(lengths.clone(), HANDOFF_BYTES.saturating_sub(headings));
        if room >= LEAST_PART_BYTES {
            return word(&with_parts_cut(payload, room, |text| self.note_on_file_with(text)));
        }

        let path = self.file_with(&whole);
        let note = (self.env.word)(&msg!("model-texts-cut", path = &path));
        let before_note = HANDOFF_BYTES.saturating_sub(note.len() + 1);
        let room = room_for_each(lengths, before_note.saturating_sub(headings));
        let starts = word(&with_parts_cut(payload, room, |_| "[…]".to_owned()));
        // With a thousand parts, even their headings are too long.
        cut(&starts, before_note, Keep::Start, &note)
    }

    fn note_on_file_with(&mut self, text: &str) -> String {
        let path = self.file_with(text);
        (self.env.word)(&msg!("model-text-cut", path = &path))
    }

    fn file_with(&mut self, text: &str) -> PathBuf {
        // Named by its content, a text that several agents get is written once.
        let path = self.folder.join(format!("{}.txt", &sha256(text)[..16]));
        self.files.push((path.clone(), text.to_owned()));
        path
    }
}

/// At most `room` bytes of the text, with the note in the place of the rest.
fn cut(text: &str, room: usize, keep: Keep, note: &str) -> String {
    match keep {
        Keep::Start => format!("{}\n{note}", &text[..text.floor_char_boundary(room)]),
        Keep::End => format!("{note}\n{}", &text[text.ceil_char_boundary(text.len().saturating_sub(room))..]),
    }
}

/// The result with each longer part cut to `room` bytes, its note included.
fn with_parts_cut(payload: &Payload, room: usize, mut note_on: impl FnMut(&str) -> String) -> Payload {
    let mut fitted = payload.clone();
    for part in fitted.parts.iter_mut().filter(|part| part.text.len() > room) {
        // A test run says at its end what failed.
        let keep = if matches!(part.from, Source::Check { .. }) { Keep::End } else { Keep::Start };
        let note = note_on(&part.text);
        part.text = cut(&part.text, room.saturating_sub(note.len() + 1), keep, &note);
    }
    fitted
}

/// The length to which the longer texts must be cut so that all fit `room`, when the shorter ones stay whole.
fn room_for_each(mut lengths: Vec<usize>, room: usize) -> usize {
    lengths.sort_unstable();
    let mut left = room;
    for (index, &length) in lengths.iter().enumerate() {
        let share = left / (lengths.len() - index);
        if length > share {
            return share;
        }
        left -= length;
    }
    room
}
