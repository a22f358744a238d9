//! Any change: its files on the left, and the chosen one's diff or pictures on the right.

use std::collections::BTreeSet;

use egui::{CentralPanel, Frame, Id, Margin, Panel, Ui};

use super::comments::Commenting;
use super::file_view::FileView;
use super::tree::{self, FileTree};
use crate::files::{ChangeKind, FileDiff};
use crate::runtime::runs::review::{StoreAddress, total_lines};
use crate::t;
use crate::ui::Cx;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::*;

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
    view: FileView,
}

/// What the user can do besides reading.
#[derive(Default)]
pub(super) struct Offers<'a> {
    pub comments: Option<&'a mut Commenting>,
    pub leaving_out: bool,
    pub editor: bool,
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
        // In a page that scrolls, a panel must not take the clicks of the bars that it lies under.
        let visible = ui.clip_rect();
        panel.frame(frame).show(ui, |ui| {
            ui.shrink_clip_rect(visible);
            ui.spacing_mut().item_spacing = egui::vec2(GAP / 2.0, 0.0);
            let count = |ui: &mut Ui| {
                ui.add_space(GAP);
                ui.label(caption(t!("changes-file-count", count = self.files.len())));
            };
            sides(ui, count, |ui| {
                ui.add_space(GAP / 2.0);
                tree::line_counts(ui, total_lines(&self.files));
            });
            let chosen = self.view.file().map_or("", |file| &file.path);
            if let Some(path) = self.tree.show(ui, &self.files, chosen, &self.left_out) {
                self.wanted = path;
                ui.request_repaint();
            }
        });
        CentralPanel::no_frame().show(ui, |ui| {
            ui.shrink_clip_rect(visible);
            self.file(ui, offers);
        });
    }

    fn load(&mut self, ui: &Ui, cx: &Cx<'_>, address: &StoreAddress) {
        let wanted = self.files.iter().position(|file| file.path == self.wanted);
        let file = &self.files[wanted.or_else(|| self.tree.first_file()).unwrap_or(0)];
        self.wanted.clone_from(&file.path);
        self.view.load(ui, cx, address, file);
    }

    fn file(&mut self, ui: &mut Ui, offers: Offers<'_>) {
        let Some(file) = self.view.file().cloned() else { return };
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
        let known = offers.comments.as_ref().map(|commenting| commenting.comments.on(&file.path));
        let wanted = self.view.show(ui, layout, known);
        if let Some((commenting, comment)) = offers.comments.zip(wanted) {
            commenting.edit(&file.path, comment);
        }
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
