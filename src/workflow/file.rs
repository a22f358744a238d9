//! Reading and writing the workflow file.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use serde_json::error::Category;

use super::{FAILURE, IfHeld, Kind, Output, VERSION, Workflow, is_failure, tidy_name};
use crate::base::text::{excerpt, fold};
use crate::base::{AgentId, Msg, NodeId, WorkflowId};
use crate::model::chat::parse_chat;
use crate::msg;

pub const MAX_MEGABYTES: u64 = 10;
pub const MAX_NODES: usize = 2000;
/// No node lies further from the origin, in points.
const MAX_DISTANCE: f32 = 1e6;

/// The workflow in a text that has no files beside it, such as a pasted one. See [`parse_with`].
pub fn parse(text: &str) -> Result<Workflow, Msg> {
    parse_with(text, |_| Err(msg!("workflow-prompt-no-folder")))
}

/// The workflow in a file's text, with chats as IDs and names in one spelling. It has yet to be validated.
/// `read_prompt` gives the text of an agent's `prompt_file`, which becomes its prompt.
pub fn parse_with(text: &str, mut read_prompt: impl FnMut(&str) -> Result<String, Msg>) -> Result<Workflow, Msg> {
    #[derive(Deserialize)]
    struct Head {
        #[serde(default)]
        nodes: Vec<IgnoredAny>,
    }
    #[derive(Deserialize)]
    struct Version {
        version: Option<u32>,
    }

    if text.len() as u64 > MAX_MEGABYTES * 1_000_000 {
        return Err(msg!("workflow-too-large", megabytes = MAX_MEGABYTES));
    }
    let text = text.trim_start_matches('\u{feff}');
    if !text.trim_start().starts_with('{') {
        return Err(msg!("workflow-not-an-object"));
    }
    match read::<Version>(text)?.version {
        Some(VERSION) => {}
        Some(version) => return Err(msg!("workflow-version", found = version.to_string(), known = VERSION)),
        None => return Err(msg!("workflow-no-version", known = VERSION)),
    }
    let count = read::<Head>(text)?.nodes.len();
    if count > MAX_NODES {
        return Err(msg!("workflow-too-many-nodes", count = count, limit = MAX_NODES));
    }
    let mut workflow: Workflow = read(&lower_keywords(text))?;
    for agent in &mut workflow.agents {
        if let Some(chat) = agent.chat.take().filter(|chat| !chat.trim().is_empty()) {
            let refusal = || msg!("workflow-bad-chat", name = &agent.name, chat = excerpt(&chat, 80));
            agent.chat = Some(parse_chat(&chat).ok_or_else(refusal)?);
        }
        if let Some(file) = agent.prompt_file.take().filter(|file| !file.trim().is_empty()) {
            let read =
                if agent.prompt.is_empty() { read_prompt(file.trim()) } else { Err(msg!("workflow-prompt-twice")) };
            agent.prompt = read.map_err(|cause| {
                msg!("workflow-prompt-file", name = &agent.name, file = excerpt(&file, 120), cause = cause)
            })?;
        }
    }
    forget_project(&mut workflow);
    tidy(&mut workflow);
    Ok(workflow)
}

/// The workflow as others can use it: without its chats and whatever else belongs to one project.
pub fn portable(workflow: &Workflow) -> Workflow {
    let mut workflow = workflow.clone();
    forget_project(&mut workflow);
    for agent in &mut workflow.agents {
        agent.chat = None;
        agent.if_held = IfHeld::Ask;
    }
    workflow
}

/// The text of the workflow's file.
pub fn export(workflow: &Workflow) -> String {
    serde_json::to_string_pretty(&portable(workflow)).expect("a workflow is plain data") + "\n"
}

/// The JSON Schema of the file.
pub fn schema() -> Value {
    schemars::schema_for!(Workflow).to_value()
}

