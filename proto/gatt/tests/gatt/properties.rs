use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spotter_gatt::*;
use spotter_model::{Grade, Kph, Watts};

fn packet() -> impl Strategy<Value = Vec<u8>> {
    // Opcodes and "not available" markers would be rare among uniform bytes.
    vec(prop_oneof![3 => any::<u8>(), 2 => 0..0x16u8, 1 => Just(0xff), 1 => Just(0x7f)], 0..44)
}

/// Whatever decodes whole must come back the same from its own encoding.
macro_rules! round_trip {
    ($bytes:expr, flagged: $($packet:ident),+) => {$(
        if let Ok(first) = $packet::decode($bytes) && !first.truncated {
            prop_assert_eq!($packet::decode(&first.encode()), Ok($packet { trailing_bytes: 0, ..first }));
        }
    )+};
    ($bytes:expr, plain: $($packet:ident),+) => {$(
        if let Ok(first) = $packet::decode($bytes) {
            prop_assert_eq!($packet::decode(&first.encode()), Ok(first));
        }
    )+};
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1826), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_bytes_give_an_object_or_an_error_that_names_the_characteristic(bytes in packet(), before in packet()) {
        for uuid in Uuid16::KNOWN {
            match describe(*uuid, &bytes, Some(&before)) {
                Ok(described) => prop_assert!(described.is_object()),
                Err(error) => prop_assert!(error.to_string().contains(&uuid.label())),
            }
        }
    }

    #[test]
    fn measurements_survive_a_round_trip(bytes in packet()) {
        round_trip!(&bytes, flagged: TreadmillData, BikeData, RowerData, CrossTrainerData);
        round_trip!(&bytes, flagged: HeartRateMeasurement, RscMeasurement, CscMeasurement, PowerMeasurement);
    }

    #[test]
    fn commands_and_replies_survive_a_round_trip(bytes in packet()) {
        round_trip!(&bytes, plain: ControlRequest, MachineStatus, TrainingStatus, PowerRequest);
        round_trip!(&[&[0x80], &bytes[..]].concat(), plain: ControlResponse);
        round_trip!(&[&[0x20], &bytes[..]].concat(), flagged: PowerResponse);
    }

    #[test]
    fn what_a_device_says_of_itself_survives_a_round_trip(bytes in vec(any::<u8>(), 6..10)) {
        round_trip!(&bytes, plain: SpeedRange, InclineRange, ResistanceRange, HeartRateRange, PowerRange);
        round_trip!(&bytes, plain: Features, PowerFeatures, ServiceData, BatteryLevel, DeviceText);
    }

    #[test]
    fn a_target_is_written_as_the_nearest_value_that_fits(value in prop_oneof![-700.0..700.0, -1e6..1e6f64]) {
        for target in [Target::Speed(Kph(value)), Target::Incline(Grade(value)), Target::Power(Watts(value))] {
            let (sent, least, most, step) = match ControlRequest::decode(&ControlRequest::Set(target).encode()) {
                Ok(ControlRequest::Set(Target::Speed(sent))) => (sent.0, 0.0, 655.35, 0.01),
                Ok(ControlRequest::Set(Target::Incline(sent))) => (sent.0, -3276.8, 3276.7, 0.1),
                Ok(ControlRequest::Set(Target::Power(sent))) => (sent.0, -32_768.0, 32_767.0, 1.0),
                other => panic!("{other:?}"),
            };
            prop_assert!((sent - value.clamp(least, most)).abs() <= step * 0.5001);
        }
    }
}
