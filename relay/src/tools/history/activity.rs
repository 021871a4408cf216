//! One activity in full.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::ActivityType;
use spotter_model::gym::Ending;
use spotter_model::{Bpm, Celsius, Kph, Watts, WorkoutId};
use spotter_science::analysis::POWER_SECONDS;
use spotter_science::training::{Assessment, CalorieMethod};
use spotter_science::{Detail, Digest};

use super::assessment::Assessed;
use super::stretches::{Halves, Lap, Split};
use crate::tools::views::activity::{Remarks, Summary, Viewer};
use crate::tools::views::form::Form;
use crate::tools::views::planned::PlannedSession;
use crate::tools::views::{fitted, pace, round};
use crate::tools::{Call, Failure, Outcome, given};

const LAPS_A_PAGE: usize = 50;

/// Reads one activity in full: splits, laps, zones, best efforts, power, strength sets and the athlete's remarks.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetActivity {
    /// From list_activities or get_status, or `latest`.
    activity_id: String,
    /// Laps come 50 to a page.
    #[serde(default = "crate::tools::first_page")]
    #[schemars(range(min = 1))]
    lap_page: u32,
    /// The first split to show; at most 100 come at once.
    #[serde(default = "crate::tools::first_page")]
    #[schemars(range(min = 1))]
    from_km: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InFull {
    #[serde(flatten)]
    summary: Summary,
    /// With pauses.
    elapsed_sec: u32,
    avg_speed_kmh: Option<Kph>,
    work_kj: Option<f64>,
    workout_id: Option<WorkoutId>,
    ended: Option<Ending>,
    /// The session of the plan that it was, or probably was.
    planned_session: Option<PlannedSession>,
    /// The weather's if it is known, and otherwise the device's, which a body warms.
    temperature_c: Option<Celsius>,
    has_interval_structure: bool,
    #[serde(flatten)]
    measured: Measured,
    #[serde(flatten)]
    remarks: Remarks,
    #[serde(flatten)]
    assessed: Assessed,
    running_dynamics: Option<Form>,
    half_split: Option<Halves>,
    /// Each kilometre; the activity's last split is the remainder.
    splits: Vec<Split>,
    /// The `fromKm` that gives the splits after these. Null when none follow.
    next_km: Option<usize>,
    /// Each step of a workout is a lap.
    laps: Vec<Lap>,
    lap_count: usize,
    /// Null when no laps follow these.
    next_lap_page: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Measured {
    calories_method: Option<CalorieMethod>,
    /// The pace that the same effort would give on the flat.
    grade_adjusted_pace_sec_per_km: Option<f64>,
    /// How far heart rate drifted against pace or power, in a steady effort.
    decoupling_pct: Option<f64>,
    power: Option<Power>,
    /// The largest fall in heart rate in the minute after an effort.
    heart_rate_recovery_60_sec: Option<Bpm>,
    /// The device's own, two minutes after the end.
    heart_rate_recovery_120_sec: Option<Bpm>,
    hrv: Option<Hrv>,
}

/// The figures that need FTP or weight are for rides only.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Power {
    weighted_watts: Option<Watts>,
    /// The one in force on the day.
    ftp_watts: Option<Watts>,
    /// Weighted power over FTP.
    intensity_factor: Option<f64>,
    /// Weighted power over mean power.
    variability_index: Option<f64>,
    avg_watts_per_kg: Option<f64>,
    best: Vec<BestPower>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct BestPower {
    duration_sec: u32,
    watts: Watts,
}

/// From the beats during the activity, so not comparable with a night's.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Hrv {
    /// Null when too many beats were rejected.
    rmssd_ms: Option<f64>,
    sdnn_ms: Option<f64>,
    beats: u32,
    rejected_pct: f64,
}

