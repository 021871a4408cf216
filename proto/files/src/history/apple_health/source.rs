//! Who wrote a record. `sourceName` is an app's name, or what the owner calls their watch or phone.

use crate::contents::bounds;

const APPLE: &str = "apple";

/// How an app's name starts, and its maker.
const MAKERS: &[(&str, &str)] = &[
    ("coros", "coros"),
    ("fitbit", "fitbit"),
    ("garmin", "garmin"),
    ("health mate", "withings"),
    ("oura", "oura"),
    ("polar", "polar"),
    ("strava", "strava"),
    ("suunto", "suunto"),
    ("wahoo", "wahoo"),
    ("whoop", "whoop"),
    ("withings", "withings"),
    ("zepp", "zepp"),
    ("zwift", "zwift"),
];

/// Any name that is not known here counts as Apple's, so that renaming a watch does not split its baseline.
pub fn maker(name: &str) -> &'static str {
    let name = name.to_lowercase();
    if name == "connect" {
        return "garmin";
    }
    MAKERS.iter().find(|(start, _)| name.starts_with(start)).map_or(APPLE, |(_, maker)| maker)
}

pub fn app(name: &str) -> String {
    let lower = name.trim().to_lowercase();
    let is_apples = ["", "health", "fitness"].contains(&lower.as_str())
        || ["apple", "iphone", "ipad"].iter().any(|word| lower.contains(word))
        || lower.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == "watch");
    match maker(name) {
        APPLE if !is_apples => bounds::name(&lower).unwrap_or(APPLE.into()),
        maker => maker.into(),
    }
}

/// From `<<HKDevice: 0x1>, name:Apple Watch, manufacturer:Apple Inc., model:Watch, …>`.
pub fn device(description: &str) -> Option<String> {
    let name = description.split(", ").find_map(|field| field.strip_prefix("name:"))?;
    bounds::name(name.trim_end_matches('>'))
}
