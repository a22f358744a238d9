//! Which part of a picture is in view, and how the wheel and a touchpad move it.

use egui::emath::TSTransform;
use egui::os::OperatingSystem;
use egui::{Event, MouseWheelUnit, Pos2, Rangef, Rect, Ui, Vec2};

use crate::workflow::arrange::USUAL_VIEW;

const ZOOMS: Rangef = Rangef { min: 0.15, max: 2.0 };
/// From this zoom on, names shrink with their cards, which so have room for all that they say.
pub const READABLE: f32 = 0.79;
/// The space around a picture that is fitted into view.
const MARGIN: f32 = 14.0;
/// How much the zoom grows for each point that the wheel would scroll.
const WHEEL_ZOOM: f32 = 0.004;
/// A swipe on a touchpad has ended after this many seconds without an event.
const SWIPE_PAUSE: f64 = 0.4;

pub struct Camera {
    /// From the graph to the stage's corner. `None` while the whole picture is kept in view.
    chosen: Option<TSTransform>,
    wanted: Option<Rect>,
    pub to_screen: TSTransform,
    /// The stage, on the screen.
    pub rect: Rect,
    /// Whether the stage is where it was in the frame before.
    pub is_steady: bool,
    wheel_zooms: bool,
    swiped_at: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            chosen: None,
            wanted: None,
            to_screen: TSTransform::IDENTITY,
            rect: Rect::from_min_size(Pos2::ZERO, Vec2::from(USUAL_VIEW) + Vec2::splat(2.0 * MARGIN)),
            is_steady: false,
            wheel_zooms: false,
            swiped_at: f64::NEG_INFINITY,
        }
    }
}

/// The size that a picture may have on a stage without being made smaller.
pub fn room_on(stage: Rect) -> Vec2 {
    (stage.size() - Vec2::splat(2.0 * MARGIN)).max(Vec2::splat(40.0))
}

/// The zoom at which these bounds fit into that room.
pub fn fitting_zoom(bounds: Rect, room: Vec2) -> f32 {
    (room / bounds.size().max(Vec2::splat(1.0))).min_elem().clamp(ZOOMS.min, 1.0)
}

impl Camera {
    pub fn fit(&mut self) {
        self.chosen = None;
        self.wanted = None;
    }

    pub fn is_fitting(&self) -> bool {
        self.chosen.is_none()
    }

    /// Keeps the view where it is, whatever becomes of the picture.
    pub fn hold(&mut self) {
        self.pan(Vec2::ZERO);
    }

    pub fn pan(&mut self, by: Vec2) {
        self.to_screen.translation += by;
        self.chosen = Some(TSTransform::from_translation(-self.rect.min.to_vec2()) * self.to_screen);
    }

    pub fn zoom_to(&mut self, zoom: f32) {
        self.zoom_around(self.rect.center(), zoom);
    }

    fn zoom_around(&mut self, on_screen: Pos2, zoom: f32) {
        let fixed = self.in_graph(on_screen);
        let zoom = ZOOMS.clamp(zoom);
        self.to_screen = TSTransform::new(on_screen - fixed * zoom, zoom);
        self.hold();
    }

    /// Sees to it that this part of the graph can be read, once the panels around the stage have settled.
    pub fn reveal(&mut self, part: Rect) {
        self.wanted = Some(part);
    }

    fn bring_into_view(&mut self, part: Rect) {
        if self.to_screen.scaling < READABLE {
            self.zoom_to(READABLE);
        }
        let part = self.to_screen * part;
        let room = self.rect.shrink(2.0 * MARGIN);
        if !self.is_fitting() {
            self.pan((room.min - part.min).max(Vec2::ZERO) + (room.max - part.max).min(Vec2::ZERO));
        }
    }

    pub fn in_graph(&self, point: Pos2) -> Pos2 {
        self.to_screen.inverse() * point
    }

    /// Works out this frame's view of a picture with these bounds, on the space that `ui` has left.
    pub fn begin_frame(&mut self, ui: &Ui, bounds: Rect) {
        let last = std::mem::replace(&mut self.rect, ui.available_rect_before_wrap());
        self.is_steady = last == self.rect;
        if !self.is_steady {
            ui.request_repaint();
        }
        // A bar that opens above the stage does not push the cards down.
        if let Some(chosen) = self.chosen.as_mut()
            && last.bottom() == self.rect.bottom()
        {
            chosen.translation.y += last.top() - self.rect.top();
        }
        let fitted = || {
            let bounds = if bounds.is_finite() { bounds } else { Rect::ZERO };
            let zoom = fitting_zoom(bounds, room_on(self.rect));
            TSTransform::new((self.rect.size() / 2.0 - bounds.center().to_vec2() * zoom).round(), zoom)
        };
        self.to_screen = TSTransform::from_translation(self.rect.min.to_vec2()) * self.chosen.unwrap_or_else(fitted);
        if let Some(part) = self.wanted.take_if(|_| self.is_steady) {
            self.bring_into_view(part);
        }
    }

    /// A pinch, or the wheel with Ctrl, zooms around the pointer.
    pub fn follow_pinch(&mut self, ui: &Ui, pointer: Pos2) {
        let factor = ui.input(|input| input.zoom_delta());
        if factor != 1.0 {
            self.zoom_around(pointer, self.to_screen.scaling * factor);
        }
    }

    /// A mouse's wheel zooms around the pointer, and a touchpad pans.
    pub fn follow_scrolling(&mut self, ui: &Ui, pointer: Pos2) {
        // Elsewhere than on macOS a touchpad scrolls by lines too, but by fractions of one.
        let is_mac = ui.os() == OperatingSystem::Mac;
        let mut scrolled = ui.input(|input| {
            for event in &input.events {
                let Event::MouseWheel { unit, delta, .. } = event else { continue };
                let is_notch = *unit != MouseWheelUnit::Point && (is_mac || delta.round() == *delta);
                self.wheel_zooms = is_notch && input.time - self.swiped_at > SWIPE_PAUSE;
                if !self.wheel_zooms {
                    self.swiped_at = input.time;
                }
            }
            input.smooth_scroll_delta()
        });
        if self.wheel_zooms && scrolled.y != 0.0 {
            self.zoom_around(pointer, self.to_screen.scaling * (scrolled.y * WHEEL_ZOOM).exp());
            scrolled.y = 0.0;
        }
        if scrolled != Vec2::ZERO {
            self.pan(scrolled);
        }
    }
}
