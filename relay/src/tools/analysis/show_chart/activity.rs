//! The views of single activities: `activity`, `compare`, `map` and `zones`.

use schemars::JsonSchema;
use serde::Serialize;
use spotter_model::ActivityId;
use spotter_model::activity::{ActivityType, Session};
use spotter_science::Series;
use spotter_science::training::Origin;

use super::View;
use crate::logbook::{Activity, Logbook};
use crate::tools::analysis::recording;
use crate::tools::analysis::streams::{NO_RECORDING, Reading, Recorded, Thinned};
use crate::tools::history::{TimeInZone, times_in_zones};
use crate::tools::views::activity::{Summary, Viewer};
use crate::tools::views::fitted_within;
use crate::tools::views::thresholds::{whole, whole_pace};
use crate::tools::{Call, Failure, Outcome, given};

const SUMMARY_BYTES: usize = 2500;
/// More laps than this are too narrow to tell apart.
const MOST_LAPS: usize = 60;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Charted {
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    thinned: Thinned,
    /// On the clock of `timeSec`. Empty with over 60 laps.
    lap_starts_sec: Vec<usize>,
}

/// Each list is empty without a track of that reading, or without its threshold.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ZoneChart {
    activity: Summary,
    heart_rate: Vec<TimeInZone>,
    pace: Vec<TimeInZone>,
    power: Vec<TimeInZone>,
    /// Of the threshold behind the heart-rate zones.
    heart_rate_origin: Origin,
}

impl Charted {
    pub(super) async fn of(call: &Call, logbook: &Logbook, view: View, field: &str, id: &str) -> Outcome<Self> {
        use Reading::{Altitude, Cadence, Distance, Grade, HeartRate, Latitude, Longitude, Power, Speed};
        let (id, activity) = given::activity(logbook, field, id)?;
        let summary = summary(logbook, id, activity).await;
        let target = if activity.kind() == ActivityType::Cycle { Reading::TargetPower } else { Reading::TargetSpeed };
        recording::read(call, logbook, field, activity, move |session| {
            let recorded = Recorded::of(&session);
            let terrain = if recorded.route.altitude.is_empty() { Grade } else { Altitude };
            let (readings, points, bytes): (&[Reading], _, _) = match view {
                View::Map if recorded.route.latitude.is_empty() => (&[], 2, SUMMARY_BYTES),
                View::Map => (&[Latitude, Longitude, Distance, Speed, HeartRate, Altitude], 450, 22_000),
                View::Compare => (&[Distance, Speed, HeartRate, Power, Cadence], 160, 8_000),
                _ => (&[Distance, Speed, HeartRate, Power, Cadence, terrain, target], 240, 12_000),
            };
            let thinned = recorded.fitted(readings, points, bytes);
            Self { summary, thinned, lap_starts_sec: lap_starts(&session, &recorded.series) }
        })
        .await
    }

    pub(super) fn lack(&self, view: View) -> Option<String> {
        let why = if view == View::Map { "No GPS track was recorded for this activity." } else { NO_RECORDING };
        self.thinned.is_empty().then(|| why.into())
    }
}

impl ZoneChart {
    pub async fn of(logbook: &Logbook, id: &str) -> Outcome<Self> {
        let (id, activity) = given::activity(logbook, "activityId", id)?;
        let assessed = logbook.training().await.assess(id).ok_or_else(Failure::internal)?;
        Ok(Self {
            activity: summary(logbook, id, activity).await,
            heart_rate: times_in_zones(&assessed.zones.heart_rate, whole),
            pace: times_in_zones(&assessed.zones.pace, whole_pace),
            power: times_in_zones(&assessed.zones.power, whole),
            heart_rate_origin: assessed.settings.threshold_hr.origin,
        })
    }

    pub fn lack(&self) -> Option<String> {
        let why = "Zones need a recording of heart rate, or of pace or power with a threshold. This activity has none.";
        [&self.heart_rate, &self.pace, &self.power].iter().all(|zones| zones.is_empty()).then(|| why.into())
    }
}

async fn summary(logbook: &Logbook, id: &ActivityId, activity: &Activity) -> Summary {
    let training = logbook.training().await;
    let (assessed, viewer) = (logbook.situation(&training).assess(id), Viewer::of(logbook).await);
    fitted_within(SUMMARY_BYTES, |room| viewer.summary(id, activity, assessed.as_ref(), room))
}

fn lap_starts(session: &Session, series: &Series) -> Vec<usize> {
    let laps = Some(&session.track.laps).filter(|laps| laps.len() <= MOST_LAPS);
    laps.into_iter().flatten().map(|lap| series.second_at(lap.start_s)).collect()
}
