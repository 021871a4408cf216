//! A goal time: how it stands against the prediction, and its splits.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Serialize;
use spotter_model::{Meters, words};
use spotter_science::race::splits::{NEGATIVE_SPLIT, Split, usual_spacing};
use spotter_science::race::{clock, distance_label};
use spotter_science::training::{Ability, Prediction};

use crate::tools::views::round;
use crate::tools::{Failure, Outcome};

/// From faster than any record at 400 m to a slow walk.
const PACE_S: RangeInclusive<f64> = 100.0..=1800.0;
const MOST_SPLITS: f64 = 125.0;
/// A goal this much faster than the prediction is as good as it.
const SAME_SHARE: f64 = 0.01;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Goal {
    verdict: Verdict,
    reason: String,
    distance_meters: Meters,
    goal_time_sec: u32,
    pace_sec_per_km: f64,
    predicted_time_sec: Option<f64>,
    /// The goal less the prediction, so negative is faster.
    gap_sec: Option<f64>,
    gap_pct: Option<f64>,
    /// Those of the negative split.
    first_half_pace_sec_per_km: f64,
    second_half_pace_sec_per_km: f64,
    halfway: SplitView,
    /// For a flat course. The last is the finish.
    splits: Vec<SplitView>,
}

words! {
    enum Verdict {
        Comfortable = "comfortable",
        Realistic = "realistic",
        Ambitious = "ambitious",
        Unlikely = "unlikely",
        TooLittleData = "too_little_data",
    }
}

/// Times from the start.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SplitView {
    distance_meters: f64,
    even_sec: f64,
    negative_split_sec: f64,
}

impl Goal {
    pub fn new(ability: Option<&Ability>, distance: Meters, goal_s: u32, every: Option<Meters>) -> Outcome<Self> {
        let (seconds, every) = (f64::from(goal_s), every.unwrap_or(usual_spacing(distance)));
        let (pace, label) = (1000.0 * seconds / distance.0, distance_label(distance));
        if !PACE_S.contains(&pace) {
            let problem =
                format!("{label} in {} is {} a kilometre; give the whole time in seconds", clock(seconds), clock(pace));
            return Err(Failure::invalid("goalTimeSec", problem));
        }
        if distance / every > MOST_SPLITS {
            let least = (distance.0 / MOST_SPLITS).ceil();
            return Err(Failure::invalid("splitMeters", format!("must be at least {least} for this distance")));
        }
        let predicted = ability.map(|ability| ability.predict(distance));
        let (verdict, standing) = match ability.zip(predicted) {
            None => (Verdict::TooLittleData, "There is no prediction to hold it against.".into()),
            Some((old, _)) if old.is_stale() => {
                (Verdict::TooLittleData, format!("The prediction is of {}, and too old to judge it by.", old.as_of))
            }
            Some((_, predicted)) => judge(seconds, predicted, distance),
        };
        Ok(Self {
            verdict,
            reason: format!("{label} in {} is {} a kilometre. {standing}", clock(seconds), clock(pace)),
            distance_meters: distance,
            goal_time_sec: goal_s,
            pace_sec_per_km: round::<1>(pace),
            predicted_time_sec: predicted.map(|it| it.seconds.round()),
            gap_sec: predicted.map(|it| seconds - it.seconds.round()),
            gap_pct: predicted.map(|it| round::<1>(100.0 * (seconds / it.seconds - 1.0))),
            first_half_pace_sec_per_km: round::<1>(pace * (1.0 + NEGATIVE_SPLIT)),
            second_half_pace_sec_per_km: round::<1>(pace * (1.0 - NEGATIVE_SPLIT)),
            halfway: SplitView::new(Split::at(distance * 0.5, distance, seconds)),
            splits: Split::table(distance, seconds, every).map(SplitView::new).collect(),
        })
    }
}

fn judge(goal_s: f64, predicted: Prediction, distance: Meters) -> (Verdict, String) {
    let Prediction { seconds, low_s, high_s, .. } = predicted;
    let safe_start = format!("Start at {} a kilometre", clock(1000.0 * seconds / distance.0));
    let (verdict, standing, advice) = match goal_s {
        _ if goal_s > high_s => {
            (Verdict::Comfortable, "slower than the whole range of", "There is room to aim higher".into())
        }
        _ if goal_s >= seconds * (1.0 - SAME_SHARE) => {
            (Verdict::Realistic, "in line with", "Start no faster than the splits".into())
        }
        _ if goal_s >= low_s => (
            Verdict::Ambitious,
            "at the fast end of",
            "It needs a good day: take the negative split, and decide at halfway".into(),
        ),
        _ => (
            Verdict::Unlikely,
            "faster than the whole range of",
            format!(
                "{safe_start} instead, and speed up late. These splits are the goal's; goalTimeSec {seconds:.0} gives those"
            ),
        ),
    };
    let [predicted, low, high] = [seconds, low_s, high_s].map(clock);
    (verdict, format!("That is {standing} the prediction, {predicted} ({low} to {high}). {advice}."))
}

impl SplitView {
    fn new(split: Split) -> Self {
        Self {
            distance_meters: round::<1>(split.distance),
            even_sec: split.even_s.round(),
            negative_split_sec: split.negative_s.round(),
        }
    }
}
