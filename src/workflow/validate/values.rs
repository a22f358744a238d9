//! Problems with single values: names, references, texts and numbers.

use std::collections::{HashMap, HashSet};

use super::Report;
use crate::base::text::{excerpt, fold};
use crate::base::{Msg, Time};
use crate::msg;
use crate::workflow::file::MAX_NODES;
use crate::workflow::schedule::Zone;
use crate::workflow::{Agent, FAILURE, Kind, NodeIndex, StartSource, status_key};

/// The most characters in the name of an agent or a status.
pub const MAX_NAME: usize = 80;

/// Why this cannot be the name of an agent or a status.
pub fn name_fault(name: &str) -> Option<Msg> {
    if name.trim().is_empty() {
        Some(msg!("name-empty"))
    } else if name.chars().count() > MAX_NAME {
        Some(msg!("name-too-long", name = excerpt(name, 30), limit = MAX_NAME))
    } else if name.contains(|character: char| character.is_control() || "[]".contains(character)) {
        Some(msg!("name-bad-letter", name = name.replace(char::is_control, "\u{fffd}")))
    } else {
        None
    }
}

/// Why this cannot be the name of a status.
pub fn status_name_fault(name: &str) -> Option<Msg> {
    name_fault(name).or_else(|| (fold(name) == "none").then(|| msg!("name-reserved", name = name)))
}

/// Why this cannot be the name of a required file.
pub fn file_fault(file: &str) -> Option<Msg> {
    let leaves = file.contains(':') || file.split(['/', '\\']).any(|part| matches!(part.trim(), "" | ".."));
    leaves.then(|| msg!("problem-file-outside", file = file))
}

