//! The kind `splits`.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_coach::Limit;
use spotter_model::words;
use spotter_science::splits::{Length, Splits};
use spotter_science::stretch::{Measure, Stretch, Trend};

use super::Subject;
use crate::tools::analysis::judged::{Finding, Judged};
use crate::tools::analysis::parts::{MOST_ROWS, Part, change_in_words, output_in_words};
use crate::tools::views::round;

/// Up to this, a slower second half is ordinary tiredness or a cool-down.
const MILD_FADE_PCT: f64 = 5.0;

pub type Answer = Judged<Verdict, Found>;

words! {
    pub enum Verdict {
        Even = "even",
        Faded = "faded",
        FinishedHarder = "finished_harder",
        Unclear = "unclear",
        NotApplicable = "not_applicable",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    /// What the verdict goes by.
    measure: Measure,
    /// By the measure, while moving. Positive is a harder second half.
    split_pct: f64,
    /// By speed on the clock, with any standing. Positive is a faster second half.
    clock_split_pct: Option<f64>,
    /// Of equal distance, or of equal time where there is none.
    first_half: Split,
    second_half: Split,
    /// The last is the remainder.
    splits: Vec<Split>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Split {
    #[serde(flatten)]
    part: Part,
    elevation_gain_meters: Option<f64>,
}

pub(super) fn of(subject: &Subject) -> Answer {
    Judged::or(Verdict::NotApplicable, find(subject))
}

fn find(subject: &Subject) -> Finding<Verdict, Found> {
    let splits = Splits::of(subject.session, subject.recorded()?, MOST_ROWS, subject.limits.get(Limit::EvenHalvesPct))?;
    let split = |stretch: &Stretch| Split {
        part: Part::new(subject.sport, stretch),
        elevation_gain_meters: stretch.figures.ascent.map(round::<0>),
    };
    let (verdict, reason) = judge(subject, &splits);
    let found = Found {
        measure: splits.measure,
        split_pct: round::<1>(splits.effort_pct),
        clock_split_pct: splits.clock_pct.map(round::<1>),
        first_half: split(&splits.halves[0]),
        second_half: split(&splits.halves[1]),
        splits: splits.splits.iter().map(split).collect(),
        hint: match splits.length {
            Length::Kilometres(1) => None,
            Length::Kilometres(km) => Some(format!("Splits are grouped by {km} km; get_activity has each one.")),
            Length::Minutes(minutes) => Some(format!("With no distance, splits are of {minutes} minutes.")),
        },
    };
    Ok(Judged::new(verdict, reason + subject.doubt(Some(splits.measure)), found))
}

fn judge(subject: &Subject, splits: &Splits) -> (Verdict, String) {
    let [first, second] = splits.outputs.map(|output| output_in_words(splits.measure, output));
    let change = change_in_words(Some(splits.measure), splits.effort_pct);
    let mut found = format!("While moving, the second half was {change}: {second} after {first}");
    if let Some(clock) = splits.clock_pct.filter(|clock| (clock - splits.effort_pct).abs() > splits.even_pct) {
        let cause = match splits.measure {
            Measure::Power if subject.session.about.indoor != Some(true) => "slopes, wind and stops",
            Measure::GradeAdjustedPace => "slopes or stops",
            _ => "stops",
        };
        found += &format!(" ({} on the clock, with {cause})", change_in_words(None, clock));
    }
    if let Some((first, second)) =
        splits.halves[0].figures.mean_heart_rate.zip(splits.halves[1].figures.mean_heart_rate)
    {
        found += &format!(", and heart rate went from {} to {second}", first.0);
    }
    let (verdict, advice) = match splits.trend {
        _ if subject.digest.reps > 0 => {
            (Verdict::Unclear, "It was an interval session, whose halves say little: use the kind intervals")
        }
        None => (Verdict::Unclear, "The halves climbed unlike amounts, and without power speed cannot show the effort"),
        Some(Trend::Held) => (Verdict::Even, "That is even pacing: start the same way next time"),
        Some(Trend::FinishedHarder) => {
            (Verdict::FinishedHarder, "There was something left: good in training, and in a race room to start harder")
        }
        Some(Trend::Faded) if splits.effort_pct >= -MILD_FADE_PCT => {
            (Verdict::Faded, "That is a mild fade: unless it was a cool-down, start a little easier")
        }
        Some(Trend::Faded) => (
            Verdict::Faded,
            "That is a clear fade: unless it was meant, start nearer the second half's effort, and look at fuel and heat",
        ),
    };
    (verdict, format!("{found}. {advice}."))
}
