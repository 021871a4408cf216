//! One athlete's readings on one machine, from every device, fused.

mod fusion;
mod meter_side;
mod odometer;

use std::collections::VecDeque;
use std::time::Duration;

use spotter_gatt::{RevolutionCounter, RscMeasurement};
use spotter_model::gym::{Metric, Metrics, Readings, Role, Source};
use spotter_model::recording::Sample;
use spotter_model::{Bpm, Grade, Kph, MachineKind, Meters, Millis, Rpm, Spm, Watts};

use self::fusion::{Fusion, Quantity};
pub use self::meter_side::MeterSide;
use self::odometer::Odometer;
use crate::packet::{MachineData, Packet};
use crate::settings::{CadenceCount, DeviceSettings, Priority};
use crate::time::{Moment, Timed, secs};

/// Far more than a heart gives between two samples, even from a strap catching up. Past it the newest are dropped.
const BEATS_A_SAMPLE: usize = 64;
/// A step counter is too coarse to give a cadence over less.
const STEP_WINDOW: Duration = secs(10);

#[derive(Debug)]
pub struct Sensors {
    kind: MachineKind,
    priority: Priority,
    fusion: Fusion,
    odometer: Odometer,
    counting: bool,
    counted_to: Moment,
    pub meter_side: MeterSide,
    /// Before any doubling.
    meter_power: Option<Timed<Watts>>,
    meter_crank: RevolutionCounter,
    csc_crank: RevolutionCounter,
    csc_wheel: RevolutionCounter,
    /// Some trainers send a cadence of zero for ever.
    cadence_proven: bool,
    /// And some a power of zero.
    trainer_power_proven: bool,
    steps: VecDeque<Timed<f64>>,
    beats: Vec<Millis>,
    latest_beat: Option<Timed<Millis>>,
}

impl Sensors {
    pub fn new(kind: MachineKind, priority: Priority, meter_side: MeterSide) -> Self {
        Self {
            kind,
            priority,
            fusion: Fusion::default(),
            odometer: Odometer::default(),
            counting: false,
            counted_to: Moment::START,
            meter_side,
            meter_power: None,
            meter_crank: RevolutionCounter::crank(),
            csc_crank: RevolutionCounter::crank(),
            csc_wheel: RevolutionCounter::csc_wheel(),
            cadence_proven: false,
            trainer_power_proven: false,
            steps: VecDeque::new(),
            beats: vec![],
            latest_beat: None,
        }
    }

    pub fn handle_packet(&mut self, device: &DeviceSettings, packet: &Packet, now: Moment) {
        let clock = now.since(Moment::START);
        match (packet, self.kind) {
            (Packet::Machine(data), _) => self.handle_machine(data, now),
            (Packet::HeartRate(measurement), _) => {
                self.note(Quantity::HeartRate, Source::Strap, measurement.pulse(), now);
                let room = BEATS_A_SAMPLE.saturating_sub(self.beats.len());
                self.beats.extend(measurement.beats.iter().take(room));
                self.latest_beat = measurement.beats.last().map(|beat| Timed::new(*beat, now)).or(self.latest_beat);
            }
            (Packet::Running(measurement), MachineKind::Treadmill) => self.handle_running(device, measurement, now),
            (Packet::Cadence(measurement), MachineKind::Trainer) => {
                let cadence = measurement.crank.and_then(|turns| self.csc_crank.update(turns, clock));
                self.note(Quantity::CyclingCadence, Source::Csc, cadence, now);
                let wheel = measurement.wheel.and_then(|turns| self.csc_wheel.update(turns, clock));
                self.note(
                    Quantity::Speed,
                    Source::Csc,
                    wheel.map(|rpm| Kph::from_mps(rpm.0 / 60.0 * device.wheel.0)),
                    now,
                );
            }
            (Packet::Power(measurement), MachineKind::Trainer) => {
                let power = measurement.power.max(Watts::ZERO);
                self.meter_power = Some(Timed::new(power, now));
                // Until its side is clear the meter is used only when the trainer gives no power.
                let alone = self.trainer_power(now).is_none() || (!self.trainer_power_proven && power > Watts::ZERO);
                let factor = self.meter_side.factor().or(alone.then_some(1.0));
                self.note(Quantity::Power, Source::PowerMeter, factor.map(|factor| power * factor), now);
                let cadence = measurement.crank.and_then(|turns| self.meter_crank.update(turns, clock));
                self.note(Quantity::CyclingCadence, Source::PowerMeter, cadence, now);
            }
            _ => {}
        }
    }

