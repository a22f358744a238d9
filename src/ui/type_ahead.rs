//! Keeps typing behind the click or key that decides where it goes.
//!
//! A slow frame gets several events at once. egui's text field takes all the letters first and the click afterwards,
//! which puts the caret back in front of them. And a dialog that a key opens has the focus only some frames later. So
//! what is typed straight after such an event waits for those frames.

use egui::{Context, Event, Key, RawInput};

/// One for the event itself, one to lay out what it opens, and one for that to take the focus.
const FRAMES_TO_SETTLE: u8 = 3;

#[derive(Default)]
pub struct TypeAhead {
    /// The first typing that has to wait, and every event since.
    waiting: Vec<Event>,
    frames_left: u8,
}

impl TypeAhead {
    /// Call it with each frame's input, before egui sees that.
    pub fn pace(&mut self, ctx: &Context, input: &mut RawInput) {
        let mut events = std::mem::take(&mut self.waiting);
        events.append(&mut input.events);
        for event in events {
            if !self.waiting.is_empty() || (self.frames_left > 0 && is_typing(&event)) {
                self.waiting.push(event);
                continue;
            }
            if may_move_caret(&event) {
                self.frames_left = FRAMES_TO_SETTLE;
            }
            input.events.push(event);
        }
        if self.frames_left > 0 {
            self.frames_left -= 1;
            ctx.request_repaint();
        }
    }
}

fn is_typing(event: &Event) -> bool {
    matches!(
        event,
        Event::Text(_) | Event::Paste(_) | Event::Key { key: Key::Backspace | Key::Delete, pressed: true, .. }
    )
}

fn may_move_caret(event: &Event) -> bool {
    match event {
        _ if is_typing(event) => false,
        Event::PointerButton { .. } | Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. } => true,
        // Windows reports AltGr, which types letters, as Ctrl+Alt.
        Event::Key { pressed: true, modifiers, .. } => modifiers.command && !modifiers.alt,
        _ => false,
    }
}
