//! Derives every colour role from the few that the user picks, and keeps text readable on all surfaces.

use egui::{Color32, Stroke};

use super::colour::{contrast, from_rgb, lighten, mix, shift};
use crate::model::appearance::{Palette, Rgb};

const TEXT_RATIO: f32 = 4.5;
const LINE_RATIO: f32 = 3.0;
/// A background on which even black or white has less than this leaves text little room for a hue.
const ROOMY_RATIO: f32 = 9.0;

/// Every text colour has 4.5:1 on every surface, and `outline` has 3:1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tokens {
    /// Whether the background is dark.
    pub dark: bool,
    pub compact: bool,
    /// The height of rows and controls.
    pub row: f32,

    pub background: Color32,
    pub panel: Color32,
    /// Set off from the page, such as behind code. In the light mode it is darker than the page.
    pub card: Color32,
    /// Cards that hold content or controls. In the light mode it is lighter than the page, since grey looks disabled.
    pub sheet: Color32,
    /// Menus, tooltips and dialogs.
    pub popup: Color32,
    pub hover: Color32,
    pub selection: Color32,
    /// Behind added and removed lines. Their text is `text`, `green` or `red`.
    pub diff_added: Color32,
    pub diff_removed: Color32,

    pub hairline: Color32,
    /// Around outlined buttons and nodes.
    pub border: Color32,
    /// Around inputs.
    pub outline: Color32,
    pub shadow: Color32,

    pub text: Color32,
    pub muted: Color32,
    pub accent: Color32,
    /// Text on a fill of `accent`, or of any other text colour.
    pub on_accent: Color32,
    /// The accent as the user chose it, for buttons and switches. Only `on_fill` is corrected.
    pub fill: Color32,
    pub on_fill: Color32,
    /// What tells agents apart. Green and red are left to states.
    pub agents: [Color32; 8],
    pub green: Color32,
    pub blue: Color32,
    pub orange: Color32,
    pub amber: Color32,
    pub red: Color32,
    pub violet: Color32,

    pub running: Color32,
    pub done: Color32,
    pub needs_you: Color32,
    pub failed: Color32,
    /// The status colours as the user chose them, for filled marks. [`Tokens::on`] gives the colour of a sign on one.
    pub done_fill: Color32,
    pub needs_you_fill: Color32,
    pub failed_fill: Color32,
    pub syntax: Syntax,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Syntax {
    pub keyword: Color32,
    pub string: Color32,
    pub comment: Color32,
    /// Numbers and other constants.
    pub number: Color32,
    pub function: Color32,
    /// Types, tags and attributes.
    pub kind: Color32,
}

