//! From a checked workout back to its document.

use super::{Band, Block, Ramp, Step, StepDocument, StepEnd, Target, Workout, WorkoutDocument};

impl From<Workout> for WorkoutDocument {
    fn from(workout: Workout) -> Self {
        let steps = workout.blocks.into_iter().map(|block| match block {
            Block::Step(step) => step.into(),
            Block::Repeat { times, steps } => StepDocument {
                repeat: Some(times),
                steps: Some(steps.into_iter().map(Into::into).collect()),
                ..StepDocument::default()
            },
        });
        Self {
            name: workout.name,
            description: workout.description,
            sport: workout.sport,
            incline_pct: workout.incline,
            steps: steps.collect(),
        }
    }
}

impl From<Step> for StepDocument {
    fn from(step: Step) -> Self {
        let mut out = Self {
            name: step.name,
            incline_pct: step.incline,
            intensity: step.intensity,
            cues: Some(step.cues).filter(|cues| !cues.is_empty()),
            ..Self::default()
        };
        match step.end {
            StepEnd::Seconds(seconds) => out.duration_secs = Some(seconds),
            StepEnd::Distance(distance) => out.distance_m = Some(distance),
            StepEnd::Open => out.open = Some(true),
        }
        match step.target {
            Target::Free => out.free_ride = step.heart_rate.is_none().then_some(true),
            Target::Speed(speed) => (out.speed_kmh, out.speed_end_kmh) = ramp(speed),
            Target::ThresholdPace(share) => (out.threshold_pace_pct, out.threshold_pace_end_pct) = ramp(share),
            Target::Power(power) => (out.power_w, out.power_end_w) = ramp(power),
            Target::ThresholdPower(share) => (out.ftp_pct, out.ftp_end_pct) = ramp(share),
            Target::Slope(slope) => out.slope_pct = Some(slope),
            Target::SteerSpeed(Band { low, high }) => (out.min_speed_kmh, out.max_speed_kmh) = (Some(low), Some(high)),
            Target::SteerPower(Band { low, high }) => (out.min_power_w, out.max_power_w) = (Some(low), Some(high)),
        }
        (out.hr_bpm, out.hr_high_bpm) = band(step.heart_rate);
        (out.cadence, out.cadence_high) = band(step.cadence);
        out
    }
}

fn ramp<T: Copy + PartialEq>(Ramp { start, end }: Ramp<T>) -> (Option<T>, Option<T>) {
    (Some(start), (end != start).then_some(end))
}

fn band<T: Copy + PartialEq>(band: Option<Band<T>>) -> (Option<T>, Option<T>) {
    band.map_or((None, None), |Band { low, high }| ramp(Ramp { start: low, end: high }))
}
