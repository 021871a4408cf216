//! A race that is over and a program that has run out. As anomalies, each is asked about once.

use spotter_model::text::excerpt;
use spotter_science::calendar::{Days, shift};

use crate::Situation;
use crate::anomaly_log::{Anomaly, AnomalyKind};

pub fn find(now: &Situation, days: &Days) -> Vec<Anomaly> {
    let debriefs = now.debriefs_due().into_iter().map(|race| {
        let message = format!("The race {:?} of {} has no debrief.", excerpt(&race.goal.name), race.date);
        Anomaly::new(AnomalyKind::Debrief, race.id, race.date, message)
    });
    let overdue = now.phase_overdue().map(|last| {
        let message = format!("The program ended on {last}, and nothing follows it.");
        Anomaly::new(AnomalyKind::PhaseOverdue, last, shift(last, 1), message)
    });
    debriefs.chain(overdue).filter(|anomaly| days.contains(&anomaly.date)).collect()
}
