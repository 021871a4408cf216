//! The agent's settings: `agent.toml`, with the environment laid over it.

mod edit;
mod garmin;
mod section;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use spotter_engine::{DeviceSettings, Habits, InclineMap, Limits, Priority, SpeedUnit};
use spotter_link::Athlete;
use spotter_link::client::Preference;
use spotter_model::gym::{Role, Source};
use spotter_model::workout::Thresholds;
use spotter_model::{Address, AthleteName, BadId, Grade, Kph};
use spotter_sim::Device;

pub use self::edit::Edit;
pub use self::garmin::{GarminSettings, Mode, Policy};
use self::section::{Problems, Section};
use crate::storage::{DiskLimit, read_at_most};

const LARGEST_FILE: u64 = 256 * 1024;
const HEART_RATE: std::ops::RangeInclusive<f64> = 60.0..=230.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub engine: spotter_engine::Settings,
    pub radio: RadioSettings,
    pub link: Preference,
    pub buttons: Option<ButtonSettings>,
    /// For a workout started at the machine, where the relay has given none.
    pub thresholds: Thresholds,
    pub athletes: BTreeMap<AthleteName, Thresholds>,
    pub garmin: GarminSettings,
    pub max_disk: DiskLimit,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RadioSettings {
    pub library: RadioLibrary,
    /// Such as `hci1`; the first one when `None`.
    pub adapter: Option<String>,
}

spotter_model::words! {
    #[derive(Default)]
    pub enum RadioLibrary {
        #[cfg_attr(target_os = "linux", default)]
        Bluer = "bluer",
        #[cfg_attr(not(target_os = "linux"), default)]
        Btleplug = "btleplug",
    }
}

/// At least one of the lines is there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ButtonSettings {
    pub chip: PathBuf,
    pub stop_line: Option<u32>,
    pub start_line: Option<u32>,
}

/// One line for each mistake.
#[derive(Debug, thiserror::Error)]
pub struct BadSettings(Vec<String>);

impl fmt::Display for BadSettings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join("\n"))
    }
}

/// An address, or the empty text that says there is no such device.
struct Pairing(Option<Address>);

impl FromStr for Pairing {
    type Err = BadId;

    fn from_str(text: &str) -> Result<Self, BadId> {
        Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose().map(Self)
    }
}

impl Settings {
    /// A missing file means the defaults. When `simulated`, the simulator's devices stand in for the paired ones.
    pub fn load(path: &Path, simulated: bool) -> Result<Self, BadSettings> {
        let mut settings = Self::parse(&read_text(path)?, &environment, simulated)?;
        // The service cannot see the home folder of whoever signs in.
        if let Some(shared) = path.parent().filter(|data| spotter_service::folder::is_shared(data)) {
            settings.garmin.token_path.get_or_insert(shared.join("garmin-tokens"));
        }
        Ok(settings)
    }

    /// The settings after `edit`, and the text to save. Nothing is written.
    pub fn edited(path: &Path, edit: &Edit, simulated: bool) -> anyhow::Result<(Self, String)> {
        let text = edit.apply(&read_text(path)?, &environment)?;
        let settings = Self::parse(&text, &environment, simulated)?;
        if let Edit::Pair { address: Some(address), .. } = edit {
            let is_paired = settings.engine.devices.iter().any(|device| device.address == *address);
            anyhow::ensure!(is_paired, "{address} is not one of the simulated devices");
        }
        Ok((settings, text))
    }

    /// Who shares the agent. The relay's list decides where there is one, since a recording under any other name could
    /// not be delivered.
    pub fn household(&self, on_relay: &[Athlete]) -> Vec<AthleteName> {
        match on_relay {
            [] => self.athletes.keys().cloned().collect(),
            _ => on_relay.iter().map(|athlete| athlete.name.clone()).collect(),
        }
    }

    /// For targets and for readings, whether or not this process's environment names a treadmill.
    pub fn treadmill_units(path: &Path) -> Result<(SpeedUnit, SpeedUnit), BadSettings> {
        let devices = Self::parse(&read_text(path)?, &|_| None, true)?.engine.devices;
        let treadmill = devices.iter().find(|device| device.role == Role::Treadmill);
        let target = treadmill.and_then(|treadmill| treadmill.target_unit).unwrap_or(SpeedUnit::Kmh);
        Ok((target, treadmill.map_or(SpeedUnit::Kmh, |treadmill| treadmill.reading_unit)))
    }

