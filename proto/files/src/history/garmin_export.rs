//! The JSON of Garmin's account export: one list of rows a file, of activities or of days.

mod activity;
mod days;

use serde_json::{Deserializer, Value};

use self::activity::Activities;
use self::days::Days;
use super::limits::MAX_ROW_BYTES;
use crate::contents::{Contents, Unreadable};

const ACTIVITIES: &str = "\"summarizedActivitiesExport\"";

/// Whether JSON that starts so is worth reading. Rows of any kind of day have a `calendarDate`.
pub(super) fn is_likely(json: &str) -> bool {
    json.contains(ACTIVITIES) || json.starts_with('[') && json.contains("\"calendarDate\"")
}

pub(super) fn read(json: &str) -> Result<Contents, Unreadable> {
    let mut contents = Contents::default();
    let mut is_whole = true;
    let unusable = if json.contains(ACTIVITIES) {
        let mut activities = Activities::default();
        for list in json.split(ACTIVITIES).skip(1) {
            is_whole &= each_row(list, |row| activities.add(row))?;
        }
        activities.finish(&mut contents)
    } else {
        let mut days = Days::default();
        is_whole = each_row(json, |row| days.add(row))?;
        days.finish(&mut contents)
    };
    if unusable > 0 {
        contents.warnings.insert(0, format!("rows left out for want of a date or a duration: {unusable}"));
    }
    if !is_whole {
        let most = MAX_ROW_BYTES >> 20;
        let cause = format!("the JSON is cut off or damaged, or has a row of over {most} MiB; later rows are missing");
        contents.warnings.insert(0, cause);
    }
    match (contents.sessions.len() + contents.wellness.len(), contents.warnings.first()) {
        (0, Some(cause)) => Err(Unreadable::Damaged(cause.clone())),
        (0, None) => Err(Unreadable::NoHistory(
            "it is JSON like Garmin's, with no activities, sleep, resting heart rate, HRV or weight".into(),
        )),
        _ => Ok(contents),
    }
}

/// Visits the items of the first list, one in memory at a time, and says whether the list came to its end.
fn each_row(json: &str, mut visit: impl FnMut(&Value) -> Result<(), Unreadable>) -> Result<bool, Unreadable> {
    let Some((_, mut rest)) = json.split_once('[') else { return Ok(false) };
    loop {
        rest = rest.trim_start_matches([',', ' ', '\t', '\r', '\n']);
        if rest.starts_with(']') {
            return Ok(true);
        }
        let most = rest.floor_char_boundary(MAX_ROW_BYTES as usize);
        let mut rows = Deserializer::from_str(&rest[..most]).into_iter();
        let Some(Ok(row)) = rows.next() else { return Ok(false) };
        visit(&row)?;
        rest = rest.get(rows.byte_offset()..).unwrap_or_default();
    }
}
