//! The one plan, and a change to it.

mod program;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_science::calendar::{Days, shift};

pub use self::program::{MOST_WEEKS, Phase, Program, Setup, Week};
use crate::session::{Session, SessionId};

/// Some fourteen years of training every day. The oldest give way.
const MOST_SESSIONS: usize = 5000;
/// After this a session keeps only its outline. The version that made it still has it whole.
const DAYS_KEPT_WHOLE: i32 = 90;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Plan {
    /// 0 until the first is approved.
    pub version: u32,
    /// Past ones too, for comparing with what was done.
    pub sessions: BTreeMap<SessionId, Arc<Session>>,
    pub program: Option<Program>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PlanChange {
    /// New sessions, and replacements.
    pub put: BTreeMap<SessionId, Session>,
    pub remove: BTreeSet<SessionId>,
    /// Takes the place of the program that there is.
    pub program: Option<Program>,
    pub end_program: bool,
}

impl Plan {
    /// By date, and within a day as a triathlon takes them.
    pub fn within(&self, days: &Days) -> Vec<(&SessionId, &Session)> {
        let sessions = self.sessions.iter().filter(|(_, session)| days.contains(&session.date));
        let mut sessions: Vec<_> = sessions.map(|(id, session)| (id, &**session)).collect();
        sessions.sort_by_key(|(_, session)| session.order());
        sessions
    }

    pub fn session(&self, id: &SessionId) -> Option<&Session> {
        self.sessions.get(id).map(|session| &**session)
    }

    /// The next version.
    pub fn with(&self, change: &PlanChange) -> Self {
        let mut sessions = self.sessions.clone();
        sessions.retain(|id, _| !change.remove.contains(id));
        sessions.extend(change.put.iter().map(|(id, session)| (id.clone(), Arc::new(session.clone()))));
        let program = change.program.clone().or_else(|| self.program.clone().filter(|_| !change.end_program));
        Self { version: self.version + 1, sessions, program }
    }

    /// Keeps the plan from growing without end. `outline` gives a session without its steps and sets.
    pub fn prune(&mut self, today: Date, outline: impl Fn(&Session) -> Session) {
        let is_old = |session: &Session| session.date < shift(today, -DAYS_KEPT_WHOLE);
        for session in
            self.sessions.values_mut().filter(|it| is_old(it) && (it.workout.is_some() || !it.sets.is_empty()))
        {
            *session = Arc::new(outline(session));
        }
        let mut dates: Vec<Date> = self.sessions.values().map(|session| session.date).collect();
        dates.sort_unstable();
        if let Some(last_dropped) = dates.len().checked_sub(MOST_SESSIONS + 1).map(|index| dates[index]) {
            self.sessions.retain(|_, session| session.date > last_dropped || session.date >= today);
        }
    }
}

impl PlanChange {
    /// Adds a session under an id that the same request on the same plan always gives, so that a repeat is the same
    /// proposal. One that the plan already has keeps its id.
    pub fn add(&mut self, plan: &Plan, session: Session) -> SessionId {
        let is_twin = |(id, other): &(&SessionId, &Arc<Session>)| ***other == session && !self.put.contains_key(id);
        let twin = plan.sessions.iter().find(is_twin).map(|(id, _)| id.clone());
        let added = self.put.keys().filter(|id| !plan.sessions.contains_key(id)).count();
        let id = twin.unwrap_or_else(|| SessionId::of_session(plan.version + 1, added + 1));
        self.remove.remove(&id);
        self.put.insert(id.clone(), session);
        id
    }

    /// The sessions that it removes or replaces, as they are now.
    pub fn replaced<'a>(&self, plan: &'a Plan) -> BTreeMap<&'a SessionId, &'a Session> {
        let touched = self.remove.iter().chain(self.put.keys());
        touched.filter_map(|id| plan.sessions.get_key_value(id)).map(|(id, session)| (id, &**session)).collect()
    }

    /// Every day that gains, loses or changes a session.
    pub fn dates(&self, plan: &Plan) -> BTreeSet<Date> {
        self.put.values().chain(self.replaced(plan).into_values()).map(|session| session.date).collect()
    }

    pub fn changes_nothing(&self, plan: &Plan) -> bool {
        let after = plan.with(self);
        after.sessions == plan.sessions && after.program == plan.program
    }
}
