//! The pure rules, with a clock that the test moves.

use std::cell::LazyCell;

use codex_orchestrator::msg;
use codex_orchestrator::task_bridge::rules::{
    Board, Budget, Fault, Job, LEADER, Phase, Report, Rules, Stage, Stamp, State, Subject, Task,
};

struct Team {
    board: Board,
    budget: Budget,
    now: Stamp,
}

impl Team {
    fn new() -> Team {
        let mut board = Board::default();
        board.notes.current_job = Some("job".into());
        let budget =
            Budget { total: 2, each: 1, codex: Vec::new(), codex_turns: 100, processes: LazyCell::new(Vec::new) };
        Team { board, budget, now: Stamp(1) }
    }

    fn add(&mut self, agent: &str) -> usize {
        let (job, number) =
            (Job { id: "job".into(), notify_target: LEADER.into(), ..Job::default() }, self.board.tasks.len());
        self.now.0 += 1;
        self.board.tasks.push(Task::new(format!("task-{number}"), &job, "Work", agent.into(), self.now).unwrap());
        self.board.newest_task = Some(self.now);
        number
    }

    fn set(&mut self, task: usize, state: State) {
        self.now.0 += 1;
        self.board.tasks[task].set_state(state, "Result", self.now).unwrap();
    }

    /// Plans a round that many seconds later, and lets its messages leave. Returns them as `subject:agent:tasks`.
    fn round(&mut self, seconds: f64) -> Vec<String> {
        self.now = self.now.plus(seconds);
        let (Team { board, budget, now }, mut report) = (self, Report::default());
        board.collect(|_| true, *now, &mut report);
        board.announce(Rules::USUAL.follow_up, budget, *now, &mut report.notifications);
        board.dispatch(budget, *now, &mut report.dispatches);
        board.remind(&Rules::USUAL, budget, *now);
        board.follow_up(&Rules::USUAL, budget, *now);
        let waiting = board.notes.outbox.clone().into_iter().filter(|delivery| delivery.stage == Stage::Waiting);
        let name = |subject| format!("{subject:?}").split(' ').next().unwrap().to_owned();
        let left = waiting.filter_map(|delivery| board.leave(&delivery.id, *now));
        left.map(|delivery| format!("{}:{}:{}", name(delivery.subject), delivery.agent, delivery.tasks.len())).collect()
    }

    fn finish(&mut self, id: &str, arrives: bool) {
        let fault = Fault { phase: Phase::Send, cause: msg!("ledger-courier-lost"), message: String::new() };
        self.board.finish(id, if arrives { Ok(()) } else { Err(fault) }, self.now);
    }

    fn end_turns(&mut self, arrives: bool) {
        self.board.notes.outbox.clone().iter().for_each(|delivery| self.finish(&delivery.id, arrives));
    }

    /// A round whose messages all arrive, or all fail.
    fn sends(&mut self, seconds: f64, arrives: bool) -> String {
        let sent = self.round(seconds).join(" ");
        self.end_turns(arrives);
        sent
    }
}

#[test]
fn failures_back_off_then_block_the_queue_until_the_task_is_edited() {
    let mut team = Team::new();
    let (task, _) = (team.add("coder"), team.add("coder"));
    assert_eq!(team.sends(0.0, false), "Dispatch:coder:1");
    for wait in [300.0, 900.0, 1800.0, 3600.0] {
        assert_eq!(team.sends(wait - 1.0, false), "");
        assert_eq!(team.sends(1.0, false), "Dispatch:coder:1");
    }
    assert_eq!(team.sends(1e6, true), "");
    assert_eq!(team.board.tasks[task].alert().unwrap().key, "ledger-alert-given-up");
    team.board.tasks[task].edit(Some("Other work"), None, team.now).unwrap();
    assert_eq!(team.sends(0.0, true), "Dispatch:coder:1");
    assert_eq!(team.board.tasks[task].alert(), None);
}

#[test]
fn a_turn_that_fails_after_the_claim_is_no_failed_dispatch() {
    let mut team = Team::new();
    let task = team.add("coder");
    team.round(0.0);
    team.set(task, State::Running);
    team.end_turns(false);
    assert_eq!(
        (team.board.tasks[task].scheduler.dispatch_failure_count, &team.board.notes.outbox[0].stage),
        (0, &Stage::Done)
    );
}

#[test]
fn the_budget_defers_and_the_leader_gets_the_first_free_process() {
    let mut team = Team::new();
    let [first, ..] = ["a", "b", "c"].map(|agent| team.add(agent));
    assert_eq!(team.round(0.0), ["Dispatch:a:1", "Dispatch:b:1"]);
    team.set(first, State::Done);
    assert_eq!(team.round(1.0), [""; 0]);
    team.finish(&team.board.notes.outbox[0].id.clone(), true);
    assert_eq!(team.sends(1.0, true), "Update:team-leader:1");
    assert_eq!(team.sends(1.0, true), "Dispatch:c:1");
}

