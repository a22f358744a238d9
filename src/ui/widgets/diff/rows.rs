//! Arranges a file's lines into the rows of a diff: pairs them, marks what differs, and folds what does not.

use std::collections::BTreeSet;
use std::ops::Range;

use super::DiffLayout;
use crate::files::{DiffLine, LineKind};
use crate::model::comments::{LineComment, LinePlace};

/// The unchanged lines that stay in view around a changed one.
const CONTEXT: usize = 3;

/// Fewer unchanged lines than this are not worth a fold.
const SHORTEST_FOLD: usize = 4;

/// Lines are named by their indices.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum DiffRow {
    Line(usize),
    Pair {
        old: Option<usize>,
        new: Option<usize>,
    },
    Folded(Range<usize>),
    /// By its index among the comments.
    Comment(usize),
}

/// The removed lines, and the added ones that follow them.
fn replacement_at(lines: &[DiffLine], start: usize) -> (Range<usize>, Range<usize>) {
    let end_of = |from: usize, kind| from + lines[from..].iter().take_while(|line| line.kind == kind).count();
    let middle = end_of(start, LineKind::Removed);
    (start..middle, middle..end_of(middle, LineKind::Added))
}

/// For each changed line, the line that took its place or whose place it took.
pub(super) fn counterparts(lines: &[DiffLine]) -> Vec<Option<usize>> {
    let mut counterparts = vec![None; lines.len()];
    let mut next = 0;
    while next < lines.len() {
        let (removed, added) = replacement_at(lines, next);
        next = added.end.max(next + 1);
        for (old, new) in removed.zip(added) {
            counterparts[old] = Some(new);
            counterparts[new] = Some(old);
        }
    }
    counterparts
}

/// `unfolded` holds the first lines of the folds that the user has opened.
pub(super) fn arrange(
    lines: &[DiffLine],
    layout: DiffLayout,
    unfolded: &BTreeSet<usize>,
    comments: &[LineComment],
) -> Vec<DiffRow> {
    let mut rows = Vec::new();
    let add = |rows: &mut Vec<DiffRow>, old: Option<usize>, new: Option<usize>| {
        match layout {
            DiffLayout::Unified => rows.extend(new.or(old).map(DiffRow::Line)),
            DiffLayout::SideBySide => rows.push(DiffRow::Pair { old, new }),
        }
        let is_here = |comment: &LineComment| {
            [old, new].into_iter().flatten().any(|line| LinePlace::of(&lines[line]) == comment.place)
        };
        rows.extend((0..comments.len()).filter(|&comment| is_here(&comments[comment])).map(DiffRow::Comment));
    };
    let mut next = 0;
    while next < lines.len() {
        let end = next + lines[next..].iter().take_while(|line| line.kind == LineKind::Unchanged).count();
        let first = if next == 0 { 0 } else { next + CONTEXT };
        let fold = first..if end == lines.len() { end } else { end.saturating_sub(CONTEXT) };
        let holds = |comment: &LineComment| fold.clone().any(|line| LinePlace::of(&lines[line]) == comment.place);
        let is_folded = fold.len() >= SHORTEST_FOLD && !unfolded.contains(&first) && !comments.iter().any(holds);
        for line in next..end {
            if !is_folded || !fold.contains(&line) {
                add(&mut rows, Some(line), Some(line));
            } else if line == first {
                rows.push(DiffRow::Folded(fold.clone()));
            }
        }

        let (mut removed, mut added) = replacement_at(lines, end);
        next = added.end;
        while !removed.is_empty() || !added.is_empty() {
            let old = removed.next();
            let new = if layout == DiffLayout::Unified && old.is_some() { None } else { added.next() };
            add(&mut rows, old, new);
        }
    }
    rows
}

/// The words of `text` between the start and the end that it shares with `other`. Empty if they share neither.
pub(super) fn differing_words(text: &str, other: &str) -> Range<usize> {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(own, others)| own == others).map(|(own, _)| own.len_utf8()).sum()
    };
    let start = shared(&mut text.chars().zip(other.chars()));
    let end = text.len() - shared(&mut text[start..].chars().rev().zip(other[start..].chars().rev()));
    let start = text[..start].trim_end_matches(is_word).len();
    let end = text.len() - text[end..].trim_start_matches(is_word).len();
    if text[..start].trim().is_empty() && text[end..].trim().is_empty() { 0..0 } else { start..end }
}
