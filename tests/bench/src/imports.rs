//! How quickly, and in how little memory, `spotter-relay import` takes files in.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{anyhow, ensure};
use jiff::ToSpan;
use rustyfit::{Decoder, DecoderEvent, StreamingIterator};

use crate::baseline::decode_with_sdk;
use crate::history;
use crate::process::{Process, command, run};
use crate::table::{Times, aside, growth, row};

const FIT_WEEKS: u16 = 160;
const FILES_FOR_THE_SDK: usize = 24;

pub fn fit(python: &Path) -> anyhow::Result<()> {
    let mut costs = vec![];
    // A tenth as many of the larger, so that both have about as many bytes.
    for repeats in [1, 10] {
        let folder = tempfile::tempdir()?;
        let files = history::of_weeks(FIT_WEEKS).recordings(repeats).collect::<anyhow::Result<Vec<_>>>()?;
        let paths = Vec::from_iter((0..files.len()).map(|index| folder.path().join(format!("{index:04}.fit"))));
        paths.iter().zip(&files).try_for_each(|(path, file)| std::fs::write(path, file))?;
        let megabytes = |files: &[Vec<u8>]| files.iter().map(Vec::len).sum::<usize>() as f64 / 1e6;
        let rate = |times: Times| megabytes(&files) / times.median() * 1000.0;

        let bare = rate(Times::of(3, || {
            let began = Instant::now();
            files.iter().try_for_each(|file| decode(file)).map(|()| began.elapsed())
        })?);
        let mut peak_mb = 0.0;
        let ours = rate(Times::of(3, || {
            let took;
            (took, peak_mb) = import(folder.path().into(), files.len())?;
            Ok(took)
        })?);
        let what =
            format!("Import of {} FIT files of {:.0} KB", files.len(), 1000.0 * megabytes(&files) / files.len() as f64);
        let measured = format!("{:.1} times: {ours:.0} against {bare:.0} MB/s, in {peak_mb:.0} MB", bare / ours);
        row(what, "4 times bare `rustyfit`'s time", measured, bare <= 4.0 * ours);
        costs.push((bare / ours, peak_mb * files.len() as f64 / megabytes(&files)));
        if repeats == 1 {
            let sdk = megabytes(&files[..FILES_FOR_THE_SDK]) / decode_with_sdk(python, &paths[..FILES_FOR_THE_SDK])?;
            row(
                "… the same",
                "20 times Garmin's SDK",
                format!("{:.0} times its {sdk:.2} MB/s", ours / sdk),
                ours >= 20.0 * sdk,
            );
        }
    }
    growth("byte of a file", &[("time", costs[0].0, costs[1].0), ("memory", costs[0].1, costs[1].1)]);
    Ok(())
}

/// With the library's defaults, on one thread, keeping nothing.
fn decode(file: &[u8]) -> anyhow::Result<()> {
    let mut decoder = Decoder::new();
    let mut stream = decoder.stream(file);
    while let Some(event) = stream.next() {
        if let DecoderEvent::Message(message) = event.map_err(|error| anyhow!("{error}"))? {
            std::hint::black_box(message);
        }
    }
    Ok(())
}

/// Into a new relay: how long the command ran, and its peak in MB.
fn import(path: PathBuf, activities: usize) -> anyhow::Result<(std::time::Duration, f64)> {
    let data = tempfile::tempdir()?;
    run("spotter-relay", data.path(), &["athlete", "add", "ann", "--time-zone", "UTC"])?;
    let mut import = command("spotter-relay", data.path(), &["import", "--athlete", "ann", &path.to_string_lossy()])?;
    let began = Instant::now();
    let peak_mb = Process::start(&mut import)?.finish()?;
    let took = began.elapsed();
    let held = history::count(data.path())?;
    ensure!(held == activities, "{held} activities were stored, of {activities}");
    Ok((took, peak_mb))
}

pub fn apple_health() -> anyhow::Result<()> {
    let mut costs = vec![];
    for days in [375, 3750] {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("export.xml");
        write_health_export(&path, days)?;
        let size_mb = path.metadata()?.len() as f64 / 1e6;
        let (took, peak_mb) = import(path, days as usize)?;
        let what = format!("Import of an Apple Health export of {size_mb:.0} MB");
        let measured = format!("{peak_mb:.0} MB, {:.1} s", took.as_secs_f64());
        costs.push((took.as_secs_f64() / size_mb, peak_mb / size_mb));
        if size_mb < 1000.0 { aside(what, measured) } else { row(what, "100 MB", measured, peak_mb < 100.0) }
    }
    growth("byte", &[("time", costs[0].0, costs[1].0), ("memory", costs[0].1, costs[1].1)]);
    Ok(())
}

/// Each day has a night, a run, and a watch's heart rate and steps. As in the real thing, records come by type.
fn write_health_export(path: &Path, days: i32) -> anyhow::Result<()> {
    const WATCH: &str = r#"sourceName="Ann's Watch" sourceVersion="11.2" device="&lt;&lt;HKDevice: 0x300a1c5a0&gt;, name:Apple Watch, manufacturer:Apple Inc., model:Watch, hardware:Watch7,1, software:11.2&gt;""#;
    let mut file = BufWriter::new(File::create(path)?);
    let today = history::of_weeks(0).today;
    let dates = || today.saturating_sub(days.days()).series(1.day()).take_while(|date| *date < today);
    let span = |date, from: u32, minutes: u32| {
        let at = |minute| format!("{date} {:02}:{:02}:00 +0100", minute / 60, minute % 60);
        format!(r#"creationDate="{1}" startDate="{0}" endDate="{1}""#, at(from), at(from + minutes))
    };
    writeln!(file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<HealthData locale=\"en_GB\">")?;
    let kinds = [
        ("HeartRate", "count/min", 480),
        ("StepCount", "count", 200),
        ("RestingHeartRate", "count/min", 1),
        ("HeartRateVariabilitySDNN", "ms", 6),
    ];
    for (kind, unit, a_day) in kinds {
        for (date, index) in dates().flat_map(|date| (0..a_day).map(move |index| (date, index))) {
            let (when, value) = (span(date, index * (1438 / a_day), 1), 50 + (index * 7 + date.day() as u32) % 23);
            writeln!(
                file,
                r#" <Record type="HKQuantityTypeIdentifier{kind}" {WATCH} unit="{unit}" {when} value="{value}"/>"#
            )?;
        }
    }
    for (date, index) in dates().flat_map(|date| (0..21).map(move |index| (date, index))) {
        let (when, stage) = (span(date, 20 * index, 20), ["Core", "Deep", "REM"][index as usize % 3]);
        let value = format!("HKCategoryValueSleepAnalysisAsleep{stage}");
        writeln!(file, r#" <Record type="HKCategoryTypeIdentifierSleepAnalysis" {WATCH} {when} value="{value}"/>"#)?;
    }
    for date in dates() {
        let when = span(date, 1080, 45);
        writeln!(
            file,
            r#" <Workout workoutActivityType="HKWorkoutActivityTypeRunning" duration="45" durationUnit="min" {WATCH} {when}>"#
        )?;
        writeln!(
            file,
            r#"  <WorkoutStatistics type="HKQuantityTypeIdentifierDistanceWalkingRunning" sum="8" unit="km"/>"#
        )?;
        writeln!(file, " </Workout>")?;
    }
    writeln!(file, "</HealthData>")?;
    Ok(file.flush()?)
}
