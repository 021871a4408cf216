use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_model::{Meters, words};

use crate::logbook::{Gear, Wear};
use crate::tools::views::gear::GearView;
use crate::tools::{Call, Outcome, first_page};

/// A page ends once it has so much, which is some 25 pieces with short names.
const PAGE_BYTES: usize = 7000;
const MOST_NAMED: usize = 3;
/// A reminder is near from this share of its distance.
const NEAR_SHARE: f64 = 0.9;

/// Shoes, bikes and machines with their distance and use, and the reminders that are due. What is due comes first.
#[derive(Deserialize, JsonSchema)]
pub struct ListGear {
    #[serde(default = "first_page")]
    #[schemars(range(min = 1))]
    page: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GearList {
    /// Of all gear in use, on any page.
    verdict: Verdict,
    reason: String,
    /// Retired gear is last.
    items: Vec<GearView>,
    total: usize,
    next_page: Option<u32>,
}

words! {
    enum Verdict {
        Due = "due",
        DueSoon = "due_soon",
        NothingDue = "nothing_due",
        NoGear = "no_gear",
    }
}

pub async fn list_gear(call: Call, ListGear { page }: ListGear) -> Outcome<GearList> {
    let derived = call.logbook().await?.derived().await;
    let mut all = derived.worn_gear().await;
    all.sort_by_key(|(gear, wear)| (gear.retired.is_some(), urgency(gear, wear), Reverse(wear.last_used)));
    let verdict = all.first().map_or(Verdict::NoGear, |(gear, wear)| urgency(gear, wear));
    let reason = match verdict {
        Verdict::NoGear => "There is no gear yet. Add shoes, a bike or a machine with update_gear.".into(),
        Verdict::NothingDue if all.iter().all(|(gear, _)| gear.retired.is_some() || gear.reminders.is_empty()) => {
            "No gear in use has a reminder. Set one with update_gear.".into()
        }
        Verdict::NothingDue => "No reminder is due or near.".into(),
        Verdict::Due => {
            format!("Due: {}. Once it is done, move the reminder on with update_gear.", named(&all, verdict))
        }
        Verdict::DueSoon => format!("Due soon: {}.", named(&all, verdict)),
    };
    let (mut items, mut on_page, mut bytes) = (vec![], 1, 0);
    for view in all.iter().map(|(gear, wear)| GearView::new(gear, *wear)) {
        if bytes >= PAGE_BYTES {
            (on_page, bytes) = (on_page + 1, 0);
        }
        bytes += serde_json::to_vec(&view).map_or(0, |json| json.len());
        items.extend((on_page == page).then_some(view));
    }
    Ok(GearList { verdict, reason, items, total: all.len(), next_page: (page < on_page).then(|| page + 1) })
}

fn urgency(gear: &Gear, wear: &Wear) -> Verdict {
    gear.reminders.values().map(|at| standing(gear, wear, *at)).min().unwrap_or(Verdict::NothingDue)
}

fn standing(gear: &Gear, wear: &Wear, at: Meters) -> Verdict {
    match wear.distance {
        _ if gear.retired.is_some() => Verdict::NothingDue,
        distance if distance >= at => Verdict::Due,
        distance if distance >= at * NEAR_SHARE => Verdict::DueSoon,
        _ => Verdict::NothingDue,
    }
}

fn named(all: &[(&Gear, Wear)], verdict: Verdict) -> String {
    let mut reminders = all.iter().flat_map(|(gear, wear)| {
        let such = gear.reminders.iter().filter(move |(_, at)| standing(gear, wear, **at) == verdict);
        such.map(move |(what, at)| {
            format!("{}: {what} at {:.0} km (now {:.0} km)", gear.name, at.0 / 1000.0, wear.distance.0 / 1000.0)
        })
    });
    let first = reminders.by_ref().take(MOST_NAMED).collect::<Vec<_>>().join("; ");
    match reminders.count() {
        0 => first,
        more => format!("{first}; and {more} more"),
    }
}
