use std::time::Duration;

use spotter_gatt::Uuid16;
use spotter_sim::capture::Capture;
use spotter_sim::{Device, Event, Gym};

const REPORT: &str = r#"{"spotter_capture":1}
{"ms":5000,"device":"treadmill","event":"connected"}
{"ms":5000,"device":"treadmill","event":"read","uuid":"2AD4","hex":"6400b0040a00"}
{"ms":5010,"device":"treadmill","event":"written","uuid":"2AD9","hex":"00"}
{"ms":5100,"device":"treadmill","event":"notified","uuid":"2AD9","hex":"800004"}
{"ms":6000,"device":"treadmill","event":"notified","uuid":"2ACD","hex":"0000e803"}
{"ms":7000,"device":"treadmill","event":"disconnected"}
{"ms":9000,"device":"trea"#;

#[test]
fn a_report_plays_back_its_reads_replies_packets_and_lost_link() {
    let (mut gym, device) = (Gym::replaying(Capture::parse(REPORT).unwrap()), Device::Treadmill);
    assert_eq!(gym.advertisements().len(), 1);
    gym.connect(device).unwrap();
    assert_eq!(gym.read(device, Uuid16::SPEED_RANGE).unwrap(), [0x64, 0, 0xb0, 4, 0x0a, 0]);
    assert!(gym.read(device, Uuid16::INCLINE_RANGE).is_err());
    gym.subscribe(device, Uuid16::CONTROL_POINT).unwrap();
    gym.subscribe(device, Uuid16::TREADMILL_DATA).unwrap();
    let notified = |uuid, bytes: &[u8]| Some(Event::Notified { device, uuid, bytes: bytes.into() });

    for (request, reply) in [(0, notified(Uuid16::CONTROL_POINT, &[0x80, 0, 4])), (7, None)] {
        gym.write(device, Uuid16::CONTROL_POINT, &[request]).unwrap();
        assert_eq!(gym.poll_event(), reply);
    }
    for (ms, event) in [
        (750, None),
        (250, notified(Uuid16::TREADMILL_DATA, &[0, 0, 0xe8, 3])),
        (1000, Some(Event::Dropped { device })),
    ] {
        gym.advance(Duration::from_millis(ms));
        assert_eq!(gym.poll_event(), event);
    }
    assert!(gym.connect(device).is_err());
}

#[test]
fn a_file_that_is_no_capture_is_refused_by_its_line() {
    for (text, message) in [
        ("", "line 1: no device"),
        ("{\"spotter_capture\":2}\n", "line 1: the capture is from a newer agent"),
        (&REPORT.replace("0000e803", "xyz"), "line 6: this is not a line"),
        (&REPORT.replace("\"connected\"", "\"write_failed\""), "line 2: there is traffic before"),
    ] {
        let error = Capture::parse(text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
