//! Shell completions and man pages, written from a program's own arguments.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap_complete::Shell;

#[derive(Debug, clap::Subcommand)]
pub enum Manual {
    /// Print the script that completes these commands in a shell
    Completions { shell: Shell },
    /// Write a man page for each command into a folder
    Man { folder: PathBuf },
}

impl Manual {
    pub fn write(&self, mut program: clap::Command) -> anyhow::Result<()> {
        match self {
            Self::Completions { shell } => {
                let (name, mut script) = (program.get_name().to_owned(), vec![]);
                clap_complete::generate(*shell, &mut program, name, &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
            Self::Man { folder } => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(program, folder))
                .with_context(|| format!("cannot write man pages into {}", folder.display())),
        }
    }
}
