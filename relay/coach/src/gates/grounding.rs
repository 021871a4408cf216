//! The plan against the athlete's real capacity.

use std::collections::BTreeSet;

use spotter_model::activity::ActivityType;
use spotter_science::calendar::shift;

use super::{Case, Review, minutes};
use crate::Limit;
use crate::plan::Program;
use crate::situation::week_of;

/// Further ahead, the weeks between will have changed what the athlete can do.
const GROUNDED_DAYS: i32 = 14;

pub fn check(case: &Case, review: &mut Review) {
    let now = case.now;
    let is_new = |program: &&Program| {
        let claims = |it: &Program| (it.sport, it.start, it.claimed_capacity_s, it.first_long_s);
        now.plan.program.as_ref().is_none_or(|old| claims(old) != claims(program))
    };
    if let Some(program) = case.change.program.as_ref().filter(is_new) {
        starting_point(case, program, review);
    }
    let Some(first) = case.weeks.first() else { return };
    let days = *first..=*week_of(shift(now.today().max(*first), GROUNDED_DAYS - 7)).end();
    let planned = case.after.within(&days).iter().filter(|effort| effort.planned.is_some() && !effort.is_race);
    let is_touched = |id| case.change.put.is_empty() || case.change.put.contains_key(id);
    let sports: BTreeSet<ActivityType> =
        planned.filter(|it| it.planned.is_some_and(is_touched)).map(|it| it.sport).collect();
    let is_meant_to_be_short = |sport| {
        let is_of_race = now.capacity(sport).is_some_and(|capacity| capacity.entry.is_race);
        is_of_race || now.recovery().is_some() || now.layoff(Some(sport)).is_some()
    };
    for sport in sports {
        let Some(longest) = case.after.longest(&days, sport) else { continue };
        let what = format!("the longest {sport} ({} min on {})", minutes(longest.seconds), longest.date);
        let Some(capacity) = now.capacity(sport) else {
            if f64::from(longest.seconds) >= 60.0 * now.limit(Limit::NewSportMinutes) {
                let days = now.limit(Limit::CapacityFallbackDays);
                review.ground("new_sport", format!("{what} is in a sport with nothing on record in {days} days"));
            }
            continue;
        };
        let share = 100.0 * f64::from(longest.seconds) / f64::from(capacity.seconds);
        let against =
            format!("{what} is {share:.0} % of the {} min done on {}", minutes(capacity.seconds), capacity.entry.date);
        if share > now.limit(Limit::LongestMaxPct) {
            review.ground("over_capacity", against);
        } else if share < now.limit(Limit::LongestMinPct) && !is_meant_to_be_short(sport) {
            review.ground("under_capacity", against);
        }
    }
}

fn starting_point(case: &Case, program: &Program, review: &mut Review) {
    let (now, sport) = (case.now, program.sport);
    let Some(capacity) = now.capacity(sport) else {
        let days = now.limit(Limit::CapacityFallbackDays);
        let beginner_s = 60.0 * now.limit(Limit::NewSportMinutes) * (1.0 + now.limit(Limit::CapacityClaimPct) / 100.0);
        match program.claimed_capacity_s.filter(|claimed| f64::from(*claimed) > beginner_s) {
            Some(claimed) => review.refuse(
                "capacity_claim",
                format!(
                    "the program claims a capacity of {} min, and no {sport} is on record in {days} days. Import or \
                     log_activity recent sessions, or leave the claim out to start as a beginner",
                    minutes(claimed)
                ),
            ),
            None => review.skip("capacity_claim", format!("no {sport} is on record in {days} days to start from")),
        }
        return;
    };
    let record =
        format!("the longest {sport} on record is {} min, on {}", minutes(capacity.seconds), capacity.entry.date);
    let share = |seconds: u32| 100.0 * f64::from(seconds) / f64::from(capacity.seconds);
    let allowed = now.limit(Limit::CapacityClaimPct);
    if let Some(claimed) = program.claimed_capacity_s.filter(|claimed| (share(*claimed) - 100.0).abs() > allowed) {
        let message = format!(
            "the program claims a capacity of {} min, and {record}. Stay within {allowed} % of that, or leave the claim out",
            minutes(claimed)
        );
        review.refuse("capacity_claim", message);
    }
    let least = now.limit(Limit::FirstLongMinPct);
    if let Some(first) =
        program.first_long_s.filter(|first| share(*first) < least && program.easy_start_reason.is_none())
    {
        let message = format!(
            "the first long session is {} min, under {least} % of capacity: {record}. Start nearer to that, or give \
             easyStartReason",
            minutes(first)
        );
        review.refuse("starts_too_low", message);
    }
}
