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

fn from_oklab(colour: Oklab) -> Color32 {
    let rgb = oklab_to_srgb(colour);
    Color32::from_rgb(rgb.r, rgb.g, rgb.b)
}

/// The opaque colour that lies `share` of the way between two others.
pub fn mix(from: Color32, to: Color32, share: f32) -> Color32 {
    let from = to_oklab(from);
    let to = to_oklab(to);
    from_oklab(Oklab { l: lerp(from.l..=to.l, share), a: lerp(from.a..=to.a, share), b: lerp(from.b..=to.b, share) })
}

/// The WCAG contrast ratio, from 1 to 21.
pub fn contrast(a: Color32, b: Color32) -> f32 {
    let [a, b] = [a, b].map(|colour| {
        let linear = Rgba::from(colour);
        0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b() + 0.05
    });
    a.max(b) / a.min(b)
}

/// The same hue at another lightness, and as strong as a screen can show it there.
/// Cutting off each channel by itself would change the hue.
fn with_lightness(colour: Oklab, lightness: f32) -> Color32 {
    let faded = |share: f32| Oklab { l: lightness, a: colour.a * (1.0 - share), b: colour.b * (1.0 - share) };
    let fits_screen = |share| {
        let rgb = faded(share).to_linear_rgb();
        [rgb.r, rgb.g, rgb.b].iter().all(|channel| (0.0..=1.0).contains(channel))
    };
    from_oklab(faded(least_share(&fits_screen)))
}

/// Adds to a colour's lightness, which runs from 0 to 1, and keeps its hue.
pub(super) fn lighten(colour: Color32, amount: f32) -> Color32 {
    let colour = to_oklab(colour);
    with_lightness(colour, (colour.l + amount).clamp(0.0, 1.0))
}

/// Moves a colour's lightness towards `pole` (black or white), just until it has `ratio` on each of `others`.
/// It keeps its hue.
pub(super) fn shift(colour: Color32, pole: Color32, others: &[Color32], ratio: f32) -> Color32 {
    let is_enough = |shifted| others.iter().all(|&other| contrast(shifted, other) >= ratio);
    if is_enough(colour) {
        return colour;
    }
    let from = to_oklab(colour);
    let to = to_oklab(pole);
    let moved = |share| with_lightness(from, lerp(from.l..=to.l, share));
    let shifted = moved(least_share(&|share| is_enough(moved(share))));
    if is_enough(shifted) { shifted } else { pole }
}

/// The least share from 0 to 1 for which `holds` is true, or else 1. It must stay true for all greater ones.
fn least_share(holds: &dyn Fn(f32) -> bool) -> f32 {
    let mut too_little = 0.0;
    let mut enough = 1.0;
    for _ in 0..10 {
        let middle = f32::midpoint(too_little, enough);
        if holds(middle) {
            enough = middle;
        } else {
            too_little = middle;
        }
    }
    enough
}
