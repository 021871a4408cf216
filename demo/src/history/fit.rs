//! A session as the made-up watch would save it. A field's largest value means that it is absent.

use std::f64::consts::TAU;
use std::io::Cursor;

use anyhow::anyhow;
use embedded_io_adapters::std::FromStd;
use fastrand::Rng;
use jiff::Timestamp;
use jiff::tz::Offset;
use rustyfit::profile::mesgdef;
use rustyfit::profile::typedef::{self, DateTime, ExerciseCategory, LocalDateTime, SubSport};
use rustyfit::proto::Message;
use rustyfit::{Encoder, HeaderOption};
use spotter_model::Kph;
use spotter_model::workout::Intensity;

use super::body::{AEROBIC_HR, LOOP, Lap, Point, Totals};
use super::jitter;
use super::schedule::{Session, Sport};

/// Latitude and longitude of the route: open ocean, as far from land as can be.
const NOWHERE: (f64, f64) = (-48.88, -123.39);
const METRES_A_DEGREE: f64 = 111_195.0;
const SETS_A_LIFT: usize = 3;
/// Each with its number in the category, its repetitions, and the kilograms that it ends at.
const LIFTS: [(ExerciseCategory, u16, u16, f64); 5] = [
    (ExerciseCategory::SQUAT, typedef::SquatExerciseName::BARBELL_BACK_SQUAT.0, 5, 80.0),
    (ExerciseCategory::DEADLIFT, typedef::DeadliftExerciseName::ROMANIAN_DEADLIFT.0, 8, 70.0),
    (ExerciseCategory::BENCH_PRESS, typedef::BenchPressExerciseName::BARBELL_BENCH_PRESS.0, 6, 60.0),
    (ExerciseCategory::ROW, typedef::RowExerciseName::DUMBBELL_ROW.0, 10, 25.0),
    (ExerciseCategory::CALF_RAISE, typedef::CalfRaiseExerciseName::WEIGHTED_STANDING_CALF_RAISE.0, 12, 30.0),
];

/// Laps and sessions name their totals alike, but have no type in common.
macro_rules! summary {
    ($kind:ident, $start:expr, $totals:expr, $sport:expr) => {{
        let (mut message, totals) = (mesgdef::$kind::new(), $totals);
        (message.start_time, message.timestamp) = (DateTime($start), DateTime($start + totals.seconds));
        (message.total_timer_time, message.total_elapsed_time) = (totals.seconds * 1000, totals.seconds * 1000);
        message.total_distance = totals.distance.map_or(u32::MAX, |distance| (distance.0 * 100.0) as u32);
        message.total_calories = totals.calories as u16;
        (message.sport, message.sub_sport) = profile_sport($sport);
        message
    }};
}

pub fn encode(
    session: &Session,
    at: Timestamp,
    offset: Offset,
    laps: &[Lap],
    rng: &mut Rng,
) -> anyhow::Result<Vec<u8>> {
    let (start, totals) = (DateTime::from_unix_timestamp(at.as_second()).0, Totals::of(laps));
    let mut messages = Vec::from(heading(session, start));
    let (mut lap_start, mut heart) = (start, Heart::default());
    for lap in laps {
        for point in &lap.points {
            messages.push(record(session, start, point, rng));
            if session.has_beats {
                messages.push(heart.beats_until(point, rng));
            }
        }
        let mut summary = summary!(Lap, lap_start, Totals::of(std::slice::from_ref(lap)), session.sport);
        summary.intensity = match lap.intensity {
            Intensity::Warmup => typedef::Intensity::WARMUP,
            Intensity::Active => typedef::Intensity::ACTIVE,
            Intensity::Rest => typedef::Intensity::REST,
            Intensity::Cooldown => typedef::Intensity::COOLDOWN,
        };
        lap_start = summary.timestamp.0;
        messages.push(summary.into());
    }
    if session.sport == Sport::Strength {
        messages.extend(sets(session, start, totals.seconds));
    }
    let mut whole = summary!(Session, start, &totals, session.sport);
    whole.num_laps = laps.len() as u16;
    if session.sport == Sport::Run {
        (whole.total_training_effect, whole.total_anaerobic_training_effect) = training_effects(laps);
    }
    let mut activity = mesgdef::Activity::new();
    (activity.timestamp, activity.num_sessions) = (whole.timestamp, 1);
    activity.local_timestamp = LocalDateTime(whole.timestamp.0.saturating_add_signed(offset.seconds()));
    messages.extend([whole.into(), activity.into()]);

    let mut file = FromStd::new(Cursor::new(vec![]));
    let mut encoder = Encoder::builder().header_option(HeaderOption::Normal(15)).build();
    let mut stream = encoder.stream(&mut file);
    let written = messages.iter_mut().try_for_each(|message| stream.write_message(message));
    written.and_then(|()| stream.finish()).map_err(|error| anyhow!("cannot encode {}: {error}", session.name))?;
    Ok(file.into_inner().into_inner())
}

