//! What an agent did on the way to its answer: commands and file changes, each folded into one line.

use std::path::Path;

use egui::{AsIdSalt, Color32, FontId, Frame, Id, Margin, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use crate::base::text::excerpt;
use crate::files::LineCounts;
use crate::model::chat::{FileChange, Progress};
use crate::t;
use crate::ui::markdown;
use crate::ui::theme::{self, GAP, ICON, RADIUS, icon};
use crate::ui::widgets::{Button, State, caption, elided, focus_ring, paint_line, paint_mark};

/// How much of the end of a command's output shows before it is asked for in full.
const TAIL_LINES: usize = 16;
const TAIL_BYTES: usize = 4000;

/// A muted line with an icon, which opens to show more.
#[must_use = "call show"]
pub struct Fold {
    icon: &'static str,
    title: String,
    font: FontId,
    notes: Vec<(String, Color32)>,
    running: bool,
    open_at_first: bool,
}

/// What a search does to the folds around a hit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unfold {
    No,
    ForNow,
    ForGood,
}

pub(super) fn unfolding(ui: &mut Ui, unfold: Unfold, content: impl FnOnce(&mut Ui)) {
    ui.data_mut(|data| data.insert_temp(Id::NULL, unfold));
    content(ui);
    ui.data_mut(|data| data.insert_temp(Id::NULL, Unfold::No));
}

/// Whether the fold with this ID is open, after a click has been taken in.
pub(super) fn is_open(ui: &Ui, id: Id, at_first: bool, clicked: bool) -> bool {
    ui.data_mut(|data| {
        let was = data.get_temp(id).unwrap_or(at_first);
        let unfold = data.get_temp(Id::NULL).unwrap_or(Unfold::No);
        let open = (was ^ clicked) || unfold == Unfold::ForGood;
        if open != was {
            data.insert_temp(id, open);
        }
        open || unfold == Unfold::ForNow
    })
}

impl Fold {
    pub fn new(icon: &'static str, title: impl Into<String>) -> Self {
        Self { icon, title: title.into(), font: theme::body(), notes: Vec::new(), running: false, open_at_first: false }
    }

    pub fn code(self) -> Self {
        Self { font: theme::code(), ..self }
    }

    pub fn open_at_first(self, open_at_first: bool) -> Self {
        Self { open_at_first, ..self }
    }

    /// A few words after the title.
    pub fn note(mut self, text: String, colour: Color32) -> Self {
        self.notes.push((text, colour));
        self
    }

    pub fn progress(self, ui: &Ui, progress: Progress) -> Self {
        let tokens = theme::tokens(ui);
        match progress {
            Progress::Running => Self { running: true, ..self },
            Progress::Done => self,
            Progress::Failed => self.note(t!("work-failed"), tokens.failed),
            Progress::Declined => self.note(t!("work-declined"), tokens.needs_you),
        }
    }

    pub fn show(self, ui: &mut Ui, id: impl AsIdSalt, content: impl FnOnce(&mut Ui)) {
        let id = ui.id().with(id);
        let at_first = self.open_at_first;
        if self.line(ui, id, &mut |ui, clicked| is_open(ui, id, at_first, clicked)) {
            let margin = Margin { left: (ICON + GAP) as i8, right: 0, top: 0, bottom: GAP as i8 / 2 };
            Frame::new().inner_margin(margin).show(ui, |ui| ui.push_id(id, content));
        }
    }

    /// The line alone. `open` is told whether it was clicked, and its result is returned.
    pub(super) fn line(self, ui: &mut Ui, id: Id, open: &mut dyn FnMut(&Ui, bool) -> bool) -> bool {
        let tokens = theme::tokens(ui);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), tokens.row - 4.0));
        let response = ui.interact(rect, id.with("line"), Sense::click());
        let open = open(ui, response.clicked());
        response.widget_info(|| {
            let notes: String = self.notes.iter().map(|(note, _)| format!(", {note}")).collect();
            WidgetInfo::selected(WidgetType::CollapsingHeader, true, open, format!("{}{notes}", self.title))
        });
        let ink = if response.hovered() { tokens.text } else { tokens.muted };
        let y = rect.center().y;
        let glyph = |x: f32, glyph: &str, size: f32| {
            ui.painter().text(pos2(x + ICON / 2.0, y), egui::Align2::CENTER_CENTER, glyph, theme::icons(size), ink);
        };
        if self.running {
            paint_mark(ui, pos2(rect.left() + ICON / 2.0, y), State::Running);
        } else {
            glyph(rect.left(), self.icon, 15.0);
        }
        let notes = self.notes.iter().map(|(note, colour)| elided(ui, note, theme::caption(), *colour, 200.0));
        let notes: Vec<_> = notes.collect();
        let taken: f32 = notes.iter().map(|note| note.size().x + GAP).sum();
        let title = elided(ui, &self.title, self.font, ink, rect.width() - taken - 2.0 * (ICON + GAP));
        let mut x = rect.left() + ICON + GAP;
        for text in std::iter::once(title).chain(notes) {
            let width = text.size().x;
            paint_line(ui, pos2(x, y), text);
            x += width + GAP;
        }
        glyph(x - GAP / 2.0, if open { icon::CARET_DOWN } else { icon::CARET_RIGHT }, 11.0);
        focus_ring(ui, &response, RADIUS);
        open
    }
}

