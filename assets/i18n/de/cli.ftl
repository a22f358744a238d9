cli-about = Macht aus Codex-Chats ein Team von Agenten. Ohne Befehl öffnet sich das Fenster.
cli-exit-codes = Exit-Codes: 0 fertig, 1 fehlgeschlagen, 2 ungültige Eingabe, 3 angehalten oder gestoppt, 4 ein anderer Prozess steuert das Projekt.
cli-about-run = Eine Workflow-Datei oder den gezeichneten Workflow des Projekts ohne Fenster ausführen
cli-about-resume = Einen angehaltenen Lauf fortsetzen
cli-about-stop = Den Lauf des Projekts beenden
cli-about-check = Eine Workflow-Datei prüfen und sagen, wie viele Turns sie brauchen kann
cli-about-schema = Das JSON-Schema der Workflow-Datei ausgeben
cli-about-completions = Die Vervollständigungen für eine Shell ausgeben
cli-flag-demo = Das Demoprojekt öffnen, das kein Codex braucht
cli-flag-file = Die Workflow-Datei
cli-flag-project = Der Ordner des Projekts
cli-flag-input = Der Auftrag, anstelle des Texts von Start
cli-flag-input-file = Eine Datei mit dem Auftrag
cli-flag-write = Wo Agenten schreiben dürfen. Die Wahl wird gespeichert
cli-flag-json = JSON ausgeben
cli-flag-answer = Die wartende Rückfrage beantworten
cli-flag-reject = Die wartende Rückfrage ablehnen
cli-flag-status = Die zurückgehaltene Antwort mit diesem Status weitergeben
cli-flag-if-held = Einen Chat erreichen, den ein anderer Client hält: in einer Kopie oder über dessen Warteschlange
cli-flag-skip = Das zurückgehaltene Ergebnis oder die Nachricht aufgeben und mit dem Rest weitermachen

cli-at-node = Baustein „{ $node }“: { $problem }
cli-problem = Problem: { $problem }
cli-hint = Hinweis: { $hint }
cli-valid-bounded = Der Workflow ist gültig. Ein Lauf braucht höchstens { $turns ->
        [one] einen weitergegebenen Turn
       *[other] { $turns } weitergegebene Turns
    }.
cli-valid-unbounded = Der Workflow ist gültig. Sein Graph begrenzt die Turns nicht, deshalb hält ein Lauf nach { $turns } an.
cli-nothing-drawn = { $path } hat keinen gezeichneten Workflow. Gib eine Workflow-Datei an.
cli-write-needed = { $path } enthält bereits Dateien. Sage einmal, wo Agenten schreiben dürfen: --write workspace (nur im Unterordner „workspace“) oder --write project (überall darin).
cli-input-needed = Start hat keinen Text, und der Chat des ersten Agenten ist leer. Gib den Auftrag mit --input oder --input-file an.
cli-nothing-waits = In diesem Lauf wartet nichts auf dich.
cli-nothing-to-stop = Dieses Projekt hat keinen Lauf, der sich stoppen ließe.
cli-stop-unheard = Der Prozess, der dieses Projekt steuert, hat den Befehl noch nicht angenommen. Er bleibt gespeichert und stoppt den Lauf, sobald er gelesen wird.
cli-stopped = Der Lauf ist gestoppt.
cli-stopped-working = Der Lauf ist gestoppt. Laufende Turns dürfen zu Ende gehen und werden nicht weitergegeben.
cli-ways-on = So geht es weiter, jeweils mit --project:
    { "  " }{ $ways }

project-driven-elsewhere = Ein anderer Prozess steuert dieses Projekt.
start-invalid = Der Workflow kann nicht starten: { $problem }
start-needs-task = Start hat keinen Text, und der Chat von { $name } ist leer.
start-no-answer = Start beginnt mit der letzten Antwort von { $name }, aber dieser Chat hat keine abgeschlossene Antwort.
start-takes-no-input = Dieser Workflow hat keinen Start; der Auftrag würde niemanden erreichen.
