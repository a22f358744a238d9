//! A template's check command while the user approves it: the project's own if one is found, or what they type.

use std::path::PathBuf;

use egui::Ui;

use super::editor::Editor;
use crate::base::Lang;
use crate::t;
use crate::ui::Job;
use crate::ui::widgets::{Field, Input};
use crate::workflow::templates::{System, Template, TestCommand};
use crate::workflow::{Kind, Workflow};

pub struct TemplateCheck {
    template: &'static Template,
    lang: Lang,
    /// Where the agents work.
    folder: PathBuf,
    search: Job<Option<TestCommand>>,
    found: Option<TestCommand>,
    command: String,
    /// The command has changed since it was last put into the workflow.
    is_changed: bool,
}

impl TemplateCheck {
    pub fn new(template: &'static Template, editor: &Editor) -> Self {
        let mut search = Job::default();
        search.start(editor.handle.test_command(&editor.project));
        Self {
            template,
            lang: editor.project.lang,
            folder: editor.project.work_folder(),
            search,
            found: None,
            command: String::new(),
            is_changed: false,
        }
    }

    /// Whether there is a command to approve.
    pub fn is_known(&self) -> bool {
        !self.command.trim().is_empty()
    }

    pub fn show(&mut self, ui: &mut Ui) {
        if let Some(found) = self.search.take() {
            let command = found.as_ref().map_or(System::THIS.script_command(), |found| &found.command);
            command.clone_into(&mut self.command);
            self.found = found;
            self.is_changed = true;
        }
        let help = match &self.found {
            Some(found) if found.command == self.command => {
                t!("template-check-found", sources = found.sources.join(", "))
            }
            None if self.command == System::THIS.script_command() => {
                t!("template-check-script", folder = &self.folder, script = System::THIS.script())
            }
            _ => t!("canvas-command-help"),
        };
        let field = Field::new(t!("canvas-command")).help(help);
        self.is_changed |= self.search.field(ui, field, Input::lines(&mut self.command, 1).code()).changed();
    }

    /// Puts the command into the workflow's Check, and into the prompts that name it.
    pub fn fill_in(&mut self, workflow: &mut Workflow) {
        if !std::mem::take(&mut self.is_changed) {
            return;
        }
        let filled = self.template.with_check(self.lang, &self.command);
        workflow.agents = filled.agents;
        for (node, filled) in workflow.nodes.iter_mut().zip(filled.nodes) {
            if matches!(filled.kind, Kind::Check { .. }) {
                node.kind = filled.kind;
            }
        }
    }
}
