//! Finds out, at walking pace, whether a treadmill counts in kilometres or miles.

use std::time::Duration;

use anyhow::bail;
use spotter_engine::{SpeedUnit, UNIT_CHECK_SPEED};
use spotter_model::Kph;
use spotter_model::gym::{Ending, State, Status};

use super::choose;
use crate::cli::show;
use crate::cli::visit::Visit;
use crate::local::Request;
use crate::output::print;
use crate::settings::Settings;
use crate::storage::DataDir;

/// Each runaway rules a combination out, and there are only four.
const ROUNDS: usize = 4;
/// The wait for the athlete, and the walk.
const LONGEST_ROUND: Duration = Duration::from_secs(300);
/// Long enough for the belt to settle, and for its distance counter to give miles away.
const SETTLING_S: u32 = 20;
/// What a wrong unit does to a speed.
const ERRORS: [f64; 3] = [1.0, Kph::PER_MPH, 1.0 / Kph::PER_MPH];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Units {
    target: SpeedUnit,
    reading: SpeedUnit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Seen {
    Runaway,
    Speeds { reported: Kph, on_console: Kph },
    Nothing,
}

pub fn check(visit: &Visit) -> anyhow::Result<()> {
    let data = visit.data();
    let question = "Some treadmills take kilometres for miles, and run 60 % too fast. Check yours at walking pace?\n\
                    Stand on the floor beside it, with nobody on the belt.";
    let ways = ["Yes; I will press start on its console", "Yes; it has no console, so start the belt for me"];
    let Some(way) = choose(question, ways.map(String::from))? else {
        return print("treadmill: unit not checked; `spotter-agent pair treadmill` does it");
    };
    for _ in 0..ROUNDS {
        let (seen, stopped) = visit.with_machine(|| walk(visit, way == 1));
        eprintln!("{}", show::answer(&stopped?));
        visit.wait(LONGEST_ROUND, |response| response.status.state == State::Idle)?;
        let seen = seen?;
        let Some(Units { target, reading }) = Units::configured(data)?.corrected(seen) else {
            return print("treadmill: its unit could not be told, as the belt did not follow; nothing was changed");
        };
        visit.tell(&Request::SetUnits { target, reading })?;
        if seen != Seen::Runaway {
            return print(format_args!("treadmill: takes {target}, reports {reading}"));
        }
        eprintln!("The belt ran faster than it was asked to, and was stopped. Trying again with the other unit.");
    }
    bail!("the belt ran too fast with every unit; leave its speed to the console")
}

fn walk(visit: &Visit, start_belt: bool) -> anyhow::Result<Seen> {
    let armed = visit.tell(&Request::CheckUnit)?;
    visit.wait(LONGEST_ROUND, |response| response.status.state != State::Connecting)?;
    eprintln!("{}", show::answer(&if start_belt { visit.tell(&Request::Go)? } else { armed }));
    let is_over = |status: &Status| matches!(status.state, State::Idle | State::Stopping);
    let settled = |status: &Status| status.workout.as_ref().is_some_and(|walk| walk.elapsed_secs >= SETTLING_S);
    let status = visit.wait(LONGEST_ROUND, |response| is_over(&response.status) || settled(&response.status))?.status;
    let failed = is_over(&status) && status.last_workouts.first().is_some_and(|last| last.ended == Ending::Fault);
    if failed && status.warnings.iter().any(|warning| warning.code == "speed_control_off") {
        return Ok(Seen::Runaway);
    }
    let Some(reported) = status.readings.speed_kmh.filter(|_| !is_over(&status)) else {
        bail!("the check ended before the belt had settled; run `spotter-agent pair treadmill` to try again");
    };
    let speeds = ERRORS.map(|error| UNIT_CHECK_SPEED * error);
    let choices = speeds.map(|speed| format!("{:.1} km/h, or {:.1} mph", speed.0, speed.0 / Kph::PER_MPH));
    let choice = choose("Which speed does the console show? Mind its unit.", choices)?;
    Ok(choice.map_or(Seen::Nothing, |index| Seen::Speeds { reported, on_console: speeds[index] }))
}

impl Units {
    fn configured(data: &DataDir) -> anyhow::Result<Self> {
        let (target, reading) = Settings::treadmill_units(&data.settings())?;
        Ok(Self { target, reading })
    }

    /// `None` when what was seen fits no pair of units.
    fn corrected(self, seen: Seen) -> Option<Self> {
        use SpeedUnit::{Kmh, Mph};
        let off_by = |unit: SpeedUnit, error: f64| {
            SpeedUnit::ALL.iter().copied().find(|right| (unit.in_kph() * error / right.in_kph() - 1.0).abs() < 0.12)
        };
        match seen {
            Seen::Runaway if self.target == Kmh => Some(Self { target: Mph, ..self }),
            Seen::Runaway if self.reading == Mph => Some(Self { reading: Kmh, ..self }),
            Seen::Runaway | Seen::Nothing => None,
            Seen::Speeds { reported, on_console } => Some(Self {
                target: off_by(self.target, on_console / UNIT_CHECK_SPEED)?,
                reading: off_by(self.reading, on_console / reported)?,
            }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_any_settings_the_check_arrives_at_the_true_units() {
        let all = SpeedUnit::ALL
            .iter()
            .flat_map(|&target| SpeedUnit::ALL.iter().map(move |&reading| Units { target, reading }));
        for (truth, mut units) in all.clone().flat_map(|truth| all.clone().map(move |units| (truth, units))) {
            let settled = (0..ROUNDS).any(|_| {
                let on_console = UNIT_CHECK_SPEED * (truth.target.in_kph() / units.target.in_kph());
                let reported = on_console * (units.reading.in_kph() / truth.reading.in_kph());
                let seen = if reported > UNIT_CHECK_SPEED * 1.3 {
                    Seen::Runaway
                } else {
                    Seen::Speeds { reported, on_console }
                };
                units = units.corrected(seen).unwrap();
                seen != Seen::Runaway
            });
            assert!(settled && units == truth, "{truth:?} was taken for {units:?}");
        }
    }

    #[test]
    fn an_answer_that_fits_no_unit_changes_nothing() {
        let units = Units { target: SpeedUnit::Kmh, reading: SpeedUnit::Kmh };
        assert_eq!(units.corrected(Seen::Speeds { reported: Kph(1.0), on_console: Kph(3.0) }), None);
    }
}
