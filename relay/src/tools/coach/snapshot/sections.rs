//! What is added only when it is asked for.

use schemars::JsonSchema;
use serde::Serialize;
use serde_with::skip_serializing_none;
use spotter_coach::Situation;
use spotter_coach::memory::{DecisionStatus, MemoryKind, Note};
use spotter_coach::score::Aspect;
use spotter_model::words;

use super::brief::BriefView;
use super::data_quality::DataQuality;
use super::few;
use super::goals::GoalsView;
use super::health::SleepView;
use crate::logbook::Logbook;
use crate::tools::views::memory::{NoteView, PatternView};
use crate::tools::views::strength::StrengthSummary;
use crate::tools::views::{Room, round};

words! {
    pub enum Section {
        Brief = "brief",
        CheckIn = "check_in",
        Score = "score",
        Sleep = "sleep",
        Strength = "strength",
        Memory = "memory",
        Goals = "goals",
        DataQuality = "data_quality",
    }
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sections {
    brief: Option<BriefView>,
    check_in: Option<Vec<QuestionView>>,
    score: Option<ScoreView>,
    sleep: Option<SleepView>,
    strength: Option<StrengthSummary>,
    memory: Option<MemoryView>,
    goals: Option<GoalsView>,
    data_quality: Option<DataQuality>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct QuestionView {
    ask: String,
    /// Records the answer, in `fields`.
    tool: &'static str,
    fields: &'static [&'static str],
    /// What to give for the first of `fields`.
    about: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ScoreView {
    /// From 0 to 100. Null without training data.
    total: Option<f64>,
    parts: Vec<PartView>,
    note: String,
}

#[derive(Serialize, JsonSchema)]
struct PartView {
    name: Aspect,
    weight: f64,
    score: Option<f64>,
    basis: String,
}

/// The newest of each. recall has them all.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct MemoryView {
    active_decisions: Vec<NoteView>,
    preferences: Vec<NoteView>,
    patterns: Vec<PatternView>,
}

impl Sections {
    pub fn new(records: &Logbook, now: &Situation, wanted: &[Section], room: Room) -> Self {
        let wants = |section| wanted.contains(&section);
        Self {
            brief: wants(Section::Brief).then(|| BriefView::within(records, now, room)),
            check_in: wants(Section::CheckIn).then(|| check_in(now, room)),
            score: wants(Section::Score).then(|| ScoreView::new(now)),
            sleep: wants(Section::Sleep).then(|| SleepView::new(now)),
            strength: wants(Section::Strength).then(|| StrengthSummary::new(now, room)),
            memory: wants(Section::Memory).then(|| MemoryView::new(now, room)),
            goals: wants(Section::Goals).then(|| GoalsView::new(now, room)),
            data_quality: wants(Section::DataQuality).then(|| DataQuality::new(now)),
        }
    }
}

fn check_in(now: &Situation, room: Room) -> Vec<QuestionView> {
    let questions = now.check_in().into_iter();
    questions
        .map(|it| QuestionView { ask: room.text(&it.ask), tool: it.tool, fields: it.fields, about: it.about })
        .collect()
}

impl ScoreView {
    fn new(now: &Situation) -> Self {
        let Some(score) = now.score() else {
            return Self { total: None, parts: vec![], note: "No training is recorded in the last four weeks.".into() };
        };
        let told = score.parts.iter().filter(|part| part.points.is_some()).count();
        let parts = score.parts.map(|part| PartView {
            name: part.aspect,
            weight: part.weight,
            score: part.points.map(round::<0>),
            basis: part.basis,
        });
        let note = format!(
            "Spotter's own stand-in, which no study has validated: decide nothing by it. It rests on {told} of its {} parts.",
            parts.len()
        );
        Self { total: score.total.map(round::<0>), parts: parts.into(), note }
    }
}

impl MemoryView {
    fn new(now: &Situation, room: Room) -> Self {
        let stands = |note: &Note| note.decision().is_none_or(|decision| decision.status == DecisionStatus::Active);
        let newest = |kind| {
            let notes = now.memory.recall(Some(kind), "").into_iter().filter(|(_, note)| stands(note));
            notes.take(few(10, room)).map(|(id, note)| NoteView::new(id, note, now.today(), room)).collect()
        };
        Self {
            active_decisions: newest(MemoryKind::Decision),
            preferences: newest(MemoryKind::Preference),
            patterns: now.memory.patterns().iter().take(few(10, room)).map(|it| PatternView::new(it, room)).collect(),
        }
    }
}
