//! `/account/log`: who commanded which machine, and when.

use askama::Template;
use serde::Deserialize;

use super::forms::Asked;
use super::measures::{dotted, label, moment};
use super::{Frame, Section, Shown, Signed, show};
use crate::auth::WEB_PAGE;
use crate::logbook::Records;
use crate::store::Commanded;
use crate::tools;

const PAGE_SIZE: u32 = 50;

#[derive(Template)]
#[template(path = "commands.html")]
struct Page {
    frame: Frame,
    lines: Vec<Line>,
    /// How many to skip for the next page.
    older: Option<u32>,
}

struct Line {
    when: String,
    who: String,
    what: String,
    agents: String,
    refusal: Option<String>,
}

#[derive(Deserialize)]
pub struct Wanted {
    #[serde(default)]
    skip: u32,
}

pub async fn page(signed: Signed, Asked(Wanted { skip }): Asked<Wanted>) -> Shown {
    let (shared, athlete) = (signed.relay.shared.clone(), &signed.caller.athlete.id);
    let (logbook, flushing) = (shared.logbook(athlete).await?, shared.clone());
    // On a task of its own, since a flush that is cut short loses its lines.
    let _ = tokio::spawn(async move { flushing.audit.flush(&flushing.store).await }).await;
    let found = shared.store.commands(athlete, skip, PAGE_SIZE + 1).await?;
    let mut shown: Vec<&Commanded> = found.iter().take(PAGE_SIZE as usize).collect();
    shown.dedup_by(|earlier, later| is_same_press(earlier, later));
    show(&Page {
        frame: signed.frame("Machine log", Section::Account),
        older: (found.len() > PAGE_SIZE as usize).then_some(skip.saturating_add(PAGE_SIZE)),
        lines: shown.into_iter().map(|it| Line::new(&signed, &logbook, it)).collect(),
    })
}

/// The live page sends each stop by two routes.
fn is_same_press(earlier: &Commanded, later: &Commanded) -> bool {
    let is_alike =
        (&earlier.athlete, &earlier.agents, &earlier.outcome) == (&later.athlete, &later.agents, &later.outcome);
    let are_page_stops = [earlier, later].iter().all(|it| it.tool == "stop_workout" && it.client == WEB_PAGE);
    is_alike && are_page_stops && later.at.as_second() - earlier.at.as_second() <= 1
}

impl Line {
    /// Of a housemate's stop: their name and the shared agent. Its client, and how it went, are theirs.
    fn new(signed: &Signed, records: &Records, commanded: &Commanded) -> Self {
        let (athlete, directory) = (&signed.caller.athlete.id, &signed.directory);
        let is_own = commanded.athlete == *athlete;
        let agents = directory.agents_of(athlete).filter(|agent| commanded.agents.contains(&agent.id));
        let agents = agents.map(|agent| agent.name.as_str()).collect::<Vec<_>>().join(", ");
        let housemate = || directory.athletes.get(&commanded.athlete).map(|it| it.name.to_string()).unwrap_or_default();
        let title = tools::find(&commanded.tool).map_or_else(|| label(&commanded.tool), |tool| tool.title.into());
        Self {
            when: format!("{}:{:02}", moment(records, commanded.at), commanded.at.as_second().rem_euclid(60)),
            who: if is_own { commanded.client.clone() } else { housemate() },
            what: dotted([Some(title), commanded.command.clone()]),
            agents: if agents.is_empty() { "an agent that you no longer have".into() } else { agents },
            refusal: (is_own && commanded.outcome != "ok").then(|| label(&commanded.outcome)),
        }
    }
}
