//! `shproj completions`

use clap::CommandFactory;

use super::failure::Result;
use super::{Cli, output};

/// Print a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(shproj completions bash)")]
pub struct Completions {
    /// The shell.
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "shproj", &mut script);
        output::print(script)
    }
}
