//! Each kind of approval and question that Codex can put to its client.

use std::fs;

use codex_orchestrator::backend::codex::Config;
use codex_orchestrator::backend::{Backend, ChatEvent, Event, Trouble, TurnSetup};
use codex_orchestrator::base::ChatId;
use codex_orchestrator::model::chat::{Asks, Body, Outcome, Request, Response};
use serde_json::{Value, json};

use super::{Rig, config, message};
use crate::lab::processes::write_script;
use crate::lab::{Reply, Stage, codex};

/// A model that makes one call in each turn, and answers with the tool's result.
fn calling(call: impl Fn(&str) -> Reply + Send + Sync + 'static) -> Stage {
    Stage::new(move |request| match request.tool_result() {
        Some(result) => result.into(),
        None => call(request.last_user().trim_start_matches("Text of ").trim_end_matches('.')),
    })
}

impl Rig {
    /// Starts a turn, and gives the request that it leads to.
    fn ask(&self, chat: &ChatId, id: &str) -> Request {
        self.ok(self.it.send(chat, message(id), TurnSetup { approvals: true, ..self.setup() }));
        self.request()
    }

    fn request(&self) -> Request {
        self.next_in_chat(|event| if let ChatEvent::Request(request) = event { Some(request.clone()) } else { None })
    }

    fn closed(&self, request: &Request) {
        self.next_in_chat(|event| matches!(event, ChatEvent::RequestClosed(id) if *id == request.id).then_some(()));
    }

    /// What the model was told, or nothing if the turn was interrupted.
    fn answer(&self, request: &Request, response: Response) -> Option<String> {
        self.ok(self.it.respond(request.id, response));
        self.closed(request);
        if let Outcome::Answer(told) = self.report().outcome { Some(told) } else { None }
    }
}

#[test]
fn a_command_leaves_the_sandbox_only_when_the_user_accepts() {
    let stage = calling(|id| Reply::escalate(&format!("touch ../{id}"), "It has to go there."));
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    for (id, response, runs, goes_on) in [
        ("declined", Response::Decline, false, true),
        ("cancelled", Response::Cancel, false, false),
        ("accepted", Response::Accept, true, true),
        ("always", Response::AcceptForChat, true, true),
    ] {
        let request = rig.ask(&chat, id);
        let Asks::Command { command, folder } = &request.asks else { panic!("{request:?}") };
        assert!(command.contains(&format!("touch ../{id}")) && folder.as_ref() == Some(&stage.project));
        assert_eq!((&request.chat, request.reason.as_deref()), (&chat, Some("It has to go there.")));
        assert_eq!(rig.answer(&request, response).is_some(), goes_on, "{id}");
        assert_eq!(stage.dir.join(id).exists(), runs, "{id}");
        assert_eq!(rig.error(rig.it.respond(request.id, Response::Accept)).kind, Trouble::Refused);
    }

    let request = rig.ask(&chat, "unanswered");
    rig.ok(rig.it.interrupt(&chat));
    rig.closed(&request);
    rig.report();
    assert!(matches!(rig.turn(&chat, "unasked").outcome, Outcome::Answer(_)));
    assert!(!stage.dir.join("unanswered").exists() && !stage.dir.join("unasked").exists());
}

#[test]
fn a_patch_outside_the_sandbox_is_shown_with_its_diff() {
    let stage = calling(|id| Reply::add_file(&format!("../{id}"), "new line"));
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    for (id, response, written) in [("declined", Response::Decline, false), ("accepted", Response::Accept, true)] {
        let request = rig.ask(&chat, id);
        let Asks::Files { changes } = &request.asks else { panic!("{request:?}") };
        assert!(changes[0].path.ends_with(id) && changes[0].diff.ends_with("+new line\n"));
        rig.answer(&request, response);
        assert_eq!(stage.dir.join(id).exists(), written);
    }
}

#[test]
fn permissions_are_granted_as_asked_or_not_at_all() {
    let stage = calling(|_| {
        let permissions = json!({"network": {"enabled": true}, "file_system": {"write": ["../extra"]}});
        Reply::tool("request_permissions", json!({"permissions": permissions, "reason": "To fetch a library."}))
    });
    stage.configure("features.request_permissions_tool = true");
    let rig = Rig::on(&stage);
    let chat = rig.chat();
    for (response, granted) in
        [(Response::Decline, Some(false)), (Response::Cancel, None), (Response::Accept, Some(true))]
    {
        let request = rig.ask(&chat, "m");
        assert_eq!(
            request.asks,
            Asks::Permissions { read: vec![], write: vec![stage.dir.join("extra")], network: true }
        );
        assert_eq!(rig.answer(&request, response).map(|told| told.contains("extra")), granted);
    }
}

