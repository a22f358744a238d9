runs-state-not-started = Nicht gestartet
runs-state-running = Läuft
runs-state-paused = Pausiert
runs-state-needs-you = Wartet auf dich
runs-state-failed = Fehlgeschlagen
runs-state-finished = Fertig
runs-state-stopped = Gestoppt
runs-state-unfinished = Unfertig
runs-here = Dieses Projekt
runs-everywhere = Alle
runs-search = Läufe durchsuchen
runs-no-match = Kein Lauf passt
runs-empty = Noch keine Läufe
runs-empty-help = Hier bleibt jeder Lauf erhalten: was geschehen ist, was er gekostet hat, und ein Weg zurück zu jeder Übergabe.
runs-show-elsewhere = { $count ->
        [one] Einen Lauf in einem anderen Ordner anzeigen
       *[other] { $count } Läufe in anderen Ordnern anzeigen
    }
runs-column-run = Lauf
runs-column-state = Zustand
runs-column-duration = Dauer
runs-column-owner = Zuständig
runs-column-attempt = Versuch
runs-column-route = Route
runs-rewound = Zurückgespult
runs-from-task-bridge = Aus task-bridge
runs-continued-count = { $count } fortgesetzt
runs-turn-count = { $count ->
        [one] 1 Turn
       *[other] { $count } Turns
    }
runs-token-count = { $count ->
        [one] 1 Token
       *[other] { $count } Tokens
    }
runs-change-count = { $count ->
        [one] 1 Datei geändert
       *[other] { $count } Dateien geändert
    }
runs-attempt = Versuch { $number }
runs-working = { $count ->
        [one] { $names } arbeitet
       *[other] { $names } arbeiten
    }
runs-back = Zurück zu den Läufen
runs-more = Mehr zu diesem Lauf
runs-copy-id = ID des Laufs kopieren
runs-open-original = Ursprünglichen Lauf öffnen
runs-delete = Lauf löschen …
runs-delete-title = Diesen Lauf löschen?
runs-delete-text = Seine Schritte und seine Zeilen im Protokoll werden endgültig entfernt. Die Chats und die Dateien der Agenten bleiben.
runs-delete-folder = Seine Schritte und sein Laufordner mit dem Plan und den Bewertungen werden endgültig entfernt. Die Chats und das Repository bleiben.
runs-still-open = Dieser Lauf ist nicht beendet. Stoppe ihn zuerst und lass seine Turns enden.
runs-unknown = Es gibt keinen Lauf { $run }.
runs-none-in = In { $path } gab es noch keinen Lauf.
runs-tab-timeline = Zeitleiste
runs-tab-replay = Wiedergabe
runs-tab-usage = Verbrauch
runs-tab-files = Dateien
runs-tab-report = Bericht
runs-no-steps = In diesem Lauf ist noch nichts geschehen
runs-task = Aufgabe
runs-result = Ergebnis
runs-result-of = Letzte Antwort, von { $name }
runs-reason = Begründung
runs-turn-repair = Korrektur-Turn
runs-turn-again = Erneut gefragt
runs-turn-continued = Fortgesetzt
runs-turn-refused = Antwort abgelehnt
runs-turn-failed = Fehlgeschlagen
runs-turn-interrupted = Unterbrochen
runs-turn-unsent = Nie gesendet
runs-turn-queued = Eingereiht
runs-waited = Hat auf dich gewartet
runs-branch-ends = Ende des Zweigs
runs-evidence = { $commands ->
        [0] Keine Befehle ausgeführt
        [one] { $failed ->
            [0] 1 Befehl ausgeführt
           *[other] 1 Befehl ausgeführt, fehlgeschlagen
        }
       *[other] { $failed ->
            [0] { $commands } Befehle ausgeführt
           *[other] { $commands } Befehle ausgeführt, { $failed } fehlgeschlagen
        }
    }
runs-exit = Exit-Code { $code }
runs-no-exit = nicht beendet
runs-earlier-commands = { $count ->
        [one] 1 früherer Befehl
       *[other] { $count } frühere Befehle
    }