fn heading(session: &Session, start: u32) -> [Message; 2] {
    let (mut id, mut workout) = (mesgdef::FileId::new(), mesgdef::Workout::new());
    (id.r#type, id.manufacturer) = (typedef::File::ACTIVITY, typedef::Manufacturer::DEVELOPMENT);
    (id.product_name, id.time_created) = ("Made-up watch".into(), DateTime(start));
    workout.wkt_name = session.name.as_str().into();
    [id.into(), workout.into()]
}

fn profile_sport(sport: Sport) -> (typedef::Sport, SubSport) {
    match sport {
        Sport::Run => (typedef::Sport::RUNNING, SubSport::STREET),
        Sport::Ride => (typedef::Sport::CYCLING, SubSport::INDOOR_CYCLING),
        Sport::Strength => (typedef::Sport::TRAINING, SubSport::STRENGTH_TRAINING),
        Sport::Hike => (typedef::Sport::HIKING, SubSport::GENERIC),
    }
}

fn record(session: &Session, start: u32, point: &Point, rng: &mut Rng) -> Message {
    let mut record = mesgdef::Record::new();
    record.timestamp = DateTime(start + point.at_s);
    record.heart_rate = point.heart_rate.0.round() as u8;
    record.power = point.power.map_or(u16::MAX, |power| power.0.round() as u16);
    let legs = if session.sport == Sport::Ride { 1.0 } else { 2.0 };
    record.cadence = point.cadence.map_or(u8::MAX, |cadence| (cadence / legs).round() as u8);
    let (Some(speed), Some(cadence)) = (point.speed, point.cadence) else { return record.into() };
    record.distance = (point.distance.0 * 100.0) as u32;
    record.speed = (speed.mps() * 1000.0) as u16;
    record.altitude = ((point.altitude.0 + 500.0) * 5.0) as u16;
    let (radius, angle) = (LOOP.0 / TAU / METRES_A_DEGREE, TAU * (point.distance / LOOP));
    let semicircles = |degrees: f64| (degrees / 180.0 * 2f64.powi(31)) as i32;
    record.position_lat = semicircles(NOWHERE.0 + radius * angle.sin());
    record.position_long = semicircles(NOWHERE.1 + radius * angle.cos() / NOWHERE.0.to_radians().cos());
    if session.sport == Sport::Run {
        add_dynamics(&mut record, speed, cadence, rng);
    }
    record.into()
}

fn add_dynamics(record: &mut mesgdef::Record, speed: Kph, cadence: f64, rng: &mut Rng) {
    let stride_mm = speed.mps() * 60_000.0 / cadence;
    let bounce_mm = 72.0 + 1.2 * speed.0 + 2.0 * jitter(rng);
    record.step_length = (stride_mm * 10.0) as u16;
    record.vertical_oscillation = (bounce_mm * 10.0) as u16;
    record.vertical_ratio = (bounce_mm / stride_mm * 10_000.0) as u16;
    record.stance_time = ((375.0 - 10.5 * speed.0 + 5.0 * jitter(rng)) * 10.0) as u16;
    record.stance_time_balance = ((49.6 + 0.5 * jitter(rng)) * 100.0) as u16;
}

/// Aerobic and anaerobic, in tenths.
fn training_effects(laps: &[Lap]) -> (u8, u8) {
    let minutes = |weight: fn(f64) -> f64| {
        let seconds =
            |lap: &Lap| lap.points.iter().map(|point| weight(point.effort)).sum::<f64>() * f64::from(lap.tick_s);
        laps.iter().map(seconds).sum::<f64>() / 60.0
    };
    let effect = |dose: f64| (50.0 * (1.0 - (-dose).exp())) as u8;
    (effect(minutes(|effort| effort.powi(3)) / 27.0), effect(minutes(|effort| (effort - 1.0).max(0.0)) / 2.0))
}

fn sets(session: &Session, start: u32, seconds: u32) -> impl Iterator<Item = Message> {
    let every_s = seconds / (LIFTS.len() * SETS_A_LIFT) as u32;
    let lifts = LIFTS.into_iter().flat_map(|lift| [lift; SETS_A_LIFT]);
    lifts.zip(0..).map(move |((category, number, reps, kg), index)| {
        let mut set = mesgdef::Set::new();
        let (began, lasted_s) = (start + index * every_s, 4 * u32::from(reps));
        (set.start_time, set.timestamp, set.duration) = (DateTime(began), DateTime(began + lasted_s), lasted_s * 1000);
        (set.set_type, set.category, set.category_subtype) =
            (typedef::SetType::ACTIVE, [category].into(), [number].into());
        // Plates come in steps of 2.5 kg.
        (set.repetitions, set.weight) = (reps, ((kg * session.form / 2.5).round() * 2.5 * 16.0) as u16);
        set.into()
    })
}

#[derive(Default)]
struct Heart {
    last_beat_ms: f64,
    sway_ms: f64,
}

impl Heart {
    fn beats_until(&mut self, point: &Point, rng: &mut Rng) -> Message {
        // Beats follow each other less as the heart speeds up. To keep 0.22 of the last one's sway is an α1 of 0.75.
        let keeps = (0.22 + (AEROBIC_HR - point.heart_rate).0 / 35.0).clamp(-0.5, 0.8);
        let mut intervals = vec![];
        while self.last_beat_ms < f64::from(point.at_s) * 1000.0 {
            self.sway_ms = keeps * self.sway_ms + 9.0 * jitter(rng);
            let interval = (60_000.0 / point.heart_rate.0 + self.sway_ms).round();
            self.last_beat_ms += interval;
            intervals.push(interval as u16);
        }
        let mut hrv = mesgdef::Hrv::new();
        hrv.time = intervals.into();
        hrv.into()
    }
}
