//! The reps of an interval session, and whether they held.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_model::activity::Session;
use spotter_model::{Bpm, Kph, Meters, Watts};

use crate::numbers::{mean, median, round};
use crate::reps;
pub use crate::reps::FoundBy;
use crate::series::{Series, stretches};
use crate::stretch::{Measure, Stretch, Trend, change_pct};

/// The longer of two like reps over the shorter.
const LIKE_LENGTH: f64 = 1.3;
/// Likewise for the number of reps in two like sessions.
const LIKE_COUNT: f64 = 1.7;
/// Below this, a rep's grade is as likely the altimeter's drift, or a belt's usual 1 %.
const HILLY_GRADE: f64 = 0.015;
const HELD_PACE_PCT: f64 = 3.0;
const HELD_POWER_PCT: f64 = 5.0;
/// Between the hardest and the easiest of like reps, in margins.
const UNEVEN: f64 = 3.0;
const SHORTEST_BURST_S: usize = 4;
/// Output in a burst is at least this many times that of the reps.
const BURST_OVER_REPS: f64 = 1.2;
const BURST_REACH_S: usize = 2;

#[derive(Clone, Debug)]
pub struct Intervals {
    pub found_by: FoundBy,
    /// `None` when marked laps are all that there is.
    pub measure: Option<Measure>,
    pub reps: Vec<Rep>,
    /// Reps of like length, by index, in order of the first of each.
    pub sets: Vec<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Rep {
    pub stretch: Stretch,
    /// In the measure's unit.
    pub output: Option<f64>,
    /// Until the next rep, with pauses. `None` after the last.
    pub recovery_s: Option<u32>,
    /// From the peak around the rep's end to the lowest before the next.
    pub heart_rate_fall: Option<Bpm>,
}

/// Like reps in brief. Each figure is that of the mean rep.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RepSet {
    pub count: u32,
    pub seconds: u32,
    pub distance: Option<Meters>,
    /// The median.
    pub recovery_s: Option<u32>,
    pub measure: Option<Measure>,
    /// On the flat, if the measure is that.
    pub speed: Option<Kph>,
    pub power: Option<Watts>,
    pub heart_rate: Option<Bpm>,
    /// From the first third of the reps to the last. Positive is easier at the end.
    pub fade_pct: Option<f64>,
    /// From the easiest rep to the hardest.
    pub spread_pct: Option<f64>,
}

impl Intervals {
    pub fn of(session: &Session, series: &Series) -> Option<Self> {
        let (found_by, found) = reps::find(session, series)?;
        let is_hilly = |rep: &Range<usize>| series.grade.mean(rep.clone()).is_some_and(|it| it.abs() >= HILLY_GRADE);
        let sets = like_lengths(&found);
        let spread = |measure: Measure| {
            let of_set = |set: &Vec<usize>| {
                spread_pct(|| set.iter().filter_map(|rep| measure.moving(series, found[*rep].clone())))
            };
            sets.iter().filter_map(of_set).fold(0.0, f64::max)
        };
        // On rolling ground the slopes explain most of what differs between the reps.
        let is_rolling = || spread(Measure::Pace) > HELD_PACE_PCT.max(2.0 * spread(Measure::GradeAdjustedPace));
        let measure = Measure::of(session, series).map(|measure| match measure {
            Measure::GradeAdjustedPace if !found.iter().any(is_hilly) && !is_rolling() => Measure::Pace,
            other => other,
        });
        let rep = |(index, seconds): (usize, &Range<usize>)| {
            // A file with laps and no points has reps with no seconds in them.
            let next = found.get(index + 1).filter(|next| !next.is_empty() && !seconds.is_empty());
            Rep {
                stretch: Stretch::of(session, series, seconds.clone()),
                output: measure.and_then(|measure| measure.moving(series, seconds.clone())),
                recovery_s: next.map(|next| series.at_s[next.start] - series.at_s[seconds.end - 1] - 1),
                heart_rate_fall: next.and_then(|next| fall(series, seconds.end - 1..next.start + 1)),
            }
        };
        let reps: Vec<Rep> = found.iter().enumerate().map(rep).collect();
        Some(Self { found_by, measure, sets, reps })
    }

    /// The like reps that took the most time.
    pub fn main(&self) -> &[usize] {
        let seconds = |set: &[usize]| set.iter().map(|rep| self.reps[*rep].stretch.seconds.len()).sum::<usize>();
        self.sets.iter().max_by_key(|set| (set.len() > 1, seconds(set))).map_or(&[], |set| set)
    }

    pub fn main_set(&self) -> Option<RepSet> {
        Some(self.in_brief(self.main())).filter(|set| set.seconds > 0)
    }

