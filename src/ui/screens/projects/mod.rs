//! Choosing and adding projects: the picker in the top bar, and the folders that Codex already knows.

mod settings;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Context, Label, Ui};
use rfd::FileDialog;
use settings::Settings;

use crate::base::ProjectId;
use crate::model::backend::BackendId;
use crate::model::project::WriteScope;
use crate::runtime::{Folder, ProjectView, View};
use crate::t;
use crate::ui::commands::Command;
use crate::ui::theme::{self, GAP, icon};
use crate::ui::widgets::{self, Answer, Banner, Button, Dialog, FilePicker, Pick, Row, Search, State, menu_item};
use crate::ui::{Cx, Intent, Job, Page};

/// How many folders the picker and the first screen offer at once. The search reaches the others.
const OFFERED: usize = 30;

#[derive(Default)]
pub struct Projects {
    search: Search,
    wants_folder: bool,
    folder_picker: FilePicker,
    adding: Option<Adding>,
    settings: Option<Settings>,
    place_picker: FilePicker,
    relocating: Job<()>,
    /// The project that is being given another folder.
    relocated: Option<ProjectId>,
    was_focused: bool,
}

/// A folder on its way to becoming a project.
struct Adding {
    folder: PathBuf,
    /// `Some` while the user is asked where agents may write.
    write: Option<WriteScope>,
    job: Job<Option<ProjectId>>,
    asking_git: Job<bool>,
    is_repository: bool,
}

#[derive(Clone, Copy)]
enum Choice<'a> {
    Known(&'a ProjectView),
    Found(&'a Arc<Folder>),
    /// The search is a full path.
    Typed(&'a Path),
}

impl Choice<'_> {
    fn name_and_path(&self) -> (&str, std::borrow::Cow<'_, str>) {
        match self {
            Choice::Known(known) => (&known.project.name, known.project.folder.to_string_lossy()),
            Choice::Found(folder) => (&folder.name, folder.path.to_string_lossy()),
            Choice::Typed(path) => ("", path.to_string_lossy()),
        }
    }

    fn row(&self, view: &View) -> Row {
        let (name, path) = self.name_and_path();
        let row = Row::new(name).subtitle(&*path);
        match self {
            Choice::Typed(_) => Row::new(t!("projects-add-typed")).subtitle(path).icon(icon::FOLDER_PLUS),
            Choice::Found(_) => row.icon(icon::FOLDER_SIMPLE_PLUS),
            Choice::Known(known) if view.gone.contains(&known.project.id) => {
                row.icon(icon::FOLDER_DASHED).detail(t!("projects-gone-short"))
            }
            Choice::Known(known) if !known.state.inbox_items.is_empty() => {
                row.mark(State::NeedsYou).detail(t!("agents-needs-you"))
            }
            Choice::Known(known) if known.state.is_live() => row.mark(State::Running).detail(t!("projects-running")),
            Choice::Known(known) if known.project.demo => row.icon(icon::FLASK).subtitle(t!("projects-demo")),
            Choice::Known(_) => row.icon(icon::FOLDER),
        }
    }
}

/// Our projects by name, then the other folders that Codex has worked in, the latest first.
fn choices(view: &View) -> Vec<Choice<'_>> {
    let mut known: Vec<&ProjectView> = view.projects.values().filter(|known| known.project.is_listed()).collect();
    known.sort_by_cached_key(|known| (known.project.demo, known.project.name.to_lowercase()));
    let keys: Vec<String> = known.iter().map(|known| known.project.folder_key()).collect();
    let is_new = |folder: &&Arc<Folder>| {
        !keys.iter().any(|key| folder.key.strip_prefix(key).is_some_and(|rest| ["", "/workspace"].contains(&rest)))
    };
    let found = view.listing(BackendId::default()).folders.iter().filter(is_new).map(Choice::Found);
    known.into_iter().map(Choice::Known).chain(found).collect()
}

impl Projects {
    pub fn picker(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let current = cx.project().map_or_else(|| t!("projects-choose"), |known| known.project.name.clone());
        let button = ui.scope(|ui| {
            ui.set_max_width(ui.available_width().min(224.0));
            widgets::title_box(ui, &current)
        });
        widgets::name(&button.inner, &t!("projects-picker"));
        if button.inner.clicked() {
            self.search = Search::default();
            cx.handle.list_chats(BackendId::default(), false);
        }
        widgets::menu(&button.inner, |ui| self.menu(ui, cx));
    }

