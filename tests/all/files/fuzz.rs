//! Random changes, and damaged files of a project, with the real `git` as the judge.

use std::os::unix::fs::symlink;

use codex_orchestrator::files::Error;
use fastrand::Rng;

use super::*;
use crate::workflow::fuzz::damage;
use crate::workflow::seeds;

const PATHS: [&str; 9] = ["a", "a/b", "a/c d", "B", "b", "e/f/g", "ä\"\\", "-h\ti", "j\nk"];

/// Puts a few files and links into the folder, in the place of whatever is in their way, or removes them.
fn scramble(rng: &mut Rng, folder: &Path) {
    for _ in 0..rng.usize(3..10) {
        let path = folder.join(PATHS[rng.usize(..PATHS.len())]);
        let parent = path.parent().unwrap();
        if parent.is_symlink() || parent.is_file() {
            fs::remove_file(parent).unwrap();
        }
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).ok();
        fs::create_dir_all(parent).unwrap();
        let content = match rng.usize(..9) {
            0 | 1 => continue,
            2 | 3 => {
                symlink(["nowhere", "elsewhere"][rng.usize(..2)], &path).unwrap();
                continue;
            }
            4 => String::new(),
            5 => lines(&[]),
            6 => lines(&[(rng.usize(1..30), "-- a/b")]).replace('\n', "\r\n"),
            _ => damage(rng, &lines(&[])),
        };
        fs::write(&path, content).unwrap();
        let mode = if rng.usize(..4) == 0 { 0o755 } else { 0o644 };
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
    }
}

#[test]
fn any_change_is_taken_back_whole_and_git_applies_its_patch() {
    let project = Project::without_git();
    for seed in seeds(60) {
        let from = project.store.first_checkpoint(RUN).unwrap();
        scramble(&mut Rng::with_seed(seed), &project.folder);
        let change = Change { to: project.store.checkpoint(RUN, &from).unwrap(), from };
        let files_now = || project.store.checkpoint(RUN, &change.from).unwrap().tree;
        for file in project.store.diff(&change).unwrap() {
            let hunks = project.store.hunks(&file, 3).unwrap();
            assert!(file.lines.is_some() || hunks.is_empty(), "seed {seed}");
        }
        project.accept(&change.reversed()).unwrap();
        assert_eq!(files_now(), change.from.tree, "seed {seed}");

        let patch = project.store.patch(&change).unwrap();
        write(project.around.path(), "patch", &patch);
        let said = project.shell("if [ -s ../patch ]; then git apply ../patch 2>&1 || true; fi");
        assert_eq!(files_now(), change.to.tree, "seed {seed}: {said}{}", String::from_utf8_lossy(&patch));
    }
}

/// A few of the rules in any order, as an editor may save them.
fn some_of(rng: &mut Rng, rules: &[&str]) -> String {
    let mut text = ["", "\u{feff}"][rng.usize(..2)].to_owned();
    for _ in 0..rng.usize(1..6) {
        text += rules[rng.usize(..rules.len())];
        text += ["\n", "\r\n", "  \n", "\n\n"][rng.usize(..4)];
    }
    text
}

// Git and our libraries differ on lines that make no sense, so damaged rules only have to break nothing.

#[test]
fn ignore_rules_hide_what_they_hide_from_git() {
    let rules =
        ["# Größe", "*.log", "!keep.log", "/build/", "build", "docs/**/*.tmp", "!docs/", "[ab].*", "src/*", "*"];
    let project = Project::made_by(INIT, "");
    let paths = ["a.log", "keep.log", "build/x", "src/build/x", "docs/a/b.tmp", "docs/c.tmp", "b.txt", "w"];
    paths.iter().for_each(|path| write(&project.folder, path, ""));
    for seed in seeds(40) {
        let mut rng = Rng::with_seed(seed);
        let text = some_of(&mut rng, &rules);
        write(&project.folder, ".gitignore", damage(&mut rng, &text));
        project.store.first_checkpoint(RUN).unwrap();

        write(&project.folder, ".gitignore", &text);
        let checkpoint = project.store.first_checkpoint(RUN).unwrap();
        let seen_by_git = project.shell("git ls-files --others --exclude-standard");
        for path in paths {
            let is_held = project.store.read_file(&checkpoint, path).unwrap().is_some();
            assert_eq!(is_held, seen_by_git.lines().any(|seen| seen == path), "{path} under {text:?}");
        }
    }
}

