//! Workflows made from a seed.

use codex_orchestrator::base::NodeId;
use codex_orchestrator::workflow::schedule::Schedule;
use codex_orchestrator::workflow::validate::refusal;
use codex_orchestrator::workflow::{Agent, FAILURE, Kind, Node, Status, Wire, Workflow};
use fastrand::Rng;

const AGENTS: [&str; 4] = ["A", "B", "Prüfer 完", "Boss"];
const STATUSES: [&str; 3] = ["Done", "Überarbeiten", FAILURE];

pub fn kind(rng: &mut Rng) -> Kind {
    match rng.usize(..16) {
        0..6 => Kind::Agent { agent: AGENTS[rng.usize(..4)].into(), file: None },
        6..10 => Kind::Status { status: STATUSES[rng.usize(..3)].into() },
        10..13 => Kind::Counter { limit: rng.u32(1..4) },
        13 => Kind::Check { command: "make \"test\"".into(), timeout_seconds: rng.bool().then_some(5) },
        14 => Kind::Join {},
        _ => Kind::Ask { question: "Go on?".into() },
    }
}

fn team(manager: bool) -> Workflow {
    let agent = |name: &str| Agent {
        id: name.into(),
        prompt: format!("Be {name}.\n"),
        manager: manager && name == "Boss",
        ..Agent::named(name)
    };
    let statuses =
        STATUSES[..2].iter().map(|name| Status { name: (*name).into(), meaning: "So it is.".into() }).collect();
    Workflow { name: "Random".into(), agents: AGENTS.map(agent).into(), statuses, ..Workflow::default() }
}

fn wire(rng: &mut Rng, from: &Node, to: &NodeId) -> Wire {
    let outputs = from.kind.outputs();
    Wire { from: from.id.clone(), to: to.clone(), on: rng.choice(outputs).copied().flatten() }
}

/// Adds a wire between random nodes, or the given ones, if the canvas would take it.
pub fn connect(rng: &mut Rng, workflow: &mut Workflow, from: Option<usize>, to: Option<usize>) -> bool {
    let count = workflow.nodes.len();
    let [from, to] = [from, to].map(|node| node.unwrap_or_else(|| rng.usize(..count)));
    let wire = wire(rng, &workflow.nodes[from], &workflow.nodes[to].id);
    let fits = refusal(workflow, &wire).is_none();
    workflow.wires.extend(fits.then_some(wire));
    fits
}

/// A small workflow with branches, loops and every tool. Many of them have no problems.
pub fn workflow(rng: &mut Rng) -> Workflow {
    let mut workflow = team(rng.usize(..3) == 0);
    workflow.add_node(Kind::Start { text: "Go.".into(), source: Default::default() }, None);
    workflow.add_node(Kind::Agent { agent: "Boss".into(), file: None }, None);
    connect(rng, &mut workflow, Some(0), Some(1));
    for _ in 0..rng.usize(1..9) {
        workflow.add_node(kind(rng), None);
        let new = workflow.nodes.len() - 1;
        let sources = [new - 1, rng.usize(1..new), 1];
        sources[rng.usize(..2)..].iter().any(|&from| connect(rng, &mut workflow, Some(from), Some(new)));
    }
    if rng.usize(..8) == 0 {
        let once = Schedule {
            task: "Look.".into(),
            enabled: true,
            every: None,
            daily: None,
            at: None,
            once: true,
            queue: false,
        };
        workflow.add_node(Kind::Schedule(once), None);
    }
    workflow.add_node(Kind::Stop {}, None);
    let stop = workflow.nodes.len() - 1;
    for node in 1..stop {
        let is_wired = workflow.wires.iter().any(|wire| wire.from == workflow.nodes[node].id);
        if (!is_wired || rng.usize(..4) == 0) && !(0..3).any(|_| connect(rng, &mut workflow, Some(node), None)) {
            connect(rng, &mut workflow, Some(node), Some(stop));
        }
    }
    if workflow.wires.iter().all(|wire| wire.to != workflow.nodes[stop].id) {
        workflow.nodes.pop();
    }
    workflow
}

/// A long workflow whose wires join nodes at most `spread` places apart. A wire that leads back leaves a Counter.
pub fn large(nodes: usize, wires: usize, spread: usize) -> Workflow {
    let (mut rng, mut workflow) = (Rng::with_seed(7), team(false));
    for place in 0..nodes {
        let kind = match place {
            0 => Kind::Start { text: String::new(), source: Default::default() },
            1 => Kind::Agent { agent: "A".into(), file: None },
            _ => kind(&mut rng),
        };
        workflow.nodes.push(Node { id: format!("n{place}").into(), kind, pos: None });
    }
    let mut known = std::collections::HashSet::new();
    for number in 1.. {
        let to = if number < nodes { number } else { rng.usize(2..nodes) };
        let from = if to == 1 { 0 } else { rng.usize(to.saturating_sub(spread).max(1)..to) };
        let returns = number >= nodes && matches!(workflow.nodes[to].kind, Kind::Counter { .. });
        let (from, to) = if returns { (to, from) } else { (from, to) };
        if known.insert((from, to)) {
            let on = workflow.nodes[from].kind.outputs()[0];
            workflow.wires.push(Wire { from: workflow.nodes[from].id.clone(), to: workflow.nodes[to].id.clone(), on });
        }
        if workflow.wires.len() == wires {
            break;
        }
    }
    workflow
}
