//! The templates as cards: on an empty canvas, and in their dialog.

use egui::{Label, Sense, Ui, UiBuilder, WidgetInfo, WidgetType};

use super::{Act, Sheet};
use crate::t;
use crate::ui::Cx;
use crate::ui::theme::{self, CARD_RADIUS, GAP, PAD, icon};
use crate::ui::widgets::{Button, card, focus_ring, glyph, heading, muted, page, strong};
use crate::workflow::templates;

impl Sheet {
    /// What an empty workflow shows.
    pub(super) fn gallery(&mut self, ui: &mut Ui, cx: &Cx) {
        page(ui, "gallery", |ui| {
            ui.label(heading(t!("canvas-empty")));
            ui.label(muted(t!("canvas-empty-help")));
            ui.add_space(GAP);
            self.template_cards(ui, cx);
            ui.add_space(GAP);
            ui.horizontal_wrapped(|ui| {
                if Button::outlined(t!("canvas-draw")).icon(icon::PENCIL_SIMPLE).show(ui).clicked() {
                    self.tools_open = true;
                }
                if Button::outlined(Act::Import.label()).icon(Act::Import.spec().1).show(ui).clicked() {
                    self.pick_import(ui);
                }
            });
        });
    }

    pub(super) fn template_cards(&mut self, ui: &mut Ui, cx: &Cx) {
        let columns = if ui.available_width() > 480.0 { 2 } else { 1 };
        let is_usable = |template: &&templates::Template| {
            template.needs.is_none_or(|backend| cx.view.other_backends.contains(&backend))
        };
        let offered: Vec<&'static templates::Template> = templates::ALL.iter().filter(is_usable).collect();
        for row in offered.chunks(columns) {
            let width = (ui.available_width() + GAP) / columns as f32 - GAP - 2.0 * PAD - 2.0;
            let height_of = |template: &templates::Template| {
                let summary = (template.summary)().to_string();
                ui.painter().layout(summary, theme::body(), theme::tokens(ui).muted, width).size().y
            };
            let height = row.iter().copied().map(height_of).fold(36.0, f32::max) + theme::LINE + GAP / 2.0;
            ui.columns(columns, |cells| {
                for (ui, template) in cells.iter_mut().zip(row) {
                    let title = (template.title)().to_string();
                    let content = |ui: &mut Ui| {
                        ui.set_min_height(height);
                        ui.spacing_mut().item_spacing.y = GAP / 2.0;
                        ui.spacing_mut().interact_size.y = theme::LINE;
                        ui.horizontal_top(|ui| {
                            ui.label(glyph(template_icon(template)).color(theme::tokens(ui).accent));
                            ui.add(Label::new(strong(&title)).truncate());
                        });
                        ui.add(Label::new(muted((template.summary)().to_string())).wrap());
                    };
                    let builder =
                        UiBuilder::new().sense(Sense::click()).layout(egui::Layout::top_down(egui::Align::Min));
                    let response = ui.scope_builder(builder, |ui| card(ui, content)).response;
                    response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &title));
                    if response.hovered() {
                        ui.painter().rect_stroke(
                            response.rect,
                            CARD_RADIUS,
                            (1.0, theme::tokens(ui).accent),
                            egui::StrokeKind::Inside,
                        );
                    }
                    focus_ring(ui, &response, CARD_RADIUS);
                    if response.clicked() {
                        self.propose_template(template);
                    }
                }
            });
        }
    }
}

fn template_icon(template: &templates::Template) -> &'static str {
    match template.id {
        "build-and-review" => icon::HAMMER,
        "dialogue" => icon::CHATS_CIRCLE,
        "parallel-reviews" => icon::SCALES,
        "nightly" => icon::MOON_STARS,
        "managed-team" => icon::TREE_STRUCTURE,
        "plan-and-build" => icon::LIST_CHECKS,
        "best-of-three" => icon::TROPHY,
        "codex-team" => icon::USERS_THREE,
        "claude-reviews" => icon::EYE,
        _ => icon::FLOW_ARROW,
    }
}
