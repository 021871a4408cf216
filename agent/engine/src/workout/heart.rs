//! Heart rate as an input to control: whether to believe it, holding it on a target, and the ceiling.

use std::collections::VecDeque;
use std::time::Duration;

use spotter_model::Bpm;
use spotter_model::workout::Band;

use crate::time::{Moment, Streak, secs};

const PLAUSIBLE: std::ops::RangeInclusive<f64> = 35.0..=230.0;
/// No heart changes this much in a second; a loose strap does.
const IMPLAUSIBLE_JUMP: f64 = 20.0;
const TREND_SECONDS: usize = 10;
const DOUBT_EASES_AFTER: Duration = secs(15);

/// The strap's readings, a second apart, for as long as they have been believable.
#[derive(Debug, Default)]
pub struct Pulse {
    recent: VecDeque<f64>,
    doubt: Streak,
}

impl Pulse {
    pub fn tick(&mut self, strap: Option<Bpm>, now: Moment) {
        let rate = strap.map(|rate| rate.0).filter(|rate| PLAUSIBLE.contains(rate));
        if rate.is_none_or(|rate| self.recent.back().is_some_and(|last| (rate - last).abs() > IMPLAUSIBLE_JUMP)) {
            self.recent.clear();
        }
        self.recent.extend(rate);
        if self.recent.len() > TREND_SECONDS {
            self.recent.pop_front();
        }
        self.doubt.observe(self.recent.len() < 5, now);
    }

    pub fn is_lost(&self, now: Moment) -> bool {
        self.doubt.has_lasted(DOUBT_EASES_AFTER, now)
    }

    /// Where the rate is heading. A heart lags effort by about half a minute, so steering by the present overshoots.
    fn outlook(&self) -> Option<Bpm> {
        const LAG_SECONDS: f64 = 25.0;
        let (first, last) = self.recent.front().zip(self.recent.back()).filter(|_| !self.doubt.holds())?;
        Some(Bpm(last + (last - first) / self.recent.len() as f64 * LAG_SECONDS))
    }
}

/// Moves a speed or a power, within its step's bounds, to hold a heart rate.
#[derive(Debug)]
pub struct Steering {
    effort: f64,
    adjusted_at: Moment,
}

/// How much effort answers one beat a minute of error, and the most that one adjustment may add.
#[derive(Clone, Copy)]
pub struct Gain {
    per_beat: f64,
    most: f64,
}

impl Gain {
    pub const SPEED: Self = Self { per_beat: 0.03, most: 0.3 };
    pub const POWER: Self = Self { per_beat: 0.7, most: 8.0 };
}

impl Steering {
    const PERIOD: Duration = secs(10);

    /// Begins at the effort that came before, so that the step does not open with a jolt.
    pub fn new(before: Option<f64>, bounds: Band<f64>, now: Moment) -> Self {
        Self { effort: before.unwrap_or(bounds.low).clamp(bounds.low, bounds.high), adjusted_at: now }
    }

    pub fn effort(&self) -> f64 {
        self.effort
    }

    pub fn tick(&mut self, pulse: &Pulse, goal: Band<Bpm>, bounds: Band<f64>, gain: Gain, now: Moment) {
        if pulse.is_lost(now) {
            self.effort = bounds.low;
        }
        let Some(outlook) = pulse.outlook().filter(|_| now.since(self.adjusted_at) >= Self::PERIOD) else { return };
        self.adjusted_at = now;
        let error = (goal.middle() - outlook).0;
        // A strap counts whole beats, and one of them moves the outlook by nearly four: too little to act on alone.
        let slack = ((goal.high - goal.low).0 / 4.0).max(1.5);
        let on_target = pulse.recent.back().is_some_and(|rate| (goal.middle().0 - rate).abs() <= slack);
        if error.abs() > if on_target { slack + 3.0 } else { slack } {
            let change = (error * gain.per_beat).clamp(-2.0 * gain.most, gain.most);
            self.effort = (self.effort + change).clamp(bounds.low, bounds.high);
        }
    }
}

/// Eases every target while the heart rate is, or lately was, over the athlete's ceiling.
#[derive(Debug)]
pub struct Ceiling {
    limit: Option<Bpm>,
    over: Streak,
    /// The most speed or power that is left while easing. It only ever falls.
    cap: Option<f64>,
    recovered: bool,
}

impl Ceiling {
    const FIRST_EASING_AFTER: Duration = secs(10);
    /// Long enough for a heart to answer the last easing.
    const NEXT_EASING_AFTER: Duration = secs(30);
    const EASING: f64 = 0.7;
    /// Enough easings to take any speed under any other.
    const MOST_EASINGS: usize = 20;
    const RECOVERED_BELOW: Bpm = Bpm(5.0);

    pub fn new(limit: Option<Bpm>) -> Self {
        Self { limit, over: Streak::default(), cap: None, recovered: true }
    }

    /// Whether it is time to [`Self::ease`]. Any source will do, as a wrong reading only makes the workout easier.
    pub fn tick(&mut self, rate: Option<Bpm>, now: Moment) -> bool {
        let Some((limit, rate)) = self.limit.zip(rate) else { return false };
        self.over.observe(rate > limit, now);
        self.recovered = rate <= limit - Self::RECOVERED_BELOW;
        self.over.has_lasted(if self.is_easing() { Self::NEXT_EASING_AFTER } else { Self::FIRST_EASING_AFTER }, now)
    }

    /// From `ours`, the effort that we would ask for, and to well under any speed that was set `by_hand`.
    pub fn ease(&mut self, ours: f64, by_hand: Option<f64>) {
        (self.cap, self.over) = (Some(self.apply(ours) * Self::EASING), Streak::default());
        self.keep_under(None, by_hand.map(|speed| speed * 0.85));
    }

    /// While easing, an effort that has fallen does not come back. A speed by hand may be a reading, so it never
    /// becomes the cap; it only says how many easings to make.
    pub fn keep_under(&mut self, ours: Option<f64>, by_hand: Option<f64>) {
        let Some(cap) = self.cap.map(|cap| ours.map_or(cap, |ours| ours.min(cap))) else { return };
        let mut easings = std::iter::successors(Some(cap), |cap| Some(cap * Self::EASING)).take(Self::MOST_EASINGS);
        self.cap = easings.find(|cap| by_hand.is_none_or(|speed| *cap <= speed)).or(Some(0.0));
    }

    /// For a new step, or a press of faster: never by itself in mid-step.
    pub fn release_if_recovered(&mut self) {
        self.cap.take_if(|_| self.recovered);
    }

    pub fn is_easing(&self) -> bool {
        self.cap.is_some()
    }

    pub fn apply<T: From<f64> + Into<f64>>(&self, effort: T) -> T {
        effort.into().min(self.cap.unwrap_or(f64::INFINITY)).into()
    }

    pub fn limit(&self) -> Option<Bpm> {
        self.limit
    }
}
