//! Putting the rows of a list in order by dragging.

use std::sync::Arc;

use egui::{Response, Stroke, Ui};

use crate::ui::theme;

/// A row that was let go beside another.
pub struct Dropped<Key> {
    pub key: Arc<Key>,
    pub is_below: bool,
}

/// Lets the row be dragged, and marks where another would land beside it. The row must sense drags.
pub fn reorder<Key: Clone + PartialEq + Send + Sync + 'static>(
    ui: &Ui,
    row: &Response,
    key: &Key,
) -> Option<Dropped<Key>> {
    row.dnd_set_drag_payload(key.clone());
    row.dnd_hover_payload::<Key>().filter(|dragged| **dragged != *key)?;
    let is_below = ui.pointer_latest_pos()?.y > row.rect.center().y;
    let y = if is_below { row.rect.bottom() } else { row.rect.top() };
    ui.painter().hline(row.rect.x_range(), y, Stroke::new(2.0, theme::tokens(ui).accent));
    Some(Dropped { key: row.dnd_release_payload()?, is_below })
}
