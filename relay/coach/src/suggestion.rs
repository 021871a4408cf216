//! What to do today: the planned session as readiness allows, or a new one.

use std::collections::BTreeSet;

use spotter_model::activity::ActivityType::{self, Cycle, Run, Strength, Swim};
use spotter_model::workout::{Block, Intensity, Step, StepEnd};
use spotter_science::calendar::{days_ending, shift};

use crate::endurance::Recipe;
use crate::pace::Pace;
use crate::readiness::{Level, Readiness};
use crate::recovery::Layoff;
use crate::session::{Kind, PlanSport, Session, SessionId};
use crate::strength::{self, Lifting};
use crate::{Equipment, Situation};

const LEAST_MIN: u32 = 10;
const NOTE_CHARS: usize = 1000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Wish<'a> {
    /// By default today's.
    pub planned: Option<(&'a SessionId, &'a Session)>,
    pub sport: Option<ActivityType>,
    /// The most that there is time for.
    pub minutes: Option<u32>,
    /// By default the profile's.
    pub equipment: Option<&'a BTreeSet<Equipment>>,
}

#[derive(Clone, Debug)]
pub struct Suggestion<'a> {
    pub replaces: Option<(&'a SessionId, &'a Session)>,
    pub session: Session,
    /// With the suggestion's own reasons and unknowns added.
    pub readiness: Readiness,
}

