use std::io::{Cursor, Seek, Write};

use rustyfit::profile::mesgdef::{self, FileId, WorkoutStep};
use rustyfit::profile::typedef::{File, Sport, WktStepDuration as Until, WktStepTarget as Kind};
use rustyfit::proto::FIT;
use serde_json::json;
use spotter_files::workout::{Format, write};

use crate::fit_messages::{assert_fields, by_garmin};
use crate::recordings::interrupted;
use crate::round_trip::THRESHOLDS;
use crate::workouts::*;

const HILLS: &[u8] = include_bytes!("../samples/hills.fit");

struct Memory(Cursor<Vec<u8>>);

impl embedded_io::ErrorType for Memory {
    type Error = embedded_io::ErrorKind;
}

impl embedded_io::Write for Memory {
    fn write(&mut self, bytes: &[u8]) -> Result<usize, Self::Error> {
        Ok(self.0.write(bytes).unwrap())
    }

    fn flush(&mut self) -> Result<(), Self::Error> {
        Ok(())
    }
}

impl embedded_io::Seek for Memory {
    fn seek(&mut self, to: embedded_io::SeekFrom) -> Result<u64, Self::Error> {
        let embedded_io::SeekFrom::Current(by) = to else { panic!("the encoder seeks from where it is") };
        Ok(self.0.seek(std::io::SeekFrom::Current(by)).unwrap())
    }
}

