use jiff::ToSpan;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::activity::ActivityType;
use spotter_model::{ActivityId, Meters, Watts, words};
use spotter_science::calendar::{Days, shift};
use spotter_science::race::{HALF, MARATHON};
use spotter_science::training::{CriticalPower, Mark, Record};

use super::standing::history_hint;
use crate::logbook::Logbook;
use crate::tools::views::{provided, round};
use crate::tools::{Call, Failure, Outcome, given};

/// The five best runs at each distance, found inside longer runs too, the longest runs, and the cycling power curve.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetPersonalBests {
    record_type: Option<RecordType>,
    #[serde(default = "all_time")]
    period: Period,
    /// YYYY-MM-DD; replaces `period`.
    from: Option<String>,
    /// The last day; today by default.
    to: Option<String>,
}

words! {
    enum RecordType {
        OneK = "DIST_1K",
        FiveK = "DIST_5K",
        TenK = "DIST_10K",
        Half = "DIST_HALF",
        Marathon = "DIST_MARATHON",
        LongestDistance = "LONGEST_DISTANCE",
        LongestDuration = "LONGEST_DURATION",
    }
}

words! {
    enum Period {
        AllTime = "ALL_TIME",
        SixMonths = "RECENT_6M",
        Year = "RECENT_1Y",
    }
}

words! {
    enum Unit {
        Duration = "duration",
        Distance = "distance",
    }
}

fn all_time() -> Period {
    Period::AllTime
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PersonalBests {
    groups: Vec<Group>,
    /// The best mean power on a bike for each duration. Empty when one `recordType` is asked for.
    power_curve: Vec<PowerBest>,
    /// From the 90 days up to `to`. Training efforts give a lower bound.
    critical_power: Option<PowerFit>,
    /// All-time records as a provider counts them. Only with no arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    provider_records: Option<Vec<provided::ProviderRecord>>,
    /// Null for all time.
    from: Option<String>,
    to: String,
    hint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Group {
    record_type: RecordType,
    name: String,
    unit: Unit,
    records: Vec<Best>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Best {
    rank: u32,
    /// Seconds or metres. The time over a distance includes pauses.
    value: f64,
    pace_sec_per_km: Option<f64>,
    activity_id: ActivityId,
    /// The activity's start.
    achieved_at: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PowerBest {
    duration_sec: u32,
    watts: Watts,
    activity_id: ActivityId,
    date: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PowerFit {
    watts: Watts,
    w_prime_joules: f64,
    watts_per_kg: Option<f64>,
    /// Among the donors to GoldenCheetah OpenData; 10 and 99 mean that or beyond.
    percentile: Option<f64>,
}

const SUMMARIES: &str = "Self-reported runs set no best. A run that is a row of a table counts for a distance only if the whole run was about \
    that long, so faster stretches inside them are missing; importing their FIT files finds those.";

pub async fn get_personal_bests(call: Call, arguments: GetPersonalBests) -> Outcome<PersonalBests> {
    let logbook = call.logbook().await?;
    let training = logbook.training().await;
    let days = arguments.days(training.today())?;
    let wanted = RecordType::ALL.iter().filter(|kind| arguments.record_type.is_none_or(|wanted| wanted == **kind));
    let group = |kind: &RecordType| {
        let record = kind.record();
        let marks = training.bests(record, &days).into_iter().zip(1..);
        Group {
            record_type: *kind,
            name: record.label(),
            unit: if record == Record::LongestRun { Unit::Distance } else { Unit::Duration },
            records: marks.map(|(mark, rank)| Best::new(record, rank, mark, &logbook)).collect(),
        }
    };
    let groups: Vec<Group> = wanted.map(group).collect();
    let with_power = arguments.record_type.is_none();
    let power_curve = if with_power { training.power_curve(&days) } else { vec![] };
    let is_empty = power_curve.is_empty() && groups.iter().all(|group| group.records.is_empty());
    let has_summaries =
        training.entries(&days).iter().any(|it| it.is_measured(ActivityType::Run) && !it.digest.has_track);
    let last_day = training.today().min(*days.end());
    Ok(PersonalBests {
        groups,
        power_curve: power_curve.into_iter().map(PowerBest::new).collect(),
        critical_power: with_power.then(|| training.critical_power(last_day)).flatten().map(PowerFit::new),
        provider_records: provided::bests(&logbook).filter(|_| with_power && days == (Date::MIN..=training.today())),
        from: (*days.start() > Date::MIN).then(|| days.start().to_string()),
        to: days.end().to_string(),
        hint: is_empty
            .then(|| format!("No measured activity in these days has such a record. {}", history_hint(&training)))
            .or(has_summaries.then(|| SUMMARIES.into())),
    })
}

impl GetPersonalBests {
    fn days(&self, today: Date) -> Outcome<Days> {
        let to = self.to.as_deref().map_or(Ok(today), |text| given::date("to", text))?;
        let from = match (&self.from, self.period) {
            (Some(text), _) => given::date("from", text)?,
            (None, Period::AllTime) => Date::MIN,
            (None, Period::SixMonths) => shift(to.saturating_sub(6.months()), 1),
            (None, Period::Year) => shift(to.saturating_sub(12.months()), 1),
        };
        if from > to {
            return Err(Failure::invalid("from", format!("must be {to} or earlier")));
        }
        Ok(from..=to)
    }
}

impl RecordType {
    fn record(self) -> Record {
        match self {
            Self::OneK => Record::Fastest(Meters(1000.0)),
            Self::FiveK => Record::Fastest(Meters(5000.0)),
            Self::TenK => Record::Fastest(Meters(10_000.0)),
            Self::Half => Record::Fastest(HALF),
            Self::Marathon => Record::Fastest(MARATHON),
            Self::LongestDistance => Record::LongestRun,
            Self::LongestDuration => Record::LongestRunTime,
        }
    }
}

impl Best {
    fn new(record: Record, rank: u32, Mark { value, entry }: Mark, logbook: &Logbook) -> Self {
        let pace = match record {
            Record::Fastest(distance) => Some(1000.0 * value / distance.0),
            _ => entry.digest.figures.speed().and_then(|speed| speed.pace()),
        };
        let placed = logbook.activities.get(&entry.id).map(|activity| logbook.calendar().place(activity.start));
        Self {
            rank,
            value: value.round(),
            pace_sec_per_km: pace.map(round::<1>),
            activity_id: entry.id.clone(),
            achieved_at: placed.map_or_else(|| entry.start.to_string(), |placed| placed.to_string()),
        }
    }
}

impl PowerBest {
    fn new((duration_sec, Mark { value, entry }): (u32, Mark)) -> Self {
        Self {
            duration_sec,
            watts: Watts(value).rounded(),
            activity_id: entry.id.clone(),
            date: entry.date.to_string(),
        }
    }
}

impl PowerFit {
    fn new(fit: CriticalPower) -> Self {
        Self {
            watts: fit.power.rounded(),
            w_prime_joules: fit.reserve_j.round(),
            watts_per_kg: fit.watts_per_kg.map(round::<2>),
            percentile: fit.percentile.map(f64::round),
        }
    }
}
