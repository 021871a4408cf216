//! The simulated gym, offered over real Bluetooth.

#[cfg(target_os = "linux")]
mod gatt;
#[cfg(target_os = "linux")]
mod stand;

use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use spotter_model::MachineKind;
use spotter_sim::{Device, Profile};
use tokio_util::sync::CancellationToken;

use super::simulated::profile;
use super::{Simulation, Simulator};

#[derive(Debug, clap::Args)]
pub struct Hosting {
    /// treadmill, trainer, strap, power-meter, cadence-sensor or foot-pod. Each needs an adapter of its own, as in
    /// `trainer@hci0 strap@hci1`; one athlete uses them all
    #[arg(value_name = "DEVICE[@ADAPTER]", default_value = "treadmill", value_parser = placement)]
    devices: Vec<Placement>,
    /// Give the devices a quirk, such as ignores-speed, ignores-stop or mph
    #[arg(long, value_name = "PROFILE")]
    profile: Option<String>,
    /// Nobody gets on the simulated machine
    #[arg(long)]
    nobody: bool,
    /// Add a JSON line to FILE for each control-point write that a simulated machine receives
    #[arg(long, value_name = "FILE")]
    machine_log: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
struct Placement {
    device: Device,
    /// The first one when `None`.
    adapter: Option<String>,
}

impl Hosting {
    /// Prints each device's address, and serves until `shutdown`.
    pub async fn serve(self, shutdown: CancellationToken) -> anyhow::Result<()> {
        let simulator = Simulator::new(&self.simulation()?, None)?;
        #[cfg(target_os = "linux")]
        return stand::serve(self.devices, simulator, shutdown).await;
        #[cfg(not(target_os = "linux"))]
        {
            drop((simulator, shutdown));
            anyhow::bail!("only Linux can offer simulated equipment over Bluetooth; try `run --simulate`")
        }
    }

    fn simulation(&self) -> anyhow::Result<Simulation> {
        let mut simulation =
            Simulation { nobody: self.nobody, machine_log: self.machine_log.clone(), ..Simulation::default() };
        let mut fits = vec![];
        for (index, Placement { device, .. }) in self.devices.iter().enumerate() {
            ensure!(self.devices[..index].iter().all(|other| other.device != *device), "there is only one {device}");
            let Some(word) = &self.profile else { continue };
            let kind = device.role().machine();
            let slot = match kind {
                Some(MachineKind::Treadmill) => &mut simulation.treadmill,
                Some(MachineKind::Trainer) => &mut simulation.trainer,
                None => &mut simulation.sensors,
            };
            let fit: Result<Profile, String> = profile(word, kind);
            *slot = fit.as_ref().ok().copied();
            fits.push(fit.map_err(|choices| anyhow!("{word:?} is no profile of the {device}; {choices}")));
        }
        // It need fit only one of them.
        fits.into_iter().reduce(Result::or).transpose()?;
        Ok(simulation)
    }
}

fn placement(text: &str) -> Result<Placement, String> {
    let (device, adapter) = text.split_once('@').map_or((text, None), |(device, name)| (device, Some(name.into())));
    Ok(Placement { device: device.parse().map_err(|error| format!("{error}"))?, adapter })
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        hosting: Hosting,
    }

    fn simulation(arguments: &str) -> Result<Simulation, String> {
        let command = Command::try_parse_from(format!("simulate {arguments}").split_whitespace());
        command.map_err(|error| error.to_string())?.hosting.simulation().map_err(|error| error.to_string())
    }

    #[test]
    fn a_profile_goes_to_the_devices_that_it_fits() {
        let chosen = simulation("strap@hci1 treadmill --profile mph").unwrap();
        assert_eq!((chosen.treadmill, chosen.trainer, chosen.sensors), ("mph".parse().ok(), None, None));
        assert!(simulation("strap --profile mph").unwrap_err().contains("no profile of the strap; choose one of"));
    }

    #[test]
    fn a_device_must_exist_and_be_named_once() {
        assert!(simulation("rower").unwrap_err().contains("rower"));
        assert_eq!(simulation("strap@hci0 strap@hci1").unwrap_err(), "there is only one strap");
    }
}
