//! The requests that bring an athlete's history. The modules below turn the answers into our words.

pub(crate) mod activities;
pub(crate) mod athlete;
mod wellness;

use std::io::Read;

use flate2::read::MultiGzDecoder;
use http::Method;
use jiff::civil::Date;
use serde_json::Value;
use spotter_files::history::exported;
use spotter_model::activity::StrengthSet;
use spotter_model::wellness::Reading;
use spotter_provider::history::{Athlete, Days, Found, History, Listed, Problem};
use spotter_provider::http::MAX_ANSWER_BYTES;
use spotter_provider::{Failure, RemoteId};

use crate::Client;
use crate::access::Area;
use crate::client::found;

impl Client {
    /// Whose credential this is. One request, which makes it the test of a new key.
    pub async fn account(&self) -> Result<RemoteId, Failure> {
        let profile = self.get(Area::Settings, "/athlete/0").await?;
        RemoteId::of_json(&profile["id"]).ok_or_else(|| Failure::Unreadable("the athlete has no id".into()))
    }

    pub(crate) async fn activity_rows(&self, days: &Days) -> Result<Vec<Value>, Failure> {
        let path = format!("/athlete/0/activities?oldest={}&newest={}T23:59:59", days.start(), days.end());
        self.list(Area::Activity, &path).await
    }

    pub(crate) async fn gear_rows(&self) -> Result<Vec<Value>, Failure> {
        self.list(Area::Settings, "/athlete/0/gear").await
    }
}

impl History for Client {
    async fn athlete(&self) -> Result<Found<Athlete>, Failure> {
        let profile = self.get(Area::Settings, "/athlete/0").await?;
        let mut whole = Found { data: athlete::profile(&profile), problems: vec![] };
        let rows = whole.part("gear", self.gear_rows().await)?.unwrap_or_default();
        let gear = sort(rows.iter().filter(|row| athlete::is_whole(row)).map(athlete::gear));
        whole.data.gear = gear.data;
        whole.problems.extend(gear.problems);
        Ok(whole)
    }

    async fn first_day(&self) -> Result<Option<Date>, Failure> {
        // There is no paging, and the newest comes first, so this lists them all, as briefly as can be.
        let rows = self.list(Area::Activity, "/athlete/0/activities?oldest=1970-01-01&fields=id,start_date_local");
        let rows = rows.await?;
        match rows.iter().filter_map(|row| day(&row["start_date_local"])).min() {
            None if !rows.is_empty() => Err(Failure::Unreadable("no activity has a date".into())),
            first => Ok(first),
        }
    }

    async fn activities(&self, days: &Days) -> Result<Found<Vec<Listed>>, Failure> {
        Ok(sort(self.activity_rows(days).await?.iter().map(activities::listed)))
    }

    async fn original(&self, id: &RemoteId) -> Result<Option<Vec<u8>>, Failure> {
        let answer = self.call(Area::Activity, Method::GET, &format!("/activity/{id}/file"), None).await;
        let Some(answer) = found(answer)?.filter(|answer| !answer.body.is_empty()) else { return Ok(None) };
        if answer.is_html() {
            return Err(Failure::Blocked("a web page came in place of the file".into()));
        }
        let unpacked = tokio::task::spawn_blocking(move || unpack(answer.body.into())).await;
        unpacked.map_err(|_| Failure::NoAnswer("unpacking the file was cut short".into()))?.map(Some)
    }

    async fn sets(&self, _: &RemoteId) -> Result<Vec<StrengthSet>, Failure> {
        Ok(vec![])
    }

    async fn wellness(&self, days: &Days) -> Result<Found<Vec<Reading>>, Failure> {
        let path = format!("/athlete/0/wellness?oldest={}&newest={}", days.start(), days.end());
        Ok(sort(self.list(Area::Wellness, &path).await?.iter().filter_map(wellness::reading)))
    }
}

/// Of `2026-01-05`, with or without a time.
pub(crate) fn day(value: &Value) -> Option<Date> {
    exported::date(value.as_str()?.get(..10)?.parse().ok()?)
}

fn sort<T>(rows: impl Iterator<Item = Result<T, Problem>>) -> Found<Vec<T>> {
    let mut found = Found { data: vec![], problems: vec![] };
    for row in rows {
        match row {
            Ok(good) => found.data.push(good),
            Err(problem) => found.problems.push(problem),
        }
    }
    found
}

/// Gives the bytes that were recorded, so that they hash as the athlete's own copy does. The file is gzipped, and the
/// transfer may be gzipped once more.
fn unpack(mut file: Vec<u8>) -> Result<Vec<u8>, Failure> {
    for _ in 0..2 {
        if !file.starts_with(&[0x1f, 0x8b]) {
            break;
        }
        let mut inner = vec![];
        let read = MultiGzDecoder::new(&file[..]).take(MAX_ANSWER_BYTES as u64 + 1).read_to_end(&mut inner);
        if read.map_err(|_| Failure::Unreadable("the file's gzip is damaged".into()))? > MAX_ANSWER_BYTES {
            return Err(Failure::Unreadable(format!("the file unpacks to over {} MiB", MAX_ANSWER_BYTES >> 20)));
        }
        file = inner;
    }
    Ok(file)
}
