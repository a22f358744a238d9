//! Agents whose models come from different providers of Codex.

use serde_json::json;

use crate::lab::{Model, Reply, Request, Stage, flow, wait_for};

fn add_provider(stage: &Stage, script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Model {
    let model = Model::start(script);
    stage.configure(&format!(
        "model_providers.local.name = 'Local'
        model_providers.local.base_url = 'http://{}/v1'
        model_providers.local.request_max_retries = 0",
        model.address
    ));
    model
}

fn local() -> serde_json::Value {
    json!({"provider": "local", "model": "small"})
}

#[test]
fn each_agent_asks_its_own_provider_and_an_unknown_one_is_refused() {
    let stage = Stage::quiet();
    let second = add_provider(&stage, |_| "Sorted.".into());

    stage.run(&flow("start A B rounds=1 A").agent("B", local())).exits(0);

    assert_eq!(stage.order(), "A A");
    let asked: Vec<_> = second.requests().iter().map(|it| (it.agent(), it.body["model"].clone())).collect();
    assert_eq!(asked, [("B".to_owned(), json!("small"))]);
    let refused = stage.run(&flow("start A stop").agent("A", json!({"provider": "absent"}))).exits(2);
    assert!((refused.out + &refused.err).contains("absent"));
    assert_eq!(stage.order(), "A A");
}

#[test]
fn a_chat_with_another_provider_than_its_agents_gets_no_message() {
    let stage = Stage::quiet();
    let _second = add_provider(&stage, |_| "Sorted.".into());
    let chat = {
        let mut client = stage.other_client();
        let chat = client.chat("Mine", &stage.project);
        client.turn(&chat, "Hello.");
        chat
    };

    let refused = stage.run(&flow("start A stop").agent("A", local()).agent("A", json!({"chat": chat}))).exits(2);

    assert!((refused.out + &refused.err).contains("scripted"));
    assert_eq!(stage.model.count(), 1);
}

#[test]
fn one_providers_limit_holds_up_only_its_own_agents() {
    let in_an_hour = chrono::Utc::now().timestamp() + 3600;
    for limited in ["scripted", "local"] {
        let script = move |own: &'static str| {
            move |_: &Request| {
                if own == limited { Reply::usage_limit(in_an_hour) } else { Reply::from("Done.").delayed(500) }
            }
        };
        let stage = Stage::new(script("scripted"));
        let second = add_provider(&stage, script("local"));
        let mut workflow = flow("start A1 A2 A3 join stop; start B1 B2 B3 join");
        for agent in ["B1", "B2", "B3"] {
            workflow = workflow.agent(agent, local());
        }
        let (held, free) = if limited == "local" { (&second, &stage.model) } else { (&stage.model, &second) };

        let _running = stage.begin(&workflow, "Begin.");

        wait_for("the other provider's turns", || free.count() == 3 && held.count() > 0);
        assert_eq!(held.count(), 1);
    }
}

#[test]
fn a_token_budget_says_which_agent_it_cannot_count() {
    let stage = Stage::quiet();
    let _second = add_provider(&stage, |_| Reply::from("Sorted.").without_usage());

    let finished = stage.run(&flow("start A B stop").agent("B", local()).limits(json!({"tokens": 50_000}))).exits(0);

    assert_eq!(finished.out.matches("reports no tokens").count(), 1, "{}", finished.out);
    assert!(finished.out.contains("The provider of B reports no tokens"));
}
