//! The line that says what the runs of a workflow have taken so far.

use egui::{Id, Label, Ui};

use crate::base::ProjectId;
use crate::runtime::estimate::{Estimate, QuotaShare};
use crate::ui::presence::Presence;
use crate::ui::widgets::caption;
use crate::ui::{Cx, Job};
use crate::workflow::Workflow;
use crate::{i18n, t};

#[derive(Default)]
pub struct EstimateLine {
    presence: Presence,
    loading: Job<Option<Estimate>>,
    estimate: Option<Estimate>,
}

impl EstimateLine {
    /// It shows nothing for a workflow without history.
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, project: &ProjectId, workflow: &Workflow) {
        if self.presence.has_appeared_for(ui, Id::new((project, &workflow.id))) {
            self.estimate = None;
            self.loading.start(cx.handle.estimate(project.clone(), workflow.clone()));
        }
        if let Some(estimate) = self.loading.take() {
            self.estimate = estimate;
        }
        if let Some(estimate) = &self.estimate {
            let text = t!("estimate-run", runs = estimate.runs, amounts = amounts(estimate));
            // It continues the help of the field above it, so that field's space below goes after it.
            let spacing = ui.spacing().item_spacing.y;
            ui.add_space(-1.5 * spacing);
            ui.add(Label::new(caption(text)).wrap());
            ui.add_space(spacing);
        }
    }
}

/// Tokens, time and shares of the quota, as a list.
pub fn amounts(estimate: &Estimate) -> String {
    let tokens = |count: &u64| i18n::number(two_digits(*count) as i64);
    let minutes = |millis: &i64| i18n::number((millis + 59_999).max(60_000) / 60_000);
    let mut parts = vec![
        t!("estimate-tokens", range = range(tokens(estimate.tokens.start()), tokens(estimate.tokens.end()))),
        t!("estimate-minutes", range = range(minutes(estimate.millis.start()), minutes(estimate.millis.end()))),
    ];
    parts.extend(estimate.quota.iter().map(quota_share));
    parts.join(" · ")
}

fn quota_share(share: &QuotaShare) -> String {
    let percent = |percent: f64| i18n::number(percent as i64);
    let range = range(percent(share.percent.start().floor()), percent(share.percent.end().ceil()));
    match share.window_minutes {
        minutes @ 1440.. => t!("estimate-quota-days", range = range, days = minutes / 1440),
        minutes => t!("estimate-quota-hours", range = range, hours = minutes.div_ceil(60)),
    }
}

fn range(least: String, most: String) -> String {
    if least == most { least } else { format!("{least}–{most}") }
}

/// Rounds to two significant digits, since more would feign a precision that an estimate lacks.
fn two_digits(count: u64) -> u64 {
    let step = 10_u64.pow(count.checked_ilog10().unwrap_or(0).saturating_sub(1));
    (count + step / 2) / step * step
}
