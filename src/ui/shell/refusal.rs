//! Why Auto Start did not start a run, for as long as that may still be so.

use std::sync::Arc;

use crate::base::{Msg, MsgKind, ProjectId};
use crate::model::chat::Link;
use crate::model::project::Project;
use crate::model::settings::Settings;
use crate::msg;
use crate::runtime::View;
use crate::ui::Cx;
use crate::workflow::graph::Graph;
use crate::workflow::validate;

pub(super) struct Refusal {
    pub reason: Msg,
    circumstances: Option<Circumstances>,
}

/// All that a start depends on.
struct Circumstances {
    project: Arc<Project>,
    settings: Arc<Settings>,
    link: Link,
    is_folder_gone: bool,
    /// It grows with each turn and each run.
    journal_length: u64,
}

impl Circumstances {
    fn of(view: &View, project: &ProjectId) -> Option<Self> {
        let known = view.projects.get(project)?;
        Some(Self {
            project: known.project.clone(),
            settings: view.settings.clone(),
            link: view.link.clone(),
            is_folder_gone: view.gone.contains(project),
            journal_length: known.last_seq,
        })
    }

    fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.project, &other.project)
            && self.settings == other.settings
            && self.link == other.link
            && self.is_folder_gone == other.is_folder_gone
            && self.journal_length == other.journal_length
    }
}

impl Refusal {
    pub fn new(reason: Msg, view: &View, project: &ProjectId) -> Self {
        Self { reason, circumstances: Circumstances::of(view, project) }
    }

    /// After a change, a faulty workflow is judged anew. Any other reason is dropped, since only a start can test it.
    pub fn judged_again(self, cx: &Cx<'_>, project: &ProjectId) -> Option<Self> {
        let now = Circumstances::of(cx.view, project)?;
        if self.circumstances.as_ref()?.is_same(&now) {
            return Some(self);
        }
        if self.reason.kind != MsgKind::InvalidWorkflow {
            return None;
        }
        let graph = Graph::new(now.project.workflow.clone());
        let problem = validate::problems(&graph, cx.now, &chrono::Local).into_iter().find(|problem| !problem.hint)?;
        let reason = msg!("start-invalid", problem = problem.msg).of_kind(MsgKind::InvalidWorkflow);
        Some(Self { reason, circumstances: Some(now) })
    }
}
