mod laps;

use quick_xml::events::BytesStart;
use spotter_model::Kph;
use spotter_model::activity::{Lap, Point, Position, Session, Stated};
use spotter_model::workout::Intensity;

use self::laps::Stretch;
use crate::contents::draft::Draft;
use crate::contents::markup::{self, Content, Visitor, attribute};
use crate::contents::moment::{Moment, Period};
use crate::contents::{Contents, Unreadable, bounds, naming, outcome, readings};

pub(crate) fn read(bytes: &[u8]) -> Result<Contents, Unreadable> {
    let mut tcx = Tcx::default();
    let damage = markup::scan(bytes, &mut tcx)?;
    let mut contents = Contents::default();
    if tcx.untimed > 0 {
        contents.warnings.push(format!("{} of {} points are left out: they have no date", tcx.untimed, tcx.points));
    }
    for mut activity in tcx.activities {
        let about = &mut activity.draft.about;
        about.source = [&about.device, &tcx.author].into_iter().flatten().find_map(|name| naming::maker(name));
        contents.sessions.extend(activity.session(&mut contents.warnings)?);
    }
    outcome(contents, damage, "the TCX file has no activity with a date: it may be a course or a workout")
}

#[derive(Default)]
struct Tcx {
    activities: Vec<Activity>,
    /// The length of the path to the `Activity` that is open.
    depth: Option<usize>,
    author: Option<String>,
    point: Point,
    time: Option<Moment>,
    degrees: (Option<f64>, Option<f64>),
    points: usize,
    untimed: usize,
    laps: usize,
}

#[derive(Default)]
struct Activity {
    draft: Draft,
    id: Option<Moment>,
    period: Period,
    laps: Vec<Stretch>,
}

impl Visitor for Tcx {
    fn open(&mut self, path: &[&str], tag: &BytesStart) -> Result<(), Unreadable> {
        let Some((depth, activity)) = self.depth.zip(self.activities.last_mut()) else {
            if path.last() == Some(&"Activity") {
                let about = attribute(tag, "Sport", |sport| Some(naming::of_words(&sport.text()))).unwrap_or_default();
                let draft = Draft { about, ..Draft::default() };
                bounds::SESSIONS.push(&mut self.activities, Activity { draft, ..Activity::default() })?;
                self.depth = Some(path.len());
            }
            return Ok(());
        };
        let next = activity.draft.track.points.len();
        match (path.get(depth..).unwrap_or_default(), activity.laps.last_mut()) {
            (["Lap"], _) => {
                self.laps += 1;
                bounds::LAPS.check(self.laps)?;
                let start = attribute(tag, "StartTime", Moment::read);
                activity.laps.push(Stretch { start, points: next..next, ..Stretch::default() });
            }
            (["Lap", "Track"], Some(lap)) if !lap.points.is_empty() && lap.breaks.last() != Some(&next) => {
                lap.breaks.push(next);
            }
            ([.., "Trackpoint"], _) => (self.point, self.time, self.degrees) = Default::default(),
            _ => {}
        }
        Ok(())
    }

    fn close(&mut self, path: &[&str], content: Content) -> Result<(), Unreadable> {
        let Some((depth, activity)) = self.depth.zip(self.activities.last_mut()) else {
            if let [_, "Author", "Name"] = path {
                self.author = content.name();
            }
            return Ok(());
        };
        let draft = &mut activity.draft;
        match path.get(depth..).unwrap_or_default() {
            [] => self.depth = None,
            ["Lap", "Track", "Trackpoint", inside @ ..] | ["Track", "Trackpoint", inside @ ..] => match inside {
                [] => self.end_point()?,
                ["Time"] => self.time = Moment::read(content),
                ["Position", "LatitudeDegrees"] => self.degrees.0 = content.number(),
                ["Position", "LongitudeDegrees"] => self.degrees.1 = content.number(),
                _ => {
                    draft.counts_steps |= draft.about.kind.is_none() && inside.last() == Some(&"RunCadence");
                    sensor(&mut self.point, inside, content);
                }
            },
            ["Lap", inside @ ..] => {
                if let Some(stretch) = activity.laps.last_mut() {
                    lap_figure(&mut stretch.lap, inside, content);
                }
            }
            ["Id"] => activity.id = Moment::read(content),
            ["Notes"] => draft.about.notes = bounds::notes(&content.text()),
            ["Training", "Plan", "Name"] => draft.about.name = content.name(),
            ["Creator", "Name"] => draft.about.device = content.name(),
            _ => {}
        }
        Ok(())
    }
}

