//! A small map of the whole picture, for as long as a card is out of view.

use egui::emath::TSTransform;
use egui::{Align2, CursorIcon, Id, Sense, Stroke, StrokeKind, Ui, Vec2, WidgetInfo, WidgetType, vec2};

use super::camera::Camera;
use super::picture::Picture;
use crate::t;
use crate::ui::theme::{self, CARD_RADIUS, GAP};
use crate::workflow::arrange::is_label;

const SIZE: Vec2 = vec2(150.0, 104.0);

/// A click or a drag on it brings that place into the middle of the view.
pub fn show(ui: &Ui, id: Id, camera: &mut Camera, picture: &Picture) {
    let view = camera.to_screen.inverse() * camera.rect;
    let is_cut = picture.shown().any(|(_, card)| !card.folds && !view.contains_rect(card.rect));
    let has_room = camera.rect.width() > 2.0 * SIZE.x && camera.rect.height() > 2.0 * SIZE.y;
    // It stays under the pointer that drags on it, also once all is in view.
    if !(is_cut || ui.is_being_dragged(id)) || !has_room {
        return;
    }
    let frame = Align2::RIGHT_BOTTOM.align_size_within_rect(SIZE, camera.rect.shrink(GAP));
    let scale = (frame.shrink(GAP).size() / picture.bounds.size()).min_elem().min(0.2);
    let to_map = TSTransform::new(frame.center() - picture.bounds.center() * scale, scale);

    let response = ui.interact(frame, id, Sense::CLICK | Sense::DRAG).on_hover_cursor(CursorIcon::PointingHand);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, t!("canvas-minimap")));
    if let Some(pointer) = response.interact_pointer_pos() {
        let wanted = to_map.inverse() * frame.clamp(pointer);
        camera.pan(camera.rect.center() - camera.to_screen * wanted);
        ui.request_repaint();
    }

    let tokens = theme::tokens(ui);
    ui.painter().rect(frame, CARD_RADIUS, tokens.popup, Stroke::new(1.0, tokens.border), StrokeKind::Inside);
    let painter = ui.painter().with_clip_rect(frame.shrink(2.0));
    for (node, card) in picture.shown() {
        let colour = if is_label(picture.graph.kind(node)) { tokens.hairline } else { tokens.outline };
        painter.rect_filled((to_map * card.rect).expand(0.3), 1.0, colour);
    }
    painter.rect(
        to_map * view,
        2.0,
        tokens.accent.gamma_multiply(0.1),
        Stroke::new(1.0, tokens.accent),
        StrokeKind::Inside,
    );
}
