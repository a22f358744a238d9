//! The pinned Claude Code, against a scripted model behind the Messages API on loopback.

use std::fs;
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::model::read_request;
use super::{Gate, Stage, codex, wait_for};

const PINNED: &str = "2.1.358";

/// Installed on first use, apart from any other on this machine.
fn program() -> PathBuf {
    let packages = codex::install(&format!("claude-{PINNED}"), &format!("@anthropic-ai/claude-code@{PINNED}"));
    let builds =
        fs::read_dir(packages.join("@anthropic-ai")).unwrap().map(|entry| entry.unwrap().path().join("claude"));
    builds.filter(|build| build.is_file()).min().expect("a build for this system")
}

/// One model request as Claude Code sent it.
pub struct Asked {
    /// Counted from 0 over all chats.
    pub number: usize,
    pub body: Value,
}

impl Asked {
    fn blocks(&self, role: &str) -> Vec<Value> {
        let messages = self.body["messages"].as_array().unwrap().iter().filter(|message| message["role"] == role);
        let blocks = messages.flat_map(|message| match &message["content"] {
            Value::Array(blocks) => blocks.clone(),
            text => vec![json!({"type": "text", "text": text})],
        });
        blocks.collect()
    }

    /// The history's texts of one role.
    pub fn texts(&self, role: &str) -> String {
        self.blocks(role).iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
    }

    /// Our messages in the history, without the material that is quoted before them.
    pub fn messages(&self) -> String {
        let blocks = self.blocks("user");
        let texts = blocks.iter().filter_map(|block| block["text"].as_str());
        texts.filter(|text| text.starts_with("[Workflow]")).collect::<Vec<_>>().join("\n")
    }

    /// The results of all tool calls so far, each with whether it is an error.
    pub fn tool_results(&self) -> Vec<(String, bool)> {
        let results = self.blocks("user").into_iter().filter(|block| block["type"] == "tool_result");
        results.map(|result| (result["content"].to_string(), result["is_error"] == true)).collect()
    }

    pub fn system(&self) -> String {
        self.body["system"].to_string()
    }
}

/// What the model does. A string is a final answer.
pub enum Said {
    Text(String),
    /// A progress note, a tool's name and its input.
    Call(&'static str, &'static str, Value),
    /// Any blocks, and the reason why the reply stops. Without one, the stream breaks off after them.
    Blocks(Vec<Block>, Option<&'static str>),
    Fail(u16),
    /// Like `Fail`, with the API's own words.
    Refuse(u16, &'static str),
    After(Gate, String),
}

#[derive(Clone)]
pub enum Block {
    Text(String),
    /// A tool's name and its input.
    Call(&'static str, Value),
}

impl<T: Into<String>> From<T> for Said {
    fn from(text: T) -> Self {
        Said::Text(text.into())
    }
}

/// Each request costs 110 tokens, and reads 7 more from the cache.
pub struct ClaudeModel {
    requests: Arc<Mutex<Vec<Arc<Asked>>>>,
    wrapper: PathBuf,
}

impl ClaudeModel {
    /// Gives the stage a Claude Code that has an empty home and none of our variables.
    pub fn attach<S: Into<Said>>(stage: &mut Stage, script: impl Fn(&Asked) -> S + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let home = stage.dir.join("claude-home");
        fs::create_dir(&home).unwrap();
        let wrapper = stage.dir.join("claude");
        let lines = [
            "#!/bin/sh\nexec env -i PATH=/usr/bin:/bin ANTHROPIC_API_KEY=made-up CLAUDE_CODE_MAX_RETRIES=0".to_owned(),
            format!("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 HOME='{}'", home.display()),
            r#"CLAUDE_CODE_SKIP_PROMPT_HISTORY="$CLAUDE_CODE_SKIP_PROMPT_HISTORY""#.to_owned(),
            format!("HTTPS_PROXY=http://{} NO_PROXY=127.0.0.1", stage.model.address),
            format!("ANTHROPIC_BASE_URL=http://{} '{}' \"$@\"", listener.local_addr().unwrap(), program().display()),
        ];
        super::processes::write_script(&wrapper, &lines.join(" "));
        stage.set("CLAUDE_BIN", &wrapper);

        let model = Self { requests: Arc::default(), wrapper };
        let requests = model.requests.clone();
        let script = Arc::new(script);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let requests = requests.clone();
                let script = script.clone();
                // An error means that Claude Code has hung up.
                thread::spawn(move || serve(stream, &requests, |asked| script(asked).into()).ok());
            }
        });
        model
    }

