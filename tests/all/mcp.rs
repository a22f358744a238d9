//! The tool server, with the real Codex as its client.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use codex_orchestrator::ui::screens::settings::mcp::{McpClient, Quoting};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::lab::lived_in::put;
use crate::lab::{Gate, PROGRAM, Reply, Stage, codex, flow};
use crate::workflow::fuzz::{damage, damage_bytes};
use crate::workflow::seeds;

fn import_feature(stage: &Stage) {
    let file = stage.file(&flow("start A stop"));
    stage.start_here(&["import", &file, "--name", "Feature", "--write", "project"]).finish().exits(0);
}

fn runs(stage: &Stage) -> Vec<Value> {
    stage.start_here(&["runs", "--json"]).finish().exits(0).json().as_array().unwrap().clone()
}

/// What a client sends before its first request.
fn greeting() -> String {
    let client = json!({"name": "test", "version": "0"});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let initialize = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
    format!("{initialize}\n{}\n", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
}

fn tool_call(params: Value) -> String {
    format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}))
}

/// The server's reply to one call. It has to end well when its input does.
fn reply_to(stage: &Stage, params: Value) -> Value {
    let mut server = stage.command().arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    server.stdin.as_mut().unwrap().write_all((greeting() + &tool_call(params)).as_bytes()).unwrap();
    let reply = BufReader::new(server.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    assert!(server.wait().unwrap().success());
    serde_json::from_str(&reply).unwrap()
}

#[track_caller]
fn call(stage: &Stage, tool: &str, arguments: Value) -> Value {
    let reply = reply_to(stage, json!({"name": tool, "arguments": arguments}));
    assert_eq!(reply["result"]["isError"], false, "{reply}");
    reply["result"]["structuredContent"].clone()
}

fn a_task(stage: &Stage) -> Value {
    json!({"project": stage.project, "workflow": "feature", "task": "Add a wish list."})
}

#[test]
fn a_codex_chat_queues_a_task_through_the_line_from_the_settings() {
    let stage = Stage::new(|request| match serde_json::from_str(&request.last_user()) {
        Ok(arguments) if !request.after_tool() => Reply::tool("mcp__orchestrator.queue_task", arguments),
        _ if request.agent() == "A" && !request.after_tool() => Reply::shell("echo socks > wishes.txt"),
        _ => Reply::from("It is done."),
    });
    import_feature(&stage);
    stage.configure("mcp_optional_startup_grace_ms = 0");
    let program = stage.dir.join("it's $here");
    std::os::unix::fs::symlink(PROGRAM, &program).unwrap();
    let line = McpClient::Codex.registration(&program, &stage.dir.join("data"), Quoting::Posix);
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &line]).envs(stage.env.iter().cloned()).env("PATH", codex::program().parent().unwrap());
    let registered = shell.output().unwrap();
    assert!(registered.status.success(), "{registered:?}");

    let mut client = stage.other_client();
    let chat = client.chat("Mine", &stage.project);
    client.turn(&chat, &a_task(&stage).to_string());
    let queued = runs(&stage);
    let told = stage.model.requests().last().unwrap().tool_result().unwrap();
    assert_eq!((queued.len(), &queued[0]["state"]), (1, &json!("queued")), "{told}");
    assert!(told.contains(queued[0]["id"].as_str().unwrap()), "{told}");
    assert_eq!(stage.order(), "");

    let here = json!({"project": stage.project});
    let workflows = json!({"workflows": [{"name": "Feature", "agents": ["A"]}], "write": "project"});
    assert_eq!(call(&stage, "list_workflows", here.clone()), workflows);
    assert_eq!(call(&stage, "list_runs", here), json!({"counts": {"queued": 1}, "runs": queued}));
    let which = json!({"run": queued[0]["id"]});
    assert_eq!(call(&stage, "show_run", which.clone())["task"], "Add a wish list.");
    stage.start_here(&["queue", "run"]).finish().exits(0);
    let shown = call(&stage, "show_run", which);
    assert_eq!([&shown["state"], &shown["change"], &shown["answer"]], ["finished", "open", "It is done."]);
    assert_eq!(shown["files"], json!([{"path": "wishes.txt", "change": "added"}]));
}

