//! The same things as a user does them, in the window.

use codex_orchestrator::model::access::{Access, Network};
use codex_orchestrator::model::project::WriteScope;
use codex_orchestrator::t;
use codex_orchestrator::ui::Page;
use codex_orchestrator::ui::widgets::FilePicker;
use codex_orchestrator::workflow::{IfHeld, Monitor};
use egui::{Key, Modifiers};

use super::prompts::path;
use super::*;
use crate::lab::window::Window;
use crate::lab::{Gate, Reply, flow};

fn press(window: &mut Window, key: Key) {
    window.key(Modifiers::NONE, key);
}

fn go(window: &mut Window, page: Page) {
    window.nav().page = page;
    window.settle();
}

fn names(view: &View) -> Vec<String> {
    view.projects.values().flat_map(|known| &known.project.workflow.agents).map(|agent| agent.name.clone()).collect()
}

#[track_caller]
fn await_agent(window: &mut Window, name: &str, holds: impl Fn(&Agent) -> bool) {
    window.until(|view| view.projects[&project()].project.workflow.agent_named(name).is_some_and(&holds));
}

#[test]
fn a_new_user_opens_a_codex_folder_and_builds_a_team() {
    let stage = Stage::quiet();
    fs::write(stage.project.join("README.md"), "Shop").unwrap();
    let mut other = stage.other_client();
    let chats = ["Checkout bugs", "Holiday plans"].map(|name| other.chat(name, &stage.project));
    chats.iter().for_each(|chat| other.turn(chat, "Hello."));
    let mut window = Window::open(stage.options());
    window.click("Mein Projekt ä");
    window.click("The whole project");
    window.click("Add project");
    window.until(|view| view.projects.values().any(|known| known.project.access.write == WriteScope::Project));
    window.wait_for_no_dialog();

    window.key(Modifiers::COMMAND, Key::N);
    window.write("Builder");
    press(&mut window, Key::Enter);
    window.wait_for("Actions for Builder");

    window.click("Adopt a chat");
    window.write("checkout");
    window.expect(|window| window.shows("Checkout bugs") && !window.shows("Holiday plans"));
    press(&mut window, Key::Enter);
    window.wait_for("Adopting changes the chat");
    window.fill("Name", "builder");
    press(&mut window, Key::Enter);
    window.wait_for("already");
    window.write(" two");
    press(&mut window, Key::Enter);
    window.wait_for("Actions for builder two");
    assert!(window.handle.view().agent_in(&chats[0]).is_some());

    window.click("Adopt a chat");
    window.write("codex://threads/1234");
    window.wait_for("This is not a chat ID");
    window.key(Modifiers::COMMAND, Key::A);
    window.write(&format!(" codex://threads/{} ", chats[1].to_uppercase()));
    press(&mut window, Key::Enter);
    window.click("Adopt a copy");
    window.until(|view| names(view) == ["Builder", "builder two", "Holiday plans"]);
    assert!(window.handle.view().agent_in(&chats[1]).is_none());
}

#[test]
fn the_rail_shows_states_and_is_put_in_order() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::fail(400, "No.").after(&held));
    seed(&stage, flow("start A B C").workflow());
    let mut window = Window::open(stage.options());
    let await_state = |window: &mut Window, word: &str| {
        use egui_kittest::kittest::NodeT;
        let state = |window: &Window| window.control("B")?.accesskit_node().description();
        window.wait(word, |window| state(window).is_some_and(|state| state.starts_with(word)));
    };
    await_state(&mut window, "Waiting");
    tell(&window.handle, &"B".into(), "Hello.");
    await_state(&mut window, "Working 0:");
    gate.open();
    await_state(&mut window, "Failed");

    window.drag_below("A", "C");
    window.until(|view| names(view) == ["B", "C", "A"]);

    window.click("C");
    window.click("Actions for C");
    window.click("Hide");
    window.wait_for("Hidden (1)");
    window.click("B");
    window.click("Actions for B");
    window.click("Delete agent…");
    window.wait_for("A → B\nB → C");
    window.click("Delete");
    window.until(|view| names(view) == ["C", "A"]);
}

#[test]
fn setup_stores_each_change() {
    let stage = Stage::quiet();
    seed(&stage, flow("start A [Done] B [Rework] C").agent("A", serde_json::json!({"if_held": "queue"})).workflow());
    let mut window = Window::open(stage.options());
    go(&mut window, Page::Setup);
    window.fill("Name", "b");
    press(&mut window, Key::Enter);
    window.wait_for("already");
    window.fill("Name", "Lead");
    window.fill("Role", "you lead");
    go(&mut window, Page::Chats);
    await_agent(&mut window, "Lead", |agent| agent.role.as_deref() == Some("you lead"));

    go(&mut window, Page::Setup);
    window.until(|view| !view.models.is_empty());
    let model = window.handle.view().models[0].clone();
    window.click("Model");
    window.click(&model.name);
    await_agent(&mut window, "Lead", |agent| agent.model.as_ref() == Some(&model.id));
    let steps = ["Reasoning effort", "High", "Rework", "Forward results automatically", "Manager"];
    for label in steps.into_iter().chain(["May plan the team", "Monitor the team", "Chosen agents"]) {
        window.click(label);
    }
    let monitor = Some(Monitor { minutes: 10, agents: vec!["B".into(), "C".into()] });
    await_agent(&mut window, "Lead", |agent| agent.monitor == monitor);
    let lead = agent(&window.handle, "Lead");
    assert_eq!((lead.effort.as_deref(), &lead.statuses[..]), (Some("high"), &["Rework".to_owned()][..]));
    assert_eq!((lead.forward, lead.manager, lead.plans, lead.if_held), (false, true, false, IfHeld::Ask));
}

