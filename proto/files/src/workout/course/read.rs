use std::fmt;

use spotter_model::text::excerpt;
use spotter_model::workout::{Block, Ramp, Step, StepEnd, Target};
use spotter_model::{Sport, Watts};

use crate::workout::draft::Draft;
use crate::workout::{Error, number};

const MOST_MESSAGES: usize = 2000;

pub fn is_course(text: &str) -> bool {
    text.lines().filter_map(heading).any(|heading| heading.starts_with("COURSE "))
}

pub fn read(text: &str) -> Result<Draft, Error> {
    let mut reader =
        Reader { draft: Draft::new(Sport::Cycling), unit: None, written_for: None, last: None, messages: vec![] };
    let (mut section, mut ended) = (String::new(), false);
    for (line, at) in text.lines().zip((1..).map(Line)) {
        let line = line.trim();
        // Spreadsheets save an empty row as its separators.
        if line.starts_with([';', '#']) || line.starts_with("//") || cells(line).is_empty() {
            continue;
        }
        if let Some(heading) = heading(line) {
            if heading == "COURSE DATA" && reader.last.is_some() {
                return Err(Error::at(at, "a second workout begins here; keep one in a file"));
            }
            ended |= section == "COURSE DATA";
            section = heading;
            continue;
        }
        match section.as_str() {
            "COURSE HEADER" => reader.header(at, line)?,
            "COURSE DATA" => reader.row(at, line)?,
            "COURSE TEXT" => reader.message(at, line),
            _ if line.starts_with(|c: char| c.is_ascii_digit()) => {
                reader.draft.warnings.at(at, "a row outside [COURSE DATA] is left out");
            }
            _ => {}
        }
    }
    if !ended {
        reader.draft.warnings.add("there is no [END COURSE DATA], so the file may be cut short");
    }
    Ok(reader.finish())
}

#[derive(Clone, Copy)]
struct Line(usize);

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}", self.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Watts,
    Percent,
}

#[derive(Clone, Copy)]
struct Point {
    /// From the start, so that rounding does not add up over the steps.
    at_s: u32,
    value: f64,
    unit: Unit,
}

struct Reader<'a> {
    draft: Draft,
    unit: Option<Unit>,
    written_for: Option<Watts>,
    last: Option<Point>,
    messages: Vec<(Line, u32, &'a str)>,
}

impl<'a> Reader<'a> {
    fn header(&mut self, at: Line, line: &str) -> Result<(), Error> {
        let Some((key, value)) = line.split_once('=') else { return self.columns(at, line) };
        let value = value.trim();
        match key.replace(|c: char| !c.is_alphanumeric(), "").to_ascii_uppercase().as_str() {
            "DESCRIPTION" => self.draft.description = value.into(),
            "FTP" => self.written_for = number::parse(value).ok().filter(|watts| *watts > 0.0).map(Watts),
            "FILENAME" => self.draft.name = stem(value).into(),
            _ => {}
        }
        Ok(())
    }

    /// Takes the unit from a line that names the columns, and passes over any other.
    fn columns(&mut self, at: Line, line: &str) -> Result<(), Error> {
        let upper = line.to_ascii_uppercase();
        let unit = match cells(&upper)[..] {
            ["MINUTES", "WATTS", ..] => Unit::Watts,
            ["MINUTES", "PERCENT" | "PERCENTAGE" | "FTP" | "%", ..] => Unit::Percent,
            ["MINUTES" | "SECONDS" | "DISTANCE" | "WATTS" | "PERCENT", ..] => {
                return Err(Error::at(at, "the columns must be MINUTES WATTS or MINUTES PERCENT"));
            }
            _ => return Ok(()),
        };
        if self.unit.replace(unit).is_some_and(|before| before != unit) {
            return Err(Error::at(at, "the columns are given as both WATTS and PERCENT; keep one"));
        }
        Ok(())
    }

