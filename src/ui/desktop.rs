//! Sounds, notifications and staying awake. They can block, so a thread of their own does them.

use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use crate::runtime::Awake;
use crate::t;

/// Chimes that follow each other more closely than this are dropped.
const CHIME_GAP: Duration = Duration::from_millis(700);

#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    Chime(Chime),
    Notify { title: String, text: String },
    KeepAwake(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chime {
    Answer,
    Handoff,
}

pub(super) fn start() -> Sender<Signal> {
    let (sender, signals) = mpsc::channel();
    let name = t!("app-name");
    std::thread::spawn(move || {
        let mut _awake = None;
        let mut chimed = [None::<Instant>; 2];
        for signal in signals {
            let done = match signal {
                Signal::Chime(chime) if chimed[chime as usize].is_some_and(|at| at.elapsed() < CHIME_GAP) => Ok(()),
                Signal::Chime(chime) => {
                    chimed[chime as usize] = Some(Instant::now());
                    play(match chime {
                        Chime::Answer => include_bytes!("../../assets/sounds/answer.wav"),
                        Chime::Handoff => include_bytes!("../../assets/sounds/handoff.wav"),
                    })
                }
                Signal::Notify { title, text } => notify(&name, &title, &text),
                Signal::KeepAwake(on) => {
                    _awake = on.then(Awake::hold);
                    Ok(())
                }
            };
            if let Err(cause) = done {
                tracing::warn!(%cause, "the desktop refused");
            }
        }
    });
    sender
}

type Done = Result<(), Box<dyn std::error::Error>>;

fn notify(app: &str, title: &str, text: &str) -> Done {
    // Linux desktops read the body as markup.
    let text = if cfg!(target_os = "linux") { &text.replace('&', "&amp;").replace('<', "&lt;") } else { text };
    notify_rust::Notification::new().appname(app).summary(title).body(text).show()?;
    Ok(())
}

#[cfg(windows)]
fn play(wave: &'static [u8]) -> Done {
    use windows_sys::Win32::Media::Audio::{PlaySoundW, SND_MEMORY, SND_NODEFAULT};
    // SAFETY: with SND_MEMORY the first argument is a whole WAVE file, which lives for as long as the program.
    let played = unsafe { PlaySoundW(wave.as_ptr().cast(), std::ptr::null_mut(), SND_MEMORY | SND_NODEFAULT) };
    if played == 0 { Err("no sound device".into()) } else { Ok(()) }
}

/// Through the desktop's own player, so that the program links no audio library.
#[cfg(not(windows))]
fn play(wave: &'static [u8]) -> Done {
    let player = ["afplay", "paplay", "pw-play", "aplay"].into_iter().find_map(|name| which::which(name).ok());
    let file = tempfile::Builder::new().suffix(".wav").tempfile()?;
    std::fs::write(&file, wave)?;
    std::process::Command::new(player.ok_or("no sound player")?).arg(file.path()).output()?;
    Ok(())
}
