use crate::Uuid16;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("{} is too short: it ends at byte {length}, without its {missing}", characteristic.label())]
    TooShort { characteristic: Uuid16, missing: &'static str, length: usize },
    #[error("{} has {value:#04x} as its {field}, which the standard does not allow", characteristic.label())]
    Invalid { characteristic: Uuid16, field: &'static str, value: u8 },
    #[error("there is no decoder for {}", .0.label())]
    NoDecoder(Uuid16),
}
