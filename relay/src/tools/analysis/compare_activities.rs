//! `compare_activities`, from stored figures alone.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::ActivityType;
use spotter_model::{ActivityId, Bpm, Celsius, Kph, Watts, words};
use spotter_science::Digest;
use spotter_science::comparison::{Leg, SAME_EFFICIENCY_PCT, SetChange, Side, legs};
use spotter_science::stretch::change_pct;
use spotter_science::training::Assessment;

use super::parts::{ChangeView, MOST_ROWS, Rate, SetView, progress_in_words, set_in_words};
use crate::logbook::Activity;
use crate::tools::views::activity::{Summary, Viewer};
use crate::tools::views::{fitted, pace, round};
use crate::tools::{Call, Outcome, given};

/// Beyond these, two efficiencies differ for other reasons than fitness.
const LIKE_HEART_RATE: Bpm = Bpm(10.0);
const LIKE_DURATION: f64 = 1.5;
const LIKE_TEMPERATURE: Celsius = Celsius(8.0);

/// Compares an activity with another of its sport: differences, a verdict on efficiency, like reps, and km by km.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompareActivities {
    /// From list_activities, or latest.
    activity_id: String,
    /// What it is measured against.
    other_id: String,
}

words! {
    enum Verdict {
        MoreEfficient = "more_efficient",
        Same = "same",
        LessEfficient = "less_efficient",
        Unclear = "unclear",
        NotApplicable = "not_applicable",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Compared {
    /// Of the activity against the other.
    verdict: Verdict,
    reason: String,
    activity: Shown,
    other: Shown,
    /// The activity's figure less the other's. Null when the analysis does not apply.
    differences: Option<Differences>,
    /// Null unless both have like reps.
    main_sets: Option<ChangeView>,
    /// The whole kilometres that both covered.
    splits: Vec<LegView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Shown {
    #[serde(flatten)]
    summary: Summary,
    /// Weighted watts, or grade-adjusted metres a minute, for each bpm.
    efficiency_factor: Option<f64>,
    decoupling_pct: Option<f64>,
    main_set: Option<SetView>,
}

/// Each is left out unless both have the figure.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Differences {
    duration_sec: Option<f64>,
    distance_meters: Option<f64>,
    elevation_gain_meters: Option<f64>,
    avg_pace_sec_per_km: Option<f64>,
    grade_adjusted_pace_sec_per_km: Option<f64>,
    avg_speed_kmh: Option<f64>,
    avg_power_watts: Option<f64>,
    weighted_watts: Option<f64>,
    avg_heart_rate: Option<f64>,
    avg_cadence: Option<f64>,
    load: Option<f64>,
    /// As a share of the other's.
    efficiency_pct: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LegView {
    /// Where it ends.
    km: usize,
    activity: SideView,
    other: SideView,
    /// On the timer, by then. Negative is ahead of the other.
    gap_sec: i64,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SideView {
    #[serde(flatten)]
    rate: Rate,
    avg_heart_rate: Option<Bpm>,
    avg_power_watts: Option<Watts>,
    elevation_gain_meters: Option<f64>,
}

struct One<'a> {
    id: &'a ActivityId,
    activity: &'a Activity,
    assessed: Option<Assessment>,
}

pub async fn compare_activities(call: Call, asked: CompareActivities) -> Outcome<Compared> {
    let logbook = call.logbook().await?;
    let ours = given::activity(&logbook, "activityId", &asked.activity_id)?;
    let theirs = given::activity(&logbook, "otherId", &asked.other_id)?;
    let training = logbook.training().await;
    let now = logbook.situation(&training);
    let [one, other] = [ours, theirs].map(|(id, activity)| One { id, activity, assessed: now.assess(id) });
    let (sport, viewer) = (one.activity.kind(), Viewer::of(&logbook).await);
    let is_comparable = sport == other.activity.kind() && one.id != other.id;
    let mut both = vec![];
    if is_comparable {
        let ours = call.relay.activity_detail(call.athlete(), one.id).await?;
        let theirs = call.relay.activity_detail(call.athlete(), other.id).await?;
        both = legs(&ours.splits, &theirs.splits, MOST_ROWS);
    }
    let sets = one.digest().main_set.zip(other.digest().main_set).filter(|_| is_comparable);
    let change = sets.and_then(|(ours, theirs)| SetChange::of(&theirs, &ours));
    let (verdict, mut reason) = judge(one.activity, other.activity);
    if let Some(((ours, theirs), change)) = sets.zip(change) {
        let progress = progress_in_words(ours.measure, &change);
        reason += &format!(" {} against {} was {progress}.", set_in_words(&ours), set_in_words(&theirs));
    }
    let grouped = both.first().map(|leg| leg.kilometres).filter(|km| *km > 1);
    Ok(fitted(|room| {
        let shown = |it: &One| Shown {
            summary: viewer.summary(it.id, it.activity, it.assessed.as_ref(), room),
            efficiency_factor: it.digest().efficiency,
            decoupling_pct: it.digest().decoupling_pct,
            main_set: it.digest().main_set.as_ref().map(SetView::from),
        };
        Compared {
            verdict,
            reason: reason.clone(),
            activity: shown(&one),
            other: shown(&other),
            differences: is_comparable.then(|| Differences::new(&one, &other)),
            main_sets: change.map(ChangeView::from),
            splits: both.iter().scan(0, |gap_s, leg| Some(LegView::new(sport, leg, gap_s))).collect(),
            hint: grouped
                .map(|km| format!("Splits are grouped by {km} km; get_activity has each one."))
                .or(room.hint()),
        }
    }))
}

fn judge(one: &Activity, other: &Activity) -> (Verdict, String) {
    if std::ptr::eq(one, other) {
        return (Verdict::NotApplicable, "This analysis does not apply: both ids name the same activity.".into());
    }
    if one.kind() != other.kind() {
        let (ours, theirs) = (one.kind(), other.kind());
        return (
            Verdict::NotApplicable,
            format!("This analysis does not apply: one is {ours} and the other {theirs}."),
        );
    }
    let Some(change) = change_pct(other.digest.efficiency, one.digest.efficiency) else {
        let (which, lacking) =
            if one.digest.efficiency.is_none() { ("the activity", one) } else { ("the other", other) };
        return (Verdict::Unclear, format!("Efficiency cannot be compared: {which} has {}.", lack(lacking)));
    };
    let output = if one.kind() == ActivityType::Cycle { "power" } else { "grade-adjusted speed" };
    let found = format!(
        "It gave {:.1} % {} {output} for each heartbeat",
        change.abs(),
        if change < 0.0 { "less" } else { "more" }
    );
    if let Some(why) = unlikeness(one, other) {
        return (Verdict::Unclear, format!("{found}, but {why}, so that says little of fitness."));
    }
    let (verdict, advice) = match change {
        _ if change > SAME_EFFICIENCY_PCT => (Verdict::MoreEfficient, "That points to more fitness, or fresher legs"),
        _ if change < -SAME_EFFICIENCY_PCT => {
            (Verdict::LessEfficient, "Tiredness, heat or illness does that in a day; less fitness shows over weeks")
        }
        _ => (Verdict::Same, "That is within the change from one day to the next"),
    };
    (verdict, format!("{found}. {advice}."))
}

fn lack(activity: &Activity) -> &'static str {
    let digest = &activity.digest;
    match activity.kind() {
        _ if digest.figures.mean_heart_rate.is_none() => "no heart rate",
        ActivityType::Cycle if digest.weighted_power.is_none() => "no power",
        ActivityType::Cycle => "an erratic heart rate",
        kind if !kind.is_on_foot() => "no measure of output in its sport",
        _ if !digest.speed_is_trusted => "no speed from satellites or a belt",
        _ => "an erratic heart rate",
    }
}

fn unlikeness(one: &Activity, other: &Activity) -> Option<&'static str> {
    let [ours, theirs] = [one, other].map(|it| it.digest.figures);
    let temperature = |it: &Activity| Some(it.told(|about| about.weather)?.temperature_c);
    let reasons = [
        (one.digest.reps > 0 || other.digest.reps > 0, "that takes in the recoveries of an interval session"),
        (
            ours.mean_heart_rate.zip(theirs.mean_heart_rate).is_some_and(|(a, b)| (a - b).abs() > LIKE_HEART_RATE),
            "their heart rates are over 10 bpm apart",
        ),
        (
            f64::from(ours.timer_s.max(theirs.timer_s)) > LIKE_DURATION * f64::from(ours.timer_s.min(theirs.timer_s)),
            "one lasted over half as long again as the other",
        ),
        (
            temperature(one).zip(temperature(other)).is_some_and(|(a, b)| (a - b).abs() > LIKE_TEMPERATURE),
            "one day was over 8 °C warmer",
        ),
    ];
    reasons.into_iter().find(|(holds, _)| *holds).map(|(_, why)| why)
}

impl One<'_> {
    fn digest(&self) -> &Digest {
        &self.activity.digest
    }
}