    pub fn requests(&self) -> Vec<Arc<Asked>> {
        self.requests.lock().unwrap().clone()
    }

    pub fn last(&self) -> Arc<Asked> {
        self.requests().pop().expect("a request")
    }

    pub fn await_requests(&self, count: usize) {
        wait_for(&format!("Claude's request {count}"), || self.requests().len() >= count);
    }

    pub fn sign_out(&self) {
        let script = fs::read_to_string(&self.wrapper).unwrap();
        fs::write(&self.wrapper, script.replace("ANTHROPIC_API_KEY=made-up", "")).unwrap();
    }
}

fn serve(mut stream: TcpStream, requests: &Mutex<Vec<Arc<Asked>>>, script: impl Fn(&Asked) -> Said) -> io::Result<()> {
    let (path, bytes) = read_request(&stream)?;
    if path.split('?').next() != Some("/v1/messages") {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\nconnection: close\r\n\r\n");
    }
    let body = serde_json::from_slice(&bytes)?;
    let asked = {
        let mut requests = requests.lock().unwrap();
        let asked = Arc::new(Asked { number: requests.len(), body });
        requests.push(asked.clone());
        asked
    };
    // Like the real API.
    let has_empty_text =
        asked.blocks("user").iter().any(|block| block["text"].as_str().is_some_and(|text| text.trim().is_empty()));
    let (blocks, stop_reason) = match if has_empty_text { Said::Fail(400) } else { script(&asked) } {
        Said::Text(answer) => (vec![Block::Text(answer)], Some("end_turn")),
        Said::After(gate, answer) => {
            gate.pass();
            (vec![Block::Text(answer)], Some("end_turn"))
        }
        Said::Call(note, name, input) => (vec![Block::Text(note.into()), Block::Call(name, input)], Some("tool_use")),
        Said::Blocks(blocks, stop_reason) => (blocks, stop_reason),
        Said::Fail(status) => return refuse(stream, status, "It went wrong."),
        Said::Refuse(status, message) => return refuse(stream, status, message),
    };
    let usage = json!({"input_tokens": 60, "cache_creation_input_tokens": 40, "cache_read_input_tokens": 7, "output_tokens": 1});
    let id = format!("msg_{}", asked.number);
    let message = json!({"type": "message", "id": id, "role": "assistant", "model": asked.body["model"], "content": [], "usage": usage});
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, block) in blocks.into_iter().enumerate() {
        let (block, delta) = match block {
            Block::Text(text) => (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text})),
            Block::Call(name, input) => (
                json!({"type": "tool_use", "id": format!("toolu_{}_{index}", asked.number), "name": name, "input": {}}),
                json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            ),
        };
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    if let Some(reason) = stop_reason {
        events.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 10}}));
        events.push(json!({"type": "message_stop"}));
    }
    let mut reply = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n".to_owned();
    for event in events {
        reply += &format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap());
    }
    stream.write_all(reply.as_bytes())
}

fn refuse(mut stream: TcpStream, status: u16, message: &str) -> io::Result<()> {
    let error = json!({"type": "error", "error": {"type": "api_error", "message": message}});
    let head = "content-type: application/json\r\nconnection: close";
    write!(stream, "HTTP/1.1 {status} Scripted\r\n{head}\r\n\r\n{error}")
}

impl Stage {
    /// For a stage on which Claude Code has worked in one folder.
    pub fn claude_transcript(&self, chat: &str) -> PathBuf {
        let folder = fs::read_dir(self.dir.join("claude-home/.claude/projects")).unwrap().next().unwrap().unwrap();
        folder.path().join(format!("{}.jsonl", chat.trim_start_matches("claude-")))
    }
}
