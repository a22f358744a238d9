changes-tab = Änderungen
changes-none = Keine Datei hat sich geändert.
changes-file-count = { $count ->
        [one] 1 Datei
       *[other] { $count } Dateien
    }
changes-added = neu
changes-modified = geändert
changes-deleted = gelöscht
changes-renamed = vorher { $path }
changes-same-content = Der Inhalt ist gleich. Nur der Name oder die Rechte haben sich geändert.
changes-binary = Eine Binärdatei: vorher { $before } Byte, nachher { $after }.
changes-before = Vorher
changes-after = Nachher
changes-no-picture = Kein Bild
changes-side-by-side = Nebeneinander
changes-scope = Welche Änderungen zu sehen sind
changes-whole-run = Der ganze Lauf
changes-turn = Turn { $number } · { $name }
diff-unfold = { $count } unveränderte Zeilen anzeigen

changes-open-editor = Im Editor öffnen
changes-open-copy = Kopie öffnen
changes-copy-opened = Die Kopie liegt in { $path }. Was du dort bearbeitest, wird nicht Teil der Änderung.
changes-no-editor = Im PATH wurde kein bekannter Editor gefunden. Die Datei liegt unter { $path }
changes-not-opened = { $path } ließ sich nicht öffnen: { $why }

changes-state-growing = Noch in Arbeit
changes-state-open = Zu prüfen
changes-state-accepted = Übernommen
changes-state-passed-on = An neuen Lauf übergeben
changes-state-discarded = Verworfen
changes-no-check = Für diese Änderung lief keine Prüfung.
changes-check-passed = Mit genau diesen Dateien bestanden: { $command }
changes-check-passed-earlier = Nur mit einem früheren Stand bestanden: { $command }
changes-check-failed = Mit diesen Dateien fehlgeschlagen: { $command }
changes-check-failed-earlier = Mit einem früheren Stand fehlgeschlagen und seitdem nicht gelaufen: { $command }
changes-verdict = { $name } urteilte „{ $status }“ über genau diese Dateien.
changes-verdict-earlier = { $name } urteilte „{ $status }“ über einen früheren Stand.
changes-you-approved = Du hast genau diese Dateien freigegeben.
changes-you-approved-earlier = Du hast einen früheren Stand freigegeben.
changes-you-rejected = Du hast genau diese Dateien abgelehnt.
changes-you-rejected-earlier = Du hast einen früheren Stand abgelehnt.
changes-tests-deleted = Tests wurden gelöscht: { $path }
changes-tests-skipped = Tests wurden abgeschaltet: { $path }
changes-test-configuration = Die Testkonfiguration wurde geändert: { $path }
changes-ci-configuration = Die CI-Konfiguration wurde geändert: { $path }
changes-not-recorded = Ließ sich nicht erfassen und gehört daher nicht zur Änderung: { $path }
changes-conflict-markers = Ein Konflikt ist noch ungelöst, daher lässt sich die Änderung nicht übernehmen: { $path }
changes-included-file = Eine ignorierte Datei wurde geändert und gehört nicht zur Änderung: { $path }
changes-more-findings = { $count ->
        [one] 1 weitere Stelle verdient einen Blick.
       *[other] { $count } weitere Stellen verdienen einen Blick.
    }

changes-accept = Übernehmen
changes-accept-help = Führt die Änderung mit dem Projektordner zusammen, ohne Commit.
changes-accept-anyway = Trotzdem übernehmen
changes-update = Vom Team aktualisieren lassen
changes-leave-out = Diese Datei auslassen
changes-left-out-count = { $count ->
        [one] 1 Datei wird ausgelassen
       *[other] { $count } Dateien werden ausgelassen
    }
