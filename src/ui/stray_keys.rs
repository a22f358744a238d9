//! Keeps typing from pressing controls.
//!
//! Tab takes the focus out of most text fields. Someone who meant it as a character goes on typing, and their next
//! space or new line would press whatever has the focus now, which may start a run. So these keys are held back until
//! the user does something that is no typing.

use egui::{Align2, Area, Context, Event, Frame, Id, Key, KeyboardShortcut, Modifiers, Order, Response, vec2};

use super::theme::GAP;
use super::widgets::{is_dialog_open, key_names};
use crate::t;

/// What Tab and Enter mean in a text field.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum FieldKind {
    /// Enter confirms.
    #[default]
    OneLine,
    /// Enter is part of the typing.
    Lines,
    /// Tab is part of the typing too, and stays in the field.
    KeepsTab,
}

impl FieldKind {
    /// Says what kind of field this is. One that never does counts as [`FieldKind::OneLine`].
    pub fn declare(self, field: &Response) {
        if field.has_focus() {
            field.ctx.data_mut(|data| data.insert_temp(field.id, self));
        }
    }

    fn in_focus(ctx: &Context) -> Option<Self> {
        if !ctx.text_edit_focused() {
            return None;
        }
        let field = ctx.memory(|memory| memory.focused())?;
        Some(ctx.data(|data| data.get_temp(field)).unwrap_or_default())
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum HeldBack {
    #[default]
    Nothing,
    Space,
    SpaceAndEnter,
}

#[derive(Default)]
pub struct StrayKeys {
    held_back: HeldBack,
    /// The control that a key was kept from. It shows which key presses it.
    spared: Option<Id>,
}

impl StrayKeys {
    /// Takes the stray keys out of this frame's input. Call it before anything is drawn.
    pub fn filter(&mut self, ctx: &Context) {
        let field = FieldKind::in_focus(ctx);
        let in_dialog = is_dialog_open(ctx);
        if field.is_some() {
            self.held_back = HeldBack::Nothing;
        }
        for event in ctx.input(|input| input.events.clone()) {
            self.follow(&event, field, in_dialog);
        }
        // egui gives a control all the keys of the frame in which it gets the focus, also those from before the Tab.
        let is_stray = |event: &Event| match event {
            Event::Key { key: Key::Space, .. } => self.held_back != HeldBack::Nothing,
            Event::Key { key: Key::Enter, modifiers, .. } => {
                self.held_back == HeldBack::SpaceAndEnter && !modifiers.command
            }
            _ => false,
        };
        let removed = ctx.input_mut(|input| {
            let strays: Vec<Event> = input.events.extract_if(.., |event| is_stray(event)).collect();
            strays.iter().any(|event| matches!(event, Event::Key { pressed: true, .. }))
        });
        let focused = ctx.memory(|memory| memory.focused());
        if removed {
            self.spared = if field.is_none() { focused } else { None };
        } else if self.spared != focused || self.held_back == HeldBack::Nothing {
            self.spared = None;
        }
    }

    fn follow(&mut self, event: &Event, field: Option<FieldKind>, in_dialog: bool) {
        let has_left = self.held_back != HeldBack::Nothing;
        match event {
            Event::Key { key: Key::Tab, pressed: true, modifiers, .. } if !modifiers.command && !modifiers.alt => {
                match field {
                    // The field keeps Tab only from its second frame in focus on.
                    Some(FieldKind::KeepsTab) => self.held_back = HeldBack::Space,
                    // Nobody types Shift+Tab for a character, so an Enter after it is meant.
                    _ if modifiers.shift && (has_left || field.is_some()) => self.held_back = HeldBack::Space,
                    // In this field Enter would have confirmed the dialog anyway.
                    Some(FieldKind::OneLine) if in_dialog && !has_left => self.held_back = HeldBack::Space,
                    Some(FieldKind::OneLine | FieldKind::Lines) => self.held_back = HeldBack::SpaceAndEnter,
                    None => {}
                }
            }
            Event::Text(text) if has_left && text != " " && field != Some(FieldKind::KeepsTab) => {
                self.held_back = HeldBack::SpaceAndEnter;
            }
            Event::Key { key: Key::Escape, pressed: true, .. } | Event::PointerButton { pressed: true, .. } => {
                self.held_back = HeldBack::Nothing;
            }
            Event::Key { key: Key::Enter, pressed: true, modifiers, .. } if modifiers.command => {
                self.held_back = HeldBack::Nothing;
            }
            _ => {}
        }
    }

    /// Says how to press the control that a key was kept from.
    pub fn explain(&self, ctx: &Context) {
        let Some(control) = self.spared.and_then(|id| ctx.read_response(id)) else { return };
        let modifiers = if self.held_back == HeldBack::Space { Modifiers::NONE } else { Modifiers::COMMAND };
        let keys = key_names(ctx, KeyboardShortcut::new(modifiers, Key::Enter));
        let to_screen = ctx.layer_transform_to_global(control.layer_id).unwrap_or_default();
        let place = (to_screen * control.rect).center_bottom() + vec2(0.0, GAP / 2.0);
        let area = Area::new(Id::new("stray key")).order(Order::Tooltip).interactable(false);
        area.pivot(Align2::CENTER_TOP).fixed_pos(place).show(ctx, |ui| {
            let label = egui::Label::new(t!("widget-stray-key", keys = keys)).extend();
            Frame::popup(ui.style()).show(ui, |ui| ui.add(label));
        });
    }
}
