//! Client metadata documents: an app whose id is a URL describes itself there.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use spotter_model::AthleteId;
use url::Url;

use super::{App, HOUR, MAX_BYTES};
use crate::auth::Throttle;
use crate::fetch::{Fetcher, Rules};
use crate::lock::lock;

const KEPT: Duration = HOUR;
/// The oldest makes room.
const MOST_KEPT: usize = 100;
const FETCHES_AN_HOUR: u32 = 30;
const FETCH_LIMIT: Duration = Duration::from_secs(5);

pub struct Documents {
    /// With when each was fetched. Failures are not kept.
    cache: Mutex<HashMap<Url, (Instant, App)>>,
    /// By athlete. Nobody who is not signed in can cause one.
    fetches: Throttle,
}

impl Default for Documents {
    fn default() -> Self {
        Self { cache: Mutex::default(), fetches: Throttle::new(FETCHES_AN_HOUR, HOUR) }
    }
}

impl Documents {
    /// The error says why the document cannot be used.
    pub async fn app(&self, fetcher: &Fetcher, url: Url, athlete: &AthleteId) -> Result<App, String> {
        let now = Instant::now();
        if let Some(app) = self.kept(&url, now) {
            return Ok(app);
        }
        let wait = |wait: Duration| format!("too many were fetched; try again in {} min", wait.as_secs().div_ceil(60));
        self.fetches.admit(athlete.as_str(), now).map_err(wait)?;
        let deadline = (now + FETCH_LIMIT).into();
        let rules = Rules { allows: &|_| true, most_redirects: 0, most_bytes: MAX_BYTES, deadline };
        let json = fetcher.get(url.clone(), &rules).await.map_err(|error| error.to_string())?;
        let app = App::published(url.as_str(), &json).map_err(|fault| fault.why)?;
        self.keep(url, app.clone(), now);
        Ok(app)
    }

    fn kept(&self, url: &Url, now: Instant) -> Option<App> {
        lock(&self.cache).get(url).filter(|(fetched, _)| now < *fetched + KEPT).map(|(_, app)| app.clone())
    }

    fn keep(&self, url: Url, app: App, now: Instant) {
        let mut cache = lock(&self.cache);
        cache.insert(url, (now, app));
        if cache.len() > MOST_KEPT {
            let oldest = cache.values().map(|(fetched, _)| *fetched).min();
            cache.retain(|_, (fetched, _)| Some(*fetched) > oldest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cache_forgets_by_age_and_by_number() {
        let (documents, start) = (Documents::default(), Instant::now());
        let url = |number: usize| Url::parse(&format!("https://app.test/{number}")).unwrap();
        let app = App { id: String::new(), name: String::new(), callbacks: vec![] };
        for number in 0..=MOST_KEPT {
            documents.keep(url(number), app.clone(), start + Duration::from_secs(number as u64));
        }
        let is_kept = |number, after_s| documents.kept(&url(number), start + Duration::from_secs(after_s)).is_some();
        assert_eq!([is_kept(0, 200), is_kept(1, 3600), is_kept(1, 3601)], [false, true, false]);
    }
}
