//! `spotter-agent pair`.

mod units;

use std::io::{BufRead, Read, Write};

use anyhow::{Context, bail};
use spotter_model::gym::{Nearby, Role};
use spotter_model::text::printable;
use spotter_model::{Address, AthleteName};

use super::show;
use super::visit::Visit;
use crate::local::Request;
use crate::output::print;

/// A prompt that is answered with nonsense this often is not being read.
const TRIES: usize = 5;

#[derive(Debug, clap::Args)]
pub struct Pair {
    /// Only this one: treadmill, trainer, strap, power_meter, cadence_sensor or foot_pod
    role: Option<Role>,
    /// Pair this address, with no scan and no questions
    address: Option<Address>,
    /// Unpair the role
    #[arg(long, requires = "role", conflicts_with = "address")]
    none: bool,
    /// Whose strap it is, when several share the agent
    #[arg(long, value_name = "NAME")]
    athlete: Option<AthleteName>,
}

impl Pair {
    pub fn run(self, visit: &Visit) -> anyhow::Result<()> {
        if let Some(role) = self.role.filter(|_| self.address.is_some() || self.none) {
            return self.pair(role, self.address.clone(), visit);
        }
        eprintln!("Switch the machines on, put the strap on, and turn the cranks. Scanning…");
        let mut nearby = visit.devices(true)?.nearby.unwrap_or_default();
        let mut offered = false;
        for &role in Role::ALL.iter().filter(|role| self.role.is_none_or(|only| only == **role)) {
            let candidates: Vec<&Nearby> = nearby.iter().filter(|device| device.roles.contains(&role)).collect();
            if candidates.is_empty() {
                continue;
            }
            offered = true;
            let question = format!("Which is your {}?", role.as_str().replace('_', " "));
            let Some(index) = choose(&question, candidates.iter().map(|device| show::nearby(device)))? else {
                continue;
            };
            let address = candidates[index].address.clone();
            // A trainer often offers power and cadence too, and must not be taken for a second source of them.
            nearby.retain(|device| device.address != address);
            self.pair(role, Some(address), visit)?;
            if role == Role::Treadmill {
                units::check(visit)?;
            }
        }
        if !offered {
            bail!("nothing to pair was found; close any app that is connected to it, and try `spotter-agent doctor`");
        }
        Ok(())
    }

    fn pair(&self, role: Role, address: Option<Address>, visit: &Visit) -> anyhow::Result<()> {
        let done =
            address.as_ref().map_or(format!("{role}: unpaired"), |address| format!("{role}: paired with {address}"));
        visit.tell(&Request::Pair { role, address, athlete: self.athlete.clone() })?;
        print(done)
    }
}

/// The index of the choice, or `None` for an empty answer.
fn choose(question: &str, choices: impl IntoIterator<Item = String>) -> anyhow::Result<Option<usize>> {
    eprintln!("\n{question}");
    let count =
        choices.into_iter().zip(1..).inspect(|(choice, number)| eprintln!("  {number}) {}", printable(choice))).count();
    for _ in 0..TRIES {
        eprint!("Type its number, or just Enter for none of these: ");
        std::io::stderr().flush()?;
        let mut line = String::new();
        if std::io::stdin().lock().take(200).read_line(&mut line).context("cannot read the answer")? == 0 {
            bail!("there is nobody to ask; give the role and the address instead");
        }
        match line.trim().parse::<usize>() {
            Ok(number) if (1..=count).contains(&number) => return Ok(Some(number - 1)),
            _ if line.trim().is_empty() => return Ok(None),
            _ => {}
        }
    }
    bail!("none of the answers was a number from the list")
}
