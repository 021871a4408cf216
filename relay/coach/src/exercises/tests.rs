use super::*;

fn names(query: Query) -> Vec<&'static str> {
    search(&query, []).into_iter().map(|exercise| exercise.name.as_str()).collect()
}

#[test]
fn every_entry_is_whole_and_every_name_is_its_own() {
    assert!(library().len() >= 120);
    for exercise in library() {
        let name = &exercise.name;
        assert!(exercise.reps.is_some() != exercise.hold_sec.is_some(), "{name}");
        assert!((1..=2).contains(&exercise.cues.len()) && !exercise.muscles.is_empty(), "{name}");
        assert!(!exercise.loads.is_empty() && exercise.has_impact == (exercise.pattern == Pattern::Jump), "{name}");
        for spelled in [name].into_iter().chain(&exercise.other_names) {
            assert_eq!(find(spelled).map(|found| &found.name), Some(name), "{spelled}");
        }
    }
}

#[test]
fn spellings_of_a_lift_share_a_key_and_other_lifts_do_not() {
    let lifts = [
        &["Back Squat", "barbell back squat", "squats", "Squat (BB)", "weighted back squats", "BACK_SQUAT"][..],
        &["front squat"],
        &["Bench presses", "barbell bench press"],
        &["DB bench press", "Bench Press (Dumbbell)"],
        &["pushups", "Push-Ups", "press up"],
        &["farmers walk", "Farmer’s carries"],
        &["Zercher squats", "zercher  squat"],
        &["深蹲", " 深蹲。"],
        &["硬拉"],
        &["Жим лёжа", "жим ЛЁЖА"],
        &["???"],
        &["!"],
    ];
    for spellings in lifts {
        assert!(spellings.iter().all(|name| key(name) == key(spellings[0])), "{spellings:?}");
    }
    assert_eq!(lifts.iter().map(|spellings| key(spellings[0])).collect::<BTreeSet<_>>().len(), lifts.len());
}

#[test]
fn a_search_puts_the_named_lift_first_and_honours_each_filter() {
    let text = |text| Query { text: Some(text), ..Query::default() };
    assert_eq!(names(text("RDLs"))[0], "Romanian deadlift");
    assert_eq!(names(text("kettlebell hinge")), ["Kettlebell deadlift", "Kettlebell swing"]);
    assert!(names(text("plantar fasciitis")).contains(&"Short foot") && names(text("zzz")).is_empty());
    let nothing = BTreeSet::new();
    assert_eq!(names(Query { pattern: Some(Pattern::Row), equipment: Some(&nothing), ..text("") }), ["Prone W pull"]);
    assert_eq!(names(Query { muscle: Some(Muscle::Neck), ..Query::default() }), ["Chin tuck"]);
    let knee = search(&Query { site: Some(Site::Knee), ..Query::default() }, []);
    assert!(knee[0].helps.contains(&Site::Knee) && knee.iter().any(|it| it.name == "Back squat"));
    assert!(knee.iter().all(|it| it.name != "Bench press"));
}

#[test]
fn either_hand_weight_does_only_where_both_are_listed() {
    let can = |name| find(name).unwrap().can_be_done_with(&[Equipment::Kettlebell].into());
    assert_eq!(["goblet squat", "dumbbell squat", "push-up"].map(can), [true, false, true]);
}

#[test]
fn a_site_is_known_by_its_everyday_names() {
    for site in Site::ALL {
        assert!(Site::named_in(site.as_str()).contains(site), "{site}");
    }
    for (text, site) in [
        ("Left Achilles", Site::Achilles),
        ("both calves", Site::Calf),
        ("IT band", Site::Knee),
        ("back of the knee", Site::Knee),
        ("low back", Site::LowerBack),
        ("soleus", Site::Calf),
    ] {
        assert_eq!(Site::named_in(text), [site].into(), "{text}");
    }
    assert!(Site::named_in("左小腿").is_empty());
}
