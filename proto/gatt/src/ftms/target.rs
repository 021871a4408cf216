//! The settings that a control-point request makes and a machine status reports, with the same parameter in both.

use spotter_model::{Bpm, Grade, Kph, Meters, Rpm, Watts};

use super::control::Opcode;
use super::layout::SPEED;
use crate::DecodeError;
use crate::wire::{Reader, S16, U8, U16, U24, Writer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Speed(Kph),
    Incline(Grade),
    Resistance(Resistance),
    /// ERG mode.
    Power(Watts),
    HeartRate(Bpm),
    Energy {
        kcal: u16,
    },
    Steps(u16),
    Strides(u16),
    Distance(Meters),
    Time {
        seconds: u16,
    },
    TwoZones {
        seconds: [u16; 2],
    },
    ThreeZones {
        seconds: [u16; 3],
    },
    FiveZones {
        seconds: [u16; 5],
    },
    Simulation(Simulation),
    WheelCircumference(Meters),
    Cadence(Rpm),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resistance {
    pub level: f64,
    pub form: ResistanceForm,
}

/// Machines differ in how they take a resistance level, and do not say which way they want.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ResistanceForm {
    /// One byte of tenths, as FTMS 1.0 has it.
    #[default]
    Tenths,
    /// Two bytes of tenths, as its erratum has it.
    WideTenths,
    /// One byte of whole levels. It looks like `Tenths`, so decoding never gives it.
    Whole,
}

/// The road that a trainer imitates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Simulation {
    /// Positive against the rider.
    pub wind_mps: f64,
    pub grade: Grade,
    /// The coefficient of rolling resistance.
    pub crr: f64,
    /// Air density times drag area.
    pub cw_kg_per_m: f64,
}

impl Simulation {
    /// A road bike on asphalt in still air.
    pub fn road(grade: Grade) -> Self {
        Self { wind_mps: 0.0, grade, crr: 0.004, cw_kg_per_m: 0.51 }
    }
}

impl Target {
    pub fn opcode(&self) -> Opcode {
        match self {
            Self::Speed(_) => Opcode::SET_SPEED,
            Self::Incline(_) => Opcode::SET_INCLINE,
            Self::Resistance(_) => Opcode::SET_RESISTANCE,
            Self::Power(_) => Opcode::SET_POWER,
            Self::HeartRate(_) => Opcode::SET_HEART_RATE,
            Self::Energy { .. } => Opcode::SET_ENERGY,
            Self::Steps(_) => Opcode::SET_STEPS,
            Self::Strides(_) => Opcode::SET_STRIDES,
            Self::Distance(_) => Opcode::SET_DISTANCE,
            Self::Time { .. } => Opcode::SET_TIME,
            Self::TwoZones { .. } => Opcode::SET_TWO_ZONES,
            Self::ThreeZones { .. } => Opcode::SET_THREE_ZONES,
            Self::FiveZones { .. } => Opcode::SET_FIVE_ZONES,
            Self::Simulation(_) => Opcode::SET_SIMULATION,
            Self::WheelCircumference(_) => Opcode::SET_WHEEL_CIRCUMFERENCE,
            Self::Cadence(_) => Opcode::SET_CADENCE,
        }
    }

    /// `None` when `opcode` sets no target.
    pub(crate) fn read(opcode: Opcode, reader: &mut Reader) -> Result<Option<Self>, DecodeError> {
        Ok(Some(match opcode {
            Opcode::SET_SPEED => Self::Speed(reader.need(SPEED, "target speed")?),
            Opcode::SET_INCLINE => Self::Incline(reader.need(S16.per(10.0), "target incline")?),
            Opcode::SET_RESISTANCE => {
                let wide = reader.rest().len() >= S16.width;
                let (form, number) =
                    if wide { (ResistanceForm::WideTenths, S16) } else { (ResistanceForm::Tenths, U8) };
                Self::Resistance(Resistance { level: reader.need(number.per(10.0), "target resistance")?, form })
            }
            Opcode::SET_POWER => Self::Power(reader.need(S16, "target power")?),
            Opcode::SET_HEART_RATE => Self::HeartRate(reader.need(U8, "target heart rate")?),
            Opcode::SET_ENERGY => Self::Energy { kcal: reader.word(U16, "target energy")? as u16 },
            Opcode::SET_STEPS => Self::Steps(reader.word(U16, "target steps")? as u16),
            Opcode::SET_STRIDES => Self::Strides(reader.word(U16, "target strides")? as u16),
            Opcode::SET_DISTANCE => Self::Distance(reader.need(U24, "target distance")?),
            Opcode::SET_TIME => Self::Time { seconds: reader.word(U16, "target time")? as u16 },
            Opcode::SET_TWO_ZONES => Self::TwoZones { seconds: read_zones(reader)? },
            Opcode::SET_THREE_ZONES => Self::ThreeZones { seconds: read_zones(reader)? },
            Opcode::SET_FIVE_ZONES => Self::FiveZones { seconds: read_zones(reader)? },
            Opcode::SET_SIMULATION => Self::Simulation(Simulation {
                wind_mps: reader.need(S16.per(1000.0), "wind speed")?,
                grade: reader.need(S16.per(100.0), "grade")?,
                crr: reader.need(U8.per(10_000.0), "rolling resistance")?,
                cw_kg_per_m: reader.need(U8.per(100.0), "wind resistance")?,
            }),
            Opcode::SET_WHEEL_CIRCUMFERENCE => {
                Self::WheelCircumference(reader.need(U16.per(10_000.0), "wheel circumference")?)
            }
            Opcode::SET_CADENCE => Self::Cadence(reader.need(U16.per(2.0), "target cadence")?),
            _ => return Ok(None),
        }))
    }

    pub(crate) fn write(&self, writer: Writer) -> Writer {
        match *self {
            Self::Speed(speed) => writer.put(SPEED, speed),
            Self::Incline(incline) => writer.put(S16.per(10.0), incline),
            Self::Resistance(Resistance { level, form }) => match form {
                ResistanceForm::Tenths => writer.put(U8.per(10.0), level),
                ResistanceForm::WideTenths => writer.put(S16.per(10.0), level),
                ResistanceForm::Whole => writer.put(U8, level),
            },
            Self::Power(power) => writer.put(S16, power),
            Self::HeartRate(rate) => writer.put(U8, rate),
            Self::Energy { kcal: count }
            | Self::Steps(count)
            | Self::Strides(count)
            | Self::Time { seconds: count } => writer.put(U16, count),
            Self::Distance(distance) => writer.put(U24, distance),
            Self::TwoZones { seconds } => write_zones(writer, &seconds),
            Self::ThreeZones { seconds } => write_zones(writer, &seconds),
            Self::FiveZones { seconds } => write_zones(writer, &seconds),
            Self::Simulation(road) => writer
                .put(S16.per(1000.0), road.wind_mps)
                .put(S16.per(100.0), road.grade)
                .put(U8.per(10_000.0), road.crr)
                .put(U8.per(100.0), road.cw_kg_per_m),
            Self::WheelCircumference(length) => writer.put(U16.per(10_000.0), length),
            Self::Cadence(cadence) => writer.put(U16.per(2.0), cadence),
        }
    }
}

fn read_zones<const N: usize>(reader: &mut Reader) -> Result<[u16; N], DecodeError> {
    let mut zones = [0; N];
    for seconds in &mut zones {
        *seconds = reader.word(U16, "time in each zone")? as u16;
    }
    Ok(zones)
}

fn write_zones(writer: Writer, zones: &[u16]) -> Writer {
    zones.iter().fold(writer, |writer, seconds| writer.put(U16, *seconds))
}
