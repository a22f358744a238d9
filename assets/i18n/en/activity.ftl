# What a long command is doing, and cancelling it.

activity-cancelling = Cancelling
activity-cancelled = Cancelled. Nothing was changed.
activity-too-late = It is too late to cancel, so the last step is being completed.
activity-waits-for-change = Waiting for another accept or discard
activity-comparing = Comparing the change with the folder
activity-checkpoint = Taking a checkpoint
activity-copy = Preparing a working copy
activity-setup = Running the setup script
activity-check = Running Check { $number } of { $count }: { $command }
activity-hook = Running hook { $number } of { $count }: { $name }
activity-writing = Writing the files
activity-committing = Making the commit
activity-starting = Starting the run
activity-queueing = Queueing task { $number } of { $count }
activity-saving-tasks = Saving the tasks
activity-deleting = Deleting the run
activity-erasing = Erasing the texts and compacting the data file
activity-removing-copies = Removing unused working copies
activity-removing-checkpoints = Removing unused checkpoints
activity-measuring = Measuring the space in use
