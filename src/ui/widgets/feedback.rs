//! What tells the user how things stand: chips, meters, banners, errors, and empty and loading states.

use egui::{
    Align, Color32, Frame, Label, Layout, Rect, Response, RichText, Sense, Stroke, Ui, WidgetInfo, WidgetType, vec2,
};

use super::{
    Button, Content, State, age, elided, fold, glyph, heading, muted, paint_line, sides, state_label, state_mark,
    strong, wrapped_sides,
};
use crate::base::{Msg, MsgKind};
use crate::runtime::Activity;
use crate::t;
use crate::ui::theme::colour::mix;
use crate::ui::theme::{self, CARD_RADIUS, GAP, PAD, RADIUS, Tokens, icon};

/// Work that ends sooner than this many seconds shows no loading state.
const PATIENCE: f64 = 0.2;

/// Gives a control one tooltip: `text`, and below it what a word in it means.
pub fn explain(response: Response, text: String, meaning: String) -> Response {
    response.on_hover_ui(|ui| {
        ui.set_max_width(ui.spacing().tooltip_width);
        ui.label(text);
        ui.label(muted(meaning));
    })
}

/// A small tinted label, such as a status.
pub fn chip(ui: &mut Ui, text: impl Into<String>, colour: Color32) -> Response {
    let text = text.into();
    let line = elided(ui, &text, theme::caption(), colour, 220.0);
    let (rect, response) = ui.allocate_exact_size(vec2((line.size().x + PAD).ceil().max(18.0), 18.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &text));
    ui.painter().rect_filled(rect, RADIUS, theme::tokens(ui).tint(colour));
    let cut = line.elided;
    paint_line(ui, rect.center() - vec2(line.size().x / 2.0, 0.0), line);
    if cut { response.on_hover_text(text) } else { response }
}

/// A bar for how much of something is used, from 0 to 1. It turns amber at 80% and red at 95%.
pub fn meter(ui: &mut Ui, used: f32, width: f32, name: impl Into<String>) -> Response {
    let tokens = theme::tokens(ui);
    let name = name.into();
    let colour = match used {
        0.95.. => tokens.red,
        0.8.. => tokens.amber,
        _ => tokens.accent,
    };
    bar(ui, used, vec2(width, theme::ICON), colour, &name).on_hover_text(name)
}

/// A bar below a line of text, for how far something has come, from 0 to 1.
pub fn progress_bar(ui: &mut Ui, share: f32, colour: Color32, name: &str) -> Response {
    ui.add_space(GAP / 2.0 - ui.spacing().item_spacing.y);
    bar(ui, share, vec2(ui.available_width(), 6.0), colour, name)
}

fn bar(ui: &mut Ui, share: f32, size: egui::Vec2, colour: Color32, name: &str) -> Response {
    let share = share.clamp(0.0, 1.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo {
        value: Some(f64::from(share * 100.0).round()),
        ..WidgetInfo::labeled(WidgetType::ProgressIndicator, true, name)
    });
    let track = Rect::from_center_size(rect.center(), vec2(size.x, 4.0));
    ui.painter().rect_filled(track, 2.0, theme::tokens(ui).border);
    ui.painter().rect_filled(track.with_max_x(track.left() + size.x * share), 2.0, colour);
    response
}

/// Draws an icon, and `content` in a column to the right of it.
fn beside<R>(ui: &mut Ui, icon: RichText, content: impl FnOnce(&mut Ui) -> R) -> egui::InnerResponse<R> {
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), Layout::left_to_right(Align::Min), |ui| {
        ui.label(icon);
        ui.vertical(content).inner
    })
}

/// An error in a line of its own, at the place where it happened.
pub fn error(ui: &mut Ui, message: &Msg) -> Response {
    if message.kind == MsgKind::News {
        return ui.add(Label::new(muted(message.to_string())).wrap());
    }
    let red = theme::tokens(ui).red;
    let text = Label::new(RichText::new(message.to_string()).color(red)).wrap().selectable(true);
    beside(ui, glyph(icon::WARNING_CIRCLE).color(red), |ui| ui.add(text)).inner
}

