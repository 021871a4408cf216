//! Local control over a Unix socket: one JSON line each way.
//!
//! Whoever can open the socket counts as being beside the machine, so only the folder's owner and group can.

mod server;

use std::io;
use std::time::Duration;

use anyhow::Context;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use spotter_engine::SpeedUnit;
use spotter_model::gym::{Reply, Role, Status};
use spotter_model::workout::Workout;
use spotter_model::{Address, AthleteName, RecordingId};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

pub(crate) use self::server::{Server, choose_athlete};
use crate::relay::LinkState;
use crate::storage::DataDir;

const LONGEST_LINE: u64 = 256 * 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Start { workout: Box<Workout>, athlete: Option<AthleteName> },
    Go,
    Stop,
    ConfirmRest,
    Status,
    ListDevices { scan: bool },
    Pair { role: Role, address: Option<Address>, athlete: Option<AthleteName> },
    CheckUnit,
    SetUnits { target: SpeedUnit, reading: SpeedUnit },
    Calibrate,
    Claim { recording: Option<RecordingId>, athlete: AthleteName },
    SendToGarmin { recording: Option<RecordingId>, athlete: Option<AthleteName> },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Response {
    pub reply: Reply,
    /// After the request.
    pub status: Status,
    pub relay: LinkState,
}

/// Asks the agent that runs on `data`.
pub async fn ask(data: &DataDir, request: &Request) -> anyhow::Result<Response> {
    let folder = data.path().display();
    let stream = data.with_socket(|path| std::os::unix::net::UnixStream::connect(path)).map_err(|error| match error
        .kind()
    {
        io::ErrorKind::PermissionDenied => anyhow::anyhow!("this user may not reach the agent in {folder}"),
        _ => anyhow::anyhow!("no agent is running on {folder}; start one with `spotter-agent run`, or give --data-dir"),
    })?;
    stream.set_nonblocking(true)?;
    let mut stream = UnixStream::from_std(stream)?;
    let limit = Duration::from_secs(if matches!(request, Request::Stop) { 3 } else { 60 });
    let exchange = async {
        write_line(&mut stream, request).await?;
        read_line(&mut stream).await
    };
    tokio::time::timeout(limit, exchange).await.context("the agent did not answer")?.context("the agent broke off")
}

async fn write_line(stream: &mut UnixStream, message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    stream.write_all(&line).await
}

async fn read_line<T: DeserializeOwned>(stream: &mut UnixStream) -> io::Result<T> {
    let mut line = vec![];
    BufReader::new(stream.take(LONGEST_LINE)).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}
