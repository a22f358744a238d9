//! The tray icon of a window that is hidden while its work goes on. Nothing of it exists at any other time.
//!
//! It belongs to the window's thread. On Windows the icon has an invisible window of its own, whose messages that
//! thread's loop delivers also while ours is hidden.

use std::sync::{Arc, Mutex, Once, PoisonError};

use egui::Context;
use tray_icon::menu::{Menu, MenuEvent, MenuItem};
use tray_icon::{Icon, MouseButton, MouseButtonState, TrayIcon, TrayIconEvent};

use crate::t;
use crate::ui::{launch, theme};

const OPEN: &str = "open";
const QUIT: &str = "quit";

/// The library takes one handler for the whole process, and may call it on any thread.
static REQUEST: Mutex<Option<TrayRequest>> = Mutex::new(None);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TrayRequest {
    Open,
    Quit,
}

pub(super) struct Tray {
    /// `None` if the desktop has refused it.
    icon: Option<TrayIcon>,
    /// How many things need the user.
    waiting: usize,
}

impl Tray {
    pub fn show(ctx: &Context, waiting: usize) -> Self {
        static LISTENING: Once = Once::new();
        LISTENING.call_once(|| listen(ctx));
        // A click on the previous icon may have come too late for it.
        Self::take_request();
        let icon = build(ctx, waiting).inspect_err(|cause| tracing::warn!(%cause, "there is no tray icon"));
        Self { icon: icon.ok(), waiting }
    }

    pub fn update(&mut self, ctx: &Context, waiting: usize) {
        let Some(icon) = &self.icon else { return };
        if self.waiting == waiting {
            return;
        }
        self.waiting = waiting;
        let shown = icon.set_icon(Some(picture(ctx, waiting))).and_then(|()| icon.set_tooltip(Some(tooltip(waiting))));
        if let Err(cause) = shown {
            tracing::warn!(%cause, "the tray icon did not change");
        }
    }

    pub fn take_request() -> Option<TrayRequest> {
        REQUEST.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

fn listen(ctx: &Context) {
    let ctx = ctx.clone();
    let request = move |request: TrayRequest| {
        *REQUEST.lock().unwrap_or_else(PoisonError::into_inner) = Some(request);
        ctx.request_repaint();
    };
    let on_click = request.clone();
    TrayIconEvent::set_event_handler(Some(move |event: TrayIconEvent| {
        if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, .. } = event {
            on_click(TrayRequest::Open);
        }
    }));
    MenuEvent::set_event_handler(Some(Arc::new(move |event: MenuEvent| {
        request(if event.id == QUIT { TrayRequest::Quit } else { TrayRequest::Open });
    })));
}

fn build(ctx: &Context, waiting: usize) -> Result<TrayIcon, Box<dyn std::error::Error>> {
    let open = MenuItem::with_id(OPEN, t!("tray-open"), true, None);
    let quit = MenuItem::with_id(QUIT, t!("tray-quit"), true, None);
    let mut builder = TrayIcon::builder()
        .with_id(env!("CARGO_PKG_NAME"))
        .with_icon(picture(ctx, waiting))
        .with_tooltip(tooltip(waiting))
        .with_menu(Box::new(Menu::with_items(&[&open, &quit])?))
        .with_menu_on_left_click(false);
    // Linux desktops list the icon by its title. macOS would write it into the menu bar.
    if cfg!(target_os = "linux") {
        builder = builder.with_title(t!("app-name"));
    }
    Ok(builder.build()?)
}

fn tooltip(waiting: usize) -> String {
    if waiting == 0 { t!("tray-working") } else { t!("tray-needs-you", count = waiting) }
}

/// The program's icon, with an exclamation mark on a disc in its corner while something needs the user.
fn picture(ctx: &Context, waiting: usize) -> Icon {
    let mut icon = egui::IconData::clone(launch::icon());
    if waiting > 0 {
        let tokens = theme::tokens(ctx);
        let side = icon.width as usize;
        for (index, pixel) in icon.rgba.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            // From the disc's centre, in parts of the icon's side.
            let x = (index % side) as f32 / side as f32 - 0.68;
            let y = (index / side) as f32 / side as f32 - 0.68;
            let is_mark = x.abs() < 0.05 && ((-0.21..0.04).contains(&y) || (0.11..0.21).contains(&y));
            if x.hypot(y) < 0.32 {
                *pixel = if is_mark { tokens.panel } else { tokens.needs_you }.to_array();
            }
        }
    }
    Icon::from_rgba(icon.rgba, icon.width, icon.height).expect("the bundled icon is whole")
}
