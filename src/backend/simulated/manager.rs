//! The demo's managed story: the manager plans a team with a Tester, whose first turn hangs until the watchdog steps in,
//! and sends it back to work while the diagnosis is made.

use serde_json::{Value, json};

use super::script::{Scene, Script, accepts};
use super::story::{self, command, note};
use crate::base::Lang;
use crate::model::chat::Body;
use crate::prompt::status;
use crate::prompt::wording::{self, BLOCK_START, MARK, PLAN_HINT};

/// The planned Tester's prompt names this file.
const TESTS: &str = "tests/checkout.py";

/// `None` for a turn that is no part of this story.
pub fn write(scene: &Scene) -> Option<Script> {
    let (mut items, text) = if scene.has_context(wording::diagnosis_role(scene.language)) {
        (Vec::new(), diagnosis(scene).into())
    } else if [true, false].into_iter().any(|on| scene.has_context(wording::automation(on, scene.language))) {
        lead(scene)?
    } else if !scene.has_context(TESTS) {
        return None;
    } else if scene.is_first {
        let intent = scene.language.pick("I'll go through the whole checkout.", "Ich gehe die ganze Kasse durch.");
        return Some(Script { items: vec![note(intent)], hangs: true });
    } else {
        test(scene)
    };
    items.push(Body::Answer { text });
    Some(Script { items, hangs: false })
}

fn lead(scene: &Scene) -> Option<(Vec<Body>, String)> {
    let lang = scene.language;
    let message = scene.message;
    if let Some(schema) = scene.schema {
        return schema["properties"].get("wires").map(|_| (Vec::new(), plan(lang, scene.name).to_string()));
    }
    let ending = |text: &str, given: Option<&str>| format!("{text}\n\n{}", given.map(status::line).unwrap_or_default());
    let route = |accepted: bool| scene.statuses.iter().copied().find(|status| accepts(status) == accepted);
    let is_routed = message.starts_with(MARK);
    let has_material = message.contains(BLOCK_START);
    let (steps, package) = story::advice(scene);
    let text = match (is_routed, has_material) {
        (true, false) => return Some((steps, ending(&package, route(false)))),
        (true, true) if message.contains(&status::line(status::RETRY)) => {
            let smaller = lang.pick(
                "The turn hung, and nothing is wrong with the work. Take a smaller step: test only the discount codes.",
                "Der Turn hing, an der Arbeit liegt es nicht. Mach einen kleineren Schritt: Teste nur die Rabattcodes.",
            );
            ending(smaller, Some(status::RETRY))
        }
        (true, true) => ending(lang.pick("Every criterion is met.", "Jedes Kriterium ist erfüllt."), route(true)),
        (false, true) => lang
            .pick("Noted. The team can go on as it is.", "Zur Kenntnis genommen. Das Team kann so weitermachen.")
            .into(),
        (false, false) if message.to_lowercase().contains("team") => {
            let offer = lang.pick(
                "I would add a Tester between building and review. Press **Plan team**, and I'll propose it.",
                "Ich würde zwischen Bau und Prüfung einen Tester setzen. Drücke **Team planen**, dann schlage ich es vor.",
            );
            format!("{offer}\n\n{PLAN_HINT}")
        }
        (false, false) => {
            return Some((
                steps,
                format!("{package}\n\n{}", lang.pick("Auto Start will send it.", "Auto Start sendet es.")),
            ));
        }
    };
    Some((Vec::new(), text))
}

/// The demo's own graph, with the manager at its head and a Tester after the Builder.
fn plan(lang: Lang, manager: &str) -> Value {
    let [build, builder, reviewer, rework, done] = lang.pick(
        ["Build", "Builder", "Reviewer", "Rework", "Done"],
        ["Bauen", "Entwickler", "Prüfer", "Überarbeiten", "Fertig"],
    );
    let (meaning, role, prompt) = lang.pick(
        (
            "A work package is ready to be built.",
            "Tries the checkout as a customer would",
            format!("You test the whole checkout with {TESTS}. Change no code. Report what was built, and what you saw."),
        ),
        (
            "Ein Arbeitspaket kann gebaut werden.",
            "Probiert die Kasse aus wie ein Kunde",
            format!("Du testest die ganze Kasse mit {TESTS}. Ändere keinen Code. Berichte, was gebaut wurde und was du gesehen hast."),
        ),
    );
    let agent = |id: &str, name: &str| json!({"id": id, "kind": "agent", "agent": name});
    let filter = |id: &str, name: &str| json!({"id": id, "kind": "status", "status": name});
    let paths = ["start lead build builder tester reviewer done stop", "reviewer rework rounds builder"];
    let wires = paths.into_iter().flat_map(|path| path.split(' ').zip(path.split(' ').skip(1)));
    json!({
        "statuses": [{"name": build, "meaning": meaning}],
        "agents": [{"name": "Tester", "role": role, "prompt": prompt, "statuses": [], "read_only": null, "new_chat": null}],
        "nodes": [
            {"id": "start", "kind": "start"}, agent("lead", manager), filter("build", build), agent("builder", builder),
            agent("tester", "Tester"), agent("reviewer", reviewer), filter("done", done), {"id": "stop", "kind": "stop"},
            filter("rework", rework), {"id": "rounds", "kind": "counter", "limit": 3},
        ],
        "wires": wires.map(|(from, to)| json!({"from": from, "to": to, "on": null})).collect::<Vec<_>>(),
    })
}

fn test(scene: &Scene) -> (Vec<Body>, String) {
    let orders = 3 + scene.answers.len();
    let text = scene.language.pick(
        format!("I placed {orders} orders with a discount code, from the cart to the receipt. All went through."),
        format!(
            "Ich habe {orders} Bestellungen mit Rabattcode aufgegeben, vom Warenkorb bis zum Beleg. Alle gingen durch."
        ),
    );
    (vec![command(&format!("pytest -q {TESTS}"), format!("{orders} passed in 1.8s\n"))], text)
}

fn diagnosis(scene: &Scene) -> &'static str {
    match scene.message.contains("the watchdog interrupted") {
        true => scene.language.pick(
            "### Cause\nThe model's stream fell silent while no command was running.\n\n### Evidence\nThe watchdog \
             interrupted a confirmed turn as stalled. The connector reported no fault, and no queue was blocked.\n\n\
             ### Component\nTurn\n\n### Smallest repair\nSend the agent a smaller step. No setting has to change.",
            "### Ursache\nDer Datenstrom des Modells verstummte, ohne dass ein Befehl lief.\n\n### Indizien\nDer \
             Watchdog hat einen bestätigten Turn wegen Stillstands unterbrochen. Der Connector meldete keine Störung, \
             und keine Warteschlange war blockiert.\n\n### Komponente\nTurn\n\n### Kleinste Reparatur\nDem Agenten \
             einen kleineren Schritt geben. Keine Einstellung muss sich ändern.",
        ),
        false => scene.language.pick(
            "Nothing is wrong: no turn hangs, and no queue is blocked.",
            "Alles in Ordnung: Kein Turn hängt, und keine Warteschlange ist blockiert.",
        ),
    }
}
