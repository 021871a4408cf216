//! Commands expire. A Pi has no battery clock, so age is judged by which of our own heartbeats a command echoes.

use std::collections::VecDeque;

use spotter_model::BootId;
use spotter_model::gym::{Command, Request, Status};

use crate::refusal::Refused;
use crate::time::{Moment, STALE};

/// More than are ever sent within the time limit. Past it the oldest is forgotten, and its echo counts as stale.
const REMEMBERED: usize = 1024;

/// Numbers heartbeats and judges their echoes. Its clock is real time, even when a simulation runs faster.
#[derive(Debug)]
pub struct Freshness {
    boot: BootId,
    count: u64,
    sent: VecDeque<(u64, Moment)>,
}

impl Freshness {
    pub fn new(boot: BootId) -> Self {
        Self { boot, count: 0, sent: VecDeque::new() }
    }

    /// The number for a heartbeat that leaves now.
    pub fn next_heartbeat(&mut self, now: Moment) -> u64 {
        self.sent.retain(|(_, at)| now.since(*at) <= STALE);
        if self.sent.len() == REMEMBERED {
            self.sent.pop_front();
        }
        self.count += 1;
        self.sent.push_back((self.count, now));
        self.count
    }

    pub fn check(&self, request: &Request, status: &Status, now: Moment) -> Result<(), Refused> {
        let expired = |why| Err(Refused::Expired(why));
        let echo = match (&request.command, &request.echo) {
            (Command::Stop, _) => return Ok(()),
            (_, Some(echo)) => echo,
            (_, None) => return expired("the command does not say when it was issued"),
        };
        if echo.boot != self.boot {
            expired("the agent has restarted since the command was issued")
        } else if !self.sent.iter().any(|(number, at)| *number == echo.heartbeat && now.since(*at) <= STALE) {
            expired("the command is more than 3 s old")
        } else if echo.stop_count != status.stop_count {
            expired("there has been a stop since the command was issued")
        } else if echo.recording.as_ref() != status.workout.as_ref().map(|workout| &workout.recording) {
            expired("the workout has changed since the command was issued")
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use spotter_model::Kph;
    use spotter_model::gym::Echo;

    use super::*;

    fn verdict(command: Command, change: impl Fn(&mut Option<Echo>), age_ms: u64) -> Result<(), Refused> {
        let boot = BootId::from_random(1);
        let mut freshness = Freshness::new(boot.clone());
        let heartbeat = freshness.next_heartbeat(Moment::START);
        let now = Moment::START + Duration::from_millis(age_ms);
        freshness.next_heartbeat(now);
        let mut echo = Some(Echo { boot, heartbeat, stop_count: 0, recording: None });
        change(&mut echo);
        freshness.check(
            &Request { athlete: "ada".parse().unwrap(), command, echo, trace: None },
            &Status::default(),
            now,
        )
    }

    #[test]
    fn a_command_lasts_three_seconds() {
        assert_eq!(verdict(Command::SetSpeed(Kph(8.0)), |_| (), 3000), Ok(()));
        assert!(verdict(Command::SetSpeed(Kph(8.0)), |_| (), 3001).unwrap_err().to_string().contains("3 s old"));
    }

    #[test]
    fn any_mismatch_drops_a_command_but_never_a_stop() {
        let changes: [fn(&mut Option<Echo>); 5] = [
            |echo| *echo = None,
            |echo| echo.as_mut().unwrap().boot = BootId::from_random(2),
            |echo| echo.as_mut().unwrap().heartbeat = 99,
            |echo| echo.as_mut().unwrap().stop_count = 1,
            |echo| echo.as_mut().unwrap().recording = Some("other".parse().unwrap()),
        ];
        for change in changes {
            assert_eq!(verdict(Command::SetSpeed(Kph(8.0)), change, 0).unwrap_err().code(), "command_expired");
            assert_eq!(verdict(Command::Stop, change, 60_000), Ok(()));
        }
    }
}
