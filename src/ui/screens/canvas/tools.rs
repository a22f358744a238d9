//! Adding nodes: from the tool bar, from the rail, or from the menu that opens on the canvas.

use egui::{
    Align, Context, DragAndDrop, Id, Layout, Popup, PopupCloseBehavior, Pos2, Rect, ScrollArea, Sense, Ui, Vec2, vec2,
};

use super::paint::kind_icon;
use super::picture::Pin;
use super::{Act, Sheet, Side, words};
use crate::base::{AgentId, NodeId};
use crate::t;
use crate::ui::commands::Command;
use crate::ui::theme::icon;
use crate::ui::widgets::{Button, MenuItem, caption, divider, menu, menu_item};
use crate::ui::{Cx, Intent};
use crate::workflow::arrange::{GRID, ROW, place_beside, size};
use crate::workflow::schedule::Schedule;
use crate::workflow::section::PARALLEL_ITEMS;
use crate::workflow::validate::refusal;
use crate::workflow::{FAILURE, Kind, NodeIndex, Wire, Workflow};

/// Where a new node goes, and what it is wired to.
#[derive(Clone, Default)]
pub struct Spot {
    /// Its centre. Without it, a free place in view.
    pub at: Option<Pos2>,
    pub pin: Option<(NodeId, Pin)>,
    /// The wire that it is put into.
    pub wire: Option<Wire>,
}

/// The open menu of nodes to add.
pub struct Offer {
    spot: Spot,
    on_screen: Pos2,
}

fn tools() -> [Kind; 11] {
    let schedule = Schedule {
        task: String::new(),
        enabled: true,
        every: Some("1h".into()),
        daily: None,
        at: None,
        once: false,
        queue: false,
    };
    [
        Kind::Start { text: String::new(), source: Default::default() },
        Kind::Status { status: String::new() },
        Kind::Counter { limit: 3 },
        Kind::Check { command: String::new(), timeout_seconds: None },
        Kind::Ask { question: String::new() },
        Kind::Join {},
        Kind::Each { max_items: 10, parallel: PARALLEL_ITEMS },
        Kind::Attempts { count: 3 },
        Kind::Pick { agent: None },
        Kind::Schedule(schedule),
        Kind::Stop {},
    ]
}

fn agent_kind(name: &str) -> Kind {
    Kind::Agent { agent: name.to_owned(), file: None }
}

pub fn is_dragging(ctx: &Context) -> bool {
    DragAndDrop::has_payload_of_type::<AgentId>(ctx) || DragAndDrop::has_payload_of_type::<Kind>(ctx)
}

/// The wire from one node's pin to another node, which is left by its first output.
pub fn wire_between(workflow: &Workflow, (node, pin): (&NodeId, Pin), other: &NodeId, other_output: usize) -> Wire {
    let (from, output, to) =
        if let Pin::Out(output) = pin { (node, output, other) } else { (other, other_output, node) };
    let on = workflow.node(from).and_then(|node| *node.kind.outputs().get(output)?);
    Wire { from: from.clone(), to: to.clone(), on }
}

/// Leads the wire through a node, if it fits there.
pub fn splice(workflow: &mut Workflow, wire: &Wire, node: &NodeId) {
    let mut spliced = workflow.clone();
    spliced.wires.retain(|other| other != wire);
    for half in [Wire { to: node.clone(), ..wire.clone() }, wire_between(workflow, (node, Pin::Out(0)), &wire.to, 0)] {
        if refusal(&spliced, &half).is_some() {
            return;
        }
        spliced.wires.push(half);
    }
    *workflow = spliced;
}

impl Sheet {
    /// What is being dragged in from the tool bar or the rail.
    pub(super) fn dragged_in(&self, ctx: &Context) -> Option<Kind> {
        let agent = || Some(agent_kind(&self.editor.graph.agent(&*DragAndDrop::payload::<AgentId>(ctx)?)?.name));
        DragAndDrop::payload::<Kind>(ctx).map(|kind| Kind::clone(&kind)).or_else(agent)
    }

