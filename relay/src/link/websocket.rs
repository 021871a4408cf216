//! The link over WebSocket, for a way that carries no gRPC. It only frames: each call is answered by the gRPC service.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use futures_util::stream::{self, SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use http::StatusCode;
use http::request::Parts;
use spotter_link::wire::link_server::Link;
use spotter_link::{Call, MAX_MESSAGE_BYTES, SILENCE_LIMIT, close_of_status};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::metadata::MetadataMap;
use tonic::{Request, Status};

use super::grpc::Service;
use crate::edge::Rejection;
use crate::relay::Shared;

/// The agent gives a chunk no longer.
const CHUNK_LIMIT: Duration = Duration::from_secs(30);
/// For the agent to answer a close frame.
const CLOSE_LIMIT: Duration = Duration::from_secs(1);
/// Held by every connection, and enough for a heartbeat.
const READ_BUFFER_BYTES: usize = 8 * 1024;

pub fn routes(shared: &Arc<Shared>, shutdown: &CancellationToken) -> Router {
    Call::ALL.into_iter().fold(Router::new(), |router, call| {
        let service = Service { shared: shared.clone(), shutdown: shutdown.clone() };
        let answer = move |head: Parts, upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>| async move {
            upgrade.map_or_else(|_| not_upgraded(), |upgrade| accept(service, call, head, upgrade))
        };
        router.route(call.path(), get(answer))
    })
}

fn not_upgraded() -> Response {
    let message = "this is the agents' WebSocket; a proxy must pass on the headers Upgrade and Connection";
    Rejection::new(StatusCode::BAD_REQUEST, "websocket_required", message).into_response()
}

fn accept(service: Service, call: Call, head: Parts, upgrade: WebSocketUpgrade) -> Response {
    let counted = head.extensions.get().map(TaskTracker::token);
    let upgrade = upgrade
        .max_message_size(MAX_MESSAGE_BYTES)
        .max_frame_size(MAX_MESSAGE_BYTES)
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_write_buffer_size(2 * MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(move |socket| async move {
        let (sink, frames) = socket.split();
        let mut caller = Caller { head, writer: Writer(sink), reader: Reader(frames) };
        let ended = match call {
            Call::Enroll => caller.enroll(&service).await,
            Call::Session => caller.session(&service).await,
            Call::Upload => service.shutdown.run_until_cancelled(caller.upload(&service)).await.unwrap_or(Ok(())),
        };
        let _ = timeout(CLOSE_LIMIT, caller.close(ended)).await;
        drop(counted);
    })
}

struct Caller {
    head: Parts,
    writer: Writer,
    reader: Reader,
}

impl Caller {
    async fn enroll(&mut self, service: &Service) -> Result<(), Status> {
        let Some(code) = timeout(SILENCE_LIMIT, self.reader.next()).await.map_err(late)?? else { return Ok(()) };
        self.writer.send(service.enroll(request(&self.head, code)).await?.into_inner()).await
    }

    async fn session(&mut self, service: &Service) -> Result<(), Status> {
        // When it is full, the socket is not read.
        let (heard, mut incoming) = mpsc::channel(1);
        let incoming = request(&self.head, stream::poll_fn(move |context| incoming.poll_recv(context)).boxed());
        let read = async {
            while let Some(message) = self.reader.next().await? {
                // The session may have ended, and still have a goodbye to say.
                let _ = heard.send(Ok(message)).await;
            }
            Ok(())
        };
        let write = async {
            let mut outgoing = service.converse(incoming).await?;
            while let Some(message) = outgoing.next().await {
                self.writer.send(message?).await?;
            }
            Ok(())
        };
        tokio::select! {
            ended = read => ended,
            ended = write => ended,
        }
    }

    /// The credential is checked anew for each chunk.
    async fn upload(&mut self, service: &Service) -> Result<(), Status> {
        let mut limit = SILENCE_LIMIT;
        while let Some(chunk) = timeout(limit, self.reader.next()).await.map_err(late)?? {
            self.writer.send(service.upload(request(&self.head, chunk)).await?.into_inner()).await?;
            limit = CHUNK_LIMIT;
        }
        Ok(())
    }

    async fn close(mut self, ended: Result<(), Status>) {
        let (code, reason) = ended.as_ref().err().map_or((close_code::NORMAL, ""), close_of_status);
        let _ = self.writer.0.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
        // To hang up on unread bytes resets the connection, and the agent may then never see the last frames.
        while let Some(Ok(_)) = self.reader.0.next().await {}
    }
}

struct Writer(SplitSink<WebSocket, Message>);

impl Writer {
    async fn send(&mut self, message: impl prost::Message) -> Result<(), Status> {
        let sent = timeout(SILENCE_LIMIT, self.0.send(Message::binary(message.encode_to_vec()))).await;
        sent.map_err(late)?.map_err(|error| Status::unknown(error.to_string()))
    }
}

struct Reader(SplitStream<WebSocket>);

impl Reader {
    /// `None` once the agent has closed.
    async fn next<T: prost::Message + Default>(&mut self) -> Result<Option<T>, Status> {
        loop {
            match self.0.next().await.transpose().map_err(unreadable)? {
                Some(Message::Binary(bytes)) => return T::decode(bytes).map(Some).map_err(unreadable),
                Some(Message::Text(_)) => return Err(unreadable("the link takes binary frames only")),
                Some(Message::Close(_)) | None => return Ok(None),
                Some(Message::Ping(_) | Message::Pong(_)) => {}
            }
        }
    }
}

fn request<T>(head: &Parts, message: T) -> Request<T> {
    Request::from_parts(MetadataMap::from_headers(head.headers.clone()), head.extensions.clone(), message)
}

fn unreadable(problem: impl ToString) -> Status {
    Status::invalid_argument(problem.to_string())
}

fn late(_: tokio::time::error::Elapsed) -> Status {
    Status::deadline_exceeded("the agent was too slow")
}
