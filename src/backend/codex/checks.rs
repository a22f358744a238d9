//! Runs a Check's command in Codex's sandbox, follows its output, and ends it when it is no longer wanted.
//!
//! Under the Windows sandbox Codex neither streams a command's output nor ends a command. It also drops the output
//! after its first MiB, and all of it at a timeout. So there the output goes into a file, which is read as it grows.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::check_output::{CheckOutput, Stream};
use super::check_shell::{Invocation, Shell};
use super::protocol::{ExecParams, ExecReply, OutputDelta, Streaming, parse};
use super::sandbox::profile;
use super::server::{Ending, Server};
use crate::backend::{CheckControl, Error, Trouble};
use crate::base::paths::plain;
use crate::base::text::excerpt;
use crate::model::chat::{CommandResult, Sandbox};
use crate::msg;

/// How often a running Check's output is passed on.
const REFRESH: Duration = Duration::from_millis(200);

/// A Check whose output file grows beyond this is ended before it fills the disk, and fails.
const MOST_LOG_BYTES: u64 = 2 << 30;

/// The exit code by which Codex reports a timeout. A command can end with it too.
const TIMED_OUT: i32 = 124;

#[derive(Deserialize)]
struct Environment {
    shell: Shell,
}

/// A Check that Codex has been asked to run. Its output is in the server's state for as long as this lives.
struct RunningCheck<'a> {
    server: &'a Server,
    sandbox: &'a Sandbox,
    id: String,
    /// Only on Windows.
    log: Option<LogFile>,
}

impl Server {
    /// For the process that [`Server::in_sandbox`] has started with this sandbox.
    pub async fn exec(
        &self,
        command: &str,
        sandbox: &Sandbox,
        limit: Duration,
        control: CheckControl,
    ) -> Result<CommandResult, Error> {
        let environment = self.ask("environment/info", json!({"environmentId": "local"})).await?;
        let Environment { shell } = parse(environment)?;
        let mut check = RunningCheck::new(self, sandbox)?;
        let invocation = match &check.log {
            Some(log) => Invocation::powershell_into(&log.path, &shell, command, &sandbox.folder),
            None => Invocation::login_shell(&shell, command, &sandbox.folder),
        };
        let mut params = check.params(&invocation.arguments, limit);
        params.env = Some(json!(invocation.variables));
        if check.log.is_none() {
            params.streaming =
                Some(Streaming { process_id: check.id.clone(), stream_stdout_stderr: true, disable_output_cap: true });
        }
        if control.is_cancelled() {
            return Err(Error::check_cancelled());
        }

        let began = Instant::now();
        let request = self.ask_within(limit + self.patience, "command/exec", json!(params));
        let reply = check.follow(request, &control).await;
        if control.is_cancelled() {
            return Err(Error::check_cancelled());
        }
        let is_overdue = began.elapsed() >= limit;
        let output = check.output(CheckOutput::text);
        if check.is_flooding() {
            return Ok(CommandResult { exit_code: Some(1), output });
        }
        let reply: ExecReply = match reply {
            Ok(reply) => parse(reply)?,
            // Under the Windows sandbox, a timeout comes as a refusal.
            Err(error) if is_overdue && error.kind != Trouble::Unknown => {
                return Ok(CommandResult { exit_code: None, output });
            }
            Err(error) => return Err(error),
        };
        if is_overdue && reply.exit_code == TIMED_OUT {
            return Ok(CommandResult { exit_code: None, output });
        }
        // A start-up file that exits with 0 must not pass for the tests.
        if !check.output(CheckOutput::has_started) {
            let said = excerpt(&format!("{output} {}", reply.stderr), 600);
            return Err(Error::refused(msg!("check-not-started", code = reply.exit_code.to_string(), output = said)));
        }
        Ok(CommandResult { exit_code: Some(reply.exit_code), output })
    }

    pub fn on_check_output(&self, delta: OutputDelta) {
        if let Ok(bytes) = BASE64_STANDARD.decode(delta.delta_base64)
            && let Some(output) = self.state().checks.get_mut(&delta.process_id)
        {
            output.push(delta.stream, &bytes);
        }
    }
}

