//! Follows the account's limits and credits.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::time::sleep;

use super::protocol::{CreditBalance, RateLimit, RateLimits, RateWindow};
use super::read;
use super::server::Server;
use crate::backend::Event;
use crate::model::chat::{Credits, OtherLimits, Quota, QuotaWindow};

/// The ID of the limit that holds for all models without one of their own.
const MAIN: &str = "codex";
const QUOTA_WAIT: Duration = Duration::from_secs(3);
/// A start asks several times whether Codex is ready. One reading serves them all.
const READING_LASTS: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Limits {
    by_id: BTreeMap<String, Limit>,
    spending_cap: Option<QuotaWindow>,
    credits: Option<Credits>,
    reads_under_way: u32,
    read_at: Option<Instant>,
}

#[derive(Default)]
struct Limit {
    name: Option<String>,
    primary: Option<QuotaWindow>,
    secondary: Option<QuotaWindow>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The reply to our request.
    Reading,
    /// A notification, which has only what came with a model's reply.
    Update,
}

impl Limit {
    fn windows(&self) -> Vec<QuotaWindow> {
        self.primary.into_iter().chain(self.secondary).collect()
    }
}

impl Limits {
    fn are_stale(&self) -> bool {
        self.reads_under_way == 0 && self.read_at.is_none_or(|at| at.elapsed() >= READING_LASTS)
    }

    /// What is null is unknown, not empty: it keeps its last value.
    fn take(&mut self, received: &RateLimit) {
        let limit = self.by_id.entry(id_of(received).to_owned()).or_default();
        limit.name = received.limit_name.clone().or(limit.name.take());
        limit.primary = received.primary.as_ref().map(window).or(limit.primary);
        limit.secondary = received.secondary.as_ref().map(window).or(limit.secondary);
        self.credits = received.credits.as_ref().map(credits).or(self.credits);
        if let Some(cap) = &received.individual_limit {
            let resets = Some(read::time(cap.resets_at));
            let window = QuotaWindow { used_percent: 100.0 - cap.remaining_percent, minutes: None, resets };
            self.spending_cap = (cap.limit != "unlimited").then_some(window);
        }
    }

    /// A reading names all of a limit's windows. One that it leaves out has gone, as with another plan or account.
    fn forget_windows_of(&mut self, received: &RateLimit) {
        if received.primary.is_some() || received.secondary.is_some() {
            self.by_id.remove(id_of(received));
        }
    }

    fn quota(&self) -> Quota {
        Quota { windows: self.by_id.get(MAIN).map(Limit::windows).unwrap_or_default() }
    }

    fn others(&self) -> OtherLimits {
        let others = self.by_id.iter().filter(|(id, limit)| *id != MAIN && !limit.windows().is_empty());
        let named = others.map(|(id, limit)| (limit.name.as_ref().unwrap_or(id).clone(), limit.windows()));
        OtherLimits { of_models: named.collect(), spending_cap: self.spending_cap, credits: self.credits }
    }
}

fn id_of(limit: &RateLimit) -> &str {
    limit.limit_id.as_deref().unwrap_or(MAIN)
}

fn window(received: &RateWindow) -> QuotaWindow {
    QuotaWindow {
        used_percent: received.used_percent,
        minutes: received.window_duration_mins.and_then(|minutes| minutes.try_into().ok()),
        resets: received.resets_at.map(read::time),
    }
}

fn credits(received: &CreditBalance) -> Credits {
    match received.balance.as_ref().and_then(|balance| balance.trim().parse::<f64>().ok()) {
        _ if received.unlimited => Credits::Unlimited,
        _ if !received.has_credits => Credits::Balance(0),
        Some(balance @ 0.5..) => Credits::Balance(balance.round() as u64),
        _ => Credits::Available,
    }
}

/// How often the limits are read unasked, by how long a reply of Codex is waited for.
pub fn quota_interval(patience: Duration) -> Duration {
    patience * 2
}

impl Server {
    /// Reads the limits in the background. Only a ChatGPT account can be asked.
    pub fn refresh_quota(self: &Arc<Self>) {
        if !self.state().account.by_chatgpt {
            return;
        }
        self.state().account.limits.reads_under_way += 1;
        let server = self.clone();
        tokio::spawn(async move {
            if let Ok(reply) = server.query::<RateLimits>("account/rateLimits/read", Value::Null).await {
                server.take_limits(&reply, Source::Reading);
                server.state().account.limits.read_at = Some(Instant::now());
            }
            server.state().account.limits.reads_under_way -= 1;
            server.changed.notify_waiters();
        });
    }

    /// Like [`Server::refresh_quota`], unless a reading is under way or has only just come.
    pub fn refresh_stale_quota(self: &Arc<Self>) {
        let is_stale = self.state().account.limits.are_stale();
        if is_stale {
            self.refresh_quota();
        }
    }

    /// Waits a moment for fresh limits.
    pub async fn await_quota(self: &Arc<Self>) {
        self.refresh_stale_quota();
        self.until(QUOTA_WAIT, |state| state.account.limits.reads_under_way == 0).await.ok();
    }

    /// Other clients use the quota too, and it can come back before its reset.
    pub async fn follow_quota(self: Arc<Self>) {
        loop {
            sleep(quota_interval(self.patience)).await;
            self.refresh_quota();
        }
    }

    /// Codex passes on only one limit of a model's reply, so the main one may have been left out.
    pub fn on_limits(self: &Arc<Self>, received: &RateLimits) {
        self.take_limits(received, Source::Update);
        if id_of(&received.rate_limits) != MAIN {
            self.refresh_quota();
        }
    }

    fn take_limits(&self, received: &RateLimits, source: Source) {
        let limits = &mut self.state().account.limits;
        let quota_before = limits.quota();
        let others_before = limits.others();
        for limit in received.rate_limits_by_limit_id.values().chain([&received.rate_limits]) {
            if source == Source::Reading {
                limits.forget_windows_of(limit);
            }
            limits.take(limit);
        }
        if self.is_ending() {
            return;
        }
        if limits.quota() != quota_before {
            (self.sink)(Event::Quota(limits.quota()));
        }
        if limits.others() != others_before {
            (self.sink)(Event::OtherLimits(limits.others()));
        }
    }
}
