//! The coaching score: the project's own rough summary, which no study has validated. Nothing is decided by it.

use spotter_model::words;
use spotter_science::calendar::{days_between, days_ending, shift};
use spotter_science::numbers::{interpolate, mean};

use crate::plan::Phase;
use crate::readiness::Level;
use crate::{Limit, Situation};

const DAYS: i32 = 28;
/// Points for the change of fitness in percent, and of VDOT.
const FITNESS_CHANGE: [(f64, f64); 3] = [(-20.0, 0.0), (0.0, 50.0), (10.0, 100.0)];
const VDOT_CHANGE: [(f64, f64); 2] = [(-1.0, 0.0), (1.0, 100.0)];
/// For the fitness that has to be gained in each week that is left.
const WEEKLY_GAIN: [(f64, f64); 2] = [(1.0, 100.0), (7.0, 0.0)];
/// For the week's HRV in standard deviations, and its resting rate in bpm, from their baselines.
const HRV_Z: [(f64, f64); 3] = [(-1.5, 0.0), (0.0, 75.0), (0.5, 100.0)];
const RESTING_DRIFT: [(f64, f64); 3] = [(-2.0, 100.0), (0.0, 75.0), (6.0, 0.0)];
/// Taken off health.
const RESTRICTING_INJURY: f64 = 40.0;
const OTHER_INJURY: f64 = 15.0;
const HIGH_RATIO: f64 = 20.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// From 0 to 100: the weighted mean of the parts that can be told.
    pub total: Option<f64>,
    pub parts: [Part; 4],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub aspect: Aspect,
    pub weight: f64,
    pub points: Option<f64>,
    /// What the points rest on, or why there are none.
    pub basis: String,
}

words! {
    pub enum Aspect {
        Progress = "progress",
        Health = "health",
        Achievability = "achievability",
        Adaptation = "adaptation",
    }
}

/// Points, and what they rest on.
type Told = (Option<f64>, String);

impl Situation<'_> {
    /// `None` with no training in four weeks.
    pub fn score(&self) -> Option<Score> {
        self.training.entries(&days_ending(self.today(), DAYS)).first()?;
        let parts = [
            (Aspect::Progress, Limit::ProgressWeight, self.progress_points()),
            (Aspect::Health, Limit::HealthWeight, self.health_points()),
            (Aspect::Achievability, Limit::AchievabilityWeight, self.achievability_points()),
            (Aspect::Adaptation, Limit::AdaptationWeight, self.adaptation_points()),
        ];
        let parts =
            parts.map(|(aspect, weight, (points, basis))| Part { aspect, weight: self.limit(weight), points, basis });
        let told = parts.iter().filter_map(|part| Some((part.points? * part.weight, part.weight)));
        let total = told.reduce(|sum, part| (sum.0 + part.0, sum.1 + part.1)).map(|(sum, weight)| sum / weight);
        Some(Score { total, parts })
    }

    /// Finishing the plan is no evidence of progress, so it is not counted.
    fn progress_points(&self) -> Told {
        let (today, loads) = (self.today(), self.training.loads(None));
        let week = self.plan.program.as_ref().and_then(|program| program.week_of(today));
        let tapers = week.is_some_and(|(_, week)| week.phase == Phase::Taper);
        // Today is not over, and would count as rest.
        let yesterday = shift(today, -1);
        let fitness = loads.ctl_change(yesterday, DAYS).zip(loads.fitness(yesterday)).and_then(|(change, now)| {
            let pct = Some(now.ctl - change).filter(|before| *before >= 1.0).map(|before| 100.0 * change / before)?;
            Some((interpolate(FITNESS_CHANGE, pct)?, format!("fitness {pct:+.0} % in {DAYS} days")))
        });
        let has_run = self.training.ability(today).is_some_and(|ability| ability.age_days < DAYS);
        let vdot = self.training.ability_change(today, DAYS, |ability| Some(ability.vdot().0)).filter(|_| has_run);
        let vdot = vdot.and_then(|by| Some((interpolate(VDOT_CHANGE, by)?, format!("VDOT {by:+.1} in {DAYS} days"))));
        let lacking = if tapers { "fitness is meant to fall in a taper" } else { "it takes over 56 days of training" };
        averaged([fitness.filter(|_| !tapers), vdot], lacking)
    }

    fn health_points(&self) -> Told {
        let (readiness, ratio) = (self.readiness(), self.training.loads(None).ratio(self.today()));
        let known = Some(readiness).filter(|it| it.level != Level::Unknown);
        let mut costs = Vec::from_iter(known.map(|it| (100.0 * (1.0 - it.scale), format!("readiness: {}", it.level))));
        let current = self.restrictions.injuries.values().filter(|injury| injury.is_current(self.today()));
        let (other, restricting): (Vec<&&crate::Injury>, Vec<_>) = current.partition(|it| it.restricted.is_empty());
        for (count, cost, which) in [
            (restricting.len(), RESTRICTING_INJURY, "that restrict a sport"),
            (other.len(), OTHER_INJURY, "that restrict no sport"),
        ] {
            costs.extend((count > 0).then(|| (cost * count as f64, format!("injuries {which}: {count}"))));
        }
        let high = ratio.filter(|ratio| *ratio > self.limit(Limit::LoadRatioHigh));
        costs.extend(high.map(|ratio| (HIGH_RATIO, format!("a load ratio of {ratio:.2}"))));
        if costs.is_empty() {
            return untold("readiness is unknown, and no injury is on record");
        }
        (Some(costs.iter().fold(100.0, |left, (cost, _)| left - cost).max(0.0)), basis(&costs))
    }

    fn achievability_points(&self) -> Told {
        let Some(race) = self.goal_race() else { return untold("no A or B race is ahead") };
        let weeks = (f64::from(days_between(self.today(), race.date)) / 7.0).max(1.0);
        let sports = self.fitness_for(race).into_iter().map(|gap| {
            let (sport, has, needs) = (gap.sport, gap.has?, gap.needs);
            let basis = format!("{sport} fitness {has:.0} against about {needs:.0} for the race on {}", race.date);
            Some((interpolate(WEEKLY_GAIN, (needs - has) / weeks)?, basis))
        });
        match sports.collect::<Option<Vec<_>>>() {
            Some(sports) => averaged(sports.into_iter().map(Some), "there is no figure for this kind of race"),
            None => untold("fitness in a sport of the race is not known"),
        }
    }

    fn adaptation_points(&self) -> Told {
        let day = self.training.inputs.wellness.day(self.today());
        let drift = day.resting_drift().and_then(|drift| {
            let basis = format!("the week's resting heart rate is {:+.1} bpm from its baseline", drift.0);
            Some((interpolate(RESTING_DRIFT, drift.0)?, basis))
        });
        let hrv = day.hrv.and_then(|hrv| hrv.z).and_then(|z| {
            Some((interpolate(HRV_Z, z)?, format!("the week's HRV is {z:+.1} standard deviations from its baseline")))
        });
        averaged([hrv, drift], "it takes HRV or resting heart rate, for this week and as a baseline")
    }
}

