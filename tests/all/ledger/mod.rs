//! The job ledger, and a data folder of its own for each test.

#[cfg(unix)]
mod codex;
mod commands;
#[cfg(unix)]
pub mod delivery;
mod folders;
mod integrity;
mod rules;
mod view;

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::lab::{PROGRAM, Stage};

pub struct Bridge {
    pub folder: TempDir,
    pub env: Vec<(OsString, OsString)>,
}

/// A daemon, or another process that must not outlive its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub fn id(value: &Value) -> String {
    value["id"].as_str().expect("an ID").to_owned()
}

impl Bridge {
    /// An empty folder in capture mode.
    pub fn new() -> Bridge {
        Bridge::at(TempDir::new().unwrap(), Vec::new())
    }

    /// With the stage's Codex.
    pub fn on(stage: &Stage) -> Bridge {
        Bridge::at(TempDir::new_in(&stage.dir).unwrap(), stage.env.clone())
    }

    fn at(folder: TempDir, env: Vec<(OsString, OsString)>) -> Bridge {
        let mut bridge = Bridge { folder, env };
        for (name, file) in [
            ("HOME", ""),
            ("TASK_BRIDGE_HOME", "Büro's ledger"),
            ("CODEX_ORCHESTRATOR_HOME", "data"),
            ("TASK_BRIDGE_CAPTURE_FILE", "capture.jsonl"),
        ] {
            bridge.set(name, bridge.path(file).display());
        }
        bridge.set("LANGUAGE", "en");
        bridge.set("TASK_BRIDGE_USER_CHAT_ID", "");
        bridge.set("OPENCLAW_STATE_DIR", "");
        bridge
    }

    /// With one job.
    pub fn with_job() -> Bridge {
        let bridge = Bridge::new();
        bridge.ok(&["create-job", "--title", "Shop"]);
        bridge
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.env.push((name.into(), value.to_string().into()));
    }

    pub fn path(&self, file: &str) -> PathBuf {
        dunce::canonicalize(self.folder.path()).unwrap().join(file)
    }

    pub fn home(&self) -> PathBuf {
        self.path("Büro's ledger")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.arg("task-bridge").args(args).envs(self.env.clone()).current_dir(self.folder.path());
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    pub fn start(&self, args: &[&str]) -> Running {
        Running(self.command(args).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// The JSON and the warnings of a command that must succeed.
    pub fn warned(&self, args: &[&str]) -> (Value, String) {
        let Output { status, stdout, stderr } = self.run(args);
        let warnings = String::from_utf8(stderr).unwrap();
        assert!(status.success(), "{args:?}: {status}: {warnings}");
        (serde_json::from_slice(&stdout).unwrap(), warnings)
    }

    pub fn ok(&self, args: &[&str]) -> Value {
        self.warned(args).0
    }

    /// Asserts the exit code, that nothing was printed, and that the message names the cause.
    pub fn refuses(&self, args: &[&str], code: i32, cause: &str) {
        let Output { status, stdout, stderr } = self.run(args);
        let message = String::from_utf8(stderr).unwrap();
        assert_eq!((status.code(), stdout.len()), (Some(code), 0), "{args:?}: {message}");
        assert!(message.contains(cause), "{args:?}: {message}");
    }

    pub fn task(&self, agent: &str, requirement: &str) -> String {
        id(&self.ok(&["create-task", "--assign", agent, "--requirement", requirement]))
    }

    pub fn show(&self, task: &str) -> Value {
        self.ok(&["show-task", task])
    }

    pub fn round(&self) -> Value {
        self.ok(&["daemon", "--iterations", "1"])
    }

    /// The receivers and texts of the captured messages that begin with `tag`.
    pub fn captured(&self, tag: &str) -> Vec<(String, String)> {
        let lines = fs::read_to_string(self.path("capture.jsonl")).unwrap_or_default();
        let sent = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let sent = sent.map(|line| ["agent", "message"].map(|key| line[key].as_str().unwrap().to_owned()).into());
        sent.filter(|(_, message): &(String, String)| message.starts_with(tag)).collect()
    }

    /// Writes a job as task-bridge does, with one task for each state given, and makes it the current one.
    pub fn write_old_job(&self, job: &str, states: impl IntoIterator<Item = &'static str>) {
        let (folder, time) = (self.home().join("jobs").join(job), "2027-01-01T08:19:09.920486Z");
        fs::create_dir_all(folder.join("tasks")).unwrap();
        fs::write(self.home().join("current_job"), format!("{job}\n")).unwrap();
        let json = serde_json::json!({"id": job, "title": "Alt", "notify_target": "team-leader", "createdAt": time, "updatedAt": time});
        fs::write(folder.join("job.json"), json.to_string()).unwrap();
        for (number, state) in states.into_iter().enumerate() {
            let id = format!("task-{job}-{number:06}");
            let json = serde_json::json!({
                "id": id, "job_id": job, "assigned_agent": "code-agent", "notify_target": "team-leader", "state": state,
                "requirement": "修复 token 过期问题", "result": "2/3 Tests grün", "detail_path": "/elsewhere/detail.md",
                "createdAt": time, "updatedAt": "2027-01-01T08:20:00Z", "label": ["kept"],
            });
            fs::write(folder.join("tasks").join(format!("{id}.json")), json.to_string()).unwrap();
        }
    }
}
