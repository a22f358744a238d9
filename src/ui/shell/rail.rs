//! The rail's frame: the agents scroll, while the views of all projects and the profile stay at its foot.

use egui::{Align2, Rect, Sense, Ui, WidgetInfo, WidgetType, vec2};

use super::within;
use crate::ui::commands::Command;
use crate::ui::preferences::Preferences;
use crate::ui::screens::Screens;
use crate::ui::theme::{self, GAP, PAD, RADIUS};
use crate::ui::widgets::{Row, elided, focus_ring, paint_icon, paint_line};
use crate::ui::{Cx, Intent, Page};

const PAGES: [Page; 2] = [Page::Chats, Page::Tasks];
/// From this width on, the ledger's row says whose ledger it is.
const ROOM_FOR_ORIGIN: f32 = 210.0;
const ROW_GAP: f32 = 2.0;

pub(super) fn show(ui: &mut Ui, whole: Rect, cx: &mut Cx<'_>, screens: &mut Screens, preferences: &Preferences) {
    let tokens = theme::tokens(ui);
    let foot =
        whole.with_min_y(whole.bottom() - (tokens.row + ROW_GAP) * PAGES.len() as f32 - (tokens.row + GAP) - PAD);
    within(ui, "agents", whole.with_max_y(foot.top()), |ui| screens.rail(ui, cx));
    ui.painter().hline(foot.x_range(), foot.top() + 0.5, tokens.hairline_stroke());
    within(ui, "foot", foot.shrink2(vec2(GAP, PAD / 2.0)), |ui| {
        ui.spacing_mut().item_spacing.y = ROW_GAP;
        for page in PAGES {
            let command = Command::Go(page);
            let mut row = Row::new(command.label()).icon(command.spec().icon).selected(cx.nav.page == page);
            if page == Page::Tasks && ui.available_width() >= ROOM_FOR_ORIGIN {
                row = row.detail("task-bridge");
            }
            if row.show(ui).clicked() {
                cx.ask(Intent::Command(command));
            }
        }
        if profile(ui, preferences.display_name(cx.view)) {
            cx.nav.page = Page::Settings;
        }
    });
}

fn profile(ui: &mut Ui, name: &str) -> bool {
    let tokens = theme::tokens(ui);
    let settings = Command::Go(Page::Settings);
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), tokens.row + GAP), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, settings.label()));
    if response.hovered() {
        ui.painter().rect_filled(rect, RADIUS, tokens.hover);
    }
    let is_slim = Row::is_slim(rect.width());
    let avatar = if is_slim { rect.center() } else { rect.left_center() + vec2(16.0, 0.0) };
    let initials: String = name.split_whitespace().take(2).filter_map(|word| word.chars().next()).collect();
    ui.painter().circle_filled(avatar, 11.0, tokens.fill);
    ui.painter().text(avatar, Align2::CENTER_CENTER, initials.to_uppercase(), theme::semibold(10.0), tokens.on_fill);
    if !is_slim {
        let text = elided(ui, name, theme::strong(), tokens.text, rect.width() - 66.0);
        paint_line(ui, avatar + vec2(17.0, 0.0), text);
        paint_icon(ui, rect.right_center() - vec2(16.0, 0.0), settings.spec().icon, tokens.muted);
    }
    focus_ring(ui, &response, RADIUS);
    response.on_hover_text(settings.label()).clicked()
}
