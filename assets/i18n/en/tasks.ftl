tasks-tab-overview = Overview
tasks-tab-job = Job
tasks-tab-workers = Workers
tasks-tab-alerts = { $count ->
    [0] Alerts
   *[other] Alerts ({ $count })
}
tasks-tab-health = Health
tasks-unreadable = The job ledger cannot be read
tasks-dispatching = Dispatch
tasks-dispatching-help = Runs the daemon while this window is open: it hands out tasks, reminds workers and tells the leader. That costs turns.
tasks-daemon-elsewhere = Daemon running
tasks-start-daemon = Start dispatching
tasks-no-daemon = { $count ->
    [one] One task is queued, but no daemon is running to hand it out.
   *[other] { $count } tasks are queued, but no daemon is running to hand them out.
}
tasks-empty = No jobs yet
tasks-empty-text = A leader splits a job into tasks. Each worker, an agent that carries tasks out, gets one at a time, and the leader is told when it has ended. Workers can be Codex agents, OpenClaw agents or both.
tasks-import-title = A task-bridge folder was found
tasks-import-text = Its jobs and tasks in { $path } can be taken over. From then on, use this program instead of task-bridge.
tasks-import-running = task-bridge’s daemon is still running. Stop it first.
tasks-import = Take over

tasks-needs-attention = Needs attention
tasks-jobs = Jobs
tasks-job = Job
tasks-progress = { $done } of { $all } done
tasks-count = { $state }: { $count }
tasks-current = Current
tasks-make-current = Make current
tasks-current-help = The leader is only told about the current job’s tasks.
tasks-no-alerts = No alerts
tasks-no-alerts-text = Failed messages, silent workers, and the current job’s blocked or failed tasks appear here.
tasks-skipped = { $count ->
    [one] One damaged file was skipped
   *[other] { $count } damaged files were skipped
}
tasks-read-again = Read again

tasks-list = List
tasks-timeline = Timeline
tasks-search = Search tasks
tasks-state = State
tasks-all = All
tasks-no-hits = No task matches.
tasks-choose = Choose a task
tasks-job-empty = No tasks in this job
tasks-job-empty-text = Create one, or ask the leader to.
tasks-offered = Sent, not started
tasks-nobody = Nobody
tasks-untitled = (No text)

tasks-requirement = Requirement
tasks-result = Result
tasks-latest = Latest report
tasks-evidence = Evidence (detail.md)
tasks-history = History
tasks-more = More for this task
tasks-copy-id = Copy ID
tasks-ended-by-hand = The user ended this task by hand. This is not a report from its worker.
tasks-mark-done = Mark as done
tasks-mark-failed = Mark as failed
tasks-event-created = Created
tasks-event-imported = Taken over from task-bridge ({ $state })
tasks-event-edited = Requirement changed
tasks-event-assigned = Assigned: { $agent }
tasks-event-requeued = Put back into the queue
tasks-event-dispatched = Sent to { $agent }
tasks-event-dispatch-failed = Not delivered: { $cause }
tasks-event-reminded = { $agent } was reminded
tasks-event-started = Started
tasks-event-progress = Progress
tasks-event-late = Progress that came after the end
tasks-event-notified = { $agent } was told
tasks-event-notify-failed = The notification failed: { $cause }
tasks-event-marked = Marked as announced
tasks-event-followed-up = The leader was asked what follows

tasks-team = Team
tasks-set-up-team = Set up team…
tasks-add-agent = Add Codex agent
tasks-add-agent-help = Lets an agent of the open project take tasks. It may then also write to the ledger’s folder.
tasks-leads = Creates tasks and is told when they end
tasks-busy = { $count ->
    [0] Busy
   *[other] Busy · { $count } queued
}
tasks-idle = { $count ->
    [0] Free
   *[other] Free · { $count } queued
}
tasks-openclaw = OpenClaw
tasks-codex = Codex
tasks-codex-in = Codex: { $project }
tasks-codex-agent = Codex: { $project } / { $agent }
tasks-agent-gone = Its Codex agent is gone
tasks-binding-help = Who does the work of { $name }
tasks-open-chat = Open the chat of { $name }

tasks-daemon = Daemon
tasks-daemon-here = Running in this window
tasks-daemon-process = Running as process { $pid }
tasks-daemon-died = Ended unexpectedly
tasks-daemon-stopped = Not running
tasks-heartbeat = Last round
tasks-never = None yet
tasks-under-way = Messages under way
tasks-openclaw-found = The command openclaw was found.
tasks-capturing = Capture mode: messages only go into { $path }.
tasks-folder = Data folder
tasks-errors = Latest errors
tasks-no-errors = The daemon has logged no error.

tasks-new-job = New job
tasks-new-task = New task
tasks-edit-task = Edit task
tasks-retry-task = Try the task again
tasks-create = Create
tasks-requeue = Queue again
tasks-title = Title
tasks-notify = Notify
tasks-notify-help = The agent that is told when a task ends. The new job becomes the current one.
tasks-requirement-help = The worker knows nothing else: name the goal, the folder and what counts as done.
tasks-worker = Worker
tasks-worker-help = Without a worker the task waits.
tasks-worker-unknown = No worker of this name is known. Unless OpenClaw has such an agent, the task will not arrive.
tasks-not-dispatching = Nothing is sent while Dispatch is off.
tasks-known-workers = Known workers
tasks-retry-running = Its worker may still be at work and is not stopped. The task will be sent anew.
tasks-delete-title = Delete the task?
tasks-delete-text = Its history is deleted too. Its evidence files stay.

tasks-team-title = Set up the five-role team
tasks-team-text = Codex roles become agents of { $project }, with their prompts. For OpenClaw roles a workspace is written.
tasks-team-no-project = A workspace with its prompt is written for each role. Open a project to give roles to Codex agents.
tasks-role-leader = Leads
tasks-role-planning = Specifies
tasks-role-code = Builds
tasks-role-quality = Reviews
tasks-role-release = Delivers
tasks-set-up = Set up
tasks-replace = Replace existing files
tasks-replace-help = Prompts in ~/.openclaw and task-bridge in ~/.local/bin. The old ones are kept as .old files.
tasks-team-ready = The team is set up
tasks-kept = These files have other content and were kept
tasks-register = Tell OpenClaw of its agents, unless it knows them:
tasks-team-next = Now switch on Dispatch, and tell team-leader in its chat what you want.
tasks-status-dispatching = Dispatching tasks
