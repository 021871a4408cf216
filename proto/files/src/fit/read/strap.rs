//! `hr` messages: what a strap stored out of radio reach, under water, and handed over afterwards.

use rustyfit::profile::mesgdef::Hr;
use rustyfit::proto::{Message, Value};
use spotter_model::Bpm;

use super::fields::{Fields, rolled_over, twelve_bits};
use crate::contents::{Unreadable, bounds};

const TICKS_A_SECOND: f64 = 1024.0;

#[derive(Default)]
pub struct Strap {
    /// On the file's clock.
    pub rates: Vec<(u32, Bpm)>,
    /// One moment on the file's clock and on the strap's.
    anchor: Option<(f64, u32)>,
    latest_tick: u32,
}

impl Strap {
    pub fn take(&mut self, message: &Message) -> Result<(), Unreadable> {
        let Some(Value::ArrayUint8(rates)) = message.value(Hr::FILTERED_BPM) else { return Ok(()) };
        let ticks = self.ticks(message);
        if let Some((time, tick)) = message.scaled::<f64>(Hr::TIMESTAMP, 1.0).zip(ticks.first()) {
            self.anchor = Some((time + message.scaled(Hr::FRACTIONAL_TIMESTAMP, 32768.0).unwrap_or(0.0), *tick));
        }
        let Some((time, origin)) = self.anchor else { return Ok(()) };
        for (tick, rate) in ticks.iter().zip(rates).filter(|(_, rate)| (1..u8::MAX).contains(rate)) {
            let at = time + f64::from(tick.wrapping_sub(origin)) / TICKS_A_SECOND;
            bounds::BEATS.push(&mut self.rates, (at.round() as u32, Bpm((*rate).into())))?;
        }
        Ok(())
    }

    /// The strap's clock at each beat: written out, or as its last twelve bits.
    fn ticks(&mut self, message: &Message) -> Vec<u32> {
        match (message.value(Hr::EVENT_TIMESTAMP), message.value(Hr::EVENT_TIMESTAMP_12)) {
            (Some(Value::ArrayUint32(ticks)), _) if ticks.first().is_some_and(|first| *first != u32::MAX) => {
                let ticks: Vec<u32> = ticks.iter().copied().take_while(|tick| *tick != u32::MAX).collect();
                self.latest_tick = ticks.last().copied().unwrap_or(self.latest_tick);
                ticks
            }
            (_, Some(Value::ArrayUint8(packed))) => {
                let advance = |low_bits| {
                    self.latest_tick = rolled_over(self.latest_tick, low_bits);
                    self.latest_tick
                };
                packed.as_chunks().0.iter().copied().flat_map(twelve_bits).map(advance).collect()
            }
            _ => vec![],
        }
    }
}
