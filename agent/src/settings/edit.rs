//! The few changes that the agent makes to its own settings file, keeping the owner's comments and layout.
//!
//! None touches a limit. Pairing leaves a treadmill's units alone, since dropping `mph` would speed the belt up.

use anyhow::{Context, bail, ensure};
use spotter_engine::SpeedUnit;
use spotter_model::gym::Role;
use spotter_model::{Address, AthleteName};
use toml_edit::{DocumentMut, Item, Table};

use super::address_variable;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// `athlete` makes a strap theirs, and is not used for other roles.
    Pair {
        role: Role,
        address: Option<Address>,
        athlete: Option<AthleteName>,
    },
    Units {
        target: SpeedUnit,
        reading: SpeedUnit,
    },
}

impl Edit {
    pub(super) fn apply(&self, text: &str, environment: &dyn Fn(&str) -> Option<String>) -> anyhow::Result<String> {
        let mut file: DocumentMut = text.parse().context("agent.toml is not valid TOML")?;
        let written = |address: &Option<Address>| address.as_ref().map(Address::to_string).unwrap_or_default();
        match self {
            Self::Pair { role: Role::Strap, address, athlete: Some(athlete) } => {
                // The strap that anybody could wear becomes this athlete's.
                let shared =
                    file.get("strap").and_then(|strap| strap.get("address")?.as_str()?.parse::<Address>().ok());
                if shared.is_some() && shared == *address {
                    set(&mut file, &["strap"], "address", "")?;
                }
                set(&mut file, &["athletes", athlete.as_str()], "strap", &written(address))?;
            }
            Self::Pair { role, address, .. } => {
                if let Some(variable) = address_variable(*role).filter(|name| environment(name).is_some()) {
                    bail!("the {role} is set by {variable} in the agent's environment; change it there");
                }
                set(&mut file, &[role.as_str()], "address", &written(address))?;
            }
            Self::Units { target, reading } => {
                set(&mut file, &["treadmill"], "target_unit", target.as_str())?;
                set(&mut file, &["treadmill"], "reading_unit", reading.as_str())?;
            }
        }
        let text = file.to_string();
        ensure!(text.len() as u64 <= super::LARGEST_FILE, "agent.toml would grow past its size limit");
        Ok(text)
    }
}

fn set(file: &mut DocumentMut, sections: &[&str], key: &str, text: &str) -> anyhow::Result<()> {
    let mut table: &mut dyn toml_edit::TableLike = file.as_table_mut();
    for name in sections {
        let mut new = Table::new();
        new.set_implicit(true);
        table = table
            .entry(name)
            .or_insert(Item::Table(new))
            .as_table_like_mut()
            .with_context(|| format!("{name} is not a section"))?;
    }
    let item = table.entry(key).or_insert(Item::None);
    let mut value = toml_edit::Value::from(text);
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ONE: &str = "AA:00:00:00:00:01";

    fn pair(text: &str, role: Role, address: Option<&str>, athlete: Option<&str>) -> anyhow::Result<String> {
        let edit = Edit::Pair {
            role,
            address: address.map(|text| text.parse().unwrap()),
            athlete: athlete.map(|name| name.parse().unwrap()),
        };
        edit.apply(text, &|name| (name == "TRAINER_BLE_ADDR").then(String::new))
    }

    #[test]
    fn pairing_changes_the_address_and_nothing_else() {
        let before = "# Mine\n[treadmill]\naddress = 'BB:00:00:00:00:02' # the old one\ntarget_unit = 'mph'\n";
        let after = format!("# Mine\n[treadmill]\naddress = \"{ONE}\" # the old one\ntarget_unit = 'mph'\n");
        assert_eq!(pair(before, Role::Treadmill, Some(ONE), None).unwrap(), after);
        assert_eq!(pair(&after, Role::Treadmill, None, None).unwrap(), after.replace(ONE, ""));
    }

    #[test]
    fn an_athletes_name_stays_one_key() {
        let name = "a.b\"] [limits";
        let text = pair(&format!("strap.address = '{ONE}'"), Role::Strap, Some(ONE), Some(name)).unwrap();
        let table: toml::Table = text.parse().unwrap();
        assert_eq!(
            (table["athletes"][name]["strap"].as_str(), table["strap"]["address"].as_str()),
            (Some(ONE), Some(""))
        );
        assert_eq!(table.len(), 2);
    }

    #[test]
    fn what_the_environment_sets_is_not_paired_in_vain() {
        assert!(pair("", Role::Trainer, Some(ONE), None).unwrap_err().to_string().contains("TRAINER_BLE_ADDR"));
    }
}