    /// A device that comes back may have started its counters anew.
    pub fn handle_link(&mut self, role: Role) {
        match role {
            Role::Treadmill | Role::Trainer => {
                self.odometer.handle_gap();
                self.steps.clear();
            }
            Role::PowerMeter => self.meter_crank.reset(),
            Role::Strap | Role::CadenceSensor => {
                [&mut self.csc_crank, &mut self.csc_wheel].into_iter().for_each(RevolutionCounter::reset)
            }
            Role::FootPod => {}
        }
    }

    /// Distance counts only while the workout's clock runs.
    pub fn handle_timeout(&mut self, counting: bool, now: Moment) {
        self.fusion.handle_timeout(&self.priority, now);
        let lasting = now.since(std::mem::replace(&mut self.counted_to, now));
        if std::mem::replace(&mut self.counting, counting) != counting {
            self.odometer.handle_gap();
        } else if counting && let Some(speed) = self.fusion.value(Quantity::Speed, now) {
            self.odometer.handle_speed(speed, lasting);
        }
    }

    /// Once a second. The beats go with it.
    pub fn take_sample(&mut self, now: Moment) -> Sample {
        self.meter_side.tick(self.meter_power.and_then(|power| power.fresh(now)), self.trainer_power(now));
        Sample {
            speed: self.fusion.value(Quantity::Speed, now).map(Kph::rounded),
            distance: self.distance().map(Meters::rounded),
            incline: self.fusion.value(Quantity::Incline, now).map(Grade::rounded),
            power: self.fusion.value(Quantity::Power, now).map(Watts::rounded),
            cadence: self.metrics(now).cadence.map(|cadence| cadence.value),
            stride: self.fusion.value(Quantity::Stride, now).map(Meters::rounded),
            heart_rate: self.heart_rate(now),
            beats: self.beats.drain(..).map(Millis::rounded).collect(),
            ..Sample::default()
        }
    }

    /// Beats from the wait before a workout are not part of it.
    pub fn forget_beats(&mut self) {
        self.beats.clear();
    }

    pub fn distance(&self) -> Option<Meters> {
        self.odometer.total()
    }

    pub fn heart_rate(&self, now: Moment) -> Option<Bpm> {
        self.fusion.value(Quantity::HeartRate, now)
    }

    pub fn strap_rate(&self, now: Moment) -> Option<Bpm> {
        self.fusion.value_from(Quantity::HeartRate, Source::Strap, now)
    }

    pub fn cycling_cadence(&self, now: Moment) -> Option<Rpm> {
        self.fusion.value(Quantity::CyclingCadence, now).filter(|_| self.cadence_proven)
    }

    /// `None` when nothing says either way.
    pub fn is_pedalling(&self, now: Moment) -> Option<bool> {
        let cadence = self.cycling_cadence(now).map(f64::from);
        let sign = cadence.or(self.fusion.value(Quantity::Power, now)).or(self.fusion.value(Quantity::Speed, now));
        sign.map(|sign| sign > 0.0)
    }

    /// The meter's power, when it is the one in use and can be trusted to correct the trainer by.
    pub fn pedal_power(&self, now: Moment) -> Option<Watts> {
        let trusted = self.meter_side.factor().is_some() && self.meter_side.mismatch().is_none();
        let metric = self.fusion.metric(Quantity::Power, now)?;
        (trusted && metric.source == Source::PowerMeter).then_some(Watts(metric.value))
    }

    pub fn trainer_power(&self, now: Moment) -> Option<Watts> {
        self.fusion.value_from(Quantity::Power, Source::Machine, now)
    }

    pub fn metrics(&self, now: Moment) -> Metrics {
        let metric = |quantity, decimals: f64| {
            self.fusion
                .metric(quantity, now)
                .map(|metric| Metric { value: (metric.value * decimals).round() / decimals, ..metric })
        };
        let cadence =
            if self.kind == MachineKind::Trainer { Quantity::CyclingCadence } else { Quantity::RunningCadence };
        Metrics {
            power: metric(Quantity::Power, 1.0),
            cadence: metric(cadence, 10.0),
            heart_rate: metric(Quantity::HeartRate, 1.0),
            speed: metric(Quantity::Speed, 100.0),
        }
    }

