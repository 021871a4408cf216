//! Relays' folders that hold the demo's made-up athlete, with a FIT file for every activity and a row for every night.

use std::path::{Path, PathBuf};
use std::time::Instant;

use jiff::tz::{TimeZone, offset};
use jiff::{Timestamp, ToSpan};
use spotter_demo::History;
use spotter_relay::{AthleteChange, Relay, Scopes, Settings};

use crate::process::run;
use crate::table::{aside, growth};

/// A little over 4,000 activities.
const USUAL_WEEKS: u16 = 700;
/// FIT has no dates before 1998, so ten times the history cannot be ten times as long.
const WEEKS_OF_A_LIFE: u16 = 1400;

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Usual,
    Tenfold,
}

pub struct Stocked {
    pub folder: PathBuf,
    pub token: String,
}

pub fn of_weeks(weeks: u16) -> History {
    let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
    History { today, zone: TimeZone::UTC, weeks, recorded_weeks: weeks, seed: 1 }
}

pub fn stocked(parent: &Path, size: Size) -> anyhow::Result<Stocked> {
    let folder = parent.join(if size == Size::Usual { "usual" } else { "tenfold" });
    let token_file = folder.join("token");
    if !token_file.exists() {
        std::fs::write(&token_file, tokio::runtime::Runtime::new()?.block_on(stock(&folder, size))?)?;
    }
    Ok(Stocked { token: std::fs::read_to_string(token_file)?, folder })
}

/// Of Ann's activities.
pub fn count(folder: &Path) -> anyhow::Result<usize> {
    // Without --yes it only says what is there.
    let held = run("spotter-relay", folder, &["athlete", "erase", "ann"]).unwrap_or_else(|said| said.to_string());
    let count = held.split_once("activities: ").and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
    count.ok_or_else(|| anyhow::anyhow!("no count of activities in: {held}"))
}

/// Both sizes have the same last year. Before it, the larger has four more activities a day.
async fn stock(folder: &Path, size: Size) -> anyhow::Result<String> {
    let (relay, ann) = (Relay::open(folder, Settings::default()).await?, "ann".parse()?);
    relay.add_athlete(&ann, AthleteChange { time_zone: Some("UTC".into()), ..AthleteChange::default() }).await?;
    let history = of_weeks(if size == Size::Usual { USUAL_WEEKS } else { WEEKS_OF_A_LIFE });
    history.load(&relay, &ann).await?;
    history.plan(&relay, &ann).await?;
    let mut imports = vec![];
    for (seed, hours) in [(2, -3), (3, 3), (4, 6), (5, 12)].into_iter().filter(|_| size == Size::Tenfold) {
        let (today, zone) = (history.today.saturating_sub(53.weeks()), TimeZone::fixed(offset(hours)));
        let files = tempfile::tempdir()?;
        History { today, zone, seed, ..history.clone() }.write_files(files.path())?;
        let (before, began) = (count(folder)?, Instant::now());
        run("spotter-relay", folder, &["import", "--athlete", "ann", &files.path().to_string_lossy()])?;
        let millis = began.elapsed().as_secs_f64() * 1000.0;
        imports.push((before, millis / count(folder)?.saturating_sub(before) as f64));
    }
    if let [(few, first), .., (many, last)] = imports[..] {
        let what = format!("Import of small FIT files into {few} activities; into {many}");
        aside(what, format!("{first:.1} ms a file; {last:.1} ms"));
        growth("file", &[("time", first, last)]);
    }
    let token = relay.create_token(&ann, "bench", Scopes::all_but_erase()).await?;
    relay.close().await;
    Ok(token.expose().into())
}
