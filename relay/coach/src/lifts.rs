//! What the athlete lifts. It is worked out from the sets on record whenever it is asked for, so it follows a late
//! import or a retraction by itself.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::civil::Date;
use spotter_model::activity::StrengthSet;
use spotter_model::{ActivityId, Kg, words};
use spotter_science::calendar::{days_between, days_ending};
use spotter_science::strength::one_rep_max;
use spotter_science::training::Entry;

pub use self::change::{LiftChange, Refusal};
use crate::exercises::{self, Exercise, LiftKey, Site};
pub use crate::lift_choices::{Choice, Choices, Verdict};
use crate::session::{Kind, PlanSport};
use crate::{Limit, Situation};

/// An older set says little about the athlete as they are.
pub const RECORD_DAYS: i32 = 365;
/// After a longer break from a lift, it is no time to add weight.
pub const BREAK_DAYS: i32 = 28;
const TREND_DAYS: i32 = 84;
const STEADY_WITHIN: f64 = 0.02;

pub type Lifts<'a> = BTreeMap<LiftKey, Lift<'a>>;

#[derive(Clone, Debug)]
pub struct Lift<'a> {
    /// The library's, or else the athlete's.
    pub name: &'a str,
    pub exercise: Option<&'a Exercise>,
    /// Oldest first.
    pub outings: Vec<Outing<'a>>,
    pub is_preferred: bool,
    pub working: Option<WorkingLoad>,
    pub progression: Option<Progression>,
}

/// One lift in one activity. Its figures are of the sets at the top weight, which leaves the warm-up out.
#[derive(Clone, Debug)]
pub struct Outing<'a> {
    pub date: Date,
    pub activity: &'a ActivityId,
    pub weight: Option<Kg>,
    pub sets: usize,
    /// Of those that were counted, most first.
    pub reps: Vec<u32>,
    /// The longest, of a lift that was not counted.
    pub hold_s: Option<u32>,
    /// Of any of its sets.
    pub one_rep_max: Option<Kg>,
    pub is_athletes_word: bool,
    /// It was planned light, so it does not show what the athlete can do.
    pub is_light: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorkingLoad {
    pub weight: Kg,
    pub reps: Option<u32>,
    pub since: Date,
    pub basis: Basis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progression {
    pub from: Kg,
    pub to: Kg,
    pub earned: Date,
    pub verdict: Verdict,
}

words! {
    pub enum Basis {
        Measured = "measured",
        SelfReported = "self_reported",
        Given = "given",
        Progression = "progression",
    }
}

words! {
    pub enum Trend {
        Rising = "rising",
        Steady = "steady",
        Falling = "falling",
    }
}

impl<'a> Situation<'a> {
    /// Those of the last year, and those that the athlete has made a choice about.
    pub fn lifts(&self) -> Lifts<'a> {
        let mut lifts = Lifts::new();
        let (mut keys, light) = (HashMap::new(), self.light_days());
        for entry in self.training.entries(&days_ending(self.today(), RECORD_DAYS)) {
            let mut by_lift: BTreeMap<LiftKey, (&str, Vec<&StrengthSet>)> = BTreeMap::new();
            for set in self.activities.sets(&entry.id).iter().filter(|set| !is_blank(set)) {
                let Some(name) = set.exercise.as_deref() else { continue };
                let key = keys.entry(name).or_insert_with(|| exercises::key(name));
                by_lift.entry(key.clone()).or_insert((name, vec![])).1.push(set);
            }
            for (key, (name, sets)) in by_lift {
                let is_athletes_word = entry.self_reported || self.activities.sets_are_reported(&entry.id);
                let outing = Outing::new(entry, &sets, is_athletes_word, light.contains(&entry.date));
                lifts.entry(key).or_insert_with(|| Lift::new(name)).outings.push(outing);
            }
        }
        let choices: BTreeMap<LiftKey, &Choice> = self.lift_choices.iter().map(|it| (it.key(), it)).collect();
        for (key, choice) in &choices {
            let lift = lifts.entry(key.clone()).or_insert_with(|| Lift::new(&choice.name));
            lift.exercise = lift.exercise.or(choice.exercise.as_ref());
            lift.name = lift.exercise.map_or(lift.name, |exercise| &exercise.name);
            lift.is_preferred = choice.is_preferred;
        }
        let hurt = self.injured_sites();
        lifts.iter_mut().for_each(|(key, lift)| self.settle_load(lift, choices.get(key).copied(), &hurt));
        lifts
    }

    /// A session that was done on another day than planned is light on that day.
    fn light_days(&self) -> BTreeSet<Date> {
        let recent = self.training.entries(&days_ending(self.today(), RECORD_DAYS));
        let sessions = self.plan.sessions.iter();
        let light = sessions.filter(|(_, it)| it.sport == PlanSport::Strength && it.kind == Some(Kind::Recovery));
        let done_on = |id| {
            let activity = self.activities.current_id(self.answers.confirmed.get(id)?)?;
            Some(recent.iter().rfind(|entry| entry.id == *activity)?.date)
        };
        light.map(|(id, session)| done_on(id).unwrap_or(session.date)).collect()
    }

    fn settle_load(&self, lift: &mut Lift, choice: Option<&Choice>, hurt: &BTreeSet<Site>) {
        let last = lift.last_in_earnest();
        let given = choice
            .and_then(|choice| choice.given.as_ref())
            .filter(|given| given.said.is_later_than(last) && days_between(given.said.on, self.today()) < RECORD_DAYS);
        if let Some(given) = given {
            let (weight, reps) = (given.weight_kg, given.reps);
            lift.working = Some(WorkingLoad { weight, reps, since: given.said.on, basis: Basis::Given });
            return;
        }
        let Some((last, from)) = last.and_then(|last| Some((last, last.weight?))) else { return };
        let basis = if last.is_athletes_word { Basis::SelfReported } else { Basis::Measured };
        let mut working = WorkingLoad { weight: from, reps: last.usual_reps(), since: last.date, basis };

        let (sets, reps) = (self.limit(Limit::ProgressionSets).ceil() as usize, self.limit(Limit::ProgressionReps));
        let is_earned = last.reps.get(..sets).and_then(mean).is_some_and(|mean| mean >= reps);
        let answer = choice.and_then(|choice| choice.answer.as_ref());
        let answer = answer.filter(|answer| answer.from_kg == from && answer.said.is_later_than(Some(last)));
        let is_wise = days_between(last.date, self.today()) <= BREAK_DAYS
            && lift.exercise.is_none_or(|exercise| exercise.loads.is_disjoint(hurt));
        let offer = is_wise.then(|| (Kg(from.0 + self.limit(Limit::ProgressionKg)).rounded(), Verdict::Pending));
        let step = answer.map(|answer| (answer.to_kg, answer.verdict)).or(offer).filter(|_| is_earned);
        if let Some((weight, Verdict::Approved)) = step {
            // More weight starts the climb in reps again.
            let reps = Some((reps * 2.0 / 3.0).ceil() as u32);
            working = WorkingLoad { weight, reps, basis: Basis::Progression, ..working };
        }
        lift.progression = step.map(|(to, verdict)| Progression { from, to, earned: last.date, verdict });
        lift.working = Some(working);
    }
}

