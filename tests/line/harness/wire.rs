//! The network between agent and relay, which a test can cut. It also lets the relay come back on another port.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub struct Wire {
    pub address: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    relay: String,
    cut: bool,
    /// Connections from before the latest cut stay open and carry nothing, as when a router loses them.
    cuts: u32,
}

impl Wire {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let wire = Self { address: listener.local_addr().unwrap().to_string(), state: Arc::default() };
        let state = wire.state.clone();
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let now = state.lock().unwrap();
                let Some(far) = (!now.cut).then(|| TcpStream::connect(&now.relay).ok()).flatten() else { continue };
                for (from, to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                    let (state, born) = (state.clone(), now.cuts);
                    std::thread::spawn(move || carry(from, to, || state.lock().unwrap().cuts == born));
                }
            }
        });
        wire
    }

    pub fn lead_to(&self, relay: &str) {
        self.state.lock().unwrap().relay = relay.into();
    }

    pub fn cut(&self) {
        let mut state = self.state.lock().unwrap();
        (state.cut, state.cuts) = (true, state.cuts + 1);
    }

    pub fn mend(&self) {
        self.state.lock().unwrap().cut = false;
    }
}

fn carry(mut from: TcpStream, mut to: TcpStream, alive: impl Fn() -> bool) {
    to.set_nodelay(true).ok();
    let mut buffer = [0; 16 * 1024];
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        if alive() && to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    if alive() {
        to.shutdown(Shutdown::Both).ok();
    }
}