impl Differences {
    fn new(one: &One, other: &One) -> Self {
        let less =
            |figure: fn(&Digest) -> Option<f64>| Some(round::<1>(figure(one.digest())? - figure(other.digest())?));
        let load = |it: &One| Some(it.assessed.as_ref()?.load?.value);
        let is_ride = one.activity.kind() == ActivityType::Cycle;
        Self {
            duration_sec: less(|it| Some(f64::from(it.figures.timer_s)).filter(|seconds| *seconds > 0.0)),
            distance_meters: less(|it| it.figures.distance.map(round::<0>)),
            elevation_gain_meters: less(|it| it.figures.ascent.map(round::<0>)),
            avg_pace_sec_per_km: less(|it| pace(it.figures.speed()?)).filter(|_| !is_ride),
            grade_adjusted_pace_sec_per_km: less(|it| pace(it.flat_speed?)),
            avg_speed_kmh: less(|it| Some(it.figures.speed()?.0)).filter(|_| is_ride),
            avg_power_watts: less(|it| Some(it.figures.mean_power?.0)),
            weighted_watts: less(|it| Some(it.weighted_power?.0)),
            avg_heart_rate: less(|it| Some(it.figures.mean_heart_rate?.0)),
            avg_cadence: less(|it| it.figures.mean_cadence),
            load: load(one).zip(load(other)).map(|(ours, theirs)| round::<1>(ours - theirs)),
            efficiency_pct: change_pct(other.digest().efficiency, one.digest().efficiency).map(round::<1>),
        }
    }
}

impl LegView {
    /// Adds to `gap_s` what this leg gained or lost.
    fn new(sport: ActivityType, leg: &Leg, gap_s: &mut i64) -> Self {
        *gap_s += i64::from(leg.sides[0].seconds) - i64::from(leg.sides[1].seconds);
        let [activity, other] = leg.sides.map(|side: Side| SideView {
            rate: Rate::new(
                sport,
                (side.seconds > 0).then(|| Kph(3600.0 * leg.kilometres as f64 / f64::from(side.seconds))),
            ),
            avg_heart_rate: side.heart_rate,
            avg_power_watts: side.power,
            elevation_gain_meters: side.ascent.map(round::<0>),
        });
        Self { km: leg.to_km, activity, other, gap_sec: *gap_s }
    }
}
