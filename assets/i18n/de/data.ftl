cli-about-delete = Einen beendeten Lauf mit all seinen Texten löschen
cli-flag-deleted = Die ID des Laufs
cli-deleted = Der Lauf { $run } ist gelöscht.
cli-output-failed = Die Ausgabe lässt sich nicht schreiben: { $cause }. Was der Befehl geändert hat, bleibt geändert.
cli-input-empty = Die Aufgabe nach --input ist leer. Gib eine an oder lass die Option weg, damit der Text von Start gilt.
cli-input-file-empty = { $path } ist leer, es gibt also keine Aufgabe.
cli-run-replaced = Dieser Lauf ersetzt { $run }, der noch wartete: { $reason }
    Jener Lauf ist damit beendet. „report { $run }“ zeigt, wie weit er gekommen ist.

driver-unresponsive = Der Prozess, der dieses Projekt steuert, antwortet nicht, deshalb ist nichts geschehen. Falls du ihn angehalten hast, lass ihn weiterlaufen oder beende ihn.

store-empty = Die Datendatei { $path } ist leer und bleibt unverändert. Stelle sie aus einer Sicherung wieder her oder lösche sie, um neu anzufangen.
store-waiting = Warte auf { $path }: Die Datei ist zum Schreiben gesperrt. Falls du einen anderen Prozess dieses Programms angehalten hast, lass ihn weiterlaufen oder beende ihn.
store-held = ein anderer Prozess sperrt die Datei seit einer Minute und ist vielleicht angehalten
store-not-erased = Gelöscht, aber die Texte liegen noch im Datenordner. Beim nächsten Löschen und beim Öffnen des Fensters folgt ein neuer Versuch. { $cause }

ledger-store-empty = sie ist leer
ledger-store-changed = ihr Inhalt passt nicht zu ihren Prüfsummen
ledger-rebuilt = { $path } fehlte und wurde aus den JSON-Dateien mit { $count ->
        [one] einer Aufgabe
       *[other] { $count } Aufgaben
    } neu aufgebaut. Die Verläufe sind verloren.
ledger-held-back = { $task } wird zurückgehalten: Die JSON-Datei war beim Neuaufbau des Auftragsbuchs veraltet, die Aufgabe ist also vielleicht schon erledigt. Wiederhole sie, damit sie gesendet wird.
ledger-copy-outdated = Die JSON-Datei von { $task } war beim Neuaufbau des Auftragsbuchs veraltet. Prüfe den Zustand der Aufgabe.

workflow-prompt-file = Die prompt_file „{ $file }“ von { $name } lässt sich nicht verwenden. { $cause }
workflow-prompt-twice = Der Agent hat auch einen prompt. Behalte eines von beiden.
workflow-prompt-no-folder = Sie lässt sich nur lesen, wenn der Workflow als Datei geöffnet wird. Trage ihren Text unter „prompt“ ein.
workflow-prompt-outside = Erlaubt ist nur der relative Pfad einer nicht versteckten .md- oder .txt-Datei im Ordner des Workflows oder darunter.

need-chat-unsaved = Codex konnte den letzten Turn von { $name } nicht speichern: { $error }. Die Antwort bleibt hier erhalten, im Chat fehlt der Turn aber womöglich. Schaffe Platz auf dem Laufwerk mit dem Datenordner von Codex, bevor du weitermachst.
