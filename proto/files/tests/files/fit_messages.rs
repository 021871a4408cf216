//! FIT files taken apart: by the library that writes them, and by Garmin's own decoder.

use std::path::PathBuf;
use std::process::Command;

use rustyfit::Decoder;
use rustyfit::profile::typedef::MesgNum;
use rustyfit::proto::Message;
use serde_json::Value;

pub fn all<T: for<'a> From<&'a Message>>(bytes: &[u8], kind: MesgNum) -> Vec<T> {
    let file = Decoder::new().decode(bytes).unwrap().unwrap();
    file.messages.iter().filter(|message| message.num == kind).map(T::from).collect()
}

/// The messages by kind, as Garmin's Python SDK reads them on a computer that is not on UTC.
pub fn by_garmin(bytes: &[u8]) -> Value {
    const SCRIPT: &str = "
import json, sys
from garmin_fit_sdk import Decoder, Stream
assert Decoder(Stream.from_file(sys.argv[1])).check_integrity()
messages, errors = Decoder(Stream.from_file(sys.argv[1])).read()
assert not errors, errors
print(json.dumps(messages, default=lambda time: time.isoformat()))";
    let tools = PathBuf::from(std::env::var_os("SPOTTER_TEST_TOOLS").expect("SPOTTER_TEST_TOOLS names the tools"));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let mut python = Command::new(tools.join("python/bin/python"));
    let output = python.env("TZ", "JST-9").args(["-c", SCRIPT]).arg(file.path()).output().expect("Python is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Each message has the fields given for it, where `null` stands for absent.
#[track_caller]
pub fn assert_fields(messages: &Value, expected: Value) {
    let (messages, expected) = (messages.as_array().unwrap(), expected.as_array().unwrap());
    assert_eq!(messages.len(), expected.len(), "{messages:?}");
    for (message, fields) in messages.iter().zip(expected) {
        for (name, value) in fields.as_object().unwrap() {
            let same_number = value.is_number() && message[name].as_f64() == value.as_f64();
            assert!(same_number || message[name] == *value, "{name} is not {value} in {message}");
        }
    }
}
