//! Links that a read gives out, and that therefore cannot be stored. Each carries what it is for, under a signature.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jiff::{SignedDuration, Timestamp};
use ring::hmac;

use super::Shared;
use crate::auth::{Purpose, TokenId};
use crate::directory::Caller;
use crate::store::{StoreError, to_json};

const LIFE: SignedDuration = SignedDuration::from_mins(15);

/// Its key is not in the database, so no copy of that can make a link. A lone relay draws a new one at each start.
pub struct LinkSigner(hmac::Key);

impl Shared {
    /// The last part of the URL, and when it ends.
    pub fn sign_link(&self, caller: &Caller, purpose: &Purpose) -> Result<(String, Timestamp), StoreError> {
        let now = Timestamp::now();
        let ends = now.saturating_add(LIFE).unwrap_or(now);
        Ok((self.link_signer.sign(&caller.token, purpose, ends)?, ends))
    }

    /// A link ends with its token, and acts with the scopes that the token has now.
    pub async fn follow_signed_link(&self, link: &str) -> Result<Option<(Caller, Purpose)>, StoreError> {
        let Some((token, purpose)) = self.link_signer.open(link, Timestamp::now()) else { return Ok(None) };
        Ok(self.holder_of(&token).await?.map(|caller| (caller, purpose)))
    }
}

impl Default for LinkSigner {
    fn default() -> Self {
        Self::new(&rand::random::<[u8; 32]>())
    }
}

impl LinkSigner {
    pub fn new(key: &[u8]) -> Self {
        Self(hmac::Key::new(hmac::HMAC_SHA256, key))
    }

    fn sign(&self, token: &TokenId, purpose: &Purpose, ends: Timestamp) -> Result<String, StoreError> {
        let claim = to_json(&(&token.0, purpose, ends.as_second()))?;
        Ok(URL_SAFE_NO_PAD.encode([hmac::sign(&self.0, claim.as_bytes()).as_ref(), claim.as_bytes()].concat()))
    }

    fn open(&self, link: &str, now: Timestamp) -> Option<(TokenId, Purpose)> {
        let bytes = URL_SAFE_NO_PAD.decode(link).ok()?;
        let (signature, claim) = bytes.split_at_checked(ring::digest::SHA256_OUTPUT_LEN)?;
        hmac::verify(&self.0, claim, signature).ok()?;
        let (token, purpose, ends): (String, Purpose, i64) = serde_json::from_slice(claim).ok()?;
        (now.as_second() < ends).then_some((TokenId(token), purpose))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_opens_only_unchanged_in_time_and_where_it_was_signed() {
        let (signer, token, now) = (LinkSigner::default(), TokenId("t".into()), Timestamp::UNIX_EPOCH);
        let link = signer.sign(&token, &Purpose::Import, now + LIFE).unwrap();
        assert_eq!(signer.open(&link, now), Some((token, Purpose::Import)));
        assert_eq!((signer.open(&link, now + LIFE), LinkSigner::default().open(&link, now)), (None, None));
        let bytes = URL_SAFE_NO_PAD.decode(link).unwrap();
        for index in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[index] ^= 1;
            assert_eq!(signer.open(&URL_SAFE_NO_PAD.encode(changed), now), None);
        }
    }
}
