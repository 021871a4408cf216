//! A delivery as a proposal: what it shows, what it must pass, and what approving it stores.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use spotter_coach::Situation;
use spotter_coach::delivery::Outgoing;
use spotter_coach::gates::{Finding, Review};
use spotter_coach::session::{Session, SessionId};
use spotter_model::Kph;
use spotter_model::gym::Refusal;
use spotter_model::text::clock;
use spotter_provider::Provider;
use spotter_provider::calendar::Placement;

use super::ledger::prune;
use super::standing::{Wish, Wishes};
use super::{Calendars, is_another, listed};
use crate::logbook::{Action, Item, Key, Line, Order, Placed, ProposalId, Records, Run, Sent, Stage, Task, Verb};

impl Order {
    /// Nothing that it was made on has changed, the plan apart.
    pub fn stands(&self, records: &Records) -> bool {
        let is_next = |line: &Line| records.delivered.get(&line.key).map(|it| &it.proposal) == line.follows.as_ref();
        self.lines.iter().all(is_next)
            && (self.published().next().is_none() || self.thresholds == records.current_thresholds())
    }

    /// The calendars are still those that it was made for.
    pub fn check_accounts(&self, calendars: &Calendars) -> Result<(), Refusal> {
        for (calendar, account) in &self.accounts {
            if is_another(calendars.account(*calendar)?, account.as_ref()) {
                let message = format!("{} has been connected to another account; propose it again", calendar.title());
                return Err(Refusal::new("proposal_superseded", message));
            }
        }
        Ok(())
    }

    /// The gates concern only what is published.
    pub fn gate(&self, records: &Records, now: &Situation) -> Result<Review, Refusal> {
        if self.published().next().is_none() {
            return Ok(Review { warnings: self.remarks.clone(), ..Review::default() });
        }
        let wishes = Wishes::new(now);
        if let Some(key) = self.published().find(|key| matches!(wishes.of(&key.session), Wish::Done)) {
            let message = format!("{} has been done since this was proposed; propose it again", key.session);
            return Err(Refusal::new("session_done", message));
        }
        if let Some((_, finding)) = self.held_back(records, now).into_iter().next() {
            return Err(Refusal::new(&finding.code, finding.message));
        }
        let mut review = now.review_delivery(self.published().map(|key| &key.session));
        review.warnings.splice(..0, self.remarks.iter().cloned().chain(self.doubles(records)));
        Ok(review)
    }

    pub(super) fn published(&self) -> impl Iterator<Item = &Key> {
        self.lines.iter().filter(|line| line.action == Action::Publish).map(|line| &line.key)
    }

    pub(super) fn held_back(&self, records: &Records, now: &Situation) -> Vec<(Key, Finding)> {
        let of_calendar = |calendar: &Provider| {
            let keys = self.published().filter(|key| key.calendar == *calendar);
            let had = |key| Some(&self.placed(records, key)?.accepted()?.session);
            let outgoing: Outgoing = keys.map(|key| (&key.session, had(key))).collect();
            Vec::from_iter(now.held_back(&outgoing).into_iter().map(|(id, why)| (Key::new(*calendar, &id), why)))
        };
        Provider::ALL.iter().flat_map(of_calendar).collect()
    }

