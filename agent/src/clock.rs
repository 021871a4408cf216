//! The engine's clock: real time, or a simulation's.

use std::time::Duration;

use spotter_engine::Moment;
use tokio::sync::watch;
use tokio::time::Instant;

/// How far a simulation moves at a time.
pub const STEP: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub enum Clock {
    Real {
        origin: Instant,
    },
    /// Moves only as the simulator does, so a busy computer slows the gym down instead of making its readings stale.
    Simulated {
        steps: watch::Receiver<(Moment, Instant)>,
        scale: f64,
    },
}

impl Clock {
    pub fn real() -> Self {
        Self::Real { origin: Instant::now() }
    }

    pub fn now(&self) -> Moment {
        match self {
            Self::Real { origin } => Moment::START + origin.elapsed(),
            Self::Simulated { steps, scale } => {
                let (moment, taken_at) = *steps.borrow();
                moment + taken_at.elapsed().mul_f64(*scale).min(STEP)
            }
        }
    }

    /// `None` never comes.
    pub async fn sleep_until(&self, moment: Option<Moment>) {
        match (self, moment) {
            (Self::Real { origin }, Some(moment)) => {
                tokio::time::sleep_until(*origin + moment.since(Moment::START)).await
            }
            (Self::Simulated { steps, .. }, Some(moment)) => {
                if steps.clone().wait_for(|(now, _)| *now >= moment).await.is_err() {
                    std::future::pending().await
                }
            }
            (_, None) => std::future::pending().await,
        }
    }

    pub async fn sleep(&self, length: Duration) {
        self.sleep_until(Some(self.now() + length)).await;
    }

    /// `None` if `limit` passes first.
    pub async fn within<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            done = work => Some(done),
            () = self.sleep(limit) => None,
        }
    }
}
