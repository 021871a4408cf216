use serde_json::Value;

use super::Object;
use crate::ftms::layout::Layout;
use crate::wire::Reader;
use crate::{
    ControlRequest, ControlResponse, DecodeError, Features, Field, MachineStatus, Opcode, Range, ServiceData, Settable,
    Target, TrainingStatus, Uuid16,
};

pub(super) fn data(mut data: impl Layout) -> Object {
    let slots = data.slots();
    let more_data = slots.first().is_some_and(|first| first.cell.get().is_absent());
    slots.iter().fold(Object::default().mark("more_data", more_data), |out, slot| match slot.cell.get() {
        Field::Absent => out,
        Field::NotAvailable => out.with(slot.key, Value::Null),
        Field::Value(value) => out.number(slot.key, value),
    })
}

pub(super) fn range(range: Range<impl Into<f64>>, unit: &str) -> Object {
    Object::default()
        .number(&format!("min_{unit}"), range.min)
        .number(&format!("max_{unit}"), range.max)
        .some(&format!("step_{unit}"), (!range.truncated).then_some(range.step))
        .mark("truncated", range.truncated)
}

pub(super) fn features(bytes: &[u8]) -> Result<Object, DecodeError> {
    let Features { measured, settable } = Features::decode(bytes)?;
    let out = Object::default().with("features", measured.names()).maybe("targets", settable.map(Settable::names));
    Ok(out.mark("truncated", settable.is_none()))
}

pub(super) fn control_point(bytes: &[u8]) -> Result<Object, DecodeError> {
    if bytes.first() == Some(&Opcode::RESPONSE.0) {
        let response = ControlResponse::decode(bytes)?;
        let out = Object::default().number("request_opcode", response.request.0);
        let out = out.number("result", u8::from(response.result));
        return Ok(match response.spin_down_speeds() {
            Some((low, high)) => out.number("low_speed_kmh", low).number("high_speed_kmh", high),
            None => out.ending(false, response.extra.len()),
        });
    }
    let mut reader = Reader::new(Uuid16::CONTROL_POINT, bytes);
    let request = ControlRequest::read(&mut reader)?;
    let out = Object::default().number("opcode", request.opcode().0);
    let out = match request {
        ControlRequest::Set(set) => target(out, set),
        ControlRequest::Stop | ControlRequest::Pause => out.some("stop_or_pause", bytes.get(1).copied()),
        ControlRequest::StartSpinDown | ControlRequest::IgnoreSpinDown => out.some("spin_down", bytes.get(1).copied()),
        _ => out,
    };
    Ok(out.ending(false, reader.rest().len()))
}

pub(super) fn status(bytes: &[u8]) -> Result<Object, DecodeError> {
    let mut reader = Reader::new(Uuid16::MACHINE_STATUS, bytes);
    let status = MachineStatus::read(&mut reader)?;
    let out = Object::default().number("opcode", status.opcode());
    let out = match status {
        MachineStatus::Changed(changed) => target(out, changed),
        MachineStatus::Stopped | MachineStatus::Paused => out.some("stop_or_pause", bytes.get(1).copied()),
        MachineStatus::SpinDown(stage) => out.number("spin_down", stage),
        _ => out,
    };
    Ok(out.ending(reader.truncated(), reader.rest().len()))
}

pub(super) fn training_status(bytes: &[u8]) -> Result<Object, DecodeError> {
    let TrainingStatus { code, text, text_continues } = TrainingStatus::decode(bytes)?;
    Ok(Object::default().number("status", code).maybe("text", text).mark("text_continues", text_continues))
}

pub(super) fn service_data(bytes: &[u8]) -> Result<Object, DecodeError> {
    let ServiceData { available, types } = ServiceData::decode(bytes)?;
    Ok(Object::default().with("available", available).with("types", types.names()))
}

fn target(out: Object, target: Target) -> Object {
    match target {
        Target::Speed(speed) => out.number("target_speed_kmh", speed),
        Target::Incline(incline) => out.number("target_incline_pct", incline),
        Target::Resistance(resistance) => out.number("target_resistance", resistance.level),
        Target::Power(power) => out.number("target_power_w", power),
        Target::HeartRate(rate) => out.number("target_hr_bpm", rate),
        Target::Energy { kcal } => out.number("target_energy_kcal", kcal),
        Target::Steps(steps) => out.number("target_steps", steps),
        Target::Strides(strides) => out.number("target_strides", strides),
        Target::Distance(distance) => out.number("target_distance_m", distance),
        Target::Time { seconds } => out.number("target_time_s", seconds),
        Target::TwoZones { seconds } => out.with("target_zone_times_s", seconds.to_vec()),
        Target::ThreeZones { seconds } => out.with("target_zone_times_s", seconds.to_vec()),
        Target::FiveZones { seconds } => out.with("target_zone_times_s", seconds.to_vec()),
        Target::Simulation(road) => out
            .number("wind_mps", road.wind_mps)
            .number("grade_pct", road.grade)
            .number("crr", road.crr)
            .number("cw_kg_per_m", road.cw_kg_per_m),
        Target::WheelCircumference(length) => out.number("wheel_circumference_m", length),
        Target::Cadence(cadence) => out.number("target_cadence_rpm", cadence),
    }
}
