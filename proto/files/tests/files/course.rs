use serde_json::json;
use spotter_files::workout::{Format, write};
use spotter_model::workout::Thresholds;

use crate::round_trip::THRESHOLDS;
use crate::workouts::*;

/// The rows begin on line 5.
fn course(columns: &str, rows: &str) -> String {
    format!("[COURSE HEADER]\n{columns}\n[END COURSE HEADER]\n[COURSE DATA]\n{rows}\n[END COURSE DATA]\n")
}

#[test]
fn points_become_steps_and_messages_become_cues() {
    let read = read(include_str!("../samples/tempo.erg"));
    let steps = json!([
        {"duration_secs": 330, "power_w": 100, "power_end_w": 180},
        {"duration_secs": 885, "power_w": 212.5, "cues": [{"at_secs": 10, "text": "Settle in for 15"}]},
        {"duration_secs": 15, "power_w": 1100}]);
    assert_steps(&read, steps);
    assert_eq!((read.workout.name.as_str(), read.warnings.len()), ("Tempo", 0));
    assert_eq!(self::read(write(&read.workout, Format::Erg, Thresholds::default()).unwrap().bytes), read);
}

#[test]
fn the_columns_decide_the_unit() {
    let rows = "0 80\n1 80\n1 LAP";
    assert_steps(&read(course("FTP = 300\nMINUTES PERCENT", rows)), json!([{"duration_secs": 60, "ftp_pct": 80}]));
    let in_watts = read(course("FTP = 300\nMINUTES WATTS", rows));
    assert_steps(&in_watts, json!([{"duration_secs": 60, "power_w": 80}]));
    assert_warns(&in_watts.warnings, "threshold of 300 W");
    assert_eq!(in_watts.workout.name, "Fallback");
}

#[test]
fn rounding_does_not_add_up() {
    let rows: Vec<_> = (0..=100).map(|row| format!("{:.2} 50", f64::from(row) * 0.34)).collect();
    assert_eq!(read(course("MINUTES PERCENT", &rows.join("\n"))).workout.total_seconds(), Some(34 * 60));
}

#[test]
fn an_error_names_the_line() {
    for (rows, words) in [
        ("0 100\n5 100\n3 100", "line 7: time goes backwards"),
        ("5 100\n10 200", "line 5: the first row must be at 0"),
        ("0 100\n5 hard", "line 6: \"hard\" is not a number"),
        ("0 100\n5 -100", "line 6: \"-100\" is not a number"),
        ("0 100\n5 1,100", "line 6: 1,100 could mean"),
        ("0 100\n5 1 100", "line 6: a row is minutes and a power"),
        ("0,100\n5,5,100", "line 6: a row is minutes and a power"),
        ("0 100\n5 50%", "line 6: a step cannot run between watts and percent"),
        ("0 100\n5 9000", "line 6: power_end_w must be"),
    ] {
        assert_unreadable(course("MINUTES WATTS", rows), words);
    }
    assert_unreadable(course("", "0 100"), "line 5: the header needs");
    assert_unreadable(course("DISTANCE GRADE WIND", "0 1 0"), "line 2: the columns must be");
    assert_unreadable(course("MINUTES WATTS", "0 1\n1 1").repeat(2), "a second workout");
    let rows: Vec<_> = (0..1002).map(|minute| format!("{minute} 50")).collect();
    assert_unreadable(course("MINUTES WATTS", &rows.join("\n")), "line 1006: the workout comes to more than 1000");
}

#[test]
fn a_file_that_stops_short_is_pointed_out() {
    assert_warns(&read(course("MINUTES WATTS", "0 1\n1 1").replace("[END COURSE DATA]", "")).warnings, "cut short");
}

#[test]
fn shares_become_watts_and_advice_is_dropped_with_a_warning() {
    let ride =
        workout("cycling", json!([{"repeat": 2, "steps": [{"duration_secs": 7, "ftp_pct": 80, "cadence": 90}]}]));
    assert_unwritable(&ride, Format::Erg, "give a threshold power");
    let written = write(&ride, Format::Erg, THRESHOLDS).unwrap();
    assert_steps(
        &read(written.bytes),
        json!([{"duration_secs": 7, "power_w": 200}, {"duration_secs": 7, "power_w": 200}]),
    );
    assert_warns(&written.warnings, "step 1, step 2: ERG has no cadences");
}

#[test]
fn what_is_not_power_over_time_is_refused() {
    let free = json!([{"duration_secs": 60, "free_ride": true}]);
    assert_unwritable(&workout("running", free.clone()), Format::Erg, "only cycling");
    assert_unwritable(&workout("cycling", free), Format::Mrc, "step 1: MRC cannot hold a step with no target");
    assert_unwritable(
        &workout("cycling", json!([{"open": true, "ftp_pct": 50}])),
        Format::Mrc,
        "step 1: MRC goes by time",
    );
}
