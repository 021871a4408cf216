//! What rules a sport out: the two checks that stand between an athlete and a machine as well as a plan.

use std::collections::BTreeMap;

use spotter_model::activity::ActivityType;

use crate::{Injury, InjuryId, RedFlag, Report};

pub struct Restrictions<'a> {
    pub injuries: BTreeMap<&'a InjuryId, &'a Injury>,
    /// Today's.
    pub report: Option<&'a Report>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bar<'a> {
    Injury(&'a InjuryId, &'a Injury),
    /// For today only.
    Flag(RedFlag),
}

impl<'a> Restrictions<'a> {
    /// What bars the sport today.
    pub fn bar(&self, sport: ActivityType) -> Option<Bar<'a>> {
        self.injury(sport).or_else(|| self.flag(sport))
    }

    /// Whether today has a flag that ends a workout.
    pub fn is_urgent(&self) -> bool {
        self.report.is_some_and(|report| report.red_flags.iter().any(|raised| raised.flag.is_urgent()))
    }

    pub fn injury(&self, sport: ActivityType) -> Option<Bar<'a>> {
        self.injuries.iter().find(|(_, injury)| injury.restricts(sport)).map(|(id, injury)| Bar::Injury(id, injury))
    }

    pub fn flag(&self, sport: ActivityType) -> Option<Bar<'a>> {
        self.report?.bars(sport, |id| self.injuries.get(id).copied()).map(Bar::Flag)
    }
}

impl Bar<'_> {
    pub fn code(self) -> &'static str {
        match self {
            Self::Injury(..) => "restricted_sport",
            Self::Flag(_) => "red_flag",
        }
    }

    pub fn briefly(self, sport: ActivityType) -> String {
        match self {
            Self::Injury(id, _) => format!("{sport} is restricted by the injury {id}"),
            Self::Flag(flag) => format!("{sport} is barred today by a red flag: {}", flag.in_words()),
        }
    }

    /// Why, and what would work.
    pub fn explain(self, sport: ActivityType) -> String {
        match self {
            Self::Injury(id, injury) => format!(
                "the injury {id} ({}, {}) restricts {sport}. Leave it out or choose another sport; only an approved \
                 propose_clearance lifts this",
                spotter_model::text::excerpt(&injury.site),
                injury.status
            ),
            Self::Flag(flag) if flag.is_urgent() => {
                format!("{flag} was reported today, so there is no training. The athlete should seek medical care")
            }
            Self::Flag(flag) => {
                format!("{flag} was reported today, so there is no {sport} today. Rest, and ask again tomorrow")
            }
        }
    }
}
