//! Between the link's messages and their protobuf form. Every conversion from the wire is checked.

mod command;
mod devices;
mod status;

use std::fmt::Display;
use std::str::FromStr;

use crate::{
    Athlete, CHUNK_BYTES, Chunk, CommandId, FromAgent, FromRelay, Goodbye, Heartbeat, Hello, UploadState, Uploaded,
    Welcome, wire,
};

/// A message of an unknown kind, or one that makes no sense. Skip it: the stream stays sound.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{field}: {problem}")]
pub struct Unreadable {
    field: &'static str,
    problem: String,
}

type Checked<T> = Result<T, Unreadable>;

fn unreadable(field: &'static str, problem: impl Display) -> Unreadable {
    Unreadable { field, problem: problem.to_string() }
}

fn required<T>(field: &'static str, value: Option<T>) -> Checked<T> {
    value.ok_or_else(|| unreadable(field, "is missing, or unknown to this version"))
}

fn parse<T: FromStr<Err: Display>>(field: &'static str, text: &str) -> Checked<T> {
    text.parse().map_err(|error| unreadable(field, error))
}

fn parse_some<T: FromStr<Err: Display>>(field: &'static str, text: Option<String>) -> Checked<Option<T>> {
    text.map(|text| parse(field, &text)).transpose()
}

fn finite<T: From<f64>>(field: &'static str, value: f64) -> Checked<T> {
    if value.is_finite() { Ok(value.into()) } else { Err(unreadable(field, "is not a finite number")) }
}

/// A reading that is not a number is no reading.
fn reading<T: From<f64>>(value: Option<f64>) -> Option<T> {
    value.filter(|value| value.is_finite()).map(T::from)
}

fn all<T, U: From<T>>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(U::from).collect()
}

