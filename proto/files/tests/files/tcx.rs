use std::path::PathBuf;
use std::process::Command;

use jiff::Timestamp;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use serde_json::json;
use spotter_files::tcx;
use spotter_model::Sport;
use spotter_model::recording::Recording;

use crate::recordings::{all_reading, interrupted, named, one_lap, recording};

const AWKWARD_NAME: &str = "<5k> & \"more\" ]]> 跑步🏃\0\u{1b}\u{ffff}!";

/// A written file read back: each element's path with its content, and each attribute's as `path@name`.
struct Parsed(Vec<(String, String)>);

impl Parsed {
    fn of(recording: &Recording) -> Self {
        let text = tcx::write(recording);
        let mut reader = Reader::from_str(&text);
        let (mut open, mut found) = (Vec::<(String, usize)>::new(), Vec::new());
        loop {
            let before = reader.buffer_position() as usize;
            match reader.read_event().unwrap() {
                Event::Start(start) => {
                    let parent = open.last().map_or("", |(path, _)| path);
                    let path = format!("{parent}/{}", start.name().as_ref());
                    for attribute in start.attributes().map(Result::unwrap) {
                        found.push((format!("{path}@{}", attribute.key.as_ref()), attribute.value.to_string()));
                    }
                    open.push((path, reader.buffer_position() as usize));
                }
                Event::End(_) => {
                    let (path, from) = open.pop().unwrap();
                    found.push((path, unescape(&text[from..before]).unwrap().into()));
                }
                Event::Eof => return Self(found),
                _ => {}
            }
        }
    }

    fn all(&self, path_end: &str) -> Vec<&str> {
        self.0.iter().filter(|(path, _)| path.ends_with(path_end)).map(|(_, text)| text.as_str()).collect()
    }
}

#[test]
fn the_extension_has_garmins_namespace() {
    // The schema skips an extension that it does not know, so it would not catch a slip here.
    let file = Parsed::of(&interrupted(Sport::Running));
    assert_eq!(file.all("@xmlns:ns3"), ["http://www.garmin.com/xmlschemas/ActivityExtension/v2"]);
}

#[test]
fn on_foot_speed_is_in_metres_a_second_and_cadence_counts_one_leg() {
    for (sport, word) in [(Sport::Running, "Running"), (Sport::Walking, "Other")] {
        let file = Parsed::of(&interrupted(sport));
        assert_eq!(file.all("Activity@Sport"), [word]);
        assert_eq!(file.all("Trackpoint/Extensions/ns3:TPX/ns3:Speed"), ["2.5", "3", "1"]);
        assert_eq!(file.all("ns3:TPX/ns3:RunCadence"), ["80", "86"]);
        assert_eq!(file.all("Lap/Extensions/ns3:LX/ns3:AvgRunCadence"), ["83"]);
        assert!(file.all("/Cadence").is_empty() && file.all("MaxBikeCadence").is_empty());
    }
}

#[test]
fn a_ride_has_whole_watts_and_plain_cadence() {
    let file = Parsed::of(&interrupted(Sport::Cycling));
    assert_eq!(file.all("Activity@Sport"), ["Biking"]);
    assert_eq!(file.all("ns3:TPX/ns3:Watts"), ["200", "220"]);
    assert_eq!(file.all("Trackpoint/Cadence"), ["160", "172"]);
    let lap = ["Lap/Cadence", "ns3:MaxBikeCadence", "ns3:AvgWatts", "ns3:MaxWatts"].map(|path| file.all(path));
    assert_eq!(lap, [["166"], ["172"], ["210"], ["220"]]);
    assert!(file.all("RunCadence").is_empty());
}

#[test]
fn each_step_is_a_lap_with_its_own_totals() {
    let file = Parsed::of(&interrupted(Sport::Running));
    let starts = ["2026-03-01T10:00:00.000Z", "2026-03-01T10:00:04.000Z", "2026-03-01T10:00:05.000Z"];
    assert_eq!(file.all("Lap@StartTime"), starts);
    assert_eq!(file.all("Lap/DistanceMeters"), ["5.5", "0", "1"]);
    assert_eq!(file.all("Lap/Intensity"), ["Active", "Active", "Resting"]);
    assert_eq!(file.all("Lap/Notes"), ["Warm-up"]);
}

