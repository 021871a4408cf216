//! Who the athlete is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_coach::Limit;
use spotter_model::activity::ActivityType;
use spotter_model::{Bpm, Kg};
use spotter_science::Training;
use spotter_science::calendar::{ALL_DAYS, monday_of};
use spotter_science::training::{Origin, Setting};

use super::standing::{NO_ACTIVITIES, ability_hint, joined};
use crate::logbook::Records;
use crate::tools::views::profile::{Details, LimitView};
use crate::tools::views::thresholds::{InForce, Kind, Stated};
use crate::tools::views::{fitted, provided, round};
use crate::tools::{Call, Outcome};

const THRESHOLDS_SHOWN: usize = 12;

/// Reads who the athlete is: details, time zone and today's date, thresholds and zones, availability, equipment,
/// coaching limits and running totals.
#[derive(Deserialize, JsonSchema)]
pub struct GetProfile {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    #[serde(flatten)]
    details: Details,
    weight_kg: Option<Kg>,
    resting_heart_rate: Option<Bpm>,
    max_heart_rate: Option<Bpm>,
    /// Where those three came from.
    origins: Origins,
    current_vdot: Option<f64>,
    /// The makers and services that activities or wellness have come from.
    connected_sources: Vec<String>,
    stats: Stats,
    thresholds: Thresholds,
    /// As each provider last had them, whether or not they are in use here.
    #[serde(skip_serializing_if = "Option::is_none")]
    provider_settings: Option<Vec<provided::ProviderSettings>>,
    /// Where recent activities or a provider contradict a threshold. The athlete's own is never changed for them.
    warnings: Vec<String>,
    methodology: Vec<LimitView>,
    hint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Origins {
    weight_kg: Option<Origin>,
    resting_heart_rate: Option<Origin>,
    max_heart_rate: Option<Origin>,
}

/// Of runs, except the streak.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Stats {
    total_activities: u32,
    total_distance_meters: f64,
    total_duration_sec: u64,
    /// Since Monday.
    this_week_distance_meters: f64,
    this_month_distance_meters: f64,
    /// A marathon is not also a half.
    total_half_marathons: u32,
    total_marathons: u32,
    /// Days in a row with any exercise, up to today or yesterday.
    current_streak_days: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Thresholds {
    ftp: Option<InForce>,
    pace: Option<InForce>,
    heart_rate: Option<InForce>,
    /// The latest 12 that were given, tested or taken from a provider, newest first.
    history: Vec<Stated>,
}

pub async fn get_profile(call: Call, _: GetProfile) -> Outcome<Profile> {
    let logbook = call.logbook().await?;
    let derived = logbook.derived().await;
    let (training, sources) = (&derived.training, derived.sources().await);
    let (settings, ability) = (training.settings(training.today()), &derived.ability);
    let known = |setting: Setting<Bpm>| Some(setting).filter(|setting| setting.origin != Origin::Default);
    let (weight, resting, max) = (settings.weight, known(settings.resting_hr), known(settings.max_hr));
    let history_hint = match logbook.activities.len() {
        0 => Some(NO_ACTIVITIES.into()),
        _ => ability.as_ref().and_then(|ability| ability_hint(Some(ability))),
    };
    let (adopted, contradicted) = (logbook.provided.adopted, &derived.threshold_warnings);
    let whose = |origin, is_adopted| if origin == Origin::Given && is_adopted { Origin::Provider } else { origin };
    Ok(fitted(|room| Profile {
        details: Details::new(&logbook),
        weight_kg: weight.map(|it| it.value),
        resting_heart_rate: resting.map(|it| it.value),
        max_heart_rate: max.map(|it| it.value),
        origins: Origins {
            weight_kg: weight.map(|it| whose(it.origin, adopted.weight_kg == Some(it.value))),
            resting_heart_rate: resting.map(|it| it.origin),
            max_heart_rate: max.map(|it| whose(it.origin, adopted.max_hr == Some(it.value))),
        },
        current_vdot: ability.as_ref().map(|ability| round::<1>(ability.vdot().0)),
        connected_sources: sources.iter().take(room.rows).map(|name| room.text(name)).collect(),
        stats: Stats::new(training),
        thresholds: Thresholds {
            ftp: InForce::new(Kind::Ftp, &settings),
            pace: InForce::new(Kind::Pace, &settings),
            heart_rate: InForce::new(Kind::HeartRate, &settings),
            history: Stated::latest(&logbook.thresholds, room.rows.min(THRESHOLDS_SHOWN)),
        },
        provider_settings: provided::settings(&logbook),
        warnings: contradicted.iter().map(|it| it.message.clone()).chain(logbook.threshold_offers()).collect(),
        methodology: Limit::ALL.iter().map(|limit| LimitView::new(&logbook.profile.methodology, *limit)).collect(),
        hint: joined([set_up_hint(&logbook), history_hint.clone(), room.hint()]),
    }))
}

fn set_up_hint(records: &Records) -> Option<String> {
    let person = records.profile.person;
    let details = [
        ("timeZone", records.time_zones.current().is_some()),
        ("birthDate", person.born.is_some()),
        ("gender", person.sex.is_some()),
    ];
    let missing: Vec<_> = details.into_iter().filter(|(_, is_known)| !is_known).map(|(name, _)| name).collect();
    (!missing.is_empty()).then(|| format!("Not known yet: {}. Ask, then use update_profile.", missing.join(", ")))
}

impl Stats {
    fn new(training: &Training) -> Self {
        let (today, runs) = (training.today(), |days| training.totals(&days, Some(ActivityType::Run)));
        let ever = runs(ALL_DAYS);
        Self {
            total_activities: ever.activities,
            total_distance_meters: round::<0>(ever.distance),
            total_duration_sec: ever.seconds,
            this_week_distance_meters: round::<0>(runs(monday_of(today)..=today).distance),
            this_month_distance_meters: round::<0>(runs(today.first_of_month()..=today).distance),
            total_half_marathons: ever.half_marathons,
            total_marathons: ever.marathons,
            current_streak_days: training.streak(today),
        }
    }
}
