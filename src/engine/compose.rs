//! Puts together the message that a handoff sends next, with all that is in force on its turn.

use std::path::PathBuf;
use std::sync::Arc;

use super::answers::{built_in_statuses, legal_actions, required_file, worst_streak};
use super::long_texts::Shortener;
use super::{Engine, Outgoing, Way};
use crate::base::ChatId;
use crate::engine::state::Handoff;
use crate::model::chat::Mode;
use crate::model::handoff::{HandoffContent, Payload, Purpose, message_id};
use crate::msg;
use crate::prompt::{action, wording};
use crate::workflow::graph::Graph;
use crate::workflow::plan;

impl Engine<'_> {
    pub(super) fn compose(&self, handoff: &Handoff, ticket: u64, chat: ChatId) -> Outgoing {
        let content = &*handoff.content;
        let project = self.env.project;
        let lang = self.env.project.lang;
        let mut outgoing =
            Outgoing { ticket, chat, id: message_id(&content.id, handoff.number), ..Outgoing::default() };
        outgoing.also_writable.clone_from(&content.also_writable);
        outgoing.run.clone_from(&content.run);
        self.brief(content, &mut outgoing);
        self.brief_on_background(&mut outgoing);
        if self.is_isolated() {
            // A reviewer may build and test in a copy. Without a copy, a turn would be in the user's own folder.
            outgoing.copy = self.copy_of(&handoff.files);
            outgoing.read_only = outgoing.copy.is_none() || self.receiver(content).is_none_or(|agent| agent.manager);
        }
        outgoing.mode = content.mode;
        outgoing.read_only |= self.is_for_pick(content) || content.mode != Mode::Work;
        let choices = self.route_choices(content);
        outgoing.text = match (&handoff.follow_up, content.purpose) {
            // A reviewer does not know the history, so it has to be asked anew.
            _ if content.mode == Mode::Review => content.payload.text().to_owned(),
            (Some(follow_up), _) => wording::follow_up(follow_up, &choices, lang, self.env.word),
            (None, Purpose::Plan) => plan::request(content.payload.text(), &content.agent, &project.workflow, lang),
            (None, _) => {
                let text = self.text_of(content, &mut outgoing);
                [text].into_iter().chain(self.notes(handoff)).collect::<Vec<_>>().join("\n\n")
            }
        };
        if handoff.follow_up.is_none() {
            outgoing.attachments.clone_from(&content.attachments);
        }
        let actions =
            self.node_of(content).zip(self.state.run.as_ref()).map(|(node, run)| legal_actions(&run.graph, node));
        outgoing.schema = match (&handoff.follow_up, content.purpose) {
            (_, Purpose::Plan) => Some(plan::schema()),
            _ => actions.filter(|actions| !actions.is_empty()).map(|actions| action::schema(&actions)),
        };
        if content.purpose == Purpose::Compact {
            outgoing.way = Way::Compact;
        } else if handoff.via_queue {
            // The other client takes nothing but the text. A follow-up follows a message that had the background in it.
            if handoff.follow_up.is_some() {
                outgoing.quoted.clear();
            }
            let context = outgoing.context.drain(..).map(|(_, text)| text);
            let schema = outgoing.schema.take().map(|schema| format!("JSON Schema: {schema}"));
            let quoted = outgoing.quoted.drain(..).map(|(name, text)| format!("{name}:\n{}", wording::fenced(&text)));
            let parts: Vec<String> = context.chain(quoted).chain([outgoing.text]).chain(schema).collect();
            outgoing.way = Way::Queue;
            outgoing.text = parts.join("\n\n");
        }
        outgoing
    }

    /// The handoff as the model reads it. What the user typed into the chat goes as it is, however long.
    fn text_of(&self, content: &HandoffContent, outgoing: &mut Outgoing) -> String {
        let word = |payload: &Payload| wording::content(content.purpose, payload, self.env.project.lang);
        if !content.purpose.is_routed() && content.purpose != Purpose::Paste {
            return word(&content.payload);
        }
        Shortener::new(self.env, content.run.as_ref(), &mut outgoing.files).fit(&content.payload, word)
    }

    /// The receiver's role, model and sandbox. While a run is open, its copy of the agent holds for every message.
    fn brief(&self, content: &HandoffContent, outgoing: &mut Outgoing) {
        let project = self.env.project;
        let lang = self.env.project.lang;
        if content.purpose == Purpose::Diagnosis {
            outgoing.context.push(("role".into(), wording::diagnosis_role(lang).into()));
            outgoing.read_only = true;
            outgoing.internal = true;
            return;
        }
        let of_run =
            self.state.open_run().map(|run| run.graph.clone()).filter(|graph| graph.agent(&content.agent).is_some());
        let graph = of_run.unwrap_or_else(|| Arc::new(Graph::new(project.workflow.clone())));
        let Some(agent) = graph.agent(&content.agent) else { return };
        outgoing.context.push(("role".into(), wording::role(agent, &graph, lang)));
        if agent.manager {
            outgoing.context.push(("automation".into(), wording::automation(self.state.open_run().is_some(), lang)));
        }
        let current = self.receiver(content).unwrap_or(agent);
        outgoing.destination = current.destination();
        outgoing.model = current.model.clone();
        outgoing.effort = current.effort.clone();
        if let Some(model) = self.state.open_run().and_then(|run| run.models.get(&agent.id)) {
            outgoing.model = Some(model.clone());
            // The agent's effort was chosen for its own model, and this one may lack it.
            outgoing.effort = None;
        }
        outgoing.read_only = agent.only_reads() || current.only_reads();
    }

    /// What holds for this handoff alone.
    fn notes(&self, handoff: &Handoff) -> Vec<String> {
        let content = &handoff.content;
        let (Some(node), Some(run)) = (self.node_of(content), &self.state.run) else { return Vec::new() };
        let graph = &run.graph;
        let project = self.env.project;
        let lang = self.env.project.lang;
        if let Some(batch) = self.batch_shown_in(&content.payload) {
            return vec![wording::pick(&run.batches[batch].candidates(), lang)];
        }
        let Some(agent) = graph.agent_at(node) else { return Vec::new() };
        let mut notes = Vec::from_iter(
            project.run_folder().into_iter().map(|folder| wording::run_folder(&folder.to_string_lossy(), lang)),
        );
        let actions = legal_actions(graph, node);
        let routed = graph.routed_statuses(node);
        if !actions.is_empty() {
            let rows = actions.iter().map(|action| {
                let meaning = graph.status(&action.status).map_or("", |status| &status.meaning);
                let file = required_file(graph, node, action, run.attempt);
                let path = file.map(|file| self.files_folder(handoff).join(file).display().to_string());
                (action.action.as_str(), action.target.as_str(), meaning, path)
            });
            notes.push(wording::actions(rows, lang));
        } else if !routed.is_empty() && graph.nodes_of(agent).nth(1).is_some() {
            notes.push(wording::step_statuses(&routed, lang));
        }
        if let Some(most) = graph.longest_list_after(node) {
            notes.push((self.env.word)(&msg!("model-give-list", most = most)));
        }
        if !built_in_statuses(agent, content).is_empty() {
            notes.push(wording::recovery(worst_streak(content) > Some(1), agent.plans, lang));
        }
        if let Some(change) = handoff.files.ready.as_ref().and_then(|ready| ready.findings.as_ref()) {
            let heading = (self.env.word)(&msg!("model-changed-files", count = change.count, path = &change.patch));
            notes.push(format!("{heading}\n{}", wording::fenced(&change.paths.join("\n"))));
        }
        notes
    }

    /// Where the files are that the handoff's actions require.
    pub(super) fn files_folder(&self, handoff: &Handoff) -> PathBuf {
        self.env.project.working_in(self.copy_of(&handoff.files).as_ref()).files_folder()
    }
}
