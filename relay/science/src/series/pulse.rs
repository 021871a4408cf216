//! Telling a heart from a strap that is dry, loose or counting steps.

use super::{Channel, median};
use crate::numbers::running_total;

/// Above its usual rate, a heart does not change by this much in this time.
const LEAP_BPM: f64 = 12.0;
const LEAP_S: usize = 5;
/// Readings this near to a leap are in doubt.
const DOUBT_S: usize = 90;
/// With a larger share in doubt, so is the rest.
const MOST_IN_DOUBT: f64 = 0.6;

pub(super) fn calm(heart_rate: &Channel, at_s: &[u32]) -> Channel {
    let Some(usual) = median(heart_rate.values(..)) else { return Channel::default() };
    let leaps = |second: usize| {
        let (from, to) = heart_rate.get(second).zip(heart_rate.get(second + LEAP_S))?;
        let is_unbroken = at_s[second + LEAP_S] - at_s[second] == LEAP_S as u32;
        Some(is_unbroken && (to - from).abs() >= LEAP_BPM && from.max(to) >= usual)
    };
    let before = running_total((0..at_s.len()).map(|second| f64::from(leaps(second) == Some(true))));
    let is_calm = |second: usize| before[second.saturating_sub(DOUBT_S)] == before[at_s.len().min(second + DOUBT_S)];
    let calm = heart_rate.map(|second, bpm| is_calm(second).then_some(bpm));
    let share = calm.values(..).count() as f64 / heart_rate.values(..).count() as f64;
    if 1.0 - share > MOST_IN_DOUBT { Channel::default() } else { calm }
}
