use std::error::Error;
use std::fmt::Display;
use std::time::Duration;

use spotter_model::text::printable;
use tonic::{Code, Status};

use crate::{Digest, Goodbye, RelayUrl};

/// Why a relay could not be reached, or the link to it ended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    #[error("the relay at {url} is unreachable: {cause}")]
    Unreachable { url: Box<RelayUrl>, cause: String },
    #[error(
        "wrong fingerprint: the relay's certificate has {found}, not the enrolled {expected}, and is not publicly \
         trusted; if the relay was set up afresh, enrol with a new code"
    )]
    WrongFingerprint { expected: Digest, found: Digest },
    #[error("the relay's certificate is not trusted: {0}")]
    Untrusted(String),
    /// The code is unknown, used or expired; the text says which.
    #[error("the relay refused the enrolment code: {0}")]
    CodeRefused(String),
    #[error("this agent's credential is revoked or unknown; enrol with a new code from `spotter-relay agent add`")]
    Revoked,
    /// Only from [`open`](super::open). Later, a goodbye is a message.
    #[error(transparent)]
    TurnedAway(Goodbye),
    #[error("the relay said nothing for {} s", .0.as_secs())]
    Silent(Duration),
    #[error("the link to the relay broke: {0}")]
    Broken(String),
    #[error("the relay's answer makes no sense: {0}")]
    Protocol(String),
}

impl LinkError {
    pub(super) fn protocol(problem: impl Display) -> Self {
        Self::Protocol(problem.to_string())
    }

    pub(super) fn from_enrolment(status: Status) -> Self {
        match status.code() {
            Code::Unauthenticated => Self::CodeRefused(printable(status.message()).into()),
            _ => Self::from_call(status),
        }
    }

    pub(super) fn from_call(status: Status) -> Self {
        if status.code() == Code::Unauthenticated {
            return Self::Revoked;
        }
        let root = std::iter::successors(status.source(), |error| (*error).source()).last();
        let cause = root.map_or_else(|| status.message().into(), ToString::to_string);
        Self::Broken(printable(&cause).into())
    }
}
