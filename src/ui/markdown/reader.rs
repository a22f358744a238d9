//! A scrolling view of a Markdown document of any length, with jumps to its sections.

use std::sync::{Arc, mpsc};

use egui::{Context, Id, Ui};

use super::blocks;
use super::highlight::Colours;
use super::parse::{self, Block, Kind};
use crate::model::text::excerpt;
use crate::runtime::random_id;
use crate::ui::theme::{COLUMN, PAD, SECTION};
use crate::ui::widgets::{Feed, placeholder_rows};

pub struct Section {
    /// 1 to 6.
    pub level: u8,
    pub title: String,
    block: usize,
}

pub struct Reader {
    id: Id,
    parsing: Option<mpsc::Receiver<Parsed>>,
    parsed: Parsed,
}

#[derive(Default)]
struct Parsed {
    blocks: Vec<(Block, Colours)>,
    sections: Vec<Section>,
    feed: Feed,
}

impl Parsed {
    fn of(text: &str) -> Self {
        let (blocks, mut feed) = (parse::markdown(text, " "), Feed::default());
        feed.set_rows(blocks.iter().enumerate().map(|(index, block)| (Id::new(index), block.guess_height(COLUMN))));
        let sections = blocks.iter().enumerate().filter_map(|(index, block)| match &block.kind {
            Kind::Heading(level, rich) => {
                Some(Section { level: *level, title: excerpt(&rich.text, 200), block: index })
            }
            _ => None,
        });
        let sections = sections.collect();
        Self { blocks: blocks.into_iter().map(|block| (block, Colours::default())).collect(), sections, feed }
    }
}

impl Reader {
    /// Parses the text beside the window.
    pub fn new(ctx: &Context, text: impl Into<Arc<str>>) -> Self {
        let ((sender, receiver), text, ctx) = (mpsc::channel(), text.into(), ctx.clone());
        std::thread::spawn(move || {
            sender.send(Parsed::of(&text)).ok();
            ctx.request_repaint();
        });
        Self { id: Id::new(random_id()), parsing: Some(receiver), parsed: Parsed::default() }
    }

    /// The headings. Empty until the document has been shown.
    pub fn sections(&self) -> &[Section] {
        &self.parsed.sections
    }

    pub fn jump(&mut self, section: usize) {
        if let Some(section) = self.parsed.sections.get(section) {
            self.parsed.feed.jump(section.block);
        }
    }

    /// The section at the top of the view.
    pub fn current(&self) -> Option<usize> {
        self.parsed.sections.partition_point(|section| section.block <= self.parsed.feed.top_row()).checked_sub(1)
    }

    /// Fills the space that is left. Page Up and Page Down scroll it.
    pub fn show(&mut self, ui: &mut Ui) {
        match self.parsing.as_ref().map(mpsc::Receiver::try_recv) {
            Some(Ok(parsed)) => {
                (self.parsed, self.parsing) = (parsed, None);
                ui.request_repaint();
            }
            Some(Err(_)) => return placeholder_rows(ui, 6),
            None => {}
        }
        let Parsed { blocks, feed, .. } = &mut self.parsed;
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
