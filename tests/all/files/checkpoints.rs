//! What a checkpoint holds, what it leaves out, and how long the store keeps it.

use std::thread;
use std::time::Duration;

use codex_orchestrator::files::{Checkpoint, Error, LeftOutReason, NameRules, SizeLimits, is_safe_path};

use super::*;

#[test]
fn a_checkpoint_has_exact_bytes_modes_and_links() {
    let project = Project::with_git();
    project.shell(
        r"git config core.autocrlf true; echo '* text=auto' > .gitattributes; printf 'a\r\nb\n\0\377' > mixed;
          printf 'a\r\n' > crlf.txt; echo run > tool; chmod +x tool; ln -s nowhere link; ln -s .. up; echo x > 'a\b: c';
          git init -q lib; echo inner > lib/x.txt; mkdir .codex-orchestrator; echo ours > .codex-orchestrator/prompt",
    );
    let checkpoint = project.store.first_checkpoint(RUN).unwrap();
    let stored: Checkpoint = serde_json::from_str(&serde_json::to_string(&checkpoint).unwrap()).unwrap();
    let copy = project.store.take_copy(RUN, "", &stored).unwrap();
    project.shell("rm -r .codex-orchestrator");
    assert_eq!(contents(copy.folder()), contents(&project.folder));
    assert!(!copy.folder().join("lib/.git").exists());
}

#[test]
fn an_edit_of_the_same_size_with_its_time_restored_is_seen() {
    let project = Project::without_git();
    // Files newer than a tick of the clock are not cached at all.
    thread::sleep(Duration::from_millis(50));
    let change = project.change_in_place("cp -p gone.txt ../time; echo new > gone.txt; touch -r ../time gone.txt");
    assert_eq!(project.paths(&change), ["gone.txt"]);
}

#[test]
fn what_was_ignored_at_the_start_stays_so_and_what_counted_still_counts() {
    let project = Project::without_git();
    let change = project.change_in_place(
        "printf 'shop.py\\ncache/\\n' > .gitignore; echo more >> shop.py; mkdir build cache; touch build/a cache/b c.log",
    );
    assert_eq!(project.paths(&change), [".gitignore", "shop.py"]);
}

#[test]
fn tracked_files_count_in_spite_of_ignore_rules() {
    let project = Project::with_git();
    project.shell("mkdir build; echo a > build/kept; git add -f build/kept; echo private > .git/info/exclude");
    project.shell("git init -q lib; cd lib; echo a > kept.log; git add kept.log");
    let change = project.change_in_place("echo b | tee build/kept build/other private lib/kept.log lib/other.log");
    assert_eq!(project.paths(&change), ["build/kept", "lib/kept.log"]);
}

#[test]
fn ignore_rules_mean_what_they_mean_to_git() {
    let rules = [
        "*.{js,map}",
        "{{name}}/",
        r"\{a",
        "b}",
        "[open",
        "[[:digit:]]x",
        "[^a]y",
        r"end\ ",
        "spaces  ",
        r"\#hash",
        "deep/**/z",
        "c**d",
        "crlf\r",
        "all/*",
        "!all/kept",
    ];
    let names = "a.js|a.{js,map}|{{name}}/a|name/a|{a|b}|[open|1x|ax|ay|by|end |end|spaces|#hash|deep/z|deep/a/b/z|\
                 cxd|c/d|crlf|all/a|all/kept";
    let project = Project::made_by(&format!("{INIT}; git add -A; git commit -qm First"), "");
    write(&project.folder, ".git/info/exclude", rules.join("\n"));
    let from = project.store.first_checkpoint(RUN).unwrap();
    for name in names.split('|') {
        write(&project.folder, name, name);
    }
    let change = Change { to: project.store.checkpoint(RUN, &from).unwrap(), from };
    let seen_by_git = project.shell("git ls-files -z --others --exclude-standard");
    assert_eq!(project.paths(&change), Vec::from_iter(seen_by_git.split_terminator('\0')));
}

#[test]
fn a_rule_that_ignores_the_workspace_itself_is_disregarded() {
    let project = Project::made_by("echo workspace/ >> .gitignore", "");
    let change =
        project.change_in_place("mkdir -p workspace sub/workspace; touch workspace/a workspace/b.log sub/workspace/c");
    assert_eq!(project.paths(&change), ["workspace/a"]);
}

#[test]
fn a_changed_included_file_is_named_and_is_no_part_of_the_change() {
    let project = Project::with_git();
    assert!(project.change("true").changed_included_files().is_empty());
    let change = project.change("echo KEY=1 >> .env");
    assert_eq!(change.changed_included_files(), [".env"]);
    assert_eq!(change.from.tree, change.to.tree);
}

#[test]
fn what_is_too_large_is_named_and_never_touched() {
    let mut project = Project::without_git();
    project.store = project.store.with_limits(SizeLimits { file_bytes: 10_000, total_bytes: 100_000 });
    project.shell("head -c 20000 /dev/zero > video; mkdir -p src/data; echo a > src/a; cd src/data; touch $(seq 50)");
    let change = project.change("head -c 20000 /dev/zero > notes.txt; echo small > video; echo b > src/a");
    let left_out = Vec::from_iter(change.from.left_out.iter().map(|(path, reason)| (path.as_str(), *reason)));
    assert_eq!(left_out, [("src/data", LeftOutReason::TotalTooLarge), ("video", LeftOutReason::FileTooLarge)]);
    assert_eq!(change.to.left_out["notes.txt"], LeftOutReason::FileTooLarge);
    project.accept(&change).unwrap();
    assert_eq!(project.shell("cat notes.txt src/a; wc -c < video; ls src/data | wc -l"), "notes\nb\n20000\n50\n");

    let deletion = project.change("rm gone.txt");
    let sheltered = project.store.left_out_folder(RUN).unwrap();
    assert_eq!(shell(&sheltered, "cat */video; wc -c < 1/notes.txt"), "small\n20000\n");
    project.shell("head -c 20000 /dev/zero > gone.txt");
    assert_fails!(project.accept(&deletion), Error::LeftOut(paths) if paths == &["gone.txt"]);
}

