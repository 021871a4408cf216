//! Identifiers. Each is checked when it is made, so holders may put it in a path or a message.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use crate::text::excerpt;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not {what}: use {rule}")]
pub struct BadId {
    text: String,
    what: &'static str,
    rule: &'static str,
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $what:literal, $form:ident) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub struct $name(String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = BadId;

            fn from_str(text: &str) -> Result<Self, BadId> {
                $form(text).map(Self).map_err(|rule| BadId { text: excerpt(text), what: $what, rule })
            }
        }

        impl TryFrom<String> for $name {
            type Error = BadId;

            fn try_from(text: String) -> Result<Self, BadId> {
                text.parse()
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> String {
                id.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn inline_schema() -> bool {
                true
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                String::json_schema(generator)
            }
        }
    };
}

id!(AthleteId, "an athlete id", generated);
id!(ActivityId, "an activity id", generated);
id!(AgentId, "an agent id", generated);
id!(
    /// One run of the agent's process. A command meant for another run is dropped.
    BootId, "a boot id", generated
);
id!(
    /// One workout on an agent, from arming to its stored recording. It also names the activity.
    RecordingId, "a recording id", generated
);
id!(
    /// A workout's key in an athlete's library, chosen by whoever saves it.
    WorkoutId, "a workout id", chosen
);
id!(
    /// Unique on a relay. An agent's settings and recordings know an athlete by it.
    AthleteName, "an athlete's name", chosen
);
id!(
    /// A Bluetooth address, or the UUID that macOS gives in its place. Upper case.
    Address, "a Bluetooth address", bluetooth
);
id!(
    /// A place in a trace, in the W3C's form.
    TraceParent, "a traceparent", trace_parent
);

impl BootId {
    pub fn from_random(bits: u64) -> Self {
        Self(format!("{bits:016x}"))
    }

    /// The id of this boot's `count`th workout.
    pub fn recording(&self, count: u64) -> RecordingId {
        let boot: String = self.0.chars().take(40).collect();
        RecordingId(format!("{boot}-{count}"))
    }
}

impl WorkoutId {
    /// For the `nth` session that a version of a plan adds.
    pub fn of_session(version: u32, nth: usize) -> Self {
        Self(format!("session-{version}.{nth}"))
    }

    /// Such ids are the plan's, and no library workout may take one.
    pub fn is_of_session(&self) -> bool {
        let numbers = self.0.strip_prefix("session-").and_then(|rest| rest.split_once('.'));
        numbers.is_some_and(|(version, nth)| version.parse::<u32>().is_ok() && nth.parse::<usize>().is_ok())
    }
}

impl ActivityId {
    pub fn from_hash(hash: &[u8]) -> Self {
        Self(hash.iter().take(7).fold("a".into(), |id: String, byte| id + &format!("{byte:02x}")))
    }
}

impl From<RecordingId> for ActivityId {
    fn from(id: RecordingId) -> Self {
        Self(id.0)
    }
}

impl Address {
    pub fn from_bytes(bytes: [u8; 6]) -> Self {
        Self(bytes.map(|byte| format!("{byte:02X}")).join(":"))
    }
}

fn generated(text: &str) -> Result<String, &'static str> {
    let plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if plain && (1..=64).contains(&text.len()) { Ok(text.into()) } else { Err("1 to 64 ASCII letters, digits, - or _") }
}

fn chosen(text: &str) -> Result<String, &'static str> {
    let fits = (1..=64).contains(&text.chars().count())
        && text.trim() == text
        && !text.starts_with('.')
        && !text.contains(|c: char| c.is_control() || c == '/' || c == '\\');
    if fits {
        Ok(text.into())
    } else {
        Err("1 to 64 characters with no slash, no leading dot and no space at either end")
    }
}

fn trace_parent(text: &str) -> Result<String, &'static str> {
    let fits =
        text.split('-').map(str::len).eq([2, 32, 16, 2]) && text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    if fits { Ok(text.into()) } else { Err("2, 32, 16 and 2 hex digits, with hyphens between") }
}

fn bluetooth(text: &str) -> Result<String, &'static str> {
    let groups: Vec<&str> = text.trim().split([':', '-']).collect();
    let hex = groups.iter().all(|group| group.chars().all(|c| c.is_ascii_hexdigit()));
    let lengths: Vec<usize> = groups.iter().map(|group| group.len()).collect();
    match lengths[..] {
        [2, 2, 2, 2, 2, 2] if hex => Ok(groups.join(":").to_uppercase()),
        [8, 4, 4, 4, 12] if hex => Ok(groups.join("-").to_uppercase()),
        _ => Err("six pairs of hex digits, such as C4:7F:51:0A:12:9E"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_id_can_leave_its_folder() {
        for text in ["", "../x", "a/b", "a\\b", "..", "a\nb"] {
            assert!(text.parse::<RecordingId>().is_err(), "{text:?}");
            assert!(text.parse::<WorkoutId>().is_err(), "{text:?}");
        }
    }

    #[test]
    fn chosen_ids_take_any_script() {
        assert_eq!("轻松跑 40".parse::<WorkoutId>().unwrap().as_str(), "轻松跑 40");
    }

    #[test]
    fn an_address_has_one_spelling() {
        assert_eq!(" c4-7f-51-0a-12-9e ".parse(), Ok(Address::from_bytes([0xc4, 0x7f, 0x51, 0x0a, 0x12, 0x9e])));
        assert!("C4:7F:51:0A:12".parse::<Address>().unwrap_err().to_string().contains("six pairs"));
    }
}
