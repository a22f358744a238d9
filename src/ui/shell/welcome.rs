//! The first start: what the program is for, whether Codex is ready, and the two ways to begin.

use egui::{ColorImage, Label, RichText, Sense, Stroke, StrokeKind, TextureHandle, Ui, WidgetInfo, WidgetType, vec2};

use super::notices::Notices;
use crate::t;
use crate::ui::commands::Command;
use crate::ui::screens::Screens;
use crate::ui::theme::{self, CARD_RADIUS, GAP, LINE, PAD, SECTION};
use crate::ui::widgets::{focus_ring, glyph, muted, page, strong};
use crate::ui::{Cx, Intent, launch};

#[derive(Default)]
pub(super) struct Welcome {
    logo: Option<TextureHandle>,
}

impl Welcome {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, screens: &mut Screens, notices: &mut Notices) {
        let logo = self.logo.get_or_insert_with(|| {
            ui.load_texture("logo", ColorImage::from(&**launch::icon()), egui::TextureOptions::LINEAR)
        });
        page(ui, "welcome", |ui| {
            ui.add_space(((ui.available_height() - 480.0) * 0.3).clamp(0.0, 160.0).round());
            ui.image((logo.id(), vec2(64.0, 64.0)));
            ui.label(RichText::new(t!("welcome-title")).font(theme::semibold(24.0)));
            ui.label(muted(t!("welcome-text")).size(14.0).line_height(Some(LINE + 1.0)));
            ui.add_space(SECTION - GAP);
            let ways = [(Command::AddFolder, t!("welcome-folder")), (Command::Demo, t!("welcome-demo"))];
            ui.columns(ways.len(), |columns| {
                for (ui, (command, text)) in columns.iter_mut().zip(ways) {
                    if way(ui, command, text) {
                        cx.ask(Intent::Command(command));
                    }
                }
            });
            ui.add_space(GAP);
            notices.codex(ui, cx);
            screens.welcome(ui, cx);
        });
    }
}

/// A card that is one large button.
fn way(ui: &mut Ui, command: Command, text: String) -> bool {
    let tokens = theme::tokens(ui);
    let (rect, response) = ui.allocate_exact_size(
        vec2(ui.available_width(), if ui.available_width() < 280.0 { 140.0 } else { 124.0 }),
        Sense::click(),
    );
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, command.label()));
    let (fill, border) = if response.hovered() { (tokens.card, tokens.accent) } else { (tokens.panel, tokens.border) };
    ui.painter().rect(rect, CARD_RADIUS, fill, Stroke::new(1.0, border), StrokeKind::Inside);
    focus_ring(ui, &response, CARD_RADIUS);
    super::within(ui, command.label(), rect.shrink(PAD + 4.0), |ui| {
        ui.spacing_mut().item_spacing.y = 6.0;
        ui.label(glyph(command.spec().icon).size(22.0).color(tokens.accent));
        ui.label(strong(command.label()));
        ui.add(Label::new(muted(text)).wrap());
    });
    response.clicked()
}
