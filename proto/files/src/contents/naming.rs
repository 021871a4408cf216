//! Sports and makers, from what files call them.

use rustyfit::profile::typedef::{Sport, SubSport};
use spotter_model::activity::{About, ActivityType};

/// The first entry that has a part of the name wins, so the narrower come first.
const SPORTS: &[(&[&str], Sport, SubSport)] = &[
    (&["motor"], Sport::MOTORCYCLING, SubSport::GENERIC),
    (&["transition"], Sport::TRANSITION, SubSport::GENERIC),
    (&["ebik"], Sport::E_BIKING, SubSport::GENERIC),
    (&["horse"], Sport::HORSEBACK_RIDING, SubSport::GENERIC),
    (&["walk"], Sport::WALKING, SubSport::GENERIC),
    (&["run", "jog", "treadmill"], Sport::RUNNING, SubSport::GENERIC),
    (&["cycl", "bike", "biking", "ride", "mtb"], Sport::CYCLING, SubSport::GENERIC),
    (&["hike", "hiking", "trek"], Sport::HIKING, SubSport::GENERIC),
    (&["mountaineer"], Sport::MOUNTAINEERING, SubSport::GENERIC),
    (&["swim"], Sport::SWIMMING, SubSport::GENERIC),
    (&["strength", "weight"], Sport::TRAINING, SubSport::STRENGTH_TRAINING),
    (&["yoga", "pilates"], Sport::TRAINING, SubSport::YOGA),
    (&["cardio", "hiit"], Sport::TRAINING, SubSport::CARDIO_TRAINING),
    (&["elliptical"], Sport::FITNESS_EQUIPMENT, SubSport::ELLIPTICAL),
    (&["rowing"], Sport::ROWING, SubSport::GENERIC),
    (&["kayak", "canoe", "paddl"], Sport::PADDLING, SubSport::GENERIC),
    (&["snowboard"], Sport::SNOWBOARDING, SubSport::GENERIC),
    (&["snowshoe"], Sport::SNOWSHOEING, SubSport::GENERIC),
    (&["nordicski", "crosscountryski", "skateski", "rollerski"], Sport::CROSS_COUNTRY_SKIING, SubSport::GENERIC),
    (&["ski"], Sport::ALPINE_SKIING, SubSport::GENERIC),
    (&["iceskat"], Sport::ICE_SKATING, SubSport::GENERIC),
    (&["skat"], Sport::INLINE_SKATING, SubSport::GENERIC),
];

/// Each maker or service, with other words that give it away. Services come last: they pass on others' recordings.
const MAKERS: &[(&str, &[&str])] = &[
    ("garmin", &["forerunner", "fenix", "fēnix", "vivoactive", "vívoactive", "edge", "etrex", "connect api"]),
    ("polar", &[]),
    ("suunto", &["movescount"]),
    ("coros", &[]),
    ("wahoo", &["elemnt"]),
    ("amazfit", &["huami", "zepp"]),
    ("apple", &[]),
    ("fitbit", &[]),
    ("huawei", &[]),
    ("samsung", &[]),
    ("tomtom", &[]),
    ("zwift", &[]),
    ("runkeeper", &[]),
    ("runtastic", &[]),
    ("komoot", &[]),
    ("strava", &[]),
];

/// The kind, the sport and whether it is indoors.
pub(crate) fn of_profile(sport: Sport, sub_sport: SubSport) -> About {
    About { kind: kind(sport, sub_sport), sport: word(sport), indoor: indoor(sub_sport), ..About::default() }
}

/// As [`of_profile`], from a name such as `Biking`, `trail_running` or `VirtualRide`.
pub(crate) fn of_words(name: &str) -> About {
    let letters = name.to_lowercase().replace(|character: char| !character.is_alphabetic(), "");
    // Without spaces, "gravel bike" must not turn into an e-bike.
    let has = |part: &&str| if *part == "ebik" { letters.starts_with(part) } else { letters.contains(part) };
    let Some((_, sport, sub_sport)) = SPORTS.iter().find(|(parts, ..)| parts.iter().any(has)) else {
        let mut named = (1..Sport::ALL.0).map(Sport);
        let sport = named.find(|sport| word(sport).is_some_and(|word| word.replace('_', "") == letters));
        return sport.map(|sport| of_profile(sport, SubSport::GENERIC)).unwrap_or_default();
    };
    let about = of_profile(*sport, *sub_sport);
    let inside = ["indoor", "treadmill", "virtual", "lapswim", "pool"].iter().any(has);
    About { indoor: inside.then_some(true).or(about.indoor), ..about }
}

/// The maker or service that a device's or a program's name gives away.
pub fn maker(creator: &str) -> Option<String> {
    let creator = creator.to_lowercase();
    let begins_a_word = |part: &&str| {
        creator.match_indices(part).any(|(at, _)| !creator[..at].ends_with(|before: char| before.is_alphabetic()))
    };
    let (maker, _) = MAKERS.iter().find(|(maker, signs)| begins_a_word(maker) || signs.iter().any(begins_a_word))?;
    Some((*maker).into())
}

/// The FIT profile's word for a value. One that it lacks is shown as `Type(number)`.
pub(crate) fn word(value: impl ToString) -> Option<String> {
    Some(value.to_string()).filter(|word| !word.contains('('))
}

fn kind(sport: Sport, sub_sport: SubSport) -> Option<ActivityType> {
    use ActivityType::{Cardio, Cycle, Hike, Other, Pilates, Run, Strength, Swim, Walk};
    Some(match (sport, sub_sport) {
        (Sport::RUNNING, _) => Run,
        (Sport::CYCLING | Sport::E_BIKING, _) => Cycle,
        (Sport::WALKING, _) | (_, SubSport::INDOOR_WALKING) => Walk,
        (Sport::HIKING | Sport::MOUNTAINEERING | Sport::SNOWSHOEING, _) => Hike,
        (Sport::SWIMMING, _) | (_, SubSport::LAP_SWIMMING) => Swim,
        (_, SubSport::TREADMILL | SubSport::INDOOR_RUNNING) => Run,
        (_, SubSport::INDOOR_CYCLING | SubSport::SPIN) => Cycle,
        (_, SubSport::STRENGTH_TRAINING) => Strength,
        (Sport::MOBILITY, _) | (_, SubSport::YOGA | SubSport::PILATES | SubSport::FLEXIBILITY_TRAINING) => Pilates,
        (Sport::FITNESS_EQUIPMENT | Sport::HIIT | Sport::JUMP_ROPE | Sport::FLOOR_CLIMBING, _)
        | (_, SubSport::CARDIO_TRAINING | SubSport::HIIT | SubSport::ELLIPTICAL)
        | (_, SubSport::STAIR_CLIMBING | SubSport::INDOOR_ROWING) => Cardio,
        (Sport::ALL | Sport(u8::MAX), _) => return None,
        _ => Other,
    })
}

fn indoor(sub_sport: SubSport) -> Option<bool> {
    let by_name = word(sub_sport).is_some_and(|word| word.starts_with("indoor_"));
    match sub_sport {
        SubSport::TREADMILL | SubSport::SPIN | SubSport::VIRTUAL_ACTIVITY | SubSport::LAP_SWIMMING => Some(true),
        SubSport::ELLIPTICAL | SubSport::STAIR_CLIMBING => Some(true),
        _ => by_name.then_some(true),
    }
}
