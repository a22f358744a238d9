//! `runs`: lists a project's runs.

use std::path::PathBuf;

use clap::Args;

use super::output::{print_json, say};
use super::{Exit, Failure, run};
use crate::base::text::excerpt;
use crate::model::files::ChangeState;
use crate::runtime::runs::{Progress, RunSummary};
use crate::t;

#[derive(Args)]
pub(super) struct RunsArgs {
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    #[arg(long)]
    json: bool,
}

pub(super) fn runs(args: RunsArgs) -> Result<Exit, Failure> {
    let service = run::open()?;
    let runs = service.handle.run_summaries(args.project.clone()).wait()?;
    if args.json {
        print_json(&runs);
    } else if runs.is_empty() {
        say(&t!("runs-none-in", path = &args.project));
    } else {
        print_table(&runs);
    }
    Ok(Exit::Finished)
}

fn print_table(runs: &[RunSummary]) {
    let cells =
        |run: &RunSummary| [run.id.to_string(), standing(run), excerpt(&run.workflow, 30), excerpt(&run.task, 60)];
    let rows: Vec<[String; 4]> = runs.iter().map(cells).collect();
    let [id_width, state_width, workflow_width] =
        [0, 1, 2].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    for [id, state, workflow, task] in rows {
        say(format!("{id:id_width$}  {state:state_width$}  {workflow:workflow_width$}  {task}").trim_end());
    }
}

/// The run's state and, once it has ended, what became of its change.
fn standing(run: &RunSummary) -> String {
    let state = run.state.msg().to_string();
    let has_ended = matches!(run.state, Progress::Finished | Progress::Stopped);
    let change = match run.change {
        ChangeState::Open if has_ended => t!("changes-state-open"),
        ChangeState::Accepted if has_ended && run.isolated => t!("changes-state-accepted"),
        ChangeState::Discarded => t!("changes-state-discarded"),
        ChangeState::None | ChangeState::Open | ChangeState::Accepted => return state,
    };
    format!("{state} · {change}")
}
