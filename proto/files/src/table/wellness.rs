//! Rows as readings at rest, one for each day.

use std::collections::BTreeMap;

use jiff::civil::Date;
use spotter_model::Kg;
use spotter_model::wellness::{Reading, Wellness};

use super::cells::Cells;
use super::dates::Dated;
use super::duration::{self, Written};
use super::layout::Origin;
use super::names::Field;
use super::sheet::Sheet;
use super::unit::{DAY, HOUR, MINUTE, POUND, Scale};
use super::words::{key, truth};
use crate::contents::{Units, Unreadable};
use crate::warnings::Warnings;

/// The source of a table that no known service wrote.
const PLAIN_SOURCE: &str = "csv";

pub fn read(
    sheet: &Sheet,
    dated: &[Dated],
    units: Option<Units>,
    warnings: &mut Warnings,
) -> Result<Vec<Reading>, Unreadable> {
    one_person(sheet, dated)?;
    let layout = &sheet.layout;
    if let Some(column) = layout.column(Field::Hrv)
        && layout.origin == Origin::Plain
        && !layout.has(Field::Rmssd)
        && !layout.has(Field::Sdnn)
    {
        warnings.add(&format!("{} is read as RMSSD; if it is from Apple Health, name the column SDNN", column.name));
    }
    let (sleep_unit, weight_unit) = (sleep_unit(sheet), weight_unit(sheet, units));
    let mut readings = vec![];
    for Dated { row, written, .. } in dated {
        let cells = &mut Cells { sheet, row, warnings };
        let is_nap = cells.text(Field::Nap).and_then(truth) == Some(true);
        // Elite HRV also lists readings taken at any time, such as during exercise.
        let is_open = layout.origin == Origin::EliteHrv
            && cells.text(Field::Type).is_some_and(|kind| !key(kind).contains("readiness"));
        if !is_nap && !is_open {
            readings.push((*written, values(cells, sleep_unit, weight_unit)?));
        }
    }
    // The earliest of a day is the most rested. Later rows only add what it lacks.
    readings.sort_by_key(|(written, _)| *written);
    let mut days = BTreeMap::<Date, Wellness>::new();
    for (written, values) in readings.into_iter().filter(|(_, values)| !values.is_empty()) {
        let day = days.entry(written.date()).or_default();
        *day = day.or(values);
    }
    let source = layout.source().unwrap_or(PLAIN_SOURCE);
    Ok(days.into_iter().map(|(date, values)| Reading { date, source: source.into(), values }).collect())
}

fn values(cells: &mut Cells, sleep_unit: Scale, weight_unit: Option<Scale>) -> Result<Wellness, Unreadable> {
    // Beside a column that says RMSSD, one that says HRV is some app's score.
    let rmssd = if cells.sheet.layout.has(Field::Rmssd) { Field::Rmssd } else { Field::Hrv };
    Ok(Wellness {
        sleep_s: sleep(cells, Field::Sleep, sleep_unit, 600.0),
        deep_s: sleep(cells, Field::Deep, sleep_unit, 1.0),
        light_s: sleep(cells, Field::Light, sleep_unit, 1.0),
        rem_s: sleep(cells, Field::Rem, sleep_unit, 1.0),
        awake_s: sleep(cells, Field::Awake, sleep_unit, 1.0),
        sleep_score: cells.figure(Field::SleepScore, 1.0..=100.0),
        rmssd_ms: cells.figure(rmssd, 5.0..=350.0),
        sdnn_ms: cells.figure(Field::Sdnn, 5.0..=400.0),
        resting_hr: cells.figure(Field::RestingHr, 25.0..=130.0),
        stress: cells.figure(Field::Stress, 1.0..=100.0),
        readiness: cells.figure(Field::Readiness, 1.0..=100.0),
        weight_kg: weight(cells, weight_unit)?,
        body_fat_pct: cells.figure(Field::BodyFat, 2.0..=70.0),
    })
}

fn sleep(cells: &mut Cells, field: Field, unit: Scale, shortest: f64) -> Option<u32> {
    let (column, text) = cells.sheet.cell(cells.row, field)?;
    let seconds = match cells.sheet.parse(column, text) {
        Some(number) => number.value * number.unit.unwrap_or(unit),
        None => match duration::parse(text)
            .filter(|_| !duration::is_time_of_day(text))
            .or_else(|| cells.unreadable(field))?
        {
            Written::Seconds(seconds) => seconds,
            Written::Pair(minutes) | Written::Padded(minutes) => minutes * MINUTE,
        },
    };
    cells.believed(field, seconds, shortest..=20.0 * HOUR).map(|seconds: f64| seconds.round() as u32)
}

/// A night is about 0.3 days, 8 hours, 480 minutes or 29,000 seconds, which cannot be mistaken for each other.
fn sleep_unit(sheet: &Sheet) -> Scale {
    match sheet.median(Field::Sleep).or_else(|| sheet.median(Field::Light)).unwrap_or(0.0) {
        0.01..1.0 => DAY,
        1.0..24.0 => HOUR,
        1440.0.. => 1.0,
        _ => MINUTE,
    }
}

fn weight(cells: &mut Cells, unit: Option<Scale>) -> Result<Option<Kg>, Unreadable> {
    let Some(number) = cells.number(Field::Weight).filter(|number| number.value != 0.0) else { return Ok(None) };
    let unit = number.unit.or(unit).ok_or_else(|| cells.needs_units(Field::Weight, "kilograms or pounds"))?;
    Ok(cells.believed(Field::Weight, number.value * unit, 25.0..=300.0))
}

/// Of weights that name none. An adult athlete weighs over 85 lb and under 170 kg.
fn weight_unit(sheet: &Sheet, option: Option<Units>) -> Option<Scale> {
    let named = sheet.rows.iter().find_map(|row| sheet.number(row, Field::Weight)?.unit);
    named.or(match (sheet.median(Field::Weight)?, option) {
        _ if sheet.layout.origin == Origin::Intervals => Some(1.0),
        (..85.0, _) | (_, Some(Units::Metric)) => Some(1.0),
        (170.0.., _) | (_, Some(Units::Imperial)) => Some(POUND),
        _ => sheet.layout.is_translated.then_some(1.0),
    })
}

/// A coach's export holds a whole team.
fn one_person(sheet: &Sheet, dated: &[Dated]) -> Result<(), Unreadable> {
    let mut people = dated.iter().filter_map(|dated| Some((dated.row, sheet.text(dated.row, Field::Person)?)));
    let first = people.next().map(|(_, name)| key(name));
    match people.find(|(_, name)| Some(key(name)) != first) {
        Some((row, name)) => Err(Unreadable::Damaged(format!(
            "{}: the table holds more than one person; keep only the athlete's own rows",
            row.quote(name)
        ))),
        None => Ok(()),
    }
}
