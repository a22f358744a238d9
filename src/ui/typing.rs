//! Tells when the user has paused in typing, so that text can be stored without a write for every key.

use egui::Context;

const PAUSE: f64 = 0.8;

/// When the last key was typed whose text has not been stored.
#[derive(Default)]
pub struct Typing(Option<f64>);

impl Typing {
    pub fn note(&mut self, ctx: &Context) {
        self.0 = Some(ctx.input(|input| input.time));
    }

    /// Whether there is text to store, whatever the time. It says so once.
    pub fn take(&mut self) -> bool {
        self.0.take().is_some()
    }

    pub fn is_pending(&self) -> bool {
        self.0.is_some()
    }

    /// Whether there is text to store, and the user has paused or is closing the window. Ask in every frame.
    pub fn is_due(&self, ctx: &Context) -> bool {
        let Some(typed) = self.0 else { return false };
        let (time, closing) = ctx.input(|input| (input.time, input.viewport().close_requested()));
        ctx.request_repaint_after_secs((typed + PAUSE - time).max(0.0) as f32);
        closing || time >= typed + PAUSE
    }
}
