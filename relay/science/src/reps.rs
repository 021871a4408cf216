//! Telling an interval session from traffic stops, hills, noise and automatic laps.

use std::ops::Range;

use spotter_model::activity::{ActivityType, Session};
use spotter_model::words;
use spotter_model::workout::Intensity;

use crate::believable::STOPPED_MPS;
use crate::figures::lap_seconds;
use crate::series::{Channel, Series, mean, median, stretches};

/// Anything shorter is a stride or a surge.
const SHORTEST_REP_S: usize = 25;
const SHORTEST_RECOVERY_S: u32 = 15;
/// A break under this, after an effort this many times as long, is only traffic.
const TRAFFIC_S: u32 = 50;
const REP_OVER_RECOVERY: u32 = 8;
/// Two efforts further apart, outright or for their length, are not one set.
pub const LONGEST_RECOVERY_S: u32 = 600;
const RECOVERY_OVER_REP: u32 = 6;
/// A lull fits this many times into a recovery, and has this share of easy output.
const LULL_TIMES: f64 = 3.0;
const LULL_OF_EASY: f64 = 0.9;
/// The longer of two neighbouring reps over the shorter. Enough for a pyramid.
const MOST_UNLIKE: f64 = 2.5;
/// Without laps to show intent, a set has this much work, and twice that if it has only two reps.
const LEAST_WORK_S: usize = 180;
/// The share of a set's variance that lies between its reps and its recoveries.
const LEAST_FIT: f64 = 0.6;
/// In the mean recovery. A surge that the heart did not notice was the satellites'.
const LEAST_FALL_BPM: f64 = 4.0;
/// Over all recoveries, since a few small falls come by chance.
const LEAST_TOTAL_FALL_BPM: f64 = 16.0;
/// From the start of one rep to the next. Heart rate lags too much to follow a quicker set.
const QUICK_CYCLE_S: usize = 75;
/// Output is averaged this far to either side.
const REACH_S: usize = 7;
const WARM_UP_S: usize = 600;
const WARM_UP_TO_EASY: f64 = 1.08;
/// A set's flat speed over that of its recoveries, and over its own speed. Below either, it was only the way down.
const OVER_ON_THE_FLAT: f64 = 1.05;
const DOWNHILL: f64 = 0.93;
/// Of the median output. Below it, a lap is no rep however it is marked.
const SLACK: f64 = 0.95;
/// Of the timer time. With as much in pauses, the timer was stopped for each recovery.
const PAUSED_FOR_RECOVERY: f64 = 0.3;

/// How far a rep stands out, as multiples of other output.
struct Contrast {
    over_easy: f64,
    over_recovery: f64,
    /// Of easy output. Each is tried as the edge of a rep.
    edges: &'static [f64],
}

const SPEED: Contrast = Contrast { over_easy: 1.1, over_recovery: 1.15, edges: &[1.0, 1.06, 1.12, 1.25] };
/// Flat speed, for repeats up a hill. It is noisier than speed.
const CLIMB: Contrast = Contrast { over_easy: 1.25, over_recovery: 1.6, edges: &[1.15] };
const POWER: Contrast = Contrast { over_easy: 1.25, over_recovery: 1.5, edges: &[1.1, 1.25, 1.5] };

/// A marked lap that is shorter was skipped.
const SHORTEST_MARKED_S: usize = 5;
/// How far the edge of a surge may be moved, and how much beyond it shows what easy was.
const EDGE_REACH_S: usize = 30;

type Laps = [(Option<Intensity>, Range<usize>)];
/// The timer seconds of each rep, in order.
type Reps = Vec<Range<usize>>;

words! {
    pub enum FoundBy {
        MarkedLaps = "marked_laps",
        Laps = "laps",
        Surges = "surges",
        Pauses = "pauses",
    }
}

/// Two or more, or none.
pub fn find(session: &Session, series: &Series) -> Option<(FoundBy, Reps)> {
    let channels = match session.about.kind {
        Some(ActivityType::Run) => vec![(&series.speed, SPEED), (&series.flat_speed, CLIMB)],
        Some(ActivityType::Strength) => return None,
        _ => vec![(&series.power, POWER)],
    };
    let outputs: Vec<Output> =
        channels.into_iter().filter_map(|(values, contrast)| Output::new(series, values, contrast)).collect();
    let laps: Vec<_> = lap_seconds(session, series).map(|(lap, seconds)| (lap.intensity, seconds)).collect();
    // Of equals the last is taken, and speed is less noisy than flat speed.
    let most = |way: &dyn Fn(&Output) -> Reps| outputs.iter().rev().map(way).max_by_key(Vec::len).unwrap_or_default();
    let reps = |way: FoundBy| match way {
        FoundBy::MarkedLaps => by_marks(&laps, &outputs),
        FoundBy::Laps => most(&|output| output.by_laps(&laps)),
        FoundBy::Surges => most(&|output| output.by_surges()),
        FoundBy::Pauses => most(&|output| output.by_pauses()),
    };
    FoundBy::ALL.iter().map(|way| (*way, reps(*way))).find(|(_, reps)| reps.len() >= 2)
}

