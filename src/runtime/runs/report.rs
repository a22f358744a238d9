//! A run as a Markdown document: its outcome first, then what it cost, then each step with its evidence.

use std::path::PathBuf;

use super::timeline::{Step, Timeline, Turn, What};
use crate::base::text::{excerpt, ticks};
use crate::base::{Msg, RunId};
use crate::files::{ChangeKind, FileDiff, FileStore};
use crate::i18n::{self, clock, date_time, elapsed, number};
use crate::project::files;
use crate::runtime::{Handle, Pending};
use crate::t;

impl Handle {
    /// The run's report in the calling thread's language. It is also saved, if a path is given.
    pub fn run_report(&self, run: RunId, path: Option<PathBuf>) -> Pending<String> {
        let language = i18n::language();
        self.task(|handle| async move {
            let timeline = handle.whole_run(run).await?;
            let record = timeline.run.record.clone();
            let has_checkpoints = record.files.is_some() && record.folder.is_dir();
            let checkpoints = if has_checkpoints { Some(handle.file_store(record).await?) } else { None };
            let written = handle.blocking(move || {
                i18n::set_language(language);
                let text = report(&timeline, checkpoints.as_ref())?;
                path.map(|path| files::write(&path, &text)).transpose().map(|_| text)
            });
            written.await
        })
    }
}

fn report(timeline: &Timeline, checkpoints: Option<&FileStore>) -> Result<String, Msg> {
    let mut blocks = vec![format!("# {}", plain(timeline.run.title())), facts(timeline)];
    let mut section = |title: String, body: Vec<String>| {
        if !body.is_empty() {
            blocks.push(format!("## {title}"));
            blocks.extend(body);
        }
    };
    section(
        t!("runs-task"),
        Vec::from_iter(Some(timeline.task()).filter(|task| *task != timeline.run.title()).and_then(quote)),
    );
    section(t!("runs-result"), result(timeline));
    section(t!("runs-tab-usage"), usage(timeline));
    section(t!("runs-report-files"), changed_files(timeline, checkpoints)?);
    let mut steps = Vec::new();
    for step in &timeline.steps {
        let changed = step.turn().map(|turn| changed_in(turn, timeline, checkpoints)).transpose()?;
        steps.extend(tell(timeline, step, &changed.unwrap_or_default()));
    }
    section(t!("runs-tab-timeline"), steps);
    Ok(blocks.join("\n\n") + "\n")
}

fn facts(timeline: &Timeline) -> String {
    let run = &timeline.run;
    let summary = &timeline.run.record;
    let mut facts = vec![
        (t!("runs-column-state"), run.run_state.msg().to_string()),
        (t!("runs-report-workflow"), plain(&summary.name)),
        (t!("runs-column-run"), code(&summary.id)),
        (t!("runs-report-folder"), code(&timeline.project.folder.to_string_lossy())),
    ];
    // A queued task has neither.
    if summary.started > 0 {
        facts.push((t!("runs-report-started"), date_time(summary.started)));
        facts.push((t!("runs-column-duration"), elapsed(summary.spent.millis)));
    }
    facts.extend((summary.attempt > 0).then(|| (t!("runs-report-attempts"), summary.attempt.to_string())));
    facts.extend(
        timeline.project.run_folder().into_iter().map(|path| (t!("runs-run-folder"), code(&path.to_string_lossy()))),
    );
    facts.extend(summary.rewind_of.iter().map(|of| (t!("runs-report-rewind-of"), code(of))));
    list(facts.into_iter().map(|(label, value)| format!("**{label}:** {value}")))
}

fn result(timeline: &Timeline) -> Vec<String> {
    let waits =
        timeline.run.record.inbox_item.iter().map(|inbox_item| format!("**{}**", plain(&inbox_item.to_string())));
    let last = timeline.result().into_iter().flat_map(|result| {
        let said = t!("runs-report-last-word", name = plain(&result.names));
        let evidence = result.evidence.filter(|_| timeline.run.is_stored()).map(|evidence| evidence.to_string());
        [Some(said), quote(&result.words), Some(list(result.route.as_deref().map(routed).into_iter().chain(evidence)))]
    });
    waits.chain(last.flatten()).collect()
}

