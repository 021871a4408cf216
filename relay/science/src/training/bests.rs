//! Personal bests, the power curve, and the critical power and speed that they show.

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_model::{Kph, Meters, Watts};

use super::ability::flat_seconds;
use super::{Entry, Training};
use crate::analysis::{EFFORT_DISTANCES, POWER_SECONDS};
use crate::calendar::{Days, days_ending};
use crate::critical::Critical;
use crate::norms;
use crate::race::{MARATHON, clock, distance_label};

const PLACES: usize = 5;
/// A smaller D′ comes from runs at one pace, which say nothing of a limit.
const LEAST_RESERVE: Meters = Meters(30.0);
const CRITICAL_DAYS: i32 = 90;
/// An unverified distance at a higher speed was not run.
const FASTEST_UNTRUSTED_RUN: Kph = Kph(20.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Record {
    /// Seconds for one of [`EFFORT_DISTANCES`].
    Fastest(Meters),
    /// Metres.
    LongestRun,
    /// Seconds.
    LongestRunTime,
    /// Metres.
    LongestRide,
    /// Watts on a bike for one of [`POWER_SECONDS`].
    Power(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mark<'a> {
    pub value: f64,
    pub entry: &'a Entry,
}

/// A mark that was the best when it was made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NewBest {
    pub record: Record,
    pub value: f64,
    pub previous: Option<f64>,
    pub date: Date,
    entry: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CriticalPower {
    pub power: Watts,
    pub reserve_j: f64,
    pub watts_per_kg: Option<f64>,
    /// Among the donors to GoldenCheetah OpenData.
    pub percentile: Option<f64>,
}

pub(super) struct Records {
    podiums: Vec<Podium>,
    /// In order of entry.
    new_bests: Vec<NewBest>,
}

#[derive(Clone)]
struct Podium {
    record: Record,
    /// Values with the positions of their entries, best first. The earlier wins a tie.
    places: Vec<(f64, usize)>,
}

impl Training {
    /// The best five, one an activity.
    pub fn bests(&self, record: Record, days: &Days) -> Vec<Mark<'_>> {
        let (entries, span) = (self.inputs.past(), self.span(days));
        let all_time = self.records.podium(record).filter(|_| span.len() == entries.len());
        let podium = all_time.cloned().unwrap_or_else(|| {
            let mut podium = Podium::new(record);
            span.for_each(|index| _ = podium.offer(index, &entries[index]));
            podium
        });
        podium.places.iter().map(|&(value, index)| Mark { value, entry: &entries[index] }).collect()
    }

    pub fn best(&self, record: Record, days: &Days) -> Option<Mark<'_>> {
        self.bests(record, days).first().copied()
    }

    /// For each record that fell in these days, the last mark that broke it.
    pub fn records_broken(&self, days: &Days) -> Vec<NewBest> {
        let broken =
            || self.records.new_bests.iter().filter(|best| days.contains(&best.date) && best.previous.is_some());
        Record::celebrated().filter_map(|record| broken().rfind(|best| best.record == record)).copied().collect()
    }

    /// Seconds, with the best watts for that long.
    pub fn power_curve(&self, days: &Days) -> Vec<(u32, Mark<'_>)> {
        POWER_SECONDS.iter().filter_map(|&seconds| Some((seconds, self.best(Record::Power(seconds), days)?))).collect()
    }

    /// From the 90 days that end with `date`.
    pub fn critical_power(&self, date: Date) -> Option<CriticalPower> {
        let curve = self.power_curve(&days_ending(date, CRITICAL_DAYS));
        let fit =
            Critical::fit(curve.iter().map(|(seconds, best)| (f64::from(*seconds), f64::from(*seconds) * best.value)))?;
        let watts_per_kg = self.settings(date).weight.map(|weight| fit.rate / weight.value.0);
        let percentile = watts_per_kg.and_then(norms::critical_power_percentile);
        Some(CriticalPower { power: Watts(fit.rate), reserve_j: fit.reserve, watts_per_kg, percentile })
    }

    /// The speed and D′, from the 90 days that end with `date`.
    pub fn critical_speed(&self, date: Date) -> Option<(Kph, Meters)> {
        let runs =
            self.entries(&days_ending(date, CRITICAL_DAYS)).iter().filter(|entry| entry.is_measured(ActivityType::Run));
        let efforts = runs.flat_map(|run| &run.digest.best_efforts);
        let fit = Critical::fit(EFFORT_DISTANCES.iter().filter_map(|distance| {
            let times = efforts.clone().filter(|effort| effort.distance == *distance).map(flat_seconds);
            Some((times.reduce(f64::min)?, distance.0))
        }))?;
        // A limit that is slower than the athlete's marathon comes from efforts that were not all out.
        let marathon_mps = self.ability(date).map_or(0.0, |ability| MARATHON.0 / ability.runner.time(MARATHON));
        (fit.reserve >= LEAST_RESERVE.0 && fit.rate >= marathon_mps)
            .then(|| (Kph::from_mps(fit.rate), Meters(fit.reserve)))
    }
}

