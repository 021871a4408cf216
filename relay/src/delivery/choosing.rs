//! From what was asked to what each calendar is to be sent.

mod calendars;
mod pace;

use std::collections::{BTreeMap, BTreeSet};

use spotter_coach::Situation;
use spotter_coach::gates::Finding;
use spotter_coach::session::SessionId;
use spotter_model::gym::Refusal;
use spotter_provider::Provider;
use spotter_science::calendar::{Days, shift};

pub use self::calendars::Calendars;
pub use self::pace::TheirPace;
use super::standing::{Standing, Status, Wish, Wishes, ahead, standings};
use crate::logbook::{Action, Key, Line, Order, Placed, Records, Sent, Stage};

const USUAL_DAYS: i32 = 7;
/// In one proposal, so that the athlete can look it over.
const MOST_PUBLISHED: usize = 60;
/// On one calendar, from today on.
const MOST_AHEAD: usize = 200;

pub struct Request {
    pub action: Action,
    pub calendar: Option<Provider>,
    pub scope: Scope,
}

pub enum Scope {
    /// Whatever needs it.
    Unsaid,
    Days(Days),
    Sessions(Vec<SessionId>),
}

struct Choice<'a> {
    records: &'a Records,
    now: &'a Situation<'a>,
    wishes: Wishes<'a>,
    calendars: &'a Calendars,
    request: &'a Request,
    actions: BTreeMap<Key, Action>,
    /// Why something was left out.
    obstacles: Vec<Finding>,
}

/// A session that was named is refused if it cannot go. Any other is left out with a warning, unless nothing remains.
pub fn choose(
    records: &Records,
    now: &Situation,
    calendars: &Calendars,
    request: &Request,
    their_pace: &TheirPace,
) -> Result<Order, Refusal> {
    let (wishes, actions, obstacles) = (Wishes::new(now), BTreeMap::new(), vec![]);
    let mut choice = Choice { records, now, wishes, calendars, request, actions, obstacles };
    choice.check_names()?;
    match (request.action, &request.scope) {
        (Action::Publish, Scope::Sessions(ids)) => ids.iter().try_for_each(|id| choice.publish_named(id))?,
        (Action::Publish, Scope::Days(days)) => choice.publish_days(days)?,
        (Action::Publish, Scope::Unsaid) => {
            choice.update(|_| true);
            if choice.actions.is_empty() {
                choice.publish_days(&(now.today()..=shift(now.today(), USUAL_DAYS - 1)))?;
            }
        }
        (Action::Withdraw, _) => choice.withdraw(),
        (Action::Abandon, _) => choice.abandon(),
    }
    choice.order(their_pace)
}

