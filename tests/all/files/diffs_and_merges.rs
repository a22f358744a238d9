//! Diffs, patches, merges and collisions.

use codex_orchestrator::files::{ChangeKind, ConflictKind, Error, LineKind};

use super::*;

const MIXED: &str = r"mv shop.py store.py; echo more >> store.py; rm gone.txt; printf 'end' >> notes.txt; chmod +x notes.txt;
                      printf '\0\1' > ä.bin; ln -s notes.txt link; mkdir gone.txt; echo inside > gone.txt/a; touch empty";

#[test]
fn a_diff_has_kinds_counts_and_hunks() {
    let project = Project::without_git();
    let files = project.store.diff(&project.change(MIXED)).unwrap();
    let listed = files.iter().map(|file| (file.path.as_str(), file.kind, file.lines.map(|n| (n.added, n.removed))));
    let expected = [
        ("empty", ChangeKind::Added, Some((0, 0))),
        ("gone.txt", ChangeKind::Deleted, Some((0, 1))),
        ("gone.txt/a", ChangeKind::Added, Some((1, 0))),
        ("link", ChangeKind::Added, Some((1, 0))),
        ("notes.txt", ChangeKind::Modified, Some((1, 0))),
        ("store.py", ChangeKind::Renamed, Some((1, 0))),
        ("ä.bin", ChangeKind::Added, None),
    ];
    assert_eq!(Vec::from_iter(listed), expected);
    assert_eq!(files[5].renamed_from.as_deref(), Some("shop.py"));
    let hunks = project.store.hunks(&files[5], 1).unwrap();
    let shown = hunks[0].lines.iter().map(|line| (line.kind, line.old_number, line.new_number, line.text.as_str()));
    let expected =
        [(LineKind::Unchanged, Some(30), Some(30), "line 30\n"), (LineKind::Added, None, Some(31), "more\n")];
    assert_eq!(Vec::from_iter(shown), expected);
    assert_eq!(project.store.read_blob(files[6].new.unwrap()).unwrap(), [0, 1]);
}

#[test]
fn git_applies_the_patch() {
    let project = Project::with_git();
    let change = project.change(MIXED);
    write(project.around.path(), "patch", project.store.patch(&change).unwrap());
    project.shell("git apply ../patch");
    assert_eq!(project.store.checkpoint(RUN, &change.from).unwrap().tree, change.to.tree);
}

#[test]
fn a_merge_follows_a_rename() {
    let project = Project::without_git();
    let renamed = project.change("mkdir src; mv shop.py src; echo more >> notes.txt");
    let merge = project.store.merge(RUN, &renamed.to, &project.change(EDIT)).unwrap();
    assert_eq!(merge.conflicts, []);
    assert_eq!(project.paths(&Change::new(&renamed.to, &merge.checkpoint)), ["gone.txt", "new/ä.txt", "src/shop.py"]);
    let merged = project.store.read_file(&merge.checkpoint, "src/shop.py").unwrap().unwrap();
    assert_eq!(merged, lines(&[(5, "by the agent")]).as_bytes());
}

#[test]
fn conflicts_are_named_and_their_markers_never_reach_the_folder() {
    let project = Project::with_git();
    let both = |who: &str| format!(r"sed -i 's/^line 5$/by {who}/' shop.py; echo {who} > new; printf '\0{who}' > bin");
    let first = project.change(&format!("{}; rm gone.txt; echo file > place", both("B")));
    let second = project.change(&format!("{}; echo more >> gone.txt; mkdir place; echo x > place/x", both("C")));
    let merge = project.store.merge(RUN, &first.to, &second).unwrap();
    let expected = [
        ("bin", ConflictKind::Binary),
        ("gone.txt", ConflictKind::Existence),
        ("new", ConflictKind::Lines),
        ("place", ConflictKind::Existence),
        ("shop.py", ConflictKind::Lines),
    ];
    assert_eq!(
        Vec::from_iter(merge.conflicts.iter().map(|conflict| (conflict.path.as_str(), conflict.kind))),
        expected
    );
    let marked = Change::new(&first.from, &merge.checkpoint);
    assert_fails!(project.accept(&marked), Error::Markers(paths) if paths == &["new", "shop.py"]);
    assert_fails!(project.store.branch(&marked, "marked", "Text"), Error::Markers(_));

    let copy = project.store.take_copy(RUN, "", &merge.checkpoint).unwrap();
    shell(copy.folder(), r"sed -i '/^[<=>]\{7\}/d' shop.py");
    assert_eq!(read(copy.folder(), "shop.py"), lines(&[(5, "by B\nby C")]));
    let resolved = Change::new(&first.to, &copy.checkpoint(&merge.checkpoint).unwrap());
    assert_eq!(project.store.files_with_markers(&resolved).unwrap(), ["new"]);
}

#[test]
fn changes_collide_only_where_they_conflict() {
    let project = Project::without_git();
    let first = project.change(EDIT);
    project.shell("echo later >> notes.txt");
    let far = project.change("sed -i 's/^line 25$/far/' shop.py");
    let near = project.change("sed -i 's/^line 5$/near/' shop.py; echo file > new");
    assert!(project.store.collisions(&first, &far).unwrap().is_empty());
    assert_eq!(project.store.collisions(&first, &near).unwrap(), ["new", "shop.py"]);

    let copy = project.store.take_copy("after", "", &first.to).unwrap();
    shell(copy.folder(), "sed -i 's/agent/next agent/' shop.py");
    let next = Change::new(&first.to, &copy.checkpoint(&first.to).unwrap());
    assert_eq!(project.paths(&next), ["shop.py"]);
    assert!(project.store.collisions(&first, &next).unwrap().is_empty());
    assert!(project.store.collisions(&next, &first).unwrap().is_empty());
}

#[test]
fn paths_can_be_left_out_of_a_change() {
    let project = Project::without_git();
    let rest = project.store.without_paths(RUN, &project.change(EDIT), &["new".into(), "gone.txt".into()]).unwrap();
    assert_eq!(project.paths(&rest), ["shop.py"]);
}

#[test]
fn lines_are_counted_rightly_at_both_ends_of_a_file() {
    let cases = [
        ("a\nb\nc\n", "a\nB\nc\n", (1, 1)),
        ("a\nb", "a\nb\n", (1, 1)),
        ("a\na\n", "a\na\na\n", (1, 0)),
        ("ab\nc\n", "b\nc\n", (1, 1)),
        ("a\r\nb\r\n", "a\r\nb\n", (1, 1)),
        ("a\nb\nc\n", "c\n", (0, 2)),
        ("", "a", (1, 0)),
    ];
    let project = Project::without_git();
    for (number, (old, _, _)) in cases.iter().enumerate() {
        write(&project.folder, &format!("{number}.txt"), old);
    }
    let from = project.store.first_checkpoint(RUN).unwrap();
    for (number, (_, new, _)) in cases.iter().enumerate() {
        write(&project.folder, &format!("{number}.txt"), new);
    }
    let to = project.store.checkpoint(RUN, &from).unwrap();
    let files = project.store.diff(&Change { from, to }).unwrap();
    let counts = files.iter().map(|file| file.lines.map(|lines| (lines.added, lines.removed)));
    assert_eq!(Vec::from_iter(counts), cases.map(|(_, _, expected)| Some(expected)));
}
