mod planned;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use schemars::JsonSchema;
use serde::Deserialize;
use spotter_coach::exercises;
use spotter_model::activity::{About, ActivityType, SELF_REPORTED, Session, Start, Stated};
use spotter_model::text::excerpt;
use spotter_model::{ActivityId, Bpm, Kph, Meters, Watts};

use super::remarks::{self, Logged, NewRemarks};
use super::{Echo, Saved, full, needed};
use crate::intake::{Arrival, Intake, Taken};
use crate::logbook::{MAX_ACTIVITIES, Records};
use crate::relay::Draft;
use crate::tools::{Call, Failure, Outcome, given};

/// Pounds given as kilograms are 2.2 times too much.
const DOUBTFUL_RISE: f64 = 1.8;

/// The client's clock may be this far ahead of ours.
const CLOCK_SLACK_S: i64 = 300;

/// Records an activity that no device did, or strength sets, marked as self-reported. It merges with a recording of
/// the same activity. Give only figures that the athlete stated.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LogActivity {
    /// Required without sessionId.
    r#type: Option<ActivityType>,
    /// The planned session that this was. Again corrects it.
    session_id: Option<String>,
    /// All that differed from its planned sets.
    deviations: Option<Vec<planned::Differed>>,
    /// Today, or the session's day, by default.
    date: Option<String>,
    /// If known: local HH:MM, or RFC 3339.
    start_time: Option<String>,
    #[schemars(range(min = 1, max = 604_800))]
    duration_sec: Option<u32>,
    #[schemars(range(min = 0, max = 2_000_000))]
    distance_meters: Option<f64>,
    #[schemars(range(min = 0, max = 30000))]
    elevation_gain_meters: Option<f64>,
    #[schemars(range(min = 30, max = 230))]
    avg_heart_rate: Option<f64>,
    #[schemars(range(min = 1, max = 2000))]
    avg_power_watts: Option<f64>,
    #[serde(flatten)]
    remarks: NewRemarks,
}

pub async fn log_activity(call: Call, said: LogActivity) -> Outcome<Echo<Logged>> {
    let mut draft = call.draft().await?;
    let (id, mut notes) = match &said.session_id {
        Some(session_id) => planned::log(&mut draft, &said, session_id).await?,
        None => log_unplanned(&mut draft, &said).await?,
    };
    said.remarks.apply(&mut draft, &id)?;
    notes.extend(doubts(&draft, &id).await);
    Ok(remarks::echo(&Saved::commit(draft).await?, &id, notes).await)
}

/// What the athlete might not expect to follow from their report.
async fn doubts(draft: &Draft<'_>, id: &ActivityId) -> Vec<String> {
    let Some(activity) = draft.activities.get(id) else { return vec![] };
    let training = draft.before().training().await;
    let lifts = draft.before().situation(&training).lifts();
    let jump = lifts.values().find_map(|lift| {
        let usual = lift.working.as_ref()?.weight;
        let is_this = |name: &str| exercises::find(name).map_or(name, |known| &known.name) == lift.name;
        let sets = activity.sets().iter().filter(|set| set.exercise.as_deref().is_some_and(is_this));
        let weight = sets.filter_map(|set| set.weight_kg).find(|weight| *weight > usual * DOUBTFUL_RISE)?;
        Some(format!(
            "{weight} is far above the usual {usual} for {}. If that was pounds, retract_record and log it again.",
            lift.name
        ))
    });
    let is_unmeasured_race = activity.is_self_reported() && draft.raced().is_race(id, activity);
    let race = "A race on the athlete's word sets no best and moves no prediction. Import its file for that.";
    jump.into_iter().chain(is_unmeasured_race.then(|| race.into())).collect()
}

async fn log_unplanned(draft: &mut Draft<'_>, said: &LogActivity) -> Outcome<(ActivityId, Vec<String>)> {
    if said.deviations.is_some() {
        return Err(needed("sessionId", "deviations"));
    }
    let kind = said.r#type.ok_or_else(|| Failure::invalid("type", "is required without sessionId"))?;
    let summary = said.summary(kind, said.start(draft, draft.today())?)?;
    check_figures(&summary)?;
    let arrival = Arrival::of_summaries(vec![summary]).pop().ok_or_else(Failure::internal)?;
    let (id, note) = match Intake::new(draft, true).take(draft, arrival).await? {
        Taken::Added(id) => {
            let note = alike(draft, &id).map(|other| {
                format!("{other} was also logged for that day. If this corrects it, remove that with retract_record.")
            });
            (id, note)
        }
        Taken::Merged(id) => {
            let note = format!("It is the same activity as {id}, so they were merged. Measured figures win.");
            (id, Some(note))
        }
        Taken::Known(id) => (id, Some("It was logged before. If it was done twice, give each a startTime.".into())),
        Taken::Retracted | Taken::LogbookFull => return Err(logbook_full()),
    };
    Ok((id, note.into_iter().collect()))
}

fn logbook_full() -> Failure {
    full(format!("the logbook holds {MAX_ACTIVITIES} activities; remove one with retract_record"))
}

