use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use spotter_science::calendar::each_day;

use super::*;
use crate::connections::queue::MOST_OF_A_KIND;

const HOUR: Duration = Duration::from_secs(3600);

fn start() -> Timestamp {
    "2026-03-01T10:00Z".parse().unwrap()
}

fn day_of(now: Timestamp) -> Date {
    jiff::tz::Offset::UTC.to_datetime(now).date()
}

fn next(progress: &mut Progress, now: Timestamp) -> Next {
    progress.next(&Facts { now, period: Some(HOUR), awaited_files: &[], can_write: &|_| true })
}

#[test]
fn every_day_is_read_whatever_fails_and_wherever_the_process_is_killed() {
    for seed in 0..20 {
        let (mut random, first) = (rand::rngs::StdRng::seed_from_u64(seed), jiff::civil::date(2023, 5, 17));
        let (mut progress, mut now, mut read) = (Progress::default(), start(), BTreeSet::new());
        for turn in 0..1500 {
            progress = serde_json::from_str(&serde_json::to_string(&progress).unwrap()).unwrap();
            let job = match next(&mut progress, now) {
                Next::Do(job) => job,
                Next::WaitUntil(then) => {
                    assert!(then > now);
                    now = then;
                    continue;
                }
            };
            let outcome = match if turn < 150 { random.random_range(0..10) } else { 9 } {
                0 => continue,
                1 => Outcome {
                    stopped_by: Some(Failure::Throttled { retry_after: Some(20 * HOUR) }),
                    ..Outcome::default()
                },
                2 => Outcome { stopped_by: Some(Failure::Unreachable(String::new())), ..Outcome::default() },
                3 => Outcome { try_again: true, ..Outcome::default() },
                _ => {
                    read.extend(job.task.window().iter().flat_map(each_day));
                    Outcome { was_answered: true, first_day: Some(first), ..Outcome::default() }
                }
            };
            progress.finish(&job, outcome, now, day_of(now));
        }
        let missed = each_day(&(first..=shift(day_of(now), -1))).find(|day| !read.contains(day));
        assert_eq!((missed, progress.queue.jobs.len() < 3), (None, true), "seed {seed}");
    }
}

#[test]
fn a_provider_that_said_to_wait_is_left_alone_even_when_asked() {
    for (failure, is_tried) in [
        (Failure::Throttled { retry_after: Some(HOUR) }, false),
        (Failure::Blocked(String::new()), false),
        (Failure::Unreachable(String::new()), true),
    ] {
        let mut progress = Progress::default();
        let Next::Do(job) = next(&mut progress, start()) else { panic!() };
        progress.finish(&job, Outcome { stopped_by: Some(failure), ..Outcome::default() }, start(), day_of(start()));
        assert!(matches!(next(&mut progress, start()), Next::WaitUntil(_)));
        progress.ask(None, start());
        assert_eq!(matches!(next(&mut progress, start()), Next::Do(_)), is_tried);
    }
}

#[test]
fn the_queue_is_bounded_and_an_edit_made_while_its_like_is_sent_is_sent_too() {
    let (mut progress, today) = (Progress::default(), day_of(start()));
    for back in 0..MOST_OF_A_KIND as i32 + 2 {
        progress.add_write(Write::Figures(shift(today, -back)), start());
    }
    assert_eq!((progress.queue.jobs.len(), progress.notes.0[0].count), (MOST_OF_A_KIND, 2));
    let Next::Do(job) = next(&mut progress, start()) else { panic!() };
    progress.add_write(Write::Figures(today), start());
    progress.finish(&job, Outcome::default(), start(), today);
    assert!(job.task == Task::Write(Write::Figures(today)) && progress.queue.has(&job.task));
    let asked = (0..20).filter_map(|back| progress.ask(Some(shift(today, -back)..=today), start()));
    assert_eq!(asked.count(), MOST_ASKED);
}

#[test]
fn asking_again_and_again_in_an_outage_loses_no_edit() {
    let (mut progress, today) = (Progress::default(), day_of(start()));
    progress.add_write(Write::Figures(today), start());
    let mut is_kept_after = |now| {
        progress.ask(None, now);
        let Next::Do(job) = next(&mut progress, now) else { panic!() };
        progress.finish(&job, Outcome { try_again: true, ..Outcome::default() }, now, today);
        progress.queue.has(&Task::Write(Write::Figures(today)))
    };
    assert!((0..30).all(|_| is_kept_after(start())));
    assert!(!is_kept_after(start() + LEAST_PATIENCE));
}

#[test]
fn a_block_that_a_delivery_met_holds_the_sync_and_lapses_by_itself() {
    let mut progress = Progress::default();
    progress.halt(&Failure::Blocked(String::new()), start());
    assert_eq!(next(&mut progress, start()), Next::WaitUntil(start() + HOUR));
    progress.next(&Facts { now: start() + HOUR, period: None, awaited_files: &[], can_write: &|_| true });
    assert_eq!(progress.pause, None);
}
