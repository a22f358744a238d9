//! The list that opens above a text field while a file, a skill or a command is being typed.

use egui::{Key, Modifiers, Ui};

use crate::ui::theme::GAP;
use crate::ui::widgets::{Row, card_frame};

#[derive(Clone, Copy, PartialEq)]
pub enum Pressed {
    Nothing,
    Escape,
    Enter,
    Tab,
}

/// Takes the list's keys away from the field. Up and Down move the cursor through `count` rows.
pub fn take_keys(ui: &Ui, cursor: &mut usize, count: usize) -> Pressed {
    let key = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
    if key(Key::Escape) {
        ui.request_repaint();
        return Pressed::Escape;
    }
    if count == 0 {
        return Pressed::Nothing;
    }
    if key(Key::ArrowDown) {
        *cursor += 1;
    }
    if key(Key::ArrowUp) {
        *cursor += count - 1;
    }
    *cursor %= count;
    if key(Key::Enter) {
        Pressed::Enter
    } else if key(Key::Tab) {
        Pressed::Tab
    } else {
        Pressed::Nothing
    }
}

/// Gives the place of the row that was clicked. `nothing` is drawn instead of no rows.
pub fn list(ui: &mut Ui, rows: Vec<Row>, cursor: usize, nothing: impl FnOnce(&mut Ui)) -> Option<usize> {
    let mut clicked = None;
    card_frame(ui).inner_margin(GAP / 2.0).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.spacing_mut().item_spacing.y = 0.0;
        if rows.is_empty() {
            ui.horizontal(|ui| {
                ui.add_space(GAP);
                nothing(ui);
            });
        }
        for (place, row) in rows.into_iter().enumerate() {
            if row.selected(place == cursor).show(ui).clicked() {
                clicked = Some(place);
            }
        }
    });
    clicked
}
