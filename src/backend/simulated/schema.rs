//! Makes up a value that fits an output schema.

use serde_json::{Map, Value, json};

use super::script::{Scene, accepts};
use crate::i18n::text_in;
use crate::msg;

/// The first free text is `prose`, and each further one a short sentence, or null where it may be.
pub fn fill(schema: &Value, scene: &Scene, prose: &str) -> Value {
    let mut filled = value(schema, scene, &mut Some(prose));
    if let Some((action, target)) = action_and_target(&schema["properties"], scene) {
        (filled["action"], filled["target"]) = (action.into(), target.into());
    }
    filled
}

/// The names in an enum with which the work goes on.
fn options(schema: &Value) -> Vec<&str> {
    let giving_up = ["none", "ask_user", "needs_input", "blocked", "failed", "stop"];
    let names = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str);
    names.filter(|name| !giving_up.contains(name)).collect()
}

/// One of the pairs that the message allows: a fix until the round is over, else the shortest way to the end.
fn action_and_target<'a>(fields: &'a Value, scene: &Scene) -> Option<(&'a str, &'a str)> {
    let targets = options(&fields["target"]);
    let pairs = options(&fields["action"]).into_iter().flat_map(|action| targets.iter().map(move |to| (action, *to)));
    let legal = pairs.filter(|(action, target)| scene.message.contains(&format!("- {action} → {target}:")));
    legal.min_by_key(|(action, _)| (!(action.contains("fix") && scene.round() < 2), !accepts(action)))
}

fn value(schema: &Value, scene: &Scene, prose: &mut Option<&str>) -> Value {
    if let Some(constant) = schema.get("const") {
        return constant.clone();
    }
    if let Some(first) = schema["enum"].get(0) {
        return scene.choose(&options(schema)).map_or_else(|| first.clone(), Value::from);
    }
    if let Some(first) = schema["anyOf"].get(0) {
        return value(first, scene, prose);
    }
    let kinds = schema["type"].as_array().map_or(std::slice::from_ref(&schema["type"]), Vec::as_slice);
    match kinds.first().and_then(Value::as_str) {
        _ if kinds.contains(&json!("null")) => Value::Null,
        Some("object") => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            fields.map(|(name, field)| (name.clone(), value(field, scene, prose))).collect::<Map<_, _>>().into()
        }
        Some("array") => {
            (0..schema["minItems"].as_u64().unwrap_or(0)).map(|_| value(&schema["items"], scene, prose)).collect()
        }
        Some("integer" | "number") => schema.get("minimum").cloned().unwrap_or(json!(1)),
        Some("boolean") => false.into(),
        _ => prose.take().map_or_else(|| text_in(scene.language, &msg!("simulated-next-step")), str::to_owned).into(),
    }
}
