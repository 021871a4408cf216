//! A brake and a flywheel, and whether anyone is turning them.

use serde::{Deserialize, Serialize};
use spotter_gatt::{
    BikeData, ControlRequest, Energy, Features, Field, MachineStatus, Measured, PowerRange, ResistanceRange,
    ResultCode, Settable, Simulation, Target, Uuid16,
};
use spotter_model::{Grade, Kph, Meters, Rpm, Watts};

use crate::Quirks;
use crate::machine::{self, Counters, Machine, Run, approach, lag};
use crate::noise::Noise;

const POWERS: PowerRange = PowerRange::new(Watts(0.0), Watts(2000.0), Watts(1.0));
/// In tenths of a level.
const RESISTANCES: ResistanceRange = ResistanceRange::new(0.0, 200.0, 1.0);
const STEEPEST: Grade = Grade(25.0);
/// What it takes to turn the flywheel with the brake off.
const DRAG: Watts = Watts(20.0);
/// The most that a rider gives during a pause.
const LIGHT: Watts = Watts(60.0);
const RIDER_AND_BIKE_N: f64 = 800.0;
/// A flywheel stores much less than a rider on the road.
const INERTIA_KG: f64 = 25.0;
const SPIN_DOWN_KPH_PER_S: f64 = 12.0;

/// What the brake has been told. Only another target, a reset or a power cut changes it; stop does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Load {
    #[default]
    Free,
    Erg(Watts),
    /// A level from 0 to 20.
    Resistance(f64),
    Slope(Grade),
}

#[derive(Clone, Debug)]
pub(crate) struct Trainer {
    pub quirks: Quirks,
    pub bike: Bike,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bike {
    pub run: Run,
    pub load: Load,
    pub pedalling: bool,
    pub power: Watts,
    cadence: Rpm,
    speed: Kph,
    counters: Counters,
}

impl Trainer {
    pub fn new(quirks: Quirks) -> Self {
        Self { quirks, bike: Bike { counters: Counters::at_power_up(&quirks), ..Bike::default() } }
    }

    pub fn advance(&mut self, seconds: f64, cadence: Rpm) {
        let turning = cadence > Rpm::ZERO;
        let bike = &mut self.bike;
        bike.cadence = cadence;
        if turning {
            bike.power = Watts(lag(bike.power.0, bike.effort().0, seconds, 1.0));
            bike.speed = Kph::from_mps((bike.speed.mps() + bike.acceleration() * seconds).max(1.0));
        } else {
            bike.power = Watts::ZERO;
            bike.speed = Kph(approach(bike.speed.0, 0.0, SPIN_DOWN_KPH_PER_S * seconds));
        }
        // A body burns about a kilocalorie for each kilojoule at the pedals.
        let kcal_per_s = bike.power.0 / 1000.0;
        bike.counters.count(seconds, bike.speed, turning && bike.run != Run::Paused, kcal_per_s, &self.quirks);
    }

    pub fn lose_power(&mut self) {
        (self.bike.run, self.bike.load) = (Run::Stopped, Load::Free);
        self.bike.counters = Counters::at_power_up(&self.quirks);
    }

    pub fn read(&self, uuid: Uuid16) -> Option<Vec<u8>> {
        let measured = Measured::CADENCE | Measured::DISTANCE | Measured::POWER | Measured::ELAPSED_TIME;
        let settable = Some(Settable::RESISTANCE | Settable::POWER | Settable::SIMULATION);
        Some(match uuid {
            Uuid16::MACHINE_FEATURES => Features { measured: measured | Measured::RESISTANCE, settable }.encode(),
            Uuid16::RESISTANCE_RANGE => RESISTANCES.encode(),
            Uuid16::POWER_RANGE => POWERS.encode(),
            Uuid16::TRAINING_STATUS => self.bike.run.training_status(),
            _ => return None,
        })
    }

