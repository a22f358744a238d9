//! Makes up a value that fits an output schema.

use serde_json::{Map, Value, json};

use super::script::Scene;

/// The first free text is `prose`; the others stay empty, or null where they may.
pub fn fill(schema: &Value, scene: &Scene, prose: &str) -> Value {
    value(schema, scene, &mut Some(prose))
}

fn value(schema: &Value, scene: &Scene, prose: &mut Option<&str>) -> Value {
    if let Some(constant) = schema.get("const") {
        return constant.clone();
    }
    if let Some(options) = schema["enum"].as_array() {
        let giving_up = ["none", "ask_user", "blocked"];
        let names: Vec<&str> = options.iter().filter_map(Value::as_str).filter(|it| !giving_up.contains(it)).collect();
        return scene.choose(&names).map_or_else(|| schema["enum"][0].clone(), Value::from);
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
        _ => prose.take().unwrap_or_default().into(),
    }
}
