//! Short-lived URLs that do one thing for a token, where the token itself cannot be sent.

use jiff::{SignedDuration, Timestamp};
use spotter_link::{Digest, Secret};
use spotter_model::AthleteId;

use super::{REFRESH_LIMIT, Shared};
use crate::auth::{Purpose, TokenId, new_secret};
use crate::directory::{Athlete, Caller};
use crate::store::StoreError;

const LIFE: SignedDuration = SignedDuration::from_hours(1);
const INVITATION_LIFE: SignedDuration = SignedDuration::from_hours(24);

impl Shared {
    /// The last part of the URL, and when it ends.
    pub async fn make_link(&self, caller: &Caller, purpose: Purpose) -> Result<(Secret, Timestamp), StoreError> {
        self.keep_link((&caller.athlete.id, &caller.token), purpose, LIFE).await
    }

    pub async fn make_invitation(&self, athlete: &AthleteId) -> Result<Secret, StoreError> {
        Ok(self.keep_link((athlete, &TokenId(String::new())), Purpose::Invitation, INVITATION_LIFE).await?.0)
    }

    async fn keep_link(
        &self,
        whose: (&AthleteId, &TokenId),
        purpose: Purpose,
        life: SignedDuration,
    ) -> Result<(Secret, Timestamp), StoreError> {
        let (secret, now) = (new_secret("spl_"), Timestamp::now());
        let ends = now.saturating_add(life).unwrap_or(now);
        self.store.insert_link(secret.digest(), whose, &purpose, ends).await?;
        Ok((secret, ends))
    }

    pub async fn invited(&self, secret: &Digest) -> Result<Option<Athlete>, StoreError> {
        let Some((athlete, _, Purpose::Invitation)) = self.store.link(secret, Timestamp::now()).await? else {
            return Ok(None);
        };
        Ok(self.fresh_directory(REFRESH_LIMIT).await?.athletes.get(&athlete).cloned())
    }

    /// A link ends with its token. An app's ends with its grant, and so outlives the token that made it.
    pub async fn follow_link(&self, secret: &Digest) -> Result<Option<(Caller, Purpose)>, StoreError> {
        let now = Timestamp::now();
        let Some((_, token, purpose)) = self.store.link(secret, now).await? else { return Ok(None) };
        Ok(self.holder_of(&token).await?.map(|caller| (caller, purpose)))
    }

    pub async fn holder_of(&self, token: &TokenId) -> Result<Option<Caller>, StoreError> {
        let directory = self.fresh_directory(REFRESH_LIMIT).await?;
        let digests = directory.tokens.keys().chain(self.environment_token.get().map(|(digest, _)| digest));
        let mut callers = digests.filter_map(|digest| self.identify_or_app(&directory, digest, LIFE));
        Ok(callers.find(|caller| caller.token == *token))
    }
}

pub const WELCOME_PATH: &str = "/welcome";
