//! Which activity was which session. It is worked out from the records whenever it is asked for, so it follows a late
//! activity or a removed one by itself.

mod answers;

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use spotter_model::ActivityId;
use spotter_model::activity::ActivityType;
use spotter_science::calendar::{ALL_DAYS, Days, days_between, shift};
use spotter_science::training::Entry;

pub use self::answers::Refusal;
pub use crate::match_answers::Answers;
use crate::session::{Session, SessionId};
use crate::{Limit, Plan, Situation};

/// How long before or after its day a session may be done, by its id or on the athlete's word.
pub const REACH_DAYS: i32 = 60;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing<'a> {
    Rest,
    Done(&'a Entry, Evidence),
    /// The same day and sport, which the athlete has to confirm.
    Probable(&'a Entry),
    Missed,
    /// Today's.
    Pending,
    Upcoming,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// An agent ran this very session.
    Machine,
    /// A provider paired it with this session's calendar entry.
    Paired,
    /// The session was on a calendar, and nothing else that day could be either of them.
    Delivered,
    /// A device measured it, and the athlete said that it was this session.
    Confirmed,
    /// Nothing measured it.
    AthletesWord,
}

#[derive(Clone, Debug)]
pub struct Matched<'a> {
    pub id: &'a SessionId,
    pub session: &'a Session,
    pub standing: Standing<'a>,
    /// The other recordings of a workout that was stopped and started again that day.
    pub restarts: Vec<&'a Entry>,
}

#[derive(Clone, Debug, Default)]
pub struct Matching<'a> {
    /// By date.
    pub sessions: Vec<Matched<'a>>,
    /// The activities of those days that are no session's, oldest first.
    pub unplanned: Vec<&'a Entry>,
}

struct Certain<'a> {
    entry: &'a Entry,
    evidence: Evidence,
    restarts: Vec<&'a Entry>,
}

