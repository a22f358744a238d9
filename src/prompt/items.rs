//! Reads the list that a For each works through, and the attempt that a judge has picked.

use std::ops::Range;

use serde_json::{Deserializer, Value};

use crate::base::Msg;
use crate::msg;

pub struct List {
    pub items: Vec<String>,
    /// The text without the list.
    pub rest: String,
}

/// The last JSON array of strings in the first of these texts that has one.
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
        let mut values = Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let Some(Ok(array)) = values.next() else {
            from = start + 1;
            continue;
        };
        from = start + values.byte_offset();
        // `string[]` and `row["name"]` are code, and `[ ]` is a box to tick.
        let is_index = text[..start].ends_with(|before: char| before.is_alphanumeric() || "_)]".contains(before));
        if !is_index
            && &text[start..from] != "[ ]"
            && let Ok(items) = serde_json::from_value(array)
        {
            last = Some((start..from, items));
        }
    }
    last
}

pub fn pick_line(number: u32) -> String {
    format!("[Pick: {number}]")
}

/// The number in the answer's last `[Pick: N]`.
pub fn read_pick(answer: &str) -> Option<u32> {
    let answer = answer.to_lowercase();
    let (_, after) = answer.rsplit_once("[pick:")?;
    let (inside, _) = after.split_once(']')?;
    inside.trim().trim_start_matches("attempt").trim().parse().ok()
}
