//! Turns the file's times into dates.

use jiff::Timestamp;
use jiff::tz::Offset;
use rustyfit::profile::mesgdef::{Activity, TimestampCorrelation};
use rustyfit::profile::typedef::MesgNum;
use rustyfit::proto::Message;
use spotter_model::activity::Start;

use super::fields::Fields;
use crate::contents::Unreadable;
use crate::fit::FIRST_DATE;

/// FIT counts from the last day of 1989.
const EPOCH: i64 = 631_065_600;
const QUARTER_HOUR: i64 = 900;

#[derive(Default)]
pub struct Clock {
    /// The wall clock less the file's clock.
    local_lead_s: Option<i64>,
    /// UTC less the time since power-on.
    utc_lead_s: Option<i64>,
}

impl Clock {
    pub fn take(&mut self, message: &Message) {
        let lead = |date, time| {
            Some(i64::from(message.whole(date).filter(|date| *date >= FIRST_DATE)?) - i64::from(message.whole(time)?))
        };
        if message.num == MesgNum::ACTIVITY {
            self.local_lead_s = lead(Activity::LOCAL_TIMESTAMP, Activity::TIMESTAMP).or(self.local_lead_s);
        } else {
            use TimestampCorrelation as Of;
            self.local_lead_s = self.local_lead_s.or(lead(Of::LOCAL_TIMESTAMP, Of::TIMESTAMP));
            self.utc_lead_s = lead(Of::TIMESTAMP, Of::SYSTEM_TIMESTAMP);
        }
    }

    /// `knows_its_zone` is false for a device that may write UTC as its local time wherever it is.
    pub fn start(&self, time: u32, knows_its_zone: bool) -> Result<Start, Unreadable> {
        let after = |lead_s: Option<i64>| date(u32::try_from(i64::from(time) + lead_s?).ok()?);
        if let Some(at) = date(time).or_else(|| after(self.utc_lead_s)) {
            let utc_offset_s = self.offset_s().filter(|offset_s| knows_its_zone || *offset_s != 0);
            return Ok(Start::Instant { at, utc_offset_s });
        }
        after(self.local_lead_s).map(|local| Start::WallClock(Offset::UTC.to_datetime(local))).ok_or_else(|| {
            Unreadable::Damaged("the FIT file has no date: its times count from when the device was switched on".into())
        })
    }

    /// Zones lie on quarter hours, and the two clocks may be read a moment apart.
    fn offset_s(&self) -> Option<i32> {
        let lead_s = self.local_lead_s?;
        let offset_s = (lead_s + QUARTER_HOUR / 2).div_euclid(QUARTER_HOUR) * QUARTER_HOUR;
        ((lead_s - offset_s).abs() <= 120 && (-12 * 3600..=14 * 3600).contains(&offset_s)).then_some(offset_s as i32)
    }
}

/// `None` for a time since power-on.
pub fn date(time: u32) -> Option<Timestamp> {
    Timestamp::from_second(EPOCH + i64::from(time)).ok().filter(|_| time >= FIRST_DATE)
}
