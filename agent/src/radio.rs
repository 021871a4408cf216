//! Bluetooth, as little of it as the agent needs. Everything above this trait sees only GATT bytes.

#[cfg(target_os = "linux")]
mod bluez;
#[cfg(feature = "btleplug")]
mod btleplug;
mod hosted;
mod simulated;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::stream::BoxStream;
use spotter_engine::Permitted;
use spotter_gatt::{MachineTypes, ServiceData, Uuid16};
use spotter_model::Address;
use spotter_model::gym::{Nearby, Role};

pub use self::hosted::Hosting;
pub use self::simulated::{Simulation, Simulator};
use crate::settings::{RadioLibrary, RadioSettings};

/// No call has a time limit of its own: the caller sets one.
#[async_trait]
pub trait Radio: Send + Sync {
    /// The fitness devices that advertise within `length`.
    async fn scan(&self, length: Duration) -> Result<Vec<Sighting>, RadioError>;

    /// Scans until `address` is in range. Dropping the future ends the scan.
    async fn find(&self, address: &Address) -> Result<(), RadioError>;

    /// Only makes the link, as the adapter does one at a time; [`Self::open`] is the slow part.
    async fn connect(&self, address: &Address) -> Result<(), RadioError>;

    /// Lists a connected device's characteristics.
    async fn open(&self, address: &Address) -> Result<Box<dyn Peripheral>, RadioError>;

    /// Also abandons an attempt to connect.
    async fn disconnect(&self, address: &Address);

    /// Drops what the system has cached about a device, for when that seems wrong.
    async fn forget(&self, _address: &Address) {}
}

#[async_trait]
pub trait Peripheral: Send + Sync {
    fn name(&self) -> Option<String>;

    fn has(&self, characteristic: Uuid16) -> bool;

    async fn read(&self, characteristic: Uuid16) -> Result<Vec<u8>, RadioError>;

    /// Notifications or indications. The stream may stay open after the link is gone.
    async fn subscribe(&self, characteristic: Uuid16) -> Result<BoxStream<'static, Vec<u8>>, RadioError>;

    /// With response.
    async fn write(&self, write: &Permitted) -> Result<(), RadioError>;

    /// Ends when the link is reported gone. Some links die unreported.
    async fn closed(&self);

    /// Asks the Bluetooth stack, not the device.
    async fn is_connected(&self) -> bool;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sighting {
    pub address: Address,
    pub name: Option<String>,
    /// `None` for a device that this computer is connected to, which does not advertise.
    pub signal_dbm: Option<i16>,
    pub services: Vec<Uuid16>,
    /// The Fitness Machine Service's advertised data.
    pub machine_data: Option<Vec<u8>>,
}

impl Sighting {
    /// What it could be paired as. A machine that does not give its type could be either.
    pub fn roles(&self) -> Vec<Role> {
        let data = self.machine_data.as_deref().and_then(|data| ServiceData::decode(data).ok());
        let types = data.map(|data| data.types).filter(|types| types.0 != 0);
        let offers = |service| self.services.contains(&service);
        let is = |kind| types.map_or(offers(Uuid16::FITNESS_MACHINE), |types| types.contains(kind));
        let fits = |role: &Role| match role {
            Role::Treadmill => is(MachineTypes::TREADMILL),
            Role::Trainer => is(MachineTypes::BIKE),
            Role::Strap => offers(Uuid16::HEART_RATE),
            Role::PowerMeter => offers(Uuid16::CYCLING_POWER),
            Role::CadenceSensor => offers(Uuid16::CYCLING_SPEED_AND_CADENCE),
            Role::FootPod => offers(Uuid16::RUNNING_SPEED_AND_CADENCE),
        };
        Role::ALL.iter().copied().filter(fits).collect()
    }
}

impl From<Sighting> for Nearby {
    fn from(sighting: Sighting) -> Self {
        Self {
            roles: sighting.roles(),
            address: sighting.address,
            name: sighting.name.as_deref().map(spotter_model::text::excerpt),
            signal_dbm: sighting.signal_dbm.map(Into::into),
            connected: sighting.signal_dbm.is_none(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RadioError {
    #[error("the Bluetooth service cannot be reached ({0}); start it with `sudo systemctl start bluetooth`")]
    NoService(String),
    #[error("this user may not use Bluetooth ({0}); add it to the bluetooth group, then sign in again")]
    NotPermitted(String),
    #[error("there is no Bluetooth adapter{0}; plug one in, or check `adapter` in the settings")]
    NoAdapter(String),
    #[error("the Bluetooth adapter cannot be switched on ({0}); unblock it with `sudo rfkill unblock bluetooth`")]
    Blocked(String),
    #[error("not found; switch it on or wake it, and close any other app that is connected to it")]
    NotFound,
    #[error("it has no {}, so it cannot be what it was paired as", .0.label())]
    Lacks(Uuid16),
    #[error("{0} took too long")]
    TimedOut(&'static str),
    #[error("{0}")]
    Failed(String),
}

/// The real radio. Nothing is opened until it is used, so an agent can start before Bluetooth does.
pub fn real(settings: &RadioSettings) -> anyhow::Result<Arc<dyn Radio>> {
    match settings.library {
        #[cfg(target_os = "linux")]
        RadioLibrary::Bluer => Ok(Arc::new(bluez::Bluez::new(settings.adapter.clone()))),
        #[cfg(not(target_os = "linux"))]
        RadioLibrary::Bluer => anyhow::bail!("the bluer radio needs Linux; set radio = \"btleplug\""),
        #[cfg(feature = "btleplug")]
        RadioLibrary::Btleplug => Ok(Arc::new(btleplug::Btleplug::new(settings.adapter.clone()))),
        #[cfg(not(feature = "btleplug"))]
        RadioLibrary::Btleplug => anyhow::bail!("this build has no btleplug radio; build with `--features btleplug`"),
    }
}

#[cfg(all(test, not(feature = "btleplug")))]
mod tests {
    use super::*;

    #[test]
    fn a_radio_that_the_build_lacks_is_refused_with_the_fix() {
        let refusal = real(&RadioSettings { library: RadioLibrary::Btleplug, adapter: None }).err().unwrap();
        assert!(refusal.to_string().contains("--features btleplug"));
    }
}
