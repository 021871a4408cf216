//! Tools for a program that holds the relay itself, and so needs no token.

use std::time::Instant;

use anyhow::{Context, anyhow, bail};
use serde_json::Value;
use spotter_model::AthleteName;
use spotter_model::text::excerpt;

use crate::directory::Caller;
use crate::relay::REFRESH_LIMIT;
use crate::tools::{self, Arrival, Call};
use crate::{Relay, Scopes, TokenId};

/// Stands for the token in the audit log.
const CLIENT: &str = "in process";

impl Relay {
    /// Runs a tool as the athlete, with every scope but `erase` and no rate limit. A refusal is the error's cause.
    pub async fn call_tool(&self, athlete: &AthleteName, tool: &str, arguments: Value) -> anyhow::Result<Value> {
        let tool = tools::find(tool).with_context(|| format!("there is no tool named {:?}", excerpt(tool)))?;
        let Value::Object(arguments) = arguments else { bail!("the arguments of {} must be an object", tool.name) };
        let (at, athlete) = (Instant::now(), self.athlete(athlete).await?);
        let directory = self.shared.fresh_directory(REFRESH_LIMIT).await?;
        let caller =
            Caller { athlete, scopes: Scopes::all_but_erase(), token: TokenId(CLIENT.into()), client: CLIENT.into() };
        let arrival = Arrival::capture(&self.shared, &directory, &caller, at);
        let outcome = tool.call(Call::new(self.shared.clone(), directory, caller, arrival), arguments).await;
        outcome.map_err(|failure| anyhow!(failure.text).context(format!("{} was refused", tool.name)))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Settings;

    #[tokio::test]
    async fn a_tool_runs_as_the_named_athlete_and_an_error_names_its_cause() {
        let folder = tempfile::tempdir().unwrap();
        let relay = Relay::open(folder.path(), Settings::default()).await.unwrap();
        let [ann, bob, nobody] = ["ann", "bob", "nobody"].map(|name| name.parse().unwrap());
        relay.ensure_athlete(&ann).await.unwrap();
        relay.ensure_athlete(&bob).await.unwrap();
        let workout = json!({"workout_id": "own", "name": "Own", "sport": "running",
            "steps": [{"name": "Steady", "duration_secs": 600, "speed_kmh": 9.0}]});
        relay.call_tool(&ann, "create_workout", workout).await.unwrap();
        let own = json!({"workout_id": "own"});
        relay.call_tool(&ann, "get_workout", own.clone()).await.unwrap();
        for (athlete, tool, arguments, cause) in [
            (&bob, "get_workout", own.clone(), "get_workout was refused"),
            (&nobody, "get_workout", own.clone(), "no athlete named nobody"),
            (&ann, "get_lucky", own, "no tool named"),
            (&ann, "get_workout", json!([]), "must be an object"),
        ] {
            let error = relay.call_tool(athlete, tool, arguments).await.unwrap_err();
            assert!(error.to_string().contains(cause), "{error:#}");
        }
    }
}