fn averaged(signs: impl IntoIterator<Item = Option<(f64, String)>>, lacking: &str) -> Told {
    let signs: Vec<_> = signs.into_iter().flatten().collect();
    mean(signs.iter().map(|(points, _)| *points)).map_or_else(|| untold(lacking), |it| (Some(it), basis(&signs)))
}

fn basis(signs: &[(f64, String)]) -> String {
    signs.iter().map(|(_, basis)| basis.as_str()).collect::<Vec<_>>().join("; ")
}

fn untold(why: &str) -> Told {
    (None, format!("cannot be told: {why}"))
}

#[cfg(test)]
mod tests {
    use spotter_model::Bpm;
    use spotter_model::activity::ActivityType;

    use super::*;
    use crate::goal::{Goal, RaceKind};
    use crate::testing::{Athlete, day};

    fn points(athlete: &Athlete) -> [Option<f64>; 4] {
        athlete.seen(|now| now.score()).unwrap().parts.map(|part| part.points.map(f64::round))
    }

    #[test]
    fn there_is_no_score_without_recent_training_and_no_total_without_a_part() {
        let mut athlete = Athlete::default();
        athlete.did(-28, ActivityType::Run, 30);
        assert_eq!(athlete.seen(|now| now.score()), None);
        athlete.entries[0].date = day(-27);
        let score = athlete.seen(|now| now.score()).unwrap();
        assert_eq!(score.total, None);
        assert!(score.parts.iter().all(|part| part.points.is_none() && part.basis.starts_with("cannot be told: ")));
    }

    #[test]
    fn the_total_weighs_only_the_parts_that_can_be_told() {
        let mut athlete = Athlete::runner();
        athlete.hurt("shin", &[ActivityType::Run]);
        athlete.injuries.values_mut().for_each(|injury| injury.first_reported = crate::testing::day(-9));
        athlete.methodology.tighten(Limit::HealthWeight, 60.0).unwrap();
        let Score { total, parts } = athlete.seen(|now| now.score()).unwrap();
        let progress = parts[0].points.unwrap();
        assert!((45.0..55.0).contains(&progress), "level training is no progress: {progress}");
        assert_eq!(points(&athlete)[1..], [Some(60.0), None, None]);
        assert!((total.unwrap() - (0.4 * progress + 0.6 * 60.0)).abs() < 1e-9);
    }

    #[test]
    fn a_short_night_costs_health_and_a_rising_resting_rate_costs_adaptation() {
        let mut athlete = Athlete::runner();
        (-59..=0).for_each(|from_today| athlete.night(from_today).resting_hr = Some(Bpm(50.0)));
        assert_eq!(points(&athlete)[1..], [Some(100.0), None, Some(75.0)]);
        (-6..=0).for_each(|from_today| athlete.night(from_today).resting_hr = Some(Bpm(58.0)));
        athlete.night(0).sleep_s = Some(5 * 3600);
        assert_eq!(points(&athlete)[1..], [Some(70.0), None, Some(0.0)]);
    }

    #[test]
    fn a_marathon_is_more_achievable_with_time_to_train() {
        let in_days = |days| {
            let mut athlete = Athlete::runner();
            athlete.goals.add(Goal { date: Some(day(days)), kind: Some(RaceKind::Marathon), ..Goal::default() });
            points(&athlete)[2]
        };
        assert_eq!([in_days(0), in_days(360)], [Some(0.0), Some(100.0)]);
    }
}
