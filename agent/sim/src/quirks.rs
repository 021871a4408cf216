mod profile;

use std::time::Duration;

pub use profile::Profile;

/// Ways in which real devices depart from the standard. The default has none.
///
/// A device takes no notice of those meant for another kind.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quirks {
    // A treadmill's motors. What it ignores, it still acknowledges and echoes.
    pub ignores_speed: bool,
    pub ignores_incline: bool,
    pub ignores_stop: bool,
    pub ignores_pause: bool,
    /// Pause is answered "not supported", and the console's pause stops.
    pub no_pause: bool,
    pub stop_zeroes_incline: bool,
    /// The countdown between start and the belt's first movement.
    pub start_delay: Duration,
    /// A speed written to a belt at rest drops the link.
    pub needs_motion: bool,
    pub speed_starts_belt: bool,
    /// Start returns to the last speed and not to the lowest.
    pub resumes_fast: bool,
    pub takes_mph: bool,
    /// Speed readings and the speed range are in miles an hour. Distance stays in metres.
    pub reports_mph: bool,
    /// Incline goes in whole percent, and anything between is refused.
    pub coarse_incline: bool,

    // Either machine's control point.
    /// Control lapses after this long, with no status to say so.
    pub control_lasts: Option<Duration>,
    /// The first request for control on a connection fails; nothing else is answered, and everything is obeyed.
    pub no_indications: bool,
    /// A subscription that comes sooner than this after the last seems to succeed, and is lost.
    pub subscription_gap: Duration,
    /// Statuses are padded to three bytes and come before the reply, which has the request's parameter appended.
    pub odd_replies: bool,
    /// One write in this many fails with ATT error 0x80, and has no effect.
    pub att_error_every: Option<u32>,

    // Either machine's characteristics.
    pub no_status: bool,
    /// Only the data characteristic and the control point.
    pub bare: bool,
    /// The data characteristics of other kinds of machine are listed, and never notify.
    pub lists_everything: bool,

    // Either machine's data.
    /// Speed comes in a packet of its own, after the rest.
    pub split_packets: bool,
    /// With split packets, the seconds that go without speed after each that has it.
    pub speed_gap_s: u64,
    /// More fields than fit, cut at 20 bytes.
    pub cut_packets: bool,
    /// Distance starts at 14 km, and the counters return to zero after each minute of work.
    pub counters_reset: bool,
    /// A paused treadmill goes on reporting the speed that it had.
    pub frozen_when_paused: bool,
    pub zeros: bool,
    /// A treadmill's measured speed moves with each foot strike.
    pub unsteady_speed: bool,

    // Sensors.
    pub cadence_per_leg: bool,
    /// For the last 4 s of every 30, a strap sends a rate of 0.
    pub strap_dropouts: bool,
    /// A strap sends good rates flagged "no contact".
    pub no_contact: bool,
    /// Every 10 s a strap adds an RR interval that no heart could make.
    pub impossible_beats: bool,
    /// A further share by which the meter reads over the trainer, beyond the usual 2 %.
    pub meter_error: f64,
}
