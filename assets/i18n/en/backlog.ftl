page-backlog = Backlog
backlog-queued = Queued
backlog-working = Working
backlog-needs-you = Needs you
backlog-ready = Ready
backlog-done = Done
backlog-empty = Tasks in the evening, changes in the morning
backlog-empty-help = Each task in the queue gets a working copy of its own. Your folder changes only when you accept a result.
backlog-add = Add tasks…
backlog-keys = Choose a card with the arrow keys. Enter reads it, A accepts its change, X discards it, and S sends it back.
backlog-keys-decide = Enter reads · A accepts · X discards · S sends back

backlog-after = After: { $task }
backlog-with-agent = With { $name }
backlog-in-line = In line to be accepted
backlog-accepting = Being accepted
backlog-accepted = Accepted
backlog-discarded = Discarded
backlog-no-change = No file changed
backlog-size = { $files ->
        [one] 1 file
       *[other] { $files } files
    } · +{ $added } −{ $removed }
backlog-cost = { $tokens } tokens · { $time }
backlog-collides = Collides with { $count } others
backlog-collides-with = Collides with: { $tasks }
backlog-passes = Checks passed
backlog-check-failed = A Check failed
backlog-flagged = { $count ->
        [one] 1 thing to look at
       *[other] { $count } things to look at
    }
backlog-unfinished = Checked, but unfinished
backlog-unchecked = Not checked

backlog-answer = Answer
backlog-read = Read
backlog-accept = Accept
backlog-discard = Discard
backlog-send-back = Send back…
backlog-update = Bring up to date
backlog-edit = Edit…
backlog-move-up = Move up
backlog-move-down = Move down
backlog-start-after = Start from…
backlog-remove = Remove…
backlog-accept-all = Accept all that pass ({ $count })
backlog-accept-all-help = One after another, with the Checks on each combination. A change that conflicts or fails is set aside under “Needs you”.
backlog-stop-accepting = Stop accepting ({ $count } left)

backlog-edit-title = Edit the task
backlog-after-title = Start from another task’s result
backlog-after-field = Starts from
backlog-after-help = The task waits until the other one has finished, and builds on its files.
backlog-after-nothing = The project’s folder
backlog-remove-title = Remove this task from the queue?
backlog-remove-confirm = Remove
backlog-send-back-title = Send the change back
backlog-send-back-confirm = Send back
backlog-comments = What should be different?
backlog-comments-help = { $count ->
        [0] A new run continues from this change, and takes its place.
        [one] A new run continues from this change, and takes its place. It also gets your comment on one line.
       *[other] A new run continues from this change, and takes its place. It also gets your comments on { $count } lines.
    }

backlog-queue-of = Queue of { $project }
backlog-queue-start = Start queue
backlog-queue-stop = Stop queue
backlog-queue-stop-help = No more tasks begin, and the open runs pause after their current turns. They resume at the next start.
backlog-queue-later = Start later
backlog-queue-plan = Set start time
backlog-queue-time = Time of day
backlog-queue-time-help = The program has to be running then. You can close the window and let it keep working.
backlog-queue-bad-time = Give the time as hours and minutes, such as 22:30.
backlog-queue-settings = Queue settings
backlog-queue-jobs = Tasks at once
backlog-queue-turns = Limit the turns
backlog-queue-tokens = Limit the tokens
backlog-queue-reserve = Keep a reserve of the quota
backlog-queue-bound = { $turns ->
        [one] The queued tasks take at most one turn.
       *[other] The queued tasks take at most { $turns } turns.
    }
inbox-task = Task: { $task }

estimate-run = { $runs ->
        [one] The last run took: { $amounts }
       *[other] The last { $runs } runs each took: { $amounts }
    }
estimate-queue = Estimated from earlier runs: { $amounts }
estimate-tokens = { $range } tokens
estimate-minutes = { $range } min
estimate-quota-hours = { $range }% of the { $hours }-hour quota
estimate-quota-days = { $range }% of the { $days }-day quota

notify-command = Run a command
notify-command-help = When you are needed or work ends, it gets a line of JSON on standard input, and can pass it on to your phone.
notify-test = Send a test event
notify-test-message = This is a test.
notify-test-passed = The command received the test event.
notify-queue-done = The queue is done. Finished: { $finished } of { $begun }.
notify-failed = Your notification command failed: { $cause }
notify-too-slow = Your notification command was ended after { $seconds } seconds.

closing-keep-working = Keep working
closing-hides = The work can continue without the window. Start the program again to bring it back. The program ends by itself when nothing is left to do.
closing-minimises = The work can continue while the window is minimised.
closing-accepting = Accepting changes
closing-more = and { $count } more
closing-queue-stays-on = A queue that is on continues when you start the program again. Stop it first if you do not want that.

tray-working = Codex Orchestrator is working
tray-needs-you = { $count ->
        [one] Codex Orchestrator: 1 thing needs you
       *[other] Codex Orchestrator: { $count } things need you
    }
tray-open = Open
tray-quit = Quit

pick-file = File to compare
pick-previous-file = Previous file
pick-next-file = Next file
pick-file-count = File { $number } of { $count }
pick-file-unchanged = This attempt did not change the file.
backlog-column-empty = No tasks here
