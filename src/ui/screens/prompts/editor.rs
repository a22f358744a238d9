//! The editor of one prompt file. It follows the file while nothing is typed, and asks when both have changed.

use egui::{Frame, Id, Key, KeyboardShortcut, Label, Modifiers, Panel, ScrollArea, Ui};

use super::{Question, Subject};
use crate::base::{AgentId, ProjectId};
use crate::runtime::PromptDraft;
use crate::t;
use crate::ui::theme::{self, GAP, TAB_HEIGHT, icon};
use crate::ui::widgets::{self, Banner, Button, Input, MenuItem, menu_item, sides_with};
use crate::ui::{Cx, Job, Typing, markdown};

const SAVE: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::S);

#[derive(Clone, PartialEq, Hash, Debug)]
pub(super) struct Place {
    pub project: ProjectId,
    pub agent: AgentId,
    pub name: String,
}

pub(super) struct Editor {
    pub place: Place,
    pub typing: Typing,
    draft: PromptDraft,
    /// The text that was last sent to be saved, which is no conflict when it shows up in the file.
    saved: Option<String>,
    job: Job<()>,
    /// The question of handing over follows the save.
    hands_over: bool,
    previews: bool,
}

/// The text that the editor starts from: the file's, or that which stays in force when the file has gone.
fn stored<'a>(subject: Subject<'a>, name: &str) -> Option<&'a str> {
    subject.prompt_files.folder.text(name).or(subject.is_active(name).then_some(&subject.agent.prompt))
}

impl Editor {
    pub(super) fn open(place: Place, subject: Subject) -> Self {
        let draft = subject.prompt_files.mark.drafts.get(&place.name).cloned().unwrap_or_default();
        Self {
            place,
            typing: Typing::default(),
            draft,
            saved: None,
            job: Job::default(),
            hands_over: false,
            previews: false,
        }
    }

    pub(super) fn is_dirty(&self) -> bool {
        self.draft.text != self.draft.base
    }

    /// Stores what has been typed as a draft.
    pub(super) fn keep(&mut self, cx: &Cx) {
        if self.typing.take() {
            let Place { project, agent, name } = self.place.clone();
            cx.handle.keep_prompt_draft(project, agent, name, self.is_dirty().then(|| self.draft.clone()));
        }
    }

    fn save(&mut self, cx: &Cx, draft: PromptDraft) {
        let Place { project, agent, name } = self.place.clone();
        self.keep(cx);
        self.saved = Some(draft.text.clone()).filter(|text| *text == self.draft.text);
        self.job.start(cx.handle.save_prompt(project, agent, name, draft));
    }

    fn activate(&mut self, cx: &Cx, seen: &str) {
        let Place { project, agent, name } = self.place.clone();
        self.job.start(cx.handle.activate_prompt(project, agent, name, seen.to_owned()));
    }

    fn follow(&mut self, stored: &str) {
        if !self.is_dirty() && self.draft.base != stored {
            stored.clone_into(&mut self.draft.text);
        }
        if self.draft.base != stored
            && (self.draft.text == stored || self.saved.take_if(|saved| saved == stored).is_some())
        {
            stored.clone_into(&mut self.draft.base);
        }
    }

