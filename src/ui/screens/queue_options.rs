//! The part of New run that puts the task, or each item of a list, into the queue.

use egui::{Label, ScrollArea, Ui};

use crate::base::text::excerpt;
use crate::base::{Msg, RunId};
use crate::model::project::Project;
use crate::runtime::queue::{ListForm, NewTasks, TaskList};
use crate::runtime::{RunRequest, Setup};
use crate::t;
use crate::ui::theme::icon;
use crate::ui::widgets::{Button, FilePicker, Pick, caption, card, error, segmented, sides, strong};
use crate::ui::{Cx, Job};

/// How much of the list shows without scrolling.
const VISIBLE_TASKS: f32 = 5.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Timing {
    #[default]
    Now,
    Queued,
    QueuedList,
}

#[derive(Default)]
pub struct QueueOptions {
    timing: Timing,
    picker: FilePicker,
    opening: Job<String>,
    /// The text that was read last, and what came of it.
    reading: Option<(String, Result<TaskList, Msg>)>,
    pub adding: Job<Vec<RunId>>,
}

impl QueueOptions {
    pub fn is_queueing(&self) -> bool {
        self.timing != Timing::Now
    }

    pub fn choose_queue(&mut self) {
        if !self.is_queueing() {
            self.timing = Timing::Queued;
        }
    }

    fn list(&self) -> Option<&TaskList> {
        match (&self.reading, self.timing) {
            (Some((_, Ok(list))), Timing::QueuedList) => Some(list),
            _ => None,
        }
    }

    /// False while a list is wanted and there is none.
    pub fn is_ready(&self) -> bool {
        self.timing != Timing::QueuedList || self.list().is_some()
    }

    /// The dialog's main button, if it queues.
    pub fn confirm_label(&self) -> Option<String> {
        let count = self.list().map_or(1, |list| list.tasks.len());
        self.is_queueing().then(|| t!("queue-add", count = count))
    }

    /// `text` is the dialog's task, which an opened list replaces. `field` is where it is typed.
    pub fn show(&mut self, ui: &mut Ui, cx: &Cx<'_>, project: &Project, text: &mut String, field: egui::Id) {
        if let Some(path) = self.picker.take() {
            self.opening.start(cx.handle.open_list(path));
        }
        if let Some(opened) = self.opening.take() {
            *text = opened;
        }
        let timings = [
            (Timing::Now, t!("queue-timing-now")),
            (Timing::Queued, t!("queue-timing-queued")),
            (Timing::QueuedList, t!("queue-timing-list")),
        ];
        if segmented(ui, &mut self.timing, &timings).changed() {
            // What follows the click is typing or pasting. Someone who came by the keyboard keeps their place.
            if ui.input(|input| input.pointer.any_click()) {
                ui.memory_mut(|memory| memory.request_focus(field));
            }
            ui.request_repaint();
        }
        if self.timing == Timing::QueuedList {
            self.read(ui, text);
            card(ui, |ui| self.show_list(ui, project, text));
        }
        if self.is_queueing() {
            let is_on = cx.view.queues.get(&project.id).is_some_and(|queue| queue.status.is_on());
            ui.label(caption(if is_on { t!("queue-help-on") } else { t!("queue-help-off") }));
        }
    }

    fn read(&mut self, ui: &Ui, text: &str) {
        if self.reading.as_ref().is_none_or(|(read, _)| read != text) {
            self.reading = Some((text.to_owned(), TaskList::read(text)));
            self.opening.error = None;
            self.adding.error = None;
            ui.request_repaint();
        }
    }

    fn show_list(&mut self, ui: &mut Ui, project: &Project, text: &str) {
        let heading = match self.list().map(|list| (list.form, list.tasks.len())) {
            Some((ListForm::Lines, count)) => t!("queue-read-lines", count = count),
            Some((ListForm::Markdown, count)) => t!("queue-read-markdown", count = count),
            Some((ListForm::Json, count)) => t!("queue-read-json", count = count),
            None => t!("queue-read-nothing"),
        };
        let open = Button::outlined(t!("queue-open-list")).icon(icon::FOLDER_OPEN);
        if sides(ui, |ui| ui.label(strong(heading)), |ui| open.show(ui)).1.clicked() {
            self.picker.open(ui, Pick::File, rfd::FileDialog::new().set_directory(&project.folder));
        }
        if let Some(refusal) = &self.opening.error {
            error(ui, refusal);
        }
        match self.reading.as_ref().map(|(_, list)| list) {
            Some(Ok(list)) => show_tasks(ui, list),
            Some(Err(refusal)) if !text.trim().is_empty() => drop(error(ui, refusal)),
            _ => drop(ui.label(caption(t!("queue-list-help")))),
        }
    }

    pub fn add(&mut self, cx: &Cx<'_>, project: &Project, request: RunRequest, setup: Setup) {
        let tasks = self.list().map(|list| list.tasks.clone()).unwrap_or_default();
        let new = NewTasks { request, tasks, after: None, setup };
        self.adding.start_long(cx.handle, |handle| handle.queue_tasks(project.id.clone(), new));
    }
}

fn show_tasks(ui: &mut Ui, list: &TaskList) {
    let line = ui.text_style_height(&egui::TextStyle::Body);
    let height = VISIBLE_TASKS * (line + ui.spacing().item_spacing.y);
    let scroll = ScrollArea::vertical().id_salt("queue-list").auto_shrink([false, true]).max_height(height);
    scroll.show_rows(ui, line, list.tasks.len(), |ui, rows| {
        for index in rows {
            ui.add(Label::new(format!("{}.  {}", index + 1, excerpt(&list.tasks[index], 400))).truncate());
        }
    });
    if list.ticked > 0 {
        ui.label(caption(t!("queue-read-ticked", count = list.ticked)));
    }
    if let Some(first) = list.stray_lines.first() {
        ui.label(caption(t!("queue-read-stray", count = list.stray_lines.len(), line = excerpt(first, 60))));
    }
}
