//! How many sockets a token holds. One too many ends the oldest, so that dead sockets never keep out a stop.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use tokio_util::sync::CancellationToken;

use crate::TokenId;
use crate::lock::lock;

const MOST_PER_TOKEN: usize = 8;

/// Oldest first.
#[derive(Default)]
pub struct Seats(Mutex<HashMap<TokenId, VecDeque<CancellationToken>>>);

pub struct Seat {
    pub lost: CancellationToken,
    token: TokenId,
    among: Arc<Seats>,
}

impl Seats {
    pub fn take(self: &Arc<Self>, token: TokenId) -> Seat {
        let (lost, mut all) = (CancellationToken::new(), lock(&self.0));
        let held = all.entry(token.clone()).or_default();
        held.push_back(lost.clone());
        if held.len() > MOST_PER_TOKEN
            && let Some(oldest) = held.pop_front()
        {
            oldest.cancel();
        }
        Seat { lost, token, among: self.clone() }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.lost.cancel();
        let mut all = lock(&self.among.0);
        let Some(held) = all.get_mut(&self.token) else { return };
        held.retain(|seat| !seat.is_cancelled());
        if held.is_empty() {
            all.remove(&self.token);
        }
    }
}
