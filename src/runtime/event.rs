//! All that the loop reacts to, and what the log says of it.

use std::panic::Location;
use std::time::{Duration, Instant};

use super::Runtime;
use super::left_orders::Sender;
use crate::backend::{self, ChatEvent};
use crate::base::ProjectId;
use crate::model::backend::BackendId;
use crate::model::order::Order;

/// An event that takes longer than this is logged as a warning, since every run has waited for it.
const LONG: Duration = Duration::from_millis(250);

pub(super) enum Event {
    /// The `BackendId` is that of the projects for which the event can be.
    Backend(BackendId, Box<backend::Event>),
    Order {
        project: ProjectId,
        order: Order,
        sender: Sender,
    },
    /// A feature's command, or one step of it.
    Command(Work),
    /// Takes in the result of work that was done beside the loop.
    Finished(Work),
    /// The time has come at which the project's engine wanted to be stepped.
    Deadline(ProjectId),
    /// The computer has slept for so many milliseconds.
    Slept(i64),
    /// Four times a second.
    Poll,
    /// After each batch of the others, for what follows from all of them together.
    BatchEnded,
    End,
}

/// A closure for the loop. Its name in the log is the place in the source that sent it.
pub(super) struct Work {
    pub(super) caller: &'static Location<'static>,
    pub(super) run: Box<dyn FnOnce(&mut Runtime) + Send>,
}

/// An event that is being handled. It holds only names from the source, so no user's text can get into the log.
pub(super) struct LoggedEvent {
    kind: &'static str,
    name: Option<&'static str>,
    line: Option<u32>,
    began: Instant,
}

impl LoggedEvent {
    pub(super) fn begin(event: &Event) -> Self {
        let (kind, name) = match event {
            Event::Backend(_, event) => ("backend", Some(backend_event_name(event))),
            Event::Order { order, .. } => ("order", Some(order_name(order))),
            Event::Command(work) => ("command", Some(work.caller.file())),
            Event::Finished(work) => ("finished", Some(work.caller.file())),
            Event::Deadline(_) => ("deadline", None),
            Event::Slept(_) => ("slept", None),
            Event::Poll => ("poll", None),
            Event::BatchEnded => ("batch ended", None),
            Event::End => ("end", None),
        };
        let line = match event {
            Event::Command(work) | Event::Finished(work) => Some(work.caller.line()),
            _ => None,
        };
        // These two come all the time, and would bury the rest.
        if !matches!(event, Event::Poll | Event::BatchEnded) {
            tracing::debug!(kind, name, line, "event");
        }
        Self { kind, name, line, began: Instant::now() }
    }

    pub(super) fn end(self) {
        let Self { kind, name, line, began } = self;
        let took = began.elapsed();
        if took > LONG {
            tracing::warn!(kind, name, line, ?took, "an event held the loop");
        }
    }
}

fn order_name(order: &Order) -> &'static str {
    match order {
        Order::Start(_) => "start",
        Order::Stop { .. } => "stop",
        Order::Pause => "pause",
        Order::Resume => "resume",
        Order::Allow(_) => "allow",
        Order::Decide { .. } => "decide",
        Order::Send(_) => "send",
        Order::Steer(_) => "steer",
        Order::Withdraw(_) => "withdraw",
        Order::Interrupt(_) => "interrupt",
        Order::NewChat(_) => "new chat",
        Order::Diagnose => "diagnose",
        Order::DismissAlarm => "dismiss alarm",
    }
}

fn backend_event_name(event: &backend::Event) -> &'static str {
    match event {
        backend::Event::Link(_) => "link",
        backend::Event::Lost => "lost",
        backend::Event::Quota(_) => "quota",
        backend::Event::OtherLimits(_) => "other limits",
        backend::Event::Note(_) => "note",
        backend::Event::Chat(_, ChatEvent::TurnStarted { .. }) => "turn started",
        backend::Event::Chat(_, ChatEvent::TurnEnded(_)) => "turn ended",
        backend::Event::Chat(_, ChatEvent::Item { .. }) => "item",
        backend::Event::Chat(_, ChatEvent::Delta { .. }) => "delta",
        backend::Event::Chat(_, ChatEvent::Request(_)) => "request",
        backend::Event::Chat(..) => "chat",
    }
}
