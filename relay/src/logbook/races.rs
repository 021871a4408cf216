//! The activities that were the athlete's saved races.

use std::collections::BTreeMap;

use spotter_model::ActivityId;

use super::{Activity, Records};

/// The name of the race that each was.
pub struct Raced(BTreeMap<ActivityId, String>);

impl Records {
    pub fn raced(&self) -> Raced {
        let (races, calendar) = (self.goals.races(), self.calendar());
        let mut days: BTreeMap<_, Vec<_>> = races.iter().map(|race| (race.date, vec![])).collect();
        for (id, activity) in self.activities.iter().take_while(|_| !races.is_empty()) {
            if let Some(day) = days.get_mut(&calendar.place(activity.start).date) {
                day.push((id, activity.kind(), activity.digest.figures.distance, activity.digest.figures.timer_s));
            }
        }
        let picked = races
            .iter()
            .flat_map(|race| race.pick(&days[&race.date]).into_iter().map(|id| (id.clone(), race.goal.name.clone())));
        Raced(picked.collect())
    }
}

impl Raced {
    /// The athlete's own word comes first.
    pub fn is_race(&self, id: &ActivityId, activity: &Activity) -> bool {
        activity.edits.about.is_race.unwrap_or(self.0.contains_key(id) || activity.about.is_race == Some(true))
    }

    pub fn name(&self, id: &ActivityId) -> Option<&str> {
        self.0.get(id).map(String::as_str)
    }
}
