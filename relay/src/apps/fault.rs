//! Saying no in OAuth's words.

/// Of a query, a form, a registration or a metadata document.
pub const MAX_BYTES: usize = 16 * 1024;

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
