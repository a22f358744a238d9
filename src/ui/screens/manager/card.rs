//! The card in the manager's chat on which a plan is reviewed and applied.

use std::sync::{Arc, OnceLock};

use egui::{Align, Align2, Color32, Context, Label, Layout, RichText, ScrollArea, Sense, Ui, UiBuilder};
use egui::{WidgetInfo, WidgetType, vec2};

use super::editor::Editor;
use super::request::is_planning;
use crate::base::{Msg, ProjectId};
use crate::model::project::Project;
use crate::runtime::ProjectView;
use crate::runtime::manager::{PlanTarget, Review, Step};
use crate::t;
use crate::ui::identity::Identity;
use crate::ui::screens::canvas::{Mark, Marks, Preview};
use crate::ui::theme::{self, GAP, LINE, Tokens, icon};
use crate::ui::widgets::{
    self, Answer, Button, Dialog, Row, State, caption, error, fold, glyph, icon_button, muted, sides, state_label,
    strong,
};
use crate::ui::{Cx, Intent, Job, Page};
use crate::workflow::plan::{Change, Proposal, Sign};
use crate::workflow::{Agent, Kind, Workflow};

/// The height from which the graph and the changes are shown together.
const ROOM_FOR_BOTH: f32 = 240.0;

#[derive(Default)]
pub struct Card {
    /// It is worked out once for each state of the project.
    review: Option<(Arc<Project>, Verdict)>,
    preview: Preview,
    folded: bool,
    /// The changes are shown in the place of the graph.
    lists: bool,
    open: Option<Open>,
    applying: Job<()>,
    /// The project that `applying` is about, and the steps that have begun there.
    progress: Option<(ProjectId, Arc<Begun>)>,
}

/// What the plan would do, or why it cannot be applied.
type Verdict = Arc<Result<Review, Msg>>;

type Begun = [OnceLock<()>; Step::ALL.len()];

/// The dialog that is open.
enum Open {
    Commands(ProjectId, Verdict),
    Discard(ProjectId),
    Editor(Box<Editor>),
    Large(Verdict, Box<Preview>),
    Ready,
}

fn look(sign: Sign, tokens: &Tokens) -> (&'static str, Color32, String) {
    match sign {
        Sign::Added => (icon::PLUS, tokens.green, t!("plan-added")),
        Sign::Changed => (icon::PENCIL_SIMPLE, tokens.amber, t!("plan-changed")),
        Sign::Removed => (icon::MINUS, tokens.red, t!("plan-removed")),
    }
}

/// The team as it would be, with what is new or changed outlined.
pub(super) fn graph(ui: &mut Ui, preview: &mut Preview, review: &Review) {
    let tokens = theme::tokens(ui);
    let mut marks = Marks::default();
    for change in &review.changes {
        let (_, colour, word) = look(change.sign, &tokens);
        for node in change.nodes.iter().filter_map(|node| review.graph.node(node)) {
            let text = matches!(node.kind, Kind::Agent { .. }).then(|| word.clone());
            marks.nodes.insert(node.id.clone(), Mark { outline: Some(colour), text, ..Mark::default() });
        }
    }
    preview.show(ui, &review.graph, &marks);
}

/// What goes, then who is in the team, then what comes.
fn changes(ui: &mut Ui, review: &Review) {
    let (removals, others): (Vec<&Change>, Vec<&Change>) =
        review.changes.iter().partition(|change| change.sign == Sign::Removed);
    if review.changes.is_empty() {
        ui.label(muted(t!("plan-changes", count = 0)));
    }
    ui.spacing_mut().item_spacing = vec2(GAP / 2.0, 2.0);
    ScrollArea::vertical().id_salt("changes").auto_shrink(false).min_scrolled_height(0.0).show(ui, |ui| {
        two_columns(ui, "removals", &removals, |ui, place, change| line(ui, place, change));
        two_columns(ui, "roster", &review.graph.agents, |ui, _, agent| member(ui, &review.graph, agent));
        two_columns(ui, "others", &others, |ui, place, change| line(ui, place, change));
    });
}

