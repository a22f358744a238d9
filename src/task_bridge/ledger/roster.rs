//! Which of the ledger's names are Codex agents.
//!
//! This is kept in the program's own store. Workers can write to the ledger's folder, and must not be able to point
//! a name at an agent with other rights.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Config, codex, folder};
use crate::base::{AgentId, Msg, ProjectId, text};
use crate::model::handoff::Purpose;
use crate::model::order::Order;
use crate::model::project::Project;
use crate::msg;
use crate::runtime::{Handle, Pending, Runtime, random_id};
use crate::task_bridge::rules::team;
use crate::workflow::Agent;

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
}

impl Roster {
    pub(super) fn document(home: &Path) -> String {
        format!("ledger {}", dunce::canonicalize(home).as_deref().unwrap_or(home).display())
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.codex.iter().find(|(known, _)| text::same_name(known, name)).map(|(_, member)| member)
    }

    fn bind(&mut self, name: &str, member: Option<Member>) {
        self.codex.retain(|known, _| !text::same_name(known, name));
        self.codex.extend(member.map(|member| (name.trim().to_owned(), member)));
    }
}

impl Handle {
    /// Lets a Codex agent do this name's work, or with `None` OpenClaw's agent of that name.
    pub fn bind_worker(&self, name: String, member: Option<Member>) -> Pending<Roster> {
        self.with(move |runtime| {
            if name.trim().is_empty() {
                return Err(msg!("ledger-name-empty"));
            }
            member.as_ref().map(|member| runtime.worker(member)).transpose()?;
            runtime.update_roster(|roster| roster.bind(&name, member))
        })
    }

    /// Gives the project an agent for each of these roles of the five-role team, unless it has one of that name, and
    /// binds the roles to them. Their chats are made with their first messages.
    pub fn add_codex_team(&self, project: ProjectId, roles: Vec<String>) -> Pending<Roster> {
        self.with(move |runtime| {
            let (home, config) = runtime.ledger_place()?;
            let command = codex::command(&config.program, &folder::prepare(&home)?);
            let members = runtime.update_project(&project, |project| {
                let mut members = Vec::new();
                for (role, prompt) in
                    team::roles(project.lang).into_iter().filter(|(role, _)| roles.iter().any(|r| r == role))
                {
                    let agent = project.workflow.agent_named(role).cloned().unwrap_or_else(|| {
                        let prompt = format!("{prompt}\n{}\n", team::command_line(project.lang, &command));
                        let agent = Agent { id: random_id().into(), prompt, ..Agent::named(role) };
                        project.workflow.agents.push(agent.clone());
                        agent
                    });
                    can_work(&agent, project)?;
                    members.push((role, Member { project: project.id.clone(), agent: agent.id }));
                }
                Ok(members)
            })?;
            runtime
                .update_roster(|roster| members.into_iter().for_each(|(role, member)| roster.bind(role, Some(member))))
        })
    }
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

impl Runtime {
    pub(super) fn ledger_place(&self) -> Result<(PathBuf, Config), Msg> {
        self.options.ledger.clone().map_or_else(|| Ok((folder::home()?, Config::from_environment()?)), Ok)
    }

    pub(super) fn roster(&self) -> Result<Roster, Msg> {
        self.store.document(&Roster::document(&self.ledger_place()?.0))
    }

    pub(super) fn update_roster(&mut self, change: impl FnOnce(&mut Roster)) -> Result<Roster, Msg> {
        let home = folder::prepare(&self.ledger_place()?.0)?;
        let roster = self.store.update_document(&Roster::document(&home), change)?;
        self.view_mut().ledger.roster = roster.clone().into();
        Ok(roster)
    }

    /// Fails unless the member exists and can write back.
    pub(super) fn worker(&mut self, member: &Member) -> Result<(), Msg> {
        let project = self.project(&member.project)?.project;
        can_work(project.workflow.agent(&member.agent).ok_or_else(|| msg!("ledger-codex-gone"))?, &project)
    }

    /// Lets a member of the team use the ledger in the turns that the user starts, so that a leader can be asked for
    /// work in its own chat.
    pub(crate) fn with_ledger_access(&self, project: &ProjectId, mut order: Order) -> Order {
        if let Order::Send(character) = &mut order
            && character.purpose == Purpose::Direct
            && self
                .view
                .ledger
                .roster
                .codex
                .values()
                .any(|member| member.project == *project && member.agent == character.agent)
        {
            character.also_writable.extend(self.ledger_place().and_then(|(home, _)| folder::prepare(&home)));
        }
        order
    }
}