    fn parse(text: &str, environment: &dyn Fn(&str) -> Option<String>, simulated: bool) -> Result<Self, BadSettings> {
        let table = text.parse::<toml::Table>().map_err(|error| {
            let line =
                error.span().and_then(|span| text.get(..span.start)).map_or(1, |before| before.split('\n').count());
            BadSettings(vec![format!("agent.toml, line {line}: {}", error.message())])
        })?;
        let problems = Problems::default();
        let settings = Self::read(Section::root(table, &problems), &Environment(environment, &problems), simulated);
        let problems = problems.into_inner();
        if problems.is_empty() { Ok(settings) } else { Err(BadSettings(problems)) }
    }

    fn read(mut root: Section, environment: &Environment, simulated: bool) -> Self {
        let usual = Habits::default();
        let mut engine = spotter_engine::Settings {
            habits: Habits {
                auto_record: root.flag("auto_record").unwrap_or(usual.auto_record),
                auto_pause: root.flag("auto_pause").unwrap_or(usual.auto_pause),
                power_match: root.flag("power_match").unwrap_or(usual.power_match),
            },
            limits: limits(root.section("limits")),
            priority: priority(root.section("priority")),
            devices: Role::ALL
                .iter()
                .filter_map(|role| device(*role, root.section(role.as_str()), environment, simulated))
                .collect(),
            ceilings: BTreeMap::new(),
        };
        let mut athletes = BTreeMap::new();
        let mut garmin = GarminSettings::read(root.section("garmin"), environment);
        let mut household = root.section("athletes");
        for (name, mut section) in household.sections() {
            let strap = section.word::<Pairing>("strap").and_then(|pairing| pairing.0);
            let (ceiling, thresholds) =
                (section.number("heart_rate_ceiling_bpm", HEART_RATE), thresholds(&mut section));
            let policy = garmin.usual.overlaid(section.section("garmin"));
            let Ok(name) = name.parse::<AthleteName>().inspect_err(|error| household.complain(&name, error)) else {
                continue;
            };
            let strap = strap.filter(|address| !simulated || Device::at(address).is_some());
            if let Some(address) = strap {
                engine.devices.retain(|device| !(simulated && device.athlete.is_none() && device.address == address));
                engine
                    .devices
                    .push(DeviceSettings { athlete: Some(name.clone()), ..DeviceSettings::new(Role::Strap, address) });
            }
            engine.ceilings.extend(ceiling.map(|ceiling| (name.clone(), ceiling)));
            garmin.athletes.insert(name.clone(), policy);
            athletes.insert(name, thresholds);
        }
        for (index, device) in engine.devices.iter().enumerate() {
            if let Some(twin) = engine.devices[..index].iter().find(|other| other.address == device.address) {
                let problem =
                    format!("{} is already paired as the {}; a device has one role", device.address, twin.role);
                root.complain(&format!("{}.address", device.role), problem);
            }
        }
        let radio = RadioSettings { library: root.word("radio").unwrap_or_default(), adapter: root.word("adapter") };
        let link = root.word("link").unwrap_or_default();
        Self {
            engine,
            radio,
            link,
            buttons: buttons(root.section("buttons")),
            thresholds: thresholds(&mut root),
            athletes,
            garmin,
            max_disk: root.whole("max_disk_mb", 1..=1_000_000).map_or_else(DiskLimit::default, DiskLimit),
        }
    }
}

fn read_text(path: &Path) -> Result<String, BadSettings> {
    let unreadable = |error: &dyn fmt::Display| BadSettings(vec![format!("{}: {error}", path.display())]);
    let bytes = match read_at_most(path, LARGEST_FILE) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => vec![],
        bytes => bytes.map_err(|error| unreadable(&error))?,
    };
    spotter_files::text::decode(&bytes).map(Into::into).map_err(|error| unreadable(&error))
}

fn environment(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

struct Environment<'a>(&'a dyn Fn(&str) -> Option<String>, &'a Problems);

impl Environment<'_> {
    fn word<T: FromStr<Err: fmt::Display>>(&self, name: &str) -> Option<T> {
        let parsed = self.0(name)?.trim().to_lowercase().parse();
        parsed.inspect_err(|error| self.1.borrow_mut().push(format!("{name}: {error}"))).ok()
    }
}

/// The environment variable that overrides a role's address, if it has one.
pub fn address_variable(role: Role) -> Option<&'static str> {
    match role {
        Role::Treadmill => Some("TREADMILL_BLE_ADDR"),
        Role::Trainer => Some("TRAINER_BLE_ADDR"),
        Role::Strap => Some("HRM_BLE_ADDR"),
        Role::PowerMeter => Some("POWER_METER_BLE_ADDR"),
        Role::CadenceSensor | Role::FootPod => None,
    }
}

