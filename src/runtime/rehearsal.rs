//! A run of the real engine in which the user decides each answer. It reaches no chat, command, file or store.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use chrono::Local;

use crate::base::{Arg, Msg, NodeId, RunId, Time};
use crate::engine::state::{Handoff, Phase, WorkState};
use crate::engine::{self, Effect, Env, Input};
use crate::journal::Event;
use crate::model::chat::{CommandResult, ErrorKind, Outcome, Quota, TurnError, TurnReport};
use crate::model::handoff::{Payload, Source};
use crate::model::inbox::{Cause, Decision, InboxItem};
use crate::model::items::ItemState;
use crate::model::order::{Begin, Launch, Order};
use crate::model::project::Project;
use crate::model::settings::Settings;
use crate::msg;
use crate::prompt::{items, status};
use crate::workflow::graph::Graph;
use crate::workflow::{Kind, Limits, NewChat, StartSource, WireIndex, Workflow, same_status};

#[derive(Clone)]
pub struct Rehearsal {
    project: std::sync::Arc<Project>,
    pub state: WorkState,
    /// Its own clock, which moves only from one Schedule to the next.
    pub now: Time,
    /// What has happened, oldest first.
    pub timeline: Vec<Msg>,
    /// The wires that have been travelled, by their places.
    pub travelled: BTreeSet<WireIndex>,
    /// The states of the child runs of items and attempts.
    children: BTreeMap<RunId, WorkState>,
}

/// Something that the run waits for.
pub struct Question {
    pub node: Option<NodeId>,
    pub text: Msg,
    pub choices: Vec<Choice>,
}

#[derive(Clone)]
pub struct Choice {
    pub label: Msg,
    /// It is the way in which things go wrong.
    pub bad: bool,
    input: Input,
    at: Option<Time>,
    /// The child run that takes the input.
    child: Option<RunId>,
}

impl Choice {
    fn new(label: Msg, input: Input) -> Self {
        Self { label, bad: false, input, at: None, child: None }
    }

    fn bad(label: Msg, input: Input) -> Self {
        Self { bad: true, ..Self::new(label, input) }
    }
}

impl Rehearsal {
    /// Starts a workflow that has no problems.
    pub fn new(workflow: &Workflow, now: Time) -> Self {
        let mut workflow =
            Workflow { limits: Limits { turns: workflow.limits.turns, ..Limits::default() }, ..workflow.clone() };
        for (number, agent) in workflow.agents.iter_mut().enumerate() {
            agent.id = if agent.id.is_empty() { number.to_string().into() } else { agent.id.clone() };
            agent.chat = Some(number.to_string().into());
            agent.new_chat = NewChat::Never;
            agent.monitor = None;
            agent.plans = false;
        }
        let from_answer = |kind: &Kind| matches!(kind, Kind::Start { source: StartSource::LastAnswer, .. });
        let begin = if workflow.nodes.iter().any(|node| from_answer(&node.kind)) {
            Begin::Answer(Payload::of(Source::User, "0"))
        } else {
            Begin::Signal(String::new())
        };
        let project = Project { id: "rehearsal".into(), workflow: workflow.clone(), ..Project::default() }.into();
        let mut rehearsal = Self {
            project,
            state: WorkState::default(),
            now,
            timeline: Vec::new(),
            travelled: BTreeSet::new(),
            children: BTreeMap::new(),
        };
        let launch = Launch { id: "rehearsal".into(), workflow, drawn: true, begin, files: None };
        rehearsal.take(None, Input::Order(Order::Start(Box::new(launch))));
        while rehearsal.sync_children() {}
        rehearsal
    }

    /// The routed turns so far.
    pub fn turns(&self) -> u64 {
        self.state.run.as_ref().map_or(0, |run| run.spent.turns)
    }

