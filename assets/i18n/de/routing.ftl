schedule-bad-every = „{ $text }“ ist kein Intervall. Schreibe eine Zahl mit Einheit: 90s, 15m, 2h, 1d oder 1w.
schedule-bad-daily = „{ $text }“ ist keine Uhrzeit. Schreibe sie wie 07:30.
schedule-bad-at = „{ $text }“ ist kein Datum mit Uhrzeit. Schreibe es wie 2027-03-01 07:30.
schedule-needs-one-time = Ein Zeitplan braucht genau eines von „every“, „daily“, „at“ und „once“.

need-restarted = Das Programm wurde mitten in diesem Lauf beendet. Nichts ist verloren, und bis du fortsetzt, wird nichts gesendet.
need-paused = Dieser Lauf wurde von dir oder seiner Warteschlange pausiert.
need-turn-budget = Der Lauf hat sein Budget von { $turns ->
        [one] einem Turn
       *[other] { $turns } Turns
    } verbraucht.
need-token-budget = Der Lauf hat sein Budget von { $tokens } Tokens verbraucht.
need-time-budget = Der Lauf hat sein Budget von { $minutes ->
        [one] einer Minute
       *[other] { $minutes } Minuten
    } verbraucht.
need-foreign-turn = Im Chat von { $name } hat jemand anderes einen Turn gestartet. Dessen Antwort wird nicht weitergegeben.
need-chat-held = Der Chat von { $name } ist in einem anderen Codex-Client geöffnet. Schließe ihn dort, mach in einer Kopie weiter oder sende über dessen Warteschlange.
need-chat-gone = Der Chat von { $name } ist archiviert oder existiert nicht mehr.
need-undelivered = Die Nachricht an { $name } ließ sich nicht bestätigen. { $why }
need-login = Codex hat die Anmeldung abgelehnt. Melde dich neu an und versuche es dann erneut.
need-unsent = Eine Nachricht an { $name } war noch nicht gesendet, als das Programm endete.
need-interrupted = Du hast { $name } unterbrochen.
need-empty-answer = { $name } hat den Turn ohne Antwort beendet.
need-unclear-status = Die Antwort von { $name } hat keinen eindeutigen Status.
need-no-route = { $name } meldet den Status „{ $status }“, für den es keine Route gibt.
need-failed = Fehler bei { $name }: { $error }
need-invalid = Die Antwort von { $name } ist auch nach zwei Korrekturen ungültig: { $reason }
need-not-forwarded = Das Ergebnis von { $name } wartet darauf, dass du es weitergibst.
need-repeat = { $name } hat dieselbe Antwort gegeben wie zuvor. Der Lauf dreht sich vielleicht im Kreis.
need-counter-spent = Der Zähler ist verbraucht ({ $limit } von { $limit }), und ein weiteres Ergebnis hat ihn erreicht.
need-counter-check = Der Zähler ist verbraucht ({ $limit } von { $limit }), und die Prüfung schlägt weiter fehl.
need-check-failed = Die Prüfung ist fehlgeschlagen und hat dafür keine Verbindung: { $command }
need-check-broken = Die Prüfung ließ sich nicht ausführen. { $why }
need-join-short = Die Zusammenführung hat { $arrived } von { $wanted } Ergebnissen, und der Rest kann nicht mehr eintreffen.
need-mixed-statuses = Die zusammengeführten Ergebnisse haben verschiedene Status ({ $statuses }). Wähle die Route.
need-after-stop = Der Lauf hat Stopp erreicht, aber es bleibt Arbeit: Das Ergebnis von { $name } ging noch nicht an { $to }.
need-after-stop-task = Der Lauf hat Stopp erreicht, aber es bleibt Arbeit: { $to } hat die Aufgabe noch nicht erhalten.
need-unheard = Der Turn von { $name } endete, bevor deine Nachricht darin ankam.
need-ask = { $question }

remedy-go-on = Fortsetzen
remedy-renew = Budget erneuern
remedy-new-chat = In neuem Chat fortsetzen
remedy-do-the-rest = Rest erledigen
remedy-send = Senden
remedy-let-through = Einmal durchlassen

end-stop-node = Stopp erreicht
end-all-done = Alle Arbeit ist erledigt
end-stopped = Von dir gestoppt
end-rejected = Von dir abgelehnt
end-skipped = Beendet, mit Arbeit, die du übersprungen hast
end-planned = Der Manager hat einen Teamplan vorgeschlagen
end-replaced = Durch einen neuen Lauf ersetzt

event-run-started = Lauf gestartet: { $workflow }
event-run-finished = { $end }, nach { $turns ->
        [one] einem Turn
       *[other] { $turns } Turns
    }
