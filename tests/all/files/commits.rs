//! Commit and Branch.

use codex_orchestrator::files::Error;

use super::*;

#[test]
fn a_commit_holds_the_change_alone_and_staged_work_stays_staged() {
    let project = Project::with_git();
    project.shell("sed -i 's/^line 25$/staged/' shop.py; git add shop.py; sed -i 's/^line 15$/unstaged/' shop.py");
    project.shell("mkdir -p .git/hooks; printf '#!/bin/sh\\nexit 1' > .git/hooks/pre-commit; chmod +x .git/hooks/*");
    let change = project.change(EDIT);
    project.store.check_commit(&change).unwrap();
    project.accept(&change).unwrap();
    let commit = project.store.commit(&change, "Second\n\nWhy.").unwrap().unwrap();
    assert_eq!(project.shell("git log -1 --format='%H %an %s %b'"), format!("{commit} Test Second Why.\n\n"));
    assert_eq!(project.shell("git show -z --name-only --format="), "gone.txt\0new/ä.txt\0shop.py\0");
    assert_eq!(project.shell("git show HEAD:shop.py"), lines(&[(5, "by the agent")]));
    assert_eq!(project.shell("git show :shop.py"), lines(&[(5, "by the agent"), (25, "staged")]));
    assert_eq!(project.shell("git status -s"), " M notes.txt\nMM shop.py\nA  staged.txt\n?? untracked.txt\n");
    assert_eq!(project.shell("git fsck --no-dangling; git reflog -1 --format=%gs"), "commit: Second\n");
    assert_eq!(project.store.commit(&change, "Again").unwrap(), None);
}

#[test]
fn a_commit_that_was_cut_off_after_staging_is_completed() {
    let project = Project::with_git();
    let change = project.change(EDIT);
    project.accept(&change).unwrap();
    project.shell("git add shop.py gone.txt new");
    project.store.commit(&change, "Second").unwrap().unwrap();
    assert_eq!(project.shell("git status -s"), " M notes.txt\nA  staged.txt\n?? untracked.txt\n");
}

#[test]
fn a_commit_is_refused_with_its_reason() {
    let project = Project::with_git();
    let on_loose_work = project.change("echo more | tee -a untracked.txt notes.txt");
    let change = project.change(EDIT);
    let before = contents(&project.folder.join(".git"));
    let refused = project.store.commit(&on_loose_work, "Text");
    assert_fails!(refused, Error::DoesNotApplyToHead(paths) if paths == &["notes.txt", "untracked.txt"]);
    assert_fails!(project.store.commit(&change, " \n"), Error::EmptyMessage);
    assert_eq!(contents(&project.folder.join(".git")), before);

    project.shell("sed -i 's/^line 5$/staged/' shop.py; git add shop.py");
    assert_fails!(project.store.check_commit(&change), Error::StagedConflict(paths) if paths == &["shop.py"]);
    project.shell("git reset -q; git rev-parse HEAD > .git/MERGE_HEAD");
    assert_fails!(project.store.check_commit(&change), Error::RepositoryBusy);
    project.shell("rm .git/MERGE_HEAD; git config user.name ''");
    assert_fails!(project.store.check_commit(&change), Error::NoIdentity);
    project.shell("git config filter.crypt.clean encrypt; echo 'shop.py filter=crypt' > .gitattributes");
    assert_fails!(project.store.check_commit(&change), Error::NeedsFilter(path) if path == "shop.py");
}

#[test]
fn a_branch_leaves_the_folder_alone() {
    let project = Project::with_git();
    let change = project.change(EDIT);
    let state = || (contents(&project.folder), project.shell("git rev-parse HEAD; git ls-files --stage"));
    let before = state();
    let commit = project.store.branch(&change, "team/shop", "Second").unwrap();
    assert_eq!(project.shell("git diff -z --name-only main team/shop"), "gone.txt\0new/ä.txt\0shop.py\0");
    assert_eq!(state(), before);
    assert_eq!(project.store.branch(&change, "team/shop", "Second").unwrap(), commit);
    assert_fails!(project.store.branch(&change, "main", "Second"), Error::BranchExists(_));
    assert_fails!(project.store.branch(&change, "main/x", "Second"), Error::BranchExists(name) if name == "main");
    assert_fails!(project.store.branch(&change, "team", "Second"), Error::BranchExists(name) if name == "team/shop");
    assert_fails!(project.store.branch(&change, "a b..", "Second"), Error::InvalidBranchName(_));
}

