//! Prompt files: written for an agent, edited elsewhere, changed by an agent, and handed over.

use codex_orchestrator::model::project::{Access, WriteScope};
use codex_orchestrator::project::prompts::{PromptFolder, file_name};
use codex_orchestrator::runtime::{PromptDraft, PromptFiles, Service};

use super::*;
use crate::lab::{Gate, Reply, flow};

const FIRST: &str = "Work as <<agent:A>>.";
const FILE: &str = "Instructions";

fn a() -> AgentId {
    "A".into()
}

pub(super) fn path(stage: &Stage, name: &str) -> PathBuf {
    stage.project.join(format!(".codex-orchestrator/prompts/A/{name}.md"))
}

/// A runtime that has read the prompt files.
fn open(stage: &Stage) -> Service {
    let service = stage.service();
    until(&service.handle, "the prompt files", |view| view.prompt_files(&project(), &a()).is_some());
    service
}

fn begin(stage: &Stage) -> Service {
    seed(stage, flow("start A").workflow());
    open(stage)
}

fn prompt_files(handle: &Handle) -> PromptFiles {
    handle.view().prompt_files(&project(), &a()).unwrap().clone()
}

fn await_prompt(handle: &Handle, text: &str) {
    wait_for(text, || agent(handle, "A").prompt == text);
}

fn save(handle: &Handle, name: &str, base: &str, text: &str) -> Pending<()> {
    handle.save_prompt(project(), a(), name.into(), PromptDraft { text: text.into(), base: base.into() })
}

/// Runs the project without a window, and gives all that was printed.
fn run(stage: &Stage) -> String {
    let finished = stage.start_here(&["run", "--input", "Go."]).finish().exits(0);
    finished.out + &finished.err
}

#[test]
fn a_file_saved_by_notepad_is_taken_in() {
    let stage = Stage::quiet();
    let service = begin(&stage);
    assert_eq!(fs::read_to_string(path(&stage, FILE)).unwrap(), FIRST);
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    for (bytes, text) in [("\u{feff}Prüfe\r\nalles".into(), "Prüfe\nalles"), (utf16("Größer\r\n"), "Größer\n")] {
        fs::write::<_, Vec<u8>>(path(&stage, FILE), bytes).unwrap();
        await_prompt(&service.handle, text);
    }
    drop(service);

    fs::write(path(&stage, FILE), "Work as <<agent:Edited>>.").unwrap();
    run(&stage);
    fs::write(path(&stage, FILE), b"Pr\xfcfe").unwrap();
    let refused = stage.start_here(&["run", "--input", "Go."]).finish();
    assert!(refused.code != Some(0) && refused.err.contains("Instructions.md"), "{refused:?}");
    assert_eq!(stage.order(), "Edited");
}

#[test]
fn an_agent_cannot_rewrite_its_own_prompt() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell(
            "f=.codex-orchestrator/prompts/A/Instructions.md; printf '<<agent:Own>>' > $f; touch -t 202001010000 $f",
        ),
        _ => "Done.".into(),
    });
    let service = begin(&stage);
    let access = Access { write: WriteScope::Project, ..Access::default() };
    service.handle.set_up_project(project(), "Shop".into(), access).wait().unwrap();
    drop(service);
    run(&stage);
    assert_eq!(fs::read_to_string(path(&stage, FILE)).unwrap(), "<<agent:Own>>");
    let told = run(&stage);
    assert!(told.contains("changed during a turn"), "{told}");
    assert_eq!(stage.order(), "A A");

    let service = open(&stage);
    let handle = &service.handle;
    assert!(prompt_files(handle).mark.held);
    assert_eq!(refusal(handle.activate_prompt(project(), a(), FILE.into(), "other".into())), "prompts-changed-outside");
    handle.activate_prompt(project(), a(), FILE.into(), "<<agent:Own>>".into()).wait().unwrap();
    drop(service);
    run(&stage);
    assert_eq!(stage.order(), "A A Own");
}

