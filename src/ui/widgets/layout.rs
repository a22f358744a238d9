//! Pages, cards, sections and other ways to arrange controls.

use egui::{Align, Frame, InnerResponse, Layout, Rect, Response, ScrollArea, Sense, Sides, Ui, UiBuilder};
use egui::{WidgetInfo, WidgetType, pos2, vec2};

use super::{elided, focus_ring, heading, paint_line, strong};
use crate::ui::theme::{self, CARD_RADIUS, COLUMN, GAP, ICON, PAD, RADIUS, SECTION, TAB_HEIGHT, icon};

/// What a container shows. Boxed, so that the container is not compiled again for each place that uses it.
pub type Content<'a, R> = Box<dyn FnOnce(&mut Ui) -> R + 'a>;

/// A scrolling, centred column for forms and reading.
pub fn page<R>(ui: &mut Ui, id: impl egui::AsIdSalt, content: impl FnOnce(&mut Ui) -> R) -> R {
    show_page(ui, ScrollArea::vertical().id_salt(id), Box::new(content))
}

fn show_page<R>(ui: &mut Ui, area: ScrollArea, content: Content<'_, R>) -> R {
    let scroll = area.auto_shrink(false).show(ui, |ui| {
        let space = ui.available_rect_before_wrap();
        let width = (space.width() - 2.0 * SECTION).clamp(0.0, COLUMN);
        let corner = pos2((space.center().x - width / 2.0).round(), space.top() + SECTION);
        let column = Rect::from_min_size(corner, vec2(width, (space.height() - 2.0 * SECTION).max(0.0)));
        let inner = ui.scope_builder(UiBuilder::new().max_rect(column).layout(Layout::top_down(Align::Min)), content);
        ui.add_space(SECTION - GAP);
        inner.inner
    });
    scroll.inner
}

pub fn card_frame(ui: &Ui) -> Frame {
    let tokens = theme::tokens(ui);
    Frame::new().fill(tokens.sheet).stroke(tokens.hairline_stroke()).corner_radius(CARD_RADIUS).inner_margin(PAD)
}

/// A bordered surface as wide as the space it is in.
pub fn card<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> InnerResponse<R> {
    show_card(ui, Box::new(content))
}

fn show_card<R>(ui: &mut Ui, content: Content<'_, R>) -> InnerResponse<R> {
    card_frame(ui).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.vertical(content).inner
    })
}

/// A heading, set off from what comes before it.
pub fn section(ui: &mut Ui, title: impl Into<String>) -> Response {
    if ui.cursor().top() > ui.max_rect().top() + 1.0 {
        ui.add_space(SECTION - GAP);
    }
    ui.label(heading(title))
}

/// A hairline across the available width.
pub fn divider(ui: &mut Ui) {
    ui.add(egui::Separator::default().horizontal().spacing(1.0));
}

/// One line with two ends. `right` adds from the right edge leftwards, and text in `left` is elided to fit the rest.
pub fn sides<L, R>(ui: &mut Ui, left: impl FnOnce(&mut Ui) -> L, right: impl FnOnce(&mut Ui) -> R) -> (L, R) {
    sides_with(ui, Sides::new().shrink_left().truncate(), left, right)
}

/// Like [`sides`], with other options. Use it instead of `Sides::show`, which is compiled anew for each caller.
pub fn sides_with<L, R>(
    ui: &mut Ui,
    options: Sides,
    left: impl FnOnce(&mut Ui) -> L,
    right: impl FnOnce(&mut Ui) -> R,
) -> (L, R) {
    let mut left_result = None;
    let mut right_result = None;
    let left: Content<'_, ()> = Box::new(|ui| left_result = Some(left(ui)));
    let right: Content<'_, ()> = Box::new(|ui| right_result = Some(right(ui)));
    options.show(ui, left, right);
    left_result.zip(right_result).expect("egui shows both sides")
}

/// Like [`sides`], for a sentence that has to be read to its end.
pub fn wrapped_sides<L, R>(ui: &mut Ui, left: impl FnOnce(&mut Ui) -> L, right: impl FnOnce(&mut Ui) -> R) -> (L, R) {
    sides_with(ui, Sides::new().shrink_left().wrap(), left, right)
}

/// The top line of a side pane, as high as the tabs beside it. `actions` adds from the right edge leftwards.
pub fn pane_header<R>(ui: &mut Ui, title: impl Into<String>, actions: impl FnOnce(&mut Ui) -> R) -> R {
    let title = |ui: &mut Ui| {
        ui.add_space(GAP);
        ui.label(strong(title));
    };
    let actions = |ui: &mut Ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        actions(ui)
    };
    sides_with(ui, Sides::new().height(TAB_HEIGHT).shrink_left().truncate(), title, actions).1
}

/// The heading of a list in a column of several. `actions` adds from the right edge leftwards.
pub fn list_header<R>(ui: &mut Ui, title: impl Into<String>, actions: impl FnOnce(&mut Ui) -> R) -> R {
    let spacing = ui.spacing().item_spacing.y;
    ui.add_space(GAP - spacing);
    let result = pane_header(ui, title, actions);
    ui.add_space(-spacing);
    result
}

/// A muted line that opens to show `content`. Closed at first.
pub fn fold<R>(
    ui: &mut Ui,
    id: impl egui::AsIdSalt,
    title: impl Into<String>,
    content: impl FnOnce(&mut Ui) -> R,
) -> Option<R> {
    let id = ui.make_persistent_id(id);
    fold_line(ui, id, &title.into()).then(|| content(ui))
}

/// Returns whether the fold is open.
fn fold_line(ui: &mut Ui, id: egui::Id, title: &str) -> bool {
    let tokens = theme::tokens(ui);
    let text = elided(ui, title, theme::body(), tokens.muted, ui.available_width() - ICON - GAP);
    let (rect, response) = ui.allocate_exact_size(vec2(ICON + GAP + text.size().x, theme::LINE), Sense::click());
    let open = ui.data(|data| data.get_temp(id)).unwrap_or(false) ^ response.clicked();
    ui.data_mut(|data| data.insert_temp(id, open));
    response.widget_info(|| WidgetInfo::selected(WidgetType::CollapsingHeader, true, open, title));
    let caret = if open { icon::CARET_DOWN } else { icon::CARET_RIGHT };
    let colour = if response.hovered() { tokens.text } else { tokens.muted };
    let centre = rect.left_center() + vec2(ICON / 2.0, 0.0);
    ui.painter().text(centre, egui::Align2::CENTER_CENTER, caret, theme::icons(12.0), colour);
    paint_line(ui, rect.left_center() + vec2(ICON + 2.0, 0.0), text);
    focus_ring(ui, &response, RADIUS);
    open
}
