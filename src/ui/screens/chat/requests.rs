//! The card on which the user answers what Codex asks. It never takes the focus, so typing cannot approve it.

use std::collections::BTreeMap;

use egui::{Label, ScrollArea, Stroke, Ui};

use super::{Subject, entries, work};
use crate::model::chat::{Asks, Progress, Question, Response};
use crate::runtime::Asked;
use crate::t;
use crate::ui::theme::colour::mix;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{Button, Input, Row, State, caption, card_frame, error, sides, state_mark, strong};
use crate::ui::{Cx, Job, markdown};

#[derive(Default)]
pub struct Requests {
    /// What has been chosen or typed so far, by request and question.
    answers: BTreeMap<(u64, usize), String>,
    answering: Job<()>,
    /// The request that was answered last.
    answered: u64,
}

impl Requests {
    /// Shows the chat's oldest request. Returns whether it was answered. `room` is the height that is left for its card.
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx, subject: &Subject, room: f32) -> bool {
        self.answers.retain(|(id, _), _| cx.view.requests.iter().any(|asked| asked.request.id == *id));
        self.answering.take();
        let mut open = cx.view.requests.iter().filter(|asked| Some(&asked.request.chat) == subject.chat.as_ref());
        let Some(asked) = open.next() else { return false };
        let more = open.count();
        let tokens = theme::tokens(ui);
        let frame = card_frame(ui).stroke(Stroke::new(1.0, mix(tokens.background, tokens.needs_you, 0.55)));
        let card = |ui: &mut Ui| {
            ui.set_width(ui.available_width());
            let title = |ui: &mut Ui| {
                state_mark(ui, State::NeedsYou, t!("chat-waits-for-you"));
                ui.label(strong(asked.msg().to_string()));
            };
            ui.scope(|ui| {
                ui.spacing_mut().interact_size.y = theme::LINE;
                sides(ui, title, |ui| (more > 0).then(|| ui.label(caption(t!("request-more", count = more)))));
            });
            let body = ScrollArea::vertical().max_height((room - 100.0).max(60.0)).min_scrolled_height(0.0);
            body.auto_shrink([false, true]).show(ui, |ui| self.body(ui, subject, asked));
            if self.answered == asked.request.id
                && let Some(message) = &self.answering.error
            {
                error(ui, message);
            }
            ui.horizontal_wrapped(|ui| self.buttons(ui, asked)).inner
        };
        let response = ui.push_id(asked.request.id, |ui| frame.show(ui, card).inner).inner;
        let Some(response) = response else { return false };
        if self.answering.is_busy() {
            return false;
        }
        self.answering.start(cx.handle.respond(asked.clone(), response));
        self.answered = asked.request.id;
        true
    }

    fn body(&mut self, ui: &mut Ui, subject: &Subject, asked: &Asked) {
        if let Some(reason) = asked.request.reason.as_ref().filter(|reason| !reason.trim().is_empty()) {
            markdown::plain(ui, "reason", reason);
        }
        match &asked.request.asks {
            Asks::Command { command, folder } => {
                // It wraps, so that no part of what is approved lies out of sight to the right.
                let (start, rest) = command.split_at(command.floor_char_boundary(20_000));
                let frame =
                    egui::Frame::new().fill(theme::tokens(ui).card).corner_radius(theme::RADIUS).inner_margin(GAP);
                frame.show(ui, |ui| {
                    ui.set_width(ui.available_width());
                    ui.add(Label::new(egui::RichText::new(start).font(theme::code())).wrap().selectable(true));
                    if !rest.is_empty() {
                        markdown::plain(ui, "rest", rest);
                    }
                });
                if let Some(folder) = folder {
                    ui.add(Label::new(caption(t!("request-in-folder", folder = folder))).wrap());
                }
            }
            Asks::Files { changes } => work::files(ui, changes, &entries::folder(subject), Progress::Done, true),
            Asks::Permissions { read, write, network } => {
                let lines = write.iter().map(|path| t!("request-write", path = path));
                let lines = lines.chain(read.iter().map(|path| t!("request-read", path = path)));
                let lines: Vec<String> = lines.chain(network.then(|| t!("request-network"))).collect();
                markdown::plain(ui, "permissions", &lines.join("\n"));
            }
            Asks::Visit { url } => markdown::plain(ui, "address", url),
            Asks::Questions(questions) => {
                for (index, question) in questions.iter().enumerate() {
                    let answer = self.answers.entry((asked.request.id, index)).or_default();
                    ui.push_id(index, |ui| ask(ui, question, answer));
                }
            }
        }
    }

    fn buttons(&self, ui: &mut Ui, asked: &Asked) -> Option<Response> {
        let main = |label: String| Button::filled(label).icon(icon::CHECK);
        let mut choices = match &asked.request.asks {
            Asks::Questions(questions) if questions.is_empty() => vec![(main(t!("request-allow")), Response::Accept)],
            Asks::Questions(questions) => {
                let given =
                    |index| self.answers.get(&(asked.request.id, index)).filter(|answer| !answer.trim().is_empty());
                let answers = questions
                    .iter()
                    .enumerate()
                    .filter_map(|(index, question)| Some((question.id.clone(), given(index)?.clone())));
                let answers: Vec<_> = answers.collect();
                let ready = !answers.is_empty();
                vec![(main(t!("request-answer")).enabled(ready), Response::Answers(answers))]
            }
            Asks::Visit { .. } => vec![(main(t!("request-visited")), Response::Accept)],
            Asks::Command { .. } | Asks::Files { .. } | Asks::Permissions { .. } => vec![
                (main(t!("request-allow")), Response::Accept),
                (
                    Button::outlined(t!("request-allow-always")).tooltip(t!("request-allow-always-help")),
                    Response::AcceptForChat,
                ),
            ],
        };
        choices.push((Button::outlined(t!("request-decline")), Response::Decline));
        choices.push((Button::bare(t!("request-cancel")), Response::Cancel));
        let mut chosen = None;
        for (button, response) in choices {
            // The second half of a double click must not answer the next request.
            let click = button.show(ui);
            if click.clicked() && !click.double_clicked() && !click.triple_clicked() {
                chosen = Some(response);
            }
        }
        chosen
    }
}

fn ask(ui: &mut Ui, question: &Question, answer: &mut String) {
    ui.spacing_mut().item_spacing.y = 2.0;
    markdown::plain(ui, "question", &question.text);
    for option in &question.options {
        let chosen = option == answer;
        let row = Row::new(option).icon(if chosen { icon::RADIO_BUTTON } else { icon::CIRCLE }).selected(chosen);
        if question.notes.get(option).into_iter().fold(row, Row::subtitle).show(ui).clicked() {
            answer.clone_from(option);
        }
    }
    ui.add_space(2.0);
    let hint = if question.options.is_empty() { t!("request-your-answer") } else { t!("request-other-answer") };
    Input::line(answer).hint(hint).name(&question.text).with(|edit| edit.password(question.secret)).show(ui);
}
