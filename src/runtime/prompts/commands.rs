//! What the user does with prompt files. A command that puts a text in force names the text that the user saw.

use super::{PromptDraft, PromptMark};
use crate::base::text::{same_name, sha256};
use crate::base::{AgentId, Msg, ProjectId};
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::Order;
use crate::msg;
use crate::project::folder::canonical;
use crate::project::prompts::{PromptFolder, file_name};
use crate::runtime::{Handle, Pending, Runtime};
use crate::workflow::Agent;

impl Handle {
    /// Makes an empty file, which is the active one if the agent had none. Gives its name.
    pub fn create_prompt(&self, project: ProjectId, agent: AgentId, name: String) -> Pending<String> {
        self.revise(project, agent, move |agent, mark, mut folder| {
            let name = file_name(&name)?;
            if folder.file(&name).is_some() || is_active(agent, &name) {
                return Err(msg!("prompts-name-taken", name = name));
            }
            folder.write(&name, "")?;
            if agent.prompt_file.is_none() {
                mark.put_in_force(agent, Some((&name, "")));
            }
            Ok(name)
        })
    }

    /// Writes the draft, unless the file no longer holds the text that the draft started from.
    pub fn save_prompt(&self, project: ProjectId, agent: AgentId, name: String, draft: PromptDraft) -> Pending<()> {
        self.revise(project, agent, move |agent, mark, mut folder| {
            let text = draft.text.replace("\r\n", "\n");
            match folder.file(&name).map(|file| file.text.clone()).transpose()? {
                Some(found) if *found == text => {}
                Some(found) if *found != draft.base => return Err(msg!("prompts-changed-outside", name = name)),
                Some(_) => folder.write(&name, &text)?,
                None => folder.write(&file_name(&name)?, &text)?,
            }
            mark.drafts.remove(&name);
            if is_active(agent, &name) {
                mark.put_in_force(agent, Some((&name, &text)));
            }
            Ok(())
        })
    }

    /// Keeps unsaved text across a restart, or drops it.
    pub fn keep_prompt_draft(
        &self,
        project: ProjectId,
        agent: AgentId,
        name: String,
        draft: Option<PromptDraft>,
    ) -> Pending<()> {
        self.revise(project, agent, move |_, mark, _| {
            match draft {
                Some(draft) => mark.drafts.insert(name, draft),
                None => mark.drafts.remove(&name),
            };
            Ok(())
        })
    }

    /// Makes the file the active one, or accepts its held change, provided that it still holds `seen`.
    pub fn activate_prompt(&self, project: ProjectId, agent: AgentId, name: String, seen: String) -> Pending<()> {
        self.revise(project, agent, move |agent, mark, folder| {
            if folder.text(&name) != Some(&seen) {
                return Err(msg!("prompts-changed-outside", name = name));
            }
            mark.put_in_force(agent, Some((&name, &seen)));
            Ok(())
        })
    }

    /// Leaves the agent without a prompt. Its files stay.
    pub fn deactivate_prompt(&self, project: ProjectId, agent: AgentId) -> Pending<()> {
        self.revise(project, agent, |agent, mark, _| {
            mark.put_in_force(agent, None);
            Ok(())
        })
    }

    /// Gives the new name.
    pub fn rename_prompt(&self, project: ProjectId, agent: AgentId, name: String, to: String) -> Pending<String> {
        self.revise(project, agent, move |agent, mark, folder| {
            let to = file_name(&to)?;
            if is_active(agent, &to) && !is_active(agent, &name) {
                return Err(msg!("prompts-name-taken", name = to));
            }
            folder.rename(&name, &to)?;
            if is_active(agent, &name) {
                let prompt = agent.prompt.clone();
                let held = mark.held;
                mark.put_in_force(agent, Some((&to, &prompt)));
                mark.held = held;
            }
            let draft = mark.drafts.remove(&name);
            mark.drafts.extend(draft.map(|draft| (to.clone(), draft)));
            Ok(to)
        })
    }

    /// Deleting the active file leaves the agent without a prompt.
    pub fn delete_prompt(&self, project: ProjectId, agent: AgentId, name: String) -> Pending<()> {
        self.revise(project, agent, move |agent, mark, folder| {
            folder.delete(&name)?;
            mark.drafts.remove(&name);
            if is_active(agent, &name) {
                mark.put_in_force(agent, None);
            }
            Ok(())
        })
    }

    /// Sends the prompt that is in force to the agent's chat. False if the chat has been given that text already.
    pub fn hand_over_prompt(&self, project: ProjectId, agent: AgentId) -> Pending<bool> {
        self.with(move |runtime| {
            let prompt = runtime.revise_prompt(&project, &agent, |agent, mark, _| {
                if agent.prompt.trim().is_empty() {
                    return Err(msg!("prompts-nothing-to-hand", name = &agent.name));
                } else if mark.has_handed(&agent.prompt) {
                    return Ok(None);
                }
                mark.handed = Some(sha256(&agent.prompt));
                Ok(Some(agent.prompt.clone()))
            })?;
            let Some(prompt) = prompt else { return Ok(false) };
            let content = HandoffContent::message(agent.clone(), Purpose::Prompt, prompt);
            let sent = runtime.order(&project, Order::Send(Box::new(content)));
            if sent.is_err() {
                runtime.forget_handed(&project, &agent)?;
            }
            sent.map(|()| true)
        })
    }

    fn revise<T: Send + 'static>(
        &self,
        project: ProjectId,
        agent: AgentId,
        change: impl FnOnce(&mut Agent, &mut PromptMark, PromptFolder) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        self.with(move |runtime| runtime.revise_prompt(&project, &agent, change))
    }
}

impl Runtime {
    /// Lets the prompt be handed over again, since it did not arrive or the agent has another chat.
    pub(in crate::runtime) fn forget_handed(&mut self, id: &ProjectId, agent: &AgentId) -> Result<(), Msg> {
        if self.view.prompt_files(id, agent).is_none_or(|prompt_files| prompt_files.mark.handed.is_none()) {
            return Ok(());
        }
        self.revise_prompt(id, agent, |_, mark, _| {
            mark.handed = None;
            Ok(())
        })
    }

    fn revise_prompt<T>(
        &mut self,
        id: &ProjectId,
        agent: &AgentId,
        change: impl FnOnce(&mut Agent, &mut PromptMark, PromptFolder) -> Result<T, Msg>,
    ) -> Result<T, Msg> {
        let stored = self.marks_and_project(id)?.remove(agent).unwrap_or_default();
        let (known, before) = self.agent(id, agent)?;
        let folder = PromptFolder::read(&canonical(&known.project.folder)?, agent);
        let mut after = before.clone();
        let mut mark = stored.clone();
        let result = change(&mut after, &mut mark, folder);
        if result.is_ok() && (after != before || mark != stored) {
            self.store_prompts(id, vec![(before, after, mark)])?;
        }
        self.read_prompts(id).and(result)
    }
}

fn is_active(agent: &Agent, name: &str) -> bool {
    agent.prompt_file.as_ref().is_some_and(|active| same_name(active, name))
}
