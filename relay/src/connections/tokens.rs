//! Where Garmin's rotating tokens are kept. Whoever renews them holds the row, whichever process they are in.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use spotter_garmin::{TokenStore, Tokens};
use spotter_provider::Failure;

use super::Credential;
use crate::auth::new_id;
use crate::lock::lock;
use crate::store::{ConnectionKey, Store};
use crate::vault::Vault;

/// Longer than a request may take. It is how long the hold of a killed process lasts.
const HOLD: SignedDuration = SignedDuration::from_secs(120);
const HOLD_TRIES: u32 = 100;
const HOLD_PAUSE: Duration = Duration::from_millis(100);

pub struct StoredTokens {
    pub store: Store,
    pub vault: Vault,
    pub key: ConnectionKey,
}

pub struct Hold {
    store: Store,
    key: ConnectionKey,
    holder: String,
}

/// Tokens that are being checked, and are in no database yet.
#[derive(Clone)]
pub struct NewTokens(pub Arc<Mutex<Tokens>>);

impl TokenStore for StoredTokens {
    type Lock = Hold;

    async fn lock(&self) -> Result<Hold, Failure> {
        let holder = new_id();
        for _ in 0..HOLD_TRIES {
            let now = Timestamp::now();
            let time = now..now.saturating_add(HOLD).unwrap_or(now);
            if self.store.hold_credential(&self.key, &holder, time).await.map_err(unsaved)? {
                return Ok(Hold { store: self.store.clone(), key: self.key.clone(), holder });
            }
            tokio::time::sleep(HOLD_PAUSE).await;
        }
        Err(unsaved("another process is renewing the sign-in"))
    }

    async fn load(&self) -> Result<Option<Tokens>, Failure> {
        let row = self.store.connection(&self.key.athlete, self.key.provider).await.map_err(unsaved)?;
        let Some(sealed) = row.filter(|row| row.key == self.key).and_then(|row| row.credential) else {
            return Ok(None);
        };
        match Credential::open(&self.vault, &self.key, &sealed).map_err(unsaved)? {
            Credential::GarminTokens(tokens) => Ok(Some(tokens)),
            Credential::GarminKey { .. } | Credential::Intervals(_) => Ok(None),
        }
    }

    async fn save(&self, hold: &Hold, tokens: &Tokens) -> Result<(), Failure> {
        let sealed = Credential::GarminTokens(tokens.clone()).seal(&self.vault, &self.key).map_err(unsaved)?;
        let is_saved = self.store.replace_credential(&self.key, &hold.holder, &sealed).await.map_err(unsaved)?;
        is_saved.then_some(()).ok_or_else(|| unsaved("the connection was replaced or removed meanwhile"))
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let (store, key, holder) = (self.store.clone(), self.key.clone(), std::mem::take(&mut self.holder));
        // If this does not get through, the hold runs out by itself.
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move { store.release_credential(&key, &holder).await });
        }
    }
}

impl TokenStore for NewTokens {
    type Lock = ();

    async fn lock(&self) -> Result<(), Failure> {
        Ok(())
    }

    async fn load(&self) -> Result<Option<Tokens>, Failure> {
        Ok(Some(lock(&self.0).clone()))
    }

    async fn save(&self, (): &(), tokens: &Tokens) -> Result<(), Failure> {
        *lock(&self.0) = tokens.clone();
        Ok(())
    }
}

fn unsaved(why: impl ToString) -> Failure {
    Failure::Unsaved(why.to_string())
}
