canvas-minimap = Übersicht über den ganzen Workflow
canvas-click-to-wire = Klicke auf einen weiteren Anschluss, um beide zu verbinden. Esc bricht ab.
canvas-error-route = Ein Fehler geht an { $name }. Wähle die Karte aus, um diese Route zu sehen.
canvas-shared-folder = Diese Agenten können gleichzeitig im selben Ordner arbeiten. Gib ihnen getrennte Dateien: { $names }.
canvas-board-absent = { $name } gehört noch nicht zu diesem Workflow. Ziehe den Agenten aus der Liste hierher.
canvas-board-empty = Die Antworten von { $name } führen noch nirgendwohin. Ziehe eine Verbindung vom Ausgang der Karte, um den nächsten Schritt anzufügen.
canvas-rule-daily = Täglich um { $time }
canvas-rule-every = { $unit ->
        [s] { $count ->
            [one] Jede Sekunde
           *[other] Alle { $count } Sekunden
        }
        [m] { $count ->
            [one] Jede Minute
           *[other] Alle { $count } Minuten
        }
        [h] { $count ->
            [one] Jede Stunde
           *[other] Alle { $count } Stunden
        }
        [d] { $count ->
            [one] Jeden Tag
           *[other] Alle { $count } Tage
        }
       *[w] { $count ->
            [one] Jede Woche
           *[other] Alle { $count } Wochen
        }
    }
