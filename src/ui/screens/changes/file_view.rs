//! One file of a change: its diff, its pictures, or a note on why it has neither.

use egui::{TextureHandle, Ui};
use image::RgbaImage;

use crate::files::FileDiff;
use crate::model::comments::LineComment;
use crate::runtime::runs::review::{FileContent, StoreAddress};
use crate::t;
use crate::ui::theme::icon;
use crate::ui::widgets::texture;
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};

#[derive(Default)]
pub(in crate::ui::screens) struct FileView {
    file: Option<FileDiff>,
    reading: Job<FileContent>,
    shown: Option<Shown>,
}

enum Shown {
    Diff(Box<DiffView>),
    Pictures([Option<TextureHandle>; 2]),
    Note(String),
}

impl FileView {
    pub fn file(&self) -> Option<&FileDiff> {
        self.file.as_ref()
    }

    /// In every frame, with the file to show.
    pub fn load(&mut self, ui: &Ui, cx: &Cx<'_>, address: &StoreAddress, file: &FileDiff) {
        if self.file.as_ref() != Some(file) {
            self.reading.start(cx.handle.file_content(address.clone(), file.clone()));
            self.file = Some(file.clone());
            self.shown = None;
        }
        let load = |picture: RgbaImage| texture(ui, "changed picture", &picture);
        let Some(content) = self.reading.take() else { return };
        self.shown = Some(match content {
            FileContent::Lines(lines) if !lines.is_empty() => Shown::Diff(Box::new(DiffView::new(&file.path, lines))),
            FileContent::Lines(_) if file.old == file.new => Shown::Note(t!("changes-same-content")),
            FileContent::Lines(_) => Shown::Note(t!("runs-file-empty")),
            FileContent::Pictures { before, after } => Shown::Pictures([before.map(load), after.map(load)]),
            FileContent::Binary { before, after } => Shown::Note(t!("changes-binary", before = before, after = after)),
        });
    }

    /// Like [`DiffView::show`].
    pub fn show(&mut self, ui: &mut Ui, layout: DiffLayout, comments: Option<&[LineComment]>) -> Option<LineComment> {
        let file = self.file.as_ref()?;
        let mut wanted = None;
        ui.push_id((&file.path, file.old, file.new), |ui| match (&mut self.shown, &self.reading.error) {
            (Some(Shown::Diff(diff)), _) => wanted = diff.show(ui, layout, comments),
            (Some(Shown::Pictures(textures)), _) => page(ui, "pictures", |ui| pictures(ui, textures)),
            (Some(Shown::Note(note)), _) => Empty::new(icon::FILE_DASHED, &*note).show(ui),
            (None, Some(why)) => Empty::new(icon::FILE_X, t!("runs-file-not-shown")).text(why.to_string()).show(ui),
            (None, None) => placeholder_rows(ui, 6),
        });
        wanted
    }
}

fn pictures(ui: &mut Ui, textures: &[Option<TextureHandle>; 2]) {
    ui.columns(2, |columns| {
        let titles = [t!("changes-before"), t!("changes-after")];
        for ((ui, texture), title) in columns.iter_mut().zip(textures).zip(titles) {
            ui.label(strong(&title));
            match texture {
                Some(texture) => ui.add(egui::Image::new(texture).max_width(ui.available_width()).alt_text(title)),
                None => ui.label(muted(t!("changes-no-picture"))),
            };
        }
    });
}
