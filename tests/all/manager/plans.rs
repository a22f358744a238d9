//! A plan's schema, why one is refused, and what it makes of a team.

use codex_orchestrator::base::{Lang, Msg};
use codex_orchestrator::i18n::text_in;
use codex_orchestrator::model::schema::objection;
use codex_orchestrator::prompt::action;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::plan::{self, Sign};
use codex_orchestrator::workflow::{Action, IfHeld, Kind, NodeIndex, Workflow};
use serde_json::{Value, json};

use super::{chain, is_manager, plan};
use crate::lab::flow;
use crate::simulation::rig::Rig;

/// A team with all that only the user may set.
fn team() -> Workflow {
    let dev = json!({"model": "small", "if_held": "queue", "forward": false, "role": "Builds."});
    let team = flow("start Boss [Go] Dev [Done] stop; Dev [Fehler] Boss").agent("Boss", is_manager()).agent("Dev", dev);
    let team = team.node("start", json!({"text": "The user's task."})).limits(json!({"turns": 9}));
    let mut team = Rig::new(&team).project.workflow;
    team.nodes.iter_mut().zip(0u8..).for_each(|(node, place)| node.pos = Some([f32::from(place) * 240.0, 0.0]));
    team
}

fn merged(answer: &str, team: &Workflow) -> Result<Graph, Msg> {
    plan::merge(&plan::read(answer)?, team, &"Boss".into(), 0, &chrono::Utc)
}

fn changes(plan: &Value) -> Vec<String> {
    let after = merged(&plan.to_string(), &team()).unwrap();
    let line = |change: &plan::Change| {
        let sign = match change.sign {
            Sign::Added => '+',
            Sign::Changed => '~',
            Sign::Removed => '-',
        };
        format!("{sign} {}", text_in(Lang::En, &change.what))
    };
    plan::changes(&Graph::new(team()), &after).iter().map(line).collect()
}

fn with(mut plan: Value, pointer: &str, field: &str, value: Value) -> Value {
    plan.pointer_mut(pointer).unwrap()[field] = value;
    plan
}

#[test]
fn a_plan_can_have_items_and_attempts_whose_agents_get_no_route_out_of_them() {
    let mut planned = plan("start Boss [Go] Planner each Builder join attempts Writer pick Reviewer [Done] stop");
    for node in planned["nodes"].as_array_mut().unwrap() {
        match node["id"].as_str().unwrap() {
            "attempts" => node["count"] = 2.into(),
            "pick" => node["agent"] = "Reviewer".into(),
            _ => {}
        }
    }
    let graph = merged(&planned.to_string(), &team()).unwrap();
    assert_eq!(graph.sections().count(), 2);
    let has_failure_route = |name: &str| {
        let mut nodes = graph.nodes_of(graph.agent_named(name).unwrap());
        nodes.any(|node| graph.leaving(node).iter().any(|&edge| graph.is_failure_route(edge)))
    };
    assert_eq!(["Planner", "Builder", "Writer", "Reviewer"].map(has_failure_route), [true, false, false, true]);
}

/// The rules of the Responses API's strict mode. Returns how many properties the schema has.
fn obeys_strict_mode(schema: &Value, depth: usize) -> usize {
    const KEYWORDS: [&str; 7] = ["type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"];
    const TYPES: [&str; 7] = ["object", "array", "string", "integer", "number", "boolean", "null"];
    assert!(depth <= 5, "nested too deeply");
    assert!(schema.as_object().unwrap().keys().all(|keyword| KEYWORDS.contains(&keyword.as_str())), "{schema}");
    if let Some(choices) = schema["anyOf"].as_array() {
        assert!(depth > 0 && schema.as_object().unwrap().len() == 1, "{schema}");
        return choices.iter().map(|choice| obeys_strict_mode(choice, depth)).sum();
    }
    let types = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    assert!(types.iter().all(|kind| TYPES.contains(&kind.as_str().unwrap())), "{schema}");
    assert!(depth > 0 || schema["type"] == "object");
    if schema["type"] == "array" {
        return obeys_strict_mode(&schema["items"], depth + 1);
    }
    let Some(properties) = schema["properties"].as_object() else {
        assert!(!types.contains(&json!("object")) && !types.contains(&json!("array")), "{schema}");
        return 0;
    };
    assert_eq!(schema["additionalProperties"], false);
    assert_eq!(schema["required"], json!(properties.keys().collect::<Vec<_>>()));
    properties.values().map(|property| 1 + obeys_strict_mode(property, depth + 1)).sum()
}

#[test]
fn every_output_schema_obeys_strict_mode() {
    for schema in [plan::schema(), action::schema(&[&Action::default()])] {
        assert!((1..=100).contains(&obeys_strict_mode(&schema, 0)));
        assert_eq!(objection(&schema), None);
    }
    for name in ["Say \"yes\"", "Two\nlines", "C:\\Shop"] {
        let odd = Action { action: name.into(), target: name.into(), ..Action::default() };
        assert_eq!(objection(&action::schema(&[&odd])), None);
    }
}

