//! The artifact reader: a run's files, and the chosen one with its sections.

use std::path::PathBuf;

use egui::{Frame, Margin, Panel, ScrollArea, TextureHandle, Ui};

use crate::runtime::runs::timeline::Timeline;
use crate::runtime::runs::{Artifact, Content};
use crate::ui::markdown::{self, Reader};
use crate::ui::presence::Presence;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::texture;
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};
use crate::{i18n, t};

#[derive(Default)]
pub(super) struct Files {
    /// The file to show, as soon as the list has it.
    pub wanted: Option<PathBuf>,
    files: Option<Vec<Artifact>>,
    listing: Job<Vec<Artifact>>,
    /// How far the timeline had come when the list was asked for.
    listed_at: Option<u64>,
    presence: Presence,
    chosen: Option<Artifact>,
    reading: Job<Content>,
    shown: Option<Shown>,
}

enum Shown {
    Text(Box<Reader>),
    Picture(TextureHandle),
}

impl Files {
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, timeline: &Timeline) {
        self.load(ui, cx, timeline);
        if let Some(message) = &self.listing.error {
            error(ui, message);
        }
        let Some(files) = &self.files else {
            return placeholder_rows(ui, if self.listing.error.is_none() { 4 } else { 0 });
        };
        if files.is_empty() {
            return Empty::new(icon::FILES, t!("runs-no-files")).text(t!("runs-no-files-help")).show(ui);
        }
        let frame = Frame::new().fill(theme::tokens(ui).panel).inner_margin(GAP / 2.0);
        // In a page that scrolls, a panel must not take the clicks of the bars that it lies under.
        let visible = ui.clip_rect();
        Panel::left("files").default_size(188.0).size_range(120.0..=360.0).frame(frame).show(ui, |ui| {
            ui.shrink_clip_rect(visible);
            ui.spacing_mut().item_spacing.y = 0.0;
            ScrollArea::vertical().auto_shrink(false).show_rows(ui, Row::height(ui, true), files.len(), |ui, range| {
                for file in &files[range] {
                    if ui.push_id(&file.path, |ui| row(file, self.chosen.as_ref()).show(ui)).inner.clicked() {
                        self.wanted = Some(file.path.clone());
                        ui.request_repaint();
                    }
                }
            });
        });
        egui::CentralPanel::no_frame().show(ui, |ui| {
            ui.shrink_clip_rect(visible);
            self.reader(ui, cx);
        });
    }

    fn load(&mut self, ui: &Ui, cx: &Cx<'_>, timeline: &Timeline) {
        self.files = self.listing.take().or(self.files.take());
        let is_stale = self.presence.has_appeared(ui) || self.listed_at != Some(timeline.seen);
        if timeline.is_whole && !self.listing.is_busy() && is_stale {
            self.listing.start(cx.handle.artifacts(timeline));
            self.listed_at = Some(timeline.seen);
        }
        let files = self.files.as_deref().unwrap_or_default();
        let find = |path: Option<&PathBuf>| path.and_then(|path| files.iter().find(|file| file.path == *path));
        let file =
            find(self.wanted.as_ref()).or_else(|| find(self.chosen.as_ref().map(|file| &file.path))).or(files.first());
        if let Some(file) = file.filter(|file| Some(*file) != self.chosen.as_ref()) {
            self.reading.start(cx.handle.read_artifact(timeline, file.path.clone()));
            self.chosen = Some(file.clone());
            self.shown = None;
        }
        self.shown = match self.reading.take() {
            Some(Content::Markdown(text)) => Some(Shown::Text(Box::new(Reader::new(ui, text)))),
            Some(Content::Picture(picture)) => Some(Shown::Picture(texture(ui, "artifact", &picture))),
            None => self.shown.take(),
        };
    }

    fn reader(&mut self, ui: &mut Ui, cx: &Cx<'_>) {
        let Some(file) = &self.chosen else { return };
        ui.spacing_mut().item_spacing.y = 0.0;
        Frame::new().inner_margin(Margin { left: PAD as i8, ..Margin::same(4) }).show(ui, |ui| {
            let facts = |ui: &mut Ui| {
                ui.label(strong(file.name.rsplit('/').next().unwrap_or_default()));
                ui.label(caption(format!("{} · {}", size(file.bytes), i18n::moment(file.modified, cx.now))));
            };
            sides(ui, facts, |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                markdown::copy_button(ui, t!("runs-copy-path"), || file.path.display().to_string());
                if let Some(Shown::Text(reader)) = &mut self.shown {
                    sections(ui, reader);
                }
            });
        });
        divider(ui);
        ui.spacing_mut().item_spacing.y = GAP;
        match (&mut self.shown, &self.reading.error) {
            (Some(Shown::Text(_)), _) if file.bytes == 0 => {
                Empty::new(icon::FILE_DASHED, t!("runs-file-empty")).show(ui)
            }
            (Some(Shown::Text(reader)), _) => reader.show(ui),
            (Some(Shown::Picture(texture)), _) => page(ui, "picture", |ui| {
                ui.add(egui::Image::new(&*texture).max_width(ui.available_width()).alt_text(&file.name));
            }),
            (None, Some(why)) => Empty::new(icon::FILE_X, t!("runs-file-not-shown")).text(why.to_string()).show(ui),
            (None, None) => placeholder_rows(ui, 6),
        }
    }
}

fn row(file: &Artifact, chosen: Option<&Artifact>) -> Row {
    let (folder, name) = file.name.rsplit_once('/').unwrap_or(("", &file.name));
    let place = match folder {
        "" if file.in_run_folder => t!("runs-run-folder"),
        "" => t!("runs-project-folder"),
        folder => folder.to_owned(),
    };
    let glyph = match name.rsplit('.').next() {
        Some("md") => icon::FILE_TEXT,
        Some("png" | "jpg" | "jpeg") => icon::IMAGE,
        _ => icon::FILE_CODE,
    };
    Row::new(name).icon(glyph).subtitle(place).selected(chosen.is_some_and(|chosen| chosen.path == file.path))
}

fn sections(ui: &mut Ui, reader: &mut Reader) {
    let count = reader.sections().len();
    if count < 2 {
        return;
    }
    menu(&Button::bare(t!("runs-sections")).icon(icon::LIST_BULLETS).show(ui), |ui| {
        ui.set_width(300.0);
        let current = reader.current();
        let scroll = ScrollArea::vertical().max_height(360.0).min_scrolled_height(360.0);
        scroll.show_rows(ui, Row::height(ui, false), count, |ui, range| {
            for place in range {
                let section = &reader.sections()[place];
                let title =
                    format!("{}{}", "\u{2003}".repeat(usize::from(section.level.saturating_sub(1))), section.title);
                if Row::new(title).selected(current == Some(place)).show(ui).clicked() {
                    reader.jump(place);
                    ui.close();
                }
            }
        });
    });
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1000 => t!("runs-bytes", count = bytes),
        1000..10_000_000 => format!("{} kB", i18n::number((bytes as i64 + 500) / 1000)),
        _ => format!("{} MB", i18n::number((bytes as i64 + 500_000) / 1_000_000)),
    }
}