    fn menu(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.set_width((ui.content_rect().width() - 32.0).min(360.0));
        let field = self.search.field(ui, t!("projects-search"), true);
        ui.add_space(GAP / 2.0);
        if menu_item(ui, icon::FOLDER_PLUS, t!("projects-add")) {
            cx.ask(Intent::Command(Command::AddFolder));
        }
        if cx.project().is_some() && menu_item(ui, icon::GEAR, t!("projects-settings")) {
            cx.ask(Intent::Command(Command::ProjectSettings));
        }
        widgets::divider(ui);
        let all = choices(cx.view);
        let typed = widgets::typed_path(&self.search.query);
        let texts = all.iter().map(|choice| choice.name_and_path()).map(|(name, path)| format!("{name} {path}"));
        let mut hits: Vec<Choice> = self.search.rank(texts).into_iter().map(|place| all[place]).collect();
        hits.splice(..0, typed.as_deref().map(Choice::Typed));
        hits.sort_by_key(|choice| matches!(choice, Choice::Found(_)));
        let own = hits.iter().take_while(|choice| !matches!(choice, Choice::Found(_))).count();
        let more = hits.len().saturating_sub(own + OFFERED);
        hits.truncate(own + OFFERED);
        let mut chosen = self.search.navigate(&field, hits.len());
        for (place, choice) in hits.iter().enumerate() {
            if place == own {
                ui.add_space(GAP / 2.0);
                ui.horizontal(|ui| {
                    ui.add_space(GAP);
                    ui.label(widgets::caption(t!("projects-found")));
                });
            }
            let is_open = matches!(choice, Choice::Known(known) if cx.nav.project.as_ref() == Some(&known.project.id));
            let row = choice.row(cx.view).selected(place == self.search.cursor).show_with(ui, |ui| {
                if is_open {
                    ui.label(widgets::glyph(icon::CHECK).color(theme::tokens(ui).accent));
                }
            });
            if self.search.moved && place == self.search.cursor {
                row.scroll_to_me(None);
            }
            chosen = chosen.or(row.clicked().then_some(place));
        }
        if cx.view.listing(BackendId::default()).reading && cx.view.listing(BackendId::default()).read.is_none() {
            widgets::loading(ui, t!("watching-loading"));
        } else if hits.is_empty() || more > 0 {
            let text = if more > 0 { t!("projects-more", count = more) } else { t!("projects-none") };
            egui::Frame::new().inner_margin(GAP).show(ui, |ui| ui.add(Label::new(widgets::muted(text)).wrap()));
        }
        if let Some(place) = chosen {
            self.choose(cx, hits[place]);
            ui.close();
        }
    }

