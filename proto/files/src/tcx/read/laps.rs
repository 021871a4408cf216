//! When each lap began and when the timer stood still, neither of which TCX says reliably.

use std::cmp::Reverse;
use std::ops::Range;

use spotter_model::activity::{Lap, Point};

use crate::contents::draft::pause_between;
use crate::contents::moment::Moment;

/// A watch that saves memory leaves shorter gaps than this while it runs.
const LONG_GAP_S: usize = 15;

/// A lap, with indexes into the activity's points.
#[derive(Default)]
pub struct Stretch {
    pub lap: Lap,
    pub start: Option<Moment>,
    pub points: Range<usize>,
    /// Where a `Track` other than its first begins.
    pub breaks: Vec<usize>,
}

/// No lap starts before the points of the one before end: Polar states starts as if there had been no pause.
pub fn place(laps: &mut [Stretch], all: &[Point], mut due_s: u32) {
    let mut reached_s = None;
    for Stretch { lap, start, points, .. } in laps {
        let points = all.get(points.clone()).unwrap_or_default();
        let first_s = points.first().map(|first| first.at_s);
        let stated_s = start.map(|start| start.second).or(first_s).unwrap_or(due_s);
        lap.start_s = stated_s.max(reached_s.min(first_s).unwrap_or(0));
        due_s = lap.start_s.saturating_add(lap.stated.timer_s.unwrap_or(0.0) as u32);
        reached_s = points.last().map(|last| last.at_s).or(reached_s);
    }
}

pub fn pauses(laps: &[Stretch], all: &[Point]) -> Vec<Range<u32>> {
    let ends = laps.iter().skip(1).map(|next| Some(next.lap.start_s)).chain([None]);
    laps.iter().zip(ends).flat_map(|(lap, end_s)| lap.pauses(all, end_s)).collect()
}

impl Stretch {
    /// What the lap's timer lacks of the clock goes to the breaks between its tracks, and then to its longest gaps.
    fn pauses(&self, all: &[Point], end_s: Option<u32>) -> Vec<Range<u32>> {
        let mut pauses = self.marked_pauses(all);
        let Some(timer_s) = self.lap.stated.timer_s else { return pauses };
        let (start_s, points) = (self.lap.start_s, all.get(self.points.clone()).unwrap_or_default());
        let last_s = points.last().map_or(start_s, |last| last.at_s);
        let end_s = end_s.unwrap_or(last_s);
        let lacking_s = (f64::from(end_s.saturating_sub(start_s)) - timer_s) as u32;
        if lacking_s == 0 {
            return vec![];
        }
        let mut spare_s = pauses.iter().fold(lacking_s, |spare_s, pause| spare_s.saturating_sub(pause.len() as u32));

        pauses.sort_by_key(|pause| pause.start);
        let is_marked = |gap: &Range<u32>| pauses.binary_search_by_key(&gap.start, |pause| pause.start).is_ok();
        let inner = points.windows(2).map(|pair| pause_between(&pair[0], &pair[1]));
        let mut gaps: Vec<_> = inner.filter(|gap| gap.len() >= LONG_GAP_S && !is_marked(gap)).collect();
        gaps.extend(points.first().map(|first| start_s..first.at_s.saturating_sub(1)));
        gaps.push(last_s..end_s);
        gaps.sort_by_key(|gap| Reverse(gap.len()));
        for gap in gaps {
            let length_s = spare_s.min(gap.len() as u32);
            spare_s -= length_s;
            pauses.extend((length_s > 0).then(|| gap.end - length_s..gap.end));
        }
        pauses
    }

    fn marked_pauses(&self, all: &[Point]) -> Vec<Range<u32>> {
        let before = |index: &usize| Some(pause_between(all.get(index.checked_sub(1)?)?, all.get(*index)?));
        // The Forerunner 305 writes a pause as a track of its own: two points with a time and nothing else.
        let is_bare = |point: &Point| *point == Point { at_s: point.at_s, ..Point::default() };
        let whole_tracks = self.breaks.windows(2).filter_map(|track| match all.get(track[0]..track[1])? {
            [stop, start] if is_bare(stop) && is_bare(start) => Some(stop.at_s..start.at_s),
            _ => None,
        });
        self.breaks.iter().filter_map(before).chain(whole_tracks).filter(|pause| !pause.is_empty()).collect()
    }
}