/// A tinted box that says what happened, with what to do next as buttons and the details folded away.
#[must_use = "call show"]
pub struct Banner {
    icon: &'static str,
    colour: fn(&Tokens) -> Color32,
    title: Option<String>,
    text: String,
    details: Option<String>,
    /// Room at the right that the text leaves free.
    reserved: f32,
}

impl Banner {
    fn new(icon: &'static str, colour: fn(&Tokens) -> Color32, text: String) -> Self {
        Self { icon, colour, title: None, text, details: None, reserved: 0.0 }
    }

    pub fn info(text: impl Into<String>) -> Self {
        Self::new(icon::INFO, |tokens| tokens.blue, text.into())
    }

    pub fn success(text: impl Into<String>) -> Self {
        Self::new(icon::CHECK_CIRCLE, |tokens| tokens.done, text.into())
    }

    pub fn warning(text: impl Into<String>) -> Self {
        Self::new(icon::WARNING, |tokens| tokens.needs_you, text.into())
    }

    pub fn error(text: impl Into<String>) -> Self {
        Self::new(icon::WARNING_CIRCLE, |tokens| tokens.failed, text.into())
    }

    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    pub fn details(self, details: impl Into<String>) -> Self {
        Self { details: Some(details.into()), ..self }
    }

    pub fn show(self, ui: &mut Ui) {
        self.draw(ui, Box::new(|_| ()));
    }

    /// With a cross in its corner. Returns whether that was pressed.
    pub fn closable(self, ui: &mut Ui) -> bool {
        let corner = ui.cursor().min + vec2(ui.available_width() - 19.0, 19.0);
        Self { reserved: 20.0, ..self }.show(ui);
        let cross = |ui: &mut Ui| super::icon_button(ui, icon::X, t!("shell-dismiss"));
        ui.place(Rect::from_center_size(corner, egui::Vec2::splat(theme::tokens(ui).row)), cross).clicked()
    }

    /// `actions` adds a row of buttons below the text.
    pub fn show_with<R>(self, ui: &mut Ui, actions: impl FnOnce(&mut Ui) -> R) -> R {
        self.draw(ui, Box::new(|ui| ui.horizontal_wrapped(actions).inner))
    }

    fn draw<R>(self, ui: &mut Ui, end: Content<'_, R>) -> R {
        let tokens = theme::tokens(ui);
        let colour = (self.colour)(&tokens);
        let border = Stroke::new(1.0, mix(tokens.background, colour, 0.3));
        let frame = Frame::new().fill(tokens.tint(colour)).stroke(border).corner_radius(CARD_RADIUS);
        let content = |ui: &mut Ui| {
            ui.set_width(ui.available_width() - self.reserved);
            if let Some(title) = self.title {
                ui.add(Label::new(strong(title)).wrap());
                ui.add_space(GAP / 2.0 - ui.spacing().item_spacing.y);
            }
            ui.add(Label::new(&self.text).wrap().selectable(true));
            if let Some(details) = self.details {
                let details = Label::new(muted(details).font(theme::code())).wrap().selectable(true);
                fold(ui, &self.text, t!("widget-details"), |ui| ui.add(details));
            }
            end(ui)
        };
        let shown = frame.inner_margin(vec2(PAD, 10.0)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            beside(ui, glyph(self.icon).color(colour), content).inner
        });
        shown.inner
    }
}

/// A notice above the page that something waits for the user. `actions` adds from the right edge leftwards.
pub fn needs_you_strip<R>(ui: &mut Ui, text: String, actions: impl FnOnce(&mut Ui) -> R) -> R {
    let tokens = theme::tokens(ui);
    let margin = egui::Margin { left: PAD as i8, ..egui::Margin::same(4) };
    let frame = Frame::new().fill(tokens.tint(tokens.needs_you)).corner_radius(CARD_RADIUS).inner_margin(margin);
    let words = |ui: &mut Ui| {
        state_mark(ui, State::NeedsYou, t!("inbox-title"));
        ui.label(text);
    };
    frame.show(ui, |ui| wrapped_sides(ui, words, actions).1).inner
}