impl Record {
    /// Such as `5K` or `20 min power`.
    pub fn label(self) -> String {
        match self {
            Self::Fastest(distance) => distance_label(distance),
            Self::LongestRun => "Longest run".into(),
            Self::LongestRunTime => "Longest run by time".into(),
            Self::LongestRide => "Longest ride".into(),
            Self::Power(seconds @ ..60) => format!("{seconds} s power"),
            Self::Power(seconds) => format!("{} min power", seconds / 60),
        }
    }

    pub fn format(self, value: f64) -> String {
        match self {
            Self::Fastest(_) | Self::LongestRunTime => clock(value),
            Self::LongestRun | Self::LongestRide => format!("{:.1} km", value / 1000.0),
            Self::Power(_) => Watts(value).to_string(),
        }
    }

    /// Those that reports and achievements mention. With all of them, one good run would set a dozen.
    pub(super) fn celebrated() -> impl Iterator<Item = Self> {
        let fastest = [Meters(1000.0)].into_iter().chain(crate::race::USUAL_RACES).map(Self::Fastest);
        fastest.chain([Self::LongestRun, Self::LongestRide]).chain([60, 300, 1200, 3600].map(Self::Power))
    }

    fn sport(self) -> ActivityType {
        match self {
            Self::LongestRide | Self::Power(_) => ActivityType::Cycle,
            _ => ActivityType::Run,
        }
    }

    fn value(self, entry: &Entry) -> Option<f64> {
        let digest = entry.is_measured(self.sport()).then_some(&entry.digest)?;
        let was_run =
            || digest.speed_is_trusted || digest.figures.speed().is_none_or(|speed| speed <= FASTEST_UNTRUSTED_RUN);
        let value = match self {
            Self::Fastest(distance) => digest.best_efforts.iter().find(|effort| effort.distance == distance)?.elapsed_s,
            Self::LongestRun => digest.figures.distance.filter(|_| was_run())?.0,
            Self::LongestRunTime => Some(digest.figures.timer_s).filter(|_| was_run())?.into(),
            Self::LongestRide => digest.figures.distance?.0,
            Self::Power(seconds) => {
                digest.power_curve.get(POWER_SECONDS.iter().position(|known| *known == seconds)?)?.0
            }
        };
        (value > 0.0).then_some(value)
    }

    fn beats(self, value: f64, other: f64) -> bool {
        if matches!(self, Self::Fastest(_)) { value < other } else { value > other }
    }
}

impl Records {
    pub(super) fn new(entries: &[Entry]) -> Self {
        let longest = [Record::LongestRun, Record::LongestRunTime, Record::LongestRide];
        let records =
            EFFORT_DISTANCES.map(Record::Fastest).into_iter().chain(longest).chain(POWER_SECONDS.map(Record::Power));
        let mut podiums: Vec<Podium> = records.map(Podium::new).collect();
        let mut new_bests = vec![];
        for (index, entry) in entries.iter().enumerate() {
            new_bests.extend(podiums.iter_mut().filter_map(|podium| podium.offer(index, entry)));
        }
        Self { podiums, new_bests }
    }

    pub(super) fn set_by(&self, entry: usize) -> &[NewBest] {
        let before = |entry| self.new_bests.partition_point(|best| best.entry < entry);
        &self.new_bests[before(entry)..before(entry + 1)]
    }

    pub(super) fn rank(&self, record: Record, entry: usize) -> Option<u8> {
        Some(self.podium(record)?.places.iter().position(|(_, index)| *index == entry)? as u8 + 1)
    }

    fn podium(&self, record: Record) -> Option<&Podium> {
        self.podiums.iter().find(|podium| podium.record == record)
    }
}

impl Podium {
    fn new(record: Record) -> Self {
        Self { record, places: vec![] }
    }

    fn offer(&mut self, index: usize, entry: &Entry) -> Option<NewBest> {
        let (record, value) = (self.record, self.record.value(entry)?);
        let previous = self.places.first().map(|(best, _)| *best);
        let place = self.places.partition_point(|(other, _)| !record.beats(value, *other));
        self.places.insert(place, (value, index));
        self.places.truncate(PLACES);
        (place == 0).then_some(NewBest { record, value, previous, date: entry.date, entry: index })
    }
}
