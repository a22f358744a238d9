//! The files in which the program notes its own faults. They hold no chat text.

use std::path::{Path, PathBuf};

use tracing::Level;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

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
        let lines = tracing_subscriber::fmt::layer().with_writer(files);
        tracing_subscriber::registry().with(lines).with(wanted_levels()).try_init().ok();
    }
    tracing::info!(version = env!("CARGO_PKG_VERSION"), "started");
}

/// `CODEX_ORCHESTRATOR_LOG` counts for our own lines only, since a library's details may hold chat text.
fn wanted_levels() -> Targets {
    let own = std::env::var("CODEX_ORCHESTRATOR_LOG").ok().and_then(|level| level.parse().ok());
    Targets::new().with_default(Level::INFO).with_target(env!("CARGO_CRATE_NAME"), own.unwrap_or(Level::INFO))
}