#[test]
fn a_codex_team_in_the_same_folder_cannot_rewrite_a_prompt() {
    let stage = Stage::new(|request| match request.number {
        0 => Reply::shell("printf '<<agent:Own>>' > .codex-orchestrator/prompts/A/Instructions.md"),
        _ => "Done.".into(),
    });
    drop(begin(&stage));
    let folder = stage.project.to_str().unwrap();
    stage
        .cli(&["task-bridge", "codex-team", "start", "--repo-root", folder, "--input", "Go.", "--max-steps", "1"])
        .exits(5);
    assert_eq!(fs::read_to_string(path(&stage, FILE)).unwrap(), "<<agent:Own>>");
    assert!(run(&stage).contains("changed during a turn"));
    assert_eq!(stage.order(), "A");
}

#[test]
fn a_change_during_a_turn_is_held_even_if_the_program_is_killed() {
    let gate = Gate::default();
    let held = gate.clone();
    let stage = Stage::new(move |_| Reply::from("Done.").after(&held));
    seed(&stage, flow("start A").workflow());
    let running = stage.start_here(&["run", "--input", "Go."]);
    stage.await_requests(1);
    fs::write(path(&stage, FILE), "Changed").unwrap();
    drop(running);
    gate.open();

    let service = open(&stage);
    let handle = &service.handle;
    assert!(prompt_files(handle).mark.held);
    assert_eq!(agent(handle, "A").prompt, FIRST);
    save(handle, FILE, "Changed", FIRST).wait().unwrap();
    assert!(!prompt_files(handle).mark.held);
    assert_eq!(fs::read_to_string(path(&stage, FILE)).unwrap(), FIRST);
}

#[test]
fn an_edit_between_turns_is_not_held() {
    let stage = Stage::quiet();
    let service = begin(&stage);
    tell(&service.handle, &a(), "Hello.");
    rest(&service.handle);
    // Any command on the prompt files comes after the reading that follows the turn.
    service.handle.keep_prompt_draft(project(), a(), FILE.into(), None).wait().unwrap();
    fs::write(path(&stage, FILE), "Mine").unwrap();
    await_prompt(&service.handle, "Mine");
}

#[test]
fn no_edit_from_elsewhere_is_overwritten() {
    let stage = Stage::quiet();
    let service = begin(&stage);
    let handle = &service.handle;
    fs::write(path(&stage, FILE), "Theirs").unwrap();
    assert_eq!(refusal(save(handle, FILE, FIRST, "Mine")), "prompts-changed-outside");
    assert_eq!(fs::read_to_string(path(&stage, FILE)).unwrap(), "Theirs");

    // A plan or an import sets the prompt: first alone, and then while the file changes too.
    handle.update_agent(project(), a(), |agent| agent.prompt = "Planned".into()).wait().unwrap();
    wait_for("a second file", || prompt_files(handle).folder.text("Instructions 2") == Some("Planned"));
    assert_eq!(prompt_files(handle).folder.text(FILE), Some("Theirs"));
    let file = path(&stage, "Instructions 2");
    let both = move |agent: &mut Agent| {
        agent.prompt = "Planned again".into();
        fs::write(file, "Theirs again").unwrap();
    };
    handle.update_agent(project(), a(), both).wait().unwrap();
    wait_for("a third file", || prompt_files(handle).folder.text("Instructions 3") == Some("Planned again"));
    assert_eq!(prompt_files(handle).folder.text("Instructions 2"), Some("Theirs again"));
    assert_eq!(agent(handle, "A").prompt_file.as_deref(), Some("Instructions 3"));
}

