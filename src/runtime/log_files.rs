//! The files in which the program notes its own faults. They hold no chat text.

use std::path::{Path, PathBuf};

use tracing_appender::rolling::{RollingFileAppender, Rotation};

const KEPT_DAYS: usize = 7;

pub fn log_folder(data_folder: &Path) -> PathBuf {
    data_folder.join("logs")
}

/// Logs to one file a day from now on. A program that cannot log still works.
pub fn start_logging(data_folder: &Path) {
    let folder = log_folder(data_folder);
    std::fs::create_dir_all(&folder).ok();
    let files =
        RollingFileAppender::builder().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(KEPT_DAYS);
    if let Ok(files) = files.build(&folder) {
        tracing_subscriber::fmt().with_writer(files).try_init().ok();
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");
}
