//! The demo's story for For each and Pick: a Planner splits the shop's checkout into parts, each is built in a file of
//! its own, and a judge keeps the attempt that has gone furthest.

use std::fs;

use serde_json::json;

use super::script::{Scene, Script, accepts};
use super::story::{self, command, note, test_output};
use crate::base::{Lang, Msg};
use crate::i18n::text_in;
use crate::model::chat::{Body, FileChange, Progress};
use crate::msg;
use crate::prompt::items::{pick_line, read_pick};
use crate::prompt::status;

struct Module {
    file: &'static str,
    code: &'static str,
    task: fn() -> Msg,
}

const MODULES: [Module; 3] = [
    Module {
        file: "shipping.py",
        code: "from decimal import Decimal\n\nFREE_FROM = Decimal(50)\n\ndef shipping(amount):\n    \
               return Decimal(0) if amount >= FREE_FROM else Decimal(\"4.90\")\n",
        task: || msg!("simulated-item-shipping"),
    },
    Module {
        file: "tax.py",
        code: "from decimal import Decimal\n\nRATE = Decimal(\"0.19\")\n\ndef included_tax(amount):\n    \
               return round(amount * RATE / (1 + RATE), 2)\n",
        task: || msg!("simulated-item-tax"),
    },
    Module {
        file: "receipt.py",
        code: "def receipt(items):\n    \
               return \"\\n\".join(f\"{item.count} x {item.name}: {item.price}\" for item in items)\n",
        task: || msg!("simulated-item-receipt"),
    },
];

impl Module {
    fn diff(&self) -> String {
        let added: String = self.code.lines().map(|line| format!("+{line}\n")).collect();
        format!("@@ -0,0 +1,{} @@\n{added}", self.code.lines().count())
    }
}

/// `None` for a turn that is no part of this story.
pub fn write(scene: &Scene) -> Option<Script> {
    let named: Vec<&Module> = MODULES.iter().filter(|module| scene.message.contains(module.file)).collect();
    let (mut items, text) = match (judge(scene), longest_list(scene.message), &named[..]) {
        (Some(verdict), ..) => verdict,
        (_, Some(most), _) => plan(scene, most),
        (_, _, []) => return None,
        (_, _, [module]) if !scene.read_only && scene.statuses.is_empty() => build(scene, module),
        _ => review(scene, named.len()),
    };
    items.push(Body::Answer { text });
    Some(Script { items, hangs: false })
}

/// How many items the message asks for at most, if it asks for a list.
fn longest_list(message: &str) -> Option<usize> {
    [Lang::En, Lang::De].into_iter().find_map(|lang| {
        let request = text_in(lang, &msg!("model-give-list", most = 0));
        let (before_number, _) = request.split_once('0')?;
        message.split_once(before_number)?.1.split(' ').next()?.parse().ok()
    })
}

fn plan(scene: &Scene, most: usize) -> (Vec<Body>, String) {
    let tasks: Vec<String> =
        MODULES.iter().take(most).map(|module| text_in(scene.language, &(module.task)())).collect();
    let reason = text_in(scene.language, &msg!("simulated-items-plan"));
    let (steps, _) = story::advice(scene);
    let ending = scene.choose(&scene.statuses).map(status::line).unwrap_or_default();
    (steps, format!("{reason}\n\n```json\n{:#}\n```\n\n{ending}", json!(tasks)).trim_end().to_owned())
}

fn build(scene: &Scene, module: &Module) -> (Vec<Body>, String) {
    let change = FileChange { path: scene.folder.join(module.file), diff: module.diff() };
    let steps = vec![
        note(&text_in(scene.language, &msg!("simulated-item-intent", file = module.file))),
        Body::Files { changes: vec![change], progress: Progress::Done },
        command("pytest -q", test_output(6)),
    ];
    (steps, text_in(scene.language, &msg!("simulated-item-built", file = module.file)))
}

fn review(scene: &Scene, parts: usize) -> (Vec<Body>, String) {
    let verdict = text_in(scene.language, &msg!("simulated-items-fit"));
    let accepting = scene.statuses.iter().find(|status| accepts(status)).or(scene.statuses.last());
    let ending = accepting.map(|status| status::line(status)).unwrap_or_default();
    (vec![command("pytest -q", test_output(4 + 2 * parts))], format!("{verdict}\n\n{ending}").trim_end().to_owned())
}

/// `None` unless the message asks for a pick. The attempt that has most to report has done most.
fn judge(scene: &Scene) -> Option<(Vec<Body>, String)> {
    read_pick(scene.message.lines().last()?)?;
    let attempts = scene.message.split("## Attempt ").skip(1).filter_map(|section| {
        let number: u32 = section.lines().next()?.parse().ok()?;
        Some((story::improvements_named_in(section), number))
    });
    let (_, number) = attempts.max()?;
    let reason = text_in(scene.language, &msg!("simulated-picked", number = number));
    Some((
        vec![note(&text_in(scene.language, &msg!("simulated-pick-intent")))],
        format!("{reason}\n\n{}", pick_line(number)),
    ))
}

/// Makes a patch of [`build`] real. It is written only beside the demo's own file, and replaces nothing.
pub fn apply(change: &FileChange) {
    let Some(module) = MODULES.iter().find(|module| module.diff() == change.diff) else { return };
    if story::is_demo_file(&change.path.with_file_name(story::FILE))
        && !change.path.exists()
        && let Err(cause) = fs::write(&change.path, module.code)
    {
        tracing::warn!(%cause, "a file of the demo could not be written");
    }
}
