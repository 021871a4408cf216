//! Drafts a program by rule, changes its phase, or ends it.

use std::collections::BTreeMap;

use jiff::civil::Date;
use spotter_model::activity::ActivityType::{self, Cycle, Run, Strength, Swim};
use spotter_science::calendar::{days_between, days_ending, monday_of, shift};

use super::layout::{self, LEAST_LIFTING_MIN, Lifts};
use super::strand::Strand;
use super::weeks::Writer;
use super::{cautions, phases};
use crate::availability::Weekday;
use crate::goal::{Goal, GoalId, RaceKind};
use crate::plan::{MOST_WEEKS, Phase, Program, Setup, Week};
use crate::session::{Kind, Session};
use crate::{Limit, PlanChange, Situation};

const WEEKS_WITHOUT_RACE: usize = 12;

/// What is left out comes from the athlete's record.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub name: Option<String>,
    pub goal_id: Option<GoalId>,
    /// One without a date is on the long day of the last week.
    pub race: Option<Goal>,
    pub sport: Option<ActivityType>,
    pub weeks: Option<usize>,
    pub days: Option<usize>,
    pub long_day: Option<Weekday>,
    pub strength_days: Option<usize>,
    /// One for each week.
    pub phases: Option<Vec<Phase>>,
    pub claimed_capacity_s: Option<u32>,
    pub first_long_s: Option<u32>,
    pub easy_start_reason: Option<String>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Undraftable {
    #[error("the race on {0} is not ahead")]
    RaceIsPast(Date),
    #[error(
        "a program has 1 to {MOST_WEEKS} weeks, and this would have {0}; for a far race, begin with one that has none"
    )]
    Length(usize),
    #[error("the race and the phases or weeks disagree: {needed} weeks from {start} are needed, and {given} are given")]
    Disagree { start: Date, needed: usize, given: usize },
    #[error("sport: programs are drafted for RUN, CYCLE and triathlons; give one, or use propose_plan")]
    Sport,
    #[error("distanceMeters: a race of this kind needs it, or targetTimeSec")]
    RaceLength,
    #[error("daysPerWeek: a triathlon needs at least 3")]
    TooFewDays,
    #[error("the athlete has no time to train in these weeks; see update_profile")]
    NoTime,
    #[error("no drafted program has weeks left; propose a new one")]
    NoProgram,
}

