//! intervals.icu drops pace targets on the way to a watch, in silence, unless it has a Run threshold pace.

use spotter_coach::Situation;
use spotter_coach::gates::Finding;
use spotter_provider::Provider;

use super::Calendars;
use crate::delivery::listed;
use crate::delivery::order::pace_in_words;
use crate::logbook::{Key, Order, Records, Sent};

/// Whether intervals.icu has one.
pub enum TheirPace {
    Set,
    Unset,
    /// Why it could not be asked.
    Unknown(String),
}

impl Order {
    pub fn needing_their_pace(&self, records: &Records, now: &Situation) -> Vec<Key> {
        let entry = |key: &Key| Sent::of(now, now.plan.session(&key.session)?).entry(records.marker(&key.session)?);
        let needs = |key: &&Key| entry(key).is_some_and(|entry| spotter_intervals::needs_threshold_pace(&entry));
        self.published().filter(|key| key.calendar == Provider::Intervals).filter(needs).cloned().collect()
    }
}

/// Lets the order set it, or takes out the sessions that need it and gives the reason.
///
/// An estimate is never sent, since a sync would bring it back as a threshold that drives a belt.
pub fn settle(
    order: &mut Order,
    records: &Records,
    now: &Situation,
    calendars: &Calendars,
    theirs: &TheirPace,
) -> Option<Finding> {
    let needing = Some(order.needing_their_pace(records, now)).filter(|keys| !keys.is_empty())?;
    let ours = now.thresholds.speed.filter(|_| calendars.may_set_threshold());
    let message = match (theirs, ours.map(pace_in_words)) {
        (TheirPace::Set, _) => return None,
        (TheirPace::Unset, Some(pace)) => format!(
            "intervals.icu has no Run threshold pace, without which pace targets never reach a watch. Approving sets \
             it to {pace} there"
        ),
        (TheirPace::Unknown(why), pace) => format!(
            "intervals.icu could not be asked for its Run threshold pace, which pace targets need ({why}). If it has \
             none, {}",
            pace.map_or("the sessions that need it are not published".into(), |it| format!(
                "approving sets it to {it}"
            ))
        ),
        (TheirPace::Unset, None) => {
            order.lines.retain(|line| !needing.contains(&line.key));
            let remedy = match (now.thresholds.speed, now.settings.threshold_speed) {
                (Some(_), _) => "The grant does not allow setting it, so the athlete sets it there".into(),
                (None, Some(guess)) => {
                    format!("Give one with set_threshold first; the estimate is {}", pace_in_words(guess.value))
                }
                (None, None) => "Give one with set_threshold first".into(),
            };
            let message = format!(
                "intervals.icu has no Run threshold pace, so the pace targets of {} would never reach a watch. {remedy}",
                listed(needing.iter().map(|key| key.session.to_string()))
            );
            return Some(Finding { code: "no_threshold_pace".into(), message });
        }
    };
    order.threshold_speed = ours;
    order.remarks.push(Finding { code: "threshold_pace".into(), message });
    None
}