    /// `listens` says whether keys are meant for it. Gives the dialog that it asks for.
    pub(super) fn show(&mut self, ui: &mut Ui, cx: &Cx, subject: Subject, listens: bool) -> Option<Question> {
        if let Some(stored) = stored(subject, &self.place.name) {
            self.follow(stored);
        }
        let saved = self.job.take().is_some();
        let hand_over = saved && self.hands_over && !subject.prompt_files.mark.has_handed(&self.draft.text);
        self.hands_over &= self.job.is_busy();
        let question = self.header(ui, cx, subject);
        if let Some(Err(unreadable)) = subject.prompt_files.folder.file(&self.place.name).map(|file| &file.text) {
            Banner::error(unreadable.to_string()).show(ui);
            return question;
        }
        self.banners(ui, cx, subject);
        let frame = Frame::new().inner_margin(egui::Margin { top: GAP as i8, ..egui::Margin::ZERO });
        let footer = Panel::bottom("prompt actions").resizable(false).show_separator_line(false).frame(frame);
        footer.show(ui, |ui| self.footer(ui, cx, subject, listens));
        let height = ui.available_height();
        let found_empty = self.draft.base.is_empty() && !self.is_dirty();
        ScrollArea::vertical().id_salt((&self.place, self.previews)).auto_shrink(false).show(ui, |ui| {
            if self.previews {
                return markdown::show(ui, &self.place, &self.draft.text);
            }
            let line = ui.fonts_mut(|fonts| fonts.row_height(&theme::code())) + 3.0;
            let input = Input::lines(&mut self.draft.text, ((height - 12.0) / line).max(3.0) as usize).code();
            let input = if found_empty { input.autofocus() } else { input };
            let input = input.indenting(ui, Id::new(&self.place));
            if input.name(t!("prompts-text")).hint(t!("prompts-hint")).show(ui).changed() {
                self.typing.note(ui);
            }
        });
        question.or(hand_over.then(|| Question::HandOver(Job::default())))
    }

    fn header(&mut self, ui: &mut Ui, cx: &Cx, subject: Subject) -> Option<Question> {
        let name = self.place.name.clone();
        let file = subject.prompt_files.folder.file(&self.place.name);
        let title = |ui: &mut Ui| ui.label(widgets::strong(format!("{name}.md")));
        let tools = |ui: &mut Ui| {
            let question = widgets::more_menu(ui, t!("prompts-actions"), |ui| {
                let rename =
                    MenuItem::new(t!("agents-rename")).icon(icon::PENCIL_SIMPLE).enabled(file.is_some()).show(ui);
                if let Some(file) = file
                    && menu_item(ui, icon::COPY, t!("prompts-copy-path"))
                {
                    ui.copy_text(file.path.display().to_string());
                }
                if subject.is_active(&name) && menu_item(ui, icon::PROHIBIT, t!("prompts-deactivate")) {
                    self.job.start(cx.handle.deactivate_prompt(self.place.project.clone(), self.place.agent.clone()));
                }
                let delete = MenuItem::new(t!("prompts-delete")).icon(icon::TRASH).danger().show(ui);
                let rename = rename.clicked().then(|| Question::Name { name: name.clone(), job: Job::default() });
                rename.or(delete.clicked().then(|| Question::Delete(Job::default())))
            });
            widgets::segmented(ui, &mut self.previews, &[(false, t!("edit")), (true, t!("prompts-preview"))]);
            question.flatten()
        };
        sides_with(ui, egui::Sides::new().height(TAB_HEIGHT).shrink_left().truncate(), title, tools).1
    }

    fn banners(&mut self, ui: &mut Ui, cx: &Cx, subject: Subject) {
        let name = self.place.name.clone();
        let prompt = &subject.agent.prompt;
        match subject.prompt_files.folder.text(&name) {
            None => {
                let text = if subject.is_active(&name) { t!("prompts-gone-active") } else { t!("prompts-gone-text") };
                let restore = |ui: &mut Ui| Button::outlined(t!("prompts-restore")).show(ui).clicked();
                if Banner::warning(text).title(t!("prompts-gone-title")).show_with(ui, restore) {
                    self.save(cx, self.draft.clone());
                }
            }
            Some(found) if found != self.draft.base => {
                let banner = Banner::warning(t!("prompts-conflict-text")).title(t!("prompts-conflict-title"));
                let changes = difference(&self.draft.base, found);
                match choose(ui, banner, &changes, [t!("prompts-keep-mine"), t!("prompts-reload")]) {
                    Some(0) => found.clone_into(&mut self.draft.base),
                    Some(_) => self.draft = PromptDraft { text: found.to_owned(), base: found.to_owned() },
                    None => return,
                }
                self.job.error = None;
                self.typing.note(ui);
            }
            Some(found) if subject.is_active(&name) && subject.prompt_files.mark.held => {
                let banner = Banner::warning(t!("prompts-held-text")).title(t!("prompts-held-title"));
                match choose(ui, banner, &difference(prompt, found), [t!("prompts-accept"), t!("prompts-reject")]) {
                    Some(0) => self.activate(cx, found),
                    Some(_) => self.save(cx, PromptDraft { text: prompt.clone(), base: found.to_owned() }),
                    None => {}
                }
            }
            Some(_) => {}
        }
    }

