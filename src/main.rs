//! The `shproj` command.

mod cli;
mod render;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // Freeing one large block teaches glibc to keep freed memory. It would otherwise hand each band
    // back to the system and fault it in again, which is a quarter of the time on OpenEXR files.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    match cli::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
