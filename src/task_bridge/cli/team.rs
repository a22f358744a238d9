//! `setup-team` and `bind`: who does each name's work. These two start the runtime, though never Codex.

use std::path::{Path, PathBuf};

use clap::Args;
use serde_json::{Map, Value, json};

use crate::base::Lang;
use crate::cli::output::{print_json, warn};
use crate::model::project::WriteScope;
use crate::runtime::{Options, Service};
use crate::task_bridge::ledger::team::Setup;
use crate::task_bridge::ledger::{Config, LedgerView, Member, Result};
use crate::task_bridge::rules::{Refusal, team};
use crate::task_bridge::{Bridge, BridgeExtension};
use crate::{i18n, msg};

#[derive(Args)]
pub struct TeamArgs {
    #[arg(long, value_name = "en|de", value_parser = word::<Lang>)]
    language: Option<Lang>,
    #[arg(long, value_name = "DIR")]
    workspaces: Option<PathBuf>,
    #[arg(long, value_name = "DIR")]
    bin: Option<PathBuf>,
    #[arg(long)]
    force: bool,
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_name = "ROLE", requires = "project", value_parser = team::ROLES, value_delimiter = ',')]
    codex: Vec<String>,
    #[arg(long, value_name = "workspace|project", requires = "project", value_parser = word::<WriteScope>)]
    write: Option<WriteScope>,
}

#[derive(Args)]
pub struct BindArgs {
    #[arg(id = "agent", value_name = "NAME")]
    name: String,
    #[arg(long, value_name = "DIR", required_unless_present = "openclaw")]
    project: Option<PathBuf>,
    #[arg(long, value_name = "AGENT", requires = "project")]
    to: Option<String>,
    #[arg(long, conflicts_with = "project")]
    openclaw: bool,
}

fn word<T: serde::de::DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.trim().to_lowercase().into())
}

fn start(home: &Path) -> Result<Service> {
    let extension = BridgeExtension::at(home.to_owned(), Config::from_environment()?);
    Ok(Service::start(Options::from_env(extension))?)
}

/// The Codex agents of the team, as `{name: {project, agent}}`.
fn codex_agents(service: &Service) -> Map<String, Value> {
    let view = service.handle.view();
    LedgerView::of(&view).roster.codex.iter().map(|(name, member)| (name.clone(), json!(member))).collect()
}

pub fn set_up(home: &Path, args: TeamArgs) -> Result<()> {
    let service = start(home)?;
    let mut codex = None;
    if let Some(folder) = args.project {
        let project = service.handle.open_project(folder.clone(), args.write).wait()?;
        let roles = if args.codex.is_empty() { team::ROLES.map(str::to_owned).into() } else { args.codex };
        codex = Some((project.ok_or_else(|| msg!("ledger-needs-write", path = &folder))?, roles));
    }
    let language = args.language.unwrap_or_else(i18n::system_language);
    let setup = Setup { language, workspaces: args.workspaces, bin: args.bin, replace: args.force };
    let written = Bridge::of(&service.handle).set_up_team(setup, codex).wait()?;
    written.kept.iter().for_each(|path| warn(&msg!("ledger-file-kept", path = path)));
    let mut output = json!(written);
    output["codex"] = codex_agents(&service).into();
    print_json(&output);
    Ok(())
}

pub fn bind(home: &Path, args: BindArgs) -> Result<()> {
    let service = start(home)?;
    let mut member = None;
    if let Some(folder) = args.project {
        let name = args.to.as_ref().unwrap_or(&args.name);
        let found = service.handle.find_project(folder.clone()).wait()?.and_then(|project| {
            let agent = service.handle.view().projects.get(&project)?.project.workflow.agent_named(name)?.id.clone();
            Some(Member { project, agent })
        });
        member =
            Some(found.ok_or_else(|| Refusal::NotFound(msg!("ledger-no-such-agent", name = name, path = &folder)))?);
    }
    Bridge::of(&service.handle).bind_worker(args.name, member).wait()?;
    print_json(&json!({"codex": codex_agents(&service)}));
    Ok(())
}
