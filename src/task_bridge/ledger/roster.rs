//! Which of the ledger's names are Codex agents.
//!
//! This is kept in the program's own store. Workers can write to the ledger's folder, and must not be able to point
//! a name at an agent with other rights.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LedgerView, codex, folder};
use crate::base::{AgentId, Msg, ProjectId, text};
use crate::model::handoff::Purpose;
use crate::model::order::Order;
use crate::model::project::Project;
use crate::msg;
use crate::runtime::{Extension, Host, Pending, random_id};
use crate::task_bridge::Bridge;
use crate::task_bridge::rules::team;
use crate::workflow::Agent;

/// A roster's document is named so, and then by the ledger's folder.
const DOCUMENT: &str = "ledger ";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub project: ProjectId,
    pub agent: AgentId,
}

/// The user's choices for one data folder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roster {
    /// Every other name is an OpenClaw agent.
    pub codex: BTreeMap<String, Member>,
    /// The window runs the daemon.
    pub serve: bool,
    /// The blocked tasks that the user has taken out of the inbox.
    pub dismissed: BTreeSet<String>,
}

impl Roster {
    /// `home` has its links followed.
    pub(super) fn document(home: &Path) -> String {
        format!("{DOCUMENT}{}", home.display())
    }

    pub(in crate::task_bridge) fn is_document(name: &str) -> bool {
        name.starts_with(DOCUMENT)
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.codex.iter().find(|(known, _)| text::same_name(known, name)).map(|(_, member)| member)
    }

    fn bind(&mut self, name: &str, member: Option<Member>) {
        self.codex.retain(|known, _| !text::same_name(known, name));
        self.codex.extend(member.map(|member| (name.trim().to_owned(), member)));
    }
}

impl Bridge {
    /// Lets a Codex agent do this name's work, or with `None` OpenClaw's agent of that name.
    pub fn bind_worker(&self, name: String, member: Option<Member>) -> Pending<Roster> {
        self.task(|bridge| async move {
            if name.trim().is_empty() {
                return Err(msg!("ledger-name-empty"));
            }
            let home = bridge.prepared_home().await?;
            let inside = bridge.clone();
            let bound = bridge.handle.with_host(move |host| {
                member.as_ref().map(|member| check_worker(host, member)).transpose()?;
                inside.update_roster(host, home, |roster| roster.bind(&name, member))
            });
            bound.await
        })
    }

    /// Gives the project an agent for each of these roles of the five-role team, unless it has one of that name, and
    /// binds the roles to them. Their chats are made with their first messages.
    pub(super) async fn add_codex_team(&self, project: ProjectId, roles: Vec<String>) -> Result<Roster, Msg> {
        let home = self.prepared_home().await?;
        let command = codex::command(&self.state.config()?.program, &home);
        let inside = self.clone();
        let bound = self.handle.with_host(move |host| {
            let members = host.update_project(&project, |project| add_agents(project, &roles, &command))?;
            inside.update_roster(host, home, |roster| {
                members.into_iter().for_each(|(role, member)| roster.bind(role, Some(member)));
            })
        });
        bound.await
    }

    /// The ledger's folder, which need not exist, with links followed. It blocks.
    pub(super) fn resolved_home(&self) -> Result<PathBuf, Msg> {
        let home = self.state.data_folder()?;
        Ok(dunce::canonicalize(&home).unwrap_or(home))
    }

    /// The same, once it has been made.
    pub(super) fn prepared_home(&self) -> Pending<PathBuf> {
        let home = self.state.data_folder();
        self.handle.blocking(move || folder::prepare(&home?))
    }

    pub(in crate::task_bridge) fn reload_roster(&self) {
        self.task(|bridge| async move {
            let inside = bridge.clone();
            let home = bridge.handle.blocking(move || inside.resolved_home()).await?;
            let inside = bridge.clone();
            bridge.handle.with_host(move |host| inside.load_roster(host, home)).await
        });
    }

    pub(super) fn load_roster(&self, host: &mut Host, home: PathBuf) -> Result<Roster, Msg> {
        let roster: Roster = host.store().document(&Roster::document(&home))?;
        self.state.in_window().home = Some(home);
        if roster != *LedgerView::of(host.view()).roster {
            LedgerView::change(host, |shown| shown.roster = Arc::new(roster.clone()));
        }
        Ok(roster)
    }

    pub(super) fn update_roster(
        &self,
        host: &mut Host,
        home: PathBuf,
        change: impl FnOnce(&mut Roster),
    ) -> Result<Roster, Msg> {
        host.store().update_document(&Roster::document(&home), change)?;
        self.load_roster(host, home)
    }

    /// Lets a member of the team use the ledger in the turns that the user starts, so that a leader can be asked for
    /// work in its own chat.
    pub(in crate::task_bridge) fn give_ledger_access(&self, host: &Host, project: &ProjectId, order: &mut Order) {
        let Order::Send(content) = order else { return };
        let mut members = LedgerView::of(host.view()).roster.codex.values();
        let is_member = members.any(|member| member.project == *project && member.agent == content.agent);
        if is_member && content.purpose == Purpose::Direct {
            content.also_writable.extend(self.state.in_window().home.clone());
            // If the user has deleted the folder, the agent could not make it again from inside its sandbox.
            drop(self.prepared_home());
        }
    }
}

fn add_agents(project: &mut Project, roles: &[String], command: &str) -> Result<Vec<(&'static str, Member)>, Msg> {
    let mut members = Vec::new();
    for (role, prompt) in team::roles(project.lang) {
        if !roles.iter().any(|wanted| wanted == role) {
            continue;
        }
        let agent = project.workflow.agent_named(role).cloned().unwrap_or_else(|| {
            let prompt = format!("{prompt}\n{}\n", team::command_line(project.lang, command));
            let agent = Agent { id: random_id().into(), prompt, ..Agent::named(role) };
            project.workflow.agents.push(agent.clone());
            agent
        });
        can_work(&agent, project)?;
        members.push((role, Member { project: project.id.clone(), agent: agent.id }));
    }
    Ok(members)
}

/// Fails unless the member exists and can write back.
pub(super) fn check_worker(host: &mut Host, member: &Member) -> Result<(), Msg> {
    let project = host.project(&member.project)?.project;
    can_work(project.workflow.agent(&member.agent).ok_or_else(|| msg!("ledger-codex-gone"))?, &project)
}

fn can_work(agent: &Agent, project: &Project) -> Result<(), Msg> {
    let backend = agent.backend.capabilities();
    if agent.manager {
        Err(msg!("ledger-codex-manager", name = &agent.name))
    } else if project.is_simulated() {
        Err(msg!("ledger-codex-demo"))
    } else if !backend.runs_commands {
        // A worker reports through the ledger's commands.
        Err(msg!("backend-cannot", backend = backend.name))
    } else {
        Ok(())
    }
}
