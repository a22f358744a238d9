//! The one row that every list is made of. It owns height, hover and selection.

use egui::{Align, Color32, Layout, Response, Sense, Ui, UiBuilder, WidgetInfo, WidgetType, pos2, vec2};

use super::{Content, State, elided, focus_ring, paint_icon, paint_line, paint_mark};
use crate::ui::identity::Identity;
use crate::ui::theme::{self, GAP, ICON, RADIUS};

enum Lead {
    Icon(&'static str, Option<Color32>),
    Mark(State),
    Agent(Identity),
}

#[must_use = "call show"]
pub struct Row {
    title: String,
    subtitle: Option<String>,
    detail: Option<String>,
    lead: Option<Lead>,
    selected: bool,
    dimmed: bool,
    sense: Sense,
}

impl Row {
    /// `title` is also the accessible name.
    pub fn new(title: impl Into<String>) -> Self {
        let title = title.into();
        Self { title, subtitle: None, detail: None, lead: None, selected: false, dimmed: false, sense: Sense::click() }
    }

    /// The height of a row, for lists that draw only what is visible.
    pub fn height(ui: &Ui, with_subtitle: bool) -> f32 {
        theme::tokens(ui).row + if with_subtitle { 16.0 } else { 0.0 }
    }

    /// Whether a row of this width shows only its icon, and its words on hover.
    pub fn is_slim(width: f32) -> bool {
        width < 64.0
    }

    pub fn subtitle(self, text: impl Into<String>) -> Self {
        Self { subtitle: Some(text.into()), ..self }
    }

    /// A few muted words at the right edge, such as a time.
    pub fn detail(self, text: impl Into<String>) -> Self {
        Self { detail: Some(text.into()), ..self }
    }

    pub fn icon(self, icon: &'static str) -> Self {
        Self { lead: Some(Lead::Icon(icon, None)), ..self }
    }

    pub fn coloured_icon(self, icon: &'static str, colour: Color32) -> Self {
        Self { lead: Some(Lead::Icon(icon, Some(colour))), ..self }
    }

    pub fn mark(self, state: State) -> Self {
        Self { lead: Some(Lead::Mark(state)), ..self }
    }

    pub fn agent(self, identity: Identity) -> Self {
        Self { lead: Some(Lead::Agent(identity)), ..self }
    }

    pub fn selected(self, selected: bool) -> Self {
        Self { selected, ..self }
    }

    pub fn dimmed(self, dimmed: bool) -> Self {
        Self { dimmed, ..self }
    }

    /// Clicks, unless set otherwise.
    pub fn sense(self, sense: Sense) -> Self {
        Self { sense, ..self }
    }

    pub fn show(self, ui: &mut Ui) -> Response {
        self.show_with(ui, |_| {})
    }

    /// `trailing` adds controls from the right edge leftwards.
    pub fn show_with(self, ui: &mut Ui, trailing: impl FnOnce(&mut Ui)) -> Response {
        self.draw(ui, Box::new(trailing))
    }

    fn draw(self, ui: &mut Ui, trailing: Content<'_, ()>) -> Response {
        let tokens = theme::tokens(ui);
        let size = vec2(ui.available_width(), Self::height(ui, self.subtitle.is_some()));
        let (rect, response) = ui.allocate_exact_size(size, self.sense);
        response.widget_info(|| WidgetInfo::selected(WidgetType::Button, ui.is_enabled(), self.selected, &self.title));
        if self.selected {
            ui.painter().rect_filled(rect, RADIUS, tokens.selection);
        } else if self.sense.interactive() && response.contains_pointer() && ui.is_enabled() {
            ui.painter().rect_filled(rect, RADIUS, tokens.hover);
        }
        focus_ring(ui, &response, RADIUS);

        let inner = rect.shrink2(vec2(GAP, 0.0));
        let place = inner.with_max_x(rect.right() - GAP / 2.0);
        let mut end = ui.new_child(UiBuilder::new().max_rect(place).layout(Layout::right_to_left(Align::Center)));
        end.spacing_mut().item_spacing.x = GAP / 2.0;
        trailing(&mut end);
        if !ui.is_rect_visible(rect) {
            return response;
        }

        let mut left = inner.left();
        let mut right = end.cursor().right().min(inner.right());
        let is_slim = Self::is_slim(rect.width());
        let centre = if is_slim { rect.center() } else { pos2(left + ICON / 2.0, rect.center().y) };
        match self.lead {
            Some(Lead::Icon(icon, colour)) => {
                paint_icon(
                    ui,
                    centre,
                    icon,
                    colour.unwrap_or(if self.selected { tokens.accent } else { tokens.muted }),
                );
            }
            Some(Lead::Mark(state)) => paint_mark(ui, centre, state),
            Some(Lead::Agent(identity)) => {
                let side = if self.subtitle.is_some() { 28.0 } else { 20.0 };
                identity.paint(ui, if is_slim { centre } else { pos2(left + side / 2.0, centre.y) }, side);
                left += side - ICON;
            }
            None => left -= ICON + GAP,
        }
        if is_slim {
            return explain(response, self.title, self.subtitle);
        }
        left += ICON + GAP;
        let title_y = rect.center().y - if self.subtitle.is_some() { 8.0 } else { 0.0 };
        let subtitle =
            self.subtitle.as_ref().map(|text| elided(ui, text, theme::caption(), tokens.muted, right - left));
        if let Some(detail) = &self.detail {
            let detail = elided(ui, detail, theme::caption(), tokens.muted, (right - left) / 2.0);
            right -= detail.size().x;
            paint_line(ui, pos2(right, title_y), detail);
            right -= GAP;
        }
        let colour = if self.dimmed { tokens.muted } else { tokens.text };
        let title = elided(ui, &self.title, theme::body(), colour, right - left);
        let cut = title.elided || subtitle.as_ref().is_some_and(|subtitle| subtitle.elided);
        paint_line(ui, pos2(left, title_y), title);
        if let Some(subtitle) = subtitle {
            paint_line(ui, pos2(left, title_y + 16.0), subtitle);
        }
        if cut { explain(response, self.title, self.subtitle) } else { response }
    }
}

/// Shows on hover what the row had no room for.
fn explain(row: Response, title: String, subtitle: Option<String>) -> Response {
    row.on_hover_ui(|ui| {
        ui.set_max_width(ui.spacing().tooltip_width);
        ui.label(title);
        if let Some(subtitle) = subtitle {
            ui.label(super::muted(subtitle));
        }
    })
}
