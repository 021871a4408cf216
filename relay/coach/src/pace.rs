//! How hard a step is.

use spotter_model::Grade;

use crate::session::Kind;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Walk,
    Recovery,
    Easy,
    /// Of a marathon or a long ride.
    Steady,
    /// Of a half marathon, or sweet spot.
    Tempo,
    Threshold,
    TenK,
    /// Of a 5K.
    Vo2max,
    /// On foot only.
    Hill,
    Stride,
}

impl Pace {
    /// Of threshold speed, and of FTP.
    pub(crate) fn percent(self) -> (f64, f64) {
        match self {
            Self::Walk | Self::Recovery => (70.0, 50.0),
            Self::Easy => (77.0, 65.0),
            Self::Steady => (90.0, 80.0),
            Self::Tempo => (95.0, 90.0),
            Self::Threshold => (99.0, 98.0),
            Self::TenK => (102.0, 105.0),
            Self::Vo2max => (106.0, 112.0),
            Self::Hill => (80.0, 105.0),
            Self::Stride => (110.0, 110.0),
        }
    }

    /// The longest repeat, and the rest after it.
    pub fn repeat_s(self) -> (u32, u32) {
        match self {
            Self::Steady => (1200, 180),
            Self::Tempo => (900, 180),
            Self::Threshold => (600, 120),
            Self::TenK => (300, 120),
            _ => (180, 120),
        }
    }

    /// The most work in one session: as a share of the week's minutes, and in minutes.
    pub fn most_work(self, week_min: f64) -> f64 {
        let (share, most) = match self {
            Self::Steady => (0.14, 60.0),
            Self::Tempo => (0.12, 45.0),
            Self::Threshold => (0.10, 40.0),
            Self::TenK => (0.09, 30.0),
            _ => (0.07, 20.0),
        };
        (share * week_min).min(most)
    }

    pub fn incline(self) -> Option<Grade> {
        (self == Self::Hill).then_some(Grade(6.0))
    }

    pub fn kind(self) -> Kind {
        if matches!(self, Self::Steady | Self::Tempo | Self::Threshold) { Kind::Tempo } else { Kind::Interval }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Steady => "Race-effort",
            Self::Tempo => "Tempo",
            Self::Threshold => "Threshold",
            Self::TenK => "10K-pace",
            Self::Hill => "Hill",
            _ => "Interval",
        }
    }

    pub fn purpose(self) -> &'static str {
        match self {
            Self::Steady => "Learn the effort of a long race, and make it cheaper",
            Self::Tempo => "Hold a strong effort, just under threshold, for longer",
            Self::Threshold => "Raise the effort that can be held for an hour",
            Self::TenK => "Make race pace familiar",
            Self::Hill => "Build strength for climbing",
            _ => "Raise aerobic power",
        }
    }

    /// All that the athlete has to go by when there is no target.
    pub(crate) fn feel(self) -> &'static str {
        match self {
            Self::Walk => "Walk",
            Self::Recovery => "Very easy",
            Self::Easy => "Easy, able to talk",
            Self::Steady => "Steady, 5 of 10",
            Self::Tempo => "Strong, 6 of 10",
            Self::Threshold => "Comfortably hard, 7 of 10",
            Self::TenK | Self::Hill => "Hard, 8 of 10",
            Self::Vo2max => "Very hard, 9 of 10",
            Self::Stride => "Quick and relaxed",
        }
    }
}