impl<'a> Situation<'a> {
    /// The sessions still to be done, from today on, that are ruled out.
    pub fn barred_sessions(&self) -> Vec<Matched<'a>> {
        let mut ahead = self.matching(&(self.today()..=*ALL_DAYS.end())).sessions;
        ahead.retain(|it| it.standing.is_open() && self.bar(it.session).is_some());
        ahead
    }

    pub fn matching(&self, days: &Days) -> Matching<'a> {
        self.matching_in(self.plan, days)
    }

    /// The session that an activity is, may be, or is a restart of.
    pub fn session_of(&self, entry: &Entry) -> Option<Matched<'a>> {
        let is_its = |other: &Entry| other.id == entry.id;
        let named = self.answers.confirmed.iter().filter(|(_, it)| self.activities.current_id(it) == Some(&entry.id));
        let claimed = named.map(|(id, _)| id).chain(self.activities.workout_id(&entry.id));
        let claimed = claimed.chain(self.activities.paired_session(&entry.id));
        let dates = claimed.filter_map(|id| Some(self.plan.session(id)?.date)).chain([entry.date]);
        let mut sessions = dates.flat_map(|date| self.matching(&(date..=date)).sessions);
        sessions.find(|it| it.standing.entry().is_some_and(is_its) || it.restarts.iter().copied().any(is_its))
    }

    pub fn is_done(&self, id: &SessionId) -> bool {
        self.plan.session(id).is_some_and(|session| self.done(&(session.date..=session.date)).contains(id))
    }

    /// The sessions of these days that an activity is known to be.
    pub fn done(&self, days: &Days) -> Vec<SessionId> {
        let sessions = self.matching(days).sessions.into_iter();
        sessions.filter(|it| matches!(it.standing, Standing::Done(..))).map(|it| it.id.clone()).collect()
    }

    /// The sessions of these days that no activity is, or may be.
    pub fn undone(&self, days: &Days) -> Vec<SessionId> {
        let sessions = self.matching(days).sessions.into_iter();
        sessions.filter(|it| it.standing.entry().is_none()).map(|it| it.id.clone()).collect()
    }

    /// The same for another plan, such as a proposed one.
    pub fn matching_in<'p>(&self, plan: &'p Plan, days: &Days) -> Matching<'p>
    where
        'a: 'p,
    {
        if days.is_empty() {
            return Matching::default();
        }
        let today = self.today();
        // Twice as far, to see the rivals of an activity whose session is itself far from these days.
        let near = shift(*days.start(), -2 * REACH_DAYS)..=shift(*days.end(), 2 * REACH_DAYS);
        let mut certain = self.certain_matches(plan, self.training.entries(&near));
        let spoken_for = certain.values().flat_map(|it| it.restarts.iter().chain([&it.entry]));
        let spoken_for: BTreeSet<&ActivityId> = spoken_for.map(|entry| &entry.id).collect();
        let entries = self.training.entries(days).iter().filter(|entry| !spoken_for.contains(&entry.id));
        let mut unplanned: Vec<&Entry> = entries.collect();
        let sessions = plan.within(days).into_iter().map(|(id, session)| {
            let (standing, restarts) = match certain.remove(id) {
                Some(Certain { entry, evidence, restarts }) => (Standing::Done(entry, evidence), restarts),
                None if session.is_rest() => (Standing::Rest, vec![]),
                None if session.date < today => (Standing::Missed, vec![]),
                None if session.date == today => (Standing::Pending, vec![]),
                None => (Standing::Upcoming, vec![]),
            };
            Matched { id, session, standing, restarts }
        });
        let mut sessions: Vec<Matched> = sessions.collect();

        let mut candidates = vec![];
        for (index, matched) in sessions.iter().enumerate().filter(|(_, matched)| matched.standing.is_open()) {
            let first = unplanned.partition_point(|entry| entry.date < matched.session.date);
            let same_day = unplanned[first..].iter().take_while(|entry| entry.date == matched.session.date);
            for entry in same_day.filter(|entry| matched.is_sport_of(entry) && !self.is_denied(matched.id, entry)) {
                let gap_s = entry.digest.figures.timer_s.abs_diff(self.estimate(matched.session).seconds);
                candidates.push((entry.self_reported, gap_s, index, *entry));
            }
        }
        candidates.sort_by_key(|(is_word, gap_s, index, _)| (*is_word, *gap_s, *index));
        let mut taken = BTreeSet::new();
        for (is_word, _, index, entry) in candidates {
            if sessions[index].standing.is_open() && taken.insert(&entry.id) {
                sessions[index].standing = match is_word {
                    true => Standing::Done(entry, Evidence::AthletesWord),
                    false if self.follows_delivery(plan, &sessions[index], entry) => {
                        Standing::Done(entry, Evidence::Delivered)
                    }
                    false => Standing::Probable(entry),
                };
            }
        }
        unplanned.retain(|entry| !taken.contains(&entry.id));
        Matching { sessions, unplanned }
    }

    /// Whether a delivered session and an activity are the day's only ones of their sport, and of a like length.
    fn follows_delivery(&self, plan: &Plan, matched: &Matched, entry: &Entry) -> bool {
        let (day, planned_s) = (entry.date..=entry.date, f64::from(self.estimate(matched.session).seconds));
        let lengths = planned_s * self.limit(Limit::MatchMinRatio)..=planned_s * self.limit(Limit::MatchMaxRatio);
        self.activities.was_delivered(matched.id, entry.date)
            && lengths.contains(&f64::from(entry.digest.figures.timer_s))
            && self.training.entries(&day).iter().filter(|other| matched.is_sport_of(other)).count() == 1
            && plan.within(&day).iter().filter(|(_, other)| is_sport_of(other, entry)).count() == 1
    }

    /// The sessions that were run by their ids, paired by a provider or named by the athlete, each with its activity
    /// and that one's restarts.
    fn certain_matches<'p>(&self, plan: &'p Plan, entries: &'p [Entry]) -> BTreeMap<&'p SessionId, Certain<'p>> {
        let confirmed = self.answers.confirmed.iter();
        let confirmed: BTreeMap<&ActivityId, &SessionId> = confirmed
            .filter_map(|(session, activity)| Some((self.activities.current_id(activity)?, session)))
            .collect();
        let mut claims = BTreeMap::<&SessionId, (&Session, Vec<(&Entry, Evidence)>)>::new();
        for entry in entries {
            let planned = |id: &SessionId| {
                let (id, session) = plan.sessions.get_key_value(id)?;
                let is_near = days_between(session.date, entry.date).abs() <= REACH_DAYS;
                (is_near && !session.is_rest()).then_some((id, &**session))
            };
            let ran = self.activities.workout_id(&entry.id).filter(|id| !self.is_denied(id, entry));
            let paired = self.activities.paired_session(&entry.id).filter(|id| !self.is_denied(id, entry));
            let ((id, session), evidence) =
                match (confirmed.get(&entry.id).and_then(|id| planned(id)), ran.and_then(planned)) {
                    (Some(said), _) if entry.self_reported => (said, Evidence::AthletesWord),
                    (Some(said), _) if ran != Some(said.0) => (said, Evidence::Confirmed),
                    (_, Some(ran)) => (ran, Evidence::Machine),
                    _ => match paired.and_then(planned).filter(|(_, session)| !self.is_false_start(session, entry)) {
                        Some(paired) if entry.self_reported => (paired, Evidence::AthletesWord),
                        Some(paired) => (paired, Evidence::Paired),
                        None => continue,
                    },
                };
            claims.entry(id).or_insert((session, vec![])).1.push((entry, evidence));
        }
        let settled = claims.into_iter().filter_map(|(id, (session, claims))| {
            let on = |date: Date| claims.iter().map(|(entry, _)| *entry).filter(move |entry| entry.date == date);
            // A workout that is run again on another day is another activity, unless the first was a false start.
            let &(entry, evidence) = claims.iter().max_by_key(|(entry, _)| {
                let (is_named, that_day_s) = (confirmed.get(&entry.id) == Some(&id), seconds(on(entry.date)));
                let is_as_planned =
                    claims.len() > 1 && entry.date == session.date && f64::from(that_day_s) >= self.least_s(session);
                (is_named, is_as_planned, that_day_s, entry.digest.figures.timer_s)
            })?;
            let restarts: Vec<&Entry> = on(entry.date).filter(|other| other.id != entry.id).collect();
            Some((id, Certain { entry, evidence, restarts }))
        });
        settled.collect()
    }

    /// A workout that was opened on the watch on the wrong day, and soon ended, leaves its session to be done.
    fn is_false_start(&self, session: &Session, entry: &Entry) -> bool {
        entry.date != session.date && f64::from(entry.digest.figures.timer_s) < self.least_s(session)
    }

    fn least_s(&self, session: &Session) -> f64 {
        f64::from(self.estimate(session).seconds) * self.limit(Limit::MatchMinRatio)
    }

    fn is_denied(&self, id: &SessionId, entry: &Entry) -> bool {
        let mut of_session = self.answers.denied.iter().filter(|(session, _)| session == id);
        of_session.any(|(_, activity)| self.activities.current_id(activity) == Some(&entry.id))
    }
}

