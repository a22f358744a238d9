//! Working copies: what they hold, how they are reused, and their set-up.

use codex_orchestrator::files::{Error, SetupSource, SizeLimits, WorkingCopy};

use super::*;

fn take(project: &Project, owner: &str) -> WorkingCopy {
    project.store.take_copy(owner, "", &project.store.first_checkpoint(owner).unwrap()).unwrap()
}

#[test]
fn a_copy_is_a_checkout_with_the_history_and_the_uncommitted_work() {
    let project = Project::with_git();
    project.shell("git tag v1; echo .codex > .git/info/exclude; mkdir .codex workspace; echo a=1 > .codex/config.toml");
    let copy = take(&project, RUN);
    let seen =
        shell(copy.folder(), "cat .env .codex/config.toml; ls -d workspace; git log --format='%s %D'; git status -s");
    let status = " M notes.txt\n?? staged.txt\n?? untracked.txt\n";
    assert_eq!(seen, format!("MODE=test\na=1\nworkspace\nFirst HEAD -> main, tag: v1\n{status}"));
    assert_eq!(shell(copy.folder(), "find . -type f -links +1; git diff-files --name-only"), "notes.txt\n");
    shell(copy.folder(), "git commit -qam Second; git fsck --connectivity-only");
    assert_eq!(project.shell("git log --all --format=%s; git worktree list | wc -l"), "First\n1\n");
}

#[test]
fn git_in_a_copy_needs_nothing_of_the_store() {
    let project = Project::with_git();
    let change = project.change("echo more >> shop.py");
    let copy = take(&project, RUN);
    copy.prepare_commit_hooks(&change.to, &change, "Second").unwrap();
    project.shell("mv ../store/git ../hidden");
    assert_eq!(shell(copy.folder(), "git diff --cached --numstat 2>&1"), "1\t0\tshop.py\n");
}

#[test]
fn a_file_that_one_turn_left_out_is_not_deleted_by_a_turn_in_another_copy() {
    let mut project = Project::without_git();
    project.store = project.store.with_limits(SizeLimits { file_bytes: 10_000, total_bytes: 1_000_000 });
    let first = project.change("head -c 20000 /dev/zero > notes.txt");
    let other = project.store.take_copy(RUN, "other", &first.to).unwrap();
    write(other.folder(), "new.txt", "new\n");
    let both = Change { from: first.from, to: other.checkpoint(&first.to).unwrap() };
    project.accept(&both).unwrap();
    assert_eq!(project.shell("cat notes.txt new.txt"), "notes\nnew\n");
}

#[test]
fn all_but_commit_and_branch_works_with_no_repository_or_no_commit() {
    for script in ["true", INIT] {
        let project = Project::made_by(script, "");
        let change = project.change(EDIT);
        project.accept(&change).unwrap();
        assert_eq!(read(&project.folder, "new/ä.txt"), "n\n");
        assert_eq!(take(&project, RUN).folder().join(".git").exists(), script == INIT);
        assert_fails!(project.store.commit(&change, "Text"), Error::NoRepository | Error::NoCommit);
    }
}

#[test]
fn a_subfolder_of_a_linked_worktree_has_its_surroundings() {
    let script = "mkdir -p apps/web apps/api; echo a | tee apps/web/a apps/api/b; git add -A; git commit -qm First; \
                  git worktree add -q ../linked -b side";
    let project = Project::made_by(&format!("{INIT}; {script}"), "../linked/apps/web");
    let change = project.change("git status -s > ../../../status; cat ../api/b ../../gone.txt > a; touch x.log");
    assert_eq!(project.paths(&change), ["a"]);
    project.accept(&change).unwrap();
    project.store.commit(&change, "Second").unwrap();
    assert_eq!(project.shell("git status -s; git show side:apps/web/a; git log main --format=%s"), "a\nold\nFirst\n");

    project.shell("git rm -q ../../gone.txt; git commit -qm Third");
    let copy = take(&project, RUN);
    assert_eq!(
        shell(copy.folder(), "git status -s; git branch --show-current; ls ../.."),
        "side\napps\nnotes.txt\nshop.py\n"
    );
}