    pub fn packets(&self, second: u64, noise: &mut Noise) -> Vec<Vec<u8>> {
        let bike = if self.quirks.zeros { &Bike::default() } else { &self.bike };
        let level = if let Load::Resistance(level) = bike.load { level } else { 0.0 };
        let mut data = BikeData {
            speed: bike.speed.into(),
            cadence: bike.cadence.into(),
            distance: Meters(bike.counters.distance.0.floor()).into(),
            resistance_raw: level.into(),
            power: Watts(noise.around(bike.power.0, 0.01)).into(),
            elapsed_s: bike.counters.elapsed_s.into(),
            ..BikeData::default()
        };
        if self.quirks.cut_packets {
            data.average_speed = bike.counters.average_speed().into();
            data.energy = Energy { total_kcal: bike.counters.energy_kcal.floor().into(), ..Energy::default() };
        }
        machine::packets(&self.quirks, second, data.encode(), || {
            let speed = BikeData { speed: data.speed, ..BikeData::default() };
            [BikeData { speed: Field::Absent, ..data }.encode(), speed.encode()]
        })
    }

    fn set(&mut self, target: Target) -> Result<MachineStatus, ResultCode> {
        self.bike.load = match target {
            Target::Power(power) if POWERS.contains(power) => Load::Erg(power),
            Target::Resistance(brake) if RESISTANCES.contains(brake.level * 10.0) => Load::Resistance(brake.level),
            Target::Simulation(road) if road.grade.abs() <= STEEPEST => Load::Slope(road.grade),
            Target::Power(_) | Target::Resistance(_) | Target::Simulation(_) => {
                return Err(ResultCode::InvalidParameter);
            }
            _ => return Err(ResultCode::NotSupported),
        };
        Ok(MachineStatus::Changed(target))
    }

    fn change(&mut self, run: Run, status: MachineStatus) -> Result<MachineStatus, ResultCode> {
        if std::mem::replace(&mut self.bike.run, run) == run { Err(ResultCode::Failed) } else { Ok(status) }
    }
}

impl Machine for Trainer {
    fn obey(&mut self, request: ControlRequest) -> Result<MachineStatus, ResultCode> {
        match request {
            ControlRequest::Set(target) => self.set(target),
            ControlRequest::Start => self.change(Run::Running, MachineStatus::Started),
            ControlRequest::Pause if self.bike.run == Run::Stopped => Err(ResultCode::Failed),
            ControlRequest::Pause => self.change(Run::Paused, MachineStatus::Paused),
            ControlRequest::Stop => {
                // The rider gets off even if the trainer was never started.
                self.bike.pedalling = false;
                self.change(Run::Stopped, MachineStatus::Stopped)
            }
            ControlRequest::Reset => {
                (self.bike.run, self.bike.load, self.bike.counters) = (Run::Stopped, Load::Free, Counters::default());
                Ok(MachineStatus::Reset)
            }
            _ => Err(ResultCode::NotSupported),
        }
    }
}

impl Bike {
    /// Outside ERG the rider chooses a gear, and works harder against a higher level or a steeper road.
    fn effort(&self) -> Watts {
        let spin = self.cadence.0 / 90.0;
        let effort = match self.load {
            Load::Erg(target) => target,
            Load::Free => Watts(100.0) * spin,
            Load::Resistance(level) => Watts(40.0 + 18.0 * level) * spin,
            Load::Slope(Grade(percent)) => Watts((130.0 + 20.0 * percent).min(400.0)) * spin,
        };
        if self.run == Run::Paused { effort.min(LIGHT) } else { effort }.max(DRAG)
    }

    /// In m/s², of a road bike given this power.
    fn acceleration(&self) -> f64 {
        let road = Simulation::road(if let Load::Slope(grade) = self.load { grade } else { Grade::ZERO });
        let mps = self.speed.mps();
        let against = RIDER_AND_BIKE_N * (road.crr + road.grade.0 / 100.0) + 0.5 * road.cw_kg_per_m * mps * mps;
        (self.power.0 / mps.max(2.0) - against) / INERTIA_KG
    }
}
