//! Strength sets.

use rustyfit::profile::mesgdef::{ExerciseTitle, Set};
use rustyfit::profile::typedef::{self, ExerciseCategory, SetType};
use rustyfit::proto::Message;
use spotter_model::Kg;
use spotter_model::activity::{MAX_SECONDS, StrengthSet};

use super::fields::Fields;
use crate::contents::naming::word;
use crate::contents::{Unreadable, bounds};

/// A category, and an exercise's number in it.
type Exercise = (Option<u16>, Option<u16>);

#[derive(Default)]
pub struct Sets {
    sets: Vec<(u32, Exercise, StrengthSet)>,
    /// What a workout calls its exercises.
    titles: Vec<(Exercise, String)>,
}

impl Sets {
    /// A set without a time is put at `now`.
    pub fn take(&mut self, message: &Message, now: u32) -> Result<(), Unreadable> {
        if message.byte(Set::SET_TYPE).map(SetType) == Some(SetType::REST) {
            return Ok(());
        }
        let seconds = message.scaled(Set::DURATION, 1000.0).map(|seconds: f64| seconds.round() as u32);
        let set = StrengthSet {
            exercise: None,
            reps: message.whole(Set::REPETITIONS).filter(|reps| *reps > 0),
            weight_kg: message.scaled(Set::WEIGHT, 16.0).filter(|weight| *weight > Kg::ZERO).map(Kg::rounded),
            duration_sec: seconds.filter(|seconds| (1..=MAX_SECONDS).contains(seconds)),
        };
        // A watch lists its guesses, the likeliest first.
        let exercise = (message.short(Set::CATEGORY), message.short(Set::CATEGORY_SUBTYPE));
        let time = message.whole(Set::START_TIME).or(message.whole(Set::TIMESTAMP)).unwrap_or(now);
        bounds::SETS.push(&mut self.sets, (time, exercise, set))
    }

    pub fn take_title(&mut self, message: &Message) -> Result<(), Unreadable> {
        let exercise = (message.short(ExerciseTitle::EXERCISE_CATEGORY), message.short(ExerciseTitle::EXERCISE_NAME));
        let Some(title) = message.text(ExerciseTitle::WKT_STEP_NAME) else { return Ok(()) };
        bounds::SETS.push(&mut self.titles, (exercise, title))
    }

    /// Each with its time. The profile's name comes before a title, which is in the watch's language.
    pub fn named(self) -> impl Iterator<Item = (u32, StrengthSet)> {
        self.sets.into_iter().map(move |(time, exercise @ (category, number), set)| {
            let category = category.map(ExerciseCategory).filter(|category| *category != ExerciseCategory::UNKNOWN);
            let plain = |word: String| word.replace('_', " ");
            let exact = category.zip(number).and_then(|(category, number)| name(category, number)).map(plain);
            let title = || self.titles.iter().find(|(of, _)| *of == exercise).map(|(_, title)| title.clone());
            (time, StrengthSet { exercise: exact.or_else(title).or_else(|| word(category?).map(plain)), ..set })
        })
    }
}

fn name(category: ExerciseCategory, number: u16) -> Option<String> {
    macro_rules! by_category {
        ($($category:ident $names:ident,)*) => {
            match category {
                $(ExerciseCategory::$category => word(typedef::$names(number)),)*
                _ => None,
            }
        };
    }
    by_category! {
        BANDED_EXERCISES BandedExercisesExerciseName, BATTLE_ROPE BattleRopeExerciseName,
        BENCH_PRESS BenchPressExerciseName, BIKE BikeExerciseName, BIKE_OUTDOOR BikeOutdoorExerciseName,
        CALF_RAISE CalfRaiseExerciseName, CARDIO CardioExerciseName, CARRY CarryExerciseName, CHOP ChopExerciseName,
        CORE CoreExerciseName, CRUNCH CrunchExerciseName, CURL CurlExerciseName, DEADLIFT DeadliftExerciseName,
        ELLIPTICAL EllipticalExerciseName, FLOOR_CLIMB FloorClimbExerciseName, FLYE FlyeExerciseName,
        HIP_RAISE HipRaiseExerciseName, HIP_STABILITY HipStabilityExerciseName, HIP_SWING HipSwingExerciseName,
        HYPEREXTENSION HyperextensionExerciseName, INDOOR_BIKE IndoorBikeExerciseName,
        INDOOR_ROW IndoorRowExerciseName, LADDER LadderExerciseName, LATERAL_RAISE LateralRaiseExerciseName,
        LEG_CURL LegCurlExerciseName, LEG_RAISE LegRaiseExerciseName, LUNGE LungeExerciseName, MOVE MoveExerciseName,
        OLYMPIC_LIFT OlympicLiftExerciseName, PLANK PlankExerciseName, PLYO PlyoExerciseName, POSE PoseExerciseName,
        PULL_UP PullUpExerciseName, PUSH_UP PushUpExerciseName, ROW RowExerciseName, RUN RunExerciseName,
        RUN_INDOOR RunIndoorExerciseName, SANDBAG SandbagExerciseName, SHOULDER_PRESS ShoulderPressExerciseName,
        SHOULDER_STABILITY ShoulderStabilityExerciseName, SHRUG ShrugExerciseName, SIT_UP SitUpExerciseName,
        SLED SledExerciseName, SLEDGE_HAMMER SledgeHammerExerciseName, SQUAT SquatExerciseName,
        STAIR_STEPPER StairStepperExerciseName, SUSPENSION SuspensionExerciseName, TIRE TireExerciseName,
        TOTAL_BODY TotalBodyExerciseName, TRICEPS_EXTENSION TricepsExtensionExerciseName, WARM_UP WarmUpExerciseName,
    }
}
