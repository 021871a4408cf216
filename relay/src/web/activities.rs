//! `/activities`: the history, and the way to add to it.

use askama::Template;
use axum::response::IntoResponse;
use http::StatusCode;
use serde::Deserialize;
use spotter_coach::wording::Measures;
use spotter_model::ActivityId;
use spotter_model::text::clock;

use super::forms::{Asked, Pager, WithFiles, capitalised};
use super::measures::{dotted, full_day, label};
use super::{Frame, Problem, Section, Shown, Signed, show};
use crate::import::{self, Report};
use crate::logbook::{Activity, Calendar, Records, open_questions};

const PAGE_SIZE: usize = 25;
const SEARCH_CHARS: usize = 200;

#[derive(Template)]
#[template(path = "activities.html")]
struct Page {
    frame: Frame,
    search: String,
    has_any: bool,
    total: usize,
    rows: Vec<Row>,
    pager: Pager,
    report: Option<Report>,
}

/// An activity in brief.
pub struct Row {
    pub id: String,
    pub name: String,
    pub about: String,
    pub figures: String,
    pub is_self_reported: bool,
    pub is_doubted: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Wanted {
    search: String,
    page: Option<usize>,
}

pub async fn page(signed: Signed, Asked(wanted): Asked<Wanted>) -> Shown {
    render(&signed, wanted, None).await
}

pub async fn import(WithFiles(signed, form): WithFiles) -> Shown {
    let report = import::take_form(&signed.relay.shared, &signed.caller, form, false).await;
    let report = report.map_err(|no| Problem::new(no.status, no.code, format!("{}.", capitalised(&no.message))))?;
    let status = if report.is_success() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
    Ok((status, render(&signed, Wanted::default(), Some(report)).await?).into_response())
}

async fn render(signed: &Signed, wanted: Wanted, report: Option<Report>) -> Shown {
    let logbook = signed.relay.shared.logbook(&signed.caller.athlete.id).await?;
    let (training, calendar) = (logbook.training().await, logbook.calendar());
    let search: String = wanted.search.trim().chars().take(SEARCH_CHARS).collect();
    let words = search.to_lowercase();
    let all = training.inputs.entries.iter().rev().filter_map(|entry| logbook.activities.get_key_value(&entry.id));
    // One without a name is listed by its sport, so that is what people search for.
    let is_found =
        |it: &Activity| words.is_empty() || it.kind().as_str().eq_ignore_ascii_case(&words) || it.mentions(&words);
    let found: Vec<_> = all.filter(|(_, activity)| is_found(activity)).collect();
    let query = serde_urlencoded::to_string([("search", &search)]).unwrap_or_default() + "&";
    let pager = Pager { query, ..Pager::new(wanted.page, found.len(), PAGE_SIZE) };
    let doubted: Vec<_> = open_questions(&logbook).flat_map(|(one, other)| [one, other]).collect();
    let rows = found.iter().skip((pager.page - 1) * PAGE_SIZE).take(PAGE_SIZE);
    let rows = rows.map(|(id, it)| Row { is_doubted: doubted.contains(id), ..Row::new(&logbook, &calendar, id, it) });
    show(&Page {
        frame: signed.frame("Activities", Section::Activities),
        has_any: !logbook.activities.is_empty(),
        total: found.len(),
        rows: rows.collect(),
        search,
        pager,
        report,
    })
}

impl Row {
    pub fn new(records: &Records, calendar: &Calendar, id: &ActivityId, activity: &Activity) -> Self {
        let (placed, figures, kind) = (calendar.place(activity.start), activity.digest.figures, activity.kind());
        let has_time = !matches!(activity.start, spotter_model::activity::Start::Day(_));
        let name = activity.text(|about| &about.name);
        Self {
            id: id.to_string(),
            name: name.map_or_else(|| label(kind), String::from),
            about: dotted([
                Some(full_day(placed.date)),
                has_time.then(|| placed.offset.to_datetime(placed.at).strftime("%H:%M").to_string()),
                name.map(|_| label(kind)),
            ]),
            figures: dotted([
                figures.distance.map(|distance| records.display.distance(distance)),
                (figures.timer_s > 0).then(|| clock(figures.timer_s)),
                figures.speed().and_then(|speed| records.display.tempo(kind, speed)),
            ]),
            is_self_reported: activity.is_self_reported(),
            is_doubted: false,
        }
    }
}
