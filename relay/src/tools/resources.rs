//! The `coach://` resources. Each is a tool's answer, so its scope, deadline, size and audit are the tool's.

use serde_json::{Map, Value};

use super::{Call, Failure, Outcome, find};

pub struct Resource {
    pub uri: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub tool: &'static str,
    arguments: &'static [(&'static str, &'static str)],
    /// Of the tool's answer. Empty for all.
    fields: &'static [&'static str],
}

pub const RESOURCES: &[Resource] = &[
    Resource {
        uri: "coach://athlete/profile",
        name: "profile",
        description: "Who the athlete is, with thresholds and zones.",
        tool: "get_profile",
        arguments: &[],
        fields: &[],
    },
    Resource {
        uri: "coach://plan/current",
        name: "plan",
        description: "This week's sessions, and three more weeks in outline.",
        tool: "get_plan",
        arguments: &[],
        fields: &[],
    },
    Resource {
        uri: "coach://config/training",
        name: "training_config",
        description: "The coaching limits, availability and equipment.",
        tool: "get_profile",
        arguments: &[],
        fields: &["timeZone", "availability", "equipment", "methodology"],
    },
    Resource {
        uri: "coach://coaching/decisions",
        name: "decisions",
        description: "The latest coaching decisions, and which are due for review.",
        tool: "recall",
        arguments: &[("kind", "decision")],
        fields: &[],
    },
    Resource {
        uri: "coach://context/now",
        name: "snapshot",
        description: "The athlete's day: session, readiness, load, restrictions and open questions.",
        tool: "get_coaching_snapshot",
        arguments: &[],
        fields: &[],
    },
    Resource {
        uri: "coach://coaching/doctrine",
        name: "doctrine",
        description: "How to coach with these tools.",
        tool: "get_reference",
        arguments: &[("topic", "doctrine"), ("query", "all")],
        fields: &[],
    },
];

impl Resource {
    pub async fn read(&self, call: Call) -> Outcome<Value> {
        let arguments: Map<_, _> = self.arguments.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let mut answer =
            find(self.tool).ok_or_else(Failure::internal)?.call_as(self.uri, call, arguments).await?.parse()?;
        if let Value::Object(fields) = &mut answer {
            fields.retain(|name, _| self.fields.is_empty() || self.fields.contains(&&**name));
        }
        Ok(answer)
    }
}
