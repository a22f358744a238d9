//! Projects, agents, prompt files and watched chats, on the real Codex.

mod actions;
mod projects;
mod prompts;
mod team;
mod watching;
mod window;

use std::fmt::Debug;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use codex_orchestrator::base::{AgentId, ChatId, Msg, ProjectId};
use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::model::project::Project;
use codex_orchestrator::runtime::{Handle, Listing, Pending, View};
use codex_orchestrator::store::Store;
use codex_orchestrator::workflow::{Agent, Workflow};

use crate::lab::{Stage, wait_for};

const PROJECT: &str = "shop";

fn project() -> ProjectId {
    PROJECT.into()
}

/// Stores the stage's folder as a project before anything runs on it. Each agent's ID is its name.
pub fn seed(stage: &Stage, mut workflow: Workflow) {
    workflow.agents.iter_mut().for_each(|agent| agent.id = agent.name.as_str().into());
    let project =
        Project { id: project(), name: "Shop".into(), folder: stage.project.clone(), workflow, ..Project::default() };
    fs::create_dir_all(stage.dir.join("data")).unwrap();
    Store::open(&stage.dir.join("data/store.redb")).unwrap().write(|writer| writer.add_project(&project)).unwrap();
}

/// Gives Codex a home with this many chats, spread over the folders. Every third is from another provider.
/// They are copies of one real chat, which Codex takes in when it finds its index gone.
pub fn fill_home(stage: &Stage, count: usize, folders: &[PathBuf]) {
    let (home, original) = (stage.dir.join("codex"), stage.dir.join("original"));
    let mut client = stage.other_client();
    let chat = client.chat("Original", &original);
    client.turn(&chat, "TOPIC");
    let read = client.call("thread/read", serde_json::json!({"threadId": chat}));
    drop(client);
    let path = PathBuf::from(read["thread"]["path"].as_str().unwrap());
    let (text, quoted) = (fs::read_to_string(&path).unwrap(), |folder| serde_json::to_string(folder).unwrap());
    for number in 0..count {
        let id = format!("{}{number:012x}", &chat[..24]);
        let provider = if number % 3 == 0 { r#""model_provider":"another""# } else { r#""model_provider":"scripted""# };
        let copy = text.replace(&*chat, &id).replace("TOPIC", &format!("Topic {number} of the shop"));
        let copy = copy.replace(&quoted(&original), &quoted(&folders[number % folders.len()]));
        let name = path.file_name().unwrap().to_string_lossy().replace(&*chat, &id);
        fs::write(path.with_file_name(name), copy.replace(r#""model_provider":"scripted""#, provider)).unwrap();
    }
    fs::remove_file(path).unwrap();
    let files = fs::read_dir(home).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.to_string_lossy().contains(".sqlite")).for_each(|file| fs::remove_file(file).unwrap());
}

#[track_caller]
fn until(handle: &Handle, what: &str, mut holds: impl FnMut(&View) -> bool) -> Arc<View> {
    wait_for(what, || holds(&handle.view()));
    handle.view()
}

/// The list as Codex has it now.
fn listing(handle: &Handle) -> Listing {
    handle.list_chats(BackendId::default(), true);
    handle.update_settings(|_| {}).wait().unwrap();
    let listing = until(handle, "the list of chats", |view| !view.listing(BackendId::default()).reading)
        .listing(BackendId::default())
        .clone();
    assert_eq!(listing.fault, None);
    listing
}

fn workflow(handle: &Handle) -> Workflow {
    handle.view().projects[&project()].project.workflow.clone()
}

fn agent(handle: &Handle, name: &str) -> Agent {
    workflow(handle).agent_named(name).unwrap_or_else(|| panic!("no agent {name}")).clone()
}

fn chat_of(handle: &Handle, name: &str) -> ChatId {
    agent(handle, name).chat.expect("it has a chat")
}

fn tell(handle: &Handle, agent: &AgentId, text: &str) {
    handle
        .order(project(), Order::Send(Box::new(HandoffContent::message(agent.clone(), Purpose::Direct, text))))
        .wait()
        .unwrap();
}

fn rest(handle: &Handle) {
    until(handle, "the end of all work", |view| view.projects[&project()].state.is_idle());
}

/// The key of the error that the command ends in.
#[track_caller]
fn refusal<T: Debug>(pending: Pending<T>) -> String {
    let error: Msg = pending.wait().expect_err("it is refused");
    error.key.into()
}
