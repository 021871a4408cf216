//! One athlete's yes to one app, and the rules by which its code and refresh tokens are spent.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_with::{DisplayFromStr, serde_as};
use spotter_link::Digest;
use spotter_model::AthleteId;

use crate::Scopes;

pub const CODE_LIFE: SignedDuration = SignedDuration::from_mins(5);
pub const ACCESS_LIFE: SignedDuration = SignedDuration::from_hours(1);
/// How long past its end an access token can still stop a machine. A refresh takes time and needs the database, and
/// a stop may wait for neither. It outlasts any workout that the token could have started.
pub const STOP_GRACE: SignedDuration = SignedDuration::from_hours(24);
/// Each refresh starts it anew.
const IDLE_LIFE: SignedDuration = SignedDuration::from_hours(90 * 24);
/// For an app that lost the answer to a refresh, or sent several at once.
const REPEAT_GRACE: SignedDuration = SignedDuration::from_secs(60);
/// Refresh tokens that are good at one time, which repeats bring about.
const MOST_SIBLINGS: usize = 8;

#[serde_as]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub id: String,
    pub athlete: AthleteId,
    pub app_id: String,
    pub app_name: String,
    pub callback: String,
    pub resource: String,
    #[serde_as(as = "DisplayFromStr")]
    pub scopes: Scopes,
    /// The digest of the PKCE verifier, which is what an S256 challenge is.
    pub challenge: Digest,
    pub given_at: Timestamp,
    /// How many times it has given out tokens.
    pub issues: u32,
    /// `None` until the code is exchanged.
    pub family: Option<Family>,
}

/// A grant's refresh tokens. All of them begin with one secret, so a spent one is known without being kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Family {
    /// The digest of that secret.
    pub name: Digest,
    pub rotated_at: Timestamp,
    current: Vec<Digest>,
    previous: Vec<Digest>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Spent {
    /// Someone else may hold a copy, so the grant must end.
    Reused,
    RepeatedTooOften,
}

impl Grant {
    pub fn expires_at(&self) -> Timestamp {
        match &self.family {
            Some(family) => after(family.rotated_at, IDLE_LIFE),
            None => after(self.given_at, CODE_LIFE),
        }
    }

    /// Exchanges the code for the first refresh token of the family `name`.
    pub fn redeem(&mut self, name: Digest, first: Digest, now: Timestamp) -> Result<(), Spent> {
        if self.family.is_some() {
            return Err(Spent::Reused);
        }
        self.family = Some(Family { name, rotated_at: now, current: vec![first], previous: vec![] });
        self.issues = 1;
        Ok(())
    }

    /// Exchanges a refresh token of this grant's family for the next.
    pub fn rotate(&mut self, given: Digest, next: Digest, now: Timestamp) -> Result<(), Spent> {
        let family = self.family.as_mut().ok_or(Spent::Reused)?;
        if family.current.contains(&given) {
            (family.previous, family.rotated_at) = (std::mem::take(&mut family.current), now);
        } else if !family.previous.contains(&given) || now >= after(family.rotated_at, REPEAT_GRACE) {
            return Err(Spent::Reused);
        } else if family.current.len() >= MOST_SIBLINGS {
            return Err(Spent::RepeatedTooOften);
        }
        family.current.push(next);
        self.issues = self.issues.saturating_add(1);
        Ok(())
    }
}

pub fn after(time: Timestamp, life: SignedDuration) -> Timestamp {
    time.saturating_add(life).unwrap_or(time)
}
