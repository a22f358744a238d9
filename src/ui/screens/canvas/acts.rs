//! What the page's buttons, menus and keys do.

use std::collections::HashSet;

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers, Ui, Vec2, vec2};

use super::camera::room_on;
use super::editor::Direction;
use super::versions::Versions;
use super::{Sheet, Side};
use crate::base::Msg;
use crate::msg;
use crate::ui::theme::icon;
use crate::ui::widgets::{Button, MenuItem, is_dialog_open};
use crate::ui::{Cx, Page};
use crate::workflow::arrange::{GRID, arrange_for};
use crate::workflow::{Kind, Workflow, file, merge};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Tools,
    Statuses,
    Arrange,
    Fit,
    Grid,
    Board,
    Prompts,
    Limits,
    Problems,
    Rehearse,
    Templates,
    Import,
    Export,
    Versions,
    Undo,
    Redo,
    Edit,
    Delete,
    Copy,
    Duplicate,
    SelectAll,
    Escape,
}

/// egui matches Ctrl+Z to Ctrl+Shift+Z too, so Redo comes first.
const KEYED: [Act; 14] = {
    use Act::*;
    [Redo, Undo, SelectAll, Duplicate, Tools, Statuses, Arrange, Fit, Grid, Board, Prompts, Delete, Edit, Escape]
};

impl Act {
    pub fn spec(self) -> (Msg, &'static str, Option<KeyboardShortcut>) {
        let keys = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        let bare = |key| keys(Modifiers::NONE, key);
        let control = |key| keys(Modifiers::COMMAND, key);
        match self {
            Act::Tools => (msg!("canvas-tools"), icon::PLUS, bare(Key::T)),
            Act::Statuses => (msg!("canvas-statuses"), icon::TAG, bare(Key::S)),
            Act::Arrange => (msg!("canvas-arrange"), icon::TREE_STRUCTURE, bare(Key::A)),
            Act::Fit => (msg!("canvas-fit"), icon::CORNERS_OUT, bare(Key::F)),
            Act::Grid => (msg!("canvas-grid"), icon::DOTS_NINE, bare(Key::G)),
            Act::Board => (msg!("canvas-board"), icon::USER, bare(Key::D)),
            Act::Prompts => (msg!("canvas-prompts"), icon::FILE_TEXT, bare(Key::P)),
            Act::Limits => (msg!("canvas-limits"), icon::GAUGE, None),
            Act::Problems => (msg!("canvas-problems"), icon::WARNING_CIRCLE, None),
            Act::Rehearse => (msg!("canvas-rehearse"), icon::FOOTPRINTS, None),
            Act::Templates => (msg!("canvas-templates"), icon::SQUARES_FOUR, None),
            Act::Import => (msg!("canvas-import"), icon::DOWNLOAD_SIMPLE, None),
            Act::Export => (msg!("canvas-export"), icon::UPLOAD_SIMPLE, None),
            Act::Versions => (msg!("versions-command"), icon::CLOCK_COUNTER_CLOCKWISE, None),
            Act::Undo => (msg!("canvas-undo"), icon::ARROW_U_UP_LEFT, control(Key::Z)),
            Act::Redo => {
                (msg!("canvas-redo"), icon::ARROW_U_UP_RIGHT, keys(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z))
            }
            Act::Edit => (msg!("edit"), icon::PENCIL_SIMPLE, bare(Key::Enter)),
            Act::Delete => (msg!("delete"), icon::TRASH, bare(Key::Delete)),
            Act::Copy => (msg!("copy"), icon::COPY, control(Key::C)),
            Act::Duplicate => (msg!("canvas-duplicate"), icon::COPY_SIMPLE, control(Key::D)),
            Act::SelectAll => (msg!("canvas-select-all"), icon::SELECTION_ALL, control(Key::A)),
            Act::Escape => (msg!("close"), icon::X, bare(Key::Escape)),
        }
    }

    pub(super) fn label(self) -> String {
        self.spec().0.to_string()
    }

    pub(super) fn button(self, labelled: bool) -> Button {
        let (label, icon, keys) = self.spec();
        if labelled { Button::bare(label.to_string()).icon(icon) } else { Button::icon_only(icon, label.to_string()) }
            .keys(keys)
    }

