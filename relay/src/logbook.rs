//! Everything that is known of one athlete, held in memory, so that a read costs one small query.
//!
//! Read with [`Shared::logbook`](crate::relay::Shared::logbook). To write, change a `Draft` and commit it: what
//! differs is stored in one transaction, and a draft that changed nothing stores nothing.

mod activity;
mod cache;
mod calendar;
mod delivered;
mod derived;
mod gear;
mod profile;
mod proposal;
mod provided;
mod races;
mod shelf;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use jiff::civil::Date;
use spotter_coach::anomaly::AnomalyLog;
use spotter_coach::goal::Goals;
use spotter_coach::lifts::Choices;
use spotter_coach::matching::Answers;
use spotter_coach::memory::Memory;
use spotter_coach::{Injury, InjuryId, Plan};
use spotter_model::ActivityId;
use spotter_model::activity::SELF_REPORTED;
use spotter_model::workout::Thresholds;
use spotter_science::{DatedThresholds, Training};

pub use self::activity::{
    Activity, Edits, Origin, Outline, Remote, RemoteFile, Retraction, Source, WorkedOut, has_words, open_questions,
};
pub use self::cache::{Logbooks, Slot};
pub use self::calendar::{Calendar, TimeZones, zone_named};
pub use self::delivered::{Action, Item, Key, Line, Order, Placed, Run, Sent, Stage, Task, Verb};
pub use self::derived::Derived;
pub use self::gear::{Gear, GearKind, MOST_GEAR, Spell, Wear, gear_key};
pub use self::profile::{Day, Display, Profile};
pub use self::proposal::{
    Approvals, Change, Decision, Preview, Proposal, ProposalId, ProposalKind, Receipt, Version, WeekTotals,
};
pub use self::provided::{LinkedGear, Offer, Provided, ProvidedBest, Told};
pub use self::races::Raced;
use self::shelf::{One, Table, shelves};

/// Thirty a day for nine years.
pub const MAX_ACTIVITIES: usize = 100_000;

shelves! {
    /// A field's name is its `kind` in the database, so it must never change. Every shelf is exported and restored,
    /// so no credential belongs here. Cheap to clone.
    pub struct Records {
        profile: One<Profile>,
        time_zones: One<TimeZones>,
        thresholds: One<DatedThresholds>,
        activities: Table<ActivityId, Activity>,
        retractions: Table<ActivityId, Retraction>,
        days: Table<Date, Day>,
        injuries: Table<InjuryId, Injury>,
        /// By [`gear_key`].
        gear: Table<String, Gear>,
        goals: One<Goals>,
        plan: One<Plan>,
        plan_versions: Table<u32, Version>,
        match_answers: One<Answers>,
        lift_choices: One<Choices>,
        anomaly_log: One<AnomalyLog>,
        memory: One<Memory>,
        proposals: Table<ProposalId, Proposal>,
        approvals: One<Approvals>,
        display: One<Display>,
        provided: One<Provided>,
        delivered: Table<Key, Placed>,
        /// The session of each calendar entry, by `provider:id`.
        delivered_ids: Table<String, spotter_coach::session::SessionId>,
        delivery_runs: Table<spotter_provider::Provider, Run>,
    }
}

/// The records at one revision.
#[derive(Clone, Default)]
pub struct Logbook {
    revision: i64,
    records: Records,
    /// Shared by every revision, since most changes leave it good.
    derived: Arc<Mutex<Option<Arc<Derived>>>>,
}

impl Logbook {
    /// Records that are not, or no longer, in the database.
    pub fn unstored(records: Records) -> Self {
        Self { records, ..Self::default() }
    }

    /// The revision after this one.
    pub fn followed_by(&self, records: Records) -> Self {
        Self { revision: self.revision + 1, records, derived: self.derived.clone() }
    }

