//! The picker and New run.

use codex_orchestrator::ui::widgets::FilePicker;
use egui::{Key, Modifiers};
use serde_json::json;

use super::{named, names};
use crate::canvas::Board;
use crate::lab::Stage;
use crate::lab::window::Window;

fn pick(window: &mut Window, item: &str) {
    window.click("Choose a workflow");
    window.click(item);
}

fn await_names(window: &mut Window, expected: &[&str]) {
    window.until(|view| view.projects.values().all(|known| names(&known.project) == expected));
}

#[test]
fn the_picker_adds_duplicates_renames_and_deletes() {
    let mut board = Board::with(named("Feature", "start A B stop").workflow());
    let feature = board.stored();
    pick(&mut board, "Duplicate the workflow…");
    board.click("Create");
    await_names(&mut board, &["Feature", "Feature 2"]);
    assert_eq!(board.stored().nodes, feature.nodes);

    pick(&mut board, "Rename the workflow…");
    board.fill("Name of the workflow", "feature");
    board.click("Rename");
    board.wait_for("already has a workflow");
    board.fill("Name of the workflow", "Bugfix");
    board.click("Rename");
    await_names(&mut board, &["Bugfix", "Feature"]);

    pick(&mut board, "New workflow…");
    board.click("Create");
    ["Counted dialogue", "Use the template"].into_iter().for_each(|label| board.click(label));
    board.wait("the template", |window| !window.stored().nodes.is_empty());
    let steps = ["More workflow actions", "Templates…", "Parallel reviews", "Use the template"];
    steps.into_iter().for_each(|label| board.click(label));
    await_names(&mut board, &["Bugfix", "Feature", "Parallel reviews", "Workflow"]);

    pick(&mut board, "Delete the workflow…");
    board.click("Delete");
    await_names(&mut board, &["Bugfix", "Feature", "Workflow"]);
    pick(&mut board, "Feature");
    assert_eq!(board.stored().nodes, feature.nodes);
    board.key(Modifiers::COMMAND, Key::Z);
    let project = board.handle.view().projects.first_key_value().unwrap().1.project.clone();
    assert!(!project.workflow_named("Workflow").unwrap().nodes.is_empty(), "the undo of another workflow");
}

#[test]
fn a_new_run_takes_its_task_files_and_images_to_the_chosen_workflows_first_agent() {
    let stage = Stage::quiet();
    let bugfix = named("Bugfix", "start B A stop").node("start", json!({"text": "Its own task."}));
    let id = crate::window::draw(&stage, "Shop", bugfix.workflow(), false);
    std::fs::write(stage.project.join("Shop/cart.md"), "").unwrap();
    let [picture, notes] = ["Bild ä", "notes.txt"].map(|name| stage.dir.join(name));
    image::RgbaImage::new(8, 8).save_with_format(&picture, image::ImageFormat::Png).unwrap();
    std::fs::write(&notes, "Notes.").unwrap();
    let mut window = Window::open(stage.options());
    window.handle.add_workflow(id.clone(), named("Feature", "start A stop").workflow()).wait().unwrap();
    window.settle();

    window.key(Modifiers::COMMAND, Key::R);
    window.wait_for("Start the run");
    assert!(window.control("Start the run").is_none(), "there is no task yet");
    window.write("Mend @cart");
    window.wait_for("../cart.md");
    window.key(Modifiers::NONE, Key::Enter);
    window.key(Modifiers::NONE, Key::Escape);
    window.click("New run…");
    FilePicker::prepare(&window.harness.ctx, vec![picture, notes]);
    window.click("Attach files");
    window.wait_for("Remove notes.txt");
    ["Workflow", "Bugfix"].into_iter().for_each(|label| window.click(label));
    window.wait_for("at most 2 turns");
    window.click("Start the run");
    window.until(|view| view.projects[&id].state.run.as_ref().is_some_and(|run| run.end.is_some()));

    assert_eq!(stage.order(), "B A");
    let [first, second] = [0, 1].map(|turn| stage.turns()[turn].body.to_string());
    assert!(first.contains("Mend `../cart.md`") && first.contains("data:image/png") && first.contains("notes.txt"));
    assert!(!second.contains("data:image/png"));
    assert_eq!(window.stored().task(), Some("Its own task."));
    window.expect(|window| !window.shows("Start the run"));
}

#[test]
fn new_run_shows_how_it_has_read_a_list_and_queues_its_open_items() {
    let stage = Stage::quiet();
    let id = crate::window::draw(&stage, "Shop", named("Feature", "start A stop").workflow(), false);
    let list = stage.dir.join("todo.md");
    std::fs::write(&list, "- [ ] Mend the cart\n- [x] Old\n- [ ] Add a search\n").unwrap();
    let mut window = Window::open(stage.options());
    window.key(Modifiers::COMMAND, Key::R);
    window.click("Queue a list");
    window.write("- Typed at once");
    window.wait_for("One task from a Markdown list");
    FilePicker::prepare(&window.harness.ctx, vec![list]);
    window.click("Open a list…");
    window.wait_for("2 tasks from a Markdown list");
    window.wait_for("One ticked item is left out.");
    window.click("Queue 2 tasks");
    window.until(|view| view.queues.get(&id).is_some_and(|queue| !queue.tasks.is_empty()));

    let titles: Vec<String> = window.handle.view().queues[&id].tasks.iter().map(|task| task.title.clone()).collect();
    assert_eq!(titles, ["Mend the cart", "Add a search"]);
    assert_eq!(stage.model.count(), 0);
}
