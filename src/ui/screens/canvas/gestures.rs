//! The pointer on the canvas: selecting, moving, wiring and dropping.

use std::collections::HashSet;

use egui::{CursorIcon, DragAndDrop, EventFilter, Id, Key, PointerButton, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2};

use super::marks::Marks;
use super::stage::{self, Look, Purpose, Seen};
use super::tools::{Spot, splice};
use super::wiring::{Begun, LooseWire};
use super::{Act, Sheet, Side};
use crate::base::NodeId;
use crate::ui::Cx;
use crate::ui::screens::rail::agent_state_on_card;
use crate::ui::theme::{self, CARD_RADIUS};
use crate::ui::widgets::{State, context_menu, divider};
use crate::workflow::arrange::size;
use crate::workflow::{Kind, NodeIndex, Wire, WireIndex};

/// How near a wire or a card the pointer has to be, on the screen.
const REACH: f32 = 8.0;

/// Places are in the graph's coordinates.
pub enum Gesture {
    /// `centre` is that of the card that was grabbed.
    Move {
        from: Pos2,
        centre: Pos2,
    },
    Box {
        from: Pos2,
        kept: HashSet<NodeId>,
    },
    Wire(LooseWire),
}

impl Sheet {
    pub(super) fn surface(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let held = ui.input(|input| input.pointer.primary_down());
        let on_screen = ui.input(|input| input.pointer.latest_pos());
        let pointer = on_screen.map(|point| self.camera.in_graph(point));
        let reach = REACH / self.camera.to_screen.scaling;
        let inside = on_screen.is_some_and(|point| self.camera.rect.contains(point));
        if let (Some(Gesture::Move { from, centre }), Some(pointer)) = (&self.gesture, pointer) {
            self.picture.shift(&self.nodes, self.snapped(*centre + (pointer - *from)) - *centre);
        }
        let incoming = if inside { self.dragged_in(ui) } else { None };
        let hovered = match pointer {
            Some(pointer) if inside => self.wire_under(pointer, reach, incoming.as_ref()),
            _ => None,
        };

        let marks = self.marks(ui, cx);
        let wire = self.wire.as_ref().and_then(|wire| self.picture.graph.index_of_wire(wire));
        let look = Look {
            marks: &marks,
            nodes: &self.nodes,
            wire,
            hovered_wire: hovered,
            purpose: if self.editor.locked { Purpose::Watch } else { Purpose::Edit },
            dims: self.gesture.is_none() && incoming.is_none(),
        };
        let seen = stage::show(ui, Id::new("canvas"), &mut self.camera, &mut self.picture, &look);
        let hovered = hovered.map(|wire| self.picture.graph.wires[wire].clone());

        // The click that ends a wire does nothing else.
        let awaits_click = matches!(&self.gesture, Some(Gesture::Wire(wire)) if wire.begun == Begun::ByClick);
        if !awaits_click {
            self.on_cards(ui, cx, &seen);
        }
        if let (Some(pointer), Some(on_screen)) = (pointer, on_screen) {
            if !awaits_click {
                self.on_background(ui, &seen, hovered.clone(), on_screen);
            }
            self.go_on(ui, &seen, pointer, hovered.clone());
            if let Some(kind) = incoming {
                let ghost = Rect::from_center_size(self.snapped(pointer), size(&kind).into());
                let accent = theme::tokens(ui).accent;
                seen.pen.painter.rect(
                    seen.pen.to_screen * ghost,
                    CARD_RADIUS,
                    accent.gamma_multiply(0.15),
                    Stroke::new(1.5, accent),
                    StrokeKind::Inside,
                );
                if ui.input(|input| input.pointer.any_released()) {
                    DragAndDrop::clear_payload(ui);
                    self.tools_open |= self.editor.graph.nodes.is_empty();
                    self.add(kind, Spot { at: Some(pointer), pin: None, wire: hovered });
                }
            }
        }
        let has_ended = if awaits_click {
            self.editor.locked
                || ui.input(|input| input.pointer.primary_released() || input.pointer.secondary_clicked())
        } else {
            !held
        };
        if has_ended && self.gesture.take().is_some() {
            self.stale = true;
        }
        if !awaits_click {
            self.on_pins(&seen);
        }
        self.show_offer(ui, cx);
    }

