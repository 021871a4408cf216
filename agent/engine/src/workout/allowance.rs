//! Bounds what remote changes can add in a short time, against a model that asks for "a little more" in a loop.

use std::collections::VecDeque;
use std::fmt::Display;
use std::time::Duration;

use crate::refusal::Refused;
use crate::time::{Moment, Timed};

/// When this many rises are on record, the two oldest are merged under the later time, which errs towards refusing.
const REMEMBERED: usize = 64;

#[derive(Debug)]
pub struct Allowance<T> {
    field: &'static str,
    total: T,
    window: Duration,
    spent: VecDeque<Timed<f64>>,
}

impl<T: Copy + From<f64> + Into<f64> + Display> Allowance<T> {
    pub fn new(field: &'static str, total: T, window: Duration) -> Self {
        Self { field, total, window, spent: VecDeque::new() }
    }

    /// Lowering costs nothing and earns nothing back.
    pub fn spend(&mut self, rise: T, now: Moment) -> Result<(), Refused> {
        let rise = rise.into();
        if rise <= 0.0 {
            return Ok(());
        }
        self.spent.retain(|spent| now.since(spent.at) < self.window);
        let left = self.total.into() - self.spent.iter().map(|spent| spent.value).sum::<f64>();
        if rise > left + 1e-6 {
            return Err(Refused::RisingTooFast {
                field: self.field,
                allowance: self.total.to_string(),
                left: T::from(left.max(0.0)).to_string(),
                window_s: self.window.as_secs(),
            });
        }
        self.spent.push_back(Timed::new(rise, now));
        if self.spent.len() > REMEMBERED
            && let Some(oldest) = self.spent.pop_front()
            && let Some(next) = self.spent.front_mut()
        {
            next.value += oldest.value;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use spotter_model::Kph;

    use super::*;
    use crate::time::secs;

    #[test]
    fn many_tiny_rises_add_up_and_are_forgotten_after_the_window() {
        let mut allowance = Allowance::new("speed_kmh", Kph(3.0), secs(30));
        let granted = (0..1000).filter(|_| allowance.spend(Kph(0.01), Moment::START).is_ok()).count();
        assert_eq!(granted, 300);
        assert!(allowance.spend(Kph(0.01), Moment::START + secs(29)).is_err());
        assert_eq!(allowance.spend(Kph(3.0), Moment::START + secs(30)), Ok(()));
    }
}
