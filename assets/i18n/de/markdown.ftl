markdown-copied = Kopiert
markdown-copy-code = Code kopieren
markdown-link-opens = Klicken, um die Adresse im Browser zu öffnen
markdown-link-copies = Klicken, um das Ziel zu kopieren

work-failed = fehlgeschlagen
work-declined = abgelehnt
work-exit-code = Exit-Code { $code }
work-output = Ausgabe
work-show-all = { $lines ->
        [one] Ganze Zeile anzeigen
       *[other] Alle { $lines } Zeilen anzeigen
    }
work-no-diff = Es wurde kein Text geändert.
