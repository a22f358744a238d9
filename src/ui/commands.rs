//! The one table of commands, which buttons, keys, the palette and the list of keys all read.

use egui::{Context, Key, KeyboardShortcut, Modifiers, Ui};

use super::screens::canvas::Act;
use super::screens::manager::manager_to_ask;
use super::screens::workflows::WorkflowAction;
use super::theme::icon;
use super::widgets::Button;
use super::{Cx, Intent, Page};
use crate::base::Msg;
use crate::model::chat::Link;
use crate::msg;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    NewRun,
    AutoStart,
    AutoStop,
    Pause,
    StopNow,
    NextInboxItem,
    Inbox,
    NewAgent,
    AdoptChat,
    PlanTeam,
    AddFolder,
    ProjectSettings,
    NewHarnessRun,
    Diagnosis,
    Demo,
    SignIn,
    SetUpSandbox,
    SetUpBasicSandbox,
    Go(Page),
    /// Carried out by the workflow page.
    Canvas(Act),
    Workflow(WorkflowAction),
    NextAgent,
    PreviousAgent,
    ToggleLog,
    HandoffLog,
    ToggleNarrow,
    ToggleOnTop,
    Palette,
    SearchChats,
    Theme,
    ToggleDark,
    ZoomIn,
    ZoomOut,
    ZoomReset,
    Keys,
    Quit,
}

pub struct Spec {
    pub command: Command,
    pub label: Msg,
    pub icon: &'static str,
    pub keys: Option<KeyboardShortcut>,
}

/// In the palette's order.
pub fn table() -> &'static [Spec] {
    static TABLE: std::sync::LazyLock<Vec<Spec>> = std::sync::LazyLock::new(|| {
        use Command::*;
        let keys = |modifiers, key| Some(KeyboardShortcut::new(modifiers, key));
        let bare = |key| keys(Modifiers::NONE, key);
        let control = |key| keys(Modifiers::COMMAND, key);
        let rows = [
            (AutoStart, msg!("command-auto-start"), icon::PLAY, bare(Key::F5)),
            (NewRun, msg!("new-run-command"), icon::PLUS_CIRCLE, control(Key::R)),
            (AutoStop, msg!("command-auto-stop"), icon::STOP_CIRCLE, keys(Modifiers::SHIFT, Key::F5)),
            (Pause, msg!("command-pause"), icon::PAUSE, bare(Key::F6)),
            (StopNow, msg!("command-stop-now"), icon::HAND_PALM, None),
            (NextInboxItem, msg!("command-next-need"), icon::WARNING_CIRCLE, bare(Key::F8)),
            (Inbox, msg!("command-inbox"), icon::TRAY, None),
            (NewAgent, msg!("command-new-agent"), icon::USER_PLUS, control(Key::N)),
            (AdoptChat, msg!("command-adopt-chat"), icon::LINK, None),
            (PlanTeam, msg!("plan-ask"), icon::TREE_STRUCTURE, None),
            (AddFolder, msg!("command-add-folder"), icon::FOLDER_PLUS, control(Key::O)),
            (ProjectSettings, msg!("projects-settings"), icon::GEAR, None),
            (Workflow(WorkflowAction::New), msg!("workflows-new"), icon::PLUS, None),
            (Workflow(WorkflowAction::Duplicate), msg!("workflows-duplicate"), icon::COPY_SIMPLE, None),
            (Workflow(WorkflowAction::Rename), msg!("workflows-rename"), icon::PENCIL_SIMPLE, None),
            (Workflow(WorkflowAction::Delete), msg!("workflows-delete"), icon::TRASH, None),
            (NewHarnessRun, msg!("command-harness"), icon::USERS_THREE, None),
            (Diagnosis, msg!("command-diagnosis"), icon::STETHOSCOPE, None),
            (Demo, msg!("command-demo"), icon::FLASK, None),
            (SignIn, msg!("link-sign-in"), icon::SIGN_IN, None),
            (SetUpSandbox, msg!("link-sandbox"), icon::SHIELD_CHECK, None),
            (SetUpBasicSandbox, msg!("link-sandbox-basic"), icon::SHIELD, None),
            (Go(Page::Chat), msg!("page-chat"), icon::CHAT_CIRCLE, control(Key::Num1)),
            (Go(Page::Workflow), msg!("page-workflow"), icon::FLOW_ARROW, control(Key::Num2)),
            (Go(Page::Prompts), msg!("page-prompts"), icon::FILE_TEXT, control(Key::Num3)),
            (Go(Page::Setup), msg!("page-setup"), icon::SLIDERS_HORIZONTAL, control(Key::Num4)),
            (Go(Page::Runs), msg!("page-runs"), icon::CLOCK_COUNTER_CLOCKWISE, control(Key::Num5)),
            (Go(Page::Backlog), msg!("page-backlog"), icon::KANBAN, control(Key::B)),
            (Go(Page::Chats), msg!("page-chats"), icon::CHATS, control(Key::Num6)),
            (Go(Page::Tasks), msg!("page-tasks"), icon::BOOK_OPEN_TEXT, control(Key::Num7)),
            (Go(Page::Settings), msg!("page-settings"), icon::GEAR_SIX, control(Key::Comma)),
            (NextAgent, msg!("command-next-agent"), icon::ARROW_DOWN, keys(Modifiers::ALT, Key::ArrowDown)),
            (PreviousAgent, msg!("command-previous-agent"), icon::ARROW_UP, keys(Modifiers::ALT, Key::ArrowUp)),
            (ToggleLog, msg!("command-toggle-log"), icon::LIST_DASHES, control(Key::J)),
            (HandoffLog, msg!("command-handoff-log"), icon::ARROWS_LEFT_RIGHT, None),
            (ToggleNarrow, msg!("narrow-command"), icon::SIDEBAR_SIMPLE, bare(Key::F9)),
            (ToggleOnTop, msg!("narrow-on-top"), icon::PUSH_PIN, None),
            (Palette, msg!("command-palette"), icon::MAGNIFYING_GLASS, control(Key::K)),
            (
                SearchChats,
                msg!("search-chats"),
                icon::LIST_MAGNIFYING_GLASS,
                keys(Modifiers::COMMAND | Modifiers::SHIFT, Key::F),
            ),
            (Theme, msg!("command-theme"), icon::PALETTE, None),
            (ToggleDark, msg!("command-toggle-dark"), icon::CIRCLE_HALF, None),
            (ZoomIn, msg!("command-zoom-in"), icon::MAGNIFYING_GLASS_PLUS, control(Key::Plus)),
            (ZoomOut, msg!("command-zoom-out"), icon::MAGNIFYING_GLASS_MINUS, control(Key::Minus)),
            (ZoomReset, msg!("command-zoom-reset"), icon::FRAME_CORNERS, control(Key::Num0)),
            (Keys, msg!("command-keys"), icon::KEYBOARD, bare(Key::F1)),
            (Quit, msg!("command-quit"), icon::SIGN_OUT, control(Key::Q)),
        ];
        let canvas = [
            Act::Templates,
            Act::Rehearse,
            Act::Problems,
            Act::Statuses,
            Act::Limits,
            Act::Versions,
            Act::Import,
            Act::Export,
        ];
        let rows = rows.into_iter().chain(canvas.map(|act| (Canvas(act), act.spec().0, act.spec().1, None)));
        rows.map(|(command, label, icon, keys)| Spec { command, label, icon, keys }).collect()
    });
    &TABLE
}