fn device(role: Role, mut section: Section, environment: &Environment, simulated: bool) -> Option<DeviceSettings> {
    let in_file = section.word::<Pairing>("address");
    let paired = address_variable(role).and_then(|name| environment.word(name)).or(in_file).map(|pairing| pairing.0);
    let stand_in = Device::ALL.iter().find(|device| device.role() == role)?.address();
    let mut device = DeviceSettings::new(role, stand_in.clone());
    if role == Role::Treadmill {
        device.target_unit = section.word("target_unit");
        device.reading_unit = section.word("reading_unit").unwrap_or(device.reading_unit);
        device.incline_step = section.number("incline_step_pct", 0.1..=5.0);
        device.incline_map = section.read("incline_map", incline_map).unwrap_or_default();
    }
    if role == Role::PowerMeter {
        const SIDE: &str = "POWER_METER_SIDE";
        let from_environment =
            environment.0(SIDE).filter(|side| !side.trim().is_empty()).and_then(|_| environment.word(SIDE));
        device.side = from_environment.or(section.word("side")).unwrap_or(device.side);
    }
    if matches!(role, Role::Treadmill | Role::Strap | Role::FootPod) {
        device.cadence_counts = section.word("cadence_counts").unwrap_or(device.cadence_counts);
    }
    if role == Role::CadenceSensor {
        device.wheel = section.number("wheel_m", 0.5..=3.0).unwrap_or(device.wheel);
    }
    device.address = match paired {
        Some(None) => return None,
        Some(Some(address)) if !simulated || Device::at(&address).is_some() => address,
        _ => simulated.then_some(stand_in)?,
    };
    Some(device)
}

fn incline_map(value: &toml::Value) -> Result<InclineMap, String> {
    let pairs = value.clone().try_into::<Vec<[f64; 2]>>().ok();
    let pairs =
        pairs.filter(|pairs| pairs.iter().all(|[incline, number]| incline.abs() <= 40.0 && number.abs() <= 3276.0));
    let map = pairs.and_then(|pairs| InclineMap::new(pairs.into_iter().map(|pair| pair.map(Grade)).collect()));
    map.ok_or(
        "must be two or more rising pairs of a true incline and the machine's number, as in [[0, 6], [15, 100]]".into(),
    )
}

fn limits(mut section: Section) -> Limits {
    let usual = Limits::default();
    Limits {
        max_speed: section.number("max_speed_kmh", 1.0..=30.0).unwrap_or(usual.max_speed),
        max_incline: section.number("max_incline_pct", 0.0..=40.0).unwrap_or(usual.max_incline),
        max_power: section.number("max_power_w", 25.0..=3000.0).unwrap_or(usual.max_power),
        heart_rate_ceiling: section.number("heart_rate_ceiling_bpm", HEART_RATE),
        speed_up: section.number("speed_up_kmh_per_sec", 0.1..=3.0).unwrap_or(usual.speed_up),
        remote_speed_rise: section.number("remote_speed_rise_kmh", 0.0..=30.0).unwrap_or(usual.remote_speed_rise),
        remote_incline_rise: section.number("remote_incline_rise_pct", 0.0..=40.0).unwrap_or(usual.remote_incline_rise),
        remote_window: section
            .number("remote_window_secs", 1.0..=3600.0)
            .map_or(usual.remote_window, Duration::from_secs_f64),
    }
}

fn priority(mut section: Section) -> Priority {
    let mut order = |key, usual: Vec<Source>| {
        let Some(order) = section.words::<Source>(key) else { return usual };
        let fits = |(index, source)| usual.contains(source) && !order[..index].contains(source);
        if order.is_empty() || !order.iter().enumerate().all(fits) {
            let sources: Vec<&str> = usual.iter().map(|source| source.as_str()).collect();
            section.complain(key, format_args!("must list one or more of {}, each once", sources.join(", ")));
        }
        order
    };
    let usual = Priority::default();
    Priority {
        power: order("power", usual.power),
        cycling_cadence: order("cycling_cadence", usual.cycling_cadence),
        running_cadence: order("running_cadence", usual.running_cadence),
        heart_rate: order("heart_rate", usual.heart_rate),
        speed: order("speed", usual.speed),
    }
}

fn buttons(mut section: Section) -> Option<ButtonSettings> {
    let chip = section.word("chip").unwrap_or_else(|| "/dev/gpiochip0".into());
    let (stop_line, start_line) = (section.whole("stop_line", 0..=1023), section.whole("start_line", 0..=1023));
    if stop_line.is_some() && stop_line == start_line {
        section.complain("start_line", "must differ from stop_line");
    }
    stop_line.or(start_line).map(|_| ButtonSettings { chip, stop_line, start_line })
}

fn thresholds(section: &mut Section) -> Thresholds {
    let pace: Option<f64> = section.number("threshold_pace_secs_per_km", 120.0..=1200.0);
    Thresholds { power: section.number("ftp_w", 25.0..=700.0), speed: pace.map(|pace| Kph(3600.0 / pace)) }
}

#[cfg(test)]
mod tests;
