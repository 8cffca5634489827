//! The command line: one file for each command.

mod adapters;
mod analyze;
mod bake;
mod batch;
mod coefficients;
mod compare;
mod completions;
mod console;
mod convert;
mod failure;
mod files;
mod options;
mod output;
mod process;
mod project;
mod render;
mod shaping;

use clap::{CommandFactory, Parser, Subcommand};

use self::console::Console;
use self::failure::Result;
pub use self::process::main;

/// Projects HDR cubemaps and panoramas onto real spherical harmonics.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print nothing on stderr but errors.
    #[arg(short, long, global = true, display_order = 100)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Project(project::Project),
    Bake(bake::BakeCommand),
    Compare(compare::Compare),
    Analyze(analyze::Analyze),
    Render(Box<render::Render>),
    Convert(convert::Convert),
    Batch(batch::Batch),
    Adapters(adapters::Adapters),
    Completions(completions::Completions),
}

impl Cli {
    fn run(self) -> Result {
        let console = Console::new(self.quiet);
        match self.command {
            Command::Project(command) => command.run(&console),
            Command::Bake(command) => command.run(&console),
            Command::Compare(command) => command.run(&console),
            Command::Analyze(command) => command.run(&console),
            Command::Render(command) => command.run(&console),
            Command::Convert(command) => command.run(&console),
            Command::Batch(command) => command.run(&console),
            Command::Completions(command) => command.run(Self::command()),
            Command::Adapters(command) => command.run(),
        }
    }
}
