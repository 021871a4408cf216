//! An activity's figures other than its time and distance.

use spotter_model::activity::{ActivityType, Dynamics, Stated, Weather};
use spotter_model::{Celsius, Kph};

use crate::contents::{Units, Unreadable};
use crate::table::cells::Cells;
use crate::table::duration::{self, Written};
use crate::table::layout::Origin;
use crate::table::names::Field;
use crate::table::number;
use crate::table::sheet::Sheet;
use crate::table::sports::Sport;
use crate::table::system::{SURELY_FAHRENHEIT, System};
use crate::table::unit::{FAHRENHEIT, FOOT, KM, MILE, Quantity, Scale};

/// The middle of a wider range says little of the mean, as a watch starts out at the temperature of the house.
const WIDEST_RANGE_C: f64 = 10.0;

pub fn add(
    stated: &mut Stated,
    cells: &mut Cells,
    sport: Option<Sport>,
    system: &System,
    thermometer: Option<Scale>,
) -> Result<(), Unreadable> {
    stated.ascent_m = ascent(cells, system)?.and_then(|metres| cells.believed(Field::Ascent, metres, 0.0..=30_000.0));
    stated.calories = cells.figure(Field::Calories, 1.0..=40_000.0);
    stated.mean_hr = cells.figure(Field::MeanHr, 30.0..=230.0);
    stated.max_hr = cells.figure(Field::MaxHr, stated.mean_hr.map_or(30.0, |mean| mean.0.floor())..=250.0);
    stated.mean_cadence = sport.and_then(|sport| cadence(cells, sport));
    stated.weighted_power_w = cells.figure(Field::WeightedPower, 1.0..=1500.0);
    // Without a power meter Strava gives its own guess as the mean, and no weighted power.
    if cells.sheet.layout.origin != Origin::Strava || stated.weighted_power_w.is_some() || has_power_samples(cells) {
        stated.mean_power_w = cells.figure(Field::MeanPower, 1.0..=1500.0);
        stated.max_power_w = cells.figure(Field::MaxPower, 1.0..=3000.0);
    }
    stated.ftp_w = cells.figure(Field::Ftp, 30.0..=700.0);
    stated.aerobic_effect = cells.figure(Field::Aerobic, 0.1..=5.0);
    stated.anaerobic_effect = cells.figure(Field::Anaerobic, 0.0..=5.0);
    stated.temperature_c = temperature(cells, Field::MeanTemperature, thermometer).or_else(|| {
        let low = temperature(cells, Field::MinTemperature, thermometer)?;
        let high = temperature(cells, Field::MaxTemperature, thermometer)?;
        ((high - low).0 <= WIDEST_RANGE_C).then(|| ((low + high) * 0.5).rounded())
    });
    if sport.is_some_and(|sport| sport.kind.is_on_foot()) {
        stated.flat_speed_kmh = flat_speed(cells, stated.timer_s, system);
        stated.dynamics = Dynamics {
            stride_m: cells.measure(Field::Stride, system.stride, 0.1..=3.0),
            ground_contact_ms: cells.figure(Field::GroundContact, 80.0..=1500.0),
            vertical_oscillation_m: cells.measure(Field::Oscillation, 0.01, 0.01..=0.25),
            vertical_ratio_pct: cells.figure(Field::VerticalRatio, 1.0..=40.0),
            left_contact_pct: left_contact(cells),
        };
    }
    Ok(())
}

/// The unit of temperatures that name none. Miles go with Celsius in Britain, so there the numbers must show it.
pub fn thermometer(sheet: &Sheet, system: &System) -> Option<Scale> {
    let fields = [Field::MaxTemperature, Field::MeanTemperature, Field::AirTemperature];
    let mut degrees = sheet.rows.iter().flat_map(|row| fields.map(|field| sheet.number(row, field))).flatten();
    match system.units? {
        Units::Metric => Some(1.0),
        Units::Imperial => degrees.any(|number| number.value > SURELY_FAHRENHEIT).then_some(FAHRENHEIT),
    }
}

