//! What a step's target rests on.

use spotter_model::activity::ActivityType;
use spotter_model::workout::{Ramp, Target};
use spotter_model::{Kph, Watts};
use spotter_science::calendar::days_ending;

use crate::Situation;
use crate::pace::Pace;
use crate::session::Session;

/// What an agent allows until its settings say otherwise.
pub const BELT_LIMIT: Kph = Kph(16.0);
/// An effort that is slowed by no more than this, to stay within that limit, still serves its purpose.
const BELT_SLACK: f64 = 1.04;
/// A runner whose slowest jog is over this share of threshold has no easy speed that could be prescribed.
const SLOWEST_JOG_SHARE: f64 = 0.8;
const MEASURED_DAYS: i32 = 90;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    /// Shares of a threshold that is set follow it when it changes. `jog` is the slowest speed that is running.
    Speed {
        threshold: Kph,
        is_set: bool,
        jog: Kph,
    },
    Ftp,
    MeasuredPower(Watts),
    Feel,
}

impl Situation<'_> {
    pub fn basis(&self, sport: ActivityType) -> Basis {
        let recent = self.training.entries(&days_ending(self.today(), MEASURED_DAYS));
        let mut measured = recent.iter().filter(|entry| entry.kind == sport && !entry.self_reported);
        let basis = match sport {
            ActivityType::Run => {
                let shown = self.settings.threshold_speed.filter(|_| measured.any(|it| it.digest.speed_is_trusted));
                let (is_set, jog) = (self.thresholds.speed.is_some(), self.gait().running_above + Kph(0.2));
                let threshold = self.thresholds.speed.or(shown.map(|speed| speed.value));
                let threshold = threshold.filter(|threshold| jog / *threshold <= SLOWEST_JOG_SHARE);
                threshold.map(|threshold| Basis::Speed { threshold, is_set, jog })
            }
            ActivityType::Cycle if self.thresholds.power.is_some() => Some(Basis::Ftp),
            ActivityType::Cycle if measured.any(|entry| entry.digest.figures.mean_power.is_some()) => {
                self.settings.ftp.map(|ftp| Basis::MeasuredPower(ftp.value))
            }
            _ => None,
        };
        basis.unwrap_or(Basis::Feel)
    }

    pub fn belt_caveat(&self, session: &Session) -> Option<String> {
        let speeds = session.workout.as_ref()?.steps().filter_map(|step| self.gait().top_speed(step));
        let top = speeds.reduce(Kph::max).filter(|top| top.0 > BELT_LIMIT.0 + 0.01)?;
        Some(format!(
            "the run on {} reaches {:.1} km/h, and an agent allows {BELT_LIMIT} by default. Run such sessions \
             outdoors, or raise the limit in the agent's settings",
            session.date, top.0
        ))
    }
}

impl Basis {
    pub fn target(self, pace: Pace) -> Target {
        let (of_speed, of_power) = pace.percent();
        match self {
            Self::Speed { threshold, is_set, jog } => {
                let wanted = (threshold * (of_speed / 100.0)).max(jog);
                let is_near = wanted <= BELT_LIMIT * BELT_SLACK || pace == Pace::Stride && threshold < BELT_LIMIT;
                let speed = if is_near { wanted.min(BELT_LIMIT) } else { wanted };
                // Down, so that rounding never crosses the belt's limit.
                let floor = |value: f64| (value + 1e-6).floor();
                match is_set {
                    true => Target::ThresholdPace(Ramp::steady(floor(100.0 * (speed / threshold)))),
                    false => Target::Speed(Ramp::steady(Kph(floor(10.0 * speed.0) / 10.0))),
                }
            }
            Self::Ftp => Target::ThresholdPower(Ramp::steady(of_power)),
            Self::MeasuredPower(ftp) => Target::Power(Ramp::steady(Watts((ftp.0 * of_power / 100.0).round()))),
            Self::Feel => Target::Free,
        }
    }

    /// What the athlete should know, when the targets rest on less than a threshold that is set.
    pub fn caveat(self, sport: ActivityType) -> Option<String> {
        let rests_on = match self {
            Self::Speed { is_set: true, .. } | Self::Ftp => return None,
            _ if !matches!(sport, ActivityType::Run | ActivityType::Cycle) => return None,
            Self::Feel => "by feel, with no threshold or recent measurement to set them by",
            _ => "fixed from recent recordings; with set_threshold they would follow the threshold",
        };
        Some(format!("{sport} targets are {rests_on}"))
    }
}
