//! Any change: its files on the left, and the chosen one's diff or pictures on the right.

use std::collections::BTreeSet;

use egui::{CentralPanel, ColorImage, Frame, Id, Margin, Panel, TextureHandle, Ui};
use image::RgbaImage;

use super::comments::Comments;
use super::tree::{self, FileTree};
use crate::files::{ChangeKind, FileDiff};
use crate::runtime::runs::review::{FileContent, StoreAddress, total_lines};
use crate::t;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Job};

#[derive(Default)]
pub(super) struct Browser {
    files: Vec<FileDiff>,
    tree: FileTree,
    /// The path of the file to show.
    pub wanted: String,
    /// The files that an accept leaves out.
    pub left_out: BTreeSet<String>,
    /// The file that the user wants to see in their editor.
    pub to_edit: Option<String>,
    chosen: Option<FileDiff>,
    reading: Job<FileContent>,
    shown: Option<Shown>,
}

/// What the user can do besides reading.
#[derive(Default)]
pub(super) struct Offers<'a> {
    pub comments: Option<&'a mut Comments>,
    pub leaving_out: bool,
    pub editor: bool,
}

enum Shown {
    Diff(Box<DiffView>),
    Pictures([Option<TextureHandle>; 2]),
    Note(String),
}

impl Browser {
    pub fn files(&self) -> &[FileDiff] {
        &self.files
    }

    pub fn set_files(&mut self, files: Vec<FileDiff>) {
        self.tree.arrange(&files);
        self.files = files;
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, address: &StoreAddress, offers: Offers<'_>) {
        if self.files.is_empty() {
            return Empty::new(icon::GIT_DIFF, t!("changes-none")).show(ui);
        }
        self.load(ui, cx, address);
        let frame = Frame::new().fill(theme::tokens(ui).panel).inner_margin(GAP / 2.0);
        let panel = Panel::left(ui.id().with("changed files")).default_size(200.0).size_range(120.0..=400.0);
        panel.frame(frame).show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(GAP / 2.0, 0.0);
            let count = |ui: &mut Ui| {
                ui.add_space(GAP);
                ui.label(caption(t!("changes-file-count", count = self.files.len())));
            };
            sides(ui, count, |ui| {
                ui.add_space(GAP / 2.0);
                tree::line_counts(ui, total_lines(&self.files));
            });
            let chosen = self.chosen.as_ref().map_or("", |file| &file.path);
            if let Some(path) = self.tree.show(ui, &self.files, chosen, &self.left_out) {
                self.wanted = path;
                ui.request_repaint();
            }
        });
        CentralPanel::no_frame().show(ui, |ui| self.file(ui, offers));
    }

    fn load(&mut self, ui: &Ui, cx: &Cx<'_>, address: &StoreAddress) {
        let wanted = self.files.iter().position(|file| file.path == self.wanted);
        let file = &self.files[wanted.or_else(|| self.tree.first_file()).unwrap_or(0)];
        if self.chosen.as_ref() != Some(file) {
            self.reading.start(cx.handle.file_content(address.clone(), file.clone()));
            self.wanted.clone_from(&file.path);
            self.chosen = Some(file.clone());
            self.shown = None;
        }
        let texture = |picture: RgbaImage| {
            let size = [picture.width(), picture.height()].map(|side| side as usize);
            ui.load_texture("changed picture", ColorImage::from_rgba_unmultiplied(size, &picture), Default::default())
        };
        let Some(content) = self.reading.take() else { return };
        self.shown = Some(match content {
            FileContent::Lines(lines) if !lines.is_empty() => Shown::Diff(Box::new(DiffView::new(&file.path, lines))),
            FileContent::Lines(_) if file.old == file.new => Shown::Note(t!("changes-same-content")),
            FileContent::Lines(_) => Shown::Note(t!("runs-file-empty")),
            FileContent::Pictures { before, after } => Shown::Pictures([before.map(texture), after.map(texture)]),
            FileContent::Binary { before, after } => Shown::Note(t!("changes-binary", before = before, after = after)),
        });
    }

    fn file(&mut self, ui: &mut Ui, offers: Offers<'_>) {
        let Some(file) = self.chosen.clone() else { return };
        // The choice holds for every diff in the window.
        let layout_id = Id::new("diff layout");
        let mut layout: DiffLayout = ui.data(|data| data.get_temp(layout_id)).unwrap_or_default();
        ui.spacing_mut().item_spacing.y = 0.0;
        Frame::new().inner_margin(Margin { left: PAD as i8, ..Margin::same(4) }).show(ui, |ui| {
            let title = |ui: &mut Ui| {
                ui.label(strong(&file.path));
                ui.label(caption(tree::what_happened(&file)));
            };
            sides(ui, title, |ui| self.buttons(ui, &file, &offers, &mut layout));
        });
        ui.data_mut(|data| data.insert_temp(layout_id, layout));
        divider(ui);
        ui.spacing_mut().item_spacing.y = GAP;
        ui.push_id((&file.path, file.old, file.new), |ui| match (&mut self.shown, &self.reading.error) {
            (Some(Shown::Diff(diff)), _) => {
                let wanted = diff.show(ui, layout, offers.comments.as_ref().map(|comments| comments.on(&file.path)));
                if let Some((comments, comment)) = offers.comments.zip(wanted) {
                    comments.edit(&file.path, comment);
                }
            }
            (Some(Shown::Pictures(textures)), _) => page(ui, "pictures", |ui| pictures(ui, textures)),
            (Some(Shown::Note(note)), _) => Empty::new(icon::FILE_DASHED, &*note).show(ui),
            (None, Some(why)) => Empty::new(icon::FILE_X, t!("runs-file-not-shown")).text(why.to_string()).show(ui),
            (None, None) => placeholder_rows(ui, 6),
        });
    }

    fn buttons(&mut self, ui: &mut Ui, file: &FileDiff, offers: &Offers<'_>, layout: &mut DiffLayout) {
        ui.spacing_mut().item_spacing.x = 0.0;
        let is_split = *layout == DiffLayout::SideBySide;
        if Button::icon_only(icon::COLUMNS, t!("changes-side-by-side")).selected(is_split).show(ui).clicked() {
            *layout = if is_split { DiffLayout::Unified } else { DiffLayout::SideBySide };
        }
        let can_open = offers.editor && file.kind != ChangeKind::Deleted && file.lines.is_some();
        if can_open && icon_button(ui, icon::ARROW_SQUARE_OUT, t!("changes-open-editor")).clicked() {
            self.to_edit = Some(file.path.clone());
        }
        let is_left_out = self.left_out.contains(&file.path);
        let leave_out = Button::icon_only(icon::PROHIBIT, t!("changes-leave-out")).selected(is_left_out);
        if offers.leaving_out && leave_out.show(ui).clicked() && !self.left_out.remove(&file.path) {
            self.left_out.insert(file.path.clone());
        }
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
