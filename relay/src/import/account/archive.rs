//! Opens an account export, and believes nothing in it that it has not checked.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use anyhow::{Context, ensure};
use serde::Deserialize;
use spotter_files::history::limits::{MAX_FILE_BYTES, MAX_RATIO, MAX_UNPACKED_BYTES, RATIO_FREE_BYTES};
use spotter_files::history::open_zip;
use spotter_link::Digest;
use spotter_model::WorkoutId;
use spotter_model::text::excerpt;
use spotter_model::workout::Workout;
use spotter_science::Detail;
use zip::ZipArchive;

use crate::export::manifest::{DETAILS, FILES, LIBRARY, LOGBOOK, Line, MANIFEST, Manifest, VERSION};
use crate::import::Input;
use crate::lock::lock;
use crate::logbook::{MAX_ACTIVITIES, Records};
use crate::relay::ACTIVITY_DETAIL;
use crate::store::{MAX_WORKOUTS, Row};

const MAX_MANIFEST_BYTES: u64 = 64 << 20;
/// Of one `.jsonl` entry, and of all of the logbook's, which is held in memory.
const MAX_PAGE_BYTES: u64 = 32 << 20;
const MAX_LOGBOOK_BYTES: u64 = 512 << 20;
const MAX_KEY_BYTES: usize = 1024;

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

pub struct Export {
    pub records: Records,
    pub workouts: BTreeMap<WorkoutId, Workout>,
    /// Shelves of a newer relay.
    pub unknown_kinds: BTreeSet<String>,
    pub archive: Archive,
}

/// Cheap to clone. Reading blocks.
#[derive(Clone)]
pub struct Archive {
    zip: Arc<Mutex<ZipArchive<Box<dyn Seekable>>>>,
    pub manifest: Arc<Manifest>,
}

impl Export {
    /// `None` if the input is something else. It is read through once, so that nothing is stored from a bad one.
    pub fn open(input: &Input) -> Option<anyhow::Result<Self>> {
        let mut reader: Box<dyn Seekable> = match input {
            Input::Path(path) if path.is_file() => Box::new(BufReader::new(File::open(path).ok()?)),
            Input::Path(_) => return None,
            Input::Upload { file, .. } => Box::new(BufReader::new(file.try_clone().ok()?)),
            Input::Inline { bytes, .. } => Box::new(Cursor::new(bytes.clone())),
        };
        let packed = reader.seek(SeekFrom::End(0)).ok()?;
        let zip = open_zip(reader).filter(|zip| zip.index_for_name(MANIFEST).is_some())?;
        Some(Archive::new(zip, packed).and_then(Self::read))
    }

    fn read(archive: Archive) -> anyhow::Result<Self> {
        let (records, workouts, unknown_kinds) = Default::default();
        let mut export = Self { records, workouts, unknown_kinds, archive: archive.clone() };
        for (name, entry) in &archive.manifest.entries {
            let checked = match name.strip_prefix(FILES) {
                Some(file) if !file.starts_with(&entry.sha256.to_string()) => Err(anyhow::anyhow!("it is misnamed")),
                None if is_lines(name) => archive.rows(name)?.iter().try_for_each(|row| export.add(name, row)),
                _ => archive.read(name).map(drop),
            };
            checked.with_context(|| excerpt(name))?;
        }
        ensure!(export.records.activities.len() <= MAX_ACTIVITIES, "it has over {MAX_ACTIVITIES} activities");
        Ok(export)
    }

    fn add(&mut self, entry: &str, row: &Row) -> anyhow::Result<()> {
        let (Row { kind, key, .. }, document) = (row, row.document.as_deref().unwrap_or_default());
        let is_plain = |text: &str| text.len() <= MAX_KEY_BYTES && !text.contains('\0');
        ensure!(is_plain(kind) && is_plain(key), "a kind or key is too long, or holds a NUL");
        if entry.starts_with(LIBRARY) {
            self.workouts.insert(key.parse()?, Workout::from_json(document)?);
            ensure!(self.workouts.len() <= MAX_WORKOUTS as usize, "it has over {MAX_WORKOUTS} workouts");
        } else if entry.starts_with(DETAILS) {
            if kind == ACTIVITY_DETAIL {
                serde_json::from_str::<Detail>(document)?;
            }
        } else if Records::KINDS.contains(&kind.as_str()) {
            self.records.load(row).map_err(|error| match error {
                crate::store::StoreError::Corrupt(why) => anyhow::anyhow!("{:?}: {why}", excerpt(key)),
                other => other.into(),
            })?;
        } else if self.unknown_kinds.len() < Records::KINDS.len() {
            self.unknown_kinds.insert(excerpt(kind));
        }
        Ok(())
    }
}

impl Archive {
    fn new(mut zip: ZipArchive<Box<dyn Seekable>>, packed: u64) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let text = unpack(&mut zip, MANIFEST, MAX_MANIFEST_BYTES).context(MANIFEST)?;
        let Versioned { version } = serde_json::from_slice(&text).context(MANIFEST)?;
        ensure!(version == VERSION, "it is of version {version}, and this relay reads version {VERSION}");
        let manifest: Manifest = serde_json::from_slice(&text).context(MANIFEST)?;
        let bytes_under = |folder: &str| {
            let entries = manifest.entries.iter().filter(|(name, _)| name.starts_with(folder));
            entries.fold(0, |sum: u64, (_, entry)| sum.saturating_add(entry.bytes))
        };
        let most = packed.saturating_mul(MAX_RATIO).saturating_add(RATIO_FREE_BYTES).min(MAX_UNPACKED_BYTES);
        ensure!(bytes_under("") <= most, "it unpacks to over {most} bytes, too much for its size");
        let held = bytes_under(LOGBOOK) + bytes_under(LIBRARY);
        ensure!(held <= MAX_LOGBOOK_BYTES, "its records have over {} MiB", MAX_LOGBOOK_BYTES >> 20);
        Ok(Self { zip: Arc::new(Mutex::new(zip)), manifest: Arc::new(manifest) })
    }

    pub fn has(&self, name: &str) -> bool {
        self.manifest.entries.contains_key(name)
    }

    pub fn read(&self, name: &str) -> anyhow::Result<Vec<u8>> {
        let entry = self.manifest.entries.get(name).context("it is not in the manifest")?;
        let most = if is_lines(name) { MAX_PAGE_BYTES } else { MAX_FILE_BYTES };
        let content = unpack(&mut lock(&self.zip), name, entry.bytes.min(most))?;
        ensure!(Digest::of(&content) == entry.sha256, "its digest is not the manifest's, so it is damaged or edited");
        Ok(content)
    }

    pub fn rows(&self, name: &str) -> anyhow::Result<Vec<Row>> {
        let read = || -> anyhow::Result<_> {
            let content = self.read(name)?;
            let lines = serde_json::Deserializer::from_slice(&content).into_iter();
            let row = |Line { kind, key, document }| Row { kind, key, document: Some(document.to_string()) };
            Ok(lines.map(|line| line.map(row)).collect::<Result<_, _>>()?)
        };
        read().with_context(|| excerpt(name))
    }
}

fn is_lines(name: &str) -> bool {
    [LOGBOOK, DETAILS, LIBRARY].iter().any(|folder| name.starts_with(folder))
}

fn unpack(zip: &mut ZipArchive<Box<dyn Seekable>>, name: &str, most: u64) -> anyhow::Result<Vec<u8>> {
    let mut content = vec![];
    zip.by_name(name)?.take(most + 1).read_to_end(&mut content)?;
    ensure!(content.len() as u64 <= most, "it has more than the {most} bytes that it may have");
    Ok(content)
}
