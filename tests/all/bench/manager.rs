//! How long a team takes to apply.

use std::time::Instant;

use codex_orchestrator::runtime::manager::Review;

use crate::lab::Stage;
use crate::manager::{chain, with_plan};

#[test]
#[ignore = "benchmark"]
fn applying_a_team_of_twelve() {
    let mut times = [(); 5].map(|()| {
        let stage = Stage::new(|_| chain(12).to_string());
        let service = stage.service();
        let (handle, id) = (&service.handle, with_plan(&stage, &service.handle));
        let (shown, began) = (Review::of(&handle.view().projects[&id].project).unwrap().changes, Instant::now());
        handle.apply_plan(id, shown, |_| ()).wait().unwrap();
        assert_eq!(stage.model.count(), 1, "only the plan itself takes a turn");
        began.elapsed()
    });
    times.sort();
    super::row("Apply a team of twelve, median of 5", format!("{} ms", times[2].as_millis()), "2 s, and no model turn");
}
