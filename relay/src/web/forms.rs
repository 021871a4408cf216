//! What the pages' forms have in common. A form is answered with its own page, and a notice of what came of it.

use std::time::Duration;

use askama::Template;
use axum::extract::{FromRequest, FromRequestParts, Multipart, Request};
use axum::response::IntoResponse;
use http::StatusCode;
use serde::de::DeserializeOwned;

use super::{Frame, Problem, Shown, Signed, session, show};
use crate::Relay;
use crate::edge::short_text;
use crate::tools::Failure;

const PROOF_LIMIT: Duration = Duration::from_secs(10);

/// What came of a form.
pub type Told = Result<String, Failure>;

/// The page's query string.
pub struct Asked<T>(pub T);

/// A form with files, from one of our own pages. `csrf` is its first field, so that nothing is kept before it is checked.
pub struct WithFiles(pub Signed, pub Multipart);

/// One page of a long list.
pub struct Pager {
    pub page: usize,
    pub pages: usize,
    /// The rest of the query string, ending in `&` unless it is empty.
    pub query: String,
}

impl Frame {
    pub fn after(self, told: Option<Told>) -> Self {
        match told {
            None => self,
            Some(Ok(text)) => self.done(text),
            Some(Err(failure)) => self.failed(in_words(&failure)),
        }
    }
}

/// As [`show`], with the status of a refusal if the frame tells of one.
pub fn show_told(page: &impl Template, frame: &Frame) -> Shown {
    let is_refused = frame.notice.as_ref().is_some_and(|notice| notice.is_error);
    Ok((if is_refused { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK }, show(page)?).into_response())
}

/// As a sentence, without its code.
pub fn in_words(failure: &Failure) -> String {
    let text = failure.text.strip_prefix(&format!("{}: ", failure.code)).unwrap_or(&failure.text);
    format!("{}.", capitalised(text.strip_prefix("workout_id: ").unwrap_or(text).trim_end_matches('.')))
}

pub fn capitalised(text: &str) -> String {
    if text.starts_with(spotter_provider::Provider::Intervals.title()) {
        return text.into();
    }
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn refused(why: impl std::fmt::Display) -> Failure {
    Failure::new("refused", why.to_string())
}

pub fn not_found(what: &str) -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "not_found", format!("You have no such {what}. It may have been removed."))
}

pub fn bad_form(why: impl std::fmt::Display) -> Problem {
    Problem::new(StatusCode::BAD_REQUEST, "bad_form", format!("That form cannot be read: {why}."))
}

impl<T: DeserializeOwned> FromRequestParts<Relay> for Asked<T> {
    type Rejection = Problem;

    async fn from_request_parts(head: &mut http::request::Parts, _: &Relay) -> Result<Self, Problem> {
        session::fields(head.uri.query().unwrap_or_default().as_bytes()).map(Self)
    }
}

impl FromRequest<Relay> for WithFiles {
    type Rejection = Problem;

    async fn from_request(request: Request, relay: &Relay) -> Result<Self, Problem> {
        let (mut head, body) = request.into_parts();
        let signed = Signed::from_request_parts(&mut head, relay).await?;
        let form = Multipart::from_request(Request::from_parts(head, body), &()).await;
        let mut form = form.map_err(|error| bad_form(error.body_text()))?;
        let proof = tokio::time::timeout(PROOF_LIMIT, proof(&mut form)).await;
        signed.check_csrf(&proof.ok().flatten().unwrap_or_default())?;
        Ok(Self(signed, form))
    }
}

async fn proof(form: &mut Multipart) -> Option<String> {
    short_text(form.next_field().await.ok()?.filter(|field| field.name() == Some("csrf"))?).await
}

impl Pager {
    /// A page beyond either end is that end.
    pub fn new(asked: Option<usize>, total: usize, size: usize) -> Self {
        let pages = total.div_ceil(size).max(1);
        Self { page: asked.unwrap_or(1).clamp(1, pages), pages, query: String::new() }
    }
}
