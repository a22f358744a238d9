//! The watchdog's notice, and the diagnosis: its W button, its state and its report.

use egui::{Context, Label, RichText, Sense, Ui, WidgetInfo, WidgetType, vec2};

use crate::engine::state::{self, DiagnosisState};
use crate::model::order::Order;
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, RADIUS, icon};
use crate::ui::widgets::{
    Answer, Banner, Button, Dialog, State, card, elided, explain, focus_ring, fold, icon_button, muted,
    needs_you_strip, paint_line, state_label,
};
use crate::ui::{Cx, Intent, Job, markdown};
use crate::{i18n, t};

#[derive(Default)]
pub struct Diagnosis {
    open: bool,
    job: Job<()>,
}

fn state(diagnosis: &state::Diagnosis) -> (State, String) {
    match diagnosis.state {
        DiagnosisState::Ready => (State::Idle, t!("watchdog-state-ready")),
        DiagnosisState::Working => (State::Running, t!("watchdog-state-working")),
        DiagnosisState::Report { .. } if diagnosis.pending => (State::Queued, t!("watchdog-state-pending")),
        DiagnosisState::Report { .. } => (State::Done, t!("watchdog-state-report")),
        DiagnosisState::Error { .. } => (State::Failed, t!("watchdog-state-error")),
    }
}

pub fn notice(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(known) = cx.project() else { return };
    let Some((name, at)) = &known.state.diagnosis.alarm else { return };
    let time = i18n::moment(*at, cx.now);
    let text = match known.state.diagnosis.alarm_millis {
        Some(millis) => t!("watchdog-notice-after", name = name, time = time, duration = i18n::elapsed(millis)),
        None => t!("watchdog-notice", name = name, time = time),
    };
    needs_you_strip(ui, text, |ui| {
        if icon_button(ui, icon::X, t!("shell-dismiss")).clicked() {
            cx.handle.order(known.project.id.clone(), Order::DismissAlarm);
        }
        if Button::bare(t!("watchdog-show")).colour(theme::tokens(ui).needs_you).show(ui).clicked() {
            cx.ask(Intent::Command(Command::Diagnosis));
        }
    });
}

/// A W with the state beside it, as low as the status bar.
pub fn button(ui: &mut Ui, cx: &mut Cx<'_>) {
    let Some(known) = cx.project() else { return };
    let tokens = theme::tokens(ui);
    let (state, word) = state(&known.state.diagnosis);
    let colour = state.colour(&tokens);
    let name = t!("watchdog-button", state = &word);
    let text = elided(ui, &word, theme::caption(), colour, 160.0);
    let side = 16.0;
    let (rect, response) = ui.allocate_exact_size(vec2(side + text.size().x + 2.0 * GAP, 20.0), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &name));
    if response.hovered() {
        ui.painter().rect_filled(rect, RADIUS, tokens.hover);
    }
    let key = egui::Rect::from_min_size(rect.min + vec2(2.0, 2.0), vec2(side, side));
    ui.painter().rect_filled(key, RADIUS, tokens.tint(colour));
    ui.painter().text(key.center(), egui::Align2::CENTER_CENTER, "W", theme::semibold(10.0), colour);
    paint_line(ui, key.right_center() + vec2(5.0, 0.0), text);
    focus_ring(ui, &response, RADIUS);
    if explain(response, name, t!("term-watchdog")).clicked() {
        cx.ask(Intent::Command(Command::Diagnosis));
    }
}

impl Diagnosis {
    pub fn open(&mut self) {
        *self = Self { open: true, ..Self::default() };
    }

    pub fn dialog(&mut self, ctx: &Context, cx: &Cx<'_>) {
        self.job.take();
        let Some(known) = cx.project() else {
            self.open = false;
            return;
        };
        if !self.open {
            return;
        }
        let diagnosis = &known.state.diagnosis;
        let mut dialog = Dialog::new("diagnosis", t!("watchdog-title")).width(600.0).error(self.job.error.as_ref());
        if diagnosis.state != DiagnosisState::Working {
            dialog = dialog.alternative(t!("watchdog-start"));
        }
        match dialog.show(ctx, |ui| report(ui, cx, diagnosis)) {
            Answer::Alternative => self.job.start(cx.handle.order(known.project.id.clone(), Order::Diagnose)),
            Answer::Cancelled => self.open = false,
            _ => {}
        }
    }
}

fn report(ui: &mut Ui, cx: &Cx<'_>, diagnosis: &state::Diagnosis) {
    ui.add(Label::new(muted(t!("watchdog-about"))).wrap());
    let (mark, word) = state(diagnosis);
    match &diagnosis.state {
        DiagnosisState::Ready | DiagnosisState::Working => drop(state_label(ui, mark, word)),
        DiagnosisState::Report { at, text } => {
            state_label(ui, State::Done, t!("watchdog-report-of", time = i18n::moment(*at, cx.now)));
            card(ui, |ui| markdown::show(ui, "report", text));
            if diagnosis.pending {
                state_label(ui, mark, t!("watchdog-pending"));
            }
        }
        DiagnosisState::Error { at, error } => {
            Banner::error(error).title(t!("watchdog-failed", time = i18n::moment(*at, cx.now))).show(ui);
        }
    }
    if !diagnosis.faults.is_empty() {
        fold(ui, "faults", t!("watchdog-faults", count = diagnosis.faults.len()), |ui| {
            for (at, fault) in diagnosis.faults.iter().rev() {
                let line = RichText::new(format!("{}  {fault}", i18n::clock(*at))).font(theme::code()).weak();
                ui.add(Label::new(line).wrap().selectable(true));
            }
        });
    }
}
