#![cfg(test)]

mod athlete;
mod client;
mod machines;
mod quirks;
mod replay;
mod server;
