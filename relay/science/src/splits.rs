//! How the effort was shared out over an activity.

use spotter_model::activity::Session;

use crate::Series;
use crate::stretch::{Measure, Stretch, Trend, change_pct};

const SHORTEST_S: usize = 240;
const LEAST_M: f64 = 400.0;
/// A shorter remainder joins the split before it.
const LEAST_REMAINDER: f64 = 0.05;
/// Ascent over distance. Halves that differ by more cannot be compared by speed.
const LIKE_TERRAIN: f64 = 0.003;

#[derive(Clone, Debug)]
pub struct Splits {
    pub measure: Measure,
    /// Of equal distance, or of equal time where there is none.
    pub halves: [Stretch; 2],
    /// Positive is a faster second half on the clock.
    pub clock_pct: Option<f64>,
    /// Of each half, in the measure's unit, while moving.
    pub outputs: [f64; 2],
    /// Positive is a harder second half by those.
    pub effort_pct: f64,
    /// `None` when there is only speed, and the halves climbed unlike amounts.
    pub trend: Option<Trend>,
    /// Halves that are this near are even.
    pub even_pct: f64,
    pub length: Length,
    /// The last is the remainder.
    pub splits: Vec<Stretch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Kilometres(u32),
    Minutes(u32),
}

impl Splits {
    /// Splits are made longer until there are at most `most`.
    pub fn of(session: &Session, series: &Series, most: usize, even_pct: f64) -> Result<Self, &'static str> {
        let measure = Measure::of(session, series).ok_or("it has neither speed nor power")?;
        let metres = series.distance.last().copied().filter(|total| *total >= LEAST_M);
        if series.len() < SHORTEST_S || metres.is_none() && measure != Measure::Power {
            return Err("it is under 4 minutes or 400 m, too short to split");
        }
        let (total, unit) = metres.map_or((series.len() as f64, 300.0), |metres| (metres, 1000.0));
        let second = |mark: f64| match metres {
            _ if mark <= 0.0 => 0,
            _ if mark >= total => series.len(),
            Some(_) => series.second_reaching(mark),
            None => mark as usize,
        };
        let between = |from: f64, to: f64| Stretch::of(session, series, second(from)..second(to));
        let halves = [between(0.0, total / 2.0), between(total / 2.0, total)];
        let [first, last] = halves.each_ref().map(|half| measure.moving(series, half.seconds.clone()));
        let (outputs, effort_pct) =
            first.zip(last).zip(change_pct(first, last)).ok_or("one of its halves has no speed or power")?;
        let climbed = |half: &Stretch| half.figures.ascent.map_or(0.0, f64::from);
        let is_terrain =
            measure == Measure::Speed && (climbed(&halves[0]) - climbed(&halves[1])).abs() > LIKE_TERRAIN * total / 2.0;
        let units = round_size(total / unit, most);
        let size = f64::from(units) * unit;
        let count = (total / size - LEAST_REMAINDER).ceil().max(1.0) as usize;
        let mark = |split: usize| if split == count { total } else { split as f64 * size };
        Ok(Self {
            measure,
            clock_pct: change_pct(halves[0].speed.map(f64::from), halves[1].speed.map(f64::from)),
            outputs: outputs.into(),
            effort_pct,
            even_pct,
            trend: (!is_terrain).then(|| Trend::of(effort_pct, even_pct)),
            halves,
            length: if metres.is_some() { Length::Kilometres(units) } else { Length::Minutes(5 * units) },
            splits: (0..count).map(|split| between(mark(split), mark(split + 1))).collect(),
        })
    }
}

/// The least of 1, 2, 5, 10, 20 and so on that cuts `total` into at most `most` parts.
pub fn round_size(total: f64, most: usize) -> u32 {
    let mut sizes = (0..9).flat_map(|power| [1, 2, 5].map(|first| first * 10u32.pow(power)));
    sizes.find(|size| total <= f64::from(*size) * most as f64).unwrap_or(u32::MAX)
}