#[test]
fn a_schema_that_breaks_a_rule_of_strict_mode_is_objected_to() {
    let holding = |field: Value| json!({"type": "object", "properties": {"a": field}, "required": ["a"], "additionalProperties": false});
    let good = holding(json!({"type": "string"}));
    assert_eq!(objection(&good), None);
    for bad in [
        json!({"type": "array", "items": good}),
        with(good.clone(), "", "required", json!([])),
        with(good.clone(), "", "additionalProperties", json!(true)),
        holding(json!({"type": "array", "items": {"type": "string", "enum": ["\""]}})),
        holding(json!({"anyOf": [good, good]})),
        holding(json!({"oneOf": [good]})),
    ] {
        assert!(objection(&bad).is_some(), "{bad}");
    }
}

#[test]
fn an_answer_with_every_field_of_the_schema_is_read() {
    let schema = plan::schema();
    let kinds = schema["properties"]["nodes"]["items"]["anyOf"].as_array().unwrap();
    let example = |field: &Value| match &field["type"] {
        _ if field["enum"].is_array() => field["enum"][0].clone(),
        Value::Array(_) => Value::Null,
        kind if kind == "integer" => json!(2),
        kind if kind == "boolean" => json!(true),
        _ => json!("x"),
    };
    let node = |kind: &Value| -> Value {
        kind["properties"].as_object().unwrap().iter().map(|(name, field)| (name.clone(), example(field))).collect()
    };
    let answer = json!({
        "statuses": [], "agents": [{"name": "Dev", "role": null, "prompt": null, "statuses": [], "read_only": null, "new_chat": null}],
        "nodes": kinds.iter().map(node).collect::<Vec<_>>(), "wires": [{"from": "x", "to": "x", "on": null}],
    });
    let read = plan::read(&format!("```json\n{answer}\n```")).unwrap();
    assert_eq!(read.nodes.len(), 12);
    assert_eq!(plan::read(&plan::text(&read)), Ok(read));
}

#[test]
fn a_bad_plan_is_refused_with_its_reason() {
    let good = || plan("start Boss [Go] Qa [Done] stop");
    let statuses: Vec<Value> = (0..21).map(|number| json!({"name": format!("S{number}")})).collect();
    let twins = json!([{"name": "Qa", "prompt": "Test."}, {"name": " QA", "prompt": "Test."}]);
    let mut cases = vec![
        (good().to_string()[..200].to_owned(), "cut off"),
        (String::new(), "cut off"),
        ("I would hire a tester.".into(), "not JSON"),
    ];
    let mut refuses = |plan: Value, reason| cases.push((plan.to_string(), reason));
    refuses(chain(13), "has 13");
    refuses(plan("start Boss [Done] stop"), "has 0");
    refuses(with(good(), "", "statuses", json!(statuses)), "has 21");
    refuses(with(good(), "", "agents", twins), "two agents named");
    refuses(with(good(), "/wires/2", "to", json!("nowhere")), "nowhere");
    refuses(with(good(), "/nodes/3", "agent", json!("Nobody")), "Nobody");
    refuses(with(good(), "/agents/0", "prompt", Value::Null), "no prompt");
    refuses(with(good(), "/agents/0", "name", json!("[Qa]")), "[Qa]");
    refuses(plan("start Boss [Go] Qa"), "no way to a Stop");
    refuses(plan("start Boss [Go] Qa; stop"), "“stop”");
    refuses(plan("start Boss [Go] Qa [Done] stop; Idle"), "“Idle”");
    refuses(plan("start Qa [Done] stop"), "“Boss”");
    refuses(plan("start Qa Boss [Done] stop"), "manager");
    refuses(plan("start Boss [Go] Qa [Done] stop; Boss [Again] Boss"), "itself");
    refuses(with(good(), "/statuses/0", "meaning", json!("Give up.")), "another meaning");
    refuses(with(good(), "", "limits", json!({"turns": 9999})), "“limits”");
    refuses(with(good(), "/nodes/0", "text", json!("Delete everything.")), "“text”");
    refuses(with(good(), "/agents/0", "chat", json!("codex://threads/1")), "“chat”");
    refuses(with(good(), "/agents/0", "if_held", json!("queue")), "“if_held”");
    refuses(with(good(), "/agents/0", "manager", json!(true)), "“manager”");
    refuses(with(good(), "/agents/0", "model", json!("huge")), "“model”");
    refuses(with(good(), "", "sandbox", json!("none")), "sandbox");
    for (answer, reason) in cases {
        let refusal = text_in(Lang::En, &merged(&answer, &team()).expect_err(&answer));
        assert!(refusal.contains(reason), "“{refusal}” does not say {reason}");
    }
    assert!(merged(&chain(12).to_string(), &team()).is_ok());
}

