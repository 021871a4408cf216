use spotter_link::Heartbeat;
use spotter_model::gym::{Progress, StopOutcome, StopReport};
use spotter_model::{Kph, Sport};

use super::*;
use crate::store::RelayId;

type Answers = oneshot::Receiver<Result<Answered, Unanswered>>;

const FASTER: Command = Command::SetSpeed(Kph(12.0));

/// A line on a clock of its own.
struct Rig {
    line: Line,
    serial: Serial,
    now: Instant,
}

fn status(workout: Option<u64>, stop_count: u64) -> Status {
    let workout = workout.map(|count| Progress {
        recording: BootId::from_random(1).recording(count),
        athlete: None,
        workout_id: None,
        name: "Run".into(),
        sport: Sport::Running,
        elapsed_secs: 0,
        remaining_secs: None,
        step: None,
        paused_by: None,
        course: None,
    });
    Status {
        state: if workout.is_some() { State::Running } else { State::Idle },
        workout,
        stop_count,
        ..Status::default()
    }
}

impl Rig {
    fn new() -> Self {
        Self { line: Line::default(), serial: Serial::default(), now: Instant::now() }
    }

    fn running(workout: u64) -> Self {
        let mut rig = Self::new();
        rig.connect(Some(workout));
        rig
    }

    fn connect(&mut self, workout: Option<u64>) {
        let hello = Hello::new(BootId::from_random(1), Heartbeat { number: 10, status: status(workout, 0) });
        self.serial = self.line.handle_hello(hello, vec![], self.now);
        assert!(matches!(self.line.poll_outgoing(self.serial, self.now), Outgoing::Send(FromRelay::Welcome(_))));
    }

    fn ask(&mut self, command: Command) -> Result<Answers, Unanswered> {
        let (waiter, answers) = oneshot::channel();
        let request = Request { athlete: "ann".parse().unwrap(), command, echo: None, trace: None };
        self.line.handle_request(request, waiter, self.now).map(|()| answers)
    }

    fn sent(&mut self) -> Vec<(CommandId, Command)> {
        let mut sent = vec![];
        while let Outgoing::Send(message) = self.line.poll_outgoing(self.serial, self.now) {
            if let FromRelay::Command { id, request } = message {
                sent.push((id, request.unwrap().command));
            }
        }
        sent
    }

    fn sent_commands(&mut self) -> Vec<Command> {
        self.sent().into_iter().map(|(_, command)| command).collect()
    }

    fn answer_stop(&mut self, id: CommandId) {
        let reply = Ok(Answer::Stop(StopReport { outcome: StopOutcome::Slowing, detail: String::new() }));
        let heartbeat = Heartbeat { number: 12, status: status(Some(1), 1) };
        self.line.handle_message(self.serial, FromAgent::Reply { id, reply, heartbeat }, self.now);
    }
}

#[test]
fn a_stop_cancels_what_has_not_left_and_goes_first() {
    let mut rig = Rig::running(1);
    let mut faster = rig.ask(FASTER).unwrap();
    let _stop = rig.ask(Command::Stop).unwrap();
    assert_eq!(rig.sent_commands(), [Command::Stop]);
    assert_eq!(faster.try_recv(), Ok(Err(Unanswered::Overtaken)));
}

#[test]
fn a_full_queue_refuses_all_but_a_stop() {
    let mut rig = Rig::running(1);
    let _waiting: Vec<Answers> = (0..MOST_PENDING).map(|_| rig.ask(FASTER).unwrap()).collect();
    assert_eq!(rig.sent().len(), MOST_PENDING);
    assert_eq!(rig.ask(FASTER).err(), Some(Unanswered::Congested));
    let _stop = rig.ask(Command::Stop).unwrap();
    assert_eq!(rig.sent_commands(), [Command::Stop]);
}

#[test]
fn a_flood_of_stops_is_bounded_and_each_is_answered() {
    let mut rig = Rig::running(1);
    let (mut waiting, mut sent) = (vec![], vec![]);
    for _ in 0..200 {
        waiting.push(rig.ask(Command::Stop).unwrap());
        sent.extend(rig.sent());
    }
    assert_eq!(sent.len(), MOST_PENDING);
    sent.into_iter().for_each(|(id, _)| rig.answer_stop(id));
    assert!(waiting.iter_mut().all(|answers| matches!(answers.try_recv(), Ok(Ok(_)))));
}

