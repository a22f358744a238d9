//! The Runs page and the report.

use codex_orchestrator::ui::Page;
use codex_orchestrator::ui::widgets::FilePicker;

use super::*;
use crate::lab::window::Window;
use crate::lab::{Gate, flow};

fn runs_page(stage: &Stage) -> Window {
    let mut window = Window::open(stage.options());
    window.nav().page = Page::Runs;
    window
}

/// A Builder that patches a file and runs a failing command, and a Reviewer that sends the work back once.
fn reviewed_build() -> Stage {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::add_file("shop.txt", "one\ntwo"),
        1 => Reply::shell("touch by-command.txt; exit 7"),
        2 => "# Built\nAll tests pass. <img src=\"http://127.0.0.1/x\">".into(),
        3 => Reply::marked("A test fails.", "Rework"),
        number if request.agent() == "Builder" => format!("Mended in request {number}.").into(),
        _ => Reply::marked("Good now.", "Done"),
    });
    stage.run(&flow("start Builder Reviewer [Rework] rounds=3 Builder; Reviewer [Done] stop")).exits(0);
    stage
}

/// Rewinds to the replay's step with this text in one of its parts, and waits for the new run's end.
fn rewind_to_here(window: &mut Window, part: &str, text: &str) {
    window.click("Rewind to here…");
    window.wait_for("No file in the project’s folder is changed");
    window.fill(part, text);
    window.click("Run again from here");
    window.wait("the rewound run's end", |window| window.shows("Rewound") && window.shows("Finished"));
}

#[test]
fn the_report_sets_claims_beside_commands() {
    let stage = reviewed_build();
    let report = stage.start_here(&["report"]).finish().exits(0).out;
    let parts = [
        "# Begin the work.\n",
        "**State:** Finished",
        "> Good now.\n\n- **Route:** Done → Stop\n- Ran no commands",
        "| 4,000 | 0 | 1 | 1 |",
        "shop.txt` +2 −0",
        "> ```\n> # Built\n",
        "workspace/by-command.txt` +0 −0\n",
        "- `touch by-command.txt; exit 7` → **exit code 7**",
        "**Route:** Rework → Builder",
        "**Route:** Done → Stop",
    ];
    for part in parts {
        assert!(report.contains(part), "{part} is not in:\n{report}");
    }
    stage.start_here(&["report", "--output", "out/report.md"]).finish().exits(0);
    assert_eq!(fs::read_to_string(stage.dir.join("out/report.md")).unwrap(), report);
    assert!(stage.cli(&["report", "run-absent"]).exits(2).err.contains("run-absent"));
}

#[test]
fn a_turn_that_was_overtaken_while_it_waited_is_listed_by_its_number() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| {
        let reply = Reply::from(format!("Answer {}.", request.number));
        match request.agent().as_str() {
            "Slow" => return reply.after(&held),
            "Last" => held.open(),
            _ => {}
        }
        reply
    });
    // The second handoff to Slow waits for its first turn, which lasts until Last has been sent.
    let paths = flow("start Slow; start Quick again; Quick Next Last");
    stage.run(&paths.node("again", json!({"kind": "agent", "agent": "Slow"}))).exits(0);
    let service = stage.service();
    let run = service.handle.runs(Default::default()).wait().unwrap()[0].record.id.clone();
    let timeline = service.handle.open_run(run).wait().unwrap();
    let turns: Vec<_> = timeline.steps.iter().filter_map(|step| step.turn()).collect();
    assert_eq!(turns.iter().filter_map(|turn| turn.number).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    assert_eq!(turns[4].content.to, "Slow");
    assert!(turns.iter().all(|turn| turn.answer().is_some()));
    assert!(timeline.sent().zip(&turns).all(|((_, sent), listed)| sent.number == listed.number));
}

#[test]
fn a_run_is_read_replayed_rewound_and_deleted() {
    let stage = reviewed_build();
    let mut window = runs_page(&stage);
    window.click("Begin the work.");
    window.wait_for("Reviewer said “Done” on exactly these files.");
    window.click("Timeline");
    window.wait_for("Rework → Builder");
    window.expect(|window| window.shows("Built All tests pass.") && !window.shows("# Built"));
    window.click("1. Builder");
    window.expect(|window| window.shows("exit 7, exit code 7") && window.shows("shop.txt, +2"));
    window.click("Usage");
    window.expect(|window| window.shows("Builder · 2 turns: 4,000 · 67%"));
    window.click("Files");
    window.wait_for("one\ntwo");

    window.click("Report");
    window.expect(|window| window.shows("Ran no commands"));
    window.click("Export");
    FilePicker::prepare(&window.harness.ctx, vec![stage.dir.join("saved.md")]);
    window.click("Save the report as Markdown…");
    window.wait_for("The report is saved");
    assert!(fs::read_to_string(stage.dir.join("saved.md")).unwrap().contains("### 4. Reviewer"));

    window.click("Replay");
    window.expect(|window| window.shows("Step 1 of 5"));
    (0..2).for_each(|_| window.click("Next step"));
    window.expect(|window| window.shows("Step 3 of 5") && window.shows("Mended in request 4."));
    rewind_to_here(&mut window, "Handoff from Reviewer", "Use a table.");
    window.click("Timeline");
    window.wait_for("Last answer");
    assert!(stage.turns()[4].last_user().contains("Use a table."));

    window.click("More for this run");
    window.click("Delete run…");
    window.click("Delete");
    window.wait("the list", |window| window.shows("Owner"));
    assert_eq!(window.handle.runs(Default::default()).wait().unwrap().len(), 1);
}

