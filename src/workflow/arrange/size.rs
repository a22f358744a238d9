//! How large a node is drawn. It depends on neither the font nor the language, so that stored places suit everybody.

use super::GRID;
use crate::workflow::Kind;

/// The font size of the name on a card.
pub const NAME_SIZE: f32 = 14.0;
/// The font size of a label.
pub const LABEL_SIZE: f32 = 12.0;
pub const CARD_HEIGHT: f32 = 56.0;
pub const LABEL_HEIGHT: f32 = 24.0;
/// What a card needs beside its name: its icon, and the padding.
const CARD_FRAME: f32 = 58.0;
const LABEL_FRAME: f32 = 20.0;

/// Whether the node is drawn as a small label on its route, and not as a card.
pub fn is_label(kind: &Kind) -> bool {
    matches!(kind, Kind::Status { .. })
}

/// The width and height of a node's card or label.
pub fn size(kind: &Kind) -> [f32; 2] {
    let width = match kind {
        Kind::Status { status } => (text_width(status) * LABEL_SIZE + LABEL_FRAME).max(60.0),
        Kind::Agent { agent, file } => {
            let least = if file.is_some() { 180.0 } else { 140.0 };
            (text_width(agent) * NAME_SIZE + CARD_FRAME).max(least)
        }
        Kind::Start { .. } | Kind::Stop {} => 100.0,
        Kind::Counter { .. } => 120.0,
        Kind::Check { .. } | Kind::Ask { .. } => 180.0,
        Kind::Schedule(_) | Kind::Join {} => 200.0,
        Kind::Each { .. } | Kind::Attempts { .. } | Kind::Pick { .. } => 180.0,
    };
    let height = if is_label(kind) { LABEL_HEIGHT } else { CARD_HEIGHT };
    [(width / GRID).ceil() * GRID, height]
}

/// The width of a text at a font size of 1: a little more than it has in the bundled font.
fn text_width(text: &str) -> f32 {
    let width = |character: char| match character {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | '\'' => 0.3,
        'f' | 'r' | 't' | '(' | ')' | '/' => 0.42,
        'm' | 'w' => 0.92,
        'M' | 'W' | '@' | '%' => 1.05,
        // From here on lie the scripts and symbols whose signs are square.
        '\u{1100}'.. => 1.15,
        _ if character.is_uppercase() => 0.76,
        _ => 0.63,
    };
    text.chars().map(width).sum()
}