pub fn weather(cells: &mut Cells, thermometer: Option<Scale>) -> Option<Weather> {
    let temperature_c = temperature(cells, Field::AirTemperature, thermometer)?;
    // Strava gives a fraction.
    let percent =
        cells.number(Field::Humidity).map(|number| number.value * if number.value <= 1.0 { 100.0 } else { 1.0 });
    let humidity_pct = percent.and_then(|percent| cells.believed(Field::Humidity, percent, 1.0..=100.0));
    Some(Weather { temperature_c, humidity_pct })
}

pub fn rpe(cells: &mut Cells) -> Option<f64> {
    let text = cells.text(Field::Rpe)?;
    let number = number::parse(text.strip_suffix("/10").unwrap_or(text), Quantity::Count);
    let number = number.or_else(|| cells.unreadable(Field::Rpe))?;
    cells.believed(Field::Rpe, number.value, 0.5..=10.0)
}

fn ascent(cells: &mut Cells, system: &System) -> Result<Option<f64>, Unreadable> {
    let Some(number) = cells.number(Field::Ascent) else { return Ok(None) };
    let unit = match (number.unit, system.units) {
        (Some(unit), _) => unit,
        _ if cells.sheet.layout.origin == Origin::Strava => 1.0,
        (None, Some(Units::Imperial)) => FOOT,
        (None, None) if number.value != 0.0 && cells.sheet.layout.unit(Field::Distance) != Some(1.0) => {
            return Err(cells.needs_units(Field::Ascent, "metres or feet"));
        }
        _ => 1.0,
    };
    Ok(Some(number.value * unit))
}

/// Garmin puts every sport's cadence under the header of whichever sport is listed first.
fn cadence(cells: &mut Cells, sport: Sport) -> Option<f64> {
    let fields = match (sport.kind, sport.name) {
        (kind, _) if kind.is_on_foot() => [Field::Cadence, Field::BikeCadence],
        (ActivityType::Cycle, _) => [Field::BikeCadence, Field::Cadence],
        (ActivityType::Swim, _) | (_, "rowing") => [Field::StrokeRate, Field::Cadence],
        _ => return None,
    };
    let field = fields.into_iter().find(|field| cells.text(*field).is_some())?;
    let counts_one_foot =
        sport.kind.is_on_foot() && matches!(cells.sheet.layout.origin, Origin::Strava | Origin::Intervals);
    let cadence = cells.number(field)?.value;
    cells.believed(field, if counts_one_foot && cadence < 125.0 { cadence * 2.0 } else { cadence }, 1.0..=260.0)
}

fn has_power_samples(cells: &Cells) -> bool {
    cells.sheet.number(cells.row, Field::PowerCount).is_some_and(|count| count.value > 0.0)
}

fn temperature(cells: &mut Cells, field: Field, thermometer: Option<Scale>) -> Option<Celsius> {
    let number = cells.number(field)?;
    let Some(unit) = number.unit.or(thermometer) else {
        cells.warn(field, "may be in Celsius or Fahrenheit, so it is left out");
        return None;
    };
    let celsius = if unit == FAHRENHEIT { (number.value - 32.0) * unit } else { number.value };
    cells.believed(field, celsius, -60.0..=60.0)
}

fn flat_speed(cells: &mut Cells, timer_s: Option<f64>, system: &System) -> Option<Kph> {
    let (field, speed) = if let Some((column, text)) = cells.sheet.cell(cells.row, Field::FlatPace) {
        let unit = column.unit.or(system.units.map(|units| if units == Units::Metric { KM } else { MILE }))?;
        let (Written::Seconds(pace) | Written::Pair(pace) | Written::Padded(pace)) =
            duration::parse(text).or_else(|| cells.unreadable(Field::FlatPace))?;
        (Field::FlatPace, if pace > 0.0 { unit / pace } else { 0.0 })
    } else {
        (Field::FlatDistance, cells.number(Field::FlatDistance)?.value / timer_s?)
    };
    cells.believed(field, Kph::from_mps(speed).0, 0.5..=40.0)
}

/// Garmin writes `50.6% L / 49.4% R`.
fn left_contact(cells: &mut Cells) -> Option<f64> {
    let left = cells.text(Field::Balance)?.split('%').next()?.trim_start_matches(|c: char| !c.is_ascii_digit());
    let number = number::parse(left, Quantity::Count).or_else(|| cells.unreadable(Field::Balance))?;
    cells.believed(Field::Balance, number.value, 30.0..=70.0)
}
