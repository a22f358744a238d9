slash-commands = Befehle und Skills
slash-plan = Planmodus ein- oder ausschalten
slash-review = Änderungen seit dem letzten Commit prüfen
slash-diff = Geänderte Dateien anzeigen
slash-model = Modell und Denkaufwand wählen
slash-compact = Verlauf dieses Chats verdichten
slash-new = Neuen Chat beginnen
slash-unknown = { $command } ist kein Befehl. Es wurde nichts gesendet.
slash-not-offered = { $command } gibt es für { $name } nicht. Es wurde nichts gesendet.
slash-takes-no-text = Nach { $command } darf kein Text stehen. Es wurde nichts gesendet.
slash-send-as-text = Als Nachricht senden
slash-chat-empty = Dieser Chat ist noch leer.
slash-chat-of-ended-run = Dieser Chat gehört zu einem beendeten Lauf.
slash-compacting = Dieser Chat wird bereits verdichtet.
slash-review-mode = Review
slash-review-message = Prüfe die Änderungen seit dem letzten Commit: vorgemerkte, nicht vorgemerkte und neue Dateien.
slash-diff-title = Geänderte Dateien
slash-diff-reading = Die Dateien werden verglichen
slash-diff-uncommitted = { $count ->
        [0] Seit dem letzten Commit hat sich nichts geändert.
        [one] Seit dem letzten Commit hat sich 1 Datei geändert.
       *[other] Seit dem letzten Commit haben sich { $count } Dateien geändert.
    }
slash-diff-of-messages = { $count ->
        [0] Dieses Projekt liegt nicht in Git, und deine Nachrichten in diesem Chat haben keine Datei geändert.
        [one] Dieses Projekt liegt nicht in Git. Deine Nachrichten in diesem Chat haben 1 Datei geändert.
       *[other] Dieses Projekt liegt nicht in Git. Deine Nachrichten in diesem Chat haben { $count } Dateien geändert.
    }
slash-diff-more = Nicht aufgeführt: { $count } weitere

skills-use = Skill verwenden
skills-listing = Die Skills werden gelesen
skills-none = Codex hat für dieses Projekt keine Skills.

plan-mode = Planmodus
plan-mode-help = Liest und fragt nach, ändert aber nichts
plan-mode-leave = Planmodus verlassen
plan-proposed = Vorgeschlagener Plan
plan-copy = Diesen Plan kopieren
plan-ready = Der Plan steht. Du kannst auch schreiben, was anders sein soll.
plan-carry-out = Umsetzen
plan-carry-out-message = Setze den Plan um.

edit-message = Diese Nachricht bearbeiten
edit-message-text = Neuer Text
edit-message-send = Erneut senden
edit-message-help = { $later ->
        [0] Der Agent macht in einer Kopie dieses Chats weiter, ohne seine Antwort auf diese Nachricht. Der alte Chat bleibt unter „Frühere Chats“ erhalten.
        [one] Der Agent macht in einer Kopie dieses Chats weiter, ohne seine Antwort auf diese Nachricht und den Turn danach. Der alte Chat bleibt unter „Frühere Chats“ erhalten.
       *[other] Der Agent macht in einer Kopie dieses Chats weiter, ohne seine Antwort auf diese Nachricht und die { $later } Turns danach. Der alte Chat bleibt unter „Frühere Chats“ erhalten.
    }
edit-message-looking = Geänderte Dateien werden gesucht
edit-message-files = { $count ->
        [one] Auch zurücknehmen, was deine Nachrichten seitdem an dieser Datei geändert haben
       *[other] Auch zurücknehmen, was deine Nachrichten seitdem an diesen { $count } Dateien geändert haben
    }
edit-message-files-stay = Die Dateien lassen sich nicht zurücksetzen
edit-message-other-chat = Der Agent arbeitet inzwischen in einem anderen Chat.

search-chats = Text aller Chats durchsuchen
search-chats-words = Suchbegriff für alle Chats
search-chats-help = Findet Nachrichten und Antworten, auch in den Chats beendeter Läufe.
search-chats-running = Suche läuft
search-chats-nothing = Kein Chat enthält diese Wörter.

file-link-help = Klicken, um die Datei zu lesen. Strg+Klick öffnet sie im Editor
file-link-at-line = { $name }, Zeile { $line }
file-link-reading = Die Datei wird gelesen
file-link-missing = Die Datei { $path } gibt es nicht.
file-link-remote = { $path } ist ein Netzwerkpfad außerhalb des Projekts und wird deshalb nicht geöffnet.

tool-servers = Werkzeugserver
tool-servers-reading = Die Server werden abgefragt
tool-servers-none = Codex hat keine Werkzeugserver. Mit „codex mcp add“ fügst du einen hinzu.
tool-servers-ready = { $count ->
        [one] 1 Werkzeug
       *[other] { $count } Werkzeuge
    }
tool-servers-starting = Startet
tool-servers-no-login = Nicht angemeldet
tool-servers-log-in = Melde dich mit „codex mcp login { $name }“ an.
tool-servers-failed = Fehlgeschlagen
tool-servers-off = Aus

quota-all = Alle Limits und Credits
quota-spending-cap = Dein Ausgabenlimit: { $percent } % verbraucht
credits-unlimited = Unbegrenzte Credits
credits-available = Credits vorhanden
credits-balance = { $count ->
        [0] Keine Credits
        [one] 1 Credit
       *[other] { $count } Credits
    }
