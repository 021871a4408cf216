//! When each row happened, with one order of day and month for the whole table.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::Offset;
use spotter_model::activity::Start;

use super::layout::Origin;
use super::moment::{self, Day, Moment};
use super::names::Field;
use super::rows::Row;
use super::sheet::Sheet;
use crate::contents::{DateOrder, Unreadable};
use crate::warnings::Warnings;

pub struct Dated<'a> {
    pub row: &'a Row,
    pub start: Start,
    /// As the row has it, and midnight if it has no time.
    pub written: DateTime,
}

#[derive(Clone, Copy)]
enum Order {
    Year,
    Day,
    Month,
}

/// The rows that have a date.
pub fn read<'a>(
    sheet: &'a Sheet,
    option: Option<DateOrder>,
    warnings: &mut Warnings,
) -> Result<Vec<Dated<'a>>, Unreadable> {
    let moments = moments(sheet, warnings);
    if let Some((row, text, _)) = moments.first().filter(|_| moments.iter().all(|found| found.2.day == Day::Yearless)) {
        let place = row.quote(text);
        return Err(Unreadable::Damaged(format!("{place}: the dates have no year; write it in, as in 2025-11-20")));
    }
    let order = order(&moments, option)?;
    // A spreadsheet gives bare dates the time 00:00.
    let midnight_is_a_time =
        sheet.layout.is_export() && moments.iter().any(|found| found.2.time > Some(Time::midnight()));
    let in_utc = sheet.layout.origin == Origin::Strava
        || sheet.layout.unit(Field::Date).or(sheet.layout.unit(Field::Start)).is_some();

    let mut dated = vec![];
    for (row, text, moment) in moments {
        let date = match moment.day {
            Day::Known(date) => Some(date),
            Day::Unordered(parts) => ordered(parts, order),
            Day::Yearless => None,
        };
        let Some(date) = date else {
            warnings.at(row.quote(text), "not a whole date in the order of the others, so the row is left out");
            continue;
        };
        let time =
            moment.time.filter(|time| *time > Time::midnight() || moment.offset_s.is_some() || midnight_is_a_time);
        let written = date.to_datetime(time.unwrap_or(Time::midnight()));
        let offset_s = moment.offset_s.or_else(|| stated_offset(sheet, row, written)).or(in_utc.then_some(0));
        let start = match time {
            Some(_) => offset_s.and_then(|offset_s| instant(written, offset_s)).unwrap_or(Start::WallClock(written)),
            None => Start::Day(date),
        };
        dated.push(Dated { row, start, written });
    }
    Ok(dated)
}

fn moments<'a>(sheet: &'a Sheet, warnings: &mut Warnings) -> Vec<(&'a Row, &'a str, Moment)> {
    let mut found = vec![];
    // Garmin's weight report gives a date a row of its own, and each weighing below it only a time.
    let mut heading: Option<Moment> = None;
    for row in &sheet.rows {
        let cell = |field| sheet.text(row, field);
        let parsed = |field| cell(field).and_then(|text| Some((text, moment::parse(text)?)));
        let dated = parsed(Field::Date).or_else(|| parsed(Field::Start));
        let undated = |field| cell(field).filter(|_| parsed(field).is_none());
        let clock = cell(Field::Clock).or_else(|| undated(Field::Start)).or_else(|| undated(Field::Date));
        let time = clock.and_then(moment::time_of_day);
        match (dated, heading, time) {
            (Some((_, moment)), ..) if row.filled().count() == 1 => heading = Some(moment),
            (Some((text, moment)), ..) if moment.time > Some(Time::midnight()) => found.push((row, text, moment)),
            (Some((text, moment)), ..) => {
                if let (Some(clock), None) = (clock, time) {
                    warnings.at(row.quote(clock), "not a time of day, so only the date is read");
                }
                let (text, moment) = parsed(Field::Start).unwrap_or((text, moment));
                found.push((row, text, Moment { time: time.or(moment.time), ..moment }));
            }
            (None, Some(heading), Some(_)) if sheet.layout.origin == Origin::GarminReport => {
                found.push((row, clock.unwrap_or_default(), Moment { time, ..heading }));
            }
            _ if row.is_total() => {}
            // A cycle without sleep has no waking and nothing to read.
            _ if sheet.layout.origin == Origin::Whoop && cell(Field::Date).is_none() => {}
            _ => {
                heading = None;
                let text = cell(Field::Date).or(cell(Field::Start)).unwrap_or_default();
                warnings.at(row.quote(text), "no date that can be read, so the row is left out");
            }
        }
    }
    found
}

