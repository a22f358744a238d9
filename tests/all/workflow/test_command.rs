//! The templates' Check: the project's own test command, or else a script.

use std::fs;

use codex_orchestrator::base::Lang;
use codex_orchestrator::project::test_command::find;
use codex_orchestrator::workflow::templates::{self, System};
use serde_json::json;

use crate::lab::flow;

type Files<'a> = &'a [(&'a str, &'a str)];

const PACKAGE: (&str, &str) = ("package.json", r#"{"scripts": {"test": "node --test"}}"#);
const PYTEST: (&str, &str) = ("pyproject.toml", "[tool.pytest.ini_options]");
const CARGO: (&str, &str) = ("Cargo.toml", "[package]");

fn folder_with(files: Files) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

#[test]
fn the_command_is_found_from_the_projects_files() {
    let unittest = "import unittest\nclass Cart(unittest.TestCase): pass";
    let cases: &[(Files, &str, &str)] = &[
        (&[PACKAGE], "npm test", "npm.cmd test"),
        (&[PACKAGE, ("pnpm-lock.yaml", "")], "pnpm test", "cmd /c pnpm test"),
        (
            &[("package.json", r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}"#)],
            "yarn test",
            "cmd /c yarn test",
        ),
        (&[PACKAGE, ("bun.lock", "")], "bun run test", "bun run test"),
        (
            &[("package.json", r#"{"scripts": {"test": "ng test"}}"#)],
            "npm test -- --watch=false",
            "npm.cmd test -- --watch=false",
        ),
        (&[CARGO], "cargo test", "cargo test"),
        (&[("Cargo.toml", "[package]\n[workspace]")], "cargo test --workspace", "cargo test --workspace"),
        (&[("go.mod", "module shop")], "go test ./...", "go test ./..."),
        (&[PYTEST], "python3 -m pytest", "python -m pytest"),
        (&[PYTEST, ("uv.lock", "")], "uv run python -m pytest", "uv run python -m pytest"),
        (&[PYTEST, ("poetry.lock", "")], "poetry run python -m pytest", "poetry run python -m pytest"),
        (&[PYTEST, (".venv/pyvenv.cfg", "")], ".venv/bin/python -m pytest", r".\.venv\Scripts\python.exe -m pytest"),
        (
            &[("tests/test_a.py", unittest)],
            "python3 -m unittest discover -s tests",
            "python -m unittest discover -s tests",
        ),
        (&[("test_a.py", unittest), ("test_b.py", "def test_b(): pass")], "python3 -m pytest", "python -m pytest"),
        (&[("Makefile", "all:\ntest: all\n\t./run")], "make test", "make test"),
        (&[("Makefile", "check:\n\t./run")], "make check", "make check"),
        (&[("Makefile", "test:\n\tcargo test"), CARGO], "make test", "cargo test"),
        (&[("Makefile", ".PHONY: test\ntest := 1\ncheck:\n\tcargo clippy"), CARGO], "cargo test", "cargo test"),
        (&[("Shop.sln", "")], "dotnet test", "dotnet test"),
        (&[("My Shop.sln", ""), ("Shop.csproj", "")], "dotnet test './My Shop.sln'", "dotnet test './My Shop.sln'"),
        (&[("pom.xml", "")], "mvn -B test", "mvn -B test"),
        (&[CARGO, PACKAGE], "npm test && cargo test", "npm.cmd test; if (-not $?) { exit 1 }; cargo test"),
        #[cfg(unix)]
        (&[("build.gradle", ""), ("gradlew", ""), ("gradlew.bat", "")], "sh gradlew test", r".\gradlew.bat test"),
    ];
    for (files, unix, windows) in cases {
        let folder = folder_with(files);
        let found = [System::Unix, System::Windows].map(|system| find(folder.path(), system).unwrap().command);
        assert_eq!(found, [*unix, *windows], "{files:?}");
    }
}

#[test]
fn nothing_is_made_up_for_a_project_without_tests() {
    let cases: &[Files] = &[
        &[],
        &[("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#)],
        &[("package.json", "{ broken")],
        &[("pyproject.toml", "[project]"), ("Makefile", "all:\n\ttest: x")],
        &[("app/Cargo.toml", "[package]")],
        &[("a'; rm x; '.sln", ""), ("b.sln", "")],
    ];
    for files in cases {
        assert_eq!(find(folder_with(files).path(), System::Unix), None, "{files:?}");
    }
}

#[test]
fn the_prompts_name_the_command_and_ask_for_a_script_only_as_the_last_resort() {
    for lang in [Lang::En, Lang::De] {
        for template in [&templates::ALL[0], &templates::ALL[3]] {
            let prompt = |command| template.with_check(lang, command).agents.remove(0).prompt;
            let own = prompt("cargo test");
            assert!(own.contains("\n    cargo test\n") && !own.contains("check.") && !own.contains('{'), "{own}");
            assert!(prompt(System::Unix.script_command()).contains("#!/bin/sh"));
            assert!(prompt(System::Windows.script_command()).contains("PowerShell"));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_scripts_first_line_is_obeyed() {
    let scripts = [
        ("#!/usr/bin/env bash\nset -o pipefail\nwords=(a b)\n[[ ${#words[@]} == 2 ]]", true),
        ("#!/usr/bin/env bash\nif [[ 1 == 1 ]]; then exit 1; fi", false),
        ("#!/usr/bin/env node\nprocess.exit(0)", true),
        ("#!/bin/sh -e\nfalse\ntrue", false),
        ("true", true),
    ];
    let passes = |files: Files| {
        let folder = folder_with(files);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", System::Unix.script_command()]).current_dir(folder.path()).output().unwrap().status.success()
    };
    for (script, expected) in scripts {
        assert_eq!(passes(&[("check.sh", script)]), expected, "{script}");
    }
    assert!(!passes(&[]));
}

#[test]
fn only_the_old_templates_checks_are_updated() {
    let updated = |command: &str, prompt: &str| {
        let old =
            flow("start A check").node("check", json!({"command": command})).agent("A", json!({"prompt": prompt}));
        let mut workflow = old.workflow();
        templates::update_old_checks(&mut workflow);
        json!(workflow.nodes[2])["command"].clone()
    };
    let windows = "powershell -NoProfile -ExecutionPolicy Bypass -File check.ps1";
    assert_eq!(updated(windows, "Build."), System::Windows.script_command());
    assert_eq!(updated("sh check.sh", "It is check.sh (check.ps1 on Windows)."), System::Unix.script_command());
    assert_eq!(updated("sh check.sh", "Build."), "sh check.sh");
}
