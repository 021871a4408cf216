//! For a treadmill whose incline field holds a level, or some other scale than percent.

use spotter_model::Grade;

/// Pairs of a true incline and the machine's number for it, with straight lines between. Empty changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InclineMap(Vec<[Grade; 2]>);

impl InclineMap {
    /// `None` unless there are two pairs or more, and both columns rise.
    pub fn new(pairs: Vec<[Grade; 2]>) -> Option<Self> {
        let rises = pairs.windows(2).all(|two| two[0][0] < two[1][0] && two[0][1] < two[1][1]);
        (pairs.len() >= 2 && rises).then_some(Self(pairs))
    }

    pub(crate) fn to_machine(&self, incline: Grade) -> Grade {
        self.convert(incline, 0, 1)
    }

    pub(crate) fn to_true(&self, number: Grade) -> Grade {
        self.convert(number, 1, 0)
    }

    /// The true inclines at its two ends.
    pub(crate) fn ends(&self) -> Option<(Grade, Grade)> {
        Some((self.0.first()?[0], self.0.last()?[0]))
    }

    /// A value beyond an end gives that end.
    fn convert(&self, value: Grade, from: usize, to: usize) -> Grade {
        let Some(line) = self.0.windows(2).find(|two| value <= two[1][from]) else {
            return self.0.last().map_or(value, |last| last[to]);
        };
        let share = ((value - line[0][from]) / (line[1][from] - line[0][from])).max(0.0);
        line[0][to] + (line[1][to] - line[0][to]) * share
    }
}
