//! The whole relay in one file, and its move to PostgreSQL.
//!
//! A backup is a zip of a SQLite database, whichever engine the relay uses, and of the data folder's lasting files.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use tempfile::NamedTempFile;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::Relay;
use crate::certificate::{Certificate, FILE as CERTIFICATE_FILE};
use crate::data_dir::DATABASE;
use crate::store::Store;
use crate::vault::KEY_FILE;

/// Of a file beside the database: a certificate, a key or an address.
const MOST_FILE_BYTES: u64 = 1 << 20;

impl Relay {
    /// Works while another process serves. The file appears whole or not at all. Gives the number of rows.
    pub async fn back_up(&self, path: &Path, with_key: bool) -> anyhow::Result<u64> {
        ensure!(!path.try_exists()?, "{} exists already; give a new name", path.display());
        ensure!(
            !self.athletes().await?.is_empty(),
            "this relay has no athlete, so nothing was saved; give the --data-dir and DATABASE_URL of the one that serves"
        );
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let cannot_write = || format!("cannot write in {}", folder.display());
        let scratch = tempfile::TempDir::with_prefix_in("spotter-backup-draft-", folder).with_context(cannot_write)?;
        let database = scratch.path().join(DATABASE);
        let copy = Store::open_file(&database).await.with_context(cannot_write)?;
        let rows = self.shared.store.copy_into(&copy).await.context("cannot copy the database")?.unwrap_or_default();
        copy.empty_log().await?;
        copy.close().await;

        let mut zip = ZipWriter::new(NamedTempFile::new_in(scratch.path())?);
        let options = SimpleFileOptions::default().unix_permissions(0o600).compression_level(Some(1));
        zip.start_file(DATABASE, options.large_file(true))?;
        std::io::copy(&mut File::open(&database)?, &mut zip).with_context(cannot_write)?;
        for (name, content) in self.lasting_files().await?.iter().filter(|(name, _)| with_key || *name != KEY_FILE) {
            zip.start_file(name, options)?;
            zip.write_all(content)?;
        }
        let file = zip.finish().with_context(cannot_write)?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path).with_context(cannot_write)?;
        File::open(folder)?.sync_all()?;
        Ok(rows)
    }

    async fn lasting_files(&self) -> anyhow::Result<BTreeMap<String, Vec<u8>>> {
        let (folder, mut files) = (&self.shared.data_dir, BTreeMap::new());
        for name in folder.names()?.into_iter().filter(|name| lasts(name)) {
            files.extend(folder.read(&name)?.map(|content| (name, content)));
        }
        files.extend(Certificate::shared_pem(&self.shared).await?.map(|pem| (CERTIFICATE_FILE.into(), pem)));
        Ok(files)
    }

    /// Into a relay that has no athlete and is not serving. Gives the number of rows.
    pub async fn restore(&self, path: &Path) -> anyhow::Result<u64> {
        let (shared, damaged) = (&self.shared, || format!("{} is no whole backup", path.display()));
        let _not_serving = shared.data_dir.lock_for_serving().context("stop the relay first")?;
        ensure!(
            self.athletes().await?.is_empty(),
            "this relay has athletes; restore into a new data folder or database"
        );
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let (mut zip, scratch) = (ZipArchive::new(file).with_context(damaged)?, shared.data_dir.scratch_folder()?);
        let database = scratch.path().join(DATABASE);
        let mut packed = zip.by_name(DATABASE).with_context(|| format!("{}: it has no {DATABASE}", damaged()))?;
        std::io::copy(&mut packed, &mut File::create(&database)?).context("cannot unpack the backup's database")?;
        drop(packed);
        let mut files = vec![];
        for at in 0..zip.len() {
            let mut entry = zip.by_index(at).with_context(damaged)?;
            let Some(name) = entry.enclosed_name().and_then(|it| it.to_str().map(String::from)) else { continue };
            if lasts(&name) {
                let mut content = vec![];
                entry.by_ref().take(MOST_FILE_BYTES).read_to_end(&mut content).with_context(damaged)?;
                files.push((name, content));
            }
        }
        if let Some((_, key)) = files.iter().find(|(name, _)| name == KEY_FILE) {
            shared.vault.expect_key(key).context("nothing was restored: the backup has a key of its own")?;
        }
        let backup = Store::open_file(&database).await.context("cannot open the backup's database")?;
        // Before the rows, so that a restore that breaks off can be made again.
        files.iter().try_for_each(|(name, content)| shared.data_dir.replace(name, content))?;
        let rows = self.fill_from(backup).await?;
        if shared.settings.nats.is_some() {
            Certificate::own(shared).await?;
        }
        Ok(rows)
    }

    /// From the data folder's SQLite file, which stays as it is, to the relay's PostgreSQL. Gives the number of rows.
    pub async fn copy_to_postgres(&self) -> anyhow::Result<u64> {
        let (shared, file) = (&self.shared, self.shared.data_dir.database());
        ensure!(shared.store.is_postgres(), "set DATABASE_URL to the PostgreSQL database that is to take the copy");
        ensure!(file.try_exists()?, "there is no {}; give the old relay's --data-dir", file.display());
        let _not_serving = shared
            .data_dir
            .lock_for_serving()
            .context("stop the relay first, or what it stores next is left behind")?;
        if let Some(key) = shared.data_dir.read(KEY_FILE)? {
            shared.vault.expect_key(&key).with_context(|| format!("nothing was copied: use the key in {KEY_FILE}"))?;
        }
        let rows = self.fill_from(Store::open_file(&file).await?).await?;
        shared.data_dir.note_moved()?;
        // Agents have pinned it, and whichever relay starts first would otherwise make another.
        Certificate::share(shared).await?;
        Ok(rows)
    }

    async fn fill_from(&self, source: Store) -> anyhow::Result<u64> {
        let copied = source.copy_into(&self.shared.store).await;
        source.close().await;
        copied.context("nothing was copied")?.context("nothing was copied: the database has athletes already")
    }
}

/// Whether a file of the data folder belongs in a backup.
fn lasts(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    is_plain && name.starts_with("relay") && [".pem", ".key", ".url"].iter().any(|ending| name.ends_with(ending))
}
