//! Shares out a file's messages among its sessions.

use std::mem;
use std::ops::Range;

use spotter_model::activity::{About, ActivityType, Beat, Point, Session, Track};
use spotter_model::{Bpm, Meters};

use super::Log;
use crate::contents::draft::Draft;
use crate::contents::{Unreadable, readings};
use crate::fit::FIRST_DATE;

/// How long a reading from outside the records stays true.
const FRESH_S: u32 = 5;
/// A watch takes the recovery heart rate this long after the timer stops.
const RECOVERY_S: u32 = 120;
/// Records may run this far past the end that their session states.
const OVERRUN_S: u32 = 60;

pub fn sessions(mut log: Log, damaged: bool, warnings: &mut Vec<String>) -> Result<Vec<Session>, Unreadable> {
    let mut drafts = drafts(&mut log, damaged);
    if let [only] = &mut drafts[..] {
        only.track.guided_steps = log.guided.number(&mut log.laps);
    }
    spread(&mut log.beats, &log.records.points);
    share(&mut drafts, log.records.points, |point| point.at_s, |draft| &mut draft.track.points);
    share(&mut drafts, log.laps, |lap| lap.start_s, |draft| &mut draft.track.laps);
    share(&mut drafts, log.beats, |beat| beat.at_s, |draft| &mut draft.track.beats);
    share(&mut drafts, pauses(log.timer), |pause| pause.start, |draft| &mut draft.track.pauses);
    for (time, set) in log.sets.named() {
        let index = owner(&drafts, time);
        drafts[index].sets.push(set);
    }
    restart_distances(&mut drafts);
    log.strap.rates.sort_by_key(|(time, _)| *time);
    log.records.pod_power.sort_by_key(|(time, _)| *time);

    let (mut sessions, alone) = (vec![], drafts.len() == 1);
    for mut draft in drafts {
        let Draft { start, about, stated, track, .. } = &mut draft;
        (about.source, about.device, about.name) = (log.device.source(), log.device.name(), log.workout_name.clone());
        about.indoor = about.indoor.or(log.device.is_virtual().then_some(true));
        redate(*start, &mut track.points);
        let on_foot = about.kind.is_some_and(ActivityType::is_on_foot);
        overlay(&mut track.points, &log.strap.rates, |point| &mut point.heart_rate);
        if on_foot && !track.points.iter().any(|point| point.power.is_some_and(|power| power.0 > 0.0)) {
            overlay(&mut track.points, &log.records.pod_power, |point| &mut point.power);
        }
        // Anywhere but on a belt, the grade is the road's.
        if !(on_foot && about.indoor == Some(true)) || track.points.iter().any(|point| point.position.is_some()) {
            track.points.iter_mut().for_each(|point| point.incline = None);
        }
        if track.points.is_empty() && stated.timer_s.or(stated.elapsed_s).is_none() {
            *stated = readings::sum_of(&track.laps);
            *start = start.or(track.laps.first().map(|lap| lap.start_s));
        }
        stated.ftp_w = stated.ftp_w.or(log.ftp.filter(|_| alone && about.kind == Some(ActivityType::Cycle)));
        stated.hr_recovery = log.recovery.and_then(|recovery| fall(track, recovery));
        sessions.extend(draft.finish(|time| log.clock.start(time, log.device.knows_its_zone()), warnings)?);
    }
    Ok(sessions)
}

/// At least one, in order of time.
fn drafts(log: &mut Log, damaged: bool) -> Vec<Draft> {
    let mut drafts = mem::take(&mut log.sessions);
    let is_whole = |draft: &Draft| draft.about.sport.as_deref() == Some("multisport");
    if !drafts.iter().all(is_whole) {
        drafts.retain(|draft| !is_whole(draft));
    }
    drafts.sort_by_key(|draft| draft.start);
    drafts.dedup_by(|next, kept| next.start == kept.start && next.about.sport == kept.about.sport);

    // A file that ends early lacks the summary of the sport that was under way.
    let stated_end = drafts.last().and_then(|last| {
        let lasted_s = last.stated.elapsed_s?.max(last.stated.timer_s.unwrap_or(0.0));
        last.start?.checked_add(lasted_s.ceil() as u32)
    });
    let overrun = |end: &u32| damaged && log.records.latest.saturating_sub(*end) > OVERRUN_S;
    let unfinished = stated_end.filter(overrun);
    if drafts.is_empty() || unfinished.is_some() {
        drafts.push(Draft { start: unfinished, ..Draft::default() });
    }
    if let Some(about) = drafts.last_mut().map(|last| &mut last.about).filter(|about| about.kind.is_none()) {
        let About { kind, sport, indoor, .. } = log.sport.take().unwrap_or_default();
        (about.kind, about.sport, about.indoor) = (kind, sport, indoor);
    }
    drafts
}

