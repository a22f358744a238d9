# Accepting, discarding and following up on a change.

decide-files-changed = { $count ->
        [0] No file in the folder was changed.
        [one] 1 file in the folder was changed.
       *[other] { $count } files in the folder were changed.
    }
decide-committed = Committed as { $commit }. { $files }
decide-open = Your folder is unchanged. “diff { $run }” shows the change, and “accept { $run }” brings it in.
decide-discarded = The change is discarded. “accept { $run }” brings it back.
decide-shared-edits-stay = Some edits stay in the folder, since the accepted change of { $run } holds them too: { $task }
decide-check-failed = The Check “{ $command }” fails on the change together with the folder as it is now, so nothing was changed.
decide-hook-failed = The repository’s { $name } hook refused the commit, so nothing was changed.
decide-expired = The files of this turn are no longer kept, so it cannot be undone.
decide-left-out = { $path } is not part of the change: it is ignored, too large or unreadable, or has an unsafe name.
decide-included-changed = { $path } was changed too, but it is ignored and so not part of the change.
decide-restoring = Restoring { $path }
decide-no-turn = There is no turn { $turn }. Turns in this run: { $count }.
decide-no-handoff = The run cannot be rewound to turn { $turn }, since that is no handoff of its workflow.
decide-refused-open = The run has not ended. Let it finish, or stop it first.
decide-refused-delete-part = The run { $run } has not ended and still needs this work. Skip it there, or stop that run first.
decide-refused-part = This work is part of the run { $run }. Accept or discard that run’s change.
decide-refused-nothing-left = Every file of the change is left out. Choose at least one, or discard the change.
decide-refused-no-comments = Write what the team should change.
decide-refused-no-follow-up = Only a project’s run whose workflow has a Start can be followed up.

decide-about-diff = Print what a run did to the files, as a patch
decide-about-accept = Bring a run’s change into the project’s folder, a commit or a branch
decide-about-discard = Drop a run’s change, or take it out of the folder again
decide-about-rewind = Run again from one turn, with the chats and files as they were then
decide-flag-run = The run’s ID, as “runs” shows it
decide-flag-turn = The turn’s number, counted from 1 as in the timeline
decide-flag-commit = Also commit the change, and nothing else
decide-flag-branch = Put the change on a new branch, and leave the folder alone
decide-flag-message = The commit’s message, instead of the one made from the task
decide-flag-no-checks = Do not run the Checks on the change together with the folder

decide-model-comments = The user has looked at the work on this task, and has the comments below. The work so far is in the files. Deal with each comment, and leave the rest of the work as it is.
decide-model-up-to-date = The project has changed since the work on this task was done. The files now hold both: the project as it is today, and that work. Make the work fit again, so that everything builds and its tests pass. Do not undo the project’s changes.
decide-model-conflicts = Both changed the files below. Where there are conflict markers, keep what both sides meant and remove every marker. Where there are none, one side deleted the file or it is no text, so see that it is as it should be.

decide-waits-for-turn = Waiting for the turn that is running in the project’s folder
changes-state-on-branch = On a branch
changes-state-committed = Committed
