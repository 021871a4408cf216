use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_coach::availability::Weekday;
use spotter_coach::methodology::Refusal;
use spotter_coach::{Availability, Equipment, Limit, Methodology};
use spotter_model::activity::SELF_REPORTED;
use spotter_model::text::excerpt;
use spotter_model::{Bpm, Kg, words};
use spotter_science::Sex;
use spotter_science::calendar::{monday_of, shift};

use super::{Echo, Saved, needed, needs_clearance};
use crate::intake::bring_up_to_date;
use crate::logbook::{Profile, Records, zone_named};
use crate::tools::views::profile::{Details, LimitView};
use crate::tools::{Call, Failure, Outcome, given, same_name};

const REWORK_WAIT: Duration = Duration::from_secs(15);
const MOST_WEEKS_AHEAD: i32 = 12;

/// Changes the athlete's details. Give only what changes. Thresholds are set with set_threshold.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpdateProfile {
    nickname: Option<String>,
    gender: Option<Sex>,
    birth_date: Option<String>,
    /// If the birth date is not known.
    #[schemars(range(min = 5, max = 110))]
    age: Option<u8>,
    #[schemars(range(min = 20, max = 350))]
    weight_kg: Option<f64>,
    #[schemars(range(min = 25, max = 120))]
    resting_heart_rate: Option<f64>,
    #[schemars(range(min = 100, max = 240))]
    max_heart_rate: Option<f64>,
    /// IANA name. It holds from now on.
    time_zone: Option<String>,
    /// A past date from which timeZone holds instead, to correct it.
    time_zone_from: Option<String>,
    /// Such as en or zh-CN.
    language: Option<String>,
    /// One of get_profile's connectedSources. It leads when two devices recorded the same thing.
    primary_source: Option<String>,
    /// Replaces the usual week: a day left out has no time. With weekOf, replaces that week's exceptions instead.
    availability: Option<Vec<FreeDay>>,
    /// A date in the week that differs.
    week_of: Option<String>,
    /// All that they have.
    equipment: Option<Vec<Equipment>>,
    /// Coaching limits, as get_profile names them. They can only be tightened.
    methodology: Option<Vec<NewLimit>>,
    /// Details to forget.
    clear: Option<Vec<Detail>>,
}

#[derive(Deserialize, JsonSchema)]
struct FreeDay {
    day: Weekday,
    #[schemars(range(max = 1440))]
    minutes: u32,
}

#[derive(Deserialize, JsonSchema)]
struct NewLimit {
    name: String,
    value: f64,
}

