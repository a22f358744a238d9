//! Walks the pages and dialogs in German, whose words are the longer, and finds what a small window overlaps or cuts off.
#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::time::{Duration, Instant};

use codex_orchestrator::base::{Lang, ProjectId};
use codex_orchestrator::model::backend::BackendId;
use codex_orchestrator::runtime::queue::NewTasks;
use codex_orchestrator::runtime::{RunRequest, Setup};
use codex_orchestrator::t;
use codex_orchestrator::ui::commands::Command;
use codex_orchestrator::ui::screens::agents::AgentIntent;
use codex_orchestrator::ui::screens::canvas::Act;
use codex_orchestrator::ui::screens::watching::ChatIntent;
use codex_orchestrator::ui::screens::workflows::WorkflowAction;
use codex_orchestrator::ui::widgets::FilePicker;
use codex_orchestrator::ui::{Intent, Page};
use codex_orchestrator::workflow::templates;
use egui::{Key, Modifiers, Vec2, vec2};
use serde_json::json;

use super::{draw, without_codex};
use crate::lab::window::Window;
use crate::lab::{Reply, Stage, flow};
use crate::ledger::Bridge;

/// The narrowest window with the whole rail, the smallest window, and one of 960 by 600 at 150%.
const SMALL: &[Vec2] = &[vec2(840.0, 520.0), vec2(720.0, 480.0), vec2(640.0, 400.0)];
const NARROW: &[Vec2] = &[vec2(360.0, 640.0)];
const TASK: &str = "Der Warenkorb soll Rabattcodes annehmen und die Versandkosten ab fünfzig Euro erlassen";

struct Walk {
    window: Window,
    sizes: &'static [Vec2],
    faults: Vec<String>,
}

impl Walk {
    fn new(mut window: Window) -> Self {
        window.configure(|settings| settings.language = Some(Lang::De));
        Self { window, sizes: SMALL, faults: Vec::new() }
    }

    /// Judges what is shown in each size. `WALK_PICTURES` names a folder for a picture of each place.
    fn look(&mut self, place: &str) {
        self.window.handle.layout::<serde_json::Value>().wait().unwrap();
        let before = self.window.harness.ctx.content_rect().size();
        self.window.harness.remove_cursor();
        for size in self.sizes {
            self.window.resize(size.x, size.y);
            // Dialogs find their place, and scroll bars appear, over a few frames.
            self.window.harness.run_steps(4);
            let faults = self.window.layout_faults();
            self.faults.extend(faults.into_iter().map(|fault| format!("{place}, {}: {fault}", size.x)));
        }
        if let Some(folder) = std::env::var_os("WALK_PICTURES").map(PathBuf::from) {
            let name: String = place.chars().filter(|character| character.is_alphanumeric()).take(40).collect();
            let width = self.window.harness.ctx.content_rect().width();
            self.window.image().save(folder.join(format!("{width}-{name}.png"))).unwrap();
        }
        self.window.resize(before.x, before.y);
    }

    fn ask(&mut self, intent: Intent) {
        self.window.nav().intents.push(intent);
        self.window.settle();
    }

    fn visit(&mut self, command: Command) {
        self.ask(Intent::Command(command));
        self.look(&format!("{command:?}"));
    }

    /// A control that is missing is a fault like any other, so that the rest of the walk is still judged.
    fn press(&mut self, label: &str) {
        let began = Instant::now();
        self.window.wait(label, |window| window.control(label).is_some() || began.elapsed() > Duration::from_secs(15));
        if self.window.control(label).is_none() {
            return self.faults.push(format!("“{label}” is not among {:?}", self.window.labels()));
        }
        self.window.click(label);
    }

    fn open(&mut self, label: &str) {
        self.press(label);
        self.look(label);
    }

    fn leave(&mut self) {
        self.window.key(Modifiers::NONE, Key::Escape);
    }

    /// Looks at the dialog or the menu that a control opens, and closes it.
    fn peek(&mut self, label: &str) {
        self.open(label);
        self.leave();
    }

    fn peek_at(&mut self, intent: Intent) {
        self.ask(intent.clone());
        self.look(&format!("{intent:?}"));
        self.leave();
    }

    fn end(self) {
        assert!(self.faults.is_empty(), "\n{}", self.faults.join("\n"));
    }
}

/// A team with long names, whose first agent writes a file and whose run ends with a question.
fn team(stage: &Stage) -> ProjectId {
    let paths = "start Anforderungsanalyse Oberflächenentwicklung Qualitätssicherung [Nacharbeiten] rounds=3 \
                 Oberflächenentwicklung; Qualitätssicherung [Abgenommen] ask stop";
    let question = "Darf diese Fassung des Warenkorbs heute noch in den Shop?";
    let paths = flow(paths).node("ask", json!({"question": question}));
    draw(stage, "Webshop für Gartenmöbel", paths.workflow(), false)
}