/// A command, which opens to show its output.
pub fn command(
    ui: &mut Ui,
    id: impl AsIdSalt,
    command: &str,
    output: &str,
    exit_code: Option<i32>,
    progress: Progress,
) {
    let title = excerpt(command, 200);
    let fold = Fold::new(icon::TERMINAL_WINDOW, &title).code();
    let fold = match exit_code.filter(|code| *code != 0 && progress != Progress::Declined) {
        Some(code) => fold.note(t!("work-exit-code", code = code.to_string()), theme::tokens(ui).failed),
        None => fold.progress(ui, progress),
    };
    fold.show(ui, id, |ui| {
        markdown::code(ui, "command", "shell", command);
        let output = output.trim_end();
        if output.is_empty() {
            return;
        }
        let lines = output.rmatch_indices('\n').nth(TAIL_LINES - 1).map_or(0, |(newline, _)| newline + 1);
        let start = lines.max(output.ceil_char_boundary(output.len().saturating_sub(TAIL_BYTES)));
        let all = ui.id().with("all");
        let whole = start == 0 || is_open(ui, all, false, false);
        if !whole {
            let label = t!("work-show-all", lines = output.lines().count());
            let clicked = Button::bare(label).icon(icon::ARROWS_OUT_LINE_VERTICAL).show(ui).clicked();
            is_open(ui, all, false, clicked);
        }
        markdown::code(ui, "output", &t!("work-output"), &readable(if whole { output } else { &output[start..] }));
    });
}

/// A terminal's output without its colour codes, and with only the last state of lines that were written over.
pub fn readable(output: &str) -> String {
    let mut text = String::with_capacity(output.len());
    for line in output.lines() {
        let mut parts = line.trim_end_matches('\r').rsplit('\r').next().unwrap_or(line).split("\x1b[");
        text.extend(parts.next());
        text.extend(parts.filter_map(|part| Some(part.split_once(|character| ('@'..='~').contains(&character))?.1)));
        text.push('\n');
    }
    text
}

/// One line for each changed file, which opens to show its diff. Paths inside `folder` are shown from there.
pub fn changes(ui: &mut Ui, id: impl AsIdSalt, changes: &[FileChange], folder: &Path) {
    ui.push_id(id, |ui| files(ui, changes, folder, Progress::Done, false));
}

pub(super) fn files(ui: &mut Ui, changes: &[FileChange], folder: &Path, progress: Progress, open: bool) {
    for (index, change) in changes.iter().enumerate() {
        let fold = file_fold(ui, change, changed_lines(change), folder).open_at_first(open).progress(ui, progress);
        fold.show(ui, index, |ui| file_diff(ui, change));
    }
}

/// It reads the whole diff.
pub(super) fn changed_lines(change: &FileChange) -> LineCounts {
    let hunks = change.diff.find("@@ ").map_or(&*change.diff, |start| &change.diff[start..]);
    let mut counts = LineCounts::default();
    for line in hunks.lines() {
        counts.added += usize::from(line.starts_with('+'));
        counts.removed += usize::from(line.starts_with('-'));
    }
    counts
}

pub(super) fn file_fold(ui: &Ui, change: &FileChange, lines: LineCounts, folder: &Path) -> Fold {
    let tokens = theme::tokens(ui);
    let path = change.path.strip_prefix(folder).unwrap_or(&change.path).display().to_string();
    let mut fold = Fold::new(icon::PENCIL_SIMPLE_LINE, path).code();
    for (sign, count, colour) in [('+', lines.added, tokens.green), ('-', lines.removed, tokens.red)] {
        if count > 0 {
            fold = fold.note(format!("{sign}{}", crate::i18n::number(count as i64)), colour);
        }
    }
    fold
}

pub(super) fn file_diff(ui: &mut Ui, change: &FileChange) {
    if change.diff.trim().is_empty() {
        ui.label(caption(t!("work-no-diff")));
    } else {
        markdown::code(ui, "diff", "diff", &change.diff);
    }
}
