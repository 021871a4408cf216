//! Commands and their replies.

use spotter_model::gym::{Adjustment, Answer, Armed, Command, Echo, Refusal, Reply, Request, Start};
use spotter_model::workout::{Thresholds, Workout};

use super::{Checked, Unreadable, finite, parse, parse_some, reading, required, unreadable};
use crate::wire::{self, adjustment, command, reply};

pub(super) fn read(command: wire::Command) -> Result<Request, Refusal> {
    let Some(kind) = command.kind else {
        return Err(Refusal::new("unknown_command", "this agent is too old for that command; update the agent"));
    };
    let request = || -> Checked<Request> {
        let athlete = parse("athlete", &command.athlete);
        let echo = command.echo.map(Echo::try_from).transpose();
        let trace = command.traceparent.parse().ok();
        let command = match kind {
            // Nothing beside a stop may keep it from the machine.
            command::Kind::Stop(_) => {
                let athlete = athlete.or_else(|_| parse("athlete", "unknown"))?;
                return Ok(Request { athlete, command: Command::Stop, echo: echo.unwrap_or_default(), trace });
            }
            command::Kind::Start(start) => Command::Start(Box::new(Start {
                workout_id: parse_some("workout_id", start.workout_id)?,
                workout: Workout::from_json(&start.workout_json).map_err(|error| unreadable("workout", error))?,
                thresholds: start.thresholds.unwrap_or_default().into(),
            })),
            command::Kind::SetSpeedKmh(speed) => Command::SetSpeed(finite("speed_kmh", speed)?),
            command::Kind::SetInclinePct(incline) => Command::SetIncline(finite("incline_pct", incline)?),
            command::Kind::SetPowerW(power) => Command::SetPower(finite("power_w", power)?),
            command::Kind::Adjust(adjustment) => Command::Adjust(adjustment.try_into()?),
            command::Kind::ListDevices(wire::ListDevices { scan }) => Command::ListDevices { scan },
            command::Kind::Pair(wire::Pair { role, address }) => {
                Command::Pair { role: parse("role", &role)?, address: parse_some("address", address)? }
            }
        };
        Ok(Request { athlete: athlete?, command, echo: Some(required("echo", echo?)?), trace })
    };
    request().map_err(|error| {
        let advice = "if the relay is newer, update the agent";
        Refusal::new("malformed_command", format!("the agent cannot read this command ({error}); {advice}"))
    })
}

/// Leaves the id at zero.
impl From<Request> for wire::Command {
    fn from(request: Request) -> Self {
        let kind = match request.command {
            Command::Stop => command::Kind::Stop(wire::Stop {}),
            Command::Start(start) => command::Kind::Start(wire::Start {
                workout_id: start.workout_id.map(Into::into),
                // Cannot fail for a document with text keys; an empty one would be refused by the agent.
                workout_json: serde_json::to_string(&start.workout).unwrap_or_default(),
                thresholds: Some(start.thresholds.into()),
            }),
            Command::SetSpeed(speed) => command::Kind::SetSpeedKmh(speed.0),
            Command::SetIncline(incline) => command::Kind::SetInclinePct(incline.0),
            Command::SetPower(power) => command::Kind::SetPowerW(power.0),
            Command::Adjust(adjustment) => command::Kind::Adjust(adjustment.into()),
            Command::ListDevices { scan } => command::Kind::ListDevices(wire::ListDevices { scan }),
            Command::Pair { role, address } => {
                command::Kind::Pair(wire::Pair { role: role.to_string(), address: address.map(Into::into) })
            }
        };
        Self {
            id: 0,
            athlete: request.athlete.into(),
            echo: request.echo.map(Into::into),
            kind: Some(kind),
            traceparent: request.trace.map(Into::into).unwrap_or_default(),
        }
    }
}

