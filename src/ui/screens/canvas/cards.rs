//! Paints cards and labels. Zoomed out they show less, and their text does not get smaller.

use egui::{Align2, Color32, FontId, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2, pos2, vec2};

use super::camera::READABLE;
use super::marks::Mark;
use super::paint::{Pen, kind_colour, kind_icon, problem_sign};
use super::picture::Picture;
use super::words;
use crate::t;
use crate::ui::identity::Identity;
use crate::ui::theme::colour::mix;
use crate::ui::theme::{self, CARD_RADIUS, icon};
use crate::ui::widgets::{State, paint_mark};
use crate::workflow::arrange::{LABEL_SIZE, NAME_SIZE, is_label};
use crate::workflow::{Kind, NodeIndex};

const TILE: f32 = 30.0;
const PADDING: f32 = 10.0;
/// Below this zoom, a card is too low for two lines.
const TWO_LINES: f32 = 0.65;
/// Below this zoom, a label has no text.
const LABELLED: f32 = 0.55;
/// Below this zoom, a card is lower than a line of text.
const NAMED: f32 = 0.24;

#[derive(Clone, Copy, PartialEq)]
pub enum Emphasis {
    None,
    Hovered,
    Selected,
}

impl Pen {
    pub fn card(&self, ui: &Ui, picture: &Picture, node: NodeIndex, mark: &Mark, emphasis: Emphasis) {
        let kind = picture.graph.kind(node);
        let mut rect = self.to_screen * picture.cards[node].rect;
        if is_label(kind) {
            rect = self.label(rect, kind, mark, emphasis);
        } else {
            self.body(rect, mark, emphasis);
            self.content(rect, picture, node, mark);
        }
        self.badges(ui, rect, picture, node, mark);
    }

    /// A ring around it means that it is selected, and nothing else does.
    fn frame(&self, rect: Rect, radius: f32, fill: Color32, border: Stroke, emphasis: Emphasis) {
        if emphasis == Emphasis::Selected {
            self.painter.rect_stroke(rect.expand(2.0), radius + 2.0, self.tokens.focus_stroke(), StrokeKind::Outside);
        }
        self.painter.rect(rect, radius, fill, border, StrokeKind::Inside);
    }

    /// The border of a card that wants attention.
    fn alert(&self, mark: &Mark) -> Option<Stroke> {
        let state = mark.state.filter(|state| matches!(state, State::NeedsYou | State::Failed));
        let is_blocked = mark.problems.first().is_some_and(|problem| !problem.hint);
        let colour = mark.outline.or(state.map(|state| state.colour(&self.tokens)));
        colour.map(|colour| Stroke::new(1.5, colour)).or(is_blocked.then_some(Stroke::new(1.0, self.tokens.red)))
    }

    /// Gives the place that the label takes, which is more than its own if its text needs that.
    fn label(&self, mut rect: Rect, kind: &Kind, mark: &Mark, emphasis: Emphasis) -> Rect {
        let hue = kind_colour(kind, &self.tokens);
        let font = FontId::proportional(self.font_size(LABEL_SIZE));
        let text = (self.zoom() >= LABELLED)
            .then(|| self.line_of_text(kind.title().to_string(), font, self.tokens.text, f32::INFINITY));
        if let Some(text) = &text {
            rect = Rect::from_center_size(rect.center(), rect.size().max(text.size() + vec2(10.0, 2.0)));
        }
        let strength = if emphasis == Emphasis::None { 0.5 } else { 1.0 };
        let border = self.alert(mark).unwrap_or(Stroke::new(1.0, mix(self.paper(), hue, strength)));
        self.frame(rect, rect.height() / 2.0, mix(self.paper(), hue, 0.08), border, emphasis);
        if let Some(text) = text {
            self.painter.galley(rect.center() - text.size() / 2.0, text, self.tokens.text);
        }
        rect
    }

    fn body(&self, rect: Rect, mark: &Mark, emphasis: Emphasis) {
        let tokens = &self.tokens;
        let radius = CARD_RADIUS * self.zoom();
        let plain = Stroke::new(1.0, if emphasis == Emphasis::Hovered { tokens.outline } else { tokens.border });
        let is_running = mark.state == Some(State::Running);
        if !tokens.dark && self.zoom() >= LABELLED {
            self.painter.rect_filled(rect.translate(vec2(0.0, 1.5)), radius, tokens.shadow.gamma_multiply(0.4));
        }
        let fill = if is_running { tokens.tint(tokens.running) } else { self.paper() };
        self.frame(rect, radius, fill, self.alert(mark).unwrap_or(plain), emphasis);

        let bar =
            if is_running { Some((1.0, tokens.running)) } else { mark.progress.map(|share| (share, tokens.orange)) };
        if let Some((share, colour)) = bar {
            let inset = 3.0 * self.zoom();
            let track = rect.shrink2(vec2(radius, inset)).with_min_y(rect.bottom() - 2.0 * inset);
            self.painter.rect_filled(track.with_max_x(track.left() + track.width() * share), inset / 2.0, colour);
        }
    }

