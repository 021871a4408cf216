//! One thing that the athlete did, however many sources tell of it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use spotter_files::history::Recorded;
use spotter_model::activity::{About, ActivityType, SELF_REPORTED, Session, Start, StrengthSet};
use spotter_model::{ActivityId, AgentId, Meters, words};
use spotter_provider::{Provider, RemoteId};
use spotter_science::{ANALYSIS_VERSION, Digest};

use super::{Profile, Records};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    /// Never empty. The first leads, and the others fill in what it lacks.
    pub sources: Vec<Source>,
    #[serde(default)]
    pub edits: Edits,
    /// Others that may be this one again. Both count until the athlete says.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub maybe_same_as: BTreeSet<ActivityId>,
    /// What the athlete has said is another activity.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub distinct_from: BTreeSet<ActivityId>,
    /// How the fields below were worked out from those above.
    pub worked_out: WorkedOut,
    pub start: Start,
    /// Without the edits: see [`Activity::told`].
    pub about: About,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recorded_sets: Vec<StrengthSet>,
    pub digest: Arc<Digest>,
}

/// The athlete's corrections, which win over every source. An empty text clears the source's.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edits {
    #[serde(flatten)]
    pub about: About,
    pub sets: Option<Vec<StrengthSet>>,
    pub race_name: Option<String>,
    /// How it went, in the athlete's words.
    pub reflection: Option<String>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkedOut {
    pub analysis_version: u32,
    pub primary_source: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// The same whenever the same thing arrives. An activity takes the id of its first source.
    pub id: ActivityId,
    pub origin: Origin,
    pub outline: Outline,
    /// Only for a row of a provider's list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remote: Option<Remote>,
}

/// Where a provider keeps an activity.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remote {
    pub provider: Provider,
    pub id: RemoteId,
    /// The calendar entry that the provider paired it with.
    pub entry: Option<RemoteId>,
    pub file: RemoteFile,
    /// The athlete has connected another account since it was listed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_of_former_account: bool,
}

impl Remote {
    /// Whether it is within reach of the connection to this provider.
    pub fn is_at(&self, provider: Provider) -> bool {
        self.provider == provider && !self.is_of_former_account
    }
}

words! {
    pub enum RemoteFile {
        Awaited = "awaited",
        /// It has been fetched, or there is none.
        Settled = "settled",
        /// It is awaited again when the athlete asks for its day.
        Failed = "failed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// Session number `index`, from 0, of a stored file.
    File {
        sha256: spotter_link::Digest,
        format: Recorded,
        index: usize,
    },
    Summary(Box<Session>),
}

/// Enough of a source to tell whether another is the same activity, and which of them should lead.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub start: Start,
    /// Only if the source names one.
    #[serde(rename = "type")]
    pub kind: Option<ActivityType>,
    pub source: Option<String>,
    /// When it was under way, in seconds from the start. Only a long break divides it.
    pub stretches: Vec<Range<u32>>,
    pub timer_s: u32,
    pub distance_m: Option<Meters>,
    /// How many kinds of reading its track has: 0 for a summary.
    pub channels: u8,
    pub agent: Option<AgentId>,
    /// Its file was cut off or otherwise in doubt.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_damaged: bool,
    /// An agent recorded it on simulated equipment.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_simulated: bool,
    /// Names the file that it came in, whose other sessions are other activities.
    pub sibling_key: Option<String>,
}

/// What is kept of an activity that the athlete removed, so that it stays removed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retraction {
    pub sources: Vec<ActivityId>,
    pub outline: Outline,
}

impl Activity {
    /// The athlete's word on something, or else the sources'.
    pub fn told<'a, T>(&'a self, field: impl Fn(&'a About) -> Option<T>) -> Option<T> {
        field(&self.edits.about).or_else(|| field(&self.about))
    }

