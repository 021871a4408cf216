//! The MCP endpoint: who is asking, and whether they may just now. The protocol itself is in [`protocol`].

mod protocol;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::Body;
use axum::extract::{Query, Request, State};
use axum::response::{IntoResponse, Response};
use http::header::{ACCEPT, ALLOW, CONTENT_LENGTH, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use jiff::SignedDuration;
use serde_json::{Value, json};
use spotter_link::Digest;
use spotter_model::AthleteId;
use spotter_service::traces;

use self::protocol::{Admitted, Protocol};
use crate::apps::STOP_GRACE;
use crate::auth::{Meter, bearer};
use crate::directory::{Caller, Directory};
use crate::edge::{Client, Rejection, own_origin};
use crate::oauth::Site;
use crate::relay::{REFRESH_LIMIT, Shared};
use crate::tools::{self, Arrival, Call, Tool};

const MAX_BODY_BYTES: usize = 1024 * 1024;
const BODY_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Endpoint {
    shared: Arc<Shared>,
    protocol: Protocol,
}

/// How much stands between a request and its answer.
enum Lane {
    /// Nothing: the token is checked against memory, and no limit applies.
    Stop,
    /// A report that may stop a machine. It is let in as a stop is, and vetted before anything is written.
    Alarm,
    /// What a client must do before it can stop: no limit, and memory will do if the database is silent.
    Handshake,
    Metered(Meter),
}

pub async fn answer(State(endpoint): State<Endpoint>, request: Request) -> Response {
    let arrived = Instant::now();
    let (head, body) = request.into_parts();
    let site = Site::of(&endpoint.shared, &head);
    let Some(token) = bearer(&head.headers) else { return site.challenge(Rejection::missing_token()).into_response() };
    let (caller, directory) = match endpoint.recognise(&token, &site).await {
        Ok(known) => known,
        Err(rejection) => return site.challenge(rejection).into_response(),
    };
    let client = Client(caller.to_string());
    let arrival = Arrival::capture(&endpoint.shared, &directory, &caller, arrived);
    let answered = endpoint.admit((head, body), (token, &caller.athlete.id), &site, arrival).await;
    let mut response = answered.map_err(|rejection| site.challenge(rejection)).into_response();
    response.extensions_mut().insert(client);
    response
}

impl Endpoint {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, protocol: Protocol::new() }
    }

    /// From memory. The database is asked only about a token that may have just been made.
    async fn recognise(&self, token: &Digest, site: &Site) -> Result<(Caller, Arc<Directory>), Rejection> {
        let (caller, directory) = match self.identify(self.shared.directory(), token, STOP_GRACE) {
            Ok(known) => known,
            Err(_) => self.identify(self.shared.fresh_directory(REFRESH_LIMIT).await?, token, STOP_GRACE)?,
        };
        match directory.resource_of(token) {
            Some(resource) if resource != site.resource() => Err(Rejection::invalid_token()),
            _ => Ok((caller, directory)),
        }
    }

    fn identify(
        &self,
        directory: Arc<Directory>,
        token: &Digest,
        grace: SignedDuration,
    ) -> Result<(Caller, Arc<Directory>), Rejection> {
        let caller = self.shared.identify_or_app(&directory, token, grace).ok_or_else(Rejection::invalid_token)?;
        Ok((caller, directory))
    }

    async fn admit(
        &self,
        (mut head, body): (Parts, Body),
        (token, athlete): (Digest, &AthleteId),
        site: &Site,
        mut arrival: Arrival,
    ) -> Result<Response, Rejection> {
        arrival.origin = own_origin(&head).unwrap_or_default();
        if head.method != Method::POST {
            let message = "this relay keeps no sessions or streams: POST each message";
            let rejection = Rejection::new(StatusCode::METHOD_NOT_ALLOWED, "post_only", message);
            return Err(rejection.with(ALLOW, HeaderValue::from_static("POST")));
        }
        let mut message: Value = match serde_json::from_slice(&read(body).await?) {
            Ok(message) => message,
            Err(error) => {
                let error = json!({"code": -32700, "message": format!("the body is not JSON: {error}")});
                return Ok((StatusCode::BAD_REQUEST, Json(json!({"jsonrpc": "2.0", "id": null, "error": error})))
                    .into_response());
            }
        };
        let trace = message["params"]["_meta"][traces::PARENT].as_str();
        arrival.trace =
            trace.or_else(|| head.headers.get(traces::PARENT)?.to_str().ok()).and_then(|it| it.parse().ok());
        let is_stop = matches!(lane(&message), Lane::Stop);
        mend_arguments(&mut message, is_stop);
        if called_tool(&message).is_some() {
            tools::add_implied_argument(&mut message["params"]);
        }
        let lane = lane(&message);
        arrival.unvetted = matches!(lane, Lane::Alarm).then_some(token);
        if is_stop {
            // A stop typed in haste into curl has no content type.
            head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        let (directory, grace) = match lane {
            Lane::Stop | Lane::Alarm => (self.shared.directory(), STOP_GRACE),
            Lane::Handshake => (self.shared.best_directory().await, STOP_GRACE),
            Lane::Metered(_) => {
                let (directory, revision) = self.shared.fresh_for(athlete).await?;
                arrival.revision = called_tool(&message).filter(|tool| tool.effect.is_read_only()).map(|_| revision);
                (directory, SignedDuration::ZERO)
            }
        };
        let (caller, directory) = self.identify(directory, &token, grace)?;
        let permit = match lane {
            Lane::Stop | Lane::Alarm | Lane::Handshake => None,
            Lane::Metered(meter) => Some(self.shared.limiter.admit(&caller.token, meter, Instant::now())?),
        };
        // An app can ask the athlete for more, which takes this status. Other callers read the tool's own refusal.
        let is_app = directory.resource_of(&token).is_some();
        if let (true, Lane::Metered(_), Some(tool)) = (is_app, &lane, called_tool(&message))
            && let Some(needed) = tool.scope_lacking(caller.scopes, &message["params"]["arguments"])
        {
            self.shared.audit.note(&caller, tool.name, vec![], "insufficient_scope");
            return Err(site.lacking(tool.name, needed, caller.scopes));
        }
        let groups =
            Query::<HashMap<String, String>>::try_from_uri(&head.uri).ok().and_then(|mut query| query.remove("tools"));
        let admitted = Admitted { call: Call::new(self.shared.clone(), directory, caller, arrival), groups, is_app };
        // Every answer is JSON, so a plain script need not claim to read event streams.
        head.headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        head.headers.remove(CONTENT_LENGTH);
        // Written out afresh, so that a repeated key cannot name one tool here and another there.
        let request = Request::from_parts(head, Body::from(message.to_string()));
        let protocol = self.protocol.clone();
        // On a task of its own, so that a client that hangs up neither cancels a stop nor frees its permit early.
        let answered = tokio::spawn(async move { (protocol.answer(request, admitted).await, permit).0 }).await;
        answered.map_err(|_| {
            Rejection::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", "the relay failed; see its log")
        })
    }
}

