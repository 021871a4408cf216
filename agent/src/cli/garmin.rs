//! `spotter-agent garmin`: signs in and out. It changes a token file only under its lock, so the agent may be running.

mod findings;

use std::io::{BufRead, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::{Args, Subcommand};
use spotter_garmin::{Attempt, PendingMfa, Region, SignInError, Site, TokenStore, Tokens};
use spotter_model::{AthleteName, RecordingId};
use spotter_provider::{Failure, Secret};

pub use self::findings::examine;
use super::{doctor, tell};
use crate::garmin::{SignIns, TokenFile};
use crate::local::{Request, choose_athlete};
use crate::output::print;
use crate::passage::Account;
use crate::relay::Relay;
use crate::settings::Settings;
use crate::storage::{DataDir, read_at_most, sync_folder_of};

const CODE_TRIES: usize = 3;
const LONGEST_LINE: u64 = 16 * 1024;

#[derive(Debug, Args)]
pub struct Garmin {
    /// Whose account, when several share the agent
    #[arg(long, global = true, value_name = "NAME")]
    athlete: Option<AthleteName>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Sign in with an email, a password and perhaps a code, read from standard input. It makes one attempt
    Login(Where),
    /// Sign in with your own browser, and paste the ticket that it is given
    Ticket(Where),
    /// Take over the sign-in in python-garminconnect's garmin_tokens.json
    Import {
        /// The file, or its folder
        file: PathBuf,
        #[command(flatten)]
        at: Where,
    },
    /// Forget the sign-in. Workouts are no longer uploaded
    Logout,
    /// Try each sign-in, and list the recordings that have not arrived
    Status,
    /// Send a recording now, whatever the settings say and whatever came of it before
    Upload {
        /// By default, the athlete's last
        recording: Option<RecordingId>,
    },
}

#[derive(Debug, Args)]
struct Where {
    /// garmin.com, or garmin.cn for an account in China
    #[arg(long, default_value_t)]
    region: Region,
}

/// What every subcommand starts from.
struct Setup {
    settings: Settings,
    household: Vec<AthleteName>,
    sign_ins: Option<SignIns>,
    site: Result<Site, Failure>,
}

impl Garmin {
    pub async fn run(self, data: &DataDir) -> anyhow::Result<()> {
        let Self { athlete, command } = self;
        let setup = Setup::load(data)?;
        let target = || setup.target(athlete.clone());
        let (file, tokens) = match command {
            Command::Status => return doctor::report(&setup.findings(data, athlete).await),
            Command::Upload { recording } => return tell(data, Request::SendToGarmin { recording, athlete }).await,
            Command::Logout => return setup.sign_out(athlete).await,
            Command::Import { file, at } => return setup.import(&file, at.region, &target()?).await,
            Command::Login(at) => (writable(target()?).await?, by_password(&setup.site?, at.region).await?),
            Command::Ticket(at) => (writable(target()?).await?, by_ticket(&setup.site?, at.region).await?),
        };
        file.save(&file.lock().await?, &tokens).await?;
        announce(&file, tokens.region())
    }
}

impl Setup {
    fn load(data: &DataDir) -> anyhow::Result<Self> {
        let settings = Settings::load(&data.settings(), false)?;
        Ok(Self {
            household: settings.household(&Relay::last_known(data).athletes),
            sign_ins: SignIns::at(settings.garmin.token_path.as_deref()),
            site: settings.garmin.site(),
            settings,
        })
    }

    fn sign_ins(&self) -> anyhow::Result<&SignIns> {
        self.sign_ins.as_ref().context("there is no home folder; set GARMIN_TOKEN_PATH")
    }

    fn target(&self, named: Option<AthleteName>) -> anyhow::Result<TokenFile> {
        Ok(self.sign_ins()?.file_for(choose_athlete(&self.household, named)?.as_ref()))
    }

    /// Tries the tokens in a file of their own, so that dead ones do not replace a sign-in that works.
    async fn import(&self, source: &Path, region: Region, file: &TokenFile) -> anyhow::Result<()> {
        let site = self.site.clone()?;
        let source = if source.is_dir() { TokenFile::inside(source) } else { source.into() };
        let lock = file.lock().await?;
        let bytes = read_at_most(&source, Tokens::MAX_FILE_BYTES as u64).map_err(anyhow::Error::from);
        let tokens = bytes.and_then(|bytes| Ok(Tokens::import(&bytes, region)?));
        let tokens = tokens.with_context(|| format!("cannot import {}", source.display()))?;
        let trial = TokenFile(file.0.with_added_extension("trial"));
        trial.save(&lock, &tokens).await?;
        let checked = site.mobile(trial.clone()).check().await;
        if !matches!(checked, Err(Failure::SignedOut(_))) {
            std::fs::rename(&trial.0, &file.0).and_then(|()| sync_folder_of(&file.0))?;
        }
        trial.discard();
        match checked {
            Err(Failure::SignedOut(why)) => bail!("nothing was imported: {why}"),
            Err(failure) => eprintln!("The tokens are saved untried: {failure}."),
            Ok(_) => {}
        }
        let is_source = |file: &TokenFile| file.0.canonicalize().ok() == source.canonicalize().ok();
        let unnamed = self.sign_ins()?.file_for(None);
        match (is_source(file), is_source(&unnamed)) {
            (true, _) => {}
            (false, true) => remove(&unnamed).await?,
            (false, false) => eprintln!(
                "Stop using {}: the token changes when it is used, so only one program can keep it.",
                source.display()
            ),
        }
        announce(file, tokens.region())
    }

    async fn sign_out(&self, named: Option<AthleteName>) -> anyhow::Result<()> {
        let athlete = choose_athlete(&self.household, named)?;
        let is_alone = Account::of(athlete.as_ref(), &self.household).is_some_and(|account| account.is_alone);
        let mut files = vec![self.sign_ins()?.file_for(athlete.as_ref())];
        files.extend(self.sign_ins.iter().filter(|_| is_alone).map(|sign_ins| sign_ins.file_for(None)));
        files.dedup();
        files.retain(|file| file.0.exists());
        for file in &files {
            remove(file).await?;
            print(format_args!("Signed out: {} is deleted.", file.0.display()))?;
        }
        if files.is_empty() { print("There was no sign-in.") } else { Ok(()) }
    }
}

/// Finds out before a password attempt is spent.
async fn writable(file: TokenFile) -> anyhow::Result<TokenFile> {
    file.lock().await?;
    Ok(file)
}

async fn remove(file: &TokenFile) -> anyhow::Result<()> {
    let _lock = file.lock().await?;
    std::fs::remove_file(&file.0).with_context(|| format!("cannot delete {}", file.0.display()))
}

fn announce(file: &TokenFile, region: Region) -> anyhow::Result<()> {
    print(format_args!("Signed in to {region}, for workouts from now on. The tokens are in {}.", file.0.display()))
}

async fn by_password(site: &Site, region: Region) -> anyhow::Result<Tokens> {
    let email = ask("Garmin email", false)?;
    match site.sign_in_with_password(region, email.expose(), &ask("Password", true)?).await? {
        Attempt::SignedIn(tokens) => Ok(tokens),
        Attempt::NeedsCode(pending) => by_code(site, &pending).await,
    }
}

async fn by_code(site: &Site, pending: &PendingMfa) -> anyhow::Result<Tokens> {
    for _ in 0..CODE_TRIES {
        match site.sign_in_with_code(pending, &ask(&format!("Code, by {}", pending.method()), false)?).await {
            Err(wrong @ SignInError::WrongCode) => eprintln!("{wrong}."),
            signed_in => return Ok(signed_in?),
        }
    }
    bail!("{CODE_TRIES} codes were wrong; nobody is signed in")
}

async fn by_ticket(site: &Site, region: Region) -> anyhow::Result<Tokens> {
    eprintln!(
        "Open your browser's developer tools at the Network tab, and sign in at\n\n  {}\n\nThe answer to `login` or \
         `verifyCode` holds a serviceTicketId, which starts with ST-. Paste it within a minute.",
        site.ticket_page(region)
    );
    Ok(site.sign_in_with_ticket(region, &ask("Ticket", false)?).await?)
}

/// No credential is taken as an argument, which the shell's history and other users could read.
fn ask(what: &str, is_hidden: bool) -> anyhow::Result<Secret> {
    eprint!("{what}: ");
    let (stdin, mut line) = (std::io::stdin(), String::new());
    if is_hidden && stdin.is_terminal() {
        let terminal = [console::Term::stderr(), console::Term::stdout()].into_iter().find(console::Term::is_term);
        line = terminal.context("the password cannot be hidden while all output is redirected")?.read_secure_line()?;
    } else {
        stdin.lock().take(LONGEST_LINE).read_line(&mut line).context("cannot read the answer")?;
        eprint!("{}", if stdin.is_terminal() { "" } else { "\n" });
    }
    let answer = line.trim_end_matches(['\r', '\n']);
    ensure!(!answer.is_empty(), "nothing was entered; nobody is signed in");
    Ok(Secret::new(answer))
}
