//! What a change in one workflow means for the others.

use codex_orchestrator::model::project::Project;
use codex_orchestrator::runtime::{KeptBefore, random_id};
use codex_orchestrator::store;
use codex_orchestrator::workflow::patch::Patch;
use codex_orchestrator::workflow::{Workflow, templates};
use serde_json::json;

use super::{named, names};
use crate::lab::Stage;

/// "Feature" is selected.
fn two_workflows() -> Project {
    let mut project = Project::default();
    project.import_workflow(&"".into(), named("Feature", "start A [Done] B stop").workflow(), || random_id().into());
    project.import_workflow(&"fix".into(), named("Bugfix", "start B [Done] stop").workflow(), || random_id().into());
    project
}

fn patch(workflow: &Workflow, change: impl FnOnce(&mut Workflow)) -> Patch {
    let mut after = workflow.clone();
    change(&mut after);
    Patch::between(workflow, &after)
}

#[test]
fn an_edit_and_its_undo_go_to_their_own_workflow_whichever_is_selected() {
    let mut project = two_workflows();
    let feature = project.workflow.clone();
    let edit = patch(&feature, |workflow| workflow.set_task("Build it."));
    project.select_workflow(&"fix".into()).unwrap();
    project.apply_patch(&edit).unwrap();
    assert_eq!((&*project.workflow.name, project.workflow.task()), ("Bugfix", None));
    assert_eq!(project.workflow_named("FEATURE").unwrap().task(), Some("Build it."));
    project.apply_patch(&edit.clone().inverse()).unwrap();
    assert_eq!(project.workflow_named("Feature").unwrap(), feature);

    project.delete_workflow(&feature.id, "spare".into()).unwrap();
    assert_eq!(project.apply_patch(&edit).unwrap_err().key, "workflows-gone");
}

#[test]
fn a_renamed_status_is_renamed_everywhere_and_back() {
    let mut project = two_workflows();
    let before = project.clone();
    let rename = patch(&project.workflow, |workflow| workflow.rename_status("Done", "Ready").unwrap());
    project.apply_patch(&rename).unwrap();
    let other = project.workflow_named("Bugfix").unwrap();
    assert_eq!((other.filters_of("Ready").len(), other.statuses.len()), (1, 1));
    project.apply_patch(&rename.inverse()).unwrap();
    assert_eq!(project, before);
}

#[test]
fn undoing_an_import_leaves_what_another_workflow_uses() {
    let mut project = two_workflows();
    project.apply_patch(&Patch::between(&project.workflow, &Workflow::default())).unwrap();
    let left = project.workflow_named("Bugfix").unwrap();
    assert_eq!(json!([left.agents.len(), left.agents[0].name, left.statuses[0].name]), json!([1, "B", "Done"]));
    assert_eq!(project.workflow.nodes, []);
}

#[test]
fn each_workflow_keeps_the_counters_that_actions_reset() {
    let mut project = Project::default();
    let harness = templates::HARNESS.workflow(Default::default());
    project.import_workflow(&"".into(), harness, || random_id().into());
    let original = project.workflow.clone();
    assert!(original.agents.iter().flat_map(|agent| &agent.actions).any(|action| action.resets.is_some()));
    let mut copy = Workflow { id: "copy".into(), ..original.clone() };
    copy.remove_nodes(&original.nodes.iter().map(|node| node.id.clone()).collect());
    project.put_workflow(copy);
    project.select_workflow(&"copy".into()).unwrap();
    assert_eq!(project.workflow.name, format!("{} 2", original.name));
    assert_eq!(project.workflow_by_id(&original.id).unwrap(), original);
}

