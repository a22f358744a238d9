//! Copies and commits in the less usual kinds of repository, and under the settings of Git for Windows.

use std::time::Duration;

use codex_orchestrator::files::Error;

use super::*;
use crate::lab::processes::working_in;
use crate::lab::wait_for;

const FIRST_COMMIT: &str = "git add -A; git commit -qm First";

fn committed_after(script: &str) -> Project {
    Project::made_by(&format!("{INIT}; {script}"), "")
}

fn accept_and_commit(project: &Project, script: &str) {
    let change = project.change(script);
    project.accept(&change).unwrap();
    project.store.commit(&change, "Second").unwrap().unwrap();
}

/// A clone that has checked out `app` and `lib`, and not `other`.
fn sparse_clone(options: &str, path: &str) -> Project {
    let script = format!(
        "{INIT}; for name in app lib other; do mkdir $name; echo $name > $name/file; done; {FIRST_COMMIT}; \
         git config uploadpack.allowFilter true; git clone -q --sparse {options} \"file://$PWD\" clone; cd clone; \
         {INIT} 2>&1; git sparse-checkout set app lib"
    );
    Project::made_by(&script, path)
}

#[test]
fn commits_are_signed_if_the_settings_ask_and_no_program_of_the_repository_runs() {
    let project = Project::with_git();
    project.shell(
        "ssh-keygen -q -t ed25519 -N '' -f ../key; echo \"test@example.com $(cat ../key.pub)\" > ../signers; \
         printf '#!/bin/sh\\ntouch \"$0.ran\"' > ../program; chmod +x ../program; \
         git config gpg.ssh.program \"$PWD/../program\"; git config gpg.ssh.allowedSignersFile ../signers; \
         git config commit.gpgsign true; git config gpg.format ssh; git config user.signingkey \"$PWD/../absent\"",
    );
    let change = project.change(EDIT);
    let state = || project.shell("git rev-parse HEAD; git ls-files --stage");
    let before = state();
    assert_fails!(project.store.commit(&change, "Second"), Error::NotSigned(cause) if cause.contains("absent"));
    assert_eq!(state(), before);

    project.shell("git config user.signingkey \"$PWD/../key\"");
    project.store.branch(&change, "side", "Zwölf").unwrap();
    project.store.commit(&change, "Second").unwrap().unwrap();
    assert!(!project.around.path().join("program.ran").exists());
    let log = "for name in side main; do git -c gpg.ssh.program=ssh-keygen log -1 --format='%G? %an %s' $name; done";
    assert_eq!(project.shell(log), "G Test Zwölf\nG Test Second\n");
}

#[test]
fn a_signing_program_that_takes_too_long_is_ended() {
    let project = Project::with_git();
    // Reading a pipe that nobody writes to takes for ever.
    project.shell(
        "mkfifo ../key; git config commit.gpgsign true; git config gpg.format ssh; \
         git config user.signingkey \"$PWD/../key\"",
    );
    let change = project.change(EDIT);
    let impatient = project.store.clone().with_signing_time(Duration::from_millis(500));
    assert_fails!(impatient.commit(&change, "Second"), Error::NotSigned(_));
    let store = project.around.path().join("store").canonicalize().unwrap();
    wait_for("the signing program to end", || working_in(&store, |_| true).is_empty());
}

#[test]
fn a_repository_with_a_reftable_takes_commits_and_branches() {
    let project = Project::made_by(&format!("git init -qb main --ref-format=reftable; {INIT}; {FIRST_COMMIT}"), "");
    let change = project.change(&format!("test \"$(git log --format='%s %D')\" = 'First HEAD -> main'; {EDIT}"));
    project.store.branch(&change, "side", "Side").unwrap();
    project.accept(&change).unwrap();
    project.store.commit(&change, "Second").unwrap().unwrap();
    let seen = project.shell("git fsck --no-dangling; git status -s; git show -s --format=%s main side");
    assert_eq!(seen, "Second\nSide\n");
}

#[test]
fn a_locked_branch_leaves_the_index_as_it_was_and_a_detached_head_moves() {
    let project = Project::with_git();
    let change = project.change(EDIT);
    let before = project.shell("touch .git/refs/heads/main.lock; git ls-files --stage");
    assert_fails!(project.store.commit(&change, "Second"), Error::RepositoryBusy);
    assert_eq!(project.shell("git ls-files --stage"), before);
    project.shell("git checkout -q --detach");
    project.store.commit(&change, "Second").unwrap().unwrap();
    assert_eq!(project.shell("git show -s --format=%s HEAD main"), "Second\nFirst\n");
}

#[test]
fn a_repository_that_takes_no_commit_says_why() {
    let project = Project::made_by(&format!("git init -qb main --object-format=sha256; {INIT}; {FIRST_COMMIT}"), "");
    let change = project.change(EDIT);
    assert_fails!(project.store.check_commit(&change), Error::Sha256Repository);
    project.accept(&change).unwrap();

    let project = committed_after(&format!("{FIRST_COMMIT}; git update-index --split-index"));
    let change = project.change(EDIT);
    assert_fails!(project.store.check_commit(&change), Error::UnreadableIndex(_));
    project.accept(&change).unwrap();
    project.shell("git update-index --no-split-index");
    project.store.commit(&change, "Second").unwrap().unwrap();
}

