//! Writes a program's weeks in turn, each as full as the weeks before it allow.

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_science::calendar::{Days, days_between, days_ending, each_day, shift};

use super::layout::{self, Layout, Lifts};
use super::strand::Strand;
use crate::availability::Weekday;
use crate::gates::most_week_load;
use crate::outlook::Effort;
use crate::plan::{Phase, Setup, Week};
use crate::recovery::Recovery;
use crate::session::{Kind, PlanSport, Session};
use crate::situation::week_of;
use crate::{Limit, Situation};

/// A week's growth in minutes, where the methodology allows as much.
const GROWTH_PCT: f64 = 9.0;
const RECOVERY_SHARE: f64 = 0.7;
/// A week or two with little in them do not take the athlete back further than this share of their habit.
const LEAST_OF_HABIT: f64 = 0.7;

pub struct Writer<'a> {
    pub now: &'a Situation<'a>,
    pub setup: &'a Setup,
    /// The first day that may be given a session.
    pub from: Date,
    pub strands: Vec<Strand>,
    pub lifts: Lifts,
    /// The goal's sessions, and those of the races on the way to it.
    pub races: Vec<Session>,
    /// What was done before the program, and then what it has written.
    pub efforts: Vec<Effort<'a>>,
    /// The day of the last long session that it wrote.
    pub was_long: Option<Date>,
    pub weeks_loaded: usize,
    pub hard_weeks: usize,
}

/// One week, as it is asked for.
pub struct Frame<'a> {
    pub index: usize,
    pub week: &'a Week,
    pub layout: Layout,
    /// Of a week of loading.
    pub share: f64,
    /// For each strand: the minutes of the week, and of its long session.
    pub sizes: Vec<(f64, f64)>,
}