words! {
    enum Detail {
        Nickname = "nickname",
        Gender = "gender",
        Age = "age",
        Weight = "weightKg",
        RestingHeartRate = "restingHeartRate",
        MaxHeartRate = "maxHeartRate",
        Language = "language",
        PrimarySource = "primarySource",
        Availability = "availability",
        Equipment = "equipment",
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Told {
    #[serde(flatten)]
    details: Details,
    weight_kg: Option<Kg>,
    resting_heart_rate: Option<Bpm>,
    max_heart_rate: Option<Bpm>,
    /// The limits that are not at their defaults.
    methodology: Vec<LimitView>,
}

pub async fn update_profile(call: Call, change: UpdateProfile) -> Outcome<Echo<Told>> {
    let (mut draft, mut notes) = (call.draft().await?, vec![]);
    change.move_zone(&mut draft, &mut notes)?;
    let (today, mut profile) = (draft.today(), (*draft.profile).clone());
    change.clear.iter().flatten().for_each(|detail| detail.clear(&mut profile));
    change.set_details(&mut profile)?;
    change.set_age(&mut profile, today)?;
    change.set_heart_rates(&mut profile, &draft)?;
    change.set_availability(&mut profile.availability, today)?;
    change.tighten(&mut profile.methodology)?;
    let is_weighed = draft.days.values().flat_map(|day| day.observed.values()).any(|it| it.weight_kg.is_some());
    if change.weight_kg.is_some() && is_weighed {
        // Otherwise an old weighing would go on winning.
        let own = draft.days.or_default(today).observed.entry(SELF_REPORTED.into()).or_default();
        own.weight_kg = profile.person.weight_kg;
        notes.push("The weight is also logged as today's weighing.".into());
    }
    let has_new_lead = profile.primary_source != draft.profile.primary_source;
    if let Some(source) = profile.primary_source.as_deref().filter(|_| has_new_lead)
        && !draft.source_names().contains(source)
    {
        notes.push(format!("Nothing has come from {source:?} yet; get_profile lists the sources that have."));
    }
    *draft.profile = profile;
    let saved = Saved::commit(draft).await?;
    if saved.after.gait().running_above < saved.before.gait().running_above {
        notes.splice(..0, saved.consequences(&call).await);
    }
    if has_new_lead && !rework_merged(&call).await {
        notes.push("Merged activities are still being worked out again, and will follow the new source.".into());
    }
    Ok(saved.echo(&notes, |logbook, _| {
        let Profile { person, methodology, .. } = &*logbook.profile;
        Some(Told {
            details: Details::new(logbook),
            weight_kg: person.weight_kg,
            resting_heart_rate: person.resting_hr,
            max_heart_rate: person.max_hr,
            methodology: methodology.changed().keys().map(|limit| LimitView::new(methodology, *limit)).collect(),
        })
    }))
}

/// Whether it finished in time. If it fails, the relay's hourly chores take it up.
async fn rework_merged(call: &Call) -> bool {
    let (relay, athlete) = (call.relay.clone(), call.athlete().clone());
    let work = tokio::spawn(async move {
        let outcome = bring_up_to_date(&relay, &athlete).await;
        outcome.inspect_err(|error| tracing::warn!(%error, "cannot rework merged activities")).is_ok()
    });
    matches!(tokio::time::timeout(REWORK_WAIT, work).await, Ok(Ok(true)))
}

impl UpdateProfile {
    fn move_zone(&self, records: &mut Records, notes: &mut Vec<String>) -> Outcome<()> {
        let Some(name) = &self.time_zone else {
            return self.time_zone_from.as_ref().map_or(Ok(()), |_| Err(needed("timeZone", "timeZoneFrom")));
        };
        let bad_zone = |problem: String| Failure::invalid("timeZone", problem);
        let name = zone_named(name).map_err(bad_zone)?;
        let zone = jiff::tz::TimeZone::get(&name).map_err(|error| bad_zone(error.to_string()))?;
        let (now, old_today) = (Timestamp::now(), records.today());
        let from = match self.time_zone_from.as_deref() {
            None => now,
            text => {
                let date = given::past_date("timeZoneFrom", text, old_today.max(zone.to_datetime(now).date()))?;
                zone.to_timestamp(date.at(0, 0, 0, 0)).map_or(now, |midnight| midnight.min(now))
            }
        };
        match records.time_zones.current() {
            None if self.time_zone_from.is_none() => notes.push(
                "As the athlete's first time zone, it holds for all of the past too. If they are away, set their home zone with an early timeZoneFrom, and then this one.".into(),
            ),
            Some(old) if *old != name && self.time_zone_from.is_none() => {
                notes.push(format!("Earlier days stay in {old}. If that was wrong, repeat this with timeZoneFrom."));
            }
            _ => {}
        }
        match self.time_zone_from {
            Some(_) => records.time_zones.move_on(name, from),
            None => records.time_zones.move_to(name, from),
        }
        Ok(())
    }

    fn set_details(&self, profile: &mut Profile) -> Outcome<()> {
        if let Some(nickname) = &self.nickname {
            profile.nickname = Some(given::text("nickname", nickname, 60)?);
        }
        if let Some(language) = &self.language {
            profile.language = Some(language_tag(language)?);
        }
        if let Some(source) = &self.primary_source {
            profile.primary_source = Some(given::text("primarySource", source, 60)?.to_lowercase());
        }
        if let Some(equipment) = &self.equipment {
            profile.equipment = Some(equipment.iter().copied().collect());
        }
        profile.person.sex = self.gender.or(profile.person.sex);
        profile.person.weight_kg = self.weight_kg.map(|kg| Kg(kg).rounded()).or(profile.person.weight_kg);
        Ok(())
    }

    fn set_age(&self, profile: &mut Profile, today: Date) -> Outcome<()> {
        if let Some(text) = &self.birth_date {
            (profile.person.born, profile.born_is_from_age) = (Some(given::date("birthDate", text)?), false);
            if !profile.person.age_on(today).is_some_and(|age| (5..=110).contains(&age)) {
                return Err(Failure::invalid("birthDate", "must give an age from 5 to 110"));
            }
        }
        match self.age.filter(|age| profile.person.age_on(today) != Some((*age).into())) {
            Some(_) if self.birth_date.is_some() => return Err(Failure::invalid("age", "disagrees with birthDate")),
            Some(age) => {
                // The middle of the year in which the birthday must lie.
                profile.person.born = Some(today.saturating_sub(i32::from(age).years().months(6)));
                profile.born_is_from_age = true;
            }
            None => {}
        }
        Ok(())
    }

    fn set_heart_rates(&self, profile: &mut Profile, records: &Records) -> Outcome<()> {
        let person = &mut profile.person;
        let threshold = records.thresholds.heart_rate.values().next_back().map(|threshold| threshold.value);
        let [resting, max] = [self.resting_heart_rate, self.max_heart_rate].map(|it| Some(Bpm(it?).rounded()));
        (person.resting_hr, person.max_hr) = (resting.or(person.resting_hr), max.or(person.max_hr));
        for (field, is_given, lower, higher, rule) in [
            ("restingHeartRate", resting.is_some(), person.resting_hr, threshold, "below the threshold"),
            ("restingHeartRate", resting.is_some(), person.resting_hr, person.max_hr, "below the maximum"),
            ("maxHeartRate", max.is_some(), threshold, person.max_hr, "above the threshold"),
            ("maxHeartRate", max.is_some(), person.resting_hr, person.max_hr, "above the resting"),
        ] {
            if let Some((lower, higher)) = lower.zip(higher).filter(|(lower, higher)| is_given && lower >= higher) {
                return Err(Failure::invalid(
                    field,
                    format!("must be {rule} heart rate; {lower} is not under {higher}"),
                ));
            }
        }
        Ok(())
    }

    fn set_availability(&self, availability: &mut Availability, today: Date) -> Outcome<()> {
        let Some(days) = &self.availability else {
            return self.week_of.as_ref().map_or(Ok(()), |_| Err(needed("availability", "weekOf")));
        };
        let minutes: BTreeMap<Weekday, u32> = days.iter().map(|free| (free.day, free.minutes)).collect();
        if minutes.len() < days.len() {
            return Err(Failure::invalid("availability", "names a day twice"));
        }
        let Some(week_of) = &self.week_of else {
            availability.usual = minutes;
            return Ok(());
        };
        let (monday, this_monday) = (monday_of(given::date("weekOf", week_of)?), monday_of(today));
        if !(this_monday..=shift(this_monday, 7 * MOST_WEEKS_AHEAD)).contains(&monday) {
            let problem = format!("must be in the week of {today}, or in one of the {MOST_WEEKS_AHEAD} after it");
            return Err(Failure::invalid("weekOf", problem));
        }
        availability.exceptions.retain(|date, _| *date >= this_monday && monday_of(*date) != monday);
        let week = (0..7).map(|day| shift(monday, day));
        availability.exceptions.extend(week.filter_map(|date| Some((date, *minutes.get(&Weekday::of(date))?))));
        Ok(())
    }

    fn tighten(&self, methodology: &mut Methodology) -> Outcome<()> {
        let mut seen = BTreeSet::new();
        for (index, NewLimit { name, value }) in self.methodology.iter().flatten().enumerate() {
            let field = format!("methodology[{index}]");
            let limit = Limit::ALL.iter().find(|limit| same_name(limit.as_str(), name.trim()));
            let Some(limit) = limit.filter(|limit| seen.insert(**limit)) else {
                let problem = format!("{:?} must be a name from get_profile's methodology, given once", excerpt(name));
                return Err(Failure::invalid(&field, problem));
            };
            methodology.tighten(*limit, *value).map_err(|refusal| match refusal {
                Refusal::OutOfRange { .. } => Failure::invalid(&field, refusal),
                Refusal::Loosens { .. } => needs_clearance(&field, refusal),
            })?;
        }
        Ok(())
    }
}

impl Detail {
    fn clear(self, profile: &mut Profile) {
        match self {
            Self::Nickname => profile.nickname = None,
            Self::Gender => profile.person.sex = None,
            Self::Age => (profile.person.born, profile.born_is_from_age) = (None, false),
            Self::Weight => profile.person.weight_kg = None,
            Self::RestingHeartRate => profile.person.resting_hr = None,
            Self::MaxHeartRate => profile.person.max_hr = None,
            Self::Language => profile.language = None,
            Self::PrimarySource => profile.primary_source = None,
            Self::Availability => profile.availability = Availability::default(),
            Self::Equipment => profile.equipment = None,
        }
    }
}

fn language_tag(text: &str) -> Outcome<String> {
    let tag = text.trim().replace('_', "-");
    let is_part = |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
    let is_language = |part: &str| (2..=3).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphabetic());
    if tag.len() <= 35 && tag.split('-').all(is_part) && tag.split('-').next().is_some_and(is_language) {
        return Ok(tag);
    }
    Err(Failure::invalid("language", format!("{:?} is not a language tag such as en or zh-CN", excerpt(text))))
}