fn two_columns<T>(ui: &mut Ui, id: &str, items: &[T], draw: impl Fn(&mut Ui, usize, &T)) {
    if items.is_empty() {
        return;
    }
    ui.push_id(id, |ui| {
        ui.columns(2, |columns| {
            for (place, item) in items.iter().enumerate() {
                let column = &mut columns[usize::from(place >= items.len().div_ceil(2))];
                let row = vec2(column.available_width() - GAP, 0.0);
                column.allocate_ui_with_layout(row, Layout::left_to_right(Align::Min), |ui| draw(ui, place, item));
            }
        });
    });
    ui.add_space(GAP);
}

fn member(ui: &mut Ui, team: &Workflow, agent: &Agent) {
    let mut row = Row::new(&agent.name).agent(Identity::of(ui, team, &agent.name)).sense(Sense::hover());
    if let Some(role) = &agent.role {
        row = row.subtitle(role);
    }
    row.show(ui);
}

fn line(ui: &mut Ui, place: usize, change: &Change) {
    let (symbol, colour, word) = look(change.sign, &theme::tokens(ui));
    let (rect, sign) = ui.allocate_exact_size(vec2(theme::ICON, LINE), Sense::hover());
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, symbol, theme::icons(13.0), colour);
    sign.widget_info(|| WidgetInfo::labeled(WidgetType::Label, true, &word));
    sign.on_hover_text(word);
    ui.vertical(|ui| {
        if change.detail.is_empty() {
            ui.add_space(2.0);
            ui.add(Label::new(muted(change.what.to_string())).wrap());
        } else {
            fold(ui, place, change.what.to_string(), |ui| ui.add(Label::new(&change.detail).wrap().selectable(true)));
        }
    });
}

fn steps(ui: &mut Ui, begun: &Begun) {
    let current = begun.iter().rposition(|step| step.get().is_some()).unwrap_or(0);
    for (place, step) in Step::ALL.into_iter().enumerate() {
        let state = match place.cmp(&current) {
            std::cmp::Ordering::Less => State::Done,
            std::cmp::Ordering::Equal => State::Running,
            std::cmp::Ordering::Greater => State::Idle,
        };
        state_label(ui, state, step.msg().to_string());
    }
}

