//! The dialog that lists earlier versions of the workflow, and brings one back.

use std::sync::Arc;

use egui::{Context, ScrollArea, Ui};

use super::Preview;
use super::editor::Editor;
use crate::runtime::Version;
use crate::ui::Job;
use crate::ui::widgets::{Answer, Dialog, Row, caption, dotted, muted, placeholder_rows};
use crate::workflow::Workflow;
use crate::workflow::graph::Graph;
use crate::{i18n, t};

const VISIBLE_ROWS: f32 = 4.5;

#[derive(Default)]
pub struct Versions {
    listing: Job<Vec<Version>>,
    list: Vec<Version>,
    chosen: usize,
    reading: Job<Workflow>,
    /// The chosen version, once it has been read.
    graph: Option<Arc<Graph>>,
    preview: Preview,
    restoring: Job<()>,
}

impl Versions {
    pub fn open(editor: &Editor) -> Self {
        let mut versions = Self::default();
        versions.listing.start(editor.handle.versions(editor.project.id.clone(), editor.graph.id.clone()));
        versions
    }

    /// Gives [`Answer::Confirmed`] once a version has been restored.
    pub fn show(&mut self, ctx: &Context, editor: &Editor) -> Answer {
        if self.restoring.take().is_some() {
            return Answer::Confirmed;
        }
        if let Some(list) = self.listing.take() {
            self.list = list;
            self.choose(0, editor);
        }
        if let Some(workflow) = self.reading.take() {
            self.graph = Some(Arc::new(Graph::new(workflow)));
        }
        let error =
            [&self.restoring.error, &self.reading.error, &self.listing.error].into_iter().find_map(Clone::clone);
        let mut dialog = Dialog::new("versions", t!("versions-title")).error(error.as_ref());
        if !self.list.is_empty() {
            let is_read = self.graph.is_some() && !self.reading.is_busy();
            dialog =
                dialog.width(680.0).confirm(t!("versions-restore")).enabled(is_read).busy(self.restoring.is_busy());
        }
        match dialog.show(ctx, |ui| self.body(ui, editor)) {
            Answer::Confirmed => {
                let version = self.list[self.chosen].clone();
                self.restoring.start(editor.handle.restore_version(editor.project.id.clone(), version));
                Answer::Open
            }
            answer => answer,
        }
    }

    fn choose(&mut self, place: usize, editor: &Editor) {
        if let Some(version) = self.list.get(place) {
            self.chosen = place;
            self.reading.start(editor.handle.read_version(editor.project.id.clone(), version.clone()));
        }
    }

    fn body(&mut self, ui: &mut Ui, editor: &Editor) {
        if self.listing.is_busy() {
            placeholder_rows(ui, 2);
            return;
        }
        if self.list.is_empty() {
            ui.label(muted(t!("versions-none")));
            return;
        }
        if let Some(place) = self.rows(ui) {
            self.choose(place, editor);
        }
        if let Some(graph) = &self.graph {
            self.preview.show_in_dialog(ui, graph);
            let changed = graph.agents.iter().filter(|then| {
                editor.graph.agent(&then.id).is_some_and(|now| now.prompt != then.prompt || now.role != then.role)
            });
            let names: Vec<&str> = changed.map(|agent| agent.name.as_str()).collect();
            if !names.is_empty() {
                ui.label(t!("versions-prompts", names = names.join(", ")));
            }
        }
        ui.label(caption(t!("versions-help")));
    }

    /// Gives the row that was clicked.
    fn rows(&self, ui: &mut Ui) -> Option<usize> {
        let mut clicked = None;
        let height = Row::height(ui, false) * VISIBLE_ROWS;
        ScrollArea::vertical().id_salt("versions").max_height(height).min_scrolled_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for (place, version) in self.list.iter().enumerate() {
                let nodes = t!("versions-nodes", count = version.nodes);
                let facts = dotted(&[&version.name, &nodes, &i18n::date_time(version.at)]);
                let row = Row::new(version.before.msg().to_string()).detail(facts);
                if row.selected(place == self.chosen).show(ui).clicked() {
                    clicked = Some(place);
                }
            }
        });
        clicked
    }
}
