//! A change to what the athlete has said of a lift.

use std::collections::BTreeSet;

use spotter_model::Kg;

use super::{Lift, Outing};
use crate::exercises::{self, Exercise};
use crate::lift_choices::{Answer, Choice, Choices, Given, Said, Verdict};
use crate::{Equipment, Situation};

const MOST_LIFTS: usize = 200;

/// What is `None` stays as it was.
#[derive(Clone, Debug, Default)]
pub struct LiftChange<'a> {
    /// Drops all that was said of the lift, before the rest is applied.
    pub forget: bool,
    /// Adds the lift, as working and loading what this one of the library does.
    pub variation_of: Option<&'a str>,
    pub equipment: Option<BTreeSet<Equipment>>,
    pub prefer: Option<bool>,
    pub approve: Option<bool>,
    /// With its reps.
    pub load: Option<(Kg, Option<u32>)>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("no progression is suggested for this lift; get_strength_baseline shows those that are")]
    NoProgression,
    #[error("this lift is not in the library; add it with variationOf")]
    UnknownLift,
    #[error("must name an exercise of the library; get_reference lists them")]
    UnknownModel,
    #[error("the library already has this lift, as {0}")]
    InLibrary(&'static str),
    #[error("there are choices about {MOST_LIFTS} lifts, which is the most; drop one with forget")]
    Full,
}

impl Situation<'_> {
    /// The athlete's choices after the change.
    pub fn change_lift(&self, name: &str, change: LiftChange) -> Result<Choices, Refusal> {
        let (key, lifts, mut all) = (exercises::key(name), self.lifts(), self.lift_choices.0.clone());
        let (lift, place) = (lifts.get(&key), all.iter().position(|choice| choice.key() == key));
        let old = place.map(|place| all.remove(place)).filter(|_| !change.forget);
        let mut choice = old.unwrap_or_else(|| Choice { name: name.into(), ..Choice::default() });
        let after = lift.and_then(Lift::last_in_earnest).map(|outing| outing.activity.clone());
        let said = Said { on: self.today(), after };

        if let Some(model) = change.variation_of {
            choice.exercise = Some(variation(&choice.name, model, change.equipment)?);
        }
        if let Some(approve) = change.approve {
            let progression = lift.and_then(|lift| lift.progression).ok_or(Refusal::NoProgression)?;
            let verdict = if approve { Verdict::Approved } else { Verdict::Declined };
            if progression.verdict != verdict || choice.answer.is_none() {
                let (from_kg, to_kg) = (progression.from, progression.to);
                choice.answer = Some(Answer { from_kg, to_kg, verdict, said: said.clone() });
            }
        }
        if let Some((weight_kg, reps)) = change.load {
            choice.given = Some(Given { weight_kg, reps, said });
        }
        choice.is_preferred = change.prefer.unwrap_or(choice.is_preferred);
        if choice.is_preferred {
            let pattern = choice.pattern().ok_or(Refusal::UnknownLift)?;
            all.iter_mut().filter(|other| other.pattern() == Some(pattern)).for_each(|it| it.is_preferred = false);
        }
        all.insert(place.unwrap_or(all.len()), choice);
        all.retain(Choice::says_something);
        if all.len() > MOST_LIFTS { Err(Refusal::Full) } else { Ok(Choices(all)) }
    }
}

fn variation(name: &str, model: &str, equipment: Option<BTreeSet<Equipment>>) -> Result<Exercise, Refusal> {
    if let Some(known) = exercises::find(name) {
        return Err(Refusal::InLibrary(&known.name));
    }
    let model = exercises::find(model).ok_or(Refusal::UnknownModel)?.clone();
    // What it helps and how it is cued may not carry over.
    let (other_names, helps, cues) = Default::default();
    let equipment = equipment.unwrap_or(model.equipment);
    Ok(Exercise { name: name.into(), other_names, helps, cues, equipment, ..model })
}

impl Said {
    pub fn is_later_than(&self, outing: Option<&Outing>) -> bool {
        outing.is_none_or(|outing| outing.date < self.on || self.after.as_ref() == Some(outing.activity))
    }
}
