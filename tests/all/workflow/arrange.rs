//! Arranged pictures: no card on another, no wire behind a card, few crossings.

use codex_orchestrator::base::Lang;
use codex_orchestrator::ui::screens::canvas::picture::{Picture, placed};
use codex_orchestrator::workflow::{Workflow, templates};
use egui::{Pos2, Rect};
use fastrand::Rng;

use super::{random, seeds};
use crate::lab::flow;

fn picture(workflow: Workflow) -> Picture {
    Picture::whole(placed(workflow))
}

fn crossings(picture: &Picture) -> usize {
    let side = |a: Pos2, b: Pos2, point: Pos2| (b - a).rot90().dot(point - a);
    let apart = |a: &[Pos2], b: &[Pos2]| side(a[0], a[1], b[0]) * side(a[0], a[1], b[1]) < 0.0;
    let pairs =
        picture.lines.iter().enumerate().flat_map(|(place, a)| picture.lines[..place].iter().map(move |b| (a, b)));
    let pairs = pairs.filter(|(a, b)| a.edge.to != b.edge.to && a.edge.from != b.edge.from);
    pairs.filter(|(a, b)| a.path.windows(2).any(|a| b.path.windows(2).any(|b| apart(a, b) && apart(b, a)))).count()
}

#[test]
fn no_wire_runs_behind_a_card_and_no_cards_overlap() {
    let workflows =
        seeds(300).map(|seed| random::workflow(&mut Rng::with_seed(seed))).chain([random::large(200, 300, 12)]);
    for (seed, picture) in workflows.map(picture).enumerate() {
        let cards: Vec<Rect> = picture.cards.iter().map(|card| card.rect.shrink(1.0)).collect();
        for (place, card) in cards.iter().enumerate() {
            assert!(cards[..place].iter().all(|other| !other.intersects(*card)), "seed {seed}: cards overlap");
            let behind = |pair: &[Pos2]| card.intersects(Rect::from_two_pos(pair[0], pair[1]));
            let hidden = picture.lines.iter().find(|line| line.path.windows(2).any(behind)).map(|line| &line.path);
            assert!(hidden.is_none(), "seed {seed}: {hidden:?} runs behind {card:?}");
        }
    }
}

#[test]
fn shapes_that_need_no_crossing_have_none() {
    let tangled = [
        "start A B; A C; A D; C E; D F; B G",
        "start A B; A C; A D; B E; D E; C F",
        "start A B C [X] n=2 B; C D [Y] m=2 A",
    ];
    let templates = templates::ALL[..4].iter().map(|template| template.workflow(Lang::En));
    for workflow in templates.chain(tangled.map(|paths| flow(paths).workflow())) {
        assert_eq!(crossings(&picture(workflow.clone())), 0, "{:?}", workflow.wires);
    }
}

#[test]
fn a_loop_runs_back_below_a_straight_main_line() {
    let picture = picture(flow("start A B [Done] stop; B [Rework] n=3 A").workflow());
    let card = |id: &str| picture.cards[picture.graph.index_of(&id.into()).unwrap()];
    let main = ["start", "A", "B", "B-Done", "stop"].map(|id| card(id).rect.center());
    assert!(main.windows(2).all(|pair| pair[0].y == pair[1].y && pair[0].x < pair[1].x), "{main:?}");
    for (tool, above) in [("B-Rework", "B"), ("n", "A")] {
        assert!(card(tool).turned);
        assert_eq!(card(tool).rect.center() - card(above).rect.center(), egui::vec2(0.0, 100.0));
    }
}
