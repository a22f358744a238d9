need-script-changed = The Check passed, but an agent has changed a script that it runs: { $paths }. Read the change before the pass counts.
need-no-progress = The Check has failed three times on the very same files, so the loop gets nowhere: { $command }
need-recheck-failed = The files changed after a Check had passed, so it was run again. { $why }
need-files-failed = The files for { $name } could not be prepared. { $why }
need-not-recorded = What { $name } changed could not be recorded. Trying again takes no turn. { $why }
need-conflict = The work of { $name } still conflicts with another branch after two attempts to resolve it: { $paths }
remedy-approve-script = Approve the change

event-no-checkpoint = No checkpoint could be taken, so this turn’s changes cannot be shown or undone. { $why }
event-conflict = The work of { $name } conflicts with another branch: { $paths }
event-not-merged = The work of { $name } is not part of the change, since its conflict was never resolved: { $paths }
event-overlap = { $name } and { $other } both patched { $path } at the same time. An isolated run would have merged their work.

copy-setup-failed = The setup script failed in the working copy: { $output }
copy-gone = Its working copy is no longer there.

cli-flag-isolate = Work in a copy, and leave the project’s folder alone until you accept the change. This approves the project’s setup script
cli-flag-which-run = Which run, if several are open
cli-which-run = Several runs are open. Name one with --run: { $runs }
cli-run-is-over = The run { $run } has ended, and another has taken its place.

model-changed-files = This run has changed { $count ->
        [one] one file
       *[other] { $count } files
    } so far. The whole diff is in the file { $path }
model-resolve = Another branch has changed the same files as you. Your folder now holds both. In the files below, resolve each conflict so that the intent of both sides is kept, and remove the conflict markers. A file without markers was deleted by one side: check that it is as it should be. A binary file or a link has only the other side’s version, so make the lost change to it again. Then give your whole final answer again.
