use prost::Message;
use serde_json::json;
use spotter_model::gym::{
    Adjustment, Answer, Armed, Command, Echo, Inventory, Refusal, Request, Role, Start, State, Status, StopOutcome,
};
use spotter_model::workout::{Thresholds, Workout};
use spotter_model::{BootId, Grade, Kph, Watts};

use super::*;
use crate::Digest;

fn full_status() -> Status {
    let metric = |value: f64, source| json!({"value": value, "source": source, "age_ms": 40});
    serde_json::from_value(json!({
        "state": "paused", "stop_count": 3,
        "workout": {"recording": "b-1", "athlete": "安娜", "workout_id": "easy", "name": "Easy", "sport": "running",
            "elapsed_secs": 5, "remaining_secs": 6, "paused_by": "console", "step": {"number": 1, "count": 2,
            "name": "Warm-up", "elapsed_secs": 3, "remaining_secs": 4, "remaining_m": 7.5, "next": "Steady"},
            "course": {"scale": 0.9, "extension_secs": 30, "top_speed_kmh": 10, "top_steered_kmh": 11,
            "has_free_step": true, "next": "harder", "previous": "easier"}},
        "targets": [{"kind": "speed_kmh", "value": 8.1, "set_by": "override", "outcome": "observed"}],
        "readings": {"speed_kmh": 1, "incline_pct": 2, "distance_m": 3, "power_w": 0, "cadence_rpm": 5, "power_w_pm": 6,
            "cadence_rpm_pm": 7, "cadence_rpm_csc": 8, "cadence_spm": 9, "hr_bpm": 10, "rr_latest_ms": 11},
        "metrics": {"power": metric(1.0, "power_meter"), "cadence": metric(2.0, "csc"),
            "heart_rate": metric(3.0, "strap"), "speed": metric(4.0, "machine")},
        "devices": [{"role": "strap", "address": "C4:7F:51:0A:12:9E", "name": "H", "athlete": "安娜",
            "connected": true, "battery_pct": 80}],
        "cue": "Go", "warnings": [{"code": "c", "message": "m"}], "stop": {"outcome": "slowing", "detail": "d"},
        "last_workouts": [{"athlete": "bo", "name": "Ride", "ended": "fault", "reason": "r", "recording": "b-0",
            "upload": {"relay": "pending", "garmin": "needs_consent", "garmin_detail": "g"}}],
    }))
    .unwrap()
}

fn request(command: Command) -> Request {
    let boot = BootId::from_random(7);
    let echo = Echo { recording: Some(boot.recording(1)), boot, heartbeat: 9, stop_count: 2 };
    Request {
        athlete: "ann".parse().unwrap(),
        command,
        echo: Some(echo),
        trace: "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01".parse().ok(),
    }
}

#[test]
fn all_that_an_agent_says_survives_the_wire() {
    let heartbeat = Heartbeat { number: 4, status: full_status() };
    let boot = BootId::from_random(7);
    let replies = [
        Err(Refusal::new("over_limit", "too fast")),
        Ok(Answer::Stop(full_status().stop.unwrap())),
        Ok(Answer::Armed(Armed { recording: boot.recording(1), state: State::Ready, instruction: "Pedal".into() })),
        Ok(Answer::Target(full_status().targets[0])),
        Ok(Answer::Done("done".into())),
        Ok(Answer::Devices(Inventory::default())),
        Ok(Answer::Devices(Inventory { paired: vec![], nearby: Some(vec![]) })),
        Ok(Answer::Devices(
            serde_json::from_value(json!({
                "paired": [{"role": "trainer", "address": "C4:7F:51:0A:12:9E", "connected": true, "doubled": false,
                    "obeys": {"speed": true, "power": false, "stop": true}}],
                "nearby": [{"address": "C4:7F:51:0A:12:9F", "name": "K", "roles": ["trainer", "power_meter"],
                    "signal_dbm": -60, "connected": true}]}))
            .unwrap(),
        )),
    ];
    let replies = replies.map(|reply| FromAgent::Reply { id: CommandId(8), reply, heartbeat: heartbeat.clone() });
    let others = [
        FromAgent::Hello(Hello::new(boot, heartbeat)),
        FromAgent::Heartbeat(Heartbeat { number: 0, status: Status::default() }),
    ];
    for message in replies.into_iter().chain(others) {
        let bytes = wire::FromAgent::from(message.clone()).encode_to_vec();
        assert_eq!(wire::FromAgent::decode(&bytes[..]).unwrap().try_into(), Ok(message));
    }
}