impl From<FromAgent> for wire::FromAgent {
    fn from(message: FromAgent) -> Self {
        use wire::from_agent::Kind;
        let kind = match message {
            FromAgent::Hello(hello) => Kind::Hello(wire::Hello {
                protocol_version: hello.protocol_version,
                software_version: hello.software_version,
                boot_id: hello.boot.into(),
                heartbeat: Some(hello.heartbeat.into()),
            }),
            FromAgent::Heartbeat(heartbeat) => Kind::Heartbeat(heartbeat.into()),
            FromAgent::Reply { id, reply, heartbeat } => Kind::Reply(wire::Reply {
                command_id: id.0,
                heartbeat: Some(heartbeat.into()),
                kind: Some(command::write_reply(reply)),
            }),
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<wire::FromAgent> for FromAgent {
    type Error = Unreadable;

    fn try_from(message: wire::FromAgent) -> Checked<Self> {
        use wire::from_agent::Kind;
        Ok(match required("kind", message.kind)? {
            Kind::Hello(hello) => Self::Hello(Hello {
                protocol_version: hello.protocol_version,
                software_version: spotter_model::text::excerpt(&hello.software_version),
                boot: parse("boot_id", &hello.boot_id)?,
                heartbeat: required("heartbeat", hello.heartbeat)?.try_into()?,
            }),
            Kind::Heartbeat(heartbeat) => Self::Heartbeat(heartbeat.try_into()?),
            Kind::Reply(reply) => Self::Reply {
                id: CommandId(reply.command_id),
                reply: command::read_reply(reply.kind),
                heartbeat: required("heartbeat", reply.heartbeat)?.try_into()?,
            },
        })
    }
}

impl From<Heartbeat> for wire::Heartbeat {
    fn from(heartbeat: Heartbeat) -> Self {
        Self { number: heartbeat.number, status: Some(heartbeat.status.into()) }
    }
}

impl TryFrom<wire::Heartbeat> for Heartbeat {
    type Error = Unreadable;

    fn try_from(heartbeat: wire::Heartbeat) -> Checked<Self> {
        Ok(Self { number: heartbeat.number, status: required("status", heartbeat.status)?.try_into()? })
    }
}

const GOODBYES: [(Goodbye, &str); 4] = [
    (Goodbye::Replaced, "replaced"),
    (Goodbye::Revoked, "revoked"),
    (Goodbye::TooOld, "too_old"),
    (Goodbye::ShuttingDown, "shutting_down"),
];

impl From<FromRelay> for wire::FromRelay {
    fn from(message: FromRelay) -> Self {
        use wire::from_relay::Kind;
        let kind = match message {
            FromRelay::Welcome(Welcome { protocol_version, athletes }) => {
                let athletes = athletes.into_iter().map(|athlete| wire::Athlete {
                    name: athlete.name.into(),
                    thresholds: Some(athlete.thresholds.into()),
                });
                Kind::Welcome(wire::Welcome { protocol_version, athletes: athletes.collect() })
            }
            FromRelay::Heartbeat => Kind::Heartbeat(wire::RelayHeartbeat {}),
            FromRelay::Command { id, request } => {
                // An unreadable command stays one.
                Kind::Command(wire::Command { id: id.0, ..request.map(Into::into).unwrap_or_default() })
            }
            FromRelay::Goodbye(goodbye) => {
                let reason = GOODBYES.iter().filter(|(known, _)| *known == goodbye).map(|(_, word)| *word).collect();
                Kind::Goodbye(wire::Goodbye { reason })
            }
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<wire::FromRelay> for FromRelay {
    type Error = Unreadable;

    fn try_from(message: wire::FromRelay) -> Checked<Self> {
        use wire::from_relay::Kind;
        Ok(match required("kind", message.kind)? {
            Kind::Welcome(wire::Welcome { protocol_version, athletes }) => {
                let athletes = athletes.into_iter().map(|athlete| {
                    let thresholds = athlete.thresholds.unwrap_or_default().into();
                    Ok(Athlete { name: parse("athlete", &athlete.name)?, thresholds })
                });
                Self::Welcome(Welcome { protocol_version, athletes: athletes.collect::<Checked<_>>()? })
            }
            Kind::Heartbeat(_) => Self::Heartbeat,
            Kind::Command(command) => Self::Command { id: CommandId(command.id), request: command::read(command) },
            Kind::Goodbye(goodbye) => {
                let known = GOODBYES.iter().find(|(_, word)| *word == goodbye.reason);
                Self::Goodbye(required("reason", known)?.0)
            }
        })
    }
}

impl From<Chunk> for wire::UploadChunk {
    fn from(Chunk { recording, size, sha256, offset, data }: Chunk) -> Self {
        Self { recording_id: recording.into(), size, sha256: sha256.as_bytes().into(), offset, data }
    }
}

impl TryFrom<wire::UploadChunk> for Chunk {
    type Error = Unreadable;

    fn try_from(wire::UploadChunk { recording_id, size, sha256, offset, data }: wire::UploadChunk) -> Checked<Self> {
        if offset.checked_add(data.len() as u64).is_none_or(|end| end > size) {
            return Err(unreadable("data", "runs past the end of the recording"));
        }
        // Whole chunks bound the number of pieces that a relay must keep.
        if !data.is_empty() && data.len() as u64 != (size - offset).min(CHUNK_BYTES as u64) {
            return Err(unreadable("data", format!("must be {CHUNK_BYTES} bytes, or all that is left")));
        }
        let sha256 = sha256.as_slice().try_into().map_err(|error| unreadable("sha256", error))?;
        Ok(Self { recording: parse("recording_id", &recording_id)?, size, sha256, offset, data })
    }
}

impl From<UploadState> for wire::UploadState {
    fn from(state: UploadState) -> Self {
        use wire::upload_state::{Kind, Mark};
        let kind = match state {
            UploadState::Received(bytes) => Kind::Received(bytes),
            UploadState::Finished(Uploaded::Stored) => Kind::Stored(Mark {}),
            UploadState::Finished(Uploaded::AlreadyStored) => Kind::AlreadyStored(Mark {}),
            UploadState::Finished(Uploaded::Unclaimed) => Kind::Unclaimed(Mark {}),
            UploadState::Finished(Uploaded::Refused(reason)) => Kind::Refused(reason),
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<wire::UploadState> for UploadState {
    type Error = Unreadable;

    fn try_from(state: wire::UploadState) -> Checked<Self> {
        use wire::upload_state::Kind;
        Ok(match required("kind", state.kind)? {
            Kind::Received(bytes) => Self::Received(bytes),
            Kind::Stored(_) => Self::Finished(Uploaded::Stored),
            Kind::AlreadyStored(_) => Self::Finished(Uploaded::AlreadyStored),
            Kind::Unclaimed(_) => Self::Finished(Uploaded::Unclaimed),
            Kind::Refused(reason) => Self::Finished(Uploaded::Refused(reason)),
        })
    }
}

#[cfg(test)]
mod tests;
