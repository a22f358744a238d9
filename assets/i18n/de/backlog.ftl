page-backlog = Backlog
backlog-queued = Eingereiht
backlog-working = In Arbeit
backlog-needs-you = Wartet auf dich
backlog-ready = Bereit
backlog-done = Erledigt
backlog-empty = Abends Aufgaben, morgens Änderungen
backlog-empty-help = Jede Aufgabe in der Warteschlange bekommt eine eigene Arbeitskopie. Dein Ordner ändert sich erst, wenn du ein Ergebnis übernimmst.
backlog-add = Aufgaben hinzufügen …
backlog-keys = Wähle mit den Pfeiltasten eine Karte. Die Eingabetaste öffnet sie, A übernimmt ihre Änderung, X verwirft sie und S gibt sie zurück.
backlog-keys-decide = Eingabe öffnet · A übernimmt · X verwirft · S gibt zurück

backlog-after = Nach: { $task }
backlog-with-agent = Bei { $name }
backlog-in-line = Wartet auf Übernahme
backlog-accepting = Wird übernommen
backlog-accepted = Übernommen
backlog-discarded = Verworfen
backlog-no-change = Keine Datei geändert
backlog-size = { $files ->
        [one] 1 Datei
       *[other] { $files } Dateien
    } · +{ $added } −{ $removed }
backlog-cost = { $tokens } Tokens · { $time }
backlog-collides = Kollidiert mit { $count } anderen
backlog-collides-with = Kollidiert mit: { $tasks }
backlog-passes = Prüfungen bestanden
backlog-check-failed = Prüfung fehlgeschlagen
backlog-flagged = { $count ->
        [one] 1 Auffälligkeit
       *[other] { $count } Auffälligkeiten
    }
backlog-unfinished = Geprüft, aber unfertig
backlog-unchecked = Ungeprüft

backlog-answer = Antworten
backlog-read = Lesen
backlog-accept = Übernehmen
backlog-discard = Verwerfen
backlog-send-back = Zurückgeben …
backlog-update = Aktualisieren
backlog-edit = Bearbeiten …
backlog-move-up = Nach oben
backlog-move-down = Nach unten
backlog-start-after = Aufbauen auf …
backlog-remove = Entfernen …
backlog-accept-all = Alle bestandenen übernehmen ({ $count })
backlog-accept-all-help = Eine nach der anderen, mit den Prüfungen für jede Kombination. Was kollidiert oder durchfällt, wird unter „Wartet auf dich“ zurückgestellt.
backlog-stop-accepting = Übernehmen abbrechen (noch { $count })

backlog-edit-title = Aufgabe bearbeiten
backlog-after-title = Auf einer anderen Aufgabe aufbauen
backlog-after-field = Ausgangspunkt
backlog-after-help = Die Aufgabe wartet, bis die andere fertig ist, und beginnt mit deren Dateien.
backlog-after-nothing = Der Projektordner
backlog-remove-title = Diese Aufgabe aus der Warteschlange entfernen?
backlog-remove-confirm = Entfernen
backlog-send-back-title = Änderung zurückgeben
backlog-send-back-confirm = Zurückgeben
backlog-comments = Was soll anders werden?
backlog-comments-help = { $count ->
        [0] Ein neuer Lauf arbeitet an dieser Änderung weiter und tritt an ihre Stelle.
        [one] Ein neuer Lauf arbeitet an dieser Änderung weiter und tritt an ihre Stelle. Er erhält auch deinen Kommentar zu einer Zeile.
       *[other] Ein neuer Lauf arbeitet an dieser Änderung weiter und tritt an ihre Stelle. Er erhält auch deine Kommentare zu { $count } Zeilen.
    }

backlog-queue-of = Warteschlange von { $project }
backlog-queue-start = Abarbeiten
backlog-queue-stop = Stoppen
backlog-queue-stop-help = Es beginnt keine weitere Aufgabe, und die Läufe pausieren nach dem laufenden Turn. Der nächste Start setzt sie fort.
backlog-queue-later = Später starten
backlog-queue-plan = Startzeit festlegen
backlog-queue-time = Uhrzeit
backlog-queue-time-help = Das Programm muss dann laufen. Du kannst das Fenster schließen und es weiterarbeiten lassen.
backlog-queue-bad-time = Gib die Uhrzeit in Stunden und Minuten an, etwa 22:30.
backlog-queue-settings = Einstellungen der Warteschlange
backlog-queue-jobs = Gleichzeitige Aufgaben
backlog-queue-turns = Turns begrenzen
backlog-queue-tokens = Tokens begrenzen
backlog-queue-reserve = Kontingent-Reserve behalten
backlog-queue-bound = { $turns ->
        [one] Die eingereihten Aufgaben brauchen höchstens einen Turn.
       *[other] Die eingereihten Aufgaben brauchen höchstens { $turns } Turns.
    }
inbox-task = Aufgabe: { $task }

estimate-run = { $runs ->
        [one] Der letzte Lauf brauchte: { $amounts }
       *[other] Die letzten { $runs } Läufe brauchten je: { $amounts }
    }
estimate-queue = Nach früheren Läufen geschätzt: { $amounts }
estimate-tokens = { $range } Tokens
estimate-minutes = { $range } Min.
estimate-quota-hours = { $range } % des { $hours }-Stunden-Kontingents
estimate-quota-days = { $range } % des { $days }-Tage-Kontingents

notify-command = Befehl ausführen
notify-command-help = Wenn du gebraucht wirst oder Arbeit endet, bekommt er eine Zeile JSON auf der Standardeingabe und kann sie an dein Handy weitergeben.
notify-test = Testereignis senden
notify-test-message = Das ist ein Test.
notify-test-passed = Der Befehl hat das Testereignis angenommen.
notify-queue-done = Die Warteschlange ist abgearbeitet. Fertig: { $finished } von { $begun }.
notify-failed = Dein Benachrichtigungsbefehl ist fehlgeschlagen: { $cause }
notify-too-slow = Dein Benachrichtigungsbefehl wurde nach { $seconds } Sekunden beendet.

closing-keep-working = Weiterlaufen lassen
closing-hides = Die Arbeit kann ohne das Fenster weitergehen. Starte das Programm erneut, um es zurückzuholen. Es endet von selbst, wenn nichts mehr zu tun ist.
closing-minimises = Die Arbeit kann bei minimiertem Fenster weitergehen.
closing-accepting = Änderungen werden übernommen
closing-more = und { $count } weitere
closing-queue-stays-on = Eine eingeschaltete Warteschlange läuft beim nächsten Programmstart weiter. Stoppe sie vorher, wenn du das nicht möchtest.

tray-working = Codex Orchestrator arbeitet
tray-needs-you = { $count ->
        [one] Codex Orchestrator: 1 Rückfrage
       *[other] Codex Orchestrator: { $count } Rückfragen
    }
tray-open = Öffnen
tray-quit = Beenden

pick-file = Zu vergleichende Datei
pick-previous-file = Vorige Datei
pick-next-file = Nächste Datei
pick-file-count = Datei { $number } von { $count }
pick-file-unchanged = Dieser Versuch hat die Datei nicht geändert.
backlog-column-empty = Hier sind keine Aufgaben
