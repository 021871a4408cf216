//! GPX tracks, versions 1.0 and 1.1, with the extensions that carry sensors.

use std::mem;

use quick_xml::events::BytesStart;
use spotter_model::Kph;
use spotter_model::activity::{About, ActivityType, Point, Position};

use crate::contents::draft::{Draft, pause_between};
use crate::contents::markup::{self, Content, Visitor, attribute};
use crate::contents::moment::{Moment, Period};
use crate::contents::{Contents, Unreadable, bounds, naming, outcome};

/// A track that starts this long after the one before is another activity.
const APART_S: u32 = 4 * 3600;

pub(crate) fn read(bytes: &[u8]) -> Result<Contents, Unreadable> {
    let mut gpx = Gpx::default();
    let damage = markup::scan(bytes, &mut gpx)?;
    gpx.end_track()?;
    let mut contents = Contents::default();
    if gpx.untimed > 0 {
        contents.warnings.push(format!("{} of {} points are left out: they have no date", gpx.untimed, gpx.points));
    }
    for Outing { mut draft, period } in gpx.outings {
        let about = &mut draft.about;
        about.name = about.name.take().or_else(|| gpx.file.name.clone());
        about.notes = about.notes.take().or_else(|| gpx.file.notes.clone());
        (about.device, about.source) = (gpx.file.device.clone(), gpx.file.source.clone());
        contents.sessions.extend(period.session(None, draft, &mut contents.warnings)?);
    }
    outcome(contents, damage, "the GPX file has no track with times: it is a route or a list of places")
}

#[derive(Default)]
struct Gpx {
    file: About,
    outings: Vec<Outing>,
    /// Of the track that is being read.
    about: About,
    timed: Vec<(Moment, Point)>,
    /// The index in `timed` at which each segment begins.
    segments: Vec<usize>,
    point: Point,
    time: Option<Moment>,
    points: usize,
    untimed: usize,
}

#[derive(Default)]
struct Outing {
    draft: Draft,
    period: Period,
}

impl Visitor for Gpx {
    fn open(&mut self, path: &[&str], tag: &BytesStart) -> Result<(), Unreadable> {
        match path {
            [_] => {
                self.file.device = attribute(tag, "creator", |creator| creator.name());
                self.file.source = self.file.device.as_deref().and_then(naming::maker);
            }
            [_, "trk", "trkseg"] => bounds::BREAKS.push(&mut self.segments, self.timed.len())?,
            [_, "trk", .., "trkpt"] => {
                let degrees = |name| attribute(tag, name, |value| value.number());
                let position = degrees("lat").zip(degrees("lon"));
                let position = position.map(|(latitude, longitude)| Position { latitude, longitude });
                (self.point, self.time) = (Point { position, ..Point::default() }, None);
            }
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, path: &[&str], content: Content) -> Result<(), Unreadable> {
        match path {
            [_, "trk", .., "trkpt"] => {
                self.points += 1;
                bounds::POINTS.check(self.points)?;
                match self.time {
                    Some(time) => self.timed.push((time, Point { at_s: time.second, ..self.point })),
                    None => self.untimed += 1,
                }
            }
            [_, "trk", .., "trkpt", "time"] => self.time = Moment::read(content).map(Moment::or_utc),
            [_, "trk", "trkseg", "trkpt", .., name] | [_, "trk", "trkpt", .., name] => {
                sensor(&mut self.point, name, content);
            }
            [_, "trk"] => self.end_track()?,
            [_, "trk", "name"] => self.about.name = content.name(),
            [_, "trk", "desc" | "cmt"] => self.about.notes = bounds::notes(&content.text()).or(self.about.notes.take()),
            [_, "trk", "type"] => {
                let About { kind, sport, indoor, .. } = self.sport(&content.text());
                (self.about.kind, self.about.sport, self.about.indoor) = (kind, sport, indoor);
            }
            [_, "metadata", "name"] | [_, "name"] => self.file.name = content.name(),
            [_, "metadata", "desc"] | [_, "desc"] => self.file.notes = bounds::notes(&content.text()),
            _ => {}
        }
        Ok(())
    }
}

impl Gpx {
    fn sport(&self, name: &str) -> About {
        let by_strava = self.file.device.as_ref().is_some_and(|creator| creator.to_lowercase().contains("strava"));
        let kind = match name.parse::<u8>() {
            Ok(1 | 17 | 18) if by_strava => ActivityType::Cycle,
            Ok(4) if by_strava => ActivityType::Hike,
            Ok(9) if by_strava => ActivityType::Run,
            Ok(10) if by_strava => ActivityType::Walk,
            Ok(16) if by_strava => ActivityType::Swim,
            Ok(2 | 3 | 5..=8 | 11..=15) if by_strava => ActivityType::Other,
            _ => return naming::of_words(name),
        };
        About { kind: Some(kind), indoor: (name == "17").then_some(true), ..About::default() }
    }

    /// Adds the track to the outing before it, or begins a new one.
    fn end_track(&mut self) -> Result<(), Unreadable> {
        let (about, timed) = (mem::take(&mut self.about), mem::take(&mut self.timed));
        let segments = mem::take(&mut self.segments);
        let Some((first, _)) = timed.first() else { return Ok(()) };
        let goes_on = self.outings.last().is_some_and(|Outing { draft, .. }| {
            let soon = |last: &Point| first.second.checked_sub(last.at_s).is_some_and(|gap_s| gap_s < APART_S);
            draft.track.points.last().is_some_and(soon) && about.kind.is_none_or(|kind| draft.about.kind == Some(kind))
        });
        if !goes_on {
            let draft = Draft { about, ..Draft::default() };
            bounds::SESSIONS.push(&mut self.outings, Outing { draft, ..Outing::default() })?;
        }
        let Some(Outing { draft: Draft { track, .. }, period }) = self.outings.last_mut() else { return Ok(()) };
        for (index, (time, point)) in timed.into_iter().enumerate() {
            if let Some(before) = track.points.last().filter(|_| index == 0 || segments.binary_search(&index).is_ok()) {
                bounds::BREAKS.push(&mut track.pauses, pause_between(before, &point))?;
            }
            period.include(time);
            track.points.push(point);
        }
        Ok(())
    }
}

/// Garmin's `TrackPointExtension` and `PowerExtension`, Cluetrust's `gpxdata`, and the bare names that apps use.
fn sensor(point: &mut Point, name: &str, content: Content) {
    match name {
        "ele" => point.altitude = content.number(),
        "hr" | "heartrate" | "heartRate" | "heart_rate" => point.heart_rate = content.number(),
        "cad" | "cadence" | "RunCadence" => point.cadence = content.number(),
        "power" | "PowerInWatts" | "watts" | "Watts" => point.power = content.number(),
        "atemp" | "wtemp" | "temp" | "Temperature" => point.temperature = content.number(),
        "speed" => point.speed = content.number().map(Kph::from_mps),
        "distance" => point.distance = content.number(),
        _ => {}
    }
}
