use http::Method;
use jiff::civil::Date;
use spotter_model::text::printable;
use spotter_model::wellness::Wellness;
use spotter_provider::Failure;

use super::Fields;
use crate::Client;
use crate::access::Area;

/// Starts the one line of a day's comments that is ours.
const OUR_LINE: &str = "Told to Spotter: ";

/// What is `None` is left alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WellnessEdit {
    pub measured: Wellness,
    /// The day's whole report, which replaces the one sent before.
    pub reported: Option<Reported>,
}

/// Scales run from 1, very low, to 5, very high.
///
/// intervals.icu has fields of these names, but neither their range nor their direction is known, and a good mood
/// could be stored as a bad one. So the report goes into the day's comments, as words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reported {
    pub soreness: Option<u8>,
    pub fatigue: Option<u8>,
    pub stress: Option<u8>,
    pub mood: Option<u8>,
    pub motivation: Option<u8>,
    pub words: Vec<String>,
}

impl Client {
    /// Gives the differences. The day is not locked, which may be for ever, so a linked device can overwrite it.
    pub async fn edit_wellness(&self, date: Date, edit: &WellnessEdit) -> Result<Vec<String>, Failure> {
        let (path, values) = (format!("/athlete/0/wellness/{date}"), edit.measured);
        let mut fields = Fields::default();
        fields.set("sleepSecs", "sleep (s)", values.sleep_s);
        fields.set("sleepScore", "the sleep score", values.sleep_score);
        fields.set("hrv", "HRV (RMSSD)", values.rmssd_ms.map(f64::from));
        fields.set("hrvSDNN", "HRV (SDNN)", values.sdnn_ms.map(f64::from));
        fields.set("restingHR", "the resting heart rate", values.resting_hr.map(|rate| rate.rounded().0 as u32));
        fields.set("readiness", "readiness", values.readiness);
        fields.set("weight", "the weight (kg)", values.weight_kg.map(f64::from));
        fields.set("bodyFat", "body fat (%)", values.body_fat_pct);
        if let Some(reported) = &edit.reported {
            let before = self.find(Area::Wellness, &path).await?.unwrap_or_default();
            let theirs = before["comments"].as_str().unwrap_or_default().lines();
            let ours = reported.line();
            let lines: Vec<_> = theirs.filter(|line| !line.starts_with(OUR_LINE)).chain(ours.as_deref()).collect();
            fields.set("comments", "the comments", Some(lines.join("\n")));
        }

        let mut differences = vec![];
        if !fields.is_empty() {
            self.write(Area::Wellness, Method::PUT, &path, &fields.body()).await?;
            differences = fields.differences(&self.find(Area::Wellness, &path).await?.unwrap_or_default());
        }
        let has_stages = values.deep_s.or(values.light_s).or(values.rem_s).or(values.awake_s).is_some();
        differences.extend(has_stages.then(|| "sleep stages: intervals.icu has no place for them".into()));
        differences.extend(values.stress.map(|_| "the stress score: intervals.icu has no place for it".into()));
        Ok(differences)
    }
}

impl Reported {
    fn line(&self) -> Option<String> {
        let scales = [
            ("soreness", self.soreness),
            ("fatigue", self.fatigue),
            ("stress", self.stress),
            ("mood", self.mood),
            ("motivation", self.motivation),
        ];
        let scales = scales.into_iter().filter_map(|(name, level)| Some(format!("{name} {} of 5", level?)));
        let words = self.words.iter().map(|words| format!("\"{}\"", printable(words).trim()));
        let parts: Vec<_> = scales.chain(words).collect();
        (!parts.is_empty()).then(|| format!("{OUR_LINE}{}", parts.join(", ")))
    }
}
