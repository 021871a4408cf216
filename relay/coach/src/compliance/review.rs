//! The weekly review: what was done, what shows progress, and what to do next. Also the plan's part in the reports.

use std::collections::BTreeMap;
use std::fmt::Display;

use jiff::civil::Date;
use spotter_model::ActivityId;
use spotter_model::text::excerpt;
use spotter_science::athlete::{Threshold, ThresholdOrigin};
use spotter_science::calendar::{Days, shift};
use spotter_science::training::{Assessment, MonthReport, NewBest, PlanCount, Verdict, WeekReport, WorkoutType};

use super::Tally;
use crate::Situation;
use crate::anomaly_log::AnomalyState;
use crate::matching::Standing;
use crate::session::{Kind, PlanSport};
use crate::situation::week_of;

/// A smaller change in effective VO2max is noise.
const LEAST_VO2MAX_CHANGE: f64 = 0.3;
/// So is a best by less than this share, which no sensor can tell.
const LEAST_BEST_GAIN: f64 = 0.01;

#[derive(Clone, Debug, PartialEq)]
pub struct WeeklyReview {
    pub done: String,
    /// Only what was measured: neither finishing the plan nor a higher load is evidence.
    pub evidence: Vec<String>,
    pub progress: String,
    /// From today, whichever days are reviewed.
    pub next_step: String,
}

impl Situation<'_> {
    pub fn weekly_review(&self, days: &Days) -> WeeklyReview {
        let (tally, period) = (self.compliance(days).all, self.training.period(days.clone()));
        let bests = period.iter().flat_map(|period| &period.bests);
        let is_clear =
            |best: &&NewBest| best.previous.is_some_and(|it| (best.value / it - 1.0).abs() >= LEAST_BEST_GAIN);
        let bests = bests.filter(is_clear).filter_map(|best| {
            let (now, before) = (best.record.format(best.value), best.record.format(best.previous?));
            Some(format!("A new best on {}: {} {now}, from {before}.", best.date, best.record.label()))
        });
        let vo2max = period.as_ref().and_then(|period| period.effective_vdot_change).unwrap_or_default();
        let thresholds = &self.training.inputs.thresholds;
        let evidence: Vec<String> = bests
            .chain((vo2max >= LEAST_VO2MAX_CHANGE).then(|| format!("Effective VO2max rose by {vo2max:.1}.")))
            .chain(tested_gain("FTP", &thresholds.ftp_w, days))
            .chain(tested_gain("threshold speed", &thresholds.speed_kmh, days))
            .collect();
        let mut progress = String::from(match evidence.len() {
            0 => "There is no evidence of progress in these days. Finishing the plan is not evidence.",
            _ if vo2max <= -LEAST_VO2MAX_CHANGE => "The evidence is mixed.",
            _ => "There is measured evidence of progress.",
        });
        if vo2max <= -LEAST_VO2MAX_CHANGE {
            progress += &format!(" Effective VO2max fell by {:.1}.", -vo2max);
        }
        let planned = tally.count().map_or("No session was planned.".into(), |count| count.sentence());
        let [measured, said] =
            [tally.measured, tally.self_reported].map(|volume| match (volume.count, volume.seconds) {
                (0, _) => "none".into(),
                (count, 0) => format!("{count} (length not given)"),
                (count, seconds) => format!("{count} ({:.0} min)", f64::from(seconds) / 60.0),
            });
        let done = format!("{planned} Activities measured: {measured}; self-reported: {said}.");
        WeeklyReview { done, evidence, progress, next_step: self.next_step(&tally) }
    }

    /// The most pressing thing first.
    fn next_step(&self, tally: &Tally) -> String {
        let today = self.today();
        let mut ahead = self.matching(&(today..=shift(today, 7))).sessions;
        ahead.retain(|matched| matched.standing.is_open());
        if let Some((sport, bar)) = ahead.iter().find_map(|matched| self.bar(matched.session)) {
            return format!("Rework the coming sessions with propose_plan: {}.", bar.briefly(sport));
        }
        if self.training.week_report(today).is_some_and(|week| week.verdict() == Verdict::Warning) {
            return "Ease the coming days; get_weekly_report for this week says why.".into();
        }
        let questions = self.anomalies().iter().filter(|it| it.state == AnomalyState::Open).count();
        if questions > 0 {
            return format!("Ask about the open anomalies ({questions}) before changing the plan.");
        }
        if let Some((id, _)) = self.memory.decisions_due(today).first() {
            return format!("Review the decision {id}, which is due.");
        }
        match ahead.first() {
            _ if tally.count().is_some_and(|count| count.is_behind()) => {
                "Check that the coming week fits the athlete's life. Do not make up the missed sessions.".into()
            }
            Some(next) => format!("Carry on with {:?} on {}.", excerpt(&next.session.name), next.session.date),
            None => "Plan the coming week with propose_plan.".into(),
        }
    }

    /// [`Training::week_report`](spotter_science::Training::week_report), with the plan.
    pub fn week_report(&self, date: Date) -> Option<WeekReport> {
        self.training.week_report_against(date, self.compliance(&week_of(date)).all.count())
    }

    pub fn month_report(&self, date: Date) -> Option<MonthReport> {
        let mut month = self.training.month_report(date)?;
        month.weeks.iter_mut().for_each(|(monday, _, report)| *report = self.week_report(*monday));
        Some(month)
    }

    /// A run that was a planned session is scored against what that was meant to be.
    pub fn assess(&self, id: &ActivityId) -> Option<Assessment> {
        let matched = self.session_of(self.training.entry(id)?);
        let matched =
            matched.filter(|it| matches!(it.standing, Standing::Done(..)) && it.session.sport == PlanSport::Run);
        let intended = matched.and_then(|matched| match matched.session.kind {
            Some(Kind::Recovery | Kind::Easy) => Some(WorkoutType::Easy),
            Some(Kind::Long) => Some(WorkoutType::Long),
            Some(Kind::Tempo) => Some(WorkoutType::Tempo),
            Some(Kind::Interval) => Some(WorkoutType::Interval),
            Some(Kind::Test | Kind::Race) => Some(WorkoutType::Race),
            // What kind of hard it was meant to be is not known.
            None => (!self.estimate(matched.session).is_hard).then_some(WorkoutType::Easy),
        });
        self.training.assess_against(id, intended)
    }
}

impl Tally {
    /// `None` with no session planned.
    pub fn count(&self) -> Option<PlanCount> {
        let Self { planned, completed, on_their_word, probable, missed, .. } = *self;
        (planned.count > 0).then_some(PlanCount { planned: planned.count, completed, on_their_word, probable, missed })
    }
}

/// The last test of these days, if it beat the threshold before it.
fn tested_gain<T: Copy + PartialOrd + Display>(
    name: &str,
    thresholds: &BTreeMap<Date, Threshold<T>>,
    days: &Days,
) -> Option<String> {
    let (date, tested) =
        thresholds.iter().rfind(|(date, it)| days.contains(date) && it.origin == ThresholdOrigin::Test)?;
    let (after, before) = (tested.value, thresholds.range(..date).next_back()?.1.value);
    (after > before).then(|| format!("A test on {date} raised {name} from {before} to {after}."))
}
