//! How records are shown, by the tools that read them and by those that change them.

pub mod activity;
pub mod anomaly;
pub mod delivery;
pub mod form;
pub mod gear;
pub mod goal;
pub mod injury;
pub mod memory;
pub mod planned;
pub mod profile;
pub mod program;
pub mod proposal;
pub mod provided;
pub mod report;
pub mod session;
pub mod strength;
pub mod thresholds;

use std::io;

use serde::Serialize;
use spotter_model::Kph;

use super::tool::MAX_ANSWER_BYTES;

/// How much of each text and each long list an answer has space for.
#[derive(Clone, Copy, PartialEq)]
pub struct Room {
    text_bytes: usize,
    pub rows: usize,
}

const ROOMS: [Room; 4] = [
    Room { text_bytes: 8000, rows: 100 },
    Room { text_bytes: 240, rows: 60 },
    Room { text_bytes: 60, rows: 30 },
    Room { text_bytes: 16, rows: 5 },
];

/// The fullest form of an answer that is within the limit on size.
pub fn fitted<T: Serialize>(build: impl Fn(Room) -> T) -> T {
    fitted_within(MAX_ANSWER_BYTES, build)
}

pub fn fitted_within<T: Serialize>(bytes: usize, build: impl Fn(Room) -> T) -> T {
    let [roomy @ .., tightest] = ROOMS;
    let fits = |answer: &T| serde_json::to_writer(Space(bytes), answer).is_ok();
    roomy.into_iter().map(&build).find(fits).unwrap_or_else(|| build(tightest))
}

/// Takes this many bytes, and keeps none.
struct Space(usize);

impl io::Write for Space {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Room {
    /// What is cut ends in `…`.
    pub fn text(self, text: &str) -> String {
        let mut bytes = 0;
        let overflows = |(_, c): &(usize, char)| {
            bytes += match c {
                '"' | '\\' | '\n' => 2,
                '\0'..' ' => 6,
                _ => c.len_utf8(),
            };
            bytes > self.text_bytes
        };
        text.char_indices().find(overflows).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
    }

    pub fn optional(self, text: Option<&str>) -> Option<String> {
        text.filter(|text| !text.is_empty()).map(|text| self.text(text))
    }

    /// What to tell the reader, if anything had to give way.
    pub fn hint(self) -> Option<String> {
        (self != ROOMS[0])
            .then(|| "To fit the answer, long lists are shortened and texts that end in … are cut.".into())
    }
}

pub fn round<const DECIMALS: i32>(value: impl Into<f64>) -> f64 {
    let scale = 10f64.powi(DECIMALS);
    // Adding zero turns -0 into 0.
    (value.into() * scale).round() / scale + 0.0
}

/// In seconds a kilometre.
pub fn pace(speed: Kph) -> Option<f64> {
    speed.pace().map(round::<1>)
}
