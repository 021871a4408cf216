use spotter_gatt::Settable;
use spotter_model::Address;
use spotter_model::gym::Role;

use super::*;
use crate::packet::Span;
use crate::refusal::Refused;

const BELT: MachineKind = MachineKind::Treadmill;
const TRAINER: MachineKind = MachineKind::Trainer;
const KINDS: [TargetKind; 4] = [TargetKind::Speed, TargetKind::Incline, TargetKind::Power, TargetKind::Slope];

fn device() -> DeviceSettings {
    DeviceSettings::new(Role::Treadmill, Address::from_bytes([0; 6]))
}

fn gate_of(kind: MachineKind, capabilities: Capabilities) -> Gate {
    Gate::new(DeviceId(3), kind, &Limits::default(), &device(), capabilities)
}

fn armed(kind: MachineKind) -> Gate {
    let mut gate = gate_of(kind, Capabilities::default());
    gate.arm(false, at(0));
    gate
}

/// Armed, with `speed` written at time 0.
fn holding(speed: f64) -> Gate {
    let mut gate = armed(BELT);
    assert_eq!(next(&mut gate, speed, belt_at(speed), 0), Some(speed));
    gate
}

fn speeds(min: f64, max: f64, step: f64) -> Capabilities {
    Capabilities { speed: Some(Span::new(min, max, step)), ..Capabilities::default() }
}

fn envelope(capabilities: Capabilities) -> Envelope {
    *gate_of(BELT, capabilities).envelope()
}

fn at(millis: u64) -> Moment {
    Moment::START + Duration::from_millis(millis)
}

fn belt_at(speed: f64) -> Sight {
    Sight { fresh: true, belt: Some(Kph(speed)), falling: false }
}

fn stale(sight: Sight) -> Sight {
    Sight { fresh: false, ..sight }
}

fn bytes(write: Option<Permitted>) -> Vec<u8> {
    write.map(|write| write.bytes().to_vec()).unwrap_or_default()
}

/// The speed that is written, read back from its bytes.
fn next(gate: &mut Gate, wanted: f64, sight: Sight, millis: u64) -> Option<f64> {
    let (write, _) = gate.speed(Kph(wanted), sight, at(millis))?;
    let &[0x02, low, high] = write.bytes() else { panic!("{write:?} sets no speed") };
    Some(f64::from(u16::from_le_bytes([low, high])) / 100.0)
}

fn power(gate: &mut Gate, watts: f64, sight: Sight) -> Vec<u8> {
    bytes(gate.load(Load::Power(Watts(watts)), sight))
}

/// The opcode and the grade, without the road's constants.
fn slope(gate: &mut Gate, percent: f64, sight: Sight) -> Option<[u8; 3]> {
    gate.load(Load::Slope(Grade(percent)), sight).map(|write| [0, 3, 4].map(|index| write.bytes()[index]))
}

#[test]
fn a_gate_starts_disarmed_and_then_passes_no_target_and_no_start() {
    let passes = |belt: &mut Gate, trainer: &mut Gate| {
        let sight = belt_at(5.0);
        [
            belt.is_armed(),
            next(belt, 4.0, sight, 0).is_some(),
            belt.incline(Grade(1.0), sight).is_some(),
            belt.start_belt(&GoPressed::IN_A_TEST).is_some(),
            !power(trainer, 100.0, sight).is_empty(),
            slope(trainer, 1.0, sight).is_some(),
        ]
    };
    let [mut belt, mut trainer] = [BELT, TRAINER].map(|kind| gate_of(kind, Capabilities::default()));
    assert_eq!(passes(&mut belt, &mut trainer), [false; 6]);
    assert_eq!(passes(&mut armed(BELT), &mut armed(TRAINER)), [true; 6]);
    let [mut belt, mut trainer] = [BELT, TRAINER].map(armed);
    [&mut belt, &mut trainer].into_iter().for_each(Gate::disarm);
    assert_eq!(passes(&mut belt, &mut trainer), [false; 6]);
}

#[test]
fn what_halts_a_machine_passes_armed_or_not_and_disarms() {
    for (kind, order, expected) in [
        (BELT, Order::TakeControl, &[0x00][..]),
        (BELT, Order::Stop, &[0x08, 0x01]),
        (BELT, Order::Pause, &[0x08, 0x02]),
        (BELT, Order::LowestSpeed, &[0x02, 100, 0]),
        (TRAINER, Order::ReleaseLoad, &[0x05, 0, 0]),
    ] {
        for mut gate in [armed(kind), gate_of(kind, Capabilities::default())] {
            let stays_armed = gate.is_armed() && order == Order::TakeControl;
            let write = gate.order(order, belt_at(5.0)).unwrap();
            assert_eq!((write.device(), write.characteristic()), (DeviceId(3), Uuid16::CONTROL_POINT));
            assert_eq!((write.bytes(), gate.is_armed()), (expected, stays_armed));
        }
    }
    assert_eq!(bytes(armed(BELT).order(Order::Stop, Sight { fresh: false, belt: None, falling: true })), [0x08, 0x01]);
}

