//! Set-up commands need an agent. If none is running, one runs inside the command for as long as it takes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{anyhow, bail};
use spotter_model::gym::{Answer, Inventory};
use tokio_util::sync::CancellationToken;

use super::{block_on, on_termination, stop};
use crate::local::{self, Request, Response};
use crate::run::{Agent, Equipment};
use crate::storage::DataDir;

/// The shell's exit code for Ctrl-C.
const INTERRUPTED: i32 = 130;
const POLL: Duration = Duration::from_millis(100);
const START_WITHIN_POLLS: usize = 200;

pub struct Visit {
    data: DataDir,
    runtime: tokio::runtime::Runtime,
    own_agent: Option<(CancellationToken, JoinHandle<anyhow::Result<()>>)>,
    driving: Arc<AtomicBool>,
}

impl Visit {
    pub fn begin(data: DataDir) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let mut visit = Self { data, runtime, own_agent: None, driving: Arc::default() };
        let interrupted = on_termination()?;
        if visit.ask(&Request::Status).is_ok() {
            let (data, driving) = (visit.data.clone(), visit.driving.clone());
            std::thread::spawn(move || {
                let stopped = block_on(async {
                    interrupted.cancelled().await;
                    if driving.load(Ordering::SeqCst) { stop(Ok(data)).await } else { Ok(()) }
                });
                stopped.unwrap_or_else(|error| eprintln!("{error:#}"));
                std::process::exit(INTERRUPTED);
            });
            return Ok(visit);
        }
        let agent = Agent::new(visit.data.clone(), &Equipment::Bluetooth)?.without_garmin();
        let shutdown = interrupted.child_token();
        let token = shutdown.clone();
        let thread = std::thread::spawn(move || {
            let result = agent.run(token);
            // Ctrl-C has stopped the machine by now, but the command may still be waiting at a prompt.
            if interrupted.is_cancelled() {
                std::process::exit(INTERRUPTED);
            }
            result
        });
        visit.own_agent = Some((shutdown, thread));
        for _ in 0..START_WITHIN_POLLS {
            if let Some((_, thread)) = visit.own_agent.take_if(|(_, thread)| thread.is_finished()) {
                thread.join().map_err(|_| anyhow!("the agent crashed"))??;
            }
            if visit.ask(&Request::Status).is_ok() {
                return Ok(visit);
            }
            std::thread::sleep(POLL);
        }
        bail!("the agent did not start")
    }

    pub fn data(&self) -> &DataDir {
        &self.data
    }

    pub fn has_own_agent(&self) -> bool {
        self.own_agent.is_some()
    }

    pub fn ask(&self, request: &Request) -> anyhow::Result<Response> {
        self.runtime.block_on(local::ask(&self.data, request))
    }

    /// Stops the machine after `work`, and also if the command is interrupted in the middle of it.
    pub fn with_machine<T>(&self, work: impl FnOnce() -> T) -> (T, anyhow::Result<Answer>) {
        self.driving.store(true, Ordering::SeqCst);
        let done = (work(), self.tell(&Request::Stop));
        self.driving.store(false, Ordering::SeqCst);
        done
    }

    /// A refusal is an error.
    pub fn tell(&self, request: &Request) -> anyhow::Result<Answer> {
        Ok(self.ask(request)?.reply?)
    }

    pub fn devices(&self, scan: bool) -> anyhow::Result<Inventory> {
        match self.tell(&Request::ListDevices { scan })? {
            Answer::Devices(inventory) => Ok(inventory),
            _ => bail!("the agent did not list its devices"),
        }
    }

    /// The first status for which `holds` does, or the last one after `limit`.
    pub fn wait(&self, limit: Duration, holds: impl Fn(&Response) -> bool) -> anyhow::Result<Response> {
        let began = std::time::Instant::now();
        loop {
            let response = self.ask(&Request::Status)?;
            if holds(&response) || began.elapsed() >= limit {
                return Ok(response);
            }
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some((shutdown, thread)) = self.own_agent.take() {
            shutdown.cancel();
            thread.join().ok();
        }
    }
}
