//! How long and how far. Each is the check on the other where a cell can be read in two ways.

use spotter_model::activity::{ActivityType, MAX_SECONDS, Start, Stated};

use super::Entry;
use crate::contents::{Units, Unreadable};
use crate::table::cells::Cells;
use crate::table::dates::Dated;
use crate::table::duration::{self, Written};
use crate::table::layout::Origin;
use crate::table::moment;
use crate::table::names::Field;
use crate::table::sheet::Sheet;
use crate::table::sports::Sport;
use crate::table::system::System;
use crate::table::unit::{DAY, HOUR, KM, MILE, MINUTE, Scale, YARD};
use crate::warnings::Warnings;

const TIMES: [Field; 3] = [Field::Duration, Field::Moving, Field::Elapsed];
const FARTHEST_M: f64 = 3e6;

/// How the table writes durations.
pub struct Timing {
    /// Of a bare number under a header that names none.
    unit: Scale,
    /// An export that writes hours with three parts means minutes by two.
    pairs_are_minutes: bool,
}

/// A duration in seconds, and what else it might mean.
#[derive(Clone, Copy)]
struct Candidates {
    likely: f64,
    other: Option<f64>,
}

impl Timing {
    pub fn of(sheet: &Sheet, warnings: &mut Warnings) -> Self {
        let field = TIMES.into_iter().find(|field| sheet.layout.has(*field)).unwrap_or(Field::Duration);
        let bare = sheet.rows.iter().filter_map(|row| sheet.number(row, field)).any(|number| number.unit.is_none());
        let (unit, word) = match sheet.median(field).unwrap_or(0.0) {
            // A spreadsheet keeps a time as a share of the day.
            0.0001..0.2 => (DAY, None),
            _ if matches!(sheet.layout.origin, Origin::Strava | Origin::Intervals) => (1.0, None),
            0.2..5.0 => (HOUR, Some("hours")),
            400.0.. => (1.0, Some("seconds")),
            _ => (MINUTE, Some("minutes")),
        };
        if let Some((word, column)) = word.zip(sheet.layout.column(field)).filter(|_| bare) {
            warnings.add(&format!("{} names no unit, so by their size its numbers are read as {word}", column.name));
        }
        let has_hours =
            sheet.rows.iter().filter_map(|row| sheet.text(row, field)).any(|text| text.matches(':').count() > 1);
        Self { unit, pairs_are_minutes: has_hours && sheet.layout.is_export() }
    }

    fn candidates(&self, cells: &mut Cells, field: Field) -> Option<Candidates> {
        let (column, text) = cells.sheet.cell(cells.row, field)?;
        let sure = |likely| Candidates { likely, other: None };
        if let Some(number) = cells.sheet.parse(column, text) {
            let unit = number.unit.unwrap_or(self.unit);
            let seconds = number.value * unit;
            return Some(sure(if unit == DAY { seconds.round() } else { seconds }));
        }
        let (count, is_seconds) = match duration::parse(text).or_else(|| cells.unreadable(field))? {
            Written::Seconds(seconds) => return Some(sure(seconds)),
            Written::Pair(count) if column.unit == Some(HOUR) => return Some(sure(count * MINUTE)),
            Written::Pair(count) => (count, self.pairs_are_minutes || column.unit.is_some() || count >= 600.0),
            // Nothing lasts under four minutes as often as it lasts a round hour or two.
            Written::Padded(count @ ..240.0) => return Some(sure(count * MINUTE)),
            Written::Padded(count) => (count, count * MINUTE >= DAY),
        };
        let (likely, other) = if is_seconds { (count, count * MINUTE) } else { (count * MINUTE, count) };
        Some(Candidates { likely, other: Some(other) })
    }
}

/// The times and the distance.
pub fn read(cells: &mut Cells, entry: &Entry, timing: &Timing, system: &System) -> Result<Stated, Unreadable> {
    let sport = entry.sport;
    let top_speed = Sport::top_speed(sport);
    let times = TIMES.map(|field| timing.candidates(cells, field));
    let longest = times.iter().flatten().map(|time| time.other.unwrap_or(0.0).max(time.likely)).reduce(f64::max);
    let metres = distance(cells, sport, longest.filter(|seconds| *seconds > 0.0), system)?;

    // The two readings are sixty times apart, so no more than one of them fits.
    let brisk = top_speed.min(16.0);
    let fits = |seconds: f64| metres.is_some_and(|metres| (brisk / 50.0..brisk).contains(&(metres / seconds)));
    let [duration, moving, elapsed] = std::array::from_fn(|index| {
        let Candidates { likely, other } = times[index]?;
        let seconds = other.filter(|other| fits(*other) && !fits(likely)).unwrap_or(likely);
        cells.believed::<f64>(TIMES[index], seconds, 1.0..=f64::from(MAX_SECONDS))
    });
    let elapsed = elapsed.or_else(|| until_end(cells, entry.dated));
    // Garmin's moving time leaves out more than the pauses, and is zero indoors.
    let timer_s = duration.or(moving);
    let farthest =
        timer_s.into_iter().chain(elapsed).reduce(f64::max).map_or(FARTHEST_M, |seconds| seconds * top_speed);
    let distance_m = metres.and_then(|metres| cells.believed(Field::Distance, metres, 1.0..=farthest.min(FARTHEST_M)));
    Ok(Stated { timer_s, elapsed_s: elapsed, distance_m, ..Stated::default() })
}

/// From a time of day at which it ended, which may be past midnight.
fn until_end(cells: &mut Cells, dated: &Dated) -> Option<f64> {
    let text = cells.text(Field::End).filter(|_| !matches!(dated.start, Start::Day(_)))?;
    let end = moment::parse(text).map_or_else(|| moment::time_of_day(text), |moment| moment.time);
    let seconds = end.or_else(|| cells.unreadable(Field::End))?.duration_since(dated.written.time()).as_secs_f64();
    cells.believed(Field::End, seconds.rem_euclid(DAY), 1.0..=20.0 * HOUR)
}

fn distance(
    cells: &mut Cells,
    sport: Option<Sport>,
    seconds: Option<f64>,
    system: &System,
) -> Result<Option<f64>, Unreadable> {
    let Some(number) = cells.number(Field::Distance).filter(|number| number.value != 0.0) else { return Ok(None) };
    let is_swim = sport.is_some_and(|sport| sport.kind == ActivityType::Swim);
    let fewest = match sport.map(|sport| sport.kind) {
        Some(ActivityType::Swim) => 25.0,
        Some(ActivityType::Cycle) => 1000.0,
        _ => 100.0,
    };
    // Swims, rows and track runs are in metres or yards, in the same column as the kilometres of the rest.
    let is_short = number.value >= fewest
        && seconds
            .map_or(is_swim || number.value >= 400.0, |seconds| number.value * KM / seconds > Sport::top_speed(sport));
    let unit = match (number.unit, system.units) {
        (Some(unit), _) => unit,
        _ if cells.sheet.layout.origin == Origin::Intervals || is_short && !is_swim => 1.0,
        (None, Some(Units::Metric)) => {
            if is_short {
                1.0
            } else {
                KM
            }
        }
        (None, Some(Units::Imperial)) => {
            if is_short {
                YARD
            } else {
                MILE
            }
        }
        (None, None) => {
            let either = if is_short { "metres or yards" } else { "kilometres or miles" };
            return Err(cells.needs_units(Field::Distance, either));
        }
    };
    Ok(Some(number.value * unit))
}