#[test]
fn a_pause_splits_the_track_and_counts_for_nothing() {
    let file = Parsed::of(&interrupted(Sport::Running));
    assert_eq!(file.all("/Track").len(), 3);
    let times = ["2026-03-01T10:00:01.000Z", "2026-03-01T10:00:04.000Z", "2026-03-01T10:00:06.000Z"];
    assert_eq!(file.all("Trackpoint/Time"), times);
    assert_eq!(file.all("TotalTimeSeconds"), ["2", "0", "1"]);
    assert_eq!(["AverageHeartRateBpm/Value", "MaximumHeartRateBpm/Value"].map(|p| file.all(p)), [["125"], ["130"]]);
}

#[test]
fn absent_is_left_out_and_zero_is_written() {
    let file = Parsed::of(&one_lap(Sport::Cycling, json!([{}, {"power_w": 0, "cadence": 0, "hr_bpm": 0}])));
    assert_eq!((file.all("/Trackpoint").len(), file.all("ns3:TPX").len()), (2, 1));
    assert_eq!([file.all("ns3:Watts"), file.all("Trackpoint/Cadence")], [["0"], ["0"]]);
    assert!(["Bpm", "Speed", "Trackpoint/DistanceMeters"].iter().all(|path| file.all(path).is_empty()));
}

#[test]
fn values_are_held_to_the_schemas_ranges() {
    let written = |value| {
        let file = Parsed::of(&all_reading(Sport::Cycling, value));
        ["ns3:Watts", "Trackpoint/Cadence", "/HeartRateBpm/Value"].map(|path| file.all(path).concat())
    };
    assert_eq!(written(1e6), ["65535", "254", "255"]);
    assert_eq!(written(-0.2), ["0", "0", ""]);
}

#[test]
fn what_is_not_a_number_is_left_out() {
    for value in [f64::NAN, f64::INFINITY] {
        let text = tcx::write(&all_reading(Sport::Running, value));
        assert!(!text.contains("NaN") && !text.contains("inf") && !text.contains("ns3:TPX"), "{text}");
    }
}

#[test]
fn a_name_stays_text_whatever_is_in_it() {
    assert_eq!(Parsed::of(&named(AWKWARD_NAME)).all("/Notes"), ["<5k> & \"more\" ]]> 跑步🏃   !"; 2]);
}

#[test]
#[ignore = "needs xmllint and the shared schemas"]
fn awkward_recordings_pass_the_schema() {
    let shared = PathBuf::from(std::env::var_os("SPOTTER_SHARED").expect("SPOTTER_SHARED names the test files"));
    let mut recordings = vec![named(AWKWARD_NAME), named("")];
    for &sport in Sport::ALL {
        recordings.extend([interrupted(sport), one_lap(sport, json!([{"paused": true}]))]);
        recordings.push(recording(sport, json!([]), json!([])));
        recordings.push(recording(sport, json!([{"start_s": 9}, {"start_s": 0}]), json!([{}])));
        recordings.extend([0.0, -0.0, 0.4, -5.0, 254.6, 509.9, f64::MAX, f64::NAN].map(|v| all_reading(sport, v)));
    }
    for started_at in [Timestamp::MIN, Timestamp::MAX, "2026-03-01T10:00:00.999999999Z".parse().unwrap()] {
        recordings.push(Recording { started_at, ..interrupted(Sport::Running) });
    }
    let folder = tempfile::tempdir().unwrap();
    let mut xmllint = Command::new("xmllint");
    xmllint.args(["--noout", "--nonet", "--schema"]).arg(shared.join("schemas/tcx.xsd"));
    for (index, recording) in recordings.iter().enumerate() {
        let path = folder.path().join(format!("{index}.tcx"));
        std::fs::write(&path, tcx::write(recording)).unwrap();
        xmllint.arg(path);
    }
    let output = xmllint.output().expect("xmllint is installed");
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{report}");
    assert_eq!(report.matches(" validates").count(), recordings.len(), "{report}");
}