#[test]
fn typed_prompt_text_survives_an_outside_edit_and_a_restart() {
    let stage = Stage::quiet();
    seed(&stage, flow("start A").workflow());
    let (file, mut window) = (path(&stage, "Instructions"), Window::open(stage.options()));
    go(&mut window, Page::Prompts);
    window.wait_for("<<agent:A>>");
    fs::write(&file, "Followed").unwrap();
    window.wait("the new text", |window| window.labels().contains(&"Followed".into()));
    window.fill("Prompt text", "Mine");
    window.until(|view| !view.prompt_files(&project(), &"A".into()).unwrap().mark.drafts.is_empty());
    drop(window);

    fs::write(&file, "Theirs").unwrap();
    let mut window = Window::open(stage.options());
    window.wait_for("The file has changed on disk");
    window.key(Modifiers::COMMAND, Key::S);
    window.expect(|window| window.shows("Mine") && window.control("Save").is_none());
    window.click("Keep my text");
    assert_eq!(fs::read_to_string(&file).unwrap(), "Theirs");
    window.click("Save and hand over");
    window.wait_for("Hand the prompt over to A?");
    assert_eq!((&*fs::read_to_string(&file).unwrap(), stage.model.count()), ("Mine", 0));
    window.click("Hand over");
    window.wait_for("has been handed over");
    stage.await_requests(1);
    window.expect(|window| window.control("Save and hand over").is_none());
}

#[test]
fn the_chats_page_copies_and_pastes_an_answer() {
    let stage = Stage::quiet();
    seed(&stage, Workflow::default());
    let mut other = stage.other_client();
    let chats = ["Source", "Target"].map(|name| other.chat(name, &stage.project));
    chats.iter().for_each(|chat| other.turn(chat, "Hello."));
    drop(other);
    let mut window = Window::open(stage.options());
    go(&mut window, Page::Chats);
    let search = "Search chats, or paste an ID or deeplink";
    window.fill(search, "source");
    window.click("Copy the last answer");
    window.wait_for("Copied: the answer of Source");
    window.fill(search, "target");
    window.click("Watch");
    window.wait_for("Watched (1)");
    window.click("Paste the answer as a handoff");
    window.wait_for("Let it change files in its folder");
    window.click("Send");
    window.until(|view| view.watching.watches.activity.len() == 1);
    assert_eq!(stage.turns()[2].chat(), &*chats[1]);
    window.click("Activity");
    window.click("Clear the activity");
    window.wait_for("No completions yet");
}

#[test]
fn the_button_below_an_answer_copies_it_for_a_handoff_too() {
    let stage = Stage::new(|request| format!("Answer {}.", request.number));
    seed(&stage, flow("start A B").workflow());
    let mut window = Window::open(stage.options());
    for agent in ["B", "A"] {
        tell(&window.handle, &agent.into(), "Hello.");
        rest(&window.handle);
    }
    window.wait_for("Answer 1.");
    window.click(&t!("chat-copy-answer"));
    window.click("B");
    window.click(&t!("chat-more"));
    window.click(&t!("watching-paste"));
    stage.await_requests(3);
    let pasted = stage.turns()[2].last_user();
    assert!(pasted.contains("Handoff from A") && pasted.contains("Answer 1."), "{pasted}");
}

#[test]
fn a_missing_folder_is_located() {
    let stage = Stage::quiet();
    seed(&stage, Workflow::default());
    let moved = stage.dir.join("moved");
    fs::rename(&stage.project, &moved).unwrap();
    let mut window = Window::open(stage.options());
    FilePicker::prepare(&window.harness.ctx, vec![moved.clone()]);
    window.click("Locate folder…");
    window.until(|view| view.gone.is_empty() && view.projects[&project()].project.folder == moved);

    window.click("Project");
    window.click("Project settings…");
    window.click("Package registries");
    window.fill("Hosts", "https://mirror.example.org");
    window.click("Save");
    window.wait_for("is not a host name");
    window.fill("Hosts", "mirror.example.org");
    window.fill("Secret variables that commands may see", "NPM_TOKEN");
    window.click("Save");
    let hosts = Some(vec!["mirror.example.org".to_owned()]);
    let wanted = Access { network: Network::Packages, hosts, variables: vec!["NPM_TOKEN".into()], ..Access::default() };
    window.until(|view| view.projects[&project()].project.access == wanted);
}

#[test]
fn a_projects_existing_chats_are_adopted_together() {
    let stage = Stage::quiet();
    let mut other = stage.other_client();
    for name in ["Checkout bugs", "Holiday plans", "Search index"] {
        let chat = other.chat(name, &stage.project);
        other.turn(&chat, "Hello.");
    }
    seed(&stage, Workflow::default());
    let mut window = Window::open(stage.options());
    window.click("Checkout bugs");
    window.click("Search index");
    window.click("Adopt the ticked chats");
    window.until(|view| names(view) == ["Checkout bugs", "Search index"]);
    window.wait("the offer to go", |window| !window.shows("Holiday plans"));
}
