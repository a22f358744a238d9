//! What the user has to say on a run's change, until it goes back to the team.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A line by its number: in the new file, unless it was removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LinePlace {
    Removed(u32),
    Present(u32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LineComment {
    pub place: LinePlace,
    /// The line itself.
    pub quoted: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comments {
    /// Each file's are in the order of their places.
    by_path: BTreeMap<String, Vec<LineComment>>,
    /// On the change as a whole.
    pub general: String,
}

impl Comments {
    pub fn on(&self, path: &str) -> &[LineComment] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// Those on lines, each with the path of its file.
    pub fn on_lines(&self) -> impl Iterator<Item = (&str, &LineComment)> {
        self.by_path.iter().flat_map(|(path, comments)| comments.iter().map(move |comment| (path.as_str(), comment)))
    }

    /// How many lines have one.
    pub fn count(&self) -> usize {
        self.on_lines().count()
    }

    pub fn is_blank(&self) -> bool {
        self.count() == 0 && self.general.trim().is_empty()
    }

    /// Takes the place of an earlier comment on that line.
    pub fn put(&mut self, path: &str, comment: LineComment) {
        self.remove(path, comment.place);
        let comments = self.by_path.entry(path.to_owned()).or_default();
        let position = comments.partition_point(|known| known.place < comment.place);
        comments.insert(position, comment);
    }

    pub fn remove(&mut self, path: &str, place: LinePlace) {
        if let Some(comments) = self.by_path.get_mut(path) {
            comments.retain(|known| known.place != place);
        }
    }
}
