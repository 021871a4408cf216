//! `/activities/ID`: one activity in full.

use askama::Template;
use axum::extract::Path;
use serde::Deserialize;
use serde_json::json;
use spotter_coach::wording::Measures;
use spotter_model::activity::{ActivityType, StrengthSet};
use spotter_model::text::clock;
use spotter_science::Figures;
use spotter_science::zones::ZoneTime;

use super::activities::Row;
use super::forms::{Told, not_found, show_told};
use super::measures::{dotted, label};
use super::{Frame, Posted, Section, Shown, Signed};
use crate::logbook::{Display, open_questions};

/// Of splits, and of laps.
const MOST_ROWS: usize = 500;

#[derive(Template)]
#[template(path = "activity.html")]
struct Page {
    frame: Frame,
    row: Row,
    /// Each possible duplicate.
    doubts: Vec<Row>,
    figures: Vec<(&'static str, String)>,
    zones: Vec<(&'static str, Vec<Zone>)>,
    tables: Vec<Table>,
    sets: Vec<(String, String)>,
    remarks: Vec<(&'static str, String)>,
}

struct Zone {
    name: &'static str,
    number: u8,
    time: String,
    pct: String,
}

struct Table {
    title: &'static str,
    columns: Vec<&'static str>,
    rows: Vec<Vec<String>>,
    left_out: usize,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Answer {
    Same { other: String },
    Distinct { other: String },
}

pub async fn page(signed: Signed, Path(id): Path<String>) -> Shown {
    render(&signed, &id, None).await
}

pub async fn answer(Path(id): Path<String>, Posted(signed, answer): Posted<Answer>) -> Shown {
    let (arguments, done) = match answer {
        Answer::Same { other } => (json!({"activityId": id, "sameAs": other}), "Merged. They count once."),
        Answer::Distinct { other } => (json!({"activityId": id, "distinctFrom": other}), "Kept apart. Both count."),
    };
    let told = signed.call("update_activity", arguments).await.map(|_| done.into());
    render(&signed, &id, Some(told)).await
}

async fn render(signed: &Signed, id: &str, told: Option<Told>) -> Shown {
    let (shared, athlete) = (&signed.relay.shared, &signed.caller.athlete.id);
    let logbook = shared.logbook(athlete).await?;
    let (id, activity) = id.parse().ok().and_then(|id| logbook.activity(&id)).ok_or_else(|| not_found("activity"))?;
    let (training, detail) = (logbook.training().await, shared.activity_detail(athlete, id).await?);
    let assessed = logbook.situation(&training).assess(id).ok_or_else(|| not_found("activity"))?;
    let (display, calendar, kind) = (&*logbook.display, logbook.calendar(), activity.kind());

    let mut figures = present(figures(display, kind, &activity.digest.figures));
    figures.extend(present([
        ("Top heart rate", activity.digest.figures.max_heart_rate.map(|it| format!("{:.0} bpm", it.0))),
        ("Load", assessed.load.map(|load| format!("{:.0}", load.value))),
        ("Energy", assessed.calories.map(|(energy, _)| format!("{:.0} kcal", energy.0))),
        ("Effort", activity.told(|about| about.rpe).map(|rpe| format!("{rpe} of 10"))),
    ]));
    let mut zones = vec![
        ("Heart rate zones", zones(&assessed.zones.heart_rate)),
        ("Pace zones", zones(&assessed.zones.pace)),
        ("Power zones", zones(&assessed.zones.power)),
    ];
    zones.retain(|(_, zones)| !zones.is_empty());
    let laps = detail.laps.iter().map(|lap| (lap.name.clone().or(lap.intensity.map(label)), &lap.figures));
    let tables = [
        Table::new("Laps", display, kind, laps.collect()),
        Table::new("Splits, by kilometre", display, kind, detail.splits.iter().map(|split| (None, split)).collect()),
    ];
    let others = open_questions(&logbook).flat_map(|(one, other)| [(one, other), (other, one)]);
    let others = others.filter(|(one, _)| *one == id).filter_map(|(_, other)| logbook.activities.get_key_value(other));
    let mut sources: Vec<_> = activity.told_apart().map(|source| label(source.outline.source_name())).collect();
    sources.dedup();
    let row = Row::new(&logbook, &calendar, id, activity);
    let page = Page {
        frame: signed.frame(&row.name, Section::Activities).after(told),
        doubts: others.map(|(id, other)| Row::new(&logbook, &calendar, id, other)).collect(),
        tables: tables.into_iter().filter(|table| table.rows.len() > 1).collect(),
        sets: activity.sets().chunk_by(PartialEq::eq).filter_map(|like| sets(display, like)).collect(),
        remarks: present([
            ("Your reflection", activity.edits.reflection.clone()),
            ("Notes", activity.text(|about| &about.notes).map(String::from)),
            ("Place", activity.text(|about| &about.location).map(String::from)),
            ("Gear", logbook.gear_of(activity, &calendar).map(|gear| gear.name.clone())),
            ("Device", activity.about.device.clone()),
            ("Sources", Some(sources.join(", "))),
        ]),
        row,
        figures,
        zones,
    };
    show_told(&page, &page.frame)
}

fn figures(display: &Display, kind: ActivityType, figures: &Figures) -> [(&'static str, Option<String>); 7] {
    let is_ride = kind == ActivityType::Cycle;
    [
        ("Distance", figures.distance.map(|distance| display.distance(distance))),
        ("Time", (figures.timer_s > 0).then(|| clock(figures.timer_s))),
        (if is_ride { "Speed" } else { "Pace" }, figures.speed().and_then(|speed| display.tempo(kind, speed))),
        ("Heart rate", figures.mean_heart_rate.map(|it| format!("{:.0} bpm", it.0))),
        ("Power", figures.mean_power.map(|it| format!("{:.0} W", it.0))),
        ("Cadence", figures.mean_cadence.map(|it| format!("{it:.0} {}", if is_ride { "rpm" } else { "spm" }))),
        ("Climb", figures.ascent.map(|height| display.climb(height))),
    ]
}

fn present(all: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Vec<(&'static str, String)> {
    all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
}

fn zones<T>(times: &[ZoneTime<T>]) -> Vec<Zone> {
    let zone = |time: &ZoneTime<T>| Zone {
        name: time.zone.label,
        number: time.zone.number,
        time: clock(time.seconds),
        pct: format!("{:.1}", time.pct),
    };
    times.iter().map(zone).collect()
}

fn sets(display: &Display, like: &[StrengthSet]) -> Option<(String, String)> {
    let set = like.first()?;
    let each = set.reps.map(|reps| reps.to_string()).or(set.duration_sec.map(clock));
    let count = each.map_or_else(|| format!("{} ×", like.len()), |each| format!("{} × {each}", like.len()));
    let exercise = set.exercise.clone().unwrap_or_else(|| "Unnamed exercise".into());
    Some((exercise, dotted([Some(count), set.weight_kg.map(|weight| display.weight(weight))])))
}

impl Table {
    /// Without the columns that no row has a figure for.
    fn new(title: &'static str, display: &Display, kind: ActivityType, parts: Vec<(Option<String>, &Figures)>) -> Self {
        let all: Vec<_> = parts.iter().take(MOST_ROWS).map(|(_, part)| figures(display, kind, part)).collect();
        let is_used = |column: usize| all.iter().any(|row| row[column].1.is_some());
        let columns = all.first().into_iter().flatten().enumerate().filter(|(column, _)| is_used(*column));
        let rows = all.iter().zip(&parts).zip(1..).map(|((row, (name, _)), number): (_, usize)| {
            let cells = row.iter().enumerate().filter(|(column, _)| is_used(*column));
            let cells = cells.map(|(_, (_, value))| value.clone().unwrap_or_else(|| "–".into()));
            [dotted([Some(number.to_string()), name.clone()])].into_iter().chain(cells).collect()
        });
        Self {
            title,
            columns: columns.map(|(_, (name, _))| *name).collect(),
            rows: rows.collect(),
            left_out: parts.len().saturating_sub(MOST_ROWS),
        }
    }
}
