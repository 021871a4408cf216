//! What the athlete should hear about a draft before agreeing to it.

use spotter_model::activity::ActivityType::{Cycle, Run, Swim};
use spotter_model::text::clock;
use spotter_science::calendar::{days_ending, shift};

use super::layout::free_min;
use super::strand::Strand;
use super::weeks::Writer;
use crate::Equipment;
use crate::finding::Finding;
use crate::goal::RaceKind;
use crate::plan::{Phase, Program};
use crate::session::{Kind, PlanSport, Session};
use crate::situation::week_of;

/// How long fitness lasts without the training that built it.
const KEPT_WEEKS: usize = 4;
const NEAR_ENOUGH: f64 = 0.75;
const MARATHON_LONG_MIN: u32 = 170;
const MARATHON_LONG_M: f64 = 28_000.0;

pub fn find(writer: &Writer, program: &Program, sessions: &[Session]) -> Vec<Finding> {
    let (now, setup, mut found) = (writer.now, writer.setup, vec![]);
    let mut say = |code: &str, message: Option<String>| {
        found.extend(message.map(|message| Finding { code: code.into(), message }))
    };
    for strand in &writer.strands {
        let short = shortfall(writer, strand, program, sessions);
        say("short_long_run", thin_marathon(writer, sessions).filter(|_| short.is_none()));
        say("not_enough_time", short);
        let layoff = now.layoff(Some(strand.sport)).filter(|_| strand.is_returning);
        say(
            "after_break",
            layoff.map(|it| format!("{} starts low and easy, after {} days without it", strand.sport, it.days)),
        );
        say("targets", now.basis(strand.sport).caveat(strand.sport));
        let needs: &[Equipment] = match strand.sport {
            Cycle => &[Equipment::Bike, Equipment::Trainer],
            Swim => &[Equipment::Pool],
            _ => continue,
        };
        let lacks = now.equipment.is_some_and(|has| !needs.iter().any(|it| has.contains(it)));
        say(
            "equipment",
            lacks.then(|| format!("it has {} sessions, and the profile lists no {}", strand.sport, needs[0])),
        );
    }
    say("race_recovery", now.recovery().map(|it| format!("{}, so the program begins with that", it.reason())));
    say("long_taper", long_taper(program));
    say("load_drop", load_drop(writer, program));
    say("ambitious_target", ambition(writer));
    say("belt_limit", sessions.iter().find_map(|session| now.belt_caveat(session)));

    let most_days = |is_lifting: bool| {
        let in_week = |index: usize| {
            let own = sessions.iter().filter(|it| (it.sport == PlanSport::Strength) == is_lifting);
            let own = own.filter(|it| program.week_of(it.date).is_some_and(|(number, _)| number == index + 1));
            own.map(|it| it.date).collect::<std::collections::BTreeSet<_>>().len()
        };
        (0..program.weeks.len()).map(in_week).max().unwrap_or_default()
    };
    for (what, asked, has) in
        [("training", setup.days, most_days(false)), ("lifting", setup.strength_days, most_days(true))]
    {
        let message = format!(
            "{asked} days of {what} a week were wanted, and recent training and the time available allow {has}"
        );
        say("fewer_days", (has < asked).then_some(message));
    }
    let others = now
        .training
        .sports()
        .filter(|sport| matches!(sport, Run | Cycle | Swim) && now.restrictions.injury(*sport).is_none());
    for sport in
        others.filter(|it| now.habit(*it).days_a_week >= 1.0 && writer.strands.iter().all(|own| own.sport != *it))
    {
        say(
            "other_sport",
            Some(format!("the athlete's usual {sport} is not in the program, and would come on top of it")),
        );
    }
    let waits = writer.from > now.today();
    say("starts_monday", waits.then(|| format!("it starts on {}, and the days before stay as they are", writer.from)));
    found
}

