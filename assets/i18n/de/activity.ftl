# Was ein langer Befehl gerade tut, und sein Abbruch.

activity-cancelling = Wird abgebrochen
activity-cancelled = Abgebrochen. Es wurde nichts geändert.
activity-too-late = Für einen Abbruch ist es zu spät, deshalb wird der letzte Schritt noch abgeschlossen.
activity-waits-for-change = Wartet, bis eine andere Übernahme oder Rücknahme fertig ist
activity-comparing = Änderung wird mit dem Ordner verglichen
activity-checkpoint = Zwischenstand wird gesichert
activity-copy = Arbeitskopie wird vorbereitet
activity-setup = Einrichtungsskript läuft
activity-check = Prüfung { $number } von { $count } läuft: { $command }
activity-hook = Hook { $number } von { $count } läuft: { $name }
activity-writing = Dateien werden geschrieben
activity-committing = Commit wird angelegt
activity-starting = Lauf wird gestartet
activity-queueing = Aufgabe { $number } von { $count } wird eingereiht
activity-saving-tasks = Aufgaben werden gespeichert
activity-deleting = Lauf wird gelöscht
activity-erasing = Texte werden getilgt und die Datendatei wird verkleinert
activity-removing-copies = Ungenutzte Arbeitskopien werden entfernt
activity-removing-checkpoints = Ungenutzte Zwischenstände werden entfernt
activity-measuring = Belegter Platz wird ermittelt
