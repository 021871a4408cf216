//! `get_coaching_snapshot`.

mod brief;
mod data_quality;
mod goals;
mod health;
mod next_steps;
mod open;
mod sections;
mod training;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_coach::Situation;
use spotter_coach::freshness::{Freshness, TRUSTED_DAYS};
use spotter_model::activity::ActivityType;
use spotter_provider::Provider;
use spotter_science::calendar::days_between;

pub use self::brief::BriefView;
use self::health::{ReadinessView, RestrictionsView};
use self::open::Open;
use self::sections::{Section, Sections};
use self::training::{CapacityView, LoadView, RaceView, TodayView, WeekView};
use crate::connections::Connection;
use crate::logbook::Logbook;
use crate::sync::Health;
use crate::tools::tool::MAX_ANSWER_BYTES;
use crate::tools::views::delivery::Tally;
use crate::tools::views::program::PhaseView;
use crate::tools::views::{Room, fitted_within};
use crate::tools::{Call, Outcome};

/// Without sections, since every conversation pays for it.
const OVERVIEW_BYTES: usize = 7500;

/// Call this first in every conversation: the athlete's local time, today's session, the week, readiness, load,
/// restrictions, what awaits an answer, how old the data is, and what to do next.
#[derive(Deserialize, JsonSchema)]
pub struct GetCoachingSnapshot {
    /// To add. `brief` is the morning brief; `check_in` is what to ask now.
    sections: Option<Vec<Section>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Snapshot {
    #[serde(flatten)]
    overview: Overview,
    #[serde(flatten)]
    sections: Sections,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Overview {
    date: String,
    weekday: String,
    time: String,
    time_zone: String,
    /// The one to answer in, if the athlete has chosen one.
    language: Option<String>,
    /// The most pressing first.
    next_steps: Vec<String>,
    today: TodayView,
    readiness: ReadinessView,
    restrictions: RestrictionsView,
    week: WeekView,
    load: LoadView,
    /// The longest session that the athlete is used to, in each sport that has one.
    capacity: Vec<CapacityView>,
    next_race: Option<RaceView>,
    /// The race to train for, where that is not the next one.
    #[serde(skip_serializing_if = "Option::is_none")]
    goal_race: Option<RaceView>,
    phase: Option<PhaseView>,
    /// The calendars' entries from today on.
    #[serde(skip_serializing_if = "Option::is_none")]
    delivery: Option<Vec<Tally>>,
    #[serde(flatten)]
    open: Open,
    data_age: DataAge,
    missing_setup: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DataAge {
    /// Since the newest activity.
    activity_days: Option<i32>,
    /// Since the newest sleep, HRV or resting heart rate.
    wellness_days: Option<i32>,
    /// Why the figures are not to be trusted.
    too_old: Option<String>,
    /// Those that are connected. get_connections says more.
    #[serde(skip_serializing_if = "Option::is_none")]
    providers: Option<Vec<ProviderAge>>,
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProviderAge {
    provider: Provider,
    state: Health,
    last_sync: Option<String>,
}

pub async fn get_coaching_snapshot(call: Call, asked: GetCoachingSnapshot) -> Outcome<Snapshot> {
    let (logbook, connections) = (call.logbook().await?, call.relay.connections(call.athlete()).await?);
    let training = logbook.training().await;
    let (now, wanted) = (logbook.situation(&training), asked.sections.unwrap_or_default());
    let has_agent = call.directory.agents_of(call.athlete()).any(|agent| agent.credential.is_some());
    let age = |it: &Connection| ProviderAge {
        provider: it.provider(),
        state: Health::of(&call.relay, it),
        last_sync: it.state.progress.last_sync.map(|at| logbook.calendar().time(at)),
    };
    let providers: Vec<_> = connections.iter().map(age).collect();
    Ok(Snapshot {
        overview: fitted_within(OVERVIEW_BYTES, |room| Overview::new(&logbook, &now, has_agent, &providers, room)),
        sections: fitted_within(MAX_ANSWER_BYTES - 2 * OVERVIEW_BYTES, |room| {
            Sections::new(&logbook, &now, &wanted, room)
        }),
    })
}

impl Overview {
    fn new(records: &Logbook, now: &Situation, has_agent: bool, providers: &[ProviderAge], room: Room) -> Self {
        let (at, calendar, today) = (Timestamp::now(), records.calendar(), now.today());
        let (readiness, week) = (now.readiness(), now.matching(&now.this_week()));
        let (zone, next_race) = (calendar.zone_at(at), now.next_race());
        let mut overview = Self {
            date: today.to_string(),
            weekday: today.strftime("%A").to_string(),
            time: zone.to_datetime(at).strftime("%H:%M").to_string(),
            time_zone: zone.iana_name().map_or_else(|| zone.to_offset(at).to_string(), String::from),
            language: records.profile.language.clone(),
            next_steps: vec![],
            today: TodayView::new(now, &week, &readiness, room),
            restrictions: RestrictionsView::new(records, now, room),
            week: WeekView::new(now, &week, room),
            load: LoadView::new(now, &readiness),
            readiness: ReadinessView::new(records, now, readiness, room),
            capacity: ActivityType::ALL.iter().filter_map(|sport| CapacityView::new(now, *sport)).collect(),
            next_race: next_race.map(|race| RaceView::new(now, race, room)),
            goal_race: now.goal_race().filter(|it| Some(*it) != next_race).map(|it| RaceView::new(now, it, room)),
            phase: now.plan.program.as_ref().and_then(|program| PhaseView::new(program, today)),
            delivery: Some(Tally::of(&crate::delivery::standings(records, now))).filter(|it| !it.is_empty()),
            open: Open::new(records, now, room),
            data_age: DataAge::new(now.freshness(), providers),
            missing_setup: missing_setup(records, now, has_agent),
            hint: room.hint(),
        };
        overview.next_steps = next_steps::of(&overview, records, now);
        overview
    }
}

impl DataAge {
    fn new(freshness: Freshness, providers: &[ProviderAge]) -> Self {
        let age = |date| days_between(date, freshness.today);
        Self {
            activity_days: freshness.last_activity.map(age),
            wellness_days: freshness.last_night.map(age),
            too_old: freshness.too_old(TRUSTED_DAYS),
            providers: (!providers.is_empty()).then(|| providers.to_vec()),
        }
    }
}

/// A threshold is missed only in a sport that the athlete does.
fn missing_setup(records: &Logbook, now: &Situation, has_agent: bool) -> Vec<String> {
    let (questions, does) = (records.setup_questions(), |sport| now.capacity(sport).is_some());
    let is_known = questions.is_empty();
    let gaps = [
        (
            is_known && records.time_zones.current().is_none(),
            "Their time zone: the relay's is assumed (update_profile)",
        ),
        (is_known && now.availability.usual.is_empty(), "The days on which they can train (update_profile)"),
        (does(ActivityType::Cycle) && now.thresholds.power.is_none(), "An FTP, for power targets (set_threshold)"),
        (
            does(ActivityType::Run) && now.thresholds.speed.is_none(),
            "A threshold pace, for pace targets (set_threshold)",
        ),
        (!has_agent, "An agent, needed only to drive a treadmill or trainer (`spotter-relay agent add`)"),
    ];
    let gaps = gaps.into_iter().filter(|(is_missing, _)| *is_missing).map(|(_, what)| what);
    questions.into_iter().chain(gaps).map(String::from).collect()
}

/// How many of a list's `most` there is room for.
fn few(most: usize, room: Room) -> usize {
    most.min(room.rows / 5)
}
