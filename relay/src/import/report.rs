//! What an import did, for people and for programs.

use std::collections::BTreeSet;
use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use spotter_files::history::Unreadable;
use spotter_model::ActivityId;
use spotter_model::text::{clock, printable};

use super::Progress;
use super::prepare::Outcome;
use crate::intake::Taken;
use crate::logbook::{MAX_ACTIVITIES, Records, open_questions};

/// Of each list. The counts go on.
const MOST_LISTED: usize = 10;
const NOTE_CHARS: usize = 300;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// New activities.
    pub added: u32,
    /// Another view of an activity that was there, or of one just added.
    pub merged: u32,
    /// Imported before.
    pub skipped: u32,
    /// Left out because the athlete had removed them. `restore` brings them back.
    pub retracted: u32,
    /// Days with new wellness figures.
    pub wellness_days: u32,
    pub files_read: u32,
    /// Photos, routes and other files with no history, in an archive or a folder.
    pub files_ignored: u32,
    pub files_failed: u32,
    /// The first and last day of what was added or merged.
    pub from: Option<String>,
    pub to: Option<String>,
    /// The newest ten of those.
    pub activity_ids: Vec<ActivityId>,
    /// The first ten, as with `warnings` and `questions`.
    pub failures: Vec<Note>,
    pub warning_count: u32,
    pub warnings: Vec<Note>,
    pub question_count: u32,
    /// Activities that may be counted twice, from this import or an earlier one.
    pub questions: Vec<Question>,
    /// What became of an export of a Spotter account.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub account: Option<AccountOutcome>,
    #[serde(skip)]
    changed: BTreeSet<ActivityId>,
    #[serde(skip)]
    days: BTreeSet<Date>,
    #[serde(skip)]
    turned_away: u32,
}

