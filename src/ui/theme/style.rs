//! Fills egui's own style from the tokens, so that its stock widgets match ours.

use egui::style::{HandleShape, ScrollStyle, Selection, WidgetVisuals, Widgets};
use egui::{Margin, Shadow, Stroke, Style, TextStyle, Visuals, vec2};

use super::colour::mix;
use super::{CARD_RADIUS, GAP, RADIUS, Tokens};

pub(super) fn fill(style: &mut Style, tokens: &Tokens) {
    style.text_styles = [
        (TextStyle::Small, super::caption()),
        (TextStyle::Body, super::body()),
        (TextStyle::Button, super::body()),
        (TextStyle::Heading, super::heading()),
        (TextStyle::Monospace, super::code()),
    ]
    .into();
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.4;
    style.url_in_tooltip = true;
    // Long lists place their rows on whole pixels, which egui's debug builds would mark at scales such as 150%.
    #[cfg(debug_assertions)]
    {
        style.debug.show_unaligned = false;
    }

    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(GAP, if tokens.compact { GAP / 2.0 } else { GAP });
    spacing.button_padding = vec2(10.0, 4.0);
    spacing.interact_size = vec2(tokens.row, tokens.row);
    spacing.menu_margin = Margin::same(6);
    spacing.icon_width = 16.0;
    spacing.icon_spacing = GAP;
    spacing.slider_width = 180.0;
    spacing.slider_rail_height = 4.0;
    spacing.tooltip_width = 380.0;
    spacing.scroll = ScrollStyle {
        bar_width: 8.0,
        floating_width: 4.0,
        handle_min_length: 28.0,
        dormant_handle_opacity: 0.15,
        active_handle_opacity: 0.3,
        interact_handle_opacity: 0.5,
        active_background_opacity: 0.0,
        interact_background_opacity: 0.0,
        ..ScrollStyle::floating()
    };
    spacing.scroll.fade.strength = 0.0;

    let blink = style.visuals.text_cursor.blink;
    style.visuals = visuals(tokens);
    style.visuals.text_cursor.blink = blink;
}

fn visuals(tokens: &Tokens) -> Visuals {
    let widget = |fill, weak_fill, border| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: weak_fill,
        bg_stroke: Stroke::new(1.0, border),
        corner_radius: RADIUS.into(),
        fg_stroke: Stroke::new(1.0, tokens.text),
        expansion: 0.0,
    };
    let shadow = Shadow { offset: [0, 6], blur: 24, spread: 0, color: tokens.shadow };
    let mut visuals = Visuals {
        widgets: Widgets {
            noninteractive: widget(tokens.panel, tokens.panel, tokens.hairline),
            inactive: widget(tokens.hairline, tokens.card, tokens.border),
            hovered: widget(tokens.hairline, tokens.hover, tokens.outline),
            active: widget(tokens.hairline, tokens.hover, tokens.accent),
            open: widget(tokens.hover, tokens.hover, tokens.outline),
        },
        selection: Selection {
            bg_fill: mix(tokens.background, tokens.accent, 0.32),
            stroke: Stroke::new(1.0, tokens.text),
        },
        weak_text_color: Some(tokens.muted),
        hyperlink_color: tokens.accent,
        faint_bg_color: tokens.panel,
        extreme_bg_color: tokens.background,
        code_bg_color: tokens.card,
        warn_fg_color: tokens.amber,
        error_fg_color: tokens.red,
        panel_fill: tokens.background,
        window_fill: tokens.popup,
        window_stroke: Stroke::new(1.0, tokens.border),
        window_corner_radius: CARD_RADIUS.into(),
        menu_corner_radius: CARD_RADIUS.into(),
        window_shadow: shadow,
        popup_shadow: shadow,
        slider_trailing_fill: true,
        handle_shape: HandleShape::Circle,
        indent_has_left_vline: false,
        ..if tokens.dark { Visuals::dark() } else { Visuals::light() }
    };
    visuals.text_cursor.stroke = Stroke::new(1.5, tokens.accent);
    visuals.ime_composition.active_underline_stroke.color = tokens.accent;
    visuals.ime_composition.inactive_underline_stroke.color = tokens.muted;
    visuals
}