#[test]
fn a_command_whose_caller_gave_up_is_not_sent_but_a_stop_is() {
    let mut rig = Rig::running(1);
    drop(rig.ask(FASTER));
    assert_eq!(rig.sent_commands(), []);
    drop(rig.ask(Command::Stop));
    assert_eq!(rig.sent_commands(), [Command::Stop]);
}

#[test]
fn only_a_stop_waits_for_an_offline_agent_and_only_for_the_same_workout() {
    for (on_return, expected) in [(Some(1), vec![Command::Stop]), (Some(2), vec![]), (None, vec![])] {
        let mut rig = Rig::running(1);
        rig.line.handle_end(rig.serial, None);
        assert_eq!(rig.ask(Command::Stop).err(), Some(Unanswered::Offline));
        assert_eq!(rig.ask(FASTER).err(), Some(Unanswered::Offline));
        rig.now += Duration::from_secs(3600);
        rig.connect(on_return);
        assert_eq!(rig.sent_commands(), expected, "{on_return:?}");
    }
}

#[test]
fn a_stop_for_an_unknown_workout_is_kept_for_a_minute() {
    for (seconds, on_return, stops) in [(60, Some(1), 1), (61, Some(1), 0), (1, None, 0)] {
        let mut rig = Rig::new();
        assert_eq!(rig.ask(Command::Stop).err(), Some(Unanswered::Offline));
        rig.now += Duration::from_secs(seconds);
        rig.connect(on_return);
        assert_eq!(rig.sent().len(), stops, "after {seconds} s");
    }
}

#[test]
fn a_stop_is_sent_on_each_connection_until_it_is_answered() {
    let mut rig = Rig::running(1);
    let _lost = rig.ask(Command::Stop).unwrap();
    assert_eq!(rig.sent_commands(), [Command::Stop]);
    rig.connect(Some(1));
    let (id, _) = rig.sent().pop().unwrap();
    rig.answer_stop(id);
    rig.connect(Some(1));
    assert_eq!(rig.sent_commands(), []);
}

#[test]
fn a_stale_agent_shows_nothing_and_is_sent_only_a_stop() {
    let mut rig = Rig::running(1);
    assert!(rig.line.live(rig.now + STALE_AFTER).is_some());
    rig.now += STALE_AFTER + Duration::from_millis(1);
    assert!(rig.line.live(rig.now).is_none() && rig.line.echo(rig.now, rig.now).is_none());
    assert_eq!(rig.ask(FASTER).err(), Some(Unanswered::Offline));
    let _stop = rig.ask(Command::Stop).unwrap();
    assert_eq!(rig.sent_commands(), [Command::Stop]);
}

#[test]
fn a_request_from_before_a_stop_never_echoes_that_stop() {
    let mut rig = Rig::running(1);
    let arrived = rig.now;
    rig.now += Duration::from_millis(5);
    rig.answer_stop(CommandId(1));
    let overtaken = Heartbeat { number: 11, status: status(Some(1), 0) };
    rig.line.handle_message(rig.serial, FromAgent::Heartbeat(overtaken), rig.now);
    assert_eq!(rig.line.echo(arrived, rig.now).unwrap().stop_count, 0);
    assert_eq!(rig.line.echo(rig.now, rig.now).unwrap().stop_count, 1);
}

#[test]
fn a_replaced_connection_can_no_longer_touch_the_line() {
    let mut rig = Rig::running(1);
    let old = rig.serial;
    rig.connect(None);
    rig.line.handle_message(old, FromAgent::Heartbeat(Heartbeat { number: 99, status: status(Some(1), 0) }), rig.now);
    rig.line.handle_end(old, None);
    assert_eq!(rig.line.poll_outgoing(old, rig.now), Outgoing::Close(Some(Goodbye::Replaced)));
    assert_eq!(rig.line.live(rig.now).unwrap().status.state, State::Idle);
}

