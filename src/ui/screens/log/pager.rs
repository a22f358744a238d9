//! The stretch of a log that is in memory. It follows new entries, and grows backwards on demand.

use std::collections::VecDeque;

use crate::base::Msg;
use crate::runtime::log::{HANDOFF_LOG, Line, Log, Query};
use crate::runtime::{Handle, Pending};

const PAGE: usize = 500;
/// While the reader follows the newest line, no more than this many are kept.
const KEPT: usize = 2 * PAGE;

#[derive(Default)]
pub(super) struct Pager {
    pub lines: VecDeque<Line>,
    pub error: Option<Msg>,
    /// What `lines` are the answer to. `None` until the first answer.
    pub query: Option<Query>,
    /// Goes up whenever `lines` change.
    pub revision: u64,
    /// The newest entry that has been looked at.
    read_to: u64,
    has_older: bool,
    asked: Option<(Query, Part)>,
    answer: Option<Pending<Vec<Line>>>,
}

#[derive(Clone, Copy)]
enum Part {
    Newest { to: u64 },
    Newer { to: u64 },
    Older,
}

/// Where in the lines the reader is.
#[derive(Clone, Copy, Default)]
pub(super) struct Reader {
    pub near_top: bool,
    pub scrolled_up: bool,
}

impl Pager {
    /// Takes in an answer and asks the next question, one at a time.
    pub fn update(&mut self, handle: &Handle, query: &Query, last_seq: u64, reader: Reader) {
        let added = Pending::take(&mut self.answer).map_or(0, |lines| self.absorb(lines));
        let limit = if query.log == Log::Handoffs { HANDOFF_LOG } else { PAGE };
        let kept = if query.log == Log::Handoffs { HANDOFF_LOG } else { KEPT };
        if !reader.scrolled_up && added == 0 && self.lines.len() > kept {
            self.lines.drain(..self.lines.len() - kept);
            self.revision += 1;
            self.has_older = query.log == Log::Events;
        }
        let (part, seqs) = match self.lines.front() {
            _ if self.answer.is_some() => return,
            _ if self.query.as_ref() != Some(query) => (Part::Newest { to: last_seq }, 0..=last_seq),
            _ if self.read_to < last_seq => (Part::Newer { to: last_seq }, self.read_to + 1..=last_seq),
            Some(oldest) if self.has_older && reader.near_top && added == 0 => (Part::Older, 0..=oldest.seq - 1),
            _ => return,
        };
        self.answer = Some(handle.log_lines(query.clone(), seqs, limit));
        self.asked = Some((query.clone(), part));
    }

    pub fn is_loading(&self) -> bool {
        matches!(self.asked, Some((_, Part::Newest { .. })))
    }

    /// Returns how many lines were put in front.
    fn absorb(&mut self, answer: Result<Vec<Line>, Msg>) -> usize {
        let Some((query, part)) = self.asked.take() else { return 0 };
        self.error = answer.as_ref().err().cloned();
        let lines = answer.unwrap_or_default();
        let count = lines.len();
        let full = query.log == Log::Events && lines.len() == PAGE;
        self.query = Some(query);
        self.revision += 1;
        match part {
            Part::Newer { to } if !full => {
                self.lines.extend(lines);
                self.read_to = to;
            }
            // A full page of newer lines may have left a gap behind it.
            Part::Newest { to } | Part::Newer { to } => {
                (self.lines, self.read_to, self.has_older) = (lines.into(), to, full)
            }
            Part::Older => {
                lines.into_iter().rev().for_each(|line| self.lines.push_front(line));
                self.has_older = full;
                return count;
            }
        }
        0
    }
}
