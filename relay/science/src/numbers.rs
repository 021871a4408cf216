//! Small statistics. Each is `None` of too few values.

pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0u32), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / f64::from(count))
}

/// Of `(value, weight)`.
pub fn weighted_mean(values: impl IntoIterator<Item = (f64, f64)>) -> Option<f64> {
    let (sum, weights) = values.into_iter().fold((0.0, 0.0), |sums, it| (sums.0 + it.0 * it.1, sums.1 + it.1));
    (weights > 0.0).then(|| sum / weights)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    weighted_median(values.into_iter().map(|value| (value, 1.0)).collect())
}

/// Of `(value, weight)`.
pub fn weighted_median(mut values: Vec<(f64, f64)>) -> Option<f64> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|(_, weight)| weight).sum::<f64>() / 2.0;
    let middle = values.iter().position(|(_, weight)| {
        left -= weight;
        left <= 0.0
    })?;
    let next = values.get(middle + 1).filter(|_| left == 0.0).unwrap_or(&values[middle]);
    Some(values[middle].0.midpoint(next.0))
}

pub fn sample_deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values.iter().copied()).filter(|_| values.len() > 1)?;
    Some((values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64).sqrt())
}

/// The straight line of least squares.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub slope: f64,
    pub intercept: f64,
    /// The share of y's variance that it explains, from 0 to 1.
    pub fit: f64,
}

impl Line {
    /// `None` unless x varies. The `(x, y)` are gone through several times.
    pub fn through<I: Iterator<Item = (f64, f64)>>(points: impl Fn() -> I) -> Option<Self> {
        let (x0, y0) = (mean(points().map(|(x, _)| x))?, mean(points().map(|(_, y)| y))?);
        let offsets = points().map(|(x, y)| (x - x0, y - y0));
        let (xx, xy, yy) =
            offsets.fold((0.0, 0.0, 0.0), |sums, (x, y)| (sums.0 + x * x, sums.1 + x * y, sums.2 + y * y));
        let (slope, fit) = (xy / xx, if yy > 0.0 { xy * xy / (xx * yy) } else { 0.0 });
        (xx > 0.0).then_some(Self { slope, intercept: y0 - slope * x0, fit })
    }

    pub fn at(self, x: f64) -> f64 {
        self.intercept + self.slope * x
    }
}

/// Along straight lines between `(x, y)` with rising x, and level beyond the ends.
pub fn interpolate(points: impl IntoIterator<Item = (f64, f64)>, x: f64) -> Option<f64> {
    let mut before: Option<(f64, f64)> = None;
    for (x1, y1) in points {
        if x <= x1 {
            return Some(before.map_or(y1, |(x0, y0)| y0 + (y1 - y0) * (x - x0) / (x1 - x0)));
        }
        before = Some((x1, y1));
    }
    before.map(|(_, y)| y)
}

pub(crate) fn round(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    // Adding zero turns -0 into 0.
    (value * scale).round() / scale + 0.0
}

/// The sum before each value, and then the total.
pub(crate) fn running_total(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut total = 0.0;
    let totals = std::iter::once(0.0).chain(values).map(|value| {
        total += value;
        total
    });
    totals.collect()
}
