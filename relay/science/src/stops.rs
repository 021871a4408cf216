//! Why the athlete stood still.

use std::ops::Range;

use spotter_model::activity::Session;

use crate::Series;
use crate::believable::STOPPED_MPS;
use crate::intervals::Rep;
use crate::reps::LONGEST_RECOVERY_S;

const SHORTEST_S: u32 = 5;
/// A stop this soon after the last rep is its recovery.
const AFTER_EFFORT_S: u32 = 30;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stops {
    /// Outdoors and brief, with no rep just before.
    pub traffic: Tally,
    pub recovery: Tally,
    pub other: Tally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub count: u32,
    pub seconds: u32,
}

impl Stops {
    /// Standing and a paused timer alike.
    pub fn of(session: &Session, series: &Series, reps: &[Rep], traffic_s: u32) -> Self {
        let moves = |second: &usize| {
            series.speed.get(*second).is_none_or(|mps| mps >= STOPPED_MPS) || series.power.get(*second) > Some(0.0)
        };
        let moving: Vec<u32> = (0..series.len()).filter(moves).map(|second| series.at_s[second]).collect();
        let recovery = |rep: &Rep| {
            let end_s = series.at_s[rep.stretch.seconds.clone().next_back()?] + 1;
            let rest_s = rep.recovery_s.filter(|rest_s| *rest_s <= LONGEST_RECOVERY_S);
            Some(end_s..end_s + rest_s.unwrap_or(AFTER_EFFORT_S))
        };
        let recoveries: Vec<Range<u32>> = reps.iter().filter_map(recovery).collect();
        let mut stops = Self::default();
        for stop in moving.windows(2).map(|pair| pair[0] + 1..pair[1]).filter(|it| it.end - it.start >= SHORTEST_S) {
            let next = recoveries.partition_point(|recovery| recovery.end <= stop.start);
            let seconds = stop.end - stop.start;
            let tally = match recoveries.get(next) {
                Some(recovery) if recovery.start < stop.end => &mut stops.recovery,
                _ if seconds < traffic_s && session.about.indoor != Some(true) => &mut stops.traffic,
                _ => &mut stops.other,
            };
            *tally = Tally { count: tally.count + 1, seconds: tally.seconds + seconds };
        }
        stops
    }
}
