//! Proposes a commit message and a branch name for a run's change.

use crate::base::RunId;
use crate::base::text::excerpt;
use crate::journal::run::RunRecord;
use crate::runtime::{Handle, Pending};

const SUBJECT_CHARACTERS: usize = 72;

/// A longer answer is a report, and does not belong in a commit.
const MOST_BODY_BYTES: usize = 2000;

const WORDS_IN_A_BRANCH_NAME: usize = 6;

impl Handle {
    /// The first line of the task, and below it the last words of an agent that changed files.
    pub fn propose_commit_message(&self, run: RunId) -> Pending<String> {
        self.task(|handle| async move {
            let timeline = handle.whole_run(run.clone()).await?;
            let task = handle.beside_the_loop(move |store, _| store.read(|reader| reader.run_task(&run))).await?;
            let record = &timeline.run.record;
            let lines = task.lines().chain([&*record.name, &*record.id]);
            let mut titles = lines.map(|line| line.trim().trim_start_matches(['#', ' ']).trim_end_matches('.'));
            let subject = excerpt(titles.find(|title| !title.is_empty()).unwrap_or_default(), SUBJECT_CHARACTERS);
            let last_work = timeline.sent().rfind(|(_, turn)| turn.files.is_some() && turn.answer().is_some());
            let body = last_work.map(|(_, turn)| turn.words().trim()).filter(|words| words.len() <= MOST_BODY_BYTES);
            let mut message = format!("{subject}\n\n{}", body.unwrap_or_default());
            // Git refuses a NUL, and `git log` would pass the other controls on to the terminal.
            message.retain(|character| !character.is_control() || matches!(character, '\n' | '\t'));
            Ok(message.trim_end().to_owned())
        })
    }
}

/// The first words of the task, or else the run's ID.
pub fn propose_branch_name(run: &RunRecord) -> String {
    let task = run.task.to_lowercase();
    let words = task.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = excerpt(&words.take(WORDS_IN_A_BRANCH_NAME).collect::<Vec<_>>().join("-"), 50);
    if name.is_empty() { run.id.to_string() } else { name.trim_end_matches(['…', '-']).to_owned() }
}
