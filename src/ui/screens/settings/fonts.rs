//! Choosing a font: the bundled one, an installed family, or a file.

use egui::{Response, ScrollArea, Ui};

use crate::model::appearance::Font;
use crate::t;
use crate::ui::theme::icon;
use crate::ui::widgets::{FilePicker, Pick, Row, Search, icon_button, menu, select_box};

const LIST_HEIGHT: f32 = 260.0;

#[derive(Default)]
pub(super) struct FontChoice {
    search: Search,
    picker: FilePicker,
}

impl FontChoice {
    /// For a right-to-left layout.
    pub fn show(&mut self, ui: &mut Ui, font: &mut Font, bundled: &str, families: &[String]) -> Response {
        if let Some(path) = self.picker.take() {
            *font = Font::File(path);
        }
        let label = |font: &Font| match font {
            Font::Bundled => t!("theme-bundled", name = bundled),
            Font::Installed(name) => name.clone(),
            Font::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        if icon_button(ui, icon::FOLDER_OPEN, t!("theme-font-file")).clicked() {
            let dialog = rfd::FileDialog::new().add_filter(t!("theme-font-files"), &["ttf", "otf", "ttc", "otc"]);
            self.picker.open(ui, Pick::File, dialog);
        }
        let face = select_box(ui, &label(font));
        let open = menu(&face, |ui| {
            ui.set_width(face.rect.width() - 14.0);
            let options: Vec<Font> =
                [Font::Bundled].into_iter().chain(families.iter().cloned().map(Font::Installed)).collect();
            let field = self.search.field(ui, t!("search"), true);
            let hits = self.search.rank(options.iter().map(label));
            let mut chosen = self.search.navigate(&field, hits.len());
            ui.add_space(2.0);
            ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT).show(ui, |ui| {
                for (place, option) in hits.iter().map(|&index| &options[index]).enumerate() {
                    let row = Row::new(label(option)).icon(if option == font { icon::CHECK } else { "" });
                    let row = row.selected(place == self.search.cursor).show(ui);
                    if place == self.search.cursor && self.search.moved {
                        row.scroll_to_me(None);
                    }
                    chosen = chosen.or(row.clicked().then_some(place));
                }
            });
            if let Some(place) = chosen {
                *font = options[hits[place]].clone();
                face.request_focus();
                ui.close();
            }
        });
        if open.is_none() {
            self.search = Search::default();
        }
        face
    }
}
