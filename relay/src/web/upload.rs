//! Files by HTTP: to `/import` with a token, or to a link from `import_data`, for someone who need not be signed in.

use std::sync::Arc;

use askama::Template;
use axum::extract::rejection::QueryRejection;
use axum::extract::{DefaultBodyLimit, FromRequest, Multipart, Path, Query, Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE, HeaderName};
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use spotter_link::Digest;

use super::{Frame, guarded, show};
use crate::Scope;
use crate::auth::{Purpose, bearer};
use crate::directory::Caller;
use crate::edge::Rejection;
use crate::import::upload::{IMPORT_PATH, MAX_UPLOAD_BYTES, Settings, Upload, bad, take, too_large};
use crate::import::{Report, Spelling};
use crate::relay::{REFRESH_LIMIT, Shared};

#[derive(Template)]
#[template(path = "upload.html")]
struct Page {
    frame: Frame,
    report: Option<Report>,
}

async fn upload_page(report: Option<Report>) -> Response {
    let page = show(&Page { frame: Frame::signed_out("Import your history"), report }).into_response();
    guarded(page).await
}

type Given = Result<Query<Settings>, QueryRejection>;

pub fn routes(shared: Arc<Shared>) -> Router {
    Router::new()
        .route(IMPORT_PATH, post(by_token).put(by_token))
        .route(&format!("{IMPORT_PATH}/{{link}}"), post(by_link).put(by_link).get(form))
        .layer(DefaultBodyLimit::disable())
        .with_state(shared)
}

async fn by_token(State(shared): State<Arc<Shared>>, given: Given, request: Request) -> Result<Response, Rejection> {
    let token = bearer(request.headers()).ok_or_else(Rejection::missing_token)?;
    let directory = shared.fresh_directory(REFRESH_LIMIT).await?;
    let caller = shared.identify(&directory, &token, Timestamp::now()).ok_or_else(Rejection::invalid_token)?;
    receive(shared, caller, given, request).await
}

async fn by_link(
    State(shared): State<Arc<Shared>>,
    Path(link): Path<String>,
    given: Given,
    request: Request,
) -> Result<Response, Rejection> {
    let caller = follow(&shared, &link).await?;
    receive(shared, caller, given, request).await
}

/// For someone who opens the link in a browser.
pub async fn form(State(shared): State<Arc<Shared>>, Path(link): Path<String>) -> Result<Response, Rejection> {
    follow(&shared, &link).await?;
    Ok(upload_page(None).await)
}

async fn follow(shared: &Shared, link: &str) -> Result<Caller, Rejection> {
    match shared.follow_link(&Digest::of(link.as_bytes())).await? {
        Some((caller, Purpose::Import)) => Ok(caller),
        _ => {
            let message = "this link is unknown or has expired; ask for a new one with import_data";
            Err(Rejection::new(StatusCode::NOT_FOUND, "unknown_link", message))
        }
    }
}

async fn receive(shared: Arc<Shared>, caller: Caller, given: Given, request: Request) -> Result<Response, Rejection> {
    if !caller.scopes.has(Scope::Write) {
        let message = "an import needs the write scope; `spotter-relay token create --scopes write` makes such a token";
        return Err(Rejection::new(StatusCode::FORBIDDEN, "insufficient_scope", message));
    }
    let Query(settings) = given.map_err(|error| bad(error.body_text()))?;
    let headers = request.headers().clone();
    if header(&headers, CONTENT_LENGTH).parse().is_ok_and(|length: u64| length > MAX_UPLOAD_BYTES) {
        return Err(too_large());
    }
    let upload = match header(&headers, CONTENT_TYPE).starts_with("multipart/form-data") {
        true => Upload::Form(Multipart::from_request(request, &()).await.map_err(|error| bad(error.body_text()))?),
        false => Upload::Whole(request.into_body()),
    };
    let is_browser = header(&headers, ACCEPT).contains("text/html");
    let spelling = if is_browser { Spelling::Page } else { Spelling::Arguments };
    let report = take(&shared, &caller, settings, spelling, upload).await?;
    let status = if report.is_success() { StatusCode::OK } else { StatusCode::UNPROCESSABLE_ENTITY };
    Ok(match is_browser {
        true => (status, upload_page(Some(report)).await).into_response(),
        false => (status, Json(report)).into_response(),
    })
}

fn header(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
