//! How the user wants the window to look. This is also the shape of an exported theme.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Msg;
use crate::msg;

/// An sRGB colour, written as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rgb(pub [u8; 3]);

impl Rgb {
    pub const fn hex(value: u32) -> Self {
        Self([(value >> 16) as u8, (value >> 8) as u8, value as u8])
    }

    /// Reads three or six hexadecimal digits, with or without `#`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let digits: Vec<u32> =
            text.strip_prefix('#').unwrap_or(text).chars().map(|c| c.to_digit(16)).collect::<Option<_>>()?;
        match digits.len() {
            3 => Some(Self::hex(digits.iter().fold(0, |value, digit| (value << 8) | (digit * 17)))),
            6 => Some(Self::hex(digits.iter().fold(0, |value, digit| (value << 4) | digit))),
            _ => None,
        }
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")
    }
}

impl TryFrom<String> for Rgb {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("invalid colour {text:?}, expected #rrggbb"))
    }
}

impl From<Rgb> for String {
    fn from(colour: Rgb) -> Self {
        colour.to_string()
    }
}

/// The colours that the user picks. All others are derived from them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Palette {
    pub background: Rgb,
    pub foreground: Rgb,
    pub accent: Rgb,
    /// How far surfaces stand out from the background, from 0 to 100.
    #[serde(default = "usual_contrast")]
    pub contrast: u8,
    #[serde(default)]
    pub status: StatusColours,
}

const fn usual_contrast() -> u8 {
    50
}

/// `None` leaves a state in the theme's own colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StatusColours {
    pub running: Option<Rgb>,
    pub done: Option<Rgb>,
    pub needs_you: Option<Rgb>,
    pub failed: Option<Rgb>,
}

impl Palette {
    pub const DARK: Self = Self::of(0x101214, 0xe8eaed, 0x5fd0bf);
    pub const LIGHT: Self = Self::of(0xfcfcfd, 0x1b1e22, 0x0b7568);

    pub const fn of(background: u32, foreground: u32, accent: u32) -> Self {
        Self {
            background: Rgb::hex(background),
            foreground: Rgb::hex(foreground),
            accent: Rgb::hex(accent),
            contrast: usual_contrast(),
            status: StatusColours { running: None, done: None, needs_you: None, failed: None },
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    System,
    Light,
    Dark,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Font {
    #[default]
    Bundled,
    /// A family's name.
    Installed(String),
    File(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Appearance {
    pub mode: Mode,
    pub dark: Palette,
    pub light: Palette,
    pub ui_font: Font,
    pub code_font: Font,
    /// The size of text and controls, in percent.
    pub size: u16,
    pub compact: bool,
    /// The palettes that the user has kept. They are no part of a theme file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own: Vec<OwnTheme>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnTheme {
    pub name: String,
    /// Whether it is for the dark mode.
    pub dark: bool,
    pub palette: Palette,
}

impl Appearance {
    pub const SIZES: RangeInclusive<u16> = 70..=200;
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            mode: Mode::System,
            dark: Palette::DARK,
            light: Palette::LIGHT,
            ui_font: Font::Bundled,
            code_font: Font::Bundled,
            size: 100,
            compact: false,
            own: Vec::new(),
        }
    }
}

impl Appearance {
    /// The text of a theme file. Fonts from files are left out: their paths mean nothing on another computer.
    pub fn to_file(&self) -> String {
        serde_json::to_string_pretty(&self.clone().portable()).expect("plain data") + "\n"
    }

    pub fn from_file(text: &str) -> Result<Self, Msg> {
        let invalid = |cause: String| msg!("theme-invalid", cause = cause);
        let json: serde_json::Value = serde_json::from_str(text).map_err(|cause| invalid(cause.to_string()))?;
        if json.get("dark").or(json.get("light")).is_none() {
            return Err(msg!("theme-no-colours"));
        }
        let theme: Self = serde_path_to_error::deserialize(json).map_err(|cause| invalid(cause.to_string()))?;
        let out_of_range = |field: &str, least: u16, most: u16| {
            Err(msg!("theme-out-of-range", field = field, least = least, most = most))
        };
        if theme.dark.contrast.max(theme.light.contrast) > 100 {
            out_of_range("contrast", 0, 100)
        } else if !Self::SIZES.contains(&theme.size) {
            out_of_range("size", *Self::SIZES.start(), *Self::SIZES.end())
        } else {
            Ok(theme.portable())
        }
    }

    fn portable(mut self) -> Self {
        self.own.clear();
        for font in [&mut self.ui_font, &mut self.code_font] {
            if matches!(font, Font::File(_)) {
                *font = Font::Bundled;
            }
        }
        self
    }
}
