//! Each athlete's tokens, in a file that the agent and the commands take turns to change.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use spotter_garmin::{BadTokenFile, Region, TokenStore, Tokens};
use spotter_model::AthleteName;
use spotter_provider::Failure;
use spotter_service::folder;

use crate::passage::Account;
use crate::storage::{read_at_most, save_json};

const USUAL_FOLDER: &str = ".garmin-tokens";
const FILE: &str = "garmin_tokens.json";
const GARTH_FILES: [&str; 2] = ["oauth1_token.json", "oauth2_token.json"];
const LOCK_POLL: Duration = Duration::from_millis(50);
/// Two minutes, which is longer than any request.
const LOCK_POLLS: u32 = 2400;

/// What `GARMIN_TOKEN_PATH` names.
#[derive(Clone, Debug)]
pub struct SignIns {
    unnamed: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TokenFile(pub PathBuf);

impl SignIns {
    /// `None` with no path and no home folder.
    pub fn at(path: Option<&Path>) -> Option<Self> {
        let path = path.map_or_else(|| Path::new("~").join(USUAL_FOLDER), Into::into);
        // A service's environment file does not expand the tilde.
        let path = match path.strip_prefix("~") {
            Ok(rest) => std::env::home_dir()?.join(rest),
            Err(_) => std::path::absolute(path).ok()?,
        };
        let is_file = path.is_file() || path.extension().is_some_and(|extension| extension == "json");
        Some(Self { unnamed: if is_file { path } else { path.join(FILE) } })
    }

    /// Where a new sign-in goes. It bears the name where one is known, so that it outlasts sharing the agent.
    pub fn file_for(&self, athlete: Option<&AthleteName>) -> TokenFile {
        TokenFile(match athlete {
            Some(name) => self.unnamed.with_file_name("athletes").join(name.as_str()).join(FILE),
            None => self.unnamed.clone(),
        })
    }

    /// The sign-in to use, which may be damaged. `None` if there is none.
    pub fn find(&self, account: &Account) -> Option<TokenFile> {
        let own = self.file_for(account.athlete.as_ref());
        [own].into_iter().chain(account.is_alone.then(|| self.file_for(None))).find(|file| file.read() != Ok(None))
    }
}

impl TokenFile {
    pub fn read(&self) -> Result<Option<Tokens>, Failure> {
        let unusable = |why: &dyn std::fmt::Display| Failure::SignedOut(format!("{}: {why}", self.0.display()));
        match read_at_most(&self.0, Tokens::MAX_FILE_BYTES as u64) {
            Ok(bytes) => Tokens::import(&bytes, Region::Global).map(Some).map_err(|why| unusable(&why)),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(unusable(&error)),
            Err(_) if GARTH_FILES.iter().any(|name| self.0.with_file_name(name).exists()) => {
                Err(Failure::SignedOut(BadTokenFile::Garth.to_string()))
            }
            Err(_) => Ok(None),
        }
    }

    /// The file that stands for the sign-in in `folder`, whichever tool wrote it.
    pub fn inside(folder: &Path) -> PathBuf {
        let mut files = [FILE].into_iter().chain(GARTH_FILES).map(|name| folder.join(name));
        files.find(|file| file.exists()).unwrap_or_else(|| folder.join(FILE))
    }

    /// With its lock, which only a file that nobody else uses can do without.
    pub fn discard(&self) {
        for path in [self.0.clone(), self.lock_path()] {
            fs::remove_file(path).ok();
        }
    }

    fn lock_path(&self) -> PathBuf {
        self.0.with_added_extension("lock")
    }

    fn unsaved(&self, error: impl std::fmt::Display) -> Failure {
        Failure::Unsaved(format!("{}: {error}", self.0.display()))
    }
}

/// It blocks for the disk, which only Garmin's own thread and the commands wait for.
impl TokenStore for TokenFile {
    type Lock = File;

    /// A folder that cannot be written fails here, before any token has been spent.
    async fn lock(&self) -> Result<File, Failure> {
        let open = || {
            self.0.parent().map_or(Ok(()), folder::create)?;
            folder::open_to_append(&self.lock_path())
        };
        let file = open().map_err(|error| self.unsaved(error))?;
        for _ in 0..LOCK_POLLS {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_POLL).await,
                Err(TryLockError::Error(error)) => return Err(self.unsaved(error)),
            }
        }
        Err(self.unsaved("another process holds its lock"))
    }

    async fn load(&self) -> Result<Option<Tokens>, Failure> {
        self.read()
    }

    async fn save(&self, _: &File, tokens: &Tokens) -> Result<(), Failure> {
        save_json(&self.0, tokens).map_err(|error| self.unsaved(error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_with_no_name_serves_only_someone_who_has_the_agent_to_themselves() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(FILE), "{}").unwrap();
        let sign_ins = SignIns::at(Some(folder.path())).unwrap();
        let is_signed_in = |athlete: &str, household: &[&str]| {
            let household: Vec<_> = household.iter().map(|name| name.parse().unwrap()).collect();
            Account::of(athlete.parse().ok().as_ref(), &household).map(|account| sign_ins.find(&account).is_some())
        };
        assert_eq!([is_signed_in("", &[]), is_signed_in("", &["ann"]), is_signed_in("ann", &["ann"])], [Some(true); 3]);
        let others = [is_signed_in("bo", &[]), is_signed_in("bo", &["ann"]), is_signed_in("ann", &["ann", "bo"])];
        assert_eq!(others, [Some(false); 3]);
        assert_eq!(is_signed_in("", &["ann", "bo"]), None);
    }

    #[tokio::test(start_paused = true)]
    async fn the_lock_has_one_holder_and_the_wait_for_it_ends() {
        let folder = tempfile::tempdir().unwrap();
        let file = TokenFile(folder.path().join("new").join(FILE));
        let held = file.lock().await.unwrap();
        assert!(matches!(file.lock().await, Err(Failure::Unsaved(_))));
        drop(held);
        file.lock().await.unwrap();
    }
}
