//! The figures and verdicts of a week and a month.

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_model::{Bpm, Meters, words};

use super::{NewBest, Totals, Training, WorkoutType};
use crate::calendar::{Days, days_between, days_ending, each_day, monday_of, shift};
use crate::fitness::{Fitness, Form, LoadChange};
use crate::numbers::mean;
use crate::race::USUAL_RACES;

/// What weeks and months have in common. Changes are from the eve of the first day.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    pub days: Days,
    /// The last day, or today while the period lasts.
    pub until: Date,
    pub is_finished: bool,
    pub all: Totals,
    pub runs: Totals,
    pub longest_run: Option<(Date, Meters)>,
    pub bests: Vec<NewBest>,
    pub fitness: Option<Fitness>,
    pub ctl_change: Option<f64>,
    pub index_change: Option<f64>,
    pub effective_vdot_change: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WeekReport {
    pub period: Period,
    pub ratio: Option<f64>,
    /// Seconds at each usual race distance; negative is faster.
    pub prediction_changes: Vec<(Meters, f64)>,
    pub wellness: Option<WeekWellness>,
    pub plan: Option<PlanCount>,
    pub themes: Vec<Theme>,
    pub concerns: Vec<Concern>,
}

/// The planned sessions, and how those stand that are not still to come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlanCount {
    pub planned: u32,
    pub completed: u32,
    pub on_their_word: u32,
    pub probable: u32,
    pub missed: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WeekWellness {
    pub days_with_data: u32,
    pub mean_sleep_s: Option<f64>,
    pub low_hrv_days: u32,
    pub resting_drift: Option<Bpm>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MonthReport {
    pub period: Period,
    /// Each week that has begun: its Monday, its runs within the month, and the report of the whole week.
    pub weeks: Vec<(Date, Totals, Option<WeekReport>)>,
}

words! {
    /// From best to worst.
    pub enum Verdict {
        OnTrack = "on_track",
        Attention = "attention",
        Warning = "warning",
    }
}

words! {
    pub enum Concern {
        LoadSpike = "load_spike",
        Overreaching = "overreaching",
        PoorRecovery = "poor_recovery",
        LoadRising = "load_rising",
        LoadFalling = "load_falling",
        VolumeSpike = "volume_spike",
        Monotony = "monotony",
        ShortSleep = "short_sleep",
        LowHrv = "low_hrv",
        RaisedRestingHr = "raised_resting_hr",
        BehindPlan = "behind_plan",
    }
}

words! {
    pub enum Theme {
        Race = "race",
        Intervals = "intervals",
        Tempo = "tempo",
        Long = "long",
        Easy = "easy",
        Strength = "strength",
        CrossTraining = "cross_training",
        Build = "build",
        Recovery = "recovery",
        Rest = "rest",
    }
}

impl Training {
    /// Of the week that holds `date`; `None` if it has neither an activity nor a wellness reading.
    pub fn week_report(&self, date: Date) -> Option<WeekReport> {
        self.week_report_against(date, None)
    }

    /// A week that has begun and has a plan always has a report.
    pub fn week_report_against(&self, date: Date, plan: Option<PlanCount>) -> Option<WeekReport> {
        let monday = monday_of(date);
        let period = self.period(monday..=shift(monday, 6))?;
        let wellness = self.week_wellness(&(monday..=period.until));
        if period.all.activities == 0 && wellness.is_none() && plan.is_none() {
            return None;
        }
        let change = |distance| {
            self.ability_change(period.until, period.length(), |ability| Some(ability.runner.time(distance)))
        };
        let mut report = WeekReport {
            ratio: self.overall.ratio(period.until),
            prediction_changes: USUAL_RACES
                .iter()
                .filter_map(|&distance| Some((distance, change(distance)?)))
                .collect(),
            wellness,
            plan,
            themes: self.themes(&period),
            concerns: vec![],
            period,
        };
        report.concerns = self.concerns(&report);
        Some(report)
    }

    /// Of the month that holds `date`; `None` if it has no activity.
    pub fn month_report(&self, date: Date) -> Option<MonthReport> {
        let (first, last) = (date.first_of_month(), date.last_of_month());
        let period = self.period(first..=last).filter(|period| period.all.activities > 0)?;
        let weeks = each_day(&(monday_of(first)..=period.until)).step_by(7).map(|monday| {
            let within = monday.max(first)..=shift(monday, 6).min(last);
            (monday, self.totals(&within, Some(ActivityType::Run)), self.week_report(monday))
        });
        Some(MonthReport { weeks: weeks.collect(), period })
    }

    /// `None` until it has begun.
    pub fn period(&self, days: Days) -> Option<Period> {
        let until = Some(self.today().min(*days.end())).filter(|until| until >= days.start())?;
        let length = days_between(*days.start(), until) + 1;
        let runs = self.entries(&days).iter().filter(|entry| entry.kind == ActivityType::Run);
        let distances = runs.filter_map(|run| Some((run.date, run.digest.figures.distance?)));
        Some(Period {
            until,
            is_finished: *days.end() < self.today(),
            all: self.totals(&days, None),
            runs: self.totals(&days, Some(ActivityType::Run)),
            longest_run: distances.max_by(|a, b| a.1.0.total_cmp(&b.1.0)),
            bests: self.records_broken(&days),
            fitness: self.overall.fitness(until),
            ctl_change: self.overall.ctl_change(until, length),
            index_change: self.ability_change(until, length, |ability| self.run_power_index(ability)),
            effective_vdot_change: self.ability_change(until, length, |ability| Some(ability.effective?.0)),
            days,
        })
    }

    fn week_wellness(&self, days: &Days) -> Option<WeekWellness> {
        let log = &self.inputs.wellness;
        let read: Vec<_> =
            each_day(days).filter(|date| !log.values(*date).is_empty()).map(|date| log.day(date)).collect();
        (!read.is_empty()).then(|| WeekWellness {
            days_with_data: read.len() as u32,
            mean_sleep_s: mean(read.iter().filter_map(|day| day.values.sleep_s.map(f64::from))),
            low_hrv_days: read.iter().filter(|day| day.hrv.as_ref().is_some_and(|hrv| hrv.night_is_low())).count()
                as u32,
            resting_drift: log.day(*days.end()).resting_drift(),
        })
    }

    /// The week's against the mean of the four before, once there are four.
    fn against_usual(&self, week: &Period, figure: impl Fn(&Days) -> f64) -> Option<f64> {
        let eve = shift(*week.days.start(), -1);
        let usual = figure(&days_ending(eve, 28)) / 4.0;
        (usual > 0.0 && self.overall.history_days(eve) >= 28).then(|| figure(&week.days) / usual)
    }

    fn themes(&self, week: &Period) -> Vec<Theme> {
        let of_entries =
            self.scored(&week.days).filter_map(|(entry, scored)| match (scored.workout_type, entry.kind) {
                (Some(WorkoutType::Race), _) => Some(Theme::Race),
                (Some(WorkoutType::Interval), _) => Some(Theme::Intervals),
                (Some(WorkoutType::Tempo), _) => Some(Theme::Tempo),
                (Some(WorkoutType::Long), _) => Some(Theme::Long),
                (Some(WorkoutType::Easy), _) => Some(Theme::Easy),
                (_, ActivityType::Strength) => Some(Theme::Strength),
                (_, ActivityType::Run | ActivityType::Cycle) => None,
                _ => Some(Theme::CrossTraining),
            });
        let of_load = match self.against_usual(week, |days| self.totals(days, None).load) {
            _ if week.all.activities == 0 => Some(Theme::Rest),
            Some(1.15..) => Some(Theme::Build),
            Some(..0.7) if week.is_finished => Some(Theme::Recovery),
            _ => None,
        };
        let mut themes: Vec<Theme> = of_entries.chain(of_load).collect();
        themes.sort();
        themes.dedup();
        themes
    }

    fn concerns(&self, report: &WeekReport) -> Vec<Concern> {
        let week = &report.period;
        let change = report.ratio.map(LoadChange::of);
        let volume = self.against_usual(week, |days| self.totals(days, Some(ActivityType::Run)).distance.0);
        let wellness = |holds: fn(WeekWellness) -> bool| report.wellness.is_some_and(holds);
        let low_hrv = wellness(|week| week.low_hrv_days >= 3);
        let raised_resting = wellness(|week| week.resting_drift.is_some_and(|drift| drift >= Bpm(3.0)));
        let holds = |concern: &Concern| match concern {
            Concern::LoadSpike => change == Some(LoadChange::VeryHigh),
            Concern::Overreaching => week.fitness.is_some_and(|fitness| fitness.form() == Form::Overreaching),
            Concern::PoorRecovery => low_hrv && raised_resting,
            Concern::LoadRising => change == Some(LoadChange::High),
            Concern::LoadFalling => change == Some(LoadChange::Low),
            Concern::VolumeSpike => {
                volume.is_some_and(|share| share > self.inputs.volume_spike) && week.runs.distance >= Meters(20_000.0)
            }
            // Much the same every day does no harm until there is more of it than usual.
            Concern::Monotony => {
                let is_more =
                    self.against_usual(week, |days| self.totals(days, None).load).is_some_and(|share| share > 1.1);
                is_more && self.overall.monotony(week.until).is_some_and(|week| week.monotony >= 2.0)
            }
            Concern::ShortSleep => wellness(|week| week.mean_sleep_s.is_some_and(|sleep| sleep < 6.5 * 3600.0)),
            Concern::LowHrv => low_hrv && !raised_resting,
            Concern::RaisedRestingHr => raised_resting && !low_hrv,
            Concern::BehindPlan => report.plan.is_some_and(|plan| plan.is_behind()),
        };
        Concern::ALL.iter().copied().filter(holds).collect()
    }
}

impl Period {
    fn length(&self) -> i32 {
        days_between(*self.days.start(), self.until) + 1
    }
}

impl PlanCount {
    /// Over a quarter was missed.
    pub fn is_behind(&self) -> bool {
        self.missed > self.planned / 4
    }
}

impl WeekReport {
    pub fn verdict(&self) -> Verdict {
        let weight = |concern: &Concern| match concern {
            Concern::LoadSpike | Concern::Overreaching | Concern::PoorRecovery => Verdict::Warning,
            _ => Verdict::Attention,
        };
        self.concerns.iter().map(weight).max().unwrap_or(Verdict::OnTrack)
    }
}
