//! From a process's arguments to its exit status.

use std::ffi::OsString;
use std::panic::PanicHookInfo;
use std::sync::Mutex;

use clap::Parser;

use super::Cli;
use super::failure::Failure;

/// The message of the latest panic, on any thread.
static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

/// Runs the command, as the only work of its process, and gives the exit status. The first of the
/// `arguments` is the program's name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    keep_freed_memory();
    let cli = Cli::parse_from(arguments);
    std::panic::set_hook(Box::new(remember_panic));
    match std::panic::catch_unwind(|| cli.run()) {
        Ok(Ok(())) => 0,
        Ok(Err(failure)) => failure.report(),
        Err(_) => bug().report(),
    }
}

/// glibc returns blocks of over 128 KiB to the system when they are freed, so each stripe would
/// fault its pages in anew: a quarter of the time on OpenEXR files. Freeing one large block raises
/// that threshold to the block's size. See `M_MMAP_THRESHOLD` in mallopt(3).
fn keep_freed_memory() {
    let block = Vec::<u8>::with_capacity(16 << 20);
    drop(std::hint::black_box(block));
}

/// A panic is not printed when it happens, since it may be a decoder's, which the library catches
/// and reports as a damaged file.
fn remember_panic(panic: &PanicHookInfo) {
    if let Ok(mut last) = LAST_PANIC.lock() {
        *last = panic.to_string();
    }
}

fn bug() -> Failure {
    let message = LAST_PANIC.lock().map(|last| last.clone()).unwrap_or_default();
    Failure::Failed(format!("a bug in shproj: {message}"))
}
