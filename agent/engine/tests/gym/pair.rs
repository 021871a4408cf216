//! Joins a [`Controller`] and a simulated [`Gym`] on one fake clock. A [`Referee`] watches every test.

mod observe;
mod radio;
mod referee;

use std::collections::BTreeMap;
use std::time::Duration;

use spotter_engine::{
    Caller, Controller, DeviceEvent, DeviceId, DeviceSettings, Entry, Memory, Moment, Output, Refused, Settings,
    SpeedUnit, Ticket,
};
use spotter_model::gym::{Adjustment, Answer, Command, Reply, State, StopReport};
use spotter_model::{BootId, RecordingId};
use spotter_sim::{Button, Device, Gym, Profile, Quirks, Setup};

pub use self::radio::{Delays, Write};
use self::radio::{Happening, Radio};
use self::referee::Referee;

/// Longer than any command may wait for its reply.
const LONGEST_REPLY: f64 = 15.0;

/// What is in the gym, and how the agent is set up.
#[derive(Clone, Debug)]
pub struct Rig {
    pub setup: Setup,
    pub settings: Settings,
}

impl Rig {
    /// Nobody gets on until the test says so.
    pub fn of(devices: &[Device]) -> Self {
        let devices = devices.iter().map(|device| DeviceSettings::new(device.role(), device.address())).collect();
        Self {
            setup: Setup { nobody: true, ..Setup::default() },
            settings: Settings { devices, ..Settings::default() },
        }
    }

    pub fn treadmill() -> Self {
        Self::of(&[Device::Treadmill, Device::Strap])
    }

    pub fn trainer() -> Self {
        Self::of(&[Device::Trainer, Device::Strap])
    }

    pub fn quirks(mut self, quirks: impl Into<Quirks>) -> Self {
        let quirks = quirks.into();
        (self.setup.treadmill, self.setup.trainer, self.setup.sensors) = (quirks, quirks, quirks);
        self
    }

    /// With its units set, as pairing leaves them. The treadmill must be the first device.
    pub fn paired(self, profile: Profile) -> Self {
        let unit = |mph| if mph { SpeedUnit::Mph } else { SpeedUnit::Kmh };
        self.quirks(profile).set(|settings| {
            settings.devices[0].target_unit = Some(unit(profile.quirks().takes_mph));
            settings.devices[0].reading_unit = unit(profile.quirks().reports_mph);
        })
    }

    pub fn set(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.settings);
        self
    }

    pub fn idle(self) -> Pair {
        let boot = BootId::from_random(0);
        let mut pair = Pair {
            controller: Controller::new(self.settings.clone(), boot.clone(), Memory::new(), Moment::START),
            radio: Radio::new(&self.settings),
            referee: Referee::new(&self),
            gym: Gym::new(self.setup),
            settings: self.settings,
            delays: Delays::default(),
            caller: remote("ada"),
            memory: Memory::new(),
            boot,
            writes: vec![],
            journal: vec![],
            beats_heard: 0,
            asked: vec![],
            replies: BTreeMap::new(),
            restarts: 0,
        };
        pair.drain();
        pair
    }

    pub fn ready(self, start: Command) -> Pair {
        let mut pair = self.idle();
        pair.ask(start).unwrap();
        assert_eq!(pair.state(), State::Ready);
        pair
    }

    /// Twenty seconds into the workout, by when any first target has been reached.
    pub fn running(self, start: Command) -> Pair {
        let mut pair = self.idle();
        pair.begin(start);
        pair.wait(20.0);
        pair
    }
}

pub struct Pair {
    pub gym: Gym,
    pub controller: Controller,
    /// A change takes effect at the next restart.
    pub settings: Settings,
    pub delays: Delays,
    pub caller: Caller,
    pub memory: Memory,
    pub boot: BootId,
    /// Every control-point write that reached a machine.
    pub writes: Vec<Write>,
    pub journal: Vec<(RecordingId, Entry)>,
    /// RR intervals that were handed to the controller.
    pub beats_heard: usize,
    radio: Radio,
    referee: Referee,
    /// By ticket: when, and whether the process that was asked still lives.
    asked: Vec<(Duration, bool)>,
    replies: BTreeMap<Ticket, (Duration, Reply)>,
    restarts: u64,
}