/// What a view shows while it has nothing: what would be here, and how to get it.
#[must_use = "call show"]
pub struct Empty {
    icon: &'static str,
    title: String,
    text: Option<String>,
}

impl Empty {
    pub fn new(icon: &'static str, title: impl Into<String>) -> Self {
        Self { icon, title: title.into(), text: None }
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    pub fn show(self, ui: &mut Ui) {
        self.show_with(ui, |_| ());
    }

    /// With one button. Returns whether it was pressed.
    pub fn action(self, ui: &mut Ui, button: Button) -> bool {
        self.show_with(ui, |ui| button.show(ui).clicked())
    }

    /// `below` adds controls, centred one under the other.
    pub fn show_with<R>(self, ui: &mut Ui, below: impl FnOnce(&mut Ui) -> R) -> R {
        self.draw(ui, Box::new(below))
    }

    fn draw<R>(self, ui: &mut Ui, below: Content<'_, R>) -> R {
        let tokens = theme::tokens(ui);
        let narrow = ui.available_width() < 360.0;
        let centred = ui.vertical_centered(|ui| {
            ui.add_space(((ui.available_height() - 200.0) * 0.4).clamp(PAD, 280.0).round());
            ui.set_max_width((ui.available_width() - 2.0 * PAD).min(420.0));
            let (rect, _) = ui.allocate_exact_size(vec2(44.0, 44.0), Sense::hover());
            ui.painter().rect(rect, PAD, tokens.card, tokens.hairline_stroke(), egui::StrokeKind::Inside);
            ui.painter().text(rect.center(), egui::Align2::CENTER_CENTER, self.icon, theme::icons(22.0), tokens.muted);
            ui.add_space(GAP / 2.0);
            ui.add(Label::new(if narrow { strong(self.title) } else { heading(self.title) }).wrap());
            if let Some(text) = self.text {
                ui.add(Label::new(muted(text).line_height(Some(18.0))).wrap());
            }
            ui.add_space(GAP / 2.0);
            below(ui)
        });
        centred.inner
    }
}

/// Whether this place has been loading for long enough to say so.
fn overdue(ui: &Ui) -> bool {
    let left = PATIENCE - age(ui, ui.next_auto_id());
    if left > 0.0 {
        ui.request_repaint_after_secs(left as f32);
    }
    left <= 0.0
}

/// An arc and a few words. Call it in every frame while waiting; it appears after 200 ms.
pub fn loading(ui: &mut Ui, text: impl Into<String>) {
    if overdue(ui) {
        state_label(ui, State::Running, text);
    } else {
        ui.allocate_space(egui::Vec2::splat(theme::ICON));
    }
}

/// What a long command is doing, with Cancel for as long as that is possible. It appears after 200 ms.
pub fn activity_line(ui: &mut Ui, activity: &Activity) {
    ui.push_id("activity", |ui| {
        if !overdue(ui) {
            return;
        }
        // Nothing wakes the window when a step ends.
        ui.request_repaint_after_secs(0.25);
        let doing = |ui: &mut Ui| {
            state_mark(ui, State::Running, t!("widget-working"));
            ui.add(Label::new(activity.doing().to_string()).truncate());
        };
        let cancel = Button::outlined(t!("cancel")).min_width(80.0).enabled(activity.can_be_cancelled());
        if sides(ui, doing, |ui| cancel.show(ui).clicked()).1 {
            activity.cancel();
        }
    });
}

/// Grey bars in the place of a list's rows. They appear after 200 ms.
pub fn placeholder_rows(ui: &mut Ui, count: usize) {
    let tokens = theme::tokens(ui);
    let visible = overdue(ui);
    for share in [0.7, 0.45, 0.6, 0.35].into_iter().cycle().take(count) {
        let (_, row) = ui.allocate_space(vec2(ui.available_width(), tokens.row));
        if visible {
            let bar = Rect::from_min_size(row.left_center() + vec2(GAP, -5.0), vec2(row.width() * share, 10.0));
            ui.painter().rect_filled(bar, RADIUS, tokens.hover);
        }
    }
}