#[test]
fn all_that_a_relay_says_survives_the_wire() {
    let thresholds = Thresholds { power: Some(Watts(250.0)), speed: Some(Kph(13.1)) };
    let document = r#"{"name": "T", "sport": "cycling", "steps": [{"duration_secs": 60, "ftp_pct": 80}]}"#;
    let start = Start { workout_id: "t".parse().ok(), workout: Workout::from_json(document).unwrap(), thresholds };
    let commands = [
        Command::Stop,
        Command::Adjust(Adjustment::Pause),
        Command::Adjust(Adjustment::Resume),
        Command::Adjust(Adjustment::Skip { step: 2 }),
        Command::Adjust(Adjustment::Back { step: 3 }),
        Command::Adjust(Adjustment::Extend { step: 4, seconds: 60 }),
        Command::Adjust(Adjustment::Scale { percent: 92.5 }),
        Command::Adjust(Adjustment::Cue { text: "走".into() }),
        Command::ListDevices { scan: true },
        Command::Pair { role: Role::Strap, address: None },
        Command::Pair { role: Role::Trainer, address: "C4:7F:51:0A:12:9E".parse().ok() },
        Command::Start(Box::new(start)),
        Command::SetSpeed(Kph(8.1)),
        Command::SetIncline(Grade(0.0)),
        Command::SetPower(Watts(200.0)),
    ];
    let commands = commands.map(|command| FromRelay::Command { id: CommandId(5), request: Ok(request(command)) });
    let athletes = vec![Athlete { name: "ann".parse().unwrap(), thresholds }];
    let others = [FromRelay::Welcome(Welcome { protocol_version: 1, athletes }), FromRelay::Heartbeat];
    for message in commands.into_iter().chain(others).chain(GOODBYES.map(|(why, _)| FromRelay::Goodbye(why))) {
        let bytes = wire::FromRelay::from(message.clone()).encode_to_vec();
        assert_eq!(wire::FromRelay::decode(&bytes[..]).unwrap().try_into(), Ok(message));
    }
}

#[test]
fn a_command_from_a_newer_relay_is_refused_by_its_id() {
    // Field 3 (a command) holding id 9 and an empty field 15.
    let message = wire::FromRelay::decode(&[0x1a, 4, 0x08, 9, 0x7a, 0][..]).unwrap();
    let Ok(FromRelay::Command { id, request: Err(refusal) }) = message.try_into() else { panic!("not refused") };
    assert_eq!((id, refusal.code.as_str()), (CommandId(9), "unknown_command"));
}

#[test]
fn a_malformed_command_is_refused_naming_the_field() {
    let good = wire::Command::from(request(Command::SetSpeed(Kph(8.0))));
    let start = wire::Start { workout_json: "{}".into(), ..Default::default() };
    for (field, bad) in [
        ("speed_kmh", wire::Command { kind: Some(wire::command::Kind::SetSpeedKmh(f64::NAN)), ..good.clone() }),
        ("workout", wire::Command { kind: Some(wire::command::Kind::Start(start)), ..good.clone() }),
        ("echo", wire::Command { echo: None, ..good.clone() }),
        ("athlete", wire::Command { athlete: String::new(), ..good }),
    ] {
        let refusal = command::read(bad).unwrap_err();
        assert!(refusal.code == "malformed_command" && refusal.message.contains(field), "{refusal}");
    }
}

#[test]
fn a_stop_is_read_whatever_comes_with_it() {
    let stop = wire::Command { athlete: "/".into(), echo: Some(Default::default()), ..request(Command::Stop).into() };
    assert_eq!(command::read(stop).unwrap().command, Command::Stop);
}

#[test]
fn unknown_words_cost_only_their_entry_and_never_confirm_a_stop() {
    let mut status = wire::Status::from(full_status());
    status.devices[0].role = "rower".into();
    status.stop.as_mut().unwrap().outcome = "parked".into();
    status.readings.as_mut().unwrap().hr_bpm = Some(f64::INFINITY);
    let status = Status::try_from(status).unwrap();
    assert_eq!((status.devices.len(), status.targets.len(), status.readings.hr_bpm), (0, 1, None));
    assert_eq!(status.stop.unwrap().outcome, StopOutcome::Unconfirmed);
}

#[test]
fn a_chunk_must_be_whole_and_inside_its_recording() {
    let chunk = |size: u64, offset, length| {
        let recording = "b-1".parse().unwrap();
        let chunk = Chunk { recording, size, sha256: Digest::of(b""), offset, data: vec![0; length] };
        Chunk::try_from(wire::UploadChunk::from(chunk)).is_ok()
    };
    assert!(chunk(10, 0, 0) && chunk(10, 0, 10) && chunk(1 << 20, 0, CHUNK_BYTES));
    assert!(!chunk(10, 0, 11) && !chunk(10, 0, 5) && !chunk(10, u64::MAX, 1));
}
