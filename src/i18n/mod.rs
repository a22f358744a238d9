//! Words messages, numbers, dates and durations in the language of the calling thread.

use std::cell::Cell;
use std::fmt;
use std::sync::OnceLock;

use chrono::{DateTime, Local};
use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};

use crate::base::{Arg, Lang, Msg, Time};

/// `t!("key", name = value)` is the worded text of a catalogue entry.
#[macro_export]
macro_rules! t {
    ($($message:tt)+) => {
        $crate::i18n::text(&$crate::msg!($($message)+))
    };
}

thread_local! {
    static LANGUAGE: Cell<Lang> = Cell::new(system_language());
}

pub fn system_language() -> Lang {
    if sys_locale::get_locale().is_some_and(|locale| locale.starts_with("de")) { Lang::De } else { Lang::En }
}

/// The language of this thread: the system's until [`set_language`] is called.
pub fn language() -> Lang {
    LANGUAGE.get()
}

pub fn set_language(language: Lang) {
    LANGUAGE.set(language);
}

fn bundle(language: Lang) -> &'static FluentBundle<FluentResource> {
    static BUNDLES: [OnceLock<FluentBundle<FluentResource>>; 2] = [OnceLock::new(), OnceLock::new()];
    BUNDLES[language as usize].get_or_init(|| {
        let source = language
            .pick(include_str!(concat!(env!("OUT_DIR"), "/en.ftl")), include_str!(concat!(env!("OUT_DIR"), "/de.ftl")));
        let locale: unic_langid::LanguageIdentifier = language.pick("en", "de").parse().expect("a language code");
        let mut bundle = FluentBundle::new_concurrent(vec![locale]);
        bundle.set_use_isolating(false);
        bundle.set_formatter(Some(|value, _| match value {
            FluentValue::Number(count) => Some(number(count.value as i64)),
            _ => None,
        }));
        bundle.add_resource_overriding(FluentResource::try_new(source.to_owned()).expect("build.rs parsed it"));
        bundle
    })
}

/// The worded message. A key that this version does not know, as a stored message may have, is shown as it is.
pub fn text(msg: &Msg) -> String {
    let bundle = bundle(language());
    let Some(pattern) = bundle.get_message(&msg.key).and_then(|message| message.value()) else {
        return msg.key.to_string();
    };
    let args: FluentArgs = msg
        .args
        .iter()
        .map(|(name, arg)| {
            let value: FluentValue = match arg {
                Arg::Number(count) => count.into(),
                Arg::Text(words) => words.as_str().into(),
                Arg::Time { time } => date_time(*time).into(),
                Arg::Msg(inner) => text(inner).into(),
            };
            (name.as_ref(), value)
        })
        .collect();
    let mut errors = Vec::new();
    let worded = bundle.format_pattern(pattern, Some(&args), &mut errors).into_owned();
    debug_assert!(errors.is_empty(), "{}: {errors:?}", msg.key);
    worded
}

/// The message in a given language, whatever this thread's is.
pub fn text_in(language: Lang, msg: &Msg) -> String {
    let own = LANGUAGE.replace(language);
    let worded = text(msg);
    LANGUAGE.set(own);
    worded
}

impl fmt::Display for Msg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&text(self))
    }
}

/// `12,345` or `12.345`.
pub fn number(count: i64) -> String {
    let digits = count.unsigned_abs().to_string();
    let mut grouped = String::from(if count < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(language().pick(',', '.'));
        }
        grouped.push(digit);
    }
    grouped
}

fn local(time: Time, format: &str) -> String {
    DateTime::from_timestamp_millis(time).unwrap_or_default().with_timezone(&Local).format(format).to_string()
}

/// `1 Jan 2027, 14:02` or `01.01.2027, 14:02`.
pub fn date_time(time: Time) -> String {
    local(time, language().pick("%-d %b %Y, %H:%M", "%d.%m.%Y, %H:%M"))
}

/// `14:02:09`.
pub fn clock(time: Time) -> String {
    local(time, "%H:%M:%S")
}

/// `14:02` on the day of `now`, else with the date.
pub fn moment(time: Time, now: Time) -> String {
    if local(time, "%F") == local(now, "%F") { local(time, "%H:%M") } else { date_time(time) }
}

/// `0:42` or `1:02:03`.
pub fn elapsed(millis: i64) -> String {
    let seconds = millis.max(0) / 1000;
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