#[test]
fn the_lowest_speed_goes_only_to_a_belt_seen_to_be_faster() {
    for sight in [belt_at(0.0), belt_at(1.0), stale(belt_at(5.0)), Sight { belt: None, ..belt_at(5.0) }] {
        assert_eq!(armed(BELT).order(Order::LowestSpeed, sight), None, "{sight:?}");
    }
    assert_eq!(bytes(gate_of(BELT, speeds(0.8, 20.0, 0.1)).order(Order::LowestSpeed, belt_at(0.81))), [0x02, 80, 0]);
}

#[test]
fn a_load_is_released_by_the_least_power_or_else_a_flat_road() {
    let release = |kind, settable| {
        let capabilities = Capabilities { settable, power: Some(Span::new(25.0, 800.0, 5.0)), ..Default::default() };
        bytes(gate_of(kind, capabilities).order(Order::ReleaseLoad, belt_at(0.0)))
    };
    assert_eq!(release(TRAINER, None), [0x05, 25, 0]);
    assert_eq!(release(TRAINER, Some(Settable::SIMULATION))[..5], [0x11, 0, 0, 0, 0]);
    assert!(release(TRAINER, Some(Settable::RESISTANCE)).is_empty() && release(BELT, None).is_empty());
}

#[test]
fn start_reaches_a_belt_only_with_a_press() {
    assert_eq!(bytes(armed(BELT).start_belt(&GoPressed::IN_A_TEST)), [0x07]);
    assert_eq!(bytes(gate_of(TRAINER, Capabilities::default()).wake_trainer()), [0x07]);
    assert_eq!((armed(BELT).wake_trainer(), armed(TRAINER).start_belt(&GoPressed::IN_A_TEST)), (None, None));
}

#[test]
fn a_machine_gets_only_targets_of_its_kind_that_it_says_it_takes() {
    let taken =
        |kind, settable| KINDS.map(|it| gate_of(kind, Capabilities { settable, ..Default::default() }).takes(it));
    assert_eq!(taken(BELT, None), [true, true, false, false]);
    assert_eq!(taken(TRAINER, None), [false, false, true, true]);
    assert_eq!(taken(BELT, Some(Settable::INCLINE | Settable::POWER)), [false, true, false, false]);
    let sight = belt_at(5.0);
    assert_eq!((next(&mut armed(TRAINER), 4.0, sight, 0), armed(TRAINER).incline(Grade(1.0), sight)), (None, None));
    assert!(power(&mut armed(BELT), 100.0, sight).is_empty());
}

#[test]
fn a_target_on_its_limit_passes_and_one_beyond_does_not() {
    let sight = belt_at(16.0);
    assert_eq!([16.0, 0.1].map(|speed| next(&mut armed(BELT), speed, sight, 5000)), [Some(16.0), Some(0.1)]);
    assert_eq!([16.001, 0.099, f64::NAN].map(|speed| next(&mut armed(BELT), speed, sight, 5000)), [None; 3]);
    let incline = |percent| bytes(armed(BELT).incline(Grade(percent), sight));
    assert_eq!([15.0, -15.0].map(incline), [[0x03, 150, 0], [0x03, 0x6a, 0xff]]);
    assert!([15.001, -15.001, f64::NAN].map(incline).iter().all(Vec::is_empty));
    let watts = |watts| power(&mut armed(TRAINER), watts, sight);
    assert_eq!([1000.0, 0.0].map(watts), [[0x05, 0xe8, 0x03], [0x05, 0, 0]]);
    assert!([1000.001, -0.001, f64::NAN].map(watts).iter().all(Vec::is_empty));
    let road = |percent| slope(&mut armed(TRAINER), percent, sight);
    assert_eq!([15.0, -15.0].map(road), [Some([0x11, 0xdc, 0x05]), Some([0x11, 0x24, 0xfa])]);
    assert_eq!([15.001, -15.001, f64::NAN].map(road), [None; 3]);
}

#[test]
fn no_speed_goes_to_a_belt_that_is_not_seen_to_move() {
    for sight in [belt_at(0.0), Sight { belt: None, ..belt_at(0.0) }] {
        assert_eq!(next(&mut holding(5.0), 2.0, sight, 5000), None);
    }
}

