//! The page on which the athlete takes their data out, brings it in, or erases it.

use askama::Template;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use http::StatusCode;
use serde::Deserialize;

use super::forms::{WithFiles, capitalised};
use super::{Frame, Posted, Problem, Section, Shown, Signed, session, show};
use crate::Relay;
use crate::auth::Wanted;
use crate::edge::Rejection;
use crate::erasure::{self, CANNOT_REACH, DATA_PAGE, Holdings};
use crate::export::{self, ALWAYS_LEFT_OUT};
use crate::import::{self, Report};

#[derive(Template)]
#[template(path = "data.html")]
struct Data {
    frame: Frame,
    holdings: Holdings,
    is_empty: bool,
    report: Option<Report>,
}

#[derive(Template)]
#[template(path = "erased.html")]
struct Erased {
    frame: Frame,
}

#[derive(Deserialize)]
struct Nothing {}

#[derive(Deserialize)]
struct Confirmation {
    name: String,
}

pub fn routes() -> Router<Relay> {
    Router::new()
        .route(DATA_PAGE, get(page))
        .route(&format!("{DATA_PAGE}/export"), post(download))
        .route(&format!("{DATA_PAGE}/import"), post(upload).layer(DefaultBodyLimit::disable()))
        .route(&format!("{DATA_PAGE}/erase"), post(erase))
}

async fn page(signed: Signed) -> Shown {
    shown(&signed, None, None).await
}

async fn shown(signed: &Signed, failure: Option<String>, report: Option<Report>) -> Shown {
    let (shared, athlete) = (&signed.relay.shared, &signed.caller.athlete.id);
    let (holdings, is_empty) = (Holdings::of(shared, athlete).await?, shared.logbook(athlete).await?.is_new()?);
    let frame = signed.frame("Your data", Section::Account);
    let (status, frame) = match failure {
        Some(text) => (StatusCode::UNPROCESSABLE_ENTITY, frame.failed(text)),
        None => (StatusCode::OK, frame),
    };
    Ok((status, show(&Data { frame, holdings, is_empty, report })?).into_response())
}

async fn download(Posted(signed, Nothing {}): Posted<Nothing>) -> Shown {
    let wanted = Wanted::Account { with_files: true };
    export::respond(signed.relay.shared.clone(), &signed.caller, &wanted).await.map_err(refused)
}

async fn upload(WithFiles(signed, form): WithFiles) -> Shown {
    let report = import::take_form(&signed.relay.shared, &signed.caller, form, true).await.map_err(refused)?;
    shown(&signed, (!report.is_success()).then(|| "Nothing could be imported.".into()), Some(report)).await
}

async fn erase(Posted(signed, Confirmation { name }): Posted<Confirmation>) -> Shown {
    let athlete = &signed.caller.athlete;
    if !name.trim().eq_ignore_ascii_case(athlete.name.as_str()) {
        return shown(&signed, Some(format!("Nothing was erased: type {} to confirm.", athlete.name)), None).await;
    }
    let mut frame = Frame::signed_out("Your account is erased");
    if let Err(refusal) = erasure::erase(&signed.relay.shared, &athlete.id).await? {
        if refusal.code == erasure::WORKOUT_RUNNING {
            return shown(&signed, Some(format!("Nothing was erased: {}.", refusal.message)), None).await;
        }
        frame = frame.failed(refusal.message);
    }
    Ok((session::end(&signed).await?, show(&Erased { frame })?).into_response())
}

fn refused(rejection: Rejection) -> Problem {
    Problem::new(rejection.status, rejection.code, format!("{}.", capitalised(&rejection.message)))
}
