//! An athlete's activities taken together: what each one cost and showed, and the fitness that they add up to.
//!
//! None of it is stored. It is worked out afresh from the digests, so a back-dated activity, a deletion or a new
//! threshold reaches everything that follows from it.

mod abilities;
mod ability;
mod achievements;
mod assessment;
mod bests;
mod cadence;
mod intensity;
mod narrative;
mod predictions;
mod races;
mod report;
mod run_score;
mod scoring;
mod settings;
mod taper;
mod totals;
mod volume;
mod warnings;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::Date;
use spotter_model::activity::{ActivityType, Weather};
use spotter_model::{ActivityId, Kph};

pub use self::abilities::{Abilities, Axis};
pub use self::ability::{Ability, AbilityBasis};
pub use self::achievements::Achievement;
pub use self::assessment::{Assessment, CalorieMethod, RankedEffort, TrainingEffect, ZoneTimes};
pub use self::bests::{CriticalPower, Mark, NewBest, Record};
pub use self::cadence::{CadenceChange, CadenceMeans, CadencePoint};
pub use self::intensity::{Bands, Distribution, IntensityTimes};
pub use self::predictions::Prediction;
pub use self::races::RaceStats;
pub use self::report::{Concern, MonthReport, Period, PlanCount, Theme, Verdict, WeekReport, WeekWellness};
pub use self::run_score::{IntentBasis, RunScore};
pub use self::scoring::{Scored, WorkoutType};
pub use self::settings::{Origin, Setting, Settings};
pub use self::taper::{Focus, Reach, TAPER_DAYS, Taper, UsualWeek};
pub use self::totals::Totals;
pub use self::volume::VolumeWeek;
pub use self::warnings::{ThresholdKind, ThresholdWarning};
use crate::calendar::{ALL_DAYS, Days};
use crate::fitness::LoadSeries;
use crate::{DatedThresholds, Digest, Person, WellnessLog};

/// One activity, counted once, with the athlete's corrections applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: ActivityId,
    pub kind: ActivityType,
    pub start: Timestamp,
    /// The athlete's local day.
    pub date: Date,
    pub is_race: bool,
    /// From 0 to 10.
    pub rpe: Option<f64>,
    /// The athlete's word. It counts for load and totals, and never for a best or an ability.
    pub self_reported: bool,
    pub weather: Option<Weather>,
    pub digest: Arc<Digest>,
}

#[derive(Clone, Debug)]
pub struct Inputs {
    pub person: Person,
    pub thresholds: DatedThresholds,
    pub wellness: Arc<WellnessLog>,
    /// By date, then by start. A watch with a wrong clock may put one in the future.
    pub entries: Vec<Entry>,
    pub today: Date,
    /// A week with so many times the usual running is a spike.
    pub volume_spike: f64,
}

/// An entry dated after today can be assessed, but counts for nothing else until its day comes.
pub struct Training {
    pub inputs: Inputs,
    positions: HashMap<ActivityId, usize>,
    observed: settings::Observed,
    running: ability::Running,
    /// These two have an item for each entry.
    scored: Vec<Scored>,
    tallies: Vec<totals::Tally>,
    overall: LoadSeries,
    by_sport: BTreeMap<ActivityType, LoadSeries>,
    records: bests::Records,
    /// Of all the past, overall and for running.
    ever: BTreeMap<Option<ActivityType>, Totals>,
}

impl Training {
    pub fn new(mut inputs: Inputs) -> Self {
        inputs.entries.sort_by_key(|entry| (entry.date, entry.start));
        let past = inputs.past();
        // Each step reads only what the steps before it have filled in.
        let mut training = Self {
            positions: inputs.entries.iter().enumerate().map(|(index, entry)| (entry.id.clone(), index)).collect(),
            observed: settings::Observed::new(&inputs),
            tallies: totals::tally(past),
            records: bests::Records::new(past),
            running: ability::Running::default(),
            scored: vec![],
            overall: LoadSeries::default(),
            by_sport: BTreeMap::new(),
            ever: BTreeMap::new(),
            inputs,
        };
        training.running = ability::Running::new(&training);
        training.scored = scoring::score_all(&training);
        training.overall = LoadSeries::new(training.dated_loads(None));
        let sports = ActivityType::ALL.iter().copied();
        let done = sports.filter(|sport| training.dated_loads(Some(*sport)).next().is_some());
        training.by_sport =
            done.map(|sport| (sport, training.overall.part(training.dated_loads(Some(sport))))).collect();
        training.ever = [None, Some(ActivityType::Run)].map(|sport| (sport, training.add_up(&ALL_DAYS, sport))).into();
        training
    }

    pub fn today(&self) -> Date {
        self.inputs.today
    }

    pub fn entry(&self, id: &ActivityId) -> Option<&Entry> {
        self.inputs.entries.get(*self.positions.get(id)?)
    }

    /// Oldest first.
    pub fn entries(&self, days: &Days) -> &[Entry] {
        &self.inputs.entries[self.span(days)]
    }

    /// Each entry with its load and workout type, oldest first.
    pub fn scored(&self, days: &Days) -> impl DoubleEndedIterator<Item = (&Entry, &Scored)> + use<'_> {
        self.entries(days).iter().zip(&self.scored[self.span(days)])
    }

    /// Daily load and all that follows from it, overall or in one sport. See [`LoadSeries::with`] for planned load.
    pub fn loads(&self, sport: Option<ActivityType>) -> &LoadSeries {
        sport.map_or(&self.overall, |sport| self.by_sport.get(&sport).unwrap_or(LoadSeries::EMPTY))
    }

    /// Those that have ever had a load.
    pub fn sports(&self) -> impl Iterator<Item = ActivityType> {
        self.by_sport.keys().copied()
    }

    fn dated_loads(&self, sport: Option<ActivityType>) -> impl Iterator<Item = (Date, f64)> {
        let entries = self.inputs.past().iter().zip(&self.scored).filter(move |(entry, _)| entry.is_of(sport));
        entries.filter_map(|(entry, scored)| Some((entry.date, scored.load?.value)))
    }

    fn span(&self, days: &Days) -> Range<usize> {
        let past = self.inputs.past();
        let start = past.partition_point(|entry| entry.date < *days.start());
        start..past.partition_point(|entry| entry.date <= *days.end()).max(start)
    }
}

impl Inputs {
    fn past(&self) -> &[Entry] {
        &self.entries[..self.entries.partition_point(|entry| entry.date <= self.today)]
    }
}

impl Entry {
    fn is_of(&self, sport: Option<ActivityType>) -> bool {
        sport.is_none_or(|sport| sport == self.kind)
    }

    pub fn is_measured(&self, sport: ActivityType) -> bool {
        self.kind == sport && !self.self_reported
    }

    /// The flat speed of a run whose distance can be believed.
    fn run_speed(&self) -> Option<Kph> {
        let is_trusted = self.is_measured(ActivityType::Run) && self.digest.speed_is_trusted;
        self.digest.flat_speed.or(self.digest.figures.speed()).filter(|speed| is_trusted && speed.0 > 0.0)
    }

    /// Its speed as a share of what ideal weather would have allowed.
    fn weather_share(&self) -> f64 {
        self.weather.map_or(1.0, crate::heat::speed_share)
    }
}
