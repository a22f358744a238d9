//! One turn in a process of its own, from the start of that process to its end.

use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdin;
use tokio::sync::{SetOnce, oneshot};
use tokio::time::{Instant, interval, sleep_until, timeout};

use super::events::Follower;
use super::launch::{Launch, Plan, TurnFiles, set_variables};
use super::locate::Installation;
use super::record::{ChatFolder, Lock, Record, Sent, unwritable};
use super::{Shared, blocking, transcript};
use crate::backend::process::Process;
use crate::backend::{ChatEvent, Error, Event, Message, Trouble, TurnSetup};
use crate::base::text::excerpt;
use crate::base::{ChatId, TurnId};
use crate::model::chat::Outcome;
use crate::msg;

/// How often the transcript is read until it holds the message. Claude Code's own acknowledgement comes either before
/// it has stored the message, or only with the model's reply.
const RECEIPT_POLL: Duration = Duration::from_millis(40);
/// How long the process gets to end by itself, after its result or an interruption.
const GRACE: Duration = Duration::from_secs(5);

/// A turn whose process is alive.
pub struct Running {
    pub turn: TurnId,
    pub message: String,
    pub stop: SetOnce<()>,
    pub ended: SetOnce<()>,
}

struct TurnProcess {
    shared: Arc<Shared>,
    running: Arc<Running>,
    process: Process,
    follower: Follower,
    watch: Arc<TranscriptWatch>,
    /// Until the message is in the transcript.
    receipt: Option<oneshot::Sender<Result<(), Error>>>,
    complaints: PathBuf,
    files: TurnFiles,
    lock: Lock,
}

/// Looks for the turn's message in the part of the transcript that is new.
struct TranscriptWatch {
    folder: ChatFolder,
    record: Record,
    projects: PathBuf,
    known_bytes: u64,
    turn: TurnId,
}

impl TranscriptWatch {
    fn has_message(&self) -> Result<bool, Error> {
        let Some(file) = self.folder.find_transcript(&self.projects)? else { return Ok(false) };
        let turns = transcript::read(&file, self.known_bytes, &self.record).unwrap_or_default();
        Ok(turns.iter().any(|stored| stored.turn.id == self.turn))
    }
}

impl Shared {
    /// Returns when the message is in the transcript, or when it can never get there.
    pub async fn send(self: Arc<Self>, chat: ChatId, message: Message, setup: TurnSetup) -> Result<(), Error> {
        if self.running(&chat).is_some() {
            return Err(Error::busy());
        }
        let installation = self.installation().await?;
        let folder = self.folder(&chat)?;
        folder.load_unless_archived()?;
        let lock = folder.lock().await?;
        let prepared = blocking(move || PreparedTurn::new(&installation, folder, &message, &setup)).await?;
        let received = self.start(prepared, lock)?;
        received.await.unwrap_or_else(|_| Err(Error { kind: Trouble::Unknown, msg: msg!("claude-silent") }))
    }

    /// Starts the process, and the task that follows it. What is returned tells whether the message has arrived.
    fn start(self: Arc<Self>, turn: PreparedTurn, lock: Lock) -> Result<oneshot::Receiver<Result<(), Error>>, Error> {
        let PreparedTurn { launch, watch, follower, running } = turn;
        let Launch { mut command, message, files } = launch;
        let (complaints, errors) =
            error_file(&watch.folder, &lock).map_err(|cause| unwritable(&watch.folder.path, cause))?;
        set_variables(&mut command, &self.config);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors);
        let process = Process::spawn_bound(&mut command).map_err(|cause| {
            let program = PathBuf::from(command.as_std().get_program());
            Error::refused(msg!("claude-unstartable", path = &program, cause = cause.to_string()))
        })?;
        tracing::info!(pid = process.child.id(), "Claude Code started");

