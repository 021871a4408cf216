//! What other servers call the same capabilities.

use serde_json::Value;

use super::same_name;

/// An argument that a name stands for, with its value. A list is in JSON.
type Implied = Option<(&'static str, &'static str)>;

/// Their name, with hyphens turned into underscores, and ours.
pub const OTHER_NAMES: &[(&str, &str, Implied)] = &[
    ("get_activities_range", "list_activities", None),
    ("get_activity_laps", "get_activity", None),
    ("get_activity_zones", "get_activity", None),
    ("get_running_summary", "get_activity", None),
    ("get_best_efforts", "get_personal_bests", None),
    ("get_race_prediction", "get_race_predictions", None),
    ("query_metrics", "get_training_status", None),
    ("get_athlete_stats", "get_training_load", Some(("view", "totals"))),
    ("get_athlete", "get_profile", None),
    ("get_athlete_zones", "get_profile", None),
    ("get_methodology", "get_profile", None),
    ("get_split_analysis", "analyze_activity", Some(("kind", "splits"))),
    ("get_aerobic_analysis", "analyze_activity", Some(("kind", "aerobic"))),
    ("get_hill_analysis", "analyze_activity", Some(("kind", "hills"))),
    ("get_interval_analysis", "analyze_activity", Some(("kind", "intervals"))),
    ("get_running_dynamics", "analyze_activity", Some(("kind", "dynamics"))),
    ("analyze_ftp_test", "analyze_activity", Some(("kind", "threshold_test"))),
    ("view_activity_chart", "show_chart", Some(("view", "activity"))),
    ("view_activity_zones", "show_chart", Some(("view", "zones"))),
    ("view_cadence_trends", "show_chart", Some(("view", "cadence"))),
    ("view_compare_activities", "show_chart", Some(("view", "compare"))),
    ("view_fitness_trend", "show_chart", Some(("view", "fitness"))),
    ("view_route_map", "show_chart", Some(("view", "map"))),
    ("view_training_load", "show_chart", Some(("view", "load"))),
    ("record_athlete_profile", "update_profile", None),
    ("record_athlete_availability", "update_profile", None),
    ("update_athlete", "update_profile", None),
    ("update_methodology", "update_profile", None),
    ("set_ftp", "set_threshold", Some(("kind", "ftp"))),
    ("set_threshold_pace", "set_threshold", Some(("kind", "pace"))),
    ("update_wellness", "log_wellness", None),
    ("record_body_measurement", "log_wellness", None),
    ("record_subjective_state", "log_wellness", None),
    ("record_strength_execution", "log_activity", Some(("type", "STRENGTH"))),
    ("record_activity_summary", "log_activity", None),
    ("confirm_prescribed_strength", "log_activity", None),
    ("approve_progression", "update_lift", Some(("progression", "approve"))),
    ("set_exercise_preference", "update_lift", None),
    ("add_exercise", "update_lift", None),
    ("update_injury_status", "update_injury", None),
    ("retract_athlete_record", "retract_record", None),
    ("remove_race", "retract_record", Some(("kind", "goal"))),
    ("import_athlete_history", "import_data", None),
    ("inspect_intervals_permissions", "get_connections", None),
    ("refresh_athlete_baseline", "sync_data", None),
    ("refresh_fitness_history", "sync_data", None),
    ("backfill_history", "sync_data", None),
    ("sync_strength_session", "sync_data", None),
    ("export_owner_data", "export_data", None),
    ("prepare_owner_deletion", "propose_erasure", None),
    ("apply_owner_deletion", "approve_proposal", None),
    ("record_training_preference", "remember", Some(("kind", "preference"))),
    ("log_coaching_decision", "remember", Some(("kind", "decision"))),
    ("update_decision_status", "remember", Some(("kind", "decision"))),
    ("record_athlete_response", "remember", Some(("kind", "response"))),
    ("get_active_decisions", "recall", Some(("kind", "decision"))),
    ("get_response_patterns", "recall", Some(("kind", "response"))),
    ("start_coach_session", "get_coaching_snapshot", None),
    ("get_coaching_score", "get_coaching_snapshot", Some(("sections", r#"["score"]"#))),
    ("generate_smart_brief", "get_coaching_snapshot", Some(("sections", r#"["brief"]"#))),
    ("interactive_check_in", "get_coaching_snapshot", Some(("sections", r#"["check_in"]"#))),
    ("get_coach_state", "get_plan", None),
    ("get_weekly_plan", "get_plan", None),
    ("get_week_constraints", "get_plan", Some(("include", r#"["constraints"]"#))),
    ("get_weekly_prescription", "get_plan", Some(("include", r#"["prescription"]"#))),
    ("get_periodization_status", "get_plan", Some(("include", r#"["phase"]"#))),
    ("prepare_coach_decision", "propose_plan", None),
    ("update_weekly_plan", "propose_plan", None),
    ("propose_coaching_action", "propose_plan", None),
    ("record_long_term_goal", "save_goal", None),
    ("races", "list_goals", None),
    ("training_program", "propose_program", None),
    ("update_phase", "propose_program", None),
    ("generate_strength_workout", "suggest_workout", Some(("sport", "STRENGTH"))),
    ("apply_coach_decision", "approve_proposal", None),
    ("prepare_workout_delivery", "propose_delivery", None),
    ("clear_delivery_attempt", "propose_delivery", Some(("action", "abandon"))),
    ("push_plan_to_garmin", "propose_delivery", None),
    ("apply_workout_delivery", "approve_proposal", None),
    ("list_pending_approvals", "list_proposals", None),
    ("get_onboarding_guide", "get_reference", Some(("topic", "onboarding"))),
    ("list_exercises", "get_reference", Some(("topic", "exercise"))),
    ("diagnose_injury", "get_reference", Some(("topic", "injury"))),
    ("research_injury", "research_topic", Some(("kind", "injury"))),
    ("research_exercise", "research_topic", Some(("kind", "exercise"))),
    ("research_sport", "research_topic", Some(("kind", "sport"))),
];

pub fn ours(theirs: &str) -> Option<&'static str> {
    OTHER_NAMES.iter().find(|(name, ..)| same_name(name, theirs)).map(|(_, ours, _)| *ours)
}

/// Adds what the name in a call's `params` implies, unless the call gives that argument.
pub fn add_implied_argument(params: &mut Value) {
    let called = params["name"].as_str().unwrap_or_default();
    let Some((.., Some((argument, value)))) = OTHER_NAMES.iter().find(|(name, ..)| same_name(name, called)) else {
        return;
    };
    let Some(params) = params.as_object_mut() else { return };
    if let Value::Object(given) = params.entry("arguments").or_insert_with(|| Value::Object(Default::default()))
        && given.keys().all(|name| !same_name(name, argument))
    {
        given.insert((*argument).into(), serde_json::from_str(value).unwrap_or_else(|_| (*value).into()));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_implied_argument_is_one_of_the_tools_own_words_and_the_callers_wins() {
        for (theirs, ours, implied) in OTHER_NAMES {
            let (tool, mut params) = (crate::tools::find(theirs).unwrap(), json!({"name": theirs}));
            assert_eq!(tool.name, *ours);
            let Some((argument, _)) = implied else { continue };
            add_implied_argument(&mut params);
            let (schema, value) = (&tool.input["properties"][argument], &params["arguments"][argument]);
            let (words, word) = if value.is_array() { (&schema["items"], &value[0]) } else { (schema, value) };
            assert!(words["enum"].as_array().unwrap().contains(word), "{theirs}");
        }
        let mut params = json!({"name": "set-ftp", "arguments": {"Kind": "pace"}});
        add_implied_argument(&mut params);
        assert_eq!(params["arguments"], json!({"Kind": "pace"}));
    }
}