#[test]
fn under_any_attributes_a_commit_holds_what_git_would_add() {
    let rules =
        ["* text=auto", "*.bat text eol=crlf", "*.raw -text", "*.c ident", "*.bin binary", "* eol=lf", "*.c !text"];
    let project = Project::with_git();
    let change =
        project.change_in_place(r"for end in txt bat raw c bin; do printf '$Id: 1 $\r\nb\r\n' > new.$end; done");
    for seed in seeds(25) {
        let mut rng = Rng::with_seed(seed);
        let text = some_of(&mut rng, &rules);
        write(&project.folder, ".gitattributes", damage(&mut rng, &text));
        project.store.check_commit(&change).unwrap();

        write(&project.folder, ".gitattributes", &text);
        let commit = project.store.branch(&change, &format!("seed-{seed}"), "Add files").unwrap();
        let ours = project.shell(&format!("for file in new.*; do echo {commit}:$file; done | xargs git rev-parse"));
        assert_eq!(ours, project.shell("git hash-object new.*"), "{text:?}");
    }
}

#[test]
fn a_damaged_include_list_keeps_its_last_rule_and_brings_nothing_from_outside() {
    let project = Project::without_git();
    write(project.around.path(), "outside.log", "");
    write(&project.folder, "build/keys/key", "");
    for seed in seeds(30) {
        let damaged = damage(&mut Rng::with_seed(seed), "../outside.log\nbuild/keys/\n!*.log\n");
        write(&project.folder, ".worktreeinclude", format!("{damaged}\n.env\n"));
        let copy = project.store.take_copy(RUN, "", &project.store.first_checkpoint(RUN).unwrap()).unwrap();
        assert!(copy.folder().join(".env").exists(), "{damaged:?}");
        assert!(!copy.folder().join("../outside.log").exists(), "{damaged:?}");
        copy.release().unwrap();
    }
}

const SETUP_FILE: &str = ".codex/environments/environment.toml";

#[test]
fn a_damaged_setup_file_or_command_is_read_or_explained() {
    let project = Project::made_by(r#"echo '{"scripts": {"test": "npm t; sh t.sh"}}' > package.json; touch t.sh"#, "");
    let change = project.change_in_place("echo 'exit 0' > t.sh");
    for seed in seeds(300) {
        let mut rng = Rng::with_seed(seed);
        write(&project.folder, SETUP_FILE, damage(&mut rng, "[setup]\nscript = '''\nmake\n'''\n[setup.win32]\n"));
        if let Err(error) = project.store.setup_script(&change.to) {
            assert!(matches!(error, Error::InvalidSetupFile { .. }), "seed {seed}: {error:?}");
        }
        let command = format!("sh t.sh; {}", damage(&mut rng, "cd a/.. && env A=1 bash -c 'npm run test' | make -f x"));
        let changed = project.store.changed_check_scripts(&change, &command, "").unwrap();
        assert_eq!(changed[0].path, "t.sh", "{command:?}");
    }
}

/// The text with Windows line ends: in UTF-8 with and without a mark, in UTF-16, and in ANSI.
fn as_people_save(text: &str) -> [Vec<u8>; 4] {
    let plain = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{plain}");
    let wide = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let ansi = plain.chars().map(|letter| letter as u8).collect();
    [plain.into_bytes(), marked.into_bytes(), wide, ansi]
}

#[test]
fn the_setup_file_and_the_include_list_are_read_however_they_were_saved() {
    let project = Project::made_by(&format!("mkdir -p .codex/environments; ln -s ../../shared.toml {SETUP_FILE}"), "");
    write(&project.folder, "süß.log", "");
    let has_included = |name: &str| {
        let copy = project.store.take_copy(RUN, "", &project.store.first_checkpoint(RUN).unwrap()).unwrap();
        let is_there = copy.folder().join(name).exists();
        copy.release().unwrap();
        is_there
    };
    for bytes in as_people_save("süß.log \n") {
        write(&project.folder, ".worktreeinclude", &bytes);
        assert!(has_included("süß.log"), "{bytes:?}");
    }
    write(&project.folder, ".worktreeinclude", b"*.log\r\n.\0e\0n\0v\0\r\0\n\0");
    assert!(has_included(".env"), "a line that Windows PowerShell has appended");

    let checkpoint = project.store.first_checkpoint(RUN).unwrap();
    for bytes in as_people_save("[setup]\nscript = '''\ncd app\necho süß\n'''\n") {
        write(&project.folder, "shared.toml", &bytes);
        assert_eq!(project.store.setup_script(&checkpoint).unwrap().unwrap().text, "cd app\necho süß\n");
    }
}
