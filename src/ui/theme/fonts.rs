//! The bundled fonts, and the user's and the system's, which a thread of their own finds and maps into memory.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

use egui::mutex::Mutex;
use egui::{Context, FontData, FontDefinitions, FontFamily, FontTweak};
use fontdb::{Database, Family, Query, Source, Weight};

use super::font_sample::{Sample, missing_letter};
use crate::base::Msg;
use crate::model::appearance::Font;
use crate::msg;

pub(super) const SEMIBOLD: &str = "semibold";
pub(super) const ICONS: &str = "icons";
const EMOJI: &str = "emoji";
pub const BUNDLED_UI: &str = "Inter";
pub const BUNDLED_CODE: &str = "JetBrains Mono";

/// For what the bundled fonts lack. The first installed family of each row is taken.
const FALLBACKS: [&[&str]; 6] = [
    &[
        "Microsoft YaHei",
        "PingFang SC",
        "Hiragino Sans GB",
        "Noto Sans CJK SC",
        "Source Han Sans SC",
        "WenQuanYi Micro Hei",
    ],
    &["Yu Gothic", "Meiryo", "Hiragino Sans"],
    &["Malgun Gothic", "Apple SD Gothic Neo"],
    &["Segoe UI Symbol", "Apple Symbols", "Noto Sans Symbols2"],
    &["Segoe UI", "Arial Unicode MS", "DejaVu Sans"],
    &["Nirmala UI", "Noto Sans Devanagari"],
];

pub(super) fn bundled() -> FontDefinitions {
    let plain = FontTweak::default;
    let files: [(&str, &[u8], FontTweak); 5] = [
        (BUNDLED_UI, include_bytes!("../../../fonts/Inter-Regular.otf"), plain()),
        (SEMIBOLD, include_bytes!("../../../fonts/Inter-SemiBold.otf"), plain()),
        (BUNDLED_CODE, include_bytes!("../../../fonts/JetBrainsMono-Regular.ttf"), plain()),
        (EMOJI, include_bytes!("../../../fonts/NotoEmoji-Regular.ttf"), FontTweak { scale: 0.9, ..plain() }),
        (ICONS, egui_phosphor::Variant::Regular.font_bytes(), FontTweak { y_offset: 0.6, ..plain() }),
    ];
    let font_data =
        files.map(|(name, bytes, tweak)| (name.to_owned(), Arc::new(FontData::from_static(bytes).tweak(tweak))));
    let families = [
        (FontFamily::Proportional, [BUNDLED_UI, ICONS, EMOJI, BUNDLED_CODE]),
        (FontFamily::Monospace, [BUNDLED_CODE, BUNDLED_UI, EMOJI, ICONS]),
        (FontFamily::Name(SEMIBOLD.into()), [SEMIBOLD, ICONS, EMOJI, BUNDLED_CODE]),
        (FontFamily::Name(ICONS.into()), [ICONS, BUNDLED_UI, EMOJI, BUNDLED_CODE]),
    ];
    let families = families.map(|(family, chain)| (family, chain.map(str::to_owned).into()));
    FontDefinitions { font_data: font_data.into(), families: families.into() }
}

/// What the font thread has found.
#[derive(Clone, Default)]
pub struct Found {
    /// The installed families, sorted by name.
    pub families: Arc<[String]>,
    /// Why the chosen font for the interface, or for code, is not in use.
    pub ui_error: Option<Msg>,
    pub code_error: Option<Msg>,
}

/// What to try out, and where the outcome goes.
pub struct Trial {
    pub font: Font,
    /// The name of the font that [`Font::Bundled`] stands for.
    pub bundled: &'static str,
    pub text: String,
    pub outcome: mpsc::Sender<Result<Sample, Msg>>,
}

enum Request {
    Use { ui: Font, code: Font },
    Try(Trial),
}

/// The window's end of the font thread, which ends with it.
pub struct Fonts {
    requests: mpsc::Sender<Request>,
    found: Arc<Mutex<Found>>,
}

impl Fonts {
    pub fn start(ctx: &Context) -> Self {
        let (requests, inbox) = mpsc::channel();
        let found = Arc::new(Mutex::new(Found::default()));
        let ctx = ctx.clone();
        let shared = found.clone();
        std::thread::spawn(move || {
            let mut library = Library::default();
            library.installed.load_system_fonts();
            for request in inbox {
                match request {
                    Request::Use { ui, code } => {
                        let found = library.put_into_force(&ctx, &ui, &code);
                        *shared.lock() = found;
                    }
                    Request::Try(trial) => {
                        trial.outcome.send(library.sample(&trial, ctx.pixels_per_point())).ok();
                    }
                }
                ctx.request_repaint();
            }
        });
        Self { requests, found }
    }

    /// Puts these fonts into force as soon as they are loaded. One that cannot be is replaced by the bundled one.
    pub fn choose(&self, ui: &Font, code: &Font) {
        self.requests.send(Request::Use { ui: ui.clone(), code: code.clone() }).ok();
    }

    /// Draws a sample of a font or says why it cannot be used, and leaves the fonts in force as they are.
    pub fn try_out(&self, trial: Trial) {
        self.requests.send(Request::Try(trial)).ok();
    }