impl<'a> Lift<'a> {
    fn new(name: &'a str) -> Self {
        let exercise = exercises::find(name);
        let name = exercise.map_or(name, |exercise| &exercise.name);
        Self { name, exercise, outings: vec![], is_preferred: false, working: None, progression: None }
    }

    /// Whether a plan may give it a weight.
    pub fn has_baseline(&self) -> bool {
        self.working.is_some() || self.outings.iter().any(|outing| outing.weight.is_some())
    }

    pub fn pending(&self) -> Option<Progression> {
        self.progression.filter(|progression| progression.verdict == Verdict::Pending)
    }

    /// The outing with the highest estimated one-rep maximum.
    pub fn best(&self) -> Option<&Outing<'a>> {
        let estimated = self.outings.iter().filter_map(|outing| Some((outing.one_rep_max?, outing)));
        estimated.max_by(|(one, _), (other, _)| one.0.total_cmp(&other.0)).map(|(_, outing)| outing)
    }

    /// The latest that says what the athlete can do. A watch that was not told the weight says nothing of it.
    pub fn last_in_earnest(&self) -> Option<&Outing<'a>> {
        let latest = |is: fn(&Outing) -> bool| self.outings.iter().rfind(|outing| is(outing));
        latest(|it| !it.is_light && (it.weight.is_some() || it.is_athletes_word))
            .or_else(|| latest(|it| it.weight.is_some()))
            .or(self.outings.last())
    }

    /// The latest outing against the first of the twelve weeks before it.
    pub fn trend(&self) -> Option<Trend> {
        let last = self.last_in_earnest()?;
        let is_comparable = |it: &&Outing| !it.is_light && it.weight.is_some() == last.weight.is_some();
        let mut earlier = self.outings.iter().filter(is_comparable);
        let first = earlier.find(|it| (1..=TREND_DAYS).contains(&days_between(it.date, last.date)))?;
        let change = |of: fn(&Outing) -> Option<f64>| Some(of(last)? / of(first)? - 1.0);
        // An estimate weighs load against reps. Without one, load decides, and then reps.
        let changes = match change(|it| Some(one_rep_max(it.weight?, *it.reps.first()?)?.0)) {
            Some(estimated) => vec![estimated],
            None => [change(|it| Some(it.weight?.0)), change(|it| mean(&it.reps).or(it.hold_s.map(f64::from)))]
                .into_iter()
                .flatten()
                .collect(),
        };
        changes.first()?;
        Some(match changes.iter().find(|change| change.abs() > STEADY_WITHIN) {
            Some(change) if *change > 0.0 => Trend::Rising,
            Some(_) => Trend::Falling,
            None => Trend::Steady,
        })
    }
}

impl<'a> Outing<'a> {
    fn new(entry: &'a Entry, sets: &[&StrengthSet], is_athletes_word: bool, is_light: bool) -> Self {
        let weight = sets.iter().filter_map(|set| set.weight_kg).reduce(Kg::max);
        let top = || sets.iter().filter(|set| set.weight_kg == weight);
        let mut reps: Vec<u32> = top().filter_map(|set| set.reps).collect();
        reps.sort_by(|one, other| other.cmp(one));
        Self {
            date: entry.date,
            activity: &entry.id,
            weight,
            sets: top().count(),
            hold_s: top().filter_map(|set| set.duration_sec).max().filter(|_| reps.is_empty()),
            reps,
            one_rep_max: sets.iter().filter_map(|set| one_rep_max(set.weight_kg?, set.reps?)).reduce(Kg::max),
            is_athletes_word,
            is_light,
        }
    }

    pub fn usual_reps(&self) -> Option<u32> {
        mean(&self.reps).map(|reps| reps.round() as u32)
    }
}

fn is_blank(set: &StrengthSet) -> bool {
    set.reps.is_none() && set.duration_sec.is_none() && set.weight_kg.is_none()
}

fn mean(reps: &[u32]) -> Option<f64> {
    (!reps.is_empty()).then(|| reps.iter().copied().map(f64::from).sum::<f64>() / reps.len() as f64)
}

mod change;
#[cfg(test)]
mod tests;
