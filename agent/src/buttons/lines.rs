//! The Linux GPIO character device.

use anyhow::Context;
use futures_util::stream::{self, BoxStream, StreamExt};
use gpiocdev::line::{Bias, EdgeDetection, EdgeKind, Value};
use gpiocdev::tokio::AsyncRequest;

use super::{Button, Edge};
use crate::settings::ButtonSettings;

pub(super) fn open(settings: &ButtonSettings) -> anyhow::Result<BoxStream<'static, anyhow::Result<Edge>>> {
    let (chip, stop_line) = (&settings.chip, settings.stop_line);
    let lines: Vec<u32> = stop_line.into_iter().chain(settings.start_line).collect();
    let request = gpiocdev::Request::builder()
        .on_chip(chip)
        .with_consumer("spotter-agent")
        .with_lines(&lines)
        .as_input()
        .as_active_low()
        .with_bias(Bias::PullUp)
        .with_edge_detection(EdgeDetection::BothEdges)
        .request()
        .with_context(|| {
            format!(
                "buttons: cannot watch lines {lines:?} of {}; check them, and that this user is in the gpio group",
                chip.display()
            )
        })?;
    // A stop button that latches may be down already. A start button that is must be pressed anew.
    let latched = stop_line.map(|line| request.value(line)).transpose()? == Some(Value::Active);
    let first = latched.then_some(Ok(Edge { button: Button::Stop, pressed: true }));
    let edges = stream::unfold(AsyncRequest::new(request), move |request| async move {
        let edge = request.read_edge_event().await.context("buttons: cannot read the lines").map(|event| Edge {
            button: if Some(event.offset) == stop_line { Button::Stop } else { Button::Start },
            pressed: event.kind == EdgeKind::Rising,
        });
        Some((edge, request))
    });
    Ok(stream::iter(first).chain(edges).boxed())
}