pub fn remote(athlete: &str) -> Caller {
    Caller::Remote(athlete.parse().unwrap())
}

impl Pair {
    pub fn wait(&mut self, seconds: f64) {
        self.run_until(seconds, |_| false);
    }

    /// How many seconds it took.
    #[track_caller]
    pub fn wait_until(&mut self, limit_s: f64, done: impl Fn(&Self) -> bool) -> f64 {
        let from = self.gym.now();
        assert!(self.run_until(limit_s, done), "not within {limit_s} s: {:?}", self.status());
        (self.gym.now() - from).as_secs_f64()
    }

    #[track_caller]
    pub fn wait_for(&mut self, state: State, limit_s: f64) -> f64 {
        self.wait_until(limit_s, |pair| pair.state() == state)
    }

    /// Starts a workout, and has the athlete get on.
    #[track_caller]
    pub fn begin(&mut self, start: Command) {
        let on_foot = matches!(&start, Command::Start(start) if start.workout.sport != spotter_model::Sport::Cycling);
        self.ask(start).unwrap();
        self.wait(1.5);
        if on_foot {
            self.press(Button::Start)
        } else {
            self.gym.set_pedalling(true)
        }
        self.wait_for(State::Running, 6.0);
    }

    pub fn send(&mut self, command: Command) -> Ticket {
        let ticket = self.new_ticket();
        let is_stop = command == Command::Stop;
        self.controller.handle_command(ticket, &self.caller, command, self.now());
        if is_stop {
            self.referee.note_stop();
        }
        self.drain();
        ticket
    }

    #[track_caller]
    pub fn ask(&mut self, command: Command) -> Reply {
        let ticket = self.send(command);
        self.wait_until(LONGEST_REPLY, |pair| pair.reply(ticket).is_some());
        self.replies[&ticket].1.clone()
    }

    /// The code with which `command` is refused.
    #[track_caller]
    pub fn refusal(&mut self, command: Command) -> String {
        self.ask(command).unwrap_err().code
    }

    #[track_caller]
    pub fn stop(&mut self) -> StopReport {
        match self.ask(Command::Stop) {
            Ok(Answer::Stop(report)) => report,
            other => panic!("a stop was answered {other:?}"),
        }
    }

    /// The text of the answer, or the code of the refusal.
    pub fn adjust(&mut self, adjustment: Adjustment) -> Result<String, String> {
        let ticket = self.new_ticket();
        self.controller.handle_command(ticket, &self.caller, Command::Adjust(adjustment), self.now());
        self.drain();
        match self.replies[&ticket].1.clone() {
            Ok(Answer::Done(text)) => Ok(text),
            Err(refusal) => Err(refusal.code),
            Ok(other) => panic!("an adjustment was answered {other:?}"),
        }
    }

    pub fn press(&mut self, button: Button) {
        self.gym.press(button);
        self.referee.note_press(button, &self.gym);
        self.drain();
    }

    pub fn go(&mut self) -> Result<(), Refused> {
        let result = self.controller.handle_go(self.now());
        if result.is_ok() {
            self.referee.note_go(&self.gym);
        }
        self.drain();
        result
    }

    pub fn confirm_rest(&mut self) -> Result<(), Refused> {
        let result = self.controller.handle_rest_confirmed(self.now());
        self.drain();
        result
    }

    pub fn check_unit(&mut self) {
        let ticket = self.new_ticket();
        self.controller.handle_unit_check(ticket, self.now());
        self.drain();
    }

    pub fn shut_down(&mut self) {
        self.controller.handle_shutdown(self.now());
        self.drain();
    }

