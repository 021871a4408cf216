//! One TCP connection: TLS or cleartext by its first byte, then HTTP/1.1 or HTTP/2.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use http::header::STRICT_TRANSPORT_SECURITY;
use http::{HeaderValue, StatusCode};
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_util::either::Either;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::activity::{Activity, WatchedBody, WatchedStream};
use super::census::Seat;
use super::tls::{Accepted, Tls};
use crate::edge::Peer;

/// The record type that opens every TLS connection (RFC 8446, section 5.1). No HTTP method starts with it.
const TLS_HANDSHAKE: u8 = 22;
const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
/// For a request's headers. It is also how long an HTTP/1.1 connection may lie idle.
const HEADER_LIMIT: Duration = Duration::from_secs(30);
/// Between HTTP/2 pings, and for the answer to one.
const PING_PERIOD: Duration = Duration::from_secs(20);
const MAX_HEADER_BYTES: u32 = 32 * 1024;
/// On one HTTP/2 connection. The client holds further requests back.
const MOST_STREAMS: u32 = 100;
/// Half a year, and for this name alone.
const HSTS: HeaderValue = HeaderValue::from_static("max-age=15552000");

pub async fn serve(tcp: TcpStream, remote: SocketAddr, seat: Seat, tls: Tls, app: Router, shutdown: CancellationToken) {
    let activity = seat.activity.clone();
    let open = async {
        tcp.set_nodelay(true)?;
        let mut first = [0];
        tcp.peek(&mut first).await?;
        let peer = Peer { remote, local: tcp.local_addr()?, tls: first == [TLS_HANDSHAKE] };
        let tcp = WatchedStream::new(tcp, seat);
        std::io::Result::Ok(match peer.tls {
            true => {
                tls.accept(tcp).await?.map(|Accepted { stream, is_public }| (peer, Either::Left(stream), is_public))
            }
            false => Some((peer, Either::Right(tcp), false)),
        })
    };
    match shutdown.run_until_cancelled(timeout(HANDSHAKE_LIMIT, open)).await {
        Some(Ok(Ok(Some((peer, stream, hsts))))) => serve_http(stream, peer, hsts, activity, app, shutdown).await,
        Some(Ok(Err(error))) => tracing::debug!(%remote, %error, "no handshake"),
        Some(Ok(Ok(None)) | Err(_)) | None => {}
    }
}

async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    peer: Peer,
    hsts: bool,
    activity: Arc<Activity>,
    app: Router,
    shutdown: CancellationToken,
) {
    let app = TowerToHyperService::new(app);
    // A WebSocket that takes a token from this is waited for at shutdown.
    let upgraded = TaskTracker::new();
    let service = service_fn(|mut request: http::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(peer);
        request.extensions_mut().insert(upgraded.clone());
        let (work, activity, answer) = (activity.work(), activity.clone(), app.call(request));
        async move {
            let Ok(mut response) = answer.await;
            if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                activity.upgrade();
            }
            response.headers_mut().extend(hsts.then_some((STRICT_TRANSPORT_SECURITY, HSTS)));
            drop(work);
            Ok::<_, Infallible>(response.map(|body| WatchedBody::new(body, activity)))
        }
    });
    let mut http = Builder::new(TokioExecutor::new());
    http.http1().timer(TokioTimer::new()).header_read_timeout(HEADER_LIMIT).max_buf_size(2 * MAX_HEADER_BYTES as usize);
    http.http2()
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_PERIOD)
        .keep_alive_timeout(PING_PERIOD)
        .max_header_list_size(MAX_HEADER_BYTES)
        .max_concurrent_streams(MOST_STREAMS);
    let mut connection = std::pin::pin!(http.serve_connection_with_upgrades(TokioIo::new(stream), service));
    let ended = tokio::select! {
        ended = connection.as_mut() => ended,
        // hyper's own limit covers neither HTTP/2, nor the bytes by which it tells the two apart, nor an unread answer.
        _ = shutdown.run_until_cancelled(activity.quiet()) => {
            // A request that crosses the goodbye is still answered.
            connection.as_mut().graceful_shutdown();
            tokio::select! {
                ended = connection => ended,
                () = activity.quiet() => return,
            }
        }
    };
    if let Err(error) = ended {
        tracing::debug!(remote = %peer.remote, %error, "connection failed");
    }
    upgraded.close();
    upgraded.wait().await;
}

#[cfg(test)]
mod tests;
