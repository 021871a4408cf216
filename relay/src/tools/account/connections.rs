//! `get_connections` and `sync_data`.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_provider::Provider;
use spotter_provider::history::{Days, MAX_DAYS};
use spotter_science::calendar::shift;

use crate::connections::{Connection, HOW_TO_CONNECT, MOST_YEARS, PROVIDERS_PAGE, Tally, earliest_day};
use crate::sync::{Health, Standing};
use crate::tools::{Call, Failure, Outcome, given};

/// From the request's arrival. After this the sync goes on in the background.
const PATIENCE: Duration = Duration::from_secs(20);
const LOOK_PERIOD: Duration = Duration::from_millis(50);
const BUG_REPORT: &str = "No live account has been tried with this version. To report a fault, send this answer, and \
    say what the provider's own site shows. It holds no credential, but names the account.";

/// How Garmin Connect and intervals.icu stand: what each grant allows, the last sync, quota, queued work, problems and
/// what to do. The athlete connects on the web page; never ask for a key or password.
#[derive(Deserialize, JsonSchema)]
pub struct GetConnections {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Connections {
    connections: Vec<Standing>,
    /// Those that this relay offers.
    not_connected: Vec<Provider>,
    /// Where the athlete connects and disconnects.
    connect_url: String,
    /// Null if a sync starts only with sync_data.
    sync_every_sec: Option<u64>,
    /// A provider's thresholds that wait for the athlete.
    threshold_offers: Vec<String>,
    relay_version: &'static str,
    hint: String,
}

/// Pulls recent activities, wellness, thresholds, gear and lifts from the connected providers now, and sends waiting
/// edits. It also runs by itself, and reads all of the past by itself. Give dates to fill a gap.
#[derive(Deserialize, JsonSchema)]
pub struct SyncData {
    /// YYYY-MM-DD; 28 days before `to` by default.
    from: Option<String>,
    /// Today by default.
    to: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Synced {
    providers: Vec<ProviderSynced>,
    threshold_offers: Vec<String>,
    hint: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct ProviderSynced {
    /// During this call.
    brought: Tally,
    #[serde(flatten)]
    standing: Standing,
}

pub async fn get_connections(call: Call, _: GetConnections) -> Outcome<Connections> {
    let (relay, logbook, connected) =
        (&call.relay, call.logbook().await?, call.relay.connections(call.athlete()).await?);
    let is_open =
        |it: &Provider| relay.check_switched_on(*it).is_ok() && connected.iter().all(|to| to.provider() != *it);
    Ok(Connections {
        connections: connected.iter().map(|it| Standing::new(relay, it, &logbook)).collect(),
        not_connected: Provider::ALL.iter().copied().filter(is_open).collect(),
        connect_url: format!("{}{PROVIDERS_PAGE}", call.base_url()),
        sync_every_sec: relay.settings.providers.sync_period.map(|period| period.as_secs()),
        threshold_offers: logbook.threshold_offers(),
        relay_version: env!("CARGO_PKG_VERSION"),
        hint: if connected.is_empty() { format!("{HOW_TO_CONNECT}.") } else { BUG_REPORT.into() },
    })
}

pub async fn sync_data(call: Call, asked: SyncData) -> Outcome<Synced> {
    let (relay, days) = (&call.relay, asked.days(call.logbook().await?.today())?);
    let (before, mut tickets) = (relay.connections(call.athlete()).await?, vec![]);
    if before.is_empty() {
        return Err(Failure::new("not_connected", format!("no provider is connected. {HOW_TO_CONNECT}")));
    }
    for Connection { row, .. } in before.iter().filter(|it| relay.client_of(it).is_ok()) {
        let ticket = relay.change_connection(&row.key, |it| it.progress.ask(days.clone(), Timestamp::now())).await?;
        let busy = || Failure::new("sync_busy", "from: many ranges are waiting already; see get_connections");
        tickets.extend(ticket.map(|ticket| ticket.ok_or_else(busy)).transpose()?.map(|ticket| (&row.key, ticket)));
        relay.syncing.wake();
    }
    let is_busy = |it: &Connection| {
        tickets.iter().any(|(key, ticket)| **key == it.row.key && !it.state.progress.has_caught_up(*ticket))
    };
    let mut now = relay.connections(call.athlete()).await?;
    while now.iter().any(is_busy) && call.arrival.at.elapsed() < PATIENCE {
        tokio::time::sleep(LOOK_PERIOD).await;
        now = relay.connections(call.athlete()).await?;
    }
    let logbook = call.logbook().await?;
    let synced = |it: &Connection| {
        let earlier = before.iter().find(|old| old.row.key == it.row.key).map(|old| old.state.progress.tally);
        let brought = it.state.progress.tally.since(earlier.unwrap_or_default());
        ProviderSynced { brought, standing: Standing::new(relay, it, &logbook) }
    };
    let providers: Vec<_> = now.iter().map(synced).collect();
    let is_going_on = now.iter().any(is_busy) || providers.iter().any(|it| it.standing.state == Health::Syncing);
    Ok(Synced {
        hint: is_going_on.then_some("It goes on in the background; get_connections shows how far it has come."),
        threshold_offers: logbook.threshold_offers(),
        providers,
    })
}

impl SyncData {
    fn days(&self, today: Date) -> Outcome<Option<Days>> {
        if self.from.is_none() && self.to.is_none() {
            return Ok(None);
        }
        let to = given::past_date("to", self.to.as_deref(), today)?;
        match self.from.as_deref().map_or(Ok(shift(to, 1 - MAX_DAYS)), |text| given::date("from", text))? {
            from if from > to => Err(Failure::invalid("from", format!("must not be after {to}"))),
            from if from < earliest_day(today) => {
                Err(Failure::invalid("from", format!("must be within the last {MOST_YEARS} years")))
            }
            from => Ok(Some(from..=to)),
        }
    }
}
