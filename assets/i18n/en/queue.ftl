## The queue

queue-status-off = The queue is off.
queue-status-starts-at = The queue starts at { $time }.
queue-status-running = The queue is running.
queue-status-quota = The queue waits for the quota’s reset at { $time }.
queue-status-needs-you = Everything left in the queue needs you.
queue-out-of-turns = The queue has used its budget of { $turns ->
        [one] one turn
       *[other] { $turns } turns
    }. Start it again to continue.
queue-out-of-tokens = The queue has used its budget of { $tokens } tokens. Start it again to continue.
queue-fail-alike = The queue has stopped, because { $count } tasks in a row failed in the same way: { $reason }
queue-task-not-begun = The task { $run } is still queued. “queue run” starts it, and “delete { $run }” removes it.
queue-task-begun = This task has already begun.
queue-task-blank = A task needs a text.
queue-id-taken = Another run has just been given the same ID. Nothing was queued; please try again.
queue-after-deleted = The run that this task builds on has been deleted.
queue-after-stopped = The run that this task builds on did not finish: { $task }
queue-after-discarded = The result that this task builds on has been discarded: { $task }
queue-after-no-files = The run that this task builds on has no recorded files.
queue-after-part = A task cannot start from one item or attempt. Name the whole run: { $run }
queue-after-other-project = The run { $run } belongs to another project.
queue-after-circle = These tasks would wait for each other.
decide-refused-before-earlier = This change builds on that of { $run }, which has to be accepted first: { $task }
queue-firing-queued = The Schedule has queued a run: { $task }
queue-firing-failed = The Schedule could not queue its run: { $why }
queue-schedule-switch = Queue a run each time
queue-setting-turns = Turns at once
queue-setting-turns-help = The limit for all runs together. Further turns wait.

## Lists

queue-list-empty = The list contains no task.
queue-list-all-ticked = Every item of the list is ticked.
queue-list-too-long = The list contains { $count } tasks. At most { $limit } can be added at once.
queue-list-bad-json = The list is not a valid JSON array: { $cause }
queue-list-bad-entry = Entry { $number } of the list is neither a text nor an object with a “title”.
queue-list-unclosed = The code block or comment that begins in line { $number } is never closed: { $line }
queue-list-in = { $path }: { $why }
queue-list-stray = Left out, since it belongs to no item: { $line }

## The command line

queue-about = Queue tasks, and work through them
queue-about-add = Add one task, or one for each item of a list
queue-about-run = Run the queued tasks until none can continue
queue-about-link = Have a queued task start from another run’s result, or from none
queue-flag-each = A list of tasks: plain lines, a Markdown list, or a JSON array
queue-flag-after = Start from the result of this run, once it has finished
queue-flag-task = The ID of the queued task
queue-flag-jobs = How many runs work at once (2 unless set in the window)
queue-flag-at = Wait until this time of day
queue-flag-max-turns = The budget of turns for all runs together
queue-flag-max-tokens = The budget of tokens for all runs together
queue-flag-reserve = Leave this share of the quota untouched, and wait for its reset
queue-added = { $count ->
        [one] One task was queued.
       *[other] { $count } tasks were queued.
    }
queue-nothing-to-run = The queue has nothing to run.
queue-task-blocked = { $run } cannot begin. { $why }
queue-how-to-link = “queue link { $run } --after RUN” starts it from another run’s result, “queue link { $run }” from the files as they were when it was queued, and “delete { $run }” removes it.
queue-linked = { $run } starts from the result of { $earlier }.
queue-unlinked = { $run } starts from the files as they were when it was queued.
queue-summary = Finished: { $finished } of { $begun }. Still queued: { $left }.

## New run

queue-timing-now = Start now
queue-timing-queued = Queue
queue-timing-list = Queue a list
queue-add = { $count ->
        [one] Add to the queue
       *[other] Queue { $count } tasks
    }
queue-help-off = A queued task works in a copy of the files as they are now. It begins once you start the queue.
queue-help-on = A queued task works in a copy of the files as they are now. The queue is on, so it begins when a place is free.
queue-open-list = Open a list…
queue-list-help = Paste plain lines, a Markdown list or a JSON array above. Each item becomes a run.
queue-read-nothing = No tasks yet
queue-read-lines = { $count ->
        [one] One task
       *[other] { $count } tasks, one per line
    }
queue-read-markdown = { $count ->
        [one] One task
       *[other] { $count } tasks
    } from a Markdown list
queue-read-json = { $count ->
        [one] One task
       *[other] { $count } tasks
    } from a JSON array
queue-read-ticked = { $count ->
        [one] One ticked item is left out.
       *[other] { $count } ticked items are left out.
    }
queue-read-stray = { $count ->
        [one] One line belongs to no item and is left out: { $line }
       *[other] { $count } lines belong to no item and are left out, such as: { $line }
    }

## After a restart

queue-still-on = The queue of { $project } was on when the program ended, and is on again.
queue-start-missed = The queue was to start at { $time }, but the program was not running.
queue-break-too-long = The queue has been idle since { $time }, so it did not continue by itself.
