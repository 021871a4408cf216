//! What the analyses make of the made-up history.

use jiff::ToSpan;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use spotter_demo::History;
use spotter_relay::{AthleteChange, Relay, Settings};

#[tokio::test]
async fn they_find_what_was_built_into_the_athlete() {
    let folder = tempfile::tempdir().unwrap();
    let (relay, sam) = (Relay::open(folder.path(), Settings::default()).await.unwrap(), "sam".parse().unwrap());
    relay.add_athlete(&sam, AthleteChange { time_zone: Some("UTC".into()), ..AthleteChange::default() }).await.unwrap();
    let today = TimeZone::UTC.to_datetime(jiff::Timestamp::now()).date();
    let history = History { zone: TimeZone::UTC, weeks: 12, recorded_weeks: 4, ..History::until(today) };
    history.load(&relay, &sam).await.unwrap();
    let ask = async |tool, arguments| relay.call_tool(&sam, tool, arguments).await.unwrap();
    let analysed = async |name: &str, kind: &str| {
        let listed = ask("list_activities", json!({"from": today - 84.days(), "search": name})).await;
        ask("analyze_activity", json!({"activityId": listed["items"][0]["id"], "kind": kind})).await[kind].take()
    };
    let is_near =
        |value: &Value, expected: f64, margin| value.as_f64().is_some_and(|it| (it - expected).abs() < margin);

    assert_eq!(analysed("Long run", "aerobic").await["verdict"], "good");
    let reserve = analysed("Critical power test", "aerobic").await["wPrime"].take();
    assert!(reserve["verdict"] == "emptied" && is_near(&reserve["criticalPowerWatts"], 250.0, 12.0), "{reserve}");
    assert_eq!(analysed("Sweet spot", "aerobic").await["wPrime"]["verdict"], "shallow");
    assert_eq!(analysed("Endurance ride", "hrv").await["verdict"], "easy");
    let threshold = analysed("Step test", "hrv").await["aerobicThreshold"].take();
    assert!(is_near(&threshold["heartRate"], 150.0, 8.0), "{threshold}");

    let limit =
        async |name, value| ask("update_profile", json!({"methodology": [{"name": name, "value": value}]})).await;
    assert_eq!(analysed("Long run", "hills").await["verdict"], "no_climbs");
    limit("climbGradePct", 1.0).await;
    assert_ne!(analysed("Long run", "hills").await["verdict"], "no_climbs");

    for view in ["weeks", "intensity", "capacity", "cadence"] {
        let verdict = ask("get_training_load", json!({"view": view})).await[view]["verdict"].take();
        assert!(verdict.as_str().is_some_and(|verdict| verdict != "too_little_data"), "{view}: {verdict}");
    }
    assert_eq!(ask("list_gear", json!({})).await["total"], 3);
    assert_eq!(ask("get_fitness_trend", json!({"targetDate": today + 21.days()})).await["taper"]["verdict"], "reached");
}
