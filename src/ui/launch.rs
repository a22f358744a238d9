//! Opens the native window, and says why if it cannot.

use std::process::ExitCode;
use std::sync::{Arc, OnceLock};

use eframe::{NativeOptions, Renderer};
use egui::Context;

use super::{App, Layout, Page, crash, desktop, placement};
use crate::base::Msg;
use crate::runtime::{Options, Service, recall_hidden_window};
use crate::{i18n, msg, t};

/// Windows without a graphics driver has no OpenGL 2, but always has Direct3D.
const RENDERERS: &[Renderer] = &[
    Renderer::Glow,
    #[cfg(windows)]
    Renderer::Wgpu,
];

const ICON: &[u8] = include_bytes!("../../assets/icon.png");

/// Where the window opens, if not where it was left.
#[derive(Clone, Default)]
pub struct Opening {
    pub demo: bool,
    pub project: Option<crate::base::ProjectId>,
    pub page: Option<Page>,
}

impl Opening {
    fn is_plain(&self) -> bool {
        !self.demo && self.project.is_none() && self.page.is_none()
    }
}

/// Runs until the window is closed.
pub fn launch(options: Options, opening: Opening) -> ExitCode {
    #[cfg(windows)]
    super::console::close_own();
    // A launch that asks for something special gets a window of its own.
    if opening.is_plain() && recall_hidden_window(&options.home) {
        return ExitCode::SUCCESS;
    }
    crash::keep_logs(&options.home);
    match run(options, &opening) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!(key = %error.key, "the window did not open");
            crash::report(error.to_string());
            ExitCode::FAILURE
        }
    }
}

fn run(mut options: Options, opening: &Opening) -> Result<(), Msg> {
    let window = Arc::new(egui::mutex::Mutex::new(None::<Context>));
    let woken = window.clone();
    options.window = Some(Arc::new(move || woken.lock().iter().for_each(Context::request_repaint)));
    let home = options.home.clone();
    let service = Service::start(options)?;
    i18n::set_language(service.handle.view().settings.language.unwrap_or_else(i18n::system_language));
    let mut layout: Layout = service.handle.layout().wait().unwrap_or_default();
    layout.narrow.is_on &= opening.is_plain();
    let viewport = placement::viewport(&layout).with_app_id("codex-orchestrator").with_icon(icon().clone());

    let mut causes = Vec::new();
    for &renderer in RENDERERS {
        let native = NativeOptions {
            viewport: viewport.clone(),
            renderer,
            centered: true,
            dithering: false,
            ..NativeOptions::default()
        };
        let create: eframe::AppCreator<'_> = Box::new(|creation| {
            let ctx = &creation.egui_ctx;
            let handle = service.handle.clone();
            *window.lock() = Some(ctx.clone());
            Ok(Box::new(App::new(ctx, handle, desktop::start(), home.clone(), layout.clone(), opening.clone())))
        });
        match eframe::run_native(&t!("app-name"), native, create) {
            Ok(()) => return Ok(()),
            Err(cause) => {
                tracing::warn!(%renderer, %cause, "the renderer failed");
                causes.push(format!("{renderer}: {cause}"));
            }
        }
    }
    Err(msg!("shell-no-window", cause = causes.join("\n")))
}

pub(super) fn icon() -> &'static Arc<egui::IconData> {
    static DECODED: OnceLock<Arc<egui::IconData>> = OnceLock::new();
    DECODED.get_or_init(|| Arc::new(eframe::icon_data::from_png_bytes(ICON).expect("the bundled icon is a PNG")))
}
