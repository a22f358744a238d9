//! The Runs page: the list of runs, one run in detail, and the form that starts the harness.

mod charts;
mod files;
mod form;
mod list;
mod replay;
mod report;
mod rewind;
mod step;
mod timeline;
mod view;

use egui::{Context, CursorIcon, Label, Sense, Ui};

use self::form::Form;
use self::list::List;
use self::view::RunView;
use crate::base::{ProjectId, RunId};
use crate::model::files::ChangeState;
use crate::runtime::runs::timeline::Timeline;
use crate::runtime::runs::{Listed, RunState};
use crate::t;
use crate::ui::commands::Command;
use crate::ui::identity::Identity;
use crate::ui::theme::{self, icon};
use crate::ui::widgets::{Answer, Banner, Dialog, MenuItem, State, caption, menu_item, strong};
use crate::ui::{Cx, Intent, Job, Page};

#[derive(Default)]
pub struct Runs {
    list: List,
    shown: Option<RunView>,
    /// The project that was chosen when the run was opened. Choosing another leads back to the list.
    shown_for: Option<ProjectId>,
    form: Form,
    deleting: Option<Listed>,
    /// Reads that run again, since its change may have been decided on while it was shown.
    rereading: Job<Timeline>,
    deletion: Job<()>,
}

/// What the list or a run's view asks of the page.
enum Wish {
    Open(RunId),
    Back,
    Delete(Box<Listed>),
}

impl Runs {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        self.shown.take_if(|_| self.shown_for != cx.nav.project);
        let wish = match &mut self.shown {
            Some(run) => run.show(ui, cx),
            None => self.list.show(ui, cx),
        };
        match wish {
            Some(Wish::Open(run)) => self.open(run, cx),
            Some(Wish::Back) => self.shown = None,
            Some(Wish::Delete(run)) => {
                self.rereading.start(cx.handle.open_run(run.record.id.clone()));
                self.deleting = Some(*run);
                self.deletion = Job::default();
            }
            None => return,
        }
        ui.request_repaint();
    }

    pub fn shows_a_run(&self) -> bool {
        self.shown.is_some()
    }

    fn open(&mut self, run: RunId, cx: &mut Cx<'_>) {
        self.shown = Some(RunView::open(run, cx));
        self.shown_for = cx.nav.project.clone();
        cx.nav.page = Page::Runs;
    }

    /// For the status bar: the runs apart that are at work, since no project shows them.
    pub fn status(&mut self, ui: &mut Ui, cx: &mut Cx<'_>) {
        let at_work = cx.view.projects.values().filter(|view| !view.project.is_listed() && view.state.is_live());
        let runs: Vec<&ProjectId> = at_work.clone().map(|view| &view.project.id).collect();
        let isolated = at_work.filter(|view| view.project.is_isolated()).count();
        let text = || {
            let harness = runs.len() - isolated;
            let mut parts = Vec::new();
            parts.extend((isolated > 0).then(|| t!("isolation-at-work", count = isolated)));
            parts.extend((harness > 0).then(|| t!("harness-at-work", count = harness)));
            caption(parts.join(" · ")).color(theme::tokens(ui).running)
        };
        let Some(label) = (!runs.is_empty()).then(|| Label::new(text()).sense(Sense::click())) else { return };
        if !ui.add(label).on_hover_cursor(CursorIcon::PointingHand).clicked() {
            return;
        }
        if let [only] = runs[..] {
            self.open(RunId::from(&**only), cx);
        } else {
            self.shown = None;
            self.list.everywhere = true;
            cx.nav.page = Page::Runs;
        }
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        if let Some(project) = self.form.show(ctx, cx) {
            self.open(RunId::from(&*project), cx);
        }
        if let Some(run) = self.shown.as_mut().and_then(|shown| shown.dialogs(ctx, cx)) {
            self.open(run, cx);
        }
        self.delete(ctx, cx);
    }

    fn delete(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        if self.deletion.take().is_some() {
            self.deleting = None;
            self.shown = None;
            self.list.refresh();
            cx.ask(Intent::RunDeleted);
        }
        let Some(run) = &mut self.deleting else { return };
        if let Some(fresh) = self.rereading.take() {
            run.record = fresh.run.record;
        }
        let dialog = Dialog::new("delete run", t!("runs-delete-title")).danger(t!("delete"));
        let has_folder = !run.is_stored() || run.record.owner().is_none();
        let answer = dialog.activity(self.deletion.activity()).error(self.deletion.error.as_ref()).show(ctx, |ui| {
            ui.label(strong(run.title()));
            if run.record.change_state() == ChangeState::Open {
                Banner::warning(t!("changes-delete-open")).show(ui);
            }
            ui.label(if has_folder { t!("runs-delete-folder") } else { t!("runs-delete-text") });
        });
        match answer {
            Answer::Confirmed => self.deletion.start_long(cx.handle, |handle| handle.delete_run(run)),
            Answer::Cancelled => self.deleting = None,
            _ => {}
        }
    }

    pub fn on_intent(&mut self, intent: &Intent, cx: &mut Cx<'_>) {
        match intent {
            Intent::ShowRun { project, run } => {
                let owner = cx.view.projects.get(project).and_then(|view| cx.view.projects.get(view.project.owner()));
                if let Some(owner) = owner.filter(|owner| owner.project.is_listed()) {
                    cx.nav.project = Some(owner.project.id.clone());
                }
                self.open(run.clone(), cx);
            }
            Intent::Command(Command::NewHarnessRun) => self.form.open(cx),
            _ => {}
        }
    }
}

/// What a run's menu holds, in the list and in its view.
fn menu_items(ui: &mut Ui, run: &Listed) -> Option<Wish> {
    if menu_item(ui, icon::COPY, t!("runs-copy-id")) {
        ui.copy_text(run.record.id.to_string());
    }
    let delete = MenuItem::new(t!("runs-delete")).icon(icon::TRASH).danger().enabled(!run.is_open());
    delete.show(ui).clicked().then(|| Wish::Delete(Box::new(run.clone())))
}

fn state_of(run: &Listed, cx: &Cx<'_>) -> (State, String) {
    let is_idle = || cx.view.projects.get(&run.record.project).is_some_and(|view| !view.state.is_working());
    let state = match run.run_state {
        RunState::Running if is_idle() => return (State::Queued, t!("shell-waiting")),
        RunState::NotStarted if run.record.is_isolated() => return (State::Queued, t!("backlog-queued")),
        RunState::NotStarted | RunState::Stopped | RunState::Unfinished => State::Idle,
        RunState::Running => State::Running,
        RunState::Paused => State::Paused,
        RunState::NeedsYou => State::NeedsYou,
        RunState::Failed => State::Failed,
        RunState::Finished => State::Done,
    };
    (state, run.run_state.msg().to_string())
}

/// How long the run has worked, up to this moment if it is at work.
fn duration(run: &Listed, cx: &Cx<'_>) -> String {
    let open = cx.view.projects.get(&run.record.project).and_then(|view| view.state.open_run());
    let spent = open.filter(|open| open.id == run.record.id).map_or(run.record.spent, |open| open.spent_at(cx.now));
    crate::i18n::elapsed(spent.millis)
}

/// The colour and initials of the agent at this place in the timeline.
fn identity(ctx: &Context, timeline: &Timeline, agent: usize) -> Identity {
    Identity::of(ctx, &timeline.graph, &timeline.agents[agent].name)
}