    pub fn readings(&self, now: Moment) -> Readings {
        let cadence = |source| self.fusion.value_from(Quantity::CyclingCadence, source, now).map(Rpm::rounded);
        let meter = self.meter_power.and_then(|power| power.fresh(now));
        Readings {
            speed_kmh: self.fusion.value(Quantity::Speed, now).map(Kph::rounded),
            incline_pct: self.fusion.value(Quantity::Incline, now).map(Grade::rounded),
            distance_m: self.distance().map(|distance| Meters(distance.0.round())),
            power_w: self.trainer_power(now),
            cadence_rpm: cadence(Source::Machine),
            power_w_pm: meter.map(|power| power * self.meter_side.factor().unwrap_or(1.0)),
            cadence_rpm_pm: cadence(Source::PowerMeter),
            cadence_rpm_csc: cadence(Source::Csc),
            cadence_spm: self.fusion.value(Quantity::RunningCadence, now).map(Spm::rounded),
            hr_bpm: self.heart_rate(now),
            rr_latest_ms: self.latest_beat.and_then(|beat| beat.fresh(now)).map(Millis::rounded),
        }
    }

    fn handle_machine(&mut self, data: &MachineData, now: Moment) {
        self.note(Quantity::Speed, Source::Machine, data.speed, now);
        self.note(Quantity::Incline, Source::Machine, data.incline, now);
        self.note(Quantity::Power, Source::Machine, data.power, now);
        self.trainer_power_proven |= data.power > Some(Watts::ZERO);
        self.note(Quantity::CyclingCadence, Source::Machine, data.cadence, now);
        self.note(Quantity::HeartRate, Source::Machine, data.heart_rate, now);
        if let Some(counter) = data.distance.filter(|_| self.counting) {
            self.odometer.handle_counter(counter);
        }
        if let Some(steps) = data.steps {
            let cadence = self.cadence_from_steps(steps, now);
            self.note(Quantity::RunningCadence, Source::Machine, cadence, now);
        }
    }

    fn handle_running(&mut self, device: &DeviceSettings, measurement: &RscMeasurement, now: Moment) {
        let source = if device.role == Role::Treadmill { Source::Machine } else { Source::Rsc };
        let speed = self
            .fusion
            .value_from::<Kph>(Quantity::Speed, Source::Machine, now)
            .unwrap_or_default()
            .max(measurement.speed);
        let cadence = measurement.cadence_per_min.map(|counted| {
            // Nobody runs at under 120 steps a minute, or walks at under 60.
            let fewest = if speed > Kph(7.0) {
                120.0
            } else if speed > Kph(2.0) {
                70.0
            } else {
                0.0
            };
            match device.cadence_counts {
                CadenceCount::OneLeg => counted * 2.0,
                CadenceCount::Auto if counted < fewest => counted * 2.0,
                CadenceCount::Auto | CadenceCount::BothLegs => counted,
            }
        });
        self.note(Quantity::RunningCadence, source, cadence, now);
        self.note(Quantity::Stride, source, measurement.stride, now);
        if source == Source::Rsc {
            self.note(Quantity::Speed, source, Some(measurement.speed), now);
        }
    }

    fn cadence_from_steps(&mut self, steps: f64, now: Moment) -> Option<f64> {
        self.steps.retain(|earlier| now.since(earlier.at) <= STEP_WINDOW && earlier.value <= steps);
        if self.steps.back().is_none_or(|last| now.since(last.at) >= secs(1)) {
            self.steps.push_back(Timed::new(steps, now));
        }
        let first = self.steps.front().filter(|first| now.since(first.at) >= STEP_WINDOW / 2)?;
        Some((steps - first.value) / now.since(first.at).as_secs_f64() * 60.0)
    }

    fn note<T: Into<f64>>(&mut self, quantity: Quantity, source: Source, value: Option<T>, now: Moment) {
        let Some(value) = value.map(Into::into) else { return };
        self.cadence_proven |= quantity == Quantity::CyclingCadence && value > 0.0;
        self.fusion.handle_reading(quantity, source, value, &self.priority, now);
    }
}
