//! `session` and `lap` messages.

use rustyfit::profile::{mesgdef, typedef};
use rustyfit::proto::Message;
use spotter_model::Kph;
use spotter_model::activity::{About, Dynamics, Lap, Mood, Stated};
use spotter_model::workout::Intensity;

use super::fields::Fields;
use crate::contents::draft::Draft;
use crate::contents::naming;

/// The stated start and figures. Laps and sessions have them under the same names but not the same numbers.
macro_rules! figures {
    ($kind:ident, $message:expr) => {{
        use mesgdef::$kind as Of;
        let fraction = $message.scaled(Of::AVG_FRACTIONAL_CADENCE, 128.0).unwrap_or(0.0);
        let stated = Stated {
            timer_s: $message.scaled(Of::TOTAL_TIMER_TIME, 1000.0),
            elapsed_s: $message.scaled(Of::TOTAL_ELAPSED_TIME, 1000.0),
            distance_m: $message.scaled(Of::TOTAL_DISTANCE, 100.0),
            ascent_m: $message.scaled(Of::TOTAL_ASCENT, 1.0),
            calories: $message.scaled(Of::TOTAL_CALORIES, 1.0),
            mean_hr: $message.scaled(Of::AVG_HEART_RATE, 1.0),
            max_hr: $message.scaled(Of::MAX_HEART_RATE, 1.0),
            mean_cadence: $message.scaled(Of::AVG_CADENCE, 1.0).map(|whole: f64| whole + fraction),
            mean_power_w: $message.scaled(Of::AVG_POWER, 1.0),
            max_power_w: $message.scaled(Of::MAX_POWER, 1.0),
            weighted_power_w: $message.scaled(Of::NORMALIZED_POWER, 1.0),
            flat_speed_kmh: $message.scaled(Of::AVG_GRADE_ADJUSTED_SPEED, 1000.0).map(Kph::from_mps),
            temperature_c: $message.scaled(Of::AVG_TEMPERATURE, 1.0),
            dynamics: Dynamics {
                stride_m: $message.scaled(Of::AVG_STEP_LENGTH, 10_000.0),
                ground_contact_ms: $message.scaled(Of::AVG_STANCE_TIME, 10.0),
                vertical_oscillation_m: $message.scaled(Of::AVG_VERTICAL_OSCILLATION, 10_000.0),
                vertical_ratio_pct: $message.scaled(Of::AVG_VERTICAL_RATIO, 100.0),
                left_contact_pct: $message.scaled(Of::AVG_STANCE_TIME_BALANCE, 100.0),
            },
            ..Stated::default()
        };
        let from_end = || $message.whole(Of::TIMESTAMP)?.checked_sub(stated.elapsed_s.or(stated.timer_s)? as u32);
        ($message.whole(Of::START_TIME).or_else(from_end), stated)
    }};
}

pub fn session(message: &Message) -> Draft {
    use mesgdef::Session;
    let (start, figures) = figures!(Session, message);
    let stated = Stated {
        ftp_w: message.scaled(Session::THRESHOLD_POWER, 1.0),
        aerobic_effect: message.scaled(Session::TOTAL_TRAINING_EFFECT, 10.0),
        anaerobic_effect: message.scaled(Session::TOTAL_ANAEROBIC_TRAINING_EFFECT, 10.0),
        ..figures
    };
    let about = About {
        rpe: message.scaled(Session::WORKOUT_RPE, 10.0).filter(|rpe| (0.1..=10.0).contains(rpe)),
        mood: message.byte(Session::WORKOUT_FEEL).and_then(mood),
        ..sport(message, Session::SPORT, Session::SUB_SPORT)
    };
    Draft { start, about, stated, ..Draft::default() }
}

/// A lap without a time is put at `now`.
pub fn lap(message: &Message, now: u32) -> Lap {
    let (start, stated) = figures!(Lap, message);
    Lap {
        start_s: start.unwrap_or(now),
        intensity: intensity(message, mesgdef::Lap::INTENSITY),
        stated,
        ..Lap::default()
    }
}

pub fn intensity(message: &Message, field: u8) -> Option<Intensity> {
    match message.byte(field).map(typedef::Intensity) {
        Some(typedef::Intensity::ACTIVE | typedef::Intensity::INTERVAL) => Some(Intensity::Active),
        Some(typedef::Intensity::REST | typedef::Intensity::RECOVERY) => Some(Intensity::Rest),
        Some(typedef::Intensity::WARMUP) => Some(Intensity::Warmup),
        Some(typedef::Intensity::COOLDOWN) => Some(Intensity::Cooldown),
        _ => None,
    }
}

pub fn sport_of_lap(message: &Message) -> Option<About> {
    Some(sport(message, mesgdef::Lap::SPORT, mesgdef::Lap::SUB_SPORT)).filter(|about| about.kind.is_some())
}

pub fn sport(message: &Message, sport: u8, sub_sport: u8) -> About {
    let byte = |field| message.byte(field).unwrap_or(u8::MAX);
    naming::of_profile(typedef::Sport(byte(sport)), typedef::SubSport(byte(sub_sport)))
}

/// Watches offer five faces, stored as 0, 25, 50, 75 and 100.
fn mood(feel: u8) -> Option<Mood> {
    match feel {
        0..=12 => Some(Mood::VeryHard),
        13..=37 => Some(Mood::Tired),
        38..=62 => Some(Mood::Okay),
        63..=87 => Some(Mood::Good),
        88..=100 => Some(Mood::Great),
        _ => None,
    }
}
