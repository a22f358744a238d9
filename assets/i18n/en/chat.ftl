chat-no-agents = No agents yet
chat-no-agents-text = An agent is a Codex chat with a role. Create one, or adopt one of your chats.
chat-template = Start from a template
chat-adopt = Use an existing chat
chat-empty = This chat has no messages yet
chat-empty-text = Write below to give { $name } something to do. Answers to your own messages stay in this chat.
chat-back = Back
chat-read-only = Read only
chat-reading = You are only reading this chat, so it stays free for other Codex clients.
chat-adopt-this = Adopt it to write
chat-more = More for this chat
chat-reload = Reload
chat-unreadable = The chat cannot be read
chat-loading-older = Reading older messages
chat-seeking-turn = Looking for the turn
chat-turn-gone = That turn is no longer in this chat.
chat-jump-to-latest = Jump to latest

chat-find = Search this chat
chat-find-words = Words to find
chat-find-close = Close the search
chat-find-older = Older match
chat-find-newer = Newer match
chat-find-count = { $count ->
        [0] No matches
       *[other] { $place } of { $count }
    }

chat-steps = { $count } steps
chat-steps-commands = { $count ->
        [one] 1 command
       *[other] { $count } commands
    }
chat-steps-files = { $count ->
        [one] 1 file changed
       *[other] { $count } files changed
    }
chat-nudge = Follow-up from the orchestrator
chat-team-plan = The team plan as written
chat-plan = Plan
chat-compacting = Compacting the history
chat-compacted = History compacted
chat-handoff-more = Show the whole handoff
chat-handoff-less = Collapse the handoff
chat-go-to-source = Go to this answer of { $name }
chat-as-sent = The text as it was sent
chat-part-failure = Failure of { $name }
chat-part-last-work = Last work of { $name }
chat-part-check = Check: { $command }
chat-part-reply = Your reply to: { $question }
chat-show-more = Show all
chat-show-less = Show less

chat-working = Working on it
chat-waits-for-you = Waiting for you
chat-codex-retries = Codex is trying again: { $error }
chat-not-ended = This turn has not ended. It is running in another program, or was cut off.
chat-cut-off = Cut off
chat-unknown-status = Unknown status: { $status }
chat-check-failed = Failed
chat-interrupted = Interrupted
chat-no-answer = The turn ended without an answer.
chat-copy-answer = Copy this answer
chat-took = took { $time }
chat-failed = The turn failed
chat-failed-quota = The quota is used up
chat-failed-login = Codex refused the login
chat-failed-passing = The model could not be reached
chat-retry-message = That turn failed. Please try again.

chat-message = Message
chat-hint = Message { $name }…
chat-drop-here = Drop files to attach them
chat-send = Send
chat-queue = Queue
chat-queue-help = Sends it after the running turn
chat-steer = Steer
chat-steer-help = Sends it into the running turn now
chat-interrupt = Interrupt
chat-nothing-to-steer = The turn has ended, so there is nothing to steer. Send the message instead.
chat-too-long = A message can have { $limit } characters at most. Attach the text as a file instead.
chat-attach = Attach files
chat-attach-help = Attach images or files: up to { $count }, of { $megabytes } MB each. You can also paste or drop them.
chat-detach = Remove { $name }
chat-too-many-attachments = A message can have { $count } attachments at most.
chat-not-a-file = { $path } is not a file, so it cannot be attached.
chat-paste-failed = The clipboard cannot be read: { $cause }
chat-mention = Mention a project file
chat-listing-files = Listing the project’s files
chat-no-file = No file in the project matches.
chat-decide = Decide
chat-queued = queued
chat-queued-nudge = will be continued
chat-queued-until = waits until { $time }
chat-withdraw = Withdraw
chat-take-back = Take back to edit
chat-steering = read after the current step
chat-steering-unheard = the turn ended before it was read

chat-model-and-effort = Model and reasoning effort
chat-model = Model
chat-model-default = Default model
chat-model-in-run = The open run keeps the model that it started with.
chat-effort = Reasoning effort
chat-effort-default = Default
chat-effort-none = None
chat-effort-minimal = Minimal
chat-effort-low = Low
chat-effort-medium = Medium
chat-effort-high = High
chat-effort-xhigh = Very high
chat-effort-max = Maximum
chat-effort-ultra = Ultra
chat-effort-persistent = Persistent
chat-usage = Context, tokens and quota
chat-percent = { $percent }%
chat-context = Context: { $percent }% used
chat-context-tokens = { $used } of { $window } tokens
chat-tokens = { $tokens } tokens in this chat so far
chat-usage-unknown = Codex reports this chat’s tokens with its next turn.
chat-quota = Quota: { $percent }% used
chat-quota-hours = { $hours }-hour quota: { $percent }% used
chat-quota-days = { $days }-day quota: { $percent }% used
chat-quota-resets = Resets: { $time }
chat-compact = Compact this chat

request-command = { $name } asks to run a command
request-files = { $name } asks to change files
request-permissions = { $name } asks for more access
request-tool = { $name } asks to use a tool
request-questions = { $name } has a question
request-visit = { $name } asks you to visit a page
request-more = { $count } more waiting
request-in-folder = In { $folder }
request-write = Write to { $path }
request-read = Read { $path }
request-network = Use the network
request-allow = Allow
request-allow-always = Allow in this chat
request-allow-always-help = You will not be asked about this again in this chat until you close the program.
request-decline = Decline
request-cancel = Decline and interrupt
request-answer = Send answer
request-visited = I have been there
request-your-answer = Your answer
request-other-answer = Or write your own answer
request-log-allowed = You allowed it. { $request }: { $subject }
request-log-still-allowed = Allowed as before. { $request }: { $subject }
request-log-declined = You declined it. { $request }: { $subject }
request-log-answered = You answered { $name }: { $answers }
request-log-no-window = Declined, since no window is open. { $request }: { $subject }
request-log-forbidden = Declined, as the project is set to do. { $request }: { $subject }