fn usage(timeline: &Timeline) -> Vec<String> {
    let heads = [
        t!("kind-agent"),
        t!("runs-turns"),
        t!("runs-time"),
        t!("runs-tokens"),
        t!("runs-cached"),
        t!("runs-commands"),
        t!("runs-failed"),
    ];
    let row = |name: String, [turns, millis, tokens, cached, commands, failed]: [i64; 6]| {
        let known = |count| if timeline.run.is_stored() { number(count) } else { "–".to_owned() };
        format!(
            "| {name} | {} | {} | {} | {} | {} | {} |",
            number(turns),
            elapsed(millis),
            known(tokens),
            known(cached),
            known(commands),
            known(failed)
        )
    };
    let mut rows = vec![format!("| {} |", heads.join(" | ")), "|---|--:|--:|--:|--:|--:|--:|".to_owned()];
    let mut total = [0; 6];
    for agent in &timeline.agents {
        let own = [
            agent.turns as i64,
            agent.millis,
            agent.tokens as i64,
            agent.cached as i64,
            agent.commands as i64,
            agent.failed_commands as i64,
        ];
        total.iter_mut().zip(own).for_each(|(sum, part)| *sum += part);
        rows.push(row(plain(&agent.name), own));
    }
    rows.push(row(format!("**{}**", t!("runs-total")), total));
    Vec::from_iter((!timeline.turns.is_empty()).then(|| rows.join("\n")))
}

fn changed_files(timeline: &Timeline, checkpoints: Option<&FileStore>) -> Result<Vec<String>, Msg> {
    let Some((checkpoints, change)) = checkpoints.zip(timeline.run.record.files.as_ref()) else {
        return Ok(patched_files(timeline));
    };
    let changed = checkpoints.diff(change)?.into_iter().map(file_line);
    let left_out = change.to.left_out.keys().map(|path| t!("decide-left-out", path = code(path)));
    let included = change.changed_included_files().into_iter();
    let included = included.map(|path| t!("decide-included-changed", path = code(&path)));
    let files = list(changed.chain(left_out).chain(included));
    Ok(if files.is_empty() { Vec::new() } else { vec![files] })
}

fn file_line(file: FileDiff) -> String {
    let lines = file.lines.map(|lines| format!(" +{} −{}", lines.added, lines.removed)).unwrap_or_default();
    let path = code(&file.path);
    match (file.kind, file.renamed_from) {
        (_, Some(old)) => format!("{} → {path}{lines}", code(&old)),
        (ChangeKind::Deleted, _) => format!("~~{path}~~{lines}"),
        _ => format!("{path}{lines}"),
    }
}

fn patched_files(timeline: &Timeline) -> Vec<String> {
    let files = list(timeline.patched_files().into_iter().filter_map(|(path, (added, removed))| {
        let path = code(&path.strip_prefix(&timeline.project.folder).ok()?.to_string_lossy());
        Some(format!("{path} +{added} −{removed}"))
    }));
    if files.is_empty() { Vec::new() } else { vec![files, t!("runs-report-files-note")] }
}

/// The paths that a turn changed.
fn changed_in(turn: &Turn, timeline: &Timeline, checkpoints: Option<&FileStore>) -> Result<Vec<String>, Msg> {
    match (checkpoints, &turn.files) {
        (Some(checkpoints), Some(change)) => Ok(checkpoints.changed_paths(change)?),
        (Some(_), None) => Ok(Vec::new()),
        (None, _) => {
            let paths = turn.changes().iter().map(|change| &change.path);
            let paths = paths.map(|path| path.strip_prefix(&timeline.project.folder).unwrap_or(path));
            Ok(paths.map(|path| path.to_string_lossy().into_owned()).collect())
        }
    }
}

