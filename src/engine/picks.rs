//! Pick: which of the attempts that have come through goes on.

use super::Engine;
use super::batches::{ItemIndex, parts_of};
use super::checkpoints::FileWork;
use super::outbox::Charge;
use crate::base::{Msg, MsgKind};
use crate::journal::{Event, Fate};
use crate::model::files::Findings;
use crate::model::handoff::{FollowUp, HandoffContent, Part, Payload, Purpose, Source};
use crate::model::inbox::{Cause, InboxItem};
use crate::model::items::{Batch, Candidate, Item, ItemState, Stage};
use crate::msg;
use crate::prompt::items::read_pick;
use crate::workflow::{Agent, Kind};

impl Batch {
    fn survivors(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.state == ItemState::Done)
    }

    /// The numbers of the attempts that can be picked.
    pub fn candidates(&self) -> Vec<u32> {
        self.survivors().map(|item| item.label.number).collect()
    }
}

impl Engine<'_> {
    fn judge(&mut self, batch: usize) -> Option<Agent> {
        let graph = self.graph();
        graph.agent_named(graph.node(&self.batch(batch).closer)?.kind.agent_name()?).cloned()
    }

    /// The batch whose attempts a result shows to the judge or the user.
    pub(super) fn batch_shown_in(&self, payload: &Payload) -> Option<usize> {
        let Source::Attempt { batch: id, .. } = payload.parts.first()?.from else { return None };
        self.state.open_run()?.batches.iter().position(|batch| batch.id == id)
    }

    pub(super) fn is_for_pick(&self, content: &HandoffContent) -> bool {
        let at_node = self.node_of(content).zip(self.state.run.as_ref());
        at_node.is_some_and(|(node, run)| matches!(run.graph.kind(node), Kind::Pick { .. }))
    }

    /// Does nothing until every attempt is done or out.
    pub(super) fn begin_picking(&mut self, batch: usize) {
        if self.batch(batch).items.iter().any(|item| !matches!(item.state, ItemState::Done | ItemState::Out)) {
            return;
        }
        match self.batch(batch).candidates()[..] {
            [] => self.fail_batch(batch, Cause::NoAttemptLeft),
            [only] => self.pick(batch, only),
            _ if self.judge(batch).is_none() => self.ask_user_to_pick(batch),
            _ if !self.env.keeps_files => self.ask_judge(batch, &[]),
            _ => {
                let changes = self.batch(batch).survivors().filter_map(|item| item.ending()?.change.clone()).collect();
                self.ask_for_batch(batch, FileWork::WritePatches { changes });
            }
        }
    }

    /// Each attempt's answer under its heading. `describe` gives what stands below the heading of the nth.
    fn attempts_side_by_side(&mut self, batch: usize, describe: impl Fn(usize) -> String) -> Payload {
        let batch = self.batch(batch);
        let mut parts = Vec::new();
        for (position, item) in batch.survivors().enumerate() {
            let from = Source::Attempt { batch: batch.id, number: item.label.number };
            parts.push(Part { from, text: describe(position) });
            parts.extend(parts_of(item));
        }
        batch.payload.followed_by(parts)
    }

    /// `patches` has an entry for each attempt that can be picked.
    pub(super) fn ask_judge(&mut self, batch: usize, patches: &[Option<Findings>]) {
        let word = self.env.word;
        let payload = self.attempts_side_by_side(batch, |position| match patches.get(position) {
            Some(Some(patch)) => word(&msg!("model-attempt-patch", count = patch.count, path = &patch.patch)),
            _ => word(&msg!("model-attempt-unchanged")),
        });
        self.show_to_judge(batch, payload);
    }

    pub(super) fn show_to_judge(&mut self, batch: usize, payload: Payload) {
        let Some(judge) = self.judge(batch) else { return };
        self.batch(batch).stage = Stage::Picking;
        let node = Some(self.batch(batch).closer.clone());
        let content = self.run_content(&judge, Purpose::Handoff, payload);
        self.queue(HandoffContent { node, ..content });
    }

    pub(super) fn ask_user_to_pick(&mut self, batch: usize) {
        let payload = Some(self.attempts_side_by_side(batch, |_| String::new()));
        let batch = self.batch(batch);
        batch.stage = Stage::Picking;
        let node = Some(batch.closer.clone());
        let candidate = |item: &Item| Candidate { number: item.label.number, run: item.run.clone() };
        let cause = Cause::Pick { candidates: batch.survivors().map(candidate).collect() };
        self.raise(InboxItem { node, payload, ..self.inbox_item(cause) });
    }

    /// A judge that names no attempt is asked once more. After that the user picks.
    pub(super) fn read_pick(&mut self, index: usize, answer: &str) {
        let content = self.content(index);
        let Some(batch) = self.batch_shown_in(&content.payload) else { return self.close(index, Fate::Answered) };
        let candidates = self.batch(batch).candidates();
        let picked = read_pick(answer).filter(|number| candidates.contains(number));
        let retries = &mut self.state.handoffs[index].retries;
        if picked.is_none() && retries.repairs == 0 {
            retries.repairs += 1;
            return self.queue_follow_up(index, FollowUp::AskPick { candidates }, Charge::Counted, 0);
        }
        self.close(index, Fate::Answered);
        match picked {
            Some(number) => self.pick(batch, number),
            None => {
                self.record(Event::Note { msg: msg!("items-judge-unclear", name = &content.to), problem: true });
                self.ask_user_to_pick(batch);
            }
        }
    }

    pub(super) fn take_users_pick(&mut self, inbox_item: &InboxItem, number: u32) -> Result<(), Msg> {
        let batch = inbox_item.payload.as_ref().and_then(|payload| self.batch_shown_in(payload));
        self.pick(batch.ok_or_else(|| msg!("order-need-gone").of_kind(MsgKind::AlreadyDecided))?, number);
        Ok(())
    }

    fn pick(&mut self, batch: usize, number: u32) {
        self.record(Event::Note { msg: msg!("items-picked", number = number), problem: false });
        self.batch(batch).stage = Stage::Merging;
        for item in 0..self.batch(batch).items.len() {
            let index = ItemIndex { batch, item };
            if self.item(index).label.number != number && self.item(index).state != ItemState::Out {
                self.set_item_state(index, ItemState::Out, None);
            }
        }
    }

    /// Ends a batch whose pick the user has skipped or withdrawn.
    pub(super) fn drop_if_given_up(&mut self, batch: usize) {
        if !self.state.open_results().any(|payload| self.batch_shown_in(payload) == Some(batch)) {
            self.run().skipped = true;
            self.remove_batch(batch);
        }
    }
}