/// The last session that had started by `time`, or else the first.
fn owner(drafts: &[Draft], time: u32) -> usize {
    drafts.partition_point(|draft| draft.start <= Some(time)).saturating_sub(1)
}

fn share<T>(drafts: &mut [Draft], all: Vec<T>, time: impl Fn(&T) -> u32, list: impl Fn(&mut Draft) -> &mut Vec<T>) {
    if let [only] = drafts {
        *list(only) = all;
        return;
    }
    for item in all {
        list(&mut drafts[owner(drafts, time(&item))]).push(item);
    }
}

fn pauses(mut timer: Vec<(u32, bool)>) -> Vec<Range<u32>> {
    timer.sort_by_key(|(time, _)| *time);
    timer.dedup_by_key(|(_, running)| *running);
    timer.windows(2).filter(|pair| !pair[0].1).map(|pair| pair[0].0..pair[1].0).collect()
}

/// Some files have all their beats in one place, which says nothing of their times. They then run on from the start.
fn spread(beats: &mut [Beat], points: &[Point]) {
    let Some(first) = points.first() else { return };
    let total_ms: f64 = beats.iter().map(|beat| beat.interval.0).sum();
    if total_ms > f64::from(OVERRUN_S * 1000) && beats.windows(2).all(|pair| pair[0].at_s == pair[1].at_s) {
        let mut at = f64::from(first.at_s);
        for beat in beats {
            at += beat.interval.0 / 1000.0;
            beat.at_s = at as u32;
        }
    }
}

/// Most watches count distance on through all the sports of a race.
fn restart_distances(drafts: &mut [Draft]) {
    let mut reached = Meters::ZERO;
    for points in drafts.iter_mut().map(|draft| &mut draft.track.points) {
        let Some(first) = points.iter().find_map(|point| point.distance) else { continue };
        let origin = if first >= reached * 0.9 { reached.min(first) } else { Meters::ZERO };
        reached = points.iter().rev().find_map(|point| point.distance).unwrap_or(first);
        if origin > Meters::ZERO {
            points.iter_mut().for_each(|point| point.distance = point.distance.map(|distance| distance - origin));
        }
    }
}

/// A device that learns the date late gives it to the session, and leaves the records counting from power-on.
fn redate(start: Option<u32>, points: &mut [Point]) {
    let Some((start, first_s)) = start.zip(points.first().map(|first| first.at_s)) else { return };
    if start >= FIRST_DATE && points.iter().all(|point| point.at_s < FIRST_DATE) {
        points.iter_mut().for_each(|point| point.at_s = point.at_s.saturating_add(start - first_s));
    }
}

/// Gives each point the latest of `readings`, which are in order of time.
fn overlay<T: Copy>(points: &mut [Point], readings: &[(u32, T)], slot: impl Fn(&mut Point) -> &mut Option<T>) {
    if readings.is_empty() {
        return;
    }
    for point in points {
        let so_far = &readings[..readings.partition_point(|(time, _)| *time <= point.at_s)];
        if let Some((_, value)) = so_far.last().filter(|(time, _)| point.at_s - time <= FRESH_S) {
            *slot(point) = Some(*value);
        }
    }
}

/// The event holds the rate itself, and comes after any long stop: only one after the last counts.
fn fall(track: &Track, (time, rate): (u32, Bpm)) -> Option<Bpm> {
    let stop = time.checked_sub(RECOVERY_S)?;
    let mut ending = track.points.iter().rev().take_while(|point| point.at_s.abs_diff(stop) <= 3 * FRESH_S);
    Some(ending.find_map(|point| point.heart_rate)? - rate)
}