#[test]
fn a_submodule_has_its_files_and_its_history() {
    let project = Project::with_git();
    project.shell(&format!("mkdir ../lib; cd ../lib; {INIT}; echo inner > x; git add x; git commit -qm Inner"));
    project.shell("git -c protocol.file.allow=always submodule -q add ../lib lib; git add -A; git commit -qm Second");
    let copy = take(&project, "look");
    assert_eq!(shell(copy.folder(), "git status -s; cat lib/x; git -C lib log --format=%s"), "inner\nInner\n");
    let change = project.change("echo more >> lib/x");
    assert_eq!(project.paths(&change), ["lib/x"]);
    assert_fails!(project.store.check_commit(&change), Error::InSubmodule(path) if path == "lib/x");
}

#[test]
fn a_night_of_runs_reuses_one_copy_and_leaves_only_what_is_warm() {
    let project = Project::with_git();
    project.shell("mkdir ../outside; echo safe > ../outside/file");
    let outside = project.around.path().join("outside").display().to_string();
    let first = take(&project, "first");
    let folder = first.folder().to_owned();
    let mess = format!(
        "git config core.fsmonitor false; git commit -qam Mess; git init -q lib; mkdir -p build empty/too; \
         touch build/warm x.log hidden; echo hidden >> .gitignore; echo A=1 > .env; ln -s {outside} node_modules; \
         rm shop.py gone.txt; ln {outside}/file shop.py; ln -s {outside}/file gone.txt"
    );
    shell(&folder, &mess);
    first.release().unwrap();

    let second = take(&project, "second");
    assert_eq!(second.folder(), folder);
    assert_eq!(
        shell(&folder, "git config core.fsmonitor || git log --format=%s; rm build/warm; rmdir build"),
        "First\n"
    );
    assert_eq!(contents(&folder), contents(&project.folder));
    assert_eq!(shell(&folder, &format!("find . -type d ! -path './.git*'; cat {outside}/file")), ".\nsafe\n");
}

#[test]
fn a_copy_in_use_or_assigned_is_neither_handed_out_nor_removed() {
    let project = Project::without_git();
    let start = project.store.first_checkpoint(RUN).unwrap();
    let copy = project.store.take_copy(RUN, "left", &start).unwrap();
    write(copy.folder(), "unsaved", "work");
    assert_fails!(project.store.take_copy(RUN, "left", &start), Error::CopyInUse(_));
    assert_fails!(project.store.release(RUN), Error::CopyInUse(_));
    let ports = copy.ports();
    assert_eq!(ports.len(), 10);
    drop(copy);

    let other = project.store.take_copy(RUN, "right", &start).unwrap();
    assert!(other.ports().all(|port| !ports.contains(&port)));
    assert!(other.environment().contains(&("PORT", other.ports().start.to_string())));
    other.release().unwrap();
    assert_eq!(project.store.remove_unused_copies().unwrap(), 1);

    let resumed = project.store.take_copy(RUN, "left", &start).unwrap();
    assert!(resumed.is_resumed());
    assert_eq!(project.store.copy_folders(RUN).unwrap(), [("left".to_owned(), resumed.folder().to_owned())]);
    assert_eq!(read(resumed.folder(), "unsaved"), "work");
    resumed.bring_to(&start).unwrap();
    assert_eq!(resumed.checkpoint(&start).unwrap(), start);
}

#[test]
fn freeing_space_follows_no_link() {
    let project = Project::without_git();
    project.shell("mkdir ../outside; head -c 100000 /dev/zero > ../outside/file");
    let outside = project.around.path().join("outside").display().to_string();
    project.change(&format!("ln -s {outside} node_modules; mkdir build; ln -s {outside} build/link"));
    assert!((100..50_000).contains(&project.store.space_in_use().unwrap().copies));
    project.store.remove_unused_copies().unwrap();
    assert!(project.store.space_in_use().unwrap().copies < 100);
    assert_eq!(project.shell("ls ../outside"), "file\n");
}

