//! The page where an athlete says what an app may do.

use std::collections::BTreeMap;

use askama::Template;
use axum::extract::RawQuery;
use axum::response::IntoResponse;
use http::header::CONTENT_SECURITY_POLICY;
use http::{HeaderMap, StatusCode};
use jiff::Timestamp;
use url::{Host, Url};

use super::authorize::Asking;
use crate::apps::{Fault, Grant, destination, publisher};
use crate::auth::{new_id, new_secret};
use crate::web::{Frame, POLICY, Posted, Problem, Section, Shown, Signed, show};
use crate::{Scope, Scopes};

/// For one athlete. A further one is refused, since dropping another could take away its stop.
const MOST_GRANTS: u32 = 20;

#[derive(Template)]
#[template(path = "consent.html")]
struct Consent {
    frame: Frame,
    name: String,
    publisher: Option<String>,
    destination: Option<String>,
    choices: Vec<Choice>,
    /// Comes back with the form, and is checked afresh.
    request: String,
}

struct Choice {
    scope: Scope,
    title: &'static str,
    detail: &'static str,
    is_asked: bool,
    is_ticked: bool,
}

pub async fn ask(signed: Signed, headers: HeaderMap, RawQuery(query): RawQuery) -> Shown {
    let request = query.unwrap_or_default();
    let asking = Asking::read(&signed, &request).await?;
    let asked = match asking.terms() {
        Ok(terms) => terms.scopes,
        // Straight from the sign-in form, whose policy would block a redirect and leave the athlete with no word.
        Err(fault) if headers.get("sec-fetch-site").is_some_and(|site| site == "same-origin") => Err(fault)?,
        Err(fault) => return Ok(asking.refuse(&fault)),
    };
    let choice = |&scope: &Scope| {
        let ((title, detail), is_asked) = (in_words(scope), asked.has(scope));
        Choice {
            scope,
            title,
            detail,
            is_asked,
            is_ticked: is_asked && !matches!(scope, Scope::Machine | Scope::Erase),
        }
    };
    let page = Consent {
        frame: signed.frame("Connect an app", Section::Account),
        publisher: publisher(&asking.app.id),
        destination: destination(&asking.callback),
        choices: Scope::ALL.iter().map(choice).collect(),
        name: asking.app.name,
        request,
    };
    Ok(([(CONTENT_SECURITY_POLICY, policy(&asking.callback_url))], show(&page)?).into_response())
}

pub async fn decide(Posted(signed, form): Posted<BTreeMap<String, String>>) -> Shown {
    let asking = Asking::read(&signed, form.get("request").map_or("", String::as_str)).await?;
    let terms = match asking.terms() {
        Ok(terms) if form.get("decision").is_some_and(|decision| decision == "allow") => terms,
        Ok(_) => return Ok(asking.refuse(&Fault::new("access_denied", "the athlete said no"))),
        Err(fault) => return Ok(asking.refuse(&fault)),
    };
    let ticked = Scope::ALL.iter().copied().filter(|scope| form.contains_key(scope.as_str()));
    let grant = Grant {
        id: new_id(),
        athlete: signed.caller.athlete.id.clone(),
        app_id: asking.app.id.clone(),
        app_name: asking.app.name.clone(),
        callback: asking.callback.clone(),
        resource: asking.site.resource(),
        scopes: ticked.fold(Scopes::default(), Scopes::with),
        challenge: terms.challenge,
        given_at: Timestamp::now(),
        issues: 0,
        family: None,
    };
    let code = new_secret("spc_");
    if !signed.relay.shared.store.insert_grant(&grant, code.digest(), MOST_GRANTS).await? {
        let message = format!(
            "You have {MOST_GRANTS} apps connected or connecting, which is the most. Disconnect one under Account, \
            Connected apps, and try again."
        );
        return Err(Problem::new(StatusCode::CONFLICT, "too_many_apps", message));
    }
    Ok(asking.send_back(&[("code", code.expose())]))
}

/// A title, and what it covers.
pub fn in_words(scope: Scope) -> (&'static str, &'static str) {
    match scope {
        Scope::Read => {
            ("See your training", "Activities, health records, injuries and your plan. It can also stop a machine.")
        }
        Scope::Streams => ("See routes and raw data", "GPS tracks, second-by-second readings and original files."),
        Scope::Write => ("Change your records", "Log and edit training, save workouts, and propose and approve plans."),
        Scope::Machine => {
            ("Control your machines", "Set up workouts and change speed, incline and power. Only you can start a belt.")
        }
        Scope::Erase => ("Erase your account", "Delete it and all its data for good, without asking you again."),
    }
}

/// Chromium holds each redirect after a form to `form-action`, which ends the shared policy: ours to the callback,
/// and the callback's own to wherever the app goes next.
fn policy(callback: &Url) -> String {
    match callback.host() {
        // A policy has no way to name an IPv6 address.
        Some(Host::Ipv6(_)) => format!("{POLICY} {}: https:", callback.scheme()),
        _ => format!("{POLICY} {} https:", callback.origin().ascii_serialization()),
    }
}
