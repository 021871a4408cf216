//! Who holds a token.

use jiff::{SignedDuration, Timestamp};
use spotter_link::Digest;

use super::Shared;
use crate::auth::{Scopes, TokenId};
use crate::directory::{Caller, Directory, TokenKind};

impl Shared {
    /// `None` for a token that is unknown, revoked, expired or not a personal one.
    pub fn identify(&self, directory: &Directory, token: &Digest, now: Timestamp) -> Option<Caller> {
        match self.environment_token.get() {
            Some((digest, athlete)) if digest == token => Some(Caller {
                athlete: directory.athletes.get(athlete)?.clone(),
                scopes: Scopes::all_but_erase(),
                token: TokenId("environment".into()),
                client: "MCP_AUTH_TOKEN".into(),
            }),
            _ => directory.caller(token, now, |kind| kind == TokenKind::Personal),
        }
    }

    /// The same, or else an app whose token ended less than `grace` ago. Its resource must be checked apart.
    pub fn identify_or_app(&self, directory: &Directory, token: &Digest, grace: SignedDuration) -> Option<Caller> {
        let now = Timestamp::now();
        let app = || directory.caller(token, now.checked_sub(grace).ok()?, |kind| kind == TokenKind::App);
        self.identify(directory, token, now).or_else(app)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Relay, Settings};

    #[tokio::test]
    async fn a_token_is_good_for_a_year() {
        let folder = tempfile::tempdir().unwrap();
        let relay = Relay::open(folder.path(), Settings::default()).await.unwrap();
        let ann = "ann".parse().unwrap();
        relay.ensure_athlete(&ann).await.unwrap();
        let token = relay.create_token(&ann, "laptop", Scopes::default()).await.unwrap().digest();
        let directory = relay.shared.store.directory().await.unwrap();
        let after = |days: i64| Timestamp::now() + SignedDuration::from_hours(24 * days);
        assert!(relay.shared.identify(&directory, &token, after(364)).is_some());
        assert!(relay.shared.identify(&directory, &token, after(366)).is_none());
    }
}
