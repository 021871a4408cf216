//! What a scale wrote.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::tz::Offset;
use rustyfit::profile::mesgdef::WeightScale;
use rustyfit::proto::Message;
use spotter_model::Kg;
use spotter_model::wellness::{Reading, Wellness};

use super::clock;
use super::fields::Fields;
use crate::contents::{Unreadable, bounds};

#[derive(Default)]
pub struct Scale {
    /// Each with the number of the person on the scale.
    weighings: Vec<(Timestamp, Option<u16>, Wellness)>,
}

impl Scale {
    pub fn take(&mut self, message: &Message) -> Result<(), Unreadable> {
        // While it settles, a scale writes 655.34 kg.
        let weight_kg = message.scaled(WeightScale::WEIGHT, 100.0).filter(|kg| (Kg(10.0)..=Kg(500.0)).contains(kg));
        let body_fat_pct = message.scaled(WeightScale::PERCENT_FAT, 100.0).filter(|fat| (1.0..=80.0).contains(fat));
        let time = message.whole(WeightScale::TIMESTAMP).and_then(clock::date);
        let Some(time) = time.filter(|_| weight_kg.is_some()) else { return Ok(()) };
        let values = Wellness { weight_kg, body_fat_pct, ..Wellness::default() };
        bounds::WEIGHINGS.push(&mut self.weighings, (time, message.short(WeightScale::USER_PROFILE_INDEX), values))
    }

    /// The last weighing of each day. The file names no zone, so the days are those of UTC.
    pub fn readings(&mut self, source: Option<String>, warnings: &mut Vec<String>) -> Vec<Reading> {
        let (count, person) = (self.weighings.len(), self.weighings.first().map(|(_, person, _)| *person));
        self.weighings.retain(|(_, who, _)| Some(*who) == person);
        if self.weighings.len() < count {
            warnings.push("the scale weighed several people, and only the first one's weights are kept".into());
        }
        self.weighings.sort_by_key(|(time, ..)| *time);
        let by_day = self.weighings.iter().map(|(time, _, values)| (Offset::UTC.to_datetime(*time).date(), *values));
        let source = source.unwrap_or_else(|| "scale".into());
        let days: BTreeMap<_, _> = by_day.collect();
        days.into_iter().map(|(date, values)| Reading { date, source: source.clone(), values }).collect()
    }
}
