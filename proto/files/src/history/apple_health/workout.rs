//! A `Workout` element as a summary.

use jiff::Timestamp;
use jiff::tz::Offset;
use spotter_model::activity::{About, ActivityType, Dynamics, MAX_SECONDS, Session, Start, Stated, Weather};
use spotter_model::{Bpm, Celsius, Kcal, Meters, Millis, Watts};

use super::source;
use super::values::{Measure, Tag};
use crate::contents::bounds;
use crate::history::exported::{self, within};

/// The statistics that are read, without the `HKQuantityTypeIdentifier` that each starts with.
const STATISTICS: [(&str, Measure); 18] = [
    ("DistanceWalkingRunning", Measure::Meters),
    ("DistanceCycling", Measure::Meters),
    ("DistanceSwimming", Measure::Meters),
    ("DistanceRowing", Measure::Meters),
    ("DistancePaddleSports", Measure::Meters),
    ("DistanceSkatingSports", Measure::Meters),
    ("DistanceCrossCountrySkiing", Measure::Meters),
    ("DistanceDownhillSnowSports", Measure::Meters),
    ("DistanceWheelchair", Measure::Meters),
    ("ActiveEnergyBurned", Measure::Kcal),
    ("StepCount", Measure::Count),
    ("HeartRate", Measure::PerMinute),
    ("CyclingCadence", Measure::PerMinute),
    ("CyclingPower", Measure::Watts),
    ("RunningPower", Measure::Watts),
    ("RunningStrideLength", Measure::Meters),
    ("RunningVerticalOscillation", Measure::Meters),
    ("RunningGroundContactTime", Measure::Seconds),
];

pub struct Workout {
    start: Timestamp,
    end: Option<Timestamp>,
    offset: Option<Offset>,
    about: About,
    /// From attributes and metadata.
    stated: Stated,
    temperature: Option<Celsius>,
    humidity_pct: Option<f64>,
    pauses: Pauses,
    /// In the order of [`STATISTICS`]: the workout's own, and those of its `WorkoutActivity` parts.
    own: [Option<Figures>; STATISTICS.len()],
    of_parts: [Option<Figures>; STATISTICS.len()],
    is_in_part: bool,
}

#[derive(Clone, Copy, Default)]
struct Figures {
    sum: Option<f64>,
    mean: Option<f64>,
    max: Option<f64>,
}

#[derive(Default)]
struct Pauses {
    latest: Option<Timestamp>,
    since: Option<Timestamp>,
    total_s: f64,
}

impl Workout {
    /// `None` when it has no start.
    pub fn new(tag: Tag) -> Option<Self> {
        let start = tag.moment("startDate")?.at;
        let is_believable = |seconds: &f64| (0.0..=f64::from(MAX_SECONDS)).contains(seconds);
        let end = tag.moment("endDate").map(|end| end.at).filter(|end| is_believable(&between(start, *end)));
        let timer_s =
            tag.quantity("duration", "durationUnit", Measure::Seconds).filter(|it| *it > 0.0 && is_believable(it));
        let activity = tag.text("workoutActivityType").unwrap_or_default();
        Some(Self {
            start,
            end,
            offset: None,
            about: About {
                source: Some(source::app(&tag.text("sourceName").unwrap_or_default())),
                device: tag.text("device").and_then(|device| source::device(&device)),
                ..sport(activity.trim_start_matches("HKWorkoutActivityType"))
            },
            stated: Stated {
                timer_s,
                distance_m: tag.quantity("totalDistance", "totalDistanceUnit", Measure::Meters).map(Meters),
                calories: tag.quantity("totalEnergyBurned", "totalEnergyBurnedUnit", Measure::Kcal).map(Kcal),
                ..Stated::default()
            },
            temperature: None,
            humidity_pct: None,
            pauses: Pauses::default(),
            own: Default::default(),
            of_parts: Default::default(),
            is_in_part: false,
        })
    }

    pub fn open(&mut self, name: &str, tag: Tag) {
        match name {
            "WorkoutActivity" => self.is_in_part = true,
            "WorkoutStatistics" => self.count(tag),
            "WorkoutEvent" => self.pauses.handle(tag),
            "MetadataEntry" if !self.is_in_part => self.note(tag),
            _ => {}
        }
    }

    pub fn close(&mut self, name: &str) {
        self.is_in_part &= name != "WorkoutActivity";
    }

    pub fn session(self) -> Option<Session> {
        let stated = self.totals();
        let weather = self.temperature.map(|temperature_c| Weather { temperature_c, humidity_pct: self.humidity_pct });
        let start = Start::Instant { at: self.start, utc_offset_s: self.offset.map(Offset::seconds) };
        // The watch notes the weather outside even for a workout indoors.
        let weather = weather.filter(|_| self.about.indoor != Some(true));
        exported::summary(Session { about: About { weather, ..self.about }, stated, ..Session::new(start) })
    }

