//! `/plan`: one week.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use jiff::civil::Date;
use serde::Deserialize;
use spotter_coach::Situation;
use spotter_coach::matching::{Evidence, Matched, Standing};
use spotter_coach::restrictions::Bar;
use spotter_coach::session::Session;
use spotter_coach::situation::week_of;
use spotter_coach::wording::{self, Measures};
use spotter_model::activity::ActivityType;
use spotter_science::calendar::{each_day, monday_of, shift};

use super::arming::{self, Arm};
use super::forms::{Asked, Told, bad_form, show_told};
use super::measures::{day, dotted, full_day, label};
use super::{Frame, Posted, Section, Shown, Signed};
use crate::coaching::State;
use crate::directory::Agent;
use crate::logbook::{Records, WeekTotals};

#[derive(Template)]
#[template(path = "plan.html")]
struct Page {
    frame: Frame,
    /// Each id, with its summary.
    proposals: Vec<(String, String)>,
    barred: Vec<String>,
    has_plan: bool,
    title: String,
    is_this_week: bool,
    totals: String,
    phase: Option<String>,
    monday: Date,
    earlier: Date,
    later: Date,
    days: Vec<Day>,
    agents: Vec<Agent>,
}

struct Day {
    name: String,
    is_today: bool,
    sessions: Vec<Planned>,
}

struct Planned {
    id: String,
    card: Card,
    standing: &'static str,
    tone: &'static str,
    activity: Option<String>,
    barred: Option<String>,
    is_startable: bool,
}

/// What a session is, wherever it is shown.
pub struct Card {
    pub date: String,
    pub name: String,
    pub figures: String,
    pub purpose: String,
    pub content: Vec<String>,
    pub note: Option<String>,
}

#[derive(Deserialize)]
pub struct Week {
    week: Option<Date>,
}

pub async fn page(signed: Signed, Asked(week): Asked<Week>) -> Shown {
    render(&signed, week, None).await
}

pub async fn arm(Asked(week): Asked<Week>, Posted(signed, arm): Posted<Arm>) -> Shown {
    match arm.send(&signed).await {
        Ok(()) => Ok(Redirect::to("/").into_response()),
        Err(failure) => render(&signed, week, Some(Err(failure))).await,
    }
}

async fn render(signed: &Signed, Week { week }: Week, told: Option<Told>) -> Shown {
    if week.is_some_and(|date| !(1900..=2999).contains(&date.year())) {
        return Err(bad_form("the week must lie between 1900 and 2999"));
    }
    let logbook = signed.relay.shared.logbook(&signed.caller.athlete.id).await?;
    let training = logbook.training().await;
    let now = logbook.situation(&training);
    let monday = monday_of(week.unwrap_or(now.today()));
    let matching = now.matching(&week_of(monday));
    let of_day = |date: Date| {
        let sessions = matching.sessions.iter().filter(|matched| matched.session.date == date);
        let sessions = sessions.map(|matched| Planned::new(&logbook, &now, matched)).collect();
        Day { name: day(date), is_today: date == now.today(), sessions }
    };
    let mut open: Vec<_> = logbook.proposals.iter().filter(|(_, it)| it.state(&logbook) == State::Open).collect();
    open.sort_by_key(|(_, proposal)| std::cmp::Reverse(proposal.made_at));
    let phase = now.plan.program.as_ref().and_then(|program| {
        let (number, week) = program.week_of(monday)?;
        Some(dotted([
            Some(program.name.clone()),
            Some(format!("{} phase", label(week.phase))),
            Some(format!("week {number} of {}", program.weeks.len())),
            week.is_recovery.then(|| "recovery week".into()),
        ]))
    });
    let page = Page {
        frame: signed.frame("Plan", Section::Plan).after(told),
        proposals: open.iter().map(|(id, proposal)| (id.to_string(), proposal.summary.clone())).collect(),
        barred: ActivityType::ALL.iter().filter_map(|it| Some(why_barred(*it, now.restrictions.bar(*it)?))).collect(),
        has_plan: now.plan.version > 0,
        title: format!("Week of {}", full_day(monday)),
        is_this_week: monday == monday_of(now.today()),
        totals: totals(WeekTotals::of(&now, now.plan, monday)),
        earlier: shift(monday, -7),
        later: shift(monday, 7),
        days: each_day(&week_of(monday)).map(of_day).collect(),
        agents: arming::enrolled(signed),
        monday,
        phase,
    };
    show_told(&page, &page.frame)
}

pub fn totals(WeekTotals { sessions, duration_sec, load }: WeekTotals) -> String {
    let time = wording::hours(duration_sec.into());
    match sessions {
        0 => "No sessions".into(),
        1 => format!("1 session · {time} · load {load}"),
        _ => format!("{sessions} sessions · {time} · load {load}"),
    }
}

fn why_barred(sport: ActivityType, bar: Bar) -> String {
    match bar {
        Bar::Injury(_, injury) => format!("{} is ruled out by your injury: {}.", label(sport), injury.site),
        Bar::Flag(flag) => {
            format!("{} is ruled out today by what you reported: {}.", label(sport), label(flag).to_lowercase())
        }
    }
}

impl Planned {
    fn new(records: &Records, now: &Situation, matched: &Matched) -> Self {
        let (session, is_open) = (matched.session, matched.standing.is_open());
        let bar = now.bar(session).filter(|_| is_open && session.date >= now.today());
        let (standing, tone) = match matched.standing {
            _ if bar.is_some() => ("Barred", "bad"),
            Standing::Rest | Standing::Upcoming => ("", ""),
            Standing::Done(_, Evidence::AthletesWord) => ("Done, self-reported", "good"),
            Standing::Done(..) => ("Done", "good"),
            Standing::Probable(_) => ("Probably done", "warn"),
            Standing::Missed => ("Missed", "warn"),
            Standing::Pending => ("To do", ""),
        };
        let activity = matched.standing.entry().map(|entry| entry.id.to_string());
        Self {
            id: matched.id.to_string(),
            card: Card::new(records, now, session),
            barred: bar.map(|(sport, bar)| why_barred(sport, bar)),
            is_startable: session.is_startable() && now.bar(session).is_none() && !now.is_done(matched.id),
            activity,
            standing,
            tone,
        }
    }
}

impl Card {
    pub fn new(records: &Records, now: &Situation, session: &Session) -> Self {
        let figures = (!session.is_rest()).then(|| now.estimate(session)).map(|estimate| {
            dotted([
                Some(label(session.sport)),
                (!now.length_is_unknown(session)).then(|| wording::hours(estimate.seconds.into())),
                estimate.distance.map(|distance| records.display.distance(distance)),
                Some(format!("load {}", estimate.load.round())),
            ])
        });
        Self {
            date: day(session.date),
            name: session.name.clone(),
            figures: figures.unwrap_or_default(),
            purpose: session.purpose.clone(),
            content: wording::parts(session.workout.as_ref(), &session.sets, &*records.display),
            note: session.note.clone(),
        }
    }
}
