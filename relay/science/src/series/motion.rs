//! Distance and speed, from an odometer that may stall, jump, reset or ride in a car.

use std::ops::Range;

use spotter_model::activity::{ActivityType, Session};

use super::clock::Clock;
use super::{Channel, mean, median, stretches};
use crate::believable::{self, STOPPED_MPS};
use crate::numbers::running_total;

/// An odometer that falls by more has been reset. One that falls by less will catch up.
const RESET_M: f64 = 50.0;
/// Up to this much is the lag of a timer that stops and starts by itself. More was covered off the clock.
const MOST_IN_PAUSE_M: f64 = 50.0;
/// A vehicle shows as a mean over one of these times that no runner could reach.
const VEHICLE_WINDOWS_S: [usize; 3] = [30, 120, 600];
/// Or as this speed with steps too long to be real.
const VEHICLE_MPS: f64 = 6.0;
/// A vehicle that is slow for less than this is waiting in traffic.
const TRAFFIC_S: usize = 120;
const BURST_MPS: f64 = 7.0;
const LONGEST_BURST_S: usize = 15;
const AROUND_BURST_S: usize = 5;
/// A smaller gain is an odometer catching up.
const LEAST_BURST_M: f64 = 15.0;

#[derive(Default)]
pub(super) struct Motion {
    pub distance: Vec<f64>,
    pub speed: Channel,
    pub carried: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Default)]
struct Step {
    metres: Option<f64>,
    /// In the pause that follows.
    in_pause: f64,
}

impl Motion {
    pub fn of(session: &Session, clock: &Clock, stated_speed: &Channel, cadence: &Channel) -> Self {
        let on_foot = session.about.kind.is_some_and(ActivityType::is_on_foot);
        let top = if on_foot { believable::SPRINT_MPS } else { *believable::SPEED.end() };
        let mut steps = steps(clock, top);
        // The last point's own second lies beyond the odometer, whose total must stand.
        let has_odometer = steps.iter().any(|step| step.metres.is_some());
        for (second, step) in steps.iter_mut().enumerate().rev().skip(has_odometer.into()) {
            step.metres = step.metres.or_else(|| stated_speed.get(second));
        }
        let carried = if on_foot { carried(&steps, cadence) } else { vec![] };
        let mut in_vehicle = vec![false; steps.len()];
        carried.iter().for_each(|ride| in_vehicle[ride.clone()].fill(true));
        let mut last_good = 0.0;
        for (step, in_vehicle) in steps.iter_mut().zip(&in_vehicle) {
            let top = if *in_vehicle { *believable::SPEED.end() } else { top };
            match step.metres {
                Some(metres) if metres > top => step.metres = Some(last_good),
                Some(metres) if !in_vehicle => last_good = metres,
                _ => {}
            }
        }
        if on_foot {
            level_bursts(&mut steps);
        }
        let mut distance = running_total(steps.iter().map(|step| step.metres.unwrap_or(0.0) + step.in_pause));
        let Some(total) = distance.last().copied().filter(|total| *total >= 1.0) else { return Self::default() };
        let scale = calibration(session, total, steps.len()).unwrap_or(1.0);
        distance.iter_mut().for_each(|metres| *metres *= scale);
        let own_steps = steps.iter().zip(in_vehicle).map(|(step, in_vehicle)| step.metres.filter(|_| !in_vehicle));
        Self { distance, speed: own_steps.map(|metres| Some(metres? * scale)).collect(), carried }
    }
}

/// A treadmill run is corrected afterwards in its summary alone. A track that is cut short must not be stretched.
fn calibration(session: &Session, metres: f64, seconds: usize) -> Option<f64> {
    let has_positions = || session.track.points.iter().any(|point| point.position.is_some());
    let is_whole = session.stated.timer_s.is_none_or(|timer_s| seconds as f64 >= 0.95 * timer_s);
    let scale = believable::within(Some(session.stated.distance_m?.0 / metres), 0.5..=2.0)?;
    (is_whole && (session.about.indoor == Some(true) || !has_positions())).then_some(scale)
}

fn steps(clock: &Clock, top: f64) -> Vec<Step> {
    let mut steps = vec![Step::default(); clock.at_s.len()];
    let mut last_mps = 0.0;
    for pair in odometer(clock, top).windows(2) {
        let [(from_s, from_m), (to_s, to_m)] = [pair[0], pair[1]];
        let (seconds, elapsed_s) = (clock.seconds(from_s, to_s), f64::from(to_s - from_s));
        let timer_s = seconds.len() as f64;
        let metres = if to_m < from_m { last_mps * timer_s } else { to_m - from_m };
        let was_paused = timer_s < elapsed_s;
        if !seconds.is_empty() {
            last_mps = if was_paused { (metres / timer_s).min(last_mps) } else { metres / timer_s };
            steps[seconds.clone()].fill(Step { metres: Some(last_mps), in_pause: 0.0 });
        }
        let rest = metres - last_mps * timer_s;
        if was_paused && (0.0..=top * (elapsed_s - timer_s)).contains(&rest) {
            let before_pause = clock.at_s[seconds.clone()].iter().zip(from_s..).take_while(|(at, due)| *at == due);
            if let Some(second) = (seconds.start + before_pause.count()).checked_sub(1) {
                steps[second].in_pause += rest;
            }
        }
    }
    steps.iter_mut().filter(|step| step.in_pause > MOST_IN_PAUSE_M).for_each(|step| step.in_pause = 0.0);
    steps
}

