widget-details = Details
widget-working = In Arbeit
key-control = Strg
key-shift = Umschalt
key-delete = Entf
font-not-installed = Die Schrift „{ $name }“ ist nicht installiert.
font-not-a-font = { $path } ist keine TrueType- oder OpenType-Schrift.
font-lacks-letter = „{ $name }“ kann die Oberfläche nicht darstellen: Das Zeichen „{ $letter }“ fehlt.
font-replaced = { $cause } Stattdessen wird die mitgelieferte Schrift verwendet.
font-preview = Vorschau der Schrift
font-sample =
    Zwölf Boxkämpfer jagen
    0123456789 Il1 O0 (äöüß)
path-file = Datei wählen
path-folder = Ordner wählen
path-save = Speichern unter
path-label = Vollständiger Pfad
path-use = Pfad verwenden
path-help = Der Dateidialog des Systems hat sich nicht geöffnet. Unter Linux braucht er ein Desktop-Portal oder zenity.
path-not-full = Gib den ganzen Pfad ein, vom Stammverzeichnis oder von ~ an.
path-no-folder = Unter diesem Pfad gibt es keinen Ordner.
path-no-file = Unter diesem Pfad gibt es keine Datei.
path-taken = Dort gibt es schon etwas mit diesem Namen. Wähle einen anderen.
widget-stray-key = Du hast den Text verlassen. { $keys } löst das hier aus.
text-cut = Ausschneiden
text-paste = Einfügen
log-turn-details = Details zum Turn
inbox-answer-only = Antworten
