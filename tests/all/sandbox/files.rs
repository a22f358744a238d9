//! What commands can read and write, and which instructions agents get.

use std::fs;

use serde_json::json;

use super::{each_succeeds, last_output, probe, stage};
use crate::lab::lived_in::{SECRET, put};
use crate::lab::{Reply, Stage, flow};

#[test]
fn the_users_bans_and_separate_folders_are_taken_over() {
    let mut stage = stage();
    let home = stage.live_in();
    put(stage.project.join("keys.env"), SECRET);
    put(stage.project.join("README"), "Shop");
    let outside = tempfile::tempdir_in("/tmp").unwrap();
    let allowed = ["touch here", "touch ~/shared/new", "touch $TMPDIR/new", "cat ../README"];
    let in_tmp = format!("touch {}/new", outside.path().display());
    let diary = format!("cat {}", home.diary.display());
    let refused = [&diary, "cat ../keys.env", "touch ../new", "touch ~/new", &in_tmp, "cat ~/data/*.redb"];
    let script = each_succeeds(&[&allowed[..], &refused].concat());
    assert_eq!(probe(&stage, &script, &[]), ["YYYYNNNNNN"; 2]);
    assert!(home.shared.join("new").exists());
    assert_eq!(fs::read_to_string(home.hook_log).unwrap(), "heard\n");
    assert_eq!(home.local_model.count(), 0);
}

#[test]
fn the_users_bans_follow_the_files_into_a_working_copy() {
    let stage = stage();
    let by_path = json!(stage.project.join("salaries.csv"));
    let config = stage.dir.join("codex/config.toml");
    let bans = format!(
        "default_permissions = 'mine'
        permissions.mine.extends = ':workspace'
        permissions.mine.filesystem = {{ {by_path} = 'deny', ':workspace_roots' = {{ '*.env' = 'deny' }} }}\n"
    );
    fs::write(&config, bans + &fs::read_to_string(&config).unwrap()).unwrap();
    for name in ["README", "salaries.csv", "keys.env"] {
        put(stage.project.join(name), SECRET);
    }
    let script = each_succeeds(&["cat ../README", "cat ../salaries.csv", "cat ../keys.env"]);
    assert_eq!(probe(&stage, &script, &["--isolate"]), ["YNN"; 2]);
}

#[test]
fn a_saved_rule_lets_nobody_out_and_a_manager_writes_nowhere() {
    let mut stage = Stage::new(|request| match request.after_tool() {
        true => Reply::from("Done."),
        false => Reply::shell(&format!("touch {0} ../{0} ../../shared/{0}", request.agent())),
    });
    let home = stage.live_in();
    stage.run(&flow("start Boss A stop").agent("Boss", json!({"manager": true}))).exits(0);
    let made = |name: &str| {
        [stage.project.join("workspace"), stage.project.clone(), home.shared.clone()].map(|at| at.join(name).exists())
    };
    assert_eq!(made("Boss"), [false; 3]);
    assert_eq!(made("A"), [true, false, true]);
}

#[test]
fn a_profile_that_lists_what_can_be_read_is_kept_to() {
    let stage = stage();
    put(stage.dir.join("notes.txt"), SECRET);
    let codex = json!(crate::lab::codex::packages(&crate::lab::codex::version()));
    stage.configure(&format!(
        "default_permissions = 'few'
        permissions.few.filesystem = {{ ':minimal' = 'read', '~/probe.sh' = 'read', {codex} = 'read' }}"
    ));
    assert_eq!(probe(&stage, &each_succeeds(&["touch here", "cat ~/notes.txt"]), &[]), ["YN"; 2]);
}

