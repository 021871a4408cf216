use serde_json::json;
use spotter_files::workout::{Format, write};
use spotter_model::workout::Thresholds;

use crate::round_trip::THRESHOLDS;
use crate::workouts::*;

const RUN: &str = "<sportType>run</sportType><durationType>time</durationType>";

/// The steps begin on line 2.
fn zwo(header: &str, steps: &str) -> String {
    format!("<workout_file>{header}<workout>\n{steps}</workout></workout_file>")
}

#[test]
fn each_kind_of_step_is_read() {
    let read = read(include_str!("../samples/ride.zwo"));
    let steps = json!([
        {"duration_secs": 300, "ftp_pct": 40, "ftp_end_pct": 75, "intensity": "warmup",
            "cues": [{"at_secs": 10, "text": "Spin & smile"}]},
        {"repeat": 3, "steps": [{"duration_secs": 60, "ftp_pct": 112.5, "cadence": 95, "intensity": "active"},
            {"duration_secs": 120, "ftp_pct": 55, "intensity": "rest"}]},
        {"duration_secs": 600, "ftp_pct": 88, "cadence": 85, "cadence_high": 90},
        {"duration_secs": 120, "free_ride": true},
        {"duration_secs": 300, "ftp_pct": 60, "ftp_end_pct": 40, "intensity": "cooldown"}]);
    assert_steps(&read, steps);
    assert_eq!((read.workout.name.as_str(), read.warnings.len()), ("Côte & back", 0));
    let written = write(&read.workout, Format::Zwo, Thresholds::default()).unwrap();
    assert_eq!((self::read(written.bytes), written.warnings), (read, vec![]));
}

#[test]
fn a_range_or_zone_on_a_steady_step_is_not_a_ramp() {
    let steps = "<SteadyState Duration='60' PowerLow='0.5' PowerHigh='0.7'/><SteadyState Duration='9.9' Zone='2'/>";
    let read = read(zwo("", steps));
    assert_steps(&read, json!([{"duration_secs": 60, "ftp_pct": 60}, {"duration_secs": 10, "ftp_pct": 65}]));
    assert_warns(&read.warnings, "middle of the range");
    assert_warns(&read.warnings, "zone 2");
}

#[test]
fn a_cool_down_falls_whichever_way_it_is_written() {
    let read = read(zwo("", "<Cooldown Duration='60' PowerLow='0.3' PowerHigh='0.7'/>"));
    assert_steps(&read, json!([{"duration_secs": 60, "ftp_pct": 70, "ftp_end_pct": 30, "intensity": "cooldown"}]));
    assert_warns(&read.warnings, "read as falling");
}

#[test]
fn a_run_goes_by_distance_unless_it_says_time() {
    let step = "<SteadyState Duration='400' Power='0.9'/>";
    let unstated = read(zwo("<sportType>run</sportType>", step));
    assert_steps(&unstated, json!([{"distance_m": 400, "threshold_pace_pct": 90}]));
    assert_warns(&unstated.warnings, "in metres");
    assert_steps(&read(zwo(RUN, step)), json!([{"duration_secs": 400, "threshold_pace_pct": 90}]));
}

#[test]
fn an_estimate_of_race_pace_never_speeds_the_belt_up() {
    for (pace, percent, race) in [(0, 100, "mile"), (1, 100, "5 km"), (4, 93, "marathon")] {
        let read = read(zwo(RUN, &format!("<SteadyState Duration='60' Power='1' pace='{pace}'/>")));
        assert_steps(&read, json!([{"duration_secs": 60, "threshold_pace_pct": percent}]));
        assert_warns(&read.warnings, race);
    }
}

#[test]
fn a_threshold_in_the_file_fixes_the_targets() {
    let step = "<SteadyState Duration='60' Power='0.8'/>";
    assert_steps(&read(zwo("<ftpOverride>200</ftpOverride>", step)), json!([{"duration_secs": 60, "power_w": 160}]));
    let run = read(zwo(&format!("{RUN}<thresholdSecPerKm>300</thresholdSecPerKm>"), step));
    assert_steps(&run, json!([{"duration_secs": 60, "speed_kmh": 9.6}]));
}