        let running = Arc::new(running);
        self.turns().insert(watch.folder.chat.clone(), running.clone());
        let (receipt, received) = oneshot::channel();
        let turn = TurnProcess {
            shared: self,
            running,
            process,
            follower,
            watch: Arc::new(watch),
            receipt: Some(receipt),
            complaints,
            files,
            lock,
        };
        tokio::spawn(turn.attend(message));
        Ok(received)
    }
}

/// A turn that is on record and has its files, but no process yet.
struct PreparedTurn {
    launch: Launch,
    watch: TranscriptWatch,
    follower: Follower,
    running: Running,
}

impl PreparedTurn {
    /// The caller holds the chat's lock.
    fn new(
        installation: &Installation,
        folder: ChatFolder,
        message: &Message,
        setup: &TurnSetup,
    ) -> Result<Self, Error> {
        let uuid = uuid::Uuid::new_v4().to_string();
        let turn = TurnId::from(uuid.as_str());
        let sent = Sent { id: message.id.clone(), attachments: message.attachments.clone(), is_inherited: false };
        let follower = Follower::new(turn.clone(), sent.body(message.text.clone()));
        let running =
            Running { turn: turn.clone(), message: message.id.clone(), stop: SetOnce::new(), ended: SetOnce::new() };

        // Stored first, so that the message can be found after any crash.
        let record = folder.change(|record| drop(record.messages.insert(uuid.clone(), sent)))?;
        let projects = installation.status.projects_directory.clone();
        let conversation = folder.conversation(&record, &projects)?;
        let mut known_bytes = 0;
        if let Some(file) = &conversation.transcript {
            known_bytes = fs::metadata(file).map_or(0, |about| about.len());
        } else if let Some(stump) = folder.find_transcript(&projects)? {
            // A kill before the first message leaves a session that can be neither resumed nor started.
            fs::remove_file(&stump).map_err(|cause| unwritable(&stump, cause))?;
        }

        let plan = Plan {
            program: &installation.program,
            folder: &folder,
            record: &record,
            conversation: &conversation,
            uuid: &uuid,
            message,
            setup,
        };
        let launch = plan.prepare()?;
        let watch = TranscriptWatch { folder, record, projects, known_bytes, turn };
        Ok(Self { launch, watch, follower, running })
    }
}

/// On Unix the process writes its errors into the chat's lock. So it holds that lock for as long as it lives, also
/// where it can outlive us. On Windows it cannot outlive us, and could not write there.
fn error_file(folder: &ChatFolder, lock: &Lock) -> io::Result<(PathBuf, File)> {
    if cfg!(unix) {
        lock.0.set_len(0)?;
        Ok((folder.path.join("turn.lock"), lock.0.try_clone()?))
    } else {
        let path = folder.path.join("errors.txt");
        Ok((path.clone(), File::create(path)?))
    }
}

async fn write_line(input: &mut Option<ChildStdin>, line: &Value, limit: Duration) {
    // If this fails, the end of the process tells why.
    if let Some(input) = input {
        timeout(limit, input.write_all(format!("{line}\n").as_bytes())).await.ok();
    }
}

impl TurnProcess {
    async fn attend(mut self, message: Value) {
        self.follow(&message).await;
        let child = &mut self.process.child;
        timeout(Duration::from_secs(1), child.wait()).await.ok();
        child.kill().await.ok();
        let status = child.wait().await.ok();
        self.look_for_receipt().await;
        self.finish(status).await;
    }