    pub(super) fn item(self) -> MenuItem {
        let (label, icon, keys) = self.spec();
        MenuItem::new(label.to_string()).icon(icon).keys(keys)
    }

    pub(super) fn is_pressed(self, ctx: &Context) -> bool {
        has_keys(ctx) && self.spec().2.is_some_and(|keys| ctx.input_mut(|input| input.consume_shortcut(&keys)))
    }

    pub(super) fn pressed(ctx: &Context, card_in_focus: bool) -> Option<Self> {
        if !has_keys(ctx) || ctx.input(|input| input.events.is_empty()) {
            return None;
        }
        let also = |modifiers, key| ctx.input_mut(|input| input.consume_key(modifiers, key));
        let wanted = |act: &Act| *act != Act::Edit || card_in_focus || ctx.memory(|memory| memory.focused().is_none());
        (KEYED.into_iter().filter(wanted).find(|act| act.is_pressed(ctx)))
            .or_else(|| also(Modifiers::COMMAND, Key::Y).then_some(Act::Redo))
            .or_else(|| also(Modifiers::NONE, Key::Backspace).then_some(Act::Delete))
    }
}

/// Whether keys are meant for the page, and not for a text, a dialog or a menu.
fn has_keys(ctx: &Context) -> bool {
    !ctx.text_edit_focused() && !egui::Popup::is_any_open(ctx) && !is_dialog_open(ctx)
}

impl Sheet {
    /// Shows a control that gives the act.
    pub(super) fn offer(&mut self, act: Act, button: Button, ui: &mut Ui, cx: &mut Cx<'_>) {
        if button.show(ui).clicked() {
            self.act(act, ui, cx);
        }
    }

    pub(super) fn offer_item(&mut self, act: Act, item: MenuItem, ui: &mut Ui, cx: &mut Cx<'_>) {
        if item.show(ui).clicked() {
            self.act(act, ui, cx);
        }
    }

    pub(super) fn act(&mut self, act: Act, ctx: &Context, cx: &mut Cx<'_>) {
        let toggle = |side: &mut Option<Side>, wanted| *side = Some(wanted).filter(|wanted| *side != Some(*wanted));
        let agent = self.selected().and_then(|node| self.editor.graph.agent_at(node)).map(|agent| agent.id.clone());
        ctx.request_repaint();
        match act {
            Act::Tools => self.tools_open = !self.tools_open,
            Act::Statuses => toggle(&mut self.side, Side::Statuses),
            Act::Limits => toggle(&mut self.side, Side::Limits),
            Act::Problems => toggle(&mut self.side, Side::Problems),
            Act::Arrange if self.board.is_some() => {
                self.board_places.clear();
                self.stale = true;
            }
            Act::Arrange => {
                let room = room_on(self.camera.rect);
                self.editor.edit(|workflow| arrange_for(workflow, room.into()));
                self.camera.fit();
            }
            Act::Fit => self.camera.fit(),
            Act::Grid => self.snaps = !self.snaps,
            Act::Board => {
                let opens = self.board.is_none() || (agent.is_some() && agent != self.board);
                cx.nav.agent = agent.or(cx.nav.agent.take());
                self.show_board(if opens { cx.nav.agent.clone() } else { None });
            }
            Act::Prompts => {
                cx.nav.agent = agent.or(cx.nav.agent.take());
                cx.nav.page = Page::Prompts;
            }
            Act::Rehearse => self.rehearse(cx),
            Act::Templates => self.transfer.choosing = true,
            Act::Import => self.pick_import(ctx),
            Act::Export => self.pick_export(ctx),
            Act::Versions => self.transfer.versions = Some(Versions::open(&self.editor)),
            Act::Undo => self.editor.step(Direction::Undo),
            Act::Redo => self.editor.step(Direction::Redo),
            Act::Edit => self.inspect(),
            Act::Delete => {
                self.camera.hold();
                self.editor.edit(|workflow| {
                    workflow.remove_nodes(&self.nodes);
                    workflow.wires.retain(|wire| Some(wire) != self.wire.as_ref());
                });
                self.side.take_if(|side| *side == Side::Inspector && self.editor.error.is_none());
            }
            Act::Copy | Act::Duplicate if self.nodes.is_empty() => {}
            Act::Copy => ctx.copy_text(file::export(&merge::part(&self.editor.graph, &self.nodes))),
            Act::Duplicate => self.paste(merge::part(&self.editor.graph, &self.nodes), None),
            Act::SelectAll => self.select(
                self.picture.shown().map(|(node, _)| self.picture.graph.nodes[node].id.clone()).collect::<Vec<_>>(),
            ),
            Act::Escape if self.gesture.is_some() => {
                self.gesture = None;
                self.stale = true;
            }
            Act::Escape if !self.rehearsal.is_empty() && self.side.is_none_or(|side| side == Side::Rehearsal) => {
                self.end_rehearsal()
            }
            Act::Escape if self.side.is_some() => {
                self.side = None;
                self.statuses.renaming = None;
            }
            Act::Escape => self.select([]),
        }
    }

