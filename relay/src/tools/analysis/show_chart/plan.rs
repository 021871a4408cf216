//! The view `plan`: load as planned and as done, by day in one week and by week around it.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use spotter_coach::Situation;
use spotter_coach::program::Phase;
use spotter_coach::situation::week_of;
use spotter_science::calendar::{Days, each_day, monday_of, shift};

use crate::logbook::{Logbook, WeekTotals};
use crate::tools::views::fitted_within;
use crate::tools::views::session::SessionView;

pub const NO_PLAN: &str = "There is no plan yet. Ask your coach to plan a week, or a program for a race.";
/// To either side, where no program says how far to look.
const WEEKS_AROUND: i32 = 4;
const MOST_BYTES: usize = 30_000;

#[derive(Serialize, JsonSchema)]
pub struct PlanChart {
    today: String,
    /// The name of the program that the week is in.
    program: Option<String>,
    /// The whole program, or else four weeks to either side.
    weeks: Vec<Week>,
    /// Of the week that was asked for.
    days: Vec<Day>,
    sessions: Vec<SessionView>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Week {
    monday: String,
    phase: Option<Phase>,
    recovery: bool,
    planned: WeekTotals,
    /// Of all activities, planned or not. Null while it lies ahead.
    done_load: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Day {
    date: String,
    planned_load: f64,
    done_load: Option<f64>,
}

impl PlanChart {
    pub async fn of(logbook: &Logbook, day: Date) -> Option<Self> {
        let training = logbook.training().await;
        let now = Some(logbook.situation(&training)).filter(|now| now.plan.version > 0)?;
        let monday = monday_of(day);
        let program = now.plan.program.as_ref().filter(|program| program.week_of(monday).is_some());
        let span = program.map_or(shift(monday, -7 * WEEKS_AROUND)..=shift(monday, 7 * WEEKS_AROUND), |it| it.days());
        let matching = now.matching(&week_of(monday));
        let week = |monday: Date| {
            let part = now.plan.program.as_ref().and_then(|program| program.week_of(monday)).map(|(_, week)| week);
            Week {
                monday: monday.to_string(),
                phase: part.map(|week| week.phase),
                recovery: part.is_some_and(|week| week.is_recovery),
                planned: WeekTotals::of(&now, now.plan, monday),
                done_load: done(&now, week_of(monday)),
            }
        };
        let day = |date: Date| {
            let sessions = matching.sessions.iter().map(|it| it.session).filter(|it| it.date == date && !it.is_rest());
            let planned = sessions.fold(0.0, |sum, session| sum + now.estimate(session).load);
            Day { date: date.to_string(), planned_load: planned.round(), done_load: done(&now, date..=date) }
        };
        Some(fitted_within(MOST_BYTES, |room| Self {
            today: now.today().to_string(),
            program: program.map(|program| room.text(&program.name)),
            weeks: each_day(&span).step_by(7).map(week).collect(),
            days: each_day(&week_of(monday)).map(day).collect(),
            sessions: (matching.sessions.iter().take(room.rows))
                .map(|it| SessionView::outline(&now, it.id, it.session, room).standing(&now, it))
                .collect(),
        }))
    }
}

fn done(now: &Situation, days: Days) -> Option<f64> {
    let loads = now.training.loads(None);
    (*days.start() <= now.today()).then(|| each_day(&days).map(|date| loads.load(date)).sum::<f64>().round())
}