#[test]
fn a_belt_just_started_gets_its_lowest_speed_first_however_fast_it_reads() {
    for (wanted, first) in [(10.0, 1.0), (0.5, 0.5)] {
        let mut gate = armed(BELT);
        assert!(!gate.is_starting());
        gate.arm(true, at(0));
        assert!(gate.is_starting());
        assert_eq!((next(&mut gate, wanted, belt_at(6.0), 0), gate.is_starting()), (Some(first), false));
    }
}

#[test]
fn speed_rises_one_rung_a_second_and_is_written_once() {
    let mut gate = holding(5.0);
    let writes = [999, 1000, 1999, 2000, 9000, 20_000].map(|millis| next(&mut gate, 7.5, belt_at(5.0), millis));
    assert_eq!(writes, [None, Some(6.0), None, Some(7.0), Some(7.5), None]);
}

#[test]
fn the_rate_of_speeding_up_holds_whatever_the_machines_step() {
    for (rate, step, rung, wait_ms) in [(0.5, 0.1, 4.5, 1000), (0.25, 0.5, 4.5, 2000), (2.5, 1.0, 6.0, 800)] {
        let limits = Limits { speed_up: Kph(rate), ..Limits::default() };
        let mut gate = Gate::new(DeviceId(0), BELT, &limits, &device(), speeds(1.0, 20.0, step));
        gate.arm(false, at(0));
        next(&mut gate, 4.0, belt_at(4.0), 0).unwrap();
        assert_eq!(
            [wait_ms - 1, wait_ms].map(|millis| next(&mut gate, 12.0, belt_at(4.0), millis)),
            [None, Some(rung)]
        );
    }
}

#[test]
fn speed_does_not_rise_on_old_or_falling_readings_or_far_ahead_of_the_belt() {
    for sight in [stale(belt_at(8.0)), Sight { falling: true, ..belt_at(8.0) }, belt_at(4.99)] {
        assert_eq!(next(&mut holding(8.0), 12.0, sight, 5000), None, "{sight:?}");
        assert_eq!(next(&mut holding(8.0), 7.9, sight, 0), Some(7.9), "{sight:?}");
    }
    assert_eq!(next(&mut holding(8.0), 12.0, belt_at(5.0), 5000), Some(9.0));
}

#[test]
fn after_a_hand_the_reading_only_picks_the_next_rung() {
    for (belt, rung) in [(0.5, 2.5), (1.5, 2.5), (6.4, 6.5), (6.5, 7.5)] {
        let mut gate = gate_of(BELT, speeds(1.5, 20.0, 0.1));
        gate.arm(true, at(0));
        gate.forget(TargetKind::Speed, at(500));
        assert_eq!([1499, 1500].map(|millis| next(&mut gate, 12.0, belt_at(belt), millis)), [None, Some(rung)]);
    }
    let mut gate = Gate::new(
        DeviceId(0),
        BELT,
        &Limits { speed_up: Kph(2.0), ..Limits::default() },
        &device(),
        Capabilities::default(),
    );
    gate.arm(false, at(0));
    assert_eq!(next(&mut gate, 12.0, belt_at(6.0), 1000), Some(7.0));
}

#[test]
fn a_speed_in_miles_is_rounded_down() {
    let miles = DeviceSettings { target_unit: Some(SpeedUnit::Mph), ..device() };
    let mut gate = Gate::new(DeviceId(0), BELT, &Limits::default(), &miles, Capabilities::default());
    gate.arm(false, at(0));
    let (write, speed) = gate.speed(Kph(12.0), belt_at(12.0), at(0)).unwrap();
    assert_eq!((write.bytes(), speed), (&[0x02, 0xe9, 0x02][..], Kph(12.0)));
    assert!(gate.is_unit_checked() && !armed(BELT).is_unit_checked());
    for tenths in 1..=160 {
        let speed = f64::from(tenths) / 10.0;
        assert_eq!(next(&mut armed(BELT), speed, belt_at(17.0), 0), Some(speed));
    }
}

#[test]
fn incline_and_load_are_written_once_and_only_lowered_on_old_readings() {
    type Write = fn(&mut Gate, f64, Sight) -> bool;
    let cases: [(MachineKind, TargetKind, Write); 3] = [
        (BELT, TargetKind::Incline, |gate, value, sight| gate.incline(Grade(value), sight).is_some()),
        (TRAINER, TargetKind::Power, |gate, value, sight| !power(gate, value, sight).is_empty()),
        (TRAINER, TargetKind::Slope, |gate, value, sight| slope(gate, value, sight).is_some()),
    ];
    let (fresh, old) = (belt_at(5.0), stale(belt_at(5.0)));
    for (machine, kind, write) in cases {
        let mut gate = armed(machine);
        let attempts = [(5.0, old), (5.0, fresh), (5.0, fresh), (5.0, old), (6.0, old), (4.0, old), (6.0, fresh)];
        let written = attempts.map(|(value, sight)| write(&mut gate, value, sight));
        assert_eq!(written, [false, true, false, false, false, true, true], "{kind}");
        gate.forget(kind, at(0));
        assert!(write(&mut gate, 6.0, fresh), "{kind}");
        gate.arm(false, at(0));
        assert!(write(&mut gate, 6.0, fresh), "{kind}");
    }
    let mut gate = armed(TRAINER);
    power(&mut gate, 200.0, fresh);
    assert_eq!(slope(&mut gate, 0.0, old), None);
}

