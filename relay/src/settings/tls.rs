//! What an operator can set about certificates.

use std::path::PathBuf;

#[derive(Clone, Debug, Default)]
pub struct AcmeSettings {
    /// An email address.
    pub contact: Option<String>,
    /// `None` is Let's Encrypt.
    pub directory: Option<String>,
    /// PEM roots that the directory's own certificate may come from, besides the public ones.
    pub extra_root: Option<PathBuf>,
}

/// Where the certificate comes from that everyone but a pinning agent is shown.
#[derive(Clone, Debug, Default)]
pub enum CertificateSource {
    #[default]
    SelfSigned,
    /// Both are PEM, and may be one file.
    Files {
        chain: PathBuf,
        key: PathBuf,
    },
    Acme(AcmeSettings),
}
