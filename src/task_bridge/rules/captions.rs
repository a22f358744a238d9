//! What the user is shown of a message to an agent: its tasks by their titles, and none of their IDs.

use super::{Delivery, Subject, Task};
use crate::base::text;
use crate::model::handoff::Caption;
use crate::msg;

/// A caption holds this much of a requirement or a result. The message as it was sent has all.
const TEXT_BYTES: usize = 2000;
const LISTED: usize = 20;

impl Task {
    /// The first line of its requirement.
    pub fn title(&self) -> String {
        let first_line = self.requirement.trim_start().lines().next().unwrap_or_default();
        text::excerpt(first_line.trim_start_matches(['#', ' ']), 160)
    }
}

impl Delivery {
    pub fn caption(&self, tasks: &[&Task]) -> Caption {
        let name = &self.agent;
        let [task] = tasks else {
            let lines: Vec<String> = tasks.iter().take(LISTED).map(|task| format!("- {}", task.title())).collect();
            return Caption {
                title: msg!("ledger-caption-several", name = name, count = tasks.len()),
                text: lines.join("\n"),
            };
        };
        let title = text::excerpt(&task.title(), 80);
        let (title, words) = match self.subject {
            Subject::Dispatch => (msg!("ledger-caption-dispatch", name = name, task = title), &task.requirement),
            Subject::Reminder => (msg!("ledger-caption-reminder", name = name, task = title), &task.requirement),
            Subject::Summary | Subject::Update { .. } | Subject::FollowUp | Subject::Backfill => {
                (msg!("ledger-caption-state", name = name, task = title, state = task.state.label()), &task.result)
            }
        };
        let start = &words[..words.floor_char_boundary(TEXT_BYTES)];
        Caption { title, text: if start.len() < words.len() { format!("{start} …") } else { words.clone() } }
    }
}
