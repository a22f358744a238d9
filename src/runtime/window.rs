//! What the window keeps on disk: its layout, and themes as files.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Handle, Pending};
use crate::model::appearance::Appearance;
use crate::project::files;

const LAYOUT: &str = "window";

impl Handle {
    pub fn layout<T: DeserializeOwned + Default + Send + 'static>(&self) -> Pending<T> {
        self.with(|runtime| runtime.store.document(LAYOUT))
    }

    pub fn save_layout(&self, layout: &impl Serialize) {
        let layout = serde_json::to_value(layout).expect("plain data");
        self.with(|runtime| runtime.store.update_document(LAYOUT, |stored| *stored = layout));
    }

    pub fn import_theme(&self, path: PathBuf) -> Pending<Appearance> {
        self.blocking(move || Appearance::from_file(&files::read_text(&path, 1)?))
    }

    pub fn export_theme(&self, path: PathBuf, appearance: Appearance) -> Pending<PathBuf> {
        self.blocking(move || files::write(&path, appearance.to_file()).map(|()| path))
    }
}
