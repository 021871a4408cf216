//! Stop and start buttons on GPIO lines. Each connects its line to ground while it is pressed.

#[cfg(target_os = "linux")]
mod lines;

use std::convert::Infallible;
use std::time::Duration;

use futures_util::stream::{BoxStream, StreamExt};
use spotter_model::gym::Command;
use tokio::time::{Instant, sleep_until};

use crate::control::{Ask, Handle};
use crate::settings::ButtonSettings;

/// A treadmill's motor puts spikes on nearby wires. One may stop a belt, but must never start one.
const HOLD_TO_START: Duration = Duration::from_millis(300);
/// A contact bounces for a few milliseconds.
const BOUNCE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Button {
    Stop,
    Start,
}

#[derive(Clone, Copy, Debug)]
struct Edge {
    button: Button,
    pressed: bool,
}

pub struct Buttons(BoxStream<'static, anyhow::Result<Edge>>);

impl Buttons {
    /// An error here stops start-up: a stop button that does nothing is worse than none.
    #[cfg(target_os = "linux")]
    pub fn open(settings: &ButtonSettings) -> anyhow::Result<Self> {
        lines::open(settings).map(Self)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn open(_: &ButtonSettings) -> anyhow::Result<Self> {
        anyhow::bail!("buttons: GPIO needs Linux")
    }

    pub async fn run(self, control: Handle) -> anyhow::Result<Infallible> {
        self.watch(move |button| {
            let control = control.clone();
            tracing::info!(?button, "pressed");
            let ask = if button == Button::Stop { Ask::Local(None, Command::Stop) } else { Ask::Go };
            // Nobody reads the answer here: the belt and the status show it.
            async move { drop(control.submit(ask).await) }
        })
        .await
    }

    async fn watch<F: Future<Output = ()>>(mut self, mut act: impl FnMut(Button) -> F) -> anyhow::Result<Infallible> {
        let (mut stop_is_down, mut stopped_at, mut start_at) = (false, None::<Instant>, None);
        loop {
            let edge = tokio::select! {
                biased;
                edge = self.0.next() => edge.ok_or_else(|| anyhow::anyhow!("the GPIO chip has gone"))??,
                () = sleep_until(start_at.unwrap_or_else(Instant::now)), if start_at.is_some() => {
                    start_at = None;
                    act(Button::Start).await;
                    continue;
                }
            };
            start_at =
                (edge.button == Button::Start && edge.pressed && !stop_is_down).then(|| Instant::now() + HOLD_TO_START);
            if edge.button == Button::Stop {
                stop_is_down = edge.pressed;
                if edge.pressed && stopped_at.is_none_or(|at| at.elapsed() >= BOUNCE) {
                    stopped_at = Some(Instant::now());
                    act(Button::Stop).await;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::stream;

    use super::Button::{Start, Stop};
    use super::*;

    /// Each edge comes so many milliseconds after the one before.
    async fn acts(edges: &[(u64, Button, bool)]) -> Vec<Button> {
        let began = Instant::now();
        let times = edges.iter().scan(began, |at, &(wait, button, pressed)| {
            *at += Duration::from_millis(wait);
            Some((*at, Edge { button, pressed }))
        });
        let edges = stream::iter(times.collect::<Vec<_>>()).then(async |(at, edge)| {
            sleep_until(at).await;
            Ok(edge)
        });
        let mut acts = vec![];
        let watching = Buttons(edges.chain(stream::pending()).boxed()).watch(|button| {
            acts.push(button);
            async {}
        });
        assert!(tokio::time::timeout(Duration::from_secs(60), watching).await.is_err());
        acts
    }

    #[tokio::test(start_paused = true)]
    async fn the_briefest_press_stops_and_its_bounces_count_once() {
        assert_eq!(
            acts(&[(0, Stop, true), (1, Stop, false), (1, Stop, true), (500, Stop, false), (500, Stop, true)]).await,
            [Stop, Stop]
        );
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_held_press_starts_and_only_once() {
        assert_eq!(acts(&[(0, Start, true), (299, Start, false)]).await, []);
        assert_eq!(acts(&[(0, Start, true), (301, Start, false)]).await, [Start]);
        assert_eq!(acts(&[(0, Start, true)]).await, [Start]);
    }

    #[tokio::test(start_paused = true)]
    async fn stop_outranks_start() {
        assert_eq!(acts(&[(0, Start, true), (100, Stop, true), (50, Stop, false)]).await, [Stop]);
        assert_eq!(acts(&[(0, Stop, true), (1000, Start, true)]).await, [Stop]);
    }

    #[tokio::test]
    async fn a_chip_that_goes_away_is_an_error() {
        assert!(Buttons(stream::empty().boxed()).watch(|_| async {}).await.is_err());
    }
}
