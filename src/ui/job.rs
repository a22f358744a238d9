//! A command that a screen waits for, with the error that it may end in.

use egui::{Response, Ui};

use super::widgets::{Field, Input};
use crate::base::Msg;
use crate::runtime::{Activity, Handle, Pending};

pub struct Job<T> {
    pending: Option<Pending<T>>,
    /// Set while a long command runs.
    activity: Option<Activity>,
    pub error: Option<Msg>,
    /// The error is new, so the input that it belongs to should get the focus back.
    refocus: bool,
}

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self { pending: None, activity: None, error: None, refocus: false }
    }
}

impl<T> Job<T> {
    pub fn start(&mut self, pending: Pending<T>) {
        self.pending = Some(pending);
        self.activity = None;
        self.error = None;
    }

    /// Starts a command that names its steps and can be cancelled.
    pub fn start_long(&mut self, handle: &Handle, command: impl FnOnce(&Handle) -> Pending<T>) {
        let activity = Activity::default();
        self.start(command(&handle.reporting_to(&activity)));
        self.activity = Some(activity);
    }

    pub fn activity(&self) -> Option<&Activity> {
        self.activity.as_ref()
    }

    /// Cancels a long command. Says whether the job can be dropped now, since nothing more will come of it.
    pub fn cancel(&self) -> bool {
        !self.is_busy() || self.activity.as_ref().is_some_and(Activity::cancel)
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// The result, once. Ask in every frame.
    pub fn take(&mut self) -> Option<T> {
        let result = Pending::take(&mut self.pending)?;
        self.activity = None;
        self.error = result.as_ref().err().cloned();
        self.refocus = result.is_err();
        result.ok()
    }

    /// The input whose text the command takes. It is locked while the command runs, and shows its error until it is edited.
    pub fn field(&mut self, ui: &mut Ui, field: Field<'_>, input: Input<'_>) -> Response {
        let input = input.with(|edit| edit.interactive(!self.is_busy()));
        let response = field.error(self.error.as_ref()).show(ui, |ui| input.show(ui));
        if std::mem::take(&mut self.refocus) {
            response.request_focus();
        }
        if response.changed() {
            self.error = None;
        }
        response
    }
}
