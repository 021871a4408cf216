//! What a header says: who wrote the table, and which column holds what.

use spotter_model::text::excerpt;

use super::names::Field::{self, *};
use super::names::meaning;
use super::rows::Row;
use super::unit::Scale;
use super::words::{key, truth};
use super::{duration, moment};
use crate::contents::Units;
use crate::warnings::Warnings;

/// The same in every language.
const GARMIN_FIRST: [Field; 7] = [Type, Date, Favorite, Name, Distance, Calories, Time];
const STRAVA_FIRST: [Field; 4] = [Date, Name, Type, Notes];
/// Strava's columns, counted from its second `Elapsed Time`, which the years have moved to the right.
const STRAVA_LATER: [(isize, Field); 17] = [
    (-4, Gear),
    (0, Elapsed),
    (1, Moving),
    (2, Distance),
    (5, Ascent),
    (14, Cadence),
    (15, MaxHr),
    (16, MeanHr),
    (17, MaxPower),
    (18, MeanPower),
    (19, Calories),
    (21, MeanTemperature),
    (28, Rpe),
    (31, WeightedPower),
    (38, FlatDistance),
    (41, AirTemperature),
    (44, Humidity),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The list of activities.
    Garmin,
    /// Sleep, HRV status or weight.
    GarminReport,
    Strava,
    Intervals,
    EliteHrv,
    Oura,
    Whoop,
    Plain,
}

pub struct Layout {
    pub origin: Origin,
    /// A field has several only where its name is repeated.
    pub columns: Vec<Column>,
    /// Not in English, so from where people count in metres.
    pub is_translated: bool,
    /// What a column of pace or speed gives away.
    pub pace_units: Option<Units>,
    doubts: Vec<String>,
}

pub struct Column {
    pub index: usize,
    pub field: Field,
    pub name: String,
    pub unit: Option<Scale>,
    rank: usize,
}

impl Layout {
    /// `None` unless `header` heads activities or wellness.
    pub fn of(header: &Row, below: Option<&Row>) -> Option<Self> {
        let names: Vec<String> = header.cells().take(super::MAX_COLUMNS).map(without_tags).collect();
        let keys: Vec<String> = names.iter().map(|name| key(name)).collect();
        let ends = |units: [&str; 3]| keys.iter().any(|key| units.iter().any(|unit| key.ends_with(unit)));
        let pace_units = match (ends(["minkm", "kmh", "perkm"]), ends(["minmi", "mph", "minmile"])) {
            (true, false) => Some(Units::Metric),
            (false, true) => Some(Units::Imperial),
            _ => None,
        };
        let mut layout =
            Self { origin: Origin::Plain, columns: vec![], is_translated: false, pace_units, doubts: vec![] };
        let mut translated = 0;
        for (index, (name, key)) in names.iter().zip(&keys).enumerate() {
            if let Some((meaning, unit)) = meaning(key) {
                let (field, rank) = (meaning.field, meaning.rank);
                layout.columns.push(Column { index, field, name: name.clone(), unit, rank });
                translated += usize::from(meaning.is_translated);
            } else if name.split_once(['(', '[']).is_some_and(|(stem, _)| is_essential(stem)) {
                layout.doubts.push(format!("the column \"{name}\" is not read, as its unit is not known"));
            }
        }
        layout.is_translated = translated >= 2;
        layout.origin = layout.origin(&keys);
        if !header.has_numbers() {
            layout.place_by_position(&names, below);
        }
        layout.settle(&names, &keys, below);
        let is_dated = layout.has(Date) || layout.has(Start);
        (is_dated && (layout.lists_activities() || layout.lists_wellness())).then_some(layout)
    }

    pub fn lists_activities(&self) -> bool {
        let is_timed = self.has_any(&[Duration, Moving, Elapsed]);
        match self.origin {
            Origin::Garmin | Origin::Strava => true,
            // A distance beside steps and no sport or time is a whole day's.
            Origin::Plain | Origin::Intervals if self.has(Distance) => is_timed || self.has(Type) || !self.has(Steps),
            Origin::Plain | Origin::Intervals | Origin::Whoop => is_timed && self.has_any(&[Type, MeanHr, Rpe]),
            Origin::GarminReport | Origin::EliteHrv | Origin::Oura => false,
        }
    }