#[test]
fn a_target_goes_to_the_nearest_step_that_is_inside_the_limits() {
    let (incline, power) = (Some(Span::new(1.0, 20.0, 2.0)), Some(Span::new(25.0, 2000.0, 5.0)));
    let mut gate = gate_of(BELT, Capabilities { incline, power, ..speeds(1.0, 20.0, 0.5) });
    assert_eq!([0.0, 2.9, 3.1, 15.0].map(|percent| gate.nearest_incline(Grade(percent)).0), [1.0, 2.0, 4.0, 14.0]);
    assert_eq!(
        [0.0, 202.0, 203.0, 1000.0].map(|watts| gate.nearest_power(Watts(watts)).0),
        [25.0, 200.0, 205.0, 1000.0]
    );
    gate.arm(false, at(0));
    assert_eq!([8.3, 8.2].map(|speed| next(&mut gate, speed, belt_at(9.0), 0)), [Some(8.5), Some(8.0)]);
    assert_eq!(bytes(gate.incline(Grade(3.1), belt_at(9.0))), [0x03, 40, 0]);
}

#[test]
fn a_range_narrows_the_limits_and_never_widens_them() {
    let range = |min, max, step| {
        let envelope = envelope(speeds(min, max, step));
        [envelope.lowest_speed(), envelope.top_speed(), envelope.speed_step()].map(f64::from)
    };
    assert_eq!(range(2.0, 12.0, 0.5), [2.0, 12.0, 0.5]);
    assert_eq!(range(0.0, 30.0, 0.0), [1.0, 16.0, 0.1]);
    assert_eq!(range(0.0, 0.8, 0.2), [0.8, 0.8, 0.2]);
    assert_eq!([range(2.0, 12.0, 10.0)[2], range(2.0, 12.0, 10.5)[2], range(4.0, 12.0, 5.0)[2]], [10.0, 0.1, 5.0]);
    for nonsense in [range(5.0, 5.0, 0.5), range(12.0, 2.0, 0.5), range(0.0, 0.0, 0.0)] {
        assert_eq!(nonsense, [1.0, 16.0, 0.1]);
    }
    let trainer = envelope(Capabilities { power: Some(Span::new(25.0, 800.0, 5.0)), ..Capabilities::default() });
    assert_eq!((trainer.top_power(), trainer.check_power(Watts::ZERO)), (Watts(800.0), Ok(())));
}

#[test]
fn settings_correct_a_range_in_miles_and_an_incline_step() {
    let settings = DeviceSettings { reading_unit: SpeedUnit::Mph, incline_step: Some(Grade(1.0)), ..device() };
    let corrected = Envelope::new(&Limits::default(), &settings, &speeds(1.0, 5.0, 0.1));
    assert_eq!((corrected.lowest_speed(), corrected.top_speed().rounded()), (Kph(Kph::PER_MPH), Kph(8.05)));
    assert_eq!((corrected.incline_step(), envelope(Capabilities::default()).incline_step()), (Grade(1.0), Grade(0.1)));
}

#[test]
fn a_refusal_names_the_limit_and_floating_point_error_is_no_cause_for_one() {
    let envelope = envelope(speeds(2.0, 12.0, 0.1));
    assert_eq!(envelope.check_speed(Kph(1.9)), Err(Refused::TooSlow { asked: Kph(1.9), limit: Kph(2.0) }));
    assert_eq!(envelope.check_speed(Kph(12.1)), Err(Refused::TooFast { asked: Kph(12.1), limit: Kph(12.0) }));
    let too_steep = |field| Err(Refused::TooSteep { field, asked: Grade(16.0), low: Grade(-15.0), high: Grade(15.0) });
    assert_eq!(envelope.check_incline(Grade(16.0)), too_steep("incline_pct"));
    assert_eq!(envelope.check_slope(Grade(16.0)), too_steep("slope_pct"));
    assert_eq!([2.0 - 1e-9, 12.0 + 1e-9].map(|speed| envelope.check_speed(Kph(speed))), [Ok(()), Ok(())]);
}
