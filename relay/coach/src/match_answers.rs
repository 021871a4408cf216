//! What the athlete has said of matches.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use spotter_model::ActivityId;

use crate::Plan;
use crate::session::SessionId;

/// That of the oldest session gives way.
const MOST_DENIALS: usize = 1000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answers {
    pub confirmed: BTreeMap<SessionId, ActivityId>,
    pub denied: BTreeSet<(SessionId, ActivityId)>,
}

impl Answers {
    /// An activity is at most one session's, and a session has at most one activity.
    pub fn confirm(&mut self, session: SessionId, activity: ActivityId) {
        self.confirmed.retain(|_, other| *other != activity);
        self.denied.remove(&(session.clone(), activity.clone()));
        self.confirmed.insert(session, activity);
    }

    pub(crate) fn deny(&mut self, session: SessionId, activity: ActivityId, plan: &Plan) {
        self.confirmed.retain(|other_session, other| (other_session, &*other) != (&session, &activity));
        let denial = (session, activity);
        self.denied.remove(&denial);
        let oldest = self.denied.iter().min_by_key(|(id, _)| plan.session(id).map(|it| it.date)).cloned();
        if let Some(oldest) = oldest.filter(|_| self.denied.len() >= MOST_DENIALS) {
            self.denied.remove(&oldest);
        }
        self.denied.insert(denial);
    }

    /// Drops what was said of sessions that the plan no longer has.
    pub fn prune(&mut self, plan: &Plan) {
        self.confirmed.retain(|session, _| plan.sessions.contains_key(session));
        self.denied.retain(|(session, _)| plan.sessions.contains_key(session));
    }
}
