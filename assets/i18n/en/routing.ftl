schedule-bad-every = “{ $text }” is not an interval. Write a number and a unit: 90s, 15m, 2h, 1d or 1w.
schedule-bad-daily = “{ $text }” is not a time of day. Write it like 07:30.
schedule-bad-at = “{ $text }” is not a date and time. Write it like 2027-03-01 07:30.
schedule-needs-one-time = A schedule needs exactly one of “every”, “daily”, “at” and “once”.

need-restarted = The program ended in the middle of this run. Nothing is lost, and nothing is sent until you resume.
need-paused = This run was paused by you or by its queue.
need-turn-budget = The run has used its budget of { $turns ->
        [one] one turn
       *[other] { $turns } turns
    }.
need-token-budget = The run has used its budget of { $tokens } tokens.
need-time-budget = The run has used its budget of { $minutes ->
        [one] one minute
       *[other] { $minutes } minutes
    }.
need-foreign-turn = Someone else started a turn in the chat of { $name }. Its answer is not routed.
need-chat-held = The chat of { $name } is open in another Codex client. Close it there, continue in a copy, or send through that client’s queue.
need-chat-gone = The chat of { $name } is archived or no longer exists.
need-undelivered = The message to { $name } could not be confirmed. { $why }
need-login = Codex refused the login. Sign in again, then try again.
need-unsent = A message to { $name } had not been sent when the program ended.
need-interrupted = You interrupted { $name }.
need-empty-answer = { $name } ended the turn without an answer.
need-unclear-status = The answer of { $name } has no clear status.
need-no-route = { $name } gave the status “{ $status }”, which has no route.
need-failed = { $name } failed: { $error }
need-invalid = The answer of { $name } is still invalid after two repair turns: { $reason }
need-not-forwarded = The result of { $name } waits for you to send it on.
need-repeat = { $name } gave the same answer as before. The run may be going in circles.
need-counter-spent = The Counter is used up ({ $limit } of { $limit }), and another result has reached it.
need-counter-check = The Counter is used up ({ $limit } of { $limit }), and the Check still fails.
need-check-failed = The Check failed, and has no wire on “fail”: { $command }
need-check-broken = The Check could not be run. { $why }
need-join-short = The Join has { $arrived } of { $wanted } results, and nothing is left that could bring the rest.
need-mixed-statuses = The joined results have different statuses ({ $statuses }). Choose the route.
need-after-stop = The run has reached Stop, but work is left: the result of { $name } has not gone to { $to }.
need-after-stop-task = The run has reached Stop, but work is left: { $to } has not been given its task.
need-unheard = The turn of { $name } ended before your message showed up in it.
need-ask = { $question }

remedy-go-on = Resume
remedy-renew = Renew the budget
remedy-new-chat = Continue in a new chat
remedy-do-the-rest = Do the rest
remedy-send = Send
remedy-let-through = Let it through once

end-stop-node = Reached Stop
end-all-done = All work is done
end-stopped = Stopped by you
end-rejected = Rejected by you
end-skipped = Ended, with work that you skipped
end-planned = The manager proposed a team plan
end-replaced = Replaced by a new run

event-run-started = Run started: { $workflow }
event-run-finished = { $end }, after { $turns ->
        [one] one turn
       *[other] { $turns } turns
    }
event-skipped = Skipped by you
event-settled = You resumed the work
event-handoff = { $from } → { $name }
event-start-signal = Start → { $name }
event-scheduled = Schedule → { $name }
event-message = Message to { $name }
event-prompt = Prompt handed to { $name }
event-compact = Compacting the chat of { $name }
event-monitor = Team digest to { $name }
event-plan-asked = { $name } is asked for a team plan
event-diagnosis = Diagnosis started
event-report = Diagnosis report to { $name }
event-nudged = Follow-up to { $name }
event-confirmed = { $name } is working
event-answered = { $name } answered
event-failed = { $name } failed: { $error }
event-interrupted = The turn of { $name } was interrupted
event-beyond-reach = The turn of { $name } is in another Codex client, and can be stopped only there
event-dropped = The message to { $name } was dropped
event-routed = { $name }: { $status }
event-counted = Counter: { $count } of { $limit }
event-joined = All branches have arrived
event-outdated = Left out of the Join, since a newer round has begun: { $name }
event-review-outdated = No longer waits for you, since a newer round has begun
event-join-left = A Join was left half filled, with: { $names }
event-steered = You steered { $name }: { $text }
event-check-passed = Check passed: { $command }
event-check-failed = Check failed with exit code { $code }: { $command }
event-check-timeout = Check ran out of time: { $command }
event-quota-wait = Waiting for the quota until { $until }
event-retry-wait = { $name } tries again: { $until }
event-stalled = The watchdog interrupted { $name }: no progress
event-too-long = The watchdog interrupted { $name }: the turn took too long
event-chat-made = New chat for { $name }
event-chat-replaced = { $name } continues in another chat
event-plan-offered = The manager answered with a team plan
event-left-in-queue = The message to { $name } is still in the queue of another Codex client, and may yet be answered there.

part-task = The task
part-answer = { $name } ({ $status })
part-check-passed = Passed Check: { $command }
part-check-failed = Failed Check: { $command }

need-never-arrived = It did not show up in the chat.
need-never-ended = Its turn in the other Codex client has not ended in time.

failure-stalled = The watchdog interrupted the turn after { $seconds } seconds without progress.
failure-too-long = The watchdog interrupted the turn after { $seconds } seconds.
failure-cut = Codex kept ending in the middle of the turn.

action-unreadable = The answer is not the JSON object that the schema asks for: { $cause }
action-bad-field = The field “{ $field }” is empty or has a value that the schema does not allow.
action-illegal = “{ $action } → { $target }” is not allowed here. Allowed: { $legal }.
action-file-missing = The required file { $path } is missing or blank.

digest-line = { $name }: { $state ->
        [queued] has work queued
        [working] working
        [asking] waits for the user
        [failed] failed
       *[waiting] waiting
    }; finished turns: { $turns }; last result: { $last }
diagnosis-worker = Diagnosis

order-no-run = This project has no run to resume.
order-no-agent = This agent no longer exists.
order-may-not-plan = { $name } is not a manager that may propose a team.
order-already-sent = The message has already been sent.
order-already-running = A run is already under way in this project.
order-need-gone = This has already been dealt with.
order-wrong-remedy = That does not apply here. { $reason }
order-cut-turn-not-queued = The turn of { $name } was cut off, and cannot continue through the queue. Close the chat there, or continue in a copy.
order-may-not-queue = { $name } cannot be reached through the queue: the other client would run the turn in its own sandbox.
order-empty-result = There is no text to send on.
order-needs-route = The text has no status that leads on. Choose its route: { $known }.
order-unknown-status = “{ $status }” has no route here. Choose one of: { $known }.

event-offline = The watchdog interrupted { $name }: the model cannot be reached
failure-offline = Codex could not reach the model for ten minutes.
