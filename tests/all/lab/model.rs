//! A scripted model behind the Responses API, on loopback, for the real Codex to talk to. Like OpenAI, it refuses
//! an output schema that breaks the rules of strict mode.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use codex_orchestrator::model::schema::objection;
use serde_json::{Value, json};

use super::PATIENCE;

/// How the user messages begin that Codex adds by itself.
const CODEX_NOTES: [&str; 3] = ["<environment_context>", "<turn_aborted>", "<subagent_notification>"];

/// One model request as Codex sent it.
pub struct Request {
    /// Counted from 0 over all chats.
    pub number: usize,
    pub body: Value,
    pub at: Instant,
    /// When its reply was complete.
    pub done_at: OnceLock<Instant>,
}

impl Request {
    fn input(&self) -> &[Value] {
        self.body["input"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The history's messages of one role: `user`, `assistant` or `developer`.
    pub fn texts(&self, role: &str) -> Vec<String> {
        self.input().iter().filter(|item| item["role"] == role).map(text_of).collect()
    }

    /// The newest user message that Codex did not add itself.
    pub fn last_user(&self) -> String {
        let is_ours = |text: &String| !CODEX_NOTES.iter().any(|note| text.starts_with(note));
        self.texts("user").into_iter().rfind(is_ours).unwrap_or_default()
    }

    /// Every message of the history.
    pub fn everything(&self) -> String {
        self.input().iter().map(text_of).collect::<Vec<_>>().join("\n")
    }

    /// The quoted material in the history, which Codex sends as results that answer no call.
    pub fn quoted(&self) -> Vec<String> {
        let items = self.input().iter().filter(|item| item["call_id"].is_null());
        items.filter_map(|item| item["output"].as_str().map(str::to_owned)).collect()
    }

    pub fn chat(&self) -> &str {
        self.body["prompt_cache_key"].as_str().unwrap_or_default()
    }

    /// The tool's result that this request follows. `None` for the first request of a turn.
    pub fn tool_result(&self) -> Option<String> {
        let is_result = |item: &Value| item["call_id"].is_string() && !item["output"].is_null();
        let newest = self.input().iter().rfind(|it| is_result(it) || it["role"] == "user" || it["role"] == "assistant");
        let output = &newest.filter(|item| is_result(item))?["output"];
        Some(output.as_str().map_or_else(|| output.to_string(), str::to_owned))
    }

    pub fn after_tool(&self) -> bool {
        self.tool_result().is_some()
    }

    /// The agent whose prompt is in force, by the `<<agent:Name>>` in it. Empty if there is none.
    pub fn agent(&self) -> String {
        let instructions = self.texts("developer").join("\n");
        let name = instructions.rsplit_once("<<agent:").and_then(|(_, rest)| rest.split_once(">>"));
        name.map_or("", |(name, _)| name).into()
    }

    pub fn schema(&self) -> Option<&Value> {
        self.body.pointer("/text/format/schema")
    }
}

fn text_of(item: &Value) -> String {
    item["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str()).collect()
}

/// What the model does. A string is a plain final answer.
#[derive(Clone, Default)]
pub struct Reply {
    texts: Vec<String>,
    trickle: Option<Duration>,
    note: Option<String>,
    part: Option<String>,
    reasoning: Option<String>,
    without_phases: bool,
    without_usage: bool,
    cached: u64,
    fills_context: bool,
    call: Option<Value>,
    failure: Option<(u16, Value)>,
    headers: Vec<(String, String)>,
    delay: Duration,
    gate: Option<Gate>,
    cut: bool,
    stream_error: Option<Value>,
}

impl<T: Into<String>> From<T> for Reply {
    fn from(text: T) -> Self {
        Self { texts: vec![text.into()], ..Self::default() }
    }
}

impl Reply {
    /// An answer that ends with a status.
    pub fn marked(text: impl AsRef<str>, status: &str) -> Self {
        format!("{}\n\n[Workflow-Status: {status}]", text.as_ref()).into()
    }

    /// Calls a tool, named `tool` or `namespace.tool`.
    pub fn tool(name: &str, arguments: Value) -> Self {
        let mut call = json!({"type": "function_call", "name": name, "arguments": arguments.to_string()});
        if let Some((namespace, name)) = name.split_once('.') {
            (call["namespace"], call["name"]) = (namespace.into(), name.into());
        }
        Self { call: Some(call), ..Self::default() }
    }

    pub fn shell(command: &str) -> Self {
        Self::tool("exec_command", json!({"cmd": command, "login": false, "yield_time_ms": 30_000}))
    }

    /// Asks to run a command outside the sandbox.
    pub fn escalate(command: &str, reason: &str) -> Self {
        let mut arguments = json!({"cmd": command, "login": false, "yield_time_ms": 30_000, "justification": reason});
        arguments["sandbox_permissions"] = "require_escalated".into();
        Self::tool("exec_command", arguments)
    }

    /// Adds a file by a patch. Outside the sandbox, that needs an approval.
    pub fn add_file(path: &str, content: &str) -> Self {
        let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
        Self::shell(&format!("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\nEOF"))
    }

    /// An HTTP error: 500 and 429 pass, 401 is a refused login, and 400 is Codex's `other`.
    pub fn fail(status: u16, message: &str) -> Self {
        Self { failure: Some((status, json!({"message": message}))), ..Self::default() }
    }

    /// An HTTP error with a code of the provider's.
    pub fn fail_with_code(status: u16, code: &str, message: &str) -> Self {
        Self { failure: Some((status, json!({"code": code, "message": message}))), ..Self::default() }
    }

    /// `resets` is in seconds since 1970.
    pub fn usage_limit(resets: i64) -> Self {
        let error = json!({"type": "usage_limit_reached", "resets_at": resets});
        Self { failure: Some((429, error)), ..Self::default() }.with_quota(100, resets)
    }

    /// The API key has no credit.
    pub fn no_credit() -> Self {
        let error = json!({"type": "insufficient_quota", "code": "insufficient_quota"});
        Self { failure: Some((429, error)), ..Self::default() }
    }

    /// The ChatGPT workspace has no credit, or has reached its cap. Codex learns which from a header.
    pub fn workspace_limit(kind: &str) -> Self {
        let failure = Some((429, json!({"type": "usage_limit_reached"})));
        Self { failure, headers: vec![("x-codex-rate-limit-reached-type".into(), kind.into())], ..Self::default() }
    }

    /// The stream begins, and then reports an error.
    pub fn fail_in_stream(code: &str) -> Self {
        Self { stream_error: Some(json!({"code": code, "message": "It went wrong."})), ..Self::default() }
    }

    /// The stream ends too soon.
    pub fn cut() -> Self {
        Self { cut: true, ..Self::default() }
    }

    /// One more final answer in the same response.
    pub fn and(mut self, text: impl Into<String>) -> Self {
        self.texts.push(text.into());
        self
    }

    /// The last answer streams in pieces of 20 characters. A gate then holds back only its completion.
    pub fn trickled(self, millis: u64) -> Self {
        Self { trickle: Some(Duration::from_millis(millis)), ..self }
    }

    /// A progress note comes first. On `Reply::default()` it is all that the turn gives.
    pub fn with_note(self, note: &str) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// A summary of the reasoning comes first, if the request asks for one.
    pub fn with_reasoning(self, summary: &str) -> Self {
        Self { reasoning: Some(summary.into()), ..self }
    }

    /// An earlier part of the answer comes first.
    pub fn with_part(self, part: &str) -> Self {
        Self { part: Some(part.into()), ..self }
    }

    /// Like a provider that counts no tokens.
    pub fn without_usage(self) -> Self {
        Self { without_usage: true, ..self }
    }

    /// Like a provider that does not tell notes from answers.
    pub fn without_phases(self) -> Self {
        Self { without_phases: true, ..self }
    }

    /// This many of the request's 990 input tokens come from the cache.
    /// Claims so much input that Codex compacts the chat before its next turn.
    pub fn filling_context(self, fills_context: bool) -> Self {
        Self { fills_context, ..self }
    }

    pub fn with_cached(self, cached: u64) -> Self {
        Self { cached, ..self }
    }

    pub fn with_quota(self, used_percent: u8, resets: i64) -> Self {
        self.with_limit("codex", used_percent, resets)
    }

    /// `codex` is the account's main limit, and any other is one model's.
    pub fn with_limit(mut self, limit: &str, used_percent: u8, resets: i64) -> Self {
        let figures = [("used-percent", used_percent.into()), ("window-minutes", 300), ("reset-at", resets)];
        self.headers.extend(figures.map(|(name, value)| (format!("x-{limit}-primary-{name}"), value.to_string())));
        self
    }

    /// Holds back all but the note until the gate is open.
    pub fn after(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    pub fn delayed(self, millis: u64) -> Self {
        Self { delay: Duration::from_millis(millis), ..self }
    }
}

/// Keeps a turn running for as long as a test needs.
#[derive(Clone, Default)]
pub struct Gate(Arc<(Mutex<bool>, Condvar)>);

impl Gate {
    pub fn open(&self) {
        *self.0.0.lock().unwrap() = true;
        self.0.1.notify_all();
    }

    pub(super) fn pass(&self) {
        drop(self.0.1.wait_timeout_while(self.0.0.lock().unwrap(), 2 * PATIENCE, |open| !*open));
    }
}

pub struct Model {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    script: Box<dyn Fn(&Request) -> Reply + Send + Sync>,
    /// How many there have been, and those that have not been taken.
    requests: Mutex<(usize, Vec<Arc<Request>>)>,
    ids: AtomicU64,
    closed: AtomicBool,
    pages: Mutex<HashMap<&'static str, (u16, Value)>>,
    /// The path of every request for one of them.
    visits: Mutex<Vec<String>>,
}

impl Model {
    pub fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (requests, ids, closed, pages, visits) = Default::default();
        let shared = Arc::new(Shared { script: Box::new(script), requests, ids, closed, pages, visits });
        let model = Self { address: listener.local_addr().unwrap(), shared: shared.clone() };
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.closed.load(Ordering::SeqCst)) {
                let shared = shared.clone();
                // An error means that Codex has hung up: its turn was interrupted, or it was killed.
                thread::spawn(move || shared.serve(stream).ok());
            }
        });
        model
    }

