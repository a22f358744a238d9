//! The reader for a file that an answer links to.

use std::path::PathBuf;

use egui::{Context, TextureHandle, Ui, UiBuilder, vec2};

use super::Subject;
use crate::base::text::excerpt;
use crate::runtime::chats::{FileLink, LinkedContent};
use crate::t;
use crate::ui::markdown::{Reader, SourceView};
use crate::ui::widgets::{Answer, Dialog, loading, texture};
use crate::ui::{Cx, Job};

pub struct LinkedFile {
    link: FileLink,
    folders: Vec<PathBuf>,
    reading: Job<LinkedContent>,
    shown: Option<Shown>,
    editing: Job<()>,
}

enum Shown {
    Source(SourceView),
    Document(Box<Reader>),
    Picture(TextureHandle),
}

/// Where a relative path may count from, the likeliest first.
pub fn folders(cx: &Cx, subject: &Subject) -> Vec<PathBuf> {
    if let Some(member) = subject.member {
        return vec![member.project.project.work_folder(), member.project.project.folder.clone()];
    }
    let listed =
        subject.chat.as_ref().and_then(|chat| cx.view.listings.values().find_map(|listing| listing.chat(chat)));
    listed.map(|listed| listed.folder.path.clone()).into_iter().collect()
}

impl LinkedFile {
    pub fn open(cx: &Cx, link: FileLink, folders: Vec<PathBuf>) -> Self {
        let mut reading = Job::default();
        reading.start(cx.handle.read_link(link.clone(), folders.clone()));
        Self { link, folders, reading, shown: None, editing: Job::default() }
    }

    /// Returns whether it has been closed.
    pub fn show(&mut self, ctx: &Context, cx: &Cx) -> bool {
        if self.editing.take().is_some() {
            return true;
        }
        if let Some(content) = self.reading.take() {
            self.shown = Some(self.view_of(ctx, content));
        }
        let path =
            self.folders.iter().find_map(|folder| self.link.path.strip_prefix(folder).ok()).unwrap_or(&self.link.path);
        let name = excerpt(&path.to_string_lossy(), 160);
        let title = match self.link.line {
            Some(line) => t!("file-link-at-line", name = name, line = line.to_string()),
            None => name,
        };
        let mut dialog = Dialog::new("linked file", title).width(900.0).busy(self.editing.is_busy());
        if matches!(self.shown, Some(Shown::Source(_) | Shown::Document(_))) {
            dialog = dialog.alternative(t!("changes-open-editor"));
        }
        let error = self.editing.error.as_ref().or(self.reading.error.as_ref());
        let answer = dialog.error(error).show(ctx, |ui| match &mut self.shown {
            Some(shown) => shown.show(ui, &self.link),
            None if self.reading.is_busy() => loading(ui, t!("file-link-reading")),
            None => {}
        });
        if answer == Answer::Alternative {
            self.editing.start(cx.handle.open_link_in_editor(self.link.clone(), self.folders.clone()));
        }
        answer == Answer::Cancelled
    }

    fn view_of(&self, ctx: &Context, content: LinkedContent) -> Shown {
        let ending = self.link.path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match content {
            LinkedContent::Text(text) if ending == "md" && self.link.line.is_none() => {
                Shown::Document(Box::new(Reader::new(ctx, text)))
            }
            LinkedContent::Text(text) => Shown::Source(SourceView::new(text, ending, self.link.line)),
            LinkedContent::Picture(picture) => Shown::Picture(texture(ctx, "linked picture", &picture)),
        }
    }
}

impl Shown {
    fn show(&mut self, ui: &mut Ui, link: &FileLink) {
        let height = (ui.content_rect().height() - 240.0).clamp(160.0, 640.0);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
        let mut inner = ui.new_child(UiBuilder::new().id_salt(&link.path).max_rect(rect));
        match self {
            Shown::Source(source) => source.show(&mut inner),
            Shown::Document(reader) => reader.show(&mut inner),
            Shown::Picture(texture) => {
                inner.add(egui::Image::new(&*texture).max_size(rect.size()).alt_text(link.path.to_string_lossy()));
            }
        }
    }
}