#[test]
fn names_that_mean_something_else_are_unsafe() {
    for path in
        ["../a", "/a", "a//b", "a/.git/config", ".GIT/x", ".git. /x", "GIT~1/x", ".g\u{200c}it/x", ".git::$DATA"]
    {
        assert!(!is_safe_path(path, NameRules::Unix), "{path}");
    }
    for path in ["aux.c", "a/NUL", "com1.txt", "a.", "a ", "a:b", "a\\b", "what?"] {
        assert!(is_safe_path(path, NameRules::Unix) && !is_safe_path(path, NameRules::Windows), "{path}");
    }
    for path in [".gitignore", ".github/ä.yml", "console.c", "com10"] {
        assert!(is_safe_path(path, NameRules::Windows), "{path}");
    }
    let project = Project::without_git();
    let change = project.change(r#"mkdir .GIT; touch .GIT/config "$(printf 'bad\377')" good; mkfifo pipe"#);
    assert_eq!(project.paths(&change), ["good"]);
    assert_eq!(Vec::from_iter(change.to.left_out.into_keys()), [".GIT", "bad\u{fffd}"]);
}

#[test]
fn nothing_that_a_repository_names_is_run_and_nothing_of_ours_is_in_it() {
    let project = Project::with_git();
    let trap = format!("touch {}/ran; false", project.around.path().display());
    let settings =
        format!("for key in core.fsmonitor filter.x.smudge diff.x.command; do git config $key '{trap}'; done");
    project.shell(&format!("{settings}; echo '* filter=x diff=x' > .gitattributes"));
    let before = contents(&project.folder.join(".git"));
    let change = project.change(&format!("git init -q lib; cd lib; touch x; {settings}"));
    project.store.patch(&change).unwrap();
    project.store.check_commit(&change).unwrap();
    project.accept(&change).unwrap();
    project.store.first_checkpoint(RUN).unwrap();
    assert_eq!(contents(&project.folder.join(".git")), before);
    project.store.commit(&change, "Add").unwrap();
    assert!(!project.around.path().join("ran").exists());
}

#[test]
fn releasing_an_owner_frees_its_space_and_no_other_owners() {
    let project = Project::without_git();
    let kept = project.store.first_checkpoint("kept").unwrap();
    project.shell("head -c 300000 /dev/urandom > noise");
    project.store.first_checkpoint("dropped/..").unwrap();
    assert!(project.store.space_in_use().unwrap().checkpoints > 300_000);
    project.store.release("dropped/..").unwrap();
    project.store.remove_unused_checkpoints().unwrap();
    assert!(project.store.space_in_use().unwrap().checkpoints < 20_000);
    assert_eq!(project.store.read_file(&kept, "gone.txt").unwrap().unwrap(), b"old\n");
    let again = project.store.first_checkpoint("again").unwrap();
    assert_eq!(project.store.read_file(&again, "noise").unwrap().unwrap().len(), 300_000);
}

#[test]
fn checkpoints_outlive_the_history_that_they_borrowed_from() {
    let script = "head -c 300000 /dev/urandom > noise; git add -A; git commit -qm First; git gc -q; rm noise";
    let project = Project::made_by(&format!("{INIT}; {script}"), "");
    let checkpoint = project.store.first_checkpoint(RUN).unwrap();
    assert!(project.store.space_in_use().unwrap().checkpoints < 20_000);
    project.shell(&format!("rm -rf .git gone.txt; {INIT}; git add -A; git commit -qm Anew; git gc -q"));
    assert!(project.store.space_in_use().unwrap().checkpoints > 300_000);
    project.store.remove_unused_checkpoints().unwrap();
    assert!(project.store.space_in_use().unwrap().checkpoints < 20_000);
    let copy = project.store.take_copy(RUN, "", &checkpoint).unwrap();
    assert_eq!(shell(copy.folder(), "cat gone.txt; git log --format=%s"), "old\nAnew\n");
}

#[test]
fn many_users_of_one_store_lose_nothing_while_it_is_cleaned_up() {
    let project = Project::with_git();
    let work = |owner: String| {
        let store = FileStore::open(&project.around.path().join("store"), &project.folder).unwrap();
        let start = store.first_checkpoint(&owner).unwrap();
        let copy = store.take_copy(&owner, "", &start).unwrap();
        for round in 0..5 {
            write(copy.folder(), "own", format!("{owner} {round}"));
            let checkpoint = copy.checkpoint(&start).unwrap();
            store.remove_unused_checkpoints().unwrap();
            store.remove_unused_copies().unwrap();
            assert_eq!(store.read_file(&checkpoint, "own").unwrap().unwrap(), format!("{owner} {round}").as_bytes());
        }
    };
    thread::scope(|scope| {
        for number in 0..4 {
            scope.spawn(move || work(format!("run {number}")));
        }
    });
}
