//! Rows that tell of a day. Files are told apart by their fields, so every row is asked for everything.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde_json::Value;
use spotter_model::wellness::{Reading, Wellness};
use spotter_model::{Bpm, Kg, Millis};

use crate::contents::{Contents, Unreadable};
use crate::history::exported::{self, within};
use crate::history::limits::{MAX_EXPORTED_DAYS, at_most};

const DAY_S: f64 = 24.0 * 3600.0;

#[derive(Default)]
pub struct Days {
    days: BTreeMap<Date, Wellness>,
    unusable: u64,
}

impl Days {
    pub fn add(&mut self, row: &Value) -> Result<(), Unreadable> {
        let new = exported::wellness(values(row));
        if new.is_empty() {
            return Ok(());
        }
        let Some(date) = date(&row["calendarDate"]).or_else(|| date(&row["metaData"]["calendarDate"])) else {
            self.unusable += 1;
            return Ok(());
        };
        let day = self.days.entry(date).or_default();
        // Rows are in order of time. Readiness is worked out again after each workout, and the morning's is wanted.
        let is_morning = row["inputContext"] == "AFTER_WAKEUP_RESET";
        let readiness = if is_morning { new.readiness.or(day.readiness) } else { day.readiness.or(new.readiness) };
        *day = Wellness { readiness, ..new.or(*day) };
        at_most(MAX_EXPORTED_DAYS, self.days.len(), "days")
    }

    /// Gives the number of rows that were of no use.
    pub fn finish(self, contents: &mut Contents) -> u64 {
        let reading = |(date, values)| Reading { date, source: "garmin".into(), values };
        contents.wellness = self.days.into_iter().map(reading).collect();
        self.unusable
    }
}

fn values(row: &Value) -> Wellness {
    let is_readiness = ["inputContext", "hrvWeeklyAverage", "recoveryTime"].iter().any(|key| row.get(key).is_some());
    Wellness {
        sleep_score: row["sleepScores"]["overallScore"].as_f64(),
        rmssd_ms: of_type(&row["metrics"], "HRV")["value"].as_f64().map(Millis),
        // `restingHeartRate` is the mean of a week.
        resting_hr: row["currentDayRestingHeartRate"].as_f64().map(Bpm),
        stress: of_type(&row["allDayStress"]["aggregatorList"], "TOTAL")["averageStressLevel"].as_f64(),
        readiness: row["score"].as_f64().filter(|_| is_readiness),
        weight_kg: row["weight"]["weight"].as_f64().map(|grams| Kg(grams / 1000.0).rounded()),
        body_fat_pct: row["weight"]["bodyFat"].as_f64(),
        ..sleep(row)
    }
}

/// A night without the watch has stages of zero, or only a made-up window.
fn sleep(row: &Value) -> Wellness {
    let seconds = |key: &str| within(row[key].as_f64(), 0.0..=DAY_S).map(|seconds| seconds as u32);
    let [deep_s, light_s, rem_s] = ["deepSleepSeconds", "lightSleepSeconds", "remSleepSeconds"].map(seconds);
    let total: u32 = [deep_s, light_s, rem_s].iter().flatten().sum();
    if total == 0 || f64::from(total) > DAY_S {
        return Wellness::default();
    }
    let awake_s = seconds("awakeSleepSeconds");
    Wellness { sleep_s: Some(total), deep_s, light_s, rem_s, awake_s, ..Wellness::default() }
}

fn of_type<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().and_then(|list| list.iter().find(|item| item["type"] == name)).unwrap_or(&Value::Null)
}

/// `2024-03-09` with or without a time, milliseconds to its midnight in UTC, or `{"date": "Mar 9, 2024 12:00:00 AM"}`.
fn date(value: &Value) -> Option<Date> {
    exported::date(match value {
        Value::String(text) => text.get(..10)?.parse().ok()?,
        Value::Number(ms) => Offset::UTC.to_datetime(Timestamp::from_millisecond(ms.as_i64()?).ok()?).date(),
        _ => {
            let words: Vec<_> = value["date"].as_str()?.split_whitespace().take(3).collect();
            Date::strptime("%b %d, %Y", words.join(" ")).ok()?
        }
    })
}
