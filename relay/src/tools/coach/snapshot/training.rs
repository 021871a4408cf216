//! Today, the week, load, capacity and the races ahead.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_coach::Situation;
use spotter_coach::availability::Weekday;
use spotter_coach::goal::{GoalId, Priority, Race, RaceKind};
use spotter_coach::matching::{Matched, Matching};
use spotter_coach::program::Phase;
use spotter_coach::readiness::Readiness;
use spotter_coach::session::{PlanSport, SessionId};
use spotter_coach::today::{Advice, DayState};
use spotter_model::ActivityId;
use spotter_model::activity::ActivityType;
use spotter_science::calendar::{days_between, each_day};
use spotter_science::fitness::{BASELINE_DAYS, Form};
use spotter_science::training::{Entry, Scored};

use super::few;
use crate::logbook::WeekTotals;
use crate::tools::views::session::SessionView;
use crate::tools::views::{Room, round};

const MOST_IN_A_DAY: usize = 4;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TodayView {
    /// With several sessions, for the one that needs most care.
    pub advice: Advice,
    /// Null if the athlete has not said.
    available_minutes: Option<u32>,
    sessions: Vec<TodaysSession>,
}

#[derive(Serialize, JsonSchema)]
struct TodaysSession {
    #[serde(flatten)]
    session: SessionView,
    advice: Advice,
}

