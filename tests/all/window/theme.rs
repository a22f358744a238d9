//! The theme: readable whatever is picked, and exchanged as a file.

use codex_orchestrator::model::appearance::{Appearance, Font, Palette, Rgb, StatusColours};
use codex_orchestrator::ui::Page;
use codex_orchestrator::ui::identity::initials;
use codex_orchestrator::ui::theme::Tokens;
use codex_orchestrator::ui::theme::colour::{contrast, from_rgb, to_rgb};
use egui::Color32;

use super::without_codex;
use crate::lab::Stage;
use crate::lab::window::Window;

fn assert_readable(palette: &Palette) {
    let t = Tokens::new(palette, false);
    let surfaces =
        [t.background, t.panel, t.card, t.sheet, t.popup, t.hover, t.selection, t.diff_added, t.diff_removed];
    let texts = [t.text, t.muted, t.accent, t.green, t.blue, t.orange, t.amber, t.red, t.violet];
    for text in texts.into_iter().chain([t.running, t.done, t.needs_you, t.failed]).chain(t.agents) {
        let pairs = surfaces.map(|surface| (text, surface)).into_iter();
        for (ink, paper) in pairs.chain([(text, t.tint(text)), (t.text, t.tint(text)), (t.on_accent, text)]) {
            assert!(contrast(ink, paper) >= 4.5, "{ink:?} on {paper:?} with {palette:?}");
        }
    }
    assert_eq!(to_rgb(t.fill), palette.accent);
    assert!(contrast(t.on_fill, t.fill) >= 4.5, "text on the accent with {palette:?}");
    assert!(contrast(t.outline, t.background) >= 3.0, "the outline with {palette:?}");
}

#[test]
fn contrast_is_the_wcag_ratio() {
    let (dark, light) = (Tokens::new(&Palette::DARK, false), Tokens::new(&Palette::LIGHT, false));
    assert!((contrast(dark.text, dark.background) - 15.58).abs() < 0.01);
    assert!((contrast(light.text, light.background) - 16.31).abs() < 0.01);
}

#[test]
fn text_is_readable_whatever_is_picked() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..150 {
        let contrast = random.u8(..=100);
        let mut colour = || Rgb::hex(random.u32(..));
        let status = StatusColours { running: Some(colour()), failed: Some(colour()), ..StatusColours::default() };
        assert_readable(&Palette { background: colour(), foreground: colour(), accent: colour(), contrast, status });
    }
    for grey in [0x000000, 0x747474, 0x777777, 0x808080, 0xffffff] {
        assert_readable(&Palette { contrast: 100, ..Palette::of(grey, grey, grey) });
    }
    assert_readable(&Palette::DARK);
    assert_readable(&Palette::LIGHT);
}

/// The strength and the angle in degrees of a colour's hue.
fn chroma_and_hue(colour: Color32) -> (f32, f32) {
    let colour = oklab::srgb_to_oklab(oklab::Rgb::new(colour.r(), colour.g(), colour.b()));
    (colour.a.hypot(colour.b), colour.b.atan2(colour.a).to_degrees())
}

/// A colour that is shown as text may differ from the choice only in lightness, and only as far as reading needs.
fn assert_keeps_its_hue(chosen: Rgb, shown: Color32, palette: &Palette) {
    if shown == from_rgb(chosen) {
        return;
    }
    let t = Tokens::new(palette, false);
    let what = format!("{chosen} is shown as {} with {palette:?}", to_rgb(shown));
    let surfaces = [t.background, t.panel, t.card, t.sheet, t.hover, t.selection, t.diff_added, t.diff_removed];
    let least = surfaces.map(|surface| contrast(shown, surface)).into_iter().fold(f32::MAX, f32::min);
    assert!(least < 4.65, "corrected too far: {what}");

    let (chosen_chroma, chosen_hue) = chroma_and_hue(from_rgb(chosen));
    let (chroma, hue) = chroma_and_hue(shown);
    let is_at_screens_limit = [shown.r(), shown.g(), shown.b()].iter().any(|channel| !(4..=253).contains(channel));
    assert!(chroma > chosen_chroma - 0.01 || is_at_screens_limit, "faded: {what}");
    // Eight bits a channel blur the angle of a weak colour, so the distance from the chosen hue is what counts.
    let turn = (hue - chosen_hue + 540.0) % 360.0 - 180.0;
    assert!(chroma.min(chosen_chroma) * turn.abs().to_radians() < 0.01, "another hue: {what}");
}

