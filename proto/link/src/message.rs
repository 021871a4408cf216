//! What agent and relay say to each other, apart from any transport.

use serde::{Deserialize, Serialize};
use spotter_model::gym::{Refusal, Reply, Request, Status};
use spotter_model::workout::Thresholds;
use spotter_model::{AthleteName, BootId, RecordingId};

use crate::{Digest, PROTOCOL_VERSION};

#[derive(Clone, Debug, PartialEq)]
pub enum FromAgent {
    /// First, and only first.
    Hello(Hello),
    /// Each [`HEARTBEAT_PERIOD`](crate::HEARTBEAT_PERIOD), and on any change.
    Heartbeat(Heartbeat),
    /// The heartbeat shows the agent after the command, so that the caller's next command echoes what this one did.
    Reply { id: CommandId, reply: Reply, heartbeat: Heartbeat },
}

#[derive(Clone, Debug, PartialEq)]
pub enum FromRelay {
    /// First, and again whenever the athletes change.
    Welcome(Welcome),
    Heartbeat,
    /// A command that cannot be read arrives as the refusal to send back.
    Command {
        id: CommandId,
        request: Result<Request, Refusal>,
    },
    /// Last.
    Goodbye(Goodbye),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hello {
    pub protocol_version: u32,
    pub software_version: String,
    pub boot: BootId,
    pub heartbeat: Heartbeat,
}

impl Hello {
    /// The hello of this build.
    pub fn new(boot: BootId, heartbeat: Heartbeat) -> Self {
        Self { protocol_version: PROTOCOL_VERSION, software_version: env!("CARGO_PKG_VERSION").into(), boot, heartbeat }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heartbeat {
    /// Rises within one boot. The relay keeps the highest.
    pub number: u64,
    pub status: Status,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Welcome {
    pub protocol_version: u32,
    /// Everyone who shares the agent.
    pub athletes: Vec<Athlete>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Athlete {
    pub name: AthleteName,
    pub thresholds: Thresholds,
}

/// Pairs a reply with its command, on one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommandId(pub u64);

/// Why the relay ends a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Goodbye {
    #[error("a newer connection with this agent's credential took over; is the agent running twice?")]
    Replaced,
    #[error("this agent was revoked; enrol it with a new code from `spotter-relay agent add`")]
    Revoked,
    #[error("this agent is too old for the relay; update it")]
    TooOld,
    #[error("the relay is shutting down")]
    ShuttingDown,
}

/// A piece of a recording. Without data it asks how the upload stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    pub recording: RecordingId,
    /// Of the whole recording, as is `sha256`.
    pub size: u64,
    pub sha256: Digest,
    pub offset: u64,
    pub data: Vec<u8>,
}

/// The answer to a [`Chunk`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UploadState {
    /// The relay holds this many bytes, and wants what follows them.
    Received(u64),
    Finished(Uploaded),
}

/// The relay's last word on a recording.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Uploaded {
    Stored,
    AlreadyStored,
    /// It names no athlete, and several share the agent.
    Unclaimed,
    /// Sending it again will not help until someone acts on this reason.
    Refused(String),
}
