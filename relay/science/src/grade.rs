//! Slopes: how steep, how much was climbed, and what that costs on foot.

/// As far as Minetti measured.
pub(crate) const STEEPEST: f64 = 0.45;
/// Runners cannot turn the whole saving of a descent into speed.
const LEAST_RATIO: f64 = 0.85;

/// The flat speed that takes the same effort, over the speed at this rise over run.
pub fn effort_ratio(grade: f64) -> f64 {
    cost_ratio(grade).max(LEAST_RATIO)
}

/// The energy for a metre at this rise over run, over that on the flat (Minetti 2002).
pub fn cost_ratio(grade: f64) -> f64 {
    let g = grade.clamp(-STEEPEST, STEEPEST);
    (((((155.4 * g - 30.4) * g - 43.3) * g + 46.3) * g + 19.5) * g + 3.6) / 3.6
}

/// [`effort_ratio`] for a route known only by its totals, taken as half even climb and half even descent.
pub fn loop_ratio(ascent_m: f64, distance_m: f64) -> f64 {
    let grade = 2.0 * ascent_m / distance_m;
    effort_ratio(grade).midpoint(effort_ratio(-grade))
}
