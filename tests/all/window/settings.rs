//! The settings: in force at once, kept over a restart, and clear about bad files.

use std::path::PathBuf;

use codex_orchestrator::base::Lang;
use codex_orchestrator::model::appearance::{Appearance, Font, Mode, Rgb};
use codex_orchestrator::model::chat::Link;
use codex_orchestrator::model::settings::Settings;
use codex_orchestrator::runtime::Options;
use codex_orchestrator::ui::commands::Command;
use codex_orchestrator::ui::theme;
use codex_orchestrator::ui::theme::colour::to_rgb;
use codex_orchestrator::ui::widgets::FilePicker;
use egui::{Key, Modifiers};

use super::without_codex;
use crate::lab::window::Window;
use crate::lab::{Stage, codex};

fn in_section(stage: &Stage, section: &str) -> Window {
    let mut window = Window::open(without_codex(stage));
    window.click("Settings");
    window.click(section);
    window
}

fn pick(window: &mut Window, button: &str, path: impl Into<PathBuf>) {
    FilePicker::prepare(&window.harness.ctx, vec![path.into()]);
    window.click(button);
}

#[test]
fn theme_name_and_language_apply_at_once_and_survive_a_restart() {
    let stage = Stage::quiet();
    let mut window = in_section(&stage, "Appearance");
    window.click("Paper");
    window.fill("Accent", "7A1FA2");
    let tokens = theme::tokens(&window.harness.ctx);
    assert_eq!((to_rgb(tokens.background), to_rgb(tokens.accent)), (Rgb::hex(0xfaf6ee), Rgb::hex(0x7a1fa2)));
    window.fill("Background", "beige!");
    window.expect(|window| window.shows("Write it like"));
    window.click("Compact layout");
    window.click("General");
    window.fill("Display name", "Night shift");
    window.click("Language");
    window.click("Deutsch");
    window.expect(|window| window.shows("Zurück zur App"));
    window.key(Modifiers::COMMAND, Key::Plus);
    drop(window);

    let window = Window::open(without_codex(&stage));
    let (settings, restored) = (window.handle.view().settings.clone(), theme::tokens(&window.harness.ctx));
    assert_eq!((settings.language, &*settings.display_name), (Some(Lang::De), "Night shift"));
    assert_eq!((restored.background, restored.accent, restored.row), (tokens.background, tokens.accent, 24.0));
    assert_eq!(window.harness.ctx.zoom_factor(), 1.1);
}

