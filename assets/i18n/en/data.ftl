cli-about-delete = Delete a run that has ended, and erase its texts
cli-flag-deleted = The run’s ID
cli-deleted = The run { $run } is deleted.
cli-output-failed = The output cannot be written: { $cause }. Whatever the command changed stays changed.
cli-input-empty = The task after --input is empty. Give one, or leave the option out to run Start’s own text.
cli-input-file-empty = { $path } is empty, so there is no task to run.
cli-run-replaced = This run takes the place of { $run }, which was waiting: { $reason }
    That run has ended. “report { $run }” shows how far it came.

driver-unresponsive = The process that drives this project does not respond, so nothing was done. If you have suspended it, let it continue or end it.

store-empty = The data file { $path } is empty, and has been left as it is. Restore it from a backup, or delete it to start afresh.
store-waiting = Waiting for { $path }, which is locked for writing. If you have suspended another process of this program, let it continue or end it.
store-held = another process has kept it locked for a minute, and may be suspended
store-not-erased = Deleted, but not yet erased from the data folder. That is tried again at the next deletion, and when the window opens. { $cause }

ledger-store-empty = it is empty
ledger-store-changed = its content does not match its checksums
ledger-rebuilt = { $path } was missing, and has been rebuilt from the JSON files with { $count ->
        [one] one task
       *[other] { $count } tasks
    }. The histories are lost.
ledger-held-back = { $task } is held back: its JSON file was out of date when the ledger was rebuilt, so it may already be done. Retry it to have it sent.
ledger-copy-outdated = The JSON file of { $task } was out of date when the ledger was rebuilt. Check its state.

workflow-prompt-file = The prompt_file “{ $file }” of { $name } cannot be used. { $cause }
workflow-prompt-twice = The agent also has a prompt. Keep one of the two.
workflow-prompt-no-folder = It can only be read when the workflow is opened as a file. Put its text into “prompt”.
workflow-prompt-outside = It must be the relative path of a .md or .txt file in the workflow’s folder or below, and must not be hidden.

need-chat-unsaved = Codex could not save the last turn of { $name }: { $error }. The answer is kept here, but that chat may not remember the turn. Make room on the drive with Codex’s data folder before you continue.
