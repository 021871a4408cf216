//! Which activities the athlete has done.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::activity::ActivityType;
use spotter_science::calendar::{ALL_DAYS, Days, days_ending};

use super::standing::{NO_ACTIVITIES, joined};
use crate::logbook::has_words;
use crate::tools::views::activity::{Summary, Viewer};
use crate::tools::views::fitted;
use crate::tools::{Call, Failure, Outcome, given};

const DEFAULT_DAYS: i32 = 30;
const MOST_DAYS: i32 = 366;

/// Lists the athlete's activities, newest first. By default the 30 days up to today; 366 days at most.
/// Fitness is built on `load`; `trainingLoad` is heart-rate TRIMP, on another scale.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListActivities {
    /// The first day, YYYY-MM-DD in the athlete's time zone.
    from: Option<String>,
    /// The last day.
    to: Option<String>,
    r#type: Option<ActivityType>,
    /// Words to find in names, notes and places. Without dates, in all history.
    search: Option<String>,
    #[serde(default = "crate::tools::first_page")]
    #[schemars(range(min = 1))]
    page: u32,
    #[serde(default = "usual_page_size")]
    #[schemars(range(min = 1, max = 50))]
    page_size: u32,
}

fn usual_page_size() -> u32 {
    20
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Activities {
    items: Vec<Summary>,
    /// On all pages together.
    total: usize,
    page: u32,
    page_size: u32,
    from: String,
    to: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
}

pub async fn list_activities(call: Call, arguments: ListActivities) -> Outcome<Activities> {
    let ListActivities { from, to, r#type: kind, search, page, page_size } = arguments;
    let search = given::optional_text("search", search.as_deref(), 200)?.map(|words| words.to_lowercase());
    let logbook = call.logbook().await?;
    let derived = logbook.derived().await;
    let (training, texts) = (&derived.training, if search.is_some() { derived.texts().await } else { &[] });
    let (entries, today) = (&training.inputs.entries, training.today());
    let days = match (entries.first().zip(entries.last()), &search, &from, &to) {
        (Some((first, last)), Some(_), None, None) => first.date.min(today)..=last.date.max(today),
        _ => days(from.as_deref(), to.as_deref(), today)?,
    };
    let is_wanted = |index: &usize| {
        kind.is_none_or(|kind| kind == entries[*index].kind)
            && search.as_deref().is_none_or(|words| has_words(&texts[*index], words))
    };
    let within = |days: &Days| {
        let first = entries.partition_point(|entry| entry.date < *days.start());
        (first..entries.partition_point(|entry| entry.date <= *days.end())).filter(is_wanted).map(|at| &entries[at])
    };
    let (total, skipped) = (within(&days).count(), (page as usize - 1).saturating_mul(page_size as usize));
    let now = logbook.situation(training);
    let shown: Vec<_> = (within(&days).rev().skip(skipped).take(page_size as usize))
        .filter_map(|entry| Some((&entry.id, logbook.activities.get(&entry.id)?, now.assess(&entry.id))))
        .collect();
    let hint = shown.is_empty().then(|| match (within(&ALL_DAYS).next(), within(&ALL_DAYS).next_back()) {
        _ if total > 0 => format!("The last page is {}.", total.div_ceil(page_size as usize)),
        (Some(first), Some(last)) => {
            format!("None in these days. Such activities lie from {} to {}; give from and to.", first.date, last.date)
        }
        _ if entries.is_empty() => NO_ACTIVITIES.into(),
        _ => "No activity in the whole history matches this type and search.".into(),
    });
    let viewer = Viewer::of(&logbook).await;
    Ok(fitted(|room| Activities {
        items: shown.iter().map(|(id, it, assessed)| viewer.summary(id, it, assessed.as_ref(), room)).collect(),
        from: days.start().to_string(),
        to: days.end().to_string(),
        hint: joined([hint.clone(), room.hint()]),
        total,
        page,
        page_size,
    }))
}

fn days(from: Option<&str>, to: Option<&str>, today: Date) -> Outcome<Days> {
    let to = to.map_or(Ok(today), |text| given::date("to", text))?;
    let Some(from) = from else { return Ok(days_ending(to, DEFAULT_DAYS)) };
    let (from, allowed) = (given::date("from", from)?, days_ending(to, MOST_DAYS));
    if !allowed.contains(&from) {
        let problem = format!(
            "must be from {} to {to}: at most {MOST_DAYS} days, ending on `to`. Give `to` for earlier days",
            allowed.start()
        );
        return Err(Failure::invalid("from", problem));
    }
    Ok(from..=to)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn the_range_is_thirty_days_unless_given_and_never_over_366() {
        let range = |from, to| days(from, to, date(2026, 3, 30));
        assert_eq!(range(None, None), Ok(date(2026, 3, 1)..=date(2026, 3, 30)));
        assert!(range(Some("2024-01-01"), Some("2024-12-31")).is_ok());
        assert!(range(Some("2023-12-31"), Some("2024-12-31")).unwrap_err().text.contains("from 2024-01-01"));
        assert!(range(Some("2026-03-31"), None).is_err());
        assert!(range(None, Some("2026-02-30")).unwrap_err().text.starts_with("invalid_argument: to: "));
    }
}
