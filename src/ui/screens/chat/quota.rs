//! All of the account's limits and its credits, for the composer's meters and the status bar.

use egui::{Label, Ui};

use crate::base::Time;
use crate::model::chat::{Credits, QuotaWindow};
use crate::ui::Cx;
use crate::ui::theme::GAP;
use crate::ui::widgets::{caption, divider, meter, strong};
use crate::{i18n, t};

pub const WIDTH: f32 = 250.0;

/// A bar under its name. `share` is from 0 to 1.
pub fn gauge(ui: &mut Ui, name: String, share: f32, detail: Option<String>) {
    ui.add(Label::new(&name).wrap());
    meter(ui, share, WIDTH, name);
    if let Some(detail) = detail {
        ui.add(Label::new(caption(detail)).wrap());
    }
    ui.add_space(GAP);
}

/// A window whose reset has passed is unused again.
pub fn used_percent(window: &QuotaWindow, now: Time) -> u32 {
    if window.resets.is_some_and(|resets| resets <= now) {
        0
    } else {
        window.used_percent.clamp(0.0, 100.0).round() as u32
    }
}

pub fn credits(credits: Credits) -> String {
    match credits {
        Credits::Unlimited => t!("credits-unlimited"),
        Credits::Available => t!("credits-available"),
        Credits::Balance(count) => t!("credits-balance", count = count),
    }
}

pub fn details(ui: &mut Ui, cx: &Cx) {
    let others = &cx.view.other_limits;
    windows(ui, cx, &cx.view.quota.windows);
    if let Some(cap) = &others.spending_cap {
        window(ui, cx, cap, t!("quota-spending-cap", percent = used_percent(cap, cx.now)));
    }
    for (name, own) in &others.of_models {
        divider(ui);
        ui.add_space(GAP / 2.0);
        ui.add(Label::new(strong(name)).truncate());
        windows(ui, cx, own);
    }
    if let Some(left) = others.credits {
        divider(ui);
        ui.add_space(GAP / 2.0);
        ui.label(credits(left));
        ui.add_space(GAP / 2.0);
    }
}

fn windows(ui: &mut Ui, cx: &Cx, windows: &[QuotaWindow]) {
    for shown in windows {
        let percent = used_percent(shown, cx.now);
        let name = match shown.minutes {
            Some(minutes @ 1440..) => t!("chat-quota-days", days = minutes / 1440, percent = percent),
            Some(minutes @ 60..) => t!("chat-quota-hours", hours = minutes / 60, percent = percent),
            _ => t!("chat-quota", percent = percent),
        };
        window(ui, cx, shown, name);
    }
}

fn window(ui: &mut Ui, cx: &Cx, window: &QuotaWindow, name: String) {
    let resets = window.resets.filter(|resets| *resets > cx.now);
    let detail = resets.map(|time| t!("chat-quota-resets", time = i18n::moment(time, cx.now)));
    gauge(ui, name, used_percent(window, cx.now) as f32 / 100.0, detail);
}
