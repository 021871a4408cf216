//! The commands that work on a file or a packet alone, with no agent.

use std::path::{Path, PathBuf};

use anyhow::Context;
use spotter_files::workout::{self, Format};
use spotter_gatt::Uuid16;
use spotter_model::text::{excerpt, printable};
use spotter_model::workout::{Thresholds, Workout};
use spotter_model::{Kph, Watts};

use crate::output::print;
use crate::storage::read_at_most;

#[derive(Debug, clap::Args)]
pub struct Convert {
    /// A JSON, ZWO, ERG, MRC or FIT workout
    file: PathBuf,
    /// The new file, whose ending names its format
    out: PathBuf,
    /// Threshold power, where one format has watts and the other shares of it
    #[arg(long, value_name = "WATTS", value_parser = clap::value_parser!(u16).range(25..=700))]
    ftp_w: Option<u16>,
    /// The speed at threshold pace, likewise
    #[arg(long, value_name = "KMH", value_parser = threshold_speed)]
    threshold_speed_kmh: Option<Kph>,
}

impl Convert {
    pub fn run(self) -> anyhow::Result<()> {
        let out = self.out.display();
        let ending = self.out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format: Format = ending.parse().with_context(|| format!("{out} must end in the name of a format"))?;
        let power = self.ftp_w.map(|watts| Watts(watts.into()));
        let thresholds = Thresholds { power, speed: self.threshold_speed_kmh };
        let written = workout::write(&read_workout(&self.file)?, format, thresholds)
            .with_context(|| format!("cannot write {out}"))?;
        warn(&written.warnings);
        let saved = std::fs::File::create_new(&self.out)
            .and_then(|mut file| std::io::Write::write_all(&mut file, &written.bytes));
        saved.with_context(|| format!("cannot write {out}"))
    }
}

pub fn check(path: &Path) -> anyhow::Result<()> {
    let workout = read_workout(path)?;
    print(serde_json::json!({"total_s": workout.total_seconds(), "steps": workout.steps().count()}))
}

pub fn read_workout(path: &Path) -> anyhow::Result<Workout> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let read = read_at_most(path, workout::MAX_BYTES as u64).map_err(anyhow::Error::from);
    let read = read.and_then(|bytes| Ok(workout::read(&bytes, &name)?));
    let read = read.with_context(|| format!("cannot use {}", path.display()))?;
    warn(&read.warnings);
    Ok(read.workout)
}

pub fn decode(characteristic: Uuid16, hex: &str, after: Option<&str>) -> anyhow::Result<()> {
    let before = after.map(bytes).transpose()?;
    print(spotter_gatt::describe(characteristic, &bytes(hex)?, before.as_deref())?)
}

/// As logs and tools print them: with or without `0x`, spaces, colons or dashes.
fn bytes(text: &str) -> anyhow::Result<Vec<u8>> {
    let digits = text.replace("0x", "").replace([' ', ':', '-'], "");
    hex::decode(digits).with_context(|| format!("{:?} is not a packet in hex", excerpt(text)))
}

fn threshold_speed(text: &str) -> Result<Kph, &'static str> {
    text.parse().ok().filter(|speed| (2.0..=30.0).contains(speed)).map(Kph).ok_or("must be a number from 2 to 30")
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| eprintln!("warning: {}", printable(warning)));
}
