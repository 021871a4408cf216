//! What bars no sport and still calls for care: a flag of the last days, and an injury that is new or hurts.

use jiff::civil::Date;
use spotter_model::activity::ActivityType;
use spotter_science::calendar::days_between;

use crate::injury::{Severity, Status};
use crate::readiness::Level;
use crate::reference::{Topic, search};
use crate::{Injury, InjuryId, RedFlag, Report, Restrictions, Situation};

/// How long chest pain or dizziness counts, when nothing has been heard since.
pub const LINGERING_DAYS: i32 = 7;
const NEW_INJURY_DAYS: i32 = 3;

/// A flag of an earlier day that is not known to have passed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lingering {
    pub flag: RedFlag,
    pub days_ago: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Hurt<'a> {
    pub id: &'a InjuryId,
    pub injury: &'a Injury,
    /// Today's pain is tied to it.
    pub is_painful: bool,
}

/// The urgent first. A logged night or rating does not say that a symptom has passed; the athlete's words do.
pub fn lingering_flags(reports: &[(Date, &Report)], today: Date) -> Vec<Lingering> {
    let reports = || reports.iter().copied();
    let last_words: Option<Date> = reports().filter(|(_, it)| !it.words.is_empty()).map(|(date, _)| date).max();
    let latest = |&flag: &RedFlag| {
        let raised = reports().filter(|(_, report)| report.red_flags.iter().any(|raised| raised.flag == flag));
        let date = raised.map(|(date, _)| date).max()?;
        let (days_ago, has_spoken) = (days_between(date, today), last_words > Some(date));
        let lingers = match days_ago {
            1 => flag.is_urgent() || !has_spoken,
            2..=LINGERING_DAYS => flag.is_urgent() && !has_spoken,
            _ => false,
        };
        lingers.then_some(Lingering { flag, days_ago })
    };
    let mut flags: Vec<Lingering> = RedFlag::ALL.iter().filter_map(latest).collect();
    flags.sort_by_key(|it| !it.flag.is_urgent());
    flags
}

impl<'a> Situation<'a> {
    pub fn lingering_flags(&self) -> Vec<Lingering> {
        let today = self.restrictions.report.map(|report| (self.today(), report));
        lingering_flags(&Vec::from_iter(self.earlier_reports.iter().copied().chain(today)), self.today())
    }

    pub fn hurts(&self) -> Vec<Hurt<'a>> {
        self.restrictions.hurts(self.today())
    }

    pub fn spares(&self, sport: ActivityType) -> Option<Hurt<'a>> {
        self.restrictions.spares(sport, self.today())
    }
}

impl<'a> Restrictions<'a> {
    /// The injuries that hurt today, or are severe and lately mentioned, or are new and restrict a sport.
    pub fn hurts(&self, today: Date) -> Vec<Hurt<'a>> {
        let is_lately = |date: Date| days_between(date, today) < NEW_INJURY_DAYS;
        let hurt = |(&id, &injury): (&&'a InjuryId, &&'a Injury)| {
            let mut flags = self.report.iter().flat_map(|report| &report.red_flags);
            let hurt = Hurt { id, injury, is_painful: flags.any(|raised| raised.injury_id.as_ref() == Some(id)) };
            let is_news = hurt.is_severe() && is_lately(injury.last_reported)
                || !injury.restricted.is_empty() && is_lately(injury.first_reported);
            (hurt.is_painful || injury.status == Status::Active && is_news).then_some(hurt)
        };
        let mut hurts: Vec<Hurt> = self.injuries.iter().filter_map(hurt).collect();
        hurts.sort_by_key(|hurt| std::cmp::Reverse(hurt.level()));
        hurts
    }

    /// The injury for whose sake this sport is better left out today, though nothing bars it.
    pub fn spares(&self, sport: ActivityType, today: Date) -> Option<Hurt<'a>> {
        self.hurts(today).into_iter().find(|hurt| hurt.injury.restricted.is_empty() && hurt.is_loaded_by(sport))
    }
}

impl Lingering {
    pub fn level(self) -> Level {
        if self.flag.is_urgent() { Level::Rest } else { Level::Easy }
    }

    pub fn reason(self) -> String {
        let when = if self.days_ago == 1 { "yesterday".into() } else { format!("{} days ago", self.days_ago) };
        let advice = match self.flag.is_urgent() {
            true => "no training until a clinician has checked it",
            false => "train only if it has passed",
        };
        format!("{} was reported {when}, so {advice}", self.flag.in_words())
    }
}

impl Hurt<'_> {
    pub fn level(&self) -> Level {
        if self.is_painful || self.is_severe() { Level::Easy } else { Level::Reduced }
    }

    pub fn reason(&self) -> String {
        let how = match (self.is_painful, self.is_severe()) {
            (true, _) => "hurts today",
            (false, true) => "is severe",
            (false, false) => "is new",
        };
        format!("the injury ({}) {how}", self.injury.site)
    }

    pub fn spared(&self, sport: ActivityType) -> String {
        format!("{}, and {sport} may load it", self.reason())
    }

    /// For the client.
    pub fn triage(&self) -> String {
        let unbarred = match self.injury.restricted.is_empty() {
            true => " It restricts no sport, so nothing is barred: give update_injury the sports that hurt.",
            false => "",
        };
        format!(
            "Before any training, ask the triage questions of get_reference (topic injury) about {}.{unbarred}",
            self.id
        )
    }

    /// Today's news has yet to be gone into.
    pub fn is_fresh(&self, today: Date) -> bool {
        self.is_painful || self.injury.last_reported == today
    }

    fn is_severe(&self) -> bool {
        self.injury.severity == Some(Severity::Severe)
    }

    /// Any sport may load a site that is not known.
    fn is_loaded_by(&self, sport: ActivityType) -> bool {
        let entries = search(Topic::Injury.entries(), &self.injury.site);
        let mut known = entries.into_iter().filter_map(|entry| entry.loaded_by.as_ref()).peekable();
        known.peek().is_none() || known.any(|sports| sports.contains(&sport))
    }
}
