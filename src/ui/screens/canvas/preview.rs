//! A workflow to look at, and not to change.

use std::collections::HashSet;
use std::sync::Arc;

use egui::{StrokeKind, Ui, Vec2, vec2};

use super::camera::{Camera, READABLE, fitting_zoom, room_on};
use super::marks::Marks;
use super::picture::{Picture, placed};
use super::stage::{self, Look, Purpose};
use crate::base::NodeId;
use crate::ui::theme;
use crate::workflow::Workflow;
use crate::workflow::graph::Graph;

#[derive(Default)]
pub struct Preview {
    source: Arc<Graph>,
    /// The size that the picture was made for.
    room: Vec2,
    picture: Picture,
    camera: Camera,
    selected: HashSet<NodeId>,
}

impl Preview {
    /// With a frame, and as high as a dialog can spare.
    pub(super) fn show_in_dialog(&mut self, ui: &mut Ui, graph: &Arc<Graph>) {
        let size = vec2(ui.available_width(), (ui.content_rect().height() / 2.0 - 170.0).clamp(80.0, 320.0));
        let picture = ui.allocate_ui(size, |ui| self.show(ui, graph, &Marks::default())).response.rect;
        ui.painter().rect_stroke(picture, 0.0, theme::tokens(ui).hairline_stroke(), StrokeKind::Outside);
    }

    /// Fills the space that `ui` has, and gives the node that was clicked.
    pub fn show(&mut self, ui: &mut Ui, graph: &Arc<Graph>, marks: &Marks) -> Option<NodeId> {
        let room = room_on(ui.available_rect_before_wrap()).round();
        let is_resized = room != self.room && self.camera.is_steady && self.camera.is_fitting();
        if is_resized || !Arc::ptr_eq(&self.source, graph) {
            self.source = graph.clone();
            self.room = room;
            self.picture = readable_picture(graph, room);
            self.camera.fit();
        }
        let look = Look {
            marks,
            nodes: &self.selected,
            wire: None,
            hovered_wire: None,
            purpose: Purpose::Preview,
            dims: true,
        };
        let seen = stage::show(ui, ui.next_auto_id().with("preview"), &mut self.camera, &mut self.picture, &look);
        if seen.background.double_clicked() {
            self.camera.fit();
        }
        let clicked = seen.cards.iter().find(|(_, card)| card.clicked());
        let clicked = clicked.map(|(node, _)| self.picture.graph.nodes[*node].id.clone());
        if clicked.is_some() || seen.background.clicked() {
            self.selected = clicked.iter().filter(|id| !self.selected.contains(id)).cloned().collect();
        }
        clicked
    }
}

/// The workflow as it is drawn, or arranged anew if it is too small in this room and that makes it clearly larger.
fn readable_picture(workflow: &Workflow, room: Vec2) -> Picture {
    let drawn = Picture::whole(placed(workflow.clone(), room));
    let zoom = fitting_zoom(drawn.bounds, room);
    if zoom >= READABLE || workflow.nodes.iter().all(|node| node.pos.is_none()) {
        return drawn;
    }
    let mut loose = workflow.clone();
    loose.nodes.iter_mut().for_each(|node| node.pos = None);
    let arranged = Picture::whole(placed(loose, room));
    if fitting_zoom(arranged.bounds, room) >= 1.2 * zoom { arranged } else { drawn }
}
