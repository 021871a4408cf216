use serde_json::json;
use spotter_link::Goodbye;
use spotter_model::gym::{Command, Status, StopOutcome};
use spotter_model::workout::Thresholds;
use spotter_model::{Grade, Kph, Watts};
use spotter_relay::AthleteChange;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::*;

const SAFETY_KEY: &str = "Use the safety key";

#[tokio::test]
async fn both_eras_start_watch_adjust_and_stop_a_workout() {
    for modern in [false, true] {
        let gym = Gym::new().await;
        let thresholds = Thresholds { power: Some(Watts(240.0)), speed: None };
        gym.admin.update_athlete(&name("ann"), AthleteChange { time_zone: None, thresholds }).await.unwrap();
        let agent = gym.agent("pi", Status::default()).await;
        let ann = if modern { gym.ann.modern() } else { gym.ann.clone() };
        ann.ok("create_workout", easy_run()).await;

        let started = ann.ok("start_workout", json!({"workoutId": "easy-40"})).await;
        assert_eq!(pick(&started, "state instruction activity_id"), json!(["ready", "Start the belt", "b-1"]));
        let Command::Start(start) = agent.commands().remove(0) else { panic!("no start") };
        assert_eq!((json!(start.workout), start.thresholds), (easy_run(), thresholds));

        let status = ann.status().await;
        assert_eq!(pick(&status, "online state elapsed_secs step/name"), json!([true, "running", 65, "Warm-up"]));
        assert_eq!(pick(&status, "speed_kmh hr_bpm power_w metrics/power"), json!([8.1, 137.0, 0.0, null]));
        let last = pick(&status["last_workout"], "ended activity_id upload/relay");
        assert_eq!(last, json!(["completed", "b-0", "delivered"]));

        assert_eq!(ann.ok("set_speed", json!({"speed_kmh": "9.5"})).await["outcome"], "observed");
        ann.ok("set_incline", json!(r#"{"inclinePct": 2}"#)).await;
        ann.ok("set_target_power", json!({"power_w": 200.0})).await;
        assert_eq!(gym.client("ann", "read").await.ok("stop_workout", json!({})).await["outcome"], "stopped");
        let rest = [
            Command::SetSpeed(Kph(9.5)),
            Command::SetIncline(Grade(2.0)),
            Command::SetPower(Watts(200.0)),
            Command::Stop,
        ];
        assert_eq!(agent.commands()[1..], rest);
    }
}

#[tokio::test]
async fn an_agents_refusal_reaches_the_caller_with_its_code() {
    let gym = Gym::new().await;
    let _agent = gym.agent("pi", running(None)).await;
    gym.ann.ok("create_workout", easy_run()).await;
    assert_eq!(gym.ann.refused("set_speed", json!({"speed_kmh": 30})).await, "over_limit: the limit is 16 km/h");
    assert_starts(&gym.ann.refused("start_workout", json!({"workout_id": "easy-40"})).await, "already_running: ");
}

#[tokio::test]
async fn the_next_command_echoes_what_the_last_one_did() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", Status::default()).await;
    gym.ann.ok("create_workout", easy_run()).await;
    gym.ann.ok("stop_workout", json!({})).await;
    gym.ann.ok("start_workout", json!({"workout_id": "easy-40"})).await;
    gym.ann.ok("set_speed", json!({"speed_kmh": 9})).await;
    let echoes: Vec<_> = agent.script().requests.iter().map(|request| request.echo.clone().unwrap()).collect();
    let seen: Vec<_> = echoes.iter().map(|echo| (echo.stop_count, echo.recording.is_some())).collect();
    assert_eq!(seen, [(0, false), (1, false), (1, true)]);
    assert!(echoes.is_sorted_by(|earlier, later| earlier.heartbeat < later.heartbeat));
}

#[tokio::test]
async fn a_command_held_up_past_a_stop_does_not_echo_that_stop() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    let token = gym.admin.create_token(&name("ann"), "slow", "machine".parse().unwrap()).await.unwrap();
    let params = json!({"name": "set_speed", "arguments": {"speed_kmh": 12}});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).to_string();
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\ncontent-type: application/json\r\n\
         content-length: {}\r\nexpect: 100-continue\r\nconnection: close\r\n\r\n",
        token.expose(),
        body.len()
    );
    let mut slow = tokio::net::TcpStream::connect(gym.address).await.unwrap();
    slow.write_all(head.as_bytes()).await.unwrap();
    // The relay asks for the body once it has taken the request in.
    slow.read_u8().await.unwrap();
    gym.ann.ok("stop_workout", json!({})).await;
    slow.write_all(body.as_bytes()).await.unwrap();
    let mut answer = String::new();
    slow.read_to_string(&mut answer).await.unwrap();
    match agent.script().requests.get(1) {
        Some(late) => assert_eq!(late.echo.as_ref().unwrap().stop_count, 0),
        None => assert!(answer.contains("stale_command"), "{answer}"),
    }
}

#[tokio::test]
async fn without_an_agent_status_is_empty_and_commands_say_why() {
    let gym = Gym::new().await;
    for code in ["no_agent: ", "agent_offline: "] {
        let status = gym.ann.status().await;
        assert_eq!(pick(&status, "online state speed_kmh hr_bpm metrics/speed"), json!([false, null, 0.0, 0.0, null]));
        assert_starts(&gym.ann.refused("set_speed", json!({"speed_kmh": 9})).await, code);
        let stop = gym.ann.refused("stop_workout", json!({})).await;
        assert!(stop.starts_with(SAFETY_KEY) && stop.contains("unreachable"), "{stop}");
        gym.enrol("ann", "pi").await;
    }
}

