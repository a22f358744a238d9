runs-state-not-started = Not started
runs-state-running = Running
runs-state-paused = Paused
runs-state-needs-you = Needs you
runs-state-failed = Failed
runs-state-finished = Finished
runs-state-stopped = Stopped
runs-state-unfinished = Unfinished
runs-here = This project
runs-everywhere = All
runs-search = Search runs
runs-no-match = No run matches
runs-empty = No runs yet
runs-empty-help = Every run is kept here, with what happened, what it cost, and a way back to any handoff.
runs-show-elsewhere = { $count ->
        [one] Show one run in another folder
       *[other] Show { $count } runs in other folders
    }
runs-column-run = Run
runs-column-state = State
runs-column-duration = Duration
runs-column-owner = Owner
runs-column-attempt = Attempt
runs-column-route = Route
runs-rewound = Rewound
runs-from-task-bridge = From task-bridge
runs-continued-count = { $count } continued
runs-turn-count = { $count ->
        [one] 1 turn
       *[other] { $count } turns
    }
runs-token-count = { $count ->
        [one] 1 token
       *[other] { $count } tokens
    }
runs-change-count = { $count ->
        [one] 1 file patched
       *[other] { $count } files patched
    }
runs-attempt = Attempt { $number }
runs-working = { $count ->
        [one] { $names } is working
       *[other] { $names } are working
    }
runs-back = Back to the runs
runs-more = More for this run
runs-copy-id = Copy the run’s ID
runs-open-original = Open the original run
runs-delete = Delete run…
runs-delete-title = Delete this run?
runs-delete-text = Its steps and its lines in the log are removed for good. The chats and the agents’ files stay.
runs-delete-folder = Its steps and its run folder, with the plan and the evaluations, are removed for good. The chats and the repository stay.
runs-still-open = This run has not ended. Stop it first, and let its turns end.
runs-unknown = There is no run { $run }.
runs-none-in = There has been no run in { $path }.
runs-tab-timeline = Timeline
runs-tab-replay = Replay
runs-tab-usage = Usage
runs-tab-files = Files
runs-tab-report = Report
runs-no-steps = Nothing has happened in this run yet
runs-task = Task
runs-result = Result
runs-result-of = Last answer, from { $name }
runs-reason = Reason
runs-turn-repair = Repair turn
runs-turn-again = Asked again
runs-turn-continued = Continued
runs-turn-refused = Answer refused
runs-turn-failed = Failed
runs-turn-interrupted = Interrupted
runs-turn-unsent = Never sent
runs-turn-queued = Queued
runs-waited = Waited for you
runs-branch-ends = end of the branch
runs-evidence = { $commands ->
        [0] Ran no commands
        [one] { $failed ->
            [0] Ran 1 command
           *[other] Ran 1 command, which failed
        }
       *[other] { $failed ->
            [0] Ran { $commands } commands
           *[other] Ran { $commands } commands, { $failed } failed
        }
    }
runs-exit = exit code { $code }
runs-no-exit = did not finish
runs-earlier-commands = { $count ->
        [one] 1 earlier command
       *[other] { $count } earlier commands
    }
runs-you-answered = You answered: { $text }
runs-you-rejected = You rejected this. { $text }
runs-you-skipped = You skipped this.
runs-you-sent = You sent the result on.
runs-you-resumed = You let the run continue.
runs-part-agent = Handoff from { $name }
runs-part-failure = Failure of { $name }
runs-part-check = Output of the Check
runs-part-reply = Your reply
runs-read-file = Read this file
runs-open-chat = Open chat
runs-show-replay = Show in replay
runs-show-details = Details
runs-play = Play
runs-halt = Pause the replay
runs-previous = Previous step
runs-next = Next step
runs-step = Step
runs-step-of = Step { $step } of { $count }
runs-turns = Turns
runs-time = Time
runs-tokens = Tokens
runs-cached = Cached
runs-cached-count = plus { $count } cached
runs-commands = Commands
runs-failed = Failed commands
runs-total = Total
runs-tokens-per-turn = Tokens per turn
runs-time-per-turn = Time per turn
runs-share = { $value } · { $percent }%
runs-grouped = Each bar is the largest of { $count } turns
runs-no-files = No files
runs-no-files-help = The files that agents deliver or point to appear here. What the run did to the project’s files is under Changes.
runs-run-folder = Run folder
runs-project-folder = Project folder
runs-sections = Sections
runs-copy-path = Copy the path
runs-bytes = { $count ->
        [one] 1 byte
       *[other] { $count } bytes
    }
runs-file-empty = This file is empty
runs-file-not-shown = This file is not shown
runs-file-gone = It no longer exists, or lies outside the run’s and the project’s folders.
runs-file-too-large = It is larger than { $megabytes } MB. Copy its path, and open it in another program.
runs-file-binary = It is neither text nor a PNG or JPEG picture. Copy its path, and open it in another program.
runs-export = Export
runs-report-save = Save the report as Markdown…
runs-report-copy = Copy the report
runs-report-saved = The report is saved as { $path }.
runs-report-copied = The report is on the clipboard.
runs-report-workflow = Workflow
runs-report-folder = Folder
runs-report-started = Started
runs-report-attempts = Attempts
runs-report-rewind-of = Rewound from
runs-report-last-word = The last answer, from { $name }:
runs-report-files = Changed files
runs-report-files-note = This run has no checkpoints, so only the agents’ patches are listed.
runs-report-changed = Patched { $path }
runs-report-delivered = Delivered { $path }
runs-report-about = Print a run’s report as Markdown
runs-report-flag-run = The run’s ID. With --project it is that folder’s latest run
runs-report-flag-output = Save the report in this file
runs-rewind-here = Rewind to here…
runs-rewind-title = Rewind to this handoff to { $name }
runs-rewind = Run again from here
runs-rewind-text = A new run begins with this handoff, in copies of the chats as they were then. The original run’s steps and chats stay as they are.
runs-rewind-busy = A run is at work here. Pause or stop it first.
runs-rewind-replaces = This ends the run that waits in this project. Its steps are kept.
runs-rewind-looking = Looking for changed files…
runs-rewind-others = The handoffs that were open at that moment are sent again too, to: { $names }.
runs-rewind-files = { $count ->
        [0] No file in the project’s folder is changed
        [one] 1 file is restored to how it was then
       *[other] { $count } files are restored to how they were then
    }
runs-rewind-files-help = Your own later edits stay. To undo this, discard the new run’s change and accept this run’s again.
runs-rewind-no-fork = The chat of { $name } cannot be copied. { $why }
runs-fork-name = { $name } (rewound)
