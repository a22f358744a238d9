//! Output schemas, and the rules by which OpenAI's strict mode refuses one with HTTP 400.

use serde_json::{Value, json};

const MOST_CHOICES: usize = 250;

/// A string that is one of `names`. If an enum cannot hold them, it is any string: the message lists them too, and
/// the answer is checked in any case.
pub fn one_of(names: &[&str]) -> Value {
    let fits = (1..=MOST_CHOICES).contains(&names.len()) && names.iter().all(|name| fits_an_enum(name));
    if fits { json!({"type": "string", "enum": names}) } else { json!({"type": "string"}) }
}

/// Strict mode takes no string that JSON has to escape.
fn fits_an_enum(name: &str) -> bool {
    !name.contains(|character: char| character == '"' || character == '\\' || character.is_control())
}

/// The first rule of strict mode that an output schema breaks.
pub fn objection(schema: &Value) -> Option<&'static str> {
    if schema["type"] != "object" {
        return Some("the root must be an object");
    }
    broken_rule(schema)
}

fn broken_rule(schema: &Value) -> Option<&'static str> {
    let list = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let values = |keyword: &str| schema[keyword].as_object().into_iter().flat_map(|fields| fields.values());
    if let Some(properties) = schema["properties"].as_object() {
        if schema["additionalProperties"] != false {
            return Some("additionalProperties must be false");
        }
        let is_required = |name: &String| list("required").any(|required| required == name);
        if list("required").count() != properties.len() || !properties.keys().all(is_required) {
            return Some("exactly the properties must be required");
        }
    }
    if !list("enum").filter_map(Value::as_str).all(fits_an_enum) {
        return Some("an enum holds a quotation mark or a line break");
    }
    let firsts: Vec<_> = list("anyOf").filter_map(|branch| branch["properties"].as_object()?.iter().next()).collect();
    if firsts.iter().enumerate().any(|(index, first)| firsts[..index].contains(first)) {
        return Some("the objects of an anyOf begin with the same property");
    }
    if ["allOf", "oneOf", "not", "if"].into_iter().any(|keyword| schema.get(keyword).is_some()) {
        return Some("allOf, oneOf, not and if are not permitted");
    }
    values("properties").chain(values("$defs")).chain(list("anyOf")).chain(schema.get("items")).find_map(broken_rule)
}
