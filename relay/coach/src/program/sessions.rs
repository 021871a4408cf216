//! The sessions of one week, at a given size.

use jiff::civil::Date;
use spotter_model::activity::ActivityType::{self, Cycle, Run, Strength, Swim};
use spotter_science::calendar::{days_between, shift};

use super::layout::{LEAST_LIFTING_MIN, Role, Slot};
use super::strand::{Strand, least_min};
use super::weeks::{Frame, Writer};
use crate::endurance::Recipe;
use crate::goal::RaceKind;
use crate::pace::Pace;
use crate::plan::Phase;
use crate::session::{Kind, Session};
use crate::situation::week_of;
use crate::strength::Lifting;

/// Of a week's minutes, so that some four fifths are easy.
const MOST_HARD_SHARE: f64 = 0.18;
/// A smaller week has no room for a second hard day.
const TWO_HARD_DAYS_MIN: f64 = 230.0;
const TIRING_S: u32 = 100 * 60;
const BRICK_MIN: u32 = 15;

impl Writer<'_> {
    /// The most important first.
    pub fn sessions(&self, frame: &Frame, scale: f64) -> Vec<Session> {
        let sized = self
            .strands
            .iter()
            .zip(&frame.sizes)
            .flat_map(|(strand, size)| self.share_out(frame, strand, *size, scale));
        let mut sized: Vec<(&Strand, Slot, u32)> = sized.collect();
        sized.sort_by_key(|(_, slot, _)| frame.layout.slots.iter().position(|other| other.date == slot.date));
        let week_min = f64::from(sized.iter().map(|(.., minutes)| minutes).sum::<u32>());
        let days = sized.first().map(|(_, slot, _)| week_of(slot.date));
        let done_hard = days.map_or(0, |days| self.within(days).filter(|effort| effort.is_hard).count());
        let hard_days = self.hard_days(frame, sized.len(), week_min);
        // The work grows over the first weeks that have any.
        let ramp = (0.6 + 0.1 * self.hard_weeks as f64).min(1.0);
        let work =
            |pace: Pace| (ramp * pace.most_work(week_min).min(MOST_HARD_SHARE * week_min / hard_days as f64)) as u32;

        let (mut sessions, mut hard, mut has_strides) = (vec![], done_hard, false);
        let (swims, mut has_swum) = (sized.iter().filter(|(strand, ..)| strand.sport == Swim).count(), false);
        for (strand, slot, minutes) in sized {
            let is_ready = strand.is_ready_for_intensity(self.weeks_loaded);
            let to_race = self.days_to_race(slot.date);
            let is_fresh = self.is_fresh_on(slot.date);
            let may_be_hard = is_ready && is_fresh && hard < hard_days && to_race >= 3;
            let (specific, general) = key_paces(self.setup.race_kind(), strand.sport);
            let is_rehearsal = frame.week.phase == Phase::Peak && frame.share == 1.0 && frame.index.is_multiple_of(2);
            let recipe = match slot.role {
                _ if strand.sport == Swim && !std::mem::replace(&mut has_swum, true) => match frame.week.phase {
                    // With one swim a week, every other one is for technique.
                    _ if frame.share < 1.0 || swims == 1 && frame.index.is_multiple_of(2) => Recipe::Easy,
                    Phase::Peak => Recipe::LongWith(Pace::Steady, 0),
                    _ => Recipe::Long,
                },
                _ if strand.walks() => Recipe::RunWalk(strand.stage.unwrap_or_default()),
                Role::Long
                    if may_be_hard
                        && is_rehearsal
                        && hard_days > 1
                        && specific == Pace::Steady
                        && hard == done_hard =>
                {
                    Recipe::LongWith(specific, work(specific))
                }
                Role::Long if is_fresh && to_race >= 5 => Recipe::Long,
                Role::Key if may_be_hard => {
                    let pace = match frame.week.phase {
                        Phase::Base => {
                            if strand.sport == Cycle {
                                Pace::Tempo
                            } else {
                                Pace::Threshold
                            }
                        }
                        Phase::Build if (frame.index + hard).is_multiple_of(2) => general,
                        Phase::Peak if hard > 0 => general,
                        _ => specific,
                    };
                    Recipe::Key(pace, work(pace))
                }
                Role::Key
                    if is_ready
                        && self.recovery_on(slot.date).is_none()
                        && !std::mem::replace(&mut has_strides, true) =>
                {
                    Recipe::Strides
                }
                _ => Recipe::Easy,
            };
            let session = self.now.endurance_session(slot.date, strand.sport, recipe, minutes);
            hard += usize::from(
                strand.sport != Swim && matches!(recipe, Recipe::LongWith(..))
                    || session.kind.is_some_and(Kind::is_hard),
            );
            sessions.push(session);
            sessions.extend(self.brick(frame, slot, minutes).filter(|_| recipe != Recipe::Easy));
        }
        sessions.extend(self.lifting(frame));
        sessions
    }

    /// The strand's slots, with their minutes. A small week has fewer sessions rather than tiny ones.
    fn share_out<'s>(
        &self,
        frame: &Frame,
        strand: &'s Strand,
        size: (f64, f64),
        scale: f64,
    ) -> Vec<(&'s Strand, Slot, u32)> {
        let (week, least) = (size.0 * scale, least_min(strand.sport));
        let mut slots: Vec<Slot> =
            frame.layout.slots.iter().filter(|slot| slot.sport == strand.sport).copied().collect();
        let Some(first) = slots.first().copied() else { return vec![] };
        let worthwhile = if strand.stage.is_some() { least } else { 1.5 * least };
        slots.truncate(((week / frame.share / worthwhile) as usize).max(if self.strands.len() > 1 { 1 } else { 2 }));
        let (count, most) = (slots.len(), self.most_min(first.date, strand.sport));
        let long = size.1.min(strand.long_share(count) * week).min(most).min(f64::from(first.free_min));
        let other = ((week - long) / (count - 1).max(1) as f64).min(strand.most_other * frame.share.sqrt()).min(size.1);
        let sized = slots.into_iter().enumerate().map(|(rank, slot)| {
            let wanted = match self.days_to_race(slot.date) {
                ..=2 => least + 5.0,
                3..=4 if rank == 0 => other,
                _ if rank == 0 && count > 1 && self.recovery_on(slot.date).is_some_and(|it| it.is_early()) => {
                    other.min(long)
                }
                _ if rank == 0 => long,
                // A warm-up and some work need half an hour, even in a taper.
                _ if rank == 1 && frame.week.phase == Phase::Taper && self.hard_weeks > 0 => other.max(30.0),
                _ => other,
            };
            let floor = if frame.share < 1.0 { least - 5.0 } else { least };
            let minutes = (wanted.round().min(most).max(floor) as u32).min(slot.free_min);
            (strand, slot, if minutes > 100 { minutes / 5 * 5 } else { minutes })
        });
        sized.filter(|(.., minutes)| *minutes >= 10).collect()
    }

    fn hard_days(&self, frame: &Frame, sessions: usize, week_min: f64) -> usize {
        let is_used_to_it = self.strands.iter().any(|strand| strand.habit.has_intensity);
        let is_roomy = sessions >= 4 && week_min >= TWO_HARD_DAYS_MIN && self.hard_weeks >= 2;
        let is_long_race = key_paces(self.setup.race_kind(), self.strands[0].sport).0 == Pace::Steady;
        match frame.week.phase {
            Phase::Taper => usize::from(self.hard_weeks > 0 || is_used_to_it),
            _ if frame.share < 1.0 => 0,
            Phase::Base => usize::from(is_used_to_it || self.weeks_loaded >= 6),
            // On four days, a long race's second hard day is its long one.
            Phase::Peak if is_long_race && sessions == 4 && frame.index % 2 == 1 => 1,
            Phase::Build if is_long_race && sessions == 4 => 1,
            Phase::Build | Phase::Peak => 1 + usize::from(is_roomy),
        }
    }

    /// The day before held nothing hard or long, and no race is just behind.
    fn is_fresh_on(&self, date: Date) -> bool {
        let is_after_long_day = self.was_long.is_some_and(|long| long == shift(date, -1));
        let mut yesterday = self.within(shift(date, -1)..=shift(date, -1));
        let has_raced = self.within(shift(date, -5)..=date).any(|it| it.is_race) || self.recovery_on(date).is_some();
        !is_after_long_day && !has_raced && !yesterday.any(|it| it.is_hard || it.seconds >= TIRING_S)
    }

    fn days_to_race(&self, date: Date) -> i32 {
        let ahead = self.races.iter().map(|race| days_between(date, race.date)).filter(|days| *days >= 0);
        ahead.min().unwrap_or(i32::MAX)
    }

    /// A triathlete's short run straight after the long ride.
    fn brick(&self, frame: &Frame, ride: Slot, minutes: u32) -> Option<Session> {
        let runs = self.strands.iter().any(|strand| strand.sport == Run && !strand.walks());
        let is_due = matches!(frame.week.phase, Phase::Build | Phase::Peak) && frame.share == 1.0;
        let fits = (ride.sport, ride.role) == (Cycle, Role::Long) && minutes + BRICK_MIN <= ride.free_min;
        (runs && is_due && fits).then(|| Session {
            name: "Run off the bike".into(),
            purpose: "Learn to run on legs that have just ridden".into(),
            ..self.now.endurance_session(ride.date, Run, Recipe::Easy, BRICK_MIN)
        })
    }

    fn lifting(&self, frame: &Frame) -> Vec<Session> {
        let is_light = frame.share < 1.0;
        let session = |(nth, &(date, minutes)): (usize, &(Date, u32))| {
            let minutes = if is_light { (2 * minutes / 3).max(LEAST_LIFTING_MIN) } else { minutes };
            let minutes = f64::from(minutes).min(self.most_min(date, Strength)) as u32;
            let turn = Some(frame.index * frame.layout.lifts.len() + nth);
            self.now.strength_session(date, minutes, Lifting { is_light, turn, equipment: None })
        };
        frame.layout.lifts.iter().enumerate().map(session).collect()
    }
}

/// The effort that is nearest to the race's, and the one that supports it.
fn key_paces(race: Option<RaceKind>, sport: ActivityType) -> (Pace, Pace) {
    match (race, sport) {
        (Some(RaceKind::FiveK), _) => (Pace::Vo2max, Pace::Threshold),
        (Some(RaceKind::TenK), _) => (Pace::TenK, Pace::Threshold),
        (Some(RaceKind::Half | RaceKind::OlympicTriathlon), _) => (Pace::Tempo, Pace::Threshold),
        (Some(RaceKind::Marathon), _) => (Pace::Steady, Pace::Threshold),
        (Some(RaceKind::Trail), Run) => (Pace::Hill, Pace::Tempo),
        (Some(RaceKind::Fondo), _) => (Pace::Tempo, Pace::Threshold),
        (Some(RaceKind::HalfTriathlon | RaceKind::FullTriathlon), _) => (Pace::Steady, Pace::Tempo),
        _ => (Pace::Threshold, Pace::Vo2max),
    }
}
