//! `analyze_activity`. A kind is a module that turns a [`Subject`] into one field of the answer, which is
//! [`Judged`](super::judged::Judged): its verdict is `not_applicable` where the activity lacks what it needs.

mod aerobic;
mod dynamics;
mod execution;
mod hills;
mod hrv;
mod intervals;
mod splits;
mod threshold_test;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_coach::Methodology;
use spotter_model::activity::{ActivityType, Session};
use spotter_model::{ActivityId, words};
use spotter_science::stretch::Measure;
use spotter_science::training::Settings;
use spotter_science::{Digest, Series};

use self::threshold_test::ThresholdTest;
use super::recording;
use crate::tools::views::round;
use crate::tools::{Call, Outcome, given};

/// Gives a verdict on one run or ride, with the figures. splits: pacing by halves. hills: climbs, early against late.
/// intervals: reps, fade, targets hit, stops, and like workouts of earlier months. execution: each step against its
/// target. dynamics: form and cadence. aerobic: efficiency, decoupling. hrv: RMSSD and DFA α1. threshold_test: finds an
/// FTP test or a time trial, and gives the set_threshold arguments that accept it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AnalyzeActivity {
    /// From list_activities, or latest.
    activity_id: String,
    kind: Kind,
}

words! {
    enum Kind {
        Splits = "splits",
        Hills = "hills",
        Intervals = "intervals",
        Execution = "execution",
        Dynamics = "dynamics",
        Aerobic = "aerobic",
        Hrv = "hrv",
        ThresholdTest = "threshold_test",
    }
}

/// With the field that `kind` names.
#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Analyzed {
    activity_id: ActivityId,
    date: String,
    kind: Kind,
    splits: Option<splits::Answer>,
    hills: Option<hills::Answer>,
    intervals: Option<intervals::Answer>,
    execution: Option<execution::Answer>,
    dynamics: Option<dynamics::Answer>,
    aerobic: Option<aerobic::Answer>,
    hrv: Option<hrv::Answer>,
    threshold_test: Option<ThresholdTest>,
}

struct Subject<'a> {
    id: &'a ActivityId,
    sport: ActivityType,
    digest: &'a Digest,
    session: &'a Session,
    /// Empty for a summary, or the athlete's word.
    series: Series,
    /// Those in force on the activity's day.
    settings: Settings,
    limits: &'a Methodology,
}

impl Subject<'_> {
    /// The series, or why no analysis applies.
    fn recorded(&self) -> Result<&Series, &'static str> {
        Some(&self.series).filter(|series| !series.is_empty()).ok_or("it has no second-by-second recording")
    }

    /// Watts, or metres a second, as a share of the day's threshold.
    fn pct_of_threshold(&self, measure: Option<Measure>, output: Option<f64>) -> Option<f64> {
        let threshold = match (self.sport, measure?) {
            (ActivityType::Cycle, Measure::Power) => self.settings.ftp?.value.0,
            (ActivityType::Run, Measure::Pace | Measure::GradeAdjustedPace) => {
                self.settings.threshold_speed?.value.mps()
            }
            _ => return None,
        };
        Some(round::<0>(100.0 * output? / threshold))
    }

    /// What to add to a verdict that rests on a speed that may be wrong.
    fn doubt(&self, measure: Option<Measure>) -> &'static str {
        let is_on_land = self.sport.is_on_foot() || self.sport == ActivityType::Cycle;
        match is_on_land && measure.is_some_and(|measure| measure != Measure::Power) && !self.digest.speed_is_trusted {
            true => " Its speed came from neither satellites nor a belt, or is hard to believe, so take this as rough.",
            false => "",
        }
    }
}

pub async fn analyze_activity(call: Call, AnalyzeActivity { activity_id, kind }: AnalyzeActivity) -> Outcome<Analyzed> {
    let logbook = call.logbook().await?;
    let (id, activity) = given::activity(&logbook, "activityId", &activity_id)?;
    let (id, sport, digest) = (id.clone(), activity.kind(), activity.digest.clone());
    let date = logbook.calendar().place(activity.start).date;
    let training = logbook.training().await;
    let (settings, today) = (training.settings(date), training.settings(logbook.today()));
    let earlier = (kind == Kind::Intervals).then(|| intervals::Earlier::than(activity, &logbook, &training));
    let limits = logbook.profile.methodology.clone();
    recording::read(&call, &logbook, "activityId", activity, move |session| {
        let series = Series::of(&session);
        let subject = Subject { id: &id, sport, digest: &digest, session: &session, series, settings, limits: &limits };
        Analyzed {
            activity_id: id.clone(),
            date: date.to_string(),
            kind,
            splits: (kind == Kind::Splits).then(|| splits::of(&subject)),
            hills: (kind == Kind::Hills).then(|| hills::of(&subject)),
            intervals: earlier.map(|earlier| intervals::of(&subject, &earlier)),
            execution: (kind == Kind::Execution).then(|| execution::of(&subject)),
            dynamics: (kind == Kind::Dynamics).then(|| dynamics::of(&subject)),
            aerobic: (kind == Kind::Aerobic).then(|| aerobic::of(&subject, &training)),
            hrv: (kind == Kind::Hrv).then(|| hrv::of(&subject)),
            threshold_test: (kind == Kind::ThresholdTest).then(|| {
                // A test is weighed against the threshold that it would replace.
                ThresholdTest::of(&Subject { settings: today, ..subject })
            }),
        }
    })
    .await
}
