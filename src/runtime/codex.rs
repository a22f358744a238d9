//! The connectors, and their state in the view.

use std::sync::Arc;

use super::Runtime;
use crate::connector::{Connector, Event, Sink};

#[derive(Default)]
pub(super) struct Connectors {
    codex: Option<Arc<dyn Connector>>,
    simulated: Option<Arc<dyn Connector>>,
}

impl Runtime {
    /// The simulated connector if `demo`, else Codex.
    pub(super) fn connector(&mut self, demo: bool) -> Arc<dyn Connector> {
        let handle = self.handle.clone();
        let _sink: Sink = Arc::new(move |event| handle.post(move |runtime| runtime.on_connector(demo, event)));
        let slot = if demo { &self.connectors.simulated } else { &self.connectors.codex };
        slot.clone().expect("a connector")
    }

    pub(super) fn track_link(&mut self, demo: bool, event: &Event) {
        match event {
            Event::Link(link) if !demo => self.view_mut().link = link.clone(),
            Event::Quota(quota) if !demo => self.view_mut().quota = quota.clone(),
            _ => {}
        }
    }

    pub(super) async fn shut_down_connectors(&mut self) {
        for connector in [self.connectors.codex.take(), self.connectors.simulated.take()].into_iter().flatten() {
            connector.shut_down().await.ok();
        }
    }
}
