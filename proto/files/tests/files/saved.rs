//! Files as people save them, and text that tries to be something else.

use serde_json::json;
use spotter_files::workout::{Format, MAX_BYTES, write};

use crate::round_trip::THRESHOLDS;
use crate::workouts::*;

const ZWO: &str = include_str!("../samples/ride.zwo");
const ERG: &str = include_str!("../samples/tempo.erg");
const MRC: &str = include_str!("../samples/sweet-spot.mrc");
const JSON: &str = include_str!("../samples/hills.json");

#[test]
fn encodings_and_line_ends_make_no_difference() {
    for text in [ZWO, ERG, MRC, JSON] {
        let marked = format!("\u{feff}{text}");
        let forms: [Vec<u8>; 7] = [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            format!("\n  {text}\x1a").into(),
            format!("```text\n{text}```\n").into(),
        ];
        for form in forms {
            assert_eq!(read(form), read(text));
        }
    }
}

#[test]
fn an_old_windows_file_is_read_with_a_warning() {
    let bytes: Vec<u8> = ERG.chars().map(|c| if c == ',' { 0x96 } else { u8::try_from(c).unwrap() }).collect();
    let read = read(bytes);
    assert_eq!(read.workout.description.unwrap(), "Up the Côte– then down");
    assert_warns(&read.warnings, "Windows-1252");
}

#[test]
fn zwo_is_read_however_it_is_spelled() {
    for form in [
        ZWO.replace("&amp;", "&").replace("&lt;", "<"),
        ZWO.replace("=\"0.", "=\"0,").replace("1.125", "1,125"),
        ZWO.replace("Duration", "DURATION").replace("<Warmup", "<WARMUP").replace("FreeRide", "Freeride"),
        ZWO.replace("Côte &amp; back", "C&#244;te <!-- name --><![CDATA[& back]]>"),
        ZWO.replace('"', "'").replace("Power=", "Power = ").replace(">bike<", "> Bike <"),
    ] {
        assert_eq!(read(&form), read(ZWO), "{form}");
    }
}

#[test]
fn rows_are_read_however_they_are_parted() {
    let (rows, messages) = ERG.split_at(ERG.find("[COURSE TEXT]").unwrap());
    let with_commas = rows.replace('.', ",").replace(",erg", ".erg");
    for form in [
        ERG.replace('\t', "   "),
        rows.replace('\t', ",") + messages,
        rows.replace('\t', ", ") + messages,
        with_commas.replace('\t', ";") + messages,
        with_commas + messages,
        ERG.replace("COURSE", "course").replace("MINUTES WATTS", "Minutes\tWatts").replace(" = ", "\u{a0}=\u{a0}"),
        format!("; From a spreadsheet\n{}", ERG.replace("DATA]\n", "DATA]\t\n\t\n")),
    ] {
        assert_eq!(read(&form), read(ERG), "{form}");
    }
}

#[test]
fn text_stays_text_in_every_format() {
    let text = "a\r\n[END COURSE HEADER]\n[COURSE DATA]\n0\t999\u{2028}\"/></name><Ramp Duration='9'/>&amp;\0z";
    let step = json!({"name": text, "duration_secs": 60, "ftp_pct": 50, "cues": [{"text": text}]});
    let mut ride = workout("cycling", json!([step]));
    (ride.name, ride.description) = (text.into(), Some(text.into()));
    for &format in Format::ALL {
        let written = write(&ride, format, THRESHOLDS).unwrap();
        assert!(!written.warnings.concat().contains(char::is_control));
        let back = read(written.bytes).workout;
        assert_eq!(back.total_seconds(), Some(60), "{format}");
        for kept in [&back.name, back.description.as_ref().unwrap(), &back.steps().next().unwrap().cues[0].text] {
            assert!(kept.starts_with('a') && kept.contains("'9'/>&amp;") && kept.ends_with('z'), "{format}: {kept}");
        }
    }
}

#[test]
fn long_text_is_cut_and_the_workout_kept() {
    let read = read(ZWO.replace("Côte", &"跑".repeat(200)));
    assert_eq!(read.workout.name, "跑".repeat(120));
    assert_warns(&read.warnings, "name: text is cut");
}

#[test]
fn what_is_no_workout_is_refused_with_the_cause() {
    assert_unreadable(" \n", "empty");
    assert_unreadable("Ride for an hour", "not a JSON, ZWO, ERG, MRC or FIT workout");
    assert_unreadable(b"\x89PNG\0\0", "not UTF-8");
    assert_unreadable(vec![b' '; MAX_BYTES + 1], "too large");
    assert_unreadable(JSON.replace("speed_kmh", "sped_kmh"), "line 6");
    assert_unreadable("{\"steps\": [".repeat(10_000), "recursion limit");
}

#[test]
fn repeats_cannot_multiply_cues_into_a_huge_file() {
    let step = json!({"duration_secs": 9, "ftp_pct": 50, "cues": vec![json!({"text": "Go"}); 3]});
    let ride = workout("cycling", json!([{"repeat": 1000, "steps": [step]}]));
    assert_unwritable(&ride, Format::Zwo, "over 2000 cues");
    assert_unwritable(&ride, Format::Mrc, "over 2000 cues");
}

#[test]
fn a_warning_is_said_once_for_many_steps() {
    let ride =
        workout("cycling", json!([{"repeat": 50, "steps": [{"duration_secs": 9, "ftp_pct": 50, "hr_bpm": 130}]}]));
    let warnings = write(&ride, Format::Mrc, THRESHOLDS).unwrap().warnings;
    assert_eq!(warnings, ["step 1, step 2, step 3 and 47 more: MRC has no heart rates, so they are left out"]);
}
