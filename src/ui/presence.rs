//! Tells when something comes into view, which is when its content should be read anew.

use egui::{Context, Id};

/// What was shown last, and in which frame.
#[derive(Default)]
pub struct Presence(Option<(Id, u64)>);

impl Presence {
    /// Whether it was out of sight in the frame before. Ask in every frame in which it is shown.
    pub fn has_appeared(&mut self, ctx: &Context) -> bool {
        self.has_appeared_for(ctx, Id::NULL)
    }

    /// Like [`Self::has_appeared`], and also true if it has been showing another `subject`.
    pub fn has_appeared_for(&mut self, ctx: &Context, subject: Id) -> bool {
        let frame = ctx.cumulative_frame_nr();
        let before = self.0.replace((subject, frame));
        before.is_none_or(|(last_subject, last_frame)| last_subject != subject || last_frame + 1 < frame)
    }
}
