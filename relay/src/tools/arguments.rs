//! Reads arguments as models write them. Where the schema makes the meaning plain, `"200"`, `200.0`, JSON inside a
//! string and the other spelling of a name are all taken. Every error names its field.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use spotter_model::text::excerpt;

use super::{Failure, Outcome, same_name};

type Object = Map<String, Value>;

pub fn decode<T: DeserializeOwned>(given: Object, schema: &Object) -> Outcome<T> {
    let fitted = Value::Object(fit_object(given, schema, "")?);
    serde_path_to_error::deserialize(fitted).map_err(|error| Failure::invalid(&error.path().to_string(), error.inner()))
}

/// Leaves out each argument that does not fit, for a call that no slip may hold up.
pub fn decode_what_fits<T: DeserializeOwned>(given: Object, schema: &Object) -> Outcome<T> {
    let fitting = given.into_iter().filter_map(|argument| fit_object(Object::from_iter([argument]), schema, "").ok());
    decode(fitting.flatten().collect(), schema)
}

fn fit_object(given: Object, schema: &Object, path: &str) -> Outcome<Object> {
    let none = Object::new();
    let fields = schema.get("properties").and_then(Value::as_object).unwrap_or(&none);
    let required = || schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let at = |name: &str| if path.is_empty() { excerpt(name) } else { format!("{path}.{}", excerpt(name)) };
    let mut fitted = Object::new();
    for (spelling, value) in given {
        let Some((name, Value::Object(field))) = fields.iter().find(|(name, _)| same_name(name, &spelling)) else {
            let known: Vec<&str> = fields.keys().map(String::as_str).collect();
            let advice =
                if known.is_empty() { "give no arguments".into() } else { format!("use only {}", known.join(", ")) };
            return Err(Failure::invalid(&at(&spelling), format!("is unknown; {advice}")));
        };
        // Models fill in what they mean to leave out.
        if value.is_null() || value == "" && !required().any(|required| required == name) {
            continue;
        }
        let value = fit(value, field, &at(name))?;
        if fitted.insert(name.clone(), value.clone()).is_some_and(|other| other != value) {
            return Err(Failure::invalid(&at(name), "is given in two spellings with different values; give it once"));
        }
    }
    match required().find(|name| !fitted.contains_key(*name)) {
        Some(missing) => {
            let words = fields.get(missing).and_then(|field| field["enum"].as_array());
            let words = words.map(|words| Vec::from_iter(words.iter().filter_map(Value::as_str)).join(", "));
            let choice = words.map(|words| format!(": one of {words}")).unwrap_or_default();
            Err(Failure::invalid(&at(missing), format!("is required{choice}")))
        }
        None => Ok(fitted),
    }
}

/// Goes no deeper than the schema, which is never recursive.
fn fit(value: Value, schema: &Object, path: &str) -> Outcome<Value> {
    let kind = schema.get("type").and_then(Value::as_str).unwrap_or_default();
    let value = match value {
        Value::String(text) if kind != "string" => serde_json::from_str(&text).unwrap_or(Value::String(text)),
        Value::Number(number) if kind == "string" => number.to_string().into(),
        value => value,
    };
    match (kind, value) {
        ("object", Value::Object(given)) => fit_object(given, schema, path).map(Value::Object),
        ("array", Value::Array(items)) => {
            let Some(Value::Object(item_schema)) = schema.get("items") else { return Ok(items.into()) };
            items
                .into_iter()
                .enumerate()
                .map(|(index, item)| fit(item, item_schema, &format!("{path}[{index}]")))
                .collect()
        }
        ("string", Value::String(text)) => fit_word(text, schema, path),
        ("number" | "integer", Value::Number(number)) => fit_number(number.as_f64().unwrap_or(f64::NAN), schema, path),
        ("boolean", value @ Value::Bool(_)) => Ok(value),
        (_, other) => {
            let article = if kind.starts_with(['a', 'i', 'o']) { "an" } else { "a" };
            Err(Failure::invalid(path, format!("must be {article} {kind}, not {}", excerpt(&other.to_string()))))
        }
    }
}

fn fit_word(text: String, schema: &Object, path: &str) -> Outcome<Value> {
    let Some(Value::Array(words)) = schema.get("enum") else { return Ok(text.into()) };
    let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
    match words.iter().find(|word| same_name(word, text.trim())) {
        Some(word) => Ok((*word).into()),
        None => Err(Failure::invalid(path, format!("{:?} is not one of {}", excerpt(&text), words.join(", ")))),
    }
}

fn fit_number(number: f64, schema: &Object, path: &str) -> Outcome<Value> {
    let bound = |name| schema.get(name).and_then(Value::as_f64);
    let wrong =
        |rule: String| Err(Failure::invalid(path, format!("must be {rule}, not {number:?}").trim_end_matches(".0")));
    match (bound("minimum"), bound("maximum")) {
        (Some(least), _) if number < least => wrong(format!("at least {least}")),
        (_, Some(most)) if number > most => wrong(format!("at most {most}")),
        _ if schema["type"] == "number" => Ok(number.into()),
        _ if number.fract() != 0.0 => wrong("a whole number".into()),
        _ if number.abs() > f64::from(u32::MAX) => wrong(format!("at most {}", u32::MAX)),
        _ => Ok((number as i64).into()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use spotter_model::workout::WorkoutDocument;

    use super::*;
    use crate::tools::schema;

    fn read(steps: Value) -> Outcome<WorkoutDocument> {
        let Value::Object(given) = json!({"name": 5, "Sport": "Cycling", "inclinePct": null, "steps": steps}) else {
            unreachable!()
        };
        decode(given, &schema::of_input::<WorkoutDocument>())
    }

    #[test]
    fn plain_meanings_are_taken_however_they_are_written() {
        let strict =
            read(json!([{"repeat": 2, "steps": [{"duration_secs": 200, "power_w": 150, "open": false}]}])).unwrap();
        let inner = r#"[{"durationSecs": 200.0, "powerW": "150", "open": "false", "name": ""}]"#;
        assert_eq!(read(json!([{"repeat": "2", "steps": inner}]).to_string().into()), Ok(strict));
    }

    #[test]
    fn an_error_names_the_field_and_what_would_do() {
        for (step, expected) in [
            (json!({"duration_secs": 1.5}), "steps[0].duration_secs: must be a whole number, not 1.5"),
            (json!({"duration_secs": -1}), "steps[0].duration_secs: must be at least 0, not -1"),
            (json!({"duration_secs": 1e300}), "steps[0].duration_secs: must be at most 4294967295, not 1e300"),
            (json!({"power_w": "NaN"}), "steps[0].power_w: must be a number, not \"NaN\""),
            (json!({"watts": 1}), "steps[0].watts: is unknown; use only name, duration_secs,"),
            (json!({"intensity": "hard"}), "steps[0].intensity: \"hard\" is not one of warmup, active"),
            (json!({"cues": [{}]}), "steps[0].cues[0].text: is required"),
            (json!({"power_w": 1, "powerW": 2}), "steps[0].power_w: is given in two spellings"),
        ] {
            let text = read(json!([step])).unwrap_err().text;
            assert!(text.starts_with(&format!("invalid_argument: {expected}")), "{text}");
        }
    }
}
