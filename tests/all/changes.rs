//! Accepting, discarding, rewinding and following up on a run's change, on the real Codex.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use codex_orchestrator::base::{ProjectId, RunId};
use codex_orchestrator::files::{Change, FileStore};
use codex_orchestrator::journal::run::RunRecord;
use codex_orchestrator::model::files::{ChangeState, InFolder};
use codex_orchestrator::runtime::Handle;
use codex_orchestrator::runtime::changes::{Accept, ChangeOutcome, FollowUpRequest};
use codex_orchestrator::runtime::file_work::{file_store_of, open_file_store};
use codex_orchestrator::store::{FILE, Store, files_folder};
use serde_json::json;

use crate::isolated::{begin, shop};
use crate::lab::{Finished, Flow, Gate, Reply, Stage, flow, wait_for};

const EDIT: &str = "sed -i 's/^line 5$/by the agent/' shop.py; echo new > new.txt";

fn id_of(ended: Finished) -> String {
    ended.exits(0).events("run_started")[0]["run"].as_str().unwrap().to_owned()
}

pub fn isolated(stage: &Stage, workflow: &Flow) -> String {
    id_of(begin(stage, workflow, &["--isolate"]).finish())
}

/// An open change that rewrites line 5 and adds a file.
pub fn edited() -> (Stage, String) {
    let stage = shop(|_| EDIT.to_owned());
    let run = isolated(&stage, &flow("start A stop"));
    (stage, run)
}

pub fn read(stage: &Stage, path: &str) -> String {
    fs::read_to_string(stage.project.join(path)).unwrap_or_default()
}

pub fn edit_line(stage: &Stage, line: u32) {
    let edited = read(stage, "shop.py").replace(&format!("line {line}\n"), "by the user\n");
    fs::write(stage.project.join("shop.py"), edited).unwrap();
}

fn store(stage: &Stage) -> Store {
    Store::open(&stage.dir.join("data").join(FILE)).unwrap()
}

pub fn record(stage: &Stage, run: &str) -> RunRecord {
    store(stage).read(|reader| reader.run(&run.into())).unwrap().unwrap()
}

pub fn files(stage: &Stage, run: &str) -> FileStore {
    file_store_of(&stage.dir.join("data"), &record(stage, run)).unwrap()
}

pub fn git(stage: &Stage, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.env("HOME", &stage.dir).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&stage.project);
    let output = command.args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn make_repository(stage: &Stage) {
    git(stage, &["init", "-q", "-b", "main"]);
    git(stage, &["config", "user.name", "Test"]);
    git(stage, &["config", "user.email", "test@example.com"]);
    git(stage, &["add", "-A"]);
    git(stage, &["commit", "-qm", "First"]);
}