    pub fn in_brief(&self, set: &[usize]) -> RepSet {
        let over = |reps: &[usize], figure: fn(&Rep) -> Option<f64>| {
            mean(reps.iter().filter_map(|rep| figure(&self.reps[*rep])))
        };
        let outputs = || set.iter().filter_map(|rep| self.reps[*rep].output).filter(|_| set.len() > 1);
        let (output, is_power) = (over(set, |rep| rep.output), self.measure == Some(Measure::Power));
        let fade =
            ends(set).and_then(|[early, late]| change_pct(over(early, |it| it.output), over(late, |it| it.output)));
        RepSet {
            count: set.len() as u32,
            seconds: over(set, |rep| Some(rep.stretch.seconds.len() as f64)).unwrap_or(0.0).round() as u32,
            distance: over(set, |rep| Some(rep.stretch.figures.distance?.0)).map(|metres| Meters(metres.round())),
            recovery_s: median(set.iter().filter_map(|rep| self.reps[*rep].recovery_s.map(f64::from)))
                .map(|s| s as u32),
            measure: self.measure,
            speed: output.filter(|_| !is_power).map(|mps| Kph::from_mps(mps).rounded()),
            power: output.filter(|_| is_power).map(|watts| Watts(watts).rounded()),
            heart_rate: over(set, |rep| Some(rep.stretch.figures.mean_heart_rate?.0)).map(|bpm| Bpm(bpm).rounded()),
            fade_pct: fade.map(|change| round(-change, 1)),
            spread_pct: spread_pct(outputs).map(|it| round(it, 1)),
        }
    }

    /// Over all sets, each by its time.
    pub fn fade_pct(&self) -> Option<f64> {
        let sets = self.sets.iter().map(|set| self.in_brief(set));
        let weighed = sets.filter_map(|set| Some((set.fade_pct?, f64::from(set.count * set.seconds))));
        let (sum, seconds) = weighed.fold((0.0, 0.0), |sums, (fade, weight)| (sums.0 + fade * weight, sums.1 + weight));
        (seconds > 0.0).then(|| sum / seconds)
    }

    pub fn trend(&self) -> Option<Trend> {
        self.fade_pct().map(|fade| Trend::of(-fade, self.margin_pct()))
    }

    pub fn is_uneven(&self) -> bool {
        self.in_brief(self.main()).spread_pct > Some(UNEVEN * self.margin_pct())
    }

    fn margin_pct(&self) -> f64 {
        if self.measure == Some(Measure::Power) { HELD_POWER_PCT } else { HELD_PACE_PCT }
    }

    /// Sprints outside the reps, and well above them. By power only: a burst of speed is as often the satellites'.
    pub fn bursts(&self, series: &Series) -> Vec<Range<usize>> {
        let hardest = self.reps.iter().filter_map(|rep| rep.output).reduce(f64::max);
        let Some(hardest) = hardest.filter(|_| self.measure == Some(Measure::Power)) else { return vec![] };
        let smooth = series.power.smoothed(BURST_REACH_S);
        let mut bursts = stretches(series.len(), |second| smooth.get(second) > Some(BURST_OVER_REPS * hardest));
        bursts.retain(|burst| {
            let next = self.reps.partition_point(|rep| rep.stretch.seconds.end <= burst.start);
            burst.len() >= SHORTEST_BURST_S
                && self.reps.get(next).is_none_or(|it| it.stretch.seconds.start >= burst.end)
        });
        bursts
    }
}

impl RepSet {
    /// Whether the two are the same workout, near enough to compare.
    pub fn is_like(&self, other: &Self) -> bool {
        let near = |one: u32, other: u32, most: f64| f64::from(one.max(other)) <= most * f64::from(one.min(other));
        // Pace is the measure only where the ground is as good as flat.
        let flat = |set: &Self| set.measure.map(|it| if it == Measure::Pace { Measure::GradeAdjustedPace } else { it });
        self.measure.is_some()
            && flat(self) == flat(other)
            && near(self.seconds, other.seconds, LIKE_LENGTH)
            && near(self.count, other.count, LIKE_COUNT)
    }

    /// Watts, or metres a second.
    pub fn output(&self) -> Option<f64> {
        self.power.map(f64::from).or(self.speed.map(Kph::mps))
    }
}

/// The first third and the last, of two or more.
pub(crate) fn ends<T>(all: &[T]) -> Option<[&[T]; 2]> {
    let third = ((all.len() + 1) / 3).max(1);
    (all.len() > 1).then(|| [&all[..third], &all[all.len() - third..]])
}

/// From the least to the most.
fn spread_pct<I: Iterator<Item = f64>>(outputs: impl Fn() -> I) -> Option<f64> {
    change_pct(outputs().reduce(f64::min), outputs().reduce(f64::max))
}

fn like_lengths(reps: &[Range<usize>]) -> Vec<Vec<usize>> {
    let mut by_length: Vec<usize> = (0..reps.len()).collect();
    by_length.sort_by_key(|rep| reps[*rep].len());
    let mut sets: Vec<Vec<usize>> = vec![];
    for rep in by_length {
        match sets.last_mut() {
            Some(set) if reps[rep].len() as f64 <= LIKE_LENGTH * reps[set[set.len() / 2]].len() as f64 => set.push(rep),
            _ => sets.push(vec![rep]),
        }
    }
    sets.iter_mut().for_each(|set| set.sort_unstable());
    sets.sort_unstable();
    sets
}

/// The heart goes on rising for a moment after a rep, so this is the largest fall from any earlier reading.
fn fall(series: &Series, recovery: Range<usize>) -> Option<Bpm> {
    let falls = series.heart_rate.values(recovery).scan(0.0, |peak: &mut f64, bpm| {
        *peak = peak.max(bpm);
        Some(*peak - bpm)
    });
    falls.reduce(f64::max).map(|fall| Bpm(fall).rounded())
}