    /// Empty when the run has ended.
    pub fn questions(&self) -> Vec<Question> {
        let Some(run) = self.state.open_run() else { return Vec::new() };
        let mut questions: Vec<Question> = self.state.inbox_items.iter().map(inbox_question).collect();
        questions.extend(work_questions(&self.state));
        for item in run.items().filter(|item| item.state == ItemState::Running) {
            for mut question in self.children.get(&item.run).into_iter().flat_map(work_questions) {
                question.text = msg!("need-in-item", item = item.label.title(), reason = question.text);
                for choice in &mut question.choices {
                    choice.child = Some(item.run.clone());
                }
                questions.push(question);
            }
        }
        let next = run.schedules.iter().filter(|(_, due)| **due > self.now).min_by_key(|(_, due)| **due);
        if questions.is_empty()
            && let Some((node, &due)) = next
        {
            let choices = vec![Choice { at: Some(due), ..Choice::new(msg!("rehearsal-skip-ahead"), Input::Tick) }];
            questions.push(Question {
                node: Some(node.clone()),
                text: msg!("rehearsal-waits", time = Arg::Time { time: due }),
                choices,
            });
        }
        questions
    }

    pub fn choose(&mut self, choice: &Choice) {
        self.now = choice.at.unwrap_or(self.now);
        self.take(choice.child.as_ref(), choice.input.clone());
        while self.sync_children() {}
    }

    /// Does for the child runs what the runtime does for real ones, and says whether that changed the parent.
    fn sync_children(&mut self) -> bool {
        let before = self.state.clone();
        for run in before.abandoned.keys() {
            self.children.remove(run);
            self.take(None, Input::ItemReported { run: run.clone(), report: Err(msg!("end-stopped")) });
        }
        let Some(run) = before.open_run() else { return false };
        for batch in &run.batches {
            for item in batch.items.iter().filter(|item| item.state == ItemState::Running) {
                let child = Some(&item.run);
                if !self.children.contains_key(&item.run) {
                    let launch = run.launch_of(&self.project.id, batch, item);
                    self.take(child, Input::Order(Order::Start(Box::new(launch))));
                }
                self.take(child, Input::Allowed(before.allowance_of(item)));
                for (inbox_item, decision) in item.decisions.clone() {
                    self.take(child, Input::Order(Order::Decide { inbox_item, decision }));
                }
                if let Some(report) = self.children[&item.run].report_to_parent() {
                    self.take(None, Input::ItemReported { run: item.run.clone(), report: Ok(report) });
                }
            }
        }
        self.state != before
    }

    fn take(&mut self, child: Option<&RunId>, input: Input) {
        let settings = Settings::default();
        let quota = Quota::default();
        let word = |msg: &Msg| msg.to_string();
        let env = Env {
            now: self.now,
            zone: &Local,
            project: &self.project,
            settings: &settings,
            quota: &quota,
            data_folder: &self.project.folder,
            keeps_files: false,
            most_turns: usize::MAX,
            word: &word,
        };
        let state = match child {
            Some(child) => self.children.entry(child.clone()).or_default(),
            None => &mut self.state,
        };
        let mut inputs = VecDeque::from([input]);
        while let Some(input) = inputs.pop_front() {
            let transition = match engine::step(state, input, &env) {
                Ok(transition) => transition,
                Err(refusal) => return self.timeline.push(refusal),
            };
            if let Some(next) = transition.state {
                *state = next;
            }
            for (_, event) in transition.events {
                if let Event::Routed { wires, .. } = &event {
                    self.travelled.extend(wires);
                }
                let is_told_by_parent =
                    child.is_some() && matches!(event, Event::RunFinished { .. } | Event::NeedsYou { .. });
                if !is_told_by_parent
                    && !matches!(event, Event::RunStarted { .. } | Event::Confirmed { .. } | Event::Decided { .. })
                {
                    self.timeline.extend(event.msg());
                }
            }
            inputs.extend(transition.effects.into_iter().filter_map(|effect| match effect {
                Effect::Send(sent) => {
                    Some(Input::Received { chat: sent.chat, turn: sent.id.as_str().into(), message: Some(sent.id) })
                }
                Effect::Verify { handoff, .. } => Some(Input::Verified { handoff, present: true }),
                _ => None,
            }));
        }
    }
}

/// The turns and Checks that are under way.
fn work_questions(state: &WorkState) -> Vec<Question> {
    let Some(run) = state.open_run() else { return Vec::new() };
    let mut questions = Vec::new();
    let working = state.handoffs.iter().filter(|handoff| handoff.phase == Phase::Confirmed);
    questions.extend(working.filter_map(|handoff| turn_question(&run.graph, handoff)));
    for check in &run.checks {
        let Some((ticket, _)) = check.running else { continue };
        let result =
            |code| Input::Checked { ticket, reply: Ok(CommandResult { exit_code: Some(code), output: String::new() }) };
        let choices =
            vec![Choice::new(msg!("rehearsal-passes"), result(0)), Choice::bad(msg!("rehearsal-fails"), result(1))];
        questions.push(Question { node: Some(check.node.clone()), text: msg!("rehearsal-check"), choices });
    }
    questions
}

