//! A scrolling view of a Markdown document of any length, with jumps to its sections.

use std::sync::{Arc, mpsc};

use egui::{Context, Id, Ui};

use super::blocks;
use super::highlight::Colours;
use super::model::{Block, Kind};
use super::parse;
use crate::base::text::excerpt;
use crate::runtime::random_id;
use crate::ui::theme::{COLUMN, PAD, SECTION};
use crate::ui::widgets::{Feed, placeholder_rows};

/// How many bytes of a longer document are shown while the rest is parsed.
const HEAD: usize = 30_000;

pub struct Section {
    /// 1 to 6.
    pub level: u8,
    pub title: String,
    block: usize,
}

pub struct Reader {
    id: Id,
    parsing: mpsc::Receiver<Parsed>,
    parsed: Parsed,
    feed: Feed,
}

#[derive(Default)]
struct Parsed {
    blocks: Vec<(Block, Colours)>,
    sections: Vec<Section>,
    heights: Vec<f32>,
}

impl Parsed {
    fn of(text: &str) -> Self {
        let blocks = parse::markdown(text, " ");
        let heights = blocks.iter().map(|block| block.guess_height(COLUMN)).collect();
        let sections = blocks.iter().enumerate().filter_map(|(index, block)| match &block.kind {
            Kind::Heading(level, rich) => {
                Some(Section { level: *level, title: excerpt(&rich.text, 200), block: index })
            }
            _ => None,
        });
        let sections = sections.collect();
        Self { blocks: blocks.into_iter().map(|block| (block, Colours::default())).collect(), sections, heights }
    }
}

impl Reader {
    /// Parses the text beside the window.
    pub fn new(ctx: &Context, text: impl Into<Arc<str>>) -> Self {
        let (sender, receiver) = mpsc::channel();
        let text = text.into();
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            if text.len() > HEAD {
                let head = Parsed::of(&text[..text.floor_char_boundary(HEAD)]);
                sender.send(Parsed { sections: Vec::new(), ..head }).ok();
                ctx.request_repaint();
            }
            sender.send(Parsed::of(&text)).ok();
            ctx.request_repaint();
        });
        Self { id: Id::new(random_id()), parsing: receiver, parsed: Parsed::default(), feed: Feed::default() }
    }

    /// The headings. Empty until the whole document has been parsed and shown.
    pub fn sections(&self) -> &[Section] {
        &self.parsed.sections
    }

    pub fn jump(&mut self, section: usize) {
        if let Some(section) = self.parsed.sections.get(section) {
            self.feed.jump(section.block);
        }
    }

    /// The section at the top of the view.
    pub fn current(&self) -> Option<usize> {
        self.parsed.sections.partition_point(|section| section.block <= self.feed.top_row()).checked_sub(1)
    }

    /// Fills the space that is left. Page Up and Page Down scroll it.
    pub fn show(&mut self, ui: &mut Ui) {
        match self.parsing.try_recv() {
            Ok(parsed) => {
                self.feed.set_rows(parsed.heights.iter().enumerate().map(|(index, height)| (Id::new(index), *height)));
                self.parsed = parsed;
                ui.request_repaint();
            }
            Err(mpsc::TryRecvError::Empty) if self.parsed.blocks.is_empty() => return placeholder_rows(ui, 6),
            Err(_) => {}
        }
        let blocks = &mut self.parsed.blocks;
        let feed = &mut self.feed;
        feed.take_page_keys(ui);
        let count = blocks.len();
        feed.show(ui, self.id, |ui, index| {
            let (block, colours) = &mut blocks[index];
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.add_space(if index == 0 { PAD } else { 0.0 });
            ui.scope(|ui| blocks::show(ui, self.id, block, colours));
            ui.add_space(if index + 1 == count { SECTION } else { 0.0 });
        });
    }
}