impl Tcx {
    fn end_point(&mut self) -> Result<(), Unreadable> {
        self.points += 1;
        bounds::POINTS.check(self.points)?;
        let Some((time, activity)) = self.time.zip(self.activities.last_mut()) else {
            self.untimed += 1;
            return Ok(());
        };
        let position = self.degrees.0.zip(self.degrees.1).map(|(latitude, longitude)| Position { latitude, longitude });
        let points = &mut activity.draft.track.points;
        points.push(Point { at_s: time.second, position, ..self.point });
        activity.period.include(time);
        if let Some(lap) = activity.laps.last_mut() {
            lap.points.end = points.len();
        }
        Ok(())
    }
}

impl Activity {
    fn session(self, warnings: &mut Vec<String>) -> Result<Option<Session>, Unreadable> {
        let Self { mut draft, id, period, mut laps } = self;
        let start = laps.first().and_then(|first| first.start).or(id);
        let track = &mut draft.track;
        laps::place(&mut laps, &track.points, start.map_or(0, |start| start.second));
        track.pauses = laps::pauses(&laps, &track.points);
        track.laps = laps.into_iter().map(|stretch| stretch.lap).collect();
        // The Forerunner 310XT's software marks every lap as a rest.
        if track.laps.iter().all(|lap| lap.intensity == Some(Intensity::Rest)) {
            track.laps.iter_mut().for_each(|lap| lap.intensity = None);
        }
        draft.stated = totals(&track.laps, &track.points);
        period.session(start, draft, warnings)
    }
}

/// The laps' averages stand in only for a sensor that the points lack.
fn totals(laps: &[Lap], points: &[Point]) -> Stated {
    let mut stated = readings::sum_of(laps);
    if points.iter().any(|point| point.heart_rate.is_some_and(|rate| rate.0 > 0.0)) {
        (stated.mean_hr, stated.max_hr) = (None, None);
    }
    if points.iter().any(|point| point.power.is_some_and(|power| power.0 > 0.0)) {
        (stated.mean_power_w, stated.max_power_w) = (None, None);
    }
    if points.iter().any(|point| point.cadence > Some(0.0)) {
        stated.mean_cadence = None;
    }
    stated
}

fn sensor(point: &mut Point, path: &[&str], content: Content) {
    match path {
        ["AltitudeMeters"] => point.altitude = content.number(),
        ["DistanceMeters"] => point.distance = content.number(),
        ["HeartRateBpm", "Value"] | ["HeartRateBpm"] => {
            point.heart_rate = point.heart_rate.or_else(|| content.number())
        }
        // A file may have both, with a zero in the one that does not apply.
        ["Cadence"] | ["Extensions", .., "RunCadence"] => {
            point.cadence = point.cadence.filter(|cadence| *cadence > 0.0).or_else(|| content.number());
        }
        ["Extensions", .., "Speed"] => point.speed = content.number().map(Kph::from_mps),
        ["Extensions", .., "Watts"] => point.power = content.number(),
        _ => {}
    }
}

fn lap_figure(lap: &mut Lap, path: &[&str], content: Content) {
    let stated = &mut lap.stated;
    match path {
        ["TotalTimeSeconds"] => stated.timer_s = content.number(),
        ["DistanceMeters"] => stated.distance_m = content.number(),
        ["Calories"] => stated.calories = content.number(),
        ["AverageHeartRateBpm", "Value"] => stated.mean_hr = content.number(),
        ["MaximumHeartRateBpm", "Value"] => stated.max_hr = content.number(),
        ["Cadence"] | ["Extensions", .., "AvgRunCadence"] => stated.mean_cadence = content.number(),
        ["Extensions", .., "AvgWatts"] => stated.mean_power_w = content.number(),
        ["Extensions", .., "MaxWatts"] => stated.max_power_w = content.number(),
        ["Notes"] => lap.name = content.name(),
        ["Intensity"] => {
            lap.intensity = match &*content.text() {
                "Active" => Some(Intensity::Active),
                "Resting" => Some(Intensity::Rest),
                _ => None,
            };
        }
        _ => {}
    }
}
