# What a term means, for the place where it first appears.
term-turn = Ein Turn ist eine Nachricht an einen Agenten samt seiner Antwort.
term-watchdog = W ist der Watchdog. Er unterbricht Turns, die hängen. Ein Klick zeigt seine Diagnose.
term-board = Board des Agenten: sein Teil des Workflows, bis zu den nächsten Agenten
term-worker = Ein Worker ist ein Agent, der Aufgaben aus dem Auftragsbuch erledigt, eine nach der anderen.
