## Why a plan is refused. The manager reads these too.
plan-cut-off = Der Plan ist abgeschnitten.
plan-not-json = Der Plan ist kein JSON: { $cause }
plan-users-field = Ein Plan kann „{ $field }“ nicht festlegen. Das kann nur der Benutzer.
plan-no-manager = Der Verfasser des Plans ist kein Manager mehr, der ein Team planen darf.
plan-agent-count = Ein Plan hat 1 bis { $limit } Fachagenten, dieser aber { $count }.
plan-too-many-statuses = Ein Plan hat höchstens { $limit } Status, dieser aber { $count }.
plan-name-twice = Der Plan hat zwei Agenten namens „{ $name }“.
plan-no-prompt = Der neue Agent „{ $name }“ hat keinen Prompt.
plan-status-meaning = Der Status „{ $name }“ hat schon eine andere Bedeutung: „{ $meaning }“. Behalte sie bei oder wähle einen neuen Namen.
plan-no-stop = Der Plan hat keinen Weg zu einem Stopp.
plan-agent-unwired = Zum Agenten „{ $name }“ führt keine Verbindung.
plan-problem-at = Baustein „{ $node }“: { $problem }

## What it changes
plan-change-agent = Agent „{ $name }“
plan-change-reader = Agent „{ $name }“, nur lesend
plan-change-read-only = { $name } kann keine Dateien mehr ändern
plan-change-status = Status „{ $name }“
plan-change-role = Rolle von { $name }
plan-change-prompt = Prompt von { $name }
plan-change-statuses = Status von { $name }
plan-route = { $from } → [{ $status }] → { $to }
plan-tool = { $name } ({ $setting })
plan-output = { $from }, { $output ->
        [pass] ok
        [fail] nicht ok
        [done] fertig
       *[rejected] abgelehnt
    }

## Applying it
plan-step-check = Plan und Codex prüfen
plan-step-chats = Chats anlegen
plan-step-names = Chats benennen
plan-step-team = Status, Rollen und Verbindungen speichern
plan-step-prompts = Prompt-Dateien schreiben
plan-step-verify = Gespeichertes Team prüfen
plan-gone = Diesen Plan gibt es nicht mehr.
plan-stale = Der Plan oder das Team hat sich inzwischen geändert. Prüfe die Änderungen noch einmal.
plan-being-applied = Dieser Plan wird gerade übernommen.
plan-incomplete = Der Chat oder die Prompt-Datei von { $name } fehlt.
plan-log-applied = Der Teamplan wurde übernommen. Das Team ist startbereit.
plan-log-halted = Die Einrichtung des Teams wurde abgebrochen: { $why }
plan-log-discarded = Der Teamplan wurde verworfen.
plan-leftovers = { $count ->
        [one] Ein Chat war von einer unfertigen Einrichtung übrig und wurde archiviert: { $names }
       *[other] { $count } Chats waren von einer unfertigen Einrichtung übrig und wurden archiviert: { $names }
    }

## The card
plan-ask = Team planen
plan-ask-help = { $name } schlägt Agenten, Prompts und Verbindungen vor. Nichts ändert sich, bevor du den Plan übernimmst.
plan-ask-wish = Was soll das Team tun oder anders machen?
plan-ask-wish-help = Die Anfrage kostet einen Turn.
plan-ask-wish-optional = Lass das Feld leer, wenn im Chat und in der Aufgabe von Start schon alles steht. Die Anfrage kostet einen Turn.
plan-ask-send = Plan anfordern
plan-title = Teamplan
plan-state-waiting = Wartet auf Freigabe
plan-state-applying = In Arbeit
plan-state-halted = Abgebrochen
plan-state-refused = Abgelehnt
plan-halted-text = Die Einrichtung wurde abgebrochen. Vervollständige sie, oder verwirf sie und lass ihre ungenutzten Chats archivieren.
plan-show = Plan anzeigen
plan-hide = Plan einklappen
plan-changes = { $count ->
        [0] Keine Änderungen
        [one] Eine Änderung
       *[other] { $count } Änderungen
    }