changes-commit = Commit …
changes-commit-title = Übernehmen und committen
changes-commit-help = Die Änderung kommt in deinen Ordner und in einen Commit unter deinem Namen. Was du selbst noch nicht committet hast, bleibt außen vor.
changes-commit-confirm = Committen
changes-message = Commit-Nachricht
changes-branch = Branch …
changes-branch-title = In einen neuen Branch committen
changes-branch-help = Dein Ordner und dein aktueller Branch bleiben, wie sie sind.
changes-branch-name = Name des Branches
changes-branch-confirm = Branch anlegen
changes-discard = Verwerfen …
changes-discard-title = Diese Änderung verwerfen?
changes-discard-confirm = Verwerfen
changes-discard-open = Dein Ordner bleibt, wie er ist. Solange du den Lauf behältst, kannst du die Änderung noch übernehmen.
changes-discard-accepted = Die Änderung wird aus diesen Dateien in deinem Ordner entfernt. Commits bleiben bestehen. „Übernehmen“ holt sie zurück.
changes-discarded = Die Änderung ist verworfen.
changes-delete-open = Seine Änderung wurde nicht übernommen und geht mit ihm verloren.

diff-comment-on = Kommentar zu Zeile { $line }
diff-comment-on-removed = Kommentar zur entfernten Zeile { $line }
changes-comment = Was soll hier anders werden?
changes-comment-save = Kommentar speichern
changes-removed-line = { $path }, entfernte Zeile { $line }
changes-follow-up = { $count ->
        [0] Zurückgeben …
        [one] 1 Kommentar senden …
       *[other] { $count } Kommentare senden …
    }
changes-follow-up-title = Zurück ans Team
changes-follow-up-help = { $count ->
        [0] Ein neuer Lauf arbeitet mit dieser Änderung und ihren Chats weiter. Um eine Zeile zu kommentieren, klicke im Diff auf ihre Nummer.
        [one] Ein neuer Lauf arbeitet mit dieser Änderung und ihren Chats weiter und erhält deinen Kommentar zu einer Zeile.
       *[other] Ein neuer Lauf arbeitet mit dieser Änderung und ihren Chats weiter und erhält deine Kommentare zu { $count } Zeilen.
    }
changes-follow-up-general = Zur Änderung insgesamt
changes-follow-up-confirm = Ans Team senden

changes-of-message = { $count ->
        [one] 1 Datei geändert
       *[other] { $count } Dateien geändert
    }
changes-of-message-undone = { $count ->
        [one] 1 Datei geändert, rückgängig gemacht
       *[other] { $count } Dateien geändert, rückgängig gemacht
    }
changes-of-message-title = Was dieser Turn geändert hat
changes-undo = Rückgängig machen
changes-redo = Wieder anwenden
changes-undone = Diese Änderungen sind nicht mehr in deinem Ordner.
changes-redone = Diese Änderungen sind wieder in deinem Ordner.

isolation-switch = In einer Arbeitskopie arbeiten
isolation-help = Dein Ordner bleibt unberührt, bis du die Änderung übernimmst. Beliebig viele solcher Läufe können gleichzeitig arbeiten.
isolation-whole = Darf das ganze Projekt ändern
isolation-whole-help = Sonst schreiben die Agenten in der Kopie nur nach workspace/.
isolation-script = Die Kopie mit diesem Skript einrichten
isolation-script-own = Es stammt aus .codex/environments/environment.toml und läuft in der Sandbox.
isolation-script-proposed = Es ist aus den Lock-Dateien des Projekts abgeleitet und läuft in der Sandbox.
isolation-looking = Ein Einrichtungsskript wird gesucht …
isolation-fact = Arbeitskopie
isolation-at-work = { $count ->
        [one] 1 Lauf in einer Arbeitskopie
       *[other] { $count } Läufe in Arbeitskopien
    }
isolation-rewind = Der neue Lauf erhält eine Arbeitskopie mit den Dateien von damals. Dein Ordner bleibt, wie er ist.

space-title = Speicherplatz für { $name }
space-checkpoints = Zwischenstände
space-checkpoints-help = Die Dateien vor und nach jedem Turn. Wenn du einen Lauf löschst, wird sein Anteil frei.
space-copies = Arbeitskopien
space-copies-help = Sie werden wiederverwendet, damit Abhängigkeiten und Builds erhalten bleiben.
space-free = Platz freigeben
space-free-help = Entfernt die Kopien und Zwischenstände, die kein Lauf braucht.
