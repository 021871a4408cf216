//! Which planned sessions the gates let on to a calendar.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use spotter_science::calendar::monday_of;

use crate::finding::Finding;
use crate::gates::Review;
use crate::session::{Session, SessionId};
use crate::{PlanChange, Restrictions, Situation};

/// Sessions of the plan that are to go on one calendar, each with the form of it that the calendar has now.
pub type Outgoing<'a> = BTreeMap<&'a SessionId, Option<&'a Session>>;

impl Situation<'_> {
    /// The sessions that a gate refuses, and why. The load of a week is judged against what the calendar has of it, so
    /// an eased session always passes.
    pub fn held_back(&self, outgoing: &Outgoing) -> BTreeMap<SessionId, Finding> {
        let refusal = |review: Review| review.refusals.into_iter().next();
        let alone = outgoing.keys().filter_map(|id| Some(((*id).clone(), refusal(self.review_delivery([*id]))?)));
        let mut held: BTreeMap<SessionId, Finding> = alone.collect();
        let open = outgoing.iter().filter(|(id, _)| !held.contains_key(**id));
        let open: Vec<_> = open.filter_map(|(id, had)| Some((*id, self.plan.session(id)?, *had))).collect();
        for monday in BTreeSet::from_iter(open.iter().map(|(_, session, _)| monday_of(session.date))) {
            let week = || open.iter().filter(|(_, session, _)| monday_of(session.date) == monday);
            let mut plan = self.plan.clone();
            for (id, _, had) in week() {
                plan.sessions.remove(*id);
                plan.sessions.extend(had.map(|had| ((*id).clone(), Arc::new(had.clone()))));
            }
            let restrictions = Restrictions { injuries: self.restrictions.injuries.clone(), ..self.restrictions };
            let earlier_reports = self.earlier_reports.clone();
            let calendar = Situation { plan: &plan, restrictions, earlier_reports, ..*self };
            let Some(finding) = refusal(calendar.review(&self.putting(week().map(|(id, ..)| *id)))) else { continue };
            let adds_load = |session: &Session, had: Option<&Session>| {
                let had = had.filter(|had| monday_of(had.date) == monday && had.date >= self.today());
                had.is_none_or(|had| self.estimate(session).load > self.estimate(had).load)
            };
            let heavier = week().filter(|(_, session, had)| adds_load(session, *had));
            held.extend(heavier.map(|(id, ..)| ((*id).clone(), finding.clone())));
        }
        held
    }

    /// What the gates say of these sessions today.
    pub fn review_delivery<'s>(&self, ids: impl IntoIterator<Item = &'s SessionId>) -> Review {
        self.review(&self.putting(ids))
    }

    fn putting<'s>(&self, ids: impl IntoIterator<Item = &'s SessionId>) -> PlanChange {
        let put = ids.into_iter().filter_map(|id| Some((id.clone(), self.plan.session(id)?.clone())));
        PlanChange { put: put.collect(), ..PlanChange::default() }
    }
}

#[cfg(test)]
mod tests {
    use spotter_model::activity::ActivityType;

    use super::*;
    use crate::RedFlag;
    use crate::report::Raised;
    use crate::session::PlanSport::{Cycle, Run};
    use crate::testing::{Athlete, session};

    /// For each session, the code that holds it back.
    fn codes<const N: usize>(athlete: &Athlete, outgoing: [(&SessionId, Option<&Session>); N]) -> [String; N] {
        let held = athlete.seen(|now| now.held_back(&outgoing.into()));
        outgoing.map(|(id, _)| held.get(id).map(|finding| finding.code.clone()).unwrap_or_default())
    }

    #[test]
    fn an_injury_holds_back_its_sport_and_no_other() {
        let mut athlete = Athlete::runner();
        let (run, ride) = (athlete.plans(session(1, Run, 40)), athlete.plans(session(2, Cycle, 40)));
        assert_eq!(codes(&athlete, [(&run, None), (&ride, None)]), ["", ""]);
        athlete.hurt("left shin", &[ActivityType::Run]);
        assert_eq!(codes(&athlete, [(&run, None), (&ride, None)]), ["restricted_sport", ""]);
    }

    #[test]
    fn a_red_flag_holds_back_today_and_more_load_this_week_but_not_an_eased_session() {
        let mut athlete = Athlete::runner();
        let [today, new, eased, later] = [0, 1, 2, 7].map(|from_today| athlete.plans(session(from_today, Run, 40)));
        athlete.report.red_flags.insert(Raised { flag: RedFlag::Illness, injury_id: None });
        let outgoing = [(&today, None), (&new, None), (&eased, Some(&session(2, Run, 50))), (&later, None)];
        assert_eq!(codes(&athlete, outgoing), ["red_flag", "red_flag", "", ""]);
    }

    #[test]
    fn a_week_that_has_come_to_be_too_heavy_is_held_back() {
        let mut athlete = Athlete::runner();
        let [first, second] = [1, 3].map(|from_today| athlete.plans(session(from_today, Run, 60)));
        assert_eq!(codes(&athlete, [(&first, None), (&second, None)]), ["", ""]);
        athlete.did(-1, ActivityType::Run, 400);
        let outgoing = [(&first, None), (&second, Some(&session(3, Run, 70)))];
        assert_eq!(codes(&athlete, outgoing), ["load_ratio_too_high", ""]);
    }
}
