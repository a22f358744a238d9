//! Codex agents as workers. A message to one goes through its project's queue, under the delivery's ID, so that it is
//! in the chat once however often it is handed in.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::messenger::fault;
use super::roster::{Member, Roster, check_worker};
use super::team::quoted;
use super::{Ledger, Result};
use crate::base::{HandoffId, Msg};
use crate::engine::state::Handoff;
use crate::journal::Event;
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::Order;
use crate::msg;
use crate::runtime::{Entries, Handle, Host, Options, Service};
use crate::store::{self, Store};
use crate::task_bridge::rules::{Delivery, Phase, Stage};

/// An open handoff is handed in again after this time, in case the process that drove its project has gone.
const HAND_IN_AGAIN: Duration = Duration::from_secs(10);

/// How a Codex agent calls this program. Its PATH and variables are not ours to rely on.
pub(super) fn command(program: &Path, home: &Path) -> String {
    let call = if cfg!(windows) { "& " } else { "" };
    format!("{call}{} task-bridge --home {}", quoted(program), quoted(home))
}

enum Progress {
    Open { arrived: bool },
    Ended(std::result::Result<(), Msg>),
}

/// The way to the runtime. Without a window, one is started for the first message to a Codex agent.
pub(super) struct Codex {
    options: Options,
    store: Option<Arc<Store>>,
    runtime: Option<(Handle, Entries)>,
    service: Option<Service>,
    /// The open deliveries, and when each was handed in last.
    handed_in: HashMap<String, Instant>,
}

impl Codex {
    pub(super) fn on_demand(options: Options) -> Codex {
        Codex { options, store: None, runtime: None, service: None, handed_in: HashMap::new() }
    }

    pub(super) fn within(host: &Host) -> Codex {
        let store = Some(host.store().clone());
        let handle = host.handle().clone();
        Codex { store, runtime: Some((handle.clone(), handle.entries())), ..Codex::on_demand(host.options().clone()) }
    }

    pub(super) fn roster(&mut self, home: &Path) -> Result<Roster> {
        let file = self.options.home.join(store::FILE);
        if self.store.is_none() && file.exists() {
            self.store = Some(Arc::new(Store::open(&file)?));
        }
        Ok(self.store.as_ref().map_or(Ok(Roster::default()), |store| store.document(&Roster::document(home)))?)
    }

    /// Whether an open delivery may have got further.
    pub(super) fn has_news(&mut self) -> bool {
        let entries =
            self.runtime.as_mut().map_or(0, |(_, entries)| std::iter::from_fn(|| entries.try_recv().ok()).count());
        entries > 0 && !self.handed_in.is_empty()
    }

    /// Whether the end of this process would cut a turn.
    pub(super) fn hosts_a_turn(&self) -> bool {
        // As a project's driver it also carries out what the user orders there meanwhile.
        let drives = |service: &Service| service.handle.view().projects.values().any(|project| project.driven_here);
        self.service.as_ref().is_some_and(|service| !self.handed_in.is_empty() || drives(service))
    }

    pub(super) fn keep_only(&mut self, outbox: &[Delivery]) {
        self.handed_in.retain(|id, _| outbox.iter().any(|delivery| delivery.id == *id && delivery.is_open()));
    }

    fn handle(&mut self) -> std::result::Result<Handle, Msg> {
        if let Some((handle, _)) = &self.runtime {
            return Ok(handle.clone());
        }
        let handle = self.service.insert(Service::start(self.options.clone())?).handle.clone();
        self.runtime = Some((handle.clone(), handle.entries()));
        Ok(handle)
    }

