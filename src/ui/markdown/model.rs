//! The blocks that a text is shown as.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::Alignment;

use super::Needle;
use super::links::web_address;
use crate::ui::theme::LINE;

#[derive(PartialEq)]
pub struct Block {
    pub kind: Kind,
    /// The space above it.
    pub gap: f32,
    pub lists: usize,
    pub quotes: usize,
    pub marker: Option<Marker>,
}

#[derive(PartialEq)]
pub enum Kind {
    Text(Rich),
    Heading(u8, Rich),
    Code(Code),
    Table(Table),
    Rule,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Bullet,
    Number(u64),
    Task(bool),
}

#[derive(Default, PartialEq)]
pub struct Rich {
    pub text: String,
    pub spans: Vec<(Range<usize>, Style)>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub strong: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    pub link: Option<Arc<str>>,
}

/// Some lines of a block of code.
#[derive(PartialEq)]
pub struct Code {
    pub language: String,
    pub text: String,
    /// The first part holds all of the code, for copying.
    pub whole: Option<String>,
    pub is_last: bool,
    /// Tells the parts of one block from those of the next.
    pub group: usize,
    /// The length of the whole block's longest line.
    pub columns: usize,
}

/// Some rows of a table.
#[derive(PartialEq)]
pub struct Table {
    /// Each column's alignment and the start of its longest cell.
    pub columns: Arc<[(Alignment, String)]>,
    pub rows: Vec<Vec<Rich>>,
    pub group: usize,
}

impl Block {
    /// Its text, unless it is a table.
    pub fn text(&self) -> &str {
        match &self.kind {
            Kind::Text(rich) | Kind::Heading(_, rich) => &rich.text,
            Kind::Code(code) => &code.text,
            Kind::Table(_) | Kind::Rule => "",
        }
    }

    pub fn holds(&self, needle: &Needle) -> bool {
        match &self.kind {
            Kind::Table(table) => table.rows.iter().flatten().any(|cell| needle.is_in(&cell.text)),
            _ => needle.is_in(self.text()),
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.kind {
            Kind::Table(table) => table.rows.iter().flatten().map(|cell| cell.text.len() + 20).sum(),
            _ => self.text().len() + 20,
        }
    }

    /// Whether it is the same code as `earlier`, with more at its end.
    pub fn continues(&self, earlier: &Block) -> bool {
        matches!((&self.kind, &earlier.kind), (Kind::Code(new), Kind::Code(old))
            if new.language == old.language && new.text.starts_with(&old.text))
    }

    pub fn guess_height(&self, width: f32) -> f32 {
        let lines = match &self.kind {
            Kind::Table(table) => table.rows.len() as f32 * 1.6,
            Kind::Code(code) => code.text.lines().count() as f32 * 0.9,
            _ => self.text().split('\n').map(|line| (line.len() as f32 * 6.4 / width.max(80.0)).floor() + 1.0).sum(),
        };
        (self.gap + lines * LINE).round()
    }
}

impl Rich {
    pub(super) fn push(&mut self, text: &str, style: &Style) {
        let start = self.text.len();
        self.text.push_str(text);
        match self.spans.last_mut() {
            Some((range, last)) if last == style => range.end = self.text.len(),
            _ => self.spans.push((start..self.text.len(), style.clone())),
        }
    }

    /// Makes links of the web addresses that stand in the text as they are.
    pub(super) fn with_bare_links(mut self) -> Self {
        for (mut range, style) in std::mem::take(&mut self.spans) {
            while style.link.is_none()
                && let Some(found) = web_address(&self.text[range.clone()])
            {
                let address = range.start + found.start..range.start + found.end;
                let link = Style { link: Some(self.text[address.clone()].into()), ..style.clone() };
                self.spans.extend([(range.start..address.start, style.clone()), (address.clone(), link)]);
                range.start = address.end;
            }
            self.spans.push((range, style));
        }
        self.spans.retain(|(range, _)| !range.is_empty());
        self
    }
}
