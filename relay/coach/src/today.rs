//! What to do about a day's sessions, and the day's place in the week's grid.

use jiff::civil::Date;
use spotter_model::words;

use crate::matching::{Evidence, Matched, Matching, Standing};
use crate::readiness::{Level, Readiness};
use crate::session::Kind;
use crate::{Limit, Situation};

words! {
    /// For a day of several sessions, the first of these that any has.
    pub enum Advice {
        Barred = "barred",
        Ease = "ease",
        AsPlanned = "as_planned",
        /// It was stopped before half of it was done. Starting it again adds to it.
        Unfinished = "unfinished",
        /// An activity may be the session, which the athlete has to say.
        Confirm = "confirm",
        Done = "done",
        Rest = "rest",
        NothingPlanned = "nothing_planned",
    }
}

words! {
    pub enum DayState {
        Trained = "trained",
        Missed = "missed",
        Planned = "planned",
        Rest = "rest",
        /// Still to come, in a week that has no plan.
        Open = "open",
    }
}

impl Situation<'_> {
    /// For one of today's sessions.
    pub fn advice(&self, matched: &Matched, readiness: &Readiness) -> Advice {
        match matched.standing {
            Standing::Rest => Advice::Rest,
            Standing::Done(..) if self.share_left(matched).is_some() && self.may_go_on(matched, readiness) => {
                Advice::Unfinished
            }
            Standing::Done(..) => Advice::Done,
            Standing::Probable(_) => Advice::Confirm,
            _ if self.bar(matched.session).is_some() => Advice::Barred,
            _ if readiness.level == Level::Rest => Advice::Ease,
            _ if matched.session.kind == Some(Kind::Race) || self.is_eased(matched.session, readiness.level) => {
                Advice::AsPlanned
            }
            _ if readiness.scale < 1.0 || self.too_soon(matched.session).is_some() => Advice::Ease,
            _ => Advice::AsPlanned,
        }
    }

    /// Of a session that a machine ran today, and that ended too early to have served its purpose.
    pub fn share_left(&self, matched: &Matched) -> Option<f64> {
        let is_todays =
            matches!(matched.standing, Standing::Done(entry, Evidence::Machine) if entry.date == self.today());
        let planned_s = self.estimate(matched.session).seconds.max(1);
        let done = f64::from(matched.done_s().unwrap_or_default()) / f64::from(planned_s);
        // A test ends when the athlete can do no more.
        let is_open_ended = matched.session.kind >= Some(Kind::Test);
        (is_todays && !is_open_ended && done < self.limit(Limit::MatchMinRatio)).then_some(1.0 - done)
    }

    fn may_go_on(&self, matched: &Matched, readiness: &Readiness) -> bool {
        readiness.level != Level::Rest && self.bar(matched.session).is_none()
    }

    /// `week` is this week's matching.
    pub fn advice_for_today(&self, week: &Matching, readiness: &Readiness) -> Advice {
        let sessions = week.sessions.iter().filter(|it| it.session.date == self.today());
        let gravest = sessions.map(|it| self.advice(it, readiness)).min();
        gravest.unwrap_or(if week.sessions.is_empty() { Advice::NothingPlanned } else { Advice::Rest })
    }

    /// `week` is the matching of that day's week.
    pub fn day_state(&self, week: &Matching, date: Date) -> DayState {
        let any = |is: fn(Standing) -> bool| week.sessions.iter().any(|it| it.session.date == date && is(it.standing));
        if any(|standing| matches!(standing, Standing::Pending | Standing::Upcoming)) {
            DayState::Planned
        } else if !self.training.entries(&(date..=date)).is_empty() {
            DayState::Trained
        } else if any(|standing| standing == Standing::Missed) {
            DayState::Missed
        } else if date >= self.today() && week.sessions.is_empty() {
            DayState::Open
        } else {
            DayState::Rest
        }
    }
}

#[cfg(test)]
mod tests {
    use spotter_model::activity::ActivityType;
    use spotter_science::calendar::each_day;

    use super::*;
    use crate::session::PlanSport;
    use crate::testing::{Athlete, session};

    #[test]
    fn a_bar_comes_before_easing_and_neither_touches_what_is_done() {
        let advice =
            |it: &Athlete| it.seen(|now| now.advice_for_today(&now.matching(&now.this_week()), &now.readiness()));
        let mut athlete = Athlete::default();
        assert_eq!(advice(&athlete), Advice::NothingPlanned);
        athlete.plans(session(1, PlanSport::Run, 40));
        assert_eq!(advice(&athlete), Advice::Rest);
        let id = athlete.plans(session(0, PlanSport::Run, 40));
        assert_eq!(advice(&athlete), Advice::AsPlanned);
        athlete.night(0).sleep_s = Some(5 * 3600);
        assert_eq!(advice(&athlete), Advice::Ease);
        let eased = athlete.seen(|now| now.suggest(Default::default()).session);
        athlete.plan.sessions.insert(id, eased.into());
        assert_eq!(advice(&athlete), Advice::AsPlanned);
        athlete.hurt("shin", &[ActivityType::Run]);
        assert_eq!(advice(&athlete), Advice::Barred);
        athlete.did(0, ActivityType::Run, 40);
        assert_eq!(advice(&athlete), Advice::Confirm);
        athlete.entries[0].self_reported = true;
        assert_eq!(advice(&athlete), Advice::Done);
    }

    #[test]
    fn a_session_planned_before_a_break_is_eased_after_it() {
        let after = |days_away: i32, minutes| {
            let mut athlete = Athlete::default();
            athlete.did(-days_away, ActivityType::Run, 100);
            athlete.plans(session(0, PlanSport::Run, minutes));
            athlete.seen(|now| {
                let advice = now.advice_for_today(&now.matching(&now.this_week()), &now.readiness());
                (advice, now.estimate(&now.suggest(Default::default()).session).seconds / 60)
            })
        };
        assert_eq!([after(7, 110), after(15, 40)], [(Advice::AsPlanned, 110), (Advice::AsPlanned, 40)]);
        assert_eq!(after(15, 110), (Advice::Ease, 80));
    }

    #[test]
    fn an_empty_day_ahead_is_rest_only_in_a_week_that_has_a_plan() {
        use DayState::{Missed, Open, Planned, Rest, Trained};
        let grid = |athlete: &Athlete| -> Vec<DayState> {
            let state = |now: &Situation, date| now.day_state(&now.matching(&now.this_week()), date);
            athlete.seen(|now| each_day(&now.this_week()).map(|date| state(now, date)).collect())
        };
        let mut athlete = Athlete::default();
        athlete.did(-2, ActivityType::Cycle, 40);
        assert_eq!(grid(&athlete), [Trained, Rest, Open, Open, Open, Open, Open]);
        [-1, 0, 2].into_iter().for_each(|from_today| drop(athlete.plans(session(from_today, PlanSport::Run, 40))));
        assert_eq!(grid(&athlete), [Trained, Missed, Planned, Rest, Planned, Rest, Rest]);
    }
}
