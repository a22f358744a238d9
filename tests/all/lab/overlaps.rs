//! Finds the controls and texts of a frame that overlap, or that are cut off where no scrolling reaches them.

use std::collections::HashMap;

use egui::accesskit::Role;
use egui::{Order, Rect, Sense, WidgetRect};
use egui_kittest::kittest::NodeT;

use super::window::Window;

/// Rounding, and the empty edge of a line of text.
const TOLERANCE: f32 = 2.0;

struct Part {
    widget: WidgetRect,
    role: Role,
    name: String,
}

impl Window {
    /// Of the topmost dialog if there is one, else of the page, and of any menu that is open.
    pub fn layout_faults(&self) -> Vec<String> {
        let ctx = &self.harness.ctx;
        let mut named = HashMap::new();
        for node in self.harness.root().children_recursive().map(|node| node.accesskit_node()) {
            let name = node.label().or_else(|| node.value()).unwrap_or_default();
            named.insert(node.locate().0, (node.role(), name.chars().take(40).collect::<String>()));
        }
        let dialog = ctx.memory(|memory| memory.top_modal_layer());
        let widgets = ctx.viewport(|viewport| viewport.prev_pass.widgets.clone());
        let mut faults = Vec::new();
        for (layer, widgets) in widgets.layers() {
            if layer.order == Order::Tooltip || (dialog.is_some() && layer.order == Order::Background) {
                continue;
            }
            let part = |widget: &WidgetRect| {
                let (role, name) = named.get(&widget.id.accesskit_id()).cloned().unwrap_or_default();
                Part { widget: *widget, role, name }
            };
            faults.extend(faults_in(&widgets.iter().map(part).collect::<Vec<_>>(), ctx.content_rect()));
        }
        faults
    }
}

fn faults_in(parts: &[Part], screen: Rect) -> Vec<String> {
    let scroll_bars: Vec<Rect> =
        parts.iter().filter(|part| part.role == Role::ScrollBar).map(|part| part.widget.rect).collect();
    // A canvas is panned, and its cards may lie anywhere.
    let is_canvas = |part: &&Part| part.widget.sense == Sense::CLICK | Sense::DRAG && part.role == Role::Unknown;
    let canvases: Vec<_> = parts.iter().filter(is_canvas).map(|part| part.widget.parent_id).collect();
    let counts = |part: &&Part| {
        let is_container =
            [Role::Unknown, Role::GenericContainer, Role::ScrollBar, Role::Splitter].contains(&part.role);
        !is_container && part.widget.rect.is_positive() && !canvases.contains(&part.widget.parent_id)
    };
    let parts: Vec<&Part> = parts.iter().filter(counts).collect();
    let mut faults = Vec::new();
    for (place, part) in parts.iter().enumerate() {
        if is_cut_off(&part.widget, screen, &scroll_bars) {
            faults.push(format!("{:?} “{}” at {:?} is cut off", part.role, part.name, part.widget.rect));
        }
        for other in parts[..place].iter().filter(|other| overlap(other, part)) {
            faults.push(format!("“{}” at {:?} overlaps “{}”", part.name, part.widget.rect, other.name));
        }
    }
    faults
}

fn is_cut_off(widget: &WidgetRect, screen: Rect, scroll_bars: &[Rect]) -> bool {
    let shown = widget.interact_rect.intersect(screen);
    let is_upright = |bar: &&Rect| bar.height() > bar.width();
    let scrolls_down = scroll_bars.iter().filter(is_upright).any(|bar| bar.right() >= shown.right() - TOLERANCE);
    let scrolls_sideways = scroll_bars.iter().any(|bar| !is_upright(&bar) && bar.bottom() >= shown.top());
    (shown.width() < widget.rect.width() - TOLERANCE && !scrolls_sideways)
        || (shown.height() < widget.rect.height() - TOLERANCE && !scrolls_down)
}

/// A row or a card may hold what is drawn after it.
fn overlap(earlier: &Part, later: &Part) -> bool {
    let shared = earlier.widget.interact_rect.intersect(later.widget.interact_rect);
    let is_row = earlier.role != Role::Label && earlier.widget.rect.width() >= 160.0;
    let holds = is_row && earlier.widget.rect.expand(TOLERANCE).contains_rect(later.widget.rect);
    shared.size().min_elem() > TOLERANCE && !holds
}
