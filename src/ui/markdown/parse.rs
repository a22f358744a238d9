//! Turns text into a flat list of blocks, none of them so large that laying it out would hold up a frame.

use std::sync::Arc;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::links::names_line_of_file;
use super::model::{Block, Code, Kind, Marker, Rich, Style, Table};
use crate::ui::theme::{GAP, PAD, icon};

const TEXT_BYTES: usize = 3000;
const CODE_LINES: usize = 60;
/// A longer line of code goes on in the next.
const CODE_COLUMNS: usize = 500;
const TABLE_ROWS: usize = 20;
/// Deeper lists and quotes are indented no further.
const DEPTH: usize = 8;

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    rich: Rich,
    styles: Vec<Style>,
    heading: Option<u8>,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u64>>,
    quotes: usize,
    marker: Option<Marker>,
    gap: f32,
    code: Option<(String, String)>,
    table: Option<(Vec<Alignment>, Vec<Vec<Rich>>)>,
}

/// `soft_break` takes the place of a single line break.
pub fn markdown(text: &str, soft_break: &str) -> Vec<Block> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut builder = Builder::default();
    for event in Parser::new_ext(text, options) {
        let style = builder.styles.last().cloned().unwrap_or_default();
        match event {
            Event::Start(tag) => builder.open(tag, style),
            Event::End(tag) => builder.close(tag),
            Event::Code(text) => {
                let link = style.link.clone().or_else(|| names_line_of_file(&text).then(|| Arc::from(&*text)));
                builder.write(&text, &Style { code: true, link, ..style });
            }
            Event::InlineHtml(tag) if builder.table.is_some() && ["<br>", "<br/>", "<br />"].contains(&&*tag) => {
                builder.write("\n", &style);
            }
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => builder.write(&text, &style),
            Event::SoftBreak => builder.write(soft_break, &style),
            Event::HardBreak => builder.write("\n", &style),
            Event::Rule => {
                builder.begin(GAP);
                builder.add(Kind::Rule);
            }
            Event::TaskListMarker(done) => builder.marker = Some(Marker::Task(done)),
        }
    }
    builder.finish()
}

pub fn plain(text: &str) -> Vec<Block> {
    let mut builder = Builder::default();
    builder.write(&text.replace('\r', ""), &Style::default());
    builder.finish()
}

pub fn code(language: &str, text: &str) -> Vec<Block> {
    let mut builder = Builder::default();
    builder.add_code(language, text);
    builder.finish()
}

