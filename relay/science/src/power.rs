//! Weighted power, best powers, and threshold power from a test.

use spotter_model::Watts;

use crate::numbers::running_total;
use crate::series::{Series, mean};

const ROLLING_S: usize = 30;

/// The fourth root of the mean fourth power of the 30 s mean (Coggan), of one value a second. `None` under 30 s.
pub fn weighted(values: impl Iterator<Item = f64>) -> Option<f64> {
    let totals = running_total(values);
    let rolling = totals.windows(ROLLING_S + 1).map(|window| (window[ROLLING_S] - window[0]) / ROLLING_S as f64);
    Some(mean(rolling.map(|value| value.powi(4)))?.sqrt().sqrt())
}

/// The best mean over each duration, as far as the track lasts. Time is elapsed, so a pause counts as no work.
pub fn curve(series: &Series, durations_s: &[u32]) -> Vec<Watts> {
    let Some(last) = series.at_s.last().filter(|_| !series.power.is_empty()) else { return vec![] };
    let mut watts = vec![0.0; (last - series.at_s[0]) as usize + 1];
    for (second, at_s) in series.at_s.iter().enumerate() {
        watts[(at_s - series.at_s[0]) as usize] = series.power.get(second).unwrap_or(0.0);
    }
    let work = running_total(watts.into_iter());
    let measured_s = series.power.values(..).count();
    let best = |seconds: usize| {
        let most = work.iter().zip(work.get(seconds..)?).map(|(before, after)| after - before).reduce(f64::max)?;
        (1..=measured_s).contains(&seconds).then(|| Watts(most / seconds as f64))
    };
    durations_s.iter().map_while(|seconds| best(*seconds as usize)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FtpTest {
    TwentyMinutes,
    EightMinutes,
    /// Holds only for a ramp that was ridden to exhaustion.
    Ramp,
}

impl FtpTest {
    /// The time over which the test's best power is taken.
    pub fn seconds(self) -> u32 {
        match self {
            Self::TwentyMinutes => 1200,
            Self::EightMinutes => 480,
            Self::Ramp => 60,
        }
    }

    pub fn ftp(self, best: Watts) -> Watts {
        best * match self {
            Self::TwentyMinutes => 0.95,
            Self::EightMinutes => 0.90,
            Self::Ramp => 0.75,
        }
    }
}