    /// From now on, this answers the requests whose paths end so.
    pub fn set_page(&self, end: &'static str, status: u16, page: Value) {
        self.shared.pages.lock().unwrap().insert(end, (status, page));
    }

    /// How often that page has been asked for.
    pub fn visits(&self, end: &str) -> usize {
        self.shared.visits.lock().unwrap().iter().filter(|path| path.ends_with(end)).count()
    }

    pub fn requests(&self) -> Vec<Arc<Request>> {
        self.shared.requests.lock().unwrap().1.clone()
    }

    pub fn count(&self) -> usize {
        self.shared.requests.lock().unwrap().0
    }

    /// For long runs, since each request holds its chat's whole history.
    pub fn take_requests(&self) -> Vec<Arc<Request>> {
        std::mem::take(&mut self.shared.requests.lock().unwrap().1)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.shared.closed.store(true, Ordering::SeqCst);
        TcpStream::connect(self.address).ok();
    }
}

impl Shared {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let (path, bytes) = read_request(&stream)?;
        if let Some((_, (status, page))) = self.pages.lock().unwrap().iter().find(|(end, _)| path.ends_with(**end)) {
            self.visits.lock().unwrap().push(path);
            return write!(stream, "HTTP/1.1 {status} Scripted\r\nconnection: close\r\n\r\n{page}");
        } else if path != "/v1/responses" {
            return stream.write_all(b"HTTP/1.1 404 Not Found\r\nconnection: close\r\n\r\n");
        }
        let (at, body) = (Instant::now(), serde_json::from_slice(&bytes)?);
        let request = {
            let (count, kept) = &mut *self.requests.lock().unwrap();
            *count += 1;
            kept.push(Arc::new(Request { number: *count - 1, body, at, done_at: OnceLock::new() }));
            kept[kept.len() - 1].clone()
        };
        let reply = match request.schema().and_then(objection) {
            Some(rule) => Reply::fail(400, &format!("Invalid schema: {rule}")),
            None => (self.script)(&request),
        };
        let wait = || {
            thread::sleep(reply.delay);
            reply.gate.iter().for_each(Gate::pass);
        };
        let headers: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let head = |status: u16, kind: &str| {
            format!("HTTP/1.1 {status} Scripted\r\ncontent-type: {kind}\r\nconnection: close\r\n{headers}\r\n")
        };
        if let Some((status, error)) = &reply.failure {
            wait();
            return stream
                .write_all(format!("{}{}", head(*status, "application/json"), json!({"error": error})).as_bytes());
        }
        let mut response = json!({"id": self.id("resp")});
        let mut events = head(200, "text/event-stream") + &event("created", json!({"response": response}));
        if let Some(text) = reply.reasoning.as_ref().filter(|_| request.body["reasoning"]["summary"].is_string()) {
            let item =
                json!({"type": "reasoning", "id": self.id("rs"), "summary": [{"type": "summary_text", "text": text}]});
            events += &event("output_item.done", json!({"item": item}));
        }
        events.extend(reply.note.iter().flat_map(|note| self.message(note, Some("commentary"), usize::MAX)));
        events.extend(reply.part.iter().flat_map(|part| self.message(part, Some("partial_answer"), usize::MAX)));
        stream.write_all(events.as_bytes())?;
        let piece = |at: usize| if reply.trickle.is_some() && at + 1 == reply.texts.len() { 20 } else { usize::MAX };
        let phase = if reply.without_phases { None } else { Some("final_answer") };
        let answers = reply.texts.iter().enumerate().flat_map(|(at, text)| self.message(text, phase, piece(at)));
        let mut answers: Vec<String> = answers.collect();
        if let Some(pause) = reply.trickle {
            for event in answers.drain(..answers.len() - 1) {
                stream.write_all(event.as_bytes())?;
                thread::sleep(pause);
            }
        }
        wait();
        if reply.cut {
            return Ok(());
        }
        if let Some(error) = &reply.stream_error {
            response["error"] = error.clone();
            return stream.write_all(event("failed", json!({"response": response})).as_bytes());
        }
        let mut events = answers.concat();
        if let Some(mut call) = reply.call.clone() {
            call["call_id"] = self.id("call").into();
            events += &event("output_item.done", json!({"item": call}));
        }
        let input = if reply.fills_context { 5_000_000 } else { 990 };
        response["usage"] = json!({"input_tokens": input, "output_tokens": 10, "total_tokens": input + 10});
        response["usage"]["input_tokens_details"] = json!({"cached_tokens": reply.cached});
        if reply.without_usage {
            response["usage"] = Value::Null;
        }
        events += &event("completed", json!({"response": response}));
        request.done_at.get_or_init(Instant::now);
        stream.write_all(events.as_bytes())
    }

    fn id(&self, kind: &str) -> String {
        format!("{kind}_{}", self.ids.fetch_add(1, Ordering::Relaxed))
    }

    /// The events of a message, with `piece` characters in each delta.
    fn message(&self, text: &str, phase: Option<&str>, piece: usize) -> Vec<String> {
        let mut item =
            json!({"type": "message", "role": "assistant", "id": self.id("msg"), "phase": phase, "content": []});
        let mut events = vec![event("output_item.added", json!({"item": item}))];
        for characters in text.chars().collect::<Vec<_>>().chunks(piece) {
            events.push(event("output_text.delta", json!({"delta": String::from_iter(characters)})));
        }
        item["content"] = json!([{"type": "output_text", "text": text}]);
        events.push(event("output_item.done", json!({"item": item})));
        events
    }
}

fn event(kind: &str, mut data: Value) -> String {
    data["type"] = format!("response.{kind}").into();
    format!("event: response.{kind}\ndata: {data}\n\n")
}

/// Its path and its body.
pub(super) fn read_request(stream: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let (mut reader, mut head) = (BufReader::new(stream), Vec::new());
    while !head.ends_with(b"\r\n\r\n") && reader.read_until(b'\n', &mut head)? > 0 {}
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let length = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let mut body = vec![0; length.and_then(|it| String::from_utf8_lossy(it.value).parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((request.path.unwrap_or_default().to_owned(), body))
}
