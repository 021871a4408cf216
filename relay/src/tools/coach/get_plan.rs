//! `get_plan`.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_coach::gates::Finding;
use spotter_coach::situation::week_of;
use spotter_coach::{Limit, Situation};
use spotter_model::activity::ActivityType;
use spotter_model::words;
use spotter_science::calendar::{each_day, monday_of, shift};

use crate::logbook::{ProposalId, Records, WeekTotals};
use crate::tools::views::delivery::DeliveryView;
use crate::tools::views::program::{PhaseView, ProgramView};
use crate::tools::views::proposal::findings;
use crate::tools::views::session::SessionView;
use crate::tools::views::{Room, fitted, round};
use crate::tools::{Call, Outcome, given};

const OUTLINED_WEEKS: i32 = 3;
const VERSIONS_SHOWN: usize = 10;

/// Reads the plan: this week's sessions exactly, with how each stands, and the next three weeks in outline.
#[derive(Deserialize, JsonSchema)]
pub struct GetPlan {
    include: Option<Vec<Part>>,
    /// A date in another week, to start from that one.
    week: Option<String>,
}

words! {
    enum Part {
        Program = "program",
        Phase = "phase",
        Constraints = "constraints",
        Prescription = "prescription",
        Delivery = "delivery",
        Versions = "versions",
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanView {
    today: String,
    /// 0 before the first plan.
    version: u32,
    week: WeekView,
    outline: Vec<WeekView>,
    program: Option<ProgramView>,
    phase: Option<PhaseView>,
    constraints: Option<Constraints>,
    prescription: Option<Vec<PrescriptionView>>,
    delivery: Option<DeliveryView>,
    /// The latest ten.
    versions: Option<Vec<VersionView>>,
    hint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct WeekView {
    monday: String,
    totals: WeekTotals,
    sessions: Vec<SessionView>,
}

/// What a change to this week has to respect.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Constraints {
    /// Each sport that is barred today, and why.
    barred: Vec<String>,
    days: Vec<DayView>,
    max_weekly_rise_pct: f64,
    max_long_rise_pct: f64,
    max_load_ratio: f64,
    /// What the gates say of the week as it stands.
    warnings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct DayView {
    date: String,
    /// Null if the athlete has not said.
    available_minutes: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PrescriptionView {
    /// Null for all sports together.
    sport: Option<ActivityType>,
    /// Null without enough history.
    load_ratio: Option<f64>,
    scale: f64,
    /// The mean of the last four weeks, times `scale`.
    week_load: Option<f64>,
    /// The longest session that the athlete is used to.
    capacity_sec: Option<u32>,
    reasons: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct VersionView {
    version: u32,
    approved_at: String,
    approved_by: String,
    proposal_id: ProposalId,
    summary: String,
    reason: Option<String>,
}

pub async fn get_plan(call: Call, GetPlan { include, week }: GetPlan) -> Outcome<PlanView> {
    let logbook = call.logbook().await?;
    let training = logbook.training().await;
    let now = logbook.situation(&training);
    let day = week.map_or(Ok(now.today()), |text| given::date("week", &text))?;
    let (monday, wants) = (monday_of(day), |part| include.iter().flatten().any(|wanted| *wanted == part));
    let hint = match (logbook.plan.version, logbook.setup_questions()) {
        (0, questions) if !questions.is_empty() => {
            Some(format!("There is no plan yet. First ask: {}", questions.join(" ")))
        }
        (0, _) => Some("There is no plan yet; use propose_plan, or propose_program for a race.".into()),
        _ if (wants(Part::Program) || wants(Part::Phase)) && now.plan.program.is_none() => {
            Some("The plan has no program.".into())
        }
        _ => None,
    };
    let calendars = if wants(Part::Delivery) { Some(call.relay.calendars(call.athlete()).await?) } else { None };
    Ok(fitted(|room| PlanView {
        today: now.today().to_string(),
        version: now.plan.version,
        week: WeekView::new(&now, monday, true, room),
        outline: (1..=OUTLINED_WEEKS).map(|weeks| WeekView::new(&now, shift(monday, 7 * weeks), false, room)).collect(),
        program: now.plan.program.as_ref().filter(|_| wants(Part::Program)).map(|it| ProgramView::new(&now, it, room)),
        phase: now.plan.program.as_ref().filter(|_| wants(Part::Phase)).and_then(|it| PhaseView::new(it, day)),
        constraints: wants(Part::Constraints).then(|| Constraints::new(&now, monday)),
        prescription: wants(Part::Prescription).then(|| prescriptions(&now)),
        delivery: calendars.as_ref().map(|calendars| DeliveryView::new(&logbook, &now, calendars, room)),
        versions: wants(Part::Versions).then(|| versions(&logbook, room)),
        hint: hint.clone().or(room.hint()),
    }))
}

impl WeekView {
    fn new(now: &Situation, monday: Date, is_exact: bool, room: Room) -> Self {
        let matching = now.matching(&week_of(monday));
        let sessions = matching.sessions.iter().take(room.rows).map(|matched| match is_exact {
            true => SessionView::whole(now, matched, room),
            false => SessionView::outline(now, matched.id, matched.session, room).standing(now, matched),
        });
        Self { monday: monday.to_string(), totals: WeekTotals::of(now, now.plan, monday), sessions: sessions.collect() }
    }
}

impl Constraints {
    fn new(now: &Situation, monday: Date) -> Self {
        let day = |date: Date| DayView { date: date.to_string(), available_minutes: now.availability.minutes_on(date) };
        let review = now.review_standing([monday].into());
        Self {
            barred: ActivityType::ALL
                .iter()
                .filter_map(|sport| Some(now.restrictions.bar(*sport)?.briefly(*sport)))
                .collect(),
            days: each_day(&week_of(monday)).map(day).collect(),
            max_weekly_rise_pct: now.limit(Limit::WeeklyRisePct),
            max_long_rise_pct: now.limit(Limit::LongRisePct),
            max_load_ratio: now.limit(Limit::LoadRatioMax),
            warnings: findings(&[review.warnings, review.grounding].concat()),
        }
    }
}

fn prescriptions(now: &Situation) -> Vec<PrescriptionView> {
    let sports = now.training.sports().filter(|sport| now.capacity(*sport).is_some()).map(Some);
    let view = |sport: Option<ActivityType>| {
        let prescription = now.prescription(sport);
        PrescriptionView {
            sport,
            load_ratio: prescription.ratio.map(round::<2>),
            scale: prescription.scale,
            week_load: prescription.week_load.map(round::<0>),
            capacity_sec: sport.and_then(|sport| now.capacity(sport)).map(|capacity| capacity.seconds),
            reasons: prescription.reasons,
        }
    };
    [None].into_iter().chain(sports).map(view).collect()
}

fn versions(records: &Records, room: Room) -> Vec<VersionView> {
    let calendar = records.calendar();
    let latest = records.plan_versions.iter().rev().take(VERSIONS_SHOWN);
    let view = latest.map(|(number, version)| VersionView {
        version: *number,
        approved_at: calendar.time(version.at),
        approved_by: room.text(&version.by),
        proposal_id: version.proposal.clone(),
        summary: room.text(&version.summary),
        reason: room.optional(version.reason.as_deref()),
    });
    view.collect()
}
