//! A fresh project, data folder and Codex home around the program, as a child or inside the test's process.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use codex_orchestrator::runtime::{Options, Service};
use codex_orchestrator::task_bridge::{BridgeExtension, ledger};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};

use super::codex::{self, Client};
use super::model::{Model, Reply, Request};
use super::{Flow, wait_for};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_codex-orchestrator");

/// Make it before whatever runs on it, so that it is dropped last.
pub struct Stage {
    pub model: Model,
    pub dir: PathBuf,
    /// An empty folder, with a space and an umlaut in its name.
    pub project: PathBuf,
    /// The variables of the program and of Codex. Later ones win.
    pub env: Vec<(OsString, OsString)>,
    _dir: TempDir,
}

impl Stage {
    /// Each model request costs 1,000 tokens.
    pub fn new<R: Into<Reply>>(script: impl Fn(&Request) -> R + Send + Sync + 'static) -> Self {
        let model = Model::start(move |request| script(request).into());
        let temporary = tempfile::Builder::new().prefix("stage-").tempdir_in(codex::cache()).unwrap();
        let dir = dunce::canonicalize(temporary.path()).unwrap();
        let mut stage = Self { model, project: dir.join("Mein Projekt ä"), dir, env: Vec::new(), _dir: temporary };
        for folder in [&stage.project, &stage.dir.join("codex")] {
            fs::create_dir(folder).unwrap();
        }
        for (name, path) in [
            ("HOME", ""),
            // A Claude Code that is on this machine is never used.
            ("CLAUDE_BIN", "no-claude"),
            ("CODEX_HOME", "codex"),
            ("CODEX_ORCHESTRATOR_HOME", "data"),
            ("TASK_BRIDGE_HOME", "bridge"),
            ("TASK_BRIDGE_CAPTURE_FILE", "capture.jsonl"),
        ] {
            stage.set(name, stage.dir.join(path));
        }
        stage.set("CODEX_BIN", codex::program());
        ["LANGUAGE", "LC_ALL", "LANG"].into_iter().for_each(|name| stage.set(name, "en_US.UTF-8"));
        // Whatever else Codex might call ends at the model's port, which refuses it.
        for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"] {
            stage.set(name, format!("http://{}", stage.model.address));
        }
        ["NO_PROXY", "no_proxy"].into_iter().for_each(|name| stage.set(name, "127.0.0.1"));
        // The desktop of whoever runs the tests is left alone.
        for name in ["DBUS_SYSTEM_BUS_ADDRESS", "DBUS_SESSION_BUS_ADDRESS"] {
            stage.set(name, format!("unix:path={}", stage.dir.join("no-bus").display()));
        }
        stage.configure("");
        stage
    }

    /// For a test that has no use for the model's answers.
    pub fn quiet() -> Self {
        Self::new(|request| format!("Answer {}.", request.number))
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.push((name.into(), value.as_ref().into()));
    }

    /// Writes Codex's `config.toml` with further lines, such as `features.request_permissions_tool = true`. They take
    /// the place of ours with the same key.
    pub fn configure(&self, more: &str) {
        let ours = format!(
            "model = 'scripted'
            model_provider = 'scripted'
            check_for_update_on_startup = false
            analytics.enabled = false
            features.plugins = false
            features.apps = false
            features.shell_snapshot = false
            model_providers.scripted.name = 'scripted'
            model_providers.scripted.base_url = 'http://{}/v1'
            model_providers.scripted.wire_api = 'responses'
            model_providers.scripted.request_max_retries = 0
            model_providers.scripted.stream_max_retries = 0",
            self.model.address
        );
        let key = |line: &str| line.split_whitespace().next().map(str::to_owned);
        let kept = ours.lines().filter(|line| more.lines().all(|other| key(other) != key(line)));
        let lines: Vec<&str> = kept.chain(more.lines()).map(str::trim).collect();
        fs::write(self.dir.join("codex/config.toml"), lines.join("\n")).unwrap();
    }

    /// For a runtime in this process, without a window. `Window::open` takes them too.
    pub fn options(&self) -> Options {
        let post = ledger::Config {
            program: PROGRAM.into(),
            capture: Some(self.dir.join("capture.jsonl")),
            ..ledger::Config::from_environment().unwrap()
        };
        Options {
            home: self.dir.join("data"),
            codex_program: self.env.iter().rfind(|(name, _)| name == "CODEX_BIN").map(|(_, path)| path.into()),
            codex_env: self.env.clone(),
            window: None,
            extension: BridgeExtension::at(self.dir.join("bridge"), post),
        }
    }

    /// A runtime in this process that behaves as a window's does.
    pub fn service(&self) -> Service {
        Service::start(Options { window: Some(Arc::new(|| {})), ..self.options() }).unwrap()
    }

    pub fn other_client(&self) -> Client {
        Client::start(&self.env)
    }

    /// Writes the workflow file.
    pub fn file(&self, flow: &Flow) -> String {
        let path = self.dir.join("workflow.json");
        fs::write(&path, format!("{:#}", flow.0)).unwrap();
        text(&path).into()
    }

    /// The program, not yet started.
    pub fn command(&self) -> Command {
        let mut command = Command::new(PROGRAM);
        command.envs(self.env.iter().cloned()).current_dir(&self.dir).stdin(Stdio::null());
        command
    }

    pub fn start(&self, args: &[&str]) -> Running {
        let [out, err] = [(); 2].map(|()| NamedTempFile::new_in(&self.dir).unwrap());
        let stream = |file: &NamedTempFile| File::create(file).unwrap();
        Running {
            child: self.command().args(args).stdout(stream(&out)).stderr(stream(&err)).spawn().unwrap(),
            out,
            err,
        }
    }

    pub fn cli(&self, args: &[&str]) -> Finished {
        self.start(args).finish()
    }

    /// Starts a command on the stage's project, such as `["resume", "--json"]` or `["stop"]`.
    pub fn start_here(&self, args: &[&str]) -> Running {
        self.start(&[args, &["--project", text(&self.project)]].concat())
    }

    pub fn begin(&self, flow: &Flow, input: &str) -> Running {
        self.start_here(&["run", &self.file(flow), "--json", "--input", input])
    }

    pub fn run(&self, flow: &Flow) -> Finished {
        self.begin(flow, "Begin the work.").finish()
    }

    pub fn resume(&self, args: &[&str]) -> Finished {
        self.start_here(&[&["resume", "--json"], args].concat()).finish()
    }

    /// The first model request of each turn.
    pub fn turns(&self) -> Vec<Arc<Request>> {
        self.model.requests().into_iter().filter(|request| !request.after_tool()).collect()
    }

    pub fn turns_of(&self, agent: &str) -> Vec<Arc<Request>> {
        self.turns().into_iter().filter(|request| request.agent() == agent).collect()
    }

    /// The agents that have had turns, such as `"A B A"`.
    pub fn order(&self) -> String {
        let agents = self.turns().into_iter().map(|request| request.agent());
        agents.filter(|agent| !agent.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Waits until the model has had this many requests.
    pub fn await_requests(&self, count: usize) {
        wait_for(&format!("model request {count}"), || self.model.count() >= count);
    }
}

fn text(path: &Path) -> &str {
    path.to_str().expect("a path in UTF-8")
}

/// The program as a child. Dropping it kills it.
pub struct Running {
    pub child: Child,
    out: NamedTempFile,
    err: NamedTempFile,
}

impl Running {
    /// What it has printed so far.
    pub fn out(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.out).unwrap()).into_owned()
    }

    /// What it has said on stderr so far.
    pub fn err(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.err).unwrap()).into_owned()
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        if !super::holds_in_time(|| self.has_ended()) {
            panic!("the program did not end. It printed:\n{}", self.out());
        }
        Finished {
            code: self.child.wait().unwrap().code(),
            out: self.out(),
            err: fs::read_to_string(&self.err).unwrap(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "the exit code, after:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}", self.out))
    }

    /// The lines of `--json` with this `event`.
    pub fn events(&self, kind: &str) -> Vec<Value> {
        let events = self.out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        events.filter(|event| event["event"] == kind).collect()
    }
}