plan-added = Neu
plan-changed = Geändert
plan-removed = Entfernt
plan-apply = Team übernehmen
plan-complete = Einrichtung vervollständigen
plan-edit = Bearbeiten
plan-again = Neu planen
plan-discard = Verwerfen
plan-discard-title = Diesen Plan verwerfen?
plan-discard-text = Das Team bleibt, wie es ist. Ein neuer Plan kostet einen weiteren Turn.
plan-stop-first = Ein Team lässt sich nur bei ausgeschalteter Automatik übernehmen. Drücke zuerst Auto Stop.
plan-commands-title = Diese Befehle erlauben?
plan-commands-text = Der Manager hat diese Befehle für die Prüfungen des Plans geschrieben. Jeder läuft ohne Nachfrage im Ordner und in der Sandbox der Agenten, sobald ein Ergebnis seine Prüfung erreicht.
plan-commands-allow = Erlauben und übernehmen
plan-ready-title = Das Team ist startbereit
plan-ready-text = Agenten, Prompt-Dateien, Status und Verbindungen sind gespeichert. Noch läuft nichts: Mit Auto Start arbeitet das Team an der jüngsten Anweisung im Chat des Managers.
plan-ready-task = Agenten, Prompt-Dateien, Status und Verbindungen sind gespeichert. Noch läuft nichts. In Start steht noch die Aufgabe „{ $task }“, und sie hat Vorrang vor jeder Anweisung im Chat des Managers.
plan-ready-workflow = Workflow anzeigen
plan-enlarge = Graph vergrößern
plan-waits-refused = Der Teamplan von { $name } lässt sich nicht übernehmen.
plan-waits = { $name } hat einen Teamplan vorgeschlagen. Nichts ändert sich, bevor du ihn übernimmst.
plan-review = Ansehen
plan-editor-title = Teamplan bearbeiten
plan-editor-save = Plan speichern
plan-editor-form = Agenten und Status
plan-editor-text = Als Text
plan-editor-text-name = Der Plan als Workflow-Datei
plan-editor-name = Name
plan-editor-role = Rolle
plan-editor-prompt = Prompt
plan-editor-kept = Bleibt unverändert
plan-editor-remove = { $name } aus dem Plan nehmen
plan-editor-meaning = Bedeutung von „{ $name }“
plan-editor-command = Befehl der Prüfung
plan-editor-question = Frage an dich
plan-editor-task = Geplante Aufgabe
plan-editor-limit = Runden des Zählers „{ $id }“

## The watchdog and the diagnosis
watchdog-show = Diagnose anzeigen
watchdog-notice = Der Watchdog hat { $name } um { $time } unterbrochen.
watchdog-notice-after = Der Watchdog hat { $name } um { $time } unterbrochen, nach { $duration } Laufzeit.
watchdog-button = Diagnose: { $state }
watchdog-state-ready = Bereit
watchdog-state-working = Diagnose läuft
watchdog-state-report = Bericht
watchdog-state-pending = Bericht ausstehend
watchdog-state-error = Fehlgeschlagen
watchdog-title = Diagnose
watchdog-about = Der Watchdog (W) unterbricht Turns, die hängen. Seine Diagnose sucht Störungen in Verbindung, Turns, Warteschlangen und Routing. Sie ändert nichts und sieht keine Inhalte deines Projekts. Eine Diagnose kostet einen Turn, ihr Bericht an den Manager einen weiteren.
watchdog-start = Jetzt diagnostizieren
watchdog-report-of = Bericht von { $time }
watchdog-pending = Der Bericht geht an den Manager, sobald dieser frei ist.
watchdog-failed = Die Diagnose von { $time } ist fehlgeschlagen
watchdog-faults = { $count ->
        [one] Eine Störung ist für die nächste Diagnose gesammelt
       *[other] { $count } Störungen sind für die nächste Diagnose gesammelt
    }

template-managed = Geführtes Team
template-managed-summary = Ein Manager verteilt die Arbeit, beurteilt das getestete Ergebnis und greift ein, wenn bei einem Agenten etwas fehlschlägt.
