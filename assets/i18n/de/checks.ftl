check-not-started = Die Shell hat sich mit Exit-Code { $code } beendet, bevor der Befehl an der Reihe war. Das kann an der Sandbox oder an einer Startdatei der Shell liegen. { $output }
check-cancelled = Die Prüfung wurde beendet, bevor sie ein Ergebnis hatte.
check-still-ending = Eine Prüfung des letzten Laufs ließ sich nicht beenden und läuft noch in diesem Ordner. Starte erneut, sobald sie fertig ist, oder beende ihre Prozesse selbst.
check-running-count = { $count ->
    [one] 1 Prüfung läuft
   *[other] { $count } Prüfungen laufen
}
check-ending = Die Prüfung wird beendet …
check-ended = Beendet
check-passed = Bestanden
check-failed = Fehlgeschlagen
check-show-output = Ausgabe anzeigen
check-no-output = Noch keine Ausgabe.
codex-reply-unreadable = Codex hat eine Antwort gegeben, die diese Version nicht lesen kann: { $cause }

running-title = Laufende Befehle
running-none = Es läuft nichts mehr.
background-count = { $count ->
    [one] 1 Hintergrundbefehl
   *[other] { $count } Hintergrundbefehle
}
background-since = seit { $time }
background-end = Beenden
background-help = Ein Hintergrundbefehl läuft, bis du ihn beendest oder dieses Fenster schließt. So lange kann kein anderer Codex-Client in seinen Chat schreiben. Einen Server erreichst du nur, wenn sein Projekt vollen Netzwerkzugriff erlaubt.
background-ends-with-run = { $name } hat einen Befehl weiterlaufen lassen. Ohne das Fenster wird er beendet, sobald der Lauf endet oder pausiert: { $command }

link-sandbox-basic = Ohne Administrator einrichten
link-sandbox-choice = Die vollständige Sandbox braucht Administratorrechte. Die Variante ohne sie schützt weniger, und Node-Werkzeuge wie npm funktionieren darin nicht.

check-again = Prüfung wiederholen
check-you-ran-again = Du hast die Prüfung wiederholt.
cli-flag-check-again = Die fehlgeschlagene Prüfung wiederholen und mit ihrem neuen Ergebnis weitermachen
