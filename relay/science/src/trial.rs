//! Finds a threshold test in a recording, by the shape of its effort. Whether it was all out is for the caller to weigh.

use std::ops::{Range, RangeInclusive};

use spotter_model::{Bpm, Kph, Watts};

use crate::analysis::{Effort, POWER_SECONDS};
use crate::numbers::running_total;
use crate::power::FtpTest;
use crate::series::Channel;
use crate::vdot::Vdot;
use crate::{Digest, Series};

const MINUTE: usize = 60;
/// A ramp rises in each of its last so many minutes, by so many watts, and on average by the second range.
const RAMP_MINUTES: usize = 6;
const RAMP_STEP_W: RangeInclusive<f64> = 2.0..=50.0;
const RAMP_SLOPE_W: RangeInclusive<f64> = 8.0..=40.0;
/// After the top of a ramp comes a cool-down at most: so long, and under this share of the best minute.
const LONGEST_COOL_DOWN_S: usize = 20 * MINUTE;
const COOL_DOWN_SHARE: f64 = 0.7;
/// In a held effort, all minutes but one in ten are this near its mean.
const STEADY_POWER: f64 = 0.2;
const STEADY_SPEED: f64 = 0.12;
/// An effort has ended where power or speed is under this share of its mean.
const ENDED_POWER: f64 = 0.85;
const ENDED_SPEED: f64 = 0.92;
const SHORTEST_RUN_M: f64 = 3000.0;
const RUN_TRIAL_S: RangeInclusive<usize> = 8 * MINUTE..=100 * MINUTE;
/// Threshold heart rate is the mean of the last 20 minutes of a trial of about 30 to 60.
const HEART_RATE_TRIAL_S: RangeInclusive<usize> = 28 * MINUTE..=65 * MINUTE;
const HEART_RATE_S: usize = 20 * MINUTE;

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub finding: Finding,
    /// In timer seconds. Of a ramp, its last six minutes.
    pub span: Range<usize>,
    /// Mean watts, or flat metres a second, of each quarter.
    pub quarters: [f64; 4],
    /// The highest mean of half a minute.
    pub peak_heart_rate: Option<Bpm>,
    /// A machine held it to a target, so it shows only that the athlete can do as much.
    pub is_paced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Ride { test: FtpTest, best: Watts },
    Run { threshold: Kph, heart_rate: Option<Bpm> },
}

impl Trial {
    /// The error says why the ride is no test.
    pub fn of_ride(series: &Series, digest: &Digest) -> Result<Self, &'static str> {
        if series.power.is_empty() {
            return Err("it has no power readings");
        }
        let tests = [FtpTest::Ramp, FtpTest::TwentyMinutes, FtpTest::EightMinutes];
        let found = tests.into_iter().find_map(|test| {
            let best = best_span(&series.power, series.len(), test.seconds() as usize)?;
            let span = match test {
                FtpTest::Ramp => ramp_to(series, best)?,
                _ => Some(best)
                    .filter(|span| is_steady(&series.power, span, STEADY_POWER) && stands_out(series, span))?,
            };
            let is_paced = test != FtpTest::Ramp && has_target(&series.target_power, &span);
            Self::new(series, &series.power, span, Finding::Ride { test, best: digest.best_power(test)? }, is_paced)
        });
        found.ok_or(
            "it has neither a ramp that rises each minute to the end of the ride, nor an unbroken, steady effort of \
             20 or 8 minutes that stands out from the rest",
        )
    }

    pub fn of_run(series: &Series, digest: &Digest) -> Result<Self, &'static str> {
        let (effort, threshold) = digest.threshold_run().ok_or("it has no 3 km measured by satellites or a belt")?;
        let speed = &series.flat_speed;
        let best = best_span(speed, series.len(), (effort.elapsed_s as usize).min(series.len()));
        let span = best.map(|best| widened(speed, best, series.len())).filter(|it| is_steady(speed, it, STEADY_SPEED));
        let span = span.ok_or("its fastest stretch is not one steady effort")?;
        if !RUN_TRIAL_S.contains(&span.len()) {
            return Err("its steady effort is not between 8 and 100 minutes long");
        }
        let last = HEART_RATE_TRIAL_S.contains(&span.len()).then(|| span.end - HEART_RATE_S..span.end);
        let heart_rate =
            last.and_then(|last| covered_mean(&series.calm_heart_rate, last)).map(|bpm| Bpm(bpm).rounded());
        let is_paced = has_target(&series.target_speed, &span);
        Self::new(series, speed, span, Finding::Run { threshold, heart_rate }, is_paced).ok_or("its effort has a pause")
    }

    /// The second half against the first, in percent. Positive is harder.
    pub fn split_pct(&self) -> f64 {
        let [a, b, c, d] = self.quarters;
        100.0 * ((c + d) / (a + b) - 1.0)
    }

    /// `None` if the timer stood still for more than a moment.
    fn new(series: &Series, work: &Channel, span: Range<usize>, finding: Finding, is_paced: bool) -> Option<Self> {
        let edge = |quarter: usize| span.start + span.len() * quarter / 4;
        let [a, b, c, d] = [0, 1, 2, 3].map(|n| work.mean(edge(n)..edge(n + 1)).filter(|mean| *mean > 0.0));
        let peak_heart_rate = series.calm_heart_rate.smoothed(15).max(span.clone()).map(|bpm| Bpm(bpm).rounded());
        let is_unbroken = series.elapsed_s(span.clone()) as usize <= span.len() + 10;
        is_unbroken.then_some(Self { finding, quarters: [a?, b?, c?, d?], span, peak_heart_rate, is_paced })
    }
}

