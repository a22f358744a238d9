//! Takes images and files into a draft, and shows them: an image as a small picture, any other file by its name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use egui::{Context, Id, Image, Rect, Sense, StrokeKind, TextureHandle, Ui, Vec2};
use egui::{Event, Key, ScrollArea, WidgetInfo, WidgetType, pos2, vec2};

use crate::base::Msg;
use crate::model::chat::Attachment;
use crate::model::project::Project;
use crate::runtime::Pending;
use crate::runtime::chats::{ATTACHMENT_MEGABYTES, Attached, Draft, MOST_ATTACHMENTS};
use crate::ui::Cx;
use crate::ui::theme::{self, GAP, ICON, RADIUS, icon};
use crate::ui::widgets::{Button, FilePicker, Pick, caption, elided, icon_button, paint_icon, paint_line, texture};
use crate::{msg, t};

const SIDE: f32 = 48.0;
/// The longer side of the picture that a tooltip shows, in pixels.
const PREVIEW: u32 = 320;
const KEPT_PICTURES: usize = 24;

/// Each with the pass in which it was last shown. A picture that is still loading, or cannot be, stays unset.
type Pictures = HashMap<PathBuf, (Arc<OnceLock<TextureHandle>>, u64)>;

fn picture(ctx: &Context, path: &Path) -> Option<TextureHandle> {
    let pass = ctx.cumulative_pass_nr();
    let (slot, is_new) = ctx.data_mut(|data| {
        let pictures = data.get_temp_mut_or_default::<Pictures>(Id::NULL);
        let is_new = !pictures.contains_key(path);
        if is_new && pictures.len() >= KEPT_PICTURES {
            pictures.retain(|_, (_, shown)| *shown + 2 >= pass);
        }
        let (slot, shown) = pictures.entry(path.to_owned()).or_default();
        *shown = pass;
        (slot.clone(), is_new)
    });
    if is_new {
        let ctx = ctx.clone();
        let path = path.to_owned();
        let slot = slot.clone();
        std::thread::spawn(move || {
            let full = image::ImageReader::open(path).ok()?.with_guessed_format().ok()?.decode().ok()?;
            let small = full.thumbnail(PREVIEW.min(full.width()), PREVIEW.min(full.height())).into_rgba8();
            slot.set(texture(&ctx, "attachment", &small)).ok()?;
            ctx.request_repaint();
            Some(())
        });
    }
    slot.get().cloned()
}

pub fn name(attachment: &Attachment) -> String {
    attachment.path().file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn show(ui: &mut Ui, attachment: &Attachment) {
    let tokens = theme::tokens(ui);
    let name = name(attachment);
    let is_image = matches!(attachment, Attachment::Image(_));
    let label = elided(ui, &name, theme::body(), tokens.text, 180.0);
    let size = vec2(if is_image { SIDE } else { SIDE + label.size().x }, SIDE);
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &name));
    let picture = (is_image && ui.is_rect_visible(rect)).then(|| picture(ui, attachment.path())).flatten();
    ui.painter().rect_filled(rect, RADIUS, tokens.card);
    match &picture {
        Some(picture) => {
            let size = picture.size_vec2();
            let middle = Rect::from_center_size(pos2(0.5, 0.5), Vec2::splat(size.min_elem()) / size);
            Image::new(picture).uv(middle).corner_radius(RADIUS).paint_at(ui, rect);
        }
        None if is_image => paint_icon(ui, rect.center(), icon::IMAGE, tokens.muted),
        None => {
            paint_icon(ui, rect.left_center() + vec2(ICON + 2.0, 0.0), icon::FILE, tokens.muted);
            paint_line(ui, rect.left_center() + vec2(ICON + 2.0 * GAP + 2.0, 0.0), label);
        }
    }
    ui.painter().rect_stroke(rect, RADIUS, tokens.hairline_stroke(), StrokeKind::Inside);
    response.on_hover_ui(|ui| {
        if let Some(picture) = picture {
            ui.add(Image::new(&picture).corner_radius(RADIUS));
        }
        ui.label(caption(attachment.path().display().to_string()));
    });
}

/// The draft's attachments, each with a button that removes it.
pub fn row(ui: &mut Ui, draft: &mut Draft) {
    if draft.attachments.is_empty() {
        return;
    }
    ScrollArea::horizontal().id_salt("attached").show(ui, |ui| {
        ui.horizontal_top(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            draft.attachments.retain(|attachment| {
                show(ui, attachment);
                !icon_button(ui, icon::X, t!("chat-detach", name = name(attachment))).clicked()
            });
        });
    });
}

/// Adds the files that have been looked at to the draft. If one is refused, the others still come in.
pub fn take_checked(waiting: &mut Vec<Option<Pending<Attached>>>, draft: &mut Draft) -> Result<(), Msg> {
    let checked: Vec<_> = waiting.iter_mut().filter_map(Pending::take).collect();
    waiting.retain(Option::is_some);
    let mut outcome = Ok(());
    for result in checked.into_iter().flat_map(|results| results.unwrap_or_else(|error| vec![Err(error)])) {
        match result {
            Ok(attachment) if draft.attachments.contains(&attachment) => {}
            Ok(_) if draft.attachments.len() >= MOST_ATTACHMENTS => {
                outcome = Err(msg!("chat-too-many-attachments", count = MOST_ATTACHMENTS));
            }
            Ok(attachment) => draft.attachments.push(attachment),
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

/// The ways in which files come to a text field: picked, dropped or pasted.
#[derive(Default)]
pub struct Intake {
    picker: FilePicker,
    /// The press of V, or the text that it pasted, has reached us.
    heard_v: bool,
}

impl Intake {
    pub fn button(&mut self, ui: &mut Ui, project: &Project) {
        let help = t!("chat-attach-help", megabytes = ATTACHMENT_MEGABYTES, count = MOST_ATTACHMENTS);
        if Button::icon_only(icon::PAPERCLIP, t!("chat-attach")).tooltip(help).show(ui).clicked() {
            self.picker.open(ui, Pick::Files, rfd::FileDialog::new().set_directory(&project.folder));
        }
    }

    /// Has the files of this frame looked at, for [`take_checked`]. Only a `focused` field takes the clipboard.
    pub fn take(&mut self, ui: &Ui, cx: &Cx, focused: bool) -> Vec<Pending<Attached>> {
        let mut paths = self.picker.take_all();
        let mut pasted = false;
        ui.input(|input| {
            paths.extend(input.raw.dropped_files.iter().map(|file| file.path().to_owned()));
            // egui swallows the press of Ctrl+V, and reports a paste only for text. So a lone release means the rest.
            for event in &input.events {
                match event {
                    Event::Paste(_) | Event::Key { key: Key::V, pressed: true, .. } => self.heard_v = true,
                    Event::Key { key: Key::V, .. } => pasted = !std::mem::take(&mut self.heard_v) && focused,
                    Event::Key { key: Key::Insert, pressed: false, .. } => self.heard_v = false,
                    Event::WindowFocused(true) => self.heard_v = false,
                    _ => {}
                }
            }
        });
        let started =
            [pasted.then(|| cx.handle.attach_clipboard()), (!paths.is_empty()).then(|| cx.handle.attach(paths))];
        started.into_iter().flatten().collect()
    }
}