#[test]
fn a_question_that_blocks_gets_its_answer_and_one_that_does_not_is_no_final_answer() {
    let options = json!([{"label": "Red", "description": "Warm."}, {"label": "Blue", "description": "Cold."}]);
    let questions = json!([{"id": "colour", "header": "Colour", "question": "Which colour?", "options": options}]);
    let stage = calling(move |_| Reply::tool("message_user.request_user_input", json!({"questions": questions})));
    stage.configure("features.default_mode_request_user_input = true");
    let rig = Rig::on(&stage);
    let request = rig.ask(&rig.chat(), "m");
    let Asks::Questions(asked) = &request.asks else { panic!("{request:?}") };
    assert_eq!((&*asked[0].text, asked[0].options.join(" ")), ("Which colour?", "Red Blue".into()));
    let told = rig.answer(&request, Response::Answers(vec![("colour".into(), "Grün".into())]));
    assert!(told.unwrap().contains("Grün"));

    let questions = json!({"questions": [{"title": "Which size?", "options": ["S", "L"]}]});
    let call = Reply::tool("request_user_input_async", questions);
    let stage = Stage::new(move |request| if request.number == 0 { call.clone() } else { Reply::default() });
    stage.configure("model = 'gpt-6.3-astra'");
    let rig = Rig::on(&stage);
    rig.send(&rig.chat(), "m");
    let asked = rig.next_in_chat(|event| match event {
        ChatEvent::Item { item, .. } => {
            if let Body::Aside { questions, .. } = &item.body {
                Some(questions.clone())
            } else {
                None
            }
        }
        _ => None,
    });
    assert_eq!((&*asked[0].text, asked[0].options.join(" ")), ("Which size?", "S L".into()));
    assert_eq!(rig.report().outcome, Outcome::Answer(String::new()));
}

#[test]
fn a_tool_s_form_gets_typed_values_and_its_page_a_plain_yes_or_no() {
    let stage = calling(|id| {
        let fields = json!({
            "count": {"type": "integer", "title": "Count"},
            "size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}, {"const": "l", "title": "Large"}]},
            "gift": {"type": "boolean"},
            "note": {"type": "string"},
        });
        let mut asks = match id {
            "form" => json!({"requestedSchema": {"type": "object", "properties": fields, "required": ["count"]}}),
            _ => json!({"mode": "url", "url": "https://shop.example/pay", "elicitationId": "pay"}),
        };
        asks["message"] = "One more thing.".into();
        Reply::tool("mcp__shop.ask", asks)
    });
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/backend/asking_tool.js");
    let node = json!(which::which("node").unwrap());
    stage.configure(&format!("mcp_servers.shop = {{ command = {node}, args = [{}], required = true }}", json!(server)));
    let rig = Rig::on(&stage);
    let chat = rig.chat();

    let request = rig.ask(&chat, "form");
    let Asks::Questions(asked) = &request.asks else { panic!("{request:?}") };
    assert_eq!(request.reason.as_deref(), Some("shop: One more thing."));
    assert_eq!(asked.iter().find(|question| question.id == "size").unwrap().options, ["Small", "Large"]);
    let answers = |count: &str| {
        Response::Answers(
            [("count", count), ("size", "large"), ("gift", "true")].map(|(id, it)| (id.into(), it.into())).into(),
        )
    };
    assert_eq!(rig.error(rig.it.respond(request.id, answers("many"))).msg.key, "codex-answer-unfit");
    let told = rig.answer(&request, answers(" 3 ")).unwrap();
    assert!(told.contains("accept count:number=3 gift:boolean=true size:string=l."), "{told}");

    let request = rig.ask(&chat, "page");
    assert_eq!(request.asks, Asks::Visit { url: "https://shop.example/pay".into() });
    assert!(rig.answer(&request, Response::Decline).unwrap().contains("decline"));
}

/// The real Codex cannot be made to send these, so a filter in front of it adds them to its output.
#[test]
fn requests_and_chats_that_we_do_not_know_leave_nothing_hanging() {
    let stage = Stage::quiet();
    let subagent =
        json!({"threadId": "sub", "turnId": "t", "command": "ls", "turn": {"id": "t", "status": "completed"}});
    let lines = [
        json!({"id": "a", "method": "item/novelty/requestApproval", "params": {}}),
        json!({"id": "b", "method": "item/commandExecution/requestApproval", "params": subagent}),
        json!({"method": "turn/completed", "params": subagent}),
        json!({"method": "novelty/updated"}),
        json!("no message at all"),
    ];
    let (filter, heard) = (stage.dir.join("filter"), stage.dir.join("heard"));
    let lines = lines.map(|line| format!("echo '{line}'\n")).concat();
    let (real, log) = (codex::program().display().to_string(), heard.display());
    let script = format!("#!/bin/sh\n[ $1 = --version ] && exec '{real}' $1\n{lines}tee '{log}' | '{real}' \"$@\"");
    write_script(&filter, &script);
    let rig = Rig::with(&stage, Config { program: Some(filter), ..config(&stage) });
    assert_eq!(rig.turn(&rig.chat(), "m").outcome, Outcome::Answer("Answer 0.".into()));

    let notes =
        rig.events().into_iter().filter(|event| matches!(event, Event::Note(it) if it.key == "codex-request-refused"));
    assert_eq!(notes.count(), 2);
    let heard = fs::read_to_string(heard).unwrap();
    let replies = heard.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let refused: Vec<Value> = replies.filter(|reply| reply["error"].is_object()).map(|it| it["id"].clone()).collect();
    assert_eq!(refused, ["a", "b"]);
}
