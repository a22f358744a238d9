//! The help texts of the commands and their flags.

use clap::Arg;

use super::queue;
use crate::t;

/// Adds the help texts, in the user's language.
pub(super) fn describe(command: clap::Command) -> clap::Command {
    command.about(t!("cli-about")).after_help(t!("cli-exit-codes")).mut_args(describe_flag).mut_subcommands(|command| {
        let about = match command.get_name() {
            "run" => t!("cli-about-run"),
            "resume" => t!("cli-about-resume"),
            "stop" => t!("cli-about-stop"),
            "runs" => t!("workflows-about-runs"),
            "queue" => return queue::describe(command),
            "diff" => t!("decide-about-diff"),
            "accept" => t!("decide-about-accept"),
            "discard" => t!("decide-about-discard"),
            "rewind" => t!("decide-about-rewind"),
            "import" => t!("workflows-about-import"),
            "export" => t!("workflows-about-export"),
            "check" => t!("cli-about-check"),
            "report" => t!("runs-report-about"),
            "delete" => t!("cli-about-delete"),
            "mcp" => t!("mcp-about"),
            "schema" => t!("cli-about-schema"),
            "completions" => t!("cli-about-completions"),
            "task-bridge" => t!("bridge-about"),
            _ => return command,
        };
        command.about(about).mut_args(describe_flag)
    })
}

pub(super) fn describe_flag(flag: Arg) -> Arg {
    let help = match flag.get_id().as_str() {
        "demo" => t!("cli-flag-demo"),
        "file" => t!("cli-flag-file"),
        "project" => t!("cli-flag-project"),
        "workflow" => t!("workflows-flag-workflow"),
        "workflow_name" => t!("workflows-flag-name"),
        "replace" => t!("workflows-flag-replace"),
        "input" => t!("cli-flag-input"),
        "input_file" => t!("cli-flag-input-file"),
        "isolate" => t!("cli-flag-isolate"),
        "which_run" => t!("cli-flag-which-run"),
        "write" => t!("cli-flag-write"),
        "allow_packages" => t!("sandbox-flag-allow-packages"),
        "allow_network" => t!("sandbox-flag-allow-network"),
        "allow_git" => t!("sandbox-flag-allow-git"),
        "json" => t!("cli-flag-json"),
        "answer" => t!("cli-flag-answer"),
        "reject" => t!("cli-flag-reject"),
        "status" => t!("cli-flag-status"),
        "if_held" => t!("cli-flag-if-held"),
        "run" => t!("runs-report-flag-run"),
        "deleted" => t!("cli-flag-deleted"),
        "changed_run" => t!("decide-flag-run"),
        "turn" => t!("decide-flag-turn"),
        "commit" => t!("decide-flag-commit"),
        "branch" => t!("decide-flag-branch"),
        "message" => t!("decide-flag-message"),
        "no_checks" => t!("decide-flag-no-checks"),
        "output" => t!("runs-report-flag-output"),
        "model" => t!("chats-flag-model"),
        "new_chat" => t!("chats-flag-new-chat"),
        "pick" => t!("items-flag-pick"),
        "skip" => t!("cli-flag-skip"),
        "check_again" => t!("cli-flag-check-again"),
        _ => return flag,
    };
    flag.help(help)
}
