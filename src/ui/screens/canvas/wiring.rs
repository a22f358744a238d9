//! Drawing a wire: by dragging from a pin to a card, or by clicking one pin and then another.

use egui::{CursorIcon, Id, PopupAnchor, Pos2, Stroke, StrokeKind, Tooltip, Ui};

use super::Sheet;
use super::paint::{Pen, wire_colour};
use super::picture::Pin;
use super::route::{Port, curve};
use super::tools::{Spot, wire_between};
use crate::base::{Msg, NodeId};
use crate::t;
use crate::ui::theme::CARD_RADIUS;
use crate::ui::widgets::{error, muted};
use crate::workflow::Wire;
use crate::workflow::validate::refusal;

/// How near a card the pointer has to be for the wire to go there.
const REACH: f32 = 14.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Begun {
    ByDrag,
    ByClick,
}

/// A wire that has one end.
pub struct LooseWire {
    pub node: NodeId,
    pub pin: Pin,
    pub start: Port,
    pub begun: Begun,
    /// The last wire that was offered, with the reason if it is refused.
    pub tried: Option<(Wire, Option<Msg>)>,
}

impl Sheet {
    /// Shows the wire up to the pointer, and connects it when the button is let go.
    pub(super) fn lead_wire(&mut self, ui: &Ui, pen: &Pen, loose: &mut LooseWire, pointer: Pos2) {
        let graph = self.picture.graph.clone();
        let Some(node) = graph.index_of(&loose.node) else { return };
        let has_left = pointer.distance(loose.start.at) > 30.0;
        let on_screen = self.camera.to_screen * pointer;
        let is_inside = self.camera.rect.contains(on_screen);
        // A wire goes to the card under the pointer, and from an input to that card's nearest output.
        let target = self.picture.node_at(pointer, REACH).filter(|other| is_inside && (*other != node || has_left));
        let target = target.map(|other| {
            let output = self.picture.output_near(other, pointer);
            let wire = wire_between(&graph, (&loose.node, loose.pin), &graph.nodes[other].id, output);
            if loose.tried.as_ref().is_none_or(|(last, _)| *last != wire) {
                loose.tried = Some((wire.clone(), refusal(&graph, &wire)));
            }
            (other, if loose.pin == Pin::In { Pin::Out(output) } else { Pin::In })
        });
        loose.tried.take_if(|_| target.is_none());
        let refused = loose.tried.as_ref().and_then(|(_, refused)| refused.as_ref());

        let end = match target {
            Some((other, pin)) if refused.is_none() => self.picture.port(other, pin, pointer),
            _ => Port { at: pointer, outward: -loose.start.outward },
        };
        let source = if loose.pin == Pin::In { target.map(|(other, _)| other) } else { Some(node) };
        let colour = match (refused, source) {
            (Some(_), _) => pen.tokens.red,
            (None, Some(source)) => wire_colour(graph.kind(source), &pen.tokens),
            (None, None) => pen.tokens.blue,
        };
        let stroke = Stroke::new(2.0, colour);
        pen.painter.line(pen.on_screen(&curve(loose.start, end)), stroke);
        pen.painter.circle_filled(pen.to_screen * end.at, 4.5, colour);
        if let Some((other, _)) = target {
            let card = pen.to_screen * self.picture.cards[other].rect;
            pen.painter.rect_stroke(card.expand(2.0), CARD_RADIUS + 2.0, stroke, StrokeKind::Outside);
        }
        let tooltip = || {
            Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), Id::new("wiring"), PopupAnchor::Pointer)
                .gap(20.0)
                .width(280.0)
        };
        if let Some(reason) = refused {
            ui.set_cursor_icon(CursorIcon::NotAllowed);
            tooltip().show(|ui| error(ui, reason));
        } else if loose.begun == Begun::ByClick && target.is_none() && is_inside {
            tooltip().show(|ui| ui.label(muted(t!("canvas-click-to-wire"))));
        }

        if !ui.input(|input| input.pointer.primary_released()) {
            return;
        }
        match loose.tried.take() {
            Some((wire, None)) => drop(self.editor.edit(|workflow| workflow.wires.push(wire))),
            Some((_, refused)) => self.editor.error = refused,
            None if has_left && is_inside && loose.begun == Begun::ByDrag => {
                let at = pointer + loose.start.outward * egui::vec2(70.0, 28.0);
                let spot = Spot { at: Some(at), pin: Some((loose.node.clone(), loose.pin)), wire: None };
                self.open_offer(ui, spot, on_screen);
            }
            None => {}
        }
    }
}
