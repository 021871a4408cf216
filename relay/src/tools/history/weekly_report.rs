use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_coach::Situation;
use spotter_coach::compliance::Compliance;
use spotter_coach::memory::{Note, Span};
use spotter_model::activity::ActivityType;
use spotter_model::text::{clock, excerpt};
use spotter_model::{Bpm, words};
use spotter_science::calendar::{Days, monday_of, shift};
use spotter_science::fitness::LoadChange;
use spotter_science::race::distance_label;
use spotter_science::training::{Concern, Period, Theme, Totals, Verdict, WeekReport};

use super::standing::history_hint;
use crate::logbook::Records;
use crate::tools::views::round;
use crate::tools::{Call, Outcome, given};

/// Of each kind, in a narrative.
const MOST_EVENTS: usize = 3;

/// One week's totals, fitness, bests, wellness and verdict, with a narrative.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GetWeeklyReport {
    /// The Monday, YYYY-MM-DD; the last finished week by default. This week counts what is done so far.
    period_key: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct WeeklyReport {
    report: Option<Report>,
    hint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Report {
    period_key: String,
    #[serde(flatten)]
    heading: Heading,
    verdict: Verdict,
    /// The reasons for the verdict.
    concerns: Vec<Concern>,
    focus: Vec<Theme>,
    run_totals: Option<RunTotals>,
    /// Null without a plan for the week.
    plan: Option<Plan>,
    fitness: Fitness,
    fatigue: Option<Fatigue>,
    acwr: Option<Acwr>,
    progress: Option<Progress>,
    wellness: Option<Wellness>,
}

/// What every report has.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(description = "")]
pub(super) struct Heading {
    from_date: String,
    to_date: String,
    finished: bool,
    narrative: String,
    narrative_source: Author,
    /// When the coach wrote it. The figures may have changed since.
    narrative_date: Option<String>,
    all_sports: AllSports,
    generated_at: String,
}

words! {
    enum Author {
        Rule = "rule",
        Coach = "coach",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AllSports {
    activities: u32,
    duration_min: f64,
    load: f64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunTotals {
    runs: u32,
    km: f64,
    duration_min: f64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Plan {
    planned_sessions: u32,
    /// Measured and self-reported together.
    completed_sessions: u32,
    measured_sessions: u32,
    self_reported_sessions: u32,
    /// Not counted as completed until the athlete confirms them.
    probable_sessions: u32,
    missed_sessions: u32,
    /// Of all the planned sessions, those still to come included.
    completion_pct: f64,
    /// These two are of running, and `actualKm` counts unplanned runs too.
    planned_km: f64,
    actual_km: f64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Fitness {
    ctl_delta: Option<f64>,
    tsb_end: Option<f64>,
    run_power_index_delta: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Fatigue {
    /// ATL as a percentage of CTL.
    ratio_pct: f64,
    level: LoadChange,
}

#[derive(Serialize, JsonSchema)]
struct Acwr {
    value: f64,
    status: LoadChange,
    description: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Progress {
    pbs: Vec<Best>,
    effective_vdot_delta: Option<f64>,
    race_prediction_deltas: Vec<PredictionDelta>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Best {
    label: String,
    value_formatted: String,
    date: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PredictionDelta {
    distance_label: String,
    /// Negative is faster.
    delta_sec: f64,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Wellness {
    days_with_data: u32,
    sleep_avg_hours: Option<f64>,
    hrv_low_days: u32,
    rhr_drift_end: Option<f64>,
}

pub async fn get_weekly_report(call: Call, GetWeeklyReport { period_key }: GetWeeklyReport) -> Outcome<WeeklyReport> {
    let logbook = call.logbook().await?;
    let training = logbook.training().await;
    let (now, today) = (logbook.situation(&training), training.today());
    let monday = monday_of(period_key.map_or(Ok(shift(today, -7)), |text| given::date("periodKey", &text))?);
    let report = now.week_report(monday).map(|week| Report::new(&now, &logbook, week));
    let hint = report.is_none().then(|| {
        let latest = training
            .last_entry(today, None)
            .map(|last| format!(" Its last week has periodKey {}.", monday_of(last.date)));
        format!(
            "Nothing is recorded in the week of {monday}. {}{}",
            history_hint(&training),
            latest.unwrap_or_default()
        )
    });
    Ok(WeeklyReport { report, hint })
}

impl Report {
    fn new(now: &Situation, records: &Records, week: WeekReport) -> Self {
        let period = &week.period;
        let deltas = week.prediction_changes.iter().map(|(distance, seconds)| PredictionDelta {
            distance_label: distance_label(*distance),
            delta_sec: round::<0>(*seconds),
        });
        Self {
            period_key: period.days.start().to_string(),
            heading: Heading::new(
                period,
                week.narrative(events(now, records, &period.days)),
                now.memory.narrative(Span::Week(*period.days.start())),
            ),
            verdict: week.verdict(),
            run_totals: (period.runs.activities > 0).then(|| RunTotals::new(&period.runs)),
            plan: Plan::new(&now.compliance(&period.days), &period.runs),
            fitness: Fitness {
                ctl_delta: period.ctl_change.map(round::<1>),
                tsb_end: period.fitness.map(|fitness| round::<1>(fitness.tsb())),
                run_power_index_delta: period.index_change.map(round::<1>),
            },
            fatigue: period
                .fitness
                .and_then(|fitness| fitness.fatigue_ratio())
                .map(|ratio| Fatigue { ratio_pct: (100.0 * ratio).round(), level: LoadChange::of(ratio) }),
            acwr: week.ratio.map(|ratio| {
                let status = LoadChange::of(ratio);
                Acwr { value: round::<2>(ratio), status, description: status.description() }
            }),
            progress: (period.all.activities > 0).then(|| Progress {
                pbs: Best::all(period),
                effective_vdot_delta: period.effective_vdot_change.map(round::<1>),
                race_prediction_deltas: deltas.collect(),
            }),
            wellness: week.wellness.map(|wellness| Wellness {
                days_with_data: wellness.days_with_data,
                sleep_avg_hours: wellness.mean_sleep_s.map(|seconds| round::<1>(seconds / 3600.0)),
                hrv_low_days: wellness.low_hrv_days,
                rhr_drift_end: wellness.resting_drift.map(|Bpm(drift)| round::<1>(drift)),
            }),
            concerns: week.concerns,
            focus: week.themes,
        }
    }
}

impl Plan {
    fn new(Compliance { all, by_sport, .. }: &Compliance, runs: &Totals) -> Option<Self> {
        let planned = by_sport.get(&ActivityType::Run).and_then(|runs| runs.planned.distance).unwrap_or_default();
        (all.planned.count > 0).then(|| Self {
            planned_sessions: all.planned.count,
            completed_sessions: all.done(),
            measured_sessions: all.completed,
            self_reported_sessions: all.on_their_word,
            probable_sessions: all.probable,
            missed_sessions: all.missed,
            completion_pct: round::<0>(100.0 * f64::from(all.done()) / f64::from(all.planned.count)),
            planned_km: round::<2>(planned.0 / 1000.0),
            actual_km: round::<2>(runs.distance.0 / 1000.0),
        })
    }
}

impl Heading {
    pub(super) fn new(period: &Period, by_rule: String, saved: Option<&Note>) -> Self {
        let all = &period.all;
        Self {
            from_date: period.days.start().to_string(),
            to_date: period.days.end().to_string(),
            finished: period.is_finished,
            narrative: saved.map_or(by_rule, |note| note.text.clone()),
            narrative_source: if saved.is_some() { Author::Coach } else { Author::Rule },
            narrative_date: saved.map(|note| note.date.to_string()),
            all_sports: AllSports { activities: all.activities, duration_min: minutes(all), load: all.load.round() },
            generated_at: format!("{:.0}", Timestamp::now()),
        }
    }
}

impl RunTotals {
    pub(super) fn new(runs: &Totals) -> Self {
        Self { runs: runs.activities, km: round::<2>(runs.distance.0 / 1000.0), duration_min: minutes(runs) }
    }
}

impl Best {
    pub(super) fn all(period: &Period) -> Vec<Self> {
        let bests = period.bests.iter();
        bests
            .map(|best| Self {
                label: best.record.label(),
                value_formatted: best.record.format(best.value),
                date: best.date.to_string(),
            })
            .collect()
    }
}

fn minutes(totals: &Totals) -> f64 {
    (totals.seconds as f64 / 60.0).round()
}

/// What explains a week's figures.
fn events(now: &Situation, records: &Records, days: &Days) -> Vec<String> {
    let races = now.training.entries(days).iter().filter(|entry| entry.is_race).map(|race| {
        let figures = race.digest.figures;
        let distance = figures.distance.map(|distance| format!(" {:.1} km", distance.0 / 1000.0)).unwrap_or_default();
        let time = if figures.timer_s > 0 { format!(" in {}", clock(figures.timer_s)) } else { String::new() };
        format!("You raced{distance}{time} on {}.", race.date)
    });
    let injuries = records.injuries.values().filter(|injury| days.contains(&injury.first_reported));
    let injuries =
        injuries.map(|it| format!("An injury ({}) was reported on {}.", excerpt(&it.site), it.first_reported));
    races.take(MOST_EVENTS).chain(injuries.take(MOST_EVENTS)).collect()
}
