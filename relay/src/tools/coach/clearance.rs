//! `propose_clearance`.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use spotter_coach::clearance::Clearance;
use spotter_coach::injury::Status;
use spotter_coach::{InjuryId, Limit};
use spotter_model::activity::ActivityType;
use spotter_model::text::excerpt;

use crate::logbook::{Change, Records};
use crate::tools::views::proposal::ProposalView;
use crate::tools::{Call, Failure, Outcome, same_name};

/// Proposes to lift what an injury restricts, or to loosen a limit of the methodology. Only the athlete can approve
/// it, outside the chat: pass `next` on to them.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposeClearance {
    /// Its id or site, from list_injuries.
    injury: Option<String>,
    /// The sports to allow again. By default all, and the injury is resolved.
    sports: Option<Vec<ActivityType>>,
    /// RECOVERING keeps it on the list while it restricts a sport, or else for 30 days.
    status: Option<Status>,
    /// A name from get_profile's methodology.
    limit: Option<String>,
    value: Option<f64>,
    /// The evidence, such as days without pain or a clinician's word.
    reason: String,
}

pub async fn propose_clearance(call: Call, asked: ProposeClearance) -> Outcome<ProposalView> {
    let draft = call.draft().await?;
    let clearance = match (&asked.injury, &asked.limit) {
        (Some(injury), None) => of_injury(&draft, injury, asked.sports.as_deref(), asked.status)?,
        (None, Some(limit)) => of_limit(&draft, limit, asked.value)?,
        _ => return Err(Failure::invalid("injury", "give either injury, or limit and value")),
    };
    super::submit(&call, draft, Change::Clearance(clearance), Some(&asked.reason)).await
}

fn of_injury(
    records: &Records,
    site: &str,
    sports: Option<&[ActivityType]>,
    status: Option<Status>,
) -> Outcome<Clearance> {
    let open = || records.injuries.iter().filter(|(_, injury)| injury.status != Status::Resolved);
    let Some((id, before)) = open().find(|(id, _)| site.parse::<InjuryId>().as_ref() == Ok(id)) else {
        let ids: Vec<String> = open().map(|(id, _)| id.to_string()).take(10).collect();
        let message =
            format!("injury: none at {:?} is unresolved; those that are: [{}]", excerpt(site), ids.join(", "));
        return Err(Failure::new("unknown_injury", message));
    };
    let stays = |sport: &&ActivityType| sports.is_some_and(|lifted| !lifted.contains(sport));
    let restricted: BTreeSet<ActivityType> = before.restricted.iter().filter(stays).copied().collect();
    let status = status.unwrap_or(if sports.is_none() { Status::Resolved } else { Status::Recovering });
    if status == Status::Resolved && !restricted.is_empty() {
        return Err(Failure::invalid(
            "status",
            "a resolved injury restricts nothing; leave out sports, or use RECOVERING",
        ));
    }
    if status == before.status && restricted == before.restricted {
        return Err(Failure::new("no_change", format!("{id} is already {status}, and restricts none of those sports")));
    }
    Ok(Clearance::Injury { id: id.clone(), before: Box::new(before.clone()), status, restricted })
}

fn of_limit(records: &Records, name: &str, value: Option<f64>) -> Outcome<Clearance> {
    let unknown =
        || Failure::invalid("limit", format!("there is no {:?}; get_profile's methodology names them", excerpt(name)));
    let limit = *Limit::ALL.iter().find(|limit| same_name(limit.as_str(), name.trim())).ok_or_else(unknown)?;
    let value = value.ok_or_else(|| Failure::invalid("value", "is required with limit"))?;
    let mut methodology = records.profile.methodology.clone();
    let before = methodology.get(limit);
    if methodology.tighten(limit, value).is_ok() {
        return Err(Failure::new(
            "no_change",
            format!("{value} does not loosen {limit} from {before}; use update_profile"),
        ));
    }
    methodology.set(limit, value).map_err(|bad| Failure::invalid("value", bad))?;
    Ok(Clearance::Limit { limit, before, value })
}
