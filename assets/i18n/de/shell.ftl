page-chat = Chat
page-workflow = Workflow
page-prompts = Prompts
page-setup = Setup
page-runs = Läufe
page-chats = Alle Chats
page-tasks = Auftragsbuch
page-settings = Einstellungen

command-auto-start = Auto Start
command-auto-stop = Auto Stop
command-pause = Lauf pausieren
command-stop-now = Stoppen und laufende Turns unterbrechen
command-next-need = Zur nächsten Rückfrage
command-inbox = Rückfragen
command-new-agent = Neuer Agent …
command-adopt-chat = Chat als Agenten übernehmen …
command-add-folder = Projektordner hinzufügen …
command-harness = Neuer Codex-Team-Lauf …
command-diagnosis = Diagnose anzeigen
command-demo = Demoprojekt öffnen
command-next-agent = Nächster Agent
command-previous-agent = Voriger Agent
command-toggle-log = Protokoll ein- oder ausblenden
command-handoff-log = Übergabeprotokoll anzeigen
command-palette = Befehle suchen
command-theme = Design bearbeiten
command-toggle-dark = Zwischen Hell und Dunkel wechseln
command-zoom-in = Alles vergrößern
command-zoom-out = Alles verkleinern
command-zoom-reset = Größe zurücksetzen
command-keys = Tastenkürzel
command-quit = Beenden

palette-hint = Befehl, Agent oder Projekt eingeben
palette-nothing = Nichts gefunden.
palette-agent = Agent
palette-project = Projekt

shell-demo = Demo
shell-demo-help = Die Agenten dieses Projekts sind simuliert. Es braucht kein Codex und verbraucht kein Kontingent.
shell-demo-status = Demo: Antworten sind simuliert
shell-need-you = { $count ->
        [one] 1 Rückfrage
       *[other] { $count } Rückfragen
    }
shell-resume = Fortsetzen
shell-stop-help = Beendet den Lauf. Laufende Turns dürfen enden, aber nichts wird weitergegeben.
shell-turns = { $turns ->
        [one] 1 Turn
       *[other] { $turns } Turns
    }
shell-turns-of = { $turns } von höchstens { $bound ->
        [one] 1 Turn
       *[other] { $bound } Turns
    }
shell-running = Läuft
shell-waiting = Wartet
shell-waiting-until = Wartet bis { $until }
shell-paused = Pausiert
shell-quota-wait = Wartet auf Kontingent bis { $until }
shell-running-count = { $count ->
        [one] 1 Projekt läuft
       *[other] { $count } Projekte laufen
    }
shell-driven-elsewhere = Von einem anderen Fenster oder Befehl gesteuert
shell-not-started = Der Lauf wurde nicht gestartet
shell-show-problems = Probleme anzeigen
shell-dismiss = Ausblenden
shell-decide = Entscheiden …
shell-store-fault = Es wird nichts gesendet, bis sich die Daten wieder speichern lassen
shell-task-title = Was soll das Team tun?
shell-task = Aufgabe
shell-task-hint = Beschreibe das Ziel und woran man erkennt, dass es erreicht ist
shell-task-help = Start hat keinen Text, und der Chat des ersten Agenten ist leer. Diese Aufgabe gilt nur für diesen Lauf.
shell-task-repeats = Diese Aufgabe steht in Start, und schon der letzte Lauf hatte sie. Sende sie erneut oder ändere sie für diesen Lauf. „Aus dem Chat“ löscht sie, sodass das Team von nun an der jüngsten Anweisung im Chat des ersten Agenten folgt.
shell-task-same-chat = Im Chat von { $name } steht seit dem letzten Lauf nichts Neues. Gib eine Aufgabe für diesen Lauf an, oder lass das Team mit „Aus dem Chat“ noch einmal am Gleichen arbeiten.
shell-task-from-chat = Aus dem Chat
shell-task-start = Lauf starten
shell-awake-reason = Agenten arbeiten
shell-no-window = Das Fenster ließ sich nicht öffnen. Prüfe, ob ein Desktop und ein Grafiktreiber vorhanden sind. Die Befehle „run“ und „resume“ arbeiten ohne Fenster.
    { $cause }
shell-crashed = Codex Orchestrator ist auf einen internen Fehler gestoßen und muss schließen. Deine Projekte sind gespeichert, und ein Lauf lässt sich nach dem nächsten Start fortsetzen. Die Logdatei liegt in { $path }

