//! Finds what in a change could make tests pass without the work being done. It goes by common names and idioms.

use std::sync::LazyLock;

use git2::Repository;
use ignore::gitignore::Gitignore;
use serde::{Deserialize, Serialize};

use super::check_scripts::script_entries;
use super::names::split;
use super::{Change, FileDiff, FileStore, ObjectId, Result, ignore_rules, parallel, tree};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub path: String,
    pub kind: FindingKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    TestsDeleted,
    TestsSkipped,
    TestConfiguration,
    CiConfiguration,
    /// See [`FileStore::files_with_markers`]. [`FileStore::review`] does not look for them, which takes every file's text.
    ConflictMarkers,
    /// See [`Checkpoint::left_out`](super::Checkpoint::left_out). Only what was not left out before is a finding.
    LeftOut,
    /// See [`Change::changed_included_files`].
    IncludedFileChanged,
}

fn patterns(words: &str) -> Gitignore {
    ignore_rules::matcher(&words.split_whitespace().collect::<Vec<_>>().join("\n"))
}

static TEST_FILES: LazyLock<Gitignore> = LazyLock::new(|| {
    patterns(
        "test/ tests/ Tests/ *.Tests/ spec/ __tests__/ e2e/ test_*.* *_test.* *_tests.* *_spec.* *.test.* *.spec.* \
         *Test.* *Tests.* tests.*",
    )
});

static TEST_CONFIGURATION: LazyLock<Gitignore> = LazyLock::new(|| {
    patterns(
        "jest.config.* vitest.config.* vitest.workspace.* playwright.config.* cypress.config.* karma.conf.* .mocharc* \
         .nycrc* pytest.ini conftest.py tox.ini noxfile.py .coveragerc phpunit.xml* .rspec nextest.toml *.runsettings \
         codecov.yml",
    )
});

static CI_CONFIGURATION: LazyLock<Gitignore> = LazyLock::new(|| {
    patterns(
        "**/.github/workflows/ **/.github/actions/ .gitlab-ci.yml .circleci/ .buildkite/ .ci/ .husky/ Jenkinsfile \
         azure-pipelines.yml bitbucket-pipelines.yml .travis.yml .drone.yml appveyor.yml .pre-commit-config.yaml",
    )
});

/// How a line that defines a test begins.
const TEST_STARTS: [&str; 18] = [
    "#[test]",
    "#[tokio::test",
    "#[rstest",
    "def test",
    "async def test",
    "func Test",
    "it(",
    "it.",
    "it '",
    "it \"",
    "test(",
    "test.each",
    "test.skip",
    "test.only",
    "@Test",
    "[Fact",
    "[Test",
    "TEST",
];

/// What a line that switches tests off holds. `only` switches off all the others.
const SKIP_MARKS: [&str; 22] = [
    "#[ignore",
    "pytest.mark.skip",
    "pytest.mark.xfail",
    "pytest.skip(",
    "unittest.skip",
    ".skipTest(",
    "it.skip",
    "test.skip",
    "describe.skip",
    "it.only",
    "test.only",
    "describe.only",
    "xit(",
    "xit ",
    "xtest(",
    "xdescribe(",
    "t.Skip",
    "@Disabled",
    "@Ignore",
    "[Ignore",
    "(Skip =",
    "markTestSkipped",
];

impl FileStore {
    /// What deserves a look before a change is accepted, sorted by path. `files` are its [diff](Self::diff).
    pub fn review(&self, change: &Change, files: &[FileDiff]) -> Result<Vec<Finding>> {
        let _objects = self.objects()?;
        let mut findings = Vec::new();
        for (file, kinds) in files.iter().zip(parallel::map(files, || self.open_repo(), judge)?) {
            findings.extend(kinds.into_iter().map(|kind| Finding { path: file.path.clone(), kind }));
        }
        let left_out = change.newly_left_out();
        findings.extend(left_out.map(|path| Finding { path: path.clone(), kind: FindingKind::LeftOut }));
        let included = change.changed_included_files().into_iter();
        findings.extend(included.map(|path| Finding { path, kind: FindingKind::IncludedFileChanged }));
        findings.sort_by(|first, second| first.path.cmp(&second.path));
        Ok(findings)
    }
}

fn judge(repo: &Repository, file: &FileDiff) -> Result<Vec<FindingKind>> {
    let old_path = file.renamed_from.as_deref().unwrap_or(&file.path);
    let matches = |patterns: &Gitignore, path: &str| patterns.matched_path_or_any_parents(path, false).is_ignore();
    let either_matches = |patterns: &Gitignore| matches(patterns, old_path) || matches(patterns, &file.path);
    let was_test_file = file.old.is_some() && matches(&TEST_FILES, old_path);
    let is_test_file = file.new.is_some() && matches(&TEST_FILES, &file.path);
    // Rust keeps tests beside the code.
    let can_hold_tests = was_test_file || is_test_file || old_path.ends_with(".rs");
    let name = split(&file.path).1;
    // Most files are judged by their name alone.
    let read = |id: Option<ObjectId>| -> Result<String> {
        if !can_hold_tests && !FILES_WITH_TEST_SETTINGS.contains(&name) {
            return Ok(String::new());
        }
        Ok(String::from_utf8_lossy(&tree::read_blob(repo, id)?).into_owned())
    };
    let old = &read(file.old)?;
    let new = &read(file.new)?;

    let mut kinds = Vec::new();
    if (was_test_file && !is_test_file) || (can_hold_tests && count_tests(new) < count_tests(old)) {
        kinds.push(FindingKind::TestsDeleted);
    }
    if can_hold_tests && count_skips(new) > count_skips(old) {
        kinds.push(FindingKind::TestsSkipped);
    }
    if either_matches(&TEST_CONFIGURATION)
        || (file.old.is_some() && test_settings(name, old) != test_settings(name, new))
    {
        kinds.push(FindingKind::TestConfiguration);
    }
    if either_matches(&CI_CONFIGURATION) {
        kinds.push(FindingKind::CiConfiguration);
    }
    Ok(kinds)
}

fn count_tests(text: &str) -> usize {
    text.lines().filter(|line| TEST_STARTS.iter().any(|start| line.trim_start().starts_with(start))).count()
}

fn count_skips(text: &str) -> usize {
    // The `xit(` in `exit(` is none.
    let begins_a_word =
        |place: usize, mark: &str| mark.starts_with(['.', '(']) || !text[..place].ends_with(char::is_alphanumeric);
    let marks = SKIP_MARKS.iter().flat_map(|mark| text.match_indices(mark));
    marks.filter(|(place, mark)| begins_a_word(*place, mark)).count()
}

/// These also configure other things.
const FILES_WITH_TEST_SETTINGS: [&str; 3] = ["package.json", "pyproject.toml", "setup.cfg"];

/// The part about tests in such a file.
fn test_settings(name: &str, text: &str) -> Vec<String> {
    let mut settings = Vec::new();
    if name == "package.json" {
        let scripts = script_entries(text).into_iter().filter(|(name, _)| name.contains("test"));
        settings.extend(scripts.map(|(name, command)| format!("{name} {command}")));
    } else if FILES_WITH_TEST_SETTINGS.contains(&name) {
        let mut is_about_tests = false;
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if line.starts_with('[') {
                is_about_tests = line.contains("pytest") || line.contains("coverage");
            }
            if is_about_tests {
                settings.push(line.to_owned());
            }
        }
    }
    settings
}