impl Card {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, page: f32) {
        let Some(known) = cx.project() else { return };
        let project = &known.project;
        // A plan whose author has left shows in every chat, or it could never be discarded.
        let is_here = |plan: &&Proposal| {
            cx.nav.agent.as_ref() == Some(&plan.manager) || project.workflow.agent(&plan.manager).is_none()
        };
        let Some(proposal) = project.proposal.as_ref().filter(is_here) else { return };
        let progress = self.progress.clone().filter(|(id, _)| *id == project.id);
        let failure = if progress.is_some() { self.applying.error.clone() } else { None };
        let begun = if self.applying.is_busy() { progress.map(|(_, begun)| begun) } else { None };
        self.review.take_if(|(seen, _)| seen.id != project.id || (begun.is_none() && !Arc::ptr_eq(seen, project)));
        let review = self.review.get_or_insert_with(|| (project.clone(), Arc::new(Review::of(project)))).1.clone();
        let (state, word) = match (&begun, &*review) {
            (Some(_), _) => (State::Running, t!("plan-state-applying")),
            (_, Err(_)) => (State::Failed, t!("plan-state-refused")),
            _ if proposal.begun => (State::Paused, t!("plan-state-halted")),
            _ => (State::NeedsYou, t!("plan-state-waiting")),
        };
        let height = (page * 0.6 - 130.0).clamp(110.0, 400.0);
        widgets::card(ui, |ui| {
            self.header(ui, state, word, Some(&review).filter(|review| review.is_ok() && begun.is_none()), height);
            if self.folded {
                return;
            }
            match (&begun, &*review) {
                (Some(begun), _) => return steps(ui, begun),
                (_, Ok(review)) => self.body(ui, review, height),
                (_, Err(refusal)) => drop(error(ui, refusal)),
            }
            match failure {
                Some(failure) => drop(error(ui, &failure)),
                None if proposal.begun => drop(ui.add(Label::new(muted(t!("plan-halted-text"))).wrap())),
                None => {}
            }
            self.buttons(ui, cx, known, proposal, &review);
        });
    }

    /// `shown` is the plan that the body shows, in that height.
    fn header(&mut self, ui: &mut Ui, state: State, word: String, shown: Option<&Verdict>, height: f32) {
        let title = |ui: &mut Ui| {
            ui.label(glyph(icon::TREE_STRUCTURE).color(theme::tokens(ui).accent));
            ui.label(strong(t!("plan-title")));
            state_label(ui, state, word);
        };
        sides(ui, title, |ui| {
            let (caret, name) =
                if self.folded { (icon::CARET_UP, t!("plan-show")) } else { (icon::CARET_DOWN, t!("plan-hide")) };
            self.folded ^= icon_button(ui, caret, name).clicked();
            let Some(shown) = shown else { return };
            if self.folded {
                return;
            }
            if icon_button(ui, icon::ARROWS_OUT_SIMPLE, t!("plan-enlarge")).clicked() {
                self.open = Some(Open::Large(shown.clone(), Box::default()));
            }
            if height < ROOM_FOR_BOTH
                && let Ok(review) = &**shown
            {
                let list = Button::bare(t!("plan-changes", count = review.changes.len())).icon(icon::LIST_BULLETS);
                self.lists ^= list.selected(self.lists).show(ui).clicked();
            }
        });
    }

    fn body(&mut self, ui: &mut Ui, review: &Review, height: f32) {
        let (_, whole) = ui.allocate_space(vec2(ui.available_width(), height));
        let child = |ui: &mut Ui, name: &str, rect| ui.new_child(UiBuilder::new().id_salt(name).max_rect(rect));
        let (top, bottom) = whole.split_top_bottom_at_fraction(0.55);
        let (picture, list) = match (height >= ROOM_FOR_BOTH, self.lists) {
            (true, _) => (Some(top), Some(bottom.with_min_y(bottom.top() + GAP))),
            (false, true) => (None, Some(whole)),
            (false, false) => (Some(whole), None),
        };
        if let Some(rect) = picture {
            graph(&mut child(ui, "graph", rect), &mut self.preview, review);
        }
        if let Some(rect) = list {
            changes(&mut child(ui, "changes", rect), review);
        }
    }

    fn buttons(&mut self, ui: &mut Ui, cx: &mut Cx<'_>, known: &ProjectView, proposal: &Proposal, review: &Verdict) {
        let id = &known.project.id;
        let is_stopped = known.state.open_run().is_none();
        ui.horizontal_wrapped(|ui| {
            if let Ok(shown) = &**review {
                let label = if proposal.begun { t!("plan-complete") } else { t!("plan-apply") };
                let apply = Button::filled(label).icon(icon::CHECK);
                if apply.enabled(is_stopped && !self.applying.is_busy()).show(ui).clicked() {
                    if shown.commands.is_empty() {
                        self.apply(ui, cx, id.clone(), shown)
                    } else {
                        self.open = Some(Open::Commands(id.clone(), review.clone()))
                    }
                }
            }
            if let Ok(plan) = &proposal.plan
                && Button::outlined(t!("plan-edit")).icon(icon::PENCIL_SIMPLE).show(ui).clicked()
            {
                self.open = Some(Open::Editor(Box::new(Editor::new(known.project.clone(), plan.clone()))));
            }
            let may_plan = cx.agent().is_some_and(|agent| agent.manager && agent.plans) && !is_planning(known);
            if Button::bare(t!("plan-again")).enabled(may_plan).show(ui).clicked() {
                cx.ask(Intent::PlanTeam { at_once: false });
            }
            if Button::bare(t!("plan-discard")).show(ui).clicked() {
                self.open = Some(Open::Discard(id.clone()));
            }
            let has_choice = !known.project.workflow.nodes.is_empty() || proposal.target.is_some();
            if has_choice && proposal.plan.is_ok() && !proposal.begun {
                let mut is_new = proposal.target.is_some();
                if widgets::switch(ui, &mut is_new, t!("workflows-plan-as-new")).changed() {
                    cx.handle.aim_plan(id.clone(), if is_new { PlanTarget::New } else { PlanTarget::Selected });
                }
            }
            if !is_stopped && review.is_ok() {
                ui.label(caption(t!("plan-stop-first")));
            }
        });
    }

    fn apply(&mut self, ctx: &Context, cx: &Cx<'_>, project: ProjectId, review: &Review) {
        let begun = Arc::new(Begun::default());
        let ctx = ctx.clone();
        self.progress = Some((project.clone(), begun.clone()));
        self.applying.start(cx.handle.apply_plan(project, review.changes.clone(), move |step| {
            begun[step as usize].get_or_init(|| ());
            ctx.request_repaint();
        }));
    }

    pub fn dialogs(&mut self, ctx: &Context, cx: &mut Cx<'_>) {
        if self.applying.take().is_some() {
            self.open.get_or_insert(Open::Ready);
            cx.ask(Intent::PlanApplied);
        }
        let Some(mut open) = self.open.take() else { return };
        let answer = match &mut open {
            Open::Commands(_, review) => commands(ctx, review.iter().flat_map(|review| &review.commands)),
            Open::Discard(_) => {
                widgets::confirm(ctx, t!("plan-discard-title"), t!("plan-discard-text"), t!("plan-discard"))
            }
            Open::Editor(editor) => editor.show(ctx, cx),
            Open::Large(review, preview) => Dialog::new("plan graph", t!("plan-title")).width(1400.0).show(ctx, |ui| {
                let size = vec2(ui.available_width(), (ctx.content_rect().height() - 180.0).min(720.0));
                ui.allocate_ui(size, |ui| review.iter().for_each(|review| graph(ui, preview, review)));
            }),
            Open::Ready => Dialog::new("team ready", t!("plan-ready-title"))
                .alternative(t!("plan-ready-workflow"))
                .show(ctx, |ui| {
                    ui.label(match cx.project().and_then(|known| known.project.workflow.task()) {
                        Some(task) => t!("plan-ready-task", task = crate::base::text::excerpt(task, 200)),
                        None => t!("plan-ready-text"),
                    });
                }),
        };
        match (answer, open) {
            (Answer::Open, open) => self.open = Some(open),
            (Answer::Confirmed, Open::Commands(project, review)) => {
                review.iter().for_each(|review| self.apply(ctx, cx, project.clone(), review));
            }
            (Answer::Confirmed, Open::Discard(project)) => {
                self.progress = None;
                cx.handle.discard_plan(project);
            }
            (Answer::Confirmed, Open::Editor(_)) => self.progress = None,
            (Answer::Alternative, Open::Ready) => cx.nav.page = Page::Workflow,
            _ => {}
        }
    }
}

/// Enter does not answer it, so that no command is allowed unseen.
fn commands<'a>(ctx: &Context, commands: impl Iterator<Item = &'a String>) -> Answer {
    Dialog::new("plan commands", t!("plan-commands-title")).width(560.0).danger(t!("plan-commands-allow")).show(
        ctx,
        |ui| {
            ui.label(t!("plan-commands-text"));
            for command in commands {
                widgets::card(ui, |ui| {
                    ui.add(Label::new(RichText::new(command).font(theme::code())).wrap().selectable(true))
                });
            }
        },
    )
}
