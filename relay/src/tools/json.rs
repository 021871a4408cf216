//! An answer as text, which is written once however often it is sent.

use serde::Serialize;
use serde_json::Value;

use super::{Failure, Outcome};

/// Compact JSON.
#[derive(Debug)]
pub struct Json(String);

impl Json {
    pub fn of(answer: &impl Serialize) -> Outcome<Self> {
        let json = Self(serde_json::to_string(answer).map_err(|_| Failure::internal())?);
        debug_assert_eq!(json.parse()?.to_string(), json.0, "flattened fields share a key");
        Ok(json)
    }

    pub fn parse(&self) -> Outcome<Value> {
        serde_json::from_str(&self.0).map_err(|_| Failure::internal())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}
