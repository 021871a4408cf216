//! What a reader of recordings collects, and how it becomes a session.

use std::ops::Range;

use spotter_model::activity::{About, ActivityType, MAX_SECONDS, Point, Session, Start, Stated, StrengthSet, Track};

use super::{Unreadable, distance, readings};

const HOUR: u32 = 3600;
/// Points this long before the stated start belong to its first second.
const EARLY_S: u32 = 60;
/// No pause is this long: the clock jumped.
const JUMP_S: u32 = 72 * HOUR;
/// Up to `STRAYS` points at either end that lie this far from the rest have a wrong time. So has such a start.
const STRAY_S: u32 = 12 * HOUR;
const STRAYS: usize = 3;

/// Times, those in `track` too, are seconds on the file's own clock. Nothing need be in order or in range.
#[derive(Default)]
pub(crate) struct Draft {
    pub start: Option<u32>,
    pub about: About,
    pub stated: Stated,
    pub sets: Vec<StrengthSet>,
    pub track: Track,
    /// The file says that its cadence is of steps, whatever the sport.
    pub counts_steps: bool,
}

impl Draft {
    /// `dated` turns a time on the file's clock into a start. `None` if nothing was recorded.
    pub fn finish(
        mut self,
        dated: impl FnOnce(u32) -> Result<Start, Unreadable>,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Session>, Unreadable> {
        let count = self.track.points.len();
        self.order_points();
        let Some(start) = self.settled_start(warnings) else { return Ok(None) };
        let points = &mut self.track.points;
        points.drain(..points.partition_point(|point| point.at_s < start.saturating_sub(EARLY_S)));
        if points.len() < count {
            let left_out = count - points.len();
            warnings.push(format!("{left_out} of {count} points are left out: their times lie outside the activity"));
        }
        if points.last().is_some_and(|last| last.at_s.saturating_sub(start) > MAX_SECONDS) {
            return Err(Unreadable::OverLimit("an activity in the file lasts more than 7 days; split it".into()));
        }

        let Self { about, stated, sets, track, counts_steps, .. } = self;
        let mut session = Session { start: dated(start)?, about, stated, sets, track };
        readings::keep_plausible(&mut session);
        count_from(start, &mut session);
        distance::settle(&mut session.track);
        join(&mut session.track.pauses);
        readings::drop_silent_sensors(&mut session);
        if counts_steps || session.about.kind.is_some_and(ActivityType::is_on_foot) {
            readings::count_both_feet(&mut session);
        }
        if session.track.points.iter().any(|point| point.position.is_some()) {
            session.about.indoor.get_or_insert(false);
        }
        let Stated { timer_s, elapsed_s, distance_m, .. } = session.stated;
        let lasted = timer_s.or(elapsed_s).is_some() || distance_m.is_some();
        Ok((lasted || session.track.points.len() > 1 || !session.sets.is_empty()).then_some(session))
    }

    /// Sorts the points, and keeps the stretch of time around the middle one.
    fn order_points(&mut self) {
        let points = &mut self.track.points;
        if !points.is_sorted_by_key(|point| point.at_s) {
            points.sort_by_key(|point| point.at_s);
        }
        let count = points.len();
        let breaks_before = |index: &usize| {
            let few_beyond = count > 3 * STRAYS && (*index <= STRAYS || count - index <= STRAYS);
            points[*index].at_s - points[index - 1].at_s > if few_beyond { STRAY_S } else { JUMP_S }
        };
        let from = (1..=count / 2).rev().find(breaks_before).unwrap_or(0);
        let to = (count / 2 + 1..count).find(breaks_before).unwrap_or(count);
        points.truncate(to);
        points.drain(..from);
    }

    fn settled_start(&self, warnings: &mut Vec<String>) -> Option<u32> {
        let points = &self.track.points;
        let (Some(first), Some(middle)) = (points.first(), points.get(points.len() / 2)) else { return self.start };
        let fitting = first.at_s.saturating_sub(STRAY_S)..=middle.at_s.saturating_add(EARLY_S);
        match self.start {
            Some(start) if fitting.contains(&start) => return Some(start),
            Some(_) => warnings.push("the stated start does not fit the points, so the first point's is used".into()),
            None => {}
        }
        Some(first.at_s)
    }
}

/// The pause that a break in a track stands for. A point covers the second that ends at it.
pub(crate) fn pause_between(before: &Point, after: &Point) -> Range<u32> {
    before.at_s..after.at_s.saturating_sub(1).max(before.at_s)
}

fn count_from(start: u32, session: &mut Session) {
    let Track { points, pauses, laps, beats, .. } = &mut session.track;
    points.iter_mut().for_each(|point| point.at_s = point.at_s.saturating_sub(start));
    let stated_s = session.stated.elapsed_s.or(session.stated.timer_s).unwrap_or(0.0).ceil() as u32;
    let end_s = points.last().map_or(0, |last| last.at_s).max(stated_s);
    let since = |time: u32| time.saturating_sub(start).min(end_s);

    pauses.retain(|pause| {
        pause.end.saturating_sub(start) <= end_s + STRAY_S && start.saturating_sub(pause.start) <= STRAY_S
    });
    pauses.iter_mut().for_each(|pause| *pause = since(pause.start)..since(pause.end));
    pauses.sort_by_key(|pause| pause.start);
    laps.iter_mut().for_each(|lap| lap.start_s = since(lap.start_s));
    laps.sort_by_key(|lap| lap.start_s);
    // Beats keep their order, so one with a wrong time takes that of the beat before.
    let mut latest = 0;
    for beat in beats {
        latest = Some(beat.at_s.saturating_sub(start)).filter(|at_s| *at_s <= end_s).unwrap_or(0).max(latest);
        beat.at_s = latest;
    }
}

/// Leaves no pause that is empty or touches another.
fn join(pauses: &mut Vec<Range<u32>>) {
    pauses.retain(|pause| !pause.is_empty());
    pauses.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}