pub async fn get_activity(call: Call, GetActivity { activity_id, lap_page, from_km }: GetActivity) -> Outcome<InFull> {
    let logbook = call.logbook().await?;
    let (id, activity) = given::activity(&logbook, "activityId", &activity_id)?;
    let training = logbook.training().await;
    let now = logbook.situation(&training);
    let assessed = now.assess(id).ok_or_else(Failure::internal)?;
    let detail = call.relay.activity_detail(call.athlete(), id).await?;
    let (digest, viewer) = (&activity.digest, Viewer::of(&logbook).await);
    let (laps_before, km_before) = ((lap_page as usize - 1).saturating_mul(LAPS_A_PAGE), from_km as usize - 1);
    let weather = activity.told(|about| about.weather);
    Ok(fitted(|room| {
        let mut splits = detail.splits.iter().zip(1..).skip(km_before);
        let mut laps = detail.laps.iter().zip(1..).skip(laps_before);
        InFull {
            summary: viewer.summary(id, activity, Some(&assessed), room),
            elapsed_sec: digest.figures.elapsed_s,
            avg_speed_kmh: digest.figures.speed().map(Kph::rounded),
            work_kj: digest.figures.work_kj,
            workout_id: activity.about.workout_id.clone(),
            ended: activity.about.ended,
            planned_session: PlannedSession::of(&now, id, room),
            temperature_c: weather.map(|weather| weather.temperature_c.rounded()).or(detail.temperature),
            has_interval_structure: digest.reps > 0,
            measured: Measured::new(activity.kind(), digest, &detail, &assessed),
            remarks: viewer.remarks(activity, room),
            assessed: (&assessed).into(),
            running_dynamics: Some(digest.figures.dynamics).filter(|it| !it.is_empty()).map(Form::from),
            half_split: detail.halves.as_ref().map(Halves::from),
            splits: splits.by_ref().take(room.rows).map(|(figures, km)| Split::new(km, figures)).collect(),
            next_km: splits.next().map(|(_, km)| km),
            laps: laps.by_ref().take(LAPS_A_PAGE).map(|(lap, number)| Lap::new(number, lap, room)).collect(),
            lap_count: detail.laps.len(),
            next_lap_page: laps.next().map(|_| lap_page + 1),
            hint: room.hint(),
        }
    }))
}

impl Measured {
    fn new(kind: ActivityType, digest: &Digest, detail: &Detail, assessed: &Assessment) -> Self {
        Self {
            calories_method: assessed.calories.map(|(_, method)| method),
            grade_adjusted_pace_sec_per_km: digest.flat_speed.and_then(pace),
            decoupling_pct: digest.decoupling_pct,
            power: digest.figures.mean_power.or(digest.weighted_power).map(|_| Power::new(kind, digest, assessed)),
            heart_rate_recovery_60_sec: detail.hr_recovery_60s,
            heart_rate_recovery_120_sec: detail.hr_recovery_120s,
            hrv: detail.hrv.map(|hrv| Hrv {
                rmssd_ms: hrv.rmssd.map(round::<1>),
                sdnn_ms: hrv.sdnn.map(round::<1>),
                beats: hrv.beats,
                rejected_pct: round::<1>(hrv.rejected_pct),
            }),
        }
    }
}

impl Power {
    fn new(kind: ActivityType, digest: &Digest, assessed: &Assessment) -> Self {
        let riding = Some(assessed.settings).filter(|_| kind == ActivityType::Cycle);
        let (mean, weighted) = (digest.figures.mean_power, digest.weighted_power);
        let ftp = riding.and_then(|settings| Some(settings.ftp?.value));
        let over = |watts: Option<Watts>, base: Option<f64>| Some(round::<2>(watts?.0 / base.filter(|it| *it > 0.0)?));
        let best = POWER_SECONDS.into_iter().zip(digest.power_curve.iter().copied());
        Self {
            weighted_watts: weighted,
            ftp_watts: ftp,
            intensity_factor: over(weighted, ftp.map(f64::from)),
            variability_index: over(weighted, mean.map(f64::from)),
            avg_watts_per_kg: over(mean, riding.and_then(|settings| Some(settings.weight?.value.0))),
            best: best.map(|(duration_sec, watts)| BestPower { duration_sec, watts }).collect(),
        }
    }
}