    fn totals(&self) -> Stated {
        let given = self.stated;
        let elapsed_s = self.end.map(|end| between(self.start, end));
        let timer_s = match (given.timer_s, self.end) {
            // Apple's own duration leaves out pauses. Some apps give the whole time, and pauses only as events.
            (Some(timer_s), Some(end)) if timer_s < between(self.start, end) - 2.0 => Some(timer_s),
            (timer_s, Some(end)) => timer_s.or(elapsed_s).map(|whole| whole - self.pauses.until(end)),
            (timer_s, None) => timer_s,
        };
        let is_on_foot = self.about.kind.is_some_and(ActivityType::is_on_foot);
        let step_rate = self.figures("StepCount").sum.zip(timer_s).map(|(steps, seconds)| steps / seconds * 60.0);
        let power = self.figures(if is_on_foot { "RunningPower" } else { "CyclingPower" });
        let heart = self.figures("HeartRate");
        let stride_m = self.figures("RunningStrideLength").mean.map(Meters);
        let vertical_oscillation_m = self.figures("RunningVerticalOscillation").mean.map(Meters);
        Stated {
            timer_s,
            elapsed_s,
            distance_m: given.distance_m.filter(|it| it.0 > 0.0).or(self.distance().map(Meters)),
            calories: given.calories.filter(|it| it.0 > 0.0).or(self.figures("ActiveEnergyBurned").sum.map(Kcal)),
            mean_hr: heart.mean.map(Bpm),
            max_hr: heart.max.map(Bpm),
            mean_cadence: if is_on_foot { step_rate } else { self.figures("CyclingCadence").mean },
            mean_power_w: power.mean.map(Watts),
            max_power_w: power.max.map(Watts),
            dynamics: Dynamics {
                stride_m,
                ground_contact_ms: self.figures("RunningGroundContactTime").mean.map(|s| Millis(s * 1000.0)),
                vertical_oscillation_m,
                vertical_ratio_pct: vertical_oscillation_m.zip(stride_m).map(|(up, along)| up / along * 100.0),
                left_contact_pct: None,
            },
            ..given
        }
    }

    fn distance(&self) -> Option<f64> {
        let wanted = match self.about.kind {
            Some(kind) if kind.is_on_foot() => "DistanceWalkingRunning",
            Some(ActivityType::Cycle) => "DistanceCycling",
            Some(ActivityType::Swim) => "DistanceSwimming",
            _ => "Distance",
        };
        let names = STATISTICS.iter().filter(|(name, _)| name.starts_with(wanted));
        names.filter_map(|(name, _)| self.figures(name).sum).reduce(|total, leg| total + leg)
    }

    fn figures(&self, name: &str) -> Figures {
        statistic(name).and_then(|index| self.own[index].or(self.of_parts[index])).unwrap_or_default()
    }

    fn count(&mut self, tag: Tag) {
        let name = tag.text("type").unwrap_or_default();
        let Some(index) = statistic(name.trim_start_matches("HKQuantityTypeIdentifier")) else { return };
        let value = |name| tag.quantity(name, "unit", STATISTICS[index].1);
        let new = Figures { sum: value("sum"), mean: value("average"), max: value("maximum") };
        if !self.is_in_part {
            self.own[index].get_or_insert(new);
            return;
        }
        self.of_parts[index] = Some(self.of_parts[index].map_or(new, |earlier| Figures {
            sum: earlier.sum.zip(new.sum).map(|(a, b)| a + b),
            mean: None,
            max: earlier.max.zip(new.max).map(|(a, b)| a.max(b)),
        }));
    }

    fn note(&mut self, tag: Tag) {
        let (key, value) = (tag.text("key").unwrap_or_default(), tag.text("value").unwrap_or_default());
        match (key.as_ref(), value.as_ref()) {
            ("HKTimeZone", _) => self.offset = tag.zone_offset(self.start).or(self.offset),
            // The second is a pool. The watch marks a swim in one as outdoors.
            ("HKIndoorWorkout" | "HKSwimmingLocationType", "1") => self.about.indoor = Some(true),
            ("HKIndoorWorkout", "0") => self.about.indoor = self.about.indoor.or(Some(false)),
            ("HKElevationAscended", _) => self.stated.ascent_m = tag.noted(Measure::Meters).map(Meters),
            ("HKWeatherTemperature", _) => {
                self.temperature = within(tag.noted(Measure::Celsius), -70.0..=60.0).map(Celsius);
            }
            ("HKWeatherHumidity", _) => {
                // Since about 2017 it is written a hundred times too large.
                let percent = tag.noted(Measure::Percent).map(|it| if it > 100.0 { it / 100.0 } else { it });
                self.humidity_pct = within(percent, 1.0..=100.0);
            }
            _ => {}
        }
    }
}

impl Pauses {
    fn handle(&mut self, event: Tag) {
        let is_pause = match event.text("type").as_deref() {
            Some("HKWorkoutEventTypePause") => true,
            Some("HKWorkoutEventTypeResume") => false,
            _ => return,
        };
        // Events may be listed a second time.
        let at = event.moment("date").map(|moment| moment.at).filter(|at| Some(*at) >= self.latest);
        let Some(at) = at else { return };
        self.total_s = self.until(at);
        (self.latest, self.since) = (Some(at), is_pause.then_some(at));
    }

    fn until(&self, end: Timestamp) -> f64 {
        self.total_s + self.since.map_or(0.0, |since| between(since, end).max(0.0))
    }
}

fn between(from: Timestamp, to: Timestamp) -> f64 {
    (to.as_second() - from.as_second()) as f64
}

fn statistic(name: &str) -> Option<usize> {
    STATISTICS.iter().position(|(known, _)| *known == name)
}

/// From a word such as `TableTennis`.
fn sport(activity: &str) -> About {
    let spaced = activity.chars().take(60).flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain([c]));
    let words: String = spaced.collect();
    let about = match activity {
        "" => return About::default(),
        "SwimBikeRun" => exported::sport("multisport"),
        "CoreTraining" => exported::sport("strength"),
        _ => exported::sport(&words),
    };
    // Where the kind says little, Apple's words say the rest.
    let is_vague = matches!(about.kind, Some(ActivityType::Other | ActivityType::Cardio)) && activity != "Other";
    About { name: bounds::name(&words).filter(|_| is_vague), ..about }
}