async fn read(body: Body) -> Result<axum::body::Bytes, Rejection> {
    match tokio::time::timeout(BODY_LIMIT, axum::body::to_bytes(body, MAX_BODY_BYTES)).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(error))
            if std::error::Error::source(&error)
                .is_some_and(|cause| cause.is::<http_body_util::LengthLimitError>()) =>
        {
            let message = format!("a request may have {MAX_BODY_BYTES} bytes at most");
            Err(Rejection::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", message))
        }
        Ok(Err(_)) => {
            Err(Rejection::new(StatusCode::BAD_REQUEST, "body_cut_short", "the request's body was cut short"))
        }
        Err(_) => {
            let message = format!("a request's body must arrive within {} s", BODY_LIMIT.as_secs());
            Err(Rejection::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", message))
        }
    }
}

/// From the body alone: for 2025 clients nothing ties the `Mcp-Name` header to it.
fn lane(message: &Value) -> Lane {
    match message["method"].as_str().unwrap_or_default() {
        "tools/call" => match called_tool(message) {
            Some(tool) if message["params"]["arguments"].as_object().is_some_and(|it| tool.is_alarm(it)) => Lane::Alarm,
            Some(tool) => tool.meter.map_or(Lane::Stop, Lane::Metered),
            None => Lane::Metered(Meter::Calls),
        },
        "initialize" | "server/discover" | "tools/list" | "ping" => Lane::Handshake,
        method if method.starts_with("notifications/") => Lane::Handshake,
        _ => Lane::Metered(Meter::Calls),
    }
}

fn called_tool(message: &Value) -> Option<&'static Tool> {
    message["params"]["name"].as_str().filter(|_| message["method"] == "tools/call").and_then(tools::find)
}

/// Takes `arguments` that are null or inside a string, which rmcp would not, and for a stop anything at all.
fn mend_arguments(message: &mut Value, is_stop: bool) {
    let Some(arguments) = message.pointer_mut("/params/arguments") else { return };
    if let Some(unpacked @ Value::Object(_)) = arguments.as_str().and_then(|text| serde_json::from_str(text).ok()) {
        *arguments = unpacked;
    }
    if arguments.is_null() || is_stop && !arguments.is_object() {
        *arguments = json!({});
    }
}
