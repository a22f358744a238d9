//! Finds what is worth a link in text that does not mark it as one.

use std::ops::Range;

/// Whether this inline code is like `src/cart.rs:12`, and not like `example.org:8080` or `127.0.0.1:80`.
pub(super) fn names_line_of_file(code: &str) -> bool {
    let path = code.trim_end_matches(|character: char| character.is_ascii_digit() || ":-".contains(character));
    let has_line = code[path.len()..].strip_prefix(':').is_some_and(|line| line.starts_with(char::is_numeric));
    let Some((_, ending)) = path.rsplit_once('.') else { return false };
    let is_ending = !ending.is_empty() && ending.chars().all(|character| character.is_ascii_alphabetic());
    let is_host = ["com", "org", "net", "io", "dev", "de", "local", "internal"].contains(&ending);
    has_line && is_ending && !is_host && !path.contains(char::is_whitespace) && !path.contains("://")
}

pub(super) fn web_address(text: &str) -> Option<Range<usize>> {
    let mut starts = text.match_indices("http").map(|(start, _)| start);
    let start = starts.find(|start| ["https://", "http://"].iter().any(|scheme| text[*start..].starts_with(scheme)))?;
    let word =
        text[start..].split(|character: char| character.is_whitespace() || "<>\"“”，。".contains(character)).next()?;
    let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', ']']);
    // A closing bracket that the address did not open belongs to the sentence.
    let address = if word.contains('(') { word } else { word.trim_end_matches(')') };
    Some(start..start + address.len())
}
