//! Tells readings from what a device writes when it has none.

use std::ops::RangeInclusive;

use spotter_model::activity::{ActivityType, Dynamics, Lap, MAX_SECONDS, Point, Position, Session, Stated};

type Span = RangeInclusive<f64>;

const SECONDS: Span = 0.0..=MAX_SECONDS as f64;
const METRES: Span = 0.0..=1e7;
const KMH: Span = 0.0..=400.0;
const BPM: Span = 1.0..=255.0;
const WATTS: Span = 0.0..=5_000.0;
const CADENCE: Span = 0.0..=300.0;
const CELSIUS: Span = -70.0..=70.0;
const PERCENT: Span = 0.1..=100.0;

/// Forgets every number that is out of range, as one that is not finite always is.
pub fn keep_plausible(session: &mut Session) {
    session.track.points.iter_mut().for_each(plausible_point);
    all_stated(session).for_each(plausible_stated);
    // A lap may be all pause, but a session's zero means that it was not timed.
    forget_zero(&mut session.stated.timer_s);
    forget_zero(&mut session.stated.elapsed_s);
}

/// A sensor that reads zero from start to end was not there.
pub fn drop_silent_sensors(session: &mut Session) {
    let points = &mut session.track.points;
    drop_if_silent(points, |point| &mut point.speed);
    drop_if_silent(points, |point| &mut point.cadence);
    drop_if_silent(points, |point| &mut point.power);
    drop_if_silent(points, |point| &mut point.temperature);
    drop_if_silent(points, |point| &mut point.distance);
    drop_if_silent(points, |point| &mut point.altitude);
    if points.iter().all(|point| point.altitude.is_none() && point.incline.is_none()) {
        all_stated(session).for_each(|stated| forget_zero(&mut stated.ascent_m));
    }
    if session.stated.distance_m.is_some_and(|distance| distance.0 == 0.0) {
        session.track.distance_was_zero = true;
        all_stated(session).for_each(|stated| forget_zero(&mut stated.distance_m));
    }
}

/// The formats count one leg, but some programs write both.
pub fn count_both_feet(session: &mut Session) {
    // One leg does not keep up this rate for a quarter of a session.
    let walked = matches!(session.about.kind, Some(ActivityType::Walk | ActivityType::Hike));
    let too_fast = if walked { 100.0 } else { 115.0 };
    let rates = session.track.points.iter().filter_map(|point| point.cadence).chain(session.stated.mean_cadence);
    let (all, fast) = rates
        .filter(|rate| *rate > 0.0)
        .fold((0usize, 0), |(all, fast), rate| (all + 1, fast + usize::from(rate >= too_fast)));
    if fast * 4 > all {
        return;
    }
    session.track.cadence_was_one_leg = true;
    let double = |cadence: &mut Option<f64>| *cadence = cadence.map(|one_leg| one_leg * 2.0);
    session.track.points.iter_mut().for_each(|point| double(&mut point.cadence));
    all_stated(session).for_each(|stated| double(&mut stated.mean_cadence));
}

/// A session's figures, for a file that states only those of its laps.
pub(crate) fn sum_of(laps: &[Lap]) -> Stated {
    let mut all: Vec<Stated> = laps.iter().map(|lap| lap.stated).collect();
    all.iter_mut().for_each(plausible_stated);
    type Figure = fn(&Stated) -> Option<f64>;
    let sum = |figure: Figure| all.iter().filter_map(figure).reduce(|sum, value| sum + value);
    let most = |figure: Figure| all.iter().filter_map(figure).reduce(f64::max);
    let mean = |figure: Figure| {
        let timed = all.iter().filter_map(|lap| figure(lap).zip(lap.timer_s));
        let (sum, seconds) = timed.fold((0.0, 0.0), |(sum, seconds), (value, s)| (sum + value * s, seconds + s));
        (seconds > 0.0).then(|| sum / seconds)
    };
    Stated {
        timer_s: sum(|lap| lap.timer_s),
        distance_m: sum(|lap| lap.distance_m.map(f64::from)).map(Into::into),
        calories: sum(|lap| lap.calories.map(f64::from)).map(Into::into),
        mean_hr: mean(|lap| lap.mean_hr.map(f64::from)).map(Into::into),
        max_hr: most(|lap| lap.max_hr.map(f64::from)).map(Into::into),
        mean_cadence: mean(|lap| lap.mean_cadence),
        mean_power_w: mean(|lap| lap.mean_power_w.map(f64::from)).map(Into::into),
        max_power_w: most(|lap| lap.max_power_w.map(f64::from)).map(Into::into),
        ..Stated::default()
    }
}