runs-you-answered = Deine Antwort: { $text }
runs-you-rejected = Du hast abgelehnt. { $text }
runs-you-skipped = Du hast das übersprungen.
runs-you-sent = Du hast das Ergebnis weitergegeben.
runs-you-resumed = Du hast den Lauf fortgesetzt.
runs-part-agent = Übergabe von { $name }
runs-part-failure = Fehler von { $name }
runs-part-check = Ausgabe der Prüfung
runs-part-reply = Deine Antwort
runs-read-file = Diese Datei lesen
runs-open-chat = Chat öffnen
runs-show-replay = In der Wiedergabe anzeigen
runs-show-details = Details
runs-play = Abspielen
runs-halt = Wiedergabe anhalten
runs-previous = Voriger Schritt
runs-next = Nächster Schritt
runs-step = Schritt
runs-step-of = Schritt { $step } von { $count }
runs-turns = Turns
runs-time = Zeit
runs-tokens = Tokens
runs-cached = Aus dem Cache
runs-cached-count = plus { $count } aus dem Cache
runs-commands = Befehle
runs-failed = Davon fehlgeschlagen
runs-total = Summe
runs-tokens-per-turn = Tokens je Turn
runs-time-per-turn = Zeit je Turn
runs-share = { $value } · { $percent } %
runs-grouped = Jeder Balken ist der größte von { $count } Turns
runs-no-files = Keine Dateien
runs-no-files-help = Hier erscheinen die Dateien, die Agenten abliefern oder nennen. Was der Lauf im Projekt geändert hat, steht unter „Änderungen“.
runs-run-folder = Laufordner
runs-project-folder = Projektordner
runs-sections = Abschnitte
runs-copy-path = Pfad kopieren
runs-bytes = { $count } Byte
runs-file-empty = Diese Datei ist leer
runs-file-not-shown = Diese Datei wird nicht angezeigt
runs-file-gone = Sie existiert nicht mehr oder liegt außerhalb des Lauf- und des Projektordners.
runs-file-too-large = Sie ist größer als { $megabytes } MB. Kopiere ihren Pfad und öffne sie in einem anderen Programm.
runs-file-binary = Sie ist weder Text noch ein PNG- oder JPEG-Bild. Kopiere ihren Pfad und öffne sie in einem anderen Programm.
runs-export = Exportieren
runs-report-save = Bericht als Markdown speichern …
runs-report-copy = Bericht kopieren
runs-report-saved = Der Bericht ist als { $path } gespeichert.
runs-report-copied = Der Bericht ist in der Zwischenablage.
runs-report-workflow = Workflow
runs-report-folder = Ordner
runs-report-started = Gestartet
runs-report-attempts = Versuche
runs-report-rewind-of = Zurückgespult aus
runs-report-last-word = Die letzte Antwort, von { $name }:
runs-report-files = Geänderte Dateien
runs-report-files-note = Dieser Lauf hat keine Zwischenstände, deshalb stehen hier nur die Patches der Agenten.
runs-report-changed = { $path } geändert
runs-report-delivered = { $path } abgeliefert
runs-report-about = Den Bericht eines Laufs als Markdown ausgeben
runs-report-flag-run = Die ID des Laufs. Mit --project ist es der jüngste Lauf dieses Ordners
runs-report-flag-output = Den Bericht in dieser Datei speichern
runs-rewind-here = Hierher zurückspulen …
runs-rewind-title = Zu dieser Übergabe an { $name } zurückspulen
runs-rewind = Ab hier neu ausführen
runs-rewind-text = Ein neuer Lauf beginnt mit dieser Übergabe, in Kopien der Chats, wie sie damals waren. Die Schritte und Chats des ursprünglichen Laufs bleiben, wie sie sind.
runs-rewind-busy = Hier arbeitet gerade ein Lauf. Pausiere oder stoppe ihn zuerst.
runs-rewind-replaces = Das beendet den Lauf, der in diesem Projekt wartet. Seine Schritte bleiben erhalten.
runs-rewind-looking = Suche geänderte Dateien …
runs-rewind-others = Auch die damals offenen Übergaben werden erneut gesendet, an: { $names }.
runs-rewind-files = { $count ->
        [0] Im Projektordner wird keine Datei geändert
        [one] 1 Datei wird auf den damaligen Stand zurückgesetzt
       *[other] { $count } Dateien werden auf den damaligen Stand zurückgesetzt
    }
runs-rewind-files-help = Was du seitdem selbst geändert hast, bleibt. Um das rückgängig zu machen, verwirf die Änderung des neuen Laufs und übernimm wieder die dieses Laufs.
runs-rewind-no-fork = Der Chat von { $name } lässt sich nicht kopieren. { $why }
runs-fork-name = { $name } (zurückgespult)
