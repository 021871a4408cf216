use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use spotter_model::recording::{Lap, Recording, Sample, Totals};
use spotter_model::workout::Intensity;
use spotter_model::{Bpm, Kph, Meters, Sport, Watts};

use super::{EXTENSION_NAMESPACE, NAMESPACE};
use crate::xml::Xml;

/// A recording as a TCX activity: a lap for each step, and a trackpoint for each second that is not paused.
///
/// Elements are written in the order that the schema fixes. There is no `Creator`, since Garmin Connect is reported
/// to refuse one that has only a name.
pub fn write(recording: &Recording) -> String {
    let sport = match recording.header.sport {
        Sport::Running => "Running",
        Sport::Cycling => "Biking",
        Sport::Walking => "Other",
    };
    let namespaces = [("xmlns", NAMESPACE), ("xmlns:ns3", EXTENSION_NAMESPACE)];
    Xml::document(|xml| {
        xml.element("TrainingCenterDatabase", &namespaces, |xml| {
            xml.element("Activities", &[], |xml| {
                xml.element("Activity", &[("Sport", sport)], |xml| activity(xml, recording));
            });
        });
    })
}

fn activity(xml: &mut Xml, recording: &Recording) {
    xml.text("Id", &time(recording, 0));
    for (step, range) in recording.lap_ranges() {
        lap(xml, recording, Some(step), range);
    }
    // The schema wants at least one.
    if recording.laps.is_empty() {
        lap(xml, recording, None, 0..recording.samples.len());
    }
    xml.text("Notes", &recording.header.name);
}

fn lap(xml: &mut Xml, recording: &Recording, step: Option<&Lap>, range: Range<usize>) {
    let (sport, totals) = (recording.header.sport, recording.totals_of(range.clone()));
    let resting = step.is_some_and(|step| step.intensity == Some(Intensity::Rest));
    xml.element("Lap", &[("StartTime", &time(recording, range.start))], |xml| {
        xml.number("TotalTimeSeconds", Some(totals.timer_s.into()));
        // Distance and calories are required, so here 0 has to stand for "not measured".
        xml.number("DistanceMeters", totals.distance.and_then(meters).or(Some(0.0)));
        xml.number("MaximumSpeed", totals.speed.and_then(|speed| mps(speed.max)));
        xml.number("Calories", Some(0.0));
        heart_rate(xml, "AverageHeartRateBpm", totals.heart_rate.map(|rate| rate.mean));
        heart_rate(xml, "MaximumHeartRateBpm", totals.heart_rate.map(|rate| rate.max));
        xml.text("Intensity", if resting { "Resting" } else { "Active" });
        xml.number("Cadence", totals.cadence.and_then(|cadence| bike_cadence(sport, cadence.mean)));
        xml.text("TriggerMethod", "Manual");
        tracks(xml, recording, range);
        if let Some(name) = step.and_then(|step| step.name.as_deref()) {
            xml.text("Notes", name);
        }
        lap_extension(xml, sport, &totals);
    });
}

fn lap_extension(xml: &mut Xml, sport: Sport, totals: &Totals) {
    let values = [
        ("ns3:AvgSpeed", totals.speed.and_then(|speed| mps(speed.mean))),
        ("ns3:MaxBikeCadence", totals.cadence.and_then(|cadence| bike_cadence(sport, cadence.max))),
        ("ns3:AvgRunCadence", totals.cadence.and_then(|cadence| run_cadence(sport, cadence.mean))),
        ("ns3:MaxRunCadence", totals.cadence.and_then(|cadence| run_cadence(sport, cadence.max))),
        ("ns3:AvgWatts", totals.power.and_then(|power| watts(power.mean))),
        ("ns3:MaxWatts", totals.power.and_then(|power| watts(power.max))),
    ];
    extension(xml, "ns3:LX", &values);
}

/// TCX shows a pause as the gap between two tracks.
fn tracks(xml: &mut Xml, recording: &Recording, range: Range<usize>) {
    let mut start_s = range.start;
    for stretch in recording.samples.get(range).unwrap_or_default().chunk_by(|a, b| a.paused == b.paused) {
        if stretch.first().is_some_and(|first| !first.paused) {
            xml.element("Track", &[], |xml| {
                // A sample is stamped with the end of its second, which is when its distance was reached.
                for (end_s, sample) in (start_s + 1..).zip(stretch) {
                    trackpoint(xml, recording.header.sport, &time(recording, end_s), sample);
                }
            });
        }
        start_s += stretch.len();
    }
}

fn trackpoint(xml: &mut Xml, sport: Sport, time: &str, sample: &Sample) {
    xml.element("Trackpoint", &[], |xml| {
        xml.text("Time", time);
        xml.number("DistanceMeters", sample.distance.and_then(meters));
        heart_rate(xml, "HeartRateBpm", sample.heart_rate);
        xml.number("Cadence", sample.cadence.and_then(|cadence| bike_cadence(sport, cadence)));
        let values = [
            ("ns3:Speed", sample.speed.and_then(mps)),
            ("ns3:RunCadence", sample.cadence.and_then(|cadence| run_cadence(sport, cadence))),
            ("ns3:Watts", sample.power.and_then(watts)),
        ];
        extension(xml, "ns3:TPX", &values);
    });
}

fn extension(xml: &mut Xml, name: &str, values: &[(&str, Option<f64>)]) {
    if values.iter().any(|(_, value)| value.is_some()) {
        xml.element("Extensions", &[], |xml| {
            xml.element(name, &[], |xml| values.iter().for_each(|(name, value)| xml.number(name, *value)));
        });
    }
}

/// The schema has no heart rate of 0.
fn heart_rate(xml: &mut Xml, name: &str, rate: Option<Bpm>) {
    if let Some(rate) = rate.and_then(|rate| held(rate.0, 255.0, 0)).filter(|rate| *rate > 0.0) {
        xml.element(name, &[], |xml| xml.number("Value", Some(rate)));
    }
}

fn time(recording: &Recording, seconds: usize) -> String {
    let at = recording.started_at.max(Timestamp::UNIX_EPOCH).checked_add(SignedDuration::from_secs(seconds as i64));
    format!("{:.3}", at.unwrap_or(Timestamp::MAX))
}

fn bike_cadence(sport: Sport, rpm: f64) -> Option<f64> {
    held(rpm, 254.0, 0).filter(|_| sport == Sport::Cycling)
}

/// TCX counts one foot.
fn run_cadence(sport: Sport, steps_a_minute: f64) -> Option<f64> {
    held(steps_a_minute / 2.0, 254.0, 0).filter(|_| sport != Sport::Cycling)
}

fn watts(power: Watts) -> Option<f64> {
    held(power.0, u16::MAX.into(), 0)
}

fn mps(speed: Kph) -> Option<f64> {
    held(speed.mps(), f32::MAX.into(), 3)
}

fn meters(distance: Meters) -> Option<f64> {
    held(distance.0, f32::MAX.into(), 2)
}

/// `value` rounded and held between 0 and `most`; `None` if it is not a finite number.
fn held(value: f64, most: f64, decimals: i32) -> Option<f64> {
    let scale = 10f64.powi(decimals);
    // Adding zero turns -0 into 0, which an unsigned type needs.
    value.is_finite().then(|| (value.clamp(0.0, most) * scale).round() / scale + 0.0)
}
