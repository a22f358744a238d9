//! Applying a plan on the real Codex, also when that is killed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use codex_orchestrator::base::{Msg, ProjectId};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::project::Project;
use codex_orchestrator::runtime::manager::{PlanTarget, Review, Step};
use codex_orchestrator::runtime::{Handle, Service};
use codex_orchestrator::workflow::plan;
use serde_json::json;

use super::{chain, with_plan};
use crate::lab::processes::{Signal, signal};
use crate::lab::{Gate, Reply, Stage, flow, wait_for};

fn stored(handle: &Handle, id: &ProjectId) -> Arc<Project> {
    handle.view().projects[id].project.clone()
}

fn apply(handle: &Handle, id: &ProjectId) -> Result<(), Msg> {
    handle.apply_plan(id.clone(), Review::of(&stored(handle, id))?.changes, |_| ()).wait()
}

/// The chats that Codex keeps in a folder of its home. Its own list leaves out those that have had no turn.
fn kept_chats(folder: &Path) -> BTreeSet<String> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let chats = paths.flat_map(|path| match path.file_stem().unwrap().to_str().unwrap() {
        _ if path.is_dir() => kept_chats(&path),
        name => [name[name.len() - 36..].to_owned()].into(),
    });
    chats.collect()
}

#[track_caller]
fn has_no_stray_chat(stage: &Stage, project: &Project) {
    let used = project.workflow.agents.iter().map(|agent| agent.chat.as_ref().unwrap().to_string());
    assert_eq!(kept_chats(&stage.dir.join("codex/sessions")), used.collect());
}

fn names(project: &Project) -> Vec<&str> {
    project.workflow.agents.iter().map(|agent| agent.name.as_str()).collect()
}

/// Applies the plan until `step` begins. There the work ends, Codex is killed, and a new runtime takes over.
fn killed_at(step: Step, stage: &Stage, service: Service, id: &ProjectId) -> Service {
    let (sender, reached) = std::sync::mpsc::channel();
    let end_here = move |now: Step| {
        if now == step {
            sender.send(()).unwrap();
            std::panic::resume_unwind(Box::new(()));
        }
    };
    drop(service.handle.apply_plan(id.clone(), Review::of(&stored(&service.handle, id)).unwrap().changes, end_here));
    reached.recv().expect("the step begins");
    stage.our_codex().into_iter().for_each(|codex| signal(codex, Signal::Kill));
    drop(service);
    stage.service()
}

#[test]
fn twelve_agents_get_their_chats_and_files_with_no_turn() {
    let stage = Stage::new(|_| chain(12).to_string());
    let service = stage.service();
    let (handle, id) = (&service.handle, with_plan(&stage, &service.handle));
    assert_eq!(stage.model.requests()[0].schema(), Some(&plan::schema()));
    let steps = Arc::new(Mutex::new(Vec::new()));
    let (shown, seen) = (Review::of(&stored(handle, &id)).unwrap().changes, steps.clone());
    let first = handle.apply_plan(id.clone(), shown.clone(), move |step| seen.lock().unwrap().push(step));
    wait_for("the first step", || steps.lock().unwrap().len() > 1);
    assert!(handle.apply_plan(id.clone(), shown, |_| ()).wait().is_err(), "a second click does nothing");
    first.wait().unwrap();

    let project = stored(handle, &id);
    assert_eq!(*steps.lock().unwrap(), Step::ALL);
    assert_eq!((project.workflow.agents.len(), &project.proposal, stage.model.count()), (13, &None, 1));
    assert!(handle.view().projects[&id].state.is_idle());
    has_no_stray_chat(&stage, &project);
    let mut other = stage.other_client();
    for agent in &project.workflow.agents[1..] {
        let file = stage.project.join(format!(".codex-orchestrator/prompts/{}/Anweisung.md", agent.id));
        assert_eq!(fs::read_to_string(file).unwrap(), format!("Work as <<agent:{}>>.", agent.name));
        assert_eq!(other.call("thread/read", json!({"threadId": agent.chat}))["thread"]["name"], *agent.name);
    }
    assert!(other.take(project.workflow.agents[12].chat.as_ref().unwrap()), "the chats are released");
}

#[test]
fn a_kill_after_any_step_is_completed_with_no_duplicate_and_no_stray_chat() {
    for step in Step::ALL.into_iter().skip(1) {
        let stage = Stage::new(|_| chain(2).to_string());
        let service = stage.service();
        let id = with_plan(&stage, &service.handle);
        let service = killed_at(step, &stage, service, &id);
        let left = stored(&service.handle, &id);
        assert!(left.proposal.as_ref().unwrap().begun);
        assert_eq!(left.workflow.agents.len(), if step > Step::Team { 3 } else { 1 }, "all or nothing at {step:?}");
        assert_eq!(left.workflow.wires.is_empty(), step <= Step::Team);

        apply(&service.handle, &id).unwrap();
        let project = stored(&service.handle, &id);
        assert_eq!((names(&project), &project.proposal), (vec!["Boss", "Dev1", "Dev2"], &None), "at {step:?}");
        has_no_stray_chat(&stage, &project);
        assert_eq!((kept_chats(&stage.dir.join("codex/archived_sessions")).len(), stage.model.count()), (0, 1));
    }
}

