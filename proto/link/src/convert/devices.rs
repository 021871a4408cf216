//! Paired and nearby devices. An entry that cannot be read is left out.

use spotter_model::gym::{Inventory, Nearby, Obeys, Paired};

use crate::wire;

impl From<Inventory> for wire::Inventory {
    fn from(Inventory { paired, nearby }: Inventory) -> Self {
        let obeys = |Obeys { speed, incline, power, stop }| wire::Obeys { speed, incline, power, stop };
        let one_paired = |one: Paired| wire::Paired {
            device: Some(one.device.into()),
            obeys: one.obeys.map(obeys),
            doubled: one.doubled,
        };
        let one_nearby = |Nearby { address, name, roles, signal_dbm, connected }| {
            let roles = roles.iter().map(ToString::to_string).collect();
            wire::Nearby { address: address.into(), name, roles, signal_dbm, connected }
        };
        Self {
            paired: paired.into_iter().map(one_paired).collect(),
            scanned: nearby.is_some(),
            nearby: nearby.into_iter().flatten().map(one_nearby).collect(),
        }
    }
}

impl From<wire::Inventory> for Inventory {
    fn from(wire::Inventory { paired, scanned, nearby }: wire::Inventory) -> Self {
        let obeys = |wire::Obeys { speed, incline, power, stop }| Obeys { speed, incline, power, stop };
        let one_paired = |one: wire::Paired| {
            Some(Paired { device: one.device?.try_into().ok()?, obeys: one.obeys.map(obeys), doubled: one.doubled })
        };
        let one_nearby = |wire::Nearby { address, name, roles, signal_dbm, connected }| {
            let roles = roles.iter().filter_map(|role| role.parse().ok()).collect();
            Some(Nearby { address: address.parse().ok()?, name, roles, signal_dbm, connected })
        };
        Self {
            paired: paired.into_iter().filter_map(one_paired).collect(),
            nearby: scanned.then(|| nearby.into_iter().filter_map(one_nearby).collect()),
        }
    }
}
