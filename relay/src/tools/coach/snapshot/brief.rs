//! The brief, for the snapshot and for `spotter-relay brief`.

use schemars::JsonSchema;
use serde::Serialize;
use spotter_coach::Situation;
use spotter_coach::freshness::TRUSTED_DAYS;

use super::few;
use super::open::Open;
use crate::logbook::Logbook;
use crate::tools::views::{Room, fitted};

/// Sentences for the athlete, made by rule.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BriefView {
    /// Against the plan.
    pub yesterday: Vec<String>,
    pub today: Vec<String>,
    pub athlete: Vec<String>,
    pub needs_answer: Vec<String>,
    /// Why the brief is not to be trusted.
    pub too_old: Option<String>,
}

impl BriefView {
    pub fn new(records: &Logbook, now: &Situation, trusted_days: u16) -> Self {
        let too_old = now.freshness().too_old(trusted_days);
        Self { too_old, ..fitted(|room| Self::within(records, now, room)) }
    }

    pub(super) fn within(records: &Logbook, now: &Situation, room: Room) -> Self {
        let (brief, open) = (now.brief(), Open::new(records, now, room));
        let questions = now.open_questions(few(5, room)).into_iter().map(|question| question.ask);
        let proposals =
            open.proposals.iter().map(|it| format!("Proposal {} awaits you: {}", it.proposal_id, it.summary));
        let duplicates =
            open.possible_duplicates.iter().map(|it| format!("Are two activities of {} the same one?", it.date));
        let mut needs_answer: Vec<String> = proposals.chain(questions).chain(duplicates).collect();
        let counts = &open.counts;
        let all = counts.anomalies + counts.decisions_due + counts.proposals + counts.possible_duplicates;
        let more = all.saturating_sub(needs_answer.len());
        needs_answer.extend((more > 0).then(|| format!("And {more} more.")));
        let fit = |lines: Vec<String>| lines.iter().take(room.rows).map(|line| room.text(line)).collect();
        Self {
            yesterday: fit(brief.yesterday),
            today: fit(brief.today),
            athlete: fit(brief.athlete),
            needs_answer: fit(needs_answer),
            too_old: now.freshness().too_old(TRUSTED_DAYS),
        }
    }
}
