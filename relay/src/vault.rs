//! The relay's one secret key. What it seals, a copy of the database or a listener on the bus cannot read or change.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::hmac;
use spotter_link::{Digest, Secret};

use crate::data_dir::DataDir;

pub const KEY_FILE: &str = "relay-credentials.key";
/// The first byte of what is sealed. The nonce follows it.
const VERSION: u8 = 1;

#[derive(Clone)]
pub struct Vault {
    pub folder: DataDir,
    /// In place of the file.
    pub given_key: Option<Secret>,
}

pub struct Key(Digest);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Locked {
    #[error(
        "the key that the credential was encrypted with is lost or has changed. Restore {KEY_FILE} or \
         SPOTTER_CREDENTIALS_KEY, or connect again"
    )]
    KeyLost,
    #[error("the key for credentials cannot be used: {0}")]
    BadKey(String),
}

impl Vault {
    /// Makes the key file if there is no key yet. It opens only for the same `place`, so it cannot be moved to another.
    pub fn seal(&self, place: &str, value: &impl serde::Serialize) -> Result<Vec<u8>, Locked> {
        self.key_or_new()?.seal(place, value).ok_or_else(|| Locked::BadKey("encryption failed".into()))
    }

    pub fn open<T: serde::de::DeserializeOwned>(&self, place: &str, sealed: &[u8]) -> Result<T, Locked> {
        self.key(|| self.folder.read(KEY_FILE))?.open(place, sealed).ok_or(Locked::KeyLost)
    }

    /// The same wherever the vault's key is, and no clue to that or to another purpose's.
    pub fn key_for(&self, purpose: &str) -> Result<Key, Locked> {
        let root = hmac::Key::new(hmac::HMAC_SHA256, self.key_or_new()?.bytes());
        Ok(Key(Digest::of(hmac::sign(&root, purpose.as_bytes()).as_ref())))
    }

    /// Fails if this vault has a key, and it is not the one in that key file.
    pub fn expect_key(&self, file: &[u8]) -> anyhow::Result<()> {
        let (own, place) = match &self.given_key {
            Some(key) => (Some(key.expose().into()), "SPOTTER_CREDENTIALS_KEY"),
            None => (self.folder.read(KEY_FILE)?, KEY_FILE),
        };
        let is_same = own.is_none_or(|own: Vec<u8>| own.trim_ascii().eq_ignore_ascii_case(file.trim_ascii()));
        anyhow::ensure!(is_same, "{place} holds another key, which would open no provider's credential");
        Ok(())
    }

    fn key_or_new(&self) -> Result<Key, Locked> {
        let new_key = || Ok(format!("{}\n", Digest::of(&rand::random::<[u8; 32]>())));
        self.key(|| self.folder.read_or_make(KEY_FILE, new_key).map(Some))
    }

    fn key(&self, file: impl FnOnce() -> anyhow::Result<Option<Vec<u8>>>) -> Result<Key, Locked> {
        let hex = match &self.given_key {
            Some(key) => key.expose().into(),
            None => file().map_err(|error| Locked::BadKey(error.root_cause().to_string()))?.ok_or(Locked::KeyLost)?,
        };
        let key = str::from_utf8(hex.trim_ascii()).ok().and_then(|hex| hex.parse().ok()).map(Key);
        key.ok_or_else(|| Locked::BadKey(format!("{KEY_FILE} must hold 64 hex digits; restore it, or remove it")))
    }
}

impl Key {
    pub fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }

    pub fn seal(&self, place: &str, value: &impl serde::Serialize) -> Option<Vec<u8>> {
        let (nonce, mut text) = (rand::random::<[u8; NONCE_LEN]>(), serde_json::to_vec(value).ok()?);
        let cipher = self.cipher()?;
        cipher.seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(place), &mut text).ok()?;
        Some([&[VERSION], &nonce[..], &text].concat())
    }

    pub fn open<T: serde::de::DeserializeOwned>(&self, place: &str, sealed: &[u8]) -> Option<T> {
        let (nonce, text) = sealed.strip_prefix(&[VERSION])?.split_first_chunk()?;
        let (nonce, mut text) = (Nonce::assume_unique_for_key(*nonce), text.to_vec());
        serde_json::from_slice(self.cipher()?.open_in_place(nonce, Aad::from(place), &mut text).ok()?).ok()
    }

    fn cipher(&self) -> Option<LessSafeKey> {
        UnboundKey::new(&CHACHA20_POLY1305, self.bytes()).ok().map(LessSafeKey::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_sealed_opens_only_unchanged_with_its_key_and_in_its_place() {
        let folder = tempfile::tempdir().unwrap();
        let vault = Vault { folder: DataDir::create(folder.path()).unwrap(), given_key: None };
        let open = |place, sealed: &[u8]| vault.open::<String>(place, sealed);
        let sealed = vault.seal("ann garmin", &"k").unwrap();
        assert_ne!(vault.seal("ann garmin", &"k").unwrap(), sealed);
        assert_eq!((open("ann garmin", &sealed), open("bo garmin", &sealed)), (Ok("k".into()), Err(Locked::KeyLost)));
        for at in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[at] ^= 1;
            assert!(open("ann garmin", &changed).is_err() && open("ann garmin", &sealed[..at]).is_err());
        }
        assert_eq!(vault.key_for("bus").unwrap().open::<String>("ann garmin", &sealed), None);
        assert_ne!(vault.key_for("bus").unwrap().bytes(), vault.key_for("links").unwrap().bytes());
        let other_key = Vault { given_key: Some(Secret::new("0".repeat(64))), ..vault };
        assert_eq!(other_key.open::<String>("ann garmin", &sealed), Err(Locked::KeyLost));
    }
}
