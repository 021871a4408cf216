//! Results as text for a terminal. Names come from users and devices, so each line is made printable.

use spotter_model::gym::{Answer, DeviceStatus, LastWorkout, Metric, Nearby, Progress, Status, TargetStatus, Upload};
use spotter_model::text::{clock, printable};

use crate::local::Response;
use crate::relay::LinkState;
use crate::settings::Settings;

pub fn answer(answer: &Answer) -> String {
    let text = match answer {
        Answer::Stop(report) => report.to_string(),
        Answer::Armed(armed) => format!("{}: {}", armed.state, armed.instruction),
        Answer::Target(status) => target(status),
        Answer::Devices(inventory) => phrases(inventory.paired.iter().map(|paired| Some(device(&paired.device)))),
        Answer::Done(text) => text.clone(),
    };
    printable(&text).into()
}

pub fn nearby(device: &Nearby) -> String {
    let roles = device.roles.iter().map(|role| role.as_str()).collect::<Vec<_>>().join(" or ");
    let signal = device.signal_dbm.map_or("connected to this computer".into(), |dbm| format!("{dbm} dBm"));
    format!("{}  {roles:14}  {} ({signal})", device.address, printable(device.name.as_deref().unwrap_or("no name")))
}

pub fn settings(settings: &Settings) -> String {
    let limits = &settings.engine.limits;
    let ceiling =
        limits.heart_rate_ceiling.map_or("no general heart-rate ceiling".into(), |ceiling| ceiling.to_string());
    let limits = format!("{}, {}, {}, {ceiling}", limits.max_speed, limits.max_incline, limits.max_power);
    let devices = settings.engine.devices.iter().map(|device| (device.role.as_str(), device.address.to_string()));
    let ceilings =
        settings.engine.ceilings.iter().map(|(athlete, ceiling)| ("ceiling", format!("{ceiling} for {athlete}")));
    table([("settings", "valid".into()), ("limits", limits)].into_iter().chain(ceilings).chain(devices))
}

pub fn status_json(response: &Response) -> serde_json::Result<String> {
    let mut json = serde_json::to_value(&response.status)?;
    json["relay"] = relay(&response.relay).into();
    json["link"] = transport(&response.relay).into();
    Ok(json.to_string())
}

pub fn status(Response { status, relay: link, .. }: &Response) -> String {
    let paused_by = status.workout.as_ref().and_then(|workout| workout.paused_by);
    let mut rows =
        vec![("state", paused_by.map_or(status.state.to_string(), |cause| format!("{} ({cause})", status.state)))];
    rows.extend(status.workout.iter().flat_map(progress));
    rows.extend(status.cue.clone().map(|cue| ("cue", cue)));
    rows.extend(Some(readings(status)).filter(|readings| !readings.is_empty()).map(|readings| ("now", readings)));
    rows.extend(status.targets.iter().map(|status| ("target", target(status))));
    rows.extend(status.stop.as_ref().map(|stop| ("stop", stop.to_string())));
    rows.extend(status.warnings.iter().map(|warning| ("warning", warning.message.clone())));
    rows.extend(status.devices.iter().map(|status| (status.role.as_str(), device(status))));
    rows.extend(status.last_workouts.iter().map(|last| ("last", last_workout(last))));
    rows.push(("relay", relay(link)));
    rows.extend(transport(link).map(|transport| ("link", transport)));
    table(rows)
}

fn table<'a>(rows: impl IntoIterator<Item = (&'a str, String)>) -> String {
    rows.into_iter().map(|(label, text)| format!("{label:15} {}", printable(&text))).collect::<Vec<_>>().join("\n")
}

fn phrases(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn progress(workout: &Progress) -> impl Iterator<Item = (&'static str, String)> {
    let left = |seconds: Option<u32>| seconds.map(|seconds| format!("{} left", clock(seconds)));
    let whole = phrases([
        Some(workout.name.clone()),
        workout.athlete.as_ref().map(ToString::to_string),
        Some(format!("{} done", clock(workout.elapsed_secs))),
        left(workout.remaining_secs),
    ]);
    let step = workout.step.as_ref().map(|step| {
        let distance = step.remaining_m.map(|distance| format!("{distance} left"));
        phrases([
            Some(format!("{} of {}", step.number, step.count)),
            step.name.clone(),
            left(step.remaining_secs),
            distance,
        ])
    });
    [("workout", whole)].into_iter().chain(step.map(|step| ("step", step)))
}

fn readings(status: &Status) -> String {
    let shown = |metric: Option<Metric>, unit: &str, decimals: usize| {
        metric.map(|metric| format!("{:.decimals$} {unit}", metric.value))
    };
    phrases([
        shown(status.metrics.speed, "km/h", 1),
        status.readings.incline_pct.map(|incline| format!("incline {incline}")),
        shown(status.metrics.power, "W", 0),
        shown(status.metrics.cadence, "a minute", 0),
        shown(status.metrics.heart_rate, "bpm", 0),
        status.readings.distance_m.map(|distance| format!("{:.2} km", distance.0 / 1000.0)),
    ])
}

fn target(target: &TargetStatus) -> String {
    format!("{} {}, set by {}, {}", target.kind, target.value, target.set_by, target.outcome)
}

fn device(device: &DeviceStatus) -> String {
    phrases([
        Some(device.name.clone().unwrap_or_else(|| device.address.to_string())),
        device.athlete.as_ref().map(ToString::to_string),
        Some(if device.connected { "connected" } else { "not connected" }.into()),
        device.battery_pct.map(|percent| format!("battery {percent} %")),
    ])
}

fn last_workout(last: &LastWorkout) -> String {
    phrases([
        Some(last.name.clone()),
        last.athlete.as_ref().map(ToString::to_string),
        Some(last.ended.to_string()),
        last.reason.clone(),
        last.recording
            .as_ref()
            .zip(last.upload.as_ref())
            .map(|(id, upload)| format!("recording {id} {}", upload.relay)),
        last.upload.as_ref().and_then(garmin).map(|state| format!("Garmin {state}")),
    ])
}

pub fn garmin(upload: &Upload) -> Option<String> {
    let state = upload.garmin?;
    Some(upload.garmin_detail.as_ref().map_or(state.to_string(), |detail| format!("{state}: {detail}")))
}

fn transport(link: &LinkState) -> Option<String> {
    if let LinkState::Connected(transport) = link { Some(transport.to_string()) } else { None }
}

fn relay(link: &LinkState) -> String {
    match link {
        LinkState::NotEnrolled => "not enrolled".into(),
        LinkState::Connecting => "connecting".into(),
        LinkState::Connected(_) => "connected".into(),
        LinkState::Down(why) => format!("down: {why}"),
    }
}
