//! Chooses, for each quantity, which source to believe.

use std::collections::BTreeMap;

use spotter_model::gym::{Metric, Source};

use crate::settings::Priority;
use crate::time::{Moment, STALE, Streak, Timed};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quantity {
    Power,
    CyclingCadence,
    RunningCadence,
    HeartRate,
    Speed,
    Stride,
    Incline,
}

#[derive(Debug, Default)]
pub struct Fusion {
    tracks: BTreeMap<(Quantity, Source), Track>,
    chosen: BTreeMap<Quantity, Source>,
}

#[derive(Clone, Copy, Debug)]
struct Track {
    latest: Timed<f64>,
    /// Reading zero while a later source shows work.
    contradicted: Streak,
    /// Fresh and not contradicted.
    sound: Streak,
}

impl Fusion {
    pub fn handle_reading(&mut self, quantity: Quantity, source: Source, value: f64, priority: &Priority, now: Moment) {
        let latest = Timed::new(value, now);
        let new = Track { latest, contradicted: Streak::default(), sound: Streak::default() };
        self.tracks.entry((quantity, source)).or_insert(new).latest = latest;
        self.choose(quantity, priority, now);
    }

    pub fn handle_timeout(&mut self, priority: &Priority, now: Moment) {
        use Quantity::{CyclingCadence, HeartRate, Incline, Power, RunningCadence, Speed, Stride};
        for quantity in [Power, CyclingCadence, RunningCadence, HeartRate, Speed, Stride, Incline] {
            self.choose(quantity, priority, now);
        }
    }

    pub fn metric(&self, quantity: Quantity, now: Moment) -> Option<Metric> {
        let source = *self.chosen.get(&quantity)?;
        let latest = self.fresh(quantity, source, now)?;
        Some(Metric { value: latest.value, source, age_ms: now.since(latest.at).as_millis() as u32 })
    }

    pub fn value<T: From<f64>>(&self, quantity: Quantity, now: Moment) -> Option<T> {
        Some(self.metric(quantity, now)?.value.into())
    }

    pub fn value_from<T: From<f64>>(&self, quantity: Quantity, source: Source, now: Moment) -> Option<T> {
        Some(self.fresh(quantity, source, now)?.value.into())
    }

    /// Exactly 3 s still counts, for the bike that sends its speed at that interval.
    fn fresh(&self, quantity: Quantity, source: Source, now: Moment) -> Option<Timed<f64>> {
        Some(self.tracks.get(&(quantity, source))?.latest).filter(|latest| now.since(latest.at) <= STALE)
    }

    fn choose(&mut self, quantity: Quantity, priority: &Priority, now: Moment) {
        let order = order(quantity, priority);
        let mut later_shows_work = false;
        let (mut first_usable, mut first_trusted) = (None, None);
        for &source in order.iter().rev() {
            let value = self.fresh(quantity, source, now).map(|latest| latest.value);
            let Some(track) = self.tracks.get_mut(&(quantity, source)) else { continue };
            track.contradicted.observe(value == Some(0.0) && later_shows_work, now);
            track.sound.observe(value.is_some() && !track.contradicted.holds(), now);
            later_shows_work |= value.is_some_and(|value| value > 0.0);
            if value.is_some() && !track.contradicted.has_lasted(STALE, now) {
                first_usable = Some(source);
                // A source that gave way must be sound for a while before it takes over again.
                if self.chosen.get(&quantity) == Some(&source) || track.sound.has_lasted(STALE, now) {
                    first_trusted = Some(source);
                }
            }
        }
        match first_trusted.or(first_usable) {
            Some(source) => self.chosen.insert(quantity, source),
            None => self.chosen.remove(&quantity),
        };
    }
}

fn order(quantity: Quantity, priority: &Priority) -> &[Source] {
    match quantity {
        Quantity::Power => &priority.power,
        Quantity::CyclingCadence => &priority.cycling_cadence,
        Quantity::RunningCadence | Quantity::Stride => &priority.running_cadence,
        Quantity::HeartRate => &priority.heart_rate,
        Quantity::Speed => &priority.speed,
        Quantity::Incline => &[Source::Machine],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::secs;

    /// One letter a second for the source of power: `p` meter, `m` machine, `-` none.
    fn sources(priority: &Priority, meter: &[Option<f64>], trainer: &[Option<f64>]) -> String {
        let mut fusion = Fusion::default();
        let each_second = meter.iter().zip(trainer).zip(0..).map(|((meter, trainer), second)| {
            let now = Moment::START + secs(second);
            for (source, value) in [(Source::PowerMeter, meter), (Source::Machine, trainer)] {
                value.inspect(|value| fusion.handle_reading(Quantity::Power, source, *value, priority, now));
            }
            fusion.handle_timeout(priority, now);
            fusion.metric(Quantity::Power, now).and_then(|metric| metric.source.as_str().chars().next()).unwrap_or('-')
        });
        each_second.collect()
    }

    const WORK: Option<f64> = Some(200.0);
    const ZERO: Option<f64> = Some(0.0);

    #[test]
    fn a_silent_meter_gives_way_and_returns_once_it_is_steady() {
        let meter = [[WORK; 1].as_slice(), &[None; 5], &[WORK; 5]].concat();
        assert_eq!(sources(&Priority::default(), &meter, &[WORK; 11]), "ppppmmmmmpp");
    }

    #[test]
    fn a_meter_stuck_at_zero_gives_way_and_one_good_reading_does_not_bring_it_back() {
        let meter = [WORK, ZERO, ZERO, ZERO, ZERO, WORK, ZERO, WORK, ZERO];
        assert_eq!(sources(&Priority::default(), &meter, &[WORK; 9]), "ppppmmmmm");
    }

    #[test]
    fn a_rider_who_rests_keeps_the_meter_and_lost_sources_read_nothing() {
        let both = [[WORK].as_slice(), &[ZERO; 5], &[None; 5]].concat();
        assert_eq!(sources(&Priority::default(), &both, &both), "ppppppppp--");
    }

    #[test]
    fn the_order_is_a_setting() {
        let priority = Priority { power: vec![Source::Machine], ..Priority::default() };
        assert_eq!(sources(&priority, &[WORK; 3], &[None, WORK, WORK]), "-mm");
    }
}
