//! FIT activities and weighings.

mod assemble;
mod clock;
mod device;
mod fields;
mod guided;
mod records;
mod sets;
mod strap;
mod stream;
mod summary;
mod weight;

use rustyfit::profile::mesgdef::{Event, FileId, Hrv, Sport, Workout, ZonesTarget};
use rustyfit::profile::typedef::{self, EventType, File, MesgNum};
use rustyfit::proto::{Message, Value};
use spotter_model::activity::{About, Beat, Lap};
use spotter_model::{Bpm, Millis, Watts};

use self::fields::Fields;
use crate::contents::draft::Draft;
use crate::contents::{Contents, Unreadable, bounds, naming, outcome};

pub(crate) fn read(bytes: &[u8]) -> Result<Contents, Unreadable> {
    let mut log = Log::default();
    let damage = stream::messages(bytes, |message| log.take(message))?;
    let absent = match log.foreign.map(naming::word) {
        Some(Some(kind)) => format!("it is a FIT {} file, not an activity", kind.replace('_', " ")),
        Some(None) => "it is a FIT file of a device's own data, not an activity".into(),
        None => "the FIT file has no activity in it".to_owned(),
    };
    // What is wrong with a file that is not wanted does not matter.
    let damage = damage.filter(|_| log.foreign.is_none() || !log.records.points.is_empty());
    let mut contents = Contents::default();
    contents.wellness = log.scale.readings(log.device.source(), &mut contents.warnings);
    contents.sessions = assemble::sessions(log, damage.is_some(), &mut contents.warnings)?;
    outcome(contents, damage, &absent)
}

/// What the messages say, on the file's clock. Summaries may come first or last, so it is shared out at the end.
#[derive(Default)]
struct Log {
    /// The type of the file being read, if it is one without history. A course has records and laps too.
    foreign: Option<File>,
    device: device::Device,
    clock: clock::Clock,
    records: records::Records,
    strap: strap::Strap,
    sets: sets::Sets,
    scale: weight::Scale,
    sessions: Vec<Draft>,
    laps: Vec<Lap>,
    guided: guided::Guided,
    /// When the timer started (`true`) or stopped.
    timer: Vec<(u32, bool)>,
    beats: Vec<Beat>,
    /// The last heart rate that was taken two minutes after a stop.
    recovery: Option<(u32, Bpm)>,
    /// The latest sport named outside a session.
    sport: Option<About>,
    workout_name: Option<String>,
    ftp: Option<Watts>,
}

impl Log {
    fn take(&mut self, message: &Message) -> Result<(), Unreadable> {
        if message.num == MesgNum::FILE_ID {
            let wanted = [File::ACTIVITY, File::ACTIVITY_SUMMARY, File::WEIGHT];
            self.foreign = message.byte(FileId::TYPE).map(File).filter(|kind| !wanted.contains(kind));
        }
        match message.num {
            // The decoder keeps these too, so they are bounded in any file.
            MesgNum::FIELD_DESCRIPTION => self.records.describe(message)?,
            _ if self.foreign.is_some() => {}
            MesgNum::RECORD => self.records.take(message)?,
            MesgNum::HRV => self.take_beats(message)?,
            MesgNum::HR => self.strap.take(message)?,
            MesgNum::EVENT => self.take_event(message)?,
            MesgNum::LAP => {
                bounds::LAPS.push(&mut self.laps, summary::lap(message, self.records.latest))?;
                self.guided.take_lap(message);
                self.sport = self.sport.take().or_else(|| summary::sport_of_lap(message));
            }
            MesgNum::SESSION => bounds::SESSIONS.push(&mut self.sessions, summary::session(message))?,
            MesgNum::SPORT => self.sport = Some(summary::sport(message, Sport::SPORT, Sport::SUB_SPORT)),
            MesgNum::SET => self.sets.take(message, self.records.latest)?,
            MesgNum::EXERCISE_TITLE => self.sets.take_title(message)?,
            MesgNum::WEIGHT_SCALE => self.scale.take(message)?,
            MesgNum::FILE_ID | MesgNum::DEVICE_INFO => self.device.take(message),
            MesgNum::ACTIVITY | MesgNum::TIMESTAMP_CORRELATION => self.clock.take(message),
            // Wahoo's word for no workout.
            MesgNum::WORKOUT => self.workout_name = message.text(Workout::WKT_NAME).filter(|name| name != "DEFAULT"),
            MesgNum::WORKOUT_STEP => self.guided.take_step(message),
            MesgNum::ZONES_TARGET => self.ftp = message.scaled(ZonesTarget::FUNCTIONAL_THRESHOLD_POWER, 1.0),
            _ => {}
        }
        Ok(())
    }

    /// They have no time of their own, and take that of the record before.
    fn take_beats(&mut self, message: &Message) -> Result<(), Unreadable> {
        let Some(Value::ArrayUint16(intervals)) = message.value(Hrv::TIME) else { return Ok(()) };
        let at_s = self.records.latest;
        let real = intervals.iter().filter(|interval| (1..u16::MAX).contains(interval));
        self.beats.extend(real.map(|interval| Beat { at_s, interval: Millis((*interval).into()) }));
        bounds::BEATS.check(self.beats.len())
    }

    fn take_event(&mut self, message: &Message) -> Result<(), Unreadable> {
        let Some(time) = message.whole(Event::TIMESTAMP) else { return Ok(()) };
        match (message.byte(Event::EVENT).map(typedef::Event), message.byte(Event::EVENT_TYPE).map(EventType)) {
            (Some(typedef::Event::TIMER), Some(EventType::START)) => {
                bounds::BREAKS.push(&mut self.timer, (time, true))?
            }
            (
                Some(typedef::Event::TIMER),
                Some(EventType::STOP | EventType::STOP_ALL | EventType::STOP_DISABLE | EventType::STOP_DISABLE_ALL),
            ) => bounds::BREAKS.push(&mut self.timer, (time, false))?,
            (Some(typedef::Event::RECOVERY_HR), _) => {
                let rate = message.scaled(Event::DATA, 1.0).or_else(|| message.scaled(Event::DATA16, 1.0));
                self.recovery = rate.filter(|rate| *rate > Bpm::ZERO).map(|rate| (time, rate));
            }
            _ => {}
        }
        Ok(())
    }
}
