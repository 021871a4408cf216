use super::control::Opcode;
use super::target::Target;
use crate::wire::{Reader, U8, Writer, bit};
use crate::{DecodeError, Uuid16};

/// Fitness Machine Status (2ADA): a press on the console, or the echo of a client's write.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MachineStatus {
    Reset,
    Stopped,
    Paused,
    SafetyKey,
    Started,
    Changed(Target),
    /// 1 requested, 2 succeeded, 3 failed, 4 stop pedalling.
    SpinDown(u8),
    ControlLost,
    /// An opcode that the standard reserves.
    Other(u8),
}

/// The status opcode that reports each request which sets a target.
const CHANGES: [(u8, Opcode); 16] = [
    (0x05, Opcode::SET_SPEED),
    (0x06, Opcode::SET_INCLINE),
    (0x07, Opcode::SET_RESISTANCE),
    (0x08, Opcode::SET_POWER),
    (0x09, Opcode::SET_HEART_RATE),
    (0x0a, Opcode::SET_ENERGY),
    (0x0b, Opcode::SET_STEPS),
    (0x0c, Opcode::SET_STRIDES),
    (0x0d, Opcode::SET_DISTANCE),
    (0x0e, Opcode::SET_TIME),
    (0x0f, Opcode::SET_TWO_ZONES),
    (0x10, Opcode::SET_THREE_ZONES),
    (0x11, Opcode::SET_FIVE_ZONES),
    (0x12, Opcode::SET_SIMULATION),
    (0x13, Opcode::SET_WHEEL_CIRCUMFERENCE),
    (0x15, Opcode::SET_CADENCE),
];

impl MachineStatus {
    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        Self::read(&mut Reader::new(Uuid16::MACHINE_STATUS, bytes))
    }

    pub fn encode(&self) -> Vec<u8> {
        let writer = Writer::default().put(U8, self.opcode());
        match self {
            Self::Stopped => writer.put(U8, 1),
            Self::Paused => writer.put(U8, 2),
            Self::Changed(target) => target.write(writer),
            Self::SpinDown(stage) => writer.put(U8, *stage),
            Self::Reset | Self::SafetyKey | Self::Started | Self::ControlLost | Self::Other(_) => writer,
        }
        .finish()
    }

    pub fn opcode(&self) -> u8 {
        match self {
            Self::Reset => 0x01,
            Self::Stopped | Self::Paused => 0x02,
            Self::SafetyKey => 0x03,
            Self::Started => 0x04,
            Self::Changed(target) => {
                CHANGES.iter().find(|(_, request)| *request == target.opcode()).map_or(0, |(status, _)| *status)
            }
            Self::SpinDown(_) => 0x14,
            Self::ControlLost => 0xff,
            Self::Other(opcode) => *opcode,
        }
    }

    pub(crate) fn read(reader: &mut Reader) -> Result<Self, DecodeError> {
        Ok(match reader.byte("opcode")? {
            0x01 => Self::Reset,
            // Someone halted the machine. If the parameter is cut or odd, stop is the safe reading.
            0x02 => match reader.byte("choice of stop or pause") {
                Ok(2) => Self::Paused,
                _ => Self::Stopped,
            },
            0x03 => Self::SafetyKey,
            0x04 => Self::Started,
            0x14 => Self::SpinDown(reader.byte("spin-down status")?),
            0xff => Self::ControlLost,
            opcode => match CHANGES.iter().find(|(status, _)| *status == opcode) {
                Some((_, request)) => Target::read(*request, reader)?.map_or(Self::Other(opcode), Self::Changed),
                None => Self::Other(opcode),
            },
        })
    }
}

/// Training Status (2AD3).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TrainingStatus {
    /// Kept as sent: machines use codes that the standard reserves.
    pub code: u8,
    pub text: Option<String>,
    /// The text goes on beyond this packet; a long read gets all of it.
    pub text_continues: bool,
}

impl TrainingStatus {
    pub const IDLE: u8 = 0x01;
    pub const MANUAL: u8 = 0x0d;

    pub fn decode(bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut reader = Reader::new(Uuid16::TRAINING_STATUS, bytes);
        let flags = reader.word(U8, "flags")?;
        let code = reader.byte("status")?;
        let text = bit(flags, 0).then(|| String::from_utf8_lossy(reader.rest()).into_owned());
        Ok(Self { code, text, text_continues: bit(flags, 1) })
    }

    pub fn encode(&self) -> Vec<u8> {
        let flags = crate::wire::flags([self.text.is_some(), self.text_continues]);
        let text = self.text.as_deref().unwrap_or_default();
        Writer::default().put(U8, flags).put(U8, self.code).bytes(text.as_bytes()).finish()
    }
}

#[cfg(test)]
mod tests {
    use spotter_model::{Kph, Watts};

    use super::*;

    #[test]
    fn statuses_are_read_with_or_without_padding() {
        for (bytes, status) in [
            (&[2, 1][..], MachineStatus::Stopped),
            (&[2, 2, 0], MachineStatus::Paused),
            (&[3], MachineStatus::SafetyKey),
            (&[4, 0, 0], MachineStatus::Started),
            (&[5, 0xe1, 0], MachineStatus::Changed(Target::Speed(Kph(2.25)))),
            (&[8, 200, 0], MachineStatus::Changed(Target::Power(Watts(200.0)))),
            (&[0xff], MachineStatus::ControlLost),
            (&[0x40, 1], MachineStatus::Other(0x40)),
        ] {
            assert_eq!(MachineStatus::decode(bytes), Ok(status));
        }
    }

    #[test]
    fn a_halt_with_a_missing_or_odd_parameter_is_a_stop() {
        for bytes in [&[2][..], &[2, 0], &[2, 9]] {
            assert_eq!(MachineStatus::decode(bytes), Ok(MachineStatus::Stopped));
        }
    }

    #[test]
    fn training_status_keeps_unknown_codes_and_text() {
        let status = TrainingStatus::decode(b"\x01\x11Hill").unwrap();
        assert_eq!((status.code, status.text.as_deref()), (0x11, Some("Hill")));
    }
}
