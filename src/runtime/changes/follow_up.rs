//! Starts a run that goes on with an earlier run's change, in copies of that run's chats.

use super::LockedRun;
use crate::base::{Lang, Msg, RunId};
use crate::engine::rewind::Point;
use crate::files::Change;
use crate::i18n::text_in;
use crate::journal::run::{Apart, RunRecord};
use crate::model::items::Item;
use crate::model::order::{Begin, Launch, Order};
use crate::model::project::Place;
use crate::msg;
use crate::runtime::runs::{entries_from, plan_chats, unknown};
use crate::runtime::{Handle, Pending, new_run_id, now};
use crate::workflow::{Kind, Workflow};

#[derive(Clone, Debug, PartialEq)]
pub enum FollowUpRequest {
    /// What the user has to say about the change.
    Comments(String),
    /// The change is merged with the project's folder as it is now, and the team mends what does not fit.
    BringUpToDate,
}

/// Where a follow-up begins.
struct Footing {
    files: Change,
    conflicts: Vec<String>,
}

impl Handle {
    /// A change that is in the folder is built on there, or in a copy of the folder if its run was isolated. Any other
    /// passes to the new run, which is isolated, and counts as discarded in the earlier one.
    pub fn follow_up(&self, run: RunId, request: FollowUpRequest) -> Pending<RunId> {
        self.task(|handle| async move {
            if matches!(&request, FollowUpRequest::Comments(text) if text.trim().is_empty()) {
                return Err(msg!("decide-refused-no-comments").bad_input());
            }
            let mut source = handle.lock_run(run).await?;
            source.refuse_unless_final()?;
            let (mut workflow, mut point) = handle.end_of(&source).await?;
            let project = source.project.clone();
            let backend = handle.backend(project.backend).await?;
            backend.ready_for(workflow.chats()).await?;
            plan_chats(&*backend, &mut workflow, &mut point).await?;

            handle.activity.final_step(msg!("activity-starting"))?;
            let id = new_run_id();
            let is_in_folder = source.record.is_in_folder();
            let footing = if is_in_folder && !source.record.is_isolated() {
                None
            } else {
                Some(handle.footing(&source, id.clone(), request.clone()).await?)
            };
            let conflicts = footing.as_ref().map_or(&[][..], |footing| &footing.conflicts);
            point.rewind.follow_up = Some(message(&request, conflicts, source.project.lang));
            let launch = Launch {
                id: id.clone(),
                drawn: footing.is_none() && source.project.has_agents_of(&workflow),
                workflow,
                begin: Begin::Rewind(point.rewind),
                files: footing.map(|footing| footing.files),
            };
            if launch.files.is_none() {
                handle.order_here(source.host(), Order::Start(Box::new(launch))).await?;
                return Ok(id);
            }
            handle.start_isolated_after(&source, launch).await?;
            if source.record.part_in_folder().is_none() {
                source.pass_followers_to(&id)?;
                source.note_passed_to(&id)?;
            }
            Ok(id)
        })
    }

    /// The run's workflow without its Schedules, and what its agents knew at its end.
    async fn end_of(&self, run: &LockedRun) -> Result<(Workflow, Point), Msg> {
        let record = run.record.clone();
        let found = self.beside_the_loop(move |store, _| {
            let mut workflow =
                store.read(|reader| reader.run_workflow(&record.id))?.ok_or_else(|| unknown(&record.id))?;
            let has_start = workflow.nodes.iter().any(|node| matches!(node.kind, Kind::Start { .. }));
            if !has_start || record.owner().is_none() {
                return Err(msg!("decide-refused-no-follow-up").bad_input());
            }
            for node in &mut workflow.nodes {
                if let Kind::Schedule(schedule) = &mut node.kind {
                    schedule.enabled = false;
                }
            }
            let point = Point::at_end(&record, &workflow, &entries_from(&store, &record)?);
            Ok((workflow, point))
        });
        found.await
    }

    async fn footing(&self, source: &LockedRun, owner: RunId, request: FollowUpRequest) -> Result<Footing, Msg> {
        let carried = source.record.files.clone().filter(|_| !source.record.is_in_folder());
        let footing = self.in_files(&source.files, move |files| {
            if let (Some(change), FollowUpRequest::Comments(_)) = (&carried, request) {
                return Ok(Footing { files: change.clone(), conflicts: Vec::new() });
            }
            files.recover()?;
            let folder = files.first_checkpoint(&owner)?;
            let merge = files.merge(&owner, &folder, &carried.unwrap_or_else(|| Change::new(&folder, &folder)))?;
            let conflicts = merge.conflicting_paths();
            Ok(Footing { files: Change { from: folder, to: merge.checkpoint }, conflicts })
        });
        footing.await
    }

    /// Starts an isolated run on the launch's files, with the access and set-up that `source` had.
    pub(in crate::runtime) async fn start_isolated_after(&self, source: &LockedRun, launch: Launch) -> Result<(), Msg> {
        self.keep_files_of(source, &launch).await?;
        let project = &source.project;
        let apart = source.record.apart.clone().unwrap_or_else(|| Apart {
            place: Place::Isolated { project: project.id.clone(), setup: None },
            lang: project.lang,
            access: project.access.clone(),
            backend: project.backend,
        });
        let mut run = RunRecord::apart(launch.id.clone(), project.folder.clone(), apart, &launch.workflow, now());
        run.has_inherited_files = true;
        // Its change builds on the same earlier one.
        run.after.clone_from(&source.record.after);
        self.with(move |runtime| runtime.start_apart(run, launch)).await
    }

    /// The new run must not lose its files when the one that it took them from is deleted.
    pub(in crate::runtime) async fn keep_files_of(&self, source: &LockedRun, launch: &Launch) -> Result<(), Msg> {
        let Some(Change { from, to }) = launch.files.clone() else { return Ok(()) };
        let batches = launch.begin.rewind().into_iter().flat_map(|rewind| &rewind.batches);
        let mut checkpoints = vec![from, to];
        checkpoints.extend(batches.flat_map(|batch| &batch.items).flat_map(Item::checkpoints));
        let owner = launch.id.clone();
        self.in_files(&source.files, move |files| checkpoints.iter().try_for_each(|kept| files.keep(&owner, kept)))
            .await
    }
}

/// What Start sends.
fn message(request: &FollowUpRequest, conflicts: &[String], lang: Lang) -> String {
    let mut paragraphs = match request {
        FollowUpRequest::Comments(text) => vec![text_in(lang, &msg!("decide-model-comments")), text.trim().to_owned()],
        FollowUpRequest::BringUpToDate => vec![text_in(lang, &msg!("decide-model-up-to-date"))],
    };
    if !conflicts.is_empty() {
        paragraphs.push(text_in(lang, &msg!("decide-model-conflicts")));
        paragraphs.push(conflicts.iter().map(|path| format!("- {path}")).collect::<Vec<_>>().join("\n"));
    }
    paragraphs.join("\n\n")
}
