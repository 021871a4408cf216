//! Whatever a device sends, no decoder panics, and what was decoded can be encoded and decoded again.

#![no_main]

use std::time::Duration;

use spotter_gatt::*;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Two packets in a row, since rates come from the difference between them.
    let [characteristic, split, packets @ ..] = input else { return };
    let (previous, packet) = packets.split_at(usize::from(*split).min(packets.len()));
    let uuid = Uuid16::KNOWN[usize::from(*characteristic) % Uuid16::KNOWN.len()];
    for previous in [None, Some(previous)] {
        match describe(uuid, packet, previous) {
            Ok(described) => assert!(described.is_object()),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
    decode_as_everything(uuid, packet);
    count_revolutions(previous, packet, Duration::from_millis(u64::from(*characteristic) * 20));
});

fn decode_as_everything(uuid: Uuid16, packet: &[u8]) {
    macro_rules! both_ways {
        ($($decode:expr),+ $(,)?) => {$(
            if let Ok(value) = $decode(packet) {
                let encoded = value.encode();
                assert!($decode(&encoded).is_ok(), "{value:?} encodes as {encoded:02x?}, which does not decode");
            }
        )+};
    }
    let features = |bytes: &[u8]| SensorFeatures::decode(uuid, bytes);
    let location = |bytes: &[u8]| SensorLocation::decode(uuid, bytes);
    both_ways!(
        BatteryLevel::decode,
        BikeData::decode,
        ControlRequest::decode,
        ControlResponse::decode,
        CrossTrainerData::decode,
        CscMeasurement::decode,
        DeviceText::decode,
        Features::decode,
        HeartRateMeasurement::decode,
        HeartRateRange::decode,
        InclineRange::decode,
        MachineStatus::decode,
        PowerFeatures::decode,
        PowerMeasurement::decode,
        PowerRange::decode,
        PowerRequest::decode,
        PowerResponse::decode,
        ResistanceRange::decode,
        RowerData::decode,
        RscMeasurement::decode,
        ServiceData::decode,
        SpeedRange::decode,
        TrainingStatus::decode,
        TreadmillData::decode,
        features,
        location,
    );
}

fn count_revolutions(previous: &[u8], packet: &[u8], apart: Duration) {
    let (Ok(first), Ok(second)) = (CscMeasurement::decode(previous), CscMeasurement::decode(packet)) else { return };
    for (mut counter, counts) in [
        (RevolutionCounter::crank(), first.crank.zip(second.crank)),
        (RevolutionCounter::csc_wheel(), first.wheel.zip(second.wheel)),
        (RevolutionCounter::power_wheel(), first.wheel.zip(second.wheel)),
    ] {
        let Some((first, second)) = counts else { continue };
        counter.update(first, Duration::ZERO);
        let rate = counter.update(second, apart);
        assert!(rate.is_none_or(|rate| rate.0.is_finite() && rate.0 >= 0.0), "{rate:?}");
    }
}
