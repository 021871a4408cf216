//! What a service tells systemd. Outside a unit it does nothing.

use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::{Duration, Instant};

use sd_notify::NotifyState;

/// Well inside any watchdog's time.
const FEEDING_GAP: Duration = Duration::from_millis(500);
/// When it is full systemd is not listening, and a notice is dropped.
const QUEUE: usize = 4;

/// No method waits: a thread of its own writes to systemd's socket, which can block.
#[derive(Default)]
pub struct Supervisor {
    notices: Option<SyncSender<NotifyState<'static>>>,
    fed_at: Option<Instant>,
}

impl Supervisor {
    pub fn from_env() -> std::io::Result<Self> {
        if crate::variable("NOTIFY_SOCKET").is_none() {
            return Ok(Self::default());
        }
        let (notices, queued) = sync_channel(QUEUE);
        std::thread::Builder::new().name("systemd".into()).spawn(move || {
            for notice in queued {
                sd_notify::notify(&[notice]).unwrap_or_else(|error| tracing::warn!(%error, "cannot notify systemd"));
            }
        })?;
        Ok(Self { notices: Some(notices), fed_at: None })
    }

    pub fn ready(&self) {
        self.tell(NotifyState::Ready);
    }

    /// Call it from the loop whose life matters, as often as that turns.
    pub fn feed_watchdog(&mut self) {
        if self.notices.is_some() && self.fed_at.is_none_or(|at| at.elapsed() >= FEEDING_GAP) {
            self.fed_at = Some(Instant::now());
            self.tell(NotifyState::Watchdog);
        }
    }

    fn tell(&self, notice: NotifyState<'static>) {
        if let Some(notices) = &self.notices {
            notices.try_send(notice).ok();
        }
    }
}
