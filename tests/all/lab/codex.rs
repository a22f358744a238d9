//! The pinned Codex, and the least client of it: "another Codex client", and the floor for the handoff gap.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use codex_orchestrator::base::ChatId;
use serde_json::{Value, json};

pub const PINNED: &str = "0.177.4";

/// Codex refuses a home under the system's temporary folder, so the tests keep their files here.
pub fn cache() -> PathBuf {
    let folder = dirs::cache_dir().expect("a cache folder").join("codex-orchestrator-tests");
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The version under test: the pinned one, unless `TEST_CODEX_VERSION` names another.
pub fn version() -> String {
    std::env::var("TEST_CODEX_VERSION").unwrap_or_else(|_| PINNED.into())
}

/// Where npm has put this version of Codex. It is installed on first use.
pub fn packages(version: &str) -> PathBuf {
    install(&format!("codex-{version}"), &format!("@openai/codex@{version}"))
}

/// Has npm put the package into the cache's folder of this name, unless it is there, and gives its `node_modules`.
pub fn install(name: &str, package: &str) -> PathBuf {
    let folder = cache().join(name);
    let lock = File::create(cache().join("install.lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("complete").exists() {
        let mut npm = Command::new(which::which("npm").expect("the tests need npm, to install Codex and Claude Code"));
        let npm = npm.args(["install", "--no-audit", "--no-fund", "--prefix"]).arg(&folder);
        let output = npm.args(["--ignore-scripts", package]).output().unwrap();
        assert!(output.status.success(), "npm failed: {}", String::from_utf8_lossy(&output.stderr));
        File::create(folder.join("complete")).unwrap();
    }
    folder.join("node_modules")
}

/// The native program under test.
pub fn program() -> PathBuf {
    program_of(&version())
}

pub fn program_of(version: &str) -> PathBuf {
    let inside = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut targets = inside(packages(version).join("@openai")).flat_map(|package| inside(package.join("vendor")));
    targets.next().expect("a build for this system").join(format!("bin/codex{}", std::env::consts::EXE_SUFFIX))
}

/// Dropping it ends its Codex, which frees its chats.
pub struct Client {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    last_id: u64,
}

impl Client {
    pub fn start(env: &[(OsString, OsString)]) -> Self {
        let mut command = Command::new(program());
        command.arg("app-server").envs(env.iter().cloned()).current_dir(cache());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut client = Self { process, lines, last_id: 0 };
        let about = json!({"name": "other", "version": "0"});
        client.call("initialize", json!({"clientInfo": about, "capabilities": {"experimentalApi": true}}));
        client.write(json!({"method": "initialized"}));
        client
    }

    fn write(&mut self, message: Value) {
        self.process.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    fn until(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let mut messages = self.lines.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap());
        messages.find(wanted).expect("Codex has ended")
    }

    pub fn try_call(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.last_id += 1;
        let id = self.last_id;
        self.write(json!({"id": id, "method": method, "params": params}));
        let mut reply = self.until(|message| message["id"] == id && message["method"].is_null());
        if reply["error"].is_null() { Ok(reply["result"].take()) } else { Err(reply["error"].take()) }
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.try_call(method, params).unwrap_or_else(|error| panic!("{method}: {error}"))
    }

    /// A new chat, which this client holds. Codex lists it once it has had a turn.
    pub fn chat(&mut self, name: &str, folder: &Path) -> ChatId {
        let chat = self.call("thread/start", json!({"cwd": folder}))["thread"]["id"].as_str().unwrap().into();
        self.call("thread/name/set", json!({"threadId": chat, "name": name}));
        chat
    }

    /// Whether the chat was free to be taken.
    pub fn take(&mut self, chat: &ChatId) -> bool {
        self.try_call("thread/resume", json!({"threadId": chat, "excludeTurns": true})).is_ok()
    }

    pub fn begin_turn(&mut self, chat: &ChatId, text: &str) {
        let (input, sandbox) = (json!([{"type": "text", "text": text}]), json!({"type": "workspaceWrite"}));
        let params = json!({"threadId": chat, "input": input, "sandboxPolicy": sandbox, "approvalPolicy": "never"});
        self.call("turn/start", params);
    }

    pub fn await_turn(&mut self) {
        self.until(|message| message["method"] == "turn/completed");
    }

    pub fn turn(&mut self, chat: &ChatId, text: &str) {
        self.begin_turn(chat, text);
        self.await_turn();
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input.
        self.process.wait().ok();
    }
}
