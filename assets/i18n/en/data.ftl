cli-about-delete = Delete a run that has ended, and erase its texts
cli-flag-deleted = The run’s ID
cli-deleted = The run { $run } is deleted.
cli-output-failed = The output cannot be written: { $cause }. Whatever the command changed stays changed.
cli-input-empty = The task after --input is empty. Give one, or leave the option out to run Start’s own text.
cli-input-file-empty = { $path } is empty, so there is no task to run.
cli-run-replaced = This run takes the place of { $run }, which was waiting: { $reason }
    That run has ended. “report { $run }” shows how far it came.
