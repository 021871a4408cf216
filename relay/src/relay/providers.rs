//! The providers' clients, and how often an athlete may try to connect.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use spotter_model::AthleteId;
use spotter_provider::http::Http;
use spotter_provider::{Failure, Provider};

use crate::auth::Throttle;
use crate::lock::lock;
use crate::settings::ProviderSettings;
use crate::store::ConnectionKey;

pub struct Connections {
    pub garmin: spotter_garmin::Site,
    pub intervals: spotter_intervals::Service,
    pub throttles: Throttles,
    /// Kept, since each remembers a token or a quota. At most one for an athlete and provider.
    pub clients: Mutex<HashMap<(AthleteId, Provider), (ConnectionKey, Client)>>,
}

/// Cheap to clone, and any number may be in use at once.
#[derive(Clone, Debug)]
pub enum Client {
    Garmin(spotter_garmin::Client),
    Intervals(spotter_intervals::Client),
}

impl Connections {
    pub fn new(settings: &ProviderSettings) -> Result<Self, Failure> {
        Ok(Self {
            garmin: spotter_garmin::Site::new(settings.garmin.base().cloned())?,
            intervals: spotter_intervals::Service::new(Http::new()?, settings.intervals.base()),
            throttles: Throttles::default(),
            clients: Mutex::default(),
        })
    }

    pub fn forget(&self, athlete: &AthleteId) {
        lock(&self.clients).retain(|(whose, _), _| whose != athlete);
    }
}

const HOUR: Duration = Duration::from_secs(3600);

pub struct Throttles {
    /// Garmin locks an account out, and may block the relay's address for everyone.
    pub passwords: Throttle,
    pub attempts: Throttle,
}

impl Default for Throttles {
    fn default() -> Self {
        Self { passwords: Throttle::new(3, HOUR), attempts: Throttle::new(20, HOUR) }
    }
}
