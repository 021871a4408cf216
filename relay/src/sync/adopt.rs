//! What of a provider's profile becomes the athlete's. It fills gaps, and follows what it filled. No I/O.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::Date;
use spotter_model::{Bpm, Kph, Watts};
use spotter_provider::Provider;
use spotter_provider::history::{Athlete, Best, Record};
use spotter_science::athlete::{Threshold, ThresholdOrigin};
use spotter_science::believable::within;
use spotter_science::{Person, Sex};

use super::gear;
use crate::logbook::{Offer, ProvidedBest, Records, Told, zone_named};

/// A provider rounds and converts, so a difference under this share is none.
const SAME_SHARE: f64 = 0.004;
/// As many as `set_threshold` keeps.
const MOST_DATES: usize = 520;
const MOST_LISTED: usize = 12;

/// What the provider leaves out this time stays as it was, since one of its endpoints may have failed.
pub fn athlete(records: &mut Records, provider: Provider, athlete: &Athlete) {
    let zone = athlete.time_zone.as_deref().and_then(|name| zone_named(name).ok());
    if let Some(zone) = zone.filter(|_| records.time_zones.current().is_none()) {
        records.time_zones.move_to(zone, Timestamp::now());
    }
    let mut told = records.provided.by.get(&provider).cloned().unwrap_or_default();
    person(records, &mut told.person, athlete);
    thresholds(records, &mut told, athlete);
    if !athlete.hr_zone_floors.is_empty() {
        told.hr_zone_floors = athlete.hr_zone_floors.iter().copied().take(MOST_LISTED).collect();
    }
    if !athlete.records.is_empty() {
        told.bests = athlete.records.iter().map(best).take(MOST_LISTED).collect();
    }
    gear::adopt(records, &mut told.gear, &athlete.gear);
    if records.provided.by.get(&provider) != Some(&told) {
        records.provided.by.insert(provider, told);
    }
    gear::settle_distances(records, provider);
}

fn person(records: &mut Records, told: &mut Person, athlete: &Athlete) {
    let (mut ours, mut adopted, today) = (records.profile.person, records.provided.adopted, records.today());
    let sex = athlete.is_female.map(|is_female| if is_female { Sex::Female } else { Sex::Male });
    let is_an_age = |born: &Date| matches!(Person { born: Some(*born), ..ours }.age_on(today), Some(5..=110));
    let born = athlete.born.filter(is_an_age);
    let floor = [ours.resting_hr, records.thresholds.heart_rate.values().next_back().map(|it| it.value)];
    let max_hr = within(athlete.max_hr, 100.0..=230.0).filter(|max| floor.iter().flatten().all(|lower| lower < max));
    follow((&mut ours.sex, &mut adopted.sex), &mut told.sex, sex);
    follow((&mut ours.born, &mut adopted.born), &mut told.born, born);
    follow((&mut ours.max_hr, &mut adopted.max_hr), &mut told.max_hr, max_hr);
    // Only once: later weights come with their days, and may be ours coming back.
    let weight = within(athlete.weight, 20.0..=350.0).filter(|_| told.weight_kg.is_none());
    follow((&mut ours.weight_kg, &mut adopted.weight_kg), &mut told.weight_kg, weight);
    // In the profile it would override what each night measures.
    told.resting_hr = athlete.resting_hr.or(told.resting_hr);
    if (ours, adopted) != (records.profile.person, records.provided.adopted) {
        (records.profile.person, records.provided.adopted) = (ours, adopted);
    }
}

fn follow<T: Copy + PartialEq>(
    (ours, adopted): (&mut Option<T>, &mut Option<T>),
    told: &mut Option<T>,
    new: Option<T>,
) {
    if new.is_some() && new != *told {
        // A value that the athlete has set or cleared is no longer the adopted one.
        if *ours == *adopted && (ours.is_some() || told.is_none()) {
            (*ours, *adopted) = (new, new);
        }
        *told = new;
    }
}

fn thresholds(records: &mut Records, told: &mut Told, athlete: &Athlete) {
    let (mut dated, today) = ((*records.thresholds).clone(), records.today());
    let terms = |of: fn(&Told) -> bool| {
        let is_first = !records.provided.by.values().any(of);
        Terms { today, since: None, is_first, drives_a_machine: true, is_doubtful: false }
    };
    let ftp = within(athlete.ftp, 20.0..=700.0).map(Watts::rounded);
    let for_ftp = Terms { since: athlete.ftp_since, ..terms(|told| told.ftp_w.is_some()) };
    weigh(&mut dated.ftp_w, &mut told.ftp_w, ftp, for_ftp);
    let speed = within(athlete.threshold_speed, 2.0..=30.0).map(Kph::rounded);
    let for_speed =
        Terms { is_doubtful: athlete.threshold_speed_is_doubtful, ..terms(|told| told.speed_kmh.is_some()) };
    weigh(&mut dated.speed_kmh, &mut told.speed_kmh, speed, for_speed);
    let is_under_max = |rate: &Bpm| records.profile.person.max_hr.is_none_or(|max| *rate < max);
    let rate = within(athlete.threshold_hr, 80.0..=220.0).filter(is_under_max).map(Bpm::rounded);
    let for_rate = Terms { drives_a_machine: false, ..terms(|told| told.heart_rate.is_some()) };
    weigh(&mut dated.heart_rate, &mut told.heart_rate, rate, for_rate);
    if dated != *records.thresholds {
        *records.thresholds = dated;
    }
}

#[derive(Clone, Copy)]
struct Terms {
    today: Date,
    since: Option<Date>,
    /// No provider has told of one before.
    is_first: bool,
    drives_a_machine: bool,
    is_doubtful: bool,
}

fn weigh<T: Copy + Into<f64>>(
    dated: &mut BTreeMap<Date, Threshold<T>>,
    told: &mut Option<Offer<T>>,
    new: Option<T>,
    terms: Terms,
) {
    let is_same = |one: T, other: T| (one.into() - other.into()).abs() <= SAME_SHARE * other.into();
    let Some(value) = new.filter(|new| told.is_none_or(|told| !is_same(told.value, *new))) else { return };
    let Terms { today, since, is_first, drives_a_machine, is_doubtful } = terms;
    let in_force = dated.last_key_value().map(|(date, it)| (*date, *it));
    let is_news = in_force.is_none_or(|(_, it)| !is_same(it.value, value));
    let from = match in_force {
        _ if is_doubtful || !is_news || dated.len() >= MOST_DATES => None,
        // With none, and one told before, the athlete has retracted that one or left it waiting.
        None => is_first.then(|| since.map_or(today, |since| since.min(today))),
        Some((date, it)) => {
            let is_raise = drives_a_machine && value.into() > it.value.into();
            (it.origin == ThresholdOrigin::Provider && !is_raise).then_some(today.max(date))
        }
    };
    dated.extend(from.map(|from| (from, Threshold { value, origin: ThresholdOrigin::Provider })));
    let beside = in_force.map(|(date, it)| (date, it.value));
    *told = Some(Offer { value, first_seen: today, is_doubtful, waits: is_news && from.is_none(), beside });
}

fn best(record: &Record) -> ProvidedBest {
    let (is_ride, distance_m, seconds) = match record.best {
        Best::Run { distance, seconds } => (false, distance, Some(seconds)),
        Best::LongestRun(distance) => (false, distance, None),
        Best::LongestRide(distance) => (true, distance, None),
    };
    ProvidedBest { is_ride, distance_m, seconds, date: record.date }
}
