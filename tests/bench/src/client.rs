//! The load generator's MCP client: one kept connection of HTTP/1.1, and as little work as can be.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

pub struct Client {
    stream: TcpStream,
    headers: String,
    requests: u64,
}

impl Client {
    pub fn connect(address: &str, token: &str) -> anyhow::Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(120)))?;
        let headers = format!(
            "Host: {address}\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2025-06-18\r\n"
        );
        Ok(Self { stream, headers, requests: 0 })
    }

    /// With the handshake, and the session if the server gives one.
    pub fn initialized(address: &str, token: &str) -> anyhow::Result<Self> {
        let mut client = Self::connect(address, token)?;
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        client.ask("initialize", &hello)?;
        client.send("POST /mcp", br#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#)?;
        Ok(client)
    }

    /// The answer's bytes, checked only for not being a refusal.
    pub fn ask(&mut self, method: &str, params: &Value) -> anyhow::Result<String> {
        self.requests += 1;
        let request = json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params});
        let answer = self.send("POST /mcp", request.to_string().as_bytes())?;
        ensure!(answer.contains(r#""result":"#) && !answer.contains(r#""isError":true"#), "{params}: {answer}");
        Ok(answer)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> anyhow::Result<Value> {
        let answer = self.ask("tools/call", &json!({"name": tool, "arguments": arguments}))?;
        Ok(serde_json::from_str::<Value>(&answer)?["result"]["structuredContent"].take())
    }

    pub fn send(&mut self, method_and_path: &str, body: &[u8]) -> anyhow::Result<String> {
        let head = format!("{method_and_path} HTTP/1.1\r\n{}Content-Length: {}\r\n\r\n", self.headers, body.len());
        self.stream.write_all(&[head.as_bytes(), body].concat())?;
        let (mut received, mut piece) = (vec![], [0; 16 * 1024]);
        loop {
            let count = self.stream.read(&mut piece)?;
            ensure!(count > 0, "the server hung up");
            received.extend(&piece[..count]);
            let mut headers = [httparse::EMPTY_HEADER; 32];
            let mut response = httparse::Response::new(&mut headers);
            let httparse::Status::Complete(start) = response.parse(&received)? else { continue };
            let header = |name| {
                let header = response.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
                str::from_utf8(header.value).ok()
            };
            if let Some(session) = header("mcp-session-id").filter(|session| !self.headers.contains(session)) {
                self.headers += &format!("Mcp-Session-Id: {session}\r\n");
            }
            let mut body = received[start..].to_vec();
            body.resize(header("content-length").context("the answer has no length")?.parse()?, 0);
            self.stream.read_exact(&mut body[received.len() - start..])?;
            let body = String::from_utf8(body)?;
            ensure!(response.code < Some(300), "{method_and_path}: {:?} {body}", response.code);
            return Ok(body);
        }
    }
}
