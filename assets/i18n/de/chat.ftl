chat-no-agents = Noch keine Agenten
chat-no-agents-text = Ein Agent ist ein Codex-Chat mit einer Rolle. Lege einen an oder übernimm einen deiner Chats.
chat-template = Mit einer Vorlage beginnen
chat-adopt = Vorhandenen Chat verwenden
chat-empty = Dieser Chat hat noch keine Nachrichten
chat-empty-text = Schreibe unten, was { $name } tun soll. Antworten auf deine eigenen Nachrichten bleiben in diesem Chat.
chat-back = Zurück
chat-read-only = Nur lesen
chat-reading = Du liest diesen Chat nur, er bleibt für andere Codex-Clients frei.
chat-adopt-this = Zum Schreiben übernehmen
chat-more = Mehr zu diesem Chat
chat-reload = Neu laden
chat-unreadable = Der Chat lässt sich nicht lesen
chat-loading-older = Ältere Nachrichten werden gelesen
chat-seeking-turn = Der Turn wird gesucht
chat-turn-gone = Dieser Turn ist nicht mehr im Chat.
chat-jump-to-latest = Zum Neuesten springen

chat-find = Diesen Chat durchsuchen
chat-find-words = Suchbegriff
chat-find-close = Suche schließen
chat-find-older = Älterer Treffer
chat-find-newer = Neuerer Treffer
chat-find-count = { $count ->
        [0] Keine Treffer
       *[other] { $place } von { $count }
    }

chat-steps = { $count } Schritte
chat-steps-commands = { $count ->
        [one] 1 Befehl
       *[other] { $count } Befehle
    }
chat-steps-files = { $count ->
        [one] 1 Datei geändert
       *[other] { $count } Dateien geändert
    }
chat-nudge = Nachfrage des Orchestrators
chat-team-plan = Der Teamplan im Wortlaut
chat-plan = Plan
chat-compacting = Der Verlauf wird verdichtet
chat-compacted = Verlauf verdichtet
chat-handoff-more = Ganze Übergabe anzeigen
chat-handoff-less = Übergabe einklappen
chat-go-to-source = Zu dieser Antwort von { $name }
chat-as-sent = Der gesendete Text im Wortlaut
chat-part-failure = Fehler von { $name }
chat-part-last-work = Letzter Stand von { $name }
chat-part-check = Prüfung: { $command }
chat-part-reply = Deine Antwort auf: { $question }
chat-show-more = Alles anzeigen
chat-show-less = Weniger anzeigen

chat-working = Arbeitet daran
chat-waits-for-you = Wartet auf dich
chat-codex-retries = Codex versucht es erneut: { $error }
chat-not-ended = Dieser Turn ist nicht beendet. Er läuft in einem anderen Programm oder wurde abgebrochen.
chat-cut-off = Abgebrochen
chat-unknown-status = Unbekannter Status: { $status }
chat-check-failed = Fehlgeschlagen
chat-interrupted = Unterbrochen
chat-no-answer = Der Turn endete ohne Antwort.
chat-copy-answer = Diese Antwort kopieren
chat-took = Dauer { $time }
chat-failed = Der Turn ist fehlgeschlagen
chat-failed-quota = Das Kontingent ist aufgebraucht
chat-failed-login = Codex hat die Anmeldung abgelehnt
chat-failed-passing = Das Modell war nicht erreichbar
chat-retry-message = Das ist fehlgeschlagen. Bitte versuche es noch einmal.