    /// The folders that Codex has worked in, for the first screen.
    pub fn welcome(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let choices = choices(cx.view);
        let listing = cx.view.listing(BackendId::default());
        if choices.is_empty() {
            if listing.reading {
                widgets::loading(ui, t!("watching-loading"));
            }
            return;
        }
        widgets::section(ui, t!("projects-welcome"));
        widgets::card_frame(ui).inner_margin(4).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            for choice in choices.iter().take(OFFERED) {
                if choice.row(cx.view).show(ui).clicked() {
                    self.choose(cx, *choice);
                }
            }
        });
    }

    /// Says so above the page if the project's folder has gone.
    pub fn banner(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let Some(known) = cx.project().filter(|known| cx.view.gone.contains(&known.project.id)) else { return };
        let banner = Banner::error(t!("projects-gone-text", path = &known.project.folder)).title(t!("projects-gone"));
        banner.show_with(ui, |ui| {
            if Button::outlined(t!("projects-relocate")).show(ui).clicked() {
                self.relocated = Some(known.project.id.clone());
                self.place_picker.open(ui, Pick::Folder, FileDialog::new().set_title(t!("projects-relocate")));
            }
            if Button::outlined(t!("retry")).show(ui).clicked() {
                cx.handle.check_folder(known.project.id.clone());
            }
            if Button::bare(t!("projects-forget")).show(ui).clicked() {
                self.settings = Some(Settings::forgetting(known));
            }
        });
        if let Some(error) = &self.relocating.error {
            widgets::error(ui, error);
        }
    }

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx) {
        match intent {
            Intent::Command(Command::AddFolder) => self.wants_folder = true,
            Intent::Command(Command::ProjectSettings) => self.settings = cx.project().map(Settings::of),
            _ => {}
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx) {
        let focused = ctx.input(|input| input.focused);
        if !std::mem::replace(&mut self.was_focused, focused)
            && focused
            && let Some(project) = cx.nav.project.clone()
        {
            cx.handle.check_folder(project);
        }
        if std::mem::take(&mut self.wants_folder) {
            self.folder_picker.open(ctx, Pick::Folder, FileDialog::new().set_title(t!("projects-add")));
        }
        if let Some(folder) = self.folder_picker.take() {
            self.add(cx, folder);
        }
        if let Some((folder, project)) = self.place_picker.take().zip(self.relocated.clone()) {
            self.relocating.start(cx.handle.relocate_project(project, folder));
        }
        self.relocating.take();
        self.adding.take_if(|adding| !adding.show(ctx, cx));
        self.settings.take_if(|settings| !settings.show(ctx, cx));
    }

    fn choose(&mut self, cx: &mut Cx, choice: Choice) {
        match choice {
            Choice::Known(known) => enter(cx, known.project.id.clone()),
            Choice::Found(folder) => self.add(cx, folder.path.clone()),
            Choice::Typed(path) => self.add(cx, path.to_owned()),
        }
    }

    fn add(&mut self, cx: &Cx, folder: PathBuf) {
        let mut job = Job::default();
        job.start(cx.handle.open_project(folder.clone(), None));
        self.adding = Some(Adding { folder, write: None, job, asking_git: Job::default(), is_repository: false });
    }
}

fn enter(cx: &mut Cx, project: ProjectId) {
    if cx.nav.project.as_ref() != Some(&project) {
        cx.nav.agent = None;
    }
    // The templates are the way into a project that has no team yet.
    if cx.view.projects.get(&project).is_none_or(|known| known.project.workflow.agents.is_empty()) {
        cx.nav.page = Page::Workflow;
    } else if matches!(cx.nav.page, Page::Tasks | Page::Settings) {
        cx.nav.page = Page::Chat;
    }
    cx.handle.check_folder(project.clone());
    cx.nav.project = Some(project);
}

impl Adding {
    /// Whether it is still under way.
    fn show(&mut self, ctx: &Context, cx: &mut Cx) -> bool {
        match self.job.take() {
            Some(Some(project)) => {
                enter(cx, project);
                ctx.request_repaint();
                return false;
            }
            Some(None) => self.asking_git.start(cx.handle.holds_tracked_files(self.folder.clone())),
            None => {}
        }
        // Whoever adds a repository wants its code worked on, and has its history. Other files are kept out of reach.
        if let Some(is_repository) = self.asking_git.take() {
            self.is_repository = is_repository;
            self.write = Some(if is_repository { WriteScope::Project } else { WriteScope::Workspace });
        }
        let Some(write) = &mut self.write else {
            let error = self.job.error.as_ref().or(self.asking_git.error.as_ref());
            let failed = Dialog::new("add failed", t!("projects-add-failed")).error(error);
            return self.job.is_busy() || self.asking_git.is_busy() || failed.show(ctx, |_| {}) == Answer::Open;
        };
        let dialog = Dialog::new("add folder", t!("projects-scope")).width(500.0).confirm(t!("projects-add-action"));
        let answer = dialog.busy(self.job.is_busy()).error(self.job.error.as_ref()).show(ctx, |ui| {
            ui.add(Label::new(t!("projects-holds-files", path = &self.folder)).wrap());
            settings::write_scope(ui, write);
            if self.is_repository && *write == WriteScope::Project {
                Banner::info(t!("projects-repository")).show(ui);
            }
        });
        if answer == Answer::Confirmed {
            self.job.start(cx.handle.open_project(self.folder.clone(), Some(*write)));
        }
        answer != Answer::Cancelled
    }
}
