//! What the window remembers of itself: its size, its panes, and where the user was.

use serde::{Deserialize, Serialize};

use super::Page;
use crate::base::{AgentId, ProjectId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// In the system's points, while the window is not maximised.
    pub size: [f32; 2],
    pub maximized: bool,
    pub rail_width: f32,
    pub side_width: f32,
    /// Whether the log is open while the window is wide enough for it.
    pub log_open: bool,
    pub project: Option<ProjectId>,
    pub agent: Option<AgentId>,
    pub page: Page,
    pub narrow: Narrow,
}

/// The window as a column that stands beside another program.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Narrow {
    pub is_on: bool,
    pub is_on_top: bool,
    /// In the system's points, like the position.
    pub size: [f32; 2],
    pub position: Option<[f32; 2]>,
}

impl Default for Narrow {
    fn default() -> Self {
        Self { is_on: false, is_on_top: false, size: [380.0, 720.0], position: None }
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            size: [1280.0, 800.0],
            maximized: false,
            rail_width: 240.0,
            side_width: 320.0,
            log_open: true,
            project: None,
            agent: None,
            page: Page::Chat,
            narrow: Narrow::default(),
        }
    }
}
