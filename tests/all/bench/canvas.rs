//! The canvas while a node is dragged, and the rules on the largest workflow.

use std::collections::HashSet;
use std::time::Instant;

use chrono::Utc;
use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::{Workflow, arrange, bound, validate};
use egui::{Event, Key, Modifiers, vec2};

use super::{millis, row};
use crate::canvas::Board;
use crate::lab::flow;
use crate::workflow::random;

#[test]
#[ignore = "benchmark"]
fn dragging_among_200_nodes() {
    let mut board = Board::with(random::large(200, 300, 30));
    board.key(Modifiers::COMMAND, Key::J);
    let from = board.card("Boss").center();
    board.hold(from, from + vec2(30.0, 30.0));
    let time = board.frame_cpu(300, |harness, frame| {
        let at = from + 40.0 * egui::Vec2::angled(frame as f32 / 10.0);
        harness.input_mut().events.push(Event::PointerMoved(at));
    });
    let graph = Graph::new(board.stored());
    let unfolded = graph.node_indices().take(200).filter(|&node| !arrange::is_foldable(&graph, node)).count();
    assert!(board.labels().iter().filter(|label| label.starts_with("Node ")).count() >= unfolded, "all are in view");
    assert_ne!(board.card("Boss").center(), from);
    row("Frame CPU, dragging among 200 nodes and 300 wires, all in view", millis(time), "8 ms");
}

/// Start and `count` pieces, which share the nodes that they name alike.
fn repeated(count: usize, piece: fn(usize) -> String) -> Workflow {
    let (mut whole, mut known) = (flow("start A0").workflow(), HashSet::from(["A0".to_owned()]));
    for piece in (0..count).map(|number| flow(&piece(number)).workflow()) {
        whole.agents.extend(piece.agents.into_iter().filter(|agent| !known.contains(&agent.name)));
        whole.nodes.extend(piece.nodes.into_iter().filter(|node| known.insert(node.id.to_string())));
        whole.wires.extend(piece.wires);
        whole.statuses = piece.statuses;
    }
    whole
}

#[test]
#[ignore = "benchmark"]
fn validating_bounding_and_arranging_2000_nodes() {
    let shapes = [
        random::large(2000, 3000, 30),
        random::large(2000, 10_000, 2000),
        repeated(1998, |n| format!("A{n} A{}", n + 1)),
        repeated(1998, |n| format!("A0 B{n}")),
        repeated(666, |n| format!("A{n} B{n} A{next}; A{n} C{n} A{next}", next = n + 1)),
        repeated(666, |n| format!("A{n} A{} [Again] n{n}=1 A0", n + 1)),
    ];
    let timed = shapes.map(|mut workflow| {
        let start = Instant::now();
        let graph = Graph::new(workflow.clone());
        std::hint::black_box((validate::problems(&graph, 0, &Utc), bound::max_turns(&graph)));
        arrange::arrange(&mut workflow);
        start.elapsed()
    });
    let slowest = timed.into_iter().max().unwrap();
    row("Validate, bound and arrange 2,000 nodes, slowest of six shapes", millis(slowest), "200 ms");
}