fn file(sport: Sport, steps: &[WorkoutStep]) -> Vec<u8> {
    let (mut id, mut header) = (FileId::new(), mesgdef::Workout::new());
    (id.r#type, header.sport) = (File::WORKOUT, sport);
    let messages = [id.into(), header.into()].into_iter().chain(steps.iter().cloned().map(Into::into)).collect();
    let mut memory = Memory(Cursor::default());
    rustyfit::Encoder::new().encode(&mut memory, &mut FIT { messages, ..FIT::default() }).unwrap();
    memory.0.into_inner()
}

fn until(duration_type: Until, duration_value: u32) -> WorkoutStep {
    WorkoutStep { duration_type, duration_value, ..WorkoutStep::new() }
}

fn minute(target_type: Kind, low: u32, high: u32) -> WorkoutStep {
    WorkoutStep {
        target_type,
        custom_target_value_low: low,
        custom_target_value_high: high,
        ..until(Until::TIME, 60_000)
    }
}

fn repeat(from: u32, times: u32) -> WorkoutStep {
    WorkoutStep { target_value: times, ..until(Until::REPEAT_UNTIL_STEPS_CMPLT, from) }
}

#[test]
#[ignore = "needs Python with garmin-fit-sdk"]
fn garmins_decoder_reads_a_workout_as_it_was_written() {
    let steps = json!([
        {"name": "Côte", "open": true, "free_ride": true, "intensity": "warmup"},
        {"repeat": 3, "steps": [
            {"duration_secs": 90, "power_w": 300, "cadence": 90, "cadence_high": 100, "cues": [{"text": "Go"}]},
            {"distance_m": 500, "ftp_pct": 55, "hr_bpm": 120, "hr_high_bpm": 130, "intensity": "rest"}]}]);
    let file = by_garmin(&write(&workout("cycling", steps), Format::Fit, THRESHOLDS).unwrap().bytes);
    assert_fields(&file["workout_mesgs"], json!([{"wkt_name": "Test", "sport": "cycling", "num_valid_steps": 4}]));
    let steps = json!([
        {"wkt_step_name": "Côte", "duration_type": "open", "target_type": "open", "intensity": "warmup"},
        {"duration_time": 90, "custom_target_power_low": 1300, "secondary_custom_target_cadence_high": 100, "notes": "Go"},
        {"duration_distance": 500, "custom_target_power_high": 55, "secondary_custom_target_heart_rate_low": 220},
        {"message_index": 3, "duration_step": 1, "repeat_steps": 3}]);
    assert_fields(&file["workout_step_mesgs"], steps);
    let run = workout("running", json!([{"duration_secs": 60, "speed_kmh": 10.8}]));
    let file = by_garmin(&write(&run, Format::Fit, THRESHOLDS).unwrap().bytes);
    assert_fields(&file["workout_step_mesgs"], json!([{"custom_target_speed_low": 3, "custom_target_speed_high": 3}]));
}

#[test]
fn offsets_tell_watts_and_beats_from_percentages() {
    let steps =
        [(Kind::POWER, 1200, 1220), (Kind::POWER, 90, 80), (Kind::HEART_RATE, 240, 250), (Kind::HEART_RATE, 60, 70)];
    let read = read(file(Sport::CYCLING, &steps.map(|(kind, low, high)| minute(kind, low, high))));
    let expected = json!([
        {"duration_secs": 60, "power_w": 210},
        {"duration_secs": 60, "ftp_pct": 85},
        {"duration_secs": 60, "hr_bpm": 140, "hr_high_bpm": 150},
        {"duration_secs": 60, "free_ride": true, "cues": [{"text": "Aim for 60 to 70 % of maximum heart rate."}]}]);
    assert_steps(&read, expected);
    assert_warns(&read.warnings, "FIT step 1, FIT step 2: a machine holds one value");
}

#[test]
fn a_repeat_inside_a_repeat_is_written_out() {
    let [hard, easy] = [120, 50].map(|percent| minute(Kind::POWER, percent, percent));
    let read = read(file(Sport::CYCLING, &[hard, repeat(0, 2), easy, repeat(0, 3)]));
    let [hard, easy] = [120, 50].map(|percent| json!({"duration_secs": 60, "ftp_pct": percent}));
    assert_steps(&read, json!([{"repeat": 3, "steps": [hard, hard, easy]}]));
}

#[test]
fn a_step_that_waits_for_recovery_is_open_and_says_so() {
    let read = read(file(Sport::RUNNING, &[until(Until::HR_LESS_THAN, 225)]));
    let cues = json!([{"text": "Skip this step when heart rate is below 125 bpm."}]);
    assert_steps(&read, json!([{"open": true, "free_ride": true, "cues": cues}]));
    assert_warns(&read.warnings, "lasts until it is skipped");
}

#[test]
fn what_a_machine_cannot_safely_follow_is_refused_by_step() {
    let pace = minute(Kind::SPEED, 4000, 4000);
    let to_a_ceiling = WorkoutStep { duration_type: Until::HR_GREATER_THAN, duration_value: 270, ..pace.clone() };
    for (second, words) in [
        (to_a_ceiling, "cannot end on hr_greater_than"),
        (until(Until::REPEAT_UNTIL_TIME, 0), "cannot end on repeat_until_time"),
        (minute(Kind::POWER, 1250, 1260), "cannot hold a power"),
        (minute(Kind::SPEED, 4000, u32::MAX), "only one end"),
        (minute(Kind::SPEED, 40_000, 40_000), "speed_kmh must be"),
        (repeat(1, 2), "repeats from a step that is not before it"),
        (repeat(0, 0), "a count of 1 or more"),
        (repeat(0, u32::MAX - 1), "more than 1000 steps"),
    ] {
        let file = file(Sport::RUNNING, &[pace.clone(), second]);
        assert_unreadable(&file, "FIT step 2: ");
        assert_unreadable(&file, words);
    }
    assert_unreadable(file(Sport::CYCLING, &[minute(Kind::POWER, 80, 1250)]), "from a percentage to watts");
    assert_unreadable(file(Sport::GENERIC, std::slice::from_ref(&pace)), "names no sport");
    assert_unreadable(file(Sport::SWIMMING, &[pace]), "is for swimming");
}

#[test]
fn a_damaged_file_or_an_activity_is_refused() {
    assert_unreadable(&HILLS[..HILLS.len() - 1], "cut short");
    assert_unreadable(HILLS.repeat(2), "several FIT files");
    let mut flipped = HILLS.to_vec();
    flipped[100] ^= 1;
    assert_unreadable(flipped, "checksum");
    assert_unreadable(
        spotter_files::fit::write(&interrupted(spotter_model::Sport::Running)).unwrap(),
        "type is activity",
    );
}

#[test]
fn a_header_whose_own_checksum_is_zero_is_valid() {
    let mut bytes = HILLS[..HILLS.len() - 2].to_vec();
    bytes[12..14].fill(0);
    let shift = |crc: u16, _| (crc >> 1) ^ (0xa001 * (crc & 1));
    bytes.extend(bytes.iter().fold(0, |crc, byte| (0..8).fold(crc ^ u16::from(*byte), shift)).to_le_bytes());
    assert_eq!(read(bytes), read(HILLS));
}

#[test]
fn what_fit_cannot_hold_is_refused_or_named() {
    let ride = |step| workout("cycling", json!([{"repeat": 2, "steps": [{"open": true, "power_w": 99}]}, step]));
    let ramp = json!({"name": "Up", "duration_secs": 60, "power_w": 100, "power_end_w": 200});
    assert_unwritable(&ride(ramp), Format::Fit, "step 3 (\"Up\"): FIT cannot hold a ramp");
    assert_unwritable(&ride(json!({"open": true, "slope_pct": 3})), Format::Fit, "step 3: FIT cannot hold a slope");
    let steered = json!({"open": true, "hr_bpm": 140, "min_power_w": 100, "max_power_w": 200});
    assert_unwritable(&ride(steered), Format::Fit, "cannot hold steering");
    let written = write(&ride(json!({"open": true, "ftp_pct": 82.5})), Format::Fit, THRESHOLDS).unwrap();
    assert_eq!(written.warnings, ["step 3: the power is rounded to a whole number that FIT can hold"]);
}

#[test]
fn an_incline_becomes_a_note_and_cadence_on_foot_survives() {
    let written = write(&read(include_str!("../samples/hills.json")).workout, Format::Fit, THRESHOLDS).unwrap();
    assert_warns(&written.warnings, "no incline");
    let back = read(written.bytes).workout;
    let hill = back.steps().nth(1).unwrap();
    assert_eq!((hill.cues[0].text.as_str(), hill.cadence.unwrap().high), ("Set the incline to 4 %.", 180.0));
}
