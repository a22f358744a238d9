tasks-tab-overview = Übersicht
tasks-tab-job = Auftrag
tasks-tab-workers = Worker
tasks-tab-alerts = { $count ->
    [0] Hinweise
   *[other] Hinweise ({ $count })
}
tasks-tab-health = Betrieb
tasks-unreadable = Das Auftragsbuch lässt sich nicht lesen
tasks-dispatching = Verteilen
tasks-dispatching-help = Lässt den Daemon laufen, solange dieses Fenster offen ist: Er verteilt Aufgaben, erinnert Worker und benachrichtigt die Teamleitung. Das kostet Turns.
tasks-daemon-elsewhere = Daemon läuft
tasks-start-daemon = Verteilen starten
tasks-no-daemon = { $count ->
    [one] Eine Aufgabe wartet, aber es läuft kein Daemon, der sie verteilt.
   *[other] { $count } Aufgaben warten, aber es läuft kein Daemon, der sie verteilt.
}
tasks-empty = Noch keine Aufträge
tasks-empty-text = Eine Teamleitung zerlegt einen Auftrag in Aufgaben. Jeder Worker, also jeder ausführende Agent, bekommt eine nach der anderen, und die Leitung erfährt von jedem Ende. Worker können Codex-Agenten, OpenClaw-Agenten oder beides sein.
tasks-import-title = Ein task-bridge-Ordner wurde gefunden
tasks-import-text = Seine Aufträge und Aufgaben in { $path } lassen sich übernehmen. Verwende danach dieses Programm anstelle von task-bridge.
tasks-import-running = Der Daemon von task-bridge läuft noch. Beende ihn zuerst.
tasks-import = Übernehmen

tasks-needs-attention = Braucht Aufmerksamkeit
tasks-jobs = Aufträge
tasks-job = Auftrag
tasks-progress = { $done } von { $all } erledigt
tasks-count = { $state }: { $count }
tasks-current = Aktuell
tasks-make-current = Zum aktuellen machen
tasks-current-help = Die Teamleitung erfährt nur von den Aufgaben des aktuellen Auftrags.
tasks-no-alerts = Keine Hinweise
tasks-no-alerts-text = Hier erscheinen fehlgeschlagene Nachrichten, stumme Worker sowie blockierte und fehlgeschlagene Aufgaben des aktuellen Auftrags.
tasks-skipped = { $count ->
    [one] Eine beschädigte Datei wurde übersprungen
   *[other] { $count } beschädigte Dateien wurden übersprungen
}
tasks-read-again = Erneut lesen

tasks-list = Liste
tasks-timeline = Zeitleiste
tasks-search = Aufgaben durchsuchen
tasks-state = Zustand
tasks-all = Alle
tasks-no-hits = Keine Aufgabe passt.
tasks-choose = Wähle eine Aufgabe
tasks-job-empty = Keine Aufgaben in diesem Auftrag
tasks-job-empty-text = Lege eine an, oder bitte die Teamleitung darum.
tasks-offered = Gesendet, nicht begonnen
tasks-nobody = Niemand
tasks-untitled = (Kein Text)

tasks-requirement = Anforderung
tasks-result = Ergebnis
tasks-latest = Letzter Bericht
tasks-evidence = Belege (detail.md)
tasks-history = Verlauf
tasks-more = Mehr zu dieser Aufgabe
tasks-copy-id = ID kopieren
tasks-ended-by-hand = Der Benutzer hat diese Aufgabe von Hand beendet. Das ist kein Bericht ihres Workers.
tasks-mark-done = Als erledigt markieren
tasks-mark-failed = Als fehlgeschlagen markieren
tasks-event-created = Angelegt
tasks-event-imported = Aus task-bridge übernommen ({ $state })
tasks-event-edited = Anforderung geändert
tasks-event-assigned = Zugewiesen: { $agent }
tasks-event-requeued = Wieder eingereiht
tasks-event-dispatched = An { $agent } gesendet
tasks-event-dispatch-failed = Nicht zugestellt: { $cause }
tasks-event-reminded = { $agent } wurde erinnert
tasks-event-started = Begonnen
tasks-event-progress = Fortschritt
tasks-event-late = Fortschritt, der nach dem Ende kam
tasks-event-notified = { $agent } wurde benachrichtigt
tasks-event-notify-failed = Die Benachrichtigung schlug fehl: { $cause }
tasks-event-marked = Als gemeldet vermerkt
tasks-event-followed-up = Die Teamleitung wurde gefragt, was folgt