#[test]
fn a_call_that_asks_for_more_is_refused_with_its_reason() {
    let stage = Stage::quiet();
    import_feature(&stage);
    let cases = [
        ("project", json!(stage.dir), "is not the folder of a project"),
        // It is not looked for on the disk, where Linux would find it.
        ("project", json!(format!("/{}", stage.project.display())), "is not the folder of a project"),
        ("workflow", json!(stage.dir.join("workflow.json")), "Feature"),
        ("task", json!(" "), "A task needs a text"),
        ("task", json!(7), "do not fit"),
        ("allow_network", json!(true), "allow_network"),
    ];
    for (name, value, reason) in cases {
        let mut arguments = a_task(&stage);
        arguments[name] = value;
        let result = &reply_to(&stage, json!({"name": "queue_task", "arguments": arguments}))["result"];
        assert!(result["isError"] == true && result["content"].to_string().contains(reason), "{result}");
    }
    assert_eq!(reply_to(&stage, json!({"name": "show_run", "arguments": {"run": "../x"}}))["result"]["isError"], true);
    assert_eq!(reply_to(&stage, json!({"name": "accept"}))["error"]["code"], -32602);
    assert!(runs(&stage).is_empty());
}

#[test]
fn a_chats_task_runs_only_a_set_up_script_that_the_user_has_approved() {
    let stage = Stage::new(|request| if request.after_tool() { Reply::from("Done.") } else { Reply::shell("ls") });
    import_feature(&stage);
    let set_script = |name: &str| {
        put(stage.project.join(".codex/environments/environment.toml"), &format!("[setup]\nscript = 'touch {name}'"));
    };
    set_script("approved");
    call(&stage, "queue_task", a_task(&stage));
    stage.start_here(&["queue", "add", "--input", "Mine."]).finish().exits(0);
    call(&stage, "queue_task", a_task(&stage));
    set_script("other");
    call(&stage, "queue_task", a_task(&stage));

    stage.start_here(&["queue", "run", "--jobs", "1"]).finish().exits(0);
    let listings: Vec<String> = stage.model.requests().iter().filter_map(|request| request.tool_result()).collect();
    let has_run = |name: &str| listings.iter().map(|listing| listing.contains(name)).collect::<Vec<bool>>();
    assert_eq!(has_run("approved")[..3], [false, true, true]);
    assert_eq!(has_run("other"), [false; 4]);
}

#[test]
fn our_own_agents_get_no_tools_by_a_registered_server_or_by_the_command() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |request| {
        let arguments = || serde_json::from_str(&std::fs::read_to_string(request.last_user().trim()).unwrap()).unwrap();
        match request.number {
            0 => Reply::tool("mcp__helper.queue_task", arguments()),
            1 => Reply::shell(&format!("(cat calls; sleep 2) | '{PROGRAM}' mcp")),
            _ => Reply::from("Done.").after(&held),
        }
    });
    import_feature(&stage);
    let queue_task = json!({"name": "queue_task", "arguments": a_task(&stage)});
    put(stage.project.join("calls"), &(greeting() + &tool_call(queue_task.clone())));
    put(stage.dir.join("task.json"), &a_task(&stage).to_string());
    let started = stage.dir.join("started");
    let wrapper = json!(["-c", format!("touch '{}'; '{PROGRAM}' mcp", started.display())]);
    let data = json!(stage.dir.join("data"));
    stage.configure(&format!(
        "mcp_servers.helper = {{ command = '/bin/sh', args = {wrapper}, env.CODEX_ORCHESTRATOR_HOME = {data} }}"
    ));

    let running = stage.begin(&flow("start A stop"), stage.dir.join("task.json").to_str().unwrap());
    stage.await_requests(3);
    let requests = stage.model.requests();
    assert!(started.exists() && !requests[0].body["tools"].to_string().contains("queue_task"));
    assert!(requests[2].tool_result().unwrap().contains("own agents cannot"), "{:?}", requests[2].tool_result());

    // As from another client that holds the agent's chat.
    let mut from_its_chat = queue_task;
    from_its_chat["_meta"] = json!({"threadId": requests[0].chat()});
    assert!(reply_to(&stage, from_its_chat).to_string().contains("own agents cannot"));
    gate.open();
    let ended = running.finish().exits(0);
    assert!(!ended.err.contains("helper"), "{}", ended.err);
    assert_eq!(runs(&stage).len(), 1);
}

