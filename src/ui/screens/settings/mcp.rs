//! The command lines that register `mcp` with Codex and with Claude Code.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use egui::{Frame, Label, RichText, Ui};

use super::group;
use crate::base::paths::plain;
use crate::t;
use crate::ui::widgets::{caption, sides};
use crate::ui::{markdown, theme};

/// Read once, since Linux gives another path after an update has replaced the file.
static PROGRAM: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::current_exe().unwrap_or_else(|_| env!("CARGO_PKG_NAME").into()));

#[derive(Clone, Copy)]
pub enum McpClient {
    Codex,
    Claude,
}

#[derive(Clone, Copy)]
pub enum Quoting {
    Posix,
    /// For PowerShell. cmd reads it the same, unless a path holds `$`, `%` or a backtick.
    Windows,
}

impl McpClient {
    /// It names the data folder, since Codex passes few of its variables on to a tool server.
    pub fn registration(self, program: &Path, data_folder: &Path, quoting: Quoting) -> String {
        let start = match self {
            McpClient::Codex => "codex mcp add orchestrator",
            McpClient::Claude => "claude mcp add orchestrator --scope user",
        };
        // A backslash at the end would take the closing quote's meaning.
        let data_folder: PathBuf = data_folder.components().collect();
        let variable = quoting.word(&format!("CODEX_ORCHESTRATOR_HOME={}", data_folder.display()));
        // PowerShell keeps a bare `--` for itself when it calls a script, and npm installs both programs as scripts.
        let separator = quoting.word("--");
        let program = quoting.word(&plain(program));
        format!("{start} --env {variable} {separator} {program} mcp")
    }
}

impl Quoting {
    fn word(self, word: &str) -> String {
        if let Quoting::Posix = self {
            return shlex::try_quote(word).expect("a path holds no NUL").into_owned();
        }
        let mut quoted = String::from('"');
        for character in word.chars() {
            if "$`\"“”„".contains(character) {
                quoted.push('`');
            }
            quoted.push(character);
        }
        quoted + "\""
    }
}

pub(super) fn show(ui: &mut Ui, data_folder: &Path) {
    let quoting = if cfg!(windows) { Quoting::Windows } else { Quoting::Posix };
    group(ui, t!("mcp-title"), |ui| {
        ui.add(Label::new(caption(t!("mcp-help"))).wrap());
        for (name, client) in [("Codex", McpClient::Codex), ("Claude Code", McpClient::Claude)] {
            let line = client.registration(&PROGRAM, data_folder, quoting);
            let copy = |ui: &mut Ui| markdown::copy_button(ui, t!("mcp-copy", name = name), || line.clone());
            sides(ui, |ui| ui.label(name), copy);
            let block = Frame::new().fill(theme::tokens(ui).card).corner_radius(theme::RADIUS).inner_margin(theme::GAP);
            block.show(ui, |ui| {
                ui.set_width(ui.available_width());
                ui.add(Label::new(RichText::new(line).font(theme::code())).wrap().selectable(true));
            });
        }
    });
}
