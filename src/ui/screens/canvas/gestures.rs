//! The pointer on the canvas: selecting, moving, wiring and dropping.

use std::collections::HashSet;

use egui::{
    CursorIcon, DragAndDrop, EventFilter, Id, Key, PointerButton, Pos2, Rect, Stroke, StrokeKind, Tooltip, Ui, Vec2,
};

use super::marks::Marks;
use super::paint::wire_colour;
use super::picture::Pin;
use super::route::{Port, curve};
use super::stage::{Look, Seen};
use super::tools::{Spot, splice, wire_between};
use super::{Act, Sheet, Side};
use crate::base::{Msg, NodeId};
use crate::ui::Cx;
use crate::ui::screens::rail::agent_state;
use crate::ui::theme::{self, CARD_RADIUS};
use crate::ui::widgets::{State, context_menu, divider, error};
use crate::workflow::arrange::size;
use crate::workflow::validate::refusal;
use crate::workflow::{Kind, Wire};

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
    /// `tried` is the last wire that was offered, with the reason if it is refused.
    Wire {
        node: NodeId,
        pin: Pin,
        tried: Option<(Wire, Option<Msg>)>,
    },
}

impl Sheet {
    pub(super) fn surface(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let (held, space) = ui.input(|input| (input.pointer.primary_down(), input.key_down(Key::Space)));
        let on_screen = ui.input(|input| input.pointer.latest_pos());
        let pointer = on_screen.map(|point| self.stage.in_graph(point));
        let reach = REACH / self.stage.to_screen.scaling;
        let inside = on_screen.is_some_and(|point| self.stage.rect.contains(point));
        if let (Some(Gesture::Move { from, centre }), Some(pointer)) = (&self.gesture, pointer) {
            self.picture.shift(&self.nodes, self.snapped(*centre + (pointer - *from)) - *centre);
        }
        let incoming = self.dragged_in(ui).filter(|_| inside);
        let hovered = pointer.filter(|_| inside).and_then(|pointer| self.wire_under(pointer, reach, incoming.as_ref()));

        let marks = self.marks(ui, cx);
        let wire = self.wire.as_ref().and_then(|wire| self.picture.graph.wires.iter().position(|own| own == wire));
        let look = Look {
            marks: &marks,
            nodes: &self.nodes,
            wire,
            hovered_wire: hovered,
            wiring: !self.editor.locked,
            pans: !held || space || self.gesture.is_some() && !matches!(self.gesture, Some(Gesture::Box { .. })),
        };
        let seen = self.stage.show(ui, Id::new("canvas"), &self.picture, &look);
        let hovered = hovered.map(|wire| self.picture.graph.wires[wire].clone());

        self.on_cards(ui, cx, &seen);
        if let (Some(pointer), Some(on_screen)) = (pointer, on_screen) {
            self.on_background(ui, &seen, hovered.clone(), on_screen);
            self.go_on(ui, &seen, pointer, hovered.clone());
            if let Some(kind) = incoming {
                let ghost = Rect::from_center_size(self.snapped(pointer), size(&kind).into());
                let accent = theme::tokens(ui).accent;
                seen.painter.rect(
                    ghost,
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
        if !held && self.gesture.take().is_some() {
            self.stale = true;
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
            .map(|view| Marks::live(graph, &view.state, cx.now, |agent| agent_state(ui, cx, view, agent)))
            .unwrap_or_default();
        if marks.nodes.values().any(|mark| mark.state == Some(State::Running)) {
            ui.request_repaint_after_secs(1.0);
        }
        if !self.editor.locked {
            marks.add_problems(&self.problems);
        }
        marks
    }

    /// The wire that a click would select, or that the node in hand would be put into.
    fn wire_under(&self, pointer: Pos2, reach: f32, incoming: Option<&Kind>) -> Option<usize> {
        let graph = &self.picture.graph;
        let is_loose = |node: &usize| graph.leaving(*node).is_empty() && graph.entering(*node).is_empty();
        let in_hand = match self.gesture {
            Some(Gesture::Move { .. }) => {
                Some(graph.kind(self.selected().filter(is_loose).filter(|_| !self.editor.locked)?))
            }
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
        let (adds, pressed_at) =
            ui.input(|input| (input.modifiers.shift || input.modifiers.command, input.pointer.press_origin()));
        self.card_in_focus = false;
        for (node, card) in &seen.cards {
            let id = &graph.nodes[*node].id;
            if card.has_focus() {
                self.card_in_focus = true;
                let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
                ui.memory_mut(|memory| memory.set_focus_lock_filter(card.id, arrows));
            }
            let grabbed = card.drag_started_by(PointerButton::Primary);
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
                self.stage.reveal(self.picture.cards[*node].rect);
            }
            if card.double_clicked() {
                self.open_node(*node, cx);
            }
            if let (true, Some(from)) = (grabbed, pressed_at) {
                self.stage.hold();
                self.gesture = Some(Gesture::Move {
                    from: self.stage.in_graph(from),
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
        if let Some((node, pin)) = seen.grabbed {
            self.stage.hold();
            self.gesture = Some(Gesture::Wire { node: graph.nodes[node].id.clone(), pin, tried: None });
        }
    }

    /// Opens what the node needs the user for, or else its settings.
    fn open_node(&mut self, node: usize, cx: &mut Cx<'_>) {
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
            self.open_offer(ui, Spot { at: Some(self.stage.in_graph(on_screen)), pin: None, wire }, on_screen);
        }
        // With Shift held, the drag goes to a widget of the snarl's.
        let (shift, space, origin) =
            ui.input(|input| (input.modifiers.shift, input.key_down(Key::Space), input.pointer.press_origin()));
        let with_shift = shift && ui.drag_started_id() == Some(Id::new("canvas").with("select"));
        if let Some(origin) =
            origin.filter(|_| !space && (with_shift || background.drag_started_by(PointerButton::Primary)))
        {
            let kept = if shift { self.nodes.clone() } else { HashSet::new() };
            self.gesture = Some(Gesture::Box { from: self.stage.in_graph(origin), kept });
        }
    }

    /// Shows the gesture that is under way, and carries it out when the button is let go.
    fn go_on(&mut self, ui: &Ui, seen: &Seen, pointer: Pos2, hovered: Option<Wire>) {
        let Some(mut gesture) = self.gesture.take() else { return };
        let tokens = theme::tokens(ui);
        let done = ui.input(|input| input.pointer.primary_released());
        let on_screen = self.stage.to_screen * pointer;
        let beyond = self.stage.rect.shrink(REACH).clamp(on_screen) - on_screen;
        if beyond != Vec2::ZERO && !done {
            self.stage.pan(beyond.clamp(Vec2::splat(-40.0), Vec2::splat(40.0)) / 4.0);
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
                let line = Stroke::new(self.stage.to_screen.scaling.recip(), tokens.accent);
                seen.painter.rect(area, 2.0, tokens.accent.gamma_multiply(0.08), line, StrokeKind::Inside);
                let inside = self.picture.shown().filter(|(_, card)| card.rect.intersects(area));
                let inside: Vec<NodeId> = inside.map(|(node, _)| self.picture.graph.nodes[node].id.clone()).collect();
                self.select(inside.into_iter().chain(kept.iter().cloned()));
            }
            Gesture::Wire { node, pin, tried } => self.drag_wire(ui, seen, (node, *pin), tried, pointer),
        }
        self.gesture = Some(gesture);
    }

    fn drag_wire(
        &mut self,
        ui: &Ui,
        seen: &Seen,
        (id, pin): (&NodeId, Pin),
        tried: &mut Option<(Wire, Option<Msg>)>,
        pointer: Pos2,
    ) {
        let tokens = theme::tokens(ui);
        let graph = self.picture.graph.clone();
        let Some(node) = graph.index_of(id) else { return };
        let start = self.picture.port(node, pin);
        let has_left = pointer.distance(start.at) > 30.0;
        // A wire goes to the card under the pointer, and from an input to that card's nearest output.
        let target = self.picture.node_at(pointer, 14.0).filter(|other| *other != node || has_left).map(|other| {
            let second =
                graph.kind(other).outputs().len() == 2 && pointer.y > self.picture.cards[other].rect.center().y;
            let wire = wire_between(&graph, (id, pin), &graph.nodes[other].id, second.into());
            if tried.as_ref().is_none_or(|(last, _)| *last != wire) {
                *tried = Some((wire.clone(), refusal(&graph, &wire)));
            }
            (other, if pin == Pin::In { Pin::Out(second.into()) } else { Pin::In })
        });
        tried.take_if(|_| target.is_none());
        let refused = tried.as_ref().and_then(|(_, refused)| refused.as_ref());
        let end = target
            .filter(|_| refused.is_none())
            .map_or(Port { at: pointer, side: -start.side }, |(other, pin)| self.picture.port(other, pin));
        let source = if pin == Pin::In { target.map(|(other, _)| other) } else { Some(node) };
        let colour = if refused.is_some() {
            tokens.red
        } else {
            source.map_or(tokens.blue, |source| wire_colour(graph.kind(source), &tokens))
        };
        seen.painter.line(curve(start, end), Stroke::new(2.0, colour));
        seen.painter.circle_filled(end.at, 5.0, colour);
        if let Some((other, _)) = target {
            seen.painter.rect_stroke(
                self.picture.cards[other].rect.expand(2.0),
                CARD_RADIUS + 2.0,
                Stroke::new(2.0, colour),
                StrokeKind::Outside,
            );
        }
        let on_screen = self.stage.to_screen * pointer;
        if let Some(reason) = refused {
            ui.set_cursor_icon(CursorIcon::NotAllowed);
            let tooltip =
                Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), Id::new("refusal"), egui::PopupAnchor::Pointer);
            tooltip.gap(20.0).width(280.0).show(|ui| error(ui, reason));
        }
        if !ui.input(|input| input.pointer.primary_released()) {
            return;
        }
        match tried.take() {
            Some((wire, None)) => drop(self.editor.edit(|workflow| workflow.wires.push(wire))),
            Some((_, refused)) => self.editor.error = refused,
            None if has_left && self.stage.rect.contains(on_screen) => {
                let spot =
                    Spot { at: Some(pointer + Vec2::X * start.side * 70.0), pin: Some((id.clone(), pin)), wire: None };
                self.open_offer(ui, spot, on_screen);
            }
            None => {}
        }
    }
}