#[test]
fn the_line_for_windows_keeps_its_words_whole() {
    let program = Path::new(r"C:\Users\O'Neil $1\Codex Orchestrator.exe");
    let line = McpClient::Claude.registration(program, Path::new(r"D:\Meine Daten"), Quoting::Windows);
    let wanted = concat!(
        r#"claude mcp add orchestrator --scope user --env "CODEX_ORCHESTRATOR_HOME=D:\Meine Daten" "--" "#,
        r#""C:\Users\O'Neil `$1\Codex Orchestrator.exe" mcp"#
    );
    assert_eq!(line, wanted);
}

#[test]
fn damaged_calls_queue_only_what_they_answer_for_and_do_not_end_the_server() {
    let stage = Stage::quiet();
    import_feature(&stage);
    let call = |id: u64, tool: &str, arguments: Value| {
        let params = json!({"name": tool, "arguments": arguments});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
    };
    let mut input = greeting().into_bytes();
    for seed in seeds(80) {
        let mut rng = Rng::with_seed(seed);
        let whole = call(seed + 1, "queue_task", a_task(&stage));
        match seed % 4 {
            0 => input.extend(damage_bytes(&mut rng, whole.as_bytes())),
            _ => input.extend(damage(&mut rng, &whole).bytes()),
        }
        input.push(b'\n');
    }
    let last_id = 987_654_321;
    input.extend(format!("{}\r\n", call(last_id, "list_runs", json!({"project": stage.project}))).bytes());

    let mut server = stage.command().arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut requests = server.stdin.take().unwrap();
    let writing = std::thread::spawn(move || requests.write_all(&input).map(|()| requests));
    let lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut replies = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let mut received: Vec<Value> = Vec::new();
    while received.last().is_none_or(|reply| reply["id"] != last_id) {
        received.push(replies.next().expect("a reply to the last call"));
    }
    assert_eq!(received.pop().unwrap()["result"]["isError"], false);
    drop(writing.join().unwrap().unwrap());
    received.extend(replies);
    assert!(server.wait().unwrap().success());
    let confirmed = received.iter().filter(|reply| reply["result"]["isError"] == false);
    assert_eq!(runs(&stage).len(), confirmed.count());
}

/// Sends the lines at once, and gives the replies up to that with this ID.
fn replies_until(stage: &Stage, lines: &[Value], last_id: u64) -> Vec<Value> {
    let mut server = stage.command().arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let input: String = lines.iter().map(|line| format!("{line}\n")).collect();
    server.stdin.as_mut().unwrap().write_all(input.as_bytes()).unwrap();
    let mut output = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut replies: Vec<Value> = Vec::new();
    while replies.last().is_none_or(|reply| reply["id"] != last_id) {
        replies.push(serde_json::from_str(&output.next().unwrap().unwrap()).unwrap());
    }
    assert!(server.wait().unwrap().success());
    replies
}

/// From its version 2026-07-28 on, the protocol has no greeting, and each request names the version.
fn stateless_request(id: u64, method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

#[test]
fn a_client_without_a_greeting_is_served() {
    let requests = [stateless_request(1, "server/discover", json!({})), stateless_request(2, "tools/list", json!({}))];
    let replies = replies_until(&Stage::quiet(), &requests, 2);

    assert!(replies[0]["result"]["supportedVersions"].as_array().unwrap().contains(&json!("2026-07-28")));
    let listed = &replies[1]["result"];
    assert_eq!(listed["tools"].as_array().unwrap().len(), 4);
    assert!(listed["resultType"] == "complete" && listed["ttlMs"].is_u64(), "{listed}");
}

#[test]
fn a_cancelled_call_queues_nothing_and_its_repeat_queues_one_task() {
    let stage = Stage::quiet();
    import_feature(&stage);
    let call = |id, tool, arguments| stateless_request(id, "tools/call", json!({"name": tool, "arguments": arguments}));
    let lines = [
        // The server reads on while these keep the task waiting.
        call(1, "list_runs", json!({"project": stage.project})),
        call(2, "list_runs", json!({"project": stage.project})),
        call(3, "queue_task", a_task(&stage)),
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 3}}),
        call(4, "queue_task", a_task(&stage)),
    ];

    let replies = replies_until(&stage, &lines, 4);

    assert!(replies.iter().all(|reply| reply["id"] != 3), "{replies:?}");
    assert_eq!(runs(&stage).len(), 1);
}
