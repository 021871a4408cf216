//! Kilometres or miles, for a table that does not say.

use spotter_model::activity::ActivityType;

use super::activities::Entry;
use super::duration::{self, Written};
use super::layout::Origin;
use super::names::Field;
use super::number::median;
use super::sheet::Sheet;
use super::unit::{FOOT, HOUR, KM, MILE, MINUTE, Scale, system_of};
use crate::contents::Units;
use crate::warnings::Warnings;

/// No thermometer on a wrist shows this in Celsius as a rule.
pub const SURELY_FAHRENHEIT: f64 = 45.0;

pub struct System {
    /// `None` when nothing tells.
    pub units: Option<Units>,
    pub stride: Scale,
}

/// What the table proves comes before `option`, and `option` before what is only likely.
pub fn decide(sheet: &Sheet, entries: &[Entry], option: Option<Units>, warnings: &mut Warnings) -> System {
    let strides = by_strides(sheet, entries);
    let is_service = matches!(sheet.layout.origin, Origin::Intervals)
        || sheet.layout.origin == Origin::Strava && sheet.layout.unit(Field::Distance).is_some();
    let mut named = entries.iter().filter_map(|entry| system_of(sheet.number(entry.dated.row, Field::Distance)?.unit?));
    let named = named.next().filter(|first| named.all(|other| other == *first));
    let proven =
        is_service.then_some(Units::Metric).or(named).or(strides.map(|(units, _)| units)).or(sheet.layout.pace_units);
    if let (Some((units, _)), Some(option), None) = (strides, option, named)
        && units != option
    {
        warnings.add(&format!("the table's stride lengths show that it is {units}, so it is not read as {option}"));
    }
    let is_hot = sheet.median(Field::MaxTemperature).is_some_and(|degrees| degrees > SURELY_FAHRENHEIT);
    let likely = || match () {
        () if is_hot => Some(Units::Imperial),
        () => (sheet.layout.is_translated || too_fast_for_miles(sheet, entries)).then_some(Units::Metric),
    };
    System { units: proven.or(option).or_else(likely), stride: strides.map_or(1.0, |(_, stride)| stride) }
}

/// Steps times their length is the distance again. The units, and that of the stride, if most rows agree.
fn by_strides(sheet: &Sheet, entries: &[Entry]) -> Option<(Units, Scale)> {
    let on_foot = entries.iter().filter(|entry| entry.sport.is_some_and(|sport| sport.kind.is_on_foot()));
    let ratios = on_foot.filter_map(|entry| {
        let value = |field| Some(sheet.number(entry.dated.row, field)?.value).filter(|value| *value > 0.0);
        let counted = || Some(value(Field::Cadence)? * seconds(sheet, entry)? / MINUTE);
        let stepped = || value(Field::Steps).filter(|_| entry.kind() == Some(ActivityType::Run));
        // A track run is in metres in either system.
        Some(counted().or_else(stepped)? * value(Field::Stride)? / value(Field::Distance).filter(|far| *far < 100.0)?)
    });
    let ratios: Vec<f64> = ratios.collect();
    [(Units::Metric, KM, 1.0), (Units::Imperial, MILE, 1.0), (Units::Imperial, MILE, FOOT)]
        .into_iter()
        .find(|(_, distance, stride)| {
            let agreeing = ratios.iter().filter(|ratio| (0.85..1.18).contains(&(*ratio * stride / distance)));
            agreeing.count() * 3 > ratios.len() * 2
        })
        .map(|(units, _, stride)| (units, stride))
}

/// Nobody's usual run is under 4:48 a mile, or usual ride over 28 mph. Slowness proves nothing.
fn too_fast_for_miles(sheet: &Sheet, entries: &[Entry]) -> bool {
    [(ActivityType::Run, 12.5), (ActivityType::Cycle, 28.0)].into_iter().any(|(kind, most)| {
        let speeds = entries.iter().filter(|entry| entry.kind() == Some(kind)).filter_map(|entry| {
            let distance = sheet.number(entry.dated.row, Field::Distance)?.value;
            Some(distance * HOUR / seconds(sheet, entry)?).filter(|speed| distance >= 3.0 && *speed < most * 2.0)
        });
        speeds.clone().count() >= 3 && median(speeds).is_some_and(|speed| speed > most)
    })
}

/// Only where there is no doubt of it.
fn seconds(sheet: &Sheet, entry: &Entry) -> Option<f64> {
    let (column, text) =
        [Field::Duration, Field::Moving].into_iter().find_map(|field| sheet.cell(entry.dated.row, field))?;
    match duration::parse(text) {
        Some(Written::Seconds(seconds)) => Some(seconds),
        Some(Written::Padded(minutes)) if minutes < 600.0 => Some(minutes * MINUTE),
        Some(Written::Pair(seconds) | Written::Padded(seconds)) => Some(seconds).filter(|seconds| *seconds >= 600.0),
        None => sheet.parse(column, text).and_then(|number| Some(number.value * number.unit?)),
    }
}
