//! The files of a change under their folders, each with its counts.

use std::collections::BTreeSet;

use egui::{ScrollArea, Ui};

use crate::files::{ChangeKind, FileDiff, LineCounts};
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{Row, caption};
use crate::{i18n, t};

#[derive(Default)]
pub(super) struct FileTree {
    rows: Vec<TreeRow>,
    closed: BTreeSet<String>,
}

enum TreeRow {
    Folder(String),
    /// By its index among the files.
    File(usize),
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

impl FileTree {
    pub fn arrange(&mut self, files: &[FileDiff]) {
        let mut order: Vec<usize> = (0..files.len()).collect();
        order.sort_by_key(|&index| split(&files[index].path));
        self.rows.clear();
        let mut current = "";
        for index in order {
            let (folder, _) = split(&files[index].path);
            if folder != current {
                self.rows.push(TreeRow::Folder(folder.to_owned()));
                current = folder;
            }
            if !self.closed.contains(folder) {
                self.rows.push(TreeRow::File(index));
            }
        }
    }

    pub fn first_file(&self) -> Option<usize> {
        self.rows.iter().find_map(|row| if let TreeRow::File(index) = row { Some(*index) } else { None })
    }

    /// Gives the path that was clicked.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        files: &[FileDiff],
        chosen: &str,
        left_out: &BTreeSet<String>,
    ) -> Option<String> {
        let mut clicked = None;
        let mut toggled = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            Row::height(ui, false),
            self.rows.len(),
            |ui, range| {
                for index in range {
                    ui.push_id(index, |ui| match &self.rows[index] {
                        TreeRow::Folder(folder) => {
                            let glyph = if self.closed.contains(folder) { icon::CARET_RIGHT } else { icon::CARET_DOWN };
                            if Row::new(folder).icon(glyph).dimmed(true).show(ui).clicked() {
                                toggled = Some(folder.clone());
                            }
                        }
                        TreeRow::File(file) => {
                            let file = &files[*file];
                            if file_row(ui, file, file.path == chosen, left_out.contains(&file.path)) {
                                clicked = Some(file.path.clone());
                            }
                        }
                    });
                }
            },
        );
        if let Some(folder) = toggled {
            if !self.closed.remove(&folder) {
                self.closed.insert(folder);
            }
            self.arrange(files);
            ui.request_repaint();
        }
        clicked
    }
}

fn file_row(ui: &mut Ui, file: &FileDiff, is_chosen: bool, is_left_out: bool) -> bool {
    let tokens = theme::tokens(ui);
    let (folder, name) = split(&file.path);
    let (glyph, colour) = match file.kind {
        _ if is_left_out => (icon::PROHIBIT, tokens.muted),
        ChangeKind::Added => (icon::FILE_PLUS, tokens.green),
        ChangeKind::Modified => (icon::PENCIL_SIMPLE_LINE, tokens.amber),
        ChangeKind::Deleted => (icon::FILE_MINUS, tokens.red),
        ChangeKind::Renamed => (icon::ARROW_BEND_DOWN_RIGHT, tokens.blue),
    };
    let row = Row::new(name).coloured_icon(glyph, colour).selected(is_chosen).dimmed(is_left_out);
    let indented = ui.horizontal(|ui| {
        ui.add_space(if folder.is_empty() { 0.0 } else { 1.5 * GAP });
        row.show_with(ui, |ui| line_counts(ui, file.lines.unwrap_or_default()))
    });
    indented.inner.clicked()
}

/// Adds the counts from the right edge leftwards.
pub(super) fn line_counts(ui: &mut Ui, lines: LineCounts) {
    let tokens = theme::tokens(ui);
    for (sign, count, colour) in [('−', lines.removed, tokens.red), ('+', lines.added, tokens.green)] {
        if count > 0 {
            let text = caption(format!("{sign}{}", i18n::number(count as i64))).color(colour);
            ui.add(egui::Label::new(text).selectable(false));
        }
    }
}

pub(super) fn what_happened(file: &FileDiff) -> String {
    match file.kind {
        ChangeKind::Added => t!("changes-added"),
        ChangeKind::Modified => t!("changes-modified"),
        ChangeKind::Deleted => t!("changes-deleted"),
        ChangeKind::Renamed => t!("changes-renamed", path = file.renamed_from.clone().unwrap_or_default()),
    }
}
