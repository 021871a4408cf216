//! What a change of plan must pass, when it is proposed and again when it is approved. There is no override.

mod baselines;
mod grounding;
mod health;
mod load;
mod race;
mod rhythm;

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use spotter_model::text::excerpt;
use spotter_science::calendar::{monday_of, shift};

pub(crate) use self::load::most_week_load;
pub use crate::finding::Finding;
use crate::outlook::Outlook;
use crate::session::{Session, SessionId};
use crate::{Plan, PlanChange, Situation};

/// How far before a change the weeks are looked at, to see what the athlete is used to.
const LOOK_BACK_DAYS: i32 = 35;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Review {
    /// Any of these refuses the change.
    pub refusals: Vec<Finding>,
    pub warnings: Vec<Finding>,
    /// Where it strays from what the athlete has really done.
    pub grounding: Vec<Finding>,
    /// The checks that could not run, and why.
    pub unchecked: Vec<Finding>,
}

/// A change under review.
struct Case<'a> {
    now: &'a Situation<'a>,
    change: &'a PlanChange,
    plan: &'a Plan,
    before: Outlook<'a>,
    after: Outlook<'a>,
    /// The Mondays of the weeks that it touches, from this week on.
    weeks: BTreeSet<Date>,
}

impl Situation<'_> {
    pub fn review(&self, change: &PlanChange) -> Review {
        let mut review = self.examine(change, change.dates(self.plan), &[complete, health::check, baselines::check]);
        // Taking training away always passes, and draws no advice to do more.
        if change.put.values().all(Session::is_rest) && change.program.is_none() {
            review.grounding.clear();
        }
        review
    }

    /// What is wrong with the plan as it stands, in the weeks of these days. All of it comes as warnings.
    pub fn review_standing(&self, dates: BTreeSet<Date>) -> Review {
        Review { refusals: vec![], ..self.examine(&PlanChange::default(), dates, &[health::check]) }
    }

    fn examine(&self, change: &PlanChange, dates: BTreeSet<Date>, first: &[fn(&Case, &mut Review)]) -> Review {
        let this_monday = monday_of(self.today());
        let weeks: BTreeSet<Date> = dates.into_iter().map(monday_of).filter(|monday| *monday >= this_monday).collect();
        let days = shift(this_monday, -LOOK_BACK_DAYS)..=shift(*weeks.last().unwrap_or(&this_monday), 13);
        let plan = self.plan.with(change);
        let (before, after) = (self.outlook(self.plan, &days), self.outlook(&plan, &days));
        let (case, mut review) = (Case { now: self, change, plan: &plan, before, after, weeks }, Review::default());
        let rest: [fn(&Case, &mut Review); 4] = [race::check, grounding::check, load::check, rhythm::check];
        first.iter().chain(&rest).for_each(|check| check(&case, &mut review));
        review
    }
}

/// Each session has a purpose and a length, and something of it lies ahead.
fn complete(case: &Case, review: &mut Review) {
    let (today, sessions) = (case.now.today(), case.proposed());
    for (id, session) in sessions.iter().filter(|(_, it)| !it.is_rest() && !it.purpose.contains(char::is_alphanumeric))
    {
        review.refuse("no_purpose", format!("{} needs a purpose: what it is meant to bring about", named(id, session)));
    }
    // Without a length it would weigh nothing in the checks on load.
    for (id, session) in sessions.iter().filter(|(_, it)| !it.is_rest() && case.now.estimate(it).seconds == 0) {
        review.refuse("no_length", format!("{} needs a workout, sets or durationSec", named(id, session)));
    }
    let past = sessions.iter().filter(|(_, session)| session.date < today).count();
    let program_is_over = case.change.program.as_ref().is_some_and(|program| *program.days().end() < today);
    if past > 0 && past == sessions.len() || program_is_over {
        let message = format!("all of it is before today, {today}; plan from today on, and log_activity what was done");
        review.refuse("in_the_past", message);
    } else if past > 0 {
        review.warn("partly_past", format!("{past} sessions are before today, and are missed unless they were done"));
    }
}

impl Case<'_> {
    /// By date.
    fn proposed(&self) -> Vec<(&SessionId, &Session)> {
        let mut sessions: Vec<_> = self.change.put.iter().collect();
        sessions.sort_by_key(|(_, session)| session.date);
        sessions
    }
}

impl Review {
    fn refuse(&mut self, code: &str, message: String) {
        self.refusals.push(Finding { code: code.into(), message });
    }

    fn warn(&mut self, code: &str, message: String) {
        self.warnings.push(Finding { code: code.into(), message });
    }

    fn ground(&mut self, code: &str, message: String) {
        self.grounding.push(Finding { code: code.into(), message });
    }

    fn skip(&mut self, code: &str, message: String) {
        self.unchecked.push(Finding { code: code.into(), message });
    }
}

fn named(id: &SessionId, session: &Session) -> String {
    format!("{} {:?} ({id})", session.date, excerpt(&session.name))
}

fn minutes(seconds: u32) -> u32 {
    (seconds + 30) / 60
}

#[cfg(test)]
mod tests;
