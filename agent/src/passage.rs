//! How far one recording has got on its way to Garmin. It is kept in the recording's receipt.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use spotter_garmin::upload::Job;
use spotter_link::Digest;
use spotter_model::AthleteName;
use spotter_model::gym::{Delivery, GarminUpload, Upload};
use spotter_provider::RemoteId;

/// A watch that ran for less than this was started by mistake, and stands in for no long workout.
const TELLING_OVERLAP: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Passage {
    pub state: GarminUpload,
    pub detail: Option<String>,
    /// Fixed at the first look, so that a change in the household sends nothing to the wrong person.
    pub account: Option<Account>,
    pub queued_at: Option<Timestamp>,
    /// When someone last ordered it sent, which overrides the settings.
    pub asked_at: Option<Timestamp>,
    pub stage: Stage,
    pub own_activity: Option<RemoteId>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    #[default]
    Unsent,
    /// Saved before the file leaves. Without a job, nobody knows whether it arrived.
    Sent {
        at: Timestamp,
        file: Digest,
        job: Option<Job>,
    },
    /// The activity may be a watch's.
    Arrived {
        at: Timestamp,
        file: Digest,
        activity: RemoteId,
    },
    Done {
        at: Timestamp,
    },
}

impl Passage {
    pub fn beside(&self, relay: Delivery) -> Upload {
        Upload { relay, garmin: Some(self.state), garmin_detail: self.detail.clone() }
    }

    pub fn is_for(&self, athlete: Option<&AthleteName>) -> bool {
        self.account.as_ref().is_some_and(|account| account.athlete.as_ref() == athlete)
    }

    pub fn is_done(&self) -> bool {
        matches!(self.stage, Stage::Done { .. })
    }

    /// Since when Garmin has had no more need of the recording.
    pub fn released_at(&self) -> Option<Timestamp> {
        match self.stage {
            Stage::Done { at } if self.state != GarminUpload::Refused => Some(at),
            _ => None,
        }
    }

    /// What has arrived stays delivered.
    pub fn finish(&mut self, state: GarminUpload, detail: Option<String>, now: Timestamp) {
        let state = if matches!(self.stage, Stage::Arrived { .. }) { GarminUpload::Delivered } else { state };
        (self.state, self.detail, self.stage) = (state, detail, Stage::Done { at: now });
    }

    pub fn enter(&mut self, stage: Stage) {
        let has_arrived = matches!(stage, Stage::Arrived { .. });
        self.state = if has_arrived { GarminUpload::Delivered } else { GarminUpload::Pending };
        (self.stage, self.detail) = (stage, None);
    }

    /// Says why it waits.
    pub fn stall(&mut self, state: GarminUpload, why: &str) {
        match self.stage {
            Stage::Unsent | Stage::Sent { .. } => (self.state, self.detail) = (state, Some(why.into())),
            Stage::Arrived { .. } => self.detail = Some(format!("its name and type are not set yet; {why}")),
            Stage::Done { .. } => {}
        }
    }

    pub fn ask(&mut self, now: Timestamp) {
        self.asked_at = Some(now);
        if self.is_done() {
            self.enter(Stage::Unsent);
        }
    }
}

/// Whether an activity that took place at `other` is a second recording of our workout.
pub fn is_same_workout(ours: &Range<Timestamp>, other: &Range<Timestamp>) -> bool {
    let [our_length, other_length] = [ours, other].map(|time| time.end.duration_since(time.start));
    let shared = ours.end.min(other.end).duration_since(ours.start.max(other.start));
    shared > our_length.min(other_length) / 2 && shared >= TELLING_OVERLAP.min(our_length / 2)
}

/// Whose Garmin Connect a workout goes to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub athlete: Option<AthleteName>,
    /// Nobody else shares the agent, so a sign-in that bears no name is theirs.
    pub is_alone: bool,
}

impl Account {
    /// `None` while the workout could be anyone's.
    pub fn of(athlete: Option<&AthleteName>, household: &[AthleteName]) -> Option<Self> {
        let is_alone = match household {
            [] => athlete.is_none(),
            [only] => athlete.is_none_or(|athlete| athlete == only),
            _ => false,
        };
        let athlete = athlete.or(household.first().filter(|_| is_alone)).cloned();
        (is_alone || athlete.is_some()).then_some(Self { athlete, is_alone })
    }

    /// For the end of a command.
    pub fn flag(&self) -> String {
        match self.athlete.as_ref().filter(|_| !self.is_alone).map(AthleteName::as_str) {
            None => String::new(),
            Some(name) if name.chars().all(char::is_alphanumeric) => format!(" --athlete {name}"),
            Some(name) => format!(" --athlete='{}'", name.replace('\'', r"'\''")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watch_counts_when_it_shares_most_of_the_shorter_recording() {
        let minutes = |time: Range<i64>| {
            let at = |minute| Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute);
            at(time.start)..at(time.end)
        };
        for (other, is_same) in [
            (2..58, true),
            (-30..300, true),
            (40..62, true),
            (29..120, true),
            (31..120, false),
            (-20..2, false),
            (60..120, false),
            (10..14, false),
            (10..10, false),
        ] {
            assert_eq!(is_same_workout(&minutes(0..60), &minutes(other.clone())), is_same, "{other:?}");
        }
        assert!(is_same_workout(&minutes(0..3), &minutes(0..2)));
    }
}
