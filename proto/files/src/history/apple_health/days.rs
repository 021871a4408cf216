//! `Record` elements, gathered into a reading for each day and source.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use spotter_model::wellness::{Reading, Wellness};
use spotter_model::{Bpm, Kg, Millis};

use super::sleep::{self, Night, Span, Stage};
use super::source;
use super::values::{Measure, Moment, Tag};
use crate::contents::{Contents, Unreadable};
use crate::history::exported;
use crate::history::limits::{MAX_EXPORTED_DAYS, MAX_NIGHT_RECORDS, at_most};

/// A record of a type that is read. Its fields are `None` where they make no sense.
pub struct Record {
    value: Option<Value>,
    start: Option<Moment>,
    end: Option<Moment>,
    /// Of the place, if its metadata says.
    offset: Option<Offset>,
    source_name: String,
}

#[derive(Clone, Copy)]
enum Value {
    Sleep(Stage),
    Measured(Wellness),
}

impl Record {
    pub fn new(tag: Tag) -> Option<Self> {
        let number = |measure| tag.quantity("value", "unit", measure);
        let measured = |values| Some(exported::wellness(values)).filter(|it| !it.is_empty()).map(Value::Measured);
        let none = Wellness::default();
        let value = match tag.text("type")?.as_ref() {
            "HKCategoryTypeIdentifierSleepAnalysis" => {
                tag.text("value").and_then(|value| Stage::named(&value)).map(Value::Sleep)
            }
            "HKQuantityTypeIdentifierHeartRateVariabilitySDNN" => {
                measured(Wellness { sdnn_ms: number(Measure::Seconds).map(|s| Millis(s * 1000.0)), ..none })
            }
            "HKQuantityTypeIdentifierRestingHeartRate" => {
                measured(Wellness { resting_hr: number(Measure::PerMinute).map(Bpm), ..none })
            }
            "HKQuantityTypeIdentifierBodyMass" => {
                measured(Wellness { weight_kg: number(Measure::Kg).map(|kg| Kg(kg).rounded()), ..none })
            }
            "HKQuantityTypeIdentifierBodyFatPercentage" => {
                // A fraction, in spite of its unit.
                let percent =
                    number(Measure::Percent).map(|it| if it <= 1.0 { (it * 1e4).round() / 100.0 } else { it });
                measured(Wellness { body_fat_pct: percent, ..none })
            }
            _ => return None,
        };
        let source_name = tag.text("sourceName").unwrap_or_default().into_owned();
        Some(Self { value, start: tag.moment("startDate"), end: tag.moment("endDate"), offset: None, source_name })
    }

    pub fn note(&mut self, entry: Tag) {
        if entry.text("key").as_deref() == Some("HKTimeZone") {
            self.offset = self.start.and_then(|start| entry.zone_offset(start.at));
        }
    }
}

#[derive(Default)]
pub struct Days {
    latest: BTreeMap<Key, Latest>,
    /// These two wait for the end, since records come in no order of time.
    sleep: Vec<Span>,
    hrv: Vec<Hrv>,
}

