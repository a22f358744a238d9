//! Keeps typing behind the click or key that decides where it goes.
//!
//! A slow frame gets several events at once. egui's text field takes all the letters first and the click afterwards,
//! which puts the caret back in front of them. And a dialog that a key opens has the focus only some frames later. So
//! what is typed straight after such an event waits for those frames. Likewise an Enter waits one frame for the typing
//! before it, without which a dialog would not take it.

use egui::{Context, Event, Key, RawInput};

/// One for the event itself, one to lay out what it opens, and one for that to take the focus.
const FRAMES_TO_SETTLE: u8 = 3;

#[derive(Default)]
pub struct TypeAhead {
    /// The first event that has to wait, and every event since.
    waiting: Vec<Event>,
    frames_left: u8,
}

impl TypeAhead {
    /// Call it with each frame's input, before egui sees that.
    pub fn pace(&mut self, ctx: &Context, input: &mut RawInput) {
        let mut events = std::mem::take(&mut self.waiting);
        events.append(&mut input.events);
        let mut events = events.into_iter().peekable();
        let mut has_typed = false;
        while let Some(event) = events.next() {
            let is_typing = is_typing(&event, events.peek());
            let is_early = if is_typing { self.frames_left > 0 } else { has_typed && is_enter(&event) };
            if is_early {
                self.waiting.push(event);
                self.waiting.extend(events);
                ctx.request_repaint();
                break;
            }
            has_typed |= is_typing;
            if !is_typing && may_move_caret(&event) {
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

/// A letter comes as its key and then its text. The key alone would be a shortcut of the canvas or the backlog.
fn is_typing(event: &Event, next: Option<&Event>) -> bool {
    match event {
        Event::Text(_) | Event::Paste(_) => true,
        Event::Key { key: Key::Backspace | Key::Delete, pressed: true, .. } => true,
        // Windows reports AltGr, which types letters, as Ctrl+Alt.
        Event::Key { pressed: true, modifiers, .. } if !is_enter(event) && (!modifiers.command || modifiers.alt) => {
            matches!(next, Some(Event::Text(_)))
        }
        _ => false,
    }
}

fn is_enter(event: &Event) -> bool {
    matches!(event, Event::Key { key: Key::Enter, pressed: true, .. })
}

fn may_move_caret(event: &Event) -> bool {
    match event {
        Event::PointerButton { .. } | Event::Key { key: Key::Enter | Key::Escape, pressed: true, .. } => true,
        Event::Key { pressed: true, modifiers, .. } => modifiers.command,
        _ => false,
    }
}
