//! How soon a relay starts, and how quickly it answers.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::anyhow;
use serde_json::{Value, json};

use crate::baseline::Coach;
use crate::client::Client;
use crate::history::{Size, stocked};
use crate::process::{serve, until};
use crate::table::{Times, aside, growth, row};

const CONNECTIONS: usize = 8;
const LOAD_PERIOD: Duration = Duration::from_secs(3);
const ROUNDS: u32 = 5;
const CALLS_OF_EACH: usize = 300;
const SNAPSHOT: &str = "get_coaching_snapshot";

pub fn start(histories: &Path, python: &Path) -> anyhow::Result<()> {
    let (ann, mut ours_mb, mut own_mb, mut theirs_mb) = (stocked(histories, Size::Usual)?, 0.0, 0.0, 0.0);
    let ours = Times::of(21, || {
        let began = Instant::now();
        let (relay, address) = serve(&ann.folder)?;
        Client::initialized(&address, &ann.token)?.ask("tools/list", &json!({}))?;
        let took = began.elapsed();
        (ours_mb, own_mb) = (relay.resident_mb()?, relay.anonymous_mb()?);
        Ok(took)
    })?;
    let theirs = Times::of(5, || {
        let (began, coach) = (Instant::now(), Coach::start(python)?);
        until("garmin-coach-mcp", || Client::initialized(&coach.address, "").map(Some))?
            .ask("tools/list", &json!({}))?;
        let took = began.elapsed();
        theirs_mb = coach.process.resident_mb()?;
        Ok(took)
    })?;
    let measured = format!("{:.0} ms; garmin-coach-mcp {:.0} ms", ours.median(), theirs.median());
    row("Relay's start to its first `tools/list`", "50 ms", measured, ours.median() <= 50.0);
    row(
        "Its memory then",
        "25 MB",
        format!("{ours_mb:.0} MB, {own_mb:.0} of them data; garmin-coach-mcp {theirs_mb:.0} MB"),
        ours_mb <= 25.0,
    );
    Ok(())
}

pub fn calls(histories: &Path, python: &Path) -> anyhow::Result<()> {
    let ann = stocked(histories, Size::Usual)?;
    let ((_relay, address), coach) = (serve(&ann.folder)?, Coach::start(python)?);
    let loads = [(&address, "get_profile"), (&address, "list_proposals"), (&coach.address, "get_athlete")];
    // In turns, since the machine's own speed wanders.
    let mut rates = [0.0; 3];
    for _ in 0..ROUNDS {
        for ((address, tool), rate) in loads.iter().zip(&mut rates) {
            *rate += calls_a_second(address, &ann.token, tool)? / f64::from(ROUNDS);
        }
    }
    let [ours, smallest, theirs] = rates;
    let measured = format!("{:.1} times: {ours:.0} against {theirs:.0}", ours / theirs);
    row("`get_profile` calls a second", "20 times garmin-coach-mcp's `get_athlete`", measured, ours >= 20.0 * theirs);
    aside(
        "… `list_proposals`, whose answer is as small as that one's",
        format!("{:.1} times: {smallest:.0}", smallest / theirs),
    );
    Ok(())
}

fn calls_a_second(address: &str, token: &str, tool: &str) -> anyhow::Result<f64> {
    let params = json!({"name": tool, "arguments": {}});
    until("the server", || Client::initialized(address, token).map(Some))?.ask("tools/call", &params)?;
    let call_on = || {
        let (mut client, began, mut calls) = (Client::initialized(address, token)?, Instant::now(), 0.0);
        while began.elapsed() < LOAD_PERIOD {
            client.ask("tools/call", &params)?;
            calls += 1.0;
        }
        anyhow::Ok(calls / began.elapsed().as_secs_f64())
    };
    std::thread::scope(|scope| {
        let threads = [(); CONNECTIONS].map(|()| scope.spawn(call_on));
        threads.into_iter().map(|thread| thread.join().map_err(|_| anyhow!("a caller panicked"))?).sum()
    })
}

