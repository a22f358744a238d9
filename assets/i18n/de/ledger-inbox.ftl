ledger-caption-dispatch = Aufgabe für { $name }: { $task }
ledger-caption-reminder = Erinnerung für { $name }: { $task }
ledger-caption-state = Meldung an { $name }: { $task } ({ $state })
ledger-caption-several = Nachricht an { $name } zu { $count } Aufgaben
