//! `spotter-agent doctor`: looks for what stands between the athlete and a workout, and names the fix.

use std::fmt;
use std::time::Duration;

use anyhow::ensure;
use spotter_model::gym::{Delivery, Inventory, Paired, Role, State, Status};
use spotter_model::text::printable;

use super::visit::Visit;
use super::{block_on, garmin};
use crate::local::Request;
use crate::output::print;
use crate::relay::LinkState;
use crate::storage::DataDir;

/// The link gives up on a relay that says nothing after 14 s.
const LINK_LIMIT: Duration = Duration::from_secs(20);

#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    Good(String),
    /// Worth knowing, and no obstacle.
    Note(String),
    Problem(String),
}

pub fn run(data: &DataDir) -> anyhow::Result<()> {
    // Its only error is bad settings, which the visit reports.
    let of_garmin = block_on(garmin::examine(data)).unwrap_or_default();
    let mut findings = match Visit::begin(data.clone()) {
        Ok(visit) => examine(&visit, data)?,
        Err(error) => format!("{error:#}").lines().map(|line| Finding::Problem(line.into())).collect(),
    };
    findings.extend(of_garmin);
    print(format_args!("spotter-agent {}, data folder {}", env!("CARGO_PKG_VERSION"), data.path().display()))?;
    report(&findings)
}

/// Fails if any is a problem.
pub fn report(findings: &[Finding]) -> anyhow::Result<()> {
    findings.iter().try_for_each(print)?;
    let problems = findings.iter().filter(|finding| matches!(finding, Finding::Problem(_))).count();
    ensure!(problems == 0, "problems found: {problems}");
    Ok(())
}

fn examine(visit: &Visit, data: &DataDir) -> anyhow::Result<Vec<Finding>> {
    let mut findings = vec![match visit.has_own_agent() {
        true => {
            Finding::Note("the settings are valid, but no agent is running; start one with `spotter-agent run`".into())
        }
        false => Finding::Good("the agent is running".into()),
    }];
    let scanned = visit.ask(&Request::Status)?.status.state == State::Idle;
    let inventory = visit.devices(scanned).or_else(|error| {
        findings.push(Finding::Problem(error.to_string()));
        visit.devices(false)
    })?;
    findings.extend(inventory.nearby.is_some().then(|| Finding::Good("Bluetooth works".into())));
    findings.extend(devices(&inventory));
    let response = visit.wait(LINK_LIMIT, |response| response.relay != LinkState::Connecting)?;
    findings.push(relay(&response.relay));
    findings.extend(leftovers(&response.status));
    let damaged = data.damaged_journals().into_iter();
    findings
        .extend(damaged.map(|path| {
            Finding::Note(format!("{} was set aside; what could be read of it was saved", path.display()))
        }));
    Ok(findings)
}

fn devices(inventory: &Inventory) -> Vec<Finding> {
    let has_machine = inventory.paired.iter().any(|paired| paired.device.role.machine().is_some());
    let none = (!has_machine).then(|| Finding::Problem("no machine is paired; run `spotter-agent pair`".into()));
    none.into_iter().chain(inventory.paired.iter().filter_map(|paired| device(paired, inventory))).collect()
}

fn device(Paired { device, .. }: &Paired, inventory: &Inventory) -> Option<Finding> {
    let (role, address) = (device.role, &device.address);
    if device.connected {
        return Some(Finding::Good(format!("the {role} is connected")));
    }
    let nearby = inventory.nearby.as_ref()?;
    Some(match nearby.iter().find(|seen| seen.address == *address) {
        Some(seen) if seen.connected => Finding::Problem(format!(
            "the {role} is held by another app on this computer; close that, or run `bluetoothctl disconnect {address}`"
        )),
        Some(_) => Finding::Good(format!("the {role} is in range")),
        None => {
            let is_free = |seen: &&spotter_model::gym::Nearby| {
                inventory.paired.iter().all(|paired| paired.device.address != seen.address)
            };
            let other = nearby.iter().filter(is_free).find(|seen| seen.roles.contains(&role));
            let moved = other
                .map(|seen| format!("; if it now has the address {}, run `spotter-agent pair {role}`", seen.address));
            let wake = if role == Role::Strap { "put it on" } else { "switch it on or wake it" };
            let text = format!(
                "the {role} is not advertising; {wake}, and close any app on a phone or watch that holds it{}",
                moved.unwrap_or_default()
            );
            if role.machine().is_some() { Finding::Problem(text) } else { Finding::Note(text) }
        }
    })
}

fn relay(link: &LinkState) -> Finding {
    match link {
        LinkState::Connected(transport) => Finding::Good(format!("the relay is connected, over {transport}")),
        LinkState::NotEnrolled => Finding::Note(
            "no relay: for an AI client, run `spotter-relay agent add`, then `spotter-agent enroll CODE`".into(),
        ),
        LinkState::Connecting => Finding::Problem("the relay has not answered; check this computer's network".into()),
        LinkState::Down(why) if why.contains("enrol") => Finding::Problem(why.clone()),
        LinkState::Down(why) => Finding::Problem(format!(
            "{why}; check that the relay is running and that this computer can reach it, or enrol again if its address changed"
        )),
    }
}

fn leftovers(status: &Status) -> impl Iterator<Item = Finding> {
    let stuck = status.last_workouts.iter().filter_map(|last| {
        let fix = match last.upload.as_ref()?.relay {
            Delivery::Unclaimed => "is nobody's yet; run `spotter-agent claim --athlete NAME`",
            Delivery::Refused => "was refused by the relay, and is kept; the agent's log says why",
            Delivery::Pending | Delivery::Delivered => return None,
        };
        Some(Finding::Note(format!("the recording {:?} {fix}", last.name)))
    });
    status.warnings.iter().map(|warning| Finding::Problem(warning.message.clone())).chain(stuck)
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, text) = match self {
            Self::Good(text) => ("ok", text),
            Self::Note(text) => ("note", text),
            Self::Problem(text) => ("PROBLEM", text),
        };
        write!(f, "{label:8} {}", printable(text))
    }
}

#[cfg(test)]
mod tests {
    use spotter_model::Address;
    use spotter_model::gym::{DeviceStatus, Nearby};

    use super::*;

    fn finding(role: Role, seen: &[(u8, bool)]) -> String {
        let address = |last| Address::from_bytes([0xaa, 0, 0, 0, 0, last]);
        let device =
            DeviceStatus { role, address: address(1), name: None, athlete: None, connected: false, battery_pct: None };
        let nearby = |&(last, connected): &_| Nearby {
            address: address(last),
            name: None,
            roles: vec![role],
            signal_dbm: None,
            connected,
        };
        let inventory = Inventory {
            paired: vec![Paired { device, obeys: None, doubled: None }],
            nearby: Some(seen.iter().map(nearby).collect()),
        };
        devices(&inventory).pop().unwrap().to_string()
    }

    #[test]
    fn a_device_that_cannot_be_used_gets_the_fix_that_fits() {
        assert_eq!(finding(Role::Trainer, &[(1, false)]), "ok       the trainer is in range");
        assert!(finding(Role::Trainer, &[(1, true)]).ends_with("`bluetoothctl disconnect AA:00:00:00:00:01`"));
        assert!(finding(Role::Trainer, &[]).starts_with("PROBLEM  the trainer is not advertising; switch it on"));
        assert!(finding(Role::Strap, &[(2, false)]).starts_with("note     the strap is not advertising; put it on"));
        assert!(finding(Role::Strap, &[(2, false)]).contains("now has the address AA:00:00:00:00:02"));
    }
}
