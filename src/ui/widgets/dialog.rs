//! Modal dialogs: a title, a body that scrolls if it must, and buttons.

use egui::{Align, Context, Event, Frame, Id, Key, Layout, Margin, Modal, Modifiers, ScrollArea, Ui};

use super::{Button, State, activity_line, age, error, heading, state_mark};
use crate::base::Msg;
use crate::runtime::Activity;
use crate::t;
use crate::ui::theme::{self, CARD_RADIUS, GAP};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Not answered yet.
    Open,
    Confirmed,
    /// The button given to [`Dialog::alternative`].
    Alternative,
    /// By its button or by Escape. A click beside the dialog does not cancel, since that would lose what was typed.
    Cancelled,
}

/// Shown for as long as the caller keeps showing it. Without [`Dialog::confirm`] its only button is Close.
#[must_use = "call show"]
pub struct Dialog<'a> {
    id: Id,
    title: String,
    width: f32,
    confirm: Option<String>,
    alternative: Option<String>,
    error: Option<&'a Msg>,
    activity: Option<&'a Activity>,
    danger: bool,
    enabled: bool,
    busy: bool,
}

impl<'a> Dialog<'a> {
    pub fn new(id: &str, title: impl Into<String>) -> Self {
        Self {
            id: Id::new(("dialog", id)),
            title: title.into(),
            width: 440.0,
            confirm: None,
            alternative: None,
            error: None,
            activity: None,
            danger: false,
            enabled: true,
            busy: false,
        }
    }

    pub fn width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// The main button. Enter in a one-line input presses it too, and Ctrl+Enter anywhere.
    pub fn confirm(self, label: impl Into<String>) -> Self {
        Self { confirm: Some(label.into()), ..self }
    }

    /// A main button that destroys something, and that Enter does not press.
    pub fn danger(self, label: impl Into<String>) -> Self {
        Self { danger: true, ..self.confirm(label) }
    }

    pub fn alternative(self, label: impl Into<String>) -> Self {
        Self { alternative: Some(label.into()), ..self }
    }

    /// Whether the main button can be pressed.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Shows that the answer is being carried out, and takes no second one.
    pub fn busy(self, busy: bool) -> Self {
        Self { busy, ..self }
    }

    /// Like [`Dialog::busy`] while there is one, with its current step and a button that cancels it.
    pub fn activity(self, activity: Option<&'a Activity>) -> Self {
        Self { activity, busy: self.busy || activity.is_some(), ..self }
    }

    pub fn error(self, error: Option<&'a Msg>) -> Self {
        Self { error, ..self }
    }

    pub fn show(self, ctx: &Context, body: impl FnOnce(&mut Ui)) -> Answer {
        self.show_boxed(ctx, Box::new(body))
    }

    fn show_boxed(self, ctx: &Context, body: super::layout::Content<'_, ()>) -> Answer {
        let tokens = theme::tokens(ctx);
        let screen = ctx.content_rect();
        let frame = Frame::popup(&ctx.global_style())
            .corner_radius(CARD_RADIUS + 2.0)
            .inner_margin(Margin { right: 8, ..Margin::same(20) });
        // The scroll bar lies in the rest of the margin.
        let gutter = Margin { right: 12, ..Margin::ZERO };
        let is_new = age(ctx, self.id) == 0.0;
        let modal = Modal::new(self.id).frame(frame).backdrop_color(tokens.shadow).show(ctx, |ui| {
            ui.set_width(self.width.min(screen.width() - 64.0) + gutter.rightf());
            ui.add(egui::Label::new(heading(&self.title)).wrap());
            ui.add_space(GAP / 2.0);
            let height = screen.height() - 170.0;
            let scroll = ScrollArea::vertical().auto_shrink([false, true]).content_margin(gutter);
            let scroll = if is_new { scroll.vertical_scroll_offset(0.0) } else { scroll };
            let shown = scroll.max_height(height).min_scrolled_height(height).show(ui, body);
            // Without a line, a body that scrolls would seem to be cut off by the buttons.
            if shown.content_size.y > height + 1.0 {
                let edge = shown.inner_rect.left()..=shown.inner_rect.right() - gutter.rightf();
                ui.painter().hline(edge.clone(), shown.inner_rect.bottom(), tokens.hairline_stroke());
                if shown.state.offset.y > 0.0 {
                    ui.painter().hline(edge, shown.inner_rect.top(), tokens.hairline_stroke());
                }
            }
            let foot = |ui: &mut Ui| {
                self.error.map(|message| error(ui, message));
                if let Some(activity) = self.activity {
                    activity_line(ui, activity);
                }
                ui.add_space(GAP);
                let row = egui::vec2(ui.available_width(), tokens.row);
                let layout = Layout::right_to_left(Align::Center).with_main_wrap(true);
                ui.allocate_ui_with_layout(row, layout, |ui| self.buttons(ui)).inner
            };
            Frame::new().inner_margin(gutter).show(ui, foot).inner
        });
        // The key that opened the dialog must not answer it.
        let listening = !is_new && modal.is_top_modal && !modal.any_popup_open;
        if modal.inner != Answer::Open || !listening {
            modal.inner
        } else if ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
            Answer::Cancelled
        } else if self.confirm.is_some() && self.enabled && !self.busy && !self.danger && entered(ctx) {
            Answer::Confirmed
        } else {
            Answer::Open
        }
    }

    fn buttons(&self, ui: &mut Ui) -> Answer {
        let main =
            self.confirm.as_ref().map(|label| if self.danger { Button::danger(label) } else { Button::filled(label) });
        // An answer that is being carried out is not taken back by leaving the dialog.
        let can_cancel = main.is_some() && !self.busy;
        let cancel = Button::outlined(if can_cancel { t!("cancel") } else { t!("close") });
        let buttons = [
            (main.map(|button| button.enabled(self.enabled && !self.busy)), Answer::Confirmed),
            (self.alternative.as_ref().map(|label| Button::outlined(label).enabled(!self.busy)), Answer::Alternative),
            (Some(cancel), Answer::Cancelled),
        ];
        let mut answer = Answer::Open;
        for (button, meaning) in buttons {
            if button.is_some_and(|button| button.min_width(80.0).show(ui).clicked()) {
                answer = meaning;
            }
        }
        if self.busy && self.activity.is_none() {
            state_mark(ui, State::Running, t!("widget-working"));
        }
        answer
    }
}

/// Whether Enter was pressed with Ctrl, or with no control left in focus, as a one-line input leaves it.
fn entered(ctx: &Context) -> bool {
    let unfocused = ctx.memory(|memory| memory.focused().is_none());
    let confirms = |event: &Event| match event {
        Event::Key { key: Key::Enter, pressed: true, repeat: false, modifiers, .. } => unfocused || modifiers.command,
        _ => false,
    };
    ctx.input(|input| input.events.iter().any(confirms))
}

/// Asks before something is destroyed. `action` labels the button that does it.
pub fn confirm(ctx: &Context, title: impl Into<String>, text: impl Into<String>, action: impl Into<String>) -> Answer {
    let title = title.into();
    Dialog::new(&title, &title).danger(action).show(ctx, |ui| drop(ui.label(text.into())))
}
