//! Gives the user's own command a JSON event when they are needed or work ends, so that it can reach a phone.
//!
//! The command comes from the settings alone. It runs outside the sandbox, and so in our data folder, where no agent
//! can leave a script for it to find.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::{Handle, Pending, Runtime, now};
use crate::backend::process::Process;
use crate::base::text::excerpt;
use crate::base::{Msg, ProjectId, RunId};
use crate::journal::{Entry, Event};
use crate::model::inbox::Cause;
use crate::model::run::End;
use crate::{i18n, msg};

/// How long the command may take, and how long the program waits for it before it ends.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum NotificationKind {
    NeedsYou,
    RunFinished,
    /// The run ended with work left undone.
    RunStopped,
    QueueEnded,
    Test,
}

#[derive(Serialize)]
struct Notification {
    event: NotificationKind,
    time: String,
    project: Option<String>,
    folder: Option<String>,
    run: Option<RunId>,
    task: Option<String>,
    message: String,
}

impl Notification {
    fn new(event: NotificationKind, message: String) -> Self {
        let time = chrono::DateTime::from_timestamp_millis(now()).unwrap_or_default();
        let time = time.to_rfc3339_opts(chrono::SecondsFormat::Secs, true);
        Self { event, time, project: None, folder: None, run: None, task: None, message }
    }
}

#[derive(Default)]
pub(super) struct Notifications {
    deliveries: JoinSet<()>,
    /// Held while the command runs, so that twenty runs which fail together do not start twenty programs at once.
    turn: Arc<Mutex<()>>,
}

impl Notifications {
    /// A command line ends with its run, which is just when there is something to tell.
    pub(super) async fn finish(&mut self) {
        tokio::time::timeout(PATIENCE, std::mem::take(&mut self.deliveries).join_all()).await.ok();
    }
}

impl Handle {
    /// Gives `command` a test event.
    pub fn test_notify_command(&self, command: String) -> Pending<()> {
        self.task(|handle| async move {
            let facts = handle.with(|runtime| Ok((runtime.options.home.clone(), runtime.language())));
            let (folder, language) = facts.await?;
            let message = i18n::text_in(language, &msg!("notify-test-message"));
            deliver(&command, &folder, &Notification::new(NotificationKind::Test, message)).await
        })
    }
}

impl Runtime {
    /// Every process sees the entry, so only the one that made it tells of it.
    pub(super) fn notify_on_entry(&mut self, project: &ProjectId, entry: &Entry) {
        if !self.drivers.active.contains_key(project) {
            return;
        }
        let (kind, message) = match &entry.event {
            // The user has done these themselves.
            Event::NeedsYou { inbox_item } if matches!(inbox_item.cause, Cause::Paused | Cause::Interrupted) => return,
            Event::RunFinished { end: End::Stopped | End::Replaced, .. } => return,
            Event::NeedsYou { inbox_item } => (NotificationKind::NeedsYou, inbox_item.reason()),
            Event::RunFinished { end: End::Planned, .. } => (NotificationKind::NeedsYou, End::Planned.msg()),
            Event::RunFinished { end, .. } if end.is_finished() => (NotificationKind::RunFinished, end.msg()),
            Event::RunFinished { end, .. } => (NotificationKind::RunStopped, end.msg()),
            _ => return,
        };
        self.notify_user(kind, project, entry.run.as_ref(), &message);
    }

    /// `project` may be the workplace of a run apart.
    pub(super) fn notify_user(
        &mut self,
        kind: NotificationKind,
        project: &ProjectId,
        run: Option<&RunId>,
        message: &Msg,
    ) {
        let command = self.view.settings.notify_command.trim().to_owned();
        if command.is_empty() {
            return;
        }
        match self.notification(kind, project, run, message) {
            Ok(Some(notification)) => self.start_delivery(command, notification),
            Ok(None) => {}
            Err(error) => self.notice(error),
        }
    }

    /// `None` for what is not worth a message: a demo, and a child run, whose parent tells what it needs.
    fn notification(
        &self,
        kind: NotificationKind,
        project: &ProjectId,
        run: Option<&RunId>,
        message: &Msg,
    ) -> Result<Option<Notification>, Msg> {
        let mut notification = Notification::new(kind, i18n::text_in(self.language(), message));
        self.store.read(|reader| {
            let Some(workplace) = reader.project(project)?.filter(|workplace| !workplace.is_simulated()) else {
                return Ok(None);
            };
            if let Some(record) = run.map(|run| reader.run(run)).transpose()?.flatten() {
                if record.parent.is_some() {
                    return Ok(None);
                }
                notification.run = Some(record.id);
                notification.task = Some(record.task);
            }
            notification.project = reader.project(workplace.owner())?.map(|owner| owner.name);
            notification.folder = Some(workplace.folder.display().to_string());
            Ok(Some(notification))
        })
    }

    fn start_delivery(&mut self, command: String, notification: Notification) {
        let folder: PathBuf = self.options.home.clone();
        let turn = self.notifications.turn.clone();
        let handle = self.handle.clone();
        let has_window = self.options.window.is_some();
        let language = self.language();
        let delivery = async move {
            let _turn = turn.lock().await;
            match deliver(&command, &folder, &notification).await {
                Ok(()) => {}
                Err(error) if has_window => handle.notice(error),
                // By now the command line may have stopped reading the view.
                Err(error) => eprintln!("{}", i18n::text_in(language, &error)),
            }
        };
        let deliveries = &mut self.notifications.deliveries;
        while deliveries.try_join_next().is_some() {}
        deliveries.spawn_on(delivery, &self.handle.tokio);
    }
}

async fn deliver(command: &str, folder: &Path, notification: &Notification) -> Result<(), Msg> {
    let mut line = serde_json::to_vec(notification).expect("plain data");
    line.push(b'\n');
    let run = async {
        let mut shell = in_shell(command);
        shell.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = Process::spawn(&mut shell)?;
        if let Some(mut input) = process.child.stdin.take() {
            // A command need not read the event.
            input.write_all(&line).await.ok();
        }
        process.child.wait_with_output().await
    };
    match tokio::time::timeout(PATIENCE, run).await {
        Ok(Ok(output)) if output.status.success() => Ok(()),
        Ok(Ok(output)) => {
            let said = excerpt(&String::from_utf8_lossy(&output.stderr), 300);
            Err(msg!("notify-failed", cause = format!("{} {said}", output.status).trim()))
        }
        Ok(Err(cause)) => Err(msg!("notify-failed", cause = cause.to_string())),
        Err(_) => Err(msg!("notify-too-slow", seconds = PATIENCE.as_secs())),
    }
}

#[cfg(unix)]
fn in_shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]);
    shell
}

/// With `/s`, cmd takes off the outer quotes and leaves the rest as it was typed.
#[cfg(windows)]
fn in_shell(command: &str) -> Command {
    let mut shell = Command::new("cmd.exe");
    shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{command}\""));
    shell
}