    /// Hands the controller a packet that the simulator would not send.
    pub fn inject(&mut self, device: Device, characteristic: spotter_gatt::Uuid16, bytes: &[u8]) {
        let id = DeviceId(self.settings.devices.iter().position(|paired| paired.address == device.address()).unwrap());
        let event = DeviceEvent::Packet { characteristic, bytes: bytes.into() };
        self.referee.note_event(device, &event, &self.gym);
        self.controller.handle_device(id, event, self.now());
        self.drain();
    }

    /// The process dies, and another starts with the last [`Memory`] that it was told to keep.
    pub fn crash(&mut self, down_s: f64) {
        self.radio.close_all(&mut self.gym);
        self.gym.advance(Duration::from_secs_f64(down_s));
        self.asked.iter_mut().for_each(|(_, alive)| *alive = false);
        self.restarts += 1;
        self.boot = BootId::from_random(self.restarts);
        self.controller = Controller::new(self.settings.clone(), self.boot.clone(), self.memory.clone(), self.now());
        self.referee.note_restart(&self.settings);
        self.drain();
    }

    pub fn now(&self) -> Moment {
        Moment::START + self.gym.now()
    }

    fn new_ticket(&mut self) -> Ticket {
        self.asked.push((self.gym.now(), true));
        Ticket(self.asked.len() as u64 - 1)
    }

    fn run_until(&mut self, limit_s: f64, done: impl Fn(&Self) -> bool) -> bool {
        let end = self.gym.now() + Duration::from_secs_f64(limit_s);
        self.drain();
        while !done(self) {
            let now = self.gym.now();
            if now >= end {
                return false;
            }
            let timeout = self.controller.poll_timeout().map(|at| at.since(Moment::START));
            let next_data = Duration::from_secs(now.as_secs() + 1);
            let next = [timeout, self.radio.next_due()].into_iter().flatten().fold(end.min(next_data), Duration::min);
            self.gym.advance(next.saturating_sub(now));
            self.drain();
            if self.controller.poll_timeout().is_some_and(|at| at <= self.now()) {
                self.controller.handle_timeout(self.now());
                self.drain();
                assert!(
                    self.controller.poll_timeout().is_none_or(|at| at > self.now()),
                    "the timeout does not move on"
                );
            }
        }
        true
    }

    /// Carries everything that is due, both ways, until nothing is.
    fn drain(&mut self) {
        for _ in 0..1000 {
            self.referee.watch(&self.gym, self.controller.state());
            if let Some(output) = self.controller.poll_output() {
                self.carry_out(output);
                continue;
            }
            match self.radio.poll(&mut self.gym, self.delays) {
                Some(Happening::Event(id, event)) => {
                    self.beats_heard += observe::beats_in(&event);
                    self.referee.note_event(self.radio.device(id), &event, &self.gym);
                    self.controller.handle_device(id, event, self.now());
                }
                Some(Happening::Landed(write)) => {
                    self.referee.check_effect(&write, &self.gym);
                    self.writes.push(write);
                }
                None => return,
            }
        }
        panic!("the engine and the gym never come to rest: {:#?}", self.writes.last());
    }

    fn carry_out(&mut self, output: Output) {
        match output {
            Output::Connect(id) => self.radio.open(id, &self.gym),
            Output::Disconnect(id) => self.radio.close(id, &mut self.gym),
            Output::Write(write) => {
                self.referee.check_write(self.radio.device(write.device()), write.bytes(), &self.gym);
                self.radio.write(write, &self.gym, self.delays);
            }
            Output::Record(id, entry) => self.journal.push((id, entry)),
            Output::Errand(ticket, errand) => {
                self.carry_out(Output::Reply(ticket, Ok(Answer::Done(format!("{errand:?}")))));
            }
            Output::Remember(memory) => self.memory = memory,
            Output::Reply(ticket, reply) => {
                let waited = self.gym.now() - self.asked[ticket.0 as usize].0;
                self.referee.check_reply(&reply, waited, &self.gym);
                assert!(self.replies.insert(ticket, (waited, reply)).is_none(), "{ticket:?} was answered twice");
            }
        }
    }
}
