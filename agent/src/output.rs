//! What a command answers.

use std::fmt::Display;
use std::io::{self, Write};

/// Unlike `println!`, it does not panic when the reader has gone.
pub fn print(line: impl Display) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout(), "{line}")?)
}
