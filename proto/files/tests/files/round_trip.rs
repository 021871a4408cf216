//! What must hold of any workout in any format. The fuzzer uses it too.

use spotter_files::workout::{self, Format};
use spotter_model::workout::{Ramp, StepEnd, Target, Thresholds, Workout};
use spotter_model::{Kph, Watts};

const POWER: f64 = 250.0;
const SPEED: f64 = 12.5;
pub const THRESHOLDS: Thresholds = Thresholds { power: Some(Watts(POWER)), speed: Some(Kph(SPEED)) };

/// Panics unless `workout` is refused with a remedy, or comes back with the same steps. `false` if it is refused.
pub fn survives(workout: &Workout, format: Format) -> bool {
    let written = match workout::write(workout, format, THRESHOLDS) {
        Ok(written) => written,
        Err(error) => {
            assert!(format != Format::Json && error.to_string().contains("; "), "{format}: {error}");
            return false;
        }
    };
    let has_repeats = workout.steps().count() > workout.blocks.len();
    let back = match workout::read(&written.bytes, "Back") {
        Ok(read) => read.workout,
        // Repeats that had to be written out can pass the limits on size.
        Err(error) if has_repeats && error.to_string().contains(" bytes") => return true,
        Err(error) => panic!("{format} does not read back: {error}\n{workout:?}"),
    };
    if format == Format::Json {
        assert_eq!(&back, workout);
    }
    assert_eq!(back.sport.machine(), workout.sport.machine());
    assert_eq!(back.steps().count(), workout.steps().count(), "{format}");
    let rounded = written.warnings.iter().any(|warning| warning.contains("rounded"));
    let tolerance = if rounded { POWER / 100.0 } else { 0.02 };
    for (before, after) in workout.steps().zip(back.steps()) {
        let same_end = match (before.end, after.end) {
            (StepEnd::Distance(before), StepEnd::Distance(after)) => (before - after).abs().0 < 0.006,
            (before, after) => before == after,
        };
        let same_target = match (effort(before.target), effort(after.target)) {
            (Some(a), Some(b)) => (a.start - b.start).abs().max((a.end - b.end).abs()) <= tolerance,
            _ => before.target == after.target,
        };
        assert!(same_end && same_target, "{format}: {before:?} became {after:?}");
    }
    true
}

/// In watts or km/h.
fn effort(target: Target) -> Option<Ramp<f64>> {
    match target {
        Target::Power(power) => Some(power.map(f64::from)),
        Target::Speed(speed) => Some(speed.map(f64::from)),
        Target::ThresholdPower(percent) => Some(percent.map(|percent| percent * POWER / 100.0)),
        Target::ThresholdPace(percent) => Some(percent.map(|percent| percent * SPEED / 100.0)),
        _ => None,
    }
}