pub fn install_hook(stage: &Stage, name: &str, script: &str) {
    let path = stage.project.join(".git/hooks").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

fn follow_up(handle: &Handle, run: &str, request: FollowUpRequest) -> RunId {
    let id = handle.follow_up(run.into(), request).wait().unwrap();
    let record = || handle.open_run(id.clone()).wait().unwrap().run.record;
    wait_for("the follow-up's end", || record().end.is_some());
    let workplace = record().project;
    wait_for("its rest", || !handle.view().projects[&workplace].state.is_live());
    id
}

#[test]
fn accept_and_discard_reverse_each_other_and_keep_the_users_edits() {
    let (stage, run) = edited();
    assert!(stage.cli(&["diff", &run]).exits(0).out.contains("-line 5\n+by the agent\n"));
    let listed = json!({"files": [{"path": "new.txt", "change": "added"}, {"path": "shop.py", "change": "modified"}]});
    assert_eq!(stage.cli(&["diff", &run, "--turn", "1", "--json"]).exits(0).json(), listed);
    stage.cli(&["diff", &run, "--turn", "2"]).exits(2);
    stage.cli(&["accept", &run, "--commit"]).exits(2);
    edit_line(&stage, 15);
    let users = read(&stage, "shop.py");

    let at_once = [(); 2].map(|()| stage.start(&["accept", &run]));
    let said = at_once.map(|running| running.finish().exits(0).out);
    assert_eq!(said.iter().filter(|out| out.contains("new.txt")).count(), 1, "{said:?}");
    assert_eq!(read(&stage, "shop.py"), users.replace("line 5\n", "by the agent\n"));
    fs::remove_file(stage.project.join("new.txt")).unwrap();
    stage.cli(&["accept", &run]).exits(0);
    assert_eq!(read(&stage, "new.txt"), "", "accepting again changes nothing");

    stage.cli(&["discard", &run]).exits(0);
    assert_eq!((read(&stage, "shop.py"), record(&stage, &run).change_state()), (users, ChangeState::Discarded));
    stage.cli(&["accept", &run]).exits(0);
    assert_eq!(read(&stage, "new.txt"), "new\n");
}

#[test]
fn a_conflict_changes_nothing_and_the_team_can_bring_the_change_up_to_date() {
    let stage = shop(|request| match request.last_user().contains("- shop.py") {
        true => "sed -i '/^[<=>|]\\{7\\}/d; /^line 5$/d' shop.py".to_owned(),
        false => EDIT.to_owned(),
    });
    let run = isolated(&stage, &flow("start A stop"));
    edit_line(&stage, 5);
    let users = read(&stage, "shop.py");
    assert!(stage.cli(&["accept", &run]).exits(3).err.contains("shop.py"));
    assert_eq!((read(&stage, "shop.py"), read(&stage, "new.txt")), (users, String::new()));

    let second = follow_up(&stage.service().handle, &run, FollowUpRequest::BringUpToDate);
    assert_eq!(stage.turns()[1].texts("assistant"), ["Result 1 of A."], "it goes on in the same chat");
    assert_eq!(record(&stage, &run).change_state(), ChangeState::Discarded);
    stage.cli(&["delete", &run]).exits(0);
    stage.cli(&["accept", &second]).exits(0);
    assert!(read(&stage, "shop.py").contains("line 4\nby the user\nby the agent\nline 6\n"));
    assert_eq!(read(&stage, "new.txt"), "new\n");
}

#[test]
fn comments_start_a_run_on_the_same_change_and_files_can_be_left_out() {
    let stage = shop(|request| if request.last_user().contains("Add more") { "touch more.txt" } else { EDIT }.into());
    let run = isolated(&stage, &flow("start A stop"));
    let service = stage.service();
    let handle = &service.handle;
    let second = follow_up(handle, &run, FollowUpRequest::Comments("Add more.".into()));
    assert!(handle.propose_commit_message(second.clone()).wait().unwrap().starts_with("Go\n\nResult"));
    let accept = Accept { left_out: vec!["new.txt".into()], ..Accept::default() };
    let done = ChangeOutcome::Done { paths: vec!["more.txt".into(), "shop.py".into()], commit: None };
    assert_eq!(handle.accept_change(second.clone(), accept).wait().unwrap(), done);

    fs::write(stage.project.join("new.txt"), "new\n").unwrap();
    assert!(handle.discard_change(second).wait().unwrap().is_done());
    assert_eq!(read(&stage, "new.txt"), "new\n", "a discard takes out only what was accepted");
}

#[test]
fn the_checks_run_on_the_combination_first() {
    let stage = shop(|_| "echo 'grep \"line 9\" shop.py' > use.sh".to_owned());
    let run = isolated(&stage, &flow("start A check:pass stop").node("check", json!({"command": "sh use.sh"})));
    edit_line(&stage, 9);
    assert!(stage.cli(&["accept", &run]).exits(3).err.contains("sh use.sh"));
    assert_eq!((read(&stage, "use.sh"), record(&stage, &run).change_state()), (String::new(), ChangeState::Open));
    assert_eq!(files(&stage, &run).copy_folders(&run).unwrap(), []);
    stage.cli(&["accept", &run, "--no-checks"]).exits(0);
    assert!(read(&stage, "use.sh").contains("line 9"));
}

#[test]
fn hooks_run_in_a_copy_before_a_commit_or_a_branch() {
    let stage = shop(|_| EDIT.to_owned());
    make_repository(&stage);
    fs::write(stage.project.join("mine.txt"), "mine\n").unwrap();
    let run = isolated(&stage, &flow("start A stop"));
    let leak = stage.project.join("leak");
    install_hook(&stage, "pre-commit", &format!("touch '{}'; git diff --cached; exit 1", leak.display()));
    let refused = stage.cli(&["accept", &run, "--commit"]).exits(3);
    assert!(refused.out.contains("+by the agent") && refused.err.contains("pre-commit"), "{refused:?}");
    assert_eq!(git(&stage, &["status", "--porcelain"]), "?? mine.txt\n");

    install_hook(&stage, "pre-commit", "true");
    install_hook(&stage, "commit-msg", "printf '\\nSeen: yes\\n' >> \"$1\"");
    stage.cli(&["accept", &run, "--branch", "shop", "--message", "Mend the shop"]).exits(0);
    assert_eq!(git(&stage, &["log", "-1", "--format=%B", "shop"]).trim(), "Mend the shop\n\nSeen: yes");
    assert_eq!(read(&stage, "new.txt"), "");
    for _ in 0..2 {
        stage.cli(&["accept", &run, "--commit"]).exits(0);
    }
    assert_eq!(git(&stage, &["log", "--format=%s"]), "Go\nFirst\n");
    assert_eq!(git(&stage, &["status", "--porcelain"]), "?? mine.txt\n");
}

/// Leaves the change of [`edited`] as a kill after its first file would.
fn cut_off_accept(stage: &Stage, run: &str) {
    let files = files(stage, run);
    let mut cut_off = record(stage, run);
    let plan = files.plan_apply(run, cut_off.files.as_ref().unwrap()).unwrap();
    cut_off.in_folder = InFolder::Moving(Box::new(Change::new(&plan.before, &plan.after)));
    store(stage).write(|writer| writer.put_run(&cut_off)).unwrap();
    std::panic::catch_unwind(|| files.apply_with_progress(&plan, |_| panic!("killed"))).unwrap_err();
    assert!(read(stage, "new.txt") == "new\n" && !read(stage, "shop.py").contains("agent"));
}

#[test]
fn deleting_a_run_leaves_no_half_of_its_change() {
    let (stage, run) = edited();
    cut_off_accept(&stage, &run);
    stage.cli(&["delete", &run]).exits(0);
    assert!(read(&stage, "shop.py").contains("by the agent"));
}

#[test]
fn an_accept_that_was_cut_off_is_completed_or_taken_back() {
    let (stage, run) = edited();
    for (command, expected) in [("discard", ""), ("accept", "new\n")] {
        cut_off_accept(&stage, &run);
        let said = stage.cli(&[command, &run]).exits(0).out;
        assert!(command == "discard" || said.contains("2 files"), "{said}");
        assert_eq!(read(&stage, "new.txt"), expected);
        assert_eq!(read(&stage, "shop.py").contains("agent"), command == "accept");
    }
    stage.cli(&["discard", &run]).exits(0);
    assert!(read(&stage, "new.txt").is_empty() && !read(&stage, "shop.py").contains("agent"));
}

#[test]
fn a_rewind_in_place_restores_the_files_and_can_be_undone() {
    let stage = shop(|request| format!("echo {}{} >> log.txt", request.agent(), request.number));
    let first = id_of(begin(&stage, &flow("start A B stop"), &[]).finish());
    edit_line(&stage, 15);
    let rewound = stage.cli(&["rewind", &first, "--turn", "2", "--json"]);
    assert!(rewound.err.contains("Restoring log.txt"), "{rewound:?}");
    let second = id_of(rewound);
    assert_eq!(read(&stage, "log.txt"), "A0\nB4\n");

    stage.cli(&["discard", &second]).exits(0);
    stage.cli(&["accept", &first]).exits(0);
    assert_eq!(read(&stage, "log.txt"), "A0\nB2\n");
    assert!(read(&stage, "shop.py").contains("by the user"));
}

#[test]
fn one_turn_is_undone_and_redone_until_its_checkpoints_expire() {
    let stage = shop(|_| "true".to_owned());
    let service = stage.service();
    let handle = &service.handle;
    let project: ProjectId =
        handle.open_project(stage.project.clone(), Some(Default::default())).wait().unwrap().unwrap();
    let files = open_file_store(&stage.dir.join("data"), &project, &stage.project).unwrap();
    let before = files.first_checkpoint("message-0").unwrap();
    edit_line(&stage, 5);
    let change = Change::new(&before, &files.checkpoint("message-0", &before).unwrap());
    edit_line(&stage, 15);
    for (change, edits) in [(change.clone(), 1), (change.reversed(), 2)] {
        assert!(handle.undo_change(project.clone(), change).wait().unwrap().is_done());
        assert_eq!(read(&stage, "shop.py").matches("by the user").count(), edits);
    }

    for number in 1..=200 {
        files.first_checkpoint(&format!("message-{number}")).unwrap();
    }
    handle.free_space(project.clone()).wait().unwrap();
    assert_eq!(handle.undo_change(project, change).wait().unwrap_err().key, "decide-expired");
}

#[test]
fn deleting_a_run_or_its_project_frees_the_space() {
    let stage = shop(|_| "head -c 300000 /dev/urandom > large.bin".to_owned());
    let run = isolated(&stage, &flow("start A stop"));
    let project = record(&stage, &run).owner().unwrap().clone();
    let service = stage.service();
    let space = || service.handle.space_in_use(project.clone()).wait().unwrap();
    assert!(space().checkpoints > 300_000 && space().copies > 300_000);
    stage.cli(&["delete", &run]).exits(0);
    assert!(space().checkpoints < 30_000 && space().copies < 30_000, "{:?}", space());
    service.handle.forget_project(project.clone()).wait().unwrap();
    assert!(!files_folder(&stage.dir.join("data"), &project).exists());
}

#[test]
fn git_neither_commits_the_prompts_nor_cleans_them_away() {
    let stage = shop(|_| "true".to_owned());
    make_repository(&stage);
    let file = stage.file(&flow("start A stop").agent("A", json!({"prompt": "You are A. Be brief."})));
    stage.start_here(&["import", &file, "--write", "project"]).finish().exits(0);
    let prompts = || git(&stage, &["ls-files", "--others", "--ignored", "--exclude-standard", "*.md"]);
    stage.start_here(&["run", "--input", "Go."]).finish().exits(0);
    let before = prompts();
    assert!(before.contains("Instructions.md") && git(&stage, &["status", "--porcelain"]).is_empty(), "{before}");
    git(&stage, &["clean", "-fdxq"]);
    stage.start_here(&["run", "--input", "Go."]).finish().exits(0);
    assert_eq!(prompts(), before);
}

/// Both runs rewrite line 5 and add the same file. The first also rewrites line 10, and the second line 18.
fn sharing_an_edit() -> Stage {
    shop(|request| format!("{EDIT}; sed -i 's/^line 1{}$/by {}/' shop.py", request.number * 4, request.agent()))
}

#[test]
fn an_edit_stays_until_the_last_run_that_holds_it_is_discarded() {
    let stage = sharing_an_edit();
    let original = read(&stage, "shop.py");
    let first = isolated(&stage, &flow("start A stop"));
    let second = isolated(&stage, &flow("start B stop"));
    for run in [&first, &second] {
        stage.cli(&["accept", run]).exits(0);
    }
    let shared = original.replace("line 5\n", "by the agent\n");
    assert!(stage.cli(&["discard", &first]).exits(0).err.contains(&second));
    assert_eq!(read(&stage, "shop.py"), shared.replace("line 18\n", "by B\n"));
    assert_eq!(read(&stage, "new.txt"), "new\n");

    stage.cli(&["accept", &first]).exits(0);
    fs::remove_file(stage.project.join("new.txt")).unwrap();
    stage.cli(&["discard", &second]).exits(0);
    assert_eq!(read(&stage, "shop.py"), shared.replace("line 10\n", "by A\n"));
    assert_eq!(read(&stage, "new.txt"), "", "what the user has removed does not come back");
    assert!(!stage.cli(&["discard", &first]).exits(0).err.contains(&second));
    assert_eq!(read(&stage, "shop.py"), original);
}

#[test]
fn a_rewind_keeps_the_edits_that_an_accepted_run_holds_too() {
    let stage = sharing_an_edit();
    let original = read(&stage, "shop.py");
    let accepted = isolated(&stage, &flow("start A stop"));
    let in_place = id_of(begin(&stage, &flow("start B stop"), &[]).finish());
    stage.cli(&["accept", &accepted]).exits(0);
    let rewound = stage.cli(&["rewind", &in_place, "--turn", "1", "--json"]);
    assert!(rewound.err.contains(&accepted), "{rewound:?}");
    assert_eq!(record(&stage, &id_of(rewound)).change_state(), ChangeState::None, "it found its edits there");
    stage.cli(&["discard", &accepted]).exits(0);
    assert_eq!(read(&stage, "shop.py"), original);
}

#[test]
fn a_change_whose_discard_was_cut_off_does_not_count_as_accepted() {
    let (stage, run) = edited();
    stage.cli(&["accept", &run]).exits(0);
    let mut cut_off = record(&stage, &run);
    cut_off.in_folder = InFolder::Moving(Box::new(cut_off.part_in_folder().unwrap().clone()));
    store(&stage).write(|writer| writer.put_run(&cut_off)).unwrap();
    assert_eq!(stage.start_here(&["runs", "--json"]).finish().json()[0]["change"], "open");
    stage.cli(&["accept", &run]).exits(0);
    assert_eq!(record(&stage, &run).change_state(), ChangeState::Accepted);
}

#[test]
fn a_discard_keeps_what_the_user_wrote_between_two_turns_and_not_what_a_check_reformatted() {
    let stage =
        shop(|request| format!("sed -i '5s/$/ {0}/; 10s/$/ {0}/' shop.py; echo {0} >> new.txt", request.agent()));
    let original = read(&stage, "shop.py");
    let workflow = flow("start A check:pass ask B stop").node("ask", json!({"question": "Go on?"}));
    let workflow = workflow.node("check", json!({"command": "sed -i s/A/a/ new.txt"}));
    let paused = begin(&stage, &workflow, &[]).finish().exits(3);
    let run = paused.events("run_started")[0]["run"].as_str().unwrap().to_owned();
    // For two seconds, a run takes its last checkpoint for current.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    let edit = |text: &str, line: &str| text.replace(line, "by the user\n").replace("line 20\n", "mine too\n");
    fs::write(stage.project.join("shop.py"), edit(&read(&stage, "shop.py"), "line 5 A\n")).unwrap();
    stage.resume(&["--answer", "Yes."]).exits(0);
    stage.cli(&["discard", &run]).exits(0);
    assert_eq!(read(&stage, "shop.py"), edit(&original, "line 5\n"));
    assert!(!stage.project.join("new.txt").exists());
}

#[test]
fn the_data_folder_and_codexs_home_are_no_part_of_a_project_that_holds_them() {
    let mut stage = shop(|request| format!("touch {}.txt; find . -name '*.redb' -o -name '*.jsonl'", request.agent()));
    fs::rename(stage.dir.join("codex"), stage.project.join("home")).unwrap();
    stage.set("CODEX_HOME", stage.project.join("home"));
    stage.set("CODEX_ORCHESTRATOR_HOME", stage.project.join("data"));
    let in_place = id_of(begin(&stage, &flow("start A stop"), &[]).finish());
    let listed = json!({"files": [{"path": "A.txt", "change": "added"}]});
    assert_eq!(stage.cli(&["diff", &in_place, "--json"]).exits(0).json(), listed);
    isolated(&stage, &flow("start B stop"));
    let in_copy = stage.model.requests().last().unwrap().tool_result().unwrap();
    assert!(!in_copy.contains(".redb") && !in_copy.contains(".jsonl"), "{in_copy}");
}

#[test]
fn an_isolated_run_and_its_rewind_have_the_task_that_was_given() {
    let stage = shop(|_| "true".to_owned());
    let run = isolated(&stage, &flow("start A stop").node("start", json!({"text": "The usual task."})));
    let rewound = id_of(stage.cli(&["rewind", &run, "--turn", "1", "--json"]));
    assert_eq!([record(&stage, &run).task, record(&stage, &rewound).task], ["Go.", "Go."]);
}

#[test]
fn a_rewound_run_answers_to_the_checks_that_lie_before_its_first_turn() {
    let stage = shop(|request| match request.number {
        0 => "echo 'grep \"line 9\" shop.py' > use.sh".to_owned(),
        6 => "echo false > use.sh".to_owned(),
        _ => "true".to_owned(),
    });
    let run = isolated(&stage, &flow("start A check:pass B stop").node("check", json!({"command": "sh use.sh"})));
    let rewound = id_of(stage.cli(&["rewind", &run, "--turn", "2", "--json"]));
    edit_line(&stage, 9);
    assert!(stage.cli(&["accept", &rewound]).exits(3).err.contains("sh use.sh"));
    let broken = stage.cli(&["rewind", &rewound, "--turn", "1", "--json"]).exits(3);
    assert_eq!(broken.events("needs_you")[0]["cause"], "recheck_failed");
}

#[test]
fn the_work_of_a_turn_that_a_kill_cut_off_can_be_accepted_after_a_stop() {
    let never = Gate::default();
    let stage = Stage::new(move |request| match request.after_tool() {
        true => Reply::from("Done.").after(&never),
        false => Reply::shell("echo new > new.txt"),
    });
    let running = begin(&stage, &flow("start A stop"), &["--isolate"]);
    stage.await_requests(2);
    drop(running);
    stage.start_here(&["stop"]).finish().exits(0);
    let runs = stage.start_here(&["runs", "--json"]).finish().json();
    stage.cli(&["accept", runs[0]["id"].as_str().unwrap()]).exits(0);
    assert_eq!(read(&stage, "new.txt"), "new\n");
    assert_eq!(stage.model.count(), 2);
}

#[test]
fn control_characters_in_an_answer_stay_out_of_the_commit() {
    let stage = Stage::new(|request| match request.after_tool() {
        true => Reply::from("One\0\r\n\u{1b}two"),
        false => Reply::shell("touch new.txt"),
    });
    fs::write(stage.project.join("old.txt"), "").unwrap();
    make_repository(&stage);
    let run = isolated(&stage, &flow("start A stop"));
    stage.cli(&["accept", &run, "--commit"]).exits(0);
    assert_eq!(git(&stage, &["log", "-1", "--format=%B"]).trim(), "Go\n\nOne\ntwo");
}

#[test]
fn source_that_an_ignore_rule_hides_is_named_and_its_check_does_not_count() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::add_file("src/lib/tax.sh", "true"),
        1 => Reply::add_file("main.sh", ". src/lib/tax.sh"),
        3 => Reply::shell("touch lib.log"),
        _ => Reply::from("Done."),
    });
    fs::write(stage.project.join(".gitignore"), "lib/\n*.log\n").unwrap();
    let run = isolated(&stage, &flow("start A B check:pass stop").node("check", json!({"command": "sh main.sh"})));
    let refused = stage.cli(&["accept", &run]).exits(3).err;
    assert!(refused.contains("src/lib/tax.sh is not part") && !refused.contains("lib.log"), "{refused}");
    assert_eq!(read(&stage, "main.sh"), "");
}

#[test]
fn an_item_whose_work_the_folder_has_already_does_not_claim_the_users_files() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| match request.number {
        0 => Reply::from(r#"["one"]"#),
        1 => Reply::shell("echo new > new.txt"),
        _ => Reply::from("Done.").after(&held),
    });
    let running = begin(&stage, &flow("start Planner each Builder join stop").node("each", json!({})), &[]);
    stage.await_requests(3);
    fs::write(stage.project.join("new.txt"), "new\n").unwrap();
    fs::write(stage.project.join("mine.txt"), "mine\n").unwrap();
    gate.open();
    let run = id_of(running.finish());
    stage.cli(&["discard", &run]).exits(0);
    assert_eq!(read(&stage, "mine.txt"), "mine\n");
}
