//! What was sent into a chat: the user's messages as bubbles, handoffs as cards, and our instructions as one line.

use std::sync::Arc;

use egui::text::{LayoutJob, TextFormat};
use egui::{Align, Frame, Label, Layout, Rect, Ui, UiBuilder, vec2};

use super::attachments;
use super::work::{Fold, is_open};
use crate::base::Time;
use crate::base::text::excerpt;
use crate::journal::Event;
use crate::model::chat::{Attachment, Mode};
use crate::model::handoff::{HandoffContent, Part, Purpose, Source};
use crate::prompt::status;
use crate::ui::theme::{self, CARD_RADIUS, GAP, LINE, PAD, icon};
use crate::ui::widgets::{Button, caption, card_frame, chip, glyph, icon_button, sides, strong};
use crate::ui::{Cx, Intent, markdown};
use crate::workflow::{is_failure, status_title};
use crate::{i18n, t};

/// A longer message shows its start until it is asked for.
const BUBBLE_BYTES: usize = 1200;
const BUBBLE_LINES: usize = 14;

/// Its line in the log.
pub fn title(content: &Arc<HandoffContent>) -> String {
    Event::Queued { content: content.clone() }.msg().map(|msg| msg.to_string()).unwrap_or_default()
}

pub fn mode_name(mode: Mode) -> Option<String> {
    match mode {
        Mode::Work => None,
        Mode::Plan => Some(t!("plan-mode")),
        Mode::Review => Some(t!("slash-review-mode")),
    }
}

/// `sent` is the text that the model got. Gives the place of its bubble, if it has one.
pub fn content(ui: &mut Ui, cx: &mut Cx, content: &Arc<HandoffContent>, sent: &str, at: Option<Time>) -> Option<Rect> {
    let symbol = match content.purpose {
        Purpose::Direct => return bubble(ui, content.payload.text(), &content.attachments, content.mode),
        Purpose::Start => icon::PLAY,
        Purpose::Schedule => icon::CLOCK,
        Purpose::Handoff | Purpose::Paste => icon::ARROW_BEND_DOWN_RIGHT,
        Purpose::Automatic => icon::KANBAN,
        Purpose::Prompt
        | Purpose::Compact
        | Purpose::Monitor
        | Purpose::Plan
        | Purpose::Diagnosis
        | Purpose::Report => {
            instruction(ui, title(content), sent);
            return None;
        }
    };
    ui.add_space(PAD);
    card_frame(ui).inner_margin(egui::Margin { left: PAD as i8, right: 4, top: 4, bottom: GAP as i8 }).show(ui, |ui| {
        ui.set_width(ui.available_width());
        let tokens = theme::tokens(ui);
        let id = ui.id().with("open");
        let parts = &content.payload.parts;
        let left = |ui: &mut Ui| {
            ui.label(glyph(symbol).color(tokens.accent));
            ui.label(strong(title(content)));
        };
        let right = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 0.0;

            let (caret, name) = if is_open(ui, id, false, false) {
                (icon::CARET_UP, t!("chat-handoff-less"))
            } else {
                (icon::CARET_DOWN, t!("chat-handoff-more"))
            };
            let clicked = icon_button(ui, caret, name).clicked();
            parts.iter().rev().for_each(|part| source_link(ui, cx, part));
            ui.spacing_mut().item_spacing.x = GAP;
            ui.add_space(GAP / 2.0);
            if let Some(time) = at {
                ui.label(caption(i18n::moment(time, cx.now)));
            }
            if content.payload.failed_check() {
                chip(ui, t!("chat-check-failed"), tokens.failed);
            }
            if let Some(status) = &content.payload.status {
                status_chip(ui, status);
            }
            is_open(ui, id, false, clicked)
        };
        let open = sides(ui, left, right).1;
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| !part.text.trim().is_empty()) {
            if parts.len() > 1
                && let Some(origin) = origin(&part.from)
            {
                ui.add(Label::new(caption(origin)).truncate());
            }
            let text = content.caption.as_ref().map_or(&part.text, |caption| &caption.text);
            match (open, &part.from) {
                (true, Source::Check { .. }) => markdown::code(ui, index, &t!("work-output"), &part.text),
                (true, _) => markdown::answer(ui, index, status::split(text).0),
                (false, _) => {
                    let format =
                        TextFormat { line_height: Some(LINE), ..TextFormat::simple(theme::body(), tokens.muted) };
                    let mut job = LayoutJob::single_section(markdown::gist(status::split(text).0), format);
                    job.wrap.max_rows = 2;
                    ui.add(Label::new(job).wrap().show_tooltip_when_elided(false));
                }
            }
        }
        if open {
            Fold::new(icon::TEXT_ALIGN_LEFT, t!("chat-as-sent"))
                .show(ui, "sent", |ui| markdown::plain(ui, "text", sent));
        }
    });
    None
}

