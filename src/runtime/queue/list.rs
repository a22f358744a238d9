//! Reads a list of tasks: plain lines, a Markdown list, or a JSON array.

use std::path::Path;

use serde::Deserialize;

use crate::base::text::fence_of;
use crate::base::{Msg, text};
use crate::msg;
use crate::project::files;

const MOST_MEGABYTES: u64 = 20;

/// A longer list is taken for a wrong file, such as a log.
const MOST_TASKS: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct TaskList {
    pub form: ListForm,
    /// In the list's order. There is at least one.
    pub tasks: Vec<String>,
    /// How many items were left out because they are ticked.
    pub ticked: usize,
    /// The lines of a Markdown list that are neither headings nor part of an item.
    pub stray_lines: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListForm {
    Lines,
    Markdown,
    Json,
}

/// The text of a list's file: UTF-8, UTF-16 with a byte order mark, or what Western Windows calls ANSI.
pub fn read_list_file(path: &Path) -> Result<String, Msg> {
    let bytes = files::read_bytes(path, MOST_MEGABYTES)?;
    let text = text::decode_any(&bytes);
    if text.contains('\0') {
        return Err(msg!("file-not-text", path = path));
    }
    Ok(text)
}

impl TaskList {
    pub fn read(text: &str) -> Result<Self, Msg> {
        // Files that were joined have a byte order mark each.
        let text = with_plain_line_ends(&text.replace('\u{feff}', ""));
        let list = if is_meant_as_json(&text) { read_json(&text)? } else { read_lines(&text)? };
        match list.tasks.len() {
            0 if list.ticked > 0 => Err(msg!("queue-list-all-ticked")),
            0 => Err(msg!("queue-list-empty")),
            count if count > MOST_TASKS => Err(msg!("queue-list-too-long", count = count, limit = MOST_TASKS)),
            _ => Ok(list),
        }
    }

    fn empty(form: ListForm) -> Self {
        Self { form, tasks: Vec::new(), ticked: 0, stray_lines: Vec::new() }
    }
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Damaged JSON must not become one task per line. But a line may begin with `[bug]` or `[ ]`.
fn is_meant_as_json(text: &str) -> bool {
    let start: String = text.chars().filter(|character| !character.is_whitespace()).take(2).collect();
    matches!(&*start, "[\"" | "[{" | "{\"") || serde_json::from_str::<Vec<serde_json::Value>>(text).is_ok()
}

#[derive(Deserialize)]
#[serde(untagged)]
enum JsonTask {
    Text(String),
    Issue { title: String, body: Option<String> },
}

fn read_json(text: &str) -> Result<TaskList, Msg> {
    let entries: Vec<serde_json::Value> =
        serde_json::from_str(text).map_err(|cause| msg!("queue-list-bad-json", cause = cause.to_string()))?;
    let mut list = TaskList::empty(ListForm::Json);
    for (index, entry) in entries.into_iter().enumerate() {
        let bad_entry = || msg!("queue-list-bad-entry", number = index + 1);
        if entry.is_array() {
            return Err(bad_entry());
        }
        let task = match serde_json::from_value(entry).map_err(|_| bad_entry())? {
            JsonTask::Text(text) => text,
            JsonTask::Issue { title, body } => format!("{}\n\n{}", title.trim(), body.unwrap_or_default()),
        };
        if !task.trim().is_empty() {
            list.tasks.push(with_plain_line_ends(task.trim()));
        }
    }
    Ok(list)
}

struct Item<'a> {
    indent: usize,
    first_line: &'a str,
    more_lines: Vec<&'a str>,
}

impl Item<'_> {
    fn add_to(self, list: &mut TaskList) {
        let (tick, first_line) = split_tick(self.first_line);
        if matches!(tick, Some('x' | 'X')) {
            list.ticked += 1;
            return;
        }
        let filled = self.more_lines.iter().filter(|line| !line.is_empty());
        let shared_indent = filled.map(|line| line.chars().take_while(|first| first.is_whitespace()).count()).min();
        let more_lines = self.more_lines.iter().map(|line| {
            let start = line.char_indices().nth(shared_indent.unwrap_or(0));
            start.map_or("", |(index, _)| &line[index..])
        });
        let lines: Vec<&str> = std::iter::once(first_line).chain(more_lines).collect();
        let task = lines.join("\n");
        if !task.trim().is_empty() {
            list.tasks.push(task.trim().to_owned());
        }
    }
}