pub(super) fn write_reply(reply: Reply) -> reply::Kind {
    match reply {
        Err(Refusal { code, message }) => reply::Kind::Refusal(wire::Refusal { code, message }),
        Ok(Answer::Stop(report)) => reply::Kind::Stop(report.into()),
        Ok(Answer::Armed(Armed { recording, state, instruction })) => {
            reply::Kind::Armed(wire::Armed { recording_id: recording.into(), state: state.to_string(), instruction })
        }
        Ok(Answer::Target(target)) => reply::Kind::Target(target.into()),
        Ok(Answer::Devices(inventory)) => reply::Kind::Devices(inventory.into()),
        Ok(Answer::Done(text)) => reply::Kind::Done(text),
    }
}

pub(super) fn read_reply(kind: Option<reply::Kind>) -> Reply {
    let reply = || -> Checked<Reply> {
        Ok(match required("kind", kind)? {
            reply::Kind::Refusal(wire::Refusal { code, message }) => Err(Refusal { code, message }),
            reply::Kind::Stop(report) => Ok(Answer::Stop(report.into())),
            reply::Kind::Armed(armed) => Ok(Answer::Armed(Armed {
                recording: parse("recording_id", &armed.recording_id)?,
                state: parse("state", &armed.state)?,
                instruction: armed.instruction,
            })),
            reply::Kind::Target(target) => Ok(Answer::Target(target.try_into()?)),
            reply::Kind::Devices(inventory) => Ok(Answer::Devices(inventory.into())),
            reply::Kind::Done(text) => Ok(Answer::Done(text)),
        })
    };
    reply().unwrap_or_else(|error| {
        let message = format!("the agent's answer cannot be read ({error}); it may have acted, so call get_status");
        Err(Refusal::new("unreadable_answer", message))
    })
}

impl From<Adjustment> for wire::Adjustment {
    fn from(adjustment: Adjustment) -> Self {
        use adjustment::{Extension, Kind, Mark};
        let kind = match adjustment {
            Adjustment::Pause => Kind::Pause(Mark {}),
            Adjustment::Resume => Kind::Resume(Mark {}),
            Adjustment::Skip { step } => Kind::Skip(step),
            Adjustment::Back { step } => Kind::Back(step),
            Adjustment::Extend { step, seconds } => Kind::Extend(Extension { step, seconds }),
            Adjustment::Scale { percent } => Kind::ScalePct(percent),
            Adjustment::Cue { text } => Kind::Cue(text),
        };
        Self { kind: Some(kind) }
    }
}

impl TryFrom<wire::Adjustment> for Adjustment {
    type Error = Unreadable;

    fn try_from(adjustment: wire::Adjustment) -> Checked<Self> {
        use adjustment::{Extension, Kind};
        Ok(match required("action", adjustment.kind)? {
            Kind::Pause(_) => Self::Pause,
            Kind::Resume(_) => Self::Resume,
            Kind::Skip(step) => Self::Skip { step },
            Kind::Back(step) => Self::Back { step },
            Kind::Extend(Extension { step, seconds }) => Self::Extend { step, seconds },
            Kind::ScalePct(percent) => Self::Scale { percent: finite("percent", percent)? },
            Kind::Cue(text) => Self::Cue { text },
        })
    }
}

impl From<Echo> for wire::Echo {
    fn from(Echo { boot, heartbeat, stop_count, recording }: Echo) -> Self {
        Self { boot_id: boot.into(), heartbeat, stop_count, recording_id: recording.map(Into::into) }
    }
}

impl TryFrom<wire::Echo> for Echo {
    type Error = Unreadable;

    fn try_from(wire::Echo { boot_id, heartbeat, stop_count, recording_id }: wire::Echo) -> Checked<Self> {
        let recording = parse_some("echo.recording_id", recording_id)?;
        Ok(Self { boot: parse("echo.boot_id", &boot_id)?, heartbeat, stop_count, recording })
    }
}

impl From<Thresholds> for wire::Thresholds {
    fn from(Thresholds { power, speed }: Thresholds) -> Self {
        Self { ftp_w: power.map(Into::into), threshold_speed_kmh: speed.map(Into::into) }
    }
}

impl From<wire::Thresholds> for Thresholds {
    fn from(thresholds: wire::Thresholds) -> Self {
        let positive = |value: Option<f64>| value.filter(|value| *value > 0.0);
        Self { power: reading(positive(thresholds.ftp_w)), speed: reading(positive(thresholds.threshold_speed_kmh)) }
    }
}
