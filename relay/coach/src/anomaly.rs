//! What the coach should ask about. Anomalies are worked out from the records, so one that a late activity explains is
//! simply no longer found. Only how far each has been dealt with is stored.

mod departures;
mod milestones;

use spotter_science::calendar::{Days, days_ending, shift};

use crate::Situation;
pub use crate::anomaly_log::{Anomaly, AnomalyId, AnomalyKind, AnomalyLog, AnomalyState};
use crate::matching::REACH_DAYS;

/// Nobody remembers why they missed a session before that.
pub const LOOK_BACK_DAYS: i32 = 14;

/// Each gives the anomalies of its kinds that are dated within the days.
const FINDERS: &[fn(&Situation, &Days) -> Vec<Anomaly>] = &[departures::find, milestones::find];

impl Situation<'_> {
    /// Those that are open or asked, oldest first.
    pub fn anomalies(&self) -> Vec<Anomaly> {
        let mut recent = self.anomalies_in(&(shift(self.today(), -LOOK_BACK_DAYS)..=self.today()));
        recent.retain(|anomaly| anomaly.state != AnomalyState::Resolved);
        recent
    }

    /// With those that are resolved. One that was never asked about lapses after [`LOOK_BACK_DAYS`].
    pub fn anomalies_in(&self, days: &Days) -> Vec<Anomaly> {
        let oldest = shift(self.today(), -LOOK_BACK_DAYS);
        let mut found = self.find_anomalies(days);
        found.retain(|anomaly| anomaly.date >= oldest || anomaly.state != AnomalyState::Open);
        found
    }

    /// Also one that has lapsed lately, since an answer may come after the question has.
    pub fn anomaly(&self, id: &str) -> Option<Anomaly> {
        let id = self.renamed(&AnomalyId(id.into()));
        self.find_anomalies(&days_ending(self.today(), REACH_DAYS)).into_iter().find(|anomaly| anomaly.id == id)
    }

    fn find_anomalies(&self, days: &Days) -> Vec<Anomaly> {
        let mut found: Vec<Anomaly> = FINDERS.iter().flat_map(|find| find(self, days)).collect();
        for (id, handled) in self.anomaly_log.0.iter().filter(|(_, handled)| handled.on >= *days.start()) {
            let id = self.renamed(id);
            for anomaly in found.iter_mut().filter(|it| it.id == id && it.state <= handled.state) {
                (anomaly.state, anomaly.explanation) = (handled.state, handled.explanation.clone());
            }
        }
        found.sort_by_key(|anomaly| anomaly.date);
        found
    }

    /// An id that ends in an activity's follows that activity through a merge.
    fn renamed(&self, id: &AnomalyId) -> AnomalyId {
        let renamed = id.0.rsplit_once('@').and_then(|(stem, activity)| {
            Some(AnomalyId(format!("{stem}@{}", self.activities.current_id(&activity.parse().ok()?)?)))
        });
        renamed.unwrap_or_else(|| id.clone())
    }
}

#[cfg(test)]
mod tests;