/// Another self-reported activity of the same day and type.
fn alike<'a>(records: &'a Records, id: &ActivityId) -> Option<&'a ActivityId> {
    let (new, calendar) = (records.activities.get(id)?, records.calendar());
    let date = calendar.place(new.start).date;
    let mut logged = records.activities.iter().filter(|(other, it)| *other != id && it.is_self_reported());
    logged.find(|(_, it)| it.kind() == new.kind() && calendar.place(it.start).date == date).map(|(other, _)| other)
}

impl LogActivity {
    /// Only what tells one activity from another, so that a repeat with more remarks finds the first.
    fn summary(&self, kind: ActivityType, start: Start) -> Outcome<Session> {
        let (distance, sets) = (self.distance_meters.filter(|meters| *meters > 0.0), self.remarks.sets()?);
        Ok(Session {
            about: About {
                kind: Some(kind),
                name: given::optional_text("name", self.remarks.name.as_deref(), 120)?,
                source: Some(SELF_REPORTED.into()),
                ..About::default()
            },
            stated: Stated {
                timer_s: self.duration_sec.map(f64::from),
                distance_m: distance.map(Meters),
                ascent_m: self.elevation_gain_meters.map(Meters),
                mean_hr: self.avg_heart_rate.map(Bpm),
                mean_power_w: self.avg_power_watts.map(Watts),
                ..Stated::default()
            },
            sets: sets.unwrap_or_default(),
            ..Session::new(start)
        })
    }

    fn has_figures(&self) -> bool {
        self.duration_sec.is_some() || self.distance_meters.is_some_and(|meters| meters > 0.0)
    }

    fn start(&self, records: &Records, by_default: Date) -> Outcome<Start> {
        let past = |text| given::past_date("date", Some(text), records.today());
        let date = self.date.as_deref().map_or(Ok(by_default), past)?;
        let Some(text) = self.start_time.as_deref().map(str::trim) else { return Ok(Start::Day(date)) };
        let bad = |problem: &str| Failure::invalid("startTime", format!("{:?} {problem}", excerpt(text)));
        let (start, written) = match (text.parse::<Timestamp>(), Pieces::parse(text)) {
            (Ok(at), Ok(pieces)) => {
                // `Z` says when, and nothing of where.
                let offset = pieces.to_numeric_offset().filter(|_| !text.ends_with(['Z', 'z']));
                (Start::Instant { at, utc_offset_s: offset.map(|offset| offset.seconds()) }, pieces.date())
            }
            (_, Ok(pieces)) => {
                let start = |time| Start::WallClock(DateTime::from_parts(pieces.date(), time));
                (pieces.time().map_or(Start::Day(pieces.date()), start), pieces.date())
            }
            _ => {
                let time = Time::strptime("%H:%M", text).or_else(|_| Time::strptime("%H:%M:%S", text));
                let time = time.map_err(|_| bad("is not a time such as 07:30 or 2026-03-01T07:30:00+01:00"))?;
                (Start::WallClock(date.to_datetime(time)), date)
            }
        };
        if !(1900..=2999).contains(&written.year()) {
            return Err(bad("must be in a year from 1900 on, and not in the future"));
        }
        let placed = records.calendar().place(start);
        if self.date.is_some() && date != written && date != placed.date {
            return Err(bad("is not on the day that date gives"));
        }
        given::not_future("startTime", placed.date, records.today())?;
        if !matches!(start, Start::Day(_)) && placed.at.as_second() > Timestamp::now().as_second() + CLOCK_SLACK_S {
            return Err(bad("is in the future"));
        }
        Ok(start)
    }
}

/// Catches minutes given as seconds, and kilometres as metres.
fn check_figures(summary: &Session) -> Outcome<()> {
    let (kind, has_sets) = (summary.about.kind.unwrap_or(ActivityType::Other), !summary.sets.is_empty());
    let believable_kmh = match kind {
        ActivityType::Run => 1.0..=36.0,
        ActivityType::Walk | ActivityType::Hike => 0.2..=18.0,
        ActivityType::Swim => 0.2..=9.0,
        ActivityType::Cycle => 1.0..=90.0,
        _ => 0.0..=150.0,
    };
    match (summary.stated.timer_s, summary.stated.distance_m.map(|distance| distance.0)) {
        (None, None) if !has_sets => Err(Failure::invalid("durationSec", "is required without a distance or sets")),
        (Some(..=60.0), None) => Err(Failure::invalid("durationSec", "must be in seconds: 45 minutes is 2700")),
        (None, Some(..50.0)) => Err(Failure::invalid("distanceMeters", "must be in metres: 5 km is 5000")),
        (Some(seconds), Some(meters)) => match Kph::from_mps(meters / seconds) {
            speed if believable_kmh.contains(&speed.0) => Ok(()),
            speed => {
                let problem = format!("over durationSec is {speed}, which is no {kind}; check both units");
                Err(Failure::invalid("distanceMeters", problem))
            }
        },
        _ => Ok(()),
    }
}
