//! How a tool says no.

use spotter_model::gym::Refusal;

use crate::store::StoreError;

/// The code of a call that may be run again from its start.
pub const OVERTAKEN: &str = "records_busy";

pub type Outcome<T> = Result<T, Failure>;

/// A call that did not do what was asked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// For the logs.
    pub code: String,
    /// For the caller.
    pub text: String,
}

impl Failure {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Refusal::new(code, message).into()
    }

    pub fn invalid(field: &str, problem: impl std::fmt::Display) -> Self {
        Self::new("invalid_argument", format!("{field}: {problem}"))
    }

    pub fn internal() -> Self {
        Self::new("internal_error", "the relay failed at this call; its log says more")
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self { text: refusal.to_string(), code: refusal.code }
    }
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        if matches!(error, StoreError::Overtaken) {
            return Self::new(
                OVERTAKEN,
                "an import keeps changing the records, and nothing was saved; try again shortly",
            );
        }
        tracing::error!(%error, "a tool cannot use the database");
        Self::new("storage_unavailable", "the relay cannot use its database just now; stop_workout still works")
    }
}