pub fn status_chip(ui: &mut Ui, status: &str) {
    let tokens = theme::tokens(ui);
    chip(ui, status_title(status).to_string(), if is_failure(status) { tokens.failed } else { tokens.blue });
}

fn source_link(ui: &mut Ui, cx: &mut Cx, part: &Part) {
    if let Source::Agent { name, chat: Some(chat), turn, .. } = &part.from
        && icon_button(ui, icon::ARROW_SQUARE_OUT, t!("chat-go-to-source", name = name)).clicked()
    {
        cx.ask(Intent::ShowChat { chat: chat.clone(), turn: turn.clone() });
    }
}

fn origin(source: &Source) -> Option<String> {
    Some(match source {
        Source::User => return None,
        Source::Agent { name, .. } => name.clone(),
        Source::Failure { name, .. } => t!("chat-part-failure", name = name),
        Source::LastWork { name } => t!("chat-part-last-work", name = name),
        Source::Check { command, .. } => t!("chat-part-check", command = excerpt(command, 120)),
        Source::Reply { question, .. } => t!("chat-part-reply", question = excerpt(question, 120)),
        other => other.title().to_string(),
    })
}

pub fn instruction(ui: &mut Ui, title: String, sent: &str) {
    ui.add_space(GAP);
    Fold::new(icon::GEAR_SIX, title).show(ui, "instruction", |ui| markdown::plain(ui, "text", sent));
}

/// Gives its place, unless it has no text.
pub fn bubble(ui: &mut Ui, text: &str, attached: &[Attachment], mode: Mode) -> Option<Rect> {
    ui.add_space(PAD);
    if let Some(mode) = mode_name(mode) {
        let layout = Layout::right_to_left(Align::Min);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), layout, |ui| ui.label(caption(mode)));
    }
    let tokens = theme::tokens(ui);
    let id = ui.id().with("whole");
    let text = text.trim_end();
    if !attached.is_empty() {
        let layout = Layout::right_to_left(Align::Min).with_main_wrap(true);
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), layout, |ui| {
            attached.iter().rev().for_each(|attachment| attachments::show(ui, attachment));
        });
    }
    if text.is_empty() {
        return None;
    }
    let start = &text[..text.floor_char_boundary(BUBBLE_BYTES)];
    let start = start.match_indices('\n').nth(BUBBLE_LINES - 1).map_or(start, |(end, _)| &start[..end]);
    let widest = (ui.available_width() * 0.8).floor() - 2.0 * PAD;
    let is_long = start.len() < text.len();
    let needed = ui.painter().layout(start.to_owned(), theme::body(), tokens.text, widest).size().x.ceil() + 2.0;
    let width = if is_long { widest } else { needed.min(widest) };
    let space = ui.available_rect_before_wrap();
    let place = Rect::from_x_y_ranges(space.right() - width - 2.0 * PAD..=space.right(), space.y_range());
    let frame = Frame::new().fill(tokens.selection).corner_radius(CARD_RADIUS + 2.0).inner_margin(vec2(PAD, GAP));
    let shown = ui.scope_builder(UiBuilder::new().max_rect(place), |ui| {
        frame.show(ui, |ui| {
            let whole = !is_long || is_open(ui, id, false, false);
            markdown::plain(ui, "text", if whole { text } else { start });
            if is_long {
                let label = if whole { t!("chat-show-less") } else { t!("chat-show-more") };
                let clicked = Button::bare(label).colour(tokens.accent).show(ui).clicked();
                is_open(ui, id, false, clicked);
            }
        })
    });
    Some(shown.inner.response.rect)
}
