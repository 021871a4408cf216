//! The page of connected apps.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use jiff::Timestamp;
use serde::Deserialize;

use super::consent::in_words;
use super::{APPS_PATH, Site};
use crate::Scope;
use crate::apps::{Grant, destination, publisher};
use crate::web::{Frame, Posted, Section, Shown, Signed, show};

#[derive(Template)]
#[template(path = "apps.html")]
struct Apps {
    frame: Frame,
    apps: Vec<Row>,
    mcp_url: String,
}

struct Row {
    id: String,
    name: String,
    publisher: Option<String>,
    destination: Option<String>,
    /// Each in words, and whether it is one to be wary of.
    scopes: Vec<(&'static str, bool)>,
    connected: String,
    renewed: String,
}

#[derive(Deserialize)]
pub struct Which {
    id: String,
}

pub async fn page(signed: Signed) -> Shown {
    let (shared, athlete) = (&signed.relay.shared, &signed.caller.athlete);
    let zone = athlete.zone().0;
    let day = |time: Timestamp| zone.to_datetime(time).strftime("%-d %b %Y").to_string();
    let row = |grant: Grant| {
        let scopes = Scope::ALL.iter().filter(|scope| grant.scopes.has(**scope));
        Some(Row {
            scopes: scopes.map(|&scope| (in_words(scope).0, matches!(scope, Scope::Machine | Scope::Erase))).collect(),
            publisher: publisher(&grant.app_id),
            destination: destination(&grant.callback),
            connected: day(grant.given_at),
            renewed: day(grant.family?.rotated_at),
            id: grant.id,
            name: grant.app_name,
        })
    };
    show(&Apps {
        frame: signed.frame("Connected apps", Section::Account),
        apps: shared.store.grants(&athlete.id, Timestamp::now()).await?.into_iter().filter_map(row).collect(),
        mcp_url: Site::at(shared, &signed.origin).resource(),
    })
}

pub async fn disconnect(Posted(signed, Which { id }): Posted<Which>) -> Shown {
    let shared = &signed.relay.shared;
    let grants = shared.store.grants(&signed.caller.athlete.id, Timestamp::now()).await?;
    if let Some(grant) = grants.iter().find(|grant| grant.id == id) {
        shared.end_grant(&grant.id).await?;
    }
    Ok(Redirect::to(APPS_PATH).into_response())
}
