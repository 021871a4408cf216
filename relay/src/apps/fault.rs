//! Saying no in OAuth's words.

/// The text never quotes the request, since OAuth allows it only plain ASCII.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub code: &'static str,
    pub why: String,
}

impl Fault {
    pub fn new(code: &'static str, why: impl Into<String>) -> Self {
        Self { code, why: why.into() }
    }
}
