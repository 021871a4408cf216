use jiff::Timestamp;
use rustyfit::profile::mesgdef::{Activity, Event, Hrv, Lap, Record, Session};
use rustyfit::profile::typedef::{EventType, MesgNum};
use serde_json::json;
use spotter_files::fit::{self, Unwritable};
use spotter_model::recording::{MAX_SAMPLES, Recording};
use spotter_model::{Grade, Meters, Millis, Sport};

use crate::fit_messages::{all, assert_fields, by_garmin};
use crate::recordings::{all_reading, interrupted, named, one_lap, recording};

/// Starts at 10:00 UTC, which is 06:30 where it is run.
fn with_everything(sport: Sport) -> Recording {
    let mut recording = Recording { utc_offset_s: -12_600, ..interrupted(sport) };
    let [first, paused, ..] = &mut recording.samples[..] else { panic!("it has six samples") };
    (first.cadence, first.incline, first.stride) = (Some(161.0), Some(Grade(-1.5)), Some(Meters(0.93)));
    first.beats = vec![Millis(499.8), Millis(510.7)];
    paused.beats = (301..308).map(|beat| Millis(beat.into())).collect();
    recording
}

fn timer(recording: &Recording) -> Vec<(u32, bool)> {
    let events: Vec<Event> = all(&fit::write(recording).unwrap(), MesgNum::EVENT);
    events
        .iter()
        .map(|event| (event.timestamp.0 - events[0].timestamp.0, event.event_type == EventType::START))
        .collect()
}

#[test]
#[ignore = "needs Python with garmin-fit-sdk"]
fn garmins_decoder_reads_an_activity_as_it_was_recorded() {
    let at = |second: u8| format!("2026-03-01T10:00:{second:02}+00:00");
    for (sport, sub_sport, cadence, fraction) in [
        (Sport::Running, "treadmill", 80, 0.5),
        (Sport::Walking, "indoor_walking", 80, 0.5),
        (Sport::Cycling, "indoor_cycling", 161, 0.0),
    ] {
        let file = by_garmin(&fit::write(&with_everything(sport)).unwrap());
        assert_fields(&file["file_id_mesgs"], json!([{"type": "activity", "time_created": at(0)}]));
        assert_fields(&file["workout_mesgs"], json!([{"wkt_name": "Easy 40"}]));
        let records = json!([
            {"timestamp": at(1), "speed": 2.5, "distance": 2.5, "grade": -1.5, "cadence": cadence,
                "fractional_cadence": fraction, "step_length": 930, "heart_rate": 120, "power": 200},
            {"timestamp": at(4), "speed": 3, "grade": null},
            {"timestamp": at(6), "distance": 6.5, "heart_rate": null, "power": null, "cadence": null}]);
        assert_fields(&file["record_mesgs"], records);
        let events = [(0, "start"), (1, "stop_all"), (3, "start"), (4, "stop_all"), (5, "start"), (6, "stop_all")];
        let events =
            events.map(|(second, kind)| json!({"event": "timer", "timestamp": at(second), "event_type": kind}));
        assert_fields(&file["event_mesgs"], json!(events));
        let beats = file["hrv_mesgs"].as_array().unwrap().iter().flat_map(|hrv| hrv["time"].as_array().unwrap());
        let beats: Vec<f64> = beats.filter_map(|beat| beat.as_f64()).collect();
        assert_eq!(beats, [0.5, 0.511, 0.301, 0.302, 0.303, 0.304, 0.305, 0.306, 0.307]);
        let laps = json!([
            {"start_time": at(0), "total_timer_time": 2, "total_elapsed_time": 4, "intensity": "active"},
            {"start_time": at(4), "total_timer_time": 0, "avg_heart_rate": null},
            {"start_time": at(5), "total_distance": 1, "intensity": "rest"}]);
        assert_fields(&file["lap_mesgs"], laps);
        let session = json!([{"sport": sport, "sub_sport": sub_sport, "start_time": at(0), "total_timer_time": 3,
            "total_elapsed_time": 6, "total_distance": 6.5, "max_heart_rate": 130, "avg_power": 210, "num_laps": 3}]);
        assert_fields(&file["session_mesgs"], session);
        let second = |time: &str| time.parse::<Timestamp>().unwrap().as_second();
        let local = second("2026-03-01T06:30:06Z") - second("1989-12-31T00:00:00Z");
        assert_fields(&file["activity_mesgs"], json!([{"timestamp": at(6), "local_timestamp": local}]));
    }
}

