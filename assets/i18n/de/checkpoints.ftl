need-script-changed = Die Prüfung ist bestanden, aber ein Agent hat ein Skript geändert, das sie ausführt: { $paths }. Lies die Änderung, bevor das Ergebnis zählt.
need-no-progress = Die Prüfung ist dreimal an genau denselben Dateien fehlgeschlagen. Die Schleife kommt also nicht voran: { $command }
need-recheck-failed = Die Dateien haben sich nach einer bestandenen Prüfung geändert, daher lief sie noch einmal. { $why }
need-files-failed = Die Dateien für { $name } ließen sich nicht bereitstellen. { $why }
need-not-recorded = Was { $name } geändert hat, ließ sich nicht festhalten. Ein neuer Versuch kostet keinen Turn. { $why }
need-conflict = Die Arbeit von { $name } steht auch nach zwei Lösungsversuchen im Konflikt mit einem anderen Zweig: { $paths }
remedy-approve-script = Änderung freigeben

event-no-checkpoint = Es ließ sich kein Zwischenstand sichern. Die Änderungen dieses Turns lassen sich daher weder zeigen noch zurücknehmen. { $why }
event-conflict = Die Arbeit von { $name } steht im Konflikt mit einem anderen Zweig: { $paths }
event-not-merged = Die Arbeit von { $name } gehört nicht zur Änderung, weil ihr Konflikt ungelöst blieb: { $paths }
event-overlap = { $name } und { $other } haben gleichzeitig { $path } geändert. Ein isolierter Lauf hätte ihre Arbeit zusammengeführt.

copy-setup-failed = Das Einrichtungsskript ist in der Arbeitskopie fehlgeschlagen: { $output }
copy-gone = Die Arbeitskopie ist nicht mehr da.

cli-flag-isolate = In einer Kopie arbeiten und den Projektordner unberührt lassen, bis du die Änderung übernimmst. Damit gibst du das Einrichtungsskript des Projekts frei
cli-flag-which-run = Welcher Lauf, wenn mehrere offen sind
cli-which-run = Es sind mehrere Läufe offen. Nenne einen mit --run: { $runs }
cli-run-is-over = Der Lauf { $run } ist beendet, und ein anderer ist an seine Stelle getreten.

model-changed-files = Dieser Lauf hat bisher { $count ->
        [one] eine Datei
       *[other] { $count } Dateien
    } geändert. Der ganze Diff steht in der Datei { $path }
model-resolve = Ein anderer Zweig hat dieselben Dateien geändert wie du. Dein Ordner enthält jetzt beides. Löse in den folgenden Dateien jeden Konflikt so, dass die Absicht beider Seiten erhalten bleibt, und entferne die Konfliktmarkierungen. Eine Datei ohne Markierungen hat eine Seite gelöscht: Prüfe, ob sie so stimmt. Eine Binärdatei oder ein Link hat nur die Fassung der anderen Seite, nimm die verlorene Änderung daran also noch einmal vor. Gib dann deine vollständige abschließende Antwort noch einmal.
