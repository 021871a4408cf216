//! Takes the athlete's word on a match.

use jiff::civil::Date;
use spotter_science::calendar::days_between;
use spotter_science::training::Entry;

use super::REACH_DAYS;
use crate::Situation;
use crate::match_answers::Answers;
use crate::session::SessionId;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the plan has no such session; use an id from get_plan or get_compliance_report")]
    UnknownSession,
    #[error("it is a rest day, which no activity completes")]
    Rest,
    #[error("the session is of {session} and the activity of {activity}, over {REACH_DAYS} days apart")]
    OutOfReach { session: Date, activity: Date },
    #[error("the activity is dated {0}, which is in the future")]
    InTheFuture(Date),
}

impl Situation<'_> {
    /// The answers once the athlete has said that this activity was this session, or that it was not.
    pub fn answered(&self, id: &SessionId, entry: &Entry, it_was: bool) -> Result<Answers, Refusal> {
        let session = self.plan.session(id).ok_or(Refusal::UnknownSession)?;
        if session.is_rest() {
            return Err(Refusal::Rest);
        }
        if days_between(session.date, entry.date).abs() > REACH_DAYS {
            return Err(Refusal::OutOfReach { session: session.date, activity: entry.date });
        }
        if entry.date > self.today() {
            return Err(Refusal::InTheFuture(entry.date));
        }
        // Under today's ids, or what was said before a merge could not be taken back.
        let current =
            |session: &SessionId, activity| Some((session.clone(), self.activities.current_id(activity)?.clone()));
        let mut answers = Answers {
            confirmed: self.answers.confirmed.iter().filter_map(|(session, it)| current(session, it)).collect(),
            denied: self.answers.denied.iter().filter_map(|(session, it)| current(session, it)).collect(),
        };
        if it_was {
            answers.confirm(id.clone(), entry.id.clone());
        } else {
            answers.deny(id.clone(), entry.id.clone(), self.plan);
        }
        Ok(answers)
    }
}
