//! The few questions that matter now. None asks for what is known already.

use spotter_science::calendar::{days_between, days_ending};
use spotter_science::load::LoadMethod;

use crate::Situation;
use crate::anomaly_log::{AnomalyKind, AnomalyState};
use crate::readiness::Level;

const MOST_QUESTIONS: usize = 5;
/// So that one kind of question does not crowd out the others.
const MOST_OF_A_KIND: usize = 2;
const INJURY_SILENCE_DAYS: i32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub ask: String,
    /// What records the answer.
    pub tool: &'static str,
    pub fields: &'static [&'static str],
    /// The injury's site, or the id of the activity, anomaly or decision.
    pub about: Option<String>,
}

impl Situation<'_> {
    /// Health first.
    pub fn check_in(&self) -> Vec<Question> {
        let (today, report) = (self.today(), self.restrictions.report);
        let wellness = |ask: &str, fields| Question { ask: ask.into(), tool: "log_wellness", fields, about: None };
        if report.is_some_and(|it| it.red_flags.iter().any(|raised| raised.flag.is_urgent())) {
            return vec![wellness("Have you had medical care for what you reported today?", &["words"])];
        }
        let has_spoken = report.is_some_and(|it| !it.is_empty());
        let lingering = self.lingering_flags().first().map(|it| match it.flag.is_urgent() {
            true => format!("Has a clinician checked the {} that you reported, and has it passed?", it.flag.in_words()),
            false => format!("Yesterday you reported {}. Has it passed?", it.flag.in_words()),
        });
        let hurts = self.hurts().into_iter().filter(|hurt| hurt.is_fresh(today));
        let triage = hurts.take(MOST_OF_A_KIND).map(|hurt| Question {
            ask: format!(
                "Does the injury ({}) change how you move, swell, or hurt at rest? Which sports hurt it?",
                hurt.injury.site
            ),
            tool: "update_injury",
            fields: &["site", "description", "restrictedSports", "severity"],
            about: Some(hurt.injury.site.clone()),
        });
        let triage: Vec<Question> = triage.collect();
        let general =
            (!has_spoken && triage.is_empty()).then_some("How do you feel? Any pain, illness or unusual symptoms?");
        let symptoms = lingering.as_deref().or(general).map(|ask| wellness(ask, &["words", "redFlags"]));
        let injuries = self.restrictions.injuries.values().filter(|injury| {
            injury.is_current(today) && days_between(injury.last_reported, today) >= INJURY_SILENCE_DAYS
        });
        let injuries = injuries.take(MOST_OF_A_KIND).map(|injury| Question {
            ask: format!("How is the injury now ({})?", injury.site),
            tool: "update_injury",
            fields: &["site", "description"],
            about: Some(injury.site.clone()),
        });
        let sleep = self.training.inputs.wellness.values(today).sleep_s.is_none();
        let sleep = sleep.then(|| wellness("How long did you sleep last night?", &["sleepSec"]));
        let is_unrated = report.is_none_or(|it| it.fatigue.or(it.soreness).is_none());
        let feelings = (is_unrated && self.readiness().level != Level::Rest)
            .then(|| wellness("From 1 (not at all) to 5, how tired are you, and how sore?", &["fatigue", "soreness"]));
        let guessed = self.training.scored(&days_ending(today, 2)).rfind(|(entry, scored)| {
            entry.rpe.is_none() && scored.load.is_some_and(|load| load.method == LoadMethod::Duration)
        });
        let effort = guessed.map(|(entry, _)| Question {
            ask: format!("From 0 to 10, how hard was the {} activity of {}?", entry.kind, entry.date),
            tool: "update_activity",
            fields: &["activityId", "rpe"],
            about: Some(entry.id.to_string()),
        });
        let health = symptoms.into_iter().chain(triage).chain(injuries).chain(sleep).chain(feelings);
        health.chain(self.open_questions(MOST_OF_A_KIND)).chain(effort).take(MOST_QUESTIONS).collect()
    }

    /// The newest anomalies that were never raised, and the decisions longest due: at most so many of each.
    pub fn open_questions(&self, most: usize) -> Vec<Question> {
        let anomalies = self.anomalies().into_iter().rev().filter(|anomaly| anomaly.state == AnomalyState::Open);
        let anomalies = anomalies.take(most).map(|anomaly| match anomaly.kind {
            AnomalyKind::ProbableMatch => Question {
                ask: format!("{} Was it?", anomaly.message),
                tool: "update_activity",
                fields: &["activityId", "isSession", "isNotSession"],
                about: anomaly.activity.map(|id| id.to_string()),
            },
            _ => Question {
                ask: format!("{} {}", anomaly.message, follow_up(anomaly.kind)),
                tool: "resolve_anomaly",
                fields: &["anomalyId", "explanation"],
                about: Some(anomaly.id.to_string()),
            },
        });
        let decisions = self.memory.decisions_due(self.today()).into_iter().take(most).map(|(id, note)| Question {
            ask: format!("How has the decision of {} worked out: “{}”?", note.date, note.text),
            tool: "remember",
            fields: &["id", "kind", "status", "outcome"],
            about: Some(id.to_string()),
        });
        anomalies.chain(decisions).collect()
    }
}