    fn row(&mut self, at: Line, line: &str) -> Result<(), Error> {
        let (minutes, value) = match cells(line)[..] {
            [first, ..] if first.eq_ignore_ascii_case("MINUTES") => return self.columns(at, line),
            // Each step is a lap already.
            [_, marker, ..] if marker.eq_ignore_ascii_case("LAP") => return Ok(()),
            [minutes, value] => (minutes, value),
            [minutes, value, comment, ..] if !comment.starts_with(|c: char| c.is_ascii_digit() || c == '%') => {
                self.draft.warnings.at(at, "words after the second column are left out");
                (minutes, value)
            }
            _ => return Err(Error::at(at, format!("a row is minutes and a power, not {:?}", excerpt(line)))),
        };
        let point = self.point(minutes, value).map_err(|problem| Error::at(at, problem))?;
        let Some(last) = self.last.replace(point) else {
            return match point.at_s {
                0 => Ok(()),
                _ => Err(Error::at(at, "the first row must be at 0 minutes; rows are points in time, not lengths")),
            };
        };
        let seconds = match point.at_s.checked_sub(last.at_s) {
            None => return Err(Error::at(at, "time goes backwards; each row counts minutes from the start")),
            Some(0) => return Ok(()),
            Some(seconds) => seconds,
        };
        let ramp = Ramp { start: last.value, end: point.value };
        let target = match (last.unit, point.unit) {
            (Unit::Watts, Unit::Watts) => Target::Power(ramp.map(Watts)),
            (Unit::Percent, Unit::Percent) => Target::ThresholdPower(ramp),
            _ => return Err(Error::at(at, "a step cannot run between watts and percent; use one for both ends")),
        };
        self.draft.push(at, Block::Step(Step::new(StepEnd::Seconds(seconds), target)))
    }

    fn point(&self, minutes: &str, value: &str) -> Result<Point, String> {
        let (value, unit) = match value.strip_suffix('%') {
            Some(percent) => (percent, Unit::Percent),
            None => (value, self.unit.ok_or("the header needs a line MINUTES WATTS or MINUTES PERCENT")?),
        };
        let at_s = (number::parse_small(minutes)? * 60.0).round() as u32;
        Ok(Point { at_s, value: number::tidy(number::parse(value)?), unit })
    }

    /// Seconds from the start, the words, and how long they show.
    fn message(&mut self, at: Line, line: &'a str) {
        let (seconds, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let (Ok(seconds), true) = (number::parse(seconds), self.messages.len() < MOST_MESSAGES) else {
            return self.draft.warnings.at(at, "a message with no time, or one too many, is left out");
        };
        let split = if line.contains('\t') { rest.rsplit_once('\t') } else { rest.rsplit_once(' ') };
        let text = split.filter(|(_, shown_s)| number::parse(shown_s).is_ok()).map_or(rest, |(text, _)| text);
        self.messages.push((at, seconds.round() as u32, text));
    }

    fn finish(mut self) -> Draft {
        if let (Some(Unit::Watts), Some(power)) = (self.unit, self.written_for) {
            self.draft.warnings.add(&format!("the watts were chosen for a threshold of {power}, and are not scaled"));
        }
        let mut blocks = std::mem::take(&mut self.draft.blocks);
        for (at, at_s, text) in self.messages {
            let steps =
                blocks.iter_mut().filter_map(|block| if let Block::Step(step) = block { Some(step) } else { None });
            self.draft.cue(at, steps, at_s, text);
        }
        self.draft.blocks = blocks;
        self.draft
    }
}

/// The words of a line in brackets, in upper case.
fn heading(line: &str) -> Option<String> {
    let inside = line.trim_matches(is_padding).strip_prefix('[')?.strip_suffix(']')?;
    Some(inside.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_uppercase())
}

/// A comma parts cells only where nothing else does; otherwise it is a decimal one.
fn cells(line: &str) -> Vec<&str> {
    let line = line.trim_matches(is_padding);
    let parts = |c: char| c.is_whitespace() || matches!(c, ';' | '"');
    let by_comma = !line.contains(parts);
    let cells = line.split(|c| parts(c) || by_comma && c == ',');
    cells.map(|cell| cell.trim_matches(',')).filter(|cell| !cell.is_empty()).collect()
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '"')
}

/// Without the folder that a Windows program may have put before it, or the extension.
fn stem(path: &str) -> &str {
    let name = path.split_once(":\\").and_then(|_| path.rsplit('\\').next()).unwrap_or(path);
    let known = |extension: &str| ["erg", "mrc"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    name.rsplit_once('.').filter(|(_, extension)| known(extension)).map_or(name, |(stem, _)| stem)
}
