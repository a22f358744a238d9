//! The command lines that run a Check in the shell that Codex gives to agents.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::base::paths::plain;

const POSIX_WRAPPER: &str = include_str!("../../../assets/checks/wrapper.sh");
const POWERSHELL_WRAPPER: &str = include_str!("../../../assets/checks/wrapper.ps1");

/// As `environment/info` describes it.
#[derive(Deserialize)]
pub struct Shell {
    name: String,
    path: String,
}

/// A program to start. The Check's command is in a variable, so that it needs no quoting.
pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
}

impl Invocation {
    fn new(arguments: &[&str], command: &str, folder: &Path) -> Self {
        let arguments = arguments.iter().map(|argument| argument.to_string()).collect();
        let mut invocation = Self { arguments, variables: BTreeMap::new() };
        // A Unix shell would take the carriage return of a Windows line end for part of the last word.
        invocation.set("ORCHESTRATOR_COMMAND", &command.replace("\r\n", "\n"));
        invocation.set("ORCHESTRATOR_FOLDER", &plain(folder));
        invocation
    }

    fn set(&mut self, name: &str, value: &str) {
        self.variables.insert(name.to_owned(), value.to_owned());
    }

    pub(super) fn login_shell(shell: &Shell, command: &str, folder: &Path) -> Self {
        let program = if ["bash", "zsh", "sh"].contains(&shell.name.as_str()) { &shell.path } else { "/bin/sh" };
        let start = r#"export ORCHESTRATOR_PATH="$PATH"; exec "$0" -lc "$1""#;
        Self::new(&["/bin/sh", "-c", start, program, POSIX_WRAPPER], command, folder)
    }

    /// The default execution policy would refuse `npm`, which is the script `npm.ps1`.
    pub fn powershell(program: &str, command: &str, folder: &Path) -> Self {
        let options = ["-NonInteractive", "-ExecutionPolicy", "Bypass"];
        let script = ["-Command", "Invoke-Expression", "$env:ORCHESTRATOR_WRAPPER"];
        let mut invocation = Self::new(&[&[program][..], &options, &script].concat(), command, folder);
        invocation.set("ORCHESTRATOR_WRAPPER", POWERSHELL_WRAPPER);
        invocation
    }

    /// PowerShell with both streams in `log`. They are redirected by cmd, since Windows PowerShell takes whatever a
    /// program writes to a redirected stderr for an error.
    pub(super) fn powershell_into(log: &Path, shell: &Shell, command: &str, folder: &Path) -> Self {
        // The sandbox cannot start a PowerShell from the Microsoft Store.
        let is_usable = shell.name == "powershell" && !shell.path.contains("WindowsApps");
        let program = if is_usable { &shell.path } else { "powershell.exe" };
        // Codex escapes the quotes in an argument in a way that cmd does not understand, so the paths get theirs in
        // variables. The `@` keeps cmd from stripping the first and the last quote of the line.
        let mut invocation = Self::powershell("@%ORCHESTRATOR_SHELL%", command, folder);
        invocation.set("ORCHESTRATOR_SHELL", &format!("\"{program}\""));
        invocation.set("ORCHESTRATOR_LOG", &format!("\"{}\"", plain(log)));
        invocation.arguments.splice(..0, ["cmd.exe", "/d", "/v:off", "/c"].map(String::from));
        invocation.arguments.extend([">%ORCHESTRATOR_LOG%", "2>&1"].map(String::from));
        invocation
    }
}
