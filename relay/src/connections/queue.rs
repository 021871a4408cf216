//! The jobs that wait for one connection.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use spotter_model::{ActivityId, words};
use spotter_provider::RemoteId;
use spotter_provider::history::{Days, MAX_DAYS};
use spotter_science::calendar::shift;

/// Of writes, and of files to try again. One more is refused.
pub const MOST_OF_A_KIND: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Queue {
    pub jobs: Vec<Job>,
    /// Ids only rise, so a job that is asked for again while it runs is run again.
    pub last_id: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: u64,
    pub task: Task,
    pub queued_at: Timestamp,
    /// Those that failed.
    pub tries: u32,
    pub not_before: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Write(Write),
    /// Recent days follow it, since it may tell which day it is.
    Profile,
    Read {
        from: Date,
        to: Date,
        why: Why,
    },
    /// In the queue only after a failure: until then the logbook says which are awaited.
    File(RemoteId),
    /// Finds where the backfill ends.
    FirstDay,
}

words! {
    pub enum Why {
        Recent = "recent",
        Asked = "asked",
        Backfill = "backfill",
    }
}

/// Names what changed. The values are read from the logbook when it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Write {
    Activity(ActivityId, BTreeSet<Field>),
    Figures(Date),
    Report(Date),
    /// The profile's, as of this day.
    Weight(Date),
    Gear(String),
    Upload(ActivityId),
}

words! {
    pub enum Field {
        Name = "name",
        Notes = "notes",
        Type = "type",
        Gear = "gear",
        Rpe = "rpe",
        Mood = "mood",
    }
}

impl Queue {
    /// In place of the same job, if that waits. False if there is no room.
    pub fn push(&mut self, mut task: Task, now: Timestamp) -> bool {
        self.jobs.retain(|job| match (&job.task, &mut task) {
            (Task::Write(Write::Activity(one, earlier)), Task::Write(Write::Activity(other, fields)))
                if one == other =>
            {
                fields.extend(earlier);
                false
            }
            (earlier, task) => earlier != task,
        });
        let alike = self.jobs.iter().filter(|job| std::mem::discriminant(&job.task) == std::mem::discriminant(&task));
        // Days to read are bounded by the years that there are, and must never be lost.
        if matches!(task, Task::Write(_) | Task::File(_)) && alike.count() >= MOST_OF_A_KIND {
            return false;
        }
        self.last_id += 1;
        self.jobs.push(Job { id: self.last_id, ..Job::new(task, now) });
        true
    }

    /// Takes out what one run of the job covers. False if the job was replaced meanwhile.
    pub fn take(&mut self, job: &Job) -> bool {
        let Some(at) = self.jobs.iter().position(|queued| queued.id == job.id) else { return job.id == 0 };
        match (job.task.window(), &mut self.jobs[at].task) {
            (Some(window), Task::Read { from, to, .. }) if *from < *window.start() => *to = shift(*window.start(), -1),
            _ => drop(self.jobs.remove(at)),
        }
        true
    }

    /// Puts back what was taken, to be tried later. False if there is no room.
    pub fn retry(&mut self, job: &Job, not_before: Timestamp) -> bool {
        let task = match (job.task.window(), &job.task) {
            (Some(window), Task::Read { why, .. }) => {
                Task::Read { from: *window.start(), to: *window.end(), why: *why }
            }
            (_, task) => task.clone(),
        };
        let has_room = self.push(task, job.queued_at);
        if let Some(again) = self.jobs.last_mut().filter(|_| has_room) {
            (again.tries, again.not_before) = (job.tries.saturating_add(1), not_before);
        }
        has_room
    }

    pub fn has(&self, task: &Task) -> bool {
        self.jobs.iter().any(|job| job.task == *task)
    }
}

impl Job {
    /// One that is in no queue.
    pub fn new(task: Task, now: Timestamp) -> Self {
        Self { id: 0, task, queued_at: now, tries: 0, not_before: Timestamp::UNIX_EPOCH }
    }
}

impl Task {
    /// The days that one run reads: the newest.
    pub fn window(&self) -> Option<Days> {
        match self {
            Self::Read { from, to, .. } => Some(shift(*to, 1 - MAX_DAYS).max(*from)..=*to),
            _ => None,
        }
    }

    /// The lowest goes first. Files come before older days, so that a backfill is whole as far as it has come.
    pub fn rank(&self) -> u8 {
        match self {
            // After the list, which may show that the provider has the workout already.
            Self::Write(Write::Upload(_)) => 5,
            Self::Write(_) => 0,
            Self::Profile => 1,
            Self::Read { why: Why::Recent, .. } => 2,
            Self::File(_) => 3,
            Self::Read { why: Why::Asked, .. } => 4,
            Self::FirstDay | Self::Read { why: Why::Backfill, .. } => 6,
        }
    }

    pub fn is_backfill(&self) -> bool {
        matches!(self, Self::FirstDay | Self::Read { why: Why::Backfill, .. })
    }
}
