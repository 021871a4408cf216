use std::time::Duration;

use spotter_model::{MachineKind, words};

use super::Quirks;

words! {
    /// A named set of quirks.
    #[derive(Default)]
    pub enum Profile {
        #[default]
        Standard = "standard",
        IgnoresSpeed = "ignores-speed",
        FakeIncline = "fake-incline",
        IgnoresStop = "ignores-stop",
        IgnoresStopAndPause = "ignores-stop-and-pause",
        NoPause = "no-pause",
        NeedsMotion = "needs-motion",
        SpeedStartsBelt = "speed-starts-belt",
        ResumesFast = "resumes-fast",
        Mph = "mph",
        MphBoth = "mph-both",
        CoarseIncline = "coarse-incline",
        FrozenWhenPaused = "frozen-when-paused",
        UnsteadySpeed = "unsteady-speed",
        LosesControl = "loses-control",
        NoIndications = "no-indications",
        OddReplies = "odd-replies",
        NoStatus = "no-status",
        Bare = "bare",
        ListsEverything = "lists-everything",
        SplitPackets = "split-packets",
        CutPackets = "cut-packets",
        CountersReset = "counters-reset",
        Zeros = "zeros",
        SlowSpeed = "slow-speed",
        CadencePerLeg = "cadence-per-leg",
        NoisyStrap = "noisy-strap",
        MeterReadsHigh = "meter-reads-high",
    }
}

impl Profile {
    pub fn quirks(self) -> Quirks {
        let none = Quirks::default();
        match self {
            Self::Standard => none,
            Self::IgnoresSpeed => Quirks { ignores_speed: true, ..none },
            Self::FakeIncline => Quirks { ignores_incline: true, ..none },
            Self::IgnoresStop => Quirks { ignores_stop: true, ..none },
            Self::IgnoresStopAndPause => Quirks { ignores_stop: true, ignores_pause: true, ..none },
            Self::NoPause => Quirks { no_pause: true, stop_zeroes_incline: true, ..none },
            Self::NeedsMotion => Quirks { needs_motion: true, start_delay: Duration::from_secs(2), ..none },
            Self::SpeedStartsBelt => Quirks { speed_starts_belt: true, ..none },
            Self::ResumesFast => Quirks { resumes_fast: true, ..none },
            Self::Mph => Quirks { takes_mph: true, ..none },
            Self::MphBoth => Quirks { takes_mph: true, reports_mph: true, ..none },
            Self::CoarseIncline => Quirks { coarse_incline: true, ..none },
            Self::FrozenWhenPaused => Quirks { frozen_when_paused: true, ..none },
            Self::UnsteadySpeed => Quirks { unsteady_speed: true, ..none },
            Self::LosesControl => Quirks { control_lasts: Some(Duration::from_secs(20)), ..none },
            Self::NoIndications => Quirks { no_indications: true, subscription_gap: Duration::from_millis(30), ..none },
            Self::OddReplies => Quirks { odd_replies: true, att_error_every: Some(5), ..none },
            Self::NoStatus => Quirks { no_status: true, ..none },
            Self::Bare => Quirks { bare: true, ..none },
            Self::ListsEverything => Quirks { lists_everything: true, ..none },
            Self::SplitPackets => Quirks { split_packets: true, ..none },
            Self::CutPackets => Quirks { cut_packets: true, ..none },
            Self::CountersReset => Quirks { counters_reset: true, ..none },
            Self::Zeros => Quirks { zeros: true, ..none },
            Self::SlowSpeed => Quirks { split_packets: true, speed_gap_s: 2, ..none },
            Self::CadencePerLeg => Quirks { cadence_per_leg: true, ..none },
            Self::NoisyStrap => Quirks { strap_dropouts: true, no_contact: true, impossible_beats: true, ..none },
            Self::MeterReadsHigh => Quirks { meter_error: 0.1, ..none },
        }
    }

    /// The machines that can have it. A profile with none is for the sensors.
    pub fn machines(self) -> &'static [MachineKind] {
        match self {
            Self::IgnoresSpeed
            | Self::FakeIncline
            | Self::IgnoresStop
            | Self::IgnoresStopAndPause
            | Self::NoPause
            | Self::NeedsMotion
            | Self::SpeedStartsBelt
            | Self::ResumesFast
            | Self::Mph
            | Self::MphBoth
            | Self::CoarseIncline
            | Self::FrozenWhenPaused
            | Self::UnsteadySpeed => &[MachineKind::Treadmill],
            Self::SlowSpeed => &[MachineKind::Trainer],
            Self::Standard
            | Self::LosesControl
            | Self::NoIndications
            | Self::OddReplies
            | Self::NoStatus
            | Self::Bare
            | Self::ListsEverything
            | Self::SplitPackets
            | Self::CutPackets
            | Self::CountersReset
            | Self::Zeros => MachineKind::ALL,
            Self::CadencePerLeg | Self::NoisyStrap | Self::MeterReadsHigh => &[],
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Standard => "follows the standard",
            Self::IgnoresSpeed => "acknowledges a speed and does not change",
            Self::FakeIncline => "acknowledges an incline and has none",
            Self::IgnoresStop => "acknowledges stop and runs on; obeys pause",
            Self::IgnoresStopAndPause => "acknowledges stop and pause and runs on; obeys speed",
            Self::NoPause => "has no pause, and stop takes the incline to zero",
            Self::NeedsMotion => "starts after 2 s, and drops the link on a speed sent before the belt moves",
            Self::SpeedStartsBelt => "starts a resting belt when sent a speed",
            Self::ResumesFast => "returns to its last speed on start",
            Self::Mph => "takes targets as mph and reports km/h",
            Self::MphBoth => "has targets, speed readings and range all in mph",
            Self::CoarseIncline => "takes only whole percents of incline",
            Self::FrozenWhenPaused => "goes on reporting its old speed while paused",
            Self::UnsteadySpeed => "reports a speed that wobbles by up to 0.14 km/h either way",
            Self::LosesControl => "withdraws control after 20 s without saying so",
            Self::NoIndications => "refuses control once, then obeys in silence; loses subscriptions under 30 ms apart",
            Self::OddReplies => "pads statuses, sends them first, appends targets, and fails every fifth write",
            Self::NoStatus => "has no status characteristic",
            Self::Bare => "has only its data and its control point",
            Self::ListsEverything => "lists the data characteristic of every kind of machine",
            Self::SplitPackets => "sends speed in a packet of its own",
            Self::CutPackets => "cuts its data at 20 bytes",
            Self::CountersReset => "starts at 14 km, and zeroes its counters after each minute of work",
            Self::Zeros => "reports zeros whatever it does",
            Self::SlowSpeed => "sends power every second and speed every third",
            Self::CadencePerLeg => "the foot pod counts one leg",
            Self::NoisyStrap => "straps claim no contact, drop to a rate of 0, and add impossible beats",
            Self::MeterReadsHigh => "the power meter reads 12 % over the trainer",
        }
    }
}

impl From<Profile> for Quirks {
    fn from(profile: Profile) -> Self {
        profile.quirks()
    }
}
