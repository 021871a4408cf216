//! A made-up amateur who runs, rides and lifts. Everything goes into the relay as a real athlete's data would.

mod body;
mod fit;
mod journal;
mod nights;
mod plan;
mod schedule;
mod training_log;

use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;
use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use spotter_model::AthleteName;
use spotter_model::workout::Thresholds;
use spotter_model::{Kph, Watts};
use spotter_relay::{ImportOptions, Relay};

use self::schedule::Session;

const FTP: Watts = Watts(250.0);
const THRESHOLD_SPEED: Kph = Kph(12.0);
/// The athlete has had those thresholds for this long.
const SETTLED_WEEKS: u16 = 4;

/// The same values always give the same files.
#[derive(Clone, Debug)]
pub struct History {
    /// The last activity is before this day, and the last night ends on it.
    pub today: Date,
    /// The athlete's.
    pub zone: TimeZone,
    /// Whole weeks before the one of `today`. Each has about six activities.
    pub weeks: u16,
    /// How many of those have FIT files. Earlier ones are rows of a table, apart from hard sessions.
    pub recorded_weeks: u16,
    pub seed: u64,
}

impl History {
    /// Where the history ends: about what the simulated athlete can hold for an hour.
    pub const THRESHOLDS: Thresholds = Thresholds { power: Some(FTP), speed: Some(THRESHOLD_SPEED) };

    /// The demo's own: one season, in this computer's time zone.
    pub fn until(today: Date) -> Self {
        Self { today, zone: TimeZone::system(), weeks: 30, recorded_weeks: 6, seed: 1 }
    }

    /// Adds it to an athlete who exists. Doing so again completes what is missing and doubles nothing.
    pub async fn load(&self, relay: &Relay, athlete: &AthleteName) -> anyhow::Result<()> {
        let scratch = tempfile::Builder::new().prefix("spotter-history-").tempdir()?;
        let (history, folder) = (self.clone(), scratch.path().to_owned());
        tokio::task::spawn_blocking(move || history.write_files(&folder)).await??;
        journal::introduce(self, relay, athlete).await?;
        let report = relay.import(athlete, vec![scratch.path().into()], ImportOptions::default(), Arc::new(())).await?;
        let fault = report.failures.iter().chain(&report.warnings).next();
        ensure!(fault.is_none(), "the made-up files did not read cleanly: {fault:?}");
        journal::annotate(self, relay, athlete).await
    }

    /// FIT recordings, `training-log.csv` with a row for every activity, and `wellness.csv`.
    pub fn write_files(&self, folder: &Path) -> anyhow::Result<()> {
        let mut log = training_log::Log::create(&folder.join("training-log.csv"))?;
        for session in schedule::sessions(self) {
            let mut rng = self.rng(session.date, session.hour.into());
            let start = self.zone.to_timestamp(session.date.at(session.hour, rng.i8(0..40), rng.i8(0..60), 0))?;
            let offset = self.zone.to_offset(start);
            let laps = body::perform(&session, &mut rng);
            log.add(&session, &start.display_with_offset(offset).to_string(), &laps, &mut rng)?;
            if self.is_recorded(&session) {
                let file = fit::encode(&session, start, offset, &laps, &mut rng)?;
                std::fs::write(folder.join(format!("{}-{:02}.fit", session.date, session.hour)), file)?;
            }
        }
        log.finish()?;
        nights::write(self, &folder.join("wellness.csv"))
    }

    /// Each session as a FIT file with a point a second. With `repeats`, one in that many, and that many times as long.
    pub fn recordings(&self, repeats: usize) -> impl Iterator<Item = anyhow::Result<Vec<u8>>> {
        schedule::sessions(self).step_by(repeats).map(move |session| {
            let session = Session { tick_s: 1, steps: session.steps.repeat(repeats), ..session };
            let mut rng = self.rng(session.date, session.hour.into());
            let start = self.zone.to_timestamp(session.date.at(session.hour, 0, 0, 0))?;
            fit::encode(&session, start, self.zone.to_offset(start), &body::perform(&session, &mut rng), &mut rng)
        })
    }

    fn is_recorded(&self, session: &Session) -> bool {
        session.is_hard() || session.date >= self.monday(self.recorded_weeks)
    }

    fn monday(&self, weeks_ago: u16) -> Date {
        let into_week = i32::from(self.today.weekday().to_monday_zero_offset());
        self.days_ago(into_week + 7 * i32::from(weeks_ago))
    }

    fn days_ago(&self, days: i32) -> Date {
        self.today.saturating_sub(days.days())
    }

    /// The share of the final thresholds that the athlete had on `date`.
    fn form(&self, date: Date) -> f64 {
        let days = f64::from((self.monday(SETTLED_WEEKS) - date).get_days().max(0));
        1.0 - 0.12 * (days / 200.0).tanh()
    }

    /// One for each thing that is made up, so that a longer history ends as a shorter one does.
    fn rng(&self, date: Date, purpose: i32) -> Rng {
        let place = (self.monday(0) - date).get_days() * 32 + purpose;
        Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ place as u64).fork()
    }
}

/// From -1 to 1, and mostly near 0.
fn jitter(rng: &mut Rng) -> f64 {
    rng.f64() - rng.f64()
}
