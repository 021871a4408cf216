//! Brings files into a logbook. One thread unpacks, others decode and analyse, and each batch is stored in one
//! transaction. A file goes in whole or not at all, and a bad one costs only itself.

mod account;
mod jobs;
mod prepare;
mod read;
mod report;
pub mod upload;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use spotter_files::history::Options;
use spotter_model::wellness::Reading;
use spotter_model::{AthleteId, AthleteName};
use tokio::sync::mpsc;

pub use self::jobs::Standing;
use self::prepare::{Part, Prepared, prepare};
pub use self::read::{Input, Progress, inspect};
pub use self::report::{Note, Report, Spelling};
pub use self::upload::{IMPORT_PATH, MAX_UPLOAD_BYTES, take_form};
use crate::Relay;
use crate::intake::{Intake, Taken};
use crate::logbook::Source;
use crate::relay::Shared;
use crate::store::{StoreError, until_not_overtaken};

const DECODED_AT_ONCE: usize = 2;
/// Files that are decoded and wait to be stored. When it is full, decoding waits.
const READY_FILES: usize = 200;
/// A commit takes time for each activity in the logbook, so files are gathered for some times as long. Committing
/// whatever is ready would make a large import's time grow with its square.
const GATHERING_AN_ACTIVITY: Duration = Duration::from_micros(20);
const MOST_IN_A_BATCH: usize = 4000;
/// About how long the athlete's other writes wait for an import.
const TURN: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default)]
pub struct ImportOptions {
    pub reading: Options,
    /// Bring back what the athlete has removed.
    pub restore: bool,
    pub spelling: Spelling,
    /// It is the operator or the signed-in athlete who asks, and no token, so a whole account may be restored.
    pub in_person: bool,
}

impl Relay {
    /// Files, folders and archives. Works while another process serves.
    pub async fn import(
        &self,
        athlete: &AthleteName,
        paths: Vec<PathBuf>,
        options: ImportOptions,
        progress: Arc<dyn Progress>,
    ) -> anyhow::Result<Report> {
        let (athlete, inputs) = (self.athlete(athlete).await?.id, paths.into_iter().map(Input::Path).collect());
        Ok(run(&self.shared, &athlete, inputs, options, progress).await?)
    }
}

/// One file that a provider gave.
pub async fn take_file(shared: &Shared, athlete: &AthleteId, bytes: Vec<u8>) -> Result<Report, StoreError> {
    run(shared, athlete, vec![Input::Inline { name: "file".into(), bytes }], ImportOptions::default(), Arc::new(()))
        .await
}

/// Gives how many days changed.
pub async fn take_wellness(shared: &Shared, athlete: &AthleteId, wellness: Vec<Reading>) -> Result<u32, StoreError> {
    let mut report = Report::default();
    store_all(shared, athlete, [Part { wellness, ..Part::default() }].into(), false, &mut report).await?;
    Ok(report.wellness_days)
}

/// What was stored before an error stays, and a second import skips it.
async fn run(
    shared: &Shared,
    athlete: &AthleteId,
    inputs: Vec<Input>,
    options: ImportOptions,
    progress: Arc<dyn Progress>,
) -> Result<Report, StoreError> {
    let mut report = Report::default();
    let inputs = account::take_exports(shared, athlete, inputs, options, &*progress, &mut report).await?;
    let logbook = shared.logbook(athlete).await?;
    let sources = logbook.activities.values().flat_map(|activity| &activity.sources);
    let known = Arc::new(prepare::count(sources.filter_map(Source::file).filter(|_| !options.restore)));
    let (ready, mut waiting) = mpsc::channel(READY_FILES);
    let decode = async {
        let files = read::start(inputs, options.reading, progress.clone());
        let prepared = files.map(|file| prepare(file, known.clone(), options.spelling));
        let mut prepared = std::pin::pin!(prepared.buffered(DECODED_AT_ONCE));
        while let Some(file) = prepared.next().await
            && ready.send(file).await.is_ok()
        {}
        drop(ready);
        Ok(())
    };
    let store = async {
        let mut files = Vec::<Prepared>::new();
        while waiting.recv_many(&mut files, READY_FILES).await > 0 {
            let stored = u32::try_from(shared.logbook(athlete).await?.activities.len()).unwrap_or(u32::MAX);
            let gather = async {
                while files.len() < MOST_IN_A_BATCH && waiting.recv_many(&mut files, READY_FILES).await > 0 {}
            };
            tokio::time::timeout(GATHERING_AN_ACTIVITY * stored, gather).await.ok();
            let mut parts = VecDeque::new();
            for file in &mut files {
                report.count_file(&file.path, &file.outcome, &*progress);
                parts.extend(file.parts.drain(..));
            }
            store_all(shared, athlete, parts, options.restore, &mut report).await?;
            files.clear();
        }
        Ok::<_, StoreError>(())
    };
    tokio::try_join!(decode, store)?;
    report.finish(&*shared.logbook(athlete).await?);
    Ok(report)
}

async fn store_all(
    shared: &Shared,
    athlete: &AthleteId,
    mut parts: VecDeque<Part>,
    restore: bool,
    report: &mut Report,
) -> Result<(), StoreError> {
    while !parts.is_empty() {
        let turn = until_not_overtaken(|| store_some(shared, athlete, &parts, restore)).await?;
        parts.drain(..turn.parts);
        report.count_taken(turn.taken, turn.wellness_days);
    }
    Ok(())
}

#[derive(Default)]
struct Turn {
    parts: usize,
    taken: Vec<Taken>,
    wellness_days: Vec<jiff::civil::Date>,
}

async fn store_some(
    shared: &Shared,
    athlete: &AthleteId,
    parts: &VecDeque<Part>,
    restore: bool,
) -> Result<Turn, StoreError> {
    let mut draft = shared.draft(athlete).await?;
    let (mut intake, mut turn, began) = (Intake::new(&draft, restore), Turn::default(), Instant::now());
    for part in parts {
        if let Some((digest, content)) = &part.file {
            draft.offer_file(*digest, content.clone());
        }
        for arrival in &part.arrivals {
            turn.taken.push(intake.take(&mut draft, arrival.clone()).await?);
        }
        for reading in part.wellness.iter().filter(|reading| !reading.values.is_empty()) {
            let kept = draft.days.get(&reading.date).and_then(|day| day.observed.get(&reading.source)).copied();
            let values = reading.values.or(kept.unwrap_or_default());
            if kept != Some(values) {
                draft.days.or_default(reading.date).observed.insert(reading.source.clone(), values);
                turn.wellness_days.push(reading.date);
            }
        }
        turn.parts += 1;
        if began.elapsed() > TURN {
            break;
        }
        // Nothing above need wait for anything, and this thread may also carry a stop.
        tokio::task::yield_now().await;
    }
    draft.commit().await?;
    Ok(turn)
}
