//! The link's three calls, as a gRPC service.

use std::fmt::Display;
use std::future::ready;
use std::net::SocketAddr;
use std::sync::Arc;

use futures_util::stream::{BoxStream, StreamExt};
use jiff::Timestamp;
use spotter_link::wire::link_server::{Link, LinkServer};
use spotter_link::{Chunk, Digest, FromAgent, MAX_MESSAGE_BYTES, SILENCE_LIMIT, Secret, UploadState, Uploaded, wire};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, Streaming};

use super::{session, upload};
use crate::auth::{bearer, new_secret};
use crate::edge::Peer;
use crate::relay::{REFRESH_LIMIT, Shared};

pub const GRPC_PREFIX: &str = "/spotter.link.v1.Link/";

pub fn service(shared: Arc<Shared>, shutdown: CancellationToken) -> LinkServer<Service> {
    LinkServer::new(Service { shared, shutdown }).max_decoding_message_size(MAX_MESSAGE_BYTES)
}

#[derive(Clone)]
pub struct Service {
    pub(super) shared: Arc<Shared>,
    pub(super) shutdown: CancellationToken,
}

type Messages<T> = BoxStream<'static, Result<T, Status>>;

#[tonic::async_trait]
impl Link for Service {
    type SessionStream = Messages<wire::FromRelay>;

    async fn enroll(&self, request: Request<wire::EnrollRequest>) -> Result<Response<wire::EnrollResponse>, Status> {
        let (client, _) = sender(&request);
        let (code, credential) = (Secret::new(request.into_inner().secret), new_secret("spa_"));
        let redeemed = self.shared.store.redeem_code(code.digest(), credential.digest(), Timestamp::now()).await;
        let (agent, name) = redeemed.map_err(unavailable)?.map_err(|problem| {
            refuse(client, "bad_code", format!("{problem}; make a new one with `spotter-relay agent add`"))
        })?;
        tracing::info!(%agent, name, "agent enrolled");
        Ok(Response::new(wire::EnrollResponse { agent_id: agent.into(), name, credential: credential.expose().into() }))
    }

    async fn session(
        &self,
        request: Request<Streaming<wire::FromAgent>>,
    ) -> Result<Response<Self::SessionStream>, Status> {
        self.converse(request.map(StreamExt::boxed)).await.map(Response::new)
    }

    async fn upload(&self, request: Request<wire::UploadChunk>) -> Result<Response<wire::UploadState>, Status> {
        let (client, credential) = sender(&request);
        let directory = self.shared.fresh_directory(REFRESH_LIMIT).await.map_err(unavailable)?;
        let agent =
            credential.and_then(|credential| directory.agent_with(&credential)).ok_or_else(|| revoked(client))?;
        let chunk = Chunk::try_from(request.into_inner()).map_err(|bad| Status::invalid_argument(bad.to_string()))?;
        let recording = chunk.recording.clone();
        let state = upload::receive(&self.shared, &directory, agent, chunk).await.map_err(unavailable)?;
        match &state {
            UploadState::Finished(Uploaded::Stored) => {
                tracing::info!(agent = %agent.id, %recording, "recording stored")
            }
            UploadState::Finished(Uploaded::Refused(reason)) => {
                tracing::warn!(agent = %agent.id, %recording, reason, "recording refused");
            }
            _ => {}
        }
        Ok(Response::new(state.into()))
    }
}

impl Service {
    /// A session, over either transport.
    pub(super) async fn converse(
        &self,
        request: Request<Messages<wire::FromAgent>>,
    ) -> Result<Messages<wire::FromRelay>, Status> {
        let (client, credential) = sender(&request);
        let credential = credential.ok_or_else(|| revoked(client))?;
        // A stalled database must not keep an agent from a stop that waits for it, nor pass for a revocation.
        if self.shared.best_directory().await.agent_with(&credential).is_none() {
            let directory = self.shared.fresh_directory(REFRESH_LIMIT).await.map_err(unavailable)?;
            directory.agent_with(&credential).ok_or_else(|| revoked(client))?;
        }
        let read = |message: Result<wire::FromAgent, Status>| {
            FromAgent::try_from(message.ok()?).inspect_err(|error| tracing::debug!(%error, "skipped a message")).ok()
        };
        let mut incoming = request.into_inner().take_while(|message| ready(message.is_ok())).map(read).boxed();
        let Ok(Some(Some(FromAgent::Hello(hello)))) = tokio::time::timeout(SILENCE_LIMIT, incoming.next()).await else {
            return Err(Status::invalid_argument(
                "no hello that this relay can read; if the agent is newer, update the relay",
            ));
        };
        let outgoing = session::open(&self.shared, credential, hello, incoming, self.shutdown.clone());
        Ok(outgoing.map(|message| Ok(message.into())).boxed())
    }
}

fn sender<T>(request: &Request<T>) -> (Option<SocketAddr>, Option<Digest>) {
    (request.extensions().get::<Peer>().map(|peer| peer.remote), bearer(request.metadata().as_ref()))
}

fn revoked(client: Option<SocketAddr>) -> Status {
    refuse(client, "invalid_credential", "the credential is unknown or revoked".into())
}

fn refuse(client: Option<SocketAddr>, code: &str, message: String) -> Status {
    tracing::warn!(status = "unauthenticated", code, client = client.map(|address| address.to_string()), "refused");
    Status::unauthenticated(message)
}

fn unavailable(error: impl Display) -> Status {
    tracing::error!(%error, "cannot serve an agent");
    Status::unavailable("the relay cannot use its database just now")
}
