//! The form of a Schedule, with its date and time picker.

use chrono::{Datelike, Days, Local, Months, NaiveDate, NaiveTime, Timelike};
use egui::{Align, DragValue, Layout, Response, Ui, vec2};

use crate::base::Time;
use crate::i18n::date_time;
use crate::t;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{
    Button, Field, Input, caption, icon_button, name, number, number_menu, select, sides, strong, switch,
};
use crate::workflow::schedule::{Schedule, UNITS, When, Zone};

pub fn form(ui: &mut Ui, schedule: &mut Schedule, now: Time) {
    switch(ui, &mut schedule.enabled, t!("canvas-schedule-on"));
    let today = Local.local(now).date();
    let before = schedule.when().ok();
    let time = match before {
        Some(When::Daily(time)) => time,
        Some(When::At(local)) => local.time(),
        _ => NaiveTime::MIN + chrono::TimeDelta::hours(8),
    };
    let kinds = [
        (When::Once, t!("canvas-when-once")),
        (When::Every { millis: 3_600_000 }, t!("canvas-when-every")),
        (When::Daily(time), t!("canvas-when-daily")),
        (When::At((today + Days::new(1)).and_time(time)), t!("canvas-when-at")),
    ];
    let is_current = |when: &When| before.as_ref().map(std::mem::discriminant) == Some(std::mem::discriminant(when));
    let kinds = kinds.map(|(when, label)| (if is_current(&when) { before } else { Some(when) }, label));
    let mut when = before;
    Field::new(t!("canvas-when")).show(ui, |ui| select(ui, &mut when, &kinds));
    match &mut when {
        Some(When::Every { millis }) => interval(ui, millis),
        Some(When::Daily(time)) => clock(ui, time),
        Some(When::At(local)) => {
            let mut date = local.date();
            let mut time = local.time();
            calendar(ui, &mut date, today);
            clock(ui, &mut time);
            *local = date.and_time(time);
        }
        Some(When::Once) | None => {}
    }
    if let Some(when) = when.filter(|when| Some(*when) != before) {
        schedule.set(when);
    }
    if let Some(next) =
        when.filter(|when| schedule.enabled && *when != When::Once).and_then(|when| when.first(now, &Local))
    {
        ui.label(caption(t!("canvas-next-run", time = date_time(next))));
    }
    Field::new(t!("canvas-task")).show(ui, |ui| Input::lines(&mut schedule.task, 3).show(ui));
    switch(ui, &mut schedule.queue, t!("queue-schedule-switch"));
}

fn interval(ui: &mut Ui, millis: &mut i64) {
    // The unit is remembered, so that 60 minutes do not turn into an hour as they are being entered.
    let memory = ui.id().with("unit");
    let largest = UNITS.iter().rev().map(|(_, unit)| *unit).find(|unit| *millis % unit == 0);
    let mut unit =
        ui.data(|data| data.get_temp(memory)).filter(|unit: &i64| *millis % unit == 0).or(largest).unwrap_or(1000);
    let mut count = *millis / unit;
    let labels =
        [t!("canvas-seconds"), t!("canvas-minutes"), t!("canvas-hours"), t!("canvas-days"), t!("canvas-weeks")];
    let units: Vec<(i64, String)> = UNITS.iter().map(|(_, unit)| *unit).zip(labels).collect();
    ui.horizontal(|ui| {
        name(&number(ui, &mut count, 1..=100_000, ""), &t!("canvas-interval"));
        name(&select(ui, &mut unit, &units), &t!("canvas-unit"));
    });
    ui.data_mut(|data| data.insert_temp(memory, unit));
    *millis = count * unit;
}

fn clock(ui: &mut Ui, time: &mut NaiveTime) {
    let mut hour = time.hour();
    let mut minute = time.minute();
    let digits = |ui: &mut Ui, value: &mut u32, most: u32, label: String| -> Response {
        let input = DragValue::new(value).range(0..=most).speed(0.1).update_while_editing(false);
        let response =
            ui.add_sized(vec2(44.0, theme::tokens(ui).row), input.custom_formatter(|value, _| format!("{value:02.0}")));
        name(&response, &label);
        number_menu(&response, f64::from(most));
        response
    };
    ui.horizontal(|ui| {
        ui.label(strong(t!("canvas-time")));
        ui.spacing_mut().item_spacing.x = 4.0;
        let hours = digits(ui, &mut hour, 23, t!("canvas-hour"));
        ui.label(":");
        if (hours | digits(ui, &mut minute, 59, t!("canvas-minute"))).changed() {
            *time = NaiveTime::from_hms_opt(hour, minute, 0).unwrap_or(*time);
        }
    });
}

fn calendar(ui: &mut Ui, date: &mut NaiveDate, today: NaiveDate) {
    let memory = ui.id().with(("month", *date));
    let mut first = ui.data(|data| data.get_temp(memory)).unwrap_or(*date - Days::new(date.day0().into()));
    let title =
        format!("{} {}", t!("canvas-months").split(' ').nth(first.month0() as usize).unwrap_or_default(), first.year());
    let month = Months::new(1);
    let turn = |ui: &mut Ui| {
        if icon_button(ui, icon::CARET_RIGHT, t!("canvas-next-month")).clicked() {
            first = first.checked_add_months(month).unwrap_or(first);
        }
        if icon_button(ui, icon::CARET_LEFT, t!("canvas-previous-month")).clicked() {
            first = first.checked_sub_months(month).unwrap_or(first);
        }
    };
    sides(ui, |ui| ui.label(strong(title)), turn);
    ui.data_mut(|data| data.insert_temp(memory, first));

    let cell = vec2((ui.available_width() / 7.0).floor().min(40.0), theme::tokens(ui).row);
    let blanks = (0..first.weekday().num_days_from_monday()).map(|_| None);
    let days: Vec<_> =
        blanks.chain(first.iter_days().take_while(|day| day.month() == first.month()).map(Some)).collect();
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
        ui.horizontal(|ui| {
            t!("canvas-weekdays").split(' ').for_each(|day| drop(ui.add_sized(cell, egui::Label::new(caption(day)))))
        });
        for week in days.chunks(7) {
            ui.allocate_ui_with_layout(vec2(cell.x * 7.0, cell.y), Layout::left_to_right(Align::Center), |ui| {
                for day in week {
                    let Some(day) = *day else {
                        ui.add_space(cell.x);
                        continue;
                    };
                    let button = Button::bare(day.day().to_string()).min_width(cell.x).selected(day == *date);
                    if button.enabled(day >= today).show(ui).clicked() {
                        *date = day;
                    }
                }
            });
        }
    });
}
