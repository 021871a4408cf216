//! Raw traffic of real devices, and playing it back. A capture is JSON lines, with no address or name in it.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use spotter_gatt::Uuid16;

use crate::{Characteristic, Device};

const VERSION: u32 = 1;

/// One line of a capture.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Line {
    Header {
        spotter_capture: u32,
    },
    Traffic {
        /// Since the capture began.
        ms: u64,
        device: Device,
        #[serde(flatten)]
        traffic: Traffic,
    },
}

impl Line {
    pub const HEADER: Self = Self::Header { spotter_capture: VERSION };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Traffic {
    /// Followed by what was read on connecting.
    Connected,
    Read(Value),
    Notified(Value),
    Written(Value),
    WriteFailed,
    /// The link was lost; hanging up is not recorded.
    Disconnected,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value {
    uuid: String,
    #[serde(with = "hex")]
    hex: Vec<u8>,
}

impl Value {
    pub fn new(uuid: Uuid16, bytes: &[u8]) -> Self {
        Self { uuid: uuid.to_string(), hex: bytes.into() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct BadCapture {
    line: usize,
    problem: String,
}

/// Each device's connections, in order. Playing one uses it up.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capture {
    waiting: BTreeMap<Device, VecDeque<Take>>,
    playing: BTreeMap<Device, Take>,
}

/// One connection. Its times count from `began`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Take {
    pub began: Duration,
    reads: BTreeMap<Uuid16, Vec<u8>>,
    notifying: Vec<Uuid16>,
    packets: VecDeque<(Duration, Uuid16, Vec<u8>)>,
    /// A reply follows its request, not the clock. The last for each opcode is repeated.
    replies: BTreeMap<u8, VecDeque<Vec<u8>>>,
    lost_after: Option<Duration>,
}

impl Capture {
    /// A last line that was cut short, as by a crash, is passed over.
    pub fn parse(text: &str) -> Result<Self, BadCapture> {
        let mut capture = Self::default();
        let lines = text.split_inclusive('\n').zip(1..).filter(|(text, _)| !text.trim().is_empty());
        for (text, line) in lines {
            let bad = |problem: &str| BadCapture { line, problem: problem.into() };
            match serde_json::from_str(text) {
                Ok(Line::Header { spotter_capture: ..=VERSION }) => {}
                Ok(Line::Header { .. }) => return Err(bad("the capture is from a newer agent; update this one")),
                Ok(Line::Traffic { ms, device, traffic }) => {
                    capture.add(Duration::from_millis(ms), device, traffic).map_err(bad)?
                }
                Err(error) if error.is_eof() && !text.ends_with('\n') => {}
                Err(_) => return Err(bad("this is not a line from `spotter-agent run --capture`")),
            }
        }
        if capture.waiting.is_empty() {
            return Err(BadCapture { line: 1, problem: "no device was connected in this capture".into() });
        }
        Ok(capture)
    }

    fn add(&mut self, at: Duration, device: Device, traffic: Traffic) -> Result<(), &'static str> {
        let takes = self.waiting.entry(device).or_default();
        if traffic == Traffic::Connected {
            takes.push_back(Take { began: at, ..Take::default() });
        }
        let take = takes.back_mut().ok_or("there is traffic before the device has connected")?;
        let after = at.saturating_sub(take.began);
        let uuid = |value: &Value| value.uuid.parse::<Uuid16>().map_err(|_| "uuid must be four hex digits");
        match traffic {
            Traffic::Read(value) => drop(take.reads.insert(uuid(&value)?, value.hex)),
            Traffic::Notified(value) => match (uuid(&value)?, value.hex.get(1)) {
                (Uuid16::CONTROL_POINT | Uuid16::POWER_CONTROL_POINT, Some(opcode)) => {
                    take.replies.entry(*opcode).or_default().push_back(value.hex);
                }
                (uuid, _) => {
                    take.notifying.extend((!take.notifying.contains(&uuid)).then_some(uuid));
                    take.packets.push_back((after, uuid, value.hex));
                }
            },
            Traffic::Disconnected => take.lost_after = Some(after),
            Traffic::Connected | Traffic::Written(_) | Traffic::WriteFailed => {}
        }
        Ok(())
    }

    pub(crate) fn has_more_of(&self, device: Device) -> bool {
        self.waiting.get(&device).is_some_and(|takes| !takes.is_empty())
    }

    pub(crate) fn play_next(&mut self, device: Device, now: Duration) {
        let take = self.waiting.get_mut(&device).and_then(VecDeque::pop_front);
        self.playing.insert(device, Take { began: now, ..take.unwrap_or_default() });
    }

    pub(crate) fn take(&self, device: Device) -> Option<&Take> {
        self.playing.get(&device)
    }

    pub(crate) fn take_mut(&mut self, device: Device) -> Option<&mut Take> {
        self.playing.get_mut(&device)
    }
}

impl Take {
    /// What was used, and what the device's role always has.
    pub fn characteristics(&self, device: Device) -> Vec<Characteristic> {
        let control_point = match device {
            Device::Treadmill | Device::Trainer => Some(Uuid16::CONTROL_POINT),
            Device::PowerMeter => Some(Uuid16::POWER_CONTROL_POINT),
            _ => None,
        };
        let mut uuids: Vec<Uuid16> = self.reads.keys().chain(&self.notifying).chain(&control_point).copied().collect();
        uuids.push(device.data());
        uuids.sort_unstable();
        uuids.dedup();
        let offer = |uuid| {
            let (read, write) = (self.reads.contains_key(&uuid), Some(uuid) == control_point);
            Characteristic { service: device.service(), uuid, read, notify: !write, indicate: write, write }
        };
        uuids.into_iter().map(offer).collect()
    }

    pub fn read(&self, uuid: Uuid16) -> Option<Vec<u8>> {
        self.reads.get(&uuid).cloned()
    }

    pub fn reply_to(&mut self, request: &[u8]) -> Option<Vec<u8>> {
        let replies = self.replies.get_mut(request.first()?)?;
        if replies.len() > 1 { replies.pop_front() } else { replies.front().cloned() }
    }

    pub fn next_packet(&mut self, now: Duration) -> Option<(Uuid16, Vec<u8>)> {
        let played = now.saturating_sub(self.began);
        self.packets.pop_front_if(|(at, ..)| *at <= played).map(|(_, uuid, bytes)| (uuid, bytes))
    }

    pub fn is_lost(&self, now: Duration) -> bool {
        self.lost_after.is_some_and(|after| now.saturating_sub(self.began) >= after)
    }
}
