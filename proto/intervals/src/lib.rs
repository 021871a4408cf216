//! The intervals.icu client.
//!
//! A process has one [`Service`], which makes a [`Client`] for each athlete's [`Credential`]. A client is a `History`
//! and a `Calendar`. Each of its writes is safe to repeat, is read back, and gives the ways in which intervals.icu's
//! copy differs from what was meant, since it accepts much in silence.

mod access;
mod calendar;
mod client;
mod history;
pub mod oauth;
mod service;
mod sports;
mod write;

pub use access::Credential;
pub use calendar::{losses, needs_threshold_pace};
pub use client::{Client, Quota};
pub use service::{Pacer, Service};
pub use write::{ActivityEdit, NewGear, Reported, Upload, Uploaded, WellnessEdit, Written};

/// The `source` of wellness, and of an activity whose maker is unknown. An imported CSV of theirs has the same.
pub const SOURCE: &str = "intervals.icu";
