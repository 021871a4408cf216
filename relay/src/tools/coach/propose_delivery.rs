//! `propose_delivery`.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use spotter_coach::session::SessionId;
use spotter_provider::Provider;
use spotter_science::calendar::shift;

use crate::delivery::{Request, Scope, TheirPace, choose};
use crate::logbook::{Action, Change};
use crate::relay::Client;
use crate::tools::views::proposal::ProposalView;
use crate::tools::{Call, Failure, Outcome, given};

const MOST_NAMED: usize = 60;
const ASKING_LIMIT: Duration = Duration::from_secs(8);

/// Proposes to put planned sessions on the Garmin or intervals.icu calendar, from where a watch takes them. With no
/// arguments it updates what was delivered after a change of plan or an injury, or else publishes the next 7 days.
/// Nothing is sent until approve_proposal.
#[derive(Deserialize, JsonSchema)]
pub struct ProposeDelivery {
    /// publish by default. abandon gives up a half-done delivery, and removes nothing.
    action: Option<Action>,
    /// By default the one in use.
    calendar: Option<Provider>,
    /// The first date. Alone, it means 7 days.
    from: Option<String>,
    to: Option<String>,
    /// Ids, in place of dates.
    sessions: Option<Vec<SessionId>>,
    reason: Option<String>,
}

pub async fn propose_delivery(call: Call, asked: ProposeDelivery) -> Outcome<ProposalView> {
    let (logbook, calendars) = (call.logbook().await?, call.relay.calendars(call.athlete()).await?);
    let (action, scope) = (asked.action.unwrap_or(Action::Publish), asked.scope(logbook.today())?);
    let (request, training) = (Request { action, calendar: asked.calendar, scope }, logbook.training().await);
    // Asked first, since no draft may wait on a provider.
    let needs_pace = {
        let now = logbook.situation(&training);
        !choose(&logbook, &now, &calendars, &request, &TheirPace::Set)?.needing_their_pace(&logbook, &now).is_empty()
    };
    let pace = if needs_pace { their_pace(&call).await } else { TheirPace::Unknown("the plan has changed".into()) };
    let draft = call.draft().await?;
    let training = draft.before().training().await;
    let order = choose(&draft, &draft.situation(&training), &calendars, &request, &pace)?;
    super::submit(&call, draft, Change::Delivery(Box::new(order)), asked.reason.as_deref()).await
}

async fn their_pace(call: &Call) -> TheirPace {
    let client = match call.relay.provider_client(call.athlete(), Provider::Intervals).await {
        Ok(Client::Intervals(client)) => client,
        other => return TheirPace::Unknown(other.err().map(|why| why.to_string()).unwrap_or_default()),
    };
    match tokio::time::timeout(ASKING_LIMIT, client.threshold_speed()).await {
        Ok(Ok(Some(_))) => TheirPace::Set,
        Ok(Ok(None)) => TheirPace::Unset,
        Ok(Err(failure)) => TheirPace::Unknown(failure.to_string()),
        Err(_) => TheirPace::Unknown("it did not answer in time".into()),
    }
}

impl ProposeDelivery {
    fn scope(&self, today: jiff::civil::Date) -> Outcome<Scope> {
        let date = |field, text: &Option<String>| text.as_deref().map(|text| given::date(field, text)).transpose();
        let (from, to) = match (&self.sessions, date("from", &self.from)?, date("to", &self.to)?) {
            (None, None, None) => return Ok(Scope::Unsaid),
            (None, from, to) => (from.unwrap_or(today), to),
            (Some(ids), None, None) if (1..=MOST_NAMED).contains(&ids.len()) => {
                return Ok(Scope::Sessions(ids.clone()));
            }
            _ => return Err(Failure::invalid("sessions", format!("give 1 to {MOST_NAMED} ids, or else from and to"))),
        };
        match to.unwrap_or(shift(from, 6)) {
            to if to < today => Err(Failure::new("in_the_past", format!("to: {to} is before today, {today}"))),
            to if to < from => Err(Failure::invalid("to", format!("{to} is before from, {from}"))),
            to => Ok(Scope::Days(from.max(today)..=to)),
        }
    }
}
