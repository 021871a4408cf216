//! Where what was done departs from the plan.

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_model::text::excerpt;
use spotter_science::calendar::{Days, monday_of, shift};
use spotter_science::training::Entry;

use crate::anomaly_log::{Anomaly, AnomalyKind};
use crate::matching::{Matched, Standing};
use crate::session::Session;
use crate::situation::week_of;
use crate::{Limit, Situation};

/// Anything shorter is daily life, and not training.
const SHORT_WALK_S: u32 = 60 * 60;
const SHORT_ACTIVITY_S: u32 = 10 * 60;

pub fn find(now: &Situation, days: &Days) -> Vec<Anomaly> {
    let matching = now.matching(&(*days.start()..=now.today().min(*days.end())));
    let mut extra: Vec<&Entry> = matching.unplanned.iter().copied().filter(|entry| is_training(entry)).collect();
    let mut found = vec![];
    for matched in &matching.sessions {
        let is_instead = |entry: &&Entry| entry.date == matched.session.date && !matched.is_sport_of(entry);
        match (matched.standing, extra.iter().position(is_instead)) {
            (Standing::Missed, Some(instead)) => found.push(wrong_sport(now, matched, extra.remove(instead))),
            (Standing::Missed, None) => found.push(missed(now, matched)),
            // Tomorrow shows whether it was done as well or instead, and it is asked about only once.
            (Standing::Pending, Some(instead)) => _ = extra.remove(instead),
            (Standing::Probable(entry), _) => found.push(probable(now, matched, entry)),
            (Standing::Done(entry, _), _) => found.extend(duration(now, matched, entry)),
            _ => {}
        }
    }
    found.extend(extra.into_iter().filter(|entry| is_covered(now, entry.date)).map(unplanned));
    found
}

fn missed(now: &Situation, matched: &Matched) -> Anomaly {
    let message = format!("{} was not done.{}", planned(now, matched.session), excuse(now, matched.session));
    of_session(AnomalyKind::Missed, matched, None, message)
}

fn wrong_sport(now: &Situation, matched: &Matched, entry: &Entry) -> Anomaly {
    let (session, excuse) = (planned(now, matched.session), excuse(now, matched.session));
    let message = format!("{session} was not done, but {} was.{excuse}", done(entry));
    of_session(AnomalyKind::WrongSport, matched, Some(entry), message)
}

fn duration(now: &Situation, matched: &Matched, entry: &Entry) -> Option<Anomaly> {
    let (planned_s, done_s) = (now.estimate(matched.session).seconds, matched.done_s()?);
    let off_pct = 100.0 * (f64::from(done_s) - f64::from(planned_s)) / f64::from(planned_s.max(1));
    (matched.is_sport_of(entry) && off_pct.abs() > now.limit(Limit::DurationOffPct)).then(|| {
        let message = format!("{} took {} ({off_pct:+.0} %).", planned(now, matched.session), minutes(done_s));
        of_session(AnomalyKind::Duration, matched, Some(entry), message)
    })
}

fn probable(now: &Situation, matched: &Matched, entry: &Entry) -> Anomaly {
    let message = format!("{} may be that day's {}.", planned(now, matched.session), done(entry));
    let anomaly = Anomaly::new(AnomalyKind::ProbableMatch, format!("{}@{}", matched.id, entry.id), entry.date, message);
    Anomaly { session: Some(matched.id.clone()), activity: Some(entry.id.clone()), ..anomaly }
}

fn unplanned(entry: &Entry) -> Anomaly {
    let message = format!("{} on {} was not in the plan.", done(entry), entry.date);
    let anomaly = Anomaly::new(AnomalyKind::Unplanned, format!("@{}", entry.id), entry.date, message);
    Anomaly { activity: Some(entry.id.clone()), ..anomaly }
}

/// The date is part of the id, since a session that is moved can be missed again.
fn of_session(kind: AnomalyKind, matched: &Matched, entry: Option<&Entry>, message: String) -> Anomaly {
    let date = matched.session.date;
    let anomaly = Anomaly::new(kind, format!("{}:{date}", matched.id), date, message);
    Anomaly { session: Some(matched.id.clone()), activity: entry.map(|entry| entry.id.clone()), ..anomaly }
}

fn excuse(now: &Situation, session: &Session) -> String {
    let sports = now.sports(session);
    let barred = now.restrictions.injuries.iter().find_map(|(id, injury)| {
        let since = injury.onset.unwrap_or(injury.first_reported).min(injury.first_reported);
        let sport = injury.restricted.intersection(&sports).next()?;
        let held = (since..=injury.resolved.unwrap_or(Date::MAX)).contains(&session.date);
        held.then(|| format!(" The injury {id} barred {sport}."))
    });
    barred.unwrap_or_default()
}

/// A plan speaks for a week from its first session on, and for the days before that if it ran in the week before.
fn is_covered(now: &Situation, date: Date) -> bool {
    let has = |days: Days| now.plan.sessions.values().any(|session| days.contains(&session.date));
    has(monday_of(date)..=date) || has(week_of(date)) && has(week_of(shift(date, -7)))
}

/// One with no duration is, unless it is a walk.
fn is_training(entry: &Entry) -> bool {
    match entry.digest.figures.timer_s {
        seconds if entry.kind == ActivityType::Walk => seconds >= SHORT_WALK_S,
        seconds => !(1..SHORT_ACTIVITY_S).contains(&seconds),
    }
}

fn planned(now: &Situation, session: &Session) -> String {
    let length = minutes(now.estimate(session).seconds);
    format!("{:?} ({}, {length}, {})", excerpt(&session.name), session.sport, session.date)
}

fn done(entry: &Entry) -> String {
    let word = if entry.self_reported { " (self-reported)" } else { "" };
    match entry.digest.figures.timer_s {
        0 => format!("{}{word}", entry.kind),
        seconds => format!("{} of {}{word}", entry.kind, minutes(seconds)),
    }
}

fn minutes(seconds: u32) -> String {
    format!("{:.0} min", f64::from(seconds) / 60.0)
}
