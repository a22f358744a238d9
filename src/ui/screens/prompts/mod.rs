//! The Prompts page: an agent's prompt files, and the dialogs that make, rename, delete and hand over one.

mod editor;

use std::collections::HashMap;

use editor::{Editor, Place};
use egui::{Context, Frame, Label, Panel, ScrollArea, Ui};

use crate::base::text::same_name;
use crate::base::{AgentId, ProjectId};
use crate::runtime::{ProjectView, PromptFiles, first_name};
use crate::t;
use crate::ui::theme::{self, GAP, PAD, icon};
use crate::ui::widgets::{self, Answer, Button, Dialog, Empty, Field, Input, Row, icon_button};
use crate::ui::{Cx, Job};
use crate::workflow::Agent;

#[derive(Default)]
pub struct Prompts {
    /// The file that was opened last, for each agent.
    opened: HashMap<(ProjectId, AgentId), String>,
    editor: Option<Editor>,
    asking: Option<(Place, Question)>,
}

/// A dialog about the file at a place.
enum Question {
    /// For a new file if the place names none.
    Name {
        name: String,
        job: Job<String>,
    },
    Delete(Job<()>),
    HandOver(Job<bool>),
}

/// The agent on the page, with its files.
#[derive(Clone, Copy)]
struct Subject<'a> {
    known: &'a ProjectView,
    agent: &'a Agent,
    prompt_files: &'a PromptFiles,
}

impl Subject<'_> {
    fn is_active(&self, name: &str) -> bool {
        self.agent.prompt_file.as_ref().is_some_and(|active| same_name(active, name))
    }

    fn place(&self, name: &str) -> Place {
        Place { project: self.known.project.id.clone(), agent: self.agent.id.clone(), name: name.to_owned() }
    }

    /// The files' names, and those of files that have gone while their text is still in force or unsaved.
    fn names<'a>(&'a self, unsaved: Option<&'a String>) -> Vec<&'a String> {
        let mut names: Vec<&String> = self.prompt_files.folder.files.iter().map(|file| &file.name).collect();
        for name in self.agent.prompt_file.iter().chain(self.prompt_files.mark.drafts.keys()).chain(unsaved) {
            if !names.iter().any(|known| same_name(known, name)) {
                names.push(name);
            }
        }
        names
    }
}

