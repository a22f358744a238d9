//! The words of the simulated agents: a shop's cart gets discount codes, and is reviewed twice before it passes.

use std::path::Path;
use std::{fs, io};

use super::script::Scene;
use crate::base::{Lang, Msg};
use crate::i18n::text_in;
use crate::model::chat::{Body, FileChange, Progress};
use crate::msg;

pub const FILE: &str = "cart.py";

/// The demo's file before the first round.
const CART: &str = "\"\"\"A shop's cart.\"\"\"
from decimal import ROUND_HALF_UP, Decimal

CENT = Decimal(\"0.01\")

class UnknownCode(ValueError): ...

def subtotal(items):
    return sum(item.price * item.count for item in items)

def is_empty(items):
    return not items
";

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

/// Gives the demo project in `folder` the file that its agents work on, unless it has one.
pub fn write_demo_file(folder: &Path) -> io::Result<()> {
    let workspace = folder.join("workspace");
    let file = workspace.join(FILE);
    fs::create_dir_all(workspace)?;
    if file.exists() { Ok(()) } else { fs::write(file, CART) }
}

/// The demo's file before the first round, and after each.
fn versions_of_cart() -> Vec<String> {
    let side = |diff: &str, other_sign: char| -> String {
        diff.split_inclusive('\n').skip(1).filter(|line| !line.starts_with(other_sign)).map(|line| &line[1..]).collect()
    };
    let mut versions = vec![CART.to_owned()];
    for (round, diff) in DIFFS.into_iter().enumerate() {
        versions.push(versions[round].replacen(&side(diff, '+'), &side(diff, '-'), 1));
    }
    versions
}

/// Whether the file is as the demo has written it.
pub fn is_demo_file(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| versions_of_cart().contains(&text))
}

/// Makes a patch of [`build`] real. Only the demo's own file is written, and only while the user has not edited it.
pub fn apply(change: &FileChange) {
    if let Some(round) = DIFFS.iter().position(|diff| *diff == change.diff)
        && is_demo_file(&change.path)
        && let Err(cause) = fs::write(&change.path, &versions_of_cart()[round + 1])
    {
        tracing::warn!(%cause, "the demo's file could not be written");
    }
}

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
    let (intent, summary) = match round {
        0 => (msg!("simulated-codes-intent"), msg!("simulated-codes-summary")),
        1 => (msg!("simulated-fixes-intent"), msg!("simulated-fixes-summary")),
        _ => (msg!("simulated-rounding-intent"), msg!("simulated-rounding-summary")),
    };
    // Each further attempt at the task also does what the next round would ask for.
    let last_round = if round == 0 { scene.rivals % DIFFS.len() } else { round };
    let mut steps = vec![note(&text_in(scene.language, &intent))];
    for diff in &DIFFS[round..=last_round] {
        let change = FileChange { path: scene.folder.join(FILE), diff: (*diff).into() };
        steps.push(Body::Files { changes: vec![change], progress: Progress::Done });
    }
    steps.push(command("pytest -q", test_output(tests)));

    let mut paragraphs = vec![summary];
    paragraphs.extend(improvements().into_iter().take(last_round - round));
    paragraphs.push(msg!("simulated-tests-pass", tests = tests.to_string()));
    let paragraphs: Vec<String> = paragraphs.iter().map(|paragraph| text_in(scene.language, paragraph)).collect();
    (steps, paragraphs.join("\n\n"))
}

/// What an attempt says of the patches after the first.
fn improvements() -> [Msg; 2] {
    [msg!("simulated-also-fixes"), msg!("simulated-also-rounds")]
}

pub fn improvements_named_in(answer: &str) -> usize {
    let is_named = |said: &Msg| [Lang::En, Lang::De].into_iter().any(|lang| answer.contains(&text_in(lang, said)));
    improvements().into_iter().filter(is_named).count()
}

/// The steps of a turn that judges the work, and its answer.
pub fn review(scene: &Scene, accepted: bool) -> (Vec<Body>, String) {
    let tests = test_count(scene);
    let findings = match scene.round() {
        0 if !accepted => msg!("simulated-two-findings"),
        1 if !accepted => msg!("simulated-one-finding"),
        _ => msg!("simulated-no-findings"),
    };
    let findings = text_in(scene.language, &findings);
    let intent = text_in(scene.language, &msg!("simulated-review-intent"));
    let checked = text_in(scene.language, &msg!("simulated-review-checked", tests = tests.to_string()));
    (vec![note(&intent), command("pytest -q", test_output(tests))], format!("{checked} {findings}"))
}

/// The steps of a turn that may change nothing, and its answer.
pub fn advice(scene: &Scene) -> (Vec<Body>, String) {
    let number = scene.answers.len() + 1;
    let answer = text_in(scene.language, &msg!("simulated-work-package", number = number.to_string()));
    (vec![command("ls . tests", ".:\ncart.py  tests\n\ntests:\ntest_cart.py\n".into())], answer)
}
