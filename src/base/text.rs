//! Small operations on text that several modules share.

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

/// The text of a file: UTF-8, or UTF-16 with a byte order mark, with `\n` line ends. `None` for other bytes.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without the mark passes for UTF-8 with a NUL after each letter.
    (!malformed && !text.contains('\0')).then(|| text.replace("\r\n", "\n"))
}

/// Like [`decode`], but other bytes are taken for what Western Windows calls ANSI.
pub fn decode_any(bytes: &[u8]) -> String {
    let ansi = || encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.replace("\r\n", "\n");
    decode(bytes).unwrap_or_else(ansi)
}

/// The form in which names are compared: letter case, spacing and Unicode composition make no difference.
pub fn fold(name: &str) -> String {
    if is_plain_word(name) {
        return name.to_ascii_lowercase();
    }
    let lower_case = name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    // Searches fold whole logs, and composing is most of the cost.
    if lower_case.is_ascii() { lower_case } else { lower_case.nfc().collect() }
}

/// Most names are, and routing compares them at every step.
fn is_plain_word(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_graphic())
}

pub fn same_name(a: &str, b: &str) -> bool {
    if is_plain_word(a) && is_plain_word(b) {
        return a.eq_ignore_ascii_case(b);
    }
    a == b || fold(a) == fold(b)
}

/// SHA-256 in lower-case hexadecimal.
pub fn sha256(text: &str) -> String {
    let digits = Sha256::digest(text).into_iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// A short hash that is the same in every version of this program.
pub fn fingerprint(text: &str) -> u64 {
    Sha256::digest(text).iter().take(8).fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}

/// The start of `text` on one line, at most `limit` characters long, with an ellipsis where it was cut.
pub fn excerpt(text: &str, limit: usize) -> String {
    let mut characters = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: String = characters.by_ref().take(limit).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// At least `least` backticks, and more than any run of them in `text`, so that nothing in it can close them.
pub fn ticks(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

/// The backticks or tildes with which an unindented line opens or closes a code block.
pub fn fence_of(line: &str) -> Option<&str> {
    ['`', '~'].into_iter().find_map(|mark| {
        let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        (fence.len() >= 3 && !rest.contains(mark)).then_some(fence)
    })
}

/// What is inside the code block, if the text is nothing but one. Models wrap JSON so where no schema is enforced.
pub fn unfenced(text: &str) -> &str {
    let text = text.trim();
    let Some(mark) = text.chars().next().filter(|first| ['`', '~'].contains(first)) else { return text };
    let inside = text.trim_matches(mark);
    // The fence may name the language.
    inside.trim_start().trim_start_matches(char::is_alphanumeric).trim()
}

/// A typed path without stray spaces, and without the quotation marks that Explorer's "Copy as path" adds.
pub fn unquoted(path: &str) -> &str {
    path.trim().trim_matches('"')
}
