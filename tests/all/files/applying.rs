//! Writing a change to the user's folder.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use codex_orchestrator::base::{Lang, Msg};
use codex_orchestrator::files::{Error, RecoveryOutcome};
use codex_orchestrator::i18n::text_in;

use super::*;

#[test]
fn accepting_and_taking_back_keep_the_users_work() {
    let project = Project::with_git();
    let change = project.change(EDIT);
    project.shell("sed -i 's/^line 25$/by the user/' shop.py; chmod 600 shop.py");
    let before = contents(&project.folder);
    let git_before = contents(&project.folder.join(".git"));
    project.accept(&change).unwrap();
    assert_eq!(read(&project.folder, "shop.py"), lines(&[(5, "by the agent"), (25, "by the user")]));
    let status = " D gone.txt\n M notes.txt\n M shop.py\nA  staged.txt\n?? new/\n?? untracked.txt\n";
    assert_eq!(project.shell("git status --porcelain"), status);
    assert!(project.store.plan_apply(RUN, &change).unwrap().paths().is_empty());

    project.accept(&change.reversed()).unwrap();
    assert_eq!(contents(&project.folder), before);
    assert!(!project.folder.join("new").exists());
    assert_eq!(contents(&project.folder.join(".git")), git_before);
}

#[test]
fn files_and_folders_can_change_places() {
    let project = Project::made_by("mkdir -p folder/deep; echo a > folder/deep/a", "");
    let change = project.change("rm -r folder gone.txt; echo file > folder; mkdir gone.txt; ln -s .. gone.txt/link");
    project.accept(&change).unwrap();
    assert_eq!(project.store.checkpoint(RUN, &change.from).unwrap().tree, change.to.tree);
    project.accept(&change.reversed()).unwrap();
    assert_eq!(project.store.checkpoint(RUN, &change.from).unwrap().tree, change.from.tree);
}

#[test]
fn a_conflict_changes_nothing() {
    let project = Project::with_git();
    let change = project.change(EDIT);
    project.shell("sed -i 's/^line 5$/by the user/' shop.py");
    let before = contents(&project.folder);
    assert_fails!(project.accept(&change), Error::Conflict(paths) if paths == &["shop.py"]);
    assert_eq!(contents(&project.folder), before);
}

#[test]
fn an_ignored_file_or_a_link_in_the_way_is_a_conflict() {
    let project = Project::without_git();
    let change = project.change("mkdir new; echo a > new/a; echo agent > secret");
    project.shell("printf 'new\\nsecret\\n' >> .gitignore; mkdir ../outside; ln -s ../outside new; echo user > secret");
    assert_fails!(project.accept(&change), Error::Conflict(paths) if paths.contains(&"new".into()) && paths.contains(&"secret".into()));
    assert_eq!(project.shell("ls ../outside; cat secret"), "user\n");
}

#[test]
fn a_link_made_after_the_plan_is_not_followed() {
    let project = Project::without_git();
    let plan = project.store.plan_apply(RUN, &project.change(EDIT)).unwrap();
    project.shell("mkdir ../outside; ln -s ../outside new");
    let before = contents(&project.folder);
    assert_fails!(project.store.apply(&plan), Error::TakenBack(cause) if matches!(**cause, Error::UnsafePath(_)));
    assert_eq!(project.shell("ls ../outside"), "");
    assert_eq!(contents(&project.folder), before);
}

#[test]
fn the_combination_can_be_checked_in_a_copy_first() {
    let project = Project::with_git();
    let change = project.change("echo 'cat gone.txt' > use.sh");
    project.shell("rm gone.txt");
    let plan = project.store.plan_apply(RUN, &change).unwrap();
    let copy = project.store.take_copy(RUN, "accept", &plan.after).unwrap();
    assert_eq!(shell(copy.folder(), "sh use.sh || echo broken"), "broken\n");
    assert!(!project.folder.join("use.sh").exists());
    project.shell("echo typed meanwhile > use.sh");
    assert_fails!(project.store.apply(&plan), Error::FolderChanged(path) if path == "use.sh");
}

#[test]
fn a_file_that_cannot_be_written_takes_all_back() {
    let project = Project::made_by("mkdir z; echo a > z/a; echo ignored > z/b.log", "");
    let change = project.change(&format!("{EDIT}; rm -r z; echo file > z"));
    let before = contents(&project.folder);
    assert_fails!(project.accept(&change), Error::TakenBack(cause) if matches!(**cause, Error::Io { .. }));
    assert_eq!(contents(&project.folder), before);
    assert_eq!(project.store.recover().unwrap(), None);
}

/// Leaves the folder and the store as a kill after at least that many files would.
pub(super) fn die_while_applying(project: &Project, change: &Change, files: usize) {
    let plan = project.store.plan_apply(RUN, change).unwrap();
    let die = |done| {
        if done >= files {
            resume_unwind(Box::new(()));
        }
    };
    catch_unwind(AssertUnwindSafe(|| project.store.apply_with_progress(&plan, die))).unwrap_err();
}

#[test]
fn a_change_that_was_cut_off_is_completed() {
    let edit = format!("{EDIT}; rm notes.txt; mkdir notes.txt; echo x > notes.txt/x");
    for files in 1..=5 {
        let project = Project::without_git();
        let change = project.change(&edit);
        die_while_applying(&project, &change, files);
        assert_fails!(project.accept(&change), Error::Interrupted);
        let recovery = project.store.recover().unwrap().unwrap();
        assert_eq!((recovery.owner.as_str(), recovery.outcome), (RUN, RecoveryOutcome::Completed));
        assert_eq!(project.store.checkpoint(RUN, &change.from).unwrap().tree, change.to.tree);
        assert_eq!(project.shell("find . -name '*.tmp*'"), "");
    }
}

#[test]
fn files_that_are_replaced_together_are_taken_back_together() {
    let edit = "echo new > first.txt; for number in $(seq 40); do echo changed > many/$number; done";
    let project = Project::made_by("mkdir many; for number in $(seq 40); do echo $number > many/$number; done", "");
    let plan = project.store.plan_apply(RUN, &project.change(edit)).unwrap();
    let before = contents(&project.folder);
    let type_meanwhile = |_| drop(project.shell("echo typed > many/30"));
    assert_fails!(project.store.apply_with_progress(&plan, type_meanwhile), Error::TakenBack(_));
    assert_eq!(project.shell("cat many/30; echo 30 > many/30"), "typed\n");
    assert_eq!(contents(&project.folder), before);
}

#[test]
fn a_change_that_was_cut_off_is_taken_back_if_the_user_has_edited_since() {
    let project = Project::without_git();
    let change = project.change(EDIT);
    die_while_applying(&project, &change, 2);
    project.shell("echo typed >> shop.py");
    project.store.release(RUN).unwrap();
    project.store.remove_unused_checkpoints().unwrap();
    assert_eq!(project.store.recover().unwrap().unwrap().outcome, RecoveryOutcome::TakenBack);
    assert_eq!(project.shell("ls; tail -1 shop.py; cat gone.txt"), "gone.txt\nnotes.txt\nshop.py\ntyped\nold\n");
}

#[test]
fn an_error_names_the_first_files_and_counts_the_rest() {
    let conflict = Msg::from(Error::Conflict((1..=11).map(|number| format!("f{number}")).collect()));
    assert!(text_in(Lang::En, &conflict).ends_with("f9, f10 and 1 more"));
    assert!(text_in(Lang::De, &conflict).ends_with("f9, f10 und eine weitere"));
}