    fn marks(&self, ui: &Ui, cx: &Cx<'_>) -> Marks {
        let graph = &self.picture.graph;
        if let Some(rehearsal) = self.rehearsal.last() {
            return super::rehearse::marks(graph, rehearsal);
        }
        let mut marks = cx
            .project()
            .map(|view| Marks::live(graph, &view.state, cx.now, |agent| agent_state_on_card(ui, cx, view, agent)))
            .unwrap_or_default();
        if marks.nodes.values().any(|mark| mark.state == Some(State::Running)) {
            ui.request_repaint_after_secs(1.0);
        }
        if !self.editor.locked {
            marks.add_problems(self.problems_to_show());
        }
        marks
    }

    /// The wire that a click would select, or that the node in hand would be put into.
    fn wire_under(&self, pointer: Pos2, reach: f32, incoming: Option<&Kind>) -> Option<WireIndex> {
        let graph = &self.picture.graph;
        let is_loose = |node: &NodeIndex| graph.leaving(*node).is_empty() && graph.entering(*node).is_empty();
        let in_hand = match self.gesture {
            Some(Gesture::Move { .. }) if !self.editor.locked => Some(graph.kind(self.selected().filter(is_loose)?)),
            Some(_) => return None,
            None => incoming,
        };
        let edge = match in_hand {
            Some(kind) if kind.has_input() && !kind.outputs().is_empty() => self.picture.wire_at(pointer, 2.5 * reach),
            None if self.picture.node_at(pointer, 0.0).is_none() => self.picture.wire_at(pointer, reach),
            _ => None,
        };
        edge.map(|edge| edge.wire)
    }

    fn on_cards(&mut self, ui: &Ui, cx: &mut Cx<'_>, seen: &Seen) {
        let graph = self.picture.graph.clone();
        let adds = ui.input(|input| input.modifiers.shift || input.modifiers.command);
        let pressed_at = ui.input(|input| input.pointer.press_origin());
        self.card_in_focus = false;
        for (node, card) in &seen.cards {
            let id = &graph.nodes[*node].id;
            if card.has_focus() {
                self.card_in_focus = true;
                let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
                ui.memory_mut(|memory| memory.set_focus_lock_filter(card.id, arrows));
            }
            let grabbed = card.drag_started_by(PointerButton::Primary) && !ui.input(|input| input.key_down(Key::Space));
            if card.clicked() && adds {
                self.wire = None;
                if !self.nodes.remove(id) {
                    self.nodes.insert(id.clone());
                }
            } else if card.clicked()
                || card.gained_focus()
                || ((grabbed || card.secondary_clicked()) && !self.nodes.contains(id))
            {
                self.select([id.clone()]);
            }
            if card.gained_focus() {
                self.camera.reveal(self.picture.cards[*node].rect);
            }
            if card.double_clicked() {
                self.open_node(*node, cx);
            }
            if grabbed && let Some(from) = pressed_at {
                self.camera.hold();
                self.gesture = Some(Gesture::Move {
                    from: self.camera.in_graph(from),
                    centre: self.picture.cards[*node].rect.center(),
                });
            }
            context_menu(card, |ui| {
                let agent_acts = graph.agent_at(*node).map(|_| [Act::Board, Act::Prompts]);
                for act in [Act::Edit].into_iter().chain(agent_acts.into_iter().flatten()).chain([Act::Copy]) {
                    self.offer_item(act, act.item(), ui, cx);
                }
                self.offer_item(Act::Duplicate, Act::Duplicate.item().enabled(!self.editor.locked), ui, cx);
                divider(ui);
                self.offer_item(Act::Delete, Act::Delete.item().danger().enabled(!self.editor.locked), ui, cx);
            });
        }
    }

    fn on_pins(&mut self, seen: &Seen) {
        for (node, pin, start, response) in &seen.pins {
            let begun = if response.drag_started_by(PointerButton::Primary) {
                Begun::ByDrag
            } else if response.clicked() {
                Begun::ByClick
            } else {
                continue;
            };
            let node = self.picture.graph.nodes[*node].id.clone();
            self.camera.hold();
            self.gesture = Some(Gesture::Wire(LooseWire { node, pin: *pin, start: *start, begun, tried: None }));
            response.ctx.request_repaint();
        }
    }