#[test]
fn a_project_around_or_inside_the_data_folder_leaves_the_data_hidden() {
    let script = each_succeeds(&["touch here", "cat ~/data/*.redb", "touch ~/codex/config.toml"]);
    let mut around = stage();
    around.project = around.dir.clone();
    assert_eq!(probe(&around, &script, &["--write", "project"]), ["YNN"; 2]);

    let mut inside = stage();
    inside.project = inside.dir.join("data/demo/en");
    put(inside.project.join("README"), "Shop");
    assert_eq!(probe(&inside, &format!("{script}cat ../README"), &[]), ["YNNShop"; 2]);
    inside.run(&flow("start Boss stop").agent("Boss", json!({"manager": true}))).exits(0);
    assert_eq!(last_output(&inside), "NNNShop");
}

#[test]
fn a_projects_path_may_have_brackets() {
    let mut stage = stage();
    stage.live_in();
    stage.project = stage.dir.join("[old] shop");
    put(stage.project.join("keys.env"), SECRET);
    assert_eq!(probe(&stage, &each_succeeds(&["touch here", "cat ../keys.env"]), &[]), ["YN"; 2]);
}

#[test]
fn the_data_folders_path_may_have_brackets() {
    let mut stage = stage();
    stage.set("CODEX_ORCHESTRATOR_HOME", stage.dir.join("[my] data"));
    let script = each_succeeds(&["touch here", "cat ~/'[my] data/store.redb'", "touch ~/'[my] data/new'"]);
    assert_eq!(probe(&stage, &script, &[]), ["YNN"; 2]);
    assert_eq!(probe(&stage, &script, &["--isolate"]), ["YNN"; 2]);
    assert!(stage.dir.join("[my] data/store.redb").exists());
}

#[test]
fn another_client_can_open_a_chat_that_was_cut_off_under_our_profile() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("true").delayed(300),
        1 => Reply::shell("touch inside; cat ~/data/*.redb >/dev/null && touch leaked"),
        _ => Reply::from("Never sent.").after(&Default::default()),
    });
    let running = stage.begin(&flow("start A stop"), "Go.");
    stage.await_requests(3);
    drop(running);
    let workspace = stage.project.join("workspace");
    assert!(workspace.join("inside").exists() && !workspace.join("leaked").exists());
    let chat = stage.model.requests()[0].chat().into();
    let mut other = stage.other_client();
    crate::lab::wait_for("the chat", || other.take(&chat));
}

#[test]
fn the_projects_instructions_reach_each_agent_once_and_make_no_folder_trusted() {
    let mut stage = Stage::quiet();
    let config = fs::read(stage.dir.join("codex/config.toml")).unwrap();
    put(stage.project.join("AGENTS.md"), "Indent with tabs.");
    let file = stage.file(&flow("start Boss A stop").agent("Boss", json!({"manager": true})));
    let copies = |stage: &Stage, scope| {
        stage.start_here(&["run", &file, "--write", scope, "--input", "Go."]).finish().exits(0);
        let requests = stage.model.take_requests();
        Vec::from_iter(requests.iter().map(|request| request.everything().matches("Indent with tabs.").count()))
    };
    assert_eq!(copies(&stage, "workspace"), [1, 1]);
    super::git::git(&stage.project, "init");
    assert_eq!(copies(&stage, "workspace"), [1, 1]);
    assert_eq!(copies(&stage, "project"), [1, 1]);
    stage.project.push("workspace");
    assert_eq!(copies(&stage, "project"), [1, 1]);
    assert_eq!(fs::read(stage.dir.join("codex/config.toml")).unwrap(), config);
}

#[test]
fn a_long_handoff_can_be_read_by_its_own_run_alone_and_changed_by_none() {
    let stage = stage();
    let script = "cd ~/data/runs && for file in */handoffs/*; do tail -n 1 $file; rm $file 2>/dev/null; done; ls */handoffs | wc -l";
    put(stage.dir.join("probe.sh"), script);
    for is_manager in [false, true] {
        let flow = flow("start A stop").agent("A", json!({"manager": is_manager}));
        stage.begin(&flow, &"A long line.\n".repeat(6000)).finish().exits(0);
        assert_eq!(last_output(&stage), "A long line.\n1");
    }
    assert_eq!(fs::read_dir(stage.dir.join("data/runs")).unwrap().count(), 2);
}
