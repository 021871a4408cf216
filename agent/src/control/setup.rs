//! The control loop's side of listing and pairing devices.

use spotter_engine::{Errand, Ticket};
use spotter_model::AthleteName;
use spotter_model::gym::{Answer, Inventory, Nearby, Refusal, Reply, Warning};

use super::Control;
use super::errands::Finished;
use crate::devices::Devices;
use crate::settings::Edit;

impl Control {
    pub(super) fn begin_errand(&mut self, ticket: Ticket, errand: Errand) {
        let begun = match errand {
            Errand::ListDevices { scan: false } => return self.reply(ticket, self.inventory(None)),
            Errand::ListDevices { scan: true } => self.errands.scan(ticket),
            Errand::Pair { role, address, athlete } => {
                let athlete = athlete.filter(|athlete| self.needs_own_strap(athlete));
                self.errands.draft(ticket, Edit::Pair { role, address, athlete })
            }
        };
        begun.unwrap_or_else(|refusal| self.reply(ticket, Err(refusal)));
    }

    pub(super) fn finish_errand(&mut self, ticket: Ticket, finished: Result<Finished, Refusal>) {
        let reply = match finished {
            Ok(Finished::Scanned(nearby)) => self.inventory(Some(nearby)),
            // Only the devices are taken over. Limits change with a restart, which no remote caller can cause.
            Ok(Finished::Drafted { edit, settings, text }) => {
                match self.engine.handle_new_devices(settings.engine.devices.clone(), self.clock.now()) {
                    Ok(()) => {
                        let devices = Devices::start(&settings.engine.devices, &self.errands.adapter);
                        tokio::spawn(std::mem::replace(&mut self.devices, devices).close());
                        if matches!(edit, Edit::Units { .. }) {
                            self.engine.handle_units_set(self.clock.now());
                        }
                        return self.errands.save(ticket, text);
                    }
                    Err(refused) => Err(refused.into()),
                }
            }
            Ok(Finished::Done(text)) => Ok(Answer::Done(text)),
            Err(refusal) => Err(refusal),
        };
        self.reply(ticket, reply);
    }

    /// A misspelt name would lose its athlete their ceiling without a word.
    pub(super) fn strangers(&self) -> Vec<Warning> {
        let known = &self.relay.borrow().athletes;
        let is_stranger = |name: &&AthleteName| !known.is_empty() && known.iter().all(|known| known.name != **name);
        let warning = |name| {
            let message =
                format!("The agent's settings for the athlete {name} apply to nobody: the relay spells no name so.");
            Warning::new("unknown_athlete", message)
        };
        self.household.iter().filter(is_stranger).map(warning).collect()
    }

    /// With one athlete, a strap is simply the strap.
    fn needs_own_strap(&self, athlete: &AthleteName) -> bool {
        let has_one = self.engine.paired_devices().iter().any(|paired| paired.device.athlete.as_ref() == Some(athlete));
        has_one || self.relay.borrow().athletes.len() != 1
    }

    fn inventory(&self, nearby: Option<Vec<Nearby>>) -> Reply {
        Ok(Answer::Devices(Inventory { paired: self.engine.paired_devices(), nearby }))
    }
}