#[test]
fn messages_in_a_set_land_on_their_round() {
    let set = "<IntervalsT Repeat='2' OnDuration='30' OffDuration='30' OnPower='0.9' OffPower='1.1'>
        <textevent timeoffset='65' message='Last'/><textevent timeoffset='65' message='one'/>
        <textevent timeoffset='120' message='Late'/></IntervalsT>";
    let read = read(zwo("", set));
    let [under, over] = [90, 110].map(|percent| json!({"duration_secs": 30, "ftp_pct": percent}));
    let cued = json!({"duration_secs": 30, "ftp_pct": 90, "cues": [{"at_secs": 5, "text": "Last one"}]});
    assert_steps(&read, json!([under, over, cued, over]));
    assert_warns(&read.warnings, "<textevent> on line 4: a message that comes after the end");
}

#[test]
fn an_error_names_the_element_and_its_line() {
    for (steps, words) in [
        ("<Sprint Duration='10'/>", "<Sprint> on line 2: is not a known step"),
        ("\n<SteadyState Duration='10'/>", "<SteadyState> on line 3: needs Power"),
        ("<SteadyState Duration='10' Power='75'/>", "line 2: Power is a fraction"),
        ("<SteadyState Duration='NaN' Power='1'/>", "line 2: Duration: \"NaN\" is not a number"),
        ("<SteadyState Duration='1,200' Power='1'/>", "could mean 1.200 or 1200"),
        ("<SteadyState Duration='99999' Power='1'/>", "line 2: duration_secs must be"),
        ("<SteadyState Duration='10' Power='1' power='2'/>", "line 2: <SteadyState> gives power twice"),
        ("<FreeRide Duration='10'>", "line 2: <FreeRide> is never closed"),
        ("<FreeRide Duration='9'><FreeRide Duration='9'/></FreeRide>", "cannot stand inside"),
        ("<IntervalsT Repeat='501' OnDuration='1' OffDuration='1' OnPower='1' OffPower='1'/>", "more than 1000 steps"),
        ("", "no steps"),
    ] {
        assert_unreadable(zwo("", steps), words);
    }
    assert_unreadable(zwo("<sportType>swim</sportType>", ""), "<sportType> on line 1: \"swim\" is not one of");
    assert_unreadable("<gpx/>", "not a ZWO workout");
}

#[test]
fn nesting_is_bounded_and_entities_are_not_expanded() {
    assert_unreadable("<a>".repeat(100_000), "8 levels");
    let file = zwo("<name>&x;</name>", "<FreeRide Duration='9'/>");
    assert_eq!(read(format!("<!DOCTYPE a [<!ENTITY x 'expanded'>]>{file}")).workout.name, "&x;");
}

#[test]
fn watts_become_shares_only_with_a_threshold_and_a_warning() {
    let ride = workout("cycling", json!([{"duration_secs": 60, "power_w": 200}]));
    assert_unwritable(
        &ride,
        Format::Zwo,
        "step 1: this format needs the target in another unit; give a threshold power",
    );
    let written = write(&ride, Format::Zwo, THRESHOLDS).unwrap();
    assert_steps(&read(written.bytes), json!([{"duration_secs": 60, "ftp_pct": 80}]));
    assert_warns(&written.warnings, "threshold of 250 W");
}

#[test]
fn ends_that_zwo_lacks_are_refused_by_step() {
    let (timed, measured) =
        (json!({"duration_secs": 9, "free_ride": true}), json!({"distance_m": 9, "free_ride": true}));
    assert_unwritable(&workout("running", json!([timed, measured])), Format::Zwo, "step 2: ZWO cannot mix");
    assert_unwritable(&workout("cycling", json!([measured])), Format::Zwo, "step 1: a ZWO ride goes by time");
    assert_unwritable(&workout("cycling", json!([{"open": true, "ftp_pct": 50}])), Format::Zwo, "an open step");
}