    /// What is on another account's calendar is no concern of this one's.
    fn placed<'a>(&self, records: &'a Records, key: &Key) -> Option<&'a Placed> {
        let account = self.accounts.get(&key.calendar).and_then(Option::as_ref);
        records.delivered.get(key).filter(|placed| !placed.is_of_another(account))
    }

    fn doubles(&self, records: &Records) -> Option<Finding> {
        let will_have = |key: Key| match self.lines.iter().find(|line| line.key == key) {
            Some(line) => line.action == Action::Publish,
            None => records.delivered.get(&key).is_some_and(|placed| placed.is_live() && placed.is_publishing()),
        };
        let is_on_both = |id: &&SessionId| Provider::ALL.iter().all(|calendar| will_have(Key::new(*calendar, id)));
        let doubled = self.published().map(|key| &key.session).filter(is_on_both);
        let dates = BTreeSet::from_iter(doubled.filter_map(|id| Some(records.plan.session(id)?.date.to_string())));
        let message = format!(
            "both calendars would have the sessions of {}. If intervals.icu is set to send workouts to Garmin, the \
             watch gets each twice: switch that off there, or withdraw them from one calendar",
            listed(Some(dates).filter(|dates| !dates.is_empty())?)
        );
        Some(Finding { code: "twice_on_watch".into(), message })
    }

    /// By date.
    pub fn items(&self, records: &Records, now: &Situation) -> Vec<Item> {
        let item = |Line { key, action, .. }: &Line| {
            let had = self.had(records, key);
            let (session, verb, losses) = match action {
                Action::Withdraw => (had?, Verb::Withdraw, vec![]),
                Action::Abandon => (&records.delivered.get(key)?.sent.session, Verb::Abandon, vec![]),
                Action::Publish => {
                    let session = records.plan.session(&key.session)?;
                    let verb = match had.filter(|_| self.placed(records, key).is_some_and(|it| it.may_be_there)) {
                        Some(had) if had.date != session.date => Verb::Move,
                        Some(_) => Verb::Replace,
                        None => Verb::Publish,
                    };
                    (session, verb, Sent::of(now, session).losses(key.calendar, records.marker(&key.session)?))
                }
            };
            let from = had.filter(|_| verb == Verb::Move).map(|had| had.date);
            Some(Item { key: key.clone(), verb, date: session.date, from, name: session.name.clone(), losses })
        };
        let mut items = Vec::from_iter(self.lines.iter().filter_map(item));
        items.sort_by_key(|item| item.date);
        items
    }

    fn had<'a>(&self, records: &'a Records, key: &Key) -> Option<&'a Session> {
        self.placed(records, key).map(|placed| &placed.accepted().unwrap_or(&placed.sent).session)
    }

    /// What the calendars have of its sessions, and will have.
    pub fn sides<'a>(&'a self, records: &'a Records) -> [Vec<(&'a SessionId, &'a Session)>; 2] {
        let is_replaced = |line: &&Line| {
            line.action != Action::Abandon && self.placed(records, &line.key).is_some_and(|it| it.may_be_there)
        };
        let before = self.lines.iter().filter(is_replaced).map(|line| (&line.key, self.had(records, &line.key)));
        let after = self.published().map(|key| (key, records.plan.session(&key.session)));
        let once = |(key, session): (&'a Key, Option<&'a Session>)| Some((&key.session, session?));
        [BTreeMap::from_iter(before.filter_map(once)), BTreeMap::from_iter(after.filter_map(once))].map(Vec::from_iter)
    }

    pub fn summary(&self, items: &[Item]) -> String {
        let of_calendar = |calendar: &Provider| {
            let items = Vec::from_iter(items.iter().filter(|item| item.key.calendar == *calendar));
            let count = |verb: &Verb| (*verb, items.iter().filter(|item| item.verb == *verb).count());
            let counts = Verb::ALL.iter().map(count).filter(|(_, count)| *count > 0);
            let counts = Vec::from_iter(counts.map(|(verb, count)| format!("{count} to {verb}"))).join(", ");
            let days = match (items.first()?.date, items.last()?.date) {
                (first, last) if first == last => format!("on {first}"),
                (first, last) => format!("from {first} to {last}"),
            };
            Some(format!("Sessions on the {} calendar {days}: {counts}.", calendar.title()))
        };
        let pace = self.threshold_speed.map(|speed| {
            format!("If intervals.icu has no Run threshold pace, it is set to {} there.", pace_in_words(speed))
        });
        Vec::from_iter(Provider::ALL.iter().filter_map(of_calendar).chain(pace)).join(" ")
    }

    /// Writes the journal. No request is sent before this is committed.
    pub fn take_effect(&self, records: &mut Records, now: &Situation, id: &ProposalId) {
        for Line { key, action, .. } in &self.lines {
            let (old, proposal, approved_at) = (self.placed(records, key).cloned(), id.clone(), Timestamp::now());
            let earlier = old.as_ref().and_then(Placed::accepted).cloned();
            let placed = match (action, old, now.plan.session(&key.session)) {
                (Action::Publish, old, Some(session)) => Placed {
                    plan_version: now.plan.version,
                    account: self.accounts.get(&key.calendar).cloned().flatten(),
                    task: Task::Publish(self.threshold_speed),
                    stage: Stage::Pending,
                    sent: Sent::of(now, session),
                    may_be_there: old.as_ref().is_some_and(|old| old.may_be_there),
                    placement: old.map_or_else(Placement::default, |old| old.placement),
                    proposal,
                    approved_at,
                    earlier,
                },
                (Action::Withdraw, Some(old), _) => {
                    Placed { proposal, approved_at, earlier, task: Task::Withdraw, stage: Stage::Pending, ..old }
                }
                (Action::Abandon, Some(old), _) => {
                    Placed { proposal, approved_at, earlier, stage: Stage::Abandoned, ..old }
                }
                _ => continue,
            };
            if placed.stage == Stage::Pending {
                records.delivery_runs.insert(key.calendar, Run::now());
            }
            records.delivered.insert(key.clone(), placed);
        }
        for calendar in Provider::ALL {
            if !records.delivered.iter().any(|(key, it)| key.calendar == *calendar && it.stage == Stage::Pending) {
                records.delivery_runs.remove(calendar);
            }
        }
        prune(records, now.today());
    }
}

pub fn pace_in_words(speed: Kph) -> String {
    format!("{} a km", clock(speed.pace().unwrap_or_default().round() as u32))
}