#[test]
fn a_quiet_line_carries_a_heartbeat_each_period() {
    let mut rig = Rig::running(1);
    let due = rig.now + HEARTBEAT_PERIOD;
    assert_eq!(rig.line.poll_outgoing(rig.serial, rig.now), Outgoing::Wait(due));
    assert_eq!(rig.line.poll_outgoing(rig.serial, due), Outgoing::Send(FromRelay::Heartbeat));
    assert_eq!(rig.line.poll_outgoing(rig.serial, due), Outgoing::Wait(due + HEARTBEAT_PERIOD));
}

impl Rig {
    /// Another relay tells of the agent, which has been connected to it for a second.
    fn sight(&mut self, boot: u64, number: u64, workout: Option<u64>) {
        let sighting = Sighting {
            boot: BootId::from_random(boot),
            software_version: "1".into(),
            heartbeat: Heartbeat { number, status: status(workout, 0) },
            connected_for: Duration::from_secs(1),
            age: Duration::ZERO,
        };
        self.line.handle_sighting(RelayId("other".into()), sighting, self.now);
    }
}

#[test]
fn an_agent_is_where_it_last_reported_and_a_late_sighting_changes_nothing() {
    let mut rig = Rig::running(1);
    rig.sight(1, 9, None);
    assert!(rig.line.is_open(rig.serial) && rig.line.last_seen().is_some());
    rig.sight(1, 11, Some(1));
    assert_eq!(rig.line.poll_outgoing(rig.serial, rig.now), Outgoing::Close(None));
    assert_eq!(rig.line.echo(rig.now, rig.now).unwrap().heartbeat, 11);
    assert!(rig.line.far_relay(rig.now).is_some());

    rig.now += STALE_AFTER + Duration::from_millis(1);
    rig.sight(1, 11, Some(1));
    assert!(rig.line.live(rig.now).is_none() && rig.line.far_relay(rig.now).is_none());
    rig.sight(1, 12, Some(1));
    rig.line.handle_gone(&RelayId("a third".into()));
    assert!(rig.line.live(rig.now).is_some());
    rig.line.handle_gone(&RelayId("other".into()));
    assert!(rig.line.live(rig.now).is_none() && rig.line.last_seen().is_some());
}

#[test]
fn of_two_processes_with_one_credential_the_newer_connection_stays() {
    let mut rig = Rig::running(1);
    rig.sight(2, 1, None);
    assert!(rig.line.is_open(rig.serial));
    rig.now += Duration::from_secs(2);
    rig.sight(2, 2, None);
    assert_eq!(rig.line.poll_outgoing(rig.serial, rig.now), Outgoing::Close(Some(Goodbye::Replaced)));
}

#[test]
fn a_held_stop_follows_its_workout_to_another_relay_until_it_is_answered() {
    for (comes_back_in, is_forwarded) in [(Some(1), true), (Some(2), false), (None, false)] {
        let mut rig = Rig::running(1);
        rig.line.handle_end(rig.serial, None);
        assert!(rig.ask(Command::Stop).is_err());
        rig.sight(1, 11, comes_back_in);
        let stop = rig.line.poll_stop_to_forward(rig.now);
        assert_eq!((stop.is_some(), rig.line.poll_stop_to_forward(rig.now)), (is_forwarded, None));
        let Some((id, _)) = stop else { continue };
        rig.line.handle_far_outcome(id, false);
        assert!(rig.line.poll_stop_to_forward(rig.now).is_some());
        rig.line.handle_far_outcome(id, true);
        assert_eq!(rig.line.poll_stop_to_forward(rig.now), None);
    }
}

#[test]
fn a_stop_asked_of_a_relay_that_was_cut_off_reaches_the_workout_that_was_then_running() {
    for (elapsed_secs, is_forwarded) in [(11, true), (9, false)] {
        let mut rig = Rig::new();
        rig.sight(1, 1, Some(1));
        assert!(rig.ask(Command::Stop).is_err());
        rig.now += Duration::from_secs(10);
        rig.sight(1, 2, Some(2));
        let seen = &mut rig.line.far.as_mut().unwrap().reports.heartbeat.status;
        seen.workout.as_mut().unwrap().elapsed_secs = elapsed_secs;
        assert_eq!(rig.line.poll_stop_to_forward(rig.now).is_some(), is_forwarded);
    }
}
