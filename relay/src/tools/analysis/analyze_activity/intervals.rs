//! The kind `intervals`.

mod earlier;

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_coach::Limit;
use spotter_model::activity::ActivityType;
use spotter_model::{Bpm, words};
use spotter_science::intervals::{FoundBy, Intervals, Rep};
use spotter_science::stops::{Stops, Tally};
use spotter_science::stretch::{Measure, Stretch, Trend};

pub(super) use self::earlier::Earlier;
use self::earlier::LikeWorkout;
use super::Subject;
use super::execution::{self, WorkSteps};
use crate::tools::analysis::judged::{Finding, Judged};
use crate::tools::analysis::parts::{Part, SetView, change_in_words, hint, set_in_words, thinned};
use crate::tools::views::round;

const MOST_SETS: usize = 5;
const MOST_SPRINTS: usize = 5;

pub type Answer = Judged<Verdict, Found>;

words! {
    pub enum Verdict {
        Held = "held",
        Faded = "faded",
        FinishedHarder = "finished_harder",
        Uneven = "uneven",
        NoIntervals = "no_intervals",
        Unclear = "unclear",
        NotApplicable = "not_applicable",
    }
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    found_by: Option<FoundBy>,
    /// What the verdict goes by.
    measure: Option<Measure>,
    rep_count: usize,
    /// Over all sets. Positive is slower or weaker at the end.
    fade_pct: Option<f64>,
    /// Null unless the recording holds the workout's targets.
    work_steps: Option<WorkSteps>,
    /// At most five.
    sets: Vec<SetView>,
    reps: Vec<RepView>,
    /// Bursts of power outside the reps and far above them, at most five.
    sprints: Vec<Part>,
    stops: StopsView,
    /// The last two, and those nearest to 1, 2, 3 and 6 months before. Latest first.
    like_workouts: Vec<LikeWorkout>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RepView {
    rep: usize,
    #[serde(flatten)]
    part: Part,
    pct_of_threshold: Option<f64>,
    /// Until the next rep, with pauses.
    recovery_sec: Option<u32>,
    /// In that recovery.
    heart_rate_fall: Option<Bpm>,
}

#[derive(Default, Serialize, JsonSchema)]
struct StopsView {
    /// Outdoors and under a minute, with no rep just before.
    traffic: TallyView,
    recovery: TallyView,
    other: TallyView,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TallyView {
    count: u32,
    duration_sec: u32,
}

pub(super) fn of(subject: &Subject, earlier: &Earlier) -> Answer {
    Judged::or(Verdict::NotApplicable, find(subject, earlier))
}

fn find(subject: &Subject, earlier: &Earlier) -> Finding<Verdict, Found> {
    let (session, series) = (subject.session, subject.recorded()?);
    let work_steps = execution::work_steps(subject);
    let targets = work_steps.as_ref().map(|steps| format!(" {}", steps.in_words())).unwrap_or_default();
    let Some(intervals) = Intervals::of(session, series) else {
        match subject.sport {
            ActivityType::Run if series.speed.is_empty() => return Err("it has no speed, and no laps marked as reps"),
            ActivityType::Cycle if series.power.is_empty() => {
                return Err("it has no power, and no laps marked as reps");
            }
            ActivityType::Run | ActivityType::Cycle => {}
            _ => return Err("it is neither a run nor a ride, and has no laps marked as reps"),
        }
        let stops = Stops::of(session, series, &[], traffic_s(subject));
        let reason = format!("No two hard efforts had a recovery between them.{}{targets}", traffic(&stops));
        return Ok(Judged::new(
            Verdict::NoIntervals,
            reason,
            Found { work_steps, stops: stops.into(), ..Found::default() },
        ));
    };
    let (measure, stops) = (intervals.measure, Stops::of(session, series, &intervals.reps, traffic_s(subject)));
    let (like_workouts, progress) = intervals.main_set().map(|set| earlier.like(&set)).unwrap_or_default();
    let (verdict, judged) = judge(&intervals);
    let judged = match work_steps.as_ref().filter(|steps| steps.unfinished > 0) {
        Some(steps) => format!("{} What was done: {judged}", steps.in_words()),
        None => judged + &targets,
    };
    let reason = format!("{judged}{}{progress}{}", traffic(&stops), subject.doubt(measure));
    let view = |(number, rep): (usize, &Rep)| RepView {
        rep: number,
        part: Part::new(subject.sport, &rep.stretch),
        pct_of_threshold: subject.pct_of_threshold(measure, rep.output),
        recovery_sec: rep.recovery_s,
        heart_rate_fall: rep.heart_rate_fall,
    };
    let sprint = |seconds: Range<usize>| Part::new(subject.sport, &Stretch::of(session, series, seconds));
    let found = Found {
        found_by: Some(intervals.found_by),
        measure,
        rep_count: intervals.reps.len(),
        fade_pct: intervals.fade_pct().map(round::<1>),
        work_steps,
        sets: intervals.sets.iter().take(MOST_SETS).map(|set| (&intervals.in_brief(set)).into()).collect(),
        reps: thinned(&intervals.reps).map(view).collect(),
        sprints: intervals.bursts(series).into_iter().take(MOST_SPRINTS).map(sprint).collect(),
        stops: stops.into(),
        like_workouts,
        hint: hint(intervals.reps.len(), "reps", "evenly spaced"),
    };
    Ok(Judged::new(verdict, reason, found))
}

fn judge(intervals: &Intervals) -> (Verdict, String) {
    let sets = match &intervals.sets[..] {
        sets if sets.len() > MOST_SETS => format!("{} reps of many lengths", intervals.reps.len()),
        sets => sets.iter().map(|set| set_in_words(&intervals.in_brief(set))).collect::<Vec<_>>().join(" and "),
    };
    let Some((fade, trend)) = intervals.fade_pct().zip(intervals.trend()) else {
        let why =
            if intervals.measure.is_none() { "There is no speed or power" } else { "No two reps are of a length" };
        return (Verdict::Unclear, format!("{sets}. {why}, so fade cannot be judged."));
    };
    let (verdict, advice) = match trend {
        Trend::Faded => (Verdict::Faded, "Next time start at the effort of the middle reps, or rest longer"),
        Trend::FinishedHarder => (Verdict::FinishedHarder, "There was something left, so the first can be harder"),
        Trend::Held if intervals.is_uneven() => (Verdict::Uneven, "They varied widely on the way: aim for one effort"),
        Trend::Held => (Verdict::Held, "The effort held from first to last"),
    };
    (
        verdict,
        format!("{sets}. The last reps were {} than the first. {advice}.", change_in_words(intervals.measure, -fade)),
    )
}

fn traffic(stops: &Stops) -> String {
    match stops.traffic.count {
        0 => String::new(),
        1 => " One short stop looks like traffic, not a recovery.".into(),
        count => format!(" {count} short stops look like traffic, not recoveries."),
    }
}

impl From<Stops> for StopsView {
    fn from(stops: Stops) -> Self {
        let view = |tally: Tally| TallyView { count: tally.count, duration_sec: tally.seconds };
        Self { traffic: view(stops.traffic), recovery: view(stops.recovery), other: view(stops.other) }
    }
}

fn traffic_s(subject: &Subject) -> u32 {
    subject.limits.get(Limit::TrafficStopSec) as u32
}
