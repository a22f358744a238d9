//! The menu that a right click opens in a text field.

use egui::text::{CCursor, CCursorRange};
use egui::{PointerButton, Response, TextEdit, ViewportCommand};

use super::theme::icon;
use super::widgets::{MenuItem, context_menu};
use crate::t;

enum Choice {
    Clipboard(ViewportCommand),
    SelectAll,
}

/// Call it in every frame, after the field was drawn. `length` counts the characters of its text.
pub fn text_menu(field: &Response, length: usize) {
    let ctx = &field.ctx;
    let mut state = TextEdit::load_state(ctx, field.id).unwrap_or_default();
    // egui moves the cursor at a press of any button, so the selection from before the right click is kept here.
    let memory = field.id.with("selection");
    let kept = ctx.data(|data| data.get_temp::<Option<CCursorRange>>(memory)).flatten();
    let mut selection = kept.filter(|range| !range.is_empty());
    let has_selection = selection.is_some();

    let shown = context_menu(field, |ui| {
        let items = [
            (icon::SCISSORS, t!("text-cut"), has_selection, Choice::Clipboard(ViewportCommand::RequestCut)),
            (icon::COPY, t!("copy"), has_selection, Choice::Clipboard(ViewportCommand::RequestCopy)),
            (icon::CLIPBOARD_TEXT, t!("text-paste"), true, Choice::Clipboard(ViewportCommand::RequestPaste)),
            (icon::SELECTION_ALL, t!("canvas-select-all"), length > 0, Choice::SelectAll),
        ];
        let mut chosen = None;
        for (icon, label, enabled, choice) in items {
            if MenuItem::new(label).icon(icon).enabled(enabled).show(ui).clicked() {
                chosen = Some(choice);
            }
        }
        chosen
    });
    let is_opening = field.contains_pointer() && ctx.input(|input| input.pointer.button_down(PointerButton::Secondary));
    if shown.is_none() && !is_opening {
        let current = if field.has_focus() { state.cursor.char_range() } else { None };
        ctx.data_mut(|data| data.insert_temp(memory, current));
        return;
    }
    if let Some(choice) = shown.flatten() {
        field.request_focus();
        match choice {
            Choice::Clipboard(command) => ctx.send_viewport_cmd(command),
            Choice::SelectAll => selection = Some(CCursorRange::two(CCursor::new(0_usize), CCursor::new(length))),
        }
    }
    if selection.is_some() {
        state.cursor.set_char_range(selection);
        state.store(ctx, field.id);
    }
}
