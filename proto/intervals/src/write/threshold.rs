use http::Method;
use serde_json::Value;
use spotter_model::Kph;
use spotter_provider::Failure;

use super::Fields;
use crate::Client;
use crate::access::Area;
use crate::history::athlete::{THRESHOLD_MPS, threshold_speed};

impl Client {
    /// The speed at the Run threshold pace. Without one, pace targets never reach a watch.
    pub async fn threshold_speed(&self) -> Result<Option<Kph>, Failure> {
        Ok(threshold_speed(&self.sport_settings("Run").await?))
    }

    /// Gives the differences.
    pub async fn set_threshold_speed(&self, speed: Kph) -> Result<Vec<String>, Failure> {
        if !THRESHOLD_MPS.contains(&speed.mps()) {
            return Err(Failure::Refused(format!("{speed} is nobody's threshold for running")));
        }
        let mut fields = Fields::default();
        fields.set("threshold_pace", "the Run threshold pace (m/s)", Some((speed.mps() * 1e4).round() / 1e4));
        let path = "/athlete/0/sport-settings/Run?recalcHrZones=false";
        self.write(Area::Settings, Method::PUT, path, &fields.body()).await?;
        Ok(fields.differences(&self.sport_settings("Run").await?))
    }

    pub(crate) async fn sport_settings(&self, sport: &'static str) -> Result<Value, Failure> {
        self.get(Area::Settings, &format!("/athlete/0/sport-settings/{sport}")).await
    }
}
