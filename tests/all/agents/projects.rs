//! Finding, adding, moving and forgetting projects.

use std::fs;
use std::path::{Path, PathBuf};

use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::model::chat::ChatInfo;
use codex_orchestrator::model::project::{Access, WriteScope};
use codex_orchestrator::runtime::Listing;
use serde_json::json;

use super::*;
use crate::lab::{Gate, Reply, flow};

#[test]
fn all_of_300_chats_and_their_folders_appear_by_themselves() {
    let stage = Stage::quiet();
    let [blog, own, gone] = ["blog", "own", "gone"].map(|name| stage.dir.join(name));
    let diagnosis = stage.dir.join("data/diagnosis");
    [&blog, &own, &diagnosis].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    fill_home(&stage, 400, &[stage.project.clone(), blog.clone(), gone, diagnosis]);
    let created = json!({"idempotencyKey": "one", "name": "Named in Codex", "roots": [{"path": own}]});
    stage.other_client().call("project/create", created);

    let service = stage.service();
    let view = until(&service.handle, "the list", |view| view.listing(BackendId::default()).read.is_some());
    let listing = view.listing(BackendId::default());
    assert_eq!(listing.chats.len(), 300, "all but those of the diagnosis");
    let mut folders: Vec<_> = listing.folders.iter().map(|folder| (folder.name.as_str(), &folder.path)).collect();
    folders.sort();
    assert_eq!(folders, [("Mein Projekt ä", &stage.project), ("Named in Codex", &own), ("blog", &blog)]);
}

#[test]
fn a_working_copy_is_not_offered_as_a_project() {
    let stage = Stage::quiet();
    let copy = stage.dir.join("data/files/shop/copies/1/files");
    fs::create_dir_all(&copy).unwrap();
    fill_home(&stage, 2, &[stage.project.clone(), copy.clone()]);
    let service = stage.service();
    let view = until(&service.handle, "both chats", |view| view.listing(BackendId::default()).chats.len() == 2);
    let folders: Vec<_> = view.listing(BackendId::default()).folders.iter().map(|folder| &folder.path).collect();
    assert_eq!(folders, [&stage.project]);
    assert!(copy.is_dir(), "a missing folder would be left out anyway");
}

fn listed(folders: &[PathBuf], known: &[(String, PathBuf)]) -> Listing {
    let chat = |(number, folder): (usize, &PathBuf)| ChatInfo {
        id: number.to_string().into(),
        folder: folder.clone(),
        ..ChatInfo::default()
    };
    Listing::new(folders.iter().enumerate().map(chat).collect(), &[], known, Path::new("/data/diagnosis"))
}

#[test]
fn chats_share_a_folder_however_windows_spells_it() {
    let spellings = [r"C:\Dev\Shop", "c:/dev/shop/", r"\\?\C:\Dev\Shop", r"C:\Dev\Shop\workspace", r"C:\Dev\Shop2"];
    let listing = listed(&spellings.map(PathBuf::from), &[]);
    let within: Vec<bool> = listing.chats.iter().map(|chat| chat.folder.is_within("c:/dev/shop")).collect();
    assert_eq!(within, [true, true, true, true, false]);
}

#[cfg(unix)]
#[test]
fn one_folder_is_one_project_however_it_is_reached() {
    let stage = Stage::quiet();
    let (link, workspace) = (stage.dir.join("link"), stage.project.join("workspace"));
    std::os::unix::fs::symlink(&stage.project, &link).unwrap();
    fs::create_dir(&workspace).unwrap();
    let spellings = [stage.project.clone(), stage.project.join(""), workspace.join(".."), link.clone()];
    let service = stage.service();
    for spelling in &spellings {
        service.handle.open_project(spelling.clone(), None).wait().unwrap().expect("an empty folder needs no question");
    }
    assert_eq!(service.handle.view().projects.len(), 1);

    let listing =
        listed(&[&spellings[..], &[link.join("workspace")]].concat(), &[("Shop".into(), stage.project.clone())]);
    let folders: Vec<_> = listing.folders.iter().map(|folder| (&*folder.name, &folder.path)).collect();
    assert_eq!(folders, [("Shop", &stage.project)]);
}

#[test]
fn agents_write_where_the_project_allows() {
    let stage = Stage::new(|request| match request.after_tool() {
        false => Reply::shell(&request.last_user()),
        true => "Done.".into(),
    });
    seed(&stage, flow("start A").workflow());
    let service = stage.service();
    let handle = &service.handle;
    let write_both = || {
        tell(handle, &"A".into(), &format!("touch here '{}/beside'", stage.project.display()));
        rest(handle);
        ["workspace/here", "beside"].map(|file| stage.project.join(file).exists())
    };
    assert_eq!(write_both(), [true, false]);
    let access = Access { write: WriteScope::Project, ..Access::default() };
    handle.set_up_project(project(), "  New   name ".into(), access.clone()).wait().unwrap();
    assert_eq!(write_both(), [true, true]);
    assert_eq!(handle.view().projects[&project()].project.name, "New name");
    assert_eq!(refusal(handle.set_up_project(project(), " ".into(), access)), "projects-name-empty");
}

#[test]
fn a_moved_project_is_found_again_with_its_prompts() {
    let stage = Stage::quiet();
    seed(&stage, flow("start A").workflow());
    let service = stage.service();
    let (handle, moved, taken) = (&service.handle, stage.dir.join("moved"), stage.dir.join("taken"));
    until(handle, "the prompt file", |view| view.prompt_files(&project(), &"A".into()).is_some());
    fs::rename(&stage.project, &moved).unwrap();
    handle.check_folder(project());
    until(handle, "the folder to be missed", |view| view.gone.contains(&project()));
    assert_eq!(refusal(handle.start_run(project(), None, Some("Go.".into()))), "folder-missing");
    assert!(!stage.project.exists(), "the folder is not made again");

    fs::create_dir(&taken).unwrap();
    handle.open_project(taken.clone(), None).wait().unwrap();
    assert_eq!(refusal(handle.relocate_project(project(), taken)), "project-folder-taken");
    handle.relocate_project(project(), moved.clone()).wait().unwrap();
    let view = handle.view();
    assert!(view.gone.is_empty());
    assert!(view.prompt_files(&project(), &"A".into()).unwrap().folder.files[0].path.starts_with(&moved));
    assert_eq!(handle.find_project(moved).wait().unwrap(), Some(project()));
}

#[test]
fn a_project_is_forgotten_only_at_rest_and_its_files_stay() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    seed(&stage, flow("start A").workflow());
    let service = stage.service();
    let handle = &service.handle;
    tell(handle, &"A".into(), "Hello.");
    stage.await_requests(1);
    assert_eq!(refusal(handle.forget_project(project())), "projects-at-work");
    gate.open();
    rest(handle);
    handle.forget_project(project()).wait().unwrap();
    assert!(handle.view().projects.is_empty());
    assert!(stage.project.join(".codex-orchestrator/prompts/A/Instructions.md").exists());
    let listing = listing(handle);
    assert_eq!((listing.chats.len(), &listing.folders[0].path), (1, &stage.project), "it is offered again");
    assert_eq!(handle.view().notices, []);
}