#[test]
fn a_repository_with_a_split_or_sparse_index_takes_a_branch() {
    for setting in ["update-index --split-index", "sparse-checkout set --sparse-index"] {
        let project = committed_after(&format!(
            "mkdir other; echo o > other/o; echo '* text' > .gitattributes; {FIRST_COMMIT}; git {setting}"
        ));
        let change = project.change(r"printf 'new\r\n' > new.txt");
        assert_fails!(project.store.check_commit(&change), Error::UnreadableIndex(_));
        assert!(project.store.uncommitted().unwrap().is_none());
        project.store.branch(&change, "side", "Side").unwrap();
        assert_eq!(project.shell("git diff --name-only main side; git show side:new.txt"), "new.txt\nnew\n");
    }
}

#[test]
fn a_commit_leaves_no_outdated_cache_in_the_index() {
    // A file monitor that reports no change, so that Git relies wholly on what the index says.
    let monitor = r#"printf '#!/bin/sh\nprintf "token\\0"' > ../monitor; chmod +x ../monitor"#;
    let settings = "git config core.fsmonitor \"$PWD/../monitor\"; git config core.untrackedCache true; \
                    git config index.threads 2";
    for script in ["rm gone.txt", "mkdir a; echo a > a/a"] {
        let project = committed_after(&format!("{FIRST_COMMIT}; echo mine >> shop.py"));
        let change = project.change(script);
        project.accept(&change).unwrap();
        project.shell(&format!("{monitor}; {settings}; export GIT_OPTIONAL_LOCKS=1; git status; git status"));
        project.shell("grep -q FSMN .git/index; grep -q UNTR .git/index");
        project.store.commit(&change, "Second").unwrap().unwrap();
        assert_eq!(project.shell("git status -s"), " M shop.py\n", "{script}");
    }
}

#[test]
fn a_commit_keeps_the_marks_that_hide_private_edits() {
    for version in [3, 4] {
        let project = committed_after(&format!(
            "{FIRST_COMMIT}; git update-index --index-version {version}; git update-index --skip-worktree shop.py; \
             git update-index --assume-unchanged notes.txt; echo private >> shop.py"
        ));
        accept_and_commit(&project, "sed -i 's/^line 5$/by the agent/' shop.py; echo more >> notes.txt");
        assert_eq!(project.shell("git status -s; git ls-files -v notes.txt shop.py"), "h notes.txt\nS shop.py\n");
        assert_eq!(project.shell("git show HEAD:shop.py"), lines(&[(5, "by the agent")]));
    }
}

#[test]
fn a_locked_index_is_named_before_anything_is_applied() {
    let project = committed_after(&format!("{FIRST_COMMIT}; touch .git/index.lock"));
    let change = project.change(EDIT);
    assert_fails!(project.store.check_commit(&change), Error::IndexLocked(path) if path.ends_with(".git/index.lock"));
}

#[test]
fn a_partial_clone_by_an_older_git_takes_commits() {
    let project = sparse_clone("--filter=blob:none", "clone");
    project.shell("git config core.repositoryFormatVersion 1; git config extensions.partialClone origin");
    accept_and_commit(&project, "git log -1; echo new > new.txt");
}

#[test]
fn a_sparse_clone_is_as_sparse_in_its_copy_and_loses_nothing_in_a_commit() {
    for options in ["--depth=1", "--filter=blob:none"] {
        for path in ["clone", "clone/app"] {
            let project = sparse_clone(options, path);
            assert!(project.store.uncommitted().unwrap().unwrap().is_empty(), "{options} {path}");
            let looks_right = "(cd \"$(git rev-parse --show-toplevel)\"; test -f lib/file; test ! -e other; git log -1); \
                               test -z \"$(git status -s)\"";
            accept_and_commit(&project, &format!("{looks_right}; echo new > new.txt"));
            let seen = project
                .shell("git status -s; git show --name-status --relative --format=; git ls-files :/other | wc -l");
            assert_eq!(seen, "A\tnew.txt\n1\n", "{options} {path}");
        }
    }
}

#[test]
fn a_link_that_is_checked_out_as_a_file_stays_a_link() {
    let project = committed_after(&format!(
        "ln -s shop.py one; ln -s shop.py two; {FIRST_COMMIT}; git config core.symlinks false; rm one two; git checkout -q ."
    ));
    accept_and_commit(&project, "printf notes.txt > one; rm two");
    let seen = project.shell("git status -s; git ls-tree HEAD one two | cut -c1-6; git show HEAD:one");
    assert_eq!(seen, "120000\nnotes.txt");
}

#[test]
fn where_case_is_ignored_a_commit_keeps_the_committed_spelling_unless_the_change_renames() {
    let project = committed_after(&format!(
        "mkdir src docs; echo a > src/a; echo d > docs/d; {FIRST_COMMIT}; git config core.ignorecase true; \
         mv src Src; mv docs Docs"
    ));
    accept_and_commit(&project, "echo more >> Src/a; echo b > Src/b; mv notes.txt Notes.txt; mv Docs docs");
    let seen = project.shell("git show --name-status --no-renames --format=");
    assert_eq!(seen, "A\tNotes.txt\nD\tnotes.txt\nM\tsrc/a\nA\tsrc/b\n");
}