    pub fn lists_wellness(&self) -> bool {
        !self.is_export() && self.has_any(&[Sleep, SleepScore, Rmssd, Hrv, Sdnn, RestingHr, Weight])
    }

    /// A service's list of activities, whose rows have every cell.
    pub fn is_export(&self) -> bool {
        matches!(self.origin, Origin::Garmin | Origin::Strava)
    }

    pub fn source(&self) -> Option<&'static str> {
        match self.origin {
            Origin::Garmin | Origin::GarminReport => Some("garmin"),
            Origin::Strava => Some("strava"),
            Origin::Intervals => Some("intervals.icu"),
            Origin::EliteHrv => Some("elite hrv"),
            Origin::Oura => Some("oura"),
            Origin::Whoop => Some("whoop"),
            Origin::Plain => None,
        }
    }

    pub fn column(&self, field: Field) -> Option<&Column> {
        self.columns.iter().find(|column| column.field == field)
    }

    pub fn has(&self, field: Field) -> bool {
        self.column(field).is_some()
    }

    pub fn unit(&self, field: Field) -> Option<Scale> {
        self.column(field)?.unit
    }

    /// Whether `row` is a line of units below the header.
    pub fn take_units(&mut self, row: &Row) -> bool {
        let unit = |column: &Column| column.field.quantity().unit(&key(row.get(column.index)?)).flatten();
        let has_digits = row.cells().any(|cell| cell.contains(char::is_numeric));
        let is_units = !has_digits && self.columns.iter().any(|column| unit(column).is_some());
        for column in self.columns.iter_mut().filter(|_| is_units) {
            column.unit = column.unit.or(unit(column));
        }
        is_units
    }

    pub fn warn(&self, warnings: &mut Warnings) {
        self.doubts.iter().for_each(|doubt| warnings.add(doubt));
    }

    fn has_any(&self, fields: &[Field]) -> bool {
        fields.iter().any(|field| self.has(*field))
    }

    fn origin(&self, keys: &[String]) -> Origin {
        let named = |start: &str| keys.iter().any(|key| key.starts_with(start));
        let repeated = |field| self.columns.iter().filter(|column| column.field == field).count() > 1;
        let is_strava =
            ["activitydate", "aktivitatsdatum", "datedelactivite", "fechadelaactividad"].into_iter().any(named)
                && (repeated(Elapsed)
                    || ["activityid", "aktivitatsid", "iddelactivite", "iddeactividad"].into_iter().any(named));
        let is_report =
            named("overnighthrv") || named("sleepneed") && named("bedtime") || named("bmi") && named("change");
        match () {
            () if is_strava => Origin::Strava,
            () if self.has(Type) && self.has_any(&[Time, Duration]) && self.has_any(&[Favorite, Aerobic]) => {
                Origin::Garmin
            }
            () if named("cyclestarttime") => Origin::Whoop,
            () if named("icu") || named("startdatelocal") || named("sleepsecs") => Origin::Intervals,
            () if named("lnrmssd") && named("pnn50") => Origin::EliteHrv,
            () if named("averageresting") || named("lowestresting") || named("bedtimestart") => Origin::Oura,
            () if is_report || named("bodybattery") && named("score") => Origin::GarminReport,
            () => Origin::Plain,
        }
    }

    /// Garmin and Strava translate their headers into more languages than are known here, but keep the order.
    fn place_by_position(&mut self, names: &[String], below: Option<&Row>) {
        let cell = |index| below.and_then(|row| row.get(index)).unwrap_or_default();
        let is_dated = moment::parse(cell(1)).is_some();
        let second_elapsed = (10..names.len().saturating_sub(45))
            .find(|index| !names[5].is_empty() && names[*index] == names[5] && names[index + 2] == names[6]);
        let is_english = self.origin == Origin::Strava && !self.is_translated;
        let places: Vec<(usize, Field)> = if let Some(anchor) = second_elapsed.filter(|_| is_dated && !is_english) {
            self.origin = Origin::Strava;
            self.columns.clear();
            let later = STRAVA_LATER.iter().map(|(step, field)| (anchor.saturating_add_signed(*step), *field));
            (1..).zip(STRAVA_FIRST).chain([(5, Elapsed), (6, Distance)]).chain(later).collect()
        } else if is_dated
            && names.len() >= GARMIN_FIRST.len()
            && truth(cell(2)).is_some()
            && cell(6).contains(':')
            && duration::parse(cell(6)).is_some()
            && !(self.has(Type) && self.has(Distance))
        {
            (self.origin, self.is_translated) = (Origin::Garmin, key(&names[1]) != "date");
            self.columns.retain(|column| column.index >= GARMIN_FIRST.len() && !GARMIN_FIRST.contains(&column.field));
            self.doubts.push(
                "the header's language is not known, so the first seven columns are read as Garmin's type, date, \
                 favourite, title, distance, calories and time"
                    .into(),
            );
            GARMIN_FIRST.into_iter().enumerate().collect()
        } else {
            return;
        };
        for (index, field) in places {
            self.columns.push(Column { index, field, name: names[index].clone(), unit: None, rank: 0 });
        }
    }

    /// Gives a field to the names that mean different things in different tables.
    fn settle(&mut self, names: &[String], keys: &[String], below: Option<&Row>) {
        let named = |start: &str| keys.iter().position(|key| key.starts_with(start));
        match self.origin {
            Origin::GarminReport => {
                // The sleep report heads its dates with its own title, such as `Sleep Score 7 Days`.
                let title = named("sleepscore").filter(|_| !self.has(Date));
                for (index, field) in [(title, Date), (named("score"), SleepScore)] {
                    let Some(index) = index else { continue };
                    self.columns.retain(|column| column.index != index);
                    self.columns.push(Column { index, field, name: names[index].clone(), unit: None, rank: 0 });
                }
                self.rename(Duration, Sleep);
            }
            Origin::EliteHrv => {
                // Its `HRV` is a score from 1 to 100.
                self.columns.retain(|column| column.field != Hrv);
                self.rename(MeanHr, RestingHr);
            }
            Origin::Plain if named("apple").is_some() => self.rename(Hrv, Sdnn),
            Origin::Plain if named("bedtime").is_some() && !self.has_any(&[Type, Distance, Sleep]) => {
                self.rename(Duration, Sleep);
            }
            _ => {}
        }
        if self.has(Lifting) {
            self.columns.retain(|column| column.field != Weight);
        }
        self.settle_time(below);
        self.keep_preferred();
    }

    /// `Time` may be how long, when in the day, or the date itself.
    fn settle_time(&mut self, below: Option<&Row>) {
        let first = |field| self.column(field).and_then(|column| below?.get(column.index)).unwrap_or_default();

        let is_clock = duration::is_time_of_day(first(Time))
            || self.has(Duration)
            || !self.has_any(&[Type, Distance])
            || self.has_any(&[Moving, Elapsed]) && !first(Date).contains(':');
        let field = match self.origin {
            _ if !self.has_any(&[Date, Start]) => Date,
            Origin::Garmin => Duration,
            _ if is_clock && self.unit(Time).is_none() => Clock,
            _ => Duration,
        };
        self.rename(Time, field);
    }

    /// Of each field's columns, those with the best name, and no more than two.
    fn keep_preferred(&mut self) {
        self.columns.sort_by_key(|column| (column.rank, column.index));
        let mut kept: Vec<Column> = vec![];
        for column in self.columns.drain(..) {
            let rivals: Vec<usize> =
                kept.iter().filter(|other| other.field == column.field).map(|other| other.rank).collect();
            if rivals.is_empty() || rivals == [column.rank] {
                kept.push(column);
            }
        }
        self.columns = kept;
    }

    fn rename(&mut self, from: Field, to: Field) {
        self.columns.iter_mut().filter(|column| column.field == from).for_each(|column| column.field = to);
    }
}

/// Whether a column of this name would be missed.
fn is_essential(name: &str) -> bool {
    meaning(&key(name)).is_some_and(|(meaning, _)| [Distance, Duration, Ascent, Sleep, Weight].contains(&meaning.field))
}

/// Strava leaves the HTML of a missing translation around some names.
fn without_tags(name: &str) -> String {
    let inner = name.strip_suffix('>').and_then(|name| name.split_once('>')).and_then(|(_, rest)| rest.split_once('<'));
    excerpt(inner.map_or(name, |(inner, _)| inner))
}