impl Tokens {
    pub fn new(palette: &Palette, compact: bool) -> Self {
        let background = from_rgb(palette.background);
        let dark = contrast(background, Color32::WHITE) > contrast(background, Color32::BLACK);
        let (ink, paper) = if dark { (Color32::WHITE, Color32::BLACK) } else { (Color32::BLACK, Color32::WHITE) };
        let hue = |on_dark, on_light| from_rgb(Rgb::hex(if dark { on_dark } else { on_light }));
        let green = hue(0x6fcf7c, 0x1d7230);
        let red = hue(0xff8585, 0xb92530);

        let foreground = shift(from_rgb(palette.foreground), ink, &[background], TEXT_RATIO);
        let strength = 0.5 + f32::from(palette.contrast.min(100)) / 100.0;
        // Oklab's first steps up from black are too small for a screen to show.
        let base = if dark { shift(background, ink, &[Color32::BLACK], 1.06) } else { background };
        let raised = |share: f32| mix(base, foreground, share * strength);
        // On a middle tone, surfaces that came nearer to the text would push it on to black or white. They recede instead.
        let room = contrast(background, ink);
        let is_middle_tone = room < ROOMY_RATIO;
        let away_from_ink = if dark { -0.75 } else { 0.75 };
        let layer = |share: f32| {
            if is_middle_tone { lighten(base, away_from_ink * share * strength) } else { raised(share) }
        };
        let least_room = if is_middle_tone { room } else { TEXT_RATIO };
        let surfaces @ [_, panel, card, sheet, hover, selection, diff_added, diff_removed] = [
            background,
            layer(0.03),
            layer(0.06),
            if dark { layer(0.03) } else { lighten(background, 0.025) },
            layer(0.09),
            mix(base, from_rgb(palette.accent), 0.14),
            mix(base, green, 0.14),
            mix(base, red, 0.14),
        ]
        .map(|surface| shift(surface, paper, &[ink], least_room));

        let readable = |colour| shift(colour, ink, &surfaces, TEXT_RATIO);
        let [accent, muted, green, red] =
            [from_rgb(palette.accent), mix(background, foreground, 0.68), green, red].map(readable);
        let [blue, orange, amber, violet] =
            [hue(0x6cb0ff, 0x1a5fc4), hue(0xff9f52, 0xa84a00), hue(0xf0c94d, 0x7d5f00), hue(0xc7a2ff, 0x7440c4)]
                .map(readable);
        let fill = from_rgb(palette.accent);
        let [pink, cyan, olive, sand] =
            [hue(0xff9ad0, 0xb0286f), hue(0x5fd4ee, 0x0a6c85), hue(0xb9d45c, 0x566c0c), hue(0xd9b8a0, 0x7d5538)]
                .map(readable);
        let status = |choice: Option<Rgb>, default| choice.map_or(default, |rgb| readable(from_rgb(rgb)));
        Self {
            dark,
            compact,
            row: if compact { 24.0 } else { 28.0 },
            background,
            panel,
            card,
            sheet,
            popup: if dark { panel } else { background },
            hover,
            selection,
            diff_added,
            diff_removed,
            hairline: raised(0.14),
            border: raised(0.24),
            outline: shift(mix(background, foreground, 0.44), ink, &[background, panel, card], LINE_RATIO),
            shadow: Color32::from_black_alpha(if dark { 120 } else { 40 }),
            text: readable(from_rgb(palette.foreground)),
            muted,
            accent,
            on_accent: background,
            fill,
            on_fill: readable_on(fill, background),
            agents: [blue, violet, orange, cyan, pink, olive, amber, sand],
            green,
            blue,
            orange,
            amber,
            red,
            violet,
            running: status(palette.status.running, accent),
            done: status(palette.status.done, green),
            needs_you: status(palette.status.needs_you, amber),
            failed: status(palette.status.failed, red),
            done_fill: palette.status.done.map_or(green, from_rgb),
            needs_you_fill: palette.status.needs_you.map_or(hue(0xf0c94d, 0xf2b824), from_rgb),
            failed_fill: palette.status.failed.map_or(red, from_rgb),
            syntax: Syntax {
                keyword: violet,
                string: green,
                comment: muted,
                number: orange,
                function: blue,
                kind: amber,
            },
        }
    }

    /// The fill of a card that lies on `panel`. It is lighter than that in both modes.
    pub fn sheet_on_panel(&self) -> Color32 {
        if self.dark { self.card } else { self.sheet }
    }

    /// The colour of text or a sign on any fill.
    pub fn on(&self, fill: Color32) -> Color32 {
        readable_on(fill, self.background)
    }

    /// A faint fill in a colour's hue, for chips, banners and highlights. Text colours stay readable on it.
    pub fn tint(&self, colour: Color32) -> Color32 {
        let paper = if self.dark { Color32::BLACK } else { Color32::WHITE };
        // Text colours are dark in the light mode, and a little of one would give a muddy grey.
        let wash = if self.dark {
            mix(self.background, colour, 0.12)
        } else {
            lighten(mix(self.background, colour, 0.3), 0.11)
        };
        shift(wash, paper, &[colour, self.text, self.muted], TEXT_RATIO)
    }

    pub fn hairline_stroke(&self) -> Stroke {
        Stroke::new(1.0, self.hairline)
    }

    pub fn focus_stroke(&self) -> Stroke {
        Stroke::new(2.0, self.accent)
    }
}

/// `text`, made as much lighter or darker as it takes to be read on `fill`.
fn readable_on(fill: Color32, text: Color32) -> Color32 {
    let is_dark = contrast(fill, Color32::WHITE) > contrast(fill, Color32::BLACK);
    shift(text, if is_dark { Color32::WHITE } else { Color32::BLACK }, &[fill], TEXT_RATIO)
}