    /// The clipboard and the arrow keys.
    pub(super) fn other_keys(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        if !has_keys(ctx) {
            return;
        }
        let takes_arrows = self.card_in_focus || ctx.memory(|memory| memory.focused().is_none());
        for event in ctx.input(|input| input.events.clone()) {
            match event {
                Event::Copy => self.act(Act::Copy, ctx, cx),
                Event::Cut => {
                    self.act(Act::Copy, ctx, cx);
                    self.act(Act::Delete, ctx, cx);
                }
                Event::Paste(text) => match file::parse(&text) {
                    Ok(other) if merge::is_familiar(&self.editor.graph, &other) => {
                        let pointer = ctx.pointer_hover_pos().filter(|pointer| self.camera.rect.contains(*pointer));
                        self.paste(other, pointer.map(|pointer| self.camera.in_graph(pointer).to_vec2()));
                    }
                    Ok(other) => self.propose(other),
                    Err(error) => self.editor.error = Some(msg!("canvas-paste-failed", cause = error)),
                },
                Event::Key { key, pressed: true, modifiers, .. }
                    if takes_arrows && !modifiers.alt && !modifiers.command =>
                {
                    let step = if modifiers.shift { 1.0 } else { GRID };
                    let by = match key {
                        Key::ArrowLeft => vec2(-step, 0.0),
                        Key::ArrowRight => vec2(step, 0.0),
                        Key::ArrowUp => vec2(0.0, -step),
                        Key::ArrowDown => vec2(0.0, step),
                        _ => continue,
                    };
                    if self.nodes.is_empty() {
                        self.camera.pan(-2.0 * by)
                    } else {
                        self.move_selection(by, Some(egui::Id::new("nudge")))
                    }
                }
                _ => {}
            }
        }
    }

    pub(super) fn move_selection(&mut self, by: Vec2, control: Option<egui::Id>) {
        self.camera.hold();
        if self.board.is_some() {
            self.board_places.iter_mut().filter(|(id, _)| self.nodes.contains(id)).for_each(|(_, place)| *place += by);
            self.stale = true;
            return;
        }
        self.editor.edit_by(control, |workflow| {
            for node in workflow.nodes.iter_mut().filter(|node| self.nodes.contains(&node.id)) {
                node.pos = node.pos.map(|[x, y]| [x + by.x, y + by.y]);
            }
        });
    }

    /// Puts the nodes' corner at `corner`, or else a little beside where they were.
    fn paste(&mut self, mut other: Workflow, corner: Option<Vec2>) {
        if self.editor.graph.start().is_some() {
            let starts = other.nodes.iter().filter(|node| matches!(node.kind, Kind::Start { .. }));
            other.remove_nodes(&starts.map(|node| node.id.clone()).collect::<HashSet<_>>());
        }
        let own = other.nodes.iter().filter_map(|node| node.pos).map(Vec2::from).reduce(Vec2::min).unwrap_or_default();
        let corner = if self.board.is_none() { corner } else { None };
        let offset = corner.map_or(vec2(2.0, 4.0), |corner| ((corner - own) / GRID).round()) * GRID;
        self.camera.hold();
        if let Some(added) = self.editor.edit(|workflow| merge::paste(workflow, &mut other, offset.into())) {
            self.guests.extend(added.iter().cloned());
            self.unfinished.extend(added.iter().cloned());
            self.select(added);
        }
    }
}