    fn may_add(&self, kind: &Kind) -> bool {
        !self.editor.locked && (!matches!(kind, Kind::Start { .. }) || self.editor.graph.start().is_none())
    }

    pub(super) fn tool_bar(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(0.0, 2.0);
            let agent = agent_kind("");
            let button = Button::bare(agent.name().to_string()).icon(kind_icon(&agent)).tooltip(words::purpose(&agent));
            menu(&button.enabled(!self.editor.locked).show(ui), |ui| self.agent_items(&Spot::default(), ui, cx));
            for kind in tools() {
                let button =
                    Button::bare(kind.name().to_string()).icon(kind_icon(&kind)).tooltip(words::purpose(&kind));
                let response = button.enabled(self.may_add(&kind)).show(ui);
                if response.clicked() {
                    self.add(kind, Spot::default());
                } else if response.enabled() {
                    response.interact(Sense::drag()).dnd_set_drag_payload(kind);
                }
            }
        });
    }

    fn agent_items(&mut self, spot: &Spot, ui: &mut Ui, cx: &mut Cx<'_>) {
        for agent in self.editor.graph.clone().agents.iter().filter(|agent| !agent.hidden) {
            self.add_item(agent_kind(&agent.name), spot, ui);
        }
        if menu_item(ui, icon::USER_PLUS, t!("canvas-new-agent")) {
            cx.ask(Intent::Command(Command::NewAgent));
        }
    }

    fn add_item(&mut self, kind: Kind, spot: &Spot, ui: &mut Ui) {
        let (needs_input, needs_output) = match spot.pin {
            Some((_, pin)) => (pin != Pin::In, pin == Pin::In),
            None => (spot.wire.is_some(), spot.wire.is_some()),
        };
        let fits = (kind.has_input() || !needs_input) && !(needs_output && kind.outputs().is_empty());
        if fits
            && self.may_add(&kind)
            && MenuItem::new(kind.title().to_string()).icon(kind_icon(&kind)).show(ui).clicked()
        {
            self.add(kind, spot.clone());
        }
    }

    /// All that can be added at a spot, as a menu's items.
    pub(super) fn add_items(&mut self, spot: &Spot, ui: &mut Ui, cx: &mut Cx<'_>) {
        let graph = self.editor.graph.clone();
        let column = vec2(170.0, 0.0);
        let layout = Layout::top_down_justified(Align::Min);
        ui.horizontal_top(|ui| {
            ui.allocate_ui_with_layout(column, layout, |ui| {
                ui.label(caption(t!("canvas-agents")));
                self.agent_items(spot, ui, cx);
            });
            ui.allocate_ui_with_layout(column, layout, |ui| {
                ui.label(caption(Act::Tools.label()));
                tools().into_iter().for_each(|kind| self.add_item(kind, spot, ui));
                ui.label(caption(t!("canvas-filters")));
                for status in graph.statuses.iter().map(|status| &*status.name).chain([FAILURE]) {
                    self.add_item(Kind::Status { status: status.to_owned() }, spot, ui);
                }
            });
        });
    }

    pub(super) fn open_offer(&mut self, ctx: &Context, spot: Spot, on_screen: Pos2) {
        self.offer = Some(Offer { spot, on_screen });
        Popup::open_id(ctx, Id::new("canvas-offer"));
    }

    pub(super) fn show_offer(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let id = Id::new("canvas-offer");
        let Some(offer) = self.offer.take() else { return };
        if !Popup::is_id_open(ui, id) {
            return;
        }
        let popup = Popup::new(id, ui.ctx().clone(), offer.on_screen, ui.layer_id())
            .kind(egui::PopupKind::Menu)
            .open_memory(None);
        let popup = popup.layout(Layout::top_down_justified(Align::Min));
        popup.close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
            ui.set_width(348.0);
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.spacing_mut().button_padding.x = 8.0;
            let height = (ui.content_rect().height() / 2.0).min(440.0);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, |ui| {
                if let Some(wire) = &offer.spot.wire {
                    self.wire = Some(wire.clone());
                    self.offer_item(Act::Delete, Act::Delete.item().danger(), ui, cx);
                    divider(ui);
                }
                self.add_items(&offer.spot, ui, cx);
            });
        });
        self.offer = Some(offer);
    }

    pub(super) fn snapped(&self, centre: Pos2) -> Pos2 {
        if self.snaps { (centre / GRID).round() * GRID } else { centre.round() }
    }

    /// The centre of a free place of this size: at `wanted`, or else to the right of it or further down.
    pub(super) fn free_place(&self, size: Vec2, wanted: Pos2) -> Pos2 {
        let is_free = |centre: &Pos2| {
            let place = Rect::from_center_size(*centre, size).expand(GRID - 1.0);
            self.picture.shown().all(|(_, card)| !card.rect.intersects(place))
        };
        let rows = (0..u16::MAX).map(|row| wanted + vec2(0.0, f32::from(row) * ROW));
        let spots = rows.flat_map(|spot| [spot, spot + vec2(size.x / 2.0 + 1.5 * ROW, 0.0)]);
        spots.map(|spot| self.snapped(spot)).find(is_free).unwrap_or(wanted)
    }

    pub(super) fn add(&mut self, kind: Kind, spot: Spot) {
        let graph = self.editor.graph.clone();
        let size = Vec2::from(size(&kind));
        let beside = spot
            .pin
            .as_ref()
            .and_then(|(node, _)| graph.index_of(node))
            .or(self.selected())
            .or(graph.node_indices().next_back());
        let wanted = match beside.and_then(|node| self.picture.cards.get(node.0)).filter(|card| card.shown) {
            Some(card) => card.rect.center() + vec2(0.0, ROW),
            None => self.camera.in_graph(self.camera.rect.center()),
        };
        let centre = match spot.at {
            Some(at) if spot.wire.is_none() => self.snapped(at),
            // A wire is often shorter than what is put into it.
            at => self.free_place(size, at.unwrap_or(wanted)),
        };
        let rect = Rect::from_center_size(centre, size);
        // A place on a board means nothing in the drawing of the whole team.
        let board_agent = self.board.as_ref().and_then(|agent| graph.nodes_of(graph.agent(agent)?).next());
        let stored = match board_agent.or(beside) {
            Some(node) if self.board.is_some() => place_beside(&graph, node, &kind),
            _ => rect.min.into(),
        };
        // An agent that is drawn but not on this board comes onto it, and does not get a second node.
        let is_hidden_twin = |(node, card): &(NodeIndex, &super::picture::Card)| {
            matches!(kind, Kind::Agent { .. }) && !card.shown && *graph.kind(*node) == kind
        };
        let guest = graph.node_indices().zip(&self.picture.cards).find(is_hidden_twin).map(|(node, _)| node);
        let is_unset = matches!(&kind, Kind::Status { status } if status.is_empty())
            || matches!(kind, Kind::Check { .. } | Kind::Ask { .. } | Kind::Schedule(_));
        if spot.at.is_some() {
            self.camera.hold();
        }
        let added = self.editor.edit(|workflow| {
            let id = guest.map_or_else(|| workflow.add_node(kind, Some(stored)), |node| graph.nodes[node].id.clone());
            if let Some(wire) = &spot.wire {
                splice(workflow, wire, &id);
            }
            let wire = spot.pin.as_ref().map(|(node, pin)| wire_between(workflow, (node, *pin), &id, 0));
            let refused = wire.as_ref().and_then(|wire| refusal(workflow, wire));
            if refused.is_none() {
                workflow.wires.extend(wire);
            }
            (id, refused)
        });
        let Some((id, refused)) = added else { return };
        self.editor.error = refused;
        self.stale = true;
        self.guests.insert(id.clone());
        self.board_places.insert(id.clone(), rect.min);
        if guest.is_none() {
            self.unfinished.insert(id.clone());
        }
        self.select([id]);
        self.camera.reveal(rect);
        if is_unset {
            self.side = Some(Side::Inspector);
        }
    }
}
