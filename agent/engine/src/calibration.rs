//! Sets a power meter's zero offset.

use std::time::Duration;

use spotter_gatt::{PowerResponse, PowerValue, ResultCode};

use crate::gate::{self, Permitted};
use crate::refusal::Refused;
use crate::settings::DeviceId;
use crate::ticket::Ticket;
use crate::time::{Moment, secs};

const CONNECT_FOR: Duration = secs(30);
/// Real meters took about 4 s.
const ANSWER_WITHIN: Duration = secs(15);

#[derive(Debug)]
pub struct Calibration {
    pub ticket: Ticket,
    pub meter: DeviceId,
    stage: Stage,
    deadline: Moment,
}

#[derive(Debug)]
enum Stage {
    Connecting,
    Due,
    Asked,
    Done(Result<String, Refused>),
}

impl Calibration {
    pub fn new(ticket: Ticket, meter: DeviceId, now: Moment) -> Self {
        Self { ticket, meter, stage: Stage::Connecting, deadline: now + CONNECT_FOR }
    }

    pub fn poll_write(&mut self) -> Option<Permitted> {
        matches!(self.stage, Stage::Due).then(|| {
            self.stage = Stage::Asked;
            gate::zero_offset(self.meter)
        })
    }

    pub fn handle_undelivered(&mut self) {
        self.fail("did not take the request; if it cannot be calibrated over Bluetooth, use its maker's app");
    }

    pub fn handle_reply(&mut self, reply: &PowerResponse) {
        if !matches!(self.stage, Stage::Asked)
            || reply.request_opcode != spotter_gatt::PowerRequest::ZeroOffset.opcode()
        {
            return;
        }
        match (reply.result, reply.value) {
            (Some(ResultCode::Success), Some(PowerValue::Offset(offset))) => {
                self.stage = Stage::Done(Ok(format!(
                    "The zero offset is set. The meter gives it as {offset}, in its own units."
                )));
            }
            (Some(ResultCode::Success), _) => self.stage = Stage::Done(Ok("The zero offset is set.".into())),
            (Some(ResultCode::NotSupported), _) => {
                self.fail("cannot be calibrated over Bluetooth; use its maker's app")
            }
            _ => self.fail("could not set its zero offset; unclip, keep the cranks still and upright, and try again"),
        }
    }

    /// The outcome, once there is one.
    pub fn update(&mut self, connected: bool, now: Moment) -> Option<Result<String, Refused>> {
        match self.stage {
            Stage::Connecting if connected => (self.stage, self.deadline) = (Stage::Due, now + ANSWER_WITHIN),
            Stage::Connecting if now >= self.deadline => {
                self.fail("was not found; turn the cranks to wake it, and close other apps")
            }
            Stage::Due | Stage::Asked if now >= self.deadline || !connected => self.fail("did not answer; try again"),
            _ => {}
        }
        if let Stage::Done(outcome) = &self.stage { Some(outcome.clone()) } else { None }
    }

    fn fail(&mut self, why: &'static str) {
        self.stage = Stage::Done(Err(Refused::NotCalibrated(why)));
    }
}

#[cfg(test)]
mod tests {
    use spotter_gatt::Uuid16;

    use super::*;

    fn asked() -> Calibration {
        let mut calibration = Calibration::new(Ticket(1), DeviceId(2), Moment::START);
        assert_eq!((calibration.poll_write(), calibration.update(true, Moment::START)), (None, None));
        let write = calibration.poll_write().unwrap();
        assert_eq!(
            (write.device(), write.characteristic(), write.bytes()),
            (DeviceId(2), Uuid16::POWER_CONTROL_POINT, &[0x0c][..])
        );
        assert_eq!(calibration.poll_write(), None);
        calibration
    }

    fn outcome(reply: &[u8]) -> Option<String> {
        let mut calibration = asked();
        calibration.handle_reply(&PowerResponse::decode(reply).unwrap());
        calibration.update(true, Moment::START).map(|outcome| outcome.unwrap_or_else(|refused| refused.to_string()))
    }

    #[test]
    fn each_reply_is_told_as_it_is() {
        assert!(outcome(&[0x20, 0x0c, 1, 0xff, 0xff]).unwrap().contains("gives it as -1"));
        assert!(outcome(&[0x20, 0x0c, 2]).unwrap().contains("cannot be calibrated over Bluetooth"));
        assert!(outcome(&[0x20, 0x0c, 4]).unwrap().contains("keep the cranks still"));
        assert_eq!(outcome(&[0x20, 0x05, 1, 0x59, 1]), None);
    }

    #[test]
    fn a_meter_that_is_absent_or_silent_is_not_waited_for_for_ever() {
        let mut absent = Calibration::new(Ticket(1), DeviceId(2), Moment::START);
        assert!(
            absent.update(false, Moment::START + CONNECT_FOR).unwrap().unwrap_err().to_string().contains("not found")
        );
        assert!(asked().update(true, Moment::START + ANSWER_WITHIN).unwrap().is_err());
    }
}