impl Matched<'_> {
    /// With its restarts. `None` if nothing was done, or no duration was given.
    pub fn done_s(&self) -> Option<u32> {
        Some(seconds(self.standing.entry().into_iter().chain(self.restarts.iter().copied())))
            .filter(|seconds| *seconds > 0)
    }

    /// A walk and a hike stand for each other.
    pub fn is_sport_of(&self, entry: &Entry) -> bool {
        is_sport_of(self.session, entry)
    }
}

fn is_sport_of(session: &Session, entry: &Entry) -> bool {
    let is_stroll = |kind| matches!(kind, ActivityType::Walk | ActivityType::Hike);
    let same_sport = |planned: ActivityType| planned == entry.kind || is_stroll(planned) && is_stroll(entry.kind);
    session.sport.activity().is_some_and(same_sport)
}

fn seconds<'e>(entries: impl Iterator<Item = &'e Entry>) -> u32 {
    entries.fold(0, |sum, entry| sum.saturating_add(entry.digest.figures.timer_s))
}

impl<'a> Standing<'a> {
    /// No activity is, or may be, this session.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Missed | Self::Pending | Self::Upcoming)
    }

    pub fn entry(self) -> Option<&'a Entry> {
        match self {
            Self::Done(entry, _) | Self::Probable(entry) => Some(entry),
            _ => None,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Rest => "rest",
            Self::Done(_, Evidence::AthletesWord) => "self_reported",
            Self::Done(..) => "completed",
            Self::Probable(_) => "probable",
            Self::Missed => "missed",
            Self::Pending => "pending",
            Self::Upcoming => "upcoming",
        }
    }
}

#[cfg(test)]
mod tests;