    /// Rises with each commit that changed something.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    /// Loads, fitness, bests and the rest, as of today. Worked out when first asked for after a change.
    pub async fn training(&self) -> Arc<Training> {
        self.derived().await.training.clone()
    }

    /// As [`open_questions`], with no search if they have been worked out since the activities changed.
    pub fn doubts(&self) -> Vec<(ActivityId, ActivityId)> {
        Derived::doubts_in(&self.derived, &self.records)
    }

    pub async fn derived(&self) -> Arc<Derived> {
        Derived::of(&self.derived, &self.records).await
    }
}

impl std::ops::Deref for Logbook {
    type Target = Records;

    fn deref(&self) -> &Records {
        &self.records
    }
}

impl Records {
    /// Whether it holds no more than `athlete add` can set, and the choice of units.
    pub fn is_new(&self) -> Result<bool, crate::store::StoreError> {
        let added = Self {
            time_zones: self.time_zones.clone(),
            thresholds: self.thresholds.clone(),
            display: self.display.clone(),
            ..Self::default()
        };
        Ok(self.activities.is_empty() && self.days.is_empty() && self.changes(&added)?.is_empty())
    }

    pub fn calendar(&self) -> Calendar {
        Calendar::new(&self.time_zones)
    }

    pub fn today(&self) -> Date {
        self.calendar().date_at(Timestamp::now())
    }

    /// After a change of time zone, which must not leave the flags of what was today behind.
    pub fn carry_red_flags(&mut self, before: &Self) {
        let old_today = before.today();
        let flags = before.days.get(&old_today).map(|day| day.report.red_flags.clone()).unwrap_or_default();
        let today = self.today();
        if today != old_today && !flags.is_empty() {
            self.days.or_default(today).report.red_flags.extend(flags);
        }
    }

    /// By its own id, or by that of anything that was merged into it.
    pub fn activity(&self, id: &ActivityId) -> Option<(&ActivityId, &Activity)> {
        let merged = || self.activities.iter().find(|(_, activity)| activity.has_source(id));
        self.activities.get_key_value(id).or_else(merged)
    }

    /// The makers and services that anything has come from.
    pub fn source_names(&self) -> BTreeSet<&str> {
        let sources = self.activities.values().flat_map(|activity| &activity.sources);
        let of_activities = sources.map(|source| source.outline.source_name());
        let of_days = self.days.values().flat_map(|day| day.observed.keys().map(String::as_str));
        let mut names = BTreeSet::new();
        // Unlike `collect`, this does not first sort every one of them.
        names.extend(of_activities.chain(of_days).filter(|name| *name != SELF_REPORTED));
        names
    }

    /// The latest of each, which is what machines are driven by.
    pub fn current_thresholds(&self) -> Thresholds {
        Thresholds {
            power: self.thresholds.ftp_w.values().next_back().map(|threshold| threshold.value),
            speed: self.thresholds.speed_kmh.values().next_back().map(|threshold| threshold.value),
        }
    }
}

#[cfg(test)]
mod tests {
    use spotter_coach::RedFlag;
    use spotter_coach::report::Raised;

    use super::*;

    #[test]
    fn only_the_flags_that_were_todays_follow_a_change_of_time_zone() {
        // These two never share a date.
        let [mut west, east] = ["Pacific/Pago_Pago", "Pacific/Kiritimati"].map(|zone| {
            let mut records = Records::default();
            records.time_zones.first = Some(zone.into());
            records
        });
        let (yesterday, ill) = (west.today(), Raised { flag: RedFlag::Illness, injury_id: None });
        let mut restored = east.clone();
        restored.days.or_default(yesterday).report.red_flags.insert(ill.clone());
        restored.carry_red_flags(&west);
        assert!(restored.days.get(&east.today()).is_none());

        west.days.or_default(yesterday).report.red_flags.insert(ill.clone());
        restored.carry_red_flags(&west);
        assert!(restored.days.get(&east.today()).unwrap().report.red_flags.contains(&ill));
    }
}
