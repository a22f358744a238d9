//! Folds the lines of each turn into one entry, and draws an entry with its text wrapped.

use std::collections::{HashMap, VecDeque};

use egui::text::{LayoutJob, TextFormat};
use egui::{Align2, Color32, Rect, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use crate::base::{HandoffId, RunId};
use crate::runtime::log::{Kind, Line};
use crate::ui::identity::Identity;
use crate::ui::theme::{self, GAP, LINE, RADIUS, Tokens, icon};
use crate::ui::widgets::{Button, focus_ring, paint_icon};
use crate::workflow::Workflow;
use crate::{i18n, t};

/// Where the text begins, to the right of the initials or the icon.
const INDENT: f32 = LINE + GAP + 2.0;
const CLOCK_WIDTH: f32 = 60.0;

/// A turn, or a line that belongs to none. Both fields are places among the log's lines.
pub(super) struct Entry {
    pub lines: Vec<usize>,
    /// The line that says how far the turn has come.
    pub headline: usize,
}

pub(super) enum Click {
    Line(usize),
    Details,
}

pub(super) fn fold(lines: &VecDeque<Line>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut open_turns: HashMap<&HandoffId, usize> = HashMap::new();
    let mut latest_of_agent: HashMap<(&Option<RunId>, &String), usize> = HashMap::new();
    for (place, line) in lines.iter().enumerate() {
        let known = match (&line.handoff, &line.agent) {
            (Some(handoff), _) => open_turns.get(handoff).copied(),
            (None, Some(agent)) => latest_of_agent.get(&(&line.run, agent)).copied(),
            (None, None) => None,
        };
        let index = known.unwrap_or(entries.len());
        if known.is_none() {
            entries.push(Entry { lines: Vec::new(), headline: place });
        }
        entries[index].lines.push(place);
        let (Some(handoff), Some(agent)) = (&line.handoff, &line.agent) else { continue };
        entries[index].headline = place;
        latest_of_agent.insert((&line.run, agent), index);
        // A handoff that is tried again takes another turn, which must not hide how this one ended.
        if matches!(line.kind, Kind::Sent | Kind::Confirmed) {
            open_turns.insert(handoff, index);
        } else {
            open_turns.remove(handoff);
        }
    }
    entries
}

impl Entry {
    pub fn show(&self, ui: &mut Ui, lines: &VecDeque<Line>, team: &Workflow, is_open: bool) -> Option<Click> {
        let tokens = theme::tokens(ui);
        let line = &lines[self.headline];
        ui.spacing_mut().item_spacing.y = 0.0;
        if line.kind == Kind::Started {
            let (_, gap) = ui.allocate_space(vec2(ui.available_width(), GAP));
            ui.painter().hline(gap.x_range(), gap.center().y, tokens.hairline_stroke());
        }
        let status = self.lines.iter().rev().find_map(|&place| lines[place].status.as_ref());
        let row = LogRow {
            line,
            status: status.filter(|_| self.lines.len() > 1).map(ToString::to_string),
            identity: line.agent.as_ref().map(|name| Identity::of(ui, team, name)),
            indent: 0.0,
        };
        let (rect, clicked) = row.show(ui);
        let mut click = clicked.then_some(Click::Line(self.headline));
        if self.lines.len() > 1 && ui.is_rect_visible(rect) {
            let caret = if is_open { icon::CARET_UP } else { icon::CARET_DOWN };
            let corner = pos2(rect.right() - CLOCK_WIDTH - tokens.row + GAP, rect.top());
            let place = Rect::from_min_size(corner, egui::Vec2::splat(tokens.row));
            if ui.place(place, |ui: &mut Ui| Button::icon_only(caret, t!("log-turn-details")).show(ui)).clicked() {
                click = Some(Click::Details);
            }
        }
        if is_open {
            for &place in &self.lines {
                let (_, clicked) = LogRow { line: &lines[place], status: None, identity: None, indent: LINE }.show(ui);
                if clicked {
                    click = Some(Click::Line(place));
                }
            }
        }
        click
    }
}

struct LogRow<'a> {
    line: &'a Line,
    status: Option<String>,
    identity: Option<Identity>,
    indent: f32,
}

impl LogRow<'_> {
    /// Returns where it was drawn, and whether it was clicked.
    fn show(self, ui: &mut Ui) -> (Rect, bool) {
        let tokens = theme::tokens(ui);
        let line = self.line;
        let (glyph, colour) = symbol(line.kind, &tokens);
        let ink = match line.kind {
            Kind::Problem => tokens.failed,
            _ if colour == tokens.muted && self.identity.is_none() => tokens.muted,
            _ => tokens.text,
        };
        let font = if matches!(line.kind, Kind::Started | Kind::Ended) { theme::strong() } else { theme::body() };
        let text = line.msg.to_string();
        let caret_width = if self.identity.is_some() { tokens.row - GAP } else { 0.0 };
        let width = ui.available_width() - self.indent - INDENT - CLOCK_WIDTH - caret_width;
        let mut job = LayoutJob::simple(text.clone(), font, ink, width);
        if let Some(status) = &self.status {
            job.append(&format!(" · {status}"), 0.0, TextFormat::simple(theme::body(), tokens.muted));
        }
        let galley = ui.painter().layout_job(job);
        let padding = (tokens.row - galley.size().y / galley.rows.len().max(1) as f32) / 2.0;
        let (id, rect) = ui.allocate_space(vec2(ui.available_width(), (galley.size().y + 2.0 * padding).round()));
        if !ui.is_rect_visible(rect) {
            return (rect, false);
        }

        let leads_on = line.place.is_some() || line.run.is_some() || matches!(line.kind, Kind::InboxItem(_));
        let response = ui.interact(rect, id, if leads_on { Sense::click() } else { Sense::hover() });
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &text));
        if leads_on && response.contains_pointer() {
            ui.painter().rect_filled(rect, RADIUS, tokens.hover);
        }
        focus_ring(ui, &response, RADIUS);
        let left = rect.left() + self.indent;
        let centre = pos2(left + 2.0 + LINE / 2.0, rect.top() + tokens.row / 2.0);
        match &self.identity {
            Some(identity) => identity.paint(ui, centre, LINE),
            None => paint_icon(ui, centre, glyph, colour),
        }
        ui.painter().galley(pos2(left + INDENT, rect.top() + padding), galley, ink);
        let clock = pos2(rect.right() - 4.0, centre.y);
        ui.painter().text(clock, Align2::RIGHT_CENTER, i18n::clock(line.at), theme::caption(), tokens.muted);
        (rect, response.clicked())
    }
}

fn symbol(kind: Kind, tokens: &Tokens) -> (&'static str, Color32) {
    match kind {
        Kind::Started => (icon::PLAY, tokens.green),
        Kind::Ended => (icon::FLAG_CHECKERED, tokens.text),
        Kind::Sent => (icon::ARROW_RIGHT, tokens.blue),
        Kind::Confirmed => (icon::CHECKS, tokens.muted),
        Kind::Answered => (icon::CHECK_CIRCLE, tokens.done),
        Kind::Interrupted => (icon::PAUSE_CIRCLE, tokens.text),
        Kind::Routed => (icon::ARROW_BEND_DOWN_RIGHT, tokens.muted),
        Kind::Waiting => (icon::HOURGLASS, tokens.muted),
        Kind::InboxItem(_) => (icon::WARNING_CIRCLE, tokens.needs_you),
        Kind::Problem => (icon::X_CIRCLE, tokens.failed),
        Kind::Other => (icon::INFO, tokens.muted),
    }
}