/// Times and metres. A reading that is unchanged is left out where the odometer was only late.
fn odometer(clock: &Clock, top: f64) -> Vec<(u32, f64)> {
    let mut readings: Vec<(u32, f64)> = Vec::with_capacity(clock.points.len());
    let mut unchanged_at = None;
    for point in &clock.points {
        let Some(metres) = believable::within(point.distance, believable::DISTANCE) else { continue };
        let (at_s, metres) = (point.at_s, metres.0);
        let Some(&(last_s, last_m)) = readings.last() else {
            let began_at_zero = (1..=clock.hold_s).contains(&at_s) && metres <= top * f64::from(at_s);
            readings.extend(began_at_zero.then_some((0, 0.0)));
            readings.push((at_s, metres));
            continue;
        };
        // Some devices write zero when they have no reading.
        if metres == 0.0 || (last_m - RESET_M..=last_m).contains(&metres) {
            unchanged_at = Some(at_s).filter(|at_s| *at_s > last_s);
            continue;
        }
        if let Some(still_s) = unchanged_at.take().filter(|still_s| *still_s < at_s) {
            let is_late = at_s - last_s <= clock.hold_s || metres - last_m > top * f64::from(at_s - still_s);
            readings.extend((!is_late).then_some((still_s, last_m)));
        }
        if at_s == last_s {
            readings.pop();
        }
        readings.push((at_s, metres));
    }
    readings.extend(unchanged_at.zip(readings.last().map(|(_, metres)| *metres)));
    if readings.iter().all(|(_, metres)| *metres == readings[0].1) { vec![] } else { readings }
}

fn carried(steps: &[Step], cadence: &Channel) -> Vec<Range<usize>> {
    // Capped, so that one jump of the position is not taken for a ride.
    let mps = |second: usize| steps[second].metres.unwrap_or(0.0).min(believable::SPRINT_MPS);
    let metres = running_total((0..steps.len()).map(mps));
    // Without a cadence, steps explain any speed.
    let strides =
        running_total((0..steps.len()).map(|second| cadence.get(second).unwrap_or(*believable::CADENCE.end()) / 60.0));
    let mut too_fast = vec![false; steps.len()];
    for window in VEHICLE_WINDOWS_S {
        let most = believable::fastest_run_mps(window as f64) * window as f64;
        let mut marked = 0;
        for end in window..metres.len() {
            let start = end - window;
            let covered = metres[end] - metres[start];
            let on_foot = (strides[end] - strides[start]) * believable::STRIDE.end();
            if covered > most || (covered > VEHICLE_MPS * window as f64 && covered > on_foot) {
                too_fast[start.max(marked)..end].fill(true);
                marked = end;
            }
        }
    }
    if !too_fast.contains(&true) {
        return vec![];
    }
    let own = (0..steps.len()).filter(|second| !too_fast[*second]).map(mps).filter(|mps| *mps >= STOPPED_MPS);
    let brisk = 1.25 * median(own).unwrap_or(0.0).min(VEHICLE_MPS / 1.25);
    // A ride reaches from where the speed left the athlete's own to where it came back.
    let fast = stretches(steps.len(), |second| mps(second) > brisk);
    let mut rides: Vec<Range<usize>> = vec![];
    for fast in fast.into_iter().filter(|fast| fast.clone().any(|second| mps(second) > VEHICLE_MPS)) {
        match rides.last_mut() {
            Some(ride) if fast.start - ride.end < TRAFFIC_S => ride.end = fast.end,
            _ => rides.push(fast),
        }
    }
    rides.retain(|ride| too_fast[ride.clone()].contains(&true));
    rides
}

/// A short burst at twice the speed to either side of it is a jump too small to be impossible.
fn level_bursts(steps: &mut [Step]) {
    let mps = |steps: &[Step]| mean(steps.iter().filter_map(|step| step.metres));
    for burst in stretches(steps.len(), |second| steps[second].metres > Some(BURST_MPS)) {
        let before = mps(&steps[burst.start.saturating_sub(AROUND_BURST_S)..burst.start]);
        let after = mps(&steps[burst.end..steps.len().min(burst.end + AROUND_BURST_S)]);
        let Some(around) = before.into_iter().chain(after).reduce(f64::max) else { continue };
        let least = around + around.max(LEAST_BURST_M / burst.len() as f64);
        if burst.len() <= LONGEST_BURST_S && mps(&steps[burst.clone()]) > Some(least) {
            steps[burst].iter_mut().for_each(|step| step.metres = Some(around));
        }
    }
}