fn tell(timeline: &Timeline, step: &Step, changed: &[String]) -> Vec<String> {
    let line = |text: String| format!("*{}* · {text}", clock(step.at));
    let mut blocks = match &step.what {
        What::Turn(turn) => turn_blocks(timeline, step, turn, changed),
        What::Check { command, millis, result } => vec![
            format!("### {}", t!("kind-check")),
            line(elapsed(*millis)),
            list([ran(command, result.exit_code)]),
            quote(&fenced("", &result.output)).filter(|_| !result.output.trim().is_empty()).unwrap_or_default(),
        ],
        What::InboxItem { inbox_item, decision } => {
            let mut blocks = vec![format!("### {}", t!("runs-waited")), line(plain(&inbox_item.reason().to_string()))];
            blocks.extend(decision.as_ref().map(|decision| plain(&Timeline::decision(decision).to_string())));
            blocks
        }
        What::Note { msg, .. } => vec![line(plain(&msg.to_string()))],
    };
    blocks.extend(timeline.route_line(step).as_deref().map(routed));
    blocks.retain(|block| !block.is_empty());
    blocks
}

fn turn_blocks(timeline: &Timeline, step: &Step, turn: &Turn, changed: &[String]) -> Vec<String> {
    let place = turn.number.map(|number| format!("{number}. ")).unwrap_or_default();
    let mut facts = vec![format!("*{}*", clock(step.at))];
    facts.extend(turn.report.is_some().then(|| elapsed(turn.millis)));
    facts.extend((turn.tokens() > 0).then(|| t!("runs-token-count", count = turn.tokens())));
    facts.extend((turn.cached() > 0).then(|| t!("runs-cached-count", count = turn.cached())));
    facts.extend(turn.remarks().map(|remark| remark.to_string()));
    let mut blocks = vec![format!("### {place}{}", plain(&turn.content.to)), facts.join(" · ")];
    blocks.extend(quote(turn.words()));
    let reason = turn.envelope.iter().filter(|said| said.reason != said.summary);
    blocks.extend(reason.map(|said| format!("**{}:** {}", t!("runs-reason"), plain(&said.reason))));
    let commands = turn.commands().iter().map(|run| ran(&run.command, run.exit_code));
    let changes = changed.iter().map(|path| t!("runs-report-changed", path = code(path)));
    let delivered =
        turn.file.iter().filter(|_| step.route.is_some()).map(|file| t!("runs-report-delivered", path = code(file)));
    let idle = (timeline.run.is_stored() && turn.answer().is_some() && turn.commands().is_empty())
        .then(|| turn.evidence().to_string());
    blocks.push(list(idle.into_iter().chain(commands).chain(changes).chain(delivered)));
    blocks
}

fn routed(route: &str) -> String {
    format!("**{}:** {}", t!("runs-column-route"), plain(route))
}

fn ran(command: &str, exit_code: Option<i32>) -> String {
    let command = code(&excerpt(command, 300));
    let result = Timeline::exit(exit_code);
    if exit_code == Some(0) { format!("{command} → {result}") } else { format!("{command} → **{result}**") }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().map(|item| format!("- {item}")).collect::<Vec<_>>().join("\n")
}

// What users and models wrote must not change the document's structure, or load anything when it is viewed.

fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in excerpt(text, usize::MAX).chars() {
        escaped.extend("\\`*_[]<|#".contains(character).then_some('\\').into_iter().chain([character]));
    }
    escaped
}

fn quote(text: &str) -> Option<String> {
    use pulldown_cmark::{Event, Parser, Tag};
    let is_active = |event| matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }));
    let text = text.trim().replace("\r\n", "\n").replace('\r', "\n");
    let text = if Parser::new(&text).any(is_active) { fenced("", &text) } else { text };
    let lines: Vec<String> = text.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn code(text: &str) -> String {
    let ticks = ticks(text, 1);
    let space = if text.contains('`') { " " } else { "" };
    format!("{ticks}{space}{}{space}{ticks}", text.replace(['\n', '\r'], " "))
}

/// The text as a block of code.
pub(super) fn fenced(language: &str, text: &str) -> String {
    let ticks = ticks(text, 3);
    format!("{ticks}{language}\n{}\n{ticks}", text.trim_end())
}
