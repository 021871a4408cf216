//! What an operator can set about providers.

use std::str::FromStr;
use std::time::Duration;

use spotter_intervals::oauth::App;
use spotter_provider::http::BaseUrl;
use spotter_provider::{Provider, Secret};

/// The default reaches nobody and does nothing by itself, so that code reaches out only by choice.
#[derive(Clone, Debug, Default)]
pub struct ProviderSettings {
    pub garmin: Reach,
    pub intervals: Reach,
    pub intervals_app: Option<App>,
    /// For a relay with one athlete. It is never stored.
    pub intervals_key: Option<Secret>,
    /// 64 hex digits. `None` is a file in the data folder.
    pub credentials_key: Option<Secret>,
    /// `None` starts a sync only when one is asked for.
    pub sync_period: Option<Duration>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Off,
    /// The provider's own hosts.
    Live,
    At(BaseUrl),
}

impl ProviderSettings {
    pub fn reach(&self, provider: Provider) -> &Reach {
        match provider {
            Provider::Garmin => &self.garmin,
            Provider::Intervals => &self.intervals,
        }
    }
}

impl Reach {
    pub fn base(&self) -> Option<&BaseUrl> {
        match self {
            Self::At(url) => Some(url),
            Self::Off | Self::Live => None,
        }
    }
}

impl FromStr for Reach {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case("off") { Ok(Self::Off) } else { text.parse().map(Self::At) }
    }
}
