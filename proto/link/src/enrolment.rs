//! How an agent comes to know its relay.

use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use prost::Message;
use serde::{Deserialize, Serialize};
use spotter_model::AgentId;

use crate::{BadUrl, Digest, RelayUrl, Secret, wire};

const PREFIX: &str = "spotter1_";
/// Enough to tell a code that was cut short or mistyped.
const CHECK_BYTES: usize = 4;

/// What a person carries from the relay to the agent. It works once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnrolmentCode {
    pub url: RelayUrl,
    pub secret: Secret,
    /// Of the relay's self-signed certificate.
    pub fingerprint: Option<Digest>,
}

/// What an agent keeps after enrolling. It holds the credential, so store it for its owner's eyes only.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enrolment {
    pub url: RelayUrl,
    pub fingerprint: Option<Digest>,
    pub agent_id: AgentId,
    pub name: String,
    pub credential: Secret,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadCode {
    #[error("that is not an enrolment code: one starts with {PREFIX} and comes from `spotter-relay agent add`")]
    NotACode,
    #[error("the enrolment code is cut short or mistyped; paste the whole of it")]
    Damaged,
    #[error("the enrolment code has a bad address: {0}")]
    Url(#[from] BadUrl),
}

impl EnrolmentCode {
    /// One word that needs no quoting in a shell.
    pub fn encode(&self) -> String {
        let fingerprint = self.fingerprint.map(|digest| digest.as_bytes().to_vec()).unwrap_or_default();
        let code = wire::EnrolmentCode { url: self.url.to_string(), secret: self.secret.expose().into(), fingerprint };
        let mut bytes = code.encode_to_vec();
        let check = Digest::of(&bytes);
        bytes.extend(&check.as_bytes()[..CHECK_BYTES]);
        format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes))
    }
}

impl FromStr for EnrolmentCode {
    type Err = BadCode;

    fn from_str(text: &str) -> Result<Self, BadCode> {
        // A terminal or a mail program may have folded the line.
        let word: String = text.split_whitespace().collect();
        let bytes = URL_SAFE_NO_PAD.decode(word.strip_prefix(PREFIX).ok_or(BadCode::NotACode)?);
        let bytes = bytes.map_err(|_| BadCode::Damaged)?;
        let (content, check) = bytes.split_last_chunk::<CHECK_BYTES>().ok_or(BadCode::Damaged)?;
        if !Digest::of(content).as_bytes().starts_with(check) {
            return Err(BadCode::Damaged);
        }
        let code = wire::EnrolmentCode::decode(content).map_err(|_| BadCode::Damaged)?;
        let fingerprint = (!code.fingerprint.is_empty()).then(|| code.fingerprint.as_slice().try_into());
        Ok(Self {
            url: code.url.parse()?,
            secret: Secret::new(code.secret),
            fingerprint: fingerprint.transpose().map_err(|_| BadCode::Damaged)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(fingerprint: Option<Digest>) -> EnrolmentCode {
        EnrolmentCode {
            url: "https://relay.example.org:8443".parse().unwrap(),
            secret: Secret::new("hush"),
            fingerprint,
        }
    }

    #[test]
    fn a_code_is_one_word_that_survives_folding() {
        for code in [code(None), code(Some(Digest::of(b"certificate")))] {
            let word = code.encode();
            assert!(word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-'));
            assert_eq!(format!(" {}\n{}\n", &word[..30], &word[30..]).parse(), Ok(code));
        }
    }

    #[test]
    fn a_code_cut_anywhere_is_noticed() {
        let word = code(Some(Digest::of(b"certificate"))).encode();
        for length in PREFIX.len()..word.len() {
            assert_eq!(word[..length].parse::<EnrolmentCode>(), Err(BadCode::Damaged));
        }
        assert_eq!("hello".parse::<EnrolmentCode>(), Err(BadCode::NotACode));
    }

    #[test]
    fn debug_output_hides_the_secret() {
        assert!(!format!("{:?}", code(None)).contains("hush"));
    }
}
