//! Files that have the format of a recording and are none: workouts, routes and a watch's housekeeping.

use rustyfit::profile::mesgdef::FileId;
use rustyfit::profile::typedef::{File, MesgNum};
use rustyfit::{Decoder, DecoderEvent, StreamingIterator};

use super::Place;
use super::sniff::legible;
use crate::history::Recorded;

const ROUTE: &str = "a route to follow, not an activity";

/// What the file is, if plainly no activity. A doubtful one is left to its reader.
pub fn instead_of_activity(format: Recorded, bytes: &[u8], place: &Place) -> Option<&'static str> {
    match format {
        Recorded::Fit => match fit_type(bytes)? {
            File::ACTIVITY | File::ACTIVITY_SUMMARY | File::WEIGHT | File(u8::MAX) => None,
            File::WORKOUT => Some("a FIT workout to do, not one that was done; the Workouts page imports those"),
            File::COURSE | File::SEGMENT => Some(ROUTE),
            _ => Some("a FIT file of settings or all-day monitoring, not an activity"),
        },
        Recorded::Tcx => {
            let text = legible(bytes);
            let is_plan = !has(&text, "Activity") && (has(&text, "Course") || has(&text, "Workout"));
            is_plan.then_some("a TCX course or workout to do, not an activity")
        }
        Recorded::Gpx => is_route(&legible(bytes), place).then_some(ROUTE),
        Recorded::Recording => None,
    }
}

fn fit_type(bytes: &[u8]) -> Option<File> {
    let mut decoder = Decoder::builder().checksum(false).expand_components(false).build();
    let mut stream = decoder.stream(bytes);
    loop {
        if let DecoderEvent::Message(message) = stream.next()?.ok()? {
            return (message.num == MesgNum::FILE_ID).then(|| FileId::from(message).r#type);
        }
    }
}

/// Strava may give a route's points the times at which it expects them to be reached.
fn is_route(gpx: &str, place: &Place) -> bool {
    let Some((before, points)) = gpx.split_once("trkpt").or_else(|| gpx.split_once("rtept")) else { return false };
    let is_filed_as_route = place.in_archive && place.path.rsplit('/').nth(1) == Some("routes");
    let links_to_route = before.contains("href=\"https://www.strava.com/routes/");
    let is_timeless = !has(points, "time") && points.trim_end().ends_with("gpx>");
    is_timeless || before.contains("creator=\"Strava") && (is_filed_as_route || links_to_route)
}

/// Whether an element of that name opens, with any prefix and in any case.
fn has(xml: &str, element: &str) -> bool {
    xml.split('<').any(|tag| {
        let name = tag.split([' ', '\t', '\r', '\n', '>', '/']).next().unwrap_or_default();
        name.rsplit(':').next().is_some_and(|name| name.eq_ignore_ascii_case(element))
    })
}
