//! Files for a message: attached ones, pasted images, and the project's files for `@`.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use crate::base::Msg;
use crate::model::chat::Attachment;
use crate::model::project::Project;
use crate::msg;
use crate::project::files::{self, unreadable};
use crate::runtime::{Handle, Pending, random_id};
use crate::store::pasted_folder;

pub const ATTACHMENT_MEGABYTES: u64 = 20;
pub const MOST_ATTACHMENTS: usize = 10;
/// Of a larger project, `@` offers the files that are found first.
const MOST_FILES: usize = 50_000;

/// Each file as an attachment, or why it cannot be one.
pub type Attached = Vec<Result<Attachment, Msg>>;

/// An image is known by its content, whatever its name.
fn attachment(path: &Path) -> Result<Attachment, Msg> {
    if !path.metadata().map_err(|cause| unreadable(path, cause))?.is_file() {
        return Err(msg!("chat-not-a-file", path = path));
    }
    use image::ImageFormat::{Gif, Jpeg, Png, WebP};
    Ok(match image::guess_format(&files::read_bytes(path, ATTACHMENT_MEGABYTES)?) {
        Ok(Png | Jpeg | Gif | WebP) => Attachment::Image(path.to_owned()),
        _ => Attachment::File(path.to_owned()),
    })
}

/// The files that the clipboard names, or its image, saved in `folder`.
fn pasted(folder: &Path) -> Result<Vec<PathBuf>, Msg> {
    let failed = |cause: &dyn std::error::Error| msg!("chat-paste-failed", cause = cause.to_string());
    let mut clipboard = arboard::Clipboard::new().map_err(|cause| failed(&cause))?;
    let picture = match (clipboard.get().file_list(), clipboard.get_image()) {
        (Ok(paths), _) if !paths.is_empty() => return Ok(paths),
        (_, Err(arboard::Error::ContentNotAvailable)) => return Ok(Vec::new()),
        (_, picture) => picture.map_err(|cause| failed(&cause))?,
    };
    let mut png = Cursor::new(Vec::new());
    let path = folder.join(format!("{}.png", random_id()));
    let width = picture.width as u32;
    let height = picture.height as u32;
    image::write_buffer_with_format(
        &mut png,
        &picture.bytes,
        width,
        height,
        image::ColorType::Rgba8,
        image::ImageFormat::Png,
    )
    .map_err(|cause| failed(&cause))?;
    files::write(&path, png.into_inner())?;
    Ok(vec![path])
}

impl Handle {
    pub fn attach(&self, paths: Vec<PathBuf>) -> Pending<Attached> {
        self.blocking(move || Ok(paths.iter().map(|path| attachment(path)).collect()))
    }

    /// Like [`Handle::attach`], with the files or the image on the clipboard.
    pub fn attach_clipboard(&self) -> Pending<Attached> {
        self.task(|handle| async move {
            let folder = handle.with(|runtime| Ok(pasted_folder(&runtime.options.home))).await?;
            let paths = handle.blocking(move || pasted(&folder)).await?;
            handle.attach(paths).await
        })
    }

    /// The project's files that are neither hidden nor ignored, as its agents reach them from their folder.
    pub fn project_files(&self, project: &Project) -> Pending<Vec<String>> {
        let root = project.folder.clone();
        let work = project.work_folder();
        self.blocking(move || {
            let entries = ignore::WalkBuilder::new(&root).require_git(false).build().flatten();
            let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())).take(MOST_FILES);
            let reached = |path: &Path| match path.strip_prefix(&work) {
                Ok(inside) => Some(inside.to_owned()),
                Err(_) => Some(Path::new("..").join(path.strip_prefix(&root).ok()?)),
            };
            let paths = files.filter_map(|entry| reached(entry.path()));
            let mut names: Vec<_> =
                paths.map(|path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")).collect();
            names.sort_by_cached_key(|name| (name.matches('/').count(), name.to_lowercase()));
            Ok(names)
        })
    }
}
