template-check-found = Ermittelt aus { $sources } im Ordner der Agenten. Mit der Vorlage gibst du ihn frei.
template-check-script = In { $folder }, wo die Agenten arbeiten, wurde kein Testbefehl gefunden. Ein Agent wird { $script } schreiben. Hast du einen eigenen Befehl, trage ihn stattdessen ein.
template-check-updated = Der alte Prüfbefehl der Vorlage konnte bestehen, obwohl die Tests fehlschlugen. Er lautet jetzt: { $command }
