//! Choosing a font: the bundled one, an installed family, or a file.

use std::sync::mpsc::{self, Receiver};

use egui::emath::GuiRounding;
use egui::{Response, ScrollArea, Sense, TextureHandle, TextureOptions, Ui, WidgetInfo, WidgetType, vec2};

use crate::base::Msg;
use crate::model::appearance::Font;
use crate::t;
use crate::ui::theme::font_sample::Sample;
use crate::ui::theme::fonts::{Fonts, Trial};
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{FilePicker, Pick, Row, Search, divider, error, icon_button, menu, select_box};

const LIST_HEIGHT: f32 = 220.0;
const PREVIEW_HEIGHT: f32 = 52.0;

/// A font that the font thread is trying out.
struct Candidate {
    font: Font,
    outcome: Receiver<Result<Sample, Msg>>,
}

impl Candidate {
    fn new(fonts: &Fonts, font: Font, bundled: &'static str) -> Self {
        let (sender, outcome) = mpsc::channel();
        fonts.try_out(Trial { font: font.clone(), bundled, text: t!("font-sample"), outcome: sender });
        Self { font, outcome }
    }
}

/// A sample of the font that the pointer or the arrow keys are on.
#[derive(Default)]
struct Preview {
    candidate: Option<Candidate>,
    /// It stays until the next is ready, so that the list does not flicker.
    shown: Option<Result<(Sample, TextureHandle), Msg>>,
}

impl Preview {
    fn show(&mut self, ui: &mut Ui, fonts: &Fonts, font: &Font, bundled: &'static str) {
        self.candidate.take_if(|candidate| candidate.font != *font);
        let candidate = self.candidate.get_or_insert_with(|| Candidate::new(fonts, font.clone(), bundled));
        if let Ok(outcome) = candidate.outcome.try_recv() {
            self.shown = Some(outcome.map(|sample| {
                let texture = ui.load_texture("font sample", sample.glyphs.clone(), TextureOptions::LINEAR);
                (sample, texture)
            }));
        }
        if let Some(Err(cause)) = &self.shown {
            error(ui, cause);
            return;
        }
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), PREVIEW_HEIGHT), Sense::hover());
        if let Some(Ok((sample, texture))) = &self.shown {
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, t!("font-preview")));
            let top_left = (rect.min + vec2(GAP, GAP)).round_to_pixels(ui.pixels_per_point());
            ui.painter_at(rect).add(sample.mesh(texture.id(), top_left, theme::tokens(ui).text));
        }
    }
}

#[derive(Default)]
pub(super) struct FontChoice {
    search: Search,
    picker: FilePicker,
    preview: Preview,
    /// It takes effect once it has proved usable.
    chosen: Option<Candidate>,
    /// Why the last choice was not taken.
    pub refusal: Option<Msg>,
}

impl FontChoice {
    fn take_choice(&mut self, font: &mut Font) {
        let Some(chosen) = &self.chosen else { return };
        let Ok(outcome) = chosen.outcome.try_recv() else { return };
        self.refusal = outcome.err();
        if self.refusal.is_none() {
            font.clone_from(&chosen.font);
        }
        self.chosen = None;
    }

    /// For a right-to-left layout.
    pub fn show(&mut self, ui: &mut Ui, font: &mut Font, bundled: &'static str, fonts: &Fonts) -> Response {
        if let Some(path) = self.picker.take() {
            self.chosen = Some(Candidate::new(fonts, Font::File(path), bundled));
        }
        self.take_choice(font);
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
            let options: Vec<Font> = [Font::Bundled]
                .into_iter()
                .chain(fonts.found().families.iter().cloned().map(Font::Installed))
                .collect();
            let field = self.search.field(ui, t!("search"), true);
            let hits = self.search.rank(options.iter().map(label));
            let mut chosen = self.search.navigate(&field, hits.len());
            let has_pointer_moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
            ui.add_space(2.0);
            ScrollArea::vertical().max_height(LIST_HEIGHT).min_scrolled_height(LIST_HEIGHT).show(ui, |ui| {
                for (place, option) in hits.iter().map(|&index| &options[index]).enumerate() {
                    let row = Row::new(label(option)).icon(if option == font { icon::CHECK } else { "" });
                    let row = row.selected(place == self.search.cursor).show(ui);
                    if place == self.search.cursor && self.search.moved {
                        row.scroll_to_me(None);
                    }
                    if row.hovered() && has_pointer_moved {
                        self.search.cursor = place;
                    }
                    chosen = chosen.or(row.clicked().then_some(place));
                }
            });
            if let Some(&index) = hits.get(self.search.cursor) {
                divider(ui);
                self.preview.show(ui, fonts, &options[index], bundled);
            }
            if let Some(place) = chosen {
                self.chosen = Some(Candidate::new(fonts, options[hits[place]].clone(), bundled));
                face.request_focus();
                ui.close();
            }
        });
        if open.is_none() {
            self.search = Search::default();
            self.preview = Preview::default();
        }
        face
    }
}
