//! What speaks for and against a change: its Checks, its verdicts, and what deserves a look.

use egui::{Label, ScrollArea, Ui, vec2};

use crate::base::text::excerpt;
use crate::files::{Finding, FindingKind};
use crate::model::files::ChangeState;
use crate::runtime::runs::review::{CheckEvidence, Review, Said, Verdict};
use crate::t;
use crate::ui::theme::{self, GAP, LINE, icon};
use crate::ui::widgets::*;

/// More findings than this are counted and not named.
const NAMED_FINDINGS: usize = 50;

/// Gives the path of a finding that was clicked.
pub(super) fn show(ui: &mut Ui, review: &Review) -> Option<String> {
    let tokens = theme::tokens(ui);
    let mut clicked = None;
    ScrollArea::vertical().id_salt("evidence").max_height(5.5 * LINE).auto_shrink([false, true]).show(ui, |ui| {
        ui.spacing_mut().item_spacing = vec2(GAP, 2.0);
        ui.spacing_mut().interact_size.y = LINE;
        let line = |ui: &mut Ui, symbol: &str, colour, text: String| {
            ui.horizontal(|ui| {
                ui.label(glyph(symbol).color(colour));
                ui.add(Label::new(text).truncate().sense(egui::Sense::click()))
            })
            .inner
        };
        for finding in review.findings.iter().take(NAMED_FINDINGS) {
            let response = line(ui, icon::WARNING, tokens.needs_you, finding_text(finding));
            if response.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
                clicked = Some(finding.path.clone());
            }
        }
        if let more @ 1.. = review.findings.len().saturating_sub(NAMED_FINDINGS) {
            line(ui, icon::WARNING, tokens.needs_you, t!("changes-more-findings", count = more));
        }
        if review.checks.is_empty() {
            line(ui, icon::CIRCLE_DASHED, tokens.muted, t!("changes-no-check"));
        }
        for check in &review.checks {
            let (symbol, colour) = match (check.has_passed, check.is_current) {
                (true, true) => (icon::CHECK_CIRCLE, tokens.done),
                (true, false) => (icon::CLOCK_COUNTER_CLOCKWISE, tokens.needs_you),
                (false, _) => (icon::X_CIRCLE, tokens.failed),
            };
            line(ui, symbol, colour, check_text(check));
        }
        for verdict in &review.verdicts {
            let colour = if verdict.is_current { tokens.text } else { tokens.needs_you };
            line(ui, icon::EYE, colour, verdict_text(verdict));
        }
    });
    clicked
}

pub(super) fn state_chip(ui: &mut Ui, review: &Review, is_committed: bool) {
    let tokens = theme::tokens(ui);
    let (text, colour) = match review.run.change_state() {
        ChangeState::None => return,
        _ if review.run.end.is_none() => (t!("changes-state-growing"), tokens.running),
        ChangeState::Open => (t!("changes-state-open"), tokens.needs_you),
        ChangeState::Accepted if is_committed => (t!("changes-state-committed"), tokens.done),
        ChangeState::Accepted if review.run.part_in_folder().is_none() => (t!("changes-state-on-branch"), tokens.done),
        ChangeState::Accepted => (t!("changes-state-accepted"), tokens.done),
        ChangeState::Discarded if review.run.successor.is_some() => (t!("changes-state-passed-on"), tokens.muted),
        ChangeState::Discarded => (t!("changes-state-discarded"), tokens.muted),
    };
    chip(ui, text, colour);
}

fn check_text(check: &CheckEvidence) -> String {
    let command = excerpt(&check.command, 60);
    match (check.has_passed, check.is_current) {
        (true, true) => t!("changes-check-passed", command = command),
        (true, false) => t!("changes-check-passed-earlier", command = command),
        (false, true) => t!("changes-check-failed", command = command),
        (false, false) => t!("changes-check-failed-earlier", command = command),
    }
}

fn verdict_text(verdict: &Verdict) -> String {
    match (&verdict.said, verdict.is_current) {
        (Said::Status { agent, status }, true) => t!("changes-verdict", name = agent, status = status),
        (Said::Status { agent, status }, false) => t!("changes-verdict-earlier", name = agent, status = status),
        (Said::UserApproved, true) => t!("changes-you-approved"),
        (Said::UserApproved, false) => t!("changes-you-approved-earlier"),
        (Said::UserRejected, true) => t!("changes-you-rejected"),
        (Said::UserRejected, false) => t!("changes-you-rejected-earlier"),
    }
}

fn finding_text(finding: &Finding) -> String {
    let path = &finding.path;
    match finding.kind {
        FindingKind::TestsDeleted => t!("changes-tests-deleted", path = path),
        FindingKind::TestsSkipped => t!("changes-tests-skipped", path = path),
        FindingKind::TestConfiguration => t!("changes-test-configuration", path = path),
        FindingKind::CiConfiguration => t!("changes-ci-configuration", path = path),
        FindingKind::ConflictMarkers => t!("changes-conflict-markers", path = path),
        FindingKind::LeftOut => t!("changes-not-recorded", path = path),
        FindingKind::IncludedFileChanged => t!("changes-included-file", path = path),
    }
}
