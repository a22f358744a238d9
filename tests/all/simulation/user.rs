//! The user: one who meddles at any moment while the faults last, and one who only helps after that.

use codex_orchestrator::model::desk::Desk;
use codex_orchestrator::model::letter::{Letter, Purpose};
use codex_orchestrator::model::need::{Cause, Need, Remedy};
use codex_orchestrator::model::order::{Begin, Launch, Order};
use codex_orchestrator::model::project::Project;

use super::chance::Chance;

/// The text that the user puts in the place of a held result.
pub const EDITED: &str = "Edited by the user.";

pub const TASK: &str = "Build it.";

pub fn start(chance: &mut Chance, project: &Project) -> Order {
    let (id, begin) = (format!("run-{}", chance.rng.u64(..)).into(), chance.pick(&["", TASK]));
    let (workflow, begin) = (project.workflow.clone(), Begin::Signal(begin.into()));
    Order::Start(Box::new(Launch { id, workflow, drawn: true, begin }))
}

/// Any order, whether or not it makes sense now.
pub fn meddle(chance: &mut Chance, project: &Project, desk: &Desk) -> Order {
    use Purpose::{Compact, Direct, Ledger, Paste, Plan};
    let agent = chance.rng.choice(&project.workflow.agents).expect("a team has agents").id.clone();
    match chance.rng.u8(..18) {
        0 => start(chance, project),
        1 => Order::Stop { interrupt: chance.one_in(2) },
        2 => Order::Pause,
        3 => Order::Resume,
        4 | 5 => Order::Interrupt(agent),
        6 => Order::Diagnose,
        7 => chance
            .rng
            .choice(&desk.handoffs)
            .map_or(Order::DismissAlarm, |open| Order::Withdraw(open.letter.id.clone())),
        8 | 9 if !desk.needs.is_empty() => settle(chance, desk),
        10 | 11 => Order::Steer(Box::new(Letter::message(agent, Direct, "A hint from the user."))),
        _ => {
            let purpose = chance.pick(&[Direct, Direct, Direct, Paste, Ledger, Compact, Plan]);
            Order::Send(Box::new(Letter::message(agent, purpose, "A word from the user.")))
        }
    }
}

/// Settles one of the needs by a remedy that it allows.
pub fn settle(chance: &mut Chance, desk: &Desk) -> Order {
    let need = chance.rng.choice(&desk.needs).expect("there is a need");
    if need.in_run && need.allows(&Remedy::Resume) && chance.one_in(4) {
        return Order::Resume;
    }
    let mut remedies = remedies(chance, need);
    remedies.retain(|remedy| need.allows(remedy));
    Order::Settle { need: need.id, remedy: chance.pick(&remedies) }
}

fn remedies(chance: &mut Chance, need: &Need) -> Vec<Remedy> {
    let (text, status) = (chance.one_in(2).then(|| EDITED.into()), chance.rng.choice(&need.statuses).cloned());
    let mut remedies = vec![Remedy::Resume, Remedy::Resume, Remedy::Skip, Remedy::Send { text, status }];
    remedies.extend([Remedy::Answer("Yes.".into()), Remedy::Answer(String::new()), Remedy::Reject("No.".into())]);
    if need.cause == Cause::ChatHeld {
        remedies.extend([Remedy::Fork, Remedy::Queue, Remedy::Queue]);
    }
    remedies
}
