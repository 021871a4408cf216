//! How much training the coming days should hold, by how recent load compares with what the athlete is used to.

use spotter_model::activity::ActivityType;
use spotter_model::text::excerpt;
use spotter_science::calendar::{days_between, days_ending, monday_of, shift};

use crate::races::FitnessGap;
use crate::{Limit, Situation};

/// Of the weeks before a race, those in which fitness grows: the others are recovery, taper and lag.
const LOADING_SHARE: f64 = 0.5;
/// What a beginner's first weeks amount to.
const FIRST_FITNESS: f64 = 10.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Prescription {
    /// `None` without enough history, which is not the same as a ratio in the band.
    pub ratio: Option<f64>,
    /// Of the athlete's usual load.
    pub scale: f64,
    /// A sentence for each ratio that is outside the band, and for fitness that falls short of the race.
    pub reasons: Vec<String>,
    /// The mean of the four weeks before this one, times `scale`.
    pub week_load: Option<f64>,
}

impl Situation<'_> {
    /// The overall ratio decides first, and then the sport's own. Fitness for the race is a reason, and never scales.
    pub fn prescription(&self, sport: Option<ActivityType>) -> Prescription {
        let mut prescription = self.ratio_prescription(sport);
        prescription.reasons.extend(self.race_fitness_reasons(sport));
        prescription
    }

    /// A sentence for each sport in which the goal race asks for more than a safe rise leads to.
    pub fn race_fitness_reasons(&self, sport: Option<ActivityType>) -> Vec<String> {
        let Some(race) = self.goal_race() else { return vec![] };
        let weeks = days_between(self.today(), race.date) / 7;
        let growth = (1.0 + self.limit(Limit::WeeklyRisePct) / 100.0).powf(LOADING_SHARE * f64::from(weeks));
        let gaps = self.fitness_for(race).into_iter().filter(|gap| sport.is_none_or(|sport| sport == gap.sport));
        let short = gaps.filter(|gap| gap.has.unwrap_or_default().max(FIRST_FITNESS) * growth < gap.needs);
        let reason = |gap: FitnessGap| {
            let has = gap.has.map_or("unknown, with nothing on record".into(), |has| format!("{has:.0}"));
            format!(
                "{} fitness (CTL) is {has}, and the race {:?} on {} by convention asks for about {:.0}, which a safe \
                 rise does not reach in {weeks} weeks",
                gap.sport,
                excerpt(&race.goal.name),
                race.date,
                gap.needs
            )
        };
        short.map(reason).collect()
    }

    pub(crate) fn ratio_prescription(&self, sport: Option<ActivityType>) -> Prescription {
        // Today is not over, so it can raise a ratio and never lower one.
        let ratio_of = |sport| {
            let days = [shift(self.today(), -1), self.today()];
            days.into_iter().filter_map(|day| self.training.loads(sport).ratio(day)).reduce(f64::max)
        };
        let layoff = self.layoff(None).or_else(|| self.layoff(sport));
        let (low, high) = (self.limit(Limit::LoadRatioLow), self.limit(Limit::LoadRatioHigh));
        let outside = |sport: Option<ActivityType>| {
            let (ratio, name) = (ratio_of(sport)?, sport.map_or("overall", ActivityType::as_str));
            let (side, edge, scale) = match ratio {
                ratio if ratio > high => ("above", high, self.limit(Limit::HighRatioScale)),
                // A low ratio after a break is no call for more.
                ratio if ratio < low && layoff.is_none() => ("under", low, self.limit(Limit::LowRatioScale)),
                _ => return None,
            };
            Some((scale, format!("the {name} load ratio is {ratio:.2}, {side} {edge}")))
        };
        let found: Vec<(f64, String)> =
            [outside(None), sport.filter(|it| self.has_own_ratio(*it)).and_then(|_| outside(sport))]
                .into_iter()
                .flatten()
                .collect();
        // A sport that has spiked is not made to grow because the others have dropped.
        let scale = found.iter().map(|(scale, _)| *scale).reduce(f64::min).unwrap_or(1.0);
        let usual = self.training.totals(&days_ending(shift(monday_of(self.today()), -1), 28), sport).load / 4.0;
        Prescription {
            ratio: ratio_of(sport),
            scale,
            reasons: found.into_iter().map(|(_, reason)| reason).collect(),
            week_load: (usual > 0.0).then_some(usual * scale),
        }
    }

    /// The ratio of a sport that is done once or twice a week only tells how long ago that was.
    fn has_own_ratio(&self, sport: ActivityType) -> bool {
        let days_in = |days| self.training.totals(&days_ending(self.today(), days), Some(sport)).training_days;
        (days_in(28) >= 10 || days_in(7) >= 4) && self.restrictions.injury(sport).is_none()
    }
}
