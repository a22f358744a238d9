//! Reads the status that an answer gives.

use serde_json::Value;

use super::wording::{BLOCK_END, BLOCK_START};
use crate::base::text::{fence_of, fold};
use crate::workflow::is_failure;

/// What an agent gives when no status applies.
pub const NONE: &str = "none";

/// What an agent gives when it could not do its work.
pub const ERROR: &str = "Error";

/// A manager's answer to a failure that goes back to the agent that failed.
pub const RETRY: &str = "Retry";

/// A manager's answer to repeated failures that asks to propose a team plan.
pub const PLAN: &str = "Replan";

/// What Markdown and punctuation put around a status.
const TRIMMINGS: &[char] = &['*', '_', '`', '~', '"', '\'', '“', '”', '„', '.', '!', '。', ',', ';', '\\'];

/// The line with which an answer gives a status.
pub fn line(status: &str) -> String {
    format!("[Workflow-Status: {status}]")
}

/// The one of `known` that `given` means.
pub fn resolve<'a>(given: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let find = |form: fn(&str) -> String| known.clone().into_iter().find(|status| form(status) == form(given));
    find(fold).or_else(|| find(|status| fold(bare(status))))
}

/// The status with which the answer closes, as it spells it. A mention in prose, in a quotation or in code is none,
/// and neither is a marker after which the answer goes on, since what follows may take it back.
pub fn read(answer: &str) -> Option<String> {
    let answer = answer.trim();
    if let Some(status) = closing_json(answer) {
        return Some(status);
    }
    let mut lines = own_lines(answer).into_iter().rev();
    let last = lines.next()??;
    if let Some(status) = after_a_sentence(last) {
        return Some(status);
    }
    let status = status_line(last)?;
    // Several in a row are a list of the choices, not a choice.
    let before = lines.next().flatten().and_then(status_line);
    before.is_none_or(|before| fold(&before) == fold(&status)).then_some(status)
}

/// Whether the answer has no closing status, though one of its own lines begins with the marker of a failure.
pub fn hints_at_failure(answer: &str) -> bool {
    let opening_marker = |line: &str| status_line(line.split_inclusive(']').next()?);
    let mut markers = own_lines(answer).into_iter().flatten().filter_map(opening_marker);
    markers.any(|status| is_failure(&status)) && read(answer).is_none()
}

/// An answer without its closing status line, if it has a plain one, and that status.
pub fn split(text: &str) -> (&str, Option<String>) {
    let (words, last) = text.trim_end().rsplit_once('\n').unwrap_or(("", text));
    match last.starts_with('[').then(|| read(last)).flatten() {
        Some(given) if last.trim() == line(&given) => (words, Some(given)),
        _ => (text, None),
    }
}

/// The lines that are not blank, with `None` for those that are not the author's own words: quotations and code.
/// A closing code block of one line is only a way of formatting them.
pub(super) fn own_lines(answer: &str) -> Vec<Option<&str>> {
    let mut own = Vec::new();
    let mut inside = Vec::new();
    let mut closer: Option<&str> = None;
    let mut lines = answer.lines().filter(|line| !line.trim().is_empty()).peekable();
    while let Some(raw) = lines.next() {
        let line = raw.trim();
        let is_last = lines.peek().is_none();
        let fence = fence_of(line);
        match closer {
            Some(end) if line.starts_with(end) && fence.is_none_or(|fence| fence == line) => {
                closer = None;
                if is_last && fence.is_some() && inside.len() == 1 {
                    own.push(inside.pop());
                }
                inside.clear();
            }
            Some(_) => inside.push(line),
            None if fence.is_some() || line.starts_with(BLOCK_START) => {
                closer = fence.or(Some(BLOCK_END));
                own.push(None);
            }
            None if line.starts_with('>') || (!is_last && (raw.starts_with("    ") || raw.starts_with('\t'))) => {
                own.push(None);
            }
            None => own.push(Some(line)),
        }
    }
    own
}

pub(super) fn bare(text: &str) -> &str {
    text.trim_matches(|character: char| character.is_whitespace() || TRIMMINGS.contains(&character))
}

/// The status of a line that holds nothing else.
fn status_line(line: &str) -> Option<String> {
    if line.starts_with('{') {
        return json_status(line);
    }
    // What is struck through has been taken back.
    if line.contains("~~") {
        return None;
    }
    let line = bare(line.trim_start_matches(['#', '-', '+', '•', ' ']));
    let inner = match line.strip_prefix(['[', '【']) {
        Some(rest) => rest.strip_suffix([']', '】'])?,
        None => line,
    };
    let (label, status) = inner.split_once([':', '：', '='])?;
    let label: String = label.chars().filter(|character| character.is_alphanumeric()).take(15).collect();
    let status = bare(bare(status).trim_start_matches(['[', '<']).trim_end_matches([']', '>']));
    let is_status = label.eq_ignore_ascii_case("workflowstatus") && !status.is_empty() && !status.contains(['[', ']']);
    is_status.then(|| status.to_owned())
}

/// The status in `All tests pass. [Workflow-Status: Done]`.
fn after_a_sentence(line: &str) -> Option<String> {
    let (before, marker) = line.split_at(line.rfind('[')?);
    let ends_sentence = before.trim_end_matches([' ', '*', '_', '`']).ends_with(['.', '!', '?', '。', '！']);
    if ends_sentence { status_line(marker) } else { None }
}

/// The `workflow_status` of a JSON object that ends the answer, in a code block or not.
fn closing_json(answer: &str) -> Option<String> {
    let text = answer.strip_suffix("```").unwrap_or(answer).trim_end();
    if !text.ends_with('}') {
        return None;
    }
    let starts = text.rmatch_indices("\n{").map(|(index, _)| index + 1).take(4);
    starts.chain([0]).find_map(|start| json_status(&text[start..]))
}

fn json_status(text: &str) -> Option<String> {
    let object: serde_json::Map<String, Value> = serde_json::from_str(text).ok()?;
    let is_label = |key: &str| key.replace(['_', '-', ' '], "").eq_ignore_ascii_case("workflowstatus");
    let status = match object.iter().find(|(key, _)| is_label(key))?.1 {
        Value::Array(list) if list.len() == 1 => list[0].as_str(),
        value => value.as_str(),
    }?;
    Some(status_line(status).unwrap_or_else(|| status.trim().to_owned()))
}
