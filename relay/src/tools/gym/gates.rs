//! Puts commands, and news of the athlete's health, through the coach's two gates for a machine.

use spotter_coach::live::{Barred, Guard, eases};
use spotter_coach::session::Gait;
use spotter_coach::symptoms::{LINGERING_DAYS, lingering_flags};
use spotter_model::activity::ActivityType;
use spotter_model::gym::{Adjustment, Command, State};
use spotter_model::workout::{Thresholds, Workout};
use spotter_science::calendar::shift;

use super::access::{Access, enrolled, own_workout, owns};
use super::{offline, stop};
use crate::directory::Agent;
use crate::logbook::Records;
use crate::relay::SHORT_REFRESH_LIMIT;
use crate::tools::{Call, Failure, Outcome};

const HOW_TO_EASE: &str =
    "To ease it use adjust_workout (scale or pause) or a lower target; to end it use stop_workout";
/// A housemate may read the screen, so it does not say what was reported.
const CUE: &str = "After what you reported, ease off or stop. This workout will not be made harder.";

pub fn check_start(records: &Records, workout: &Workout) -> Outcome<()> {
    check_start_by(&records.guard(), workout)
}

/// For what bars nothing: a flag of the last days, or an injury that the workout may hurt.
pub fn caution(records: &Records, sport: ActivityType) -> Option<String> {
    let (today, restrictions) = (records.today(), records.restrictions_on(records.today()));
    let earlier = records.days.range(shift(today, -LINGERING_DAYS)..=today).map(|(date, day)| (*date, &day.report));
    let flag = lingering_flags(&Vec::from_iter(earlier), today).first().map(|flag| flag.reason());
    let why = flag.or_else(|| Some(restrictions.spares(sport, today)?.spared(sport)))?;
    Some(format!("Better not today: {why}. stop_workout cancels it."))
}

fn check_start_by(guard: &Guard, workout: &Workout) -> Outcome<()> {
    guard.bars_start(workout).map_or(Ok(()), |barred| Err(refusal("workout_id: this counts as", barred, "")))
}

/// News that was committed while a start was on its way found no workout to cancel, so the start looks again.
pub async fn recheck_start(call: &Call, agent: &Agent, workout: &Workout, sent: Thresholds) -> Outcome<()> {
    let logbook = call.relay.best_logbook(call.athlete(), SHORT_REFRESH_LIMIT).await;
    let guard = Guard { gait: Gait::new(&logbook.profile.methodology, sent), ..logbook.guard() };
    let Err(refused) = check_start_by(&guard, workout) else { return Ok(()) };
    let live = call.relay.agents.live(&agent.id);
    if live.is_some_and(|live| Access::of(call, agent, &live.status) == Access::Busy) {
        return Err(refused);
    }
    let report = stop::stop(call, agent).await.1;
    let text = match report.outcome.is_failure() {
        true => format!("{report}. The start had to be cancelled. {}", refused.text),
        false => format!("{}. The start was cancelled ({report})", refused.text),
    };
    Err(Failure { text, ..refused })
}

/// For a change to a workout. One that eases does not wait for the database.
pub async fn check_change(call: &Call, agent: &Agent, command: &Command) -> Outcome<()> {
    let status = || call.relay.agents.live(&agent.id).map(|live| live.status).ok_or_else(|| offline(agent));
    if eases(command, &status()?) {
        return Ok(());
    }
    let (logbook, status) = (call.logbook().await?, status()?);
    // Someone else's workout is refused as busy, and a refusal from here would tell its sport.
    let barred = logbook.guard().bars_increase(command, &status);
    match barred.filter(|_| Access::of(call, agent, &status) != Access::Busy) {
        Some(barred) => Err(refusal("this could make it harder, and counts as", barred, HOW_TO_EASE)),
        None => Ok(()),
    }
}

/// Call it after committing anything that can bar a sport. Says what became of the athlete's workouts.
pub async fn enforce(call: &Call, records: &Records) -> Vec<String> {
    let each = enrolled(call, &call.directory).into_iter().map(|agent| enforce_on(call, agent, records));
    futures_util::future::join_all(each).await.into_iter().flatten().collect()
}

async fn enforce_on(call: &Call, agent: &Agent, records: &Records) -> Option<String> {
    let name = &agent.name;
    let Some(live) = call.relay.agents.live(&agent.id) else {
        let was_theirs = owns(call, agent, call.relay.agents.last_seen(&agent.id)?.athlete.as_ref());
        let note = format!("{name} went offline during a workout, which cannot be changed from here.");
        return (was_theirs && !call.has_commanded(&agent.id)).then_some(note);
    };
    own_workout(call, agent)?;
    let (sport, bar) = records.guard().bars_workout(&live.status)?;
    let why = bar.briefly(sport);
    let is_urgent = records.restrictions_on(records.today()).is_urgent();
    match live.status.state {
        State::Idle | State::Stopping => None,
        State::Running | State::Paused if is_urgent && call.has_commanded(&agent.id) => None,
        State::Running | State::Paused if !is_urgent => {
            let cue = call.send(&agent.id, Command::Adjust(Adjustment::Cue { text: CUE.into() })).await;
            let told = match cue.is_ok_and(|answered| answered.reply.is_ok()) {
                true => "The athlete has been shown a cue",
                false => "No cue could be shown, so tell the athlete",
            };
            Some(format!(
                "{why}. The workout under way on {name} goes on as written, and cannot be sped up. {HOW_TO_EASE}. \
                 {told}."
            ))
        }
        _ => Some(match stop::stop(call, agent).await.1 {
            report if report.outcome.is_failure() => format!("{report}. The workout on {name} had to end: {why}."),
            report => format!("{why}, so the workout on {name} was cancelled ({report})."),
        }),
    }
}

fn refusal(subject: &str, (sport, bar): Barred, advice: &str) -> Failure {
    let text = format!("{subject} {sport}, and {}. {advice}", bar.explain(sport));
    Failure::new(bar.code(), text.trim_end_matches(['.', ' ']))
}