    fn footer(&mut self, ui: &mut Ui, cx: &Cx, subject: Subject, listens: bool) {
        let active = subject.is_active(&self.place.name);
        let dirty = self.is_dirty();
        let mark = &subject.prompt_files.mark;
        let found = subject.prompt_files.folder.text(&self.place.name);
        let free = !self.job.is_busy() && found.is_none_or(|found| found == self.draft.base);
        let handed = active && !dirty && mark.has_handed(&self.draft.text);
        let note = if !active {
            t!("prompts-note-inactive")
        } else if subject.known.state.open_run().is_some() {
            t!("prompts-note-run")
        } else if handed {
            t!("prompts-note-handed")
        } else {
            t!("prompts-note-active", name = &subject.agent.name)
        };
        match self.job.error.as_ref().or(subject.prompt_files.fault.as_ref()) {
            Some(error) => widgets::error(ui, error),
            None => ui.add(Label::new(widgets::caption(note)).wrap()),
        };
        ui.horizontal_wrapped(|ui| {
            let save = Button::outlined(t!("save")).icon(icon::FLOPPY_DISK).keys(SAVE).enabled(dirty && free).show(ui);
            let pressed = listens && ui.input_mut(|input| input.consume_shortcut(&SAVE));
            if save.clicked() || (pressed && dirty && free) {
                self.save(cx, self.draft.clone());
            }
            if active {
                let offered = free && !handed && (dirty || !mark.held) && !self.draft.text.trim().is_empty();
                if Button::filled(t!("prompts-hand")).icon(icon::PAPER_PLANE_RIGHT).enabled(offered).show(ui).clicked()
                {
                    self.save(cx, self.draft.clone());
                    self.hands_over = true;
                }
            } else {
                let button = Button::filled(t!("prompts-activate")).icon(icon::CHECK_CIRCLE);
                let button = if dirty { button.tooltip(t!("prompts-save-first")) } else { button };
                let clicked = button.enabled(free && !dirty && found.is_some()).show(ui).clicked();
                if clicked && let Some(found) = found {
                    self.activate(cx, found);
                }
            }
            if dirty && Button::bare(t!("prompts-discard")).show(ui).clicked() {
                self.draft.text.clone_from(&self.draft.base);
                self.job.error = None;
                self.typing.note(ui);
            }
        });
    }
}

/// A banner with two buttons, and what has changed below it. Gives the button that was pressed.
fn choose(ui: &mut Ui, banner: Banner, changes: &str, labels: [String; 2]) -> Option<usize> {
    let pressed = banner.show_with(ui, |ui| labels.map(|label| Button::outlined(label).show(ui).clicked()));
    let height = (ui.available_height() / 3.0).min(220.0);
    ScrollArea::vertical()
        .id_salt("changes")
        .max_height(height)
        .show(ui, |ui| markdown::code(ui, "changes", "diff", changes));
    pressed.iter().position(|&pressed| pressed)
}

/// The lines that were taken out and put in, from the first that differs to the last.
fn difference(old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let marked = [('-', old), ('+', new)].map(|(sign, lines)| {
        lines[start..lines.len() - end].iter().map(|line| format!("{sign} {line}")).collect::<Vec<_>>()
    });
    marked.concat().join("\n")
}
