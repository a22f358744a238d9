//! Tries a font out apart from the window's fonts: whether it can show the interface, and how it looks.

use std::sync::Arc;

use egui::epaint::text::{Fonts, TextOptions};
use egui::{Color32, ColorImage, FontData, FontDefinitions, FontFamily, FontId, Galley, Mesh, Pos2, TextureId, vec2};

/// What both languages need. Fonts of symbols put pictures in the place of letters, but have no typographic apostrophe.
const NEEDED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789ÄÖÜäöüß’";
const SIZE: f32 = 14.0;

/// Some text in a font, with the picture that holds its glyphs.
pub struct Sample {
    pub glyphs: Arc<ColorImage>,
    text: Arc<Galley>,
}

/// Fonts that consist of this one, so that no other stands in for it.
fn alone(font: &FontData) -> Fonts {
    let mut definitions = FontDefinitions::empty();
    definitions.font_data.insert("tried".to_owned(), Arc::new(font.clone()));
    definitions.families.insert(FontFamily::Proportional, vec!["tried".to_owned()]);
    Fonts::new(TextOptions { max_texture_side: 1024, ..TextOptions::default() }, definitions)
}

/// The first needed letter that the font lacks or leaves blank.
pub(super) fn missing_letter(font: &FontData) -> Option<char> {
    let mut fonts = alone(font);
    let known = fonts.fonts.font(&FontFamily::Proportional).characters().clone();
    let mut view = fonts.with_pixels_per_point(1.0);
    let mut is_drawn = |letter: char| {
        let text = view.layout_no_wrap(letter.to_string(), FontId::proportional(SIZE), Color32::WHITE);
        text.num_vertices > 0
    };
    NEEDED.chars().find(|letter| !known.contains_key(letter) || !is_drawn(*letter))
}

impl Sample {
    pub(super) fn new(font: &FontData, text: String, pixels_per_point: f32) -> Self {
        let mut fonts = alone(font);
        let mut view = fonts.with_pixels_per_point(pixels_per_point);
        let text = view.layout_no_wrap(text, FontId::proportional(SIZE), Color32::WHITE);
        Self { glyphs: Arc::new(fonts.image()), text }
    }

    /// The text from `top_left` on. `texture` must hold [`Sample::glyphs`].
    pub fn mesh(&self, texture: TextureId, top_left: Pos2, colour: Color32) -> Mesh {
        let mut mesh = Mesh::default();
        for row in &self.text.rows {
            let mut line = row.visuals.mesh.clone();
            line.translate(top_left.to_vec2() + row.pos.to_vec2());
            mesh.append(line);
        }
        // A galley counts in pixels of the picture, and a mesh in shares of it.
        let size = vec2(self.glyphs.width() as f32, self.glyphs.height() as f32);
        for vertex in &mut mesh.vertices {
            vertex.uv = (vertex.uv.to_vec2() / size).to_pos2();
            vertex.color = colour;
        }
        mesh.texture_id = texture;
        mesh
    }
}