    /// Opens what the node needs the user for, or else its settings.
    fn open_node(&mut self, node: NodeIndex, cx: &mut Cx<'_>) {
        let id = Some(&self.picture.graph.nodes[node].id);
        match cx
            .project()
            .and_then(|view| view.state.inbox_items.iter().find(|inbox_item| inbox_item.node.as_ref() == id))
        {
            Some(inbox_item) => cx.ask(crate::ui::Intent::ShowInboxItem {
                project: self.editor.project.id.clone(),
                inbox_item: inbox_item.id,
            }),
            None => self.inspect(),
        }
    }

    fn on_background(&mut self, ui: &Ui, seen: &Seen, wire: Option<Wire>, on_screen: Pos2) {
        let background = &seen.background;
        if wire.is_some() && background.hovered() {
            ui.set_cursor_icon(CursorIcon::PointingHand);
        }
        if background.clicked() || background.secondary_clicked() {
            self.nodes = HashSet::new();
            self.wire = wire.clone();
        }
        if background.double_clicked() && wire.is_some() {
            self.side = Some(Side::Inspector);
        } else if (background.double_clicked() || background.secondary_clicked()) && !self.editor.locked {
            self.open_offer(ui, Spot { at: Some(self.camera.in_graph(on_screen)), pin: None, wire }, on_screen);
        }
        let (shift, space, origin) =
            ui.input(|input| (input.modifiers.shift, input.key_down(Key::Space), input.pointer.press_origin()));
        if let Some(origin) = origin
            && !space
            && background.drag_started_by(PointerButton::Primary)
        {
            let kept = if shift { self.nodes.clone() } else { HashSet::new() };
            self.gesture = Some(Gesture::Box { from: self.camera.in_graph(origin), kept });
        }
    }

    /// Shows the gesture that is under way, and carries it out when the button is let go.
    fn go_on(&mut self, ui: &Ui, seen: &Seen, pointer: Pos2, hovered: Option<Wire>) {
        let Some(mut gesture) = self.gesture.take() else { return };
        let tokens = theme::tokens(ui);
        let done = ui.input(|input| input.pointer.primary_released());
        let on_screen = self.camera.to_screen * pointer;
        let beyond = self.camera.rect.shrink(REACH).clamp(on_screen) - on_screen;
        if beyond != Vec2::ZERO && ui.input(|input| input.pointer.primary_down()) {
            self.camera.pan(beyond.clamp(Vec2::splat(-40.0), Vec2::splat(40.0)) / 4.0);
            ui.request_repaint();
        }
        match &mut gesture {
            Gesture::Move { from, centre } if done => {
                let step = Some(Id::new(("drop", ui.cumulative_frame_nr())));
                self.move_selection(self.snapped(*centre + (pointer - *from)) - *centre, step);
                if let (Some(wire), Some(node)) = (hovered, self.nodes.iter().next()) {
                    self.editor.edit_by(step, |workflow| splice(workflow, &wire, node));
                }
            }
            Gesture::Move { .. } => ui.set_cursor_icon(CursorIcon::Grabbing),
            Gesture::Box { from, kept } => {
                let area = Rect::from_two_pos(*from, pointer);
                let line = Stroke::new(1.0, tokens.accent);
                seen.pen.painter.rect(
                    seen.pen.to_screen * area,
                    2.0,
                    tokens.accent.gamma_multiply(0.08),
                    line,
                    StrokeKind::Inside,
                );
                let inside = self.picture.shown().filter(|(_, card)| card.rect.intersects(area));
                let inside: Vec<NodeId> = inside.map(|(node, _)| self.picture.graph.nodes[node].id.clone()).collect();
                self.select(inside.into_iter().chain(kept.iter().cloned()));
            }
            Gesture::Wire(loose) => self.lead_wire(ui, &seen.pen, loose, pointer),
        }
        self.gesture = Some(gesture);
    }
}
