page-chat = Chat
page-workflow = Workflow
page-prompts = Prompts
page-setup = Setup
page-runs = Runs
page-chats = All chats
page-tasks = Job ledger
page-settings = Settings

command-auto-start = Auto Start
command-auto-stop = Auto Stop
command-pause = Pause the run
command-stop-now = Stop and interrupt running turns
command-next-need = Next thing that needs you
command-inbox = Inbox
command-new-agent = New agent…
command-adopt-chat = Adopt a chat as an agent…
command-add-folder = Add a project folder…
command-harness = New Codex Team run…
command-diagnosis = Show the diagnosis
command-demo = Open the demo project
command-next-agent = Next agent
command-previous-agent = Previous agent
command-toggle-log = Show or hide the log
command-handoff-log = Show the handoff log
command-palette = Search commands
command-theme = Edit the theme
command-toggle-dark = Switch between light and dark
command-zoom-in = Make everything larger
command-zoom-out = Make everything smaller
command-zoom-reset = Reset the size
command-keys = Keyboard shortcuts
command-quit = Quit

palette-hint = Type a command, an agent or a project
palette-nothing = Nothing matches.
palette-agent = Agent
palette-project = Project

shell-demo = Demo
shell-demo-help = This project’s agents are simulated. It needs no Codex and uses no quota.
shell-demo-status = Demo: answers are simulated
shell-need-you = { $count ->
        [one] 1 needs you
       *[other] { $count } need you
    }
shell-resume = Resume
shell-stop-help = Ends the run. Running turns may finish, but nothing is handed on.
shell-turns = { $turns ->
        [one] 1 turn
       *[other] { $turns } turns
    }
shell-turns-of = { $turns } of at most { $bound ->
        [one] 1 turn
       *[other] { $bound } turns
    }
shell-running = Running
shell-waiting = Waiting
shell-waiting-until = Waiting until { $until }
shell-paused = Paused
shell-quota-wait = Waiting for quota until { $until }
shell-running-count = { $count ->
        [one] 1 project running
       *[other] { $count } projects running
    }
shell-driven-elsewhere = Driven by another window or command
shell-not-started = The run was not started
shell-show-problems = Show the problems
shell-dismiss = Dismiss
shell-decide = Decide…
shell-store-fault = Nothing is sent until the data can be saved again
shell-task-title = What should the team do?
shell-task = Task
shell-task-hint = Describe the goal, and how to tell that it is reached
shell-task-help = Start has no text and the first agent’s chat is empty. This task applies to this run only.
shell-task-repeats = This task is stored in Start, and the last run had it too. Send it again, or change it for this run. “From the chat” clears it, so that the team works on the latest instruction in the first agent’s chat from now on.
shell-task-same-chat = The chat of { $name } has nothing new since the last run. Give a task for this run, or let the team work on the same again with “From the chat”.
shell-task-from-chat = From the chat
shell-task-start = Start the run
shell-awake-reason = Agents are working
shell-no-window = The window could not be opened. Check that there is a desktop and a graphics driver. The commands “run” and “resume” work without a window.
    { $cause }
shell-crashed = Codex Orchestrator has hit an internal error and must close. Your projects are saved, and a run can be resumed after the next start. The log is in { $path }

link-starting = Starting Codex…
link-up = Codex { $version } connected
link-signed-out = Codex { $version }: signed out
link-no-sandbox = Codex { $version }: no sandbox
link-restarting = Restarting Codex…
link-missing = Codex not found
link-too-old = Codex is too old
link-copy-install = Copy the install command
link-look-again = Look again
link-choose = Choose the program…
link-sign-in-title = Sign in to Codex
link-sign-in-text = Agents cannot work until Codex has an account. Signing in opens your browser.
link-sign-in = Sign in
link-copy-address = Copy the sign-in address
link-sandbox-title = Codex’s sandbox is not set up
link-sandbox-text = Without it agents cannot write files. Codex sets it up once; Windows may ask for your permission.
link-sandbox = Set up sandbox

quota-week = Week: { $left }% left
quota-days = { $days } d: { $left }% left
quota-hours = { $hours } h: { $left }% left
quota-left = Quota: { $left }% left
quota-resets = Resets: { $time }

welcome-title = Turn your Codex chats into a team
welcome-text = Give each agent a role, draw how work flows between them, and press Auto Start. The team only calls on you when it needs you.
welcome-folder = Pick the folder that your agents will work in.
welcome-demo = Watch a simulated team at work. It needs no Codex and uses no quota.

closing-title = Close while work is under way?
closing-text = Quitting cuts off any running turn and pauses its run, which you can resume after the next start.
closing-close = Quit anyway

alert-needs-you = { $project } needs you
alert-run-ended = { $project }: the run has ended

inbox-title = Needs you
inbox-close = Close the inbox
inbox-empty = Nothing needs you
inbox-empty-help = Questions, approvals and paused runs from all projects gather here.
inbox-reply = Your reply
inbox-answer = Approve and continue
inbox-reject = Reject
inbox-reject-ends = Reject and end here
inbox-fork = Continue in a copy
inbox-queue = Use its queue
inbox-pick-route = Pick a route
inbox-edit = Edit and send…
inbox-more = More options
inbox-open-chat = Open the chat
inbox-open-run = Show the run
inbox-skip = Skip this
inbox-stop = Stop the run
inbox-edit-title = Edit the result and send it on
inbox-result = Result
inbox-route = Route
inbox-same-status = By its own status
inbox-send = Send it on

log-events = Log
log-handoffs = Handoffs
log-close = Close the log
log-more = Log actions
log-filter = Filter the log
log-problems-only = Only problems
log-newest = Jump to the newest line
log-no-match = No line matches
log-empty = Runs appear here
log-empty-help = Each turn, which is one message to an agent and its answer, gets a line here. A run in a working copy has its own timeline under Runs.
log-no-handoffs = No handoffs yet
log-no-handoffs-help = The last 1,000 attempts and confirmations, with sizes and hashes but never the text.
log-export = Export the handoff log…
log-exported = { $count ->
        [one] One entry exported
       *[other] { $count } entries exported
    }
log-clear = Clear…
log-clear-events = Clear the log?
log-clear-handoffs = Clear the handoff log?
log-clear-help = Its lines are hidden for good. Runs, their reports and the chats stay as they are.
log-clear-confirm = Clear
log-attempt = To { $name }, { $bytes } bytes
log-attempt-title = Attempt to { $name }
log-confirmation = Confirmed for { $name }
log-time = Time
log-id = Handoff ID
log-run = Run ID
log-chat = Chat ID
log-turn = Turn ID
log-answer = SHA-256 of the answer ({ $bytes } bytes)
log-sent = SHA-256 of the sent text ({ $bytes } bytes)
inbox-in-chat = Answer in the chat
inbox-held = The result that waits