fn working_stage() -> Stage {
    Stage::new(|request| match request.agent().as_str() {
        "Anforderungsanalyse" if !request.after_tool() => Reply::shell(&format!("echo {} > plan.md", request.number)),
        "Qualitätssicherung" => Reply::marked(format!("Prüfung {} bestanden.", request.number), "Abgenommen"),
        _ => Reply::from(format!("# Stand {}\n\n{TASK}.", request.number)),
    })
}

fn await_question(window: &mut Window) {
    window.until(|view| view.projects.values().any(|known| !known.state.inbox_items.is_empty()));
}

#[test]
fn a_project_at_work_fits() {
    let stage = working_stage();
    let project = team(&stage);
    let mut other = stage.other_client();
    let chats =
        ["Fehlersuche in der Zahlungsabwicklung des Shops", "Notizen"].map(|name| other.chat(name, &stage.project));
    chats.iter().for_each(|chat| other.turn(chat, "Hallo."));
    let mut walk = Walk::new(Window::open(stage.options()));
    let handle = walk.window.handle.clone();
    chats.iter().for_each(|chat| handle.watch_chat(BackendId::default(), chat.clone()).wait().unwrap());
    handle.copy_answer(BackendId::default(), chats[0].clone()).wait().unwrap();

    let agent = walk.window.nav().agent.clone().unwrap();
    for intent in [AgentIntent::Rename, AgentIntent::ChangeChat, AgentIntent::Remove { archive: true }] {
        walk.peek_at(Intent::Agent(agent.clone(), intent));
    }
    let workflow = [WorkflowAction::New, WorkflowAction::Rename].map(Command::Workflow);
    let dialogs = [Command::NewAgent, Command::AdoptChat, Command::ProjectSettings, Command::NewRun];
    let more = [Command::NewHarnessRun, Command::Diagnosis, Command::Palette];
    for command in workflow.into_iter().chain(dialogs).chain(more) {
        walk.peek_at(Intent::Command(command));
    }
    walk.peek_at(Intent::Adopt(chats[0].clone()));
    walk.peek(&t!("projects-picker"));
    FilePicker::prepare(&walk.window.harness.ctx, vec![stage.project.clone()]);
    walk.ask(Intent::Command(Command::AddFolder));
    walk.window.wait_for(&t!("projects-scope"));
    walk.look("adding a folder");
    walk.leave();
    walk.visit(Command::AutoStart);
    walk.window.fill(&t!("shell-task"), TASK);
    walk.open(&t!("shell-task-start"));
    await_question(&mut walk.window);

    for page in [Page::Chat, Page::Workflow, Page::Prompts, Page::Setup, Page::Runs, Page::Chats] {
        walk.visit(Command::Go(page));
    }
    walk.open(&t!("watching-scope-all"));
    walk.open(&t!("watching-tab-watched", count = 2));
    walk.peek(&t!("watching-actions"));
    walk.open(&t!("watching-tab-activity"));
    for intent in [ChatIntent::Details, ChatIntent::Paste] {
        walk.peek_at(Intent::Chat(chats[1].clone(), intent));
    }
    walk.visit(Command::Go(Page::Settings));
    for section in [t!("settings-appearance"), t!("settings-alerts"), t!("settings-codex"), t!("settings-keys")] {
        walk.open(&section);
    }
    for page in [Page::Chat, Page::Workflow, Page::Runs] {
        walk.ask(Intent::Command(Command::Go(page)));
        walk.ask(Intent::Command(Command::Inbox));
        walk.look(&format!("the inbox beside {page:?}"));
        walk.ask(Intent::Command(Command::Inbox));
    }
    walk.ask(Intent::Command(Command::Go(Page::Chat)));
    walk.window.resize(720.0, 480.0);
    walk.visit(Command::ToggleLog);
    walk.visit(Command::HandoffLog);
    walk.press(&t!("page-setup"));
    walk.press(&t!("page-chat"));
    assert!(walk.window.shows(&t!("chat-message")), "the log makes way for the page that is chosen");

    walk.sizes = NARROW;
    walk.visit(Command::ToggleNarrow);
    walk.peek(&t!("projects-picker"));
    walk.peek(&t!("narrow-watch"));
    for command in [Command::NewRun, Command::Diagnosis, Command::Palette] {
        walk.peek_at(Intent::Command(command));
    }
    for intent in [ChatIntent::Details, ChatIntent::Paste] {
        walk.peek_at(Intent::Chat(chats[1].clone(), intent));
    }
    walk.ask(Intent::Command(Command::AutoStop));
    walk.window.until(|view| view.projects[&project].state.is_idle());
    walk.peek_at(Intent::Command(Command::AutoStart));
    walk.end();
}