impl Digest {
    /// The power that this test's estimate is a share of.
    pub fn best_power(&self, test: FtpTest) -> Option<Watts> {
        self.power_curve.get(POWER_SECONDS.iter().position(|seconds| *seconds == test.seconds())?).copied()
    }

    /// The effort of 3 km or more that shows the highest threshold speed, if it was all out, and that speed.
    pub fn threshold_run(&self) -> Option<(Effort, Kph)> {
        let efforts = self.best_efforts.iter().filter(|effort| effort.distance.0 >= SHORTEST_RUN_M);
        let shown = efforts.filter_map(|it| Some((*it, Vdot::of_effort(it.distance, it.flat_s)?.paces().threshold)));
        shown.max_by(|(_, one), (_, other)| one.0.total_cmp(&other.0))
    }
}

fn best_span(work: &Channel, len: usize, seconds: usize) -> Option<Range<usize>> {
    let totals = running_total((0..len).map(|second| work.get(second).unwrap_or(0.0)));
    let sum = |start: &usize| totals[start + seconds] - totals[*start];
    let start = (0..=len.checked_sub(seconds)?).max_by(|one, other| sum(one).total_cmp(&sum(other)))?;
    Some(start..start + seconds)
}

fn ramp_to(series: &Series, top: Range<usize>) -> Option<Range<usize>> {
    let (power, span) = (&series.power, top.end.checked_sub(RAMP_MINUTES * MINUTE)?..top.end);
    let steps = minutes(power, &span).collect::<Option<Vec<f64>>>()?;
    let (first, best) = (steps.first()?, steps.last()?);
    let rises = steps.windows(2).all(|pair| RAMP_STEP_W.contains(&(pair[1] - pair[0])))
        && RAMP_SLOPE_W.contains(&((best - first) / (RAMP_MINUTES - 1) as f64));
    // A rider fades for a moment before giving up.
    let after = top.end + MINUTE..series.len();
    let ends = power.values(after.clone()).filter(|watts| *watts > 0.0).count() <= LONGEST_COOL_DOWN_S
        && minutes(power, &after).flatten().all(|watts| watts < COOL_DOWN_SHARE * best);
    (rises && ends).then_some(span)
}

fn is_steady(work: &Channel, span: &Range<usize>, within: f64) -> bool {
    let Some(mean) = covered_mean(work, span.clone()) else { return false };
    let strays = minutes(work, span).filter(|minute| minute.is_none_or(|it| (it / mean - 1.0).abs() > within));
    strays.count() <= (span.len() / MINUTE + 2) / 10
}

/// On both sides, a minute away, the rider is easing off or the recording is over.
fn stands_out(series: &Series, span: &Range<usize>) -> bool {
    let before = span.start.saturating_sub(3 * MINUTE)..span.start.saturating_sub(MINUTE);
    let after = span.end + MINUTE..(span.end + 3 * MINUTE).min(series.len());
    let level = series.power.mean(span.clone()).unwrap_or(0.0) * ENDED_POWER;
    [before, after].into_iter().all(|side| series.power.mean(side).is_none_or(|watts| watts < level))
}

/// A standard distance is seldom the whole of the effort that holds it.
fn widened(speed: &Channel, mut span: Range<usize>, len: usize) -> Range<usize> {
    const STEP: usize = 20;
    let level = speed.mean(span.clone()).unwrap_or(0.0) * ENDED_SPEED;
    let holds = |from: usize| speed.mean(from..from + STEP).is_some_and(|mps| mps >= level);
    while span.start >= STEP && holds(span.start - STEP) {
        span.start -= STEP;
    }
    while span.end + STEP <= len && holds(span.end) {
        span.end += STEP;
    }
    span
}

fn minutes(work: &Channel, span: &Range<usize>) -> impl Iterator<Item = Option<f64>> {
    let start = span.start;
    (0..span.len() / MINUTE).map(move |minute| work.mean(start + minute * MINUTE..start + (minute + 1) * MINUTE))
}

/// `None` unless nine seconds in ten have a reading.
fn covered_mean(channel: &Channel, span: Range<usize>) -> Option<f64> {
    channel.mean(span.clone()).filter(|_| 10 * channel.values(span.clone()).count() >= 9 * span.len())
}

fn has_target(targets: &Channel, span: &Range<usize>) -> bool {
    covered_mean(targets, span.clone()).is_some_and(|target| target > 0.0)
}