#[test]
fn a_notification_is_retried_each_minute_until_it_arrives() {
    let mut team = Team::new();
    let tasks = [team.add(""), team.add("")];
    tasks.into_iter().for_each(|task| team.set(task, State::Blocked));
    for _ in 0..100 {
        assert_eq!(team.sends(1.0, false), "Update:team-leader:2");
        assert_eq!(team.sends(59.0, false), "");
    }
    assert_eq!(team.sends(1.0, true), "Update:team-leader:2");
    assert_eq!(team.sends(60.0, true), "");
    assert_eq!(team.board.tasks[0].news.len(), 4, "created, blocked, one failure, notified");
}

#[test]
fn an_end_during_its_predecessors_notification_is_announced_too() {
    let mut team = Team::new();
    let task = team.add("");
    team.set(task, State::Failed);
    team.round(0.0);
    team.set(task, State::Running);
    team.set(task, State::Done);
    team.end_turns(true);
    assert_eq!(team.sends(0.0, true), "Update:team-leader:1");
}

#[test]
fn one_follow_up_covers_all_unless_the_leader_has_moved_on() {
    let mut team = Team::new();
    let [first, second, third] = ["", "", ""].map(|agent| team.add(agent));
    team.set(first, State::Done);
    team.sends(0.0, true);
    team.set(second, State::Done);
    team.sends(200.0, true);
    assert_eq!(team.sends(299.0, true), "");
    assert_eq!(team.sends(1.0, true), "FollowUp:team-leader:2");
    assert_eq!(team.sends(1e6, true), "");

    team.set(third, State::Done);
    team.round(0.0);
    let made_during_the_turn = team.add("");
    team.now.0 += 1;
    team.end_turns(true);
    assert_eq!(team.sends(1e6, true), "");
    team.set(made_during_the_turn, State::Done);
    team.sends(0.0, true);
    team.board.notes.current_job = Some("other".into());
    assert_eq!(team.sends(1e6, true), "");
}

#[test]
fn a_silent_night_costs_codex_agents_few_turns() {
    for (codex, reminders, summaries) in [(vec![], 48, 11), (vec!["coder".to_owned(), LEADER.to_owned()], 3, 0)] {
        let mut team = Team::new();
        team.budget.codex = codex;
        let task = team.add("coder");
        team.sends(0.0, true);
        team.set(task, State::Running);
        let night: String = (0..12 * 60).map(|_| team.sends(60.0, true)).collect();
        assert_eq!((night.matches("Reminder:coder").count(), night.matches("Summary").count()), (reminders, summaries));
        assert_eq!(team.board.tasks[task].alert().unwrap().key, "ledger-alert-silent");
    }
}

#[test]
fn whatever_fails_each_task_is_handed_out_and_announced_once() {
    for seed in 0..40 {
        let (mut random, mut team) = (fastrand::Rng::with_seed(seed), Team::new());
        let (mut dispatched, mut announced) = ([0; 8], [0; 8]);
        for step in 0..400 {
            if team.board.tasks.len() < 8 && random.bool() {
                team.add(["a", "b", "c"][random.usize(..3)]);
            }
            team.round(random.f64() * 400.0);
            for delivery in team.board.notes.outbox.clone().into_iter().filter(|_| random.bool()).collect::<Vec<_>>() {
                let arrives = step > 12 || random.bool();
                team.finish(&delivery.id, arrives);
                for task in delivery.tasks.iter().filter(|_| arrives).map(|task| task.id[5..].parse::<usize>().unwrap())
                {
                    dispatched[task] += usize::from(delivery.subject == Subject::Dispatch);
                    announced[task] += usize::from(matches!(delivery.subject, Subject::Update { .. }));
                }
            }
            let task = random.usize(..8);
            match team.board.tasks.get(task).map(|task| task.state) {
                Some(State::Queued) if dispatched[task] > 0 => team.set(task, State::Running),
                Some(State::Running) => team.set(task, State::Done),
                _ => {}
            }
            for agent in ["a", "b", "c"] {
                let has = |task: &&Task| {
                    task.assigned_agent == agent && (task.state == State::Running || task.scheduler.awaiting_claim)
                };
                assert!(team.board.tasks.iter().filter(has).count() <= 1, "seed {seed}");
            }
        }
        assert_eq!((dispatched, announced), ([1; 8], [1; 8]), "seed {seed}");
    }
}
