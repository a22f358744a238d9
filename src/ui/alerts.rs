//! Decides when to chime, to notify and to keep the computer awake. It also runs while the window is minimised.

use std::sync::mpsc::Sender;

use egui::{Context, UserAttentionType, ViewportCommand};

use super::desktop::{Chime, Signal};
use crate::base::Time;
use crate::base::text::excerpt;
use crate::journal::Event;
use crate::model::chat::Outcome;
use crate::model::handoff::Purpose;
use crate::model::inbox::Cause;
use crate::model::run::End;
use crate::model::settings::Settings;
use crate::runtime::{self, Entries, Handle, View};
use crate::t;
use crate::task_bridge::ledger::LedgerView;

pub(super) struct Alerts {
    desktop: Sender<Signal>,
    entries: Entries,
    awake: bool,
    /// The newest of Codex's requests that has been announced.
    announced: Option<u64>,
    /// Watched chats that finished after this time have yet to chime.
    heard: Time,
    /// Tasks of the ledger that were blocked after this time have yet to be announced.
    newest_blocked: Time,
}

impl Alerts {
    pub fn new(handle: &Handle, desktop: Sender<Signal>) -> Self {
        let now = runtime::now();
        Self { desktop, entries: handle.entries(), awake: false, announced: None, heard: now, newest_blocked: now }
    }

    pub fn signal(&self, signal: Signal) {
        self.desktop.send(signal).ok();
    }

    pub fn update(&mut self, ctx: &Context, view: &View, settings: &Settings) {
        let working = view.projects.values().any(|project| !project.project.is_simulated() && project.state.is_live());
        // A queue that waits for its time or for the quota would sleep through it.
        let working = working || view.queues.values().any(|queue| queue.status.is_waiting());
        if self.awake != (working && settings.keep_awake) {
            self.awake = !self.awake;
            self.signal(Signal::KeepAwake(self.awake));
        }
        if let Some(newest) = view.watching.watches.activity.front().filter(|newest| newest.at > self.heard) {
            self.heard = newest.at;
            // Agents chime through the journal.
            if settings.answer_sound && newest.finished && view.agent_in(&newest.chat).is_none() {
                self.signal(Signal::Chime(Chime::Answer));
            }
        }
        let mut blocked = LedgerView::of(view).waiting_for_user();
        if let Some(newest) = blocked.next().filter(|newest| newest.since.millis() > self.newest_blocked) {
            self.newest_blocked = newest.since.millis();
            self.notify(ctx, settings, t!("alert-needs-you", project = t!("page-tasks")), newest.title.clone());
        }
        let announced = self.announced;
        for asked in view.requests.iter().filter(|asked| Some(asked.request.id) > announced) {
            self.announced = self.announced.max(Some(asked.request.id));
            self.notify(ctx, settings, t!("alert-needs-you", project = &asked.name), asked.msg().to_string());
        }
        while let Ok((project, entry)) = self.entries.try_recv() {
            // A parent tells what its child runs need, and when all of them are over.
            let is_child = view.projects.get(&project).is_some_and(|known| known.state.as_item().is_some());
            if is_child && matches!(entry.event, Event::NeedsYou { .. } | Event::RunFinished { .. }) {
                continue;
            }
            let project = view.projects.get(&project).map_or("", |project| &project.project.name);
            match &entry.event {
                Event::TurnEnded { report, .. }
                    if settings.answer_sound && matches!(report.outcome, Outcome::Answer(_)) =>
                {
                    self.signal(Signal::Chime(Chime::Answer));
                }
                Event::Confirmed { purpose: Purpose::Handoff | Purpose::Paste, number: 0, .. }
                    if settings.handoff_sound =>
                {
                    self.signal(Signal::Chime(Chime::Handoff));
                }
                Event::NeedsYou { inbox_item } if !matches!(inbox_item.cause, Cause::Paused | Cause::Interrupted) => {
                    self.notify(
                        ctx,
                        settings,
                        t!("alert-needs-you", project = project),
                        inbox_item.reason().to_string(),
                    );
                }
                Event::RunFinished { end, .. }
                    if !matches!(end, End::Stopped | End::Replaced | End::Rejected | End::Skipped) =>
                {
                    self.notify(ctx, settings, t!("alert-run-ended", project = project), end.msg().to_string());
                }
                _ => {}
            }
        }
    }

    /// Only while the user is in another window.
    fn notify(&self, ctx: &Context, settings: &Settings, title: String, text: String) {
        if settings.notifications && !ctx.input(|input| input.raw.focused) {
            ctx.send_viewport_cmd(ViewportCommand::RequestUserAttention(UserAttentionType::Informational));
            self.signal(Signal::Notify { title, text: excerpt(&text, 200) });
        }
    }
}
