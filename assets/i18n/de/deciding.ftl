# Eine Änderung übernehmen, verwerfen oder nacharbeiten lassen.

decide-files-changed = { $count ->
        [0] Im Ordner wurde keine Datei geändert.
        [one] Im Ordner wurde 1 Datei geändert.
       *[other] Im Ordner wurden { $count } Dateien geändert.
    }
decide-committed = Commit { $commit } angelegt. { $files }
decide-open = Dein Ordner ist unverändert. „diff { $run }“ zeigt die Änderung, und „accept { $run }“ übernimmt sie.
decide-discarded = Die Änderung ist verworfen. „accept { $run }“ holt sie zurück.
decide-shared-edits-stay = Einiges bleibt im Ordner, weil es auch zur übernommenen Änderung von { $run } gehört: { $task }
decide-check-failed = Die Prüfung „{ $command }“ schlägt fehl, wenn die Änderung zum jetzigen Inhalt des Ordners hinzukommt. Deshalb wurde nichts geändert.
decide-hook-failed = Der Hook { $name } des Repositorys hat den Commit abgelehnt, deshalb wurde nichts geändert.
decide-expired = Die Dateien dieses Turns werden nicht mehr aufbewahrt, deshalb lässt er sich nicht rückgängig machen.
decide-left-out = { $path } gehört nicht zur Änderung: Die Datei wird ignoriert, ist zu groß oder nicht lesbar oder hat einen unsicheren Namen.
decide-included-changed = Auch { $path } wurde geändert, wird aber ignoriert und gehört deshalb nicht zur Änderung.
decide-restoring = Stelle { $path } wieder her
decide-no-turn = Es gibt keinen Turn { $turn }. Turns in diesem Lauf: { $count }.
decide-no-handoff = Der Lauf lässt sich nicht zu Turn { $turn } zurückspulen, weil das keine Übergabe seines Workflows ist.
decide-refused-open = Der Lauf ist noch nicht zu Ende. Lass ihn fertig werden oder stoppe ihn zuerst.
decide-refused-delete-part = Der Lauf { $run } ist nicht beendet und braucht diese Arbeit noch. Überspringe sie dort oder stoppe zuerst diesen Lauf.
decide-refused-part = Diese Arbeit gehört zum Lauf { $run }. Übernimm oder verwirf dessen Änderung.
decide-refused-nothing-left = Alle Dateien der Änderung sind abgewählt. Wähle mindestens eine aus oder verwirf die Änderung.
decide-refused-no-comments = Schreibe, was das Team ändern soll.
decide-refused-no-follow-up = Nacharbeiten lässt sich nur der Lauf eines Projekts, dessen Workflow einen Start hat.

decide-about-diff = Als Patch ausgeben, was ein Lauf an den Dateien geändert hat
decide-about-accept = Die Änderung eines Laufs in den Projektordner, einen Commit oder einen Branch übernehmen
decide-about-discard = Die Änderung eines Laufs verwerfen oder wieder aus dem Ordner nehmen
decide-about-rewind = Ab einem Turn neu ausführen, mit den Chats und Dateien von damals
decide-flag-run = Die ID des Laufs, wie „runs“ sie zeigt
decide-flag-turn = Die Nummer des Turns, ab 1 gezählt wie in der Zeitleiste
decide-flag-commit = Die Änderung auch committen, und nichts sonst
decide-flag-branch = Die Änderung auf einen neuen Branch legen und den Ordner unberührt lassen
decide-flag-message = Die Commit-Nachricht, statt der aus der Aufgabe gebildeten
decide-flag-no-checks = Die Prüfungen nicht auf der Änderung zusammen mit dem Ordner ausführen

decide-model-comments = Der Benutzer hat sich die Arbeit an dieser Aufgabe angesehen und hat die folgenden Anmerkungen. Die bisherige Arbeit steht in den Dateien. Gehe auf jede Anmerkung ein und lass die übrige Arbeit, wie sie ist.
decide-model-up-to-date = Das Projekt hat sich verändert, seit an dieser Aufgabe gearbeitet wurde. Die Dateien enthalten jetzt beides: das Projekt, wie es heute ist, und diese Arbeit. Passe die Arbeit so an, dass alles baut und die Tests bestehen. Nimm die Änderungen des Projekts nicht zurück.
decide-model-conflicts = Beide haben die folgenden Dateien geändert. Wo Konfliktmarkierungen stehen, erhalte, was beide Seiten wollten, und entferne jede Markierung. Wo keine stehen, hat eine Seite die Datei gelöscht, oder sie ist kein Text. Sieh dann nach, ob sie so ist, wie sie sein soll.

decide-waits-for-turn = Wartet auf den Turn, der gerade im Projektordner läuft
changes-state-on-branch = Auf einem Branch
changes-state-committed = Committet
