//! What the athlete tells us. Each tool echoes the record before and after, and a repeat stores nothing new.

mod edit_injury;
mod log_activity;
mod log_wellness;
mod remarks;
mod retract_record;
mod save_goal;
mod set_threshold;
mod update_activity;
mod update_gear;
mod update_injury;
mod update_profile;

use schemars::JsonSchema;
use serde::Serialize;

pub use self::edit_injury::{InjuryEdit, edit_injury};
pub use self::log_activity::log_activity;
pub use self::log_wellness::log_wellness;
pub use self::retract_record::retract_record;
pub use self::save_goal::save_goal;
pub use self::set_threshold::set_threshold;
pub use self::update_activity::update_activity;
pub use self::update_gear::update_gear;
pub use self::update_injury::update_injury;
pub use self::update_profile::update_profile;
use super::views::{Room, fitted};
use super::{Call, Failure, Outcome, gym};
use crate::logbook::Logbook;
use crate::relay::Draft;

/// How many barred sessions a note names.
const MOST_NAMED: usize = 12;

#[derive(Serialize, JsonSchema)]
pub struct Echo<T> {
    /// False when all was already so.
    changed: bool,
    before: Option<T>,
    after: Option<T>,
    /// What the athlete should hear of it.
    notes: Vec<String>,
}

/// The logbook on both sides of a commit.
pub(super) struct Saved {
    before: Logbook,
    after: std::sync::Arc<Logbook>,
}

impl Saved {
    pub(super) async fn commit(draft: Draft<'_>) -> Outcome<Self> {
        crate::sync::queue_edits(&draft).await;
        Ok(Self { before: draft.before().clone(), after: draft.commit().await? })
    }

    /// After news that can bar a sport: deals with the athlete's workout, and says what in the plan is ruled out.
    async fn consequences(&self, call: &Call) -> Vec<String> {
        let mut notes = gym::enforce(call, &self.after).await;
        let training = self.after.training().await;
        let barred = self.after.situation(&training).barred_sessions();
        let mut named: Vec<_> = barred.iter().map(|it| format!("{} on {}", it.id, it.session.date)).collect();
        if named.len() > MOST_NAMED {
            named.splice(MOST_NAMED.., [format!("and {} more", barred.len() - MOST_NAMED)]);
        }
        let advice = "They cannot be started; replace or remove them with propose_plan.";
        notes.extend(
            (!named.is_empty()).then(|| format!("Planned sessions now barred: {}. {advice}", named.join(", "))),
        );
        notes.extend(crate::delivery::barred_note(&self.after, &training));
        notes
    }

    /// What to ask next, if this injury calls for it.
    fn triage(&self, id: &spotter_coach::InjuryId) -> Option<String> {
        let today = self.after.today();
        self.after.restrictions_on(today).hurts(today).iter().find(|hurt| hurt.id == id).map(|hurt| hurt.triage())
    }

    /// Shows the same thing of both sides.
    pub(super) fn echo<T: Serialize>(&self, notes: &[String], view: impl Fn(&Logbook, Room) -> Option<T>) -> Echo<T> {
        self.echo_each(notes, |room| [view(&self.before, room), view(&self.after, room)])
    }

    fn echo_each<T: Serialize>(&self, notes: &[String], views: impl Fn(Room) -> [Option<T>; 2]) -> Echo<T> {
        fitted(|room| {
            let [before, after] = views(room);
            let notes = notes.iter().cloned().chain(room.hint()).collect();
            Echo { changed: self.before.revision() != self.after.revision(), before, after, notes }
        })
    }
}

fn full(problem: String) -> Failure {
    Failure::new("journal_full", problem)
}

fn needs_clearance(field: &str, problem: impl std::fmt::Display) -> Failure {
    Failure::new("clearance_required", format!("{field}: {problem}. Nothing was saved; use propose_clearance"))
}

fn needed(field: &str, with: &str) -> Failure {
    Failure::invalid(field, format!("is required with {with}"))
}
