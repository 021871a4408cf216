//! Bluetooth fitness characteristics, decoded and encoded, with no I/O.
//!
//! Each type has `decode` and `encode`. A cut packet keeps its complete fields and is marked `truncated`; one that
//! holds nothing is a [`DecodeError`]. Encoding saturates at the ends of a field's range.

mod csc;
mod describe;
mod device;
mod error;
mod field;
mod ftms;
mod heart_rate;
mod power;
mod power_control;
mod revolutions;
mod rsc;
mod uuid;
mod wire;

pub use csc::CscMeasurement;
pub use describe::describe;
pub use device::{BatteryLevel, DeviceText, SensorFeatures, SensorLocation};
pub use error::DecodeError;
pub use field::Field;
pub use ftms::advertisement::{MachineTypes, ServiceData};
pub use ftms::bike::BikeData;
pub use ftms::control::{ControlRequest, ControlResponse, Opcode, ResultCode};
pub use ftms::cross_trainer::CrossTrainerData;
pub use ftms::features::{Features, Measured, Settable};
pub use ftms::layout::{Dialect, Energy};
pub use ftms::range::{HeartRateRange, InclineRange, PowerRange, Range, ResistanceRange, SpeedRange};
pub use ftms::rower::RowerData;
pub use ftms::status::{MachineStatus, TrainingStatus};
pub use ftms::target::{Resistance, ResistanceForm, Simulation, Target};
pub use ftms::treadmill::TreadmillData;
pub use heart_rate::HeartRateMeasurement;
pub use power::{Extremes, PowerFeatures, PowerMeasurement};
pub use power_control::{PowerRequest, PowerResponse, PowerValue};
pub use revolutions::{RevolutionCounter, Revolutions};
pub use rsc::RscMeasurement;
pub use uuid::{BadUuid, Uuid16};