    /// Returns when the output has ended, or when the process is overdue.
    async fn follow(&mut self, message: &Value) {
        let patience = self.shared.config.patience;
        let mut input = self.process.child.stdin.take();
        let mut lines = BufReader::new(self.process.child.stdout.take().expect("the stream is piped")).split(b'\n');
        write_line(&mut input, message, patience).await;
        let receipt_due = Instant::now() + patience;
        let mut end_due = None;
        let mut poll = interval(RECEIPT_POLL);
        let running = self.running.clone();
        loop {
            tokio::select! {
                line = lines.next_segment() => {
                    let Ok(Some(line)) = line else { return };
                    if let Ok(line) = serde_json::from_slice(&line) {
                        self.follower.take(line);
                    }
                    // The process ends when its input does, and writes the rest of the transcript first.
                    if self.follower.result.is_some() && input.take().is_some() {
                        end_due = Some(Instant::now() + GRACE);
                    }
                }
                _ = poll.tick(), if self.receipt.is_some() => {
                    if Instant::now() > receipt_due {
                        return;
                    }
                    self.look_for_receipt().await;
                }
                _ = running.stop.wait(), if end_due.is_none() => {
                    let request = json!({"type": "control_request", "request_id": "stop", "request": {"subtype": "interrupt"}});
                    write_line(&mut input, &request, GRACE).await;
                    end_due = Some(Instant::now() + GRACE);
                }
                () = sleep_until(end_due.unwrap_or(receipt_due)), if end_due.is_some() => return,
            }
            self.pass_events_on();
        }
    }

    async fn look_for_receipt(&mut self) {
        let watch = self.watch.clone();
        if self.receipt.is_some() && blocking(move || watch.has_message()).await == Ok(true) {
            self.confirm();
        }
    }

    fn confirm(&mut self) {
        let receipt = self.receipt.take();
        self.pass_events_on();
        if let Some(receipt) = receipt {
            receipt.send(Ok(())).ok();
        }
    }

    /// Before the receipt nothing is told, since a kill would leave no trace of the turn.
    fn pass_events_on(&mut self) {
        if self.receipt.is_none() {
            for event in self.follower.events.drain(..) {
                (self.shared.sink)(Event::Chat(self.watch.folder.chat.clone(), event));
            }
        }
    }

    async fn finish(mut self, status: Option<ExitStatus>) {
        let report = self.follower.report();
        if self.receipt.is_some() && matches!(report.outcome, Outcome::Answer(_)) {
            // The answer has been paid for and counts, but the next turn would know nothing of this one.
            let cause = format!("Claude Code: {}", self.watch.projects.display());
            self.follower.events.push(ChatEvent::Unsaved { cause });
            self.confirm();
        }
        let refusal = self.receipt.take().map(|receipt| (receipt, self.why_not_received(status)));
        let mut events = Vec::new();
        if refusal.is_none() {
            let folder = self.watch.folder.clone();
            let tokens = report.tokens;
            let booking = blocking(move || {
                folder.change(|record| {
                    record.has_begun = true;
                    record.tokens += tokens;
                    record.info.updated = chrono::Utc::now().timestamp_millis();
                })
            });
            if let Ok(record) = booking.await {
                events.push(ChatEvent::Tokens { total: record.tokens, context: self.follower.context(), window: None });
            }
            events.push(ChatEvent::TurnEnded(report));
        }

        // The chat must be free before anyone hears of the end.
        let Self { shared, running, watch, files, lock, .. } = self;
        drop((files, lock));
        shared.turns().remove(&watch.folder.chat);
        for event in events {
            (shared.sink)(Event::Chat(watch.folder.chat.clone(), event));
        }
        if let Some((receipt, error)) = refusal {
            receipt.send(Err(error)).ok();
        }
        running.ended.set(()).ok();
    }

    fn why_not_received(&self, status: Option<ExitStatus>) -> Error {
        let mut said = String::from_utf8_lossy(&fs::read(&self.complaints).unwrap_or_default()).into_owned();
        if said.trim().is_empty()
            && let Outcome::Failed(error) = self.follower.report().outcome
        {
            said = error.message;
        }
        // A process that was killed says nothing, and another try may well succeed.
        let kind = if said.trim().is_empty() { Trouble::Unknown } else { Trouble::Refused };
        let status = status.map(|status| status.to_string()).unwrap_or_default();
        Error { kind, msg: msg!("claude-ended-early", status = status, cause = excerpt(&said, 400)) }
    }
}