type Key = (Date, &'static str);

/// Each with its time.
#[derive(Default)]
struct Latest {
    resting_hr: Option<(Timestamp, Bpm)>,
    weight_kg: Option<(Timestamp, Kg)>,
    body_fat_pct: Option<(Timestamp, f64)>,
}

struct Hrv {
    at: i64,
    date: Date,
    maker: &'static str,
    sdnn: Millis,
}

impl Days {
    /// `None` for a record that makes no sense.
    pub fn add(&mut self, record: Record) -> Option<()> {
        let (start, maker) = (record.start?, source::maker(&record.source_name));
        let offset = record.offset.unwrap_or(start.written_in);
        let (from, end) = (start.at.as_second(), record.end.unwrap_or(start).at);
        // A resting heart rate covers about a day, and may begin just before it or end just after.
        let at = from.midpoint(end.as_second());
        let date = offset.to_datetime(Timestamp::from_second(at).ok()?).date();
        match record.value? {
            Value::Sleep(stage) => {
                let mut writer = DefaultHasher::new();
                record.source_name.hash(&mut writer);
                let span = Span { from, to: record.end?.at.as_second(), offset, stage, maker, writer: writer.finish() };
                sleep::keep(&mut self.sleep, span)?;
            }
            Value::Measured(Wellness { sdnn_ms: Some(sdnn), .. }) => self.hrv.push(Hrv { at, date, maker, sdnn }),
            Value::Measured(new) => {
                let day = self.latest.entry((date, maker)).or_default();
                day.resting_hr = later(day.resting_hr, end, new.resting_hr);
                day.weight_kg = later(day.weight_kg, end, new.weight_kg);
                day.body_fat_pct = later(day.body_fat_pct, end, new.body_fat_pct);
            }
        }
        Some(())
    }

    pub fn check_size(&self) -> Result<(), Unreadable> {
        at_most(MAX_EXPORTED_DAYS, self.latest.len(), "days of readings")?;
        at_most(MAX_NIGHT_RECORDS, self.sleep.len() + self.hrv.len(), "records of sleep and HRV")
    }

    pub fn finish(self, contents: &mut Contents) -> Result<(), Unreadable> {
        let mut days: BTreeMap<Key, Wellness> = self.latest.into_iter().map(|(key, day)| (key, day.values())).collect();
        let nights = sleep::nights(self.sleep);
        for (key, sdnn) in mean_hrv(&self.hrv, &nights) {
            days.entry(key).or_default().sdnn_ms = Some(sdnn);
        }
        for (date, night) in &nights {
            let values = days.entry((*date, night.maker)).or_default();
            *values = values.or(night.values);
        }
        at_most(MAX_EXPORTED_DAYS, days.len(), "days of readings")?;
        let in_bed = nights.values().filter(|night| night.is_time_in_bed).count();
        if in_bed > 0 {
            contents
                .warnings
                .push(format!("nights with only the time in bed, which is taken as sleep and overstates it: {in_bed}"));
        }
        let reading = |((date, maker), values): (Key, _)| Reading { date, source: maker.into(), values };
        contents.wellness = days.into_iter().map(reading).collect();
        Ok(())
    }
}

impl Latest {
    fn values(self) -> Wellness {
        Wellness {
            resting_hr: self.resting_hr.unzip().1,
            weight_kg: self.weight_kg.unzip().1,
            body_fat_pct: self.body_fat_pct.unzip().1,
            ..Wellness::default()
        }
    }
}

fn later<T>(kept: Option<(Timestamp, T)>, at: Timestamp, new: Option<T>) -> Option<(Timestamp, T)> {
    kept.into_iter().chain(new.map(|value| (at, value))).max_by_key(|(at, _)| *at)
}

/// Of the readings in the night that ends on a day, or else of that day's others.
fn mean_hrv(readings: &[Hrv], nights: &BTreeMap<Date, Night>) -> BTreeMap<Key, Millis> {
    let mut sums: BTreeMap<(Key, bool), (Millis, f64)> = BTreeMap::new();
    for reading in readings {
        let near = reading.date.yesterday().unwrap_or(reading.date)..;
        let night = nights.range(near).take(3).find(|(_, night)| night.seconds.contains(&reading.at));
        let date = night.map_or(reading.date, |(date, _)| *date);
        let (sum, count) = sums.entry(((date, reading.maker), night.is_some())).or_default();
        (*sum, *count) = (*sum + reading.sdnn, *count + 1.0);
    }
    // A night's sum comes after its day's, and replaces it.
    let mut means = BTreeMap::new();
    means.extend(sums.into_iter().map(|((key, _), (sum, count))| (key, Millis(sum.0 / count).rounded())));
    means
}
