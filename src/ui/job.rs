//! A command that a screen waits for, with the error that it may end in.

use egui::{Response, Ui};

use super::widgets::{Field, Input};
use crate::base::Msg;
use crate::runtime::Pending;

pub struct Job<T> {
    pending: Option<Pending<T>>,
    pub error: Option<Msg>,
    /// The error is new, so the input that it belongs to should get the focus back.
    refocus: bool,
}

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self { pending: None, error: None, refocus: false }
    }
}

impl<T> Job<T> {
    pub fn start(&mut self, pending: Pending<T>) {
        self.pending = Some(pending);
        self.error = None;
    }

    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// The result, once. Ask in every frame.
    pub fn take(&mut self) -> Option<T> {
        let result = Pending::take(&mut self.pending)?;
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
