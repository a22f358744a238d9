//! The frame around the screens: bars, rail, tabs and the side pane.

mod actions;
mod closing;
mod narrow;
mod notices;
mod palette;
mod progress;
mod rail;
mod refusal;
mod status_bar;
mod top_bar;
mod tray;
mod welcome;

use std::path::PathBuf;

use egui::layers::ShapeIdx;
use egui::{Align, Color32, Frame, Margin, Panel, Rect, Ui, UiBuilder, vec2};

pub(super) use self::status_bar::link_state;
use super::commands::Command;
use super::preferences::Preferences;
use super::screens::inbox::Inbox;
use super::screens::log::LogPane;
use super::screens::{Screens, settings};
use super::theme::{self, GAP, PAD, TAB_HEIGHT};
use super::widgets::{PathPrompt, tabs};
use super::{Cx, Layout, Page};
use crate::base::ProjectId;
use crate::runtime::Pending;

/// In a narrower window the log is folded away until it is asked for, and the side pane takes the rail's room.
const ROOM_FOR_LOG: f32 = 1100.0;
/// In a narrower window the log gives way to the canvas's own side panel.
const ROOM_FOR_BOTH: f32 = 1600.0;
/// The panes beside a page leave it this width, for which every page is laid out.
const LEAST_PAGE_WIDTH: f32 = 580.0;
const SLIM_RAIL_WIDTH: f32 = 60.0;
const TABS: [Page; 6] = [Page::Chat, Page::Workflow, Page::Prompts, Page::Setup, Page::Runs, Page::Backlog];

pub(super) struct Shell {
    pub preferences: Preferences,
    pub layout: Layout,
    pub closing: closing::Closing,
    screens: Screens,
    settings: settings::SettingsScreen,
    log: LogPane,
    inbox: Inbox,
    top_bar: top_bar::TopBar,
    notices: notices::Notices,
    palette: palette::Palette,
    welcome: welcome::Welcome,
    opening_demo: Option<Pending<ProjectId>>,
    inbox_open: bool,
    /// The log was asked for although the window is narrow.
    log_squeezed: bool,
    /// Where "Back to app" leads.
    before_settings: Page,
    /// The page of the frame before.
    last_page: Page,
}

