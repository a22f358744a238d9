//! Random workflows that pass validation, with every kind of node.

use codex_orchestrator::workflow::graph::Graph;
use codex_orchestrator::workflow::schedule::Schedule;
use codex_orchestrator::workflow::validate::problems;
use codex_orchestrator::workflow::{
    Action, Agent, FAILURE, IfHeld, Kind, Limits, Monitor, NewChat, Node, Output, StartSource, Status, Wire, Workflow,
};

use super::chance::Chance;

pub const STATUSES: [&str; 3] = ["Go", "Back", "Done"];
const NAMES: [&str; 4] = ["Boss", "Ada", "Bo", "Cy"];

pub fn random(chance: &mut Chance) -> Workflow {
    let has_sections = chance.one_in(3);
    loop {
        let room = chance.rng.usize(3..14);
        let graph =
            Graph::new(Draft { chance, team: Workflow::default(), room, has_sections, in_sections: Vec::new() }.draw());
        if problems(&graph, chance.now(), &chrono::Utc).iter().all(|problem| problem.hint) {
            return graph.clone();
        }
    }
}

struct Draft<'a> {
    chance: &'a mut Chance,
    team: Workflow,
    /// From so many nodes on, every open branch is brought to an end.
    room: usize,
    /// Whether it may get a For each or Attempts.
    has_sections: bool,
    /// The nodes that no wire from outside may enter.
    in_sections: Vec<usize>,
}

