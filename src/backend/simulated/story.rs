//! The words of the simulated agents: a shop's cart gets discount codes, and is reviewed twice before it passes.

use super::script::Scene;
use crate::model::chat::{Body, FileChange, Progress};

const DIFFS: [&str; 3] = [
    "@@ -8,4 +8,12 @@
 def subtotal(items):
     return sum(item.price * item.count for item in items)
 
+CODES = {\"WELCOME10\": 10, \"SUMMER25\": 25}
+
+def total(items, code=None):
+    amount = subtotal(items)
+    if code:
+        amount -= amount * CODES[code] / 100
+    return amount
+
 def is_empty(items):
",
    "@@ -13,5 +13,8 @@
 def total(items, code=None):
     amount = subtotal(items)
     if code:
-        amount -= amount * CODES[code] / 100
+        percent = CODES.get(code.strip().upper())
+        if percent is None:
+            raise UnknownCode(code)
+        amount -= amount * percent / 100
     return amount
",
    "@@ -17,4 +17,4 @@
         if percent is None:
             raise UnknownCode(code)
         amount -= amount * percent / 100
-    return amount
+    return amount.quantize(CENT, rounding=ROUND_HALF_UP)
",
];

pub fn test_output(tests: usize) -> String {
    format!("tests/test_cart.py {} [100%]\n\n{tests} passed in 0.{:02}s\n", ".".repeat(tests), 11 + tests % 80)
}

pub fn command(command: &str, output: String) -> Body {
    Body::Command { command: command.into(), output, exit_code: Some(0), progress: Progress::Done }
}

pub fn note(text: &str) -> Body {
    Body::Commentary { text: text.into() }
}

/// It grows with every answer, so that no two answers of a chat are the same.
fn test_count(scene: &Scene) -> usize {
    4 + 2 * scene.answers.len()
}

/// The steps of a turn that writes code, and its answer.
pub fn build(scene: &Scene) -> (Vec<Body>, String) {
    let round = scene.round();
    let tests = test_count(scene);
    let (intent, summary) = scene.language.pick(
        [
            (
                "I'll look at how the cart adds up its items, then add the discount codes.",
                "The cart now takes a **discount code**.\n\n- `total(items, code)` takes the code's percentage off \
                 the subtotal.\n- The codes are in one table, `CODES`.\n\n```python\n>>> total(cart, \"WELCOME10\")\n\
                 Decimal('45.00')\n```",
            ),
            (
                "Both findings are right. I'll normalise the code and give unknown ones a proper error.",
                "Both findings are fixed.\n\n| Input | Before | Now |\n|---|---|---|\n| `\" welcome10 \"` | `KeyError` \
                 | 10% off |\n| `\"NOPE\"` | `KeyError` | `UnknownCode` |",
            ),
            (
                "I'll round once, at the very end, so that no error adds up.",
                "Totals are now **rounded to the cent**, half up, in one place.\n\n```python\n>>> total([Item(price=\
                 Decimal(\"19.99\"), count=1)], \"SUMMER25\")\nDecimal('14.99')\n```",
            ),
        ],
        [
            (
                "Ich sehe mir an, wie der Warenkorb rechnet, und baue dann die Rabattcodes ein.",
                "Der Warenkorb nimmt jetzt einen **Rabattcode** an.\n\n- `total(items, code)` zieht den Prozentsatz \
                 des Codes von der Zwischensumme ab.\n- Die Codes stehen in einer Tabelle, `CODES`.\n\n```python\n\
                 >>> total(cart, \"WELCOME10\")\nDecimal('45.00')\n```",
            ),
            (
                "Beide Befunde stimmen. Ich vereinheitliche den Code und melde unbekannte mit einem klaren Fehler.",
                "Beide Befunde sind behoben.\n\n| Eingabe | Vorher | Jetzt |\n|---|---|---|\n| `\" welcome10 \"` | \
                 `KeyError` | 10 % Rabatt |\n| `\"NOPE\"` | `KeyError` | `UnknownCode` |",
            ),
            (
                "Ich runde einmal ganz am Ende, damit sich kein Fehler aufsummiert.",
                "Summen werden jetzt an einer Stelle kaufmännisch **auf den Cent gerundet**.\n\n```python\n>>> total(\
                 [Item(price=Decimal(\"19.99\"), count=1)], \"SUMMER25\")\nDecimal('14.99')\n```",
            ),
        ],
    )[round];
    let change = FileChange { path: scene.folder.join("cart.py"), diff: DIFFS[round].into() };
    let steps = vec![
        note(intent),
        Body::Files { changes: vec![change], progress: Progress::Done },
        command("pytest -q", test_output(tests)),
    ];
    let verdict = scene.language.pick(format!("All {tests} tests pass."), format!("Alle {tests} Tests bestehen."));
    (steps, format!("{summary}\n\n{verdict}"))
}

/// The steps of a turn that judges the work, and its answer.
pub fn review(scene: &Scene, accepted: bool) -> (Vec<Body>, String) {
    let tests = test_count(scene);
    let findings = scene.language.pick(
        [
            "The structure is good, but two inputs that customers will type break it:\n\n1. **Letter case and \
             spaces.** `\" welcome10 \"` is not recognised.\n2. **Unknown codes** end in a bare `KeyError`, which the \
             checkout cannot show.",
            "Both points are fixed. One is left:\n\n- **Rounding.** 25% off 19.99 gives `14.9925`. Round to the cent \
             once, at the end.",
            "I have nothing left to object to.\n\n- [x] Codes work in any letter case\n- [x] Unknown codes give a \
             clear error\n- [x] Totals are rounded to the cent",
        ],
        [
            "Der Aufbau ist gut, aber zwei Eingaben, die im Alltag vorkommen, scheitern:\n\n1. **Schreibweise und \
             Leerzeichen.** `\" welcome10 \"` wird nicht erkannt.\n2. **Unbekannte Codes** enden in einem nackten \
             `KeyError`, den die Kasse nicht anzeigen kann.",
            "Beide Punkte sind behoben. Einer bleibt:\n\n- **Rundung.** 25 % Rabatt auf 19,99 ergibt `14.9925`. Runde \
             einmal am Ende auf den Cent.",
            "Ich habe nichts mehr einzuwenden.\n\n- [x] Codes gelten in jeder Schreibweise\n- [x] Unbekannte Codes \
             ergeben einen klaren Fehler\n- [x] Summen sind auf den Cent gerundet",
        ],
    )[if accepted { 2 } else { scene.round() }];
    let intent = scene.language.pick(
        "I'll run the tests, then try the inputs that they leave out.",
        "Ich lasse die Tests laufen und probiere dann die Eingaben, die sie auslassen.",
    );
    let checked = scene.language.pick(
        format!("I ran the {tests} tests and read the change."),
        format!("Ich habe die {tests} Tests ausgeführt und die Änderung gelesen."),
    );
    (vec![note(intent), command("pytest -q", test_output(tests))], format!("{checked} {findings}"))
}

/// The steps of a turn that may change nothing, and its answer.
pub fn advice(scene: &Scene) -> (Vec<Body>, String) {
    let number = scene.answers.len() + 1;
    let answer = scene.language.pick(
        format!(
            "### Work package {number}\n\n- **Goal:** customers can redeem a discount code.\n- **Current state:** \
             `cart.py` only adds up the items.\n- **Change:** add `total(items, code)`.\n- **Accepted when:** known, \
             unknown and oddly typed codes each have a test."
        ),
        format!(
            "### Arbeitspaket {number}\n\n- **Ziel:** Ein Rabattcode lässt sich einlösen.\n- **Stand:** `cart.py` \
             addiert nur die Artikel.\n- **Änderung:** `total(items, code)` ergänzen.\n- **Abgenommen, wenn** \
             bekannte, unbekannte und ungenau getippte Codes je einen Test haben."
        ),
    );
    (vec![command("ls . tests", ".:\ncart.py  tests\n\ntests:\ntest_cart.py\n".into())], answer)
}
