//! The side pane with a project's event log and handoff log.

mod entries;
mod pager;

use std::collections::HashSet;

use egui::{Align, Context, Frame, Label, Layout, Margin, Rect, RichText, Ui, vec2};
use entries::{Click, Entry};
use pager::{Pager, Reader};

use crate::base::{Msg, ProjectId};
use crate::runtime::log::{Kind, Line, Log, Query, Record};
use crate::runtime::{Pending, ProjectView};
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, TAB_HEIGHT, icon};
use crate::ui::widgets::*;
use crate::ui::{Cx, Intent};
use crate::{i18n, t};

/// Older lines are fetched when the reader is within this many of the top.
const LOOK_AHEAD: usize = 100;

#[derive(Default)]
pub struct LogPane {
    pub shown: Log,
    words: String,
    problems_only: bool,
    pager: Pager,
    reader: Reader,
    entries: Vec<Entry>,
    /// The pager's revision that `entries` were made of.
    folded_at: Option<u64>,
    /// The turns whose details are shown, each by its first line.
    unfolded: HashSet<u64>,
    feed: Feed,
    details: Option<Box<Record>>,
    asking_to_clear: bool,
    clearing: Option<Pending<()>>,
    picker: FilePicker,
    exporting: Option<Pending<usize>>,
    exported: Option<Result<usize, Msg>>,
}

impl LogPane {
    /// Reads the log afresh, since entries have gone.
    pub fn reload(&mut self) {
        self.pager = Pager::default();
        self.folded_at = None;
        self.unfolded.clear();
        self.feed = Feed::default();
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let Some(project) = cx.project() else { return };
        self.header(ui, cx);
        let query = Query {
            project: project.project.id.clone(),
            log: self.shown,
            words: self.words.clone(),
            language: i18n::language(),
            problems_only: self.problems_only && self.shown == Log::Events,
        };
        if self.pager.query.as_ref().is_some_and(|known| known.project != query.project || known.log != query.log) {
            self.reload();
        }
        let before = self.pager.query.clone();
        self.pager.update(cx.handle, &query, project.last_seq, self.reader);
        if self.pager.query != before {
            self.feed.follow();
        }

        Frame::new().inner_margin(Margin::symmetric(8, 0)).show(ui, |ui| {
            self.filter(ui);
            self.pager.error.as_ref().map(|message| error(ui, message));
            match &self.exported {
                Some(Ok(count)) => drop(state_label(ui, State::Done, t!("log-exported", count = *count))),
                Some(Err(message)) => drop(error(ui, message)),
                None => {}
            }
        });
        if !self.pager.lines.is_empty() {
            self.list(ui, cx, project);
        } else if self.pager.is_loading() {
            placeholder_rows(ui, 6);
        } else if query.problems_only || !query.words.trim().is_empty() {
            Empty::new(icon::MAGNIFYING_GLASS, t!("log-no-match")).show(ui);
        } else if self.shown == Log::Events {
            Empty::new(icon::LIST_DASHES, t!("log-empty")).text(t!("log-empty-help")).show(ui);
        } else {
            Empty::new(icon::ARROWS_LEFT_RIGHT, t!("log-no-handoffs")).text(t!("log-no-handoffs-help")).show(ui);
        }
    }

