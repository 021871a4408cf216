//! Whether a tool's schemas still suit a client that was written against older ones.

use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    In,
    Out,
}

pub fn breaks(then: &Value, now: &Value) -> Vec<String> {
    let sides = [("inputSchema", Way::In), ("outputSchema", Way::Out)];
    sides.into_iter().flat_map(|(side, way)| compare(&then[side], &now[side], way, side)).collect()
}

fn compare(then: &Value, now: &Value, way: Way, at: &str) -> Vec<String> {
    let ((then, was_nullable), (now, is_nullable)) = (without_null(then), without_null(now));
    let list = |schema: &Value, key| schema[key].as_array().cloned().unwrap_or_default();
    let is_within = |some: &Value, all: &Value, key| list(some, key).iter().all(|one| list(all, key).contains(one));
    // Whatever the sender may send, the receiver must take.
    let (sender, receiver) = if way == Way::In { (then, now) } else { (now, then) };
    let bound = |schema: &Value, key, none| schema[key].as_f64().unwrap_or(none);
    let holds = [
        ("type", sender["type"] == receiver["type"] || sender["type"] == "integer" && receiver["type"] == "number"),
        ("null", was_nullable || !is_nullable),
        ("required", is_within(receiver, sender, "required")),
        // An answer may gain words, as the manual warns.
        ("enum", now["enum"].is_null() || !then["enum"].is_null() && is_within(then, now, "enum")),
        ("minimum", way == Way::Out || bound(now, "minimum", f64::MIN) <= bound(then, "minimum", f64::MIN)),
        ("maximum", way == Way::Out || bound(now, "maximum", f64::MAX) >= bound(then, "maximum", f64::MAX)),
        ("default", then["default"].is_null() || then["default"] == now["default"]),
    ];
    let own = holds.into_iter().filter(|(_, holds)| !holds).map(|(what, _)| format!("{at}: {what}"));
    let items = then.get("items").into_iter().flat_map(|items| compare(items, &now["items"], way, at));
    let fields = then["properties"].as_object().into_iter().flatten();
    let fields =
        fields.flat_map(|(name, field)| compare(field, &now["properties"][name], way, &format!("{at}.{name}")));
    own.chain(items).chain(fields).collect()
}

fn without_null(schema: &Value) -> (&Value, bool) {
    schema.pointer("/anyOf/0").map_or((schema, false), |inner| (inner, true))
}

#[test]
fn a_schema_may_grow_but_not_narrow() {
    let object =
        |field: Value, required: &[&str]| json!({"type": "object", "properties": {"a": field}, "required": required});
    let (number, text) = (json!({"type": "number", "maximum": 9}), json!({"type": "string", "enum": ["x", "y"]}));
    let cases = [
        (object(number.clone(), &["a"]), object(number.clone(), &[]), [false, true]),
        (object(number.clone(), &[]), object(number.clone(), &["a"]), [true, false]),
        (object(number.clone(), &[]), json!({"type": "object"}), [true, true]),
        (number.clone(), json!({"type": "integer", "maximum": 9}), [true, false]),
        (number.clone(), json!({"type": "number", "maximum": 8}), [true, false]),
        (number.clone(), json!({"anyOf": [number, {"type": "null"}]}), [true, true]),
        (text.clone(), json!({"type": "string", "enum": ["x"]}), [true, true]),
        (text, json!({"type": "string", "enum": ["x", "y", "z"]}), [false, false]),
    ];
    for (then, now, broken) in cases {
        assert_eq!([Way::In, Way::Out].map(|way| !compare(&then, &now, way, "").is_empty()), broken, "{then} {now}");
    }
}
