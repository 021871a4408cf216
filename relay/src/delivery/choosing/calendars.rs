//! Which calendars an athlete's connections open.

use std::collections::BTreeMap;

use spotter_intervals::oauth::Area;
use spotter_model::AthleteId;
use spotter_model::gym::Refusal;
use spotter_provider::Provider;

use crate::connections::{HOW_TO_CONNECT, State, Unavailable};
use crate::logbook::{Key, Placed, Records};
use crate::relay::Shared;
use crate::store::StoreError;

pub struct Calendars(BTreeMap<Provider, State>);

impl Shared {
    pub async fn calendars(&self, athlete: &AthleteId) -> Result<Calendars, StoreError> {
        let connections = self.connections(athlete).await?.into_iter();
        Ok(Calendars(connections.map(|connection| (connection.provider(), connection.state)).collect()))
    }
}

impl Calendars {
    /// Whose calendar it is, if it can be written to.
    pub fn account(&self, calendar: Provider) -> Result<Option<&String>, Refusal> {
        let not_connected = || Refusal::new("not_connected", Unavailable::NotConnected(calendar).to_string());
        let state = self.0.get(&calendar).ok_or_else(not_connected)?;
        let lack = match calendar {
            _ if state.may_deliver() => return Ok(state.account.as_ref()),
            Provider::Garmin => "Garmin's Personal API key only reads: its calendar needs a sign-in",
            Provider::Intervals => "the grant at intervals.icu does not allow writing to its calendar",
        };
        Err(Refusal::new("calendar_not_allowed", format!("{lack}. {HOW_TO_CONNECT}")))
    }

    pub fn writable(&self) -> impl Iterator<Item = Provider> {
        Provider::ALL.iter().copied().filter(|calendar| self.account(*calendar).is_ok())
    }

    /// The one that was last published to, or else Garmin's, which is nearer to the watch.
    pub fn usual(&self, records: &Records) -> Result<Provider, Refusal> {
        let used = records.delivered.iter().filter(|(key, it)| it.is_publishing() && self.reaches(key, it).is_ok());
        let last = used.rev().max_by_key(|(_, placed)| placed.approved_at).map(|(key, _)| key.calendar);
        last.or_else(|| self.writable().next()).ok_or_else(|| {
            let read_only = self.0.keys().find_map(|calendar| self.account(*calendar).err());
            read_only.unwrap_or_else(|| {
                let message = format!("neither Garmin Connect nor intervals.icu is connected. {HOW_TO_CONNECT}");
                Refusal::new("not_connected", message)
            })
        })
    }

    /// Whether this entry can still be changed or removed.
    pub fn reaches(&self, key: &Key, placed: &Placed) -> Result<(), Refusal> {
        if !placed.is_of_another(self.account(key.calendar)?) {
            return Ok(());
        }
        let message = format!(
            "{} is now connected to another account, so what was delivered before is out of reach. The athlete deletes \
             it there; action abandon ends the reminders",
            key.calendar.title()
        );
        Err(Refusal::new("other_account", message))
    }

    pub(super) fn may_set_threshold(&self) -> bool {
        self.0.get(&Provider::Intervals).is_some_and(|state| state.may_write(Area::Settings))
    }
}
