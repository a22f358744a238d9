//! The user: one who meddles at any moment while the faults last, and one who only helps after that.

use codex_orchestrator::base::RunId;
use codex_orchestrator::engine::state::WorkState;
use codex_orchestrator::model::handoff::{HandoffContent, Purpose};
use codex_orchestrator::model::inbox::{Cause, Decision, InboxItem};
use codex_orchestrator::model::order::{Begin, Launch, Order};
use codex_orchestrator::model::project::Project;

use super::chance::Chance;

/// The text that the user puts in the place of a held result.
pub const EDITED: &str = "Edited by the user.";

pub const TASK: &str = "Build it.";

pub fn launch(chance: &mut Chance, project: &Project, id: RunId) -> Launch {
    let begin = Begin::Signal(chance.pick(&["", TASK]).into());
    Launch { id, workflow: project.workflow.clone(), drawn: true, begin, files: None }
}

/// Any order, whether or not it makes sense now. `None` stands for the start of another run.
pub fn meddle(chance: &mut Chance, project: &Project, state: &WorkState) -> Option<Order> {
    use Purpose::{Automatic, Compact, Direct, Paste, Plan};
    let agent = chance.rng.choice(&project.workflow.agents).expect("a team has agents").id.clone();
    Some(match chance.rng.u8(..18) {
        0 => return None,
        1 => Order::Stop { interrupt: chance.one_in(2) },
        2 => Order::Pause,
        3 => Order::Resume,
        4 | 5 => Order::Interrupt(agent),
        6 if chance.one_in(2) => Order::NewChat(agent),
        6 => Order::Diagnose,
        7 => chance
            .rng
            .choice(&state.handoffs)
            .map_or(Order::DismissAlarm, |open| Order::Withdraw(open.content.id.clone())),
        8 | 9 if !state.inbox_items.is_empty() => {
            let inbox_item = chance.rng.choice(&state.inbox_items).expect("the inbox has an item");
            decide(chance, inbox_item)
        }
        10 | 11 => Order::Steer(Box::new(HandoffContent::message(agent, Direct, "A hint from the user."))),
        _ => {
            let for_any_chat = [Direct, Direct, Direct, Compact];
            let for_project = [Direct, Direct, Direct, Paste, Automatic, Compact, Plan];
            let purpose = chance.pick(if project.is_listed() { &for_project[..] } else { &for_any_chat });
            Order::Send(Box::new(HandoffContent::message(agent, purpose, "A word from the user.")))
        }
    })
}

/// Settles the inbox item by a decision that it allows.
pub fn decide(chance: &mut Chance, inbox_item: &InboxItem) -> Order {
    if inbox_item.in_run && inbox_item.allows(&Decision::Resume) && chance.one_in(4) {
        return Order::Resume;
    }
    let mut decisions = decisions(chance, inbox_item);
    decisions.retain(|decision| inbox_item.allows(decision));
    Order::Decide { inbox_item: inbox_item.id, decision: chance.pick(&decisions) }
}

fn decisions(chance: &mut Chance, inbox_item: &InboxItem) -> Vec<Decision> {
    let (text, status) = (chance.one_in(2).then(|| EDITED.into()), chance.rng.choice(&inbox_item.statuses).cloned());
    let mut decisions = vec![Decision::Resume, Decision::Resume, Decision::Skip, Decision::Send { text, status }];
    decisions.extend([
        Decision::Answer("Yes.".into()),
        Decision::Answer(String::new()),
        Decision::Reject("No.".into()),
        Decision::CheckAgain,
        Decision::Switch { new_chat: chance.one_in(2), model: chance.one_in(2).then(|| "other".into()) },
    ]);
    if inbox_item.cause == Cause::ChatHeld {
        decisions.extend([Decision::Fork, Decision::Queue, Decision::Queue]);
    }
    if let Cause::Pick { candidates } = &inbox_item.cause {
        decisions.extend(candidates.iter().flat_map(|candidate| vec![Decision::Pick(candidate.number); 2]));
    }
    decisions
}
