widget-details = Details
widget-working = In Arbeit
key-control = Strg
key-shift = Umschalt
key-delete = Entf
font-not-installed = Die Schrift „{ $name }“ ist nicht installiert. Stattdessen gilt die mitgelieferte.
font-not-a-font = { $path } ist keine TrueType- oder OpenType-Schrift. Stattdessen gilt die mitgelieferte.
