narrow-command = Schmale Ansicht
narrow-leave = Zurück zum ganzen Fenster
narrow-on-top = Schmale Ansicht im Vordergrund halten
narrow-no-run = Noch kein Lauf im Projektordner
narrow-other-runs = Weitere Läufe
narrow-watched = Beobachtete Chats
narrow-watch = Chat beobachten