#[test]
fn the_backlog_and_a_runs_views_fit() {
    let stage = working_stage();
    let project = team(&stage);
    let mut walk = Walk::new(Window::open(stage.options()));
    let handle = walk.window.handle.clone();
    walk.visit(Command::Go(Page::Backlog));
    let request = RunRequest { task: Some(TASK.into()), ..RunRequest::default() };
    let run = handle.start_isolated(project.clone(), request, Setup::NoScript).wait().unwrap();
    await_question(&mut walk.window);
    walk.ask(Intent::ShowRun { project: project.clone(), run });
    walk.window.wait_for("Qualitätssicherung");
    walk.look("a run that waits");
    walk.press(&t!("shell-decide"));
    walk.press(&t!("inbox-answer"));
    walk.press(&t!("inbox-close"));
    walk.window.wait_for(&t!("changes-accept"));
    walk.look("a change");
    walk.peek(&t!("changes-discard"));
    for tab in [t!("runs-tab-usage"), t!("runs-tab-files"), t!("runs-tab-report"), t!("runs-tab-timeline")] {
        walk.open(&tab);
    }
    walk.open("1. Anforderungsanalyse");
    walk.peek(&t!("runs-rewind-here"));
    walk.open(&t!("runs-tab-replay"));
    walk.press(&t!("runs-more"));
    walk.peek(&t!("runs-delete"));
    walk.open(&t!("runs-back"));

    let tasks = vec!["Gutscheine drucken".to_owned(), "Lieferzeiten in der Produktliste anzeigen".to_owned()];
    let tasks = NewTasks { request: RunRequest::default(), tasks, after: None, setup: Setup::NoScript };
    handle.queue_tasks(project, tasks).wait().unwrap();
    walk.ask(Intent::Command(Command::Go(Page::Backlog)));
    walk.open("Gutscheine drucken");
    for dialog in [t!("backlog-edit"), t!("backlog-start-after"), t!("backlog-remove")] {
        walk.peek(&dialog);
    }
    for dialog in [t!("backlog-queue-settings"), t!("backlog-queue-later"), t!("backlog-add")] {
        walk.peek(&dialog);
    }
    walk.open(TASK);
    walk.peek(&t!("backlog-send-back"));
    walk.end();
}

#[test]
fn the_first_start_the_canvas_and_a_team_plan_fit() {
    let stage = Stage::quiet();
    let mut walk = Walk::new(Window::open(without_codex(&stage)));
    walk.window.wait_for(&t!("link-missing"));
    walk.look("the first start");
    walk.window.handle.hurry_demo();
    walk.open(&Command::Demo.label());
    for act in [Act::Statuses, Act::Limits, Act::Problems, Act::Versions, Act::Tools, Act::Rehearse] {
        walk.peek_at(Intent::Command(Command::Canvas(act)));
    }
    for template in templates::ALL.iter().filter(|template| template.needs.is_none()) {
        walk.visit(Command::Canvas(Act::Templates));
        walk.peek(&(template.title)().to_string());
    }
    walk.visit(Command::Go(Page::Prompts));
    walk.peek(&t!("prompts-new"));

    let view = walk.window.handle.view();
    let agents = view.projects.values().flat_map(|known| &known.project.workflow.agents);
    walk.window.nav().agent = agents.filter(|agent| agent.manager).map(|agent| agent.id.clone()).next();
    walk.visit(Command::Go(Page::Setup));
    walk.visit(Command::Go(Page::Chat));
    walk.open(&t!("plan-ask"));
    walk.window.write("Wir brauchen Tests.");
    walk.press(&t!("plan-ask-send"));
    walk.window.wait_for(&t!("plan-apply"));
    walk.look("a team plan");
    walk.peek(&t!("plan-edit"));
    walk.peek(&t!("plan-enlarge"));
    walk.press(&t!("plan-apply"));
    walk.window.wait_for(&t!("plan-ready-title"));
    walk.look("a team that is ready");
    walk.press(&t!("plan-ready-workflow"));
    walk.press(&Command::AutoStart.label());
    walk.window.wait_for(&t!("watchdog-show"));
    walk.look("the watchdog's notice");
    walk.end();
}

#[test]
fn the_ledger_fits() {
    let bridge = Bridge::with_job();
    bridge.task("quality-agent", "Die Zahlungsabwicklung mit allen Anbietern prüfen");
    let task = bridge.task("code-agent", TASK);
    bridge.ok(&["block", &task, "--result", "Mir fehlt der Zugang zur Datenbank der Gutscheine."]);
    let mut walk = Walk::new(bridge.window());
    walk.window.wait_for(TASK);
    walk.look("the ledger's overview");
    walk.peek(&t!("tasks-new-job"));
    walk.open(&t!("tasks-tab-job"));
    walk.peek(&t!("tasks-new-task"));
    walk.peek(&t!("retry"));
    walk.open(&t!("tasks-timeline"));
    walk.open(&t!("tasks-tab-workers"));
    walk.peek(&t!("tasks-set-up-team"));
    walk.open(&t!("tasks-tab-alerts", count = 1));
    walk.open(&t!("tasks-tab-health"));
    walk.end();
}