#[test]
fn a_chosen_colour_stays_in_fills_and_keeps_its_hue_in_text() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..400 {
        let strength = random.u8(..=100);
        let [background, foreground, accent, running, done, needs_you, failed] =
            std::array::from_fn(|_| Rgb::hex(random.u32(..)));
        let status = StatusColours {
            running: Some(running),
            done: Some(done),
            needs_you: Some(needs_you),
            failed: Some(failed),
        };
        let palette = Palette { background, foreground, accent, contrast: strength, status };
        let t = Tokens::new(&palette, false);

        let fills = [t.background, t.fill, t.done_fill, t.needs_you_fill, t.failed_fill];
        assert_eq!(fills.map(to_rgb), [background, accent, done, needs_you, failed]);
        assert!(fills.iter().all(|&fill| contrast(t.on(fill), fill) >= 4.5), "{palette:?}");
        let texts = [t.text, t.accent, t.running, t.done, t.needs_you, t.failed];
        for (chosen, shown) in [foreground, accent, running, done, needs_you, failed].into_iter().zip(texts) {
            assert_keeps_its_hue(chosen, shown, &palette);
        }
    }
}

#[test]
fn yellow_on_pink_is_not_black_and_an_orange_accent_is_not_cream() {
    for pink in [0xff69b4, 0xffc0cb, 0xff80c0] {
        let text = Tokens::new(&Palette::of(pink, 0xffff00, 0xff8800), false).text;
        assert!(text.r() > 45 && text.g() > 45 && text.b() < 10, "{text:?} on {pink:x}");
    }
    for background in [0x101214, 0x3050a0, 0xc2185b, 0xff69b4, 0xfcfcfd] {
        let tokens = Tokens::new(&Palette::of(background, 0xffff00, 0xff8800), false);
        assert_eq!(to_rgb(tokens.fill), Rgb::hex(0xff8800));
    }
}

#[test]
fn in_the_light_mode_a_card_is_no_darker_than_the_page() {
    for background in [0xfcfcfd, 0xfaf6ee, 0xffffff, 0xffc0cb] {
        let tokens = Tokens::new(&Palette::of(background, 0x1b1e22, 0x0b7568), false);
        assert!(contrast(tokens.sheet, Color32::BLACK) >= contrast(tokens.background, Color32::BLACK));
    }
}

#[test]
fn a_readable_choice_is_shown_as_it_is() {
    let tokens = Tokens::new(&Palette::DARK, false);
    let shown = [tokens.background, tokens.text, tokens.accent].map(|colour| to_rgb(colour).to_string());
    assert_eq!(shown, ["#101214", "#e8eaed", "#5fd0bf"]);
}

#[test]
fn colours_are_read_as_people_type_them() {
    for text in ["#ffaa00", "FFAA00", " #Fa0 ", "fa0"] {
        assert_eq!(Rgb::parse(text), Some(Rgb([255, 170, 0])), "{text}");
    }
    for text in ["", "#", "#ffaa0", "#ffaa000", "orange", "+ffaa0", "#ffä00"] {
        assert_eq!(Rgb::parse(text), None, "{text}");
    }
}

#[test]
fn a_theme_file_carries_no_path_in_or_out() {
    let theme = Appearance { ui_font: Font::File("/home/me/font.ttf".into()), size: 120, ..Appearance::default() };
    assert!(!theme.to_file().contains("font.ttf"));
    let read = Appearance::from_file(&serde_json::to_string(&theme).unwrap()).unwrap();
    assert_eq!(read, Appearance { ui_font: Font::Bundled, ..theme });
}

#[test]
fn a_bad_theme_file_is_refused_with_its_cause() {
    let good = Appearance::default().to_file();
    let cases = [
        ("not json".to_owned(), "line 1"),
        ("{}".to_owned(), "theme-no-colours"),
        (good.replace("#101214", "black"), "dark.background"),
        (good.replace("\"accent\"", "\"acent\""), "acent"),
        (good.replace("\"contrast\": 50", "\"contrast\": 150"), "contrast"),
        (good.replace("\"size\": 100", "\"size\": 5"), "size"),
    ];
    for (text, cause) in cases {
        let error = format!("{:?}", Appearance::from_file(&text).unwrap_err());
        assert!(error.contains(cause), "{error} should name {cause}");
    }
}

#[test]
fn initials_tell_similar_names_apart() {
    let names = ["Planner", "Dev2", "code reviewer", "Über-Prüfer", "A", "设计师", "🦀"];
    assert_eq!(names.map(initials), ["Pl", "D2", "CR", "ÜP", "A", "设计", "🦀"]);
}

#[test]
fn an_own_theme_is_kept_by_name() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    window.nav().page = Page::Settings;
    window.click("Appearance");
    window.click("Ember");
    window.fill("A name for these colours", "Evening");
    window.click("Save as a theme");
    window.click("Midnight");
    window.click("Evening");
    window.until(|view| {
        let appearance = &view.settings.appearance;
        appearance.own.first().is_some_and(|own| own.name == "Evening" && own.palette == appearance.dark)
    });
    window.click("Delete “Evening”");
    window.until(|view| view.settings.appearance.own.is_empty());
}