spotter_model::words! {
    pub enum AccountOutcome {
        Restored = "restored",
        Merged = "merged",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    pub file: String,
    pub message: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub activity_id: ActivityId,
    pub other_id: ActivityId,
    /// Ask the athlete, and give the answer to update_activity.
    pub question: String,
}

/// How the caller writes the options that settle an ambiguous file.
#[derive(Clone, Copy, Debug, Default)]
pub enum Spelling {
    #[default]
    CommandLine,
    Arguments,
    Page,
}

impl Spelling {
    pub(super) fn explain(self, problem: &Unreadable) -> String {
        let remedy = match (problem, self) {
            (Unreadable::NeedsDateOrder(_), Self::CommandLine) => "--date-order day_first or --date-order month_first",
            (Unreadable::NeedsDateOrder(_), Self::Arguments) => "dateOrder as day_first or month_first",
            (Unreadable::NeedsUnits(_), Self::CommandLine) => "--units metric or --units imperial",
            (Unreadable::NeedsUnits(_), Self::Arguments) => "units as metric or imperial",
            (Unreadable::NeedsDateOrder(_), Self::Page) => "the order of dates under Options, and import it again",
            (Unreadable::NeedsUnits(_), Self::Page) => "the units under Options, and import it again",
            _ => return shortened(&problem.to_string()),
        };
        format!("{}; give {remedy}", shortened(&problem.to_string()))
    }
}

impl Report {
    /// Whether anything at all could be read.
    pub fn is_success(&self) -> bool {
        self.files_read > 0
    }

    pub(super) fn count_file(&mut self, path: &str, outcome: &Outcome, progress: &dyn Progress) {
        match outcome {
            Outcome::Read { warnings } | Outcome::Remark { warnings } => {
                self.files_read += u32::from(matches!(outcome, Outcome::Read { .. }));
                for note in warnings.iter().map(|warning| Note::new(path, &shortened(warning))) {
                    progress.warned(&note);
                    self.warning_count += 1;
                    self.warnings.extend((self.warnings.len() < MOST_LISTED).then_some(note));
                }
            }
            Outcome::Known(sessions) => {
                (self.files_read, self.skipped) = (self.files_read + 1, self.skipped + sessions)
            }
            Outcome::Ignored => self.files_ignored += 1,
            Outcome::Failed(problem) => {
                let note = Note::new(path, problem);
                progress.failed(&note);
                self.files_failed += 1;
                self.failures.extend((self.failures.len() < MOST_LISTED).then_some(note));
            }
        }
    }

    pub(super) fn count_taken(&mut self, taken: Vec<Taken>, wellness_days: Vec<Date>) {
        for taken in taken {
            let (count, changed) = match taken {
                Taken::Added(id) => (&mut self.added, Some(id)),
                Taken::Merged(id) => (&mut self.merged, Some(id)),
                Taken::Known(_) => (&mut self.skipped, None),
                Taken::Retracted => (&mut self.retracted, None),
                Taken::LogbookFull => (&mut self.turned_away, None),
            };
            *count += 1;
            self.changed.extend(changed);
        }
        self.days.extend(wellness_days);
        self.wellness_days = self.days.len() as u32;
    }

    pub(super) fn finish(&mut self, records: &Records) {
        let calendar = records.calendar();
        let place = |id: ActivityId| Some((calendar.place(records.activities.get(&id)?.start), id));
        let mut changed: Vec<_> = std::mem::take(&mut self.changed).into_iter().filter_map(place).collect();
        changed.sort_by_key(|(placed, _)| std::cmp::Reverse(placed.at));
        self.days.extend(changed.iter().map(|(placed, _)| placed.date));
        let days = std::mem::take(&mut self.days);
        (self.from, self.to) = (days.first().map(Date::to_string), days.last().map(Date::to_string));
        self.activity_ids = changed.into_iter().map(|(_, id)| id).take(MOST_LISTED).collect();
        if self.turned_away > 0 {
            let problem =
                format!("{} activities were left out: an athlete may have {MAX_ACTIVITIES}", self.turned_away);
            self.warning_count += 1;
            self.warnings.insert(0, Note::new("", &problem));
        }
        self.ask(records);
    }

    /// Puts in the questions that are open now.
    pub fn ask(&mut self, records: &Records) {
        let calendar = records.calendar();
        let describe = |id: &ActivityId| {
            let activity = records.activities.get(id)?;
            let (figures, source) = (activity.digest.figures, activity.about.source.as_deref().unwrap_or("a file"));
            let length =
                figures.distance.map(|distance| format!(", {:.1} km", distance.0 / 1000.0)).unwrap_or_default();
            let (kind, start) = (activity.kind(), calendar.place(activity.start));
            Some(format!("the {kind} at {start} ({}{length}, from {source})", clock(figures.timer_s)))
        };
        let question = |(one, other): (&ActivityId, &ActivityId)| {
            let question = format!("Is {} the same activity as {}?", describe(one)?, describe(other)?);
            Some(Question { activity_id: one.clone(), other_id: other.clone(), question })
        };
        self.question_count = open_questions(records).count() as u32;
        self.questions = open_questions(records).filter_map(question).take(MOST_LISTED).collect();
    }
}

/// Without the failures and warnings, which [`Progress`] hears in full.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "files: {} read, {} failed, {} ignored", self.files_read, self.files_failed, self.files_ignored)?;
        write!(f, "activities: {} added, {} merged, {} skipped", self.added, self.merged, self.skipped)?;
        if self.retracted > 0 {
            write!(f, ", {} left out as removed", self.retracted)?;
        }
        if self.turned_away > 0 {
            write!(f, ", {} left out as an athlete may have {MAX_ACTIVITIES}", self.turned_away)?;
        }
        write!(f, "\nwellness: {} days", self.wellness_days)?;
        match self.account {
            Some(AccountOutcome::Restored) => write!(f, "\naccount: restored whole")?,
            Some(AccountOutcome::Merged) => write!(f, "\naccount: only activities and wellness were merged in")?,
            None => {}
        }
        if let (Some(from), Some(to)) = (&self.from, &self.to) {
            write!(f, "\ndates: {from} to {to}")?;
        }
        for Question { activity_id, other_id, question } in &self.questions {
            write!(f, "\nquestion: {} [{activity_id}, {other_id}]", printable(question))?;
        }
        if self.question_count > 0 {
            write!(
                f,
                "\nopen questions: {}; both sides of each count until update_activity answers it",
                self.question_count
            )?;
        }
        Ok(())
    }
}

impl Note {
    pub(super) fn new(file: &str, message: &str) -> Self {
        // The end of a path says the most.
        let skip = file.chars().count().saturating_sub(NOTE_CHARS);
        Self { file: printable(file).chars().skip(skip).collect(), message: printable(message).into() }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.message)
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(NOTE_CHARS).collect()
}
