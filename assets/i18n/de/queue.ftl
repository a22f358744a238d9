## The queue

queue-status-off = Die Warteschlange ist aus.
queue-status-starts-at = Start der Warteschlange: { $time }.
queue-status-running = Die Warteschlange läuft.
queue-status-quota = Die Warteschlange wartet, bis sich das Kontingent erneuert: { $time }.
queue-status-needs-you = Alle übrigen Aufgaben der Warteschlange warten auf dich.
queue-out-of-turns = Die Warteschlange hat ihr Budget von { $turns ->
        [one] einem Turn
       *[other] { $turns } Turns
    } verbraucht. Starte sie erneut, um fortzufahren.
queue-out-of-tokens = Die Warteschlange hat ihr Budget von { $tokens } Tokens verbraucht. Starte sie erneut, um fortzufahren.
queue-fail-alike = Die Warteschlange wurde gestoppt, weil { $count } Aufgaben nacheinander mit demselben Fehler fehlgeschlagen sind: { $reason }
queue-task-not-begun = Die Aufgabe { $run } ist noch eingereiht. „queue run“ startet sie, „delete { $run }“ entfernt sie.
queue-task-begun = Diese Aufgabe hat schon begonnen.
queue-task-blank = Eine Aufgabe braucht einen Text.
queue-id-taken = Ein anderer Lauf hat gerade dieselbe ID erhalten. Es wurde nichts eingereiht; bitte versuche es noch einmal.
queue-after-deleted = Der Lauf, auf dessen Ergebnis die Aufgabe aufbauen soll, wurde gelöscht.
queue-after-stopped = Der Lauf, auf dessen Ergebnis die Aufgabe aufbauen soll, ist nicht fertig geworden: { $task }
queue-after-discarded = Das Ergebnis, auf dem die Aufgabe aufbauen soll, wurde verworfen: { $task }
queue-after-no-files = Zu dem Lauf, auf dessen Ergebnis die Aufgabe aufbauen soll, sind keine Dateien gespeichert.
queue-after-part = Eine Aufgabe kann nicht auf einem einzelnen Eintrag oder Versuch aufbauen. Nenne den ganzen Lauf: { $run }
queue-after-other-project = Der Lauf { $run } gehört zu einem anderen Projekt.
queue-after-circle = Diese Aufgaben würden aufeinander warten.
decide-refused-before-earlier = Diese Änderung baut auf der von { $run } auf, die zuerst übernommen werden muss: { $task }
queue-firing-queued = Der Zeitplan hat einen Lauf eingereiht: { $task }
queue-firing-failed = Der Zeitplan konnte seinen Lauf nicht einreihen: { $why }
queue-schedule-switch = Jedes Mal einen Lauf einreihen
queue-setting-turns = Gleichzeitige Turns
queue-setting-turns-help = Die Grenze für alle Läufe zusammen. Weitere Turns warten.

## Lists

queue-list-empty = Die Liste enthält keine Aufgabe.
queue-list-all-ticked = Alle Punkte der Liste sind abgehakt.
queue-list-too-long = Die Liste enthält { $count } Aufgaben. Höchstens { $limit } lassen sich auf einmal einreihen.
queue-list-bad-json = Die Liste ist kein gültiges JSON-Array: { $cause }
queue-list-bad-entry = Eintrag { $number } der Liste ist weder ein Text noch ein Objekt mit „title“.
queue-list-unclosed = Der Codeblock oder Kommentar, der in Zeile { $number } beginnt, wird nie geschlossen: { $line }
queue-list-in = { $path }: { $why }
queue-list-stray = Ausgelassen, weil die Zeile zu keinem Punkt gehört: { $line }

## The command line

