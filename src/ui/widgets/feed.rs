//! A scrolling column of rows of any height that draws only those in view, and holds its place while rows change.

use std::ops::Range;

use egui::emath::GuiRounding;
use egui::text_selection::LabelSelectionState;
use egui::{Id, IdMap, Key, Modifiers, Rangef, Rect, ScrollArea, Ui, UiBuilder};

use crate::ui::theme::{COLUMN, SECTION};

/// Rows this far above the view are drawn too, so that their heights are known before they come in.
const AHEAD: f32 = 300.0;
/// How far from the view the other end of a text selection may lie.
const SELECTION_REACH: f32 = 20_000.0;

#[derive(Clone, Copy)]
struct Slot {
    key: Id,
    height: f32,
    measured: bool,
}

#[derive(Default)]
pub struct Feed {
    slots: Vec<Slot>,
    /// The row that keeps its place on screen, and how far below its top the view begins.
    anchor: usize,
    within: f32,
    following: bool,
    drawn: Range<usize>,
    view_height: f32,
}

/// The centred reading column within `space`.
pub fn column(space: Rangef) -> Rangef {
    let width = (space.span() - 2.0 * SECTION).clamp(0.0, COLUMN).floor();
    let left = (space.center() - width / 2.0).round();
    Rangef::new(left, left + width)
}

/// How far outside the view text that was drawn must go on being drawn: egui drops a selection whose ends it misses.
pub fn selection_reach(ui: &Ui) -> f32 {
    if ui.plugin::<LabelSelectionState>().lock().has_selection() { SELECTION_REACH } else { 0.0 }
}

impl Feed {
    /// Each row's key and a guess at its height. Rows that were there before keep their heights and their place.
    pub fn set_rows(&mut self, rows: impl IntoIterator<Item = (Id, f32)>) {
        let mut slots: Vec<Slot> =
            rows.into_iter().map(|(key, height)| Slot { key, height, measured: false }).collect();
        let same = self.slots.iter().zip(&slots).take_while(|(old, new)| old.key == new.key).count();
        slots[..same].copy_from_slice(&self.slots[..same]);
        let places: IdMap<usize> = (same..slots.len()).map(|index| (slots[index].key, index)).collect();
        let mut anchor = (self.anchor < same).then_some(self.anchor);
        for (index, old) in self.slots.iter().enumerate().skip(same) {
            let Some(&place) = places.get(&old.key) else { continue };
            slots[place] = *old;
            if anchor.is_none() && index >= self.anchor {
                anchor = Some(place);
                self.within -= self.slots[self.anchor..index].iter().map(|slot| slot.height).sum::<f32>();
            }
        }
        let anchor = anchor.unwrap_or(self.anchor).min(slots.len().saturating_sub(1));
        let moved = |index: usize| (index + anchor).saturating_sub(self.anchor);
        self.drawn = moved(self.drawn.start)..moved(self.drawn.end);
        self.slots = slots;
        self.anchor = anchor;
    }

    /// Brings a row to the top.
    pub fn jump(&mut self, row: usize) {
        self.anchor = row;
        self.within = 0.0;
        self.following = false;
        self.drawn = 0..0;
    }

    /// Goes to the end, and stays there as rows grow until the reader scrolls away.
    pub fn follow(&mut self) {
        self.following = true;
    }

    pub fn is_following(&self) -> bool {
        self.following
    }

    /// Lets Page Up and Page Down scroll it.
    pub fn take_page_keys(&mut self, ui: &Ui) {
        for (key, pages) in [(Key::PageUp, -1.0), (Key::PageDown, 1.0)] {
            if ui.input_mut(|input| input.consume_key(Modifiers::NONE, key)) {
                self.within += pages * (self.view_height - 2.0 * SECTION);
                self.following &= pages > 0.0;
            }
        }
    }

    /// The first row in view.
    pub fn top_row(&self) -> usize {
        self.anchor
    }

    fn top_of(&self, row: usize) -> f32 {
        self.slots.iter().take(row).map(|slot| slot.height).sum()
    }

    /// Fills the space that is left. `draw` gets a row's index.
    pub fn show(&mut self, ui: &mut Ui, id: Id, draw: impl FnMut(&mut Ui, usize)) {
        let across = column(ui.available_rect_before_wrap().x_range());
        self.show_across(ui, id, across, draw);
    }

