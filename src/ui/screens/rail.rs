//! The rail's list of agents: their states, their order, and what can be done with each.

use egui::{DragAndDrop, Id, LayerId, Order, Rect, ScrollArea, Sense, Stroke, StrokeKind, Ui, vec2};

use super::agents::AgentIntent;
use super::agents::existing::ExistingChats;
use super::canvas::Act;
use crate::base::AgentId;
use crate::engine::state::AgentState;
use crate::runtime::ProjectView;
use crate::ui::commands::Command;
use crate::ui::identity::Identity;
use crate::ui::theme::{self, GAP, RADIUS, icon};
use crate::ui::widgets::{self, Button, Empty, MenuItem, Row, State, menu_item};
use crate::ui::{Cx, Intent, Page};
use crate::workflow::Agent;
use crate::{i18n, t};

#[derive(Default)]
pub struct Rail {
    /// The agent whose menu is open, which keeps its buttons while the pointer is away.
    menu: Option<AgentId>,
    existing: ExistingChats,
}

/// The agent's mark and its state in words. While it works, the words hold the time and the window ticks.
pub fn agent_state(ui: &Ui, cx: &Cx, known: &ProjectView, agent: &Agent) -> (State, String) {
    match cx.view.agent_state(known, &agent.id) {
        AgentState::Waiting if known.project.planner().is_some_and(|manager| manager.id == agent.id) => {
            (State::NeedsYou, t!("agents-needs-you"))
        }
        AgentState::Waiting => (State::Idle, t!("agents-waiting")),
        AgentState::Queued { count } => (State::Queued, t!("agents-queued", count = count)),
        AgentState::Working { since } => {
            let millis = (cx.now - since).max(0);
            ui.request_repaint_after_secs((1000 - millis % 1000) as f32 / 1000.0);
            (State::Running, t!("agents-working", time = i18n::elapsed(millis)))
        }
        AgentState::Forwarded => (State::Done, t!("agents-forwarded")),
        AgentState::NeedsYou => (State::NeedsYou, t!("agents-needs-you")),
        AgentState::Error(_) => (State::Failed, t!("agents-error")),
    }
}

/// Like [`agent_state`], but an agent that rests in the project's folder may be at work in an isolated run.
pub fn agent_state_anywhere(ui: &Ui, cx: &Cx, known: &ProjectView, agent: &Agent) -> (State, String) {
    state_or_in_copy(ui, cx, known, agent, t!("agents-working-in-copy"))
}

/// The same, in words that fit a card on the canvas.
pub fn agent_state_on_card(ui: &Ui, cx: &Cx, known: &ProjectView, agent: &Agent) -> (State, String) {
    state_or_in_copy(ui, cx, known, agent, t!("agents-in-copy"))
}

fn state_or_in_copy(ui: &Ui, cx: &Cx, known: &ProjectView, agent: &Agent, in_copy: String) -> (State, String) {
    let (state, words) = agent_state(ui, cx, known, agent);
    if matches!(state, State::Idle | State::Done) && cx.view.copy_worked_in(&known.project.id, &agent.id).is_some() {
        return (State::Running, in_copy);
    }
    (state, words)
}