#[test]
fn a_crlf_checkout_shows_and_commits_only_real_changes() {
    let script = "git add -A; git commit -qm First; git config core.autocrlf true; rm shop.py; git checkout -q .";
    let project = Project::made_by(&format!("{INIT}; {script}"), "");
    let change = project.change(r#"test -z "$(git status -s)"; sed -i 's/^line 5\r/by the agent\r/' shop.py"#);
    let counts = project.store.diff(&change).unwrap()[0].lines.unwrap();
    assert_eq!((counts.added, counts.removed), (1, 1));
    project.accept(&change).unwrap();
    project.store.commit(&change, "Second").unwrap();
    assert_eq!(read(&project.folder, "shop.py"), lines(&[(5, "by the agent")]).replace('\n', "\r\n"));
    assert_eq!(project.shell("git status -s; git show HEAD:shop.py"), lines(&[(5, "by the agent")]));
}

#[test]
fn an_lfs_file_has_its_content_in_a_copy_and_a_pointer_in_a_commit() {
    let pointer = r#"printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize 4\n' $(sha256sum < a.psd | cut -c-64)"#;
    let script = format!(
        "echo '*.psd filter=lfs -text' > .gitattributes; echo one > a.psd; {pointer} > p; mv p a.psd; \
         git add -A; git commit -qm First; echo one > a.psd"
    );
    let project = Project::made_by(&format!("{INIT}; {script}"), "");
    let change = project.change("grep -q one a.psd; echo two > a.psd");
    project.accept(&change).unwrap();
    project.store.commit(&change, "Second").unwrap();
    assert_eq!(project.shell("git show HEAD:a.psd"), project.shell(pointer));
    let place = r"$(sha256sum < a.psd | sed -E 's,(..)(..)(.{60}).*,\1/\2/\1\2\3,')";
    assert_eq!(project.shell(&format!("cat .git/lfs/objects/{place}")), "two\n");
}

#[test]
fn commit_hooks_see_the_change_staged_in_a_copy() {
    let project = Project::with_git();
    assert!(!project.store.has_commit_hooks());
    write(&project.folder, "build/hooks/pre-commit", "#!/bin/sh\ngit diff --cached --name-only -z");
    write(&project.folder, "build/hooks/commit-msg", "#!/bin/sh\necho Signed >> \"$1\"");
    project.shell("chmod +x build/hooks/*; git config core.hooksPath build/hooks");
    assert!(project.store.has_commit_hooks());
    let change = project.change(EDIT);
    let plan = project.store.plan_apply(RUN, &change).unwrap();
    let copy = project.store.take_copy(RUN, "accept", &plan.before).unwrap();
    let prepared = copy.prepare_commit_hooks(&plan.after, &change, "Second").unwrap();
    let commands =
        prepared.hooks.iter().map(|hook| format!("{} {}\n", hook.program.display(), hook.arguments.join(" ")));
    assert_eq!(shell(&prepared.folder, &String::from_iter(commands)), "gone.txt\0new/ä.txt\0shop.py\0");
    assert_eq!(prepared.message().unwrap(), "Second\nSigned\n");
}

#[test]
fn hooks_that_the_settings_name_run_before_those_in_the_folder() {
    let project = Project::with_git();
    let settings = r#"
        [hook "off"]
            event = pre-commit
            command = echo off
            enabled = false
        [hook "taken back"]
            event = pre-commit
            command = echo taken back
            event =
        [hook "Lint"]
            event = pre-commit
            command = "if true; then echo lint; fi"
        [hook "sign"]
            event = commit-msg
            command = echo Signed | tee -a
    "#;
    write(&project.folder, ".git/more", settings);
    project.shell("git config include.path more");
    assert!(project.store.has_commit_hooks());
    write(&project.folder, ".git/hooks/pre-commit", "#!/bin/sh\necho file");
    project.shell("chmod +x .git/hooks/pre-commit");
    let change = project.change(EDIT);
    let copy = project.store.take_copy(RUN, "accept", &change.to).unwrap();
    let prepared = copy.prepare_commit_hooks(&change.to, &change, "Second").unwrap();
    let commands =
        prepared.hooks.iter().map(|hook| format!("sh {} {}\n", hook.program.display(), hook.arguments.join(" ")));
    assert_eq!(shell(&prepared.folder, &String::from_iter(commands)), "lint\nfile\nSigned\n");
    assert_eq!(prepared.message().unwrap(), "Second\nSigned\n");
}

#[test]
fn where_files_have_no_modes_a_commit_keeps_the_committed_ones() {
    let script =
        "chmod +x shop.py gone.txt; git add -A; git commit -qm First; git config core.filemode false; chmod -x *";
    let project = Project::made_by(&format!("{INIT}; {script}"), "");
    project.store.commit(&project.change(&format!("{EDIT}; chmod +x new/*")), "Second").unwrap();
    assert_eq!(project.shell("git ls-tree -r HEAD gone.txt new shop.py | cut -c-6"), "100644\n100755\n");
}
