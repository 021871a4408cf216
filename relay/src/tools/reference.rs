//! `protocol-docs/mcp-tools.md`, written from the catalogue.

use serde_json::{Map, Value};
use spotter_coach::reference::prompts;

use super::other_names::OTHER_NAMES;
use super::{RESOURCES, Tool, catalogue};

/// The reference for every tool, as Markdown.
pub fn reference() -> String {
    let mut page = String::from(include_str!("reference.md"));
    page += "\n| Another server's name | Ours | With, unless given |\n|---|---|---|\n";
    page.extend(OTHER_NAMES.iter().map(|(theirs, ours, implied)| {
        let implied = implied.map_or(String::new(), |(argument, value)| format!("`{argument}`: `{value}` "));
        format!("| `{theirs}` | `{ours}` | {implied}|\n")
    }));
    page +=
        "\n## Tools\n\n| Tool | Group | Scope | Read-only | Destructive | Idempotent |\n|---|---|---|---|---|---|\n";
    for Tool { name, group, effect, scope, .. } in catalogue() {
        let hints = [effect.is_read_only(), effect.is_destructive(), effect.is_idempotent()];
        let hints = hints.map(|hint| if hint { "yes" } else { "no" }).join(" | ");
        page += &format!("| [`{name}`](#{name}) | {group} | `{scope}` | {hints} |\n");
    }
    for tool in catalogue() {
        page += &format!("\n### {}\n\n{}\n", tool.name, tool.description);
        for (heading, schema) in [("Argument", &*tool.input), ("Answer", &(tool.output)())] {
            page += &format!("\n| {heading} | Type | Notes |\n|---|---|---|\n");
            rows(schema, "", &mut page);
        }
    }
    page + &prompts_and_resources()
}

fn prompts_and_resources() -> String {
    let mut page = String::from("\n## Prompts\n\n| Prompt | For | Arguments, each optional |\n|---|---|---|\n");
    for prompt in prompts::all() {
        let arguments: Vec<_> =
            prompt.arguments.iter().map(|it| format!("`{}`: {}.", it.name, it.description)).collect();
        page += &format!("| `{}` | {} | {} |\n", prompt.name, prompt.description, arguments.join(" "));
    }
    page += "\n## Resources\n\nEach is JSON, for the token's athlete.\n\n| URI | Holds | From |\n|---|---|---|\n";
    page.extend(
        RESOURCES.iter().map(|it| format!("| `{0}` | {1} | [`{2}`](#{2}) |\n", it.uri, it.description, it.tool)),
    );
    page + "\nThe [chart page](../docs/charts.md) is HTML, at `ui://spotter/chart-HASH.html`, and the same for everyone.\n"
}

fn rows(schema: &Map<String, Value>, prefix: &str, page: &mut String) {
    let required = schema.get("required").and_then(Value::as_array);
    for (name, field) in schema.get("properties").and_then(Value::as_object).into_iter().flatten() {
        let plain = field["anyOf"].get(0).unwrap_or(field);
        let (inner, brackets) = plain.get("items").map_or((plain, ""), |items| (items, "[]"));
        let inner = inner["anyOf"].get(0).unwrap_or(inner);
        let mut kind = match inner["enum"].as_array() {
            Some(words) => {
                words.iter().filter_map(Value::as_str).map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
            }
            None => format!("{}{brackets}", inner["type"].as_str().unwrap_or_default()),
        };
        if field.get("anyOf").is_some() {
            kind += " or null";
        }
        if !required.is_some_and(|required| required.iter().any(|required| required == name)) {
            kind += ", optional";
        }
        let limits = [("minimum", "At least"), ("maximum", "At most"), ("default", "Default")];
        let limits = limits
            .iter()
            .filter_map(|(key, label)| Some(format!("{label} {}.", plain.get(key).filter(|limit| **limit != 0)?)));
        let mut notes: Vec<String> =
            field["description"].as_str().map(String::from).into_iter().chain(limits).collect();
        let nested_in_itself = prefix.ends_with(&format!("{name}[]."));
        if nested_in_itself {
            notes.push("The same fields again, one level deep.".into());
        }
        *page += &format!("| `{prefix}{name}` | {kind} | {} |\n", notes.join(" "));
        if let (Value::Object(inner), false) = (inner, nested_in_itself) {
            rows(inner, &format!("{prefix}{name}{brackets}."), page);
        }
    }
}
