//! Reports in words, by rule. Each sentence restates a figure and adds nothing to it.

use super::{Concern, MonthReport, Period, PlanCount, Verdict, WeekReport};

const SIGNATURE: &str = "(Written by rule from the figures.)";

impl WeekReport {
    /// `events` are sentences on what the figures do not show, such as a race or an injury.
    pub fn narrative(&self, events: Vec<String>) -> String {
        let mut sentences = self.period.sentences("week");
        sentences.splice(1..1, events.into_iter().chain(self.plan.map(|plan| plan.sentence())));
        if let Some(sleep_s) = self.wellness.and_then(|wellness| wellness.mean_sleep_s) {
            sentences.push(format!("Sleep averaged {:.1} h.", sleep_s / 3600.0));
        }
        sentences.extend(self.concerns.iter().map(|concern| concern.advice().into()));
        if self.concerns.is_empty() {
            sentences.push("Nothing in the figures calls for a change.".into());
        }
        sentences.push(SIGNATURE.into());
        sentences.join(" ")
    }
}

impl MonthReport {
    pub fn narrative(&self) -> String {
        let mut sentences = self.period.sentences("month");
        let biggest = self.weeks.iter().max_by(|a, b| a.1.distance.0.total_cmp(&b.1.distance.0));
        if let Some((monday, runs, _)) = biggest.filter(|(_, runs, _)| runs.distance.0 > 0.0) {
            sentences.push(format!("The biggest week began on {monday}, with {:.1} km.", runs.distance.0 / 1000.0));
        }
        let reports = self.weeks.iter().filter_map(|(.., report)| report.as_ref());
        sentences.push(match reports.filter(|report| report.verdict() != Verdict::OnTrack).count() as u32 {
            0 => "No week raised a concern.".into(),
            weeks => format!("{} raised a concern; the weekly reports say why.", counted(weeks, "week", "weeks")),
        });
        sentences.push(SIGNATURE.into());
        sentences.join(" ")
    }
}

impl PlanCount {
    pub fn sentence(&self) -> String {
        let settled = self.completed + self.on_their_word + self.probable + self.missed;
        let others = [
            (self.on_their_word, "done by your own word"),
            (self.probable, "to be confirmed"),
            (self.missed, "missed"),
            (self.planned.saturating_sub(settled), "still to come"),
        ];
        let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!(", {count} {how}"));
        let planned = counted(self.planned, "planned session", "planned sessions");
        let done = if self.on_their_word > 0 { "recorded" } else { "completed" };
        format!("Of {planned}: {} {done}{}.", self.completed, others.collect::<String>())
    }
}

impl Period {
    fn sentences(&self, name: &str) -> Vec<String> {
        let mut sentences = vec![self.volume(name)];
        if let Some((date, distance)) = self.longest_run.filter(|_| self.runs.activities > 1) {
            sentences.push(format!("The longest run was {:.1} km, on {date}.", distance.0 / 1000.0));
        }
        if !self.bests.is_empty() {
            let bests: Vec<_> = self
                .bests
                .iter()
                .map(|best| format!("{} {}", best.record.label(), best.record.format(best.value)))
                .collect();
            sentences.push(format!("New bests on record: {}.", bests.join(", ")));
        }
        sentences.push(match self.fitness {
            Some(fitness) => {
                let change = match self.ctl_change {
                    Some(change @ 0.5..) => format!("rose by {change:.1} to"),
                    Some(change @ ..-0.5) => format!("fell by {:.1} to", -change),
                    Some(_) => "held at".into(),
                    None => "stood at".into(),
                };
                format!(
                    "Fitness {change} {:.1}, and form was {} ({:+.1}).",
                    fitness.ctl,
                    fitness.form(),
                    (10.0 * fitness.tsb()).round() / 10.0 + 0.0
                )
            }
            None => "Fitness and form cannot be judged before 28 days of history.".into(),
        });
        if let Some(change) = self.effective_vdot_change.filter(|change| change.abs() >= 0.3) {
            let direction = if change > 0.0 { "rose" } else { "fell" };
            sentences
                .push(format!("Effective VO2max, from pace against heart rate, {direction} by {:.1}.", change.abs()));
        }
        sentences
    }

    fn volume(&self, name: &str) -> String {
        let when = if self.is_finished { format!("This {name}") } else { format!("So far this {name}") };
        let (runs, others) = (self.runs.activities, self.all.activities - self.runs.activities);
        let ran = format!(
            "{} ({:.1} km, {})",
            counted(runs, "run", "runs"),
            self.runs.distance.0 / 1000.0,
            time(self.runs.seconds)
        );
        let other_time = time(self.all.seconds - self.runs.seconds);
        let done = match (runs, others) {
            (0, 0) => return format!("{when} no activity was recorded."),
            (_, 0) => ran,
            (0, _) => format!("{} ({other_time}) and no run", counted(others, "activity", "activities")),
            _ => format!("{ran} and {} ({other_time})", counted(others, "other activity", "other activities")),
        };
        let days = counted(self.all.training_days, "day", "days");
        let untimed = match self.all.untimed {
            0 => String::new(),
            count => format!(" Time and load leave out {} with no duration.", counted(count, "activity", "activities")),
        };
        format!("{when} you recorded {done} on {days}, for a load of {:.0}.{untimed}", self.all.load)
    }
}

impl Concern {
    fn advice(self) -> &'static str {
        match self {
            Self::LoadSpike => "Load jumped far above what you are used to; follow it with easier days.",
            Self::Overreaching => "Fatigue is far ahead of fitness; rest before more hard work.",
            Self::PoorRecovery => "HRV was low while resting heart rate was up; ease off until they return.",
            Self::LoadRising => "Load is rising fast; hold it here before adding more.",
            Self::LoadFalling => "Load is well under what you are used to, which is fine if you meant to recover.",
            Self::VolumeSpike => "You ran far more than the weekly distance of the four weeks before.",
            Self::Monotony => "The days were much alike; make the easy ones easier.",
            Self::ShortSleep => "That is little sleep to recover on.",
            Self::LowHrv => "HRV was low on three nights or more.",
            Self::RaisedRestingHr => "Resting heart rate is 3 bpm or more above its baseline.",
            Self::BehindPlan => {
                "Over a quarter of the plan was missed. Unless you were hurt or ill, see whether it still fits your week."
            }
        }
    }
}

fn counted(count: u32, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn time(seconds: u64) -> String {
    match (seconds + 30) / 60 {
        minutes @ ..60 => format!("{minutes} min"),
        minutes => format!("{} h {} min", minutes / 60, minutes % 60),
    }
}