impl Situation<'_> {
    pub fn draft_program(&self, request: &Request) -> Result<PlanChange, Undraftable> {
        let mut setup = self.setup(request)?;
        let from = self.first_day(&setup);
        let start = monday_of(from);
        let given = request.phases.as_ref().map(Vec::len).or(request.weeks);
        let count = match setup.race_date() {
            Some(date) if date < from => return Err(Undraftable::RaceIsPast(date)),
            Some(date) => days_between(start, date).unsigned_abs() as usize / 7 + 1,
            None => {
                given.or(setup.race_kind().map(|it| it.template().phases.iter().sum())).unwrap_or(WEEKS_WITHOUT_RACE)
            }
        };
        if !(1..=MOST_WEEKS).contains(&count) {
            return Err(Undraftable::Length(count));
        }
        if let Some(given) = [given, request.weeks].into_iter().flatten().find(|given| *given != count) {
            return Err(Undraftable::Disagree { start, needed: count, given });
        }
        if let Some(race) = &mut setup.race {
            let day = if setup.long_day == Weekday::Saturday { 5 } else { 6 };
            race.date = race.date.or(Some(shift(start, 7 * (count as i32 - 1) + day)));
        }
        let phases = request.phases.clone().unwrap_or_else(|| match setup.race_kind().zip(setup.race_date()) {
            Some((kind, date)) => {
                phases::towards_race(count, kind.template().phases, Weekday::of(date) <= Weekday::Wednesday)
            }
            None => phases::without_race(count),
        });
        self.write_program(request, setup, from, &phases)
    }

    /// The weeks that are left are drafted again, from what the athlete can do now.
    pub fn change_phase(&self, to: Phase) -> Result<PlanChange, Undraftable> {
        let old = self.plan.program.as_ref().ok_or(Undraftable::NoProgram)?;
        let setup = old.setup.clone().ok_or(Undraftable::NoProgram)?;
        let from = self.first_day(&setup).max(old.start);
        let (number, _) = old.week_of(from).ok_or(Undraftable::NoProgram)?;
        if let Some(date) = setup.race_date().filter(|date| *date < from) {
            return Err(Undraftable::RaceIsPast(date));
        }
        let (past, left) = old.weeks.split_at(number - 1);
        let mut change = self.write_program(&Request::default(), setup, from, &phases::changed(left, to))?;
        change.program = change.program.map(|new| Program {
            weeks: [past, &new.weeks].concat(),
            cautions: new.cautions,
            ..old.clone()
        });
        Ok(change)
    }

    /// With the sessions of its weeks that are still to do.
    pub fn end_program(&self) -> Option<PlanChange> {
        let days = self.plan.program.as_ref()?.days();
        let remove = self.undone(&(self.today().max(*days.start())..=*days.end())).into_iter().collect();
        Some(PlanChange { remove, end_program: true, ..PlanChange::default() })
    }

    fn setup(&self, request: &Request) -> Result<Setup, Undraftable> {
        let race = request.race.clone();
        let is_triathlon = race.as_ref().is_some_and(|race| race.legs().len() > 1);
        let standing = |sport| (self.restrictions.injury(sport).is_none(), self.habit(sport).week_min);
        let usual = if standing(Cycle) > standing(Run) { Cycle } else { Run };
        let sport = match &race {
            _ if is_triathlon => None,
            Some(race) => Some(race.sport().or(request.sport).ok_or(Undraftable::Sport)?),
            None => Some(request.sport.unwrap_or(usual)),
        };
        if sport.is_some_and(|sport| !matches!(sport, Run | Cycle)) {
            return Err(Undraftable::Sport);
        }
        if !is_triathlon && race.as_ref().is_some_and(|race| race.distance().is_none() && race.target_s.is_none()) {
            return Err(Undraftable::RaceLength);
        }
        let freed_days: f64 = self.barred_habits().filter(|_| sport == Some(Cycle)).map(|it| it.days_a_week).sum();
        let with_freed = |own: f64| own.max((own + freed_days).min(5.0));
        let usual_days = sport.map_or(6, |it| (with_freed(self.habit(it).days_a_week).round() as usize).clamp(3, 6));
        let days = request.days.unwrap_or(usual_days).clamp(1, 7);
        if is_triathlon && days < 3 {
            return Err(Undraftable::TooFewDays);
        }
        let has_time = |day: &Weekday| self.availability.usual.get(day).copied().unwrap_or_default();
        let roomiest = Weekday::ALL.iter().copied().max_by_key(has_time).unwrap_or(Weekday::Sunday);
        let usual_lifts = (self.habit(Strength).days_a_week.round() as usize).min(3);
        let usual_lifts = if self.restrictions.injury(Strength).is_some() { 0 } else { usual_lifts };
        Ok(Setup {
            goal_id: request.goal_id.clone(),
            race: race.map(|race| Goal { sport, ..race }),
            sport,
            days,
            long_day: request.long_day.unwrap_or(roomiest),
            strength_days: request.strength_days.unwrap_or(usual_lifts).min(6),
        })
    }

    /// Today, or next Monday when what is left of this week would be no proper start or may take no more load.
    fn first_day(&self, setup: &Setup) -> Date {
        let (today, monday) = (self.today(), shift(*self.this_week().end(), 1));
        let has_habit = sports(setup).iter().all(|sport| self.habit(*sport).days_a_week >= 1.5);
        let latest = if has_habit { Weekday::Thursday } else { Weekday::Monday };
        let is_flagged = ActivityType::ALL.iter().any(|sport| self.restrictions.flag(*sport).is_some());
        let is_race_week = setup.race_date().is_some_and(|date| date < monday);
        if is_race_week || Weekday::of(today) <= latest && !is_flagged { today } else { monday }
    }

    fn write_program(
        &self,
        request: &Request,
        setup: Setup,
        from: Date,
        phases: &[Phase],
    ) -> Result<PlanChange, Undraftable> {
        let (start, sports) = (monday_of(from), sports(&setup));
        let plain = if sports[0] == Run { "Running" } else { "Cycling" };
        let name = request.name.clone().or(setup.race.as_ref().map(|race| race.name.clone())).unwrap_or(plain.into());
        let mut program = Program::new(name, sports[0], start, phases.iter().copied().map(Week::new).collect());
        let last = *program.days().end();
        let old_last = self.plan.program.as_ref().map_or(last, |old| last.max(*old.days().end()));
        let mut change =
            PlanChange { remove: self.undone(&(from..=old_last)).into_iter().collect(), ..PlanChange::default() };

        let goal = setup.race.iter().flat_map(|race| self.race_sessions(race)).collect::<Vec<_>>();
        let is_open_length =
            setup.race_kind().is_some_and(|kind| matches!(kind, RaceKind::Trail | RaceKind::Fondo | RaceKind::Other));
        let race_min =
            goal.first().filter(|_| is_open_length).map(|race| f64::from(self.estimate(race).seconds) / 60.0);
        let mut strands: Vec<_> =
            sports.iter().map(|sport| Strand::new(self, *sport, setup.race.as_ref(), race_min)).collect();
        self.move_base_to_bike(&mut strands, &setup);
        strands.iter_mut().for_each(|strand| strand.week *= self.prescription(Some(strand.sport)).scale.min(1.0));
        if let Some(seconds) = request.first_long_s.or(request.claimed_capacity_s) {
            strands[0].long = (f64::from(seconds) / 60.0).min(strands[0].most_long);
        }
        let on_the_way = self.goals.races().into_iter().filter(|race| {
            (from..setup.race_date().unwrap_or(shift(last, 1))).contains(&race.date)
                && Some(race.id) != setup.goal_id.as_ref()
        });
        let on_the_way =
            on_the_way.flat_map(|race| self.race_sessions(race.goal)).filter(|race| self.bar(race).is_none());
        let cleared = self.plan.with(&change);
        let known = shift(start, -35)..=shift(start, 6);
        let mut writer = Writer {
            now: self,
            setup: &setup,
            from,
            strands,
            lifts: self.lifts_to_keep(setup.strength_days),
            races: on_the_way.chain(goal).collect(),
            efforts: self.outlook(&cleared, &known).within(&known).to_vec(),
            was_long: None,
            weeks_loaded: 0,
            hard_weeks: 0,
        };
        let is_recovering = |index: &usize| {
            let thursday = shift(start, 7 * *index as i32 + 3).max(from);
            phases[*index] != Phase::Taper && self.recovery_on(thursday, &writer.efforts).is_some()
        };
        let (after_race, rest) = phases.split_at((0..phases.len()).take_while(is_recovering).count());
        let after_race = after_race.iter().map(|&phase| Week { phase, is_recovery: true });
        program.weeks = after_race.chain(phases::with_recovery(rest)).collect();
        let mut sessions = writer.write(&program.weeks, start);
        sessions.iter_mut().filter(|it| it.kind == Some(Kind::Race)).for_each(|race| {
            race.note =
                self.length_is_unknown(race).then(|| "Nothing on record tells a time. Walk when you need to.".into());
        });
        sessions.sort_by_key(|session| session.date);
        if sessions.is_empty() {
            return Err(Undraftable::NoTime);
        }
        self.ground(&mut program, request, &sessions);
        program.cautions = cautions::find(&writer, &program, &sessions);
        program.setup = Some(setup.clone());
        sessions.into_iter().for_each(|session| drop(change.add(self.plan, session)));
        Ok(PlanChange { program: Some(program), ..change })
    }

    /// Fitness from running that the program cannot hold carries over to the bike. Legs do not take the reverse.
    fn move_base_to_bike(&self, strands: &mut [Strand], setup: &Setup) {
        let wanted = layout::wanted(setup.sport, setup.days, 0);
        let slots = |sport| wanted.iter().filter(|(own, _)| *own == sport).count();
        let (days, mut minutes) =
            self.barred_habits().fold((0.0, 0.0), |sum, it| (sum.0 + it.days_a_week, sum.1 + it.week_min));
        if let Some(run) = strands.iter_mut().find(|strand| strand.sport == Run && setup.sport.is_none()) {
            let kept = run.week.min(run.usual_week(slots(Run)));
            minutes += std::mem::replace(&mut run.week, kept) - kept;
        }
        if let Some(ride) = strands.iter_mut().find(|strand| strand.sport == Cycle) {
            ride.take_on(days, minutes, slots(Cycle));
        }
    }

    /// Fills in what the gates check: the claims, or else the record.
    fn ground(&self, program: &mut Program, request: &Request, sessions: &[Session]) {
        let capacity_s = self.capacity(program.sport).map(|capacity| capacity.seconds);
        let first = sessions.iter().filter(|it| it.date < shift(program.start, 14) && it.kind != Some(Kind::Race));
        let first = first.filter(|it| it.sport.activity() == Some(program.sport));
        let by_week = first.map(|it| (monday_of(it.date), it.kind == Some(Kind::Long), self.estimate(it).seconds));
        let first_s = by_week
            .max_by_key(|(monday, is_long, seconds)| (*is_long, std::cmp::Reverse(*monday), *seconds))
            .map(|it| it.2);
        let is_low = first_s.zip(capacity_s).is_some_and(|(first, capacity)| {
            100.0 * f64::from(first) < self.limit(Limit::FirstLongMinPct) * f64::from(capacity)
        });
        let own_reason = (is_low && request.first_long_s.is_none()).then(|| {
            "Recent weeks, the time available or the race call for less than the longest session on record".into()
        });
        program.claimed_capacity_s = request.claimed_capacity_s.or(capacity_s);
        program.first_long_s = request.first_long_s.or(first_s);
        program.easy_start_reason = request.easy_start_reason.clone().or(own_reason);
    }

    fn lifts_to_keep(&self, days: usize) -> Lifts {
        let mut counts = BTreeMap::<Weekday, usize>::new();
        for entry in self.training.entries(&days_ending(self.today(), 28)).iter().filter(|it| it.kind == Strength) {
            *counts.entry(Weekday::of(entry.date)).or_default() += 1;
        }
        let minutes =
            self.habit(Strength).session_min.map_or(20, |minutes| (minutes as u32).clamp(LEAST_LIFTING_MIN, 60));
        Lifts {
            days,
            minutes,
            usual_days: counts.into_iter().filter(|(_, count)| *count >= 2).map(|(day, _)| day).collect(),
        }
    }
}

/// The first is the one that the program's capacity is of.
fn sports(setup: &Setup) -> Vec<ActivityType> {
    setup.sport.map_or(vec![Cycle, Run, Swim], |sport| vec![sport])
}