/// Blocks of active laps next to a rest lap. Automatic laps may cut one rep into several.
fn by_marks(laps: &Laps, outputs: &[Output]) -> Reps {
    let is = |lap: usize, intensity| laps.get(lap).is_some_and(|lap| lap.0 == Some(intensity));
    let blocks = stretches(laps.len(), |lap| is(lap, Intensity::Active));
    let reps = blocks.iter().filter_map(|block| {
        let seconds = laps[block.start].1.start..laps[block.end - 1].1.end;
        // Some watches call the warm-up active too.
        let is_hard = outputs.is_empty() || outputs.iter().any(|output| output.is_work(&seconds));
        let is_skipped = !outputs.is_empty() && seconds.len() < SHORTEST_MARKED_S;
        (is_hard && !is_skipped && neighbours(block).any(|lap| is(lap, Intensity::Rest))).then_some(seconds)
    });
    reps.collect()
}

fn neighbours(block: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
    block.start.checked_sub(1).into_iter().chain([block.end])
}

struct Output<'a> {
    series: &'a Series,
    values: &'a Channel,
    contrast: Contrast,
    median: f64,
}

impl<'a> Output<'a> {
    fn new(series: &'a Series, values: &'a Channel, contrast: Contrast) -> Option<Self> {
        Some(Self { series, values, contrast, median: working_median(values.values(..))? })
    }

    /// Laps of the athlete's own that are much harder than those beside them.
    fn by_laps(&self, laps: &Laps) -> Reps {
        let laps: Vec<Range<usize>> = laps.iter().map(|lap| lap.1.clone()).filter(|lap| lap.len() >= 10).collect();
        let metres = |lap: &Range<usize>| self.series.distance_in(lap.clone());
        let are_automatic = |pair: &&[Range<usize>]| {
            metres(&pair[0]).zip(metres(&pair[1])).is_some_and(|(a, b)| a >= 400.0 && (a - b).abs() < 0.03 * a)
        };
        if 2 * laps.windows(2).filter(are_automatic).count() >= laps.len() {
            return vec![];
        }
        let stands_out = |(number, lap): &(usize, &Range<usize>)| {
            let mut beside = neighbours(&(*number..number + 1)).filter_map(|other| laps.get(other));
            self.is_work(lap) && beside.all(|other| self.is_harder(lap, other.clone(), other.len() as u32))
        };
        let efforts: Vec<_> = laps.iter().enumerate().filter(stands_out).map(|(_, lap)| lap.clone()).collect();
        self.sets(&efforts).flatten().cloned().collect()
    }

    fn by_surges(&self) -> Reps {
        // Where reps fill most of a session its median is their pace, and only the warm-up shows what is easy.
        let warm_up = working_median(self.values.values(..WARM_UP_S.min(self.series.len())));
        let easy = warm_up.map_or(self.median, |warm_up| (warm_up * WARM_UP_TO_EASY).min(self.median));
        let smooth = self.values.smoothed(REACH_S);
        let readings = self.contrast.edges.iter().map(|edge| {
            let mut surges = self.bouts(|second| smooth.get(second) >= Some(edge * easy));
            surges.retain(|surge| self.values.mean(surge.clone()) >= Some(self.contrast.over_easy * easy));
            let surges = self.without_lulls(&surges, easy);
            let is_clear = |set: &&[Range<usize>]| {
                let work_s: usize = set.iter().map(ExactSizeIterator::len).sum();
                work_s >= LEAST_WORK_S * if set.len() == 2 { 2 } else { 1 } && self.fit(set, &smooth) >= LEAST_FIT
            };
            self.sets(&surges).filter(is_clear).flatten().cloned().collect::<Reps>()
        });
        // Not the reading with the most reps: too high an edge cuts long ones in two.
        let best = readings.max_by(|one, other| self.explained(one).total_cmp(&self.explained(other)));
        self.sharpened(best.unwrap_or_default())
    }