impl Builder {
    fn open(&mut self, tag: Tag, style: Style) {
        match tag {
            Tag::Emphasis => self.styles.push(Style { italic: true, ..style }),
            Tag::Strong => self.styles.push(Style { strong: true, ..style }),
            Tag::Strikethrough => self.styles.push(Style { struck: true, ..style }),
            Tag::Link { dest_url, .. } => self.styles.push(Style { link: Some((*dest_url).into()), ..style }),
            Tag::Image { dest_url, .. } => {
                let style = Style { link: Some((*dest_url).into()), ..style };
                self.write(&format!("{}\u{a0}", icon::IMAGE), &style);
                self.styles.push(style);
            }
            Tag::Heading { level, .. } => {
                self.begin(2.0 * GAP);
                self.heading = Some(level as u8);
            }
            Tag::CodeBlock(kind) => {
                self.begin(GAP);
                let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                self.code = Some((info.split([' ', ',', '{']).next().unwrap_or("").to_owned(), String::new()));
            }
            Tag::BlockQuote(_) => {
                self.begin(GAP);
                self.quotes += 1;
            }
            Tag::List(first) => {
                self.begin(if self.lists.is_empty() { GAP } else { 0.0 });
                self.lists.push(first);
            }
            Tag::Item => {
                self.begin(GAP / 2.0);
                let next = self.lists.last_mut().and_then(Option::as_mut);
                self.marker =
                    Some(next.map_or(Marker::Bullet, |next| Marker::Number(std::mem::replace(next, *next + 1))));
            }
            Tag::Table(alignments) => {
                self.begin(PAD);
                self.table = Some((alignments, Vec::new()));
            }
            Tag::TableHead | Tag::TableRow => {
                self.styles.push(Style { strong: tag == Tag::TableHead, ..style });
                self.table.iter_mut().for_each(|(_, rows)| rows.push(Vec::new()));
            }
            Tag::Paragraph | Tag::HtmlBlock => self.begin(GAP),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image
            | TagEnd::TableHead
            | TagEnd::TableRow => drop(self.styles.pop()),
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.rich).with_bare_links();
                if let Some(row) = self.table.as_mut().and_then(|(_, rows)| rows.last_mut()) {
                    row.push(cell);
                }
            }
            TagEnd::Table => self.add_table(),
            TagEnd::CodeBlock => {
                let (language, text) = self.code.take().unwrap_or_default();
                self.add_code(&language, &text);
            }
            TagEnd::Item if self.marker.is_some() && self.rich.text.is_empty() => self.add(Kind::Text(Rich::default())),
            _ => {
                self.flush();
                self.heading = None;
                match tag {
                    TagEnd::List(_) => drop(self.lists.pop()),
                    TagEnd::BlockQuote(_) => self.quotes -= 1,
                    _ => {}
                }
            }
        }
    }

    fn write(&mut self, mut text: &str, style: &Style) {
        if let Some((_, code)) = &mut self.code {
            return code.push_str(text);
        }
        while self.rich.text.len() + text.len() > TEXT_BYTES {
            let room = &text[..text.floor_char_boundary(TEXT_BYTES.saturating_sub(self.rich.text.len()))];
            if self.table.is_some() {
                let ellipsis = if self.rich.text.len() < TEXT_BYTES { "…" } else { "" };
                return self.rich.push(&format!("{room}{ellipsis}"), style);
            }
            let cut = room.rfind('\n').or_else(|| room.rfind(' ')).map_or(room.len(), |space| space + 1);
            self.rich.push(&text[..cut], style);
            self.flush();
            text = &text[cut..];
        }
        self.rich.push(text, style);
    }

    fn begin(&mut self, gap: f32) {
        self.flush();
        self.gap = self.gap.max(gap);
    }

    fn flush(&mut self) {
        let mut rich = std::mem::take(&mut self.rich);
        if rich.text.ends_with('\n') {
            rich.text.pop();
            let end = rich.text.len();
            rich.spans.iter_mut().for_each(|(range, _)| *range = range.start.min(end)..range.end.min(end));
        }
        if !rich.text.is_empty() {
            let rich = rich.with_bare_links();
            self.add(match self.heading {
                Some(level) => Kind::Heading(level, rich),
                None => Kind::Text(rich),
            });
        }
    }

    fn add(&mut self, kind: Kind) {
        let gap = std::mem::take(&mut self.gap);
        let gap = if self.blocks.is_empty() { 0.0 } else { gap };
        let lists = self.lists.len().min(DEPTH);
        let quotes = self.quotes.min(DEPTH);
        self.blocks.push(Block { kind, gap, lists, quotes, marker: self.marker.take() });
    }

    fn add_code(&mut self, language: &str, whole: &str) {
        let whole = whole.strip_suffix('\n').unwrap_or(whole);
        let mut lines = Vec::new();
        for mut line in whole.split('\n').map(|line| line.trim_end_matches('\r')) {
            while line.len() > CODE_COLUMNS {
                let (start, rest) = line.split_at(line.floor_char_boundary(CODE_COLUMNS));
                lines.push(start);
                line = rest;
            }
            lines.push(line);
        }
        let columns = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let group = self.blocks.len();
        let parts = lines.len().div_ceil(CODE_LINES);
        for (index, part) in lines.chunks(CODE_LINES).enumerate() {
            self.add(Kind::Code(Code {
                language: language.to_owned(),
                text: part.join("\n"),
                whole: (index == 0).then(|| whole.to_owned()),
                is_last: index + 1 == parts,
                group,
                columns,
            }));
        }
    }

    fn add_table(&mut self) {
        let (alignments, rows) = self.table.take().unwrap_or_default();
        let longest = |column: usize| {
            let cells = rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.text.as_str());
            cells.max_by_key(|text| text.len()).unwrap_or("").chars().take(120).collect()
        };
        let columns: Arc<[_]> = alignments.iter().enumerate().map(|(index, align)| (*align, longest(index))).collect();
        let group = self.blocks.len();
        let mut rows = rows.into_iter().peekable();
        while rows.peek().is_some() {
            let rows = rows.by_ref().take(TABLE_ROWS).collect();
            self.add(Kind::Table(Table { columns: columns.clone(), rows, group }));
        }
        self.gap = PAD;
    }

    fn finish(mut self) -> Vec<Block> {
        self.flush();
        self.blocks
    }
}
