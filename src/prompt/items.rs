//! Reads the list that a For each works through, and the attempt that a judge has picked.

use std::ops::Range;

use serde_json::{Deserializer, Value};

use super::status;
use crate::base::Msg;
use crate::msg;

pub struct List {
    pub items: Vec<String>,
    /// The text without the list.
    pub rest: String,
}

/// The last JSON array of strings in the first of these texts that has one. A damaged one after it takes it back.
pub fn read_list<'a>(texts: impl IntoIterator<Item = &'a str>, most_items: u32) -> Result<List, Msg> {
    let found = texts.into_iter().find_map(|text| Some((text, last_array(text)?)));
    let (text, (range, mut items)) = found.ok_or_else(|| msg!("items-no-list"))?;
    items.retain(|item| !item.trim().is_empty());
    if items.len() > most_items as usize {
        return Err(msg!("items-too-many", count = items.len(), most = most_items));
    }
    Ok(List { items, rest: format!("{}[…]{}", &text[..range.start], &text[range.end..]) })
}

fn last_array(text: &str) -> Option<(Range<usize>, Vec<String>)> {
    let mut last = None;
    let mut from = 0;
    while let Some(start) = text[from..].find('[').map(|offset| from + offset) {
        // `string[]` and `row["name"]` are code.
        let is_index = text[..start].ends_with(|before: char| before.is_alphanumeric() || "_)]".contains(before));
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let Some(Ok(array)) = values.next() else {
            from = start + 1;
            // Neither an array inside a damaged list nor one before it is what the author meant.
            if !is_index && text[from..].trim_start().starts_with(['"', '{']) {
                last = None;
                from = start + length_of_damaged(&text[start..]);
            }
            continue;
        };
        from = start + values.byte_offset();
        let Ok(items) = serde_json::from_value::<Vec<String>>(array) else { continue };
        if !is_index && (!items.is_empty() || is_meant_as_empty(text, start..from, last.is_some())) {
            last = Some((start..from, items));
        }
    }
    last
}

/// A damaged array reaches to its closing bracket, or else to the end of its paragraph or code block.
fn length_of_damaged(text: &str) -> usize {
    let mut open_brackets = 0;
    for (index, character) in text.char_indices() {
        match character {
            '[' => open_brackets += 1,
            ']' if open_brackets == 1 => return index + 1,
            ']' => open_brackets -= 1,
            '\n' if ["\n", "\r\n", "```"].iter().any(|end| text[index + 1..].starts_with(end)) => return index,
            _ => {}
        }
    }
    text.len()
}

/// An empty list ends the work with success, so a mention such as "it returns `[]`" must not pass for one.
fn is_meant_as_empty(text: &str, place: Range<usize>, follows_a_list: bool) -> bool {
    // This is a box to tick.
    if &text[place.clone()] == "[ ]" {
        return false;
    }
    let before = text[..place.start].rsplit('\n').next().unwrap_or_default();
    let after = text[place.end..].split('\n').next().unwrap_or_default();
    let lead = before.trim_end_matches(|character: char| character.is_whitespace() || "`*".contains(character));
    let ends_line = status::bare(after.trim_end().trim_end_matches('}')).is_empty();
    let is_announced = !follows_a_list && lead.ends_with([':', '.', '!']);
    let is_alone = lead.is_empty() || lead.trim_start() == "```json";
    ends_line && (is_alone || is_announced)
}

pub fn pick_line(number: u32) -> String {
    format!("[Pick: {number}]")
}

/// The number in the `[Pick: N]` with which the answer closes. As with a status, one in a quotation is none, and
/// neither is one after which the answer goes on.
pub fn read_pick(answer: &str) -> Option<u32> {
    let (answer, _) = status::split(answer);
    let mut lines = status::own_lines(answer).into_iter().rev();
    let (before, number) = closing_pick(lines.next()??)?;
    // Several in a row are a list of the choices, not a choice.
    let line_above = lines.next().flatten().and_then(closing_pick);
    let repeats_choices = line_above.is_some_and(|(_, other)| other != number) || before.contains("[pick");
    (!repeats_choices).then_some(number)
}

/// What stands before the pick that ends the line, in lower case, and its number.
fn closing_pick(line: &str) -> Option<(String, u32)> {
    // What is struck through has been taken back.
    if line.contains("~~") {
        return None;
    }
    let line = status::bare(line).to_lowercase();
    let (before, inside) = line.strip_suffix(']')?.rsplit_once('[')?;
    let (label, choice) = inside.split_once(':')?;
    // It may be "Attempt 2", in any language, or "#2".
    let digits = status::bare(status::bare(choice).trim_start_matches(char::is_alphabetic)).trim_start_matches('#');
    let number = digits.parse().ok()?;
    (status::bare(label) == "pick").then(|| (before.to_owned(), number))
}
