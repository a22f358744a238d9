//! Edits as values, and the operations that touch many places.

use codex_orchestrator::workflow::patch::Patch;
use codex_orchestrator::workflow::{Kind, Workflow, arrange, merge};
use fastrand::Rng;
use serde_json::json;

use super::{english, problems_of, random, seeds};
use crate::lab::{Flow, flow};

fn project(flow: Flow) -> Workflow {
    let mut workflow = flow.workflow();
    workflow.agents.iter_mut().for_each(|agent| agent.id = agent.name.as_str().into());
    workflow
}

fn edited(workflow: &Workflow, change: impl FnOnce(&mut Workflow)) -> (Workflow, Patch) {
    let mut after = workflow.clone();
    change(&mut after);
    let patch = Patch::between(workflow, &after);
    (after, patch)
}

fn random_edit(rng: &mut Rng, workflow: &mut Workflow) {
    let some = workflow.nodes.iter().filter(|_| rng.usize(..3) == 0).map(|node| node.id.clone()).collect();
    let status = rng.choice(&workflow.statuses).map(|status| status.name.clone()).unwrap_or_default();
    let agent = rng.choice(&workflow.agents).map(|agent| agent.id.clone()).unwrap_or_default();
    match rng.usize(..12) {
        0 => drop(workflow.add_node(random::kind(rng), Some([rng.f32(), 0.0]))),
        1 => workflow.remove_nodes(&some),
        2 if !workflow.nodes.is_empty() => drop(random::connect(rng, workflow, None, None)),
        3 => workflow.wires.retain(|_| rng.bool()),
        4 => arrange::arrange(workflow),
        5 => drop(merge::paste(workflow, &mut merge::part(workflow, &some), [20.0, 20.0])),
        6 => drop(workflow.rename_status(&status, &format!("S{}", rng.u8(..)))),
        7 => workflow.remove_status(&status),
        8 => workflow.remove_agent(&agent),
        9 => workflow.limits.turns = rng.bool().then_some(9),
        10 => workflow
            .nodes
            .iter_mut()
            .filter(|node| some.contains(&node.id))
            .for_each(|node| node.kind = random::kind(rng)),
        _ => {
            if rng.bool() {
                (workflow.nodes, workflow.wires) = Default::default();
            }
            merge::import(workflow, random::workflow(&mut rng.fork()), || rng.u64(..).to_string().into());
        }
    }
}

#[test]
fn any_edits_undone_give_the_start() {
    for seed in seeds(100) {
        let mut rng = Rng::with_seed(seed);
        let (mut workflow, mut history) = (random::workflow(&mut rng), Vec::new());
        for _ in 0..12 {
            let (after, patch) = edited(&workflow, |workflow| random_edit(&mut rng, workflow));
            history.push((workflow.clone(), patch.clone()));
            patch.apply(&mut workflow);
            assert_eq!(workflow, after, "seed {seed}");
        }
        for (before, patch) in history.into_iter().rev() {
            patch.inverse().apply(&mut workflow);
            assert_eq!(workflow, before, "seed {seed}");
        }
    }
}

#[test]
fn a_patch_keeps_what_another_copy_changed_meanwhile() {
    let seen = project(flow("start A n=2 B [X] C"));
    let (_, ours) = edited(&seen, |workflow| {
        workflow.node_mut(&"n".into()).unwrap().pos = Some([40.0, 60.0]);
        workflow.agents[0].statuses.push("X".into());
        workflow.wires.extend(flow("A C").workflow().wires);
    });
    let (mut stored, _) = edited(&seen, |workflow| {
        workflow.node_mut(&"n".into()).unwrap().kind = Kind::Counter { limit: 7 };
        workflow.agents[0].chat = Some("chat".into());
        workflow.remove_agent(&"C".into());
    });
    ours.apply(&mut stored);
    let counter = stored.node(&"n".into()).unwrap();
    assert_eq!((&counter.kind, counter.pos), (&Kind::Counter { limit: 7 }, Some([40.0, 60.0])));
    assert_eq!((stored.agents[0].chat.as_deref(), stored.agents[0].statuses.len()), (Some("chat"), 1));
    assert!(stored.wires.iter().all(|wire| &*wire.to != "C"));
}

#[test]
fn undo_follows_a_rename_and_keeps_an_agent_that_has_got_a_chat() {
    let (mut workflow, removal) =
        edited(&project(flow("start A B")), |workflow| workflow.remove_nodes(&["B".into()].into()));
    workflow.rename_agent(&"B".into(), "Bea").unwrap();
    removal.inverse().apply(&mut workflow);
    assert_eq!(problems_of(&workflow), []);

    let (mut stored, import) = edited(&Workflow::default(), |empty| *empty = workflow);
    stored.agents[0].chat = Some("chat".into());
    import.inverse().apply(&mut stored);
    assert_eq!((stored.agents.len(), stored.nodes.len()), (1, 0));
}

#[test]
fn renaming_and_removing_reach_every_use() {
    let watch = json!({"manager": true, "statuses": ["Go"], "monitor": {"minutes": 5, "agents": ["Dev"]}});
    let mut workflow = project(flow("start Boss [Go] Dev [Done] stop").agent("Boss", watch));
    workflow.rename_agent(&"Dev".into(), "  Chief   Builder ").unwrap();
    workflow.rename_status("go", "Los").unwrap();
    assert_eq!((problems_of(&workflow), &*workflow.agents[1].name), (vec![], "Chief Builder"));
    assert!(workflow.rename_agent(&"Dev".into(), "BOSS").is_err() && workflow.rename_status("Los", "error").is_err());

    let lost: Vec<String> = workflow.wires_lost_with(&"Dev".into()).iter().map(english).collect();
    assert_eq!(lost, ["Los → Chief Builder", "Chief Builder → Done", "Done → Stop"]);
    workflow.remove_agent(&"Dev".into());
    workflow.remove_status("Los");
    assert_eq!((workflow.wires.len(), &workflow.agents[0].monitor, workflow.agents[0].statuses.len()), (1, &None, 0));
}

#[test]
fn an_import_overwrites_nothing() {
    let before = project(flow("start A [X] B").agent("B", json!({"prompt": ""})));
    let mut other = flow("start A [X] B").agent("A", json!({"prompt": "Another job."})).workflow();
    other.statuses[0].meaning = "Something else.".into();
    let (after, _) = edited(&before, |workflow| drop(merge::import(workflow, other, || "new".into())));
    assert_eq!(
        (&after.nodes[..4], &after.wires[..3], &after.statuses),
        (&*before.nodes, &*before.wires, &before.statuses)
    );
    let team: Vec<_> = after.agents.iter().map(|agent| (&*agent.name, &*agent.prompt)).collect();
    assert_eq!(team, [("A", "Work as <<agent:A>>."), ("B", "Work as <<agent:B>>."), ("A 2", "Another job.")]);
    assert_eq!((after.nodes.len(), &after.nodes[4].kind), (7, &Kind::Agent { agent: "A 2".into(), file: None }));
}