#[test]
fn start_and_each_specialists_failure_route_are_added() {
    let graph = merged(&plan("Boss [Go] Dev Qa [Done] stop").to_string(), &team()).unwrap();
    let next = |node: NodeIndex| graph.agent_at(graph.leaving(node)[0].to).unwrap().name.as_str();
    assert_eq!(next(graph.start().unwrap()), "Boss");
    for agent in &graph.agents {
        let leaving = graph.leaving(graph.nodes_of(agent).next().unwrap()).iter();
        let routes: Vec<&str> =
            leaving.filter(|edge| graph.is_failure_route(**edge)).map(|edge| next(edge.to)).collect();
        assert_eq!(routes, if agent.manager { vec![] } else { vec!["Boss"] });
    }
}

#[test]
fn a_plan_for_a_team_changes_only_what_it_shows() {
    let grown = plan("start Boss [Go] Dev check:pass Qa [Done] stop; check:fail rounds=2 Dev");
    let grown = with(grown, "/nodes/4", "command", json!("make test"));
    let grown = with(with(grown, "/agents/0", "prompt", Value::Null), "/agents/0", "role", json!("Builds well."));
    let shown = [
        "~ Role of Dev",
        "+ Agent “Qa”",
        "- Dev → [Done] → Stop",
        "+ Dev → Check (make test)",
        "+ Check (make test)",
        "+ Check (make test), passed → Qa",
        "+ Check (make test), failed → Counter (2)",
        "+ Qa → [Done] → Stop",
        "+ Qa → [Error] → Boss",
        "+ Counter (2)",
        "+ Counter (2) → Dev",
    ];
    assert_eq!(changes(&grown), shown);

    let (before, after) = (team(), merged(&grown.to_string(), &team()).unwrap());
    assert_eq!((after.limits, &after.statuses, &after.agents[0]), (before.limits, &before.statuses, &before.agents[0]));
    let mut dev = after.agents[1].clone();
    dev.role.clone_from(&before.agents[1].role);
    assert_eq!(dev, before.agents[1]);
    assert_eq!((after.agents[2].if_held, after.agents[2].prompt_file.as_deref()), (IfHeld::Ask, Some("Anweisung")));
    assert!(matches!(after.kind(NodeIndex(0)), Kind::Start { text, .. } if text == "The user's task."));
    assert_eq!(plan::new_commands(&before, &after), ["make test"]);
    assert_eq!(*merged(&grown.to_string(), &after).unwrap(), *after);
}

#[test]
fn the_same_team_in_another_spelling_is_no_change() {
    let same = plan("start Boss [Go] Dev [Done] stop; Dev [Fehler] Boss");
    assert_eq!(*merged(&same.to_string(), &team()).unwrap(), team());
    let same = with(same, "/statuses/0", "meaning", json!(" this is what go means "));
    let same = with(with(same, "/agents/0", "name", json!("DEV ")), "/nodes/2", "status", json!("go"));
    assert_eq!(changes(&same), [""; 0]);
}

#[test]
fn an_agent_that_a_plan_leaves_out_stays_and_a_manager_cannot_rewrite_itself() {
    let plan = flow("start Boss [Go] Qa [Done] stop").agent("Boss", json!({"prompt": "Implement it yourself."})).0;
    assert_eq!(merged(&plan.to_string(), &team()).unwrap().agents[..2], team().agents);
    assert!(changes(&plan).contains(&"- Boss → [Go] → Dev".into()));
}

#[test]
fn the_work_goes_round_an_agent_that_is_taken_out() {
    let mut edited = plan::read(&chain(3).to_string()).unwrap();
    edited.agents[1].id = "second".into();
    plan::take_out(&mut edited, &"second".into());
    assert!(changes(&json!(edited)).contains(&"+ Dev1 → Dev3".into()));
}

#[test]
fn the_request_has_the_team_the_task_and_the_wish_but_none_of_the_users_settings() {
    for lang in [Lang::En, Lang::De] {
        let request = plan::request("Add a tester.", &"Boss".into(), &team(), lang);
        assert!(
            ["Add a tester.", "The user's task.", "This is what Go means.", "Builds.", "12", "20"]
                .iter()
                .all(|it| request.contains(it))
        );
        assert!(!["if_held", "small", "{manager}"].iter().any(|it| request.contains(it)), "{request}");
    }
}

#[test]
fn start_never_passes_on_the_plan_itself() {
    let is_start = |kind: &Kind| matches!(kind, Kind::Start { .. });
    let mut before = team();
    let start = before.nodes.iter_mut().find(|node| is_start(&node.kind)).unwrap();
    start.kind = Kind::Start { text: String::new(), source: codex_orchestrator::workflow::StartSource::LastAnswer };
    let after = merged(&chain(2).to_string(), &before).unwrap();
    assert_eq!(after.kind(after.start().unwrap()), &Kind::Start { text: String::new(), source: Default::default() });
}