fn order(moments: &[(&Row, &str, Moment)], option: Option<DateOrder>) -> Result<Order, Unreadable> {
    let unordered = moments.iter().filter_map(|(row, text, moment)| match moment.day {
        Day::Unordered(parts) => Some((row, text, parts)),
        Day::Known(_) | Day::Yearless => None,
    });
    let dates: Vec<[i64; 3]> = unordered.clone().map(|(.., parts)| parts).collect();
    let spread = |part: usize| {
        let values = || dates.iter().map(|date| date[part]);
        values().max().unwrap_or(0) - values().min().unwrap_or(0)
    };
    // In `25-01-31` the year is the part that hardly changes.
    if dates.iter().all(|date| date[2] <= 31) && spread(2) > spread(0) + 3 {
        return Ok(Order::Year);
    }
    let only = |one, other| {
        dates.iter().filter(|date| ordered(**date, one).is_some() && ordered(**date, other).is_none()).count()
    };
    let (day_first, month_first) = (only(Order::Day, Order::Month), only(Order::Month, Order::Day));
    // One slip of the finger does not outvote a table.
    match option {
        _ if day_first > month_first * 10 => Ok(Order::Day),
        _ if month_first > day_first * 10 => Ok(Order::Month),
        Some(DateOrder::DayFirst) => Ok(Order::Day),
        Some(DateOrder::MonthFirst) => Ok(Order::Month),
        None => match unordered.clone().find(|(.., date)| ordered(*date, Order::Day) != ordered(*date, Order::Month)) {
            None => Ok(Order::Day),
            Some((row, text, _)) => {
                let doubt = if day_first > 0 { "the table's dates disagree on" } else { "no date in the table shows" };
                let place = row.quote(text);
                Err(Unreadable::NeedsDateOrder(format!("{place}: {doubt} whether the day or the month comes first")))
            }
        },
    }
}

fn ordered([first, second, third]: [i64; 3], order: Order) -> Option<Date> {
    match order {
        Order::Year => moment::date(first, second, third),
        Order::Day => moment::date(third, second, first),
        Order::Month => moment::date(third, first, second),
    }
}

/// intervals.icu gives the start twice: by the local clock and in UTC.
fn stated_offset(sheet: &Sheet, row: &Row, local: DateTime) -> Option<i32> {
    let is_pair = sheet.layout.origin == Origin::Intervals && sheet.layout.has(Field::Date);
    let Moment { day: Day::Known(date), time, .. } = moment::parse(sheet.text(row, Field::Start).filter(|_| is_pair)?)?
    else {
        return None;
    };
    let seconds = i32::try_from(local.duration_since(date.to_datetime(time?)).as_secs()).ok()?;
    (seconds % 900 == 0 && (-12 * 3600..=14 * 3600).contains(&seconds)).then_some(seconds)
}

fn instant(written: DateTime, offset_s: i32) -> Option<Start> {
    let at = Offset::from_seconds(offset_s).ok()?.to_timestamp(written).ok()?;
    // UTC is how a service keeps time, and says nothing of where the athlete was.
    Some(Start::Instant { at, utc_offset_s: Some(offset_s).filter(|offset_s| *offset_s != 0) })
}
