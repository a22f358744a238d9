//! What a run will probably take, judged by the earlier runs of its workflow.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Handle, Pending, Runtime};
use crate::base::{Msg, ProjectId, Time};
use crate::journal::run::RunRecord;
use crate::journal::{Entry, Event};
use crate::model::chat::Quota;
use crate::model::run::Spent;
use crate::store::Store;
use crate::workflow::Workflow;

/// How many of the latest runs count.
const HISTORY: usize = 20;

const QUOTA_RATES: &str = "quota rates";

/// Codex reports whole percents, so a smaller rise says little.
const LEAST_PERCENT: f64 = 3.0;

/// Beyond this, what was measured counts half, so that the rate follows a new plan or model.
const MOST_PERCENT: f64 = 100.0;

/// A longer gap between two turns may hold work that was not ours.
const LONGEST_GAP: Time = 60_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    /// How many runs it rests on.
    pub runs: usize,
    pub tokens: RangeInclusive<u64>,
    pub millis: RangeInclusive<i64>,
    /// One for each window of the quota whose rate is known, the shortest first.
    pub quota: Vec<QuotaShare>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct QuotaShare {
    pub window_minutes: u32,
    pub percent: RangeInclusive<f64>,
}

/// How far each window of the quota rose while our turns used how many tokens. The key is its length in minutes.
///
/// The quota belongs to the account, so with several runs at once no rise can be laid to one of them. Tokens can.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QuotaRates(BTreeMap<u32, Rate>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Rate {
    tokens: u64,
    percent: f64,
}

impl QuotaRates {
    /// Takes in a turn, with the quota before and after it.
    pub fn observe(&mut self, before: &Quota, after: &Quota, tokens: u64) {
        for window in &after.windows {
            let earlier = before.windows.iter().find(|earlier| earlier.minutes == window.minutes);
            let (Some(minutes), Some(earlier)) = (window.minutes, earlier) else { continue };
            // A fall is a reset.
            if window.used_percent >= earlier.used_percent {
                self.add(minutes, Rate { tokens, percent: window.used_percent - earlier.used_percent });
            }
        }
    }

    fn add(&mut self, minutes: u32, more: Rate) {
        let rate = self.0.entry(minutes).or_default();
        rate.tokens += more.tokens;
        rate.percent += more.percent;
        if rate.percent > MOST_PERCENT {
            rate.tokens /= 2;
            rate.percent /= 2.0;
        }
    }

    fn shares(&self, tokens: &RangeInclusive<u64>) -> Vec<QuotaShare> {
        let known = self.0.iter().filter(|(_, rate)| rate.percent >= LEAST_PERCENT && rate.tokens > 0);
        let share = |(&window_minutes, rate): (&u32, &Rate)| {
            let percent = |tokens: &u64| *tokens as f64 * rate.percent / rate.tokens as f64;
            QuotaShare { window_minutes, percent: percent(tokens.start())..=percent(tokens.end()) }
        };
        known.map(share).collect()
    }
}

impl Estimate {
    /// From the least to the most that these runs took. `None` without any.
    pub fn from_history(history: &[Spent], rates: &QuotaRates) -> Option<Self> {
        let tokens = history.iter().map(|spent| spent.tokens);
        let tokens = tokens.clone().min()?..=tokens.max()?;
        let millis = history.iter().map(|spent| spent.millis);
        let millis = millis.clone().min()?..=millis.max()?;
        Some(Self { runs: history.len(), quota: rates.shares(&tokens), tokens, millis })
    }

    /// For several workflows, each with its number of runs, of which `at_once` work side by side.
    pub fn total(parts: &[(Estimate, usize)], at_once: usize, rates: &QuotaRates) -> Self {
        let tokens = |end: fn(&RangeInclusive<u64>) -> &u64| -> u64 {
            parts.iter().map(|(part, count)| end(&part.tokens) * *count as u64).sum()
        };
        let millis = |end: fn(&RangeInclusive<i64>) -> &i64| {
            let work: i64 = parts.iter().map(|(part, count)| end(&part.millis) * *count as i64).sum();
            let longest = parts.iter().map(|(part, _)| *end(&part.millis)).max().unwrap_or(0);
            longest.max(work / at_once.max(1) as i64)
        };
        let tokens = tokens(RangeInclusive::start)..=tokens(RangeInclusive::end);
        Self {
            runs: parts.iter().map(|(part, _)| part.runs).sum(),
            millis: millis(RangeInclusive::start)..=millis(RangeInclusive::end),
            quota: rates.shares(&tokens),
            tokens,
        }
    }
}

#[derive(Default)]
pub(super) struct QuotaMeter {
    /// When our last turn ended, and the quota then.
    last_turn: Option<(Time, Quota)>,
    unsaved: QuotaRates,
}

/// A rewound run did only a part of the work, and so did one that was stopped.
fn is_comparable(run: &RunRecord) -> bool {
    run.parent.is_none() && run.rewind_of.is_none() && run.end.is_some_and(|end| end.is_finished())
}

pub(super) fn quota_rates(store: &Store) -> Result<QuotaRates, Msg> {
    store.document(QUOTA_RATES)
}

/// What the project's latest runs of a workflow have spent. One that came from a file is known by its name.
pub(super) fn history(
    store: &Store,
    runs: &[RunRecord],
    project: &ProjectId,
    workflow: &Workflow,
) -> Result<Vec<Spent>, Msg> {
    let mut runs: Vec<&RunRecord> =
        runs.iter().filter(|run| run.owner() == Some(project) && is_comparable(run)).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.updated));
    store.read(|reader| {
        let mut history = Vec::new();
        for run in runs {
            let Some(used) = reader.run_workflow(&run.id)? else { continue };
            if used.id == workflow.id && (!used.id.is_empty() || used.name == workflow.name) {
                history.push(run.spent);
            }
            if history.len() == HISTORY {
                break;
            }
        }
        Ok(history)
    })
}

impl Handle {
    /// `None` for a workflow that has finished no run in this project.
    pub fn estimate(&self, project: ProjectId, workflow: Workflow) -> Pending<Option<Estimate>> {
        self.beside_the_loop(move |store, _| {
            let runs = store.read(|reader| reader.begun_runs(Some(&project)))?;
            Ok(Estimate::from_history(&history(&store, &runs, &project, &workflow)?, &quota_rates(&store)?))
        })
    }
}

impl Runtime {
    pub(super) fn meter_quota_on_entry(&mut self, project: &ProjectId, entry: &Entry) {
        let is_ours =
            self.view.projects.get(project).is_some_and(|known| known.driven_here && !known.project.is_simulated());
        if !is_ours {
            return;
        }
        let meter = &mut self.quota_meter;
        match &entry.event {
            Event::TurnEnded { millis, report, .. } => {
                if let Some((ended, before)) = meter.last_turn.replace((entry.at, self.view.quota.clone()))
                    && entry.at - millis - ended <= LONGEST_GAP
                {
                    meter.unsaved.observe(&before, &self.view.quota, report.tokens);
                }
            }
            Event::RunFinished { .. } if !meter.unsaved.0.is_empty() => {
                let measured = std::mem::take(&mut meter.unsaved).0;
                let add = |rates: &mut QuotaRates| {
                    for (minutes, rate) in measured {
                        rates.add(minutes, rate);
                    }
                };
                if let Err(error) = self.store.update_document(QUOTA_RATES, add) {
                    self.notice(error);
                }
            }
            _ => {}
        }
    }
}
