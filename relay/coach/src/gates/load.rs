//! How fast the load rises.

use std::collections::BTreeSet;

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_model::{Kph, Meters};
use spotter_science::calendar::{days_ending, shift};

use super::{Case, Review, minutes};
use crate::goal::Goal;
use crate::outlook::Effort;
use crate::situation::week_of;
use crate::{Limit, Situation};

/// About two easy hours. After a break any training at all has a high ratio, and a week this light must stay open.
const ALWAYS_ALLOWED_LOAD: f64 = 120.0;
/// A week under this share of the one before it was a recovery week, and is no base to measure a rise from.
const RECOVERY_SHARE: f64 = 0.85;
/// A race may be this many times the longest session of these days before it, without a word.
const MOST_RACE_OVER_LONGEST: u32 = 3;
const PREPARATION_DAYS: i32 = 35;

pub fn check(case: &Case, review: &mut Review) {
    let now = case.now;
    let sports: BTreeSet<ActivityType> = case.after.planned().map(|effort| effort.sport).collect();
    let is_touched = |sport: &ActivityType| {
        case.change.dates(now.plan).is_empty() || case.change.put.values().any(|it| it.sport.activity() == Some(*sport))
    };
    let touched = sports.iter().copied().filter(is_touched).map(Some);
    let ratios = [None].into_iter().chain(touched).map(|sport| now.ratio_prescription(sport));
    let mut said = BTreeSet::new();
    for prescription in ratios {
        for reason in prescription.reasons.into_iter().filter(|reason| said.insert(reason.clone())) {
            review.warn(
                "load_ratio",
                format!("{reason}, so the prescription is {} times the usual load", prescription.scale),
            );
        }
    }
    for monday in &case.weeks {
        weekly_rise(case, *monday, review);
        sports.iter().for_each(|sport| long_rise(case, *monday, *sport, review));
    }
    ceiling(case, review);
}

/// The most load that passes without a word, after weeks of these loads, the latest first, and the `efforts` of the
/// three weeks before `monday`.
pub fn most_week_load(now: &Situation, before: [f64; 4], monday: Date, efforts: &[Effort]) -> f64 {
    let base = rise_base(before[0], before[1]).max(base_after_race(monday, efforts));
    let ceiling = (now.limit(Limit::LoadRatioMax) * before.iter().sum::<f64>() / 4.0).max(ALWAYS_ALLOWED_LOAD);
    let risen = (base > 0.0).then(|| base * (1.0 + now.limit(Limit::WeeklyRisePct) / 100.0));
    let has_ratio = now.training.loads(None).ratio(now.today()).is_some();
    risen.into_iter().chain(has_ratio.then_some(ceiling)).fold(f64::INFINITY, f64::min)
}

fn rise_base(last: f64, earlier: f64) -> f64 {
    if last < RECOVERY_SHARE * earlier { earlier } else { last }
}

/// A race can make two weeks in a row light. Then most of the training of the third week back is a base too.
fn base_after_race(monday: Date, efforts: &[Effort]) -> f64 {
    let (lately, third) = (days_ending(shift(monday, -1), 21), week_of(shift(monday, -21)));
    let has_raced = efforts.iter().any(|effort| effort.is_race && lately.contains(&effort.date));
    let training = efforts.iter().filter(|effort| has_raced && !effort.is_race && third.contains(&effort.date));
    RECOVERY_SHARE * training.fold(0.0, |sum, effort| sum + effort.load)
}

fn weekly_rise(case: &Case, monday: Date, review: &mut Review) {
    let after_race = base_after_race(monday, case.after.within(&days_ending(monday, 22)));
    let [load, last, earlier] = [0, -7, -14].map(|days| case.after.load(&week_of(shift(monday, days))));
    // A race is not a step up in training.
    let races = case.after.within(&week_of(monday)).iter().filter(|effort| effort.is_race);
    let (load, base) = (races.fold(load, |load, race| load - race.load), rise_base(last, earlier).max(after_race));
    let rise = 100.0 * (load / base - 1.0);
    if base > 0.0 && rise.round() > case.now.limit(Limit::WeeklyRisePct) {
        review
            .warn("weekly_rise", format!("the week of {monday} has a load of {load:.0}, up {rise:.0} % on {base:.0}"));
    } else if base == 0.0 && load > 0.0 && case.weeks.first() == Some(&monday) {
        review.skip("weekly_rise", format!("there is no load in the two weeks before {monday} to compare with"));
    }
}

