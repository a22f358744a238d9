//! Decides which files are ignored: those that the rules ignored when the run began, and those that they ignore now.

use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::checkpoint::Origin;
use super::names::{IGNORES_CASE, WORKSPACE, join};

/// Like Git, this skips a line that is no valid pattern.
pub(super) fn matcher(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    let _ = builder.case_insensitive(IGNORES_CASE);
    builder.allow_unclosed_class(false);
    for line in text.lines() {
        let _ = builder.add_line(None, &with_plain_braces(line));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// To the `ignore` crate, `*.{js,map}` is a choice of endings. To Git, braces are letters like any other.
fn with_plain_braces(pattern: &str) -> String {
    let mut escaped = String::new();
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        if matches!(letter, '{' | '}') {
            escaped.push('\\');
        }
        escaped.push(letter);
        if letter == '\\' {
            escaped.extend(letters.next());
        }
    }
    escaped
}

struct RuleFile {
    matcher: Gitignore,
    /// The folder that it applies to, if that is in the project.
    folder: String,
    /// The way down to the project, if it is not.
    way_down: String,
}

/// The rule files that apply in one folder, weakest first.
#[derive(Clone, Default)]
pub(super) struct IgnoreRules {
    at_start: Vec<Arc<RuleFile>>,
    now: Vec<Arc<RuleFile>>,
    have_changed: bool,
}

impl IgnoreRules {
    pub fn outside_the_project(origin: &Origin) -> Self {
        let files = origin.outer_rules.iter().map(|rules| RuleFile {
            matcher: matcher(&rules.text),
            folder: String::new(),
            way_down: rules.way_down.clone(),
        });
        let now: Vec<_> = files.map(Arc::new).collect();
        Self { at_start: now.clone(), now, have_changed: false }
    }

    /// The rules in a subfolder, given the texts of its `.gitignore`.
    pub fn enter(&self, folder: &str, at_start: Option<&str>, now: Option<&str>) -> Self {
        let parse =
            |text| Arc::new(RuleFile { matcher: matcher(text), folder: folder.to_owned(), way_down: String::new() });
        let mut rules = self.clone();
        let current = now.map(parse);
        rules.now.extend(current.clone());
        if at_start == now {
            rules.at_start.extend(current);
        } else {
            rules.at_start.extend(at_start.map(parse));
            rules.have_changed = true;
        }
        rules
    }

    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        if is_folder && path == WORKSPACE {
            return false;
        }
        ignored_by(&self.now, path, is_folder) || (self.have_changed && ignored_by(&self.at_start, path, is_folder))
    }
}

fn ignored_by(files: &[Arc<RuleFile>], path: &str, is_folder: bool) -> bool {
    for file in files.iter().rev() {
        let verdict = if file.way_down.is_empty() {
            file.matcher.matched(path[file.folder.len()..].trim_start_matches('/'), is_folder)
        } else {
            file.matcher.matched(join(&file.way_down, path), is_folder)
        };
        if !verdict.is_none() {
            return verdict.is_ignore();
        }
    }
    false
}