impl Report<'_> {
    pub(super) fn team(&mut self) {
        let graph = self.graph;
        let mut statuses = HashSet::new();
        for status in &graph.statuses {
            let doubled = !statuses.insert(status_key(&status.name));
            let fault =
                status_name_fault(&status.name).or(doubled.then(|| msg!("name-status-taken", name = &status.name)));
            fault.into_iter().for_each(|fault| self.fault(None, fault));
        }
        statuses.insert(status_key(FAILURE));

        let indices = graph.node_indices().rev().filter_map(|node| Some((&graph.agent_at(node)?.name, node)));
        let indices: HashMap<&String, NodeIndex> = indices.collect();
        let names: HashSet<String> = graph.agents.iter().map(|agent| fold(&agent.name)).collect();
        let mut seen = HashSet::new();
        let mut chats = HashMap::new();
        for agent in &graph.agents {
            let name = &agent.name;
            let node = indices.get(&agent.name).copied();
            let mut faults: Vec<Msg> = name_fault(name).into_iter().collect();
            if !seen.insert(fold(name)) {
                faults.push(msg!("name-agent-taken", name = name));
            }
            if let Some(other) = agent.chat.as_ref().and_then(|chat| chats.insert(chat, name)) {
                faults.push(msg!("problem-shared-chat", name = name, other = other));
            }
            let backend = agent.backend.capabilities();
            if !backend.runs_commands && !agent.only_reads() {
                faults.push(msg!("problem-backend-reads-only", name = name, backend = backend.name));
            }
            if !backend.has_providers && agent.provider.is_some() {
                faults.push(msg!("problem-backend-no-provider", name = name, backend = backend.name));
            }
            let given = agent.statuses.iter().chain(agent.actions.iter().map(|action| &action.status));
            for status in given.filter(|status| !statuses.contains(&status_key(status))) {
                faults.push(msg!("problem-agent-status", name = name, status = status));
            }
            if let Some(monitor) = &agent.monitor {
                faults.extend((monitor.minutes == 0).then(|| msg!("problem-zero", field = "monitor.minutes")));
                let unknown = monitor.agents.iter().filter(|watched| !names.contains(&fold(watched)));
                faults.extend(unknown.map(|watched| msg!("problem-unknown-agent", name = watched)));
            }
            faults.into_iter().for_each(|fault| self.fault(node, fault));
            self.actions(agent, node);
        }
        for (index, node) in graph.node_indices().zip(&graph.nodes) {
            match &node.kind {
                Kind::Status { status } if status.is_empty() => self.fault(index, msg!("problem-no-status")),
                Kind::Status { status } if !statuses.contains(&status_key(status)) => {
                    self.fault(index, msg!("problem-unknown-status", status = status));
                }
                _ => {}
            }
        }
    }

    fn actions(&mut self, agent: &Agent, node: Option<NodeIndex>) {
        let graph = self.graph;
        for action in &agent.actions {
            self.file(node, &action.file);
            if let (Some(_), Some(counter)) = (node, &action.resets)
                && !graph.index_of(counter).is_some_and(|index| matches!(graph.kind(index), Kind::Counter { .. }))
            {
                self.fault(node, msg!("problem-resets", name = &agent.name, id = counter));
            }
        }
    }

    /// A Start that takes an agent's last answer needs one agent, with a chat.
    fn last_answer(&mut self, start: NodeIndex) {
        let graph = self.graph;
        let agent = match graph.leaving(start) {
            [] => return,
            [only] => graph.agent_at(only.to),
            _ => None,
        };
        match agent {
            None => self.fault(start, msg!("problem-last-answer-of-one")),
            Some(agent) if agent.chat.is_none() => {
                self.fault(start, msg!("problem-no-last-answer", name = &agent.name))
            }
            Some(_) => {}
        }
    }

    fn file(&mut self, node: Option<NodeIndex>, file: &Option<String>) {
        if let Some(fault) = file.as_deref().and_then(file_fault) {
            self.fault(node, fault);
        }
    }

    pub(super) fn limits(&mut self) {
        let limits = self.graph.limits;
        let numbers = [
            ("limits.turns", limits.turns),
            ("limits.tokens", limits.tokens),
            ("limits.minutes", limits.minutes.map(u64::from)),
            ("limits.parallel", limits.parallel.map(u64::from)),
            ("limits.stall_seconds", limits.stall_seconds.map(u64::from)),
            ("limits.turn_seconds", limits.turn_seconds.map(u64::from)),
        ];
        for (field, _) in numbers.into_iter().filter(|(_, number)| *number == Some(0)) {
            self.fault(None, msg!("problem-zero", field = field));
        }
        if limits.reserve_percent >= Some(100) {
            self.fault(None, msg!("problem-reserve"));
        }
        if self.graph.nodes.len() > MAX_NODES {
            self.fault(None, msg!("workflow-too-many-nodes", count = self.graph.nodes.len(), limit = MAX_NODES));
        }
    }

    pub(super) fn nodes(&mut self, now: Time, zone: &dyn Zone) {
        let graph = self.graph;
        let start = self.graph.start();
        let blank = |text: &str| text.trim().is_empty();
        for (index, node) in graph.node_indices().zip(&graph.nodes) {
            if blank(&node.id) {
                self.fault(index, msg!("problem-no-id"));
            } else if graph.index_of(&node.id) != Some(index) {
                self.fault(index, msg!("problem-doubled-id", id = &node.id));
            }
            match &node.kind {
                Kind::Start { .. } if start != Some(index) => self.fault(index, msg!("problem-second-start")),
                Kind::Start { source: StartSource::LastAnswer, .. } => self.last_answer(index),
                Kind::Agent { agent, .. } if graph.agent_at(index).is_none() => {
                    self.fault(index, msg!("problem-unknown-agent", name = agent));
                }
                Kind::Agent { file, .. } => self.file(Some(index), file),
                Kind::Counter { limit: 0 } => self.fault(index, msg!("problem-zero", field = "limit")),
                Kind::Check { command, .. } if blank(command) => self.fault(index, msg!("problem-no-command")),
                Kind::Check { timeout_seconds: Some(0), .. } => {
                    self.fault(index, msg!("problem-zero", field = "timeout_seconds"))
                }
                Kind::Ask { question } if blank(question) => self.fault(index, msg!("problem-no-question")),
                Kind::Schedule(schedule) => match schedule.when() {
                    Err(fault) => self.fault(index, fault),
                    Ok(_) if !schedule.enabled => {}
                    Ok(when) if when.first(now, zone).is_none() => self.fault(index, msg!("problem-past")),
                    Ok(_) if blank(&schedule.task) => self.fault(index, msg!("problem-no-task")),
                    Ok(_) => {}
                },
                _ => {}
            }
        }
    }
}
