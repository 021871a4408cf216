//! What is around every page, and the page that says no.

use askama::Template;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Redirect, Response};
use http::StatusCode;
use spotter_model::words;

use super::Signed;
use crate::Relay;
use crate::edge::Rejection;
use crate::store::StoreError;

pub type Shown = Result<Response, Problem>;

pub struct Frame {
    pub title: String,
    /// `None` leaves out the navigation and the stop button, for someone who is not signed in.
    pub section: Option<Section>,
    pub athlete: String,
    /// Each form sends it back as `csrf`, and a script as the header `x-csrf`.
    pub csrf: String,
    pub notice: Option<Notice>,
    /// A workout of the athlete's was under way when the page was made.
    pub under_way: bool,
}

words! {
    /// By its path.
    pub enum Section {
        Live = "/",
        Plan = "/plan",
        Activities = "/activities",
        Workouts = "/workouts",
        Account = "/account",
    }
}

/// What came of the form that was just sent.
pub struct Notice {
    pub is_error: bool,
    pub text: String,
}

pub enum Problem {
    /// And then go on to this path.
    SignInFirst(String),
    Refused {
        status: StatusCode,
        code: &'static str,
        message: String,
    },
}

#[derive(Template)]
#[template(path = "problem.html")]
struct Apology {
    frame: Frame,
    message: String,
}

const SORRY: &str = "That did not work";

/// Marks a response as a [`Problem`]'s page, with its message.
#[derive(Clone)]
struct Apologised(String);

/// A [`Problem`] does not know who asked, so its page gets the navigation and the stop button here.
pub async fn frame_problems(State(relay): State<Relay>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let signed = Signed::recognise(&relay, &head);
    let mut response = next.run(Request::from_parts(head, body)).await;
    if let (Some(signed), Some(Apologised(message))) = (signed, response.extensions_mut().remove()) {
        let page = Apology { frame: signed.frame(SORRY, Section::Live), message };
        response.headers_mut().remove(http::header::CONTENT_LENGTH);
        *response.body_mut() = page.render().unwrap_or_default().into();
    }
    response
}

pub fn show(page: &impl Template) -> Shown {
    let html = page.render().map_err(|error| {
        tracing::error!(%error, "cannot render a page");
        Problem::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal_error",
            "This page failed. The relay's log says more.",
        )
    })?;
    Ok(Html(html).into_response())
}

impl Frame {
    pub fn signed_out(title: &str) -> Self {
        let (section, athlete, csrf, notice, under_way) = Default::default();
        Self { title: title.into(), section, athlete, csrf, notice, under_way }
    }

    pub fn done(self, text: impl Into<String>) -> Self {
        Self { notice: Some(Notice { is_error: false, text: text.into() }), ..self }
    }

    pub fn failed(self, text: impl Into<String>) -> Self {
        Self { notice: Some(Notice { is_error: true, text: text.into() }), ..self }
    }
}

impl Section {
    pub fn label(self) -> String {
        format!("{self:?}")
    }
}

impl Problem {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self::Refused { status, code, message: message.into() }
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        tracing::debug!(%error, "a page cannot use the database");
        let message = "The relay cannot use its database just now. The stop button still works.";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "storage_unavailable", message)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        match self {
            Self::SignInFirst(next) => {
                let query = serde_urlencoded::to_string([("next", next)]).unwrap_or_default();
                Redirect::to(&format!("/sign-in?{query}")).into_response()
            }
            Self::Refused { status, code, message } => {
                let page = Apology { frame: Frame::signed_out(SORRY), message: message.clone() };
                let logged = axum::Extension(Rejection::new(status, code, message.clone()));
                (status, logged, axum::Extension(Apologised(message)), Html(page.render().unwrap_or_default()))
                    .into_response()
            }
        }
    }
}