    /// Hands the delivery in if need be, and enters in the ledger how far it has come.
    pub(super) fn carry(
        &mut self,
        ledger: &mut Ledger,
        delivery: &Delivery,
        member: &Member,
        program: &Path,
    ) -> Result<()> {
        let id = &delivery.id;
        let text = ledger.leave(id, &command(program, ledger.home()))?;
        let content = text.map(|(text, caption)| HandoffContent {
            caption: Some(Box::new(caption)),
            id: id.as_str().into(),
            also_writable: vec![ledger.home().to_owned()],
            ..HandoffContent::message(member.agent.clone(), Purpose::Automatic, text)
        });
        if content.is_none() && delivery.stage == Stage::Waiting {
            return Ok(());
        }
        let hand_in = self.handed_in.get(id).is_none_or(|last| last.elapsed() > HAND_IN_AGAIN);
        if hand_in {
            self.handed_in.insert(id.clone(), Instant::now());
        }
        let handoff = HandoffId::from(id.as_str());
        let member = member.clone();
        let progress = match self.handle() {
            // If the runtime does not answer, it is ending, and the delivery stays open for the next one.
            Ok(handle) => {
                handle.with_host(move |host| follow_handoff(host, &member, &handoff, content, hand_in)).wait()?
            }
            Err(cause) => Progress::Ended(Err(cause)),
        };
        let took_a_turn = delivery.stage != Stage::Arrived
            && matches!(progress, Progress::Open { arrived: true } | Progress::Ended(Ok(())));
        if !matches!(progress, Progress::Open { .. }) {
            self.handed_in.remove(id);
        }
        ledger.change_outbox(|board, now| {
            if took_a_turn {
                board.notes.codex_turns = board.notes.codex_turns_in_a_day(now).chain([now]).collect();
            }
            match progress {
                Progress::Open { arrived: false } => {}
                Progress::Open { arrived: true } => board.arrive(id, now),
                Progress::Ended(outcome) => board.finish(id, outcome.map_err(|cause| fault(Phase::Send, cause)), now),
            }
        })
    }
}

/// `content` is `None` once its tasks have changed, so that it is no longer worth a turn.
fn follow_handoff(
    host: &mut Host,
    member: &Member,
    id: &HandoffId,
    content: Option<HandoffContent>,
    hand_in: bool,
) -> std::result::Result<Progress, Msg> {
    let project = &member.project;
    let withdrawn = || msg!("ledger-codex-withdrawn");
    let Some(queued) = host.store().read(|reader| reader.content(id))? else {
        let sent = match content {
            Some(_) if !hand_in => Ok(()),
            Some(content) => {
                check_worker(host, member).and_then(|()| host.order(project, Order::Send(Box::new(content))))
            }
            None => Err(withdrawn()),
        };
        return Ok(sent.map_or_else(|cause| Progress::Ended(Err(cause)), |()| Progress::Open { arrived: false }));
    };
    let mut arrived = false;
    let mut closed_at = None;
    let mut failure = None;
    host.store().read(|reader| {
        reader.visit_back(project, 0..=u64::MAX, &mut |entry| {
            match entry.event {
                Event::Queued { content } if content.id == *id => return false,
                Event::Confirmed { handoff, .. } => arrived |= handoff == *id,
                Event::Closed { handoff, .. } if handoff == *id => closed_at = Some(entry.seq),
                // The engine says why just before it gives up.
                Event::Note { msg, problem: true } if closed_at == Some(entry.seq + 1) => failure = Some(msg),
                _ => {}
            }
            true
        })
    })?;
    let seen = match (closed_at, host.project(project)) {
        (None, Ok(seen)) => seen,
        _ if arrived => return Ok(Progress::Ended(Ok(()))),
        (_, seen) => return Ok(Progress::Ended(Err(failure.or(seen.err()).unwrap_or_else(withdrawn)))),
    };
    let waits = |handoff: &Handoff| handoff.content.id == *id && !handoff.is_under_way();
    let order = if content.is_none() && !arrived && seen.state.handoffs.iter().any(waits) {
        Order::Withdraw(id.clone())
    } else if hand_in && !seen.driven_here {
        Order::Send(Box::new((*queued).clone()))
    } else {
        return Ok(Progress::Open { arrived });
    };
    host.order(project, order).map(|()| Progress::Open { arrived })
}
