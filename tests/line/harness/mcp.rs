//! The least that an MCP client can be. The official ones are in `tests/clients`.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use serde_json::{Value, json};
use spotter_link::Digest;

use super::{PATIENCE, eventually, when};

#[derive(Clone)]
pub struct Client {
    /// Host and port.
    pub address: String,
    pub token: String,
    /// Of the relay's certificate; without one the client speaks cleartext.
    pub fingerprint: Option<Digest>,
}

impl Client {
    /// The answer, or the text of the refusal.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}});
        let (status, body) = self.post(&request.to_string()).map_err(|error| error.to_string())?;
        if status != 200 {
            return Err(format!("{status} {body}"));
        }
        let mut result = serde_json::from_str::<Value>(&body).unwrap()["result"].take();
        match result["structuredContent"].take() {
            Value::Null => Err(result["content"][0]["text"].as_str().unwrap_or(&body).into()),
            answer => Ok(answer),
        }
    }

    /// The catalogue, with its schemas.
    pub fn tools(&self) -> Vec<Value> {
        let (_, body) = self.post(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).to_string()).unwrap();
        serde_json::from_str::<Value>(&body).unwrap()["result"]["tools"].as_array().unwrap().clone()
    }

    pub fn status(&self) -> Value {
        self.call("get_status", json!({})).unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(|| when(self.status(), &holds))
    }

    /// Saves the workout, starts it, and gives the id that its activity will have.
    pub fn start(&self, workout: Value) -> Value {
        let id = self.call("create_workout", workout).unwrap()["workout_id"].take();
        self.call("start_workout", json!({"workout_id": id})).unwrap()["activity_id"].take()
    }

    /// Waits for the last workout to be over and delivered, and gives the whole history, newest first.
    #[track_caller]
    pub fn activities(&self) -> Vec<Value> {
        self.wait_for(|status| status["state"] == "idle" && status["last_workout"]["upload"]["relay"] == "delivered");
        self.call("list_activities", json!({"pageSize": 50})).unwrap()["items"].as_array().unwrap().clone()
    }

    /// The HTTP status.
    pub fn get(&self, path: &str) -> u16 {
        self.send(&format!("GET {path}"), "").unwrap().0
    }

    pub fn post(&self, body: &str) -> std::io::Result<(u16, String)> {
        self.send("POST /mcp", body)
    }

    pub fn send(&self, method_and_path: &str, body: &str) -> std::io::Result<(u16, String)> {
        let Self { address, token, .. } = self;
        let request = format!(
            "{method_and_path} HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let tcp = TcpStream::connect(address)?;
        tcp.set_read_timeout(Some(PATIENCE))?;
        let response = match self.fingerprint {
            None => exchange(tcp, &request)?,
            Some(fingerprint) => {
                let mut config = spotter_link::client::tls_config(Some(fingerprint)).unwrap();
                config.alpn_protocols.clear();
                let tls = rustls::ClientConnection::new(Arc::new(config), "127.0.0.1".try_into().unwrap()).unwrap();
                exchange(rustls::StreamOwned::new(tls, tcp), &request)?
            }
        };
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut parsed = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(start) = parsed.parse(&response).unwrap() else {
            return Err(std::io::ErrorKind::UnexpectedEof.into());
        };
        Ok((parsed.code.unwrap(), String::from_utf8_lossy(&response[start..]).into()))
    }
}

fn exchange(mut stream: impl Read + Write, request: &str) -> std::io::Result<Vec<u8>> {
    stream.write_all(request.as_bytes())?;
    let mut response = vec![];
    stream.read_to_end(&mut response).map(|_| response)
}
