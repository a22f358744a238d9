changes-tab = Changes
changes-none = No file has changed.
changes-file-count = { $count ->
        [one] 1 file
       *[other] { $count } files
    }
changes-added = new
changes-modified = changed
changes-deleted = deleted
changes-renamed = was { $path }
changes-same-content = The content is the same. Only the name or the permissions changed.
changes-binary = A binary file: { $before } bytes before, { $after } after.
changes-before = Before
changes-after = After
changes-no-picture = No picture
changes-side-by-side = Side by side
changes-scope = Which changes to show
changes-whole-run = The whole run
changes-turn = Turn { $number } · { $name }
diff-unfold = Show { $count } unchanged lines

changes-open-editor = Open in the editor
changes-open-copy = Open a copy
changes-copy-opened = The copy is in { $path }. What you edit there does not become part of the change.
changes-no-editor = No known editor was found on the PATH. The file is { $path }
changes-not-opened = { $path } could not be opened: { $why }

changes-state-growing = Still being worked on
changes-state-open = To review
changes-state-accepted = Accepted
changes-state-passed-on = Passed to a new run
changes-state-discarded = Discarded
changes-no-check = No Check has run on this change.
changes-check-passed = Passed on exactly these files: { $command }
changes-check-passed-earlier = Passed only on an earlier state: { $command }
changes-check-failed = Failed on these files: { $command }
changes-check-failed-earlier = Failed on an earlier state, and not run since: { $command }
changes-verdict = { $name } said “{ $status }” on exactly these files.
changes-verdict-earlier = { $name } said “{ $status }” on an earlier state.
changes-you-approved = You approved exactly these files.
changes-you-approved-earlier = You approved an earlier state.
changes-you-rejected = You rejected exactly these files.
changes-you-rejected-earlier = You rejected an earlier state.
changes-tests-deleted = Tests were deleted: { $path }
changes-tests-skipped = Tests were switched off: { $path }
changes-test-configuration = The test configuration changed: { $path }
changes-ci-configuration = The CI configuration changed: { $path }
changes-not-recorded = Could not be recorded, so it is not part of the change: { $path }
changes-conflict-markers = A conflict is still unresolved, so the change cannot be accepted: { $path }
changes-included-file = An ignored file was changed, and is not part of the change: { $path }
changes-more-findings = { $count ->
        [one] 1 more deserves a look.
       *[other] { $count } more deserve a look.
    }

changes-accept = Accept
changes-accept-help = Merges the change into the project’s folder, without a commit.
changes-accept-anyway = Accept anyway
changes-update = Let the team bring it up to date
changes-leave-out = Leave this file out
changes-left-out-count = { $count ->
        [one] 1 file is left out
       *[other] { $count } files are left out
    }
changes-commit = Commit…
changes-commit-title = Accept and commit
changes-commit-help = The change goes into your folder and into a commit under your name. Your own uncommitted work stays out of that commit.
changes-commit-confirm = Commit
changes-message = Commit message
changes-branch = Branch…
changes-branch-title = Commit to a new branch
changes-branch-help = Your folder and your current branch stay as they are.
changes-branch-name = Name of the branch
changes-branch-confirm = Create the branch
changes-discard = Discard…
changes-discard-title = Discard this change?
changes-discard-confirm = Discard
changes-discard-open = Your folder stays as it is. You can still accept the change for as long as you keep the run.
changes-discard-accepted = The change is taken out of these files in your folder. Commits stay. Accept brings it back.
changes-discarded = The change is discarded.
changes-delete-open = Its change has not been accepted, and is lost with it.

diff-comment-on = Comment on line { $line }
diff-comment-on-removed = Comment on removed line { $line }
changes-comment = What should change here?
changes-comment-save = Save the comment
changes-removed-line = { $path }, removed line { $line }
changes-follow-up = { $count ->
        [0] Send back…
        [one] Send 1 comment…
       *[other] Send { $count } comments…
    }
changes-follow-up-title = Back to the team
changes-follow-up-help = { $count ->
        [0] A new run continues with this change and its chats. To comment on a line, click its number in the diff.
        [one] A new run continues with this change and its chats, and gets your comment on one line.
       *[other] A new run continues with this change and its chats, and gets your comments on { $count } lines.
    }
changes-follow-up-general = On the change as a whole
changes-follow-up-confirm = Send to the team

changes-of-message = { $count ->
        [one] 1 file changed
       *[other] { $count } files changed
    }
changes-of-message-undone = { $count ->
        [one] 1 file changed, undone
       *[other] { $count } files changed, undone
    }
changes-of-message-title = What this turn changed
changes-undo = Undo these changes
changes-redo = Apply them again
changes-undone = These changes are no longer in your folder.
changes-redone = These changes are back in your folder.

isolation-switch = Work in a copy
isolation-help = Your folder stays untouched until you accept the change. Any number of such runs can work at once.
isolation-whole = May change the whole project
isolation-whole-help = Otherwise the agents write only to workspace/ in the copy.
isolation-script = Set up the copy with this script
isolation-script-own = It is from .codex/environments/environment.toml, and runs in the sandbox.
isolation-script-proposed = It is proposed from the project’s lock files, and runs in the sandbox.
isolation-looking = Looking for a setup script…
isolation-fact = working copy
isolation-at-work = { $count ->
        [one] 1 run in a working copy
       *[other] { $count } runs in working copies
    }
isolation-rewind = The new run gets a working copy with the files of that moment. Your folder stays as it is.

space-title = Disk space for { $name }
space-checkpoints = Checkpoints
space-checkpoints-help = The files before and after each turn. Deleting a run frees its share.
space-copies = Working copies
space-copies-help = They are used again, so that dependencies and builds stay.
space-free = Free up space
space-free-help = Removes the copies and checkpoints that no run needs.
