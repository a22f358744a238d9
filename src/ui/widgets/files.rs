//! The system's file dialogs, on a thread of their own so that the window goes on drawing, and a field for the path
//! on a desktop that has none.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use egui::{Context, Id};
use rfd::FileDialog;

use super::{Answer, Dialog, Field, Input};
use crate::base::Msg;
use crate::{msg, t};

/// A dialog that could not open looks like a cancelled one, except that no person cancels this soon.
const NEVER_SHOWN: Duration = Duration::from_millis(600);

#[derive(Clone, Copy)]
pub enum Pick {
    File,
    Files,
    Folder,
    Save,
}

/// Keep one for each purpose, and ask it in every frame what was picked.
#[derive(Default)]
pub struct FilePicker(Option<Receiver<Vec<PathBuf>>>);

impl FilePicker {
    /// Opens the dialog, unless this picker's is open already.
    pub fn open(&mut self, ctx: &Context, pick: Pick, dialog: FileDialog) {
        if self.0.is_some() {
            return;
        }
        let (sender, receiver) = mpsc::channel();
        self.0 = Some(receiver);
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            let start = Instant::now();
            let prepared = ctx.data_mut(|data| data.remove_temp::<Vec<PathBuf>>(Id::new("picked")));
            let paths = prepared.unwrap_or_else(|| match pick {
                Pick::File => Vec::from_iter(dialog.pick_file()),
                Pick::Files => dialog.pick_files().unwrap_or_default(),
                Pick::Folder => Vec::from_iter(dialog.pick_folder()),
                Pick::Save => Vec::from_iter(dialog.save_file()),
            });
            let failed = paths.is_empty() && start.elapsed() < NEVER_SHOWN;
            sender.send(if failed { Vec::from_iter(PathPrompt::ask(&ctx, pick)) } else { paths }).ok();
            ctx.request_repaint();
        });
    }

    /// What was picked, once. Empty while the dialog is open, and if it was cancelled.
    pub fn take_all(&mut self) -> Vec<PathBuf> {
        match self.0.as_ref().map(Receiver::try_recv) {
            None | Some(Err(TryRecvError::Empty)) => Vec::new(),
            Some(answer) => {
                self.0 = None;
                answer.unwrap_or_default()
            }
        }
    }

    pub fn take(&mut self) -> Option<PathBuf> {
        self.take_all().pop()
    }

    /// Answers the next dialog without opening it, where no person is there to do so.
    pub fn prepare(ctx: &Context, paths: Vec<PathBuf>) {
        ctx.data_mut(|data| data.insert_temp(Id::new("picked"), paths));
    }
}

/// The full path that a text names. It may stand in quotes, and begin with `~`.
pub fn typed_path(text: &str) -> Option<PathBuf> {
    let path = Path::new(text.trim().trim_matches(['"', '\'']));
    let path = match path.strip_prefix("~") {
        Ok(rest) => dirs::home_dir()?.join(rest),
        Err(_) => path.to_owned(),
    };
    path.is_absolute().then_some(path)
}

/// Stands in for the system's dialog.
#[derive(Clone)]
pub struct PathPrompt {
    pick: Pick,
    text: String,
    error: Option<Msg>,
    focused: bool,
    answer: Sender<String>,
}

impl PathPrompt {
    fn id() -> Id {
        Id::new("path prompt")
    }

    /// Blocks until the user has typed a path that will do, or has given up.
    fn ask(ctx: &Context, pick: Pick) -> Option<PathBuf> {
        let mut text = String::new();
        let mut error = None;
        loop {
            let (answer, answered) = mpsc::channel();
            ctx.data_mut(|data| {
                data.insert_temp(Self::id(), Self { pick, text, error, focused: false, answer });
            });
            ctx.request_repaint();
            text = answered.recv().ok()?;
            error = Some(match (typed_path(&text), pick) {
                (None, _) => msg!("path-not-full"),
                (Some(path), Pick::Folder) if !path.is_dir() => msg!("path-no-folder"),
                (Some(path), Pick::File | Pick::Files) if !path.is_file() => msg!("path-no-file"),
                (Some(path), Pick::Save) if path.exists() => msg!("path-taken"),
                (path, _) => return path,
            });
        }
    }

    /// Above all other dialogs, in every frame.
    pub fn show(ctx: &Context) {
        let Some(mut prompt) = ctx.data(|data| data.get_temp::<Self>(Self::id())) else { return };
        let title = match prompt.pick {
            Pick::File | Pick::Files => t!("path-file"),
            Pick::Folder => t!("path-folder"),
            Pick::Save => t!("path-save"),
        };
        let answer = Dialog::new("path", title).width(500.0).confirm(t!("path-use")).show(ctx, |ui| {
            let field = Field::new(t!("path-label")).help(t!("path-help")).error(prompt.error.as_ref());
            let input = field.show(ui, |ui| Input::line(&mut prompt.text).code().show(ui));
            if !ui.is_sizing_pass() && !std::mem::replace(&mut prompt.focused, true) {
                input.request_focus();
            }
        });
        ctx.data_mut(|data| data.remove::<Self>(Self::id()));
        match answer {
            Answer::Open => ctx.data_mut(|data| {
                data.insert_temp(Self::id(), prompt);
            }),
            Answer::Confirmed => drop(prompt.answer.send(prompt.text)),
            _ => {}
        }
    }
}
