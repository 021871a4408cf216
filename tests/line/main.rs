//! The whole line: real programs as separate processes, on simulated equipment.
//!
//! They are found beside this test, so run it with `cargo test` in the workspace's root, which builds them.

#![allow(clippy::unwrap_used)]

mod charts;
mod clients;
mod cluster;
mod coach;
mod demo;
mod doctor;
mod faults;
mod garmin;
mod harness;
mod history;
mod layers;
mod live_page;
mod local;
mod operating;
mod refusals;
mod releases;
mod setup;
mod training;