fn turn_question(graph: &Graph, handoff: &Handoff) -> Option<Question> {
    let content = &handoff.content;
    let chat = handoff.chat.as_ref()?;
    let turn = handoff.turn.as_ref()?;
    let node = graph.index_of(content.node.as_ref()?)?;
    let agent = graph.agent(&content.agent)?;
    let ending = |outcome| Input::TurnEnded { chat: chat.clone(), report: TurnReport::bare(turn.clone(), outcome) };
    let picks = content.payload.parts.iter().filter_map(|part| {
        let Source::Attempt { number, .. } = part.from else { return None };
        Some(Choice::new(msg!("items-attempt", number = number), ending(Outcome::Answer(items::pick_line(number)))))
    });
    if matches!(graph.kind(node), Kind::Pick { .. }) {
        let text = msg!("rehearsal-turn", name = &agent.name);
        return Some(Question { node: content.node.clone(), text, choices: picks.collect() });
    }
    let list = match graph.longest_list_after(node) {
        None => "",
        Some(1) => r#"["A"]"#,
        Some(_) => r#"["A", "B"]"#,
    };
    // The turn's ID makes each answer a new one, so that the repeat lock stays out of it.
    let answer = |given: &str| {
        let mut actions = agent.actions.iter();
        ending(Outcome::Answer(
            match actions.clone().find(|action| same_status(&action.status, given)).or(actions.next()) {
                Some(action) => serde_json::json!({
                    "schema_version": 1, "status": "completed", "summary": turn, "reason": "…", "artifacts": [],
                    "action": action.action, "target": action.target,
                })
                .to_string(),
                None => format!("{turn} {list}\n\n{}", status::line(given)),
            },
        ))
    };
    let mut statuses = graph.routed_statuses(node);
    let is_plain = statuses.is_empty() || graph.is_plain_from(node);
    if agent.manager && content.payload.parts.iter().any(|part| matches!(part.from, Source::Failure { .. })) {
        statuses.push(status::RETRY);
    }
    let mut choices: Vec<Choice> =
        statuses.iter().map(|given| Choice::new(msg!("kind-named", name = *given), answer(given))).collect();
    choices.extend(is_plain.then(|| Choice::new(msg!("rehearsal-answers"), answer(status::NONE))));
    let error = TurnError { kind: ErrorKind::Final, message: msg!("rehearsal-made-up").to_string() };
    choices.push(Choice::bad(msg!("rehearsal-fails"), ending(Outcome::Failed(error))));
    Some(Question { node: content.node.clone(), text: msg!("rehearsal-turn", name = &agent.name), choices })
}

fn inbox_question(inbox_item: &InboxItem) -> Question {
    let decide = |decision| Input::Order(Order::Decide { inbox_item: inbox_item.id, decision });
    let send = |status: &String| {
        Choice::new(
            msg!("kind-named", name = status),
            decide(Decision::Send { text: None, status: Some(status.clone()) }),
        )
    };
    let mut choices = match inbox_item.cause {
        Cause::Ask { .. } => vec![
            Choice::new(msg!("rehearsal-reply"), decide(Decision::Answer(String::new()))),
            Choice::bad(msg!("rehearsal-reject"), decide(Decision::Reject(String::new()))),
        ],
        Cause::Pick { ref candidates } => {
            let numbers = candidates.iter().map(|candidate| candidate.number);
            numbers
                .map(|number| Choice::new(msg!("items-attempt", number = number), decide(Decision::Pick(number))))
                .collect()
        }
        Cause::UnclearStatus | Cause::NoRoute { .. } if !inbox_item.statuses.is_empty() => {
            inbox_item.statuses.iter().map(send).collect()
        }
        _ => vec![Choice::new(inbox_item.resume_label(), decide(Decision::Resume))],
    };
    choices.extend(
        (inbox_item.is_halt() && inbox_item.allows(&Decision::Skip))
            .then(|| Choice::bad(msg!("rehearsal-skip"), decide(Decision::Skip))),
    );
    Question { node: inbox_item.node.clone(), text: inbox_item.reason(), choices }
}