fn all_stated(session: &mut Session) -> impl Iterator<Item = &mut Stated> {
    session.track.laps.iter_mut().map(|lap| &mut lap.stated).chain([&mut session.stated])
}

fn plausible_point(point: &mut Point) {
    // A receiver without a fix reports 0, 0.
    point.position = point.position.filter(|&Position { latitude, longitude }| {
        latitude.abs() <= 90.0 && longitude.abs() <= 180.0 && (latitude, longitude) != (0.0, 0.0)
    });
    // An altitude field of zero bits reads as -500 m in FIT.
    keep(&mut point.altitude, -499.0..=12_000.0);
    keep(&mut point.distance, METRES);
    keep(&mut point.speed, KMH);
    keep(&mut point.incline, -50.0..=50.0);
    keep(&mut point.heart_rate, BPM);
    keep(&mut point.cadence, CADENCE);
    keep(&mut point.power, WATTS);
    keep(&mut point.temperature, CELSIUS);
    plausible_dynamics(&mut point.dynamics);
}

fn plausible_stated(stated: &mut Stated) {
    keep(&mut stated.timer_s, SECONDS);
    keep(&mut stated.elapsed_s, SECONDS);
    keep(&mut stated.distance_m, METRES);
    keep(&mut stated.ascent_m, 0.0..=60_000.0);
    keep(&mut stated.calories, 1.0..=60_000.0);
    for rate in [&mut stated.mean_hr, &mut stated.max_hr, &mut stated.hr_recovery] {
        keep(rate, BPM);
    }
    for power in [&mut stated.mean_power_w, &mut stated.max_power_w, &mut stated.weighted_power_w, &mut stated.ftp_w] {
        keep(power, WATTS);
        forget_zero(power);
    }
    keep(&mut stated.mean_cadence, CADENCE);
    forget_zero(&mut stated.mean_cadence);
    keep(&mut stated.flat_speed_kmh, KMH);
    forget_zero(&mut stated.flat_speed_kmh);
    keep(&mut stated.aerobic_effect, 0.0..=5.0);
    keep(&mut stated.anaerobic_effect, 0.0..=5.0);
    // Apps that do not work it out write 0.
    if stated.anaerobic_effect.is_none() {
        forget_zero(&mut stated.aerobic_effect);
    }
    keep(&mut stated.temperature_c, CELSIUS);
    plausible_dynamics(&mut stated.dynamics);
}

fn plausible_dynamics(dynamics: &mut Dynamics) {
    keep(&mut dynamics.stride_m, 0.01..=5.0);
    keep(&mut dynamics.ground_contact_ms, 1.0..=2_000.0);
    keep(&mut dynamics.vertical_oscillation_m, 0.001..=0.5);
    keep(&mut dynamics.vertical_ratio_pct, PERCENT);
    keep(&mut dynamics.left_contact_pct, PERCENT);
}

fn keep<T: Copy + Into<f64>>(value: &mut Option<T>, span: Span) {
    value.take_if(|value| !span.contains(&(*value).into()));
}

fn forget_zero<T: Copy + Into<f64>>(value: &mut Option<T>) {
    value.take_if(|value| (*value).into() == 0.0);
}

fn drop_if_silent<T: Copy + Into<f64>>(points: &mut [Point], sensor: impl Fn(&mut Point) -> &mut Option<T>) {
    let mut readings = points.iter_mut().filter_map(|point| *sensor(point)).peekable();
    if readings.peek().is_some() && readings.all(|reading| reading.into() == 0.0) {
        points.iter_mut().for_each(|point| *sensor(point) = None);
    }
}