#[derive(Serialize, JsonSchema)]
pub struct WeekView {
    planned: WeekTotals,
    done: Done,
    days: Vec<DayView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Done {
    activities: u32,
    duration_sec: u64,
    load: f64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DayView {
    date: String,
    day: Weekday,
    /// `open` is a day to come in a week with no plan.
    state: DayState,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    planned: Vec<Planned>,
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    done: Vec<Did>,
    /// Sessions and activities that there was no room for.
    #[serde(skip_serializing_if = "Option::is_none")]
    not_shown: Option<usize>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Planned {
    id: SessionId,
    sport: PlanSport,
    name: String,
    duration_sec: u32,
    /// As in get_plan.
    status: &'static str,
    barred: Option<bool>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Did {
    activity_id: ActivityId,
    sport: ActivityType,
    duration_sec: Option<u32>,
    load: Option<f64>,
    /// The athlete's word, which nothing measured.
    self_reported: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoadView {
    /// CTL.
    fitness: Option<f64>,
    /// ATL.
    fatigue: Option<f64>,
    /// Fitness less fatigue.
    form: Option<f64>,
    form_state: Option<Form>,
    /// Acute over chronic load.
    ratio: Option<f64>,
    prescription: Option<PrescriptionView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PrescriptionView {
    /// Of a usual week, by the higher of today's ratio and yesterday's.
    scale: f64,
    week_load: Option<f64>,
    reasons: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CapacityView {
    sport: ActivityType,
    longest_sec: u32,
    date: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RaceView {
    id: GoalId,
    name: String,
    kind: RaceKind,
    priority: Priority,
    date: String,
    days_to_go: i32,
}

impl TodayView {
    pub fn new(now: &Situation, week: &Matching, readiness: &Readiness, room: Room) -> Self {
        let sessions = week.sessions.iter().filter(|it| it.session.date == now.today()).take(few(MOST_IN_A_DAY, room));
        let view = |it| TodaysSession { session: SessionView::whole(now, it, room), advice: now.advice(it, readiness) };
        Self {
            advice: now.advice_for_today(week, readiness),
            available_minutes: now.availability.minutes_on(now.today()),
            sessions: sessions.map(view).collect(),
        }
    }
}

impl WeekView {
    pub fn new(now: &Situation, week: &Matching, room: Room) -> Self {
        let (days, done) = (now.this_week(), now.training.totals(&now.this_week(), None));
        Self {
            planned: WeekTotals::of(now, now.plan, *days.start()),
            done: Done { activities: done.activities, duration_sec: done.seconds, load: round::<0>(done.load) },
            days: each_day(&days).map(|date| DayView::new(now, week, date, room)).collect(),
        }
    }
}

impl DayView {
    fn new(now: &Situation, week: &Matching, date: Date, room: Room) -> Self {
        let (most, day) = (few(MOST_IN_A_DAY, room), date..=date);
        let sessions = || week.sessions.iter().filter(|it| it.session.date == date && !it.session.is_rest());
        let not_shown = sessions().skip(most).count() + now.training.entries(&day).len().saturating_sub(most);
        Self {
            date: date.to_string(),
            day: Weekday::of(date),
            state: now.day_state(week, date),
            planned: sessions().take(most).map(|matched| Planned::new(now, matched, room)).collect(),
            done: now.training.scored(&day).take(most).map(Did::new).collect(),
            not_shown: (not_shown > 0).then_some(not_shown),
        }
    }
}

impl Planned {
    fn new(now: &Situation, &Matched { id, session, standing, .. }: &Matched, room: Room) -> Self {
        let is_ahead = standing.is_open() && session.date >= now.today();
        Self {
            id: id.clone(),
            sport: session.sport,
            name: room.text(&session.name),
            duration_sec: now.estimate(session).seconds,
            status: standing.word(),
            barred: (is_ahead && now.bar(session).is_some()).then_some(true),
        }
    }
}

impl Did {
    fn new((entry, scored): (&Entry, &Scored)) -> Self {
        Self {
            activity_id: entry.id.clone(),
            sport: entry.kind,
            duration_sec: Some(entry.digest.figures.timer_s).filter(|seconds| *seconds > 0),
            load: scored.load.map(|load| round::<0>(load.value)),
            self_reported: entry.self_reported.then_some(true),
        }
    }
}

impl LoadView {
    pub fn new(now: &Situation, readiness: &Readiness) -> Self {
        let (fitness, prescription) = (now.training.loads(None).fitness(now.today()), now.prescription(None));
        let is_hurt = ActivityType::ALL.iter().any(|sport| now.restrictions.bar(*sport).is_some());
        let is_quiet = now.freshness().last_activity.is_some_and(|last| days_between(last, now.today()) > 7);
        let week = now.plan.program.as_ref().and_then(|program| program.week_of(now.today()));
        let eases_off = week.is_some_and(|(_, week)| week.is_recovery || week.phase == Phase::Taper);
        let note = match (fitness, prescription.scale > 1.0) {
            (None, _) => Some(format!("These figures take {BASELINE_DAYS} days of training.")),
            _ if is_quiet => Some("Nothing is recorded for over a week, which counts as rest. Ask why first.".into()),
            (_, true) if is_hurt || readiness.scale < 1.0 => {
                Some("Add no load for now: readiness and restrictions outrank the prescription.".into())
            }
            (_, true) if eases_off => Some("The program means load to be low this week: add none.".into()),
            _ => None,
        };
        Self {
            fitness: fitness.map(|it| round::<1>(it.ctl)),
            fatigue: fitness.map(|it| round::<1>(it.atl)),
            form: fitness.map(|it| round::<1>(it.tsb())),
            form_state: fitness.map(|it| it.form()),
            ratio: now.training.loads(None).ratio(now.today()).map(round::<2>),
            prescription: prescription.ratio.is_some().then(|| PrescriptionView {
                scale: prescription.scale,
                week_load: prescription.week_load.map(round::<0>),
                reasons: prescription.reasons,
            }),
            note,
        }
    }
}

impl CapacityView {
    pub fn new(now: &Situation, sport: ActivityType) -> Option<Self> {
        now.capacity(sport).map(|it| Self { sport, longest_sec: it.seconds, date: it.entry.date.to_string() })
    }
}

impl RaceView {
    pub fn new(now: &Situation, race: Race, room: Room) -> Self {
        Self {
            id: race.id.clone(),
            name: room.text(&race.goal.name),
            kind: race.kind,
            priority: race.priority,
            date: race.date.to_string(),
            days_to_go: days_between(now.today(), race.date),
        }
    }
}