impl<'a> RunningCheck<'a> {
    fn new(server: &'a Server, sandbox: &'a Sandbox) -> Result<Self, Error> {
        let id = format!("check-{}", uuid::Uuid::new_v4());
        let mut log = None;
        if cfg!(windows) {
            let path = server.config.scratch().join(format!("{id}.log"));
            let unwritable = |cause: io::Error| msg!("file-unwritable", path = &path, cause = cause.to_string());
            log = Some(LogFile::create(&path).map_err(|cause| Error::refused(unwritable(cause)))?);
        }
        server.state().checks.insert(id.clone(), CheckOutput::default());
        Ok(Self { server, sandbox, id, log })
    }

    /// The parameters for running a program in the Check's sandbox.
    fn params(&self, arguments: &[String], limit: Duration) -> ExecParams {
        ExecParams {
            command: arguments.to_vec(),
            cwd: plain(&self.sandbox.folder),
            permission_profile: profile(self.sandbox),
            timeout_ms: limit.as_millis() as u64,
            env: None,
            streaming: None,
        }
    }

    fn output<T>(&self, read: impl FnOnce(&CheckOutput) -> T) -> T {
        read(&self.server.state().checks[&self.id])
    }

    /// Waits for the reply, which comes only when the command has ended.
    async fn follow<T>(&mut self, request: impl Future<Output = T>, control: &CheckControl) -> T {
        let mut request = pin!(request);
        loop {
            let reply = timeout(REFRESH, &mut request).await;
            self.read_log().await;
            if let Ok(reply) = reply {
                return reply;
            }
            control.show(self.output(CheckOutput::recent));
            if control.is_cancelled() || self.is_flooding() {
                self.end().await;
            }
        }
    }

    fn is_flooding(&self) -> bool {
        self.log.as_ref().is_some_and(|log| log.bytes_read > MOST_LOG_BYTES)
    }

    /// Reads what the file holds now. A command that outruns us must not keep us here.
    async fn read_log(&mut self) {
        let Some(log) = &mut self.log else { return };
        let length = log.file.metadata().map_or(0, |about| about.len());
        let mut buffer = vec![0; 1 << 16];
        while log.bytes_read < length
            && let Ok(count @ 1..) = log.file.read(&mut buffer)
        {
            log.bytes_read += count as u64;
            if let Some(output) = self.server.state().checks.get_mut(&self.id) {
                output.push(Stream::Stdout, &buffer[..count]);
            }
            tokio::task::yield_now().await;
        }
    }

    async fn end(&self) {
        let Some(log) = &self.log else {
            // It is refused if the command has just ended.
            self.server.ask("command/exec/terminate", json!({"processId": self.id})).await.ok();
            return;
        };
        // The process runs nothing but this Check, and its job object takes the command along.
        self.server.end(Ending::Wanted).await;
        // A process of the elevated sandbox's user might be outside that job.
        while log.has_writer() {
            sleep(REFRESH).await;
        }
    }
}

impl Drop for RunningCheck<'_> {
    fn drop(&mut self) {
        self.server.state().checks.remove(&self.id);
    }
}

/// It is opened before the command starts, so that the command cannot put a link to another file in its place.
struct LogFile {
    path: PathBuf,
    file: File,
    bytes_read: u64,
}

impl LogFile {
    fn create(path: &Path) -> io::Result<Self> {
        // cmd cannot open a file that someone else has open for writing.
        File::create_new(path)?;
        Ok(Self { path: path.to_owned(), file: File::open(path)?, bytes_read: 0 })
    }

    /// Whether cmd or a process that it started is still there. They share the file with no other writer.
    fn has_writer(&self) -> bool {
        const SHARING_VIOLATION: i32 = 32;
        File::options().write(true).open(&self.path).is_err_and(|cause| cause.raw_os_error() == Some(SHARING_VIOLATION))
    }
}

impl Drop for LogFile {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
