//! A plain client of one device.

use std::time::Duration;

use spotter_gatt::{ControlRequest, ControlResponse, MachineStatus, ResultCode, Target, TreadmillData, Uuid16};
use spotter_model::{Grade, Kph, Watts};
use spotter_sim::{AttError, Device, Event, Gym, Profile, Setup};

pub struct Client {
    pub gym: Gym,
    pub device: Device,
}

pub fn speed(kph: f64) -> ControlRequest {
    ControlRequest::Set(Target::Speed(Kph(kph)))
}

pub fn incline(percent: f64) -> ControlRequest {
    ControlRequest::Set(Target::Incline(Grade(percent)))
}

pub fn power(watts: f64) -> ControlRequest {
    ControlRequest::Set(Target::Power(Watts(watts)))
}

impl Client {
    /// Subscribed to everything, in a gym with an athlete.
    pub fn with_athlete(device: Device, profile: Profile) -> Self {
        Self::join(device, profile, false)
    }

    /// Subscribed to everything, in a gym where nobody comes.
    pub fn new(device: Device, profile: Profile) -> Self {
        Self::join(device, profile, true)
    }

    pub fn in_control(device: Device, profile: Profile) -> Self {
        let mut client = Self::new(device, profile);
        client.ask(ControlRequest::RequestControl);
        client
    }

    /// In control of a treadmill that has been asked for 10 km/h and has had time to get there.
    pub fn running(profile: Profile) -> Self {
        let mut client = Self::in_control(Device::Treadmill, profile);
        client.ask(ControlRequest::Start);
        client.wait(3.0);
        client.ask(speed(10.0));
        client.wait(12.0);
        client.events();
        client
    }

    fn join(device: Device, profile: Profile, nobody: bool) -> Self {
        let quirks = profile.quirks();
        let gym = Gym::new(Setup { seed: 7, nobody, treadmill: quirks, trainer: quirks, sensors: quirks });
        let mut client = Self { gym, device };
        client.connect();
        client
    }

    pub fn connect(&mut self) {
        self.gym.connect(self.device).unwrap();
        for found in self.gym.characteristics(self.device).into_iter().filter(|found| found.notify || found.indicate) {
            self.gym.subscribe(self.device, found.uuid).unwrap();
            self.wait(0.1);
        }
        self.events();
    }

    pub fn wait(&mut self, seconds: f64) {
        self.gym.advance(Duration::from_secs_f64(seconds));
    }

    pub fn write(&mut self, request: ControlRequest) -> Result<(), AttError> {
        self.gym.write(self.device, Uuid16::CONTROL_POINT, &request.encode())
    }

    pub fn ask(&mut self, request: ControlRequest) -> Option<ResultCode> {
        self.write(request).unwrap();
        self.heard(Uuid16::CONTROL_POINT).last().map(|bytes| ControlResponse::decode(bytes).unwrap().result)
    }

    pub fn events(&mut self) -> Vec<Event> {
        std::iter::from_fn(|| self.gym.poll_event()).collect()
    }

    /// Drains every event, and keeps one characteristic's.
    pub fn heard(&mut self, wanted: Uuid16) -> Vec<Vec<u8>> {
        let bytes = |event| match event {
            Event::Notified { uuid, bytes, .. } if uuid == wanted => Some(bytes),
            _ => None,
        };
        self.events().into_iter().filter_map(bytes).collect()
    }

    pub fn statuses(&mut self) -> Vec<MachineStatus> {
        self.heard(Uuid16::MACHINE_STATUS).iter().map(|bytes| MachineStatus::decode(bytes).unwrap()).collect()
    }

    /// The data packets of the next seconds.
    pub fn listen(&mut self, seconds: f64) -> Vec<Vec<u8>> {
        self.events();
        self.wait(seconds);
        self.heard(self.device.data())
    }

    pub fn treadmill_data(&mut self) -> TreadmillData {
        TreadmillData::decode(&self.listen(1.0)[0]).unwrap()
    }
}
