//! The `shproj` command.

mod cli;
mod render;

use std::process::ExitCode;
use std::sync::Mutex;

use clap::Parser;

fn main() -> ExitCode {
    // Freeing one large block teaches glibc to keep freed memory. It would otherwise hand each band
    // back to the system and fault it in again, which is a quarter of the time on OpenEXR files.
    drop(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    let cli = cli::Cli::parse();

    // The library reports a decoder's panic as a damaged file. Any other is printed once it gets here.
    static LAST_PANIC: Mutex<String> = Mutex::new(String::new());
    std::panic::set_hook(Box::new(|panic| drop(LAST_PANIC.lock().map(|mut last| *last = panic.to_string()))));
    let bug = |_| {
        Err(cli::Failure::Failed(format!("a bug in shproj: {}", LAST_PANIC.lock().as_deref().map_or("", |last| last))))
    };
    std::panic::catch_unwind(|| cli.run()).unwrap_or_else(bug).map_or_else(cli::Failure::report, |()| ExitCode::SUCCESS)
}
