//! Keeps one Codex running: starts it when it is wanted, and again, ever later, after it has failed.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, sleep_until};

use super::server::{Ending, Server};
use super::{Config, locate};
use crate::backend::{Error, Event, Sink};
use crate::base::Msg;
use crate::model::chat::Link;
use crate::msg;

/// A start that fails this often in a row is no accident.
const TRIES: u32 = 3;

pub struct Supervisor {
    sink: Sink,
    /// Locked for the whole of a start.
    starter: Mutex<Starter>,
    /// The newest process, which may be starting or have ended.
    newest: watch::Sender<Option<Arc<Server>>>,
    closed: watch::Sender<bool>,
}

struct Starter {
    config: Config,
    up: Option<(Arc<Server>, Instant)>,
    failures: u32,
    not_before: Instant,
    /// Why the last start failed. Callers get it at once until the next start is due.
    refusal: Option<Msg>,
}

impl Starter {
    async fn reset(&mut self) {
        if let Some((server, _)) = self.up.take() {
            server.end(Ending::Wanted).await;
        }
        self.failures = 0;
        self.not_before = Instant::now();
        self.refusal = None;
    }

    fn back_off(&mut self) {
        let pause = Duration::from_millis(100 << self.failures.min(9)).min(Duration::from_secs(30));
        self.not_before = Instant::now() + pause;
        self.failures += 1;
    }
}

impl Supervisor {
    pub fn new(config: Config, sink: Sink) -> Arc<Self> {
        let starter = Starter { config, up: None, failures: 0, not_before: Instant::now(), refusal: None };
        let newest = watch::Sender::new(None);
        let closed = watch::Sender::new(false);
        Arc::new(Self { sink, starter: Mutex::new(starter), newest, closed })
    }

    /// The process, if one runs.
    pub fn running(&self) -> Option<Arc<Server>> {
        self.newest.borrow().clone().filter(|server| !server.is_ending())
    }

    /// The process, which is started if need be.
    pub async fn server(self: &Arc<Self>) -> Result<Arc<Server>, Error> {
        let mut closed = self.closed.subscribe();
        let result = tokio::select! {
            biased;
            _ = closed.wait_for(|closed| *closed) => Err(msg!("codex-closed")),
            result = async { self.ensure(&mut *self.starter.lock().await).await } => result,
        };
        result.map_err(Error::refused)
    }

    /// Ends the process and lets the next one start at once.
    pub async fn reset(&self) {
        self.starter.lock().await.reset().await;
    }

    /// Like [`Self::reset`], and the next process is this program. `None` searches for one.
    pub async fn reset_to(&self, program: Option<PathBuf>) {
        let mut starter = self.starter.lock().await;
        starter.config.program = program;
        starter.reset().await;
    }

    pub async fn close(&self) {
        self.closed.send_replace(true);
        let _no_start = self.starter.lock().await;
        if let Some(server) = self.newest.send_replace(None) {
            server.end(Ending::Wanted).await;
        }
    }

    async fn ensure(self: &Arc<Self>, starter: &mut Starter) -> Result<Arc<Server>, Msg> {
        if let Some((server, since)) = starter.up.clone() {
            if !server.is_ending() {
                return Ok(server);
            }
            if let Ending::Fault(why) = server.ended().await {
                tracing::warn!(key = %why.key, "Codex is started again");
                (self.sink)(Event::Note(msg!("codex-restarted", why = &why)));
                self.tell(Link::Restarting(why));
            }
            if server.state().has_ended_a_turn || since.elapsed() > Duration::from_secs(60) {
                starter.failures = 0;
            }
            starter.up = None;
            starter.back_off();
        } else if let Some(refusal) = starter.refusal.clone().filter(|_| Instant::now() < starter.not_before) {
            return Err(refusal);
        } else if starter.refusal.is_none() {
            self.tell(Link::Starting);
        }
        let mut tries = 0;
        let link = loop {
            sleep_until(starter.not_before).await;
            tries += 1;
            let link = match self.start(&starter.config).await {
                Ok(server) => {
                    starter.up = Some((server.clone(), Instant::now()));
                    starter.refusal = None;
                    let watched = server.clone();
                    self.start_again_after(async move { drop(watched.ended().await) });
                    return Ok(server);
                }
                Err(link) => link,
            };
            starter.back_off();
            if tries == TRIES || starter.refusal.is_some() || !matches!(link, Link::Restarting(_)) {
                break link;
            }
        };
        self.tell(link.clone());
        let why = match link {
            Link::Missing(why) | Link::TooOld(why) => {
                starter.failures = 0;
                starter.not_before = Instant::now() + Duration::from_secs(1);
                why
            }
            Link::Restarting(why) => {
                self.start_again_after(sleep_until(starter.not_before));
                why
            }
            Link::Starting | Link::Up(_) => unreachable!("a failed start has a reason"),
        };
        Err(starter.refusal.insert(why).clone())
    }

    async fn start(&self, config: &Config) -> Result<Arc<Server>, Link> {
        let (program, version) = locate::find(config).await?;
        let server = Server::spawn(&program, config, &[], self.sink.clone())
            .map_err(|cause| Link::Missing(msg!("codex-unstartable", path = &program, cause = cause.to_string())))?;
        self.newest.send_replace(Some(server.clone()));
        if let Err(error) = server.greet(version.to_string()).await {
            server.end(Ending::Fault(error.msg.clone())).await;
            return Err(Link::Restarting(error.msg));
        }
        Ok(server)
    }

    fn start_again_after(self: &Arc<Self>, moment: impl Future<Output = ()> + Send + 'static) {
        let supervisor = Arc::downgrade(self);
        tokio::spawn(async move {
            moment.await;
            start_again(supervisor).await;
        });
    }

    fn tell(&self, link: Link) {
        (self.sink)(Event::Link(link));
    }
}

/// Boxed, since a start leads to the next one.
fn start_again(supervisor: Weak<Supervisor>) -> std::pin::Pin<Box<dyn Future<Output = ()> + Send>> {
    Box::pin(async move {
        if let Some(supervisor) = supervisor.upgrade() {
            supervisor.server().await.ok();
        }
    })
}
