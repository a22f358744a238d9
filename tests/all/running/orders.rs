//! Orders for a project that another process drives.

use codex_orchestrator::base::ProjectId;
use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::order::Order;
use codex_orchestrator::runtime::Service;
use codex_orchestrator::runtime::chats::Draft;

use crate::lab::{Gate, Reply, Running, Stage, flow};

/// A command whose first turn lasts until the gate opens, and a window beside it.
fn driven_elsewhere(stage: &Stage) -> (Running, Service, ProjectId) {
    let running = stage.begin(&flow("start A stop"), "Go.");
    stage.await_requests(1);
    let window = stage.service();
    let project = window.handle.find_project(stage.project.clone()).wait().unwrap().unwrap();
    (running, window, project)
}

fn gated(gate: &Gate) -> Stage {
    let gate = gate.clone();
    Stage::new(move |_| Reply::from("Done.").after(&gate))
}

#[test]
fn the_sender_learns_whether_the_driver_took_its_order() {
    let stage = gated(&Gate::default());
    let (_running, window, project) = driven_elsewhere(&stage);
    let draft = Draft { text: "Hello.".into(), ..Draft::default() };
    let refusal = window.handle.say(project.clone(), "nobody".into(), draft).wait().unwrap_err();
    assert_eq!(refusal.key, "order-no-agent");
    window.handle.order(project.clone(), Order::Pause).wait().unwrap();
    assert!(window.handle.view().projects[&project].state.is_paused());
}

#[cfg(unix)]
#[test]
fn an_order_that_a_suspended_driver_does_not_take_is_taken_back_unless_it_halts() {
    use codex_orchestrator::store::{FILE, Store};

    use crate::lab::processes::{Signal, signal};

    let gate = Gate::default();
    let stage = gated(&gate);
    let (running, window, project) = driven_elsewhere(&stage);
    let store = Store::open(&stage.dir.join("data").join(FILE)).unwrap();
    // During our own write the driver cannot be in one.
    let suspend = |_: &mut _| {
        signal(running.child.id(), Signal::Stop);
        Ok(())
    };
    store.write(suspend).unwrap();
    let content = HandoffContent::message("nobody".into(), Purpose::Direct, "Hello.");
    let sent = window.handle.order(project.clone(), Order::Send(Box::new(content)));
    let stopped = window.handle.order(project.clone(), Order::Stop { interrupt: true });
    assert_eq!(sent.wait().unwrap_err().key, "driver-unresponsive");
    assert_eq!(stopped.wait().unwrap_err().key, "cli-stop-unheard");
    let (_, next) = store.read(|reader| reader.next_order(&project)).unwrap().unwrap();
    assert_eq!(next, Order::Stop { interrupt: true });
    signal(running.child.id(), Signal::Continue);
    assert_eq!(running.finish().exits(3).events("run_finished")[0]["end"], "stopped");
}