pub fn every_tool(histories: &Path) -> anyhow::Result<()> {
    let mut costs = vec![];
    for (size, leeway) in [(Size::Usual, 1.0), (Size::Tenfold, 2.0)] {
        let ann = stocked(histories, size)?;
        let count = crate::history::count(&ann.folder)?;
        let (relay, address) = serve(&ann.folder)?;
        let mut client = Client::connect(&address, &ann.token)?;
        let first = time(&mut client, SNAPSHOT, &json!({}))?;
        let resident_mb = relay.resident_mb()?;
        let mut timed = vec![];
        for (tool, arguments) in reads(&mut client)? {
            let times = Times::of(CALLS_OF_EACH, || time(&mut client, tool, &arguments))?;
            eprintln!("{tool} {arguments}: {times}");
            timed.push((tool, times));
        }
        timed.sort_by(|one, other| other.1.percentile(99).total_cmp(&one.1.percentile(99)));
        let history = format!("{count} activities");
        for (what, is_snapshot, limit) in [("The slowest read", false, 10.0), ("The snapshot, whole", true, 20.0)] {
            let Some((tool, times)) = timed.iter().find(|(tool, _)| (*tool == SNAPSHOT) == is_snapshot) else {
                continue;
            };
            let (limit, name) = (limit * leeway, if is_snapshot { String::new() } else { format!(" (`{tool}`)") });
            row(
                format!("{what}, {history}"),
                &format!("p99 {limit} ms"),
                format!("{times}{name}"),
                times.percentile(99) <= limit,
            );
        }
        let mut grams = 70_000..;
        let after_write = Times::of(9, || {
            client.call("log_wellness", json!({"weightKg": grams.nth(99).map(|grams| f64::from(grams) / 1000.0)}))?;
            time(&mut client, SNAPSHOT, &json!({}))
        })?;
        let measured = format!("{} ms and {resident_mb:.0} MB; {:.0} ms", first.as_millis(), after_write.median());
        aside("… the first after a start; after a write", measured);
        costs.push((first.as_secs_f64() / count as f64, resident_mb / count as f64));
    }
    growth("activity at the first read", &[("time", costs[0].0, costs[1].0), ("memory", costs[0].1, costs[1].1)]);
    Ok(())
}

fn time(client: &mut Client, tool: &str, arguments: &Value) -> anyhow::Result<Duration> {
    let (params, began) = (json!({"name": tool, "arguments": arguments}), Instant::now());
    client.ask("tools/call", &params).map(|_| began.elapsed())
}

/// Every tool that only reads and stays inside the relay, in each of its views.
fn reads(client: &mut Client) -> anyhow::Result<Vec<(&'static str, Value)>> {
    let runs = client.call("list_activities", json!({"type": "RUN"}))?;
    let mut runs = Vec::from_iter(runs["items"].as_array().into_iter().flatten());
    runs.sort_by_key(|run| run["durationSec"].as_u64());
    let [.., other, longest] = &runs[..] else { return Err(anyhow!("the history has no runs")) };
    let (id, other) = (&longest["id"], &other["id"]);
    let plain = "list_workouts get_profile list_activities get_personal_bests get_race_predictions \
        get_training_status get_fitness_trend get_wellness list_injuries get_weekly_report list_gear \
        get_compliance_report suggest_workout list_proposals list_goals recall get_strength_baseline get_connections";
    let sections = ["brief", "check_in", "score", "sleep", "strength", "memory", "goals", "data_quality"];
    let mut reads = vec![
        (SNAPSHOT, json!({"sections": sections})),
        ("get_plan", json!({"include": ["program", "phase", "constraints", "prescription", "delivery", "versions"]})),
        ("get_monthly_report", json!({"periodKey": longest["date"].as_str().and_then(|date| date.get(..7))})),
        ("get_workout", json!({"workout_id": "brisk-walk"})),
        ("get_reference", json!({"topic": "exercise", "query": "squat"})),
        ("list_activities", json!({"search": "long"})),
        ("get_activity", json!({"activityId": "latest"})),
        ("get_activity", json!({"activityId": id})),
        ("get_activity_streams", json!({"activityId": id})),
        ("compare_activities", json!({"activityId": id, "otherId": other})),
        ("show_chart", json!({"view": "compare", "activityId": id, "otherId": other})),
    ];
    reads.extend(plain.split_whitespace().map(|tool| (tool, json!({}))));
    let mut each = |tool, key: &str, words: &str, base: Value| {
        reads.extend(words.split(' ').map(|word| {
            let mut arguments = base.clone();
            arguments[key] = word.into();
            (tool, arguments)
        }));
    };
    let kinds = "splits hills intervals execution dynamics aerobic hrv threshold_test";
    each("analyze_activity", "kind", kinds, json!({"activityId": id}));
    each("get_training_load", "view", "weeks totals intensity capacity cadence", json!({}));
    each("show_chart", "view", "activity zones map", json!({"activityId": id}));
    each("show_chart", "view", "cadence load fitness plan", json!({}));
    Ok(reads)
}