#[test]
fn discarding_a_halted_setup_archives_and_reports_its_chats() {
    for (step, leftovers) in [(Step::Names, 0), (Step::Team, 2)] {
        let stage = Stage::new(|_| chain(2).to_string());
        let service = stage.service();
        let id = with_plan(&stage, &service.handle);
        let service = killed_at(step, &stage, service, &id);
        service.handle.discard_plan(id.clone()).wait().unwrap();
        let project = stored(&service.handle, &id);
        assert_eq!((names(&project), &project.proposal), (vec!["Boss"], &None));
        has_no_stray_chat(&stage, &project);
        assert_eq!(kept_chats(&stage.dir.join("codex/archived_sessions")).len(), leftovers);
        let is_reported =
            service.handle.view().notices.iter().any(|(_, notice)| notice.to_string().contains("Dev1, Dev2"));
        assert_eq!(is_reported, leftovers > 0);
    }
}

#[test]
fn an_edit_after_a_halt_leaves_no_chat_behind() {
    let stage = Stage::new(|_| chain(2).to_string());
    let service = stage.service();
    let id = with_plan(&stage, &service.handle);
    let service = killed_at(Step::Team, &stage, service, &id);
    let handle = &service.handle;
    let (seen, edit) = (Review::of(&stored(handle, &id)).unwrap().changes, |plan: String| plan::read(&plan).unwrap());
    assert_eq!(handle.edit_plan(id.clone(), edit(chain(13).to_string())).wait().unwrap_err().key, "plan-agent-count");
    handle.edit_plan(id.clone(), edit(chain(1).to_string())).wait().unwrap();
    assert_eq!(handle.apply_plan(id.clone(), seen, |_| ()).wait().unwrap_err().key, "plan-stale");
    apply(handle, &id).unwrap();
    assert_eq!(names(&stored(handle, &id)), ["Boss", "Dev1"]);
    has_no_stray_chat(&stage, &stored(handle, &id));
}

#[test]
fn a_plan_is_applied_at_auto_stop_only_and_is_not_ready_without_its_files() {
    let never = Gate::default();
    let stage = Stage::new(move |request| match request.schema() {
        Some(_) => chain(1).to_string().into(),
        None => Reply::from("Late.").after(&never),
    });
    let service = stage.service();
    let (handle, id) = (&service.handle, with_plan(&stage, &service.handle));
    handle.start_run(id.clone(), Some(flow("start A stop").workflow()), Some("Work.".into())).wait().unwrap();
    assert_eq!(apply(handle, &id).unwrap_err().key, "agents-stop-first");
    assert!(!stored(handle, &id).proposal.as_ref().unwrap().begun);
    handle.order(id.clone(), Order::Stop { interrupt: true }).wait().unwrap();

    let prompts = stage.project.join(".codex-orchestrator/prompts");
    fs::remove_dir_all(&prompts).unwrap();
    fs::write(&prompts, "A file is in the folder's way.").unwrap();
    assert_eq!(apply(handle, &id).unwrap_err().key, "file-unwritable");
    assert!(stored(handle, &id).proposal.is_some());
    fs::remove_file(&prompts).unwrap();
    apply(handle, &id).unwrap();
    assert_eq!((names(&stored(handle, &id)), &stored(handle, &id).proposal), (vec!["Boss", "Dev1"], &None));
}

#[test]
fn a_plan_becomes_one_new_workflow_even_if_its_setup_is_cut_short() {
    for step in [Step::Team, Step::Verify] {
        let stage = Stage::new(|_| chain(2).to_string());
        let service = stage.service();
        let id = with_plan(&stage, &service.handle);
        let drawn = stored(&service.handle, &id).workflow.clone();
        service.handle.aim_plan(id.clone(), PlanTarget::New).wait().unwrap();
        let service = killed_at(step, &stage, service, &id);
        service.handle.select_workflow(id.clone(), drawn.id.clone()).wait().unwrap();

        apply(&service.handle, &id).unwrap();
        let project = stored(&service.handle, &id);
        assert_eq!((project.workflow_names().len(), &project.proposal), (2, &None), "at {step:?}");
        assert_eq!(project.workflow_by_id(&drawn.id).unwrap().nodes, drawn.nodes);
        assert!(project.workflow.id != drawn.id && !project.workflow.wires.is_empty());
        has_no_stray_chat(&stage, &project);
    }
}
