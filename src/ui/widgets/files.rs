//! The system's file dialogs, on a thread of their own so that the window goes on drawing.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use egui::{Context, Id};
use rfd::FileDialog;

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
            let prepared = ctx.data_mut(|data| data.remove_temp::<Vec<PathBuf>>(Id::new("picked")));
            let paths = prepared.unwrap_or_else(|| match pick {
                Pick::File => Vec::from_iter(dialog.pick_file()),
                Pick::Files => dialog.pick_files().unwrap_or_default(),
                Pick::Folder => Vec::from_iter(dialog.pick_folder()),
                Pick::Save => Vec::from_iter(dialog.save_file()),
            });
            sender.send(paths).ok();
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
