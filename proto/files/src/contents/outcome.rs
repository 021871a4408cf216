//! What a reader of recordings hands back.

use super::{Contents, MAX_WARNINGS, Unreadable};

/// `damage` says why the file was not read to its end, and `absent` what to say of a sound file without history.
pub(crate) fn outcome(mut contents: Contents, damage: Option<String>, absent: &str) -> Result<Contents, Unreadable> {
    if contents.sessions.is_empty() && contents.wellness.is_empty() {
        return Err(match damage {
            Some(damage) => Unreadable::Damaged(format!("{damage}, and no activity could be read; copy it again")),
            None => Unreadable::NoHistory(absent.into()),
        });
    }
    contents.warnings.dedup();
    contents.warnings.splice(..0, damage.map(|damage| format!("{damage}; what could be read is kept")));
    contents.warnings.truncate(MAX_WARNINGS);
    Ok(contents)
}
