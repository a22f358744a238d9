ledger-caption-dispatch = Aufgabe für { $name }: { $task }
ledger-caption-reminder = Erinnerung für { $name }: { $task }
ledger-caption-state = Meldung an { $name }: { $task } ({ $state })
ledger-caption-several = Nachricht an { $name } zu { $count } Aufgaben

inbox-show-task = Aufgabe anzeigen
inbox-dismiss-task-help = Im Auftragsbuch bleibt die Aufgabe, wie sie ist.
tasks-about = Aufträge, die eine Teamleitung wie in task-bridge an Worker verteilt. Die Aufgaben für deine Workflows stehen im Backlog.
