//! The rules of the FTMS control point, which are the same on either machine.

use std::time::Duration;

use spotter_gatt::{ControlRequest, ControlResponse, MachineStatus, Opcode, ResultCode, Uuid16};

use crate::machine::Machine;
use crate::{AttError, Quirks};

/// From a client first taking control to the athlete getting on.
const WALK_OVER: Duration = Duration::from_secs(3);

/// A machine's dealings with one connection.
#[derive(Clone, Debug, Default)]
pub(crate) struct ControlPoint {
    granted_at: Option<Duration>,
    ever_granted: bool,
    writes: u32,
    athlete_due_at: Option<Duration>,
}

impl ControlPoint {
    /// Gives what the machine sends in return, in order.
    pub fn write(
        &mut self,
        machine: &mut dyn Machine,
        quirks: &Quirks,
        bytes: &[u8],
        now: Duration,
    ) -> Result<Vec<(Uuid16, Vec<u8>)>, AttError> {
        let (&opcode, parameter) = bytes.split_first().ok_or(AttError::InvalidLength)?;
        let opcode = Opcode(opcode);
        if opcode == Opcode::STOP_OR_PAUSE {
            self.send_athlete_away();
        }
        self.writes = self.writes.wrapping_add(1);
        if quirks.att_error_every.is_some_and(|every| self.writes.is_multiple_of(every)) {
            return Err(AttError::Application);
        }

        let first_request = opcode == Opcode::REQUEST_CONTROL && !self.ever_granted;
        let outcome = self.carry_out(machine, quirks, bytes, now);
        let result = match outcome {
            _ if quirks.no_indications => first_request.then_some(ResultCode::Failed),
            Ok(_) => Some(ResultCode::Success),
            Err(refusal) => Some(refusal),
        };
        let extra = if quirks.odd_replies { parameter.to_vec() } else { Vec::new() };
        let reply = result.map(|result| ControlResponse { request: opcode, result, extra }.encode());
        let status = outcome.ok().flatten().map(|status| status_bytes(status, quirks));
        let mut sent = [(Uuid16::CONTROL_POINT, reply), (Uuid16::MACHINE_STATUS, status)];
        if quirks.odd_replies {
            sent.reverse();
        }
        Ok(sent.into_iter().filter_map(|(uuid, bytes)| Some((uuid, bytes?))).collect())
    }

    /// Whether the client had control.
    pub fn revoke(&mut self) -> bool {
        self.granted_at.take().is_some()
    }

    /// True once, when the athlete reaches the machine.
    pub fn athlete_arrives(&mut self, now: Duration) -> bool {
        self.athlete_due_at.take_if(|due| *due <= now).is_some()
    }

    pub fn send_athlete_away(&mut self) {
        self.athlete_due_at = None;
    }

    fn carry_out(
        &mut self,
        machine: &mut dyn Machine,
        quirks: &Quirks,
        bytes: &[u8],
        now: Duration,
    ) -> Result<Option<MachineStatus>, ResultCode> {
        let request = ControlRequest::decode(bytes).map_err(|_| ResultCode::InvalidParameter)?;
        let fresh = |since| quirks.control_lasts.is_none_or(|limit| now.saturating_sub(since) < limit);
        match request {
            ControlRequest::RequestControl => {
                if !self.ever_granted {
                    self.athlete_due_at = Some(now + WALK_OVER);
                }
                (self.granted_at, self.ever_granted) = (Some(now), true);
                Ok(None)
            }
            ControlRequest::Other(_) => Err(ResultCode::NotSupported),
            _ if !self.granted_at.is_some_and(fresh) && !quirks.no_indications => Err(ResultCode::ControlNotPermitted),
            _ => {
                if request == ControlRequest::Reset {
                    self.granted_at = None;
                }
                machine.obey(request).map(Some)
            }
        }
    }
}

pub(crate) fn status_bytes(status: MachineStatus, quirks: &Quirks) -> Vec<u8> {
    let mut bytes = status.encode();
    if quirks.odd_replies {
        bytes.resize(bytes.len().max(3), 0);
    }
    bytes
}