link-starting = Codex startet …
link-up = Codex { $version } verbunden
link-signed-out = Codex { $version }: abgemeldet
link-no-sandbox = Codex { $version }: keine Sandbox
link-restarting = Codex startet neu …
link-missing = Codex nicht gefunden
link-too-old = Codex ist zu alt
link-copy-install = Installationsbefehl kopieren
link-look-again = Erneut suchen
link-choose = Programm auswählen …
link-sign-in-title = Bei Codex anmelden
link-sign-in-text = Ohne Konto bei Codex können die Agenten nicht arbeiten. Die Anmeldung öffnet deinen Browser.
link-sign-in = Anmelden
link-copy-address = Anmeldeadresse kopieren
link-sandbox-title = Die Sandbox von Codex ist nicht eingerichtet
link-sandbox-text = Ohne sie können Agenten keine Dateien schreiben. Codex richtet sie einmalig ein; Windows fragt dabei vielleicht nach deiner Erlaubnis.
link-sandbox = Sandbox einrichten

quota-week = Woche: { $left } % übrig
quota-days = { $days } T.: { $left } % übrig
quota-hours = { $hours } Std.: { $left } % übrig
quota-left = Kontingent: { $left } % übrig
quota-resets = Erneuert sich: { $time }

welcome-title = Mach aus deinen Codex-Chats ein Team
welcome-text = Gib jedem Agenten eine Rolle, zeichne den Weg der Arbeit zwischen ihnen und drücke Auto Start. Das Team meldet sich nur, wenn es dich braucht.
welcome-folder = Wähle den Ordner, in dem deine Agenten arbeiten sollen.
welcome-demo = Sieh einem simulierten Team zu. Ohne Codex und ohne Kontingent.

closing-title = Schließen, obwohl noch Arbeit läuft?
closing-text = Das Beenden bricht laufende Turns ab und pausiert ihre Läufe; nach dem nächsten Start kannst du sie fortsetzen.
closing-close = Trotzdem beenden

alert-needs-you = Rückfrage in { $project }
alert-run-ended = { $project }: Der Lauf ist zu Ende

inbox-title = Rückfragen
inbox-close = Rückfragen schließen
inbox-empty = Keine Rückfragen
inbox-empty-help = Hier sammeln sich Fragen, Freigaben und pausierte Läufe aus allen Projekten.
inbox-reply = Deine Antwort
inbox-answer = Zustimmen und weiter
inbox-reject = Ablehnen
inbox-reject-ends = Ablehnen und hier beenden
inbox-fork = In einer Kopie fortsetzen
inbox-queue = Warteschlange nutzen
inbox-pick-route = Route wählen
inbox-edit = Bearbeiten und senden …
inbox-more = Weitere Möglichkeiten
inbox-open-chat = Chat öffnen
inbox-open-run = Lauf anzeigen
inbox-skip = Überspringen
inbox-stop = Lauf stoppen
inbox-edit-title = Ergebnis bearbeiten und weitergeben
inbox-result = Ergebnis
inbox-route = Route
inbox-same-status = Nach seinem eigenen Status
inbox-send = Weitergeben

log-events = Protokoll
log-handoffs = Übergaben
log-close = Protokoll schließen
log-more = Protokollaktionen
log-filter = Protokoll filtern
log-problems-only = Nur Probleme
log-newest = Zur neuesten Zeile
log-no-match = Keine Zeile passt
log-empty = Hier erscheinen Läufe
log-empty-help = Jeder Turn, also eine Nachricht an einen Agenten samt seiner Antwort, bekommt hier eine Zeile. Ein Lauf in einer Arbeitskopie hat seine eigene Zeitleiste unter „Läufe“.
log-no-handoffs = Noch keine Übergaben
log-no-handoffs-help = Die letzten 1.000 Versuche und Bestätigungen, mit Größen und Hashes, aber nie mit dem Text.
log-export = Übergabeprotokoll exportieren …
log-exported = { $count ->
        [one] Ein Eintrag exportiert
       *[other] { $count } Einträge exportiert
    }
log-clear = Leeren …
log-clear-events = Protokoll leeren?
log-clear-handoffs = Übergabeprotokoll leeren?
log-clear-help = Seine Zeilen werden dauerhaft ausgeblendet. Läufe, ihre Berichte und die Chats bleiben, wie sie sind.
log-clear-confirm = Leeren
log-attempt = An { $name }, { $bytes } Byte
log-attempt-title = Versuch an { $name }
log-confirmation = Bestätigt für { $name }
log-time = Zeit
log-id = Übergabe-ID
log-run = Lauf-ID
log-chat = Chat-ID
log-turn = Turn-ID
log-answer = SHA-256 der Antwort ({ $bytes } Byte)
log-sent = SHA-256 des gesendeten Texts ({ $bytes } Byte)
inbox-in-chat = Im Chat antworten
inbox-held = Das wartende Ergebnis
