use std::time::Duration;

use serde_json::Value;

use super::{Object, tidy};
use crate::power_control::RESPONSE;
use crate::{
    CscMeasurement, DecodeError, Extremes, HeartRateMeasurement, PowerFeatures, PowerMeasurement, PowerRequest,
    PowerResponse, PowerValue, RevolutionCounter, Revolutions, RscMeasurement,
};

pub(super) fn heart_rate(bytes: &[u8]) -> Result<Object, DecodeError> {
    let heart = HeartRateMeasurement::decode(bytes)?;
    Ok(Object::default()
        .number("hr_bpm", heart.rate)
        .with("contact", heart.contact)
        .some("energy_kj", heart.energy_kj)
        .with("rr_ms", heart.beats.iter().map(|beat| tidy(beat.rounded().0)).collect::<Value>())
        .ending(heart.truncated, heart.trailing_bytes))
}

pub(super) fn rsc(bytes: &[u8]) -> Result<Object, DecodeError> {
    let pod = RscMeasurement::decode(bytes)?;
    Ok(Object::default()
        .number("speed_mps", pod.speed.mps())
        .some("cadence_per_min", pod.cadence_per_min)
        .some("stride_m", pod.stride)
        .some("distance_m", pod.distance)
        .mark("running", pod.running)
        .ending(pod.truncated, pod.trailing_bytes))
}

pub(super) fn csc(bytes: &[u8], previous: Option<&[u8]>) -> Result<Object, DecodeError> {
    let sensor = CscMeasurement::decode(bytes)?;
    let before = previous.map(CscMeasurement::decode).transpose()?.unwrap_or_default();
    Ok(Object::default()
        .revolutions("wheel_revs", "wheel_time_1024", sensor.wheel)
        .revolutions("crank_revs", "crank_time_1024", sensor.crank)
        .maybe("wheel_rpm", rate(RevolutionCounter::csc_wheel(), before.wheel, sensor.wheel))
        .maybe("cadence_rpm", rate(RevolutionCounter::crank(), before.crank, sensor.crank))
        .ending(sensor.truncated, sensor.trailing_bytes))
}

pub(super) fn power(bytes: &[u8], previous: Option<&[u8]>) -> Result<Object, DecodeError> {
    let meter = PowerMeasurement::decode(bytes)?;
    let before = previous.map(PowerMeasurement::decode).transpose()?.unwrap_or_default();
    Ok(Object::default()
        .number("power_w", meter.power)
        .some("balance_pct", meter.balance_pct)
        .maybe("balance_is_left", meter.balance_pct.map(|_| meter.balance_is_left))
        .some("acc_torque_nm", meter.accumulated_torque_nm)
        .revolutions("wheel_revs", "wheel_time_2048", meter.wheel)
        .revolutions("crank_revs", "crank_time_1024", meter.crank)
        .extremes("max_force_n", "min_force_n", meter.force_n)
        .extremes("max_torque_nm", "min_torque_nm", meter.torque_nm)
        .extremes("max_angle_deg", "min_angle_deg", meter.angle_deg)
        .some("top_dead_spot_deg", meter.top_dead_spot_deg)
        .some("bottom_dead_spot_deg", meter.bottom_dead_spot_deg)
        .some("energy_kj", meter.energy_kj)
        .mark("wants_zero_offset", meter.wants_zero_offset)
        .maybe("wheel_rpm", rate(RevolutionCounter::power_wheel(), before.wheel, meter.wheel))
        .maybe("cadence_rpm", rate(RevolutionCounter::crank(), before.crank, meter.crank))
        .ending(meter.truncated, meter.trailing_bytes))
}

pub(super) fn power_features(bytes: &[u8]) -> Result<Object, DecodeError> {
    /// Bits 20 and 21 are one number and not two features.
    const DISTRIBUTED: u32 = 3 << 20;
    let features = PowerFeatures::decode(bytes)?;
    Ok(Object::default().bits(features.0 & !DISTRIBUTED).number("distributed", features.distributed()))
}

pub(super) fn power_control_point(bytes: &[u8]) -> Result<Object, DecodeError> {
    if bytes.first() != Some(&RESPONSE) {
        let request = PowerRequest::decode(bytes)?;
        let out = Object::default().number("opcode", request.opcode());
        return Ok(match request {
            PowerRequest::SetCrankLength { mm } => out.number("crank_length_mm", mm),
            PowerRequest::Other { parameter, .. } => out.ending(false, parameter.len()),
            PowerRequest::ZeroOffset | PowerRequest::ReadCrankLength => out,
        });
    }
    let response = PowerResponse::decode(bytes)?;
    let out = Object::default().number("request_opcode", response.request_opcode);
    let out = out.some("result", response.result.map(u8::from));
    let out = match response.value {
        Some(PowerValue::Offset(raw)) => out.number("offset_raw", raw),
        Some(PowerValue::CrankLength { mm }) => out.number("crank_length_mm", mm),
        None => out,
    };
    Ok(out.ending(response.truncated, response.trailing_bytes))
}

/// `null` when the two packets show no new turn, or an impossible rate.
fn rate(mut counter: RevolutionCounter, before: Option<Revolutions>, latest: Option<Revolutions>) -> Option<Value> {
    counter.update(before?, Duration::ZERO);
    Some(counter.update(latest?, Duration::ZERO).map_or(Value::Null, |rate| tidy(rate.0)))
}

impl Object {
    fn revolutions(self, count: &str, time: &str, turns: Option<Revolutions>) -> Self {
        self.some(count, turns.map(|turns| turns.count)).some(time, turns.map(|turns| turns.ticks))
    }

    fn extremes(self, max: &str, min: &str, pair: Option<Extremes>) -> Self {
        self.some(max, pair.map(|pair| pair.max)).some(min, pair.map(|pair| pair.min))
    }
}
