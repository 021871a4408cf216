//! One quantity over time.

use std::ops::RangeBounds;

use super::mean;
use crate::numbers::running_total;

/// A value or none for each second. A sensor that never spoke takes no room.
#[derive(Clone, Debug, Default)]
pub struct Channel(
    /// NaN is a missing value, at half the size of an `Option`.
    Vec<f64>,
);

impl Channel {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, second: usize) -> Option<f64> {
        self.0.get(second).copied().filter(|value| !value.is_nan())
    }

    /// Those that are not missing.
    pub fn values(&self, seconds: impl RangeBounds<usize>) -> impl Iterator<Item = f64> {
        let stretch = self.0.get((seconds.start_bound().cloned(), seconds.end_bound().cloned()));
        stretch.unwrap_or_default().iter().copied().filter(|value| !value.is_nan())
    }

    pub fn mean(&self, seconds: impl RangeBounds<usize>) -> Option<f64> {
        mean(self.values(seconds))
    }

    pub fn max(&self, seconds: impl RangeBounds<usize>) -> Option<f64> {
        self.values(seconds).reduce(f64::max)
    }

    /// Changes or drops each value, given with its second.
    pub fn map(&self, change: impl Fn(usize, f64) -> Option<f64>) -> Self {
        (0..self.0.len()).map(|second| change(second, self.get(second)?)).collect()
    }

    /// Each value becomes the mean of those within `reach` seconds of it.
    pub fn smoothed(&self, reach: usize) -> Self {
        let sums = running_total(self.0.iter().map(|value| if value.is_nan() { 0.0 } else { *value }));
        let counts = running_total(self.0.iter().map(|value| f64::from(!value.is_nan())));
        self.map(|second, _| {
            let (from, to) = (second.saturating_sub(reach), second.saturating_add(reach).min(self.0.len() - 1) + 1);
            Some((sums[to] - sums[from]) / (counts[to] - counts[from]))
        })
    }
}

impl FromIterator<Option<f64>> for Channel {
    fn from_iter<I: IntoIterator<Item = Option<f64>>>(values: I) -> Self {
        let values: Vec<f64> = values.into_iter().map(|value| value.unwrap_or(f64::NAN)).collect();
        Self(if values.iter().all(|value| value.is_nan()) { vec![] } else { values })
    }
}