#[test]
fn a_replay_goes_through_the_turns_of_the_items_and_rewinds_to_one() {
    let stage = Stage::new(|request| match &*request.agent() {
        "Planner" => r#"["Cart", "Till"]"#.to_owned(),
        name => format!("{name} in request {}.", request.number),
    });
    stage.run(&flow("start Planner each Builder join Reviewer stop").node("each", json!({"parallel": 1}))).exits(0);
    let mut window = runs_page(&stage);
    window.click("Begin the work.");
    window.click("Replay");
    window.wait_for("Step 1 of 12");
    (0..3).for_each(|_| window.click("Next step"));
    window.expect(|window| window.shows("Item 1 (Cart): 1. Builder") && window.shows("Builder in request 1."));

    rewind_to_here(&mut window, "Item 1", "Basket");
    assert_eq!(stage.order(), "Planner Builder Builder Reviewer Builder Reviewer");
    let joined = stage.turns_of("Reviewer")[1].last_user();
    assert!(["Basket", "request 4.", "Till", "request 2."].map(|text| joined.find(text).unwrap()).is_sorted());
}

#[test]
fn a_run_on_the_command_line_shows_live_with_its_files() {
    let (script, gate) = (play(&[PLAN, BUILD, PASS]), Gate::default());
    let held = gate.clone();
    let stage = Stage::new(
        move |request| if role(request) == "Generator" { script(request).after(&held) } else { script(request) },
    );
    let mut window = Window::open(stage.options());
    let running = start(&stage, &[]);
    window.click("Codex Team at work");
    window.wait_for("Generator is working");
    window.expect(|window| window.shows("Summary of turn 1.") && window.shows("Build → Generator"));
    gate.open();
    running.finish().exits(0);
    window.wait_for("Pass → Stop");

    let folder = only_run(&stage).1;
    write(folder.join("core.bin"), [0, 159, 146, 150]);
    fs::File::create(folder.join("huge.md")).unwrap().set_len(50_000_000).unwrap();
    window.click("1. Planner");
    window.click("plan.md");
    window.click("Sections");
    window.click("Second part");
    window.click("huge.md");
    window.wait_for("larger than 20 MB");
    window.resize(1280.0, 1200.0);
    window.click("core.bin");
    window.wait_for("neither text nor");
}

#[test]
fn a_no_to_the_planners_question_reaches_the_planner() {
    let stage = Stage::new(play(&[("plan.md", "ask_user", "user"), ("", "stop", "system")]));
    start(&stage, &[]).finish().exits(0);
    let mut window = Window::open(stage.options());
    window.click("1 needs you");
    window.fill("Your reply", "No, take green.");
    window.click("Reject");
    stage.await_requests(3);
    assert!(stage.turns()[1].last_user().contains("No, take green."));
}

#[test]
fn the_form_starts_a_run_beside_one_of_task_bridge() {
    let stage = Stage::new(play(&[("plan.md", "ask_user", "user")]));
    leave_old_run(&stage, "run-1");
    let mut window = runs_page(&stage);
    window.click("An old request");
    window.wait_for("Said by the generator.");
    window.click("Back to the runs");

    window.click("New Codex Team run");
    window.fill("Task", "Paint the shed.");
    window.fill("Repository", "absent");
    window.click("Start");
    window.wait_for("The folder absent does not exist.");
    window.fill("Repository", &format!("\"{}\" ", stage.project.display()));
    window.click("Start");
    window.wait("the question", |window| window.shows("Which colour?") && window.control("Decide…").is_some());
    assert!(stage.turns()[0].last_user().contains("Paint the shed."));
    window.click("Stop");
    window.wait_for("Stopped by you");
    let id = window.handle.runs(Default::default()).wait().unwrap()[0].record.id.clone();
    assert_eq!(team(&stage, &["status", &id]).exits(0).json()["state"], "cancelled");
}
