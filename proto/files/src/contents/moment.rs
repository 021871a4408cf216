//! Times as TCX and GPX write them.

use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use spotter_model::activity::{MAX_SECONDS, Session, Start, Track};

use super::Unreadable;
use super::draft::Draft;
use super::markup::Content;

/// 1990. An earlier time is a clock that was never set, or a route planner's count from zero.
const EARLIEST: u32 = 631_152_000;

#[derive(Clone, Copy)]
pub(crate) struct Moment {
    /// Since 1970. A time without a zone is counted as if it were UTC.
    pub second: u32,
    at: Timestamp,
    offset: Option<Offset>,
}

/// The earliest and the latest of some moments.
#[derive(Clone, Copy, Default)]
pub(crate) struct Period(Option<(Moment, Moment)>);

impl Moment {
    pub fn read(content: Content) -> Option<Self> {
        let text = content.text();
        let pieces = Pieces::parse(text.as_bytes()).ok()?;
        let offset = pieces.to_numeric_offset();
        let at = offset.unwrap_or(Offset::UTC).to_timestamp(pieces.date().to_datetime(pieces.time()?)).ok()?;
        let second = u32::try_from(at.as_second()).ok().filter(|second| *second >= EARLIEST)?;
        Some(Self { second, at, offset })
    }

    /// For a format whose times are UTC unless they say otherwise.
    pub fn or_utc(self) -> Self {
        Self { offset: self.offset.or(Some(Offset::UTC)), ..self }
    }

    /// `second` as a start, in this moment's zone.
    fn start(self, second: u32) -> Start {
        let whole = Timestamp::from_second(second.into()).ok().filter(|_| second != self.second);
        let at = whole.unwrap_or(self.at);
        match self.offset {
            // Programs write UTC wherever they are, so it says nothing of the place.
            Some(offset) => Start::Instant { at, utc_offset_s: Some(offset.seconds()).filter(|seconds| *seconds != 0) },
            None => Start::WallClock(Offset::UTC.to_datetime(at)),
        }
    }
}

impl Period {
    pub fn include(&mut self, moment: Moment) {
        let (first, last) = self.0.get_or_insert((moment, moment));
        if moment.at < first.at {
            *first = moment;
        } else if moment.at > last.at {
            *last = moment;
        }
    }

    /// The session whose points were at these moments. Its elapsed time runs from the first point to the last.
    pub fn session(
        self,
        start: Option<Moment>,
        mut draft: Draft,
        warnings: &mut Vec<String>,
    ) -> Result<Option<Session>, Unreadable> {
        let Some(zone) = start.or(self.0.map(|(first, _)| first)) else { return Ok(None) };
        draft.start = start.map(|start| start.second);
        let Track { points, pauses, .. } = &mut draft.track;
        let count = points.len();
        // A break beside a point with a wrong time, or between tracks out of order, spans points and is no pause.
        let mut times: Vec<u32> = points.iter().map(|point| point.at_s).collect();
        times.sort_unstable();
        let first_after = |second: u32| times.get(times.partition_point(|time| *time <= second));
        pauses.retain(|pause| first_after(pause.start).is_none_or(|time| *time >= pause.end));
        let Some(mut session) = draft.finish(|second| Ok(zone.start(second)), warnings)? else { return Ok(None) };
        session.stated.elapsed_s = match (self.0, &session.track.points[..]) {
            (Some((first, last)), [_, _, ..]) if session.track.points.len() == count => {
                Some(last.at.duration_since(first.at).as_secs_f64().min(MAX_SECONDS.into()))
            }
            (_, [first, .., last]) => Some((last.at_s - first.at_s).into()),
            _ => None,
        };
        Ok(Some(session))
    }
}