impl Prompts {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (Some(known), Some(agent)) = (cx.project(), cx.agent()) else {
            return super::agents::no_agent(ui, cx, icon::FILE_TEXT, t!("prompts-empty-text"));
        };
        let Some(prompt_files) = cx.view.prompt_files(&known.project.id, &agent.id) else {
            return if cx.view.gone.contains(&known.project.id) {
                Empty::new(icon::FOLDER_DASHED, t!("prompts-no-folder")).show(ui)
            } else {
                widgets::page(ui, "prompts", |ui| widgets::placeholder_rows(ui, 3))
            };
        };
        let subject = Subject { known, agent, prompt_files };
        let key = (known.project.id.clone(), agent.id.clone());
        let unsaved = self
            .editor
            .as_ref()
            .filter(|editor| editor.is_dirty() && editor.place == subject.place(&editor.place.name));
        let unsaved = unsaved.map(|editor| editor.place.name.clone());
        let names = subject.names(unsaved.as_ref());
        let wanted = [self.opened.get(&key), agent.prompt_file.as_ref()].into_iter().flatten();
        let found = wanted.filter_map(|wanted| names.iter().find(|name| same_name(name, wanted))).next();
        let Some(&open) = found.or(names.first()) else {
            let empty =
                Empty::new(icon::FILE_TEXT, t!("prompts-empty", name = &agent.name)).text(t!("prompts-empty-text"));
            return empty.show_with(ui, |ui| {
                if Button::filled(t!("prompts-new")).icon(icon::PLUS).show(ui).clicked() {
                    self.ask_name(subject);
                }
                if let Some(fault) = &prompt_files.fault {
                    widgets::error(ui, fault);
                }
            });
        };
        let frame = Frame::new().inner_margin(egui::vec2(GAP, GAP / 2.0));
        Panel::left("prompt files").resizable(false).exact_size(188.0).frame(frame).show(ui, |ui| {
            if widgets::pane_header(ui, t!("prompts-files"), |ui| {
                icon_button(ui, icon::PLUS, t!("prompts-new")).clicked()
            }) {
                self.ask_name(subject);
            }
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                for &name in &names {
                    let dirty =
                        if name == open { unsaved.is_some() } else { prompt_files.mark.drafts.contains_key(name) };
                    if file_row(ui, subject, name, dirty).selected(name == open).show(ui).clicked() {
                        self.opened.insert(key.clone(), name.clone());
                        ui.request_repaint();
                    }
                }
            });
        });
        let place = subject.place(open);
        if let Some(mut left) = self.editor.take_if(|editor| editor.place != place) {
            left.keep(cx);
        }
        let editor = self.editor.get_or_insert_with(|| Editor::open(place.clone(), subject));
        let listens = self.asking.is_none();
        let frame = Frame::new().inner_margin(egui::Margin { top: 4, ..egui::Margin::same(PAD as i8) });
        let shown = egui::CentralPanel::no_frame().frame(frame).show(ui, |ui| editor.show(ui, cx, subject, listens));
        if let Some(question) = shown.inner {
            editor.keep(cx);
            self.asking = Some((place, question));
        }
    }

    fn ask_name(&mut self, subject: Subject) {
        let name = subject.prompt_files.folder.free_name(&first_name(subject.known.project.lang));
        self.asking = Some((subject.place(""), Question::Name { name, job: Job::default() }));
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx) {
        if let Some(editor) = self.editor.as_mut().filter(|editor| editor.typing.is_due(ctx)) {
            editor.keep(cx);
        }
        let Some((place, mut question)) = self.asking.take() else { return };
        let Some(agent) =
            cx.view.projects.get(&place.project).and_then(|known| known.project.workflow.agent(&place.agent))
        else {
            return;
        };
        let Place { project, agent: id, name: file } = place.clone();
        let answer = match &mut question {
            Question::Name { name, job } => {
                if let Some(name) = job.take() {
                    self.editor.take_if(|editor| editor.place == place);
                    self.opened.insert((project, id), name);
                    return ctx.request_repaint();
                }
                let (title, action) = if file.is_empty() {
                    (t!("prompts-new"), t!("agents-create"))
                } else {
                    (t!("agents-rename-title", name = &file), t!("rename"))
                };
                let answer = Dialog::new("prompt name", title).confirm(action).busy(job.is_busy()).show(ctx, |ui| {
                    let field = Field::new(t!("prompts-name")).help(t!("prompts-name-help"));
                    job.field(ui, field, Input::line(name).autofocus());
                });
                match answer {
                    Answer::Confirmed if file.is_empty() => {
                        job.start(cx.handle.create_prompt(project, id, name.clone()))
                    }
                    Answer::Confirmed => job.start(cx.handle.rename_prompt(project, id, file, name.clone())),
                    _ => {}
                }
                answer
            }
            Question::Delete(job) => {
                if job.take().is_some() {
                    self.editor = None;
                    return ctx.request_repaint();
                }
                let active = agent.prompt_file.as_ref().is_some_and(|active| same_name(active, &file));
                let text =
                    if active { t!("prompts-delete-active", name = &agent.name) } else { t!("prompts-delete-text") };
                let dialog =
                    Dialog::new("delete prompt", t!("prompts-delete-title", file = &file)).danger(t!("delete"));
                let answer = dialog.busy(job.is_busy()).error(job.error.as_ref()).show(ctx, |ui| paragraph(ui, text));
                if answer == Answer::Confirmed {
                    job.start(cx.handle.delete_prompt(project, id, file));
                }
                answer
            }
            Question::HandOver(job) => {
                if job.take().is_some() {
                    return ctx.request_repaint();
                }
                let dialog = Dialog::new("hand over", t!("prompts-hand-title", name = &agent.name));
                let dialog = dialog.confirm(t!("prompts-hand-action")).busy(job.is_busy()).error(job.error.as_ref());
                let answer = dialog.show(ctx, |ui| paragraph(ui, t!("prompts-hand-text")));
                if answer == Answer::Confirmed {
                    job.start(cx.handle.hand_over_prompt(project, id));
                }
                answer
            }
        };
        self.asking = (answer != Answer::Cancelled).then_some((place, question));
    }
}

fn paragraph(ui: &mut Ui, text: String) {
    ui.add(Label::new(text).wrap());
}

fn file_row(ui: &Ui, subject: Subject, name: &str, dirty: bool) -> Row {
    let tokens = theme::tokens(ui);
    let active = subject.is_active(name);
    let row = if subject.prompt_files.folder.text(name).is_none() || (active && subject.prompt_files.mark.held) {
        Row::new(name).coloured_icon(icon::WARNING, tokens.needs_you)
    } else if active {
        Row::new(name).coloured_icon(icon::CHECK_CIRCLE, tokens.done)
    } else {
        Row::new(name).icon(icon::FILE_TEXT)
    };
    match (dirty, active) {
        (true, _) => row.detail(t!("prompts-edited")),
        (_, true) => row.detail(t!("prompts-active")),
        _ => row,
    }
}
