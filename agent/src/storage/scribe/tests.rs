use jiff::{SignedDuration, Timestamp};
use spotter_model::gym::{Ending, GarminUpload};
use spotter_model::recording::Recording;

use super::super::journal::tests::{entries, stamp};
use super::*;
use crate::storage::{DiskLimit, Keeper};

fn desk() -> (tempfile::TempDir, Desk, RecordingId) {
    let folder = tempfile::tempdir().unwrap();
    let data = DataDir::new(folder.path());
    data.create().unwrap();
    let outbox = Arc::new(Outbox::open(data.recordings()).unwrap());
    (folder, Desk { data, outbox, open: BTreeMap::new(), memory: None }, "boot-1".parse().unwrap())
}

fn record(desk: &mut Desk, id: &RecordingId, entries: impl IntoIterator<Item = Entry>) -> io::Result<()> {
    entries.into_iter().for_each(|entry| desk.take(Job::Record(id.clone(), Box::new(entry), stamp(1_800_000_000, 0))));
    desk.write_everything()
}

fn names(folder: PathBuf) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn restart(data: &DataDir, id: &RecordingId) -> Recording {
    let outbox = Outbox::open(data.recordings()).unwrap();
    recover(left_journals(data), &outbox);
    Recording::from_json(&outbox.bytes(id).unwrap()).unwrap()
}

#[test]
fn a_crash_leaves_a_journal_that_becomes_a_recording() {
    let (_folder, mut desk, id) = desk();
    record(&mut desk, &id, entries(30)).unwrap();
    let recording = restart(&desk.data, &id);
    assert_eq!((recording.samples.len(), recording.ended), (30, Ending::Fault));
    assert_eq!(names(desk.data.journals()), [""; 0]);
    assert_eq!(names(desk.data.recordings()), ["boot-1.fit", "boot-1.json", "boot-1.receipt.json", "boot-1.tcx"]);
}

