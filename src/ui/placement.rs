//! Gives the native window the size, place and level of its mode, and notes where the user puts it.

use egui::{Context, Pos2, Rect, Vec2, ViewportBuilder, ViewportCommand, WindowLevel};

use super::Layout;

/// In the system's points.
const LEAST_SIZE: Vec2 = Vec2::new(720.0, 480.0);
/// In the interface's points, so that it grows with the chosen size of the text.
const LEAST_NARROW_SIZE: Vec2 = Vec2::new(360.0, 320.0);
/// What a title bar and a task bar take from the screen.
const DESKTOP_BARS: Vec2 = Vec2::new(0.0, 80.0);

/// The window as it is to open.
pub(super) fn viewport(layout: &Layout) -> ViewportBuilder {
    let builder = ViewportBuilder::default().with_window_level(level(layout));
    if layout.narrow.is_on {
        builder.with_inner_size(layout.narrow.size).with_min_inner_size(LEAST_NARROW_SIZE)
    } else {
        builder.with_inner_size(layout.size).with_min_inner_size(LEAST_SIZE).with_maximized(layout.maximized)
    }
}

fn level(layout: &Layout) -> WindowLevel {
    if layout.narrow.is_on && layout.narrow.is_on_top { WindowLevel::AlwaysOnTop } else { WindowLevel::Normal }
}

pub(super) struct Placement {
    /// The mode for which the window has been shaped.
    is_narrow: bool,
    level: WindowLevel,
    least_size: Option<Vec2>,
    /// The window's size when its mode changed. Until it has another, it is still that of the other mode.
    size_before: Option<Vec2>,
    wide_position: Option<[f32; 2]>,
    has_seen_screen: bool,
}

impl Placement {
    pub fn new(layout: &Layout) -> Self {
        Self {
            is_narrow: layout.narrow.is_on,
            level: level(layout),
            least_size: None,
            size_before: None,
            wide_position: None,
            has_seen_screen: false,
        }
    }

    /// At the end of each frame.
    pub fn follow(&mut self, ctx: &Context, layout: &mut Layout) {
        self.fit_screen(ctx, layout);
        if self.level != level(layout) {
            self.level = level(layout);
            ctx.send_viewport_cmd(ViewportCommand::WindowLevel(self.level));
        }
        let zoom = ctx.zoom_factor();
        let least_size = if layout.narrow.is_on { LEAST_NARROW_SIZE * zoom } else { LEAST_SIZE };
        if self.least_size.replace(least_size) != Some(least_size) {
            ctx.send_viewport_cmd(ViewportCommand::MinInnerSize(least_size / zoom));
        }
        let size = (ctx.content_rect().size() * zoom).round();
        let is_maximized = ctx.input(|input| input.viewport().maximized == Some(true));
        if self.is_narrow == layout.narrow.is_on {
            self.size_before.take_if(|before| *before != size);
            if self.size_before.is_none() {
                self.note(ctx, layout, size, is_maximized);
            }
        } else if is_maximized {
            // A maximised window takes no size, so it gets its new one in a later frame.
            ctx.send_viewport_cmd(ViewportCommand::Maximized(false));
        } else {
            self.is_narrow = layout.narrow.is_on;
            self.size_before = Some(size);
            self.reshape(ctx, layout, least_size);
        }
    }

    /// Once: a place off the screen is forgotten, and a first window that is too large for the screen is maximised.
    fn fit_screen(&mut self, ctx: &Context, layout: &mut Layout) {
        let Some(screen) = ctx.input(|input| input.viewport().monitor_size) else { return };
        if std::mem::replace(&mut self.has_seen_screen, true) {
            return;
        }
        let screen = Rect::from_min_size(Pos2::ZERO, screen * ctx.zoom_factor());
        // A window at the screen's edge has its frame just beyond it, so a point inside its title bar is tried.
        layout.narrow.position.take_if(|corner| !screen.contains(Pos2::from(*corner) + Vec2::new(100.0, 20.0)));
        let usual_size = Layout::default().size;
        if layout.narrow.is_on {
            move_to(ctx, layout.narrow.position);
        } else if layout.size == usual_size && (screen.size() - DESKTOP_BARS - Vec2::from(usual_size)).min_elem() < 0.0
        {
            ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
    }

    fn reshape(&self, ctx: &Context, layout: &Layout, least_size: Vec2) {
        let size = if self.is_narrow { layout.narrow.size } else { layout.size };
        ctx.send_viewport_cmd(ViewportCommand::InnerSize(Vec2::from(size).max(least_size) / ctx.zoom_factor()));
        if self.is_narrow {
            return move_to(ctx, layout.narrow.position);
        }
        move_to(ctx, self.wide_position.or_else(|| centred(ctx, size.into())));
        if layout.maximized {
            ctx.send_viewport_cmd(ViewportCommand::Maximized(true));
        }
    }

    fn note(&mut self, ctx: &Context, layout: &mut Layout, size: Vec2, is_maximized: bool) {
        if !self.is_narrow {
            layout.maximized = is_maximized;
        }
        if is_maximized {
            return;
        }
        let frame = ctx.input(|input| input.viewport().outer_rect);
        let position = frame.map(|frame| (frame.min * ctx.zoom_factor()).round().into());
        if self.is_narrow {
            layout.narrow.size = size.into();
            layout.narrow.position = position.or(layout.narrow.position);
        } else {
            layout.size = size.into();
            self.wide_position = position.or(self.wide_position);
        }
    }
}

fn centred(ctx: &Context, size: Vec2) -> Option<[f32; 2]> {
    let screen = ctx.input(|input| input.viewport().monitor_size)? * ctx.zoom_factor();
    Some(((screen - DESKTOP_BARS - size) / 2.0).max(Vec2::ZERO).into())
}

fn move_to(ctx: &Context, corner: Option<[f32; 2]>) {
    if let Some(corner) = corner {
        ctx.send_viewport_cmd(ViewportCommand::OuterPosition(Pos2::from(corner) / ctx.zoom_factor()));
    }
}
