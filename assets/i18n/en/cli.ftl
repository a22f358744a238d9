cli-about = Turns Codex chats into a team of agents. Without a command it opens the window.
cli-exit-codes = Exit codes: 0 finished, 1 failed, 2 invalid input, 3 paused or stopped, 4 another process drives the project.
cli-about-run = Run a workflow file, or the project’s drawn workflow, without the window
cli-about-resume = Go on with a paused run
cli-about-stop = End the project’s run
cli-about-check = Check a workflow file, and say how many turns it can take
cli-about-schema = Print the JSON Schema of the workflow file
cli-about-completions = Print the completions for a shell
cli-flag-demo = Open the demo project, which needs no Codex
cli-flag-file = The workflow file
cli-flag-project = The project’s folder
cli-flag-input = The task, in the place of Start’s text
cli-flag-input-file = A file that holds the task
cli-flag-write = Where agents may write. It is remembered
cli-flag-json = Print JSON
cli-flag-answer = Reply to the waiting Ask
cli-flag-reject = Reject the waiting Ask
cli-flag-status = Send the held answer on by this status
cli-flag-if-held = Reach a chat that another client holds: in a copy, or through its queue
cli-flag-skip = Give up the held result or message, and go on with the rest

cli-at-node = Node “{ $node }”: { $problem }
cli-problem = Problem: { $problem }
cli-hint = Hint: { $hint }
cli-valid-bounded = The workflow is valid. A run takes at most { $turns ->
        [one] one routed turn
       *[other] { $turns } routed turns
    }.
cli-valid-unbounded = The workflow is valid. Its graph does not bound the turns, so a run pauses after { $turns }.
cli-nothing-drawn = { $path } has no drawn workflow. Name a workflow file.
cli-write-needed = { $path } already holds files. Say once where agents may write: --write workspace (only its subfolder “workspace”) or --write project (all of it).
cli-input-needed = Start has no text, and the first agent’s chat is empty. Give the task with --input or --input-file.
cli-nothing-waits = Nothing in this run waits for you.
cli-nothing-to-stop = This project has no run to stop.
cli-stop-unheard = The process that drives this project has not taken the order yet. It stays stored, and stops the run as soon as it is read.
cli-stopped = The run is stopped.
cli-stopped-working = The run is stopped. Turns that are running may finish, and route nowhere.
cli-ways-on = Ways on, each with --project:
    { "  " }{ $ways }

project-driven-elsewhere = Another process is driving this project.
start-invalid = The workflow cannot start: { $problem }
start-needs-task = Start has no text, and the chat of { $name } is empty.
start-no-answer = Start begins from the last answer of { $name }, but that chat has no finished answer.
start-takes-no-input = This workflow has no Start, so the task would reach nobody.