#[test]
fn setup_runs_again_only_when_it_or_a_lock_file_has_changed() {
    let project = Project::made_by("echo 1 > uv.lock", "");
    let script = "echo made | tee setup.log generated; echo changed > notes.txt";
    let start = project.store.first_checkpoint(RUN).unwrap();
    let mut copy = project.store.take_copy(RUN, "", &start).unwrap();
    assert!(copy.needs_setup(script, &start).unwrap());
    shell(copy.folder(), script);
    copy.finish_setup(script, &start).unwrap();
    assert_eq!(copy.checkpoint(&start).unwrap(), start);
    copy.release().unwrap();

    let copy = project.store.take_copy("next", "", &start).unwrap();
    assert_eq!(shell(copy.folder(), "cat setup.log generated"), "made\nmade\n");
    assert!(!copy.needs_setup(script, &start).unwrap());
    assert!(copy.needs_setup("another", &start).unwrap());
    assert!(copy.needs_setup(script, &project.change_in_place("echo 2 > uv.lock").to).unwrap());
    shell(copy.folder(), "rm setup.log");
    assert!(copy.needs_setup(script, &start).unwrap());
}

#[test]
fn the_setup_script_is_the_projects_or_a_proposal() {
    let project = Project::without_git();
    let script = || project.store.setup_script(&project.store.first_checkpoint(RUN).unwrap());
    assert_eq!(script().unwrap(), None);
    project.shell("touch package-lock.json pnpm-lock.yaml Cargo.lock");
    let proposal = script().unwrap().unwrap();
    assert_eq!(proposal.text, "pnpm install --frozen-lockfile &&\ncargo fetch --locked");
    assert_eq!(proposal.source, SetupSource::LockFiles);

    let file = ".codex/environments/environment.toml";
    let general = "version = 1\n[setup]\nscript = 'general'\n[setup.win32]\nscript = 'windows'\n";
    write(&project.folder, file, general);
    assert_eq!(script().unwrap().unwrap().text, "general");
    write(&project.folder, file, format!("{general}[setup.linux]\nscript = 'own'\n[setup.darwin]\nscript = 'own'"));
    assert_eq!(script().unwrap().unwrap().text, "own");
    write(&project.folder, file, "[setup");
    assert_fails!(script(), Error::InvalidSetupFile { .. });
}

#[test]
fn dependencies_are_brought_along_and_lead_to_the_copys_code() {
    let project = Project::without_git();
    project.shell("mkdir -p node_modules/a .venv; echo a > node_modules/a/a.js; touch .venv/pyvenv.cfg");
    project.shell("ln -s \"$(pwd -P)/notes.txt\" node_modules/own");
    let start = project.store.first_checkpoint(RUN).unwrap();
    let mut copy = project.store.take_copy(RUN, "", &start).unwrap();
    assert_eq!(copy.bring_dependencies(&start).unwrap(), ["node_modules"]);
    let script =
        "echo copy > notes.txt; cat node_modules/own node_modules/a/a.js; find . -type f -links +1 -o -name .venv";
    assert_eq!(shell(copy.folder(), script), "copy\na\n");
    assert!(copy.bring_dependencies(&start).unwrap().is_empty());
}

#[test]
fn an_included_file_that_setup_made_stays_and_is_not_named() {
    let project = Project::made_by("rm .env", "");
    let start = project.store.first_checkpoint(RUN).unwrap();
    let mut copy = project.store.take_copy(RUN, "", &start).unwrap();
    write(copy.folder(), ".env", "A=1");
    copy.finish_setup("script", &start).unwrap();
    copy.release().unwrap();
    assert!(project.change("test -f .env").changed_included_files().is_empty());
}

#[test]
fn a_copy_that_cannot_be_cleared_is_passed_over_and_used_again_later() {
    let mut project = Project::without_git();
    project.store = project.store.with_limits(SizeLimits { file_bytes: 10_000, total_bytes: 1_000_000 });
    let first = take(&project, "first");
    let folder = first.folder().to_owned();
    shell(&folder, "head -c 20000 /dev/zero > large.bin");
    first.release().unwrap();
    project.shell("touch ../store/left-out");
    let second = take(&project, "second");
    assert_ne!(second.folder(), folder);
    assert_eq!(read(second.folder(), "notes.txt"), "notes\n");
    project.shell("rm ../store/left-out");
    assert_eq!(take(&project, "third").folder(), folder);
}

#[test]
fn pytests_cache_is_no_part_of_a_change_even_without_its_ignore_file() {
    let project = Project::without_git();
    let change =
        project.change("for name in .pytest_cache pytest-cache-files-x1 kept; do mkdir $name; echo x > $name/x; done");
    assert_eq!(project.paths(&change), ["kept/x"]);
    assert!(!take(&project, "next").folder().join(".pytest_cache").exists());
}
