//! The kind `hills`.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_coach::Limit;
use spotter_model::words;
use spotter_science::climbs::{Climb, ClimbRule, Climbing, Hills, LEAST_GAIN_M};
use spotter_science::stretch::{Measure, Trend};

use super::Subject;
use crate::tools::analysis::judged::{Finding, Judged};
use crate::tools::analysis::parts::{Output, Part, change_in_words, foremost, hint};
use crate::tools::views::round;

/// Climbs that are this much harder than the level are paid for later.
const PUSHED_PCT: f64 = 10.0;

pub type Answer = Judged<Verdict, Found>;

words! {
    pub enum Verdict {
        Held = "held",
        Faded = "faded",
        FinishedHarder = "finished_harder",
        OneClimb = "one_climb",
        NoClimbs = "no_climbs",
        Unclear = "unclear",
        NotApplicable = "not_applicable",
    }
}

words! {
    enum GradeFrom {
        Belt = "belt",
        Altitude = "altitude",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    /// What the verdict goes by. For `speed`, that is the rate of ascent.
    measure: Measure,
    grade_from: GradeFrom,
    climb_count: usize,
    /// On the climbs alone, each from foot to top.
    climbed_meters: f64,
    /// The first half of the climbs, and the last.
    early: Option<Together>,
    late: Option<Together>,
    /// Positive is harder on the late ones.
    change_pct: Option<f64>,
    /// How much harder the climbs were taken than level ground.
    over_level_pct: Option<f64>,
    climbs: Vec<ClimbView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ClimbView {
    climb: usize,
    start_meters: f64,
    #[serde(flatten)]
    part: Part,
    #[serde(flatten)]
    slope: Slope,
    pct_of_threshold: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Together {
    #[serde(flatten)]
    slope: Slope,
    #[serde(flatten)]
    output: Output,
    avg_heart_rate: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Slope {
    gain_meters: f64,
    grade_pct: f64,
    ascent_meters_per_hour: f64,
}

pub(super) fn of(subject: &Subject) -> Answer {
    Judged::or(Verdict::NotApplicable, find(subject))
}

fn find(subject: &Subject) -> Finding<Verdict, Found> {
    let limit = |limit| subject.limits.get(limit);
    let rule = ClimbRule {
        grade: limit(Limit::ClimbGradePct) / 100.0,
        length: limit(Limit::ClimbMeters).into(),
        rising_grade: limit(Limit::ClimbContinuePct) / 100.0,
        forgiven: limit(Limit::ClimbForgiveMeters).into(),
    };
    let mut hills = Hills::of(subject.session, subject.recorded()?, rule)?;
    // Unless each rep is a climb, output says where the reps fell, and nothing of the hills.
    let has_other_reps = subject.digest.reps > 0 && hills.climbs.len().abs_diff(subject.digest.reps as usize) > 1;
    if has_other_reps {
        (hills.late_pct, hills.over_level_pct) = (None, None);
    }
    let measure = Some(hills.measure);
    let together = |climbing: Climbing| Together {
        slope: climbing.into(),
        output: Output::new(measure, climbing.output),
        avg_heart_rate: climbing.heart_rate.map(round::<0>),
    };
    let view = |(number, climb): (usize, &Climb)| ClimbView {
        climb: number,
        start_meters: round::<0>(climb.from),
        part: Part::new(subject.sport, &climb.stretch),
        slope: climb.climbing.into(),
        pct_of_threshold: subject.pct_of_threshold(measure, climb.climbing.output),
    };
    let found = Found {
        measure: hills.measure,
        grade_from: if hills.is_belt { GradeFrom::Belt } else { GradeFrom::Altitude },
        climb_count: hills.climbs.len(),
        climbed_meters: round::<0>(hills.climbs.iter().map(|climb| climb.climbing.gain.0).sum::<f64>()),
        early: hills.early_and_late.map(|[early, _]| together(early)),
        late: hills.early_and_late.map(|[_, late]| together(late)),
        change_pct: hills.late_pct.map(round::<1>),
        over_level_pct: hills.over_level_pct.map(round::<1>),
        climbs: foremost(&hills.climbs, |climb| climb.climbing.gain.0).map(view).collect(),
        hint: hint(hills.climbs.len(), "climbs", "those that gain the most"),
    };
    let (verdict, reason) = judge(&hills, found.climbed_meters, has_other_reps);
    Ok(Judged::new(verdict, reason + subject.doubt(measure), found))
}

fn judge(hills: &Hills, climbed: f64, has_other_reps: bool) -> (Verdict, String) {
    let level = hills.over_level_pct.map_or(String::new(), |over| {
        format!(
            " Climbing effort was {:.0} % {} that on the level.",
            over.abs(),
            if over < 0.0 { "under" } else { "over" }
        )
    });
    let count = match &hills.climbs[..] {
        [] => {
            return (
                Verdict::NoClimbs,
                "Nothing rose steeply enough for long enough to be a climb, so hills did not shape it.".into(),
            );
        }
        [Climb { climbing, .. }] => {
            let (length, grade) = (climbing.length.0, climbing.grade().0);
            return (Verdict::OneClimb, format!("One climb: {climbed} m over {length:.0} m, at {grade:.1} %.{level}"));
        }
        climbs => format!("{} climbs gained {climbed} m", climbs.len()),
    };
    let Some((change, trend)) = hills.late_pct.zip(hills.trend()) else {
        let why = match hills.early_and_late {
            _ if has_other_reps => "The reps were not the climbs, so use the kind intervals",
            Some(both) if !hills.is_belt && both.iter().any(|it| it.gain.0 < LEAST_GAIN_M) => {
                "That is too little to compare early with late"
            }
            _ => "Without power, early and late climbs of unlike grades cannot be compared",
        };
        return (Verdict::Unclear, format!("{count}. {why}."));
    };
    let (verdict, advice) = match trend {
        Trend::Held => (Verdict::Held, "The climbing held up: pace hills the same way again"),
        Trend::FinishedHarder => (Verdict::FinishedHarder, "There was something left for the late ones"),
        Trend::Faded if hills.over_level_pct > Some(PUSHED_PCT) => {
            (Verdict::Faded, "Unless the hills were the workout, take the early ones nearer the effort of the level")
        }
        Trend::Faded => (Verdict::Faded, "Take the early ones easier, and eat earlier on a long day"),
    };
    let by = match hills.measure {
        Measure::GradeAdjustedPace => ", grade-adjusted",
        Measure::Speed => ", by rate of ascent",
        Measure::Power | Measure::Pace => "",
    };
    let change = change_in_words(Some(hills.measure), change);
    (verdict, format!("{count}, and the late ones were {change} than the early{by}.{level} {advice}."))
}

impl From<Climbing> for Slope {
    fn from(climbing: Climbing) -> Self {
        Self {
            gain_meters: round::<0>(climbing.gain),
            grade_pct: round::<1>(climbing.grade()),
            ascent_meters_per_hour: round::<0>(climbing.metres_an_hour()),
        }
    }
}