#[test]
fn a_torn_journal_gives_what_it_holds_and_is_set_aside() {
    let (_folder, mut desk, id) = desk();
    record(&mut desk, &id, entries(30)).unwrap();
    let path = desk.data.journals().join("boot-1.jsonl");
    let bytes = fs::read(&path).unwrap();
    fs::write(&path, &bytes[..bytes.len() - 5]).unwrap();
    fs::write(desk.data.journals().join("noise.jsonl"), b"\xff\xfe not a journal").unwrap();
    assert_eq!(restart(&desk.data, &id).samples.len(), 29);
    assert_eq!(names(desk.data.journals()), ["boot-1.damaged", "noise.damaged"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_loses_nothing_and_the_recording_can_still_be_delivered() {
    let (_folder, mut desk, id) = desk();
    std::os::unix::fs::symlink("/dev/full", desk.data.journals().join("boot-1.jsonl")).unwrap();
    let in_the_way = desk.data.recordings().join("boot-1.json.new");
    fs::create_dir(&in_the_way).unwrap();
    assert_eq!(record(&mut desk, &id, entries(30)).unwrap_err().kind(), io::ErrorKind::StorageFull);
    record(&mut desk, &id, [Entry::Ended(Ending::Completed)]).unwrap_err();
    let from_memory = desk.outbox.bytes(&id).unwrap();

    fs::remove_dir(in_the_way).unwrap();
    desk.write_everything().unwrap();
    let recording = restart(&desk.data, &id);
    assert_eq!((recording.samples.len(), recording.ended), (30, Ending::Completed));
    assert_eq!(recording, Recording::from_json(&from_memory).unwrap());
}

#[test]
fn what_was_delivered_from_memory_is_not_recovered_again_as_a_fault() {
    let (_folder, mut desk, id) = desk();
    record(&mut desk, &id, entries(30)).unwrap();
    fs::create_dir(desk.data.recordings().join("boot-1.json.new")).unwrap();
    record(&mut desk, &id, [Entry::Ended(Ending::Completed)]).unwrap_err();
    desk.outbox.note_delivery(&id, Delivery::Delivered, Timestamp::UNIX_EPOCH).unwrap();

    let reopened = Outbox::open(desk.data.recordings()).unwrap();
    recover(left_journals(&desk.data), &reopened);
    assert_eq!(reopened.workouts(), desk.outbox.workouts());
    assert_eq!(names(desk.data.journals()), [""; 0]);
}

#[test]
fn a_recording_is_kept_until_thirty_days_after_every_destination_has_it() {
    let (_folder, mut desk, id) = desk();
    record(&mut desk, &id, entries(3).into_iter().chain([Entry::Ended(Ending::Completed)])).unwrap();
    let day = |number: i64| Timestamp::UNIX_EPOCH + SignedDuration::from_hours(24 * number);
    desk.outbox.remove_expired(day(1000));
    desk.outbox.note_delivery(&id, Delivery::Delivered, day(1000)).unwrap();

    let reopened = Outbox::open(desk.data.recordings()).unwrap();
    reopened.remove_expired(day(2000));
    let mut parcel = reopened.bound_for_garmin().remove(0);
    for (state, is_kept) in [(GarminUpload::Refused, true), (GarminUpload::Delivered, false)] {
        reopened.note_passage(&mut parcel, |passage| passage.finish(state, None, day(2000))).unwrap();
        reopened.remove_expired(day(2030));
        assert_eq!(reopened.upload(&id).relay, Delivery::Delivered);
        reopened.remove_expired(day(2031));
        assert_eq!(!names(desk.data.recordings()).is_empty(), is_kept);
    }
}

#[test]
fn a_recording_starts_for_garmin_afresh_only_when_it_changes_hands() {
    let (_folder, mut desk, id) = desk();
    record(&mut desk, &id, entries(3).into_iter().chain([Entry::Ended(Ending::Completed)])).unwrap();
    let outbox = &desk.outbox;
    let deliver = |parcel: &mut _| {
        outbox.note_passage(parcel, |passage| passage.finish(GarminUpload::Delivered, None, Timestamp::UNIX_EPOCH))
    };
    let claim = |name: &str| outbox.claim(Some(id.clone()), name.parse().unwrap()).map(|_| outbox.upload(&id).garmin);

    let mut overtaken = outbox.bound_for_garmin().remove(0);
    claim("ann").unwrap();
    assert!(!deliver(&mut overtaken).unwrap());
    assert!(deliver(&mut outbox.bound_for_garmin().remove(0)).unwrap());
    assert_eq!(claim("ann").unwrap(), Some(GarminUpload::Delivered));
    assert_eq!(claim("bo").unwrap(), Some(GarminUpload::Pending));
}

#[test]
fn room_is_made_of_delivered_recordings_alone_and_the_oldest_go_first() {
    let (_folder, desk, _) = desk();
    let keeper = Keeper::new(desk.data.clone(), desk.outbox.clone(), DiskLimit(1));
    let mut journal = Journal::default();
    entries(3).into_iter().for_each(|entry| journal.add(entry, stamp(1_800_000_000, 0), &mut vec![]));
    let mut recording = journal.into_recording().unwrap();
    let ids = ["a", "b", "c"].map(|id| id.parse::<RecordingId>().unwrap());
    for id in &ids {
        recording.header.id = id.clone();
        desk.outbox.add(recording.clone()).unwrap();
        fs::write(desk.data.recordings().join(format!("{id}.tcx")), vec![0; 350_000]).unwrap();
    }
    let at = |second| Timestamp::from_second(second).unwrap();
    let tidied = || {
        keeper.tidy(at(100));
        let kept = ids.iter().filter(|id| desk.outbox.recording(id).is_ok()).map(RecordingId::as_str);
        (kept.collect::<String>(), keeper.room().borrow().is_full(), keeper.room().borrow().warning().is_some())
    };
    assert_eq!(tidied(), ("abc".into(), true, true));

    desk.outbox.note_delivery(&ids[1], Delivery::Delivered, at(20)).unwrap();
    desk.outbox.note_delivery(&ids[2], Delivery::Delivered, at(10)).unwrap();
    assert_eq!(tidied(), ("abc".into(), true, true), "Garmin still lacks them");

    for mut parcel in desk.outbox.bound_for_garmin() {
        desk.outbox.note_passage(&mut parcel, |passage| passage.finish(GarminUpload::Delivered, None, at(0))).unwrap();
    }
    assert_eq!(tidied(), ("ab".into(), false, false));
}