impl<'a> Situation<'a> {
    pub fn suggest(&self, wish: Wish<'a>) -> Suggestion<'a> {
        let (today, mut why) = (self.today(), self.readiness());
        let mut open = self.matching(&(today..=today)).sessions.into_iter().filter(|it| it.standing.is_open());
        let todays = open.find(|it| wish.sport.is_none_or(|sport| it.session.sport.activity() == Some(sport)));
        let replaces = wish.planned.or(todays.map(|it| (it.id, it.session)));
        let planned = replaces.map(|(_, it)| Session { date: it.date.max(today), ..it.clone() });
        let is_same_sport = |it: &Session| wish.sport.is_none_or(|sport| it.sport.activity() == Some(sport));
        let planned = planned.or_else(|| self.unfinished(is_same_sport, &mut why)).filter(is_same_sport);
        let date = replaces.map_or(today, |(_, planned)| planned.date.max(today));
        let is_race = planned.as_ref().is_some_and(|it| it.kind == Some(Kind::Race));
        let has_raced = self.recovery().is_some_and(|it| date <= shift(it.race, it.rest_days));
        let session = match planned {
            Some(planned) if planned.is_rest() => {
                why.reasons.push("it is a rest day, and stays one".into());
                planned
            }
            _ if why.level == Level::Rest || has_raced && !is_race => self.rest(),
            Some(planned) => match self.objection(&planned) {
                None => self.eased(planned, wish.minutes, &mut why),
                Some(reason) => {
                    why.reasons.push(reason);
                    self.fresh(Wish { sport: None, ..wish }, &mut why)
                }
            },
            None => self.fresh(wish, &mut why),
        };
        if date > today {
            why.unknowns.push(format!("readiness on {date}: this goes by today's"));
        }
        Suggestion { replaces, session: Session { date, ..session }, readiness: why }
    }

    /// Whether it has been fitted to this readiness today, so that asking again does not shrink it again.
    pub fn is_eased(&self, session: &Session, level: Level) -> bool {
        session.note.as_ref().is_some_and(|note| note.starts_with(&self.eased_mark(level)))
    }

    /// Why a session should give way to another sport.
    fn objection(&self, session: &Session) -> Option<String> {
        let barred = self.bar(session).map(|(sport, bar)| bar.briefly(sport));
        barred.or_else(|| self.sports(session).into_iter().find_map(|sport| Some(self.spares(sport)?.spared(sport))))
    }

    /// What is left of a session that was stopped early today.
    fn unfinished(&self, is_wanted: impl Fn(&Session) -> bool, why: &mut Readiness) -> Option<Session> {
        let sessions = self.matching(&(self.today()..=self.today())).sessions;
        let mut wanted = sessions.iter().filter(|it| is_wanted(it.session));
        let (matched, left) = wanted.find_map(|it| Some((it, self.share_left(it)?)))?;
        why.reasons.push(format!(
            "{} was stopped with {:.0} % of it left. Ask why; if nothing hurts, the rest of it can still be done",
            matched.id,
            100.0 * left
        ));
        Some(shortened(matched.session, left))
    }

    fn eased_mark(&self, level: Level) -> String {
        format!("Eased on {}: readiness was {level}.", self.today())
    }

    fn rest(&self) -> Session {
        Session::new(self.today(), PlanSport::Rest, "Rest", "")
    }

    fn eased(&self, planned: Session, minutes: Option<u32>, why: &mut Readiness) -> Session {
        let before = self.estimate(&planned);
        let (mark, is_eased) = (self.eased_mark(why.level), self.is_eased(&planned, why.level));
        let for_time = minutes.map_or(1.0, |minutes| 60.0 * f64::from(minutes) / f64::from(before.seconds.max(1)));
        let too_soon = self.too_soon(&planned).filter(|_| !is_eased);
        why.reasons
            .extend(too_soon.map(|(it, _)| format!("it was planned without a break of {} days in mind", it.days)));
        let scale = if is_eased { 1.0 } else { why.scale }.min(for_time).min(too_soon.map_or(1.0, |(_, share)| share));
        if scale >= 1.0 || planned.kind == Some(Kind::Race) {
            let since = if is_eased {
                "it has been eased already"
            } else if scale < 1.0 {
                "a race is not eased"
            } else {
                "nothing calls for less"
            };
            why.reasons.push(format!("the session stays as planned, since {since}"));
            return planned;
        }
        let note = [mark, planned.note.clone().unwrap_or_default()].join(" ").trim().chars().take(NOTE_CHARS).collect();
        let short = if planned.sets.is_empty() { shortened(&planned, scale) } else { strength::eased(&planned, scale) };
        let recipe = if why.level == Level::Recovery { Recipe::Recovery } else { Recipe::Easy };
        let gentle = planned.sport.activity().filter(|_| planned.sets.is_empty()).map(|sport| {
            self.endurance_session(
                planned.date,
                sport,
                recipe,
                ((scale * f64::from(before.seconds) / 60.0) as u32).max(1),
            )
        });
        // A test in part is no test, and short efforts end sooner than their share of the session.
        let is_too_much = |gentle: &Session| {
            let (short, load) = (self.estimate(&short), self.estimate(gentle).load);
            let overruns = minutes.is_some_and(|minutes| short.seconds > 60 * minutes);
            let is_intense = before.is_hard || short.load > 1.05 * load && planned.workout.is_some();
            planned.kind == Some(Kind::Test)
                || overruns
                || why.level >= Level::Easy && is_intense
                || too_soon.is_some() && before.is_hard
        };
        let percent = 100.0 * scale;
        let session = match gentle.filter(|gentle| is_too_much(gentle) && self.bar(gentle).is_none()) {
            Some(gentle) => {
                why.reasons.push(format!("the intensity is taken out, and the length is {percent:.0} % of the plan"));
                Session { purpose: if before.is_hard { gentle.purpose.clone() } else { planned.purpose }, ..gentle }
            }
            None => {
                why.reasons.push(format!("the purpose is kept, with about {percent:.0} % of the work"));
                short
            }
        };
        Session { note: Some(note), ..session }
    }

    fn fresh(&self, wish: Wish, why: &mut Readiness) -> Session {
        let (today, equipment) = (self.today(), wish.equipment.or(self.equipment));
        let has = |it: Equipment| equipment.map(|all| all.contains(&it));
        let is_at_hand = |sport: &ActivityType| match sport {
            Cycle => has(Equipment::Bike).max(has(Equipment::Trainer)).unwrap_or(self.capacity(Cycle).is_some()),
            Swim => has(Equipment::Pool) == Some(true),
            _ => true,
        };
        let mut usual = [Run, Cycle, Swim];
        usual.sort_by(|one, other| self.habit(*other).week_min.total_cmp(&self.habit(*one).week_min));
        let mut sports = wish.sport.into_iter().chain(usual.into_iter().filter(is_at_hand)).chain([Strength]);
        let open = sports.find(|sport| {
            // A new strength session leaves out what loads an injury.
            let spared = self.spares(*sport).filter(|_| *sport != Strength || self.injured_sites().is_empty());
            let reason = self.restrictions.bar(*sport).map(|bar| bar.briefly(*sport));
            let reason = reason.or(spared.map(|hurt| hurt.spared(*sport)));
            why.reasons.extend(reason.clone().filter(|reason| !why.reasons.contains(reason)));
            reason.is_none()
        });
        let free = wish.minutes.or(self.availability.minutes_on(today)).unwrap_or(u32::MAX);
        let Some(sport) = open.filter(|_| free >= LEAST_MIN) else {
            why.reasons.push("no sport is open today, or there is no time for one".into());
            return self.rest();
        };
        let (habit, prescription) = (self.habit(sport), self.prescription(Some(sport)));
        let is_training = |seconds: u32| seconds == 0 || seconds >= 60 * LEAST_MIN;
        let has_trained =
            self.training.entries(&(today..=today)).iter().any(|it| is_training(it.digest.figures.timer_s));
        let layoff = self.layoff(Some(sport)).filter(|_| self.capacity(sport).is_some());
        let before_break = layoff.and_then(|it| Some(it.share * self.habit_until(sport, it.after).session_min?));
        let usual_min = before_break.or(habit.session_min).unwrap_or_else(|| self.starting_long(sport));
        why.reasons.extend(layoff.map(|it| {
            let Layoff { days, after, share } = it;
            format!(
                "the way back from {days} days without {sport} after {after} makes it {:.0} % of what was usual",
                100.0 * share
            )
        }));
        let scale =
            why.scale * prescription.scale.min(if why.scale < 1.0 || habit.session_min.is_none() { 1.0 } else { 2.0 });
        let minutes =
            ((usual_min * scale * if has_trained { 0.6 } else { 1.0 }).round() as u32).max(LEAST_MIN).min(free);
        why.reasons.extend(prescription.reasons);
        why.reasons.extend(has_trained.then(|| "the athlete has trained today already".into()));
        match habit.session_min {
            Some(usual) => why.reasons.push(format!("a usual {sport} of the last four weeks is {usual:.0} min")),
            None => why.unknowns.push(format!("what the athlete is used to: no {sport} is on record in four weeks")),
        }
        why.unknowns.extend(self.basis(sport).caveat(sport));
        if sport == Strength {
            return self.strength_session(today, minutes, Lifting { is_light: why.scale < 1.0, turn: None, equipment });
        }
        let (near, week) = (shift(today, -2)..=shift(today, 1), days_ending(shift(today, 1), 8));
        let outlook = self.outlook(self.plan, &week);
        let is_near_hard = outlook.within(&near).iter().any(|it| it.is_hard || it.is_race || it.seconds >= 90 * 60);
        let is_rested =
            !is_near_hard && layoff.is_none() && outlook.within(&week).iter().filter(|it| it.is_hard).count() < 2;
        let recipe = match self.run_walk_stage().filter(|_| sport == Run) {
            Some(stage) => Recipe::RunWalk(stage),
            None if why.level == Level::Recovery || has_trained => Recipe::Recovery,
            None if why.level == Level::Ready && scale >= 1.0 && is_rested && habit.days_a_week >= 3.0 => {
                why.reasons.push("the athlete is ready, and the days around this one hold nothing hard".into());
                Recipe::Key(Pace::Threshold, (0.7 * Pace::Threshold.most_work(habit.week_min)) as u32)
            }
            None => {
                why.reasons
                    .push("it is easy, since a hard day needs known good readiness, a habit and rested legs".into());
                Recipe::Easy
            }
        };
        let session = self.endurance_session(today, sport, recipe, minutes);
        why.reasons.extend(self.belt_caveat(&session));
        if self.bar(&session).is_some() { self.rest() } else { session }
    }
}

/// The same targets, with fewer repeats or shorter steps. The warm-up of a hard session stays whole.
fn shortened(session: &Session, scale: f64) -> Session {
    let seconds = |seconds: u32| ((f64::from(seconds) * scale).round() as u32).max(1);
    let cut = |step: &mut Step| {
        step.end = match step.end {
            StepEnd::Seconds(whole) => StepEnd::Seconds(seconds(whole)),
            StepEnd::Distance(far) => StepEnd::Distance(spotter_model::Meters((far.0 * scale).round().max(1.0))),
            StepEnd::Open => StepEnd::Open,
        };
        step.cues.retain(|cue| !matches!(step.end, StepEnd::Seconds(end) if cue.at_secs >= end));
    };
    let (mut short, is_hard) = (session.clone(), session.kind.is_some_and(Kind::is_hard));
    for block in short.workout.iter_mut().flat_map(|workout| &mut workout.blocks) {
        match block {
            Block::Step(step) if is_hard && step.intensity == Some(Intensity::Warmup) => {}
            Block::Step(step) => cut(step),
            Block::Repeat { times, .. } if *times >= 4 => *times = ((f64::from(*times) * scale) as u32).max(1),
            Block::Repeat { steps, .. } => steps.iter_mut().for_each(cut),
        }
    }
    let distance_m = session.distance_m.map(|far| spotter_model::Meters((far.0 * scale).round().max(50.0)));
    Session { duration_s: session.duration_s.map(|whole| seconds(whole).max(60)), distance_m, ..short }
}

#[cfg(test)]
mod tests;
