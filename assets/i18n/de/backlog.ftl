inbox-task = Aufgabe: { $task }

estimate-run = { $runs ->
        [one] Der letzte Lauf brauchte: { $amounts }
       *[other] Die letzten { $runs } Läufe brauchten je: { $amounts }
    }
estimate-tokens = { $range } Tokens
estimate-minutes = { $range } Min.
estimate-quota-hours = { $range } % des { $hours }-Stunden-Kontingents
estimate-quota-days = { $range } % des { $days }-Tage-Kontingents

notify-command = Befehl ausführen
notify-command-help = Wenn du gebraucht wirst oder Arbeit endet, bekommt er eine Zeile JSON auf der Standardeingabe und kann sie an dein Handy weitergeben.
notify-test = Testereignis senden
notify-test-message = Das ist ein Test.
notify-test-passed = Der Befehl hat das Testereignis angenommen.
notify-failed = Dein Benachrichtigungsbefehl ist fehlgeschlagen: { $cause }
notify-too-slow = Dein Benachrichtigungsbefehl wurde nach { $seconds } Sekunden beendet.

closing-keep-working = Weiterarbeiten
closing-hides = Die Arbeit kann ohne das Fenster weitergehen. Starte das Programm erneut, um es zurückzuholen. Es endet von selbst, wenn nichts mehr zu tun ist.
closing-minimises = Die Arbeit kann bei minimiertem Fenster weitergehen.
closing-more = und { $count } weitere
