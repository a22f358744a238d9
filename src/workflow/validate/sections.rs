//! Problems with For each, Attempts and Pick.

use std::collections::HashSet;

use super::Report;
use crate::msg;
use crate::workflow::section::{ATTEMPT_COUNTS, MOST_ITEMS, Section};
use crate::workflow::{Kind, NodeIndex};

impl Report<'_> {
    pub(super) fn sections(&mut self) {
        let graph = self.graph;
        let mut closers = HashSet::new();
        for section in graph.sections() {
            closers.extend(section.closers.iter().copied());
            self.section(&section);
        }
        for node in graph.node_indices() {
            let fault = match graph.kind(node) {
                Kind::Each { max_items, .. } if !(1..=MOST_ITEMS).contains(max_items) => {
                    msg!("problem-range", field = "max_items", least = 1, most = MOST_ITEMS)
                }
                Kind::Each { parallel: 0, .. } => msg!("problem-zero", field = "parallel"),
                Kind::Attempts { count } if !ATTEMPT_COUNTS.contains(count) => {
                    let least = *ATTEMPT_COUNTS.start();
                    msg!("problem-range", field = "count", least = least, most = *ATTEMPT_COUNTS.end())
                }
                Kind::Pick { agent: Some(name) } if graph.agent_named(name).is_none() => {
                    msg!("problem-unknown-agent", name = name)
                }
                Kind::Pick { .. } if !closers.contains(&node) => msg!("problem-pick-alone"),
                _ => continue,
            };
            self.fault(node, fault);
        }
    }

    fn section(&mut self, section: &Section) {
        let graph = self.graph;
        let opener = graph.kind(section.opener);
        let name = opener.name();
        let end = match opener {
            Kind::Attempts { .. } => msg!("kind-pick"),
            _ => msg!("kind-join"),
        };
        let Some(closer) = section.closer() else {
            return self.fault(section.opener, msg!("problem-section-open", name = name, end = end));
        };
        if section.body.iter().all(|&node| graph.agent_at(node).is_none()) {
            self.fault(section.opener, msg!("problem-section-empty", name = name.clone(), end = end.clone()));
        }
        let inside: HashSet<NodeIndex> = section.body.iter().copied().chain([section.opener]).collect();
        for &node in section.body.iter().chain([&closer]) {
            let kind = graph.kind(node);
            let is_misplaced = kind.opens_section()
                || matches!(kind, Kind::Stop {} | Kind::Pick { .. })
                || graph.agent_at(node).is_some_and(|agent| agent.manager);
            if is_misplaced && node != closer {
                let what = kind.title();
                self.fault(node, msg!("problem-section-holds", what = what, name = name.clone(), end = end.clone()));
            } else if graph.entering(node).iter().any(|edge| !inside.contains(&edge.from)) {
                self.fault(node, msg!("problem-section-entered", name = name.clone(), end = end.clone()));
            }
        }
    }
}
