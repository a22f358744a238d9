//! The dialogs about one task: editing it, choosing what it starts from, removing it, and sending its change back.

use egui::{Context, Ui};

use crate::base::RunId;
use crate::base::text::excerpt;
use crate::model::comments::Comments;
use crate::model::files::ChangeState;
use crate::runtime::backlog::{Backlog, Card};
use crate::t;
use crate::ui::widgets::{Answer, Dialog, Field, Input, loading, select, strong};
use crate::ui::{Cx, Job};

#[derive(Default)]
pub(super) struct TaskDialogs {
    open: Option<(Card, Form)>,
    reading: Job<String>,
    reading_comments: Job<Comments>,
    saving: Job<()>,
    sending: Job<RunId>,
}

enum Form {
    Edit { text: String },
    StartAfter { chosen: Option<RunId>, options: Vec<(Option<RunId>, String)> },
    Remove,
    SendBack { comments: Comments },
}

impl TaskDialogs {
    fn open(&mut self, card: &Card, form: Form) {
        *self = Self { open: Some((card.clone(), form)), ..Self::default() };
    }

    pub fn edit(&mut self, card: &Card, cx: &Cx<'_>) {
        self.open(card, Form::Edit { text: String::new() });
        self.reading.start(cx.handle.queued_task_text(card.run.clone()));
    }

    pub fn start_after(&mut self, card: &Card, backlog: &Backlog) {
        let can_lead = |other: &&Card| {
            let has_result = other.end.is_none_or(|end| end.is_finished()) && other.change != ChangeState::Discarded;
            other.project == card.project && other.run != card.run && other.is_isolated && has_result
        };
        let mut options = vec![(None, t!("backlog-after-nothing"))];
        options
            .extend(backlog.cards().filter(can_lead).map(|other| (Some(other.run.clone()), excerpt(&other.title, 60))));
        let chosen = card.after.clone().filter(|after| options.iter().any(|(run, _)| run.as_ref() == Some(after)));
        self.open(card, Form::StartAfter { chosen, options });
    }

    pub fn remove(&mut self, card: &Card) {
        self.open(card, Form::Remove);
    }

    pub fn send_back(&mut self, card: &Card, cx: &Cx<'_>) {
        self.open(card, Form::SendBack { comments: Comments::default() });
        self.reading_comments.start(cx.handle.comments_on(card.run.clone()));
    }

    pub fn show(&mut self, ctx: &Context, cx: &Cx<'_>) {
        if self.saving.take().is_some() || self.sending.take().is_some() {
            self.open = None;
        }
        let Some((card, form)) = &mut self.open else { return };
        if let (Some(stored), Form::Edit { text }) = (self.reading.take(), &mut *form) {
            *text = stored;
        }
        if let (Some(stored), Form::SendBack { comments }) = (self.reading_comments.take(), &mut *form) {
            *comments = stored;
        }
        let errors = [&self.saving.error, &self.sending.error, &self.reading.error, &self.reading_comments.error];
        let error = errors.into_iter().flatten().next();
        let is_reading = self.reading.is_busy() || self.reading_comments.is_busy();
        let dialog = form.dialog().busy(self.saving.is_busy()).activity(self.sending.activity()).error(error);
        let answer =
            dialog.show(ctx, |ui| if is_reading { loading(ui, t!("widget-working")) } else { form.fields(ui, card) });
        let project = card.project.clone();
        let run = card.run.clone();
        match (answer, form) {
            (Answer::Confirmed, Form::Edit { text }) => {
                self.saving.start(cx.handle.edit_queued(project, run, text.trim().to_owned()));
            }
            (Answer::Confirmed, Form::StartAfter { chosen, .. }) => {
                self.saving.start(cx.handle.queue_after(project, run, chosen.clone()));
            }
            (Answer::Confirmed, Form::Remove) => self.saving.start(cx.handle.remove_queued(project, vec![run])),
            (Answer::Confirmed, Form::SendBack { comments }) => {
                self.sending.start_long(cx.handle, |handle| handle.send_back(run, comments.clone()));
            }
            (Answer::Cancelled, _) => self.open = None,
            (Answer::Open | Answer::Alternative, _) => {}
        }
    }
}

impl Form {
    fn dialog<'a>(&self) -> Dialog<'a> {
        match self {
            Form::Edit { text } => Dialog::new("edit task", t!("backlog-edit-title"))
                .width(600.0)
                .confirm(t!("save"))
                .enabled(!text.trim().is_empty()),
            Form::StartAfter { .. } => Dialog::new("start after", t!("backlog-after-title")).confirm(t!("save")),
            Form::Remove => Dialog::new("remove task", t!("backlog-remove-title")).danger(t!("backlog-remove-confirm")),
            Form::SendBack { comments } => Dialog::new("send back", t!("backlog-send-back-title"))
                .width(600.0)
                .confirm(t!("backlog-send-back-confirm"))
                .enabled(!comments.is_blank()),
        }
    }

    fn fields(&mut self, ui: &mut Ui, card: &Card) {
        if !matches!(self, Form::Edit { .. }) {
            ui.label(strong(&card.title));
        }
        match self {
            Form::Edit { text } => {
                Field::new(t!("canvas-task")).show(ui, |ui| Input::lines(text, 6).autofocus().show(ui));
            }
            Form::StartAfter { chosen, options } => {
                let field = Field::new(t!("backlog-after-field")).help(t!("backlog-after-help"));
                field.show(ui, |ui| select(ui, chosen, options));
            }
            Form::Remove => {}
            Form::SendBack { comments } => {
                let field =
                    Field::new(t!("backlog-comments")).help(t!("backlog-comments-help", count = comments.count()));
                field.show(ui, |ui| Input::lines(&mut comments.general, 5).autofocus().show(ui));
            }
        }
    }
}