impl Draft<'_> {
    fn draw(mut self) -> Workflow {
        self.team.statuses = STATUSES.map(|name| Status { name: name.into(), meaning: String::new() }).into();
        for name in &NAMES[..self.chance.rng.usize(2..=4)] {
            let agent = self.agent(name);
            self.team.agents.push(agent);
        }
        let first = self.node(Kind::Agent { agent: NAMES[0].into(), file: None });
        let has_start = !self.chance.one_in(10);
        if has_start {
            let start = self.node(Kind::Start { text: String::new(), source: StartSource::Text });
            self.begin(start, first);
        }
        self.routes(first);
        if !has_start || self.chance.one_in(5) {
            let every = self.chance.pick(&[None, Some("90s"), Some("1h")]).map(str::to_owned);
            let (task, once) = ("Look again.".into(), every.is_none());
            let node = self.node(Kind::Schedule(Schedule {
                task,
                enabled: true,
                every,
                daily: None,
                at: None,
                once,
                queue: false,
            }));
            if has_start { self.onward(node, None, true) } else { self.wire(node, None, first) }
        }
        let chance = self.chance;
        self.team.limits = Limits {
            turns: chance.one_in(3).then(|| chance.rng.u64(1..8)),
            tokens: chance.one_in(8).then(|| chance.rng.u64(500..5000)),
            minutes: chance.one_in(8).then(|| chance.rng.u32(1..30)),
            reserve_percent: chance.one_in(8).then_some(10),
            parallel: chance.one_in(4).then(|| chance.rng.u32(1..3)),
            ..Limits::default()
        };
        self.team
    }

    /// The wires that leave Start: to the first agent, perhaps through a Check, and perhaps to others besides.
    fn begin(&mut self, start: usize, first: usize) {
        if self.chance.one_in(6) {
            let check = self.then(start, None, Kind::Check { command: "make test".into(), timeout_seconds: None });
            self.wire(check, Some(Output::Fail), first);
        } else {
            self.wire(start, None, first);
        }
        if !self.team.agents[0].manager && self.has_sections && self.chance.one_in(3) {
            self.attempts(start, None);
        } else if !self.team.agents[0].manager && self.chance.one_in(3) {
            let other = self.specialist(start, None);
            self.routes(other);
        }
    }

    fn agent(&mut self, name: &str) -> Agent {
        let chance = &mut *self.chance;
        let manager = name == NAMES[0] && !chance.one_in(3);
        let action = |status: &str| Action {
            action: status.into(),
            target: "team".into(),
            status: status.into(),
            file: (status == "Done").then(|| "result.md".into()),
            ..Action::default()
        };
        Agent {
            id: name.to_lowercase().into(),
            chat: (!chance.one_in(3)).then(|| format!("chat-{name}").into()),
            manager,
            read_only: chance.one_in(5),
            new_chat: chance.pick(&[NewChat::Never, NewChat::Never, NewChat::Run, NewChat::Turn]),
            plans: !chance.one_in(4),
            monitor: (manager && chance.one_in(2)).then(|| Monitor { minutes: chance.pick(&[2, 15]), agents: vec![] }),
            forward: !chance.one_in(10),
            if_held: chance.pick(&[IfHeld::Ask, IfHeld::Queue, IfHeld::Fork]),
            actions: if !manager && chance.one_in(8) { STATUSES.map(action).into() } else { Vec::new() },
            ..Agent::named(name)
        }
    }

    fn node(&mut self, kind: Kind) -> usize {
        self.team.nodes.push(Node { id: format!("n{}", self.team.nodes.len()).into(), kind, pos: None });
        self.team.nodes.len() - 1
    }

    fn wire(&mut self, from: usize, on: Option<Output>, to: usize) {
        let wire = Wire { from: self.team.nodes[from].id.clone(), to: self.team.nodes[to].id.clone(), on };
        if !self.team.wires.contains(&wire) {
            self.team.wires.push(wire);
        }
    }

    fn then(&mut self, from: usize, on: Option<Output>, kind: Kind) -> usize {
        let node = self.node(kind);
        self.wire(from, on, node);
        node
    }

    fn agent_after(&mut self, from: usize, on: Option<Output>) -> usize {
        let agent = NAMES[self.chance.rng.usize(1..self.team.agents.len())].into();
        self.then(from, on, Kind::Agent { agent, file: None })
    }

    /// A new node of a specialist, which may have a `Fehler` route.
    fn specialist(&mut self, from: usize, on: Option<Output>) -> usize {
        let node = self.agent_after(from, on);
        if !self.chance.one_in(3) {
            let filter = self.then(node, None, Kind::Status { status: FAILURE.into() });
            self.wire(filter, None, 0);
            self.room += 1;
        }
        node
    }

    /// The wires that leave an agent.
    fn routes(&mut self, agent: usize) {
        match self.chance.rng.u8(..10) {
            0 if agent > 0 => {}
            0..=2 => (0..self.chance.rng.u8(1..=3)).for_each(|_| self.onward(agent, None, false)),
            3 | 4 => {
                let join = self.node(Kind::Join {});
                for _ in 0..2 {
                    self.branch(agent, join);
                }
                if self.chance.one_in(3) {
                    self.by_status(join, true);
                } else {
                    self.onward(join, None, false);
                }
            }
            _ => self.by_status(agent, agent > 0),
        }
    }

    fn by_status(&mut self, from: usize, may_return: bool) {
        for status in &STATUSES[..self.chance.rng.usize(1..=3)] {
            let filter = self.then(from, None, Kind::Status { status: (*status).into() });
            self.onward(filter, None, may_return);
        }
    }

    /// One way from an agent to a Join: a specialist, an Ask, or a Check that may send the work back.
    fn branch(&mut self, agent: usize, join: usize) {
        match self.chance.rng.u8(..9) {
            0..=3 => {
                let specialist = self.specialist(agent, None);
                self.wire(specialist, None, join);
            }
            4 => {
                let ask = self.then(agent, None, Kind::Ask { question: "Go on?".into() });
                self.wire(ask, None, join);
            }
            5 => {
                let check = self.then(agent, None, Kind::Check { command: "make test".into(), timeout_seconds: None });
                self.wire(check, Some(Output::Pass), join);
                self.onward(check, Some(Output::Fail), true);
            }
            _ => self.branch_through_check(agent, join),
        }
    }

    fn for_each(&mut self, from: usize, on: Option<Output>) {
        let each = Kind::Each { max_items: self.chance.rng.u32(3..5), parallel: self.chance.rng.u32(1..4) };
        self.section(from, on, each, Kind::Join {});
    }

    fn attempts(&mut self, from: usize, on: Option<Output>) {
        let count = self.chance.rng.u32(2..4);
        let judge = NAMES[self.chance.rng.usize(..self.team.agents.len())];
        let agent = (!self.chance.one_in(3)).then(|| judge.to_owned());
        self.section(from, on, Kind::Attempts { count }, Kind::Pick { agent });
    }

    /// The nodes from an `opener` to its `closer`, and the way on from there.
    fn section(&mut self, from: usize, on: Option<Output>, opener: Kind, closer: Kind) {
        let opener = self.then(from, on, opener);
        let closer = self.node(closer);
        let builder = self.agent_after(opener, None);
        match self.chance.rng.u8(..8) {
            0 | 1 => self.branch_through_check(builder, closer),
            2 => {
                let reviewer = self.agent_after(builder, None);
                let done = self.then(reviewer, None, Kind::Status { status: "Done".into() });
                self.wire(done, None, closer);
                let back = self.then(reviewer, None, Kind::Status { status: "Back".into() });
                let rounds = self.then(back, None, Kind::Counter { limit: 1 });
                self.wire(rounds, None, builder);
            }
            3 => {
                let other = self.agent_after(opener, None);
                self.wire(builder, None, closer);
                self.wire(other, None, closer);
            }
            4 => {
                let ask = self.then(builder, None, Kind::Ask { question: "Go on?".into() });
                self.wire(ask, None, closer);
            }
            5 => {
                let failure = self.then(builder, None, Kind::Status { status: FAILURE.into() });
                self.wire(failure, None, closer);
                self.wire(builder, None, closer);
            }
            _ => self.wire(builder, None, closer),
        }
        self.in_sections.extend(builder..self.team.nodes.len());
        if self.chance.one_in(5) {
            self.by_status(closer, true);
        } else {
            self.onward(closer, None, false);
        }
    }

    fn branch_through_check(&mut self, agent: usize, end: usize) {
        let check = self.then(agent, None, Kind::Check { command: "make test".into(), timeout_seconds: None });
        self.wire(check, Some(Output::Pass), end);
        if !self.chance.one_in(4) {
            let limit = self.chance.rng.u32(1..4);
            let rounds = self.then(check, Some(Output::Fail), Kind::Counter { limit });
            self.wire(rounds, None, agent);
        }
    }

    /// Goes on from an output. Only one that can end a loop `may_return` to an earlier agent.
    fn onward(&mut self, from: usize, on: Option<Output>, may_return: bool) {
        let is_full = self.team.nodes.len() >= self.room;
        if may_return && self.chance.rng.u8(..4) < if is_full { 3 } else { 1 } {
            let is_agent = |node: &usize| {
                matches!(self.team.nodes[*node].kind, Kind::Agent { .. }) && !self.in_sections.contains(node)
            };
            let agents: Vec<usize> = (0..self.team.nodes.len()).filter(is_agent).collect();
            let earlier = self.chance.pick(&agents);
            return self.wire(from, on, earlier);
        }
        if self.has_sections && !is_full && self.chance.one_in(2) {
            return if self.chance.one_in(2) { self.for_each(from, on) } else { self.attempts(from, on) };
        }
        let tool = match self.chance.rng.u8(..10) {
            0..=4 if is_full => Kind::Stop {},
            _ if is_full => {
                self.specialist(from, on);
                return;
            }
            0 | 1 => Kind::Counter { limit: self.chance.rng.u32(1..4) },
            2 => Kind::Check { command: "make test".into(), timeout_seconds: None },
            3 => Kind::Ask { question: "Go on?".into() },
            _ => {
                let agent = self.specialist(from, on);
                return self.routes(agent);
            }
        };
        let (outputs, node) = (tool.outputs(), self.then(from, on, tool));
        for (index, output) in outputs.iter().enumerate() {
            // A Check or an Ask may have nothing but its second output wired.
            if !self.chance.one_in(if index == 0 { 8 } else { 2 }) {
                self.onward(node, *output, true);
            }
        }
    }
}