    fn header(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let top = ui.max_rect();
        ui.painter().hline(top.x_range(), top.top() + TAB_HEIGHT - 0.5, theme::tokens(ui).hairline_stroke());
        ui.allocate_ui_with_layout(vec2(top.width() - 4.0, TAB_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
            ui.add_space(4.0);
            if tabs(ui, &mut self.shown, &[(Log::Events, t!("log-events")), (Log::Handoffs, t!("log-handoffs"))])
                .changed()
            {
                self.exported = None;
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                let close = Button::icon_only(icon::X, t!("log-close")).keys(Command::ToggleLog.spec().keys);
                Command::ToggleLog.offer(ui, cx, close);
                more_menu(ui, t!("log-more"), |ui| {
                    if menu_item(ui, icon::EXPORT, t!("log-export")) {
                        let dialog =
                            rfd::FileDialog::new().add_filter("JSON", &["json"]).set_file_name("handoffs.json");
                        self.picker.open(ui, Pick::Save, dialog);
                    }
                    self.asking_to_clear |= menu_item(ui, icon::BROOM, t!("log-clear"));
                });
            });
        });
    }

    fn filter(&mut self, ui: &mut Ui) {
        let row = vec2(ui.available_width(), theme::tokens(ui).row);
        ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = GAP / 2.0;
            if self.shown == Log::Events {
                let toggle = Button::icon_only(icon::WARNING, t!("log-problems-only")).selected(self.problems_only);
                self.problems_only ^= toggle.show(ui).clicked();
            }
            let input = Input::line(&mut self.words).id(egui::Id::new("log filter")).icon(icon::FUNNEL_SIMPLE);
            ui.vertical(|ui| input.hint(t!("log-filter")).name(t!("log-filter")).show(ui));
        });
    }

    /// Folds the lines into entries again if they have changed.
    fn refold(&mut self, ui: &Ui) {
        if self.folded_at == Some(self.pager.revision) {
            return;
        }
        self.folded_at = Some(self.pager.revision);
        let lines = &self.pager.lines;
        let height = theme::tokens(ui).row;
        self.entries = entries::fold(lines);
        self.feed.set_rows(self.entries.iter().map(|entry| (egui::Id::new(lines[entry.lines[0]].seq), height)));
    }

    fn list(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, project: &ProjectView) {
        let tokens = theme::tokens(ui);
        self.refold(ui);
        let lines = &self.pager.lines;
        let top_line = &lines[self.entries[self.feed.top_row().min(self.entries.len() - 1)].headline];
        if i18n::moment(top_line.at, cx.now) == i18n::date_time(top_line.at) {
            ui.vertical_centered(|ui| ui.label(caption(i18n::date_time(top_line.at))));
        }
        let view = ui.available_rect_before_wrap();
        let mut clicked = None;
        self.feed.show_across(ui, ui.id().with("log"), view.x_range().shrink(GAP), |ui, row| {
            let entry = &self.entries[row];
            let key = lines[entry.lines[0]].seq;
            let is_open = self.unfolded.contains(&key);
            match entry.show(ui, lines, &project.project.workflow, is_open) {
                Some(Click::Line(place)) => clicked = Some(&lines[place]),
                Some(Click::Details) if is_open => drop(self.unfolded.remove(&key)),
                Some(Click::Details) => drop(self.unfolded.insert(key)),
                None => {}
            }
        });
        if let Some(line) = clicked {
            self.details.clone_from(&line.record);
            let target = target(line, &project.project.id, cx);
            cx.nav.intents.extend(target.filter(|_| line.record.is_none()));
        }
        let reader = Reader { near_top: self.feed.top_row() < LOOK_AHEAD, scrolled_up: !self.feed.is_following() };
        if reader.near_top && !self.reader.near_top {
            ui.request_repaint();
        }
        self.reader = reader;
        if reader.scrolled_up {
            let place = Rect::from_min_size(view.right_bottom() - vec2(44.0, 40.0), egui::Vec2::splat(tokens.row));
            ui.painter().rect(place, theme::RADIUS, tokens.popup, (1.0, tokens.border), egui::StrokeKind::Outside);
            let jump = |ui: &mut Ui| icon_button(ui, icon::ARROW_DOWN, t!("log-newest"));
            if ui.place(place, jump).clicked() {
                self.feed.follow();
                ui.request_repaint();
            }
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        let Some(project) = cx.nav.project.clone() else { return };
        if let Some(path) = self.picker.take() {
            self.exporting = Some(cx.handle.export_handoff_log(project.clone(), path));
        }
        if let Some(result) = Pending::take(&mut self.exporting) {
            self.exported = Some(result);
            ctx.request_repaint();
        }
        if let Some(result) = Pending::take(&mut self.clearing) {
            result.map_or_else(|error| cx.handle.notice(error), |()| self.reload());
            ctx.request_repaint();
        }
        if self.asking_to_clear {
            let title = if self.shown == Log::Events { t!("log-clear-events") } else { t!("log-clear-handoffs") };
            let answer = confirm(ctx, title, t!("log-clear-help"), t!("log-clear-confirm"));
            self.asking_to_clear = answer == Answer::Open;
            if answer == Answer::Confirmed {
                self.clearing = Some(cx.handle.clear_log(project, self.shown));
                self.exported = None;
            }
        }
        if let Some(record) = &self.details {
            let answer = details(ctx, record);
            if answer == Answer::Alternative {
                cx.ask(Intent::ShowChat { chat: record.chat.clone(), turn: record.turn.clone() });
            }
            self.details.take_if(|_| answer != Answer::Open);
        }
    }
}

/// Where a click on the line leads: to its open need, else to its turn, else to its run.
fn target(line: &Line, project: &ProjectId, cx: &Cx<'_>) -> Option<Intent> {
    let open =
        |id| cx.project().is_some_and(|known| known.state.inbox_items.iter().any(|inbox_item| inbox_item.id == id));
    match (line.kind, &line.place) {
        (Kind::InboxItem(inbox_item), _) if open(inbox_item) => {
            Some(Intent::ShowInboxItem { project: project.clone(), inbox_item })
        }
        (_, Some((chat, turn))) => Some(Intent::ShowChat { chat: chat.clone(), turn: turn.clone() }),
        _ => line.run.clone().map(|run| Intent::ShowRun { project: project.clone(), run }),
    }
}

fn details(ctx: &Context, record: &Record) -> Answer {
    let title = match record.turn {
        Some(_) => t!("log-confirmation", name = &record.agent),
        None => t!("log-attempt-title", name = &record.agent),
    };
    let facts = [
        Some((t!("log-time"), i18n::date_time(record.at.timestamp_millis()))),
        Some((t!("log-id"), record.id.to_string())),
        record.run.as_ref().map(|run| (t!("log-run"), run.to_string())),
        Some((t!("log-chat"), record.chat.to_string())),
        record.turn.as_ref().map(|turn| (t!("log-turn"), turn.to_string())),
        record.answer.as_ref().map(|digest| (t!("log-answer", bytes = digest.bytes), digest.sha256.clone())),
        record.sent.as_ref().map(|digest| (t!("log-sent", bytes = digest.bytes), digest.sha256.clone())),
    ];
    Dialog::new("handoff record", title).width(500.0).alternative(t!("inbox-open-chat")).show(ctx, |ui| {
        for (name, value) in facts.into_iter().flatten() {
            Field::new(name)
                .show(ui, |ui| ui.add(Label::new(RichText::new(value).font(theme::code())).selectable(true)));
        }
    })
}