    /// Joins two surges across a break that is no recovery: it is not slack, and is far shorter than the usual one, or
    /// than the longest if it is still hard.
    fn without_lulls(&self, surges: &[Range<usize>], easy: f64) -> Reps {
        let gap_s =
            |before: &Range<usize>, after: &Range<usize>| f64::from(self.series.elapsed_s(before.end - 1..after.start));
        let gaps = || surges.windows(2).map(|pair| gap_s(&pair[0], &pair[1]));
        let (usual_s, longest_s) = (median(gaps()).unwrap_or(0.0), gaps().fold(0.0, f64::max));
        let is_lull = |before: &Range<usize>, after: &Range<usize>| {
            let (output, gap_s) = (self.values.mean(before.end..after.start).unwrap_or(0.0), gap_s(before, after));
            let recovery_s = if output >= self.contrast.over_easy * easy { longest_s } else { usual_s };
            output >= LULL_OF_EASY * easy
                && LULL_TIMES * gap_s <= recovery_s
                && 2.0 * gap_s <= (before.len() + after.len()) as f64
        };
        surges.chunk_by(is_lull).map(|parts| parts[0].start..parts[parts.len() - 1].end).collect()
    }

    /// The sum of squares that lies between these reps and all the rest.
    fn explained(&self, reps: &Reps) -> f64 {
        let tally = |(count, sum): (f64, f64), value| (count + 1.0, sum + value);
        let (work_s, work) = reps.iter().flat_map(|rep| self.values.values(rep.clone())).fold((0.0, 0.0), tally);
        let (all_s, all) = self.values.values(..).fold((0.0, 0.0), tally);
        work * work / work_s.max(1.0) + (all - work).powi(2) / (all_s - work_s).max(1.0)
    }

    /// Moves each edge to where output passes half-way between the rep and what is beside it.
    fn sharpened(&self, mut reps: Reps) -> Reps {
        let (series, gap) = (self.series, SHORTEST_RECOVERY_S as usize);
        for number in 0..reps.len() {
            let Range { start, end } = reps[number];
            let Some(work) = self.values.mean(start..end) else { continue };
            let inward = EDGE_REACH_S.min((end - start) / 3);
            let floor = number.checked_sub(1).map_or(0, |before| reps[before].end + gap);
            let ceiling = reps.get(number + 1).map_or(series.len(), |next| next.start.saturating_sub(gap));
            let before = start.saturating_sub(EDGE_REACH_S).max(floor).min(start)..start;
            let after = end..(end + EDGE_REACH_S).min(ceiling).max(end);
            // Walks outwards, and gives the last second of the rep. A pause is an edge already.
            let edge = |seconds: Range<usize>, beside: Range<usize>, backwards: bool| {
                let is_unbroken = series.elapsed_s(seconds.clone()) as usize == seconds.len();
                let level = work.midpoint(self.values.mean(beside).filter(|_| is_unbroken)?);
                let outwards: Vec<usize> = if backwards { seconds.rev().collect() } else { seconds.collect() };
                let sums = outwards.into_iter().scan(0.0, |sum, second| {
                    *sum += self.values.get(second).unwrap_or(0.0) - level;
                    Some((second, *sum))
                });
                sums.max_by(|one, other| one.1.total_cmp(&other.1)).map(|(second, _)| second)
            };
            reps[number] = edge(before.start..start + inward, before, true).unwrap_or(start)
                ..edge(end - inward..after.end, after, false).map_or(end, |last| last + 1);
        }
        reps
    }

    /// A recording of the reps alone, which are all much of a length.
    fn by_pauses(&self) -> Reps {
        let series = self.series;
        if f64::from(series.elapsed_s(0..series.len())) < (1.0 + PAUSED_FOR_RECOVERY) * series.len() as f64 {
            return vec![];
        }
        let bouts = self.bouts(|_| true);
        let usual = median(bouts.iter().map(|bout| bout.len() as f64)).unwrap_or(0.0);
        let alike: Reps =
            bouts.iter().filter(|bout| (bout.len() as f64 / usual - 1.0).abs() <= 0.15).cloned().collect();
        if alike.len() >= 4 && 4 * alike.len() >= 3 * bouts.len() { alike } else { vec![] }
    }

    /// Stretches long enough for a rep, joined across lapses too short for a recovery.
    fn bouts(&self, holds: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
        let at_s = &self.series.at_s;
        let mut bouts: Vec<Range<usize>> = vec![];
        for second in (0..at_s.len()).filter(|second| holds(*second)) {
            match bouts.last_mut() {
                Some(last) if at_s[second] - at_s[last.end - 1] <= SHORTEST_RECOVERY_S => last.end = second + 1,
                _ => bouts.push(second..second + 1),
            }
        }
        bouts.retain(|bout| bout.len() >= SHORTEST_REP_S);
        bouts
    }

