//! OAuth clients and what athletes have granted them. The endpoints are in `oauth`.

mod app;
mod documents;
mod fault;
mod grant;

use std::time::Duration;

pub use self::app::{App, destination, document_url, publisher};
use self::documents::Documents;
pub use self::fault::Fault;
pub use self::grant::{ACCESS_LIFE, Grant, STOP_GRACE, Spent, after};
use crate::auth::Throttle;

pub const HOUR: Duration = Duration::from_secs(3600);

const REGISTRATIONS_AN_HOUR: u32 = 20;

/// Each makes every process read the directory again.
const REFRESHES_AN_HOUR: u32 = 60;

/// What the authorization server keeps in memory.
pub struct OAuth {
    /// By address.
    pub registrations: Throttle,
    /// By grant.
    pub refreshes: Throttle,
    pub documents: Documents,
}

impl Default for OAuth {
    fn default() -> Self {
        Self {
            registrations: Throttle::new(REGISTRATIONS_AN_HOUR, HOUR),
            refreshes: Throttle::new(REFRESHES_AN_HOUR, HOUR),
            documents: Documents::default(),
        }
    }
}

/// Of a query, a form, a registration or a metadata document.
pub const MAX_BYTES: usize = 16 * 1024;
