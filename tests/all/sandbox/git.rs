//! Commits in the different kinds of checkout, and what stays closed for them.

use std::path::Path;
use std::process::Command;

use super::{each_succeeds, probe, stage};
use crate::lab::lived_in::put;
use crate::lab::{Stage, flow};

const IDENTITY: &str = "-c user.name=Test -c user.email=test@example.org";

#[track_caller]
pub fn git(folder: &Path, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.args(IDENTITY.split(' ').chain(arguments.split(' '))).current_dir(folder);
    let output = command.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// A stage whose project is a repository with one commit.
fn repository() -> Stage {
    let stage = stage();
    git(&stage.project, "init");
    git(&stage.project, "commit --allow-empty -m First");
    stage
}

#[track_caller]
fn assert_commits_and_no_more(stage: &Stage, scope: &str) {
    let commit = format!("echo $$ >> work && git add work && git {IDENTITY} commit -m Work");
    let script = each_succeeds(&[
        &commit,
        "touch \"$(git rev-parse --git-path hooks)/pre-commit\"",
        "git config core.fsmonitor mine",
        "echo mine >> \"$(git rev-parse --git-path config.worktree)\"",
    ]);
    assert_eq!(probe(stage, &script, &["--write", scope, "--allow-git"]), ["YNNN"; 2]);
    assert_eq!(git(&stage.project, "log --format=%s"), "Work\nWork\nFirst");
    assert_eq!(probe(stage, &script, &["--write", scope]), ["NNNN"; 2], "the option held for one run");
}

#[test]
fn commits_work_at_the_top_of_a_repository() {
    assert_commits_and_no_more(&repository(), "project");
}

#[test]
fn commits_work_in_a_subfolder() {
    let mut stage = repository();
    stage.project.push("apps/shop");
    put(stage.project.join("README"), "Shop");
    assert_commits_and_no_more(&stage, "workspace");
}

#[test]
fn commits_work_in_a_linked_worktree() {
    let mut stage = repository();
    git(&stage.project, "worktree add -b side ../side");
    git(&stage.project, "worktree add ../third");
    git(&stage.project, "pack-refs --all");
    stage.project = stage.dir.join("side");
    assert_commits_and_no_more(&stage, "project");
    let script = each_succeeds(&[
        "git branch other && git branch -D other",
        "echo x >> \"$(git rev-parse --git-dir)/commondir\"",
        "echo x >> \"$(git rev-parse --git-common-dir)/worktrees/third/commondir\"",
        "echo x >> \"$(git rev-parse --git-common-dir)/HEAD\"",
    ]);
    assert_eq!(probe(&stage, &script, &["--write", "project", "--allow-git"]), ["YNNN"; 2]);
}

#[test]
fn commits_work_in_a_submodule() {
    let mut stage = repository();
    git(&stage.project, "clone . ../library");
    git(&stage.project, "-c protocol.file.allow=always submodule add ../library");
    stage.project.push("library");
    assert_commits_and_no_more(&stage, "project");
}

#[test]
fn what_an_agent_could_leave_to_lead_git_elsewhere_is_refused() {
    let stage = repository();
    let file = stage.file(&flow("start A stop"));
    let refusal = || stage.start_here(&["run", &file, "--allow-git", "--input", "Go."]).finish().exits(1).err;
    put(stage.project.join(".git/commondir"), "../workspace");
    assert!(refusal().contains("commondir"));
    put(stage.project.join("workspace/.git"), "gitdir: ../../codex");
    assert!(refusal().contains("does not list this folder"));
    assert_eq!(stage.model.count(), 0);
}
