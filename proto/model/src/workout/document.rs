//! The JSON form of a workout. Field comments are the descriptions that AI clients read.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Cue, Intensity};
use crate::{Bpm, Grade, Kph, Meters, Sport, Watts};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WorkoutDocument {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub sport: Sport,
    /// Treadmill incline for the steps that give none.
    #[serde(default, skip_serializing_if = "Option::is_none", alias = "inclinePct")]
    pub incline_pct: Option<Grade>,
    #[schemars(schema_with = "StepDocument::list_schema")]
    pub steps: Vec<StepDocument>,
}

/// Gives every field the attributes of an optional one, and its camelCase spelling.
macro_rules! optional_fields {
    ($(#[$meta:meta])* pub struct $name:ident { $($(#[$doc:meta])* $field:ident $(| $alias:literal)?: $kind:ty,)+ }) => {
        $(#[$meta])*
        pub struct $name {
            $(
                $(#[$doc])*
                #[serde(default, skip_serializing_if = "Option::is_none" $(, alias = $alias)?)]
                pub $field: Option<$kind>,
            )+
        }
    };
}

optional_fields! {
    /// One end (duration_secs, distance_m or open) and at most one kind of target.
    #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(deny_unknown_fields)]
    pub struct StepDocument {
        name: String,
        #[serde(deserialize_with = "whole")]
        duration_secs | "durationSecs": u32,
        distance_m | "distanceM": Meters,
        /// Lasts until skipped.
        open: bool,
        speed_kmh | "speedKmh": Kph,
        /// Ramp from speed_kmh to this.
        speed_end_kmh | "speedEndKmh": Kph,
        /// Percent of the speed at threshold pace; more is faster.
        threshold_pace_pct | "thresholdPacePct": f64,
        threshold_pace_end_pct | "thresholdPaceEndPct": f64,
        incline_pct | "inclinePct": Grade,
        power_w | "powerW": Watts,
        /// Ramp from power_w to this.
        power_end_w | "powerEndW": Watts,
        /// Percent of threshold power.
        ftp_pct | "ftpPct": f64,
        ftp_end_pct | "ftpEndPct": f64,
        /// The trainer simulates this gradient.
        slope_pct | "slopePct": Grade,
        /// No target: the athlete chooses the effort.
        free_ride | "freeRide": bool,
        /// Held by steering when the step gives min and max speed or power; otherwise advice.
        hr_bpm | "hrBpm": Bpm,
        /// Makes hr_bpm the low end of a band.
        hr_high_bpm | "hrHighBpm": Bpm,
        min_speed_kmh | "minSpeedKmh": Kph,
        max_speed_kmh | "maxSpeedKmh": Kph,
        min_power_w | "minPowerW": Watts,
        max_power_w | "maxPowerW": Watts,
        /// Advice: rpm on a bike, steps a minute on foot.
        cadence: f64,
        cadence_high | "cadenceHigh": f64,
        intensity: Intensity,
        cues: Vec<Cue>,
        // These two are added to the schema by `list_schema`, because clients cannot read a recursive one.
        #[schemars(skip)]
        #[serde(deserialize_with = "whole")]
        repeat: u32,
        #[schemars(skip)]
        steps: Vec<StepDocument>,
    }
}

impl StepDocument {
    /// The schema of a workout's `steps`: plain steps, and repeats of plain steps.
    pub fn list_schema(generator: &mut SchemaGenerator) -> Schema {
        let plain = Self::json_schema(generator);
        let mut outer = plain.clone();
        if let Some(fields) = outer.get_mut("properties").and_then(|fields| fields.as_object_mut()) {
            let times = json_schema!({"type": "integer", "minimum": 1, "description": "Times to run `steps`."});
            fields.insert("repeat".into(), times.into());
            fields.insert("steps".into(), json_schema!({"type": "array", "items": plain}).into());
        }
        json_schema!({"type": "array", "items": outer})
    }
}

/// Takes `600.0` too, as programs that have only one kind of number write it.
fn whole<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u32>, D::Error> {
    let exact = |number: f64| Some(number as u32).filter(|whole| f64::from(*whole) == number);
    let check = |number| {
        exact(number).ok_or_else(|| D::Error::custom(format_args!("must be a whole number from 0, not {number:?}")))
    };
    Option::deserialize(input)?.map(check).transpose()
}
