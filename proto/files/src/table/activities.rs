//! Rows as summaries of activities.

mod extent;
mod figures;

use std::collections::HashMap;

use jiff::civil::DateTime;
use spotter_model::activity::{About, ActivityType, Session, Start, Stated};

use self::extent::Timing;
use super::cells::Cells;
use super::dates::Dated;
use super::layout::Origin;
use super::names::Field;
use super::sheet::Sheet;
use super::sports::{self, Sport};
use super::words::truth;
use super::{MAX_NOTES, place, system};
use crate::contents::{Units, Unreadable};
use crate::warnings::Warnings;

pub struct Entry<'a> {
    pub dated: &'a Dated<'a>,
    pub sport: Option<Sport>,
}

impl Entry<'_> {
    pub fn kind(&self) -> Option<ActivityType> {
        self.sport.map(|sport| sport.kind)
    }
}

pub fn read(
    sheet: &Sheet,
    dated: &[Dated],
    units: Option<Units>,
    warnings: &mut Warnings,
) -> Result<Vec<Session>, Unreadable> {
    if !sheet.layout.is_export() && are_samples(dated) {
        return Err(Unreadable::NoHistory(
            "the rows are seconds apart, so they are the samples or sets of an activity, not a list of activities"
                .into(),
        ));
    }
    let mut known = HashMap::new();
    let entries = dated.iter().map(|dated| {
        // Whoop has only a name, which is the sport's.
        let field = if sheet.layout.origin == Origin::Whoop { Field::Name } else { Field::Type };
        let sport =
            sheet.text(dated.row, field).and_then(|text| *known.entry(text).or_insert_with(|| sports::named(text)));
        Entry { dated, sport }
    });
    let entries: Vec<Entry> = entries.collect();
    let system = system::decide(sheet, &entries, units, warnings);
    let timing = Timing::of(sheet, warnings);
    let thermometer = figures::thermometer(sheet, &system);

    let mut starts: Vec<DateTime> = dated.iter().map(|dated| dated.written).collect();
    starts.sort();

    let mut sessions = vec![];
    for entry in &entries {
        let cells = &mut Cells { sheet, row: entry.dated.row, warnings };
        let mut stated = extent::read(cells, entry, &timing, &system)?;
        if stated.timer_s.or(stated.elapsed_s).is_none() && stated.distance_m.is_none() {
            if cells.text(Field::Type).is_some_and(|text| !sports::is_rest(text)) {
                warnings.at(entry.dated.row.quote(""), "neither a duration nor a distance, so the row is left out");
            }
            continue;
        }
        if has_legs(entry, &stated, &starts) {
            cells.warn(Field::Type, "is left out, as each of its legs has a row of its own");
            continue;
        }
        figures::add(&mut stated, cells, entry.sport, &system, thermometer)?;
        let mut about = about(cells, entry.sport);
        about.weather = figures::weather(cells, thermometer);
        if sheet.layout.origin == Origin::Garmin && about.indoor != Some(true) && stated.distance_m.is_some() {
            let titled = || place::in_title(about.name.as_ref()?, cells.text(Field::Type)?);
            about.location = about.location.clone().or_else(titled);
        }
        sessions.push(Session { about, stated, ..Session::new(entry.dated.start) });
    }
    if sheet.layout.origin == Origin::Garmin {
        place::spread(&mut sessions);
    }
    Ok(sessions)
}

fn about(cells: &mut Cells, sport: Option<Sport>) -> About {
    use ActivityType::{Cycle, Hike, Run, Walk};

    if sport.is_none() {
        cells.warn(Field::Type, "names no sport that is known, so it counts as OTHER");
    }
    // Garmin has a type of its own for each of these indoors.
    let tells_outdoors =
        |sport: &Sport| cells.sheet.layout.origin == Origin::Garmin && matches!(sport.kind, Run | Walk | Hike | Cycle);
    let by_type = sport.filter(|sport| sport.indoor || tells_outdoors(sport)).map(|sport| sport.indoor);
    About {
        kind: sport.map(|sport| sport.kind).or(cells.text(Field::Type).map(|_| ActivityType::Other)),
        sport: sport.map(|sport| sport.name.into()),
        indoor: by_type.max(cells.text(Field::Trainer).and_then(truth)),
        name: cells.name(Field::Name),
        notes: cells.prose(Field::Notes, MAX_NOTES),
        location: cells.name(Field::Location),
        source: cells.sheet.layout.source().map(Into::into),
        gear: cells.name(Field::Gear),
        is_race: cells.text(Field::Race).and_then(truth),
        rpe: figures::rpe(cells),
        ..About::default()
    }
}

/// Garmin lists a triathlon both whole and leg by leg.
fn has_legs(entry: &Entry, stated: &Stated, starts: &[DateTime]) -> bool {
    let start = entry.dated.written;
    let next = starts.get(starts.partition_point(|other| *other <= start));
    let pair = next.zip(stated.timer_s).filter(|_| entry.sport.is_some_and(|sport| sport.name == "multisport"));
    pair.is_some_and(|(next, seconds)| next.duration_since(start).as_secs_f64() < seconds)
}

fn are_samples(dated: &[Dated]) -> bool {
    let is_close = |pair: &&[Dated]| {
        !matches!(pair[0].start, Start::Day(_)) && pair[0].written.duration_since(pair[1].written).as_secs().abs() <= 30
    };
    dated.len() >= 5 && dated.windows(2).filter(is_close).count() * 3 > dated.len() * 2
}
