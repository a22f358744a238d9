ledger-caption-dispatch = Task for { $name }: { $task }
ledger-caption-reminder = Reminder for { $name }: { $task }
ledger-caption-state = Report to { $name }: { $task } ({ $state })
ledger-caption-several = Message to { $name } about { $count } tasks

inbox-show-task = Show the task
inbox-dismiss-task-help = The task stays as it is in the job ledger.
tasks-about = Jobs that a team leader hands out to workers, as in task-bridge. The tasks for your workflows are in the backlog.