fn read_lines(text: &str) -> Result<TaskList, Msg> {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let roles = roles_of(&lines)?;
    let form = form_of(&lines, &roles);
    let mut list = TaskList::empty(form);
    let mut items: Vec<Item> = Vec::new();
    let mut is_in_item = false;
    for (index, &line) in lines.iter().enumerate() {
        if roles[index] == Role::Comment {
            continue;
        }
        let content = unindented(line);
        let indent = indent_of(line);
        let bullet = after_bullet(content);
        let is_code = roles[index] == Role::Code;

        let current = items.last_mut().filter(|_| is_in_item);
        // Bullets that differ by one space, as in a list numbered from 9 to 10, stand on the same level.
        let is_indented = current.as_ref().is_some_and(|item| indent > item.indent + usize::from(bullet.is_some()));
        let is_underlined = bullet.is_none() && lines.get(index + 1).is_some_and(|next| is_underline(next, form));
        if is_code || is_indented || content.is_empty() {
            match current {
                Some(item) => item.more_lines.push(line),
                None if content.is_empty() => {}
                None => list.stray_lines.push(content.to_owned()),
            }
        } else if is_heading(content) || is_rule(content) || is_underlined {
            is_in_item = false;
        } else if bullet.is_some() || form == ListForm::Lines || split_tick(content).0.is_some() {
            items.push(Item { indent, first_line: bullet.unwrap_or(content), more_lines: Vec::new() });
            is_in_item = true;
        } else if let Some(item) = current.filter(|_| !lines[index - 1].is_empty() && !content.ends_with(':')) {
            // Markdown lets an item go on in the next line without an indent.
            item.more_lines.push(line);
        } else {
            list.stray_lines.push(content.to_owned());
            is_in_item = false;
        }
    }
    items.into_iter().for_each(|item| item.add_to(&mut list));
    Ok(list)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Text,
    /// Part of a code block, with its fences.
    Code,
    /// Part of an HTML comment, by which Markdown hides lines.
    Comment,
}

/// Refuses a code block or comment that never ends, since it would swallow the tasks below it.
fn roles_of(lines: &[&str]) -> Result<Vec<Role>, Msg> {
    let mut roles = Vec::with_capacity(lines.len());
    while let Some(line) = lines.get(roles.len()) {
        let start = roles.len();
        let unclosed = || msg!("queue-list-unclosed", number = start + 1, line = text::excerpt(line, 80));
        let content = unindented(line);
        let bullet = after_bullet(content);
        if let Some(fence) = fence_of(bullet.unwrap_or(content)) {
            let closes =
                |line: &&str| unindented(line).starts_with(fence) && fence_of(line.trim()) == Some(line.trim());
            let inside = lines[start + 1..].iter().position(closes).ok_or_else(unclosed)?;
            roles.push(if bullet.is_some() { Role::Text } else { Role::Code });
            roles.resize(start + inside + 2, Role::Code);
        } else if line.starts_with("<!--") && line.split_once("-->").is_none_or(|(_, rest)| rest.is_empty()) {
            let last = lines[start..].iter().position(|line| line.contains("-->")).ok_or_else(unclosed)?;
            roles.resize(start + last + 1, Role::Comment);
        } else {
            roles.push(Role::Text);
        }
    }
    Ok(roles)
}

/// Bullets that are only indented under plain lines are details of those lines.
fn form_of(lines: &[&str], roles: &[Role]) -> ListForm {
    let mut plain_indent = None;
    for (line, role) in lines.iter().zip(roles) {
        let content = unindented(line);
        if *role != Role::Text || content.is_empty() || is_heading(content) || is_rule(content) {
            continue;
        }
        if after_bullet(content).is_none() {
            plain_indent.get_or_insert(indent_of(line));
        } else if plain_indent.is_none_or(|plain| indent_of(line) <= plain) {
            return ListForm::Markdown;
        }
    }
    ListForm::Lines
}

/// Text that is copied from a web page is indented with no-break spaces.
fn unindented(line: &str) -> &str {
    line.trim_start()
}

fn indent_of(line: &str) -> usize {
    let indent = &line[..line.len() - unindented(line).len()];
    indent.chars().map(|character| if character == '\t' { 4 } else { 1 }).sum()
}

/// What follows `-`, `*`, `+`, `1.` or `1)`, or a bullet that a word processor puts in their place.
fn after_bullet(content: &str) -> Option<&str> {
    let after_digits = content.trim_start_matches(|character: char| character.is_ascii_digit());
    let rest = if after_digits.len() < content.len() {
        after_digits.strip_prefix(['.', ')'])?
    } else {
        content.strip_prefix(['-', '*', '+', '•', '◦', '▪', '·', '–'])?
    };
    is_word_end(rest).then(|| rest.trim_start())
}

/// What is in the box that an item begins with, and the rest.
fn split_tick(line: &str) -> (Option<char>, &str) {
    for tick in [' ', 'x', 'X'] {
        if let Some(rest) = line.strip_prefix(&format!("[{tick}]")).filter(|rest| is_word_end(rest)) {
            return (Some(tick), rest.trim_start());
        }
    }
    (None, line)
}

fn is_word_end(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(char::is_whitespace)
}

fn is_heading(content: &str) -> bool {
    content.starts_with('#') && is_word_end(content.trim_start_matches('#'))
}

fn is_rule(content: &str) -> bool {
    let marks = content.replace(' ', "");
    marks.len() >= 3 && ['-', '=', '*', '_'].iter().any(|mark| marks.chars().all(|character| character == *mark))
}

/// Whether the line makes a heading of the one above. Among plain lines, dashes only part two tasks.
fn is_underline(line: &str, form: ListForm) -> bool {
    is_rule(line) && (line.starts_with('=') || (form == ListForm::Markdown && line.starts_with("--")))
}
