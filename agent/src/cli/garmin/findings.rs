//! What `doctor` and `garmin status` say of Garmin.

use std::os::unix::fs::PermissionsExt;

use spotter_garmin::Site;
use spotter_model::AthleteName;
use spotter_model::gym::{GarminUpload, LastWorkout};
use spotter_provider::Failure;

use super::Setup;
use crate::cli::doctor::Finding;
use crate::cli::show;
use crate::garmin::{SignIns, TokenFile};
use crate::passage::Account;
use crate::settings::{Mode, Policy};
use crate::storage::{DataDir, Outbox};

/// The newest are shown.
const MOST_RECORDINGS: usize = 20;

pub async fn examine(data: &DataDir) -> anyhow::Result<Vec<Finding>> {
    Ok(Setup::load(data)?.findings(data, None).await)
}

impl Setup {
    pub(super) async fn findings(&self, data: &DataDir, only: Option<AthleteName>) -> Vec<Finding> {
        let site = match &self.site {
            Ok(site) => site,
            Err(why) => return vec![Finding::Note(format!("Garmin: {why}"))],
        };
        let athletes: Vec<_> = match (&only, &self.household[..]) {
            (Some(_), _) | (None, []) => vec![only.as_ref()],
            (None, everyone) => everyone.iter().map(Some).collect(),
        };
        let mut findings = vec![];
        for account in athletes.into_iter().filter_map(|athlete| Account::of(athlete, &self.household)) {
            let file = self.sign_ins.as_ref().and_then(|sign_ins| sign_ins.find(&account));
            findings.push(self.sign_in(site, &account, file.as_ref()).await);
            findings.extend(file.as_ref().and_then(exposed));
        }
        findings.extend(self.sign_ins.as_ref().filter(|_| self.household.len() > 1).and_then(nobodys));
        let workouts = Outbox::open(data.recordings()).map(|outbox| outbox.workouts()).unwrap_or_default();
        let theirs =
            workouts.iter().rev().filter(|last| only.is_none() || last.athlete.is_none() || last.athlete == only);
        findings.extend(theirs.filter_map(recording).take(MOST_RECORDINGS));
        findings
    }

    async fn sign_in(&self, site: &Site, account: &Account, file: Option<&TokenFile>) -> Finding {
        let who = account.athlete.as_ref().map_or("Garmin".into(), |name| format!("Garmin, for {name}"));
        let login = format!("run `spotter-agent garmin login{}`, or `ticket` or `import`", account.flag());
        let Policy { mode, format, .. } = self.settings.garmin.policy(account.athlete.as_ref());
        let file = match file {
            _ if mode == Mode::Never => return Finding::Note(format!("{who}: upload is set to never")),
            None => return Finding::Note(format!("{who}: not signed in; to upload workouts, {login}")),
            Some(file) => file,
        };
        let checked = site.mobile(file.clone()).check().await;
        let region = file.read().ok().flatten().map(|tokens| tokens.region()).unwrap_or_default();
        let host =
            self.settings.garmin.base_url.as_ref().map_or(region.to_string(), |url| format!("{region} at {url}"));
        match checked {
            Ok(name) => Finding::Good(format!(
                "{who}: signed in to {host}{}; upload {mode}, as {format}; tokens in {}",
                name.map(|name| format!(" as {name}")).unwrap_or_default(),
                file.0.display()
            )),
            Err(Failure::SignedOut(why)) => Finding::Problem(format!("{who}: {why}; {login}")),
            Err(failure) => Finding::Problem(format!("{who}: {failure} ({host}); workouts are kept, and sent later")),
        }
    }
}

fn exposed(TokenFile(path): &TokenFile) -> Option<Finding> {
    let is_exposed = path.metadata().ok()?.permissions().mode() & 0o077 != 0;
    is_exposed.then(|| Finding::Problem(format!("others can read {0}; run `chmod 600 {0}`", path.display())))
}

fn nobodys(sign_ins: &SignIns) -> Option<Finding> {
    let TokenFile(path) = sign_ins.file_for(None);
    let command = format!("spotter-agent garmin import {} --athlete NAME", path.display());
    let text =
        format!("a Garmin sign-in bears no name, so it is not used while several share the agent; run `{command}`");
    path.exists().then_some(Finding::Note(text))
}

fn recording(last: &LastWorkout) -> Option<Finding> {
    use GarminUpload::*;
    let (id, upload) = last.recording.as_ref().zip(last.upload.as_ref())?;
    let text = format!("Garmin, recording {id} {:?}: {}", last.name, show::garmin(upload)?);
    match upload.garmin? {
        Pending | Unclaimed => Some(Finding::Note(text)),
        SignedOut | NeedsConsent | Blocked | Refused => Some(Finding::Problem(text)),
        Delivered | WatchRecorded | Off | NotSignedIn | Simulated => None,
    }
}