#[test]
fn a_theme_is_exported_reset_and_imported_however_an_editor_saved_it() {
    let stage = Stage::quiet();
    let (mut window, path) = (in_section(&stage, "Appearance"), stage.dir.join("theme.json"));
    window.click("Frost");
    pick(&mut window, "Export…", &path);
    window.wait_for("The theme was saved");
    window.until(|view| view.settings.appearance.mode == Mode::Light);
    let frost = window.handle.view().settings.appearance.clone();
    window.click("Reset");
    window.until(|view| view.settings.appearance == Appearance::default());

    let text = format!("\u{feff}{}", std::fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
    std::fs::write(&path, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()).unwrap();
    pick(&mut window, "Import…", &path);
    window.until(|view| view.settings.appearance == frost);

    std::fs::write(&path, "{\"dark\": 1}").unwrap();
    pick(&mut window, "Import…", &path);
    window.wait_for("This file is not a theme");
    assert_eq!(window.handle.view().settings.appearance, frost);
    window.click("Back to the theme before");
    window.until(|view| view.settings.appearance == Appearance::default());
}

#[test]
fn a_font_file_is_used_and_a_file_that_is_no_font_is_named() {
    let stage = Stage::quiet();
    let mut window = in_section(&stage, "Appearance");
    let is_fixed = |window: &mut Window| {
        let font = theme::code();
        window.harness.ctx.fonts_mut(|fonts| fonts.glyph_width(&font, 'i') == fonts.glyph_width(&font, 'W'))
    };
    assert!(is_fixed(&mut window));
    let inter = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fonts/Inter-Regular.otf");
    pick(&mut window, "Use a font file…", &inter);
    window.wait("the new code font", |window| !is_fixed(window));

    let bytes = std::fs::read(inter).unwrap();
    for (name, content) in [("letter.ttf", &b"Dear reader"[..]), ("cut.otf", &bytes[..40]), ("empty.ttf", &[])] {
        std::fs::write(stage.dir.join(name), content).unwrap();
        pick(&mut window, "Use a font file…", stage.dir.join(name));
        window.wait_for(&format!("{name} is not a TrueType or OpenType font"));
        assert!(!is_fixed(&mut window), "the font before stays");
    }
    window.configure(|settings| settings.appearance.ui_font = Font::Installed("No Such Sans".into()));
    window.wait_for("“No Such Sans” is not installed");
}

#[test]
fn a_font_has_a_preview_and_one_without_letters_is_refused() {
    let stage = Stage::quiet();
    let mut window = in_section(&stage, "Appearance");
    window.click("Code font");
    window.wait_for("DejaVu Serif");
    window.write("DejaVu Serif");
    window.wait_for("Preview of the font");
    assert_eq!(window.handle.view().settings.appearance.code_font, Font::Bundled);
    window.key(Modifiers::NONE, Key::Enter);
    let serif = Font::Installed("DejaVu Serif".into());
    window.until(|view| view.settings.appearance.code_font == serif);

    let emoji = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fonts/NotoEmoji-Regular.ttf");
    pick(&mut window, "Use a font file…", &emoji);
    window.wait_for("“NotoEmoji-Regular.ttf” cannot show the interface: it has no “A”.");
    assert_eq!(window.handle.view().settings.appearance.code_font, serif);

    // A stored choice or an imported theme is held to the same.
    window.configure(|settings| settings.appearance.ui_font = Font::File(emoji));
    window.wait_for("it has no “A”. The bundled font is used instead.");
}

#[test]
fn chinese_japanese_emoji_and_symbols_have_glyphs() {
    let stage = Stage::quiet();
    let mut window = Window::open(without_codex(&stage));
    for font in [theme::body(), theme::strong(), theme::code()] {
        window.wait("the system's fonts, such as Noto Sans CJK", |window| {
            window.harness.ctx.fonts_mut(|fonts| {
                let mut family = fonts.fonts.font(&font.family);
                "你好こんにちは한글ẞ→✓🎉✅🤖🧠".chars().all(|character| family.characters().contains_key(&character))
            })
        });
    }
}

#[test]
fn a_typed_path_to_codex_connects_it() {
    let stage = Stage::quiet();
    let mut window = in_section(&stage, "Codex");
    window.configure(|settings| settings.codex_program = Some("/nowhere/codex".into()));
    drop(window);
    let mut window = Window::open(Options { codex_program: None, ..stage.options() });
    window.click("Codex");
    window.wait_for("There is no program at /nowhere/codex");
    window.fill("Codex program", &format!(" \"{}\" ", codex::program().display()));
    window.click("General");
    window.until(|view| matches!(view.link, Link::Up(_)));
    window.click("Codex");
    window.fill("Longest silence", "7");
    window.key(Modifiers::NONE, Key::Enter);
    window.until(|view| view.settings.stall_seconds == 7 * 60);
}

#[test]
fn saving_keeps_what_another_window_changed() {
    let before = Settings::default();
    let mut stored = Settings { language: Some(Lang::De), ..before.clone() };
    stored.take_changes(&before, Settings { answer_sound: true, ..before.clone() });
    assert_eq!(stored, Settings { language: Some(Lang::De), answer_sound: true, ..before });
}

#[test]
fn a_projects_language_can_be_changed() {
    let stage = Stage::quiet();
    let project = super::draw(&stage, "Shop", crate::lab::flow("start A").workflow(), false);
    let mut window = Window::open(without_codex(&stage));
    window.nav().intents.push(codex_orchestrator::ui::Intent::Command(Command::ProjectSettings));
    window.click("Deutsch");
    window.click("Save");
    window.until(|view| view.projects[&project].project.lang == Lang::De);
}