    pub fn found(&self) -> Found {
        self.found.lock().clone()
    }
}

#[derive(Default)]
struct Library {
    installed: Database,
    /// egui copies font bytes that are not `'static`, so each file is mapped once and for good.
    mapped: HashMap<PathBuf, &'static [u8]>,
}

impl Library {
    fn put_into_force(&mut self, ctx: &Context, ui: &Font, code: &Font) -> Found {
        let mut fonts = bundled();
        self.add_fallbacks(&mut fonts);
        let mut lead = |font, family, weight| {
            let cause = self.lead(&mut fonts, font, family, weight).err()?;
            Some(msg!("font-replaced", cause = cause))
        };
        let ui_error = lead(ui, FontFamily::Proportional, Weight::NORMAL)
            .or_else(|| lead(ui, FontFamily::Name(SEMIBOLD.into()), Weight::SEMIBOLD));
        let code_error = lead(code, FontFamily::Monospace, Weight::NORMAL);
        ctx.set_fonts(fonts);
        Found { families: self.families(), ui_error, code_error }
    }

    fn sample(&mut self, trial: &Trial, pixels_per_point: f32) -> Result<Sample, Msg> {
        let data = self.load(&trial.font, Weight::NORMAL)?;
        let data = data.map_or_else(|| bundled().font_data[trial.bundled].clone(), Arc::new);
        Ok(Sample::new(&data, trial.text.clone(), pixels_per_point))
    }

    /// Emoji fonts are left out: their digits are blank.
    fn families(&self) -> Arc<[String]> {
        let names: BTreeSet<&String> =
            self.installed.faces().filter_map(|face| Some(&face.families.first()?.0)).collect();
        names.into_iter().filter(|name| !name.contains("Emoji") && !name.starts_with('.')).cloned().collect()
    }

    fn map(&mut self, path: &Path) -> Result<&'static [u8], Msg> {
        if let Some(bytes) = self.mapped.get(path) {
            return Ok(bytes);
        }
        // SAFETY: the map is only read, and font files are replaced, not rewritten in place.
        let map = File::open(path)
            .and_then(|file| unsafe { memmap2::Mmap::map(&file) })
            .map_err(|cause| msg!("file-unreadable", path = path, cause = cause.to_string()))?;
        let bytes: &'static [u8] = Box::leak(Box::new(map));
        self.mapped.insert(path.to_owned(), bytes);
        Ok(bytes)
    }

    fn installed(&mut self, family: &str, weight: Weight) -> Result<FontData, Msg> {
        let id = self.installed.query(&Query { families: &[Family::Name(family)], weight, ..Query::default() });
        match id.and_then(|id| self.installed.face_source(id)) {
            Some((Source::File(path), index)) => Ok(FontData { index, ..FontData::from_static(self.map(&path)?) }),
            _ => Err(msg!("font-not-installed", name = family)),
        }
    }

    fn file(&mut self, path: &Path) -> Result<FontData, Msg> {
        let mut probe = Database::new();
        probe.load_font_file(path).map_err(|cause| msg!("file-unreadable", path = path, cause = cause.to_string()))?;
        let index = probe.faces().next().ok_or_else(|| msg!("font-not-a-font", path = path))?.index;
        Ok(FontData { index, ..FontData::from_static(self.map(path)?) })
    }

    /// `None` for the bundled font. One that cannot show the interface is refused.
    fn load(&mut self, font: &Font, weight: Weight) -> Result<Option<FontData>, Msg> {
        let (mut data, name) = match font {
            Font::Bundled => return Ok(None),
            Font::Installed(name) => (self.installed(name, weight)?, name.clone()),
            Font::File(path) => (self.file(path)?, path.file_name().unwrap_or_default().display().to_string()),
        };
        data.tweak.coords.push(b"wght", weight.0.into());
        match missing_letter(&data) {
            Some(letter) => Err(msg!("font-lacks-letter", name = name, letter = letter.to_string())),
            None => Ok(Some(data)),
        }
    }

    /// Makes `font` the first that `family` tries.
    fn lead(
        &mut self,
        fonts: &mut FontDefinitions,
        font: &Font,
        family: FontFamily,
        weight: Weight,
    ) -> Result<(), Msg> {
        let Some(data) = self.load(font, weight)? else { return Ok(()) };
        // egui compares new fonts with the old ones in the order of their names. A difference in the first name
        // keeps it from reading all of the mapped fallbacks into memory.
        let name = format!(" {font:?} {family}");
        fonts.font_data.insert(name.clone(), Arc::new(data));
        fonts.families.entry(family).or_default().insert(0, name);
        Ok(())
    }

    fn add_fallbacks(&mut self, fonts: &mut FontDefinitions) {
        for row in FALLBACKS {
            if let Some(data) = row.iter().find_map(|family| self.installed(family, Weight::NORMAL).ok()) {
                fonts.font_data.insert(row[0].to_owned(), Arc::new(data));
                fonts.families.values_mut().for_each(|chain| chain.push(row[0].to_owned()));
            }
        }
    }
}
