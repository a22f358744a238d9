//! Holds the sources to the rules of `ARCHITECTURE.md` that the compiler cannot check.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Each file below `folder` with that extension, and its text.
pub fn files(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = ignore::Walk::new(root.join(folder)).map(|entry| entry.unwrap().into_path());
    let paths = paths.filter(|path| path.extension().is_some_and(|own| own == extension));
    let found: Vec<(PathBuf, String)> = paths
        .map(|path| (path.strip_prefix(root).unwrap().to_owned(), std::fs::read_to_string(&path).unwrap()))
        .collect();
    assert!(!found.is_empty(), "no .{extension} files in {folder}");
    found
}

fn code(text: &str) -> String {
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').filter(|word| !word.is_empty())
}

/// The top-level modules that the code names through `crate::`.
fn modules_used(code: &str) -> BTreeSet<&str> {
    let named = code.split("crate::").skip(1).flat_map(|path| match path.strip_prefix('{') {
        Some(group) => group[..group.find(';').unwrap()].split(',').filter_map(|part| words(part).next()).collect(),
        None => Vec::from_iter(words(path).next()),
    });
    named.collect()
}

#[test]
fn modules_use_only_what_they_may() {
    // Each may use those before it, but for the exceptions below.
    let layers = [
        "base",
        "i18n",
        "files",
        "workflow",
        "model",
        "prompt",
        "journal",
        "engine",
        "project",
        "store",
        "backend",
        "runtime",
        "task_bridge",
        "ui",
        "cli",
    ];
    let plain_data = ["workflow", "model", "prompt", "journal"];
    let must_not_use = |module: &str, used: &str| match module {
        "ui" | "cli" => ["project", "store", "backend"].contains(&used),
        "backend" => ["journal", "engine", "project", "store"].contains(&used),
        _ => false,
    };
    let mut faults = Vec::new();
    for (layer, module) in layers.into_iter().enumerate().filter(|(_, module)| Path::new("src").join(module).is_dir()) {
        for (path, text) in files(&format!("src/{module}"), "rs") {
            // These are commands like those of `cli`, and may use what they may.
            let is_command = path.starts_with("src/task_bridge/cli");
            let (layer, module) = if is_command { (layers.len() - 1, "cli") } else { (layer, module) };
            let code = code(&text);
            let is_forbidden = |used: &&str| {
                let are_peers = plain_data.contains(&module) && plain_data.contains(used);
                (layers[layer + 1..].contains(used) && !are_peers) || must_not_use(module, used)
            };
            faults.extend(
                modules_used(&code).into_iter().filter(is_forbidden).map(|used| format!("{path:?} uses {used}")),
            );
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn the_core_does_not_know_task_bridge() {
    let is_outside_core =
        |path: &Path| ["src/task_bridge", "src/ui", "src/cli", "src/lib.rs"].iter().any(|part| path.starts_with(part));
    let names = ["task_bridge", "task-bridge", "taskbridge", "ledger", "openclaw"];
    let mut faults = Vec::new();
    for (path, text) in files("src", "rs").into_iter().filter(|(path, _)| !is_outside_core(path)) {
        // What was stored keeps its name.
        let lines = text.lines().filter(|line| !line.contains("serde(rename"));
        let naming = lines.filter(|line| names.iter().any(|name| line.to_lowercase().contains(name)));
        faults.extend(naming.map(|line| format!("{path:?}: {line}")));
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn only_the_runtime_adds_to_its_own_types() {
    for (path, text) in files("src", "rs").into_iter().filter(|(path, _)| !path.starts_with("src/runtime")) {
        assert!(!text.contains("impl Handle ") && !text.contains("impl Runtime "), "{path:?}");
    }
}

#[test]
fn the_pure_modules_have_no_io_clock_or_chance() {
    let pure = ["base", "workflow", "model", "prompt", "journal", "engine", "task_bridge/rules"];
    let impure = ["std::fs", "std::thread", "std::process", "tokio", "redb", "egui", "fastrand", "uuid", "::now()"];
    for (path, text) in pure.into_iter().flat_map(|module| files(&format!("src/{module}"), "rs")) {
        let code = code(&text);
        assert_eq!(impure.iter().find(|word| code.contains(**word)), None, "{path:?}");
    }
}

#[test]
fn each_source_file_says_what_it_is_for() {
    for (path, text) in files("src", "rs").into_iter().chain(files("tests", "rs")) {
        assert!(text.starts_with("//! "), "{path:?}");
    }
}

#[test]
fn the_catalogues_have_exactly_the_keys_that_the_code_uses() {
    let catalogues = files("assets/i18n/en", "ftl");
    let lines = || catalogues.iter().flat_map(|(_, text)| text.lines());
    let is_key = |key: &&str| key.starts_with(|character: char| character.is_ascii_lowercase());
    let defined: BTreeSet<&str> = lines().filter_map(|line| Some(line.split_once(" =")?.0)).filter(is_key).collect();

    let sources: Vec<String> = files("src", "rs").iter().map(|(_, text)| code(text)).collect();
    let mut used = BTreeSet::new();
    for source in &sources {
        for (place, _) in source.match_indices("!(") {
            let name =
                source[..place].rsplit(|character: char| !character.is_alphanumeric() && character != '_').next();
            if let (Some("t" | "msg"), Some(rest)) = (name, source[place + 2..].trim_start().strip_prefix('"')) {
                used.extend(rest.split('"').next());
            }
        }
    }
    assert_eq!(Vec::from_iter(used.difference(&defined)), Vec::<&&str>::new(), "used, but not defined");
    let is_referred_to = |key: &str| lines().any(|line| line.contains(&format!("{{ {key} }}")));
    let unused: Vec<&&str> = defined.difference(&used).filter(|key| !is_referred_to(key)).collect();
    assert_eq!(unused, Vec::<&&str>::new(), "defined, but not used");
}

#[test]
fn both_languages_take_the_same_arguments() {
    let arguments = |language: &str| {
        let (mut found, mut key) = (BTreeSet::new(), String::new());
        for line in files(&format!("assets/i18n/{language}"), "ftl").iter().flat_map(|(_, text)| text.lines()) {
            if let Some((name, _)) = line.split_once(" =").filter(|_| !line.starts_with([' ', '#'])) {
                key = name.to_owned();
            }
            found.extend(line.split('$').skip(1).filter_map(|rest| Some(format!("{key} ${}", words(rest).next()?))));
        }
        found
    };
    let (english, german) = (arguments("en"), arguments("de"));
    assert_eq!(Vec::from_iter(english.symmetric_difference(&german)), Vec::<&String>::new());
}