#[tokio::test]
async fn a_silent_agent_shows_no_readings_and_is_then_dropped() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    agent.script().beats = false;
    eventually("offline", async || gym.ann.status().await["online"] == false).await;
    assert_eq!(pick(&gym.ann.status().await, "speed_kmh workout cue"), json!([0.0, null, null]));
    agent.until("the connection closes", |script| script.closed).await;
}

#[tokio::test]
async fn a_stop_that_fails_is_an_error_that_opens_with_the_safety_key() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    for outcome in [StopOutcome::Unconfirmed, StopOutcome::NotResponding] {
        agent.script().stop_outcome = outcome;
        let text = gym.ann.refused("stop_workout", json!({})).await;
        assert!(text.starts_with(SAFETY_KEY) && text.contains(outcome.as_str()), "{text}");
    }
    agent.script().answers = false;
    let (stop, speed) = (gym.ann.refused("stop_workout", json!({})), async {
        agent.until("the stop arrives", |script| script.requests.len() == 3).await;
        gym.ann.refused("set_speed", json!({"speed_kmh": 9})).await
    });
    let (stop, speed) = tokio::join!(stop, speed);
    assert!(stop.starts_with(SAFETY_KEY) && stop.contains("unreachable"), "{stop}");
    assert_starts(&speed, "no_answer: ");
}

#[tokio::test]
async fn no_slip_in_its_arguments_holds_up_a_stop() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    for arguments in [json!(null), json!({"reason": "pain"}), json!({"agent": "no such"}), json!({"agent": [1]})] {
        gym.ann.ok("stop_workout", arguments).await;
    }
    gym.ann.at("/mcp?tools=history").ok("stopWorkout", json!({})).await;
    gym.ann.without("content-type").ok("stop_workout", json!("now")).await;
    assert_eq!(agent.commands().len(), 6);
}

#[tokio::test]
async fn a_stop_for_an_offline_agent_is_the_first_thing_it_hears_on_its_return() {
    let gym = Gym::new().await;
    let enrolment = gym.agent("pi", running(None)).await.enrolment;
    eventually("offline", async || gym.ann.status().await["online"] == false).await;
    assert_starts(&gym.ann.refused("set_speed", json!({"speed_kmh": 15})).await, "agent_offline: ");
    assert_starts(&gym.ann.refused("stop_workout", json!({})).await, SAFETY_KEY);
    let agent = FakeAgent::connect(&enrolment, running(None)).await;
    gym.ann.ok("set_incline", json!({"incline_pct": 0})).await;
    assert_eq!(agent.commands(), [Command::Stop, Command::SetIncline(Grade(0.0))]);
}

#[tokio::test]
async fn with_several_agents_stop_reaches_all_and_reports_the_worst() {
    let gym = Gym::new().await;
    let (attic, garage) = (gym.agent("attic", Status::default()).await, gym.agent("garage", Status::default()).await);
    garage.script().stop_outcome = StopOutcome::Slowing;
    assert_eq!(
        pick(&gym.ann.ok("stop_workout", json!({})).await, "outcome agents/1/agent"),
        json!(["slowing", "attic"])
    );
    assert_eq!(gym.ann.ok("stop_workout", json!({"agent": "attic"})).await["outcome"], "stopped");
    gym.enrol("ann", "shed").await;
    eventually("the third agent counts", async || gym.ann.get("/health").await.body["agents"][2]["enrolled"] == true)
        .await;
    assert_starts(&gym.ann.refused("stop_workout", json!({})).await, SAFETY_KEY);
    assert_eq!((attic.commands().len(), garage.commands().len()), (3, 2));
}

#[tokio::test]
async fn with_several_agents_a_call_must_name_one_unless_only_one_is_in_use() {
    let gym = Gym::new().await;
    let (attic, _garage) = (gym.agent("attic", Status::default()).await, gym.agent("garage", Status::default()).await);
    gym.ann.ok("create_workout", easy_run()).await;
    let start = |agent| json!({"workout_id": "easy-40", "agent": agent});
    let refusal = gym.ann.refused("start_workout", start(None)).await;
    assert_eq!(refusal, r#"agent_required: agent: there are several; give one of "attic", "garage""#);
    assert_starts(&gym.ann.refused("start_workout", start(Some("shed"))).await, "unknown_agent: ");
    gym.ann.ok("start_workout", start(Some("garage"))).await;
    assert_eq!(gym.ann.status().await["agent"], "garage");
    assert_eq!(attic.commands(), []);
}

#[tokio::test]
async fn shutting_down_says_goodbye_and_leaves_the_audit_log_complete() {
    let gym = Gym::new().await;
    let agent = gym.agent("pi", running(None)).await;
    gym.ann.refused("set_speed", json!({"speed_kmh": 30})).await;
    gym.client("ann", "read").await.ok("stop_workout", json!({})).await;
    let mut database = gym.database().await;
    let _folder = gym.shut_down().await;
    agent.until("goodbye", |script| script.goodbye == Some(Goodbye::ShuttingDown)).await;
    let mut lines = async || -> Vec<String> {
        let query = "select client || ' ' || tool || ' ' || outcome || ' ' || agents from audit order by 1";
        sqlx::query_scalar(query).fetch_all(&mut database).await.unwrap()
    };
    eventually("two lines", async || lines().await.len() == 2).await;
    let id = &agent.enrolment.agent_id;
    assert_eq!(lines().await, [format!("full set_speed over_limit {id}"), format!("read stop_workout ok {id}")]);
}