    /// The runs of two or more like efforts with real recoveries between them.
    fn sets<'e>(&self, efforts: &'e [Range<usize>]) -> impl Iterator<Item = &'e [Range<usize>]> {
        let series = self.series;
        let are_linked = move |before: &Range<usize>, after: &Range<usize>| {
            let (rep_s, rest_s) = (before.len() as u32, series.at_s[after.start] - series.at_s[before.end - 1] - 1);
            let shortest_s = (rep_s / REP_OVER_RECOVERY).clamp(SHORTEST_RECOVERY_S, TRAFFIC_S);
            (shortest_s..=LONGEST_RECOVERY_S.min(RECOVERY_OVER_REP * rep_s)).contains(&rest_s)
                && (1.0 / MOST_UNLIKE..=MOST_UNLIKE).contains(&(after.len() as f64 / f64::from(rep_s)))
                && [before, after].iter().all(|effort| self.is_harder(effort, before.end..after.start, rest_s))
        };
        let sets = efforts.chunk_by(are_linked);
        sets.filter(move |set| set.len() >= 2 && heart_agrees(series, set) && !is_downhill(series, set))
    }

    /// How well two levels describe a set, from 0 to 1. Pauses are recoveries at no output, or nothing, as fits best.
    fn fit(&self, set: &[Range<usize>], smooth: &Channel) -> f64 {
        let (first, last) = (set[0].start, set[set.len() - 1].end);
        let work_s = set.iter().map(ExactSizeIterator::len).sum::<usize>() as f64;
        let work: f64 = set.iter().flat_map(|rep| smooth.values(rep.clone())).sum();
        let all: f64 = smooth.values(first..last).sum();
        let squares: f64 = smooth.values(first..last).map(|value| value * value).sum();
        let fit = |all_s: f64| {
            let level = all * all / all_s;
            (work * work / work_s + (all - work).powi(2) / (all_s - work_s).max(1.0) - level) / (squares - level)
        };
        fit(self.series.elapsed_s(first..last).into()).max(fit((last - first) as f64))
    }

    fn is_work(&self, seconds: &Range<usize>) -> bool {
        !seconds.is_empty() && self.values.mean(seconds.clone()) >= Some(SLACK * self.median)
    }

    /// On foot a rep is faster over the ground too: an even pace over hills is not one.
    fn is_harder(&self, effort: &Range<usize>, recovery: Range<usize>, elapsed_s: u32) -> bool {
        let over = |channel: &Channel, times: f64| {
            let easy = channel.values(recovery.clone()).sum::<f64>() / f64::from(elapsed_s);
            channel.mean(effort.clone()) >= Some(times * easy)
        };
        over(self.values, self.contrast.over_recovery)
            && (self.series.flat_speed.is_empty() || over(&self.series.speed, SPEED.over_recovery))
    }
}

fn heart_agrees(series: &Series, set: &[Range<usize>]) -> bool {
    let bpm = |second| series.calm_heart_rate.get(second);
    let fall = mean(set.windows(2).filter_map(|pair| Some(bpm(pair[0].end - 1)? - bpm(pair[1].start)?)));
    let is_quick = set.len() >= 3 && set.windows(2).all(|pair| pair[1].start - pair[0].start <= QUICK_CYCLE_S);
    is_quick || fall.is_none_or(|fall| fall >= LEAST_FALL_BPM.max(LEAST_TOTAL_FALL_BPM / (set.len() - 1) as f64))
}

fn is_downhill(series: &Series, set: &[Range<usize>]) -> bool {
    let in_reps = |channel: &Channel| mean(set.iter().flat_map(|rep| channel.values(rep.clone())));
    let rests = set.windows(2).map(|pair| pair[0].end..pair[1].start);
    let rest_s: u32 = rests.clone().map(|rest| series.at_s[rest.end] - series.at_s[rest.start - 1] - 1).sum();
    let easy = rests.flat_map(|rest| series.flat_speed.values(rest)).sum::<f64>() / f64::from(rest_s);
    let speeds = in_reps(&series.flat_speed).zip(in_reps(&series.speed));
    speeds.is_some_and(|(flat, speed)| flat < OVER_ON_THE_FLAT * easy || flat < DOWNHILL * speed)
}

fn working_median(values: impl Iterator<Item = f64>) -> Option<f64> {
    median(values.filter(|value| *value >= STOPPED_MPS))
}
