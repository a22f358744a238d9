//! Colour arithmetic: mixing in Oklab, and WCAG contrast.

use egui::{Color32, Rgba, lerp};
use oklab::{Oklab, oklab_to_srgb, srgb_to_oklab};

use crate::model::appearance::Rgb;

pub fn from_rgb(Rgb([red, green, blue]): Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn to_rgb(colour: Color32) -> Rgb {
    Rgb([colour.r(), colour.g(), colour.b()])
}

fn to_oklab(colour: Color32) -> Oklab {
    srgb_to_oklab(oklab::Rgb::new(colour.r(), colour.g(), colour.b()))
}

fn blend(from: Color32, to: Color32, lightness: f32, hue: f32) -> Color32 {
    let from = to_oklab(from);
    let to = to_oklab(to);
    let mixed = oklab_to_srgb(Oklab {
        l: lerp(from.l..=to.l, lightness),
        a: lerp(from.a..=to.a, hue),
        b: lerp(from.b..=to.b, hue),
    });
    Color32::from_rgb(mixed.r, mixed.g, mixed.b)
}

/// The opaque colour that lies `share` of the way between two others.
pub fn mix(from: Color32, to: Color32, share: f32) -> Color32 {
    blend(from, to, share, share)
}

/// The WCAG contrast ratio, from 1 to 21.
pub fn contrast(a: Color32, b: Color32) -> f32 {
    let [a, b] = [a, b].map(|colour| {
        let linear = Rgba::from(colour);
        0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b() + 0.05
    });
    a.max(b) / a.min(b)
}

/// Moves a colour's lightness towards `pole` (black or white) until it has `ratio` on each of `others`.
/// The hue is given up last.
pub(super) fn shift(colour: Color32, pole: Color32, others: &[Color32], ratio: f32) -> Color32 {
    let steps = (1..100u8).map(|step| f32::from(step) / 100.0).map(|share| blend(colour, pole, share, share.powi(3)));
    std::iter::once(colour)
        .chain(steps)
        .find(|&shifted| others.iter().all(|&other| contrast(shifted, other) >= ratio))
        .unwrap_or(pole)
}