impl Rail {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if let Some(known) = cx.project() {
            egui::Frame::new().inner_margin(vec2(GAP, 0.0)).show(ui, |ui| self.list(ui, cx, known));
        }
    }

    fn list(&mut self, ui: &mut Ui, cx: &mut Cx, known: &ProjectView) {
        ui.spacing_mut().item_spacing.y = 2.0;
        let is_slim = Row::is_slim(ui.available_width());
        let mut buttons = |ui: &mut Ui| {
            let permission = known.may_add_agents();
            let button = |icon, name: String| {
                let tooltip = permission.as_ref().map_or_else(ToString::to_string, |()| name.clone());
                Button::icon_only(icon, name).tooltip(tooltip).enabled(permission.is_ok())
            };
            if button(icon::PLUS, t!("agents-new")).keys(Command::NewAgent.spec().keys).show(ui).clicked() {
                cx.ask(Intent::Command(Command::NewAgent));
            }
            if !is_slim && button(icon::LINK, t!("agents-adopt")).show(ui).clicked() {
                cx.ask(Intent::Command(Command::AdoptChat));
            }
        };
        if is_slim {
            ui.add_space(GAP / 2.0);
            ui.vertical_centered(&mut buttons);
        } else {
            widgets::pane_header(ui, t!("agents-title"), &mut buttons);
        }
        let (hidden, shown): (Vec<&Agent>, Vec<&Agent>) =
            known.project.workflow.agents.iter().partition(|agent| agent.hidden);
        let open = self.menu.take();
        ScrollArea::vertical().id_salt("agents").auto_shrink(false).show(ui, |ui| {
            if is_slim {
                return self.rows(ui, cx, known, &shown, open.as_ref());
            }
            self.existing.show(ui, cx, known);
            if shown.is_empty() && hidden.is_empty() {
                return first_agent(ui, cx, known);
            }
            self.rows(ui, cx, known, &shown, open.as_ref());
            if !hidden.is_empty() {
                ui.add_space(GAP / 2.0);
                let title = t!("agents-hidden", count = hidden.len());
                widgets::fold(ui, "hidden", title, |ui| self.rows(ui, cx, known, &hidden, open.as_ref()));
            }
        });
        paint_dragged(ui, known);
    }

    fn rows(&mut self, ui: &mut Ui, cx: &mut Cx, known: &ProjectView, agents: &[&Agent], open: Option<&AgentId>) {
        for (place, &agent) in agents.iter().enumerate() {
            let neighbours = [place.checked_sub(1), Some(place + 1)].map(|place| Some(&agents.get(place?)?.id));
            ui.push_id(&agent.id, |ui| self.row(ui, cx, known, agent, neighbours, open == Some(&agent.id)));
        }
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        cx: &mut Cx,
        known: &ProjectView,
        agent: &Agent,
        neighbours: [Option<&AgentId>; 2],
        menu_open: bool,
    ) {
        let tokens = theme::tokens(ui);
        let (state, word) = agent_state_anywhere(ui, cx, known, agent);
        let has_page = matches!(cx.nav.page, Page::Chat | Page::Workflow | Page::Prompts | Page::Setup);
        let selected = has_page && cx.nav.agent.as_ref() == Some(&agent.id);
        let place = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), Row::height(ui, !tokens.compact)));
        let hovered = ui.rect_contains_pointer(place) && !DragAndDrop::has_any_payload(ui);
        let held =
            cx.view.prompt_files(&known.project.id, &agent.id).is_some_and(|prompt_files| prompt_files.mark.held);
        let identity = Identity::of(ui, &known.project.workflow, &agent.name);
        let row = Row::new(&agent.name)
            .agent(identity)
            .selected(selected)
            .dimmed(agent.hidden)
            .sense(Sense::click_and_drag());
        let row = match (tokens.compact, agent.manager) {
            (true, _) if state == State::Idle || hovered => row,
            (true, _) => row.detail(&word),
            (false, true) => row.subtitle(t!("agents-manager-state", state = &word)),
            (false, false) => row.subtitle(&word),
        };
        let is_slim = Row::is_slim(place.width());
        let response = row.show_with(ui, |ui| {
            if is_slim {
                return;
            }
            ui.spacing_mut().item_spacing.x = 0.0;
            if state != State::Idle {
                let (_, mark) = ui.allocate_space(vec2(theme::ICON + GAP / 2.0, theme::ICON));
                widgets::paint_mark(ui, mark.center(), state);
            }
            if hovered || selected || menu_open {
                let name = t!("agents-actions", name = &agent.name);
                let shown = widgets::more_menu(ui, name, |ui| menu(ui, cx, known, agent, neighbours));
                self.menu = self.menu.take().or(shown.map(|()| agent.id.clone()));
            }
            let board = Button::icon_only(icon::FLOW_ARROW, t!("agents-board")).tooltip(t!("term-board"));
            if hovered && board.show(ui).clicked() {
                open(cx, agent, Page::Workflow);
            }
            let prompts = if held {
                Button::icon_only(icon::WARNING, t!("prompts-held-title")).colour(tokens.needs_you)
            } else {
                Button::icon_only(icon::FILE_TEXT, t!("agents-prompts"))
            };
            if (hovered || held) && prompts.show(ui).clicked() {
                go(cx, agent, Page::Prompts);
            }
        });
        if is_slim && state != State::Idle {
            let corner = response.rect.center() + vec2(13.0, 10.0);
            ui.painter().circle_filled(corner, 8.0, tokens.panel);
            widgets::paint_mark(ui, corner, state);
        }
        ui.accesskit_node_builder(response.id, |node| node.set_description(word));
        widgets::context_menu(&response, |ui| menu(ui, cx, known, agent, neighbours));
        if response.clicked() {
            go(cx, agent, if has_page { cx.nav.page } else { Page::Chat });
        }
        if let Some(dropped) = widgets::reorder(ui, &response, &agent.id) {
            let moved = AgentId::clone(&dropped.key);
            cx.handle.move_agent(known.project.id.clone(), moved, agent.id.clone(), dropped.is_below);
        }
    }
}

