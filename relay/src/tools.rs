//! The catalogue. A tool is an async function from a [`Call`] and its arguments to its answer, and one entry here.
//!
//! The comment on the arguments' type is the tool's description, and those on fields are theirs.

mod account;
mod analysis;
mod arguments;
mod call;
mod coach;
mod failure;
mod given;
mod gym;
mod history;
mod journal;
mod json;
mod library;
mod other_names;
mod reference;
mod resources;
mod schema;
mod tool;
mod views;

use std::sync::LazyLock;

pub use self::call::{Arrival, Call};
pub use self::coach::BriefView;
pub use self::failure::Failure;
use self::failure::Outcome;
pub use self::gym::watching;
pub use self::journal::{InjuryEdit, edit_injury};
use self::json::Json;
pub use self::other_names::add_implied_argument;
pub use self::reference::reference;
pub use self::resources::RESOURCES;
pub use self::tool::Tool;
use self::tool::{Effect, Group};
use crate::Scope;
use crate::auth::Meter;

/// Stop comes first, since some clients keep only the start of a long list.
pub fn catalogue() -> &'static [Tool] {
    use Effect::{Adjusts, Arms, Reads, Stops, Writes};
    use Group::{Account, Analysis, Coach, Gym, History, Journal};
    static CATALOGUE: LazyLock<Vec<Tool>> = LazyLock::new(|| {
        vec![
            Tool::new(Gym, "stop_workout", "Stop the machine", Stops, gym::stop_workout),
            Tool::new(Gym, "get_status", "Live status", Reads, gym::get_status).metered(Meter::Status),
            Tool::new(Gym, "start_workout", "Start a workout", Arms, gym::start_workout),
            Tool::new(Gym, "set_speed", "Set treadmill speed", Adjusts, gym::set_speed),
            Tool::new(Gym, "set_incline", "Set treadmill incline", Adjusts, gym::set_incline),
            Tool::new(Gym, "set_target_power", "Set trainer power", Adjusts, gym::set_target_power),
            Tool::new(Gym, "adjust_workout", "Adjust the workout", Adjusts, gym::adjust_workout),
            Tool::new(Gym, "list_workouts", "List workouts", Reads, library::list_workouts),
            Tool::new(Gym, "get_workout", "Read a workout", Reads, library::get_workout),
            Tool::new(Gym, "create_workout", "Save a workout", Writes, library::create_workout),
            Tool::new(Gym, "delete_workout", "Delete a workout", Writes, library::delete_workout),
            Tool::new(Gym, "list_devices", "List devices", Reads, gym::list_devices),
            Tool::new(Gym, "pair_device", "Pair a device", Adjusts, gym::pair_device),
            Tool::new(History, "get_profile", "Read the profile", Reads, history::get_profile),
            Tool::new(History, "list_activities", "List activities", Reads, history::list_activities),
            Tool::new(History, "get_activity", "Read an activity", Reads, history::get_activity),
            Tool::new(History, "get_personal_bests", "Personal bests", Reads, history::get_personal_bests),
            Tool::new(History, "get_race_predictions", "Race predictions", Reads, history::get_race_predictions),
            Tool::new(History, "get_training_status", "Training status", Reads, history::get_training_status),
            Tool::new(History, "get_fitness_trend", "Fitness trend", Reads, history::get_fitness_trend),
            Tool::new(History, "get_wellness", "Wellness", Reads, history::get_wellness),
            Tool::new(History, "list_injuries", "List injuries", Reads, history::list_injuries),
            Tool::new(History, "get_weekly_report", "Weekly report", Reads, history::get_weekly_report),
            Tool::new(History, "get_monthly_report", "Monthly report", Reads, history::get_monthly_report),
            Tool::new(Analysis, "analyze_activity", "Analyse an activity", Reads, analysis::analyze_activity),
            Tool::new(Analysis, "compare_activities", "Compare two activities", Reads, analysis::compare_activities),
            Tool::new(Analysis, "get_training_load", "Training load", Reads, analysis::get_training_load),
            Tool::new(Analysis, "list_gear", "List gear", Reads, analysis::list_gear),
            Tool::new(Analysis, "get_activity_streams", "Read streams", Reads, analysis::get_activity_streams)
                .needing(Scope::Streams),
            Tool::new(Analysis, "show_chart", "Show a chart", Reads, analysis::show_chart)
                .partly_needing(analysis::scope_of_chart)
                .drawn(),
            Tool::new(Journal, "update_profile", "Update the profile", Writes, journal::update_profile),
            Tool::new(Journal, "set_threshold", "Set a threshold", Writes, journal::set_threshold),
            Tool::new(Journal, "log_wellness", "Log wellness", Writes, journal::log_wellness).taking_red_flags(),
            Tool::new(Journal, "log_activity", "Log an activity", Writes, journal::log_activity),
            Tool::new(Journal, "update_activity", "Update an activity", Writes, journal::update_activity),
            Tool::new(Journal, "update_gear", "Update gear", Writes, journal::update_gear),
            Tool::new(Journal, "update_injury", "Report an injury", Writes, journal::update_injury),
            Tool::new(Journal, "retract_record", "Remove a record", Writes, journal::retract_record),
            Tool::new(Coach, "get_coaching_snapshot", "Coaching snapshot", Reads, coach::get_coaching_snapshot),
            Tool::new(Coach, "get_plan", "Read the plan", Reads, coach::get_plan),
            Tool::new(Coach, "get_compliance_report", "Planned against done", Reads, coach::get_compliance_report),
            Tool::new(Coach, "suggest_workout", "Suggest a workout", Reads, coach::suggest_workout),
            Tool::new(Coach, "propose_plan", "Propose sessions", Writes, coach::propose_plan),
            Tool::new(Coach, "propose_program", "Propose a program", Writes, coach::propose_program),
            Tool::new(Coach, "propose_delivery", "Propose a delivery", Writes, coach::propose_delivery).open_world(),
            Tool::new(Coach, "propose_clearance", "Propose a clearance", Writes, coach::propose_clearance),
            Tool::new(Coach, "list_proposals", "List proposals", Reads, coach::list_proposals),
            Tool::new(Coach, "approve_proposal", "Approve a proposal", Writes, coach::approve_proposal)
                .erasing()
                .open_world(),
            Tool::new(Coach, "reject_proposal", "Reject a proposal", Writes, coach::reject_proposal),
            Tool::new(Coach, "list_goals", "List goals and races", Reads, coach::list_goals),
            Tool::new(Coach, "save_goal", "Save a goal or race", Writes, journal::save_goal),
            Tool::new(Coach, "recall", "Read the coaching memory", Reads, coach::recall),
            Tool::new(Coach, "remember", "Add to the coaching memory", Writes, coach::remember),
            Tool::new(Coach, "resolve_anomaly", "Resolve an anomaly", Writes, coach::resolve_anomaly),
            Tool::new(Coach, "get_strength_baseline", "Read the lifts", Reads, coach::get_strength_baseline),
            Tool::new(Coach, "update_lift", "Update a lift", Writes, coach::update_lift),
            Tool::new(Coach, "get_reference", "Look up guidance", Reads, coach::get_reference),
            Tool::new(Coach, "research_topic", "Research a topic", Reads, coach::research_topic).open_world(),
            Tool::new(Account, "import_data", "Import history", Writes, account::import_data),
            Tool::new(Account, "export_data", "Export data", Reads, account::export_data),
            Tool::new(Account, "get_connections", "Connected providers", Reads, account::get_connections),
            Tool::new(Account, "sync_data", "Sync with providers", Writes, account::sync_data).open_world(),
            Tool::new(Account, "propose_erasure", "Propose erasing the account", Writes, account::propose_erasure)
                .erasing(),
        ]
    });
    &CATALOGUE
}

/// By its name in any spelling, or by another server's name for it.
pub fn find(name: &str) -> Option<&'static Tool> {
    let exact = |name| catalogue().iter().find(|tool| tool.name == name);
    exact(name)
        .or_else(|| exact(other_names::ours(name)?))
        .or_else(|| catalogue().iter().find(|it| same_name(it.name, name)))
}

/// Whether two names differ only as `page_size`, `pageSize` and `page-size` do.
fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

fn first_page() -> u32 {
    1
}