#[test]
fn local_time_is_utc_plus_the_offset() {
    let [activity] = &all::<Activity>(&fit::write(&with_everything(Sport::Running)).unwrap(), MesgNum::ACTIVITY)[..]
    else {
        panic!("there is one activity")
    };
    assert_eq!(activity.timestamp.0 - activity.local_timestamp.0, 12_600);
}

#[test]
fn every_beat_is_kept_through_a_pause() {
    let messages: Vec<Hrv> = all(&fit::write(&with_everything(Sport::Running)).unwrap(), MesgNum::HRV);
    let beats: Vec<u16> = messages.into_iter().flat_map(|hrv| hrv.time).filter(|beat| *beat != u16::MAX).collect();
    assert_eq!(beats, [500, 511, 301, 302, 303, 304, 305, 306, 307]);
}

#[test]
fn the_timer_starts_and_stops_in_turn_wherever_pauses_fall() {
    let paused = json!({"paused": true});
    let recording = one_lap(Sport::Cycling, json!([paused, {}, paused, paused]));
    assert_eq!(timer(&recording), [(0, true), (0, false), (1, true), (2, false)]);
    assert_eq!(timer(&one_lap(Sport::Cycling, json!([{}, {}]))), [(0, true), (2, false)]);
}

#[test]
fn cadence_on_foot_is_one_leg_and_its_fraction() {
    let written = |sport, cadence| {
        let record: Record = all(&fit::write(&all_reading(sport, cadence)).unwrap(), MesgNum::RECORD).remove(0);
        (record.cadence, record.fractional_cadence)
    };
    assert_eq!(written(Sport::Running, 167.0), (83, 64));
    assert_eq!(written(Sport::Walking, 119.999), (60, 0));
    assert_eq!(written(Sport::Cycling, 90.25), (90, 32));
}

#[test]
fn zero_is_written_and_what_does_not_fit_is_left_invalid() {
    let written = |value| {
        let record: Record = all(&fit::write(&all_reading(Sport::Cycling, value)).unwrap(), MesgNum::RECORD).remove(0);
        (record.power, record.speed, record.cadence, record.heart_rate)
    };
    assert_eq!(written(0.0), (0, 0, 0, u8::MAX));
    for value in [f64::NAN, f64::INFINITY, f64::MAX, 1e6, -5.0] {
        assert_eq!(written(value), (u16::MAX, u16::MAX, u8::MAX, u8::MAX), "{value}");
    }
}

#[test]
fn a_long_name_is_cut_between_characters() {
    let file = fit::write(&named(&"跑".repeat(120))).unwrap();
    assert_eq!(*all::<rustyfit::profile::mesgdef::Workout>(&file, MesgNum::WORKOUT)[0].wkt_name, "跑".repeat(84));
}

#[test]
fn the_longest_recording_fits() {
    let mut recording = all_reading(Sport::Running, 12.0);
    recording.samples = vec![recording.samples[0].clone(); MAX_SAMPLES];
    recording.laps.clear();
    let file = fit::write(&recording).unwrap();
    assert_eq!(all::<Session>(&file, MesgNum::SESSION)[0].total_timer_time, 48 * 3_600_000);
    assert_eq!(all::<Lap>(&file, MesgNum::LAP).len(), 1);
}

#[test]
fn a_date_or_laps_that_would_mislead_are_refused() {
    for started_at in [Timestamp::MIN, Timestamp::UNIX_EPOCH, "1995-01-01T00:00:00Z".parse().unwrap(), Timestamp::MAX] {
        let recording = Recording { started_at, ..interrupted(Sport::Running) };
        assert_eq!(fit::write(&recording), Err(Unwritable::Date(started_at)));
    }
    for laps in [json!([{"start_s": 1}]), json!([{"start_s": 0}, {"start_s": 9}])] {
        assert_eq!(fit::write(&recording(Sport::Running, laps, json!([{}, {}]))), Err(Unwritable::Shape));
    }
    assert_eq!(fit::write(&one_lap(Sport::Running, json!([]))), Err(Unwritable::Shape));
}