queue-about = Aufgaben einreihen und abarbeiten
queue-about-add = Eine Aufgabe einreihen, oder eine je Punkt einer Liste
queue-about-run = Die eingereihten Aufgaben ausführen, bis nichts mehr weitergehen kann
queue-about-link = Eine eingereihte Aufgabe auf dem Ergebnis eines anderen Laufs aufbauen lassen, oder auf keinem
queue-flag-each = Eine Liste von Aufgaben: einfache Zeilen, eine Markdown-Liste oder ein JSON-Array
queue-flag-after = Auf dem Ergebnis dieses Laufs aufbauen, sobald er fertig ist
queue-flag-task = Die ID der eingereihten Aufgabe
queue-flag-jobs = Wie viele Läufe gleichzeitig arbeiten (2, sofern im Fenster nicht anders eingestellt)
queue-flag-at = Bis zu dieser Uhrzeit warten
queue-flag-max-turns = Das Budget an Turns für alle Läufe zusammen
queue-flag-max-tokens = Das Budget an Tokens für alle Läufe zusammen
queue-flag-reserve = Diesen Anteil des Kontingents übrig lassen und warten, bis es sich erneuert
queue-added = { $count ->
        [one] Eine Aufgabe wurde eingereiht.
       *[other] { $count } Aufgaben wurden eingereiht.
    }
queue-nothing-to-run = Die Warteschlange hat nichts auszuführen.
queue-task-blocked = { $run } kann nicht beginnen. { $why }
queue-how-to-link = Mit „queue link { $run } --after RUN“ baut die Aufgabe auf einem anderen Lauf auf, mit „queue link { $run }“ auf den Dateien, wie sie beim Einreihen waren. „delete { $run }“ entfernt sie.
queue-linked = { $run } baut auf dem Ergebnis von { $earlier } auf.
queue-unlinked = { $run } baut auf den Dateien auf, wie sie beim Einreihen waren.
queue-summary = Fertig: { $finished } von { $begun }. Noch eingereiht: { $left }.

## New run

queue-timing-now = Jetzt starten
queue-timing-queued = Einreihen
queue-timing-list = Liste einreihen
queue-add = { $count ->
        [one] In die Warteschlange
       *[other] { $count } Aufgaben einreihen
    }
queue-help-off = Eine eingereihte Aufgabe arbeitet in einer Kopie der Dateien, wie sie jetzt sind. Sie beginnt, sobald du die Warteschlange startest.
queue-help-on = Eine eingereihte Aufgabe arbeitet in einer Kopie der Dateien, wie sie jetzt sind. Die Warteschlange ist an; die Aufgabe beginnt, sobald sie an der Reihe ist.
queue-open-list = Liste öffnen …
queue-list-help = Füge oben einfache Zeilen, eine Markdown-Liste oder ein JSON-Array ein. Aus jedem Punkt wird ein Lauf.
queue-read-nothing = Noch keine Aufgaben
queue-read-lines = { $count ->
        [one] Eine Aufgabe
       *[other] { $count } Aufgaben, eine je Zeile
    }
queue-read-markdown = { $count ->
        [one] Eine Aufgabe
       *[other] { $count } Aufgaben
    } aus einer Markdown-Liste
queue-read-json = { $count ->
        [one] Eine Aufgabe
       *[other] { $count } Aufgaben
    } aus einem JSON-Array
queue-read-ticked = { $count ->
        [one] Ein abgehakter Punkt wird ausgelassen.
       *[other] { $count } abgehakte Punkte werden ausgelassen.
    }
queue-read-stray = { $count ->
        [one] Eine Zeile gehört zu keinem Punkt und wird ausgelassen: { $line }
       *[other] { $count } Zeilen gehören zu keinem Punkt und werden ausgelassen, etwa: { $line }
    }

## Nach einem Neustart

queue-still-on = Die Warteschlange von { $project } war eingeschaltet, als das Programm endete, und ist es wieder.
queue-start-missed = Die Warteschlange sollte starten ({ $time }), aber das Programm lief nicht.
queue-break-too-long = Die Warteschlange steht seit { $time } still und ist deshalb nicht von selbst weitergelaufen.
