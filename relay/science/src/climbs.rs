//! The climbs of an activity, and whether the late ones were taken as hard as the early.

use std::ops::Range;

use spotter_model::activity::Session;
use spotter_model::{Grade, Meters};

use crate::numbers::running_total;
use crate::series::Series;
use crate::stretch::{Measure, Stretch, Trend, change_pct};

/// For grades that are exactly at a limit.
const SLACK: f64 = 1e-6;
/// No two climbs are alike, so this is wider than for halves.
const HELD_PCT: f64 = 5.0;
/// In percentage points. The rate of ascent rises with the grade, so it compares only like ones.
const LIKE_GRADES: f64 = 2.0;
/// An altimeter drifts by as much, so climbs that gain less together are not compared.
pub const LEAST_GAIN_M: f64 = 10.0;
const LEAST_LEVEL_S: usize = 300;

/// What counts as a climb. Grades are rise over run.
#[derive(Clone, Copy, Debug)]
pub struct ClimbRule {
    /// It has this grade over this length somewhere.
    pub grade: f64,
    pub length: Meters,
    /// It goes on above this, which on a belt is what runners set to stand in for the air.
    pub rising_grade: f64,
    /// Of ground that does not rise, unless it loses half of what was gained. A belt has no noise to forgive.
    pub forgiven: Meters,
}

#[derive(Clone, Debug)]
pub struct Hills {
    /// `Speed` stands for the rate of ascent.
    pub measure: Measure,
    pub is_belt: bool,
    pub climbs: Vec<Climb>,
    /// The first and the last half of the climbs. Of an odd number, the middle one is in neither.
    pub early_and_late: Option<[Climbing; 2]>,
    /// Positive is harder on the late ones. `None` when they cannot be compared.
    pub late_pct: Option<f64>,
    /// Output on the climbs over that on level ground.
    pub over_level_pct: Option<f64>,
}

#[derive(Clone, Debug)]
pub struct Climb {
    pub stretch: Stretch,
    pub from: Meters,
    pub climbing: Climbing,
}

/// Of one climb or several.
#[derive(Clone, Copy, Debug)]
pub struct Climbing {
    pub seconds: usize,
    pub length: Meters,
    /// From foot to top.
    pub gain: Meters,
    /// In the measure's unit, while moving.
    pub output: Option<f64>,
    pub heart_rate: Option<f64>,
}

impl Hills {
    pub fn of(session: &Session, series: &Series, rule: ClimbRule) -> Result<Self, &'static str> {
        let measure = Measure::of(session, series).filter(|_| !series.distance.is_empty());
        let measure = measure.ok_or("it has no distance")?;
        if series.grade.is_empty() {
            let is_indoors = session.about.indoor == Some(true);
            return Err(if is_indoors { "it was indoors, with no incline from a belt" } else { "it has no altitude" });
        }
        let is_belt = session.track.points.iter().any(|point| point.incline.is_some());
        // Nothing is climbed in a vehicle, where speed is missing.
        let grade = |second: usize| series.speed.get(second).and(series.grade.get(second)).unwrap_or(0.0);
        let rises = series.distance.windows(2).enumerate().map(|(second, step)| (step[1] - step[0]) * grade(second));
        let ground = Ground { metres: &series.distance, heights: running_total(rises), rule };
        let mut found = ground.rising(if is_belt { 0.0 } else { rule.forgiven.0 });
        found.retain(|seconds| ground.is_climb(seconds));

        let over = |climbs: &[Range<usize>]| {
            let seconds = || climbs.iter().cloned().flatten();
            let sum = |totals: &[f64]| Meters(climbs.iter().map(|it| totals[it.end] - totals[it.start]).sum());
            Climbing {
                seconds: seconds().count(),
                length: sum(ground.metres),
                gain: sum(&ground.heights),
                output: measure.moving(series, seconds()),
                heart_rate: crate::numbers::mean(seconds().filter_map(|second| series.heart_rate.get(second))),
            }
        };
        let half = found.len() / 2;
        let early_and_late = (half > 0).then(|| [over(&found[..half]), over(&found[found.len() - half..])]);
        let late_pct = early_and_late.and_then(|[early, late]| match measure {
            _ if !is_belt && early.gain.0.min(late.gain.0) < LEAST_GAIN_M => None,
            Measure::Speed if (early.grade() - late.grade()).abs().0 > LIKE_GRADES => None,
            Measure::Speed => change_pct(Some(early.metres_an_hour()), Some(late.metres_an_hour())),
            _ => change_pct(early.output, late.output),
        });
        let is_level = |second: &usize| grade(*second).abs() <= rule.rising_grade + SLACK;
        let level: Vec<usize> = (0..series.len()).filter(is_level).collect();
        let on_level =
            (measure != Measure::Speed && level.len() >= LEAST_LEVEL_S).then(|| measure.moving(series, level));
        let climb = |seconds: &Range<usize>| Climb {
            stretch: Stretch::of(session, series, seconds.clone()),
            from: Meters(ground.metres[seconds.start]),
            climbing: over(std::slice::from_ref(seconds)),
        };
        Ok(Self {
            measure,
            is_belt,
            climbs: found.iter().map(climb).collect(),
            early_and_late,
            late_pct,
            over_level_pct: change_pct(on_level.flatten(), over(&found).output),
        })
    }

    pub fn trend(&self) -> Option<Trend> {
        self.late_pct.map(|change| Trend::of(change, HELD_PCT))
    }
}

impl Climbing {
    pub fn grade(&self) -> Grade {
        Grade(100.0 * (self.gain / self.length))
    }

    pub fn metres_an_hour(&self) -> f64 {
        3600.0 * self.gain.0 / self.seconds as f64
    }
}

/// Distance and height before each second, and then at the end.
struct Ground<'a> {
    metres: &'a [f64],
    heights: Vec<f64>,
    rule: ClimbRule,
}

impl Ground<'_> {
    fn rising(&self, forgiven_m: f64) -> Vec<Range<usize>> {
        let Self { metres, heights, rule } = self;
        let rises = |second: &usize| {
            heights[second + 1] - heights[*second]
                > (rule.rising_grade + SLACK) * (metres[second + 1] - metres[*second])
        };
        let mut found: Vec<Range<usize>> = vec![];
        for second in (0..metres.len() - 1).filter(rises) {
            match found.last_mut() {
                Some(last)
                    if metres[second] - metres[last.end] <= forgiven_m
                        && heights[second] >= heights[last.start].midpoint(heights[last.end]) =>
                {
                    last.end = second + 1;
                }
                _ => found.push(second..second + 1),
            }
        }
        found
    }

    fn is_climb(&self, seconds: &Range<usize>) -> bool {
        let Self { metres, heights, rule } = self;
        seconds.clone().any(|from| {
            let to = from + metres[from..=seconds.end].partition_point(|at| at - metres[from] < rule.length.0 - SLACK);
            to <= seconds.end && heights[to] - heights[from] >= (rule.grade - SLACK) * (metres[to] - metres[from])
        })
    }
}
