files-io = { $path } lässt sich nicht lesen oder schreiben: { $cause }
files-git-unwritten = Die Git-Daten lassen sich nicht schreiben. Prüfe, ob auf den Laufwerken des Projekts und des Datenordners noch Platz ist.
files-git = Die Git-Daten lassen sich nicht lesen oder schreiben: { $cause }
files-conflict = Die Änderung steht im Konflikt mit dem jetzigen Inhalt des Ordners, deshalb wurde nichts geändert: { $paths }
files-markers = Die Änderung enthält noch Konfliktmarkierungen, deshalb wurde nichts geändert: { $paths }
files-left-out = Die Änderung betrifft Dateien, die zu groß oder nicht lesbar sind und sich nicht wiederherstellen ließen. Es wurde nichts geändert: { $paths }
files-folder-changed = { $path } wurde inzwischen bearbeitet.
files-unsafe-path = { $path } lässt sich nicht sicher schreiben: Der Name ist auf diesem System reserviert, oder der Pfad führt durch einen Link oder eine Datei.
files-taken-back = Die Änderung ließ sich nicht übernehmen, und der Ordner ist wie zuvor. { $cause }
files-damaged-journal = Eine Änderung wurde auf dem Weg in den Ordner oder aus ihm heraus abgebrochen, und die Liste ihrer Schritte ist beschädigt. Der Ordner enthält sie vielleicht nur zum Teil. Übernimm oder verwirf diese Änderung noch einmal.
files-interrupted = Eine Änderung ist nur zum Teil im Ordner. Schließe Programme, die ihre Dateien geöffnet haben, und versuche es erneut, um sie abzuschließen oder zurückzunehmen.
files-copy-in-use = Die Arbeitskopie { $path } wird gerade verwendet.
files-lost-in-copy = { $path } lässt sich nicht in der Arbeitskopie anlegen. Vielleicht unterscheidet sich ein anderer Name nur in der Groß- und Kleinschreibung, oder ein Virenscanner hat die Datei entfernt.
files-invalid-setup = Die Einrichtungsdatei { $path } ist ungültig: { $cause }
files-no-repository = Das Projekt liegt in keinem Git-Repository. Du kannst die Änderung ohne Commit übernehmen.
files-no-commit = Das Repository hat noch keinen Commit. Lege den ersten an oder übernimm die Änderung ohne Commit.
files-sha256-repository = In einem SHA-256-Repository kann dieses Programm keinen Commit anlegen. Du kannst die Änderung ohne Commit übernehmen.
files-unreadable-index = Dieses Programm kann den Git-Index nicht lesen ({ $cause }). Einen Split-Index schaltest du mit „git update-index --no-split-index“ ab, einen Sparse-Index mit „git sparse-checkout reapply --no-sparse-index“. Du kannst die Änderung auch als Branch oder ohne Commit übernehmen.
files-index-locked = Der Git-Index ist gesperrt. Warte, bis andere Git-Befehle fertig sind. Läuft keiner, lösche { $path }.
files-not-signed = Deine Git-Einstellungen verlangen signierte Commits, und Git konnte diesen nicht signieren: { $cause }
files-hook-without-shell = Der Hook „{ $name }“ kann nicht laufen, weil die Shell von Git in der Windows-Sandbox von Codex nicht startet. Es wurde nichts geändert. Übernimm die Änderung ohne Commit und lege den Commit selbst an.
files-no-identity = Git weiß nicht, wer du bist. Lege user.name und user.email mit „git config“ fest.
files-empty-message = Der Commit braucht eine Nachricht.
files-repository-busy = Im Repository läuft ein Merge, ein Rebase oder ein anderer Git-Befehl. Schließe ihn zuerst ab.
files-not-on-head = Die Änderung passt nicht auf den letzten Commit. Committe zuerst deine eigene Arbeit an diesen Dateien oder übernimm die Änderung ohne Commit: { $paths }
files-staged-conflict = Die Änderung steht im Konflikt mit dem, was du zum Commit vorgemerkt hast. Committe das zuerst oder nimm die Vormerkung zurück: { $paths }
files-in-submodule = { $path } gehört zu einem Submodul. Übernimm die Änderung ohne Commit und committe sie dort selbst.
files-needs-filter = Git wandelt { $path } mit einem Filter um, den dieses Programm nicht ausführt. Übernimm die Änderung ohne Commit und committe sie selbst.
files-invalid-branch = „{ $name }“ ist kein gültiger Name für einen Branch.
files-branch-exists = Den Branch „{ $name }“ gibt es schon. Wähle einen anderen Namen.
files-and-more = { $paths } und { $count ->
        [one] eine weitere
       *[other] { $count } weitere
    }