/// Trims names and IDs, and spells each use of an agent, status or node as it is declared.
pub fn tidy(workflow: &mut Workflow) {
    let agents = declare(workflow.agents.iter_mut().map(|agent| &mut agent.name));
    let statuses = declare(workflow.statuses.iter_mut().map(|status| &mut status.name));
    let spell = |name: &mut String, declared: &HashMap<String, String>| {
        *name = declared.get(&fold(name)).cloned().unwrap_or_else(|| tidy_name(name));
    };
    workflow.agent_uses().for_each(|name| spell(name, &agents));
    for name in workflow.status_uses() {
        if is_failure(name) { *name = FAILURE.to_owned() } else { spell(name, &statuses) }
    }
    workflow.name = tidy_name(&workflow.name);

    let mut is_check = HashMap::new();
    let mut folded = HashMap::new();
    for node in &mut workflow.nodes {
        node.id = tidy_name(&node.id).into();
        node.pos = node.pos.map(|pos| pos.map(|value| value.clamp(-MAX_DISTANCE, MAX_DISTANCE)));
        is_check.insert(node.id.clone(), matches!(node.kind, Kind::Check { .. }));
        folded.entry(fold(&node.id)).or_insert_with(|| node.id.clone());
    }
    let spell_id = |id: &mut NodeId| {
        *id = tidy_name(id).into();
        if !is_check.contains_key(id)
            && let Some(declared) = folded.get(&fold(id))
        {
            *id = declared.clone();
        }
    };
    for wire in &mut workflow.wires {
        spell_id(&mut wire.from);
        spell_id(&mut wire.to);
        if wire.on.is_none() && is_check.get(&wire.from) == Some(&true) {
            wire.on = Some(Output::Pass);
        }
    }
    let actions = workflow.agents.iter_mut().flat_map(|agent| &mut agent.actions);
    actions.filter_map(|action| action.resets.as_mut()).for_each(spell_id);
}

/// Trims the names, and gives them by their folded forms.
fn declare<'a>(names: impl Iterator<Item = &'a mut String>) -> HashMap<String, String> {
    let declared = names.map(|name| {
        *name = tidy_name(name);
        (fold(name), name.clone())
    });
    declared.collect()
}

fn forget_project(workflow: &mut Workflow) {
    workflow.id = WorkflowId::default();
    for agent in &mut workflow.agents {
        agent.id = AgentId::default();
        agent.prompt_file = None;
        agent.hidden = false;
    }
}

/// Puts the values of the fields that hold keywords into lower case, without spaces around them. It works on the text, so
/// that errors keep their lines. A quote inside a string is escaped, so no string can be taken for such a field.
fn lower_keywords(text: &str) -> String {
    let mut lowered = text.to_owned();
    for field in [r#""kind""#, r#""on""#, r#""source""#, r#""if_held""#, r#""backend""#, r#""new_chat""#] {
        for (index, _) in text.match_indices(field) {
            let value = text[index + field.len()..].trim_start().strip_prefix(':');
            if let Some(value) = value.and_then(|value| value.trim_start().strip_prefix('"')) {
                let start = text.len() - value.len();
                let Some(end) = value.find('"').filter(|&end| !value[..end].contains('\\')) else { continue };
                let word = value[..end].trim_matches(' ').to_ascii_lowercase();
                lowered.replace_range(start..=start + end, &format!("{word}\"{}", " ".repeat(end - word.len())));
            }
        }
    }
    lowered
}

fn read<T: DeserializeOwned>(text: &str) -> Result<T, Msg> {
    let mut reader = serde_json::Deserializer::from_str(text);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| explain(error.inner(), error.path().to_string()))?;
    reader.end().map(|()| value).map_err(|error| explain(&error, String::new()))
}

fn explain(error: &serde_json::Error, path: String) -> Msg {
    let line = error.line().to_string();
    let words = error.to_string();
    let cause = words.rsplit_once(" at line ").map_or(&*words, |(cause, _)| cause);
    let quoted: Vec<&str> = cause.split('`').skip(1).step_by(2).collect();
    let (name, known) =
        quoted.split_first().map_or_else(Default::default, |(name, known)| (excerpt(name, 80), known.join(", ")));
    let cause = match error.classify() {
        Category::Eof => return msg!("workflow-cut-short", line = line),
        Category::Syntax | Category::Io => {
            return msg!("workflow-not-json", line = line, column = error.column().to_string(), cause = cause);
        }
        _ if cause.starts_with("unknown field") && known.is_empty() => msg!("workflow-no-such-field", name = name),
        _ if cause.starts_with("unknown field") => msg!("workflow-unknown-field", name = name, known = known),
        _ if cause.starts_with("unknown variant") => msg!("workflow-unknown-word", name = name, known = known),
        _ if cause.starts_with("missing field") => msg!("workflow-missing-field", name = name),
        _ if cause.starts_with("duplicate field") => msg!("workflow-doubled-field", name = name),
        _ => msg!("workflow-bad-value", cause = excerpt(cause, 200)),
    };
    if path == "." {
        msg!("workflow-at-line", line = line, cause = cause)
    } else {
        msg!("workflow-at-path", line = line, path = excerpt(&path, 120), cause = cause)
    }
}
