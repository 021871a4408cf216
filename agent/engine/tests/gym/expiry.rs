//! Rule 5: commands expire, and repeats are harmless.

use serde_json::json;
use spotter_engine::Freshness;
use spotter_model::Kph;
use spotter_model::gym::{Adjustment, Command, Echo, Request, State};
use spotter_sim::Button;

use crate::pair::{Pair, Rig};
use crate::plans::{run, run_at};

/// What a relay would send, had it just heard a heartbeat.
pub fn issue(command: Command, pair: &Pair, freshness: &mut Freshness) -> Request {
    let (status, heartbeat) = (pair.status(), freshness.next_heartbeat(pair.now()));
    let recording = status.workout.map(|workout| workout.recording);
    let echo = Echo { boot: pair.boot.clone(), heartbeat, stop_count: status.stop_count, recording };
    Request { athlete: "ada".parse().unwrap(), command, echo: Some(echo), trace: None }
}

#[test]
fn a_stop_from_anywhere_expires_what_was_issued_before_it() {
    let stops: [fn(&mut Pair); 3] =
        [|pair| _ = pair.send(Command::Stop), |pair| pair.press(Button::Stop), |pair| pair.press(Button::KeyOut)];
    for stop in stops {
        let mut pair = Rig::treadmill().running(run_at(8.0));
        let mut freshness = Freshness::new(pair.boot.clone());
        let [faster, late_stop] =
            [Command::SetSpeed(Kph(9.0)), Command::Stop].map(|it| issue(it, &pair, &mut freshness));
        assert_eq!(freshness.check(&faster, &pair.status(), pair.now()), Ok(()));
        stop(&mut pair);
        pair.wait(0.1);
        let refused = freshness.check(&faster, &pair.status(), pair.now()).unwrap_err();
        assert!(refused.to_string().contains("there has been a stop"));
        assert_eq!(freshness.check(&late_stop, &pair.status(), pair.now()), Ok(()));
    }
}

#[test]
fn a_start_issued_before_an_idle_stop_does_not_arm_after_it() {
    let mut pair = Rig::treadmill().idle();
    let mut freshness = Freshness::new(pair.boot.clone());
    let start = issue(run_at(8.0), &pair, &mut freshness);
    pair.stop();
    pair.wait_for(State::Idle, 0.5);
    let refused = freshness.check(&start, &pair.status(), pair.now()).unwrap_err();
    assert!(refused.to_string().contains("there has been a stop"));
}

#[test]
fn repeating_a_command_changes_nothing_more() {
    let mut pair =
        Rig::treadmill().running(run(json!([{"repeat": 5, "steps": [{"duration_secs": 100, "speed_kmh": 8}]}])));
    let mut thrice = |adjustment: Adjustment| [(); 3].map(|()| pair.adjust(adjustment.clone()).is_ok());
    assert_eq!(thrice(Adjustment::Skip { step: 1 }), [true, false, false]);
    assert_eq!(thrice(Adjustment::Skip { step: 2 }), [true, false, false]);
    assert_eq!(thrice(Adjustment::Back { step: 3 }), [true, false, false]);
    assert_eq!(thrice(Adjustment::Extend { step: 2, seconds: 30 }), [true; 3]);
    assert_eq!(thrice(Adjustment::Scale { percent: 110.0 }), [true; 3]);
    let step = pair.status().workout.unwrap().step.unwrap();
    assert_eq!((step.number, step.remaining_secs), (2, Some(130)));
    pair.wait(5.0);
    assert_eq!(pair.belt(), 8.8);
    for _ in 0..3 {
        pair.ask(Command::SetSpeed(Kph(11.0))).unwrap();
    }
    pair.wait(5.0);
    assert_eq!(pair.belt(), 11.0);
}
