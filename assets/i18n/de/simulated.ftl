# What the simulated agents say.

simulated-tests-pass = Alle { $tests } Tests bestehen.
simulated-review-intent = Ich lasse die Tests laufen und probiere dann die Eingaben, die sie auslassen.
simulated-review-checked = Ich habe die { $tests } Tests ausgeführt und die Änderung gelesen.
simulated-work-package =
    ### Arbeitspaket { $number }

    - **Ziel:** Ein Rabattcode lässt sich einlösen.
    - **Stand:** `cart.py` addiert nur die Artikel.
    - **Änderung:** `total(items, code)` ergänzen.
    - **Abgenommen, wenn** bekannte, unbekannte und ungenau getippte Codes je einen Test haben.
simulated-codes-intent = Ich sehe mir an, wie der Warenkorb rechnet, und baue dann die Rabattcodes ein.
simulated-codes-summary =
    Der Warenkorb nimmt jetzt einen **Rabattcode** an.

    - `total(items, code)` zieht den Prozentsatz des Codes von der Zwischensumme ab.
    - Die Codes stehen in einer Tabelle, `CODES`.

    ```python
    >>> total(cart, "WELCOME10")
    Decimal('45.00')
    ```
simulated-fixes-intent = Beide Befunde stimmen. Ich vereinheitliche den Code und melde unbekannte mit einem klaren Fehler.
simulated-fixes-summary =
    Beide Befunde sind behoben.

    | Eingabe | Vorher | Jetzt |
    |---|---|---|
    | `" welcome10 "` | `KeyError` | 10 % Rabatt |
    | `"NOPE"` | `KeyError` | `UnknownCode` |
simulated-rounding-intent = Ich runde einmal ganz am Ende, damit sich kein Fehler aufsummiert.
simulated-rounding-summary =
    Summen werden jetzt an einer Stelle kaufmännisch **auf den Cent gerundet**.

    ```python
    >>> total([Item(price=Decimal("19.99"), count=1)], "SUMMER25")
    Decimal('14.99')
    ```
simulated-two-findings =
    Der Aufbau ist gut, aber zwei Eingaben, die im Alltag vorkommen, führen zu Fehlern:

    1. **Schreibweise und Leerzeichen.** `" welcome10 "` wird nicht erkannt.
    2. **Unbekannte Codes** enden in einem nackten `KeyError`, den die Kasse nicht anzeigen kann.
simulated-one-finding =
    Beide Punkte sind behoben. Einer bleibt:

    - **Rundung.** 25 % Rabatt auf 19,99 ergibt `14.9925`. Runde einmal am Ende auf den Cent.
simulated-no-findings =
    Ich habe nichts mehr einzuwenden.

    - [x] Codes gelten in jeder Schreibweise
    - [x] Unbekannte Codes ergeben einen klaren Fehler
    - [x] Summen sind auf den Cent gerundet
simulated-tester-intent = Ich gehe die ganze Kasse durch.
simulated-smaller-step = Der Turn hing, an der Arbeit liegt es nicht. Mach einen kleineren Schritt: Teste nur die Rabattcodes.
simulated-criteria-met = Jedes Kriterium ist erfüllt.
simulated-noted = Zur Kenntnis genommen. Das Team kann so weitermachen.
simulated-team-offer = Ich würde zwischen Bau und Prüfung einen Tester setzen. Drücke **Team planen**, dann schlage ich es vor.
simulated-auto-start-sends = Auto Start sendet es.
simulated-tester-report = Ich habe { $orders } Bestellungen mit Rabattcode aufgegeben, vom Warenkorb bis zum Beleg. Alle gingen durch.
simulated-diagnosis-stall =
    ### Ursache
    Der Datenstrom des Modells verstummte, ohne dass ein Befehl lief.

    ### Indizien
    Der Watchdog hat einen bestätigten Turn wegen Stillstands unterbrochen. Der Connector meldete keine Störung, und keine Warteschlange war blockiert.

    ### Komponente
    Turn

    ### Kleinste Reparatur
    Dem Agenten einen kleineren Schritt geben. Keine Einstellung muss sich ändern.
simulated-diagnosis-fine = Alles in Ordnung: Kein Turn hängt, und keine Warteschlange ist blockiert.
simulated-status-build = Bauen
simulated-builder = Entwickler
simulated-reviewer = Prüfer
simulated-status-rework = Überarbeiten
simulated-status-done = Fertig
simulated-build-meaning = Ein Arbeitspaket kann gebaut werden.
simulated-tester-role = Probiert die Kasse aus wie ein Kunde
simulated-tester-prompt = Du testest die ganze Kasse mit { $tests }. Ändere keinen Code. Berichte, was gebaut wurde und was du gesehen hast.
simulated-next-step = Das ist der nächste Schritt.
simulated-items-plan = Der Kasse fehlen drei Dinge, die keinen Code teilen. Sie lassen sich also gleichzeitig bauen.
simulated-item-shipping = Berechne in shipping.py 4,90 für den Versand, ab einem Bestellwert von 50 nichts.
simulated-item-tax = Ermittle in tax.py die 19 % Steuer, die ein Betrag enthält.
simulated-item-receipt = Führe in receipt.py jeden Artikel mit Anzahl und Preis auf.
simulated-item-intent = Dafür genügt { $file }, die anderen Dateien lasse ich unverändert.
simulated-item-built = `{ $file }` ist gebaut, und die Tests bestehen.
simulated-items-fit = Ich habe die Tests auf den zusammengeführten Dateien ausgeführt. Die Teile passen zusammen, und jeder erfüllt seinen Eintrag.
simulated-also-fixes = Codes gelten in jeder Schreibweise, und ein unbekannter löst `UnknownCode` aus.
simulated-also-rounds = Summen werden einmal, ganz am Ende, auf den Cent gerundet.
simulated-pick-intent = Ich vergleiche die Diffs, nicht die Berichte.
simulated-picked = Alle Versuche bestehen die Tests. Keiner deckt mehr von dem ab, was Kunden eintippen werden, als Versuch { $number }.
