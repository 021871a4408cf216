//! From an MCP request's leaving to the stop's reaching the simulated treadmill, by the machine's own log.

use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use jiff::Timestamp;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::agent::{BELT, Gym};
use crate::client::Client;
use crate::crowd::Crowd;
use crate::history;
use crate::process::run;
use crate::table::{Times, row};

const STOPS: usize = 1000;
const STOP: &str = "0801";
/// A stop is answered on the belt's next readings, which this brings sooner.
const TIME_SCALE: u64 = 20;
const IMPORTED_WEEKS: u16 = 52;

pub fn measure() -> anyhow::Result<()> {
    let gym = Gym::new(BELT, TIME_SCALE)?;
    let idle = time_stops(&gym)?;
    row("Stop, idle", "p99 2 ms", &idle, idle.percentile(99) <= 2.0);

    let (crowd, archive, is_over) = (Crowd::enrol(&gym, 1000)?, archive()?, AtomicBool::new(false));
    crowd.arrive(&gym)?;
    let busy = std::thread::scope(|scope| {
        let importer = scope.spawn(|| keep_importing(&gym, &archive, &is_over));
        let times = time_stops(&gym);
        is_over.store(true, Ordering::Relaxed);
        importer.join().map_err(|_| anyhow!("the importer panicked"))?.and(times)
    })?;
    ensure!(crowd.has_held(&gym)?, "an agent was dropped");
    let is_met = busy.percentile(99) <= 15.0 && busy.percentile(100) < 100.0;
    row("Stop, with 1,000 agents streaming and an import running", "p99 15 ms, never 100", &busy, is_met);
    Ok(())
}

fn time_stops(gym: &Gym) -> anyhow::Result<Times> {
    let (mut client, mut log) = (gym.client()?, File::open(gym.machine_log())?);
    // It may have to wait for the connection, and takes control of the machine.
    client.call("stop_workout", json!({}))?;
    Times::of(STOPS, || {
        let (sent_us, mut lines) = (Timestamp::now().as_microsecond(), String::new());
        client.call("stop_workout", json!({}))?;
        log.read_to_string(&mut lines)?;
        let writes = lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        let mut stops = writes.filter(|write| write["hex"] == STOP).filter_map(|write| write["unix_us"].as_i64());
        let took_us = stops.find_map(|at_us| u64::try_from(at_us - sent_us).ok());
        Ok(Duration::from_micros(took_us.context("a stop was answered, and never reached the machine")?))
    })
}

fn archive() -> anyhow::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(vec![]));
    for (index, file) in history::of_weeks(IMPORTED_WEEKS).recordings(1).enumerate() {
        zip.start_file(
            format!("{index}.fit"),
            SimpleFileOptions::default().compression_method(CompressionMethod::Deflated),
        )?;
        zip.write_all(&file?)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Into the serving relay itself, for one new athlete after another.
fn keep_importing(gym: &Gym, archive: &[u8], is_over: &AtomicBool) -> anyhow::Result<()> {
    for name in (0..).map(|count| format!("importer-{count}")).take_while(|_| !is_over.load(Ordering::Relaxed)) {
        let admin = |arguments: &[&str]| run("spotter-relay", gym.folder.path(), arguments);
        admin(&["athlete", "add", &name])?;
        let token = admin(&["token", "create", "--athlete", &name, "--name", "import", "--scopes", "write"])?;
        let report: Value =
            serde_json::from_str(&Client::connect(&gym.address, &token)?.send("POST /import", archive)?)?;
        ensure!(report["added"].as_u64() > Some(0), "nothing was imported: {report}");
    }
    Ok(())
}