fn go(cx: &mut Cx, agent: &Agent, page: Page) {
    cx.nav.agent = Some(agent.id.clone());
    cx.nav.page = page;
    // This also takes away a pane that covers the page.
    cx.ask(Intent::Command(Command::Go(page)));
}

/// Like `go`, but the workflow opens at the agent's board.
fn open(cx: &mut Cx, agent: &Agent, page: Page) {
    go(cx, agent, page);
    if page == Page::Workflow {
        cx.ask(Intent::Command(Command::Canvas(Act::Board)));
    }
}

fn first_agent(ui: &mut Ui, cx: &mut Cx, known: &ProjectView) {
    let may_add = known.may_add_agents().is_ok();
    ui.spacing_mut().item_spacing.y = GAP;
    Empty::new(icon::USERS_THREE, t!("agents-first")).text(t!("agents-first-text")).show_with(ui, |ui| {
        if Button::outlined(t!("agents-create-one")).icon(icon::PLUS).enabled(may_add).show(ui).clicked() {
            cx.ask(Intent::Command(Command::NewAgent));
        }
    });
}

fn menu(ui: &mut Ui, cx: &mut Cx, known: &ProjectView, agent: &Agent, neighbours: [Option<&AgentId>; 2]) {
    let project = &known.project.id;
    let id = &agent.id;
    let pages = [
        (icon::FILE_TEXT, t!("agents-prompts"), Page::Prompts),
        (icon::FLOW_ARROW, t!("agents-board"), Page::Workflow),
        (icon::SLIDERS_HORIZONTAL, t!("agents-setup"), Page::Setup),
    ];
    for (icon, label, page) in pages {
        if menu_item(ui, icon, label) {
            open(cx, agent, page);
        }
    }
    widgets::divider(ui);
    if menu_item(ui, icon::PENCIL_SIMPLE, t!("agents-rename")) {
        cx.ask(Intent::Agent(id.clone(), AgentIntent::Rename));
    }
    let moves = [(icon::ARROW_UP, t!("agents-move-up"), false), (icon::ARROW_DOWN, t!("agents-move-down"), true)];
    for ((icon, label, after), beside) in moves.into_iter().zip(neighbours) {
        let chosen = MenuItem::new(label).icon(icon).enabled(beside.is_some()).show(ui).clicked();
        if let Some(beside) = beside
            && chosen
        {
            cx.handle.move_agent(project.clone(), id.clone(), beside.clone(), after);
        }
    }
    let hide = !agent.hidden;
    let (eye, label) = if hide { (icon::EYE_SLASH, t!("agents-hide")) } else { (icon::EYE, t!("agents-show")) };
    if menu_item(ui, eye, label) {
        cx.handle.update_agent(project.clone(), id.clone(), move |agent| agent.hidden = hide);
    }
    widgets::divider(ui);
    if menu_item(ui, icon::SIGN_OUT, t!("agents-remove")) {
        cx.ask(Intent::Agent(id.clone(), AgentIntent::Remove { archive: false }));
    }
    if MenuItem::new(t!("agents-delete")).icon(icon::TRASH).danger().show(ui).clicked() {
        cx.ask(Intent::Agent(id.clone(), AgentIntent::Remove { archive: true }));
    }
}

/// The dragged agent's name follows the pointer.
fn paint_dragged(ui: &Ui, known: &ProjectView) {
    let agent = DragAndDrop::payload::<AgentId>(ui).and_then(|id| known.project.workflow.agent(&id));
    let (Some(agent), Some(pointer)) = (agent, ui.pointer_latest_pos()) else { return };
    let tokens = theme::tokens(ui);
    let name = widgets::elided(ui, &agent.name, theme::strong(), tokens.text, 180.0);
    let card = Rect::from_min_size(pointer + vec2(12.0, 8.0), name.size() + vec2(2.0 * GAP, GAP));
    let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::new("dragged agent")));
    painter.rect(card, RADIUS, tokens.card, Stroke::new(1.0, tokens.accent), StrokeKind::Inside);
    painter.galley(card.min + vec2(GAP, GAP / 2.0), name, tokens.text);
}