fn long_rise(case: &Case, monday: Date, sport: ActivityType, review: &mut Review) {
    let Some(long) = case.after.longest(&week_of(monday), sport).filter(|it| it.planned.is_some()) else { return };
    let Some(before) = case.after.longest(&days_ending(shift(monday, -1), 28), sport) else { return };
    let rise = 100.0 * (f64::from(long.seconds) / f64::from(before.seconds.max(1)) - 1.0);
    if before.seconds > 0 && rise.round() > case.now.limit(Limit::LongRisePct) {
        let (long_min, before_min) = (minutes(long.seconds), minutes(before.seconds));
        let message = format!("the {sport} of {long_min} min on {} is up {rise:.0} % on {before_min} min", long.date);
        review.warn("long_rise", message);
    }
}

/// The ratio peaks after any long session, so a week is refused only if its total has jumped by as much too.
fn ceiling(case: &Case, review: &mut Review) {
    let (now, loads) = (case.now, case.now.training.loads(None));
    let (most, history_days) = (now.limit(Limit::LoadRatioMax), now.limit(Limit::RatioHistoryDays));
    if f64::from(loads.history_days(now.today())) < history_days || loads.ratio(now.today()).is_none() {
        let message = format!("the load ratio needs {history_days} days of history and some recent training");
        return review.skip("load_ratio", message);
    }
    let planned = loads.with(case.after.planned().map(|effort| (effort.date, effort.load)));
    for monday in &case.weeks {
        let week = week_of(*monday);
        let (load, usual) = (case.after.load(&week), case.after.load(&days_ending(shift(*monday, -1), 28)) / 4.0);
        let sessions = case.after.within(&week).iter().filter(|effort| effort.planned.is_some());
        let peak = sessions.filter_map(|effort| planned.ratio(effort.date)).reduce(f64::max);
        let for_training = (most * usual).max(ALWAYS_ALLOWED_LOAD);
        // A race is what the weeks before it were for. One day's is excused, which for a triathlon is three legs.
        let races = Vec::from_iter(case.after.within(&week).iter().filter(|it| it.is_race));
        let days = races.chunk_by(|one, next| one.date == next.date).map(|legs| excused_load(case, legs));
        let allowed = for_training + days.fold(0.0, f64::max);
        if load > for_training && load <= allowed {
            races.iter().for_each(|race| warn_if_unprepared(case, race, review));
        }
        if let Some(peak) = peak.filter(|peak| *peak > most && load > allowed && load > case.before.load(&week)) {
            let message = format!(
                "the week of {monday} would have a load of {load:.0} against a usual {usual:.0}, and take the load \
                 ratio to {peak:.2}, over {most}. Keep the week under {allowed:.0}; only an approved propose_clearance \
                 raises {}",
                Limit::LoadRatioMax
            );
            review.refuse("load_ratio_too_high", message);
        }
    }
}

/// As much of one day's racing as a saved race, or the program's, could take.
fn excused_load(case: &Case, legs: &[&Effort]) -> f64 {
    let of_program = case.plan.program.as_ref().and_then(|program| program.setup.as_ref()?.race.as_ref());
    let goals = case.now.goals.races().into_iter().map(|race| race.goal).chain(of_program);
    let excused = |goal: &Goal| -> f64 {
        let share = |(sport, distance): (ActivityType, Option<Meters>)| {
            let leg = legs.iter().find(|leg| leg.sport == sport && Some(leg.date) == goal.date)?;
            let longest_s = distance.map_or(f64::INFINITY, |distance| distance.0 / slowest_racing(sport).mps());
            Some(leg.load * (longest_s / f64::from(leg.seconds.max(1))).min(1.0))
        };
        goal.legs().into_iter().filter_map(share).sum()
    };
    goals.map(excused).fold(0.0, f64::max)
}

/// About the cut-offs of the slowest events.
fn slowest_racing(sport: ActivityType) -> Kph {
    Kph(match sport {
        ActivityType::Cycle => 12.0,
        ActivityType::Swim => 1.5,
        _ => 4.0,
    })
}

fn warn_if_unprepared(case: &Case, race: &Effort, review: &mut Review) {
    let before = days_ending(shift(race.date, -1), PREPARATION_DAYS);
    let longest_s = case.after.longest(&before, race.sport).map_or(0, |effort| effort.seconds);
    if race.planned.is_some() && race.seconds > MOST_RACE_OVER_LONGEST * longest_s {
        let message = format!(
            "the week stays under the load ratio's limit only because its race is not counted, and that {} of {} min \
             on {} follows nothing longer than {} min in {PREPARATION_DAYS} days",
            race.sport,
            minutes(race.seconds),
            race.date,
            minutes(longest_s)
        );
        review.ground("over_capacity", message);
    }
}