impl Shell {
    pub fn new(preferences: Preferences, layout: Layout, home: PathBuf) -> Self {
        Self {
            preferences,
            layout,
            closing: Default::default(),
            screens: Default::default(),
            settings: settings::SettingsScreen::new(home),
            log: Default::default(),
            inbox: Default::default(),
            top_bar: Default::default(),
            notices: Default::default(),
            palette: Default::default(),
            welcome: Default::default(),
            opening_demo: None,
            inbox_open: false,
            log_squeezed: false,
            before_settings: Page::Chat,
            last_page: Page::Chat,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.await_demo(cx);
        self.notices.tend(ui, cx);
        if self.layout.narrow.is_on {
            self.show_narrow(ui, cx);
        } else {
            self.show_whole(ui, cx);
        }
        self.settings.tend(ui, &mut self.preferences);
        self.screens.dialogs(ui, cx);
        self.top_bar.dialogs(ui, cx);
        self.inbox.dialogs(ui, cx);
        self.log.dialogs(ui, cx);
        self.palette.show(ui, cx);
        PathPrompt::show(ui);
        self.closing.show(ui, cx);
    }

    fn show_whole(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let tokens = theme::tokens(ui);
        if cx.nav.page != Page::Settings {
            self.before_settings = cx.nav.page;
        }
        if std::mem::replace(&mut self.last_page, cx.nav.page) != cx.nav.page {
            self.uncover_page(ui);
        }
        let flat = |fill: Color32| Frame::new().fill(fill);
        let bar = flat(tokens.panel).inner_margin(Margin::symmetric(GAP as i8, 0));
        Panel::top("top bar").resizable(false).exact_size(tokens.row + PAD).frame(bar).show(ui, |ui| {
            self.top_bar.show(ui, cx, &mut self.screens, self.inbox_open);
        });
        Panel::bottom("status bar").resizable(false).exact_size(26.0).frame(bar).show(ui, |ui| {
            status_bar::show(ui, cx, &mut self.screens);
        });

        let width = ui.available_width();
        let most = (width * 0.4).min(width - LEAST_PAGE_WIDTH).clamp(200.0, 560.0);
        let side_open = (self.inbox_open || self.shows_log(ui, cx)) && !is_small(ui);
        if is_small(ui) {
            let rail = Panel::left("slim rail").resizable(false).exact_size(SLIM_RAIL_WIDTH);
            rail.frame(flat(tokens.panel)).show(ui, |ui| self.rail(ui, cx));
        } else if !side_open || width >= ROOM_FOR_LOG {
            let rail = Panel::left("rail").default_size(self.layout.rail_width).size_range(180.0..=most.min(400.0));
            self.layout.rail_width =
                rail.frame(flat(tokens.panel)).show(ui, |ui| self.rail(ui, cx)).response.rect.width();
        }

        if side_open {
            let side = Panel::right("side").default_size(self.layout.side_width).size_range(260.0_f32.min(most)..=most);
            let side = side.frame(flat(tokens.panel)).show(ui, |ui| {
                let whole = claim(ui);
                self.side_pane(ui, whole, cx);
            });
            self.layout.side_width = side.response.rect.width();
        }

        egui::CentralPanel::no_frame().frame(flat(tokens.background)).show(ui, |ui| self.centre(ui, cx));
    }

    fn rail(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let whole = claim(ui);
        if cx.nav.page == Page::Settings {
            within(ui, "sections", whole.shrink(GAP), |ui| self.settings.sections(ui, cx));
        } else {
            rail::show(ui, whole, cx, &mut self.screens, &self.preferences);
        }
    }

    fn side_pane(&mut self, ui: &mut Ui, place: Rect, cx: &mut Cx<'_>) {
        within(ui, self.inbox_open, place, |ui| {
            if self.inbox_open { self.inbox.show(ui, cx) } else { self.log.show(ui, cx) }
        });
    }

    /// In a small window the side pane lies over the page, and has to make way for what the user turns to.
    fn uncover_page(&mut self, ctx: &egui::Context) {
        if is_small(ctx) {
            self.inbox_open = false;
            self.log_squeezed = false;
        }
    }

    fn is_cramped(&self, ctx: &egui::Context, cx: &Cx<'_>) -> bool {
        ctx.content_rect().width() < if self.screens.has_side_panel(cx) { ROOM_FOR_BOTH } else { ROOM_FOR_LOG }
    }

    fn shows_log(&self, ctx: &egui::Context, cx: &Cx<'_>) -> bool {
        let open = if self.is_cramped(ctx, cx) { self.log_squeezed } else { self.layout.log_open };
        open && !self.inbox_open && cx.project().is_some() && cx.nav.page.needs_project()
    }

    fn centre(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let mut rest = claim(ui);
        if cx.nav.page != Page::Settings && cx.project().is_some() {
            let strip = rest.with_max_y(rest.top() + TAB_HEIGHT);
            ui.painter().hline(strip.x_range(), strip.bottom() - 0.5, theme::tokens(ui).hairline_stroke());
            within(ui, "tabs", strip.shrink2(vec2(GAP / 2.0, 0.0)), |ui| self.tabs(ui, cx));
            rest.min.y = strip.bottom();
        }
        if is_small(ui) && (self.inbox_open || self.shows_log(ui, cx)) {
            ui.painter().rect_filled(rest, 0.0, theme::tokens(ui).panel);
            return self.side_pane(ui, rest, cx);
        }
        let welcoming = cx.project().is_none() && cx.nav.page.needs_project();
        let banners = rest.shrink2(vec2(PAD, GAP));
        let used = within(ui, "banners", banners, |ui| {
            notices::errors(ui, cx);
            if cx.nav.page != Page::Settings && !welcoming {
                self.top_bar.refusal(ui, cx);
                // The ledger has workers other than Codex.
                if cx.backend().capabilities().has_link && cx.nav.page != Page::Tasks {
                    self.notices.codex(ui, cx);
                }
                if !self.inbox_open {
                    notices::inbox_item(ui, cx);
                }
                self.screens.banners(ui, cx);
            }
            ui.cursor().top()
        });
        if used > banners.top() {
            rest.min.y = used;
        }
        let least_height = if welcoming { 0.0 } else { self.screens.least_height(cx) };
        within_at_least(ui, cx.nav.page, rest, least_height, |ui| match cx.nav.page {
            Page::Settings => self.settings.show(ui, cx, &mut self.preferences, |ui, cx| self.notices.codex(ui, cx)),
            _ if welcoming => self.welcome.show(ui, cx, &mut self.screens, &mut self.notices),
            _ => self.screens.page(ui, cx),
        });
    }

    fn tabs(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        ui.horizontal_centered(|ui| {
            tabs(ui, &mut cx.nav.page, &TABS.map(|page| (page, Command::Go(page).label())));
            if !self.shows_log(ui, cx) {
                ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                    if ui.available_width() >= theme::tokens(ui).row {
                        Command::ToggleLog.offer(ui, cx, Command::ToggleLog.icon_button());
                    }
                });
            }
        });
    }
}

/// Whether the window has room only for the page: the rail shrinks to its icons, and the side pane covers the page.
fn is_small(ctx: &egui::Context) -> bool {
    ctx.content_rect().width() < LEAST_PAGE_WIDTH + 260.0
}

/// Like [`within`], for content that needs this height. With less, it scrolls as a whole.
fn within_at_least(ui: &mut Ui, page: Page, rect: Rect, height: f32, content: impl FnOnce(&mut Ui)) {
    if rect.height() >= height {
        return within(ui, page, rect, content);
    }
    // The page keeps its ID, and so its focus, when a banner makes it scroll.
    let id = ui.id().with(page);
    let first_shape = ui.graphics_mut(|layers| layers.entry(ui.layer_id()).next_idx());
    within(ui, ("scrolling", page), rect, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
            let (_, place) = ui.allocate_space(vec2(ui.available_width(), height));
            let mut child = ui.new_child(UiBuilder::new().id(id).max_rect(place));
            child.shrink_clip_rect(place);
            content(&mut child);
        });
    });
    // egui's panels take no notice of the clipping around them, and would paint over the bars.
    ui.graphics_mut(|layers| {
        let shapes = layers.entry(ui.layer_id());
        for index in first_shape.0..shapes.next_idx().0 {
            shapes.mutate_shape(ShapeIdx(index), |shape| shape.clip_rect = shape.clip_rect.intersect(rect));
        }
    });
}

/// Takes all of a panel's space, so that its size does not follow its content.
fn claim(ui: &mut Ui) -> Rect {
    let whole = ui.max_rect();
    ui.expand_to_include_rect(whole);
    whole
}

/// Draws into a rectangle that the content can neither widen nor paint outside of.
fn within<R>(ui: &mut Ui, id: impl egui::AsIdSalt, rect: Rect, content: impl FnOnce(&mut Ui) -> R) -> R {
    let builder = UiBuilder::new().id(ui.id().with(id)).max_rect(rect).layout(egui::Layout::top_down(Align::Min));
    let mut child = ui.new_child(builder);
    child.shrink_clip_rect(rect);
    content(&mut child)
}