#[test]
fn renaming_and_removing_reach_every_workflow_and_each_keeps_its_own_versions() {
    let stage = Stage::quiet();
    let id = crate::window::draw(&stage, "Shop", named("Feature", "start A [Done] B stop").workflow(), false);
    let service = stage.service();
    let handle = &service.handle;
    let stored = |name: &str| handle.view().projects[&id].project.workflow_named(name).unwrap();
    let kept = |name: &str| handle.versions(id.clone(), stored(name).id).wait().unwrap();
    handle.add_workflow(id.clone(), named("Bugfix", "start A stop").workflow()).wait().unwrap();

    handle.rename_agent(id.clone(), "shop-a".into(), "Author".into()).wait().unwrap();
    for name in ["Feature", "Bugfix"] {
        assert_eq!(json!(stored(name).nodes[1])["agent"], "Author");
    }
    handle.remove_status(id.clone(), "Done".into()).wait().unwrap();
    handle.remove_agent(id.clone(), "shop-b".into(), false).wait().unwrap();
    assert_eq!(stored("Feature").nodes.len(), 3);
    assert_eq!(kept("Feature").iter().map(|version| version.nodes).collect::<Vec<_>>(), [4, 5]);

    handle.delete_workflow(id.clone(), stored("Feature").id).wait().unwrap();
    assert_eq!(names(&handle.view().projects[&id].project), ["Bugfix"]);
    let deleted: Vec<_> = kept("Bugfix").into_iter().filter(|version| version.name == "Feature").collect();
    assert_eq!((deleted.len(), deleted[0].before), (1, KeptBefore::Deletion));
    handle.restore_version(id.clone(), deleted[0].clone()).wait().unwrap();
    assert_eq!((stored("Feature").nodes.len(), stored("Bugfix").nodes.len(), kept("Feature").len()), (3, 3, 3));
}

#[test]
fn the_workflow_that_format_1_stored_is_the_projects_first() {
    let stage = Stage::quiet();
    let path = stage.dir.join("data").join(store::FILE);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/store-1.redb"), &path).unwrap();
    let stored: serde_json::Value = {
        use redb::{ReadableDatabase, ReadableTable};
        let database = redb::Database::open(&path).unwrap();
        let projects = redb::TableDefinition::<&str, &[u8]>::new("projects");
        let table = database.begin_read().unwrap().open_table(projects).unwrap();
        serde_json::from_slice(table.first().unwrap().unwrap().1.value()).unwrap()
    };

    let service = stage.service();
    let project = service.handle.view().projects.first_key_value().unwrap().1.project.clone();
    let [name] = &names(&project)[..] else { panic!("{:?}", names(&project)) };
    let workflow = project.workflow_named(name).unwrap();
    assert!(!workflow.wires.is_empty());
    assert_eq!(workflow, serde_json::from_value(stored["workflow"].clone()).unwrap());
}

#[test]
fn a_run_locks_only_its_own_workflow_and_leaves_the_others_agents_out() {
    let stage = Stage::quiet();
    let managed =
        named("Managed", "start Boss A stop").agent("Boss", json!({"manager": true, "monitor": {"minutes": 1}}));
    let id = crate::window::draw(&stage, "Shop", managed.workflow(), false);
    let service = stage.service();
    let handle = &service.handle;
    let asking = named("Asking", "start A ask stop").node("ask", json!({"question": "Ship it?"}));
    handle.add_workflow(id.clone(), asking.workflow()).wait().unwrap();
    handle.start_run(id.clone(), None, Some("Go.".into())).wait().unwrap();

    let known = handle.view().projects[&id].clone();
    let team: Vec<_> = known.state.run.as_ref().unwrap().graph.agents.iter().map(|agent| &agent.name).collect();
    assert_eq!(team, ["A"]);
    let edit = |name: &str| {
        let edit = patch(&known.project.workflow_named(name).unwrap(), |workflow| workflow.set_task("Later."));
        handle.edit_workflow(id.clone(), edit).wait()
    };
    edit("Managed").unwrap();
    assert_eq!(edit("Asking").unwrap_err().key, "edit-during-run");
    let deleted = handle.delete_workflow(id.clone(), known.project.workflow.id.clone()).wait();
    assert_eq!(deleted.unwrap_err().key, "workflows-delete-during-run");
}