event-skipped = Von dir übersprungen
event-settled = Du hast die Arbeit fortgesetzt
event-handoff = { $from } → { $name }
event-start-signal = Start → { $name }
event-scheduled = Zeitplan → { $name }
event-message = Nachricht an { $name }
event-prompt = Prompt an { $name } übergeben
event-compact = Der Chat von { $name } wird verdichtet
event-monitor = Team-Übersicht an { $name }
event-plan-asked = { $name } wird um einen Teamplan gebeten
event-diagnosis = Diagnose gestartet
event-report = Diagnosebericht an { $name }
event-nudged = Nachfrage an { $name }
event-confirmed = { $name } arbeitet
event-answered = { $name } hat geantwortet
event-failed = Fehler bei { $name }: { $error }
event-interrupted = Der Turn von { $name } wurde unterbrochen
event-beyond-reach = Der Turn von { $name } liegt in einem anderen Codex-Client und lässt sich nur dort stoppen
event-dropped = Die Nachricht an { $name } wurde verworfen
event-routed = { $name }: { $status }
event-counted = Zähler: { $count } von { $limit }
event-joined = Alle Zweige sind eingetroffen
event-outdated = Nicht zusammengeführt, weil eine neuere Runde begonnen hat: { $name }
event-review-outdated = Wartet nicht mehr auf dich, weil eine neuere Runde begonnen hat
event-join-left = Eine Zusammenführung blieb unvollständig, mit: { $names }
event-steered = Du hast bei { $name } eingegriffen: { $text }
event-check-passed = Prüfung bestanden: { $command }
event-check-failed = Prüfung mit Exit-Code { $code } fehlgeschlagen: { $command }
event-check-timeout = Die Zeit für die Prüfung ist abgelaufen: { $command }
event-quota-wait = Warten auf das Kontingent bis { $until }
event-retry-wait = { $name } versucht es erneut: { $until }
event-stalled = Der Watchdog hat { $name } unterbrochen: kein Fortschritt
event-too-long = Der Watchdog hat { $name } unterbrochen: Der Turn dauerte zu lange
event-chat-made = Neuer Chat für { $name }
event-chat-replaced = { $name } arbeitet in einem anderen Chat weiter
event-plan-offered = Der Manager hat mit einem Teamplan geantwortet
event-left-in-queue = Die Nachricht an { $name } liegt noch in der Warteschlange eines anderen Codex-Clients und wird dort womöglich noch beantwortet.

part-task = Die Aufgabe
part-answer = { $name } ({ $status })
part-check-passed = Bestandene Prüfung: { $command }
part-check-failed = Fehlgeschlagene Prüfung: { $command }

need-never-arrived = Sie ist im Chat nicht angekommen.
need-never-ended = Ihr Turn im anderen Codex-Client ist nicht rechtzeitig zu Ende gegangen.

failure-stalled = Der Watchdog hat den Turn nach { $seconds } Sekunden ohne Fortschritt unterbrochen.
failure-too-long = Der Watchdog hat den Turn nach { $seconds } Sekunden unterbrochen.
failure-cut = Codex wurde wiederholt mitten im Turn beendet.

action-unreadable = Die Antwort ist nicht das JSON-Objekt, das das Schema verlangt: { $cause }
action-bad-field = Das Feld „{ $field }“ ist leer oder hat einen Wert, den das Schema nicht erlaubt.
action-illegal = „{ $action } → { $target }“ ist hier nicht erlaubt. Erlaubt: { $legal }.
action-file-missing = Die verlangte Datei { $path } fehlt oder ist leer.

digest-line = { $name }: { $state ->
        [queued] hat Arbeit in der Warteschlange
        [working] arbeitet
        [asking] wartet auf den Benutzer
        [failed] fehlgeschlagen
       *[waiting] wartet
    }; abgeschlossene Turns: { $turns }; letztes Ergebnis: { $last }
diagnosis-worker = Diagnose

order-no-run = Dieses Projekt hat keinen Lauf, der sich fortsetzen ließe.
order-no-agent = Diesen Agenten gibt es nicht mehr.
order-may-not-plan = { $name } ist kein Manager, der ein Team vorschlagen darf.
order-already-sent = Die Nachricht wurde bereits gesendet.
order-already-running = In diesem Projekt ist bereits ein Lauf im Gang.
order-need-gone = Das ist bereits erledigt.
order-wrong-remedy = Das ist hier nicht möglich. { $reason }
order-cut-turn-not-queued = Der Turn von { $name } wurde abgebrochen und lässt sich nicht über die Warteschlange fortsetzen. Schließe den Chat dort oder mach in einer Kopie weiter.
order-may-not-queue = { $name } lässt sich nicht über die Warteschlange erreichen: Der andere Client würde den Turn in seiner eigenen Sandbox ausführen.
order-empty-result = Es gibt keinen Text zum Weitergeben.
order-needs-route = Der Text hat keinen Status, der weiterführt. Wähle seine Route: { $known }.
order-unknown-status = Für „{ $status }“ gibt es hier keine Route. Wähle aus: { $known }.

event-offline = Der Watchdog hat { $name } unterbrochen: Das Modell ist nicht erreichbar
failure-offline = Codex hat das Modell zehn Minuten lang nicht erreicht.