fn follow_up(kind: AnomalyKind) -> &'static str {
    match kind {
        AnomalyKind::Debrief => "How did it go?",
        AnomalyKind::PhaseOverdue => "What do you want to train for next?",
        _ => "How did it come about?",
    }
}

#[cfg(test)]
mod tests {
    use spotter_model::activity::ActivityType;

    use crate::RedFlag;
    use crate::anomaly_log::AnomalyState;
    use crate::goal::{Goal, RaceKind};
    use crate::program::{Phase, Program, Week};
    use crate::report::Raised;
    use crate::session::PlanSport;
    use crate::testing::{Athlete, day, session};

    fn first_fields(athlete: &Athlete) -> Vec<&'static str> {
        athlete.seen(|now| now.check_in()).iter().map(|question| question.fields[0]).collect()
    }

    #[test]
    fn what_is_known_is_not_asked() {
        let mut athlete = Athlete::default();
        assert_eq!(first_fields(&athlete), ["words", "sleepSec", "fatigue"]);
        athlete.night(0).sleep_s = Some(27_000);
        athlete.report.fatigue = Some(2);
        athlete.did(-1, ActivityType::Strength, 30);
        assert_eq!(first_fields(&athlete), ["activityId"]);
        athlete.entries[0].rpe = Some(5.0);
        athlete.hurt("shin", &[]);
        for (silent_days, asked) in [(2, 0), (3, 1)] {
            athlete.injuries.values_mut().for_each(|injury| injury.last_reported = day(-silent_days));
            assert_eq!(first_fields(&athlete).len(), asked);
        }
    }

    #[test]
    fn a_finished_race_and_a_finished_program_are_each_asked_about_once() {
        let mut athlete = Athlete::default();
        athlete.goals.add(Goal { date: Some(day(-3)), kind: Some(RaceKind::Marathon), ..Goal::default() });
        athlete.plan.program = Some(Program::new("p", ActivityType::Run, day(-9), vec![Week::new(Phase::Taper)]));
        let asked = athlete.seen(|now| now.open_questions(5));
        assert!(asked[0].ask.ends_with("train for next?") && asked[1].ask.ends_with("How did it go?"), "{asked:?}");
        for anomaly in athlete.seen(|now| now.anomalies()) {
            athlete.anomaly_log.advance(&anomaly, AnomalyState::Asked, None, day(0));
        }
        assert_eq!(athlete.seen(|now| now.open_questions(5)), []);
    }

    #[test]
    fn the_questions_are_few_and_chest_pain_leaves_only_one() {
        let mut athlete = Athlete::default();
        (-9..0).for_each(|from_today| drop(athlete.plans(session(from_today, PlanSport::Run, 30))));
        assert_eq!(first_fields(&athlete), ["words", "sleepSec", "fatigue", "anomalyId", "anomalyId"]);
        athlete.report.red_flags.insert(Raised { flag: RedFlag::ChestPain, injury_id: None });
        let questions = athlete.seen(|now| now.check_in());
        assert!(questions.len() == 1 && questions[0].ask.contains("medical care"));
    }
}
