//! Whatever a file holds, reading it does not panic. What is read can be written in each format or is refused, and
//! what is written reads back with the same steps and targets.

#![no_main]

#[path = "../../../proto/files/tests/files/round_trip.rs"]
mod round_trip;

use spotter_files::workout::{self, Format};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    exercise(input);
    if let Some(sealed) = sealed(input) {
        exercise(&sealed);
    }
});

fn exercise(bytes: &[u8]) {
    match workout::read(bytes, "Fuzz") {
        Ok(read) => {
            for &format in Format::ALL {
                round_trip::survives(&read.workout, format);
            }
        }
        Err(error) => assert!(!error.to_string().contains(char::is_control)),
    }
}

/// A FIT file with its length and checksum made right, or hardly a mutation would get past them.
fn sealed(input: &[u8]) -> Option<Vec<u8>> {
    let mut bytes =
        input.get(..input.len().checked_sub(2)?).filter(|bytes| bytes.get(8..12) == Some(b".FIT"))?.to_vec();
    let data = bytes.len().checked_sub(bytes[0].into())? as u32;
    bytes[4..8].copy_from_slice(&data.to_le_bytes());
    let shift = |crc: u16, _| if crc & 1 == 1 { (crc >> 1) ^ 0xa001 } else { crc >> 1 };
    let checksum = bytes.iter().fold(0, |crc, byte| (0..8).fold(crc ^ u16::from(*byte), shift));
    bytes.extend(checksum.to_le_bytes());
    Some(bytes)
}
