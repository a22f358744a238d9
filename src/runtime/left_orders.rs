//! Orders that this process has left in the store for another one, until it knows what became of them.

use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::Runtime;
use crate::base::{Msg, ProjectId};
use crate::model::order::Order;
use crate::msg;
use crate::store::OrderFate;

/// How long the sender waits. A driver that is awake takes an order within a quarter of a second.
const PATIENCE: Duration = Duration::from_secs(15);

pub(super) struct LeftOrder {
    pub(super) project: ProjectId,
    number: u64,
    since: Instant,
    /// It stops or pauses the run. That is wanted however late the driver reads it, so it is never taken back.
    halts: bool,
    /// Without one, a refusal becomes a notice.
    pub(super) sender: Option<Sender>,
}

pub(super) struct Sender {
    pub(super) reply: oneshot::Sender<Result<(), Msg>>,
    pub(super) wakes: bool,
}

impl Runtime {
    pub(super) fn leave_order(&mut self, project: &ProjectId, order: &Order) -> Result<LeftOrder, Msg> {
        let number = self.store.write(|writer| writer.leave_order(project, order))?;
        let halts = matches!(order, Order::Stop { .. } | Order::Pause);
        Ok(LeftOrder { project: project.clone(), number, since: Instant::now(), halts, sender: None })
    }

    /// Tells each sender what has become of its order, as soon as that is known.
    pub(super) fn follow_left_orders(&mut self) {
        for mut left in std::mem::take(&mut self.drivers.left_orders) {
            let fate = self.fate_of(&left).unwrap_or_else(OrderFate::Refused);
            match fate {
                OrderFate::CarriedOut => self.tell_sender(&mut left, Ok(())),
                OrderFate::Refused(reason) => self.tell_sender(&mut left, Err(reason)),
                OrderFate::Waiting => {
                    if left.halts && left.since.elapsed() > PATIENCE && left.sender.is_some() {
                        self.tell_sender(&mut left, Err(msg!("cli-stop-unheard")));
                    }
                    self.drivers.left_orders.push(left);
                }
            }
        }
    }

    fn fate_of(&mut self, left: &LeftOrder) -> Result<OrderFate, Msg> {
        let fate = self.store.read(|reader| reader.order_fate(&left.project, left.number))?;
        match fate {
            OrderFate::CarriedOut => {
                // The view shows an order's effect before its sender hears of it.
                self.reload_project(&left.project)?;
                self.project(&left.project)?;
            }
            // Its sender is about to hear that it failed, and may give it again.
            OrderFate::Waiting if left.sender.is_some() && !left.halts && left.since.elapsed() > PATIENCE => {
                let taken_back = self.store.write(|writer| writer.take_order(&left.project, left.number));
                if taken_back == Ok(true) {
                    return Ok(OrderFate::Refused(msg!("driver-unresponsive")));
                }
            }
            _ => {}
        }
        Ok(fate)
    }

    fn tell_sender(&mut self, left: &mut LeftOrder, result: Result<(), Msg>) {
        match (left.sender.take(), result) {
            (Some(sender), result) => self.reply(sender.reply, result, sender.wakes),
            (None, Err(reason)) => self.notice(reason),
            (None, Ok(())) => {}
        }
    }
}
