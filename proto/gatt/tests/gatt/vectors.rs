//! Packets from real devices, with the values that each must give.

use std::path::PathBuf;

use serde_json::Value;
use spotter_gatt::describe;

/// The file rounds to two decimals.
const TOLERANCE: f64 = 0.011;

#[test]
#[ignore = "needs the shared test files"]
fn every_captured_packet_decodes_as_expected() {
    let folder = PathBuf::from(std::env::var_os("SPOTTER_SHARED").expect("SPOTTER_SHARED names the test files"));
    let file = std::fs::read(folder.join("vectors/ble.json")).expect("vectors/ble.json under SPOTTER_SHARED");
    let vectors: Vec<Value> = serde_json::from_slice(&file).unwrap();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let bytes = |key: &str| vector[key].as_str().map(|text| hex::decode(text).unwrap());
        let uuid = vector["characteristic"].as_str().unwrap().parse().unwrap();
        let (id, expected) = (&vector["id"], vector["expect"].as_object().unwrap());
        let decoded = describe(uuid, &bytes("hex").unwrap(), bytes("prev_hex").as_deref()).unwrap();
        for (key, value) in expected {
            assert!(decoded.get(key).is_some_and(|found| agree(found, value)), "{id}: {key} in {decoded}");
        }
        // For a damaged packet the file lists only the fields that can be trusted.
        if !expected.contains_key("truncated") {
            assert_eq!(decoded.as_object().unwrap().len(), expected.len(), "{id}: more keys in {decoded}");
        }
    }
}

fn agree(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| agree(a, b))
        }
        _ => found.as_f64().zip(expected.as_f64()).map_or(found == expected, |(a, b)| (a - b).abs() <= TOLERANCE),
    }
}
