//! A part of a recording, and the output by which parts are compared.

use std::ops::Range;

use spotter_model::activity::{ActivityType, Session, Stated};
use spotter_model::{Kph, words};

use crate::believable::STOPPED_MPS;
use crate::figures::{self, Figures};
use crate::series::{Channel, Series, mean};

#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    /// Of the timer.
    pub seconds: Range<usize>,
    pub figures: Figures,
    pub speed: Option<Kph>,
    /// On foot only.
    pub flat_speed: Option<Kph>,
}

impl Stretch {
    pub fn of(session: &Session, series: &Series, seconds: Range<usize>) -> Self {
        Self {
            figures: figures::stretch(session, series, seconds.clone(), &Stated::default()),
            speed: series.speed.mean(seconds.clone()).map(Kph::from_mps),
            flat_speed: series.flat_speed.mean(seconds.clone()).map(Kph::from_mps),
            seconds,
        }
    }
}

words! {
    pub enum Measure {
        Power = "power",
        GradeAdjustedPace = "grade_adjusted_pace",
        Pace = "pace",
        Speed = "speed",
    }
}

impl Measure {
    /// The best that the recording has of how hard the athlete worked.
    pub fn of(session: &Session, series: &Series) -> Option<Self> {
        let has_power = 2 * series.power.values(..).count() >= series.len().max(1);
        let on_foot = session.about.kind.is_some_and(ActivityType::is_on_foot);
        match (on_foot, series.speed.is_empty()) {
            (true, false) if series.grade.is_empty() => Some(Self::Pace),
            (true, false) => Some(Self::GradeAdjustedPace),
            _ if has_power => Some(Self::Power),
            (false, false) => Some(Self::Speed),
            (_, true) => None,
        }
    }

    /// Watts, or metres a second.
    pub fn channel(self, series: &Series) -> &Channel {
        match self {
            Self::Power => &series.power,
            Self::GradeAdjustedPace => &series.flat_speed,
            Self::Pace | Self::Speed => &series.speed,
        }
    }

    /// The mean without standing still, which is no choice of effort.
    pub fn moving(self, series: &Series, seconds: impl IntoIterator<Item = usize>) -> Option<f64> {
        let works = |second: &usize| {
            series.speed.get(*second).is_none_or(|mps| mps >= STOPPED_MPS)
                || self == Self::Power && series.power.get(*second) > Some(0.0)
        };
        let values = seconds.into_iter().filter(works).filter_map(|second| self.channel(series).get(second));
        mean(values).filter(|mean| *mean > 0.0)
    }
}

/// How output changed from early to late.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    Held,
    Faded,
    FinishedHarder,
}

impl Trend {
    pub fn of(change_pct: f64, margin_pct: f64) -> Self {
        match change_pct {
            _ if change_pct > margin_pct => Self::FinishedHarder,
            _ if change_pct < -margin_pct => Self::Faded,
            _ => Self::Held,
        }
    }
}

/// `None` unless both are known, and the first is something to take a share of.
pub fn change_pct(from: Option<f64>, to: Option<f64>) -> Option<f64> {
    Some(100.0 * (to? / from.filter(|from| *from > 1e-6)? - 1.0))
}
