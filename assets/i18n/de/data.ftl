cli-about-delete = Einen beendeten Lauf mit all seinen Texten löschen
cli-flag-deleted = Die ID des Laufs
cli-deleted = Der Lauf { $run } ist gelöscht.
cli-output-failed = Die Ausgabe lässt sich nicht schreiben: { $cause }. Was der Befehl geändert hat, bleibt geändert.
cli-input-empty = Die Aufgabe nach --input ist leer. Gib eine an oder lass die Option weg, damit der Text von Start gilt.
cli-input-file-empty = { $path } ist leer, es gibt also keine Aufgabe.
cli-run-replaced = Dieser Lauf ersetzt { $run }, der noch wartete: { $reason }
    Jener Lauf ist damit beendet. „report { $run }“ zeigt, wie weit er gekommen ist.
