//! A program, and the place in it.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use spotter_coach::Situation;
use spotter_coach::goal::{GoalId, RaceKind};
use spotter_coach::program::{Phase, Program, Setup};
use spotter_coach::session::Kind;
use spotter_coach::situation::week_of;
use spotter_model::activity::ActivityType;
use spotter_science::calendar::shift;

use super::Room;
use crate::logbook::WeekTotals;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProgramView {
    name: String,
    sport: ActivityType,
    start_date: String,
    end_date: String,
    goal_id: Option<GoalId>,
    race_kind: Option<RaceKind>,
    race_date: Option<String>,
    starting_capacity_sec: Option<u32>,
    weeks: Vec<WeekView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WeekView {
    monday: String,
    phase: Phase,
    recovery: bool,
    focus: String,
    long_session_sec: Option<u32>,
    #[serde(flatten)]
    totals: WeekTotals,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PhaseView {
    phase: Phase,
    /// Of the program, from 1.
    week: usize,
    weeks: usize,
    recovery_week: bool,
}

impl ProgramView {
    pub fn new(now: &Situation, program: &Program, room: Room) -> Self {
        let weeks = program.weeks.iter().zip(0..).map(|(week, index)| {
            let monday = shift(program.start, 7 * index);
            let totals = WeekTotals::of(now, now.plan, monday);
            let own = now.plan.within(&week_of(monday)).into_iter().map(|(_, session)| session);
            let own = own.filter(|it| it.sport.activity() == Some(program.sport) && it.kind != Some(Kind::Race));
            let long_session_sec = own.map(|session| now.estimate(session).seconds).max();
            WeekView {
                monday: monday.to_string(),
                focus: week.focus().into(),
                long_session_sec,
                phase: week.phase,
                recovery: week.is_recovery,
                totals,
            }
        });
        let setup = program.setup.as_ref();
        Self {
            goal_id: setup.and_then(|setup| setup.goal_id.clone()),
            race_kind: setup.and_then(Setup::race_kind),
            race_date: setup.and_then(Setup::race_date).map(|date| date.to_string()),
            name: room.text(&program.name),
            sport: program.sport,
            start_date: program.start.to_string(),
            end_date: program.days().end().to_string(),
            starting_capacity_sec: program.claimed_capacity_s,
            weeks: weeks.collect(),
        }
    }
}

impl PhaseView {
    /// `None` outside the program's weeks.
    pub fn new(program: &Program, date: Date) -> Option<Self> {
        let (number, week) = program.week_of(date)?;
        Some(Self { phase: week.phase, week: number, weeks: program.weeks.len(), recovery_week: week.is_recovery })
    }
}