    /// Like [`Self::show`], with rows that span `across` in place of the reading column.
    pub fn show_across(&mut self, ui: &mut Ui, id: Id, across: Rangef, mut draw: impl FnMut(&mut Ui, usize)) {
        let Some(last) = self.slots.len().checked_sub(1) else { return };
        let view = ui.available_rect_before_wrap();
        self.view_height = view.height();
        // What a click unfolds opens downwards, also at the end.
        let clicked = ui.rect_contains_pointer(view) && ui.input(|input| input.pointer.any_click());
        let pinned = self.following && !clicked;
        self.anchor = if pinned { last } else { self.anchor.min(last) };
        let top = self.top_of(self.anchor);
        let total = self.top_of(last + 1);
        let end = (total - view.height()).max(0.0);
        let offset = if pinned { end } else { (top + self.within).clamp(0.0, end) };
        self.within = offset - top;

        let area = ScrollArea::vertical().id_salt(id).auto_shrink(false).animated(false).min_scrolled_height(0.0);
        let output = area.vertical_scroll_offset(offset).show(ui, |ui| {
            let growth = self.draw_rows(ui, id, Rect::from_x_y_ranges(across, view.y_range()), pinned, &mut draw);
            ui.set_min_height(total + growth);
        });
        let scrolled = output.state.offset.y - offset + selection_pull(ui, view);
        let below = output.content_size.y - view.height() - offset - scrolled;
        self.following = match scrolled {
            ..-0.5 => below < 1.0,
            _ => pinned || below < if self.following { SECTION } else { 1.0 },
        };
        if scrolled.abs() > 0.5 {
            self.within += scrolled;
            ui.request_repaint();
        }
        self.choose_anchor();
    }

    /// Returns by how much the rows from the anchor on have grown.
    fn draw_rows(
        &mut self,
        ui: &mut Ui,
        id: Id,
        view: Rect,
        pinned: bool,
        draw: &mut dyn FnMut(&mut Ui, usize),
    ) -> f32 {
        let reach = selection_reach(ui);
        let kept = self.drawn.clone();
        let across = view.x_range();
        let margin = |row: usize, least: f32| if kept.contains(&row) { reach.max(least) } else { least };
        let mut row = self.anchor;
        let mut y = view.top() - self.within;
        let mut growth = 0.0;
        while row > 0 && y > view.top() - margin(row - 1, AHEAD) {
            row -= 1;
            y -= self.slots[row].height;
        }
        let first = row;
        while let Some(slot) = self.slots.get_mut(row)
            && y < view.bottom() + margin(row, SECTION)
        {
            let before = *slot;
            let above = row < self.anchor;
            let top = y.round_to_pixels(ui.pixels_per_point());
            let place = Rect::from_x_y_ranges(across, top..=top + view.height());
            let mut child = ui.new_child(UiBuilder::new().id(id.with(slot.key)).max_rect(place));
            if above {
                child.shrink_clip_rect(Rect::everything_above(y + before.height + 1.0));
            }
            draw(&mut child, row);
            *slot = Slot { height: child.min_rect().height(), measured: true, ..before };
            let changed = (slot.height - before.height).abs() > 0.5;
            let misplaced = if above { y + before.height > view.top() } else { pinned };
            if changed && misplaced && !before.measured {
                ui.request_discard("a row's height was a guess");
            }
            if changed {
                ui.request_repaint();
            }
            y += if above { before.height } else { slot.height };
            growth += if above { 0.0 } else { slot.height - before.height };
            row += 1;
        }
        self.drawn = first..row;
        growth
    }

    /// Makes the first row in view the anchor, unless its height is a guess and a known one is in view too.
    fn choose_anchor(&mut self) {
        while self.within < -0.5
            && self.anchor > 0
            && (self.slots[self.anchor - 1].measured
                || !self.slots[self.anchor].measured
                || -self.within > self.view_height)
        {
            self.anchor -= 1;
            self.within += self.slots[self.anchor].height;
        }
        while self.anchor + 1 < self.slots.len() && self.within >= self.slots[self.anchor].height {
            self.within -= self.slots[self.anchor].height;
            self.anchor += 1;
        }
    }
}

/// How far to scroll in this frame because a selection is being dragged past an edge of the view.
fn selection_pull(ui: &Ui, view: Rect) -> f32 {
    let selecting = selection_reach(ui) > 0.0;
    ui.input(|input| match (input.pointer.press_origin(), input.pointer.latest_pos()) {
        (Some(origin), Some(pointer)) if selecting && view.contains(origin) => {
            (pointer.y - view.y_range().clamp(pointer.y)) * 12.0 * input.stable_dt.min(0.1)
        }
        _ => 0.0,
    })
}