impl Command {
    pub fn spec(self) -> &'static Spec {
        table().iter().find(|spec| spec.command == self).expect("every command has a row")
    }

    pub fn label(self) -> String {
        self.spec().label.to_string()
    }

    /// Whether it can be carried out now.
    pub fn applies(self, cx: &Cx<'_>) -> bool {
        let state = cx.project().map(|project| &project.state);
        match self {
            Command::AutoStart => state.is_some_and(|state| !state.is_running()),
            Command::AutoStop => state.is_some_and(|state| state.open_run().is_some()),
            Command::StopNow => state.is_some_and(|state| state.open_run().is_some() || state.is_live()),
            Command::Pause => state.is_some_and(|state| state.is_running()),
            Command::NextAgent | Command::PreviousAgent => cx.agent().is_some(),
            Command::NewAgent | Command::AdoptChat | Command::Diagnosis | Command::ToggleLog | Command::HandoffLog => {
                state.is_some()
            }
            Command::Canvas(_) | Command::Workflow(_) | Command::NewRun | Command::ProjectSettings => state.is_some(),
            Command::PlanTeam => manager_to_ask(cx).is_some(),
            Command::SignIn => matches!(cx.view.link, Link::Up(_)),
            // It also leads from the basic sandbox to the full one.
            Command::SetUpSandbox => matches!(&cx.view.link, Link::Up(codex) if cfg!(windows) || !codex.sandbox_ready),
            Command::SetUpBasicSandbox => matches!(&cx.view.link, Link::Up(codex) if !codex.sandbox_ready),
            Command::Go(page) => state.is_some() || !page.needs_project(),
            _ => true,
        }
    }

    /// Whether narrow mode can show what it does. Any other command brings the whole window back.
    pub fn fits_narrow(self) -> bool {
        use Command::*;
        matches!(self, AutoStart | AutoStop | Pause | StopNow | NewRun | NextInboxItem | Inbox | Diagnosis | Quit)
            || matches!(self, SignIn | SetUpSandbox | SetUpBasicSandbox | Demo | Palette)
            || matches!(self, ToggleNarrow | ToggleOnTop | ToggleDark | ZoomIn | ZoomOut | ZoomReset)
    }

    /// The command's button in one of [`Button`]'s styles, with its icon and keys.
    pub fn button(self, style: fn(String) -> Button) -> Button {
        style(self.label()).icon(self.spec().icon).keys(self.spec().keys)
    }

    pub fn icon_button(self) -> Button {
        Button::icon_only(self.spec().icon, self.label()).keys(self.spec().keys)
    }

    /// Shows a button that gives the command.
    pub fn offer(self, ui: &mut Ui, cx: &mut Cx<'_>, button: Button) {
        if button.show(ui).clicked() {
            cx.ask(Intent::Command(self));
        }
    }

    /// Takes the keys of one command out of this frame's input.
    pub(super) fn pressed(ctx: &Context) -> Option<Self> {
        // egui matches F5 to Shift+F5 too, so later rows are tried first. Plus shares its key with Equals in English.
        let zoom_in = (Command::ZoomIn, KeyboardShortcut::new(Modifiers::COMMAND, Key::Equals));
        let mut bound = table().iter().rev().filter_map(|spec| Some((spec.command, spec.keys?))).chain([zoom_in]);
        ctx.input_mut(|input| {
            // Windows reports AltGr as Ctrl+Alt, and AltGr+Q types @ in German.
            let typing = input.modifiers.ctrl && input.modifiers.alt;
            bound.find(|(_, keys)| !typing && input.consume_shortcut(keys)).map(|(command, _)| command)
        })
    }
}