tasks-team = Team
tasks-set-up-team = Team einrichten …
tasks-add-agent = Codex-Agent aufnehmen
tasks-add-agent-help = Lässt einen Agenten des geöffneten Projekts Aufgaben übernehmen. Er darf dann auch in den Ordner des Auftragsbuchs schreiben.
tasks-leads = Legt Aufgaben an und erfährt von ihrem Ende
tasks-busy = { $count ->
    [0] Beschäftigt
   *[other] Beschäftigt · { $count } in der Warteschlange
}
tasks-idle = { $count ->
    [0] Frei
   *[other] Frei · { $count } in der Warteschlange
}
tasks-openclaw = OpenClaw
tasks-codex = Codex
tasks-codex-in = Codex: { $project }
tasks-codex-agent = Codex: { $project } / { $agent }
tasks-agent-gone = Codex-Agent fehlt
tasks-binding-help = Wer die Arbeit von { $name } erledigt
tasks-open-chat = Chat von { $name } öffnen

tasks-daemon = Daemon
tasks-daemon-here = Läuft in diesem Fenster
tasks-daemon-process = Läuft als Prozess { $pid }
tasks-daemon-died = Unerwartet beendet
tasks-daemon-stopped = Läuft nicht
tasks-heartbeat = Letzte Runde
tasks-never = Noch keine
tasks-under-way = Nachrichten unterwegs
tasks-openclaw-found = Der Befehl openclaw wurde gefunden.
tasks-capturing = Mitschnitt: Nachrichten landen nur in { $path }.
tasks-folder = Datenordner
tasks-errors = Letzte Fehler
tasks-no-errors = Der Daemon hat keinen Fehler protokolliert.

tasks-new-job = Neuer Auftrag
tasks-new-task = Neue Aufgabe
tasks-edit-task = Aufgabe bearbeiten
tasks-retry-task = Aufgabe erneut versuchen
tasks-create = Anlegen
tasks-requeue = Wieder einreihen
tasks-title = Titel
tasks-notify = Benachrichtigen
tasks-notify-help = Der Agent, der vom Ende jeder Aufgabe erfährt. Der neue Auftrag wird zum aktuellen.
tasks-requirement-help = Der Worker weiß sonst nichts: Nenne Ziel, Ordner und was als erledigt gilt.
tasks-worker = Worker
tasks-worker-help = Ohne Worker bleibt die Aufgabe liegen.
tasks-worker-unknown = Ein Worker dieses Namens ist nicht bekannt. Die Aufgabe kommt nur an, wenn OpenClaw einen solchen Agenten hat.
tasks-not-dispatching = Solange „Verteilen“ aus ist, wird nichts gesendet.
tasks-known-workers = Bekannte Worker
tasks-retry-running = Der Worker arbeitet womöglich noch und wird nicht gestoppt. Die Aufgabe wird neu gesendet.
tasks-delete-title = Aufgabe löschen?
tasks-delete-text = Auch ihr Verlauf wird gelöscht. Ihre Belegdateien bleiben.

tasks-team-title = Team mit fünf Rollen einrichten
tasks-team-text = Codex-Rollen werden zu Agenten von { $project }, samt Prompt. Für OpenClaw-Rollen wird ein Workspace angelegt.
tasks-team-no-project = Für jede Rolle wird ein Workspace mit ihrem Prompt angelegt. Öffne ein Projekt, um Rollen an Codex-Agenten zu vergeben.
tasks-role-leader = Leitet
tasks-role-planning = Plant
tasks-role-code = Setzt um
tasks-role-quality = Prüft
tasks-role-release = Liefert aus
tasks-set-up = Einrichten
tasks-replace = Vorhandene Dateien ersetzen
tasks-replace-help = Prompts in ~/.openclaw und task-bridge in ~/.local/bin. Die alten bleiben mit der Endung .old erhalten.
tasks-team-ready = Das Team ist eingerichtet
tasks-kept = Diese Dateien haben einen anderen Inhalt und blieben erhalten
tasks-register = Mache OpenClaw mit seinen Agenten bekannt, falls es sie noch nicht kennt:
tasks-team-next = Schalte nun „Verteilen“ ein und sage team-leader in seinem Chat, was du möchtest.
tasks-status-dispatching = Aufgaben werden verteilt