chat-message = Nachricht
chat-hint = Nachricht an { $name } …
chat-drop-here = Dateien hier ablegen, um sie anzuhängen
chat-send = Senden
chat-queue = Einreihen
chat-queue-help = Sendet die Nachricht nach dem laufenden Turn
chat-steer = Eingreifen
chat-steer-help = Sendet die Nachricht sofort in den laufenden Turn
chat-interrupt = Unterbrechen
chat-nothing-to-steer = Der Turn ist beendet, du kannst nicht mehr eingreifen. Sende die Nachricht stattdessen.
chat-too-long = Eine Nachricht kann höchstens { $limit } Zeichen haben. Hänge den Text stattdessen als Datei an.
chat-attach = Dateien anhängen
chat-attach-help = Bilder oder Dateien anhängen: bis zu { $count } mit je { $megabytes } MB. Du kannst sie auch einfügen oder hierher ziehen.
chat-detach = { $name } entfernen
chat-too-many-attachments = Eine Nachricht kann höchstens { $count } Anhänge haben.
chat-not-a-file = { $path } ist keine Datei und lässt sich nicht anhängen.
chat-paste-failed = Die Zwischenablage lässt sich nicht lesen: { $cause }
chat-mention = Projektdatei erwähnen
chat-listing-files = Die Dateien des Projekts werden gelesen
chat-no-file = Keine Datei im Projekt passt dazu.
chat-decide = Entscheiden
chat-queued = eingereiht
chat-queued-nudge = wird fortgesetzt
chat-queued-until = wartet bis { $time }
chat-withdraw = Zurückziehen
chat-take-back = Zum Bearbeiten zurückholen
chat-steering = wird nach diesem Schritt gelesen
chat-steering-unheard = der Turn endete vor dem Lesen

chat-model-and-effort = Modell und Denkaufwand
chat-model = Modell
chat-model-default = Standardmodell
chat-model-in-run = Der offene Lauf behält das Modell, mit dem er begonnen hat.
chat-effort = Denkaufwand
chat-effort-default = Standard
chat-effort-none = Keiner
chat-effort-minimal = Minimal
chat-effort-low = Niedrig
chat-effort-medium = Mittel
chat-effort-high = Hoch
chat-effort-xhigh = Sehr hoch
chat-effort-max = Maximal
chat-effort-ultra = Ultra
chat-effort-persistent = Ausdauernd
chat-usage = Kontext, Tokens und Kontingent
chat-percent = { $percent } %
chat-context = Kontext: { $percent } % belegt
chat-context-tokens = { $used } von { $window } Tokens
chat-tokens = Bisher { $tokens } Tokens in diesem Chat
chat-usage-unknown = Codex meldet die Tokens dieses Chats mit dem nächsten Turn.
chat-quota = Kontingent: { $percent } % verbraucht
chat-quota-hours = { $hours }-Stunden-Kontingent: { $percent } % verbraucht
chat-quota-days = { $days }-Tage-Kontingent: { $percent } % verbraucht
chat-quota-resets = Erneuert sich: { $time }
chat-compact = Diesen Chat verdichten

request-command = { $name } möchte einen Befehl ausführen
request-files = { $name } möchte Dateien ändern
request-permissions = { $name } bittet um mehr Zugriff
request-tool = { $name } möchte ein Werkzeug verwenden
request-questions = { $name } hat eine Frage
request-visit = { $name } bittet dich, eine Seite zu öffnen
request-more = { $count ->
        [one] 1 weitere wartet
       *[other] { $count } weitere warten
    }
request-in-folder = In { $folder }
request-write = Schreiben in { $path }
request-read = Lesen von { $path }
request-network = Zugriff auf das Netzwerk
request-allow = Erlauben
request-allow-always = In diesem Chat erlauben
request-allow-always-help = Danach wirst du in diesem Chat nicht mehr gefragt, bis du das Programm schließt.
request-decline = Ablehnen
request-cancel = Ablehnen und unterbrechen
request-answer = Antwort senden
request-visited = Erledigt
request-your-answer = Deine Antwort
request-other-answer = Oder schreibe eine eigene Antwort
request-log-allowed = Du hast es erlaubt. { $request }: { $subject }
request-log-still-allowed = Erlaubt wie zuvor. { $request }: { $subject }
request-log-declined = Du hast es abgelehnt. { $request }: { $subject }
request-log-answered = Du hast { $name } geantwortet: { $answers }
request-log-no-window = Abgelehnt, da kein Fenster offen ist. { $request }: { $subject }
request-log-forbidden = Abgelehnt, wie im Projekt eingestellt. { $request }: { $subject }