fn shortfall(writer: &Writer, strand: &Strand, program: &Program, sessions: &[Session]) -> Option<String> {
    let (now, sport, needed) = (writer.now, strand.sport, strand.needed_long?);
    let own = sessions.iter().filter(|it| it.sport.activity() == Some(sport) && it.kind != Some(Kind::Race));
    let done = strand.habit.longest_min.filter(|_| program.weeks.len() <= KEPT_WEEKS).unwrap_or_default();
    let longest = own.map(|it| f64::from(now.estimate(it).seconds) / 60.0).fold(done, f64::max);
    if longest >= needed {
        return strand
            .walks()
            .then(|| "there is too little time to reach unbroken running; run and walk the race".into());
    }
    let most_free = (0..7).map(|day| free_min(now, shift(writer.from, day))).max().unwrap_or_default();
    let remedy = match long_taper(program) {
        Some(_) => "Shorten the taper",
        None if f64::from(most_free) < needed => "Find a longer day, or choose a shorter distance",
        None => "Choose a later race or a shorter distance",
    };
    let or_else = match longest >= NEAR_ENOUGH * needed {
        true => ", or aim only to finish",
        false => ". Advise against starting this race on this training",
    };
    Some(format!(
        "this does not get the athlete safely ready: the longest {sport} is {longest:.0} min, and such a race usually \
         calls for {needed:.0}. The load is not raised faster to make up for it. {remedy}{or_else}"
    ))
}

/// Enough to finish, and less than a marathon is usually prepared with.
fn thin_marathon(writer: &Writer, sessions: &[Session]) -> Option<String> {
    writer.setup.race_kind().filter(|kind| *kind == RaceKind::Marathon)?;
    let runs = sessions.iter().filter(|it| it.sport == PlanSport::Run && it.kind != Some(Kind::Race));
    let longest = runs.map(|it| writer.now.estimate(it)).max_by_key(|it| it.seconds)?;
    let (minutes, is_far) = (longest.seconds / 60, longest.distance.is_some_and(|far| far.0 >= MARATHON_LONG_M));
    (minutes < MARATHON_LONG_MIN && !is_far).then(|| {
        format!(
            "the longest run is {minutes} min, short of the usual 3 hours or 28 km, so expect a hard last hour. More \
             weeks or more time to train would close the gap"
        )
    })
}

fn long_taper(program: &Program) -> Option<String> {
    let weeks = program.weeks.iter().filter(|week| week.phase == Phase::Taper).count();
    (weeks > KEPT_WEEKS).then(|| {
        format!(
            "a taper of {weeks} weeks is far too long: fitness is lost after two or three. For a lighter spell, ease a \
             week with propose_plan"
        )
    })
}

/// When an injury has taken a sport away, and the first whole week does not make up for it.
fn load_drop(writer: &Writer, program: &Program) -> Option<String> {
    writer.now.barred_habits().find(|habit| habit.week_min > 0.0)?;
    let load = |days| writer.within(days).map(|effort| effort.load).sum::<f64>();
    let monday = if writer.from == program.start { program.start } else { shift(program.start, 7) };
    let (first, usual) = (load(week_of(monday)), load(days_ending(shift(program.start, -1), 28)) / 4.0);
    (program.week_of(monday).is_some() && first < NEAR_ENOUGH * usual).then(|| {
        format!(
            "the first whole week has a load of {first:.0} against a usual {usual:.0}, since its sessions start from \
             what the athlete is used to in this sport. Some fitness will be lost"
        )
    })
}

fn ambition(writer: &Writer) -> Option<String> {
    let race =
        writer.setup.race.as_ref().filter(|race| race.sport() == Some(Run) && race.kind != Some(RaceKind::Trail))?;
    let (target_s, ability) = (race.target_s?, writer.now.training.ability(writer.now.today())?);
    let prediction = ability.predict(race.distance()?);
    (f64::from(target_s) < prediction.low_s).then(|| {
        let (target, predicted) = (clock(target_s), clock(prediction.seconds as u32));
        format!("the target is {target}, and the record predicts {predicted}. Paces follow ability, not the target")
    })
}
