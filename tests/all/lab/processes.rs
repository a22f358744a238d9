//! Finds the processes that a test has started, and signals them.

use std::path::Path;

pub use sysinfo::Signal;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::Stage;

impl Stage {
    /// The live Codex processes that the program has started on this stage.
    pub fn our_codex(&self) -> Vec<u32> {
        let folder = self.dir.join("data/codex");
        working_in(&folder, |arguments| arguments.get(1).is_some_and(|first| first == "app-server"))
    }

    /// The live Claude Code processes that run a turn on this stage.
    pub fn our_claude(&self) -> Vec<u32> {
        let is_turn = |arguments: &[std::ffi::OsString]| arguments.iter().any(|argument| argument == "--restricted");
        [self.project.clone(), self.project.join("workspace")].iter().flat_map(|it| working_in(it, is_turn)).collect()
    }
}

/// The live processes in a folder of the test's own, by their command lines.
pub fn working_in(folder: &Path, wanted: impl Fn(&[std::ffi::OsString]) -> bool) -> Vec<u32> {
    let mut system = System::new().unwrap();
    let details =
        ProcessRefreshKind::nothing().without_tasks().with_cwd(UpdateKind::Always).with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    let live = system.processes().values().filter(|process| process.status() != ProcessStatus::Zombie);
    let found: Vec<_> = live.filter(|process| process.cwd() == Some(folder) && wanted(process.cmd())).collect();
    // A child looks like its parent until it has started its own program.
    let originals = found.iter().filter(|process| found.iter().all(|other| process.parent() != Some(other.pid())));
    originals.map(|process| process.pid().as_u32()).collect()
}

/// Writes a script that can be run at once, with its folders.
///
/// Another process writes it. If this one did, a child that another test starts at that moment would inherit the open
/// file, and running the script would fail with "Text file busy".
pub fn write_script(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut shell = std::process::Command::new("/bin/sh");
    shell.args(["-c", r#"printf %s "$1" > "$0" && chmod 755 "$0""#]).arg(path).arg(text);
    assert!(shell.status().unwrap().success());
}

pub fn signal(process: u32, signal: Signal) {
    let (mut system, process) = (System::new().unwrap(), Pid::from_u32(process));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), true, ProcessRefreshKind::nothing());
    system.process(process).map(|process| process.kill_with(signal));
}