    /// Likewise for a text.
    pub fn text<'a>(&'a self, field: impl Fn(&'a About) -> &'a Option<String>) -> Option<&'a str> {
        self.told(|about| field(about).as_deref()).filter(|text| !text.is_empty())
    }

    /// Whether each of the lower-case words is somewhere in its texts.
    pub fn mentions(&self, words: &str) -> bool {
        has_words(&self.searchable(), words)
    }

    /// Its texts in lower case, a line each.
    pub fn searchable(&self) -> String {
        let texts = [
            self.text(|about| &about.name),
            self.text(|about| &about.notes),
            self.text(|about| &about.location),
            self.edits.race_name.as_deref(),
            self.edits.reflection.as_deref(),
        ];
        Vec::from_iter(texts.into_iter().flatten()).join("\n").to_lowercase()
    }

    pub fn kind(&self) -> ActivityType {
        self.told(|about| about.kind).unwrap_or(ActivityType::Other)
    }

    pub fn sets(&self) -> &[StrengthSet] {
        self.edits.sets.as_ref().unwrap_or(&self.recorded_sets)
    }

    /// The athlete gave the sets, whatever recorded the rest.
    pub fn sets_are_reported(&self) -> bool {
        let has_sets = |source: &Source| matches!(&source.origin, Origin::Summary(said) if !said.sets.is_empty());
        self.edits.sets.is_some() || self.sources.iter().any(|it| it.outline.is_self_reported() && has_sets(it))
    }

    pub fn is_self_reported(&self) -> bool {
        self.sources.iter().all(|source| source.outline.is_self_reported())
    }

    pub fn has_source(&self, id: &ActivityId) -> bool {
        self.sources.iter().any(|source| source.id == *id)
    }

    /// One provider may hold it twice: from a watch, and from an agent.
    pub fn remotes(&self) -> impl Iterator<Item = &Remote> {
        self.sources.iter().filter_map(|source| source.remote.as_ref())
    }

    /// Its sources, without a provider's row that only repeats the maker of one before it.
    pub fn told_apart(&self) -> impl Iterator<Item = &Source> + Clone {
        let repeats = |at: usize, row: &Source| {
            row.remote.is_some() && self.sources[..at].iter().any(|it| it.outline.source == row.outline.source)
        };
        self.sources.iter().enumerate().filter(move |(at, source)| !repeats(*at, source)).map(|(_, source)| source)
    }

    pub fn is_outdated(&self, profile: &Profile) -> bool {
        self.worked_out.analysis_version < ANALYSIS_VERSION
            || self.sources.len() > 1 && self.worked_out.primary_source != profile.primary_source
    }
}

impl Source {
    pub fn file(&self) -> Option<spotter_link::Digest> {
        match self.origin {
            Origin::File { sha256, .. } => Some(sha256),
            Origin::Summary(_) => None,
        }
    }
}

impl Outline {
    /// What `primarySource` calls it.
    pub fn source_name(&self) -> &str {
        self.source.as_deref().unwrap_or("file")
    }

    pub fn is_self_reported(&self) -> bool {
        self.source.as_deref() == Some(SELF_REPORTED)
    }

    /// Its sport says little: a watch in a general mode, or one row for a whole triathlon.
    pub fn is_vague(&self) -> bool {
        matches!(self.kind, None | Some(ActivityType::Other | ActivityType::Cardio))
    }

    pub fn has_track(&self) -> bool {
        self.channels > 0
    }
}

pub fn has_words(text: &str, words: &str) -> bool {
    words.split_whitespace().all(|word| text.contains(word))
}

/// Pairs of activities that may be one, which only the athlete can tell.
pub fn open_questions(records: &Records) -> impl Iterator<Item = (&ActivityId, &ActivityId)> {
    let pairs = records.activities.iter().flat_map(|(id, one)| one.maybe_same_as.iter().map(move |other| (id, other)));
    pairs.filter(|(_, other)| records.activities.get(other).is_some())
}
