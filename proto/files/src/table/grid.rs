//! Text to rows: the separator, the header, and which rows are whole.

use super::layout::Layout;
use super::rows::{Lines, Record, Row};
use super::{MAX_COLUMNS, MAX_ROWS};
use crate::contents::Unreadable;
use crate::warnings::Warnings;

const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];
const HEADER_WITHIN_LINES: usize = 30;
/// Each costs up to a row's bytes to get past.
const MAX_STRAY_QUOTES: usize = 100;

pub fn read(text: &str, warnings: &mut Warnings) -> Result<(Layout, Vec<Row>), Unreadable> {
    // DOS ends a file with Ctrl-Z.
    let text = text.trim_matches(['\u{feff}', '\0', '\x1a']).replace("\r\n", "\n").replace('\r', "\n");
    if text.trim().is_empty() {
        return Err(Unreadable::NoHistory("the file is empty".into()));
    }
    let headers = SEPARATORS.into_iter().filter_map(|separator| find_header(&text, separator));
    let (mut layout, header, lines) = headers.max_by_key(|(layout, ..)| layout.columns.len()).ok_or_else(|| {
        Unreadable::NoHistory(format!(
            "not a table of activities or wellness: none of its first {HEADER_WITHIN_LINES} lines names a date with \
             a distance, a sport and duration, sleep, HRV, resting heart rate or weight"
        ))
    })?;
    if header.count() > MAX_COLUMNS {
        return Err(Unreadable::OverLimit(format!("the table has over {MAX_COLUMNS} columns")));
    }
    let mut rows = body(lines, &header, layout.is_export(), warnings)?;
    if rows.first().is_some_and(|row| layout.take_units(row)) {
        rows.remove(0);
    }
    layout.warn(warnings);
    Ok((layout, rows))
}

fn find_header(text: &str, separator: char) -> Option<(Layout, Row, Lines<'_>)> {
    let mut lines = Lines::new(text, separator);
    for _ in 0..HEADER_WITHIN_LINES {
        lines.wrapped = false;
        lines.wrapped = lines.peek()?.row.count() == 1;
        let header = lines.peek()?;
        let (rest, line) = (lines.rest, lines.line);
        lines.advance(header.bytes);
        if let Some(layout) = Layout::of(&header.row, lines.peek().map(|below| below.row).as_ref()) {
            return Some((layout, header.row, lines));
        }
        (lines.rest, lines.line) = (rest, line);
        lines.skip_line();
    }
    None
}

fn body(mut lines: Lines, header: &Row, is_export: bool, warnings: &mut Warnings) -> Result<Vec<Row>, Unreadable> {
    let width = header.width();
    let (mut rows, mut strays, mut seen) = (Vec::<Row>::new(), 0, 0);
    while let Some(Record { row, bytes, is_open }) = lines.peek() {
        seen += usize::from(!row.is_empty());
        if seen > MAX_ROWS {
            return Err(Unreadable::OverLimit(format!("the table has over {MAX_ROWS} rows; split it")));
        }
        let place = format!("line {}", row.line);
        let is_short = row.count() < width;
        let is_long = row.width() > header.count();
        let spans_lines = lines.rest[..bytes].trim_end().contains('\n');
        let is_last = bytes == lines.rest.len();
        // People leave off empty cells at the end, but then not only in the last row.
        let stops_early = || is_short && !lines.rest.ends_with('\n') && rows.iter().all(|row| row.count() >= width);
        if is_last && !row.is_empty() && !row.is_total() && if is_open { !spans_lines } else { stops_early() } {
            warnings.at(place, "the file ends in the middle of this row, so it is left out");
            break;
        }
        if is_open || spans_lines && (is_long || is_short && is_export) {
            strays += 1;
            if strays > MAX_STRAY_QUOTES {
                return Err(Unreadable::Damaged(format!("{place}: over {MAX_STRAY_QUOTES} rows have an open quote")));
            }
            warnings.at(place, "a quote is not closed, or the row is too long, so it is left out");
            lines.skip_line();
            continue;
        }
        lines.advance(bytes);
        if row.is_empty() || row.filled().eq(header.filled()) {
            continue;
        }
        if !row.has_numbers() && Layout::of(&row, None).is_some() {
            warnings.at(place, "a table with other columns starts here and is not read; save it as a file of its own");
            break;
        }
        if is_long || is_short && is_export && row.filled().count() > 1 && !row.is_total() {
            warnings.at(place, "not as many cells as the header has, so the row is left out");
        } else {
            rows.push(row);
        }
    }
    Ok(rows)
}
