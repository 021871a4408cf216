//! Planned sessions on Garmin's and intervals.icu's calendars.
//!
//! [`choose`] turns a request into an [`Order`], which waits as a proposal. Approval writes it into the logbook as
//! tasks, in the same commit as the receipt. The courier then works them off, saving each step, and `standing` tells
//! what came of them. Only `courier` and `schedule` do I/O.

mod choosing;
mod courier;
mod ledger;
mod order;
mod progress;
mod schedule;
mod sent;
mod standing;

use spotter_coach::session::SessionId;
use spotter_link::Digest;
use spotter_model::ActivityId;
use spotter_provider::calendar::Marker;
use spotter_provider::{Provider, RemoteId};

pub use self::choosing::{Calendars, Request, Scope, TheirPace, choose};
pub use self::ledger::{pause_restored, resume};
pub use self::progress::{Outcome, Progress};
pub use self::schedule::{run_by_itself, see_through, serve};
pub use self::standing::{Standing, Status, barred_note, outdated_by, standings};
use crate::logbook::{Key, Placed, Records};

/// What to call once entries are outdated, barred or missing.
pub const UPDATE: &str = "propose_delivery with no arguments";

impl Records {
    /// Session ids start again in every account, so the plan is told by its first approval. An export carries that,
    /// and a restored account therefore knows its own entries.
    fn marker(&self, session: &SessionId) -> Option<Marker> {
        let first = self.plan_versions.values().next()?;
        let digest = Digest::of(format!("{} {}", first.at, first.proposal).as_bytes()).to_string();
        Some(Marker::new(&digest[..12].parse().ok()?, session))
    }

    pub(crate) fn session_paired_with(&self, id: &ActivityId) -> Option<&SessionId> {
        let mut remotes = self.activities.get(id)?.remotes();
        remotes.find_map(|remote| self.delivered_ids.get(&entry_key(remote.provider, remote.entry.as_ref()?)))
    }

    pub(crate) fn is_on_a_calendar(&self, session: &SessionId, date: jiff::civil::Date) -> bool {
        let placed = Provider::ALL.iter().filter_map(|calendar| self.delivered.get(&Key::new(*calendar, session)));
        placed.filter_map(Placed::accepted).any(|sent| sent.session.date == date)
    }
}

fn entry_key(calendar: Provider, entry: &RemoteId) -> String {
    format!("{calendar}:{entry}")
}

/// An account that the provider did not name is taken for the same: the marker still guards what is not ours.
fn is_another(one: Option<&String>, other: Option<&String>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one != other)
}

/// The first few, and how many more there are.
fn listed(names: impl IntoIterator<Item = String>) -> String {
    const MOST_NAMED: usize = 5;
    let mut names = Vec::from_iter(names);
    if let Some(more @ 1..) = names.len().checked_sub(MOST_NAMED) {
        names.splice(MOST_NAMED.., [format!("and {more} more")]);
    }
    names.join(", ")
}
