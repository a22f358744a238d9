//! Arranged pictures: no card on another, no wire behind a card, few crossings.

use codex_orchestrator::base::Lang;
use codex_orchestrator::ui::screens::canvas::picture::{Picture, placed};
use codex_orchestrator::ui::screens::canvas::route::passes;
use codex_orchestrator::workflow::arrange::USUAL_VIEW;
use codex_orchestrator::workflow::{Workflow, templates};
use egui::{Pos2, Rect, vec2};
use fastrand::Rng;

use super::{random, seeds};
use crate::canvas::teams::team;
use crate::lab::flow;

fn picture(workflow: Workflow) -> Picture {
    Picture::whole(placed(workflow, USUAL_VIEW.into()))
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
        seeds(100).map(|seed| random::workflow(&mut Rng::with_seed(seed))).chain([random::large(200, 300, 12)]);
    let teams = seeds(20).map(|seed| team(seed, 3 + seed as usize % 10));
    for (seed, mut picture) in workflows.chain(teams).map(picture).enumerate() {
        picture.unfold(|_| true);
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
    let templates = templates::ALL[..5].iter().map(|template| template.workflow(Lang::En));
    for workflow in templates.chain(tangled.map(|paths| flow(paths).workflow())) {
        assert_eq!(crossings(&picture(workflow.clone())), 0, "{:?}", workflow.wires);
    }
}

#[test]
fn a_loop_runs_back_in_a_lane_of_its_own() {
    let picture = picture(flow("start A B C [Done] stop; C [Rework] A").workflow());
    let (back, onward): (Vec<_>, Vec<_>) = picture.lines.iter().partition(|line| picture.is_way_back(line.edge));
    assert_eq!(back.len(), 2);
    for stretch in back.iter().flat_map(|line| line.corners.windows(2)) {
        let lane = Rect::from_two_pos(stretch[0], stretch[1]).expand(4.0);
        assert!(onward.iter().all(|line| !passes(&line.corners, lane)), "{lane:?}");
    }
}

#[test]
fn the_arrangement_takes_the_shape_of_the_view() {
    for view in [vec2(1300.0, 200.0), vec2(300.0, 900.0), vec2(560.0, 460.0)] {
        let size = Picture::whole(placed(flow("start A B C D stop").workflow(), view)).bounds.size();
        assert!(size.x <= view.x && size.y <= view.y, "{size:?} in {view:?}");
    }
}