impl Writer<'_> {
    pub fn write(&mut self, weeks: &[Week], start: Date) -> Vec<Session> {
        (0..weeks.len()).flat_map(|index| self.week(&weeks[index..], index, shift(start, 7 * index as i32))).collect()
    }

    fn week(&mut self, left: &[Week], index: usize, monday: Date) -> Vec<Session> {
        let (now, days) = (self.now, week_of(monday));
        let frame = self.frame(left, index, monday);
        let races: Vec<Session> = self.races.iter().filter(|race| days.contains(&race.date)).cloned().collect();
        let before = [-7, -14, -21, -28].map(|back| self.load(&week_of(shift(monday, back))));
        let mut most = most_week_load(now, before, monday, &self.efforts);
        if frame.share < 1.0 && index > 0 {
            most = most.min(before[0].max(before[1]) * (frame.share + 0.1));
        }
        let load = |sessions: &[Session]| sessions.iter().map(|session| now.estimate(session).load).sum::<f64>();
        let is_starting = self.weeks_loaded < 2 && frame.share == 1.0 && now.recovery().is_none();
        let least = if is_starting { self.least_scale(&frame) } else { 0.0 };
        let mut sessions = vec![];
        for scale in (15..=50).rev().map(|step| f64::from(step) / 50.0) {
            sessions = self.sessions(&frame, scale);
            if load(&sessions) <= most || scale <= least {
                break;
            }
        }
        if frame.share == 1.0 {
            self.advance(&sessions);
        }
        sessions.retain(|session| self.has_room_for(session));
        // What is done already counts, and the least important sessions give way to it.
        let done = self.load(&days);
        while done > 0.0 && done + load(&sessions) > most && sessions.pop().is_some() {}
        self.was_long = sessions.iter().filter(|it| it.kind == Some(Kind::Long)).map(|it| it.date).max();
        sessions.extend(races);
        self.efforts.extend(sessions.iter().filter_map(|session| now.effort(session)));
        sessions
    }

    fn frame<'w>(&self, left: &'w [Week], index: usize, monday: Date) -> Frame<'w> {
        let (now, week) = (self.now, &left[0]);
        let race = self.races.iter().map(|race| race.date).find(|date| week_of(monday).contains(date));
        let to_goal = self.setup.race_date().map(|date| days_between(shift(monday, 3), date));
        let recovery = now.recovery_on(shift(monday, 3).max(self.from), &self.efforts);
        let share = match (week.phase, to_goal) {
            (_, Some(..=3)) => 0.5,
            _ if recovery.is_some_and(Recovery::is_early) => 0.5,
            _ if recovery.is_some() && week.phase != Phase::Taper => RECOVERY_SHARE,
            (Phase::Taper, Some(14..)) => 0.8,
            (Phase::Taper, _) => 0.62,
            _ if week.is_recovery || race.is_some() => RECOVERY_SHARE,
            _ => 1.0,
        };
        let is_loading = |week: &&Week| !week.is_recovery && week.phase != Phase::Taper;
        // A race on the way takes a week of loading with it.
        let on_the_way = self.races.iter().filter(|it| it.date >= monday && Some(it.date) != self.setup.race_date());
        let weeks_left = left.iter().filter(is_loading).count().saturating_sub(on_the_way.count());
        let rise = 1.0 + now.limit(Limit::WeeklyRisePct).min(GROWTH_PCT) / 100.0;
        let size = |strand: &Strand| match share == 1.0 && self.weeks_loaded > 0 {
            true => (strand.week * rise, strand.next_long(weeks_left)),
            false => (strand.week * share, strand.long * share),
        };
        let mut wanted = layout::wanted(self.setup.sport, self.setup.days, index);
        if let [only] = &self.strands[..] {
            wanted.truncate(only.most_sessions(index));
        }
        let second_long_min = self.strands.get(1).map_or(0, |strand| strand.most_long as u32);
        let anchor = race.unwrap_or_else(|| self.long_date(monday));
        let layout = Layout::new(now, anchor, &wanted, second_long_min, &self.lifts);
        Frame { index, week, layout, share, sizes: self.strands.iter().map(size).collect() }
    }

    /// The usual day, unless the athlete has little time on it that week.
    fn long_date(&self, monday: Date) -> Date {
        let rank = |date: &Date| {
            let free = layout::free_min(self.now, *date);
            (Weekday::of(*date) == self.setup.long_day && free >= 30, free)
        };
        each_day(&week_of(monday)).max_by_key(rank).unwrap_or(monday)
    }

    fn least_scale(&self, frame: &Frame) -> f64 {
        let habit: f64 = self.strands.iter().map(|strand| strand.habit.week_min).sum();
        LEAST_OF_HABIT * habit / frame.sizes.iter().map(|(week, _)| week).sum::<f64>()
    }

    /// The next week of loading grows from what this one really holds.
    fn advance(&mut self, sessions: &[Session]) {
        let now = self.now;
        for strand in &mut self.strands {
            let own = sessions.iter().filter(|session| session.sport.activity() == Some(strand.sport));
            let minutes: Vec<f64> = own.map(|session| f64::from(now.estimate(session).seconds) / 60.0).collect();
            if let Some(longest) = minutes.iter().copied().reduce(f64::max) {
                // A week that was cut short by the athlete's diary loses little of what was built.
                strand.week = minutes.iter().sum::<f64>().max(0.85 * strand.week);
                strand.long = longest.max(0.85 * strand.long);
                strand.stage = strand.stage.map(|stage| stage + 1);
            }
        }
        self.weeks_loaded += 1;
        self.hard_weeks += usize::from(sessions.iter().any(|session| now.estimate(session).is_hard));
    }

    fn has_room_for(&self, session: &Session) -> bool {
        let rest_days = (self.now.limit(Limit::RestDaysAfterRace) as i32).max(2);
        let raced = self.efforts.iter().filter(|effort| effort.is_race).map(|effort| effort.date);
        let mut races = raced.chain(self.races.iter().map(|race| race.date));
        let clear_before = if session.sport == PlanSport::Strength { 3 } else { 0 };
        let is_near_race = races.any(|race| (-clear_before..=rest_days).contains(&days_between(race, session.date)));
        let is_after_goal = self.setup.race_date().is_some_and(|race| session.date > race);
        let has_trained = !self.now.training.entries(&(session.date..=session.date)).is_empty();
        let is_resting = self.recovery_on(session.date).is_some_and(Recovery::is_rest);
        session.date >= self.from && !is_resting && !is_near_race && !is_after_goal && !has_trained
    }

    /// From a race that was done, or that the program holds.
    pub fn recovery_on(&self, date: Date) -> Option<Recovery> {
        let is_unwritten = |race: &&Session| !self.efforts.iter().any(|it| it.is_race && it.date == race.date);
        let ahead: Vec<Effort> = self.races.iter().filter(is_unwritten).filter_map(|it| self.now.effort(it)).collect();
        self.now.recovery_on(date, self.efforts.iter().chain(&ahead))
    }

    pub fn within(&self, days: Days) -> impl Iterator<Item = &Effort<'_>> {
        self.efforts.iter().filter(move |effort| days.contains(&effort.date))
    }

    fn load(&self, days: &Days) -> f64 {
        self.within(days.clone()).map(|effort| effort.load).sum()
    }

    /// The longest session, in minutes, that is no jump on the four weeks before that day's.
    pub fn most_min(&self, date: Date, sport: ActivityType) -> f64 {
        let before = self.within(days_ending(shift(*week_of(date).start(), -1), 28));
        let longest =
            before.filter(|it| it.sport == sport && !it.is_race).map(|it| it.seconds).max().filter(|s| *s > 0);
        longest.map_or(f64::INFINITY, |s| f64::from(s) / 60.0 * (1.0 + self.now.limit(Limit::LongRisePct) / 100.0))
    }
}