impl Choice<'_> {
    fn check_names(&self) -> Result<(), Refusal> {
        let Scope::Sessions(ids) = &self.request.scope else { return Ok(()) };
        let is_known = |id| self.records.plan.session(id).is_some() || self.records_of(id).next().is_some();
        ids.iter().find(|id| !is_known(*id)).map_or(Ok(()), |id| {
            let message = format!("sessions: the plan has no {:?}; get_plan gives the ids", id.as_str());
            Err(Refusal::new("unknown_session", message))
        })
    }

    fn is_asked(&self, calendar: Provider) -> bool {
        self.request.calendar.is_none_or(|asked| asked == calendar)
    }

    fn records_of(&self, id: &SessionId) -> impl Iterator<Item = (Key, &Placed)> {
        let keys = Provider::ALL.iter().filter(|it| self.is_asked(**it)).map(|calendar| Key::new(*calendar, id));
        keys.filter_map(|key| Some((key.clone(), self.records.delivered.get(&key)?)))
    }

    /// The calendar that was asked for, else those that have the session, else the usual one.
    fn destinations(&self, id: &SessionId) -> Result<Vec<Key>, Refusal> {
        if let Some(calendar) = self.request.calendar {
            return self.calendars.account(calendar).map(|_| vec![Key::new(calendar, id)]);
        }
        let has_it = |(key, placed): &(Key, &Placed)| placed.is_live() && self.calendars.account(key.calendar).is_ok();
        match Vec::from_iter(self.records_of(id).filter(has_it).map(|(key, _)| key)) {
            none if none.is_empty() => Ok(vec![Key::new(self.calendars.usual(self.records)?, id)]),
            keys => Ok(keys),
        }
    }

    /// It is sent even if nothing has changed, which mends an entry that the athlete deleted or edited.
    fn publish_named(&mut self, id: &SessionId) -> Result<(), Refusal> {
        match self.wishes.of(id) {
            // The gates say why not.
            Wish::Publish(_) | Wish::Barred(_) => {
                self.actions.extend(self.destinations(id)?.into_iter().map(|key| (key, Action::Publish)));
            }
            Wish::Gone => self.update(|standing| standing.key.session == *id),
            Wish::Past => return Err(Refusal::new("in_the_past", format!("sessions: {id} is before today"))),
            Wish::Done => return Err(Refusal::new("session_done", format!("sessions: {id} has been done"))),
        }
        Ok(())
    }

    fn publish_days(&mut self, days: &Days) -> Result<(), Refusal> {
        self.request.calendar.map_or_else(|| self.calendars.usual(self.records), Ok)?;
        self.update(|standing| days.contains(&standing.date));
        for (id, session) in self.now.plan.within(days) {
            let wish = self.wishes.of(id);
            if !matches!(wish, Wish::Publish(_) | Wish::Barred(_)) {
                continue;
            }
            for key in self.destinations(id)? {
                let placed = self.records.delivered.get(&key).filter(|it| self.calendars.reaches(&key, it).is_ok());
                let is_there = |it: &Placed| it.is_publishing() && matches!(it.stage, Stage::Pending | Stage::Done);
                let is_current = placed.is_some_and(|it| is_there(it) && it.sent.is_like(&Sent::of(self.now, session)));
                match wish {
                    Wish::Barred(_) if placed.is_some_and(Placed::is_live) => {
                        _ = self.actions.insert(key, Action::Withdraw)
                    }
                    _ if !is_current => _ = self.actions.insert(key, Action::Publish),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    /// Makes what the calendars have follow the plan.
    fn update(&mut self, is_wanted: impl Fn(&Standing) -> bool) {
        for standing in standings(self.records, self.now).into_iter().filter(is_wanted) {
            let (key, placed) = (&standing.key, self.records.delivered.get(&standing.key));
            let is_there = placed.is_some_and(Placed::is_live);
            let is_leaving = is_there && placed.is_some_and(|it| !it.is_publishing());
            let is_stopped = placed.is_some_and(|it| matches!(it.stage, Stage::Stopped(_)));
            let is_overtaken = standing.status == Status::Pending
                && placed.is_some_and(|placed| match self.wishes.of(&key.session) {
                    Wish::Publish(session) => !is_leaving && !placed.sent.is_of(session),
                    _ => !is_leaving,
                });
            let action = match self.wishes.of(&key.session) {
                _ if !self.is_asked(key.calendar) || !(standing.status.is_due() || is_stopped || is_overtaken) => {
                    continue;
                }
                _ if is_leaving => Action::Withdraw,
                Wish::Publish(_) => Action::Publish,
                Wish::Barred(_) | Wish::Gone | Wish::Past if is_there => Action::Withdraw,
                _ => continue,
            };
            self.actions.insert(standing.key, action);
        }
    }

    /// The records that the request is about.
    fn concerned(&self) -> Vec<(Key, &Placed)> {
        let ahead = ahead(self.records, self.now.today()).filter(|(key, _)| self.is_asked(key.calendar));
        let ahead = ahead.map(|(key, placed)| (key.clone(), placed));
        match &self.request.scope {
            Scope::Sessions(ids) => ids.iter().flat_map(|id| self.records_of(id)).collect(),
            Scope::Days(days) => ahead.filter(|(_, it)| it.dates().any(|date| days.contains(&date))).collect(),
            Scope::Unsaid => ahead.collect(),
        }
    }

    fn withdraw(&mut self) {
        let is_named = matches!(self.request.scope, Scope::Sessions(_));
        // Today's entry is the provider's record of what the activity was meant to be.
        let is_spent = |key: &Key, placed: &Placed| {
            matches!(self.wishes.of(&key.session), Wish::Done) && placed.dates().all(|date| date <= self.now.today())
        };
        let live = self.concerned().into_iter().filter(|(key, it)| it.is_live() && (is_named || !is_spent(key, it)));
        self.actions = live.map(|(key, _)| (key, Action::Withdraw)).collect();
    }

    fn abandon(&mut self) {
        let is_stuck = |(key, placed): &(Key, &Placed)| match Standing::of(self.records, key, placed).status {
            Status::Abandoned | Status::Withdrawn => false,
            Status::Accepted => self.calendars.reaches(key, placed).is_err(),
            _ => true,
        };
        self.actions = self.concerned().into_iter().filter(is_stuck).map(|(key, _)| (key, Action::Abandon)).collect();
    }

    fn order(mut self, their_pace: &TheirPace) -> Result<Order, Refusal> {
        let mut order = Order { thresholds: self.now.thresholds, ..Order::default() };
        for (key, action) in std::mem::take(&mut self.actions) {
            let placed = self.records.delivered.get(&key);
            let stranded = placed.filter(|it| it.may_be_there).and_then(|it| self.calendars.reaches(&key, it).err());
            match (action, self.calendars.account(key.calendar), stranded) {
                (Action::Abandon, ..) => order.remarks.extend(placed.filter(|it| it.may_be_there).map(|_| abandoned())),
                (_, Err(refusal), _) | (Action::Withdraw, _, Some(refusal)) => {
                    self.obstacles.push(finding(refusal));
                    continue;
                }
                (_, Ok(account), stranded) => {
                    order.accounts.insert(key.calendar, account.cloned());
                    order.remarks.extend(stranded.map(finding));
                }
            }
            order.lines.push(Line { follows: placed.map(|it| it.proposal.clone()), key, action });
        }
        self.check_size(&order)?;
        for (key, why) in order.held_back(self.records, self.now) {
            order.lines.retain(|line| line.key != key);
            self.obstacles.push(why);
        }
        self.obstacles.extend(pace::settle(&mut order, self.records, self.now, self.calendars, their_pace));
        let is_named = matches!(self.request.scope, Scope::Sessions(_)) && self.request.action == Action::Publish;
        match self.obstacles.first() {
            Some(first) if is_named || order.lines.is_empty() => return Err(Refusal::new(&first.code, &first.message)),
            None if order.lines.is_empty() => return Err(self.nothing_to_do()),
            _ => {}
        }
        let left_out = |it: Finding| Finding { message: format!("left out: {}", it.message), ..it };
        for remark in std::mem::take(&mut order.remarks).into_iter().chain(self.obstacles.into_iter().map(left_out)) {
            if !order.remarks.contains(&remark) {
                order.remarks.push(remark);
            }
        }
        Ok(order)
    }

    fn check_size(&self, order: &Order) -> Result<(), Refusal> {
        let is_full = |calendar: &Provider| {
            let live =
                ahead(self.records, self.now.today()).filter(|(_, it)| it.is_live() && it.stage != Stage::Abandoned);
            let keys = live.map(|(key, _)| key).chain(order.published()).filter(|key| key.calendar == *calendar);
            order.published().any(|key| key.calendar == *calendar) && BTreeSet::from_iter(keys).len() > MOST_AHEAD
        };
        if order.published().count() > MOST_PUBLISHED || Provider::ALL.iter().any(is_full) {
            let message = format!(
                "a proposal publishes {MOST_PUBLISHED} sessions at most, and a calendar is given {MOST_AHEAD} ahead; \
                 ask for fewer days with from and to"
            );
            return Err(Refusal::new("too_many_sessions", message));
        }
        Ok(())
    }

    fn nothing_to_do(&self) -> Refusal {
        let why = match (self.request.action, &self.request.scope) {
            (Action::Publish, Scope::Sessions(_)) => "a rest day goes on no calendar",
            (Action::Publish, Scope::Days(_)) => "those days have no session to do that is not already delivered",
            (Action::Publish, Scope::Unsaid) => {
                "no entry is outdated, and the next 7 days have no session to add; give from and to for other days"
            }
            (Action::Withdraw, Scope::Sessions(_)) => "none of that is on a calendar",
            (Action::Withdraw, _) => "no session still to do is on a calendar; one that is done goes only by its id",
            (Action::Abandon, _) => "no delivery of that is unfinished; action withdraw takes sessions off",
        };
        Refusal::new("no_change", format!("{why}. get_plan with include delivery shows what is"))
    }
}

fn finding(Refusal { code, message }: Refusal) -> Finding {
    Finding { code, message }
}

fn abandoned() -> Finding {
    let message = "abandoning removes nothing: what has reached the calendar stays there, perhaps unchecked, and is no \
                   longer looked after. Withdrawing takes it off";
    Finding { code: "stays_on_calendar".into(), message: message.into() }
}
