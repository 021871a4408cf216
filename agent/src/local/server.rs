//! The agent's end of the control socket.

use std::convert::Infallible;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use spotter_model::gym::{Command, Refusal, Start};
use spotter_model::workout::{Thresholds, Workout};
use spotter_model::{AthleteName, RecordingId};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::{Request, Response, read_line, write_line};
use crate::control::{Ask, Handle};
use crate::relay::Relay;
use crate::settings::Settings;
use crate::storage::{DataDir, Which};

/// Past this many, a new client waits for a place; an idle one gives its up within a second.
const CLIENTS: usize = 128;
const LINE_LIMIT: Duration = Duration::from_secs(1);

pub struct Server {
    pub control: Handle,
    pub relay: watch::Receiver<Relay>,
    pub settings: Settings,
}

impl Server {
    /// The caller holds the folder's lock, so a socket that is already there was left by a crash.
    pub fn bind(data: &DataDir) -> anyhow::Result<UnixListener> {
        let bound = data.with_socket(|path| {
            fs::remove_file(path).ok();
            let listener = UnixListener::bind(path)?;
            fs::set_permissions(path, Permissions::from_mode(0o660)).map(|()| listener)
        });
        bound.with_context(|| format!("cannot make the control socket in {}", data.path().display()))
    }

    pub async fn run(self, listener: UnixListener) -> Infallible {
        let server = Arc::new(self);
        let mut clients = JoinSet::new();
        loop {
            tokio::select! {
                accepted = listener.accept(), if clients.len() < CLIENTS => match accepted {
                    Ok((stream, _)) => drop(clients.spawn(server.clone().serve(stream))),
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a local client");
                        tokio::time::sleep(Duration::from_millis(100)).await;
                    }
                },
                Some(_) = clients.join_next() => {}
            }
        }
    }

    async fn serve(self: Arc<Self>, mut stream: UnixStream) {
        let Ok(request) = timeout(LINE_LIMIT, read_line(&mut stream)).await else { return };
        let request =
            request.map_err(|error| Refusal::new("invalid_argument", format!("the request is unreadable: {error}")));
        let (reply, heartbeat) = match request.and_then(|request| self.ask_for(request)) {
            Ok(ask) => self.control.ask(ask).await,
            Err(refusal) => (Err(refusal), self.control.heartbeats.borrow().clone()),
        };
        let response = Response { reply, status: heartbeat.status, relay: self.relay.borrow().state.clone() };
        timeout(LINE_LIMIT, write_line(&mut stream, &response)).await.ok();
    }

    fn ask_for(&self, request: Request) -> Result<Ask, Refusal> {
        Ok(match request {
            Request::Start { workout, athlete } => self.start(*workout, athlete)?,
            Request::Go => Ask::Go,
            Request::Stop => Ask::Local(None, Command::Stop),
            Request::ConfirmRest => Ask::ConfirmRest,
            Request::Status => Ask::Status,
            Request::ListDevices { scan } => Ask::Local(None, Command::ListDevices { scan }),
            Request::Pair { role, address, athlete } => {
                let athlete = if athlete.is_some() { self.athlete(athlete)? } else { None };
                Ask::Local(athlete, Command::Pair { role, address })
            }
            Request::CheckUnit => Ask::CheckUnit,
            Request::SetUnits { target, reading } => Ask::SetUnits { target, reading },
            Request::Calibrate => Ask::Calibrate,
            Request::Claim { recording, athlete } => {
                self.athlete(Some(athlete.clone()))?;
                Ask::Claim { recording, athlete }
            }
            Request::SendToGarmin { recording, athlete } => self.send_to_garmin(recording, athlete)?,
        })
    }

    fn start(&self, workout: Workout, named: Option<AthleteName>) -> Result<Ask, Refusal> {
        let athlete = self.athlete(named)?;
        let relay = self.relay.borrow();
        let on_relay =
            relay.athletes.iter().find(|known| Some(&known.name) == athlete.as_ref()).map(|known| known.thresholds);
        let in_settings = athlete.as_ref().and_then(|name| self.settings.athletes.get(name)).copied();
        let sources = [on_relay, in_settings, Some(self.settings.thresholds)].into_iter().flatten();
        let thresholds = sources.fold(Thresholds::default(), |best, next| Thresholds {
            power: best.power.or(next.power),
            speed: best.speed.or(next.speed),
        });
        Ok(Ask::Local(athlete, Command::Start(Box::new(Start { workout_id: None, workout, thresholds }))))
    }

    fn athlete(&self, named: Option<AthleteName>) -> Result<Option<AthleteName>, Refusal> {
        choose_athlete(&self.settings.household(&self.relay.borrow().athletes), named)
    }

    fn send_to_garmin(&self, recording: Option<RecordingId>, named: Option<AthleteName>) -> Result<Ask, Refusal> {
        Ok(match recording {
            Some(id) => Ask::SendToGarmin(Which::Recording(id)),
            None => Ask::SendToGarmin(Which::LastOf(self.athlete(named)?)),
        })
    }
}

/// The one who was named, or the only one.
pub fn choose_athlete(known: &[AthleteName], named: Option<AthleteName>) -> Result<Option<AthleteName>, Refusal> {
    let list = known.iter().map(AthleteName::as_str).collect::<Vec<_>>().join(", ");
    match named {
        Some(name) if known.is_empty() || known.contains(&name) => Ok(Some(name)),
        Some(name) => Err(Refusal::new("unknown_athlete", format!("--athlete: {name} is not one of {list}"))),
        None if known.len() <= 1 => Ok(known.first().cloned()),
        None => Err(Refusal::new("athlete_needed", format!("several share this agent; give --athlete, one of {list}"))),
    }
}