    /// The name comes first: the tile and the second line give way to it.
    fn content(&self, rect: Rect, picture: &Picture, node: NodeIndex, mark: &Mark) {
        let zoom = self.zoom();
        if zoom < NAMED {
            return;
        }
        let colour = self.tokens.text;
        let title = picture.graph.kind(node).title().to_string();
        let font = theme::semibold(self.font_size(NAME_SIZE));
        let name = self.line_of_text(title, font, colour, rect.width() - 4.0);
        let tile = Rect::from_center_size(
            rect.left_center() + vec2(PADDING + TILE / 2.0, 0.0) * zoom,
            Vec2::splat(TILE * zoom),
        );
        let room = rect.with_min_x(tile.right() + 8.0 * zoom).with_max_x(rect.right() - 5.0 * zoom);
        let has_tile = zoom >= READABLE && name.size().x <= room.width();
        let room = if has_tile { room } else { rect.shrink2(vec2(3.0, 0.0)) };
        if has_tile {
            self.tile(tile, picture, node);
        }
        // What changes during a run is worth a second line for as long as one fits.
        let has_second = has_tile || (mark.text.is_some() && zoom >= TWO_LINES);
        let second = if has_second { self.second_line(picture, node, mark) } else { None };
        let font = FontId::proportional(self.font_size(11.5));
        let second = second.map(|(text, colour)| self.line_of_text(text, font, colour, room.width()));
        let height = name.size().y + second.as_ref().map_or(0.0, |second| second.size().y);
        let mut top = room.center().y - height / 2.0;
        for line in [name].into_iter().chain(second) {
            let size = line.size();
            let left = if has_tile { room.left() } else { room.center().x - size.x / 2.0 };
            self.painter.galley(pos2(left, top), line, colour);
            top += size.y;
        }
    }

    fn tile(&self, tile: Rect, picture: &Picture, node: NodeIndex) {
        let radius = 7.0 * self.zoom();
        let Some(agent) = picture.graph.agent_at(node) else {
            let kind = picture.graph.kind(node);
            let colour = kind_colour(kind, &self.tokens);
            self.painter.rect_filled(tile, radius, mix(self.paper(), colour, 0.16));
            return self.icon(tile.center(), kind_icon(kind), self.font_size(17.0), colour);
        };
        let Identity { colour, initials } = Identity::of(self.painter.ctx(), &picture.graph, &agent.name);
        self.painter.rect_filled(tile, radius, mix(self.paper(), colour, 0.16));
        let font = theme::semibold(self.font_size(12.0));
        self.painter.text(tile.center(), Align2::CENTER_CENTER, initials, font, colour);
        if agent.manager {
            let crown = tile.right_top() + vec2(-1.0, 1.0);
            self.painter.circle_filled(crown, 7.0, self.paper());
            self.icon(crown, icon::CROWN_SIMPLE, 11.0, colour);
        }
    }

    fn second_line(&self, picture: &Picture, node: NodeIndex, mark: &Mark) -> Option<(String, Color32)> {
        let tokens = &self.tokens;
        let faults = mark.problems.iter().filter(|problem| !problem.hint).count();
        match &mark.text {
            Some(text) => Some((text.clone(), mark.state.map_or(tokens.muted, |state| state.colour(tokens)))),
            None if faults > 0 => Some((t!("canvas-problem-count", count = faults), tokens.red)),
            None => Some((words::summary(&picture.graph, node, self.now)?, tokens.muted)),
        }
    }

    fn icon(&self, centre: Pos2, icon: &str, size: f32, colour: Color32) {
        self.painter.text(centre, Align2::CENTER_CENTER, icon, theme::icons(size), colour);
    }

    /// The signs on the corners: the state or a problem, an Error route, and Start's task.
    fn badges(&self, ui: &Ui, rect: Rect, picture: &Picture, node: NodeIndex, mark: &Mark) {
        let tokens = &self.tokens;
        let corner = rect.right_top() + vec2(-4.0, 1.0);
        if let Some(state) = mark.state {
            self.painter.circle_filled(corner, 9.5, self.ground());
            paint_mark(ui, corner, state);
        } else if let Some(problem) = mark.problems.first()
            && self.zoom() >= NAMED
        {
            let (sign, colour) = problem_sign(problem, tokens);
            self.painter.circle_filled(corner, 8.5, self.ground());
            self.icon(corner, sign, 17.0, colour);
        }
        if self.zoom() < LABELLED {
            return;
        }
        let badge = |centre: Pos2, icon: &str, colour: Color32| {
            self.painter.circle(centre, 8.0, tokens.tint(colour), Stroke::new(1.0, mix(self.paper(), colour, 0.6)));
            self.icon(centre, icon, 11.0, colour);
        };
        if picture.folded_after(node).any(|filter| !picture.cards[filter].shown) {
            badge(rect.right_bottom() + vec2(-4.0, -3.0), icon::LIGHTNING, tokens.red);
        }
        if matches!(picture.graph.kind(node), Kind::Start { text, .. } if !text.trim().is_empty()) {
            badge(rect.left_top() + vec2(3.0, 2.0), icon::CHAT_TEXT, tokens.green);
        }
    }
}
