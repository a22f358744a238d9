//! `report`: a run as Markdown.

use std::path::PathBuf;

use clap::{ArgGroup, Args};

use super::output::say;
use super::{Exit, Failure, invalid, run};
use crate::base::{Msg, RunId};
use crate::model::project::folder_key;
use crate::msg;
use crate::runtime::Handle;

#[derive(Args)]
#[command(group = ArgGroup::new("which").required(true).args(["run", "project"]))]
pub(super) struct ReportArgs {
    run: Option<String>,
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(super) fn report(ReportArgs { run, project, output }: ReportArgs) -> Result<Exit, Failure> {
    let service = run::open()?;
    let run = match project {
        Some(folder) => latest(&service.handle, folder).map_err(invalid)?,
        None => run.unwrap_or_default().trim().into(),
    };
    let report = service.handle.run_report(run, output.clone()).wait()?;
    if output.is_none() {
        say(report.trim_end());
    }
    Ok(Exit::Finished)
}

fn latest(handle: &Handle, folder: PathBuf) -> Result<RunId, Msg> {
    let key =
        folder_key(&dunce::canonicalize(&folder).map_err(|_| msg!("folder-missing", path = &folder).bad_input())?);
    let runs = handle.runs(Default::default()).wait()?;
    let latest = runs.iter().find(|run| run.folder == key && run.record.parent.is_none());
    latest.map(|run| run.record.id.clone()).ok_or_else(|| msg!("runs-none-in", path = &folder))
}
