//! Rows of `summarizedActivities.json`. Its units are not those of Garmin's API: centimetres, milliseconds, kilojoules.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::tz::Offset;
use serde_json::Value;
use spotter_model::activity::{About, ActivityType, Dynamics, Mood, Session, Start, Stated};
use spotter_model::{Bpm, Kcal, Kph, Meters, Millis, Watts};

use crate::contents::{Contents, Unreadable, bounds};
use crate::history::exported::{self, within};
use crate::history::limits::{MAX_EXPORTED_SESSIONS, at_most};

/// The factor that the export uses, which is not quite 4.184.
const KJ_PER_KCAL: f64 = 4.19;
const RACE_EVENT: u64 = 1;

#[derive(Default)]
pub struct Activities {
    /// Each with its id.
    sessions: Vec<(Option<u64>, Session)>,
    /// The multisport events whose legs have rows of their own.
    parents: BTreeSet<u64>,
    unusable: u64,
}

impl Activities {
    pub fn add(&mut self, row: &Value) -> Result<(), Unreadable> {
        let id = row["activityId"].as_u64();
        match session(row) {
            Some(session) => {
                self.sessions.push((id, session));
                self.parents.extend(row["parentId"].as_u64().filter(|parent| Some(*parent) != id));
            }
            None => self.unusable += 1,
        }
        at_most(MAX_EXPORTED_SESSIONS, self.sessions.len(), "activities")
    }

    /// Gives the number of rows that were of no use.
    pub fn finish(self, contents: &mut Contents) -> u64 {
        let counted = self.sessions.into_iter().filter(|(id, _)| id.is_none_or(|id| !self.parents.contains(&id)));
        contents.sessions = counted.map(|(_, session)| session).collect();
        self.unusable
    }
}

fn session(row: &Value) -> Option<Session> {
    let text = |key: &str| row[key].as_str();
    let rpe = within(row["workoutRpe"].as_f64(), 1.0..=100.0).map(|rpe| rpe / 10.0);
    // From 0 to 100 in steps of 25. A 0 with no effort beside it is more likely no answer than the worst.
    let feel = within(row["workoutFeel"].as_f64(), 0.0..=100.0).filter(|feel| *feel > 0.0 || rpe.is_some());
    let about = About {
        name: text("name").and_then(bounds::name),
        notes: text("description").and_then(bounds::notes),
        location: text("locationName").and_then(bounds::name),
        source: Some("garmin".into()),
        is_race: (row["eventTypeId"] == RACE_EVENT).then_some(true),
        rpe,
        mood: feel.and_then(|feel| Mood::ALL.get((feel / 25.0).round() as usize).copied()),
        ..text("activityType").map(exported::sport).unwrap_or_default()
    };
    let stated = stated(row, about.kind);
    exported::summary(Session { about, stated, ..Session::new(start(row)?) })
}

fn start(row: &Value) -> Option<Start> {
    let time = |key: &str| {
        let time = Timestamp::from_second((row[key].as_f64()? / 1000.0) as i64).ok()?;
        exported::date(Offset::UTC.to_datetime(time).date()).and(Some(time)).filter(|time| time.as_second() > 0)
    };
    // The local time is the wall clock's reading, written as if it were UTC.
    match (time("startTimeGmt").or_else(|| time("beginTimestamp")), time("startTimeLocal")) {
        (Some(at), local) => {
            let offset = local.and_then(|local| i32::try_from(local.as_second() - at.as_second()).ok());
            Some(Start::Instant { at, utc_offset_s: offset.filter(|it| (-12 * 3600..=14 * 3600).contains(it)) })
        }
        (None, local) => Some(Start::WallClock(Offset::UTC.to_datetime(local?))),
    }
}

fn stated(row: &Value, kind: Option<ActivityType>) -> Stated {
    let number = |key: &str| row[key].as_f64();
    let metres = |key| number(key).map(|cm| Meters(cm / 100.0));
    let seconds = |key| number(key).map(|ms| ms / 1000.0);
    let mean_cadence = match kind {
        Some(ActivityType::Cycle) => number("avgBikeCadence"),
        Some(ActivityType::Swim) => number("avgSwimCadence"),
        // `avgRunCadence` counts one foot.
        _ => number("avgDoubleCadence").or(number("avgRunCadence").map(|strides| strides * 2.0)),
    };
    Stated {
        timer_s: seconds("duration"),
        elapsed_s: seconds("elapsedDuration"),
        distance_m: metres("distance"),
        ascent_m: metres("elevationGain"),
        calories: number("calories").map(|kj| Kcal(kj / KJ_PER_KCAL).rounded()),
        mean_hr: number("avgHr").map(Bpm),
        max_hr: number("maxHr").map(Bpm),
        mean_cadence,
        mean_power_w: number("avgPower").map(Watts),
        max_power_w: number("maxPower").map(Watts),
        weighted_power_w: number("normPower").map(Watts),
        flat_speed_kmh: number("avgGradeAdjustedSpeed").map(|cm_a_ms| Kph::from_mps(cm_a_ms * 10.0)),
        aerobic_effect: number("aerobicTrainingEffect"),
        anaerobic_effect: number("anaerobicTrainingEffect"),
        dynamics: Dynamics {
            stride_m: metres("avgStrideLength"),
            ground_contact_ms: number("avgGroundContactTime").map(Millis),
            vertical_oscillation_m: metres("avgVerticalOscillation"),
            vertical_ratio_pct: number("avgVerticalRatio"),
            left_contact_pct: number("avgGroundContactBalance"),
        },
        ..Stated::default()
    }
}
