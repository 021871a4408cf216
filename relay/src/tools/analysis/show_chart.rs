//! `show_chart`. It gives figures, in metric units like any tool; `relay/web/assets/chart-*.js` draws them.

mod activity;
mod live;
mod plan;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;
use spotter_model::activity::ActivityType;
use spotter_model::words;

use self::activity::{Charted, ZoneChart};
use self::live::LiveChart;
use self::plan::PlanChart;
use super::training_load::{TrainingLoad, get_training_load};
use crate::Scope;
use crate::tools::history::{FitnessTrend, NO_ACTIVITIES, get_fitness_trend};
use crate::tools::{Call, Failure, Outcome, given};

const MOST_FITNESS_WEEKS: u8 = 25;

/// Draws a chart in the chat, and gives its figures. live follows the workout, with a stop button. activity, compare
/// and map need the streams scope. zones is one activity's. cadence, load (weekly) and fitness (projected too) are
/// trends. plan is planned against done.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShowChart {
    view: View,
    /// The latest by default.
    activity_id: Option<String>,
    /// The one to compare with.
    other_id: Option<String>,
    /// For a trend.
    sport: Option<ActivityType>,
    /// Of a trend; 25 at most for fitness.
    #[serde(default = "usual_weeks")]
    #[schemars(range(min = 1, max = 52))]
    weeks: u8,
    /// A trend's last day, or a day in the plan's week. YYYY-MM-DD; today by default.
    date: Option<String>,
    /// For live, with several agents.
    agent: Option<String>,
}

fn usual_weeks() -> u8 {
    12
}

words! {
    enum View {
        Live = "live",
        Activity = "activity",
        Compare = "compare",
        Zones = "zones",
        Cadence = "cadence",
        Load = "load",
        Fitness = "fitness",
        Map = "map",
        Plan = "plan",
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Chart {
    view: View,
    /// `metric` or `imperial`: how the chart is labelled. The figures here are metric either way.
    units: &'static str,
    /// Why there is nothing to draw.
    hint: Option<String>,
    live: Option<LiveChart>,
    /// One for `activity` and `map`, and two for `compare`.
    activities: Option<Vec<Charted>>,
    zones: Option<ZoneChart>,
    /// For `load` and `cadence`.
    load: Option<TrainingLoad>,
    fitness: Option<FitnessTrend>,
    plan: Option<PlanChart>,
}

pub async fn show_chart(call: Call, asked: ShowChart) -> Outcome<Chart> {
    let ShowChart { view, activity_id, other_id, sport, weeks, date, agent } = asked;
    if let Some(scope) = view.scope() {
        call.require(scope, &format!("the view {view}"))?;
    }
    let logbook = call.logbook().await?;
    let (hint, live, activities, zones, load, fitness, plan) = Default::default();
    let units = logbook.display.units.as_str();
    let mut chart = Chart { view, units, hint, live, activities, zones, load, fitness, plan };
    let id = activity_id.as_deref().unwrap_or("latest");
    let last_day = || given::past_date("date", date.as_deref(), logbook.today());
    match view {
        View::Live => chart.live = Some(LiveChart::of(&call, agent).await?),
        View::Activity | View::Compare | View::Zones | View::Map if id == "latest" && logbook.activities.is_empty() => {
            chart.hint = Some(NO_ACTIVITIES.into());
        }
        View::Activity | View::Map => {
            let one = Charted::of(&call, &logbook, view, "activityId", id).await?;
            (chart.hint, chart.activities) = (one.lack(view), Some(vec![one]));
        }
        View::Compare => {
            let needed = || Failure::invalid("otherId", "is needed to compare; use an id from list_activities");
            let other_id = other_id.ok_or_else(needed)?;
            let charted = |field, id| Charted::of(&call, &logbook, view, field, id);
            let (one, other) = tokio::try_join!(charted("activityId", id), charted("otherId", &other_id))?;
            (chart.hint, chart.activities) = (one.lack(view).and(other.lack(view)), Some(vec![one, other]));
        }
        View::Zones => {
            let zones = ZoneChart::of(&logbook, id).await?;
            (chart.hint, chart.zones) = (zones.lack(), Some(zones));
        }
        View::Cadence | View::Load => {
            let of = if view == View::Load { "weeks" } else { "cadence" };
            let asked = json!({"view": of, "sport": sport, "weeks": weeks, "to": last_day()?});
            chart.load = Some(get_training_load(call, arguments(asked)?).await?);
        }
        View::Fitness if weeks > MOST_FITNESS_WEEKS => {
            return Err(Failure::invalid("weeks", format!("must be at most {MOST_FITNESS_WEEKS} for fitness")));
        }
        View::Fitness => {
            let to = last_day()?;
            let ahead = (to == logbook.today()).then_some((2 * weeks).clamp(7, 28));
            let asked = json!({"days": 7 * weeks, "sport": sport, "to": to, "projectDays": ahead});
            chart.fitness = Some(get_fitness_trend(call, arguments(asked)?).await?);
        }
        View::Plan => {
            let day = date.as_deref().map_or(Ok(logbook.today()), |text| given::date("date", text))?;
            let plan = PlanChart::of(&logbook, day).await;
            (chart.hint, chart.plan) = (plan.is_none().then(|| plan::NO_PLAN.into()), plan);
        }
    }
    Ok(chart)
}

pub fn scope_of_chart(arguments: &Value) -> Option<Scope> {
    arguments["view"].as_str()?.parse::<View>().ok()?.scope()
}

impl View {
    /// Beyond `read`.
    fn scope(self) -> Option<Scope> {
        matches!(self, Self::Activity | Self::Compare | Self::Map).then_some(Scope::Streams)
    }
}

/// For another tool, with its own defaults for what is left out.
fn arguments<T: DeserializeOwned>(given: Value) -> Outcome<T> {
    serde_json::from_value(given).map_err(|_| Failure::internal())
}
