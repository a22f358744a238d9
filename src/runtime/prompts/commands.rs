//! What the user does with prompt files. A command that puts a text in force names the text that the user saw.

use std::path::PathBuf;

use super::{PromptDraft, PromptMark, Revised};
use crate::base::text::{same_name, sha256};
use crate::base::{AgentId, Msg, ProjectId};
use crate::model::handoff::{HandoffContent, Purpose};
use crate::model::order::Order;
use crate::msg;
use crate::project::folder::canonical;
use crate::project::prompts::{PromptFolder, file_name};
use crate::runtime::{Handle, Pending};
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
        self.in_prompt_order(project, |handle, project| async move {
            let marked = handle.revise_now(project.clone(), agent.clone(), |agent, mark, _| {
                if agent.prompt.trim().is_empty() {
                    return Err(msg!("prompts-nothing-to-hand", name = &agent.name));
                } else if mark.has_handed(&agent.prompt) {
                    return Ok(None);
                }
                mark.handed = Some(sha256(&agent.prompt));
                Ok(Some(agent.prompt.clone()))
            });
            let Some(prompt) = marked.await? else { return Ok(false) };
            let sent = handle.with(move |runtime| {
                let content = HandoffContent::message(agent.clone(), Purpose::Prompt, prompt);
                let sent = runtime.order(&project, Order::Send(Box::new(content)));
                if sent.is_err() {
                    runtime.forget_handed(&project, &agent)?;
                }
                sent.map(|()| true)
            });
            sent.await
        })
    }

    fn revise<T: Send + 'static>(
        &self,
        project: ProjectId,
        agent: AgentId,
        change: impl FnOnce(&mut Agent, &mut PromptMark, PromptFolder) -> Result<T, Msg> + Send + 'static,
    ) -> Pending<T> {
        self.in_prompt_order(project, |handle, project| async move { handle.revise_now(project, agent, change).await })
    }

    /// The caller has reached its place in the project's queue.
    async fn revise_now<T: Send + 'static>(
        &self,
        project: ProjectId,
        agent: AgentId,
        change: impl FnOnce(&mut Agent, &mut PromptMark, PromptFolder) -> Result<T, Msg> + Send + 'static,
    ) -> Result<T, Msg> {
        let (folder, before, stored) = self.prompt_as_stored(project.clone(), agent).await?;
        let changed = self.spawn_blocking(move || {
            let folder = PromptFolder::read(&canonical(&folder)?, &before.id);
            let mut after = before.clone();
            let mut mark = stored.clone();
            let result = change(&mut after, &mut mark, folder);
            let is_changed = result.is_ok() && (after != before || mark != stored);
            Ok((result, is_changed.then_some((before, after, mark))))
        });
        let (result, revised) = changed.await?;
        self.store_and_read_prompts(project, revised).await.and(result)
    }

    /// The project's folder, the agent and its mark.
    fn prompt_as_stored(&self, project: ProjectId, agent: AgentId) -> Pending<(PathBuf, Agent, PromptMark)> {
        self.with(move |runtime| {
            let mark = runtime.marks_and_project(&project)?.remove(&agent).unwrap_or_default();
            let (known, agent) = runtime.agent(&project, &agent)?;
            Ok((known.project.folder.clone(), agent, mark))
        })
    }

    async fn store_and_read_prompts(&self, project: ProjectId, revised: Option<Revised>) -> Result<(), Msg> {
        let id = project.clone();
        self.with(move |runtime| runtime.store_prompts(&id, Vec::from_iter(revised))).await?;
        self.clone().read_prompts_now(project).await
    }
}

fn is_active(agent: &Agent, name: &str) -> bool {
    agent.prompt_file.as_ref().is_some_and(|active| same_name(active, name))
}
