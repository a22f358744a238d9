//! The wrapper that runs a Check on Windows, on a real PowerShell 7.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use codex_orchestrator::backend::codex::Invocation;
use codex_orchestrator::workflow::templates::System;

use crate::lab::codex::cache;

/// The one on PATH, or else conda-forge's, which is installed on first use.
fn powershell() -> PathBuf {
    if let Ok(installed) = which::which("pwsh") {
        return installed;
    }
    let folder = cache().join("powershell");
    if !folder.join("complete").exists() {
        let mut install = Command::new(which::which("micromamba").expect("this test needs pwsh or micromamba"));
        install.args(["create", "--quiet", "--yes", "--channel", "conda-forge", "powershell=7", "--prefix"]);
        assert!(install.arg(&folder).status().unwrap().success());
        fs::write(folder.join("complete"), "").unwrap();
    }
    folder.join("bin/pwsh")
}

/// The exit code, and what follows the wrapper's mark on stdout.
fn run(program: &Path, folder: &Path, command: &str, before: &str) -> (i32, String) {
    let Invocation { arguments, mut variables } = Invocation::powershell(program.to_str().unwrap(), command, folder);
    variables.get_mut("ORCHESTRATOR_WRAPPER").unwrap().insert_str(0, before);
    let mut shell = Command::new(&arguments[0]);
    shell.args(&arguments[1..]).env_clear().envs(variables).stdin(Stdio::null());
    shell.env("HOME", folder).env("PATH", "/usr/bin:/bin").env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    // conda-forge's build runs on the .NET that is installed beside it.
    shell.env("DOTNET_ROOT", program.ancestors().nth(2).unwrap().join("lib/dotnet"));
    let output = shell.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    let (_, printed) = stdout.split_once('\x1e').unwrap_or_else(|| panic!("no mark in {output:?}"));
    (output.status.code().unwrap(), printed.trim().to_owned())
}

#[test]
#[ignore = "needs PowerShell 7, or micromamba to install it"]
fn the_wrapper_passes_only_what_succeeded() {
    let program = powershell();
    let folder = tempfile::Builder::new().prefix("Mein [Projekt] ä").tempdir_in(cache()).unwrap();
    let scripts = [
        ("check.ps1", "sh -c 'echo 1 failed; exit 3'"),
        ("good.ps1", "sh -c 'echo A warning >&2; echo Größe'"),
        ("missing.ps1", "no-such-test-runner\n'Went on.'"),
    ];
    for (name, text) in scripts {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let constrained = "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'\n";
    for before in ["", constrained] {
        for (command, exit_code, printed) in [
            ("./good.ps1 # a comment", 0, "Größe"),
            ("Write-Output \"it's\" '\"100%\"'\n'Second line'", 0, "it's\n\"100%\"\nSecond line"),
            ("./check.ps1", 3, "1 failed"),
            ("sh -c 'exit 4'; 'Done.'", 4, "Done."),
            ("./missing.ps1", 1, "no-such-test-runner"),
            ("./absent.ps1", 1, "absent.ps1"),
            ("Get-Item absent", 1, ""),
            ("throw 'Broken.'", 1, "Broken."),
            ("if (", 1, ""),
            ("'Early.'; exit 7", 7, "Early."),
        ] {
            let (code, output) = run(&program, folder.path(), command, before);
            assert!(code == exit_code && output.contains(printed), "{before}{command}: {code}, {output}");
        }
    }
}

#[test]
#[ignore = "needs PowerShell 7, or micromamba to install it"]
fn the_templates_script_passes_only_if_its_tests_do() {
    let program = powershell();
    let folder = tempfile::tempdir_in(cache()).unwrap();
    let command = System::Windows.script_command().replacen("powershell", &format!("& '{}'", program.display()), 1);
    let passes = || run(&program, folder.path(), &command, "").0 == 0;
    assert!(!passes(), "there is no script yet");
    for (script, expected) in [
        ("sh -c 'echo A warning >&2'", true),
        ("'No program at all.'", true),
        ("sh -c 'exit 3'", false),
        ("sh -c 'exit 3'\n'Done.'", false),
        ("no-such-test-runner\n'Done.'", false),
        ("throw 'Failed.'", false),
        ("exit 2", false),
    ] {
        fs::write(folder.path().join("check.ps1"), script).unwrap();
        assert_eq!(passes(), expected, "{script}");
    }
}