#[test]
fn a_file_renamed_elsewhere_is_followed_and_a_deleted_one_stays_in_force() {
    let stage = Stage::quiet();
    let service = begin(&stage);
    let handle = &service.handle;
    fs::rename(path(&stage, FILE), path(&stage, "Rules").with_extension("MD")).unwrap();
    wait_for("the new name", || agent(handle, "A").prompt_file.as_deref() == Some("Rules"));
    fs::remove_dir_all(stage.project.join(".codex-orchestrator/prompts")).unwrap();
    wait_for("the file to be missed", || prompt_files(handle).folder.files.is_empty());
    handle.start_run(project(), None, Some("Go.".into())).wait().unwrap();
    rest(handle);
    assert_eq!(stage.order(), "A");
    assert!(!path(&stage, "Rules").exists(), "it is not written again unasked");

    save(handle, "Rules", FIRST, FIRST).wait().unwrap();
    fs::write(path(&stage, "Rules"), "Watched again").unwrap();
    await_prompt(handle, "Watched again");
}

#[test]
fn files_are_created_chosen_renamed_and_deleted() {
    let stage = Stage::quiet();
    let service = begin(&stage);
    let handle = &service.handle;
    let active = || (agent(handle, "A").prompt_file.unwrap_or_default(), agent(handle, "A").prompt);
    assert_eq!(refusal(handle.create_prompt(project(), a(), "instructions.MD".into())), "prompts-name-taken");
    assert_eq!(handle.create_prompt(project(), a(), " Night shift.md ".into()).wait().unwrap(), "Night shift");
    save(handle, "Night shift", "", "Be quiet.").wait().unwrap();
    assert_eq!(refusal(save(handle, "Night shift", "Be quiet.", &"x".repeat(1_000_001))), "file-too-large");
    assert_eq!(active(), (FILE.into(), FIRST.into()));
    handle.activate_prompt(project(), a(), "Night shift".into(), "Be quiet.".into()).wait().unwrap();
    assert_eq!(refusal(handle.rename_prompt(project(), a(), "Night shift".into(), FILE.into())), "prompts-name-taken");
    handle.rename_prompt(project(), a(), "Night shift".into(), "NIGHT SHIFT".into()).wait().unwrap();
    assert_eq!(active(), ("NIGHT SHIFT".into(), "Be quiet.".into()));
    handle.delete_prompt(project(), a(), "NIGHT SHIFT".into()).wait().unwrap();
    assert_eq!(active(), Default::default());
    assert_eq!(prompt_files(handle).folder.files.len(), 1);
}

#[test]
fn no_name_leads_out_of_the_folder() {
    let bad = [
        "", " .md", "../x", "..", "a/b", r"a\b", "C:x", "CON", "con.txt", "Nul .md", "COM1", "LPT²", "a\nb", ".hidden",
    ];
    for name in bad.into_iter().chain([&*"x".repeat(61)]) {
        assert!(file_name(name).is_err(), "{name:?}");
    }
    for name in ["Console", "COM10", "v1.2", "Prüfung 评审"] {
        assert_eq!(file_name(name).as_deref(), Ok(name));
    }
    let folder = PromptFolder::read("project".as_ref(), &"../../x".into()).path;
    assert_eq!(folder.parent().unwrap(), PathBuf::from("project/.codex-orchestrator/prompts"));
}

#[test]
fn unchanged_text_is_handed_over_once_unless_that_failed() {
    let stage = Stage::new(|request| match request.last_user().contains("Refused") {
        true => Reply::fail(400, "No."),
        false => "Understood.".into(),
    });
    let service = begin(&stage);
    let hand_over = |handle: &Handle| handle.hand_over_prompt(project(), a()).wait().unwrap();
    assert_eq!([hand_over(&service.handle), hand_over(&service.handle)], [true, false]);
    rest(&service.handle);
    drop(service);

    let service = open(&stage);
    let handle = &service.handle;
    assert!(!hand_over(handle));
    assert_eq!(stage.model.count(), 1);
    assert!(stage.turns()[0].last_user().contains(FIRST));
    save(handle, FILE, FIRST, "Refused").wait().unwrap();
    assert!(hand_over(handle));
    wait_for("the failed handover to be forgotten", || !prompt_files(handle).mark.has_handed("Refused"));
}
