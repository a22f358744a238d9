//! The workflow page, used with pointer and keys in the whole window.

mod drawing;
mod reading;
#[cfg(unix)]
mod running;
pub mod teams;
mod transfer;
mod versions;

use std::ops::{Deref, DerefMut};

use codex_orchestrator::base::ProjectId;
use codex_orchestrator::runtime::Options;
use codex_orchestrator::task_bridge::{BridgeExtension, ledger};
use codex_orchestrator::ui::Page;
use codex_orchestrator::workflow::patch::Patch;
use codex_orchestrator::workflow::{Workflow, arrange};
use egui::{Event, Modifiers, PointerButton, Pos2, Rect, Vec2};
use egui_kittest::kittest::Queryable;

use crate::lab::window::Window;

/// A window on the workflow page.
pub struct Board {
    pub window: Window,
    pub folder: tempfile::TempDir,
}

impl Deref for Board {
    type Target = Window;
    fn deref(&self) -> &Window {
        &self.window
    }
}

impl DerefMut for Board {
    fn deref_mut(&mut self) -> &mut Window {
        &mut self.window
    }
}

impl Board {
    /// With a project that holds this workflow, arranged, and no Codex.
    pub fn with(mut workflow: Workflow) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (home, project) = (folder.path().join("data"), folder.path().join("Shop"));
        std::fs::create_dir(&project).unwrap();
        let extension = BridgeExtension::at(folder.path().join("bridge"), ledger::Config::from_environment().unwrap());
        let options = Options {
            home,
            extension,
            codex_program: Some(folder.path().join("no-codex")),
            codex_env: Vec::new(),
            window: None,
        };
        let mut board = Self { window: Window::open(options), folder };
        let id = board.open_project(&project);
        workflow.agents.iter_mut().zip(0..).for_each(|(agent, number)| agent.id = format!("agent{number}").into());
        arrange::arrange(&mut workflow);
        board.handle.edit_workflow(id, Patch::between(&Workflow::default(), &workflow)).wait().unwrap();
        board.settle();
        board
    }
}

impl Window {
    pub fn open_project(&mut self, folder: &std::path::Path) -> ProjectId {
        let id = self.handle.open_project(folder.into(), None).wait().unwrap().unwrap();
        (self.nav().project, self.nav().page) = (Some(id.clone()), Page::Workflow);
        self.settle();
        id
    }

    /// The stored workflow, once the runtime has done all that the window asked for.
    pub fn stored(&mut self) -> Workflow {
        let id = self.nav().project.clone().unwrap();
        self.handle.layout::<serde_json::Value>().wait().unwrap();
        self.settle();
        self.handle.view().projects[&id].project.workflow.clone()
    }

    /// The stored wires, such as `"start>A gate:fail>A"`.
    fn wires(&mut self) -> String {
        let on = |wire: &codex_orchestrator::workflow::Wire| if wire.port().is_second() { ":2" } else { "" };
        self.stored()
            .wires
            .iter()
            .map(|wire| format!("{}{}>{}", wire.from, on(wire), wire.to))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn place_of(&mut self, label: &str) -> Rect {
        self.wait(label, |window| window.control(label).is_some());
        self.control(label).unwrap().rect()
    }

    /// Where a node's card is on the screen.
    pub fn card(&mut self, name: &str) -> Rect {
        self.place_of(&format!("Node {name}"))
    }

    /// Where a pin of a node is. It shows when the pointer is near.
    fn pin(&mut self, node: &str, label: &str) -> Pos2 {
        let card = self.card(node);
        self.point(card.center());
        let pin = self.harness.query_all_by_label(label).next();
        pin.unwrap_or_else(|| panic!("{node} has no pin called {label}")).rect().center()
    }

    /// The middle of the straight wire between two cards.
    fn between(&mut self, from: &str, to: &str) -> Pos2 {
        let from = self.card(from);
        let to = self.card(to);
        from.clamp(to.center()).lerp(to.clamp(from.center()), 0.5)
    }

    fn point(&mut self, at: Pos2) {
        self.harness.event(Event::PointerMoved(at));
        self.harness.step();
        self.harness.step();
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.harness.step();
    }

    fn click_at(&mut self, at: Pos2, button: PointerButton, times: usize) {
        self.harness.input_mut().time = Some(self.harness.ctx.input(|input| input.time) + 1.0);
        self.point(at);
        [true, false].repeat(times).into_iter().for_each(|pressed| self.button(at, button, pressed));
        self.settle();
    }

    fn click_card(&mut self, name: &str, times: usize) {
        let at = self.card(name).center();
        self.click_at(at, PointerButton::Primary, times);
    }

    /// Drags without letting go.
    pub fn hold(&mut self, from: Pos2, to: Pos2) {
        self.point(from);
        self.button(from, PointerButton::Primary, true);
        [from + Vec2::splat(8.0), from.lerp(to, 0.5), to].into_iter().for_each(|at| self.point(at));
    }

    fn let_go(&mut self, at: Pos2) {
        self.button(at, PointerButton::Primary, false);
        self.settle();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        self.hold(from, to);
        self.let_go(to);
    }

    /// From the only or first output of one node to another node.
    fn wire(&mut self, from: &str, to: &str) {
        let label =
            if from == "Counter" { "Output “next” of Counter".to_owned() } else { format!("Output of {from}") };
        let pin = self.pin(from, &label);
        let card = self.card(to);
        self.drag(pin, card.center());
    }
}
