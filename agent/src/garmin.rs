//! Takes finished workouts to Garmin Connect. It has a thread of its own, so that neither its work nor its failure
//! reaches the control loop.

mod queue;
mod sign_ins;
mod trip;

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub use self::queue::Queue;
pub use self::sign_ins::{SignIns, TokenFile};

/// For a refresh that is under way at shutdown, whose answer is the only copy of the sign-in.
const SETTLE_LIMIT: Duration = Duration::from_secs(10);

pub struct Uploader {
    stop: CancellationToken,
    ended: oneshot::Receiver<()>,
}

impl Uploader {
    pub fn start(mut queue: Queue, stop: CancellationToken) -> Self {
        let (stopped, (alive, ended)) = (stop.clone(), oneshot::channel());
        let report = |error| tracing::error!(%error, "nothing goes to Garmin until the agent restarts");
        let work = async move {
            stopped.run_until_cancelled(queue.run()).await;
            timeout(SETTLE_LIMIT, queue.settle()).await.ok();
            drop(alive);
        };
        let started = std::thread::Builder::new().name("garmin".into()).spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.map_or_else(report, |runtime| runtime.block_on(work));
        });
        started.map_or_else(report, drop);
        Self { stop, ended }
    }

    pub async fn finish(self) {
        self.stop.cancel();
        timeout(SETTLE_LIMIT, self.ended).await.ok();
    }
}
