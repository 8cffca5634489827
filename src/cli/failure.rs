//! How a command fails.

use std::io::Write;
use std::process::ExitCode;

use shproj::Error;

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub enum Failure {
    /// The work failed: exit status 1.
    Failed(String),
    /// The options contradict each other: exit status 2.
    Usage(String),
    /// Whoever read our output has had enough.
    ClosedPipe,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(explain(&error))
    }
}

/// The library's message, with the option that would help.
fn explain(error: &Error) -> String {
    let help = match error {
        Error::NonFinite { .. } => {
            "\nhelp: `--non-finite zero` counts them as black; `--non-finite clamp` does too, \
             but turns +infinity into the largest half float"
        }
        Error::Layout(cause) if cause.contains("the layout `faces`") => "\nhelp: that is `--layout faces`",
        Error::Layout(cause) if cause.contains("no layout") => {
            "\nhelp: `--layout` insists on one: panorama, faces, hcross, vcross, vcross-unturned, hstrip or vstrip"
        }
        _ => "",
    };
    format!("{error}{help}")
}

impl Failure {
    /// As `from`, but names `input` even where the library's message does not.
    pub fn about(input: &std::path::Path, error: &Error) -> Self {
        match error {
            Error::File { .. } | Error::Layout(_) | Error::NonFinite { .. } => Self::Failed(explain(error)),
            _ => Self::Failed(format!("{}: {error}", input.display())),
        }
    }

    pub fn print(&self) {
        if let Self::Failed(message) | Self::Usage(message) = self {
            let _ = writeln!(std::io::stderr(), "error: {message}");
        }
    }

    pub fn report(self) -> ExitCode {
        self.print();
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Failed(_) => 1,
            Self::Usage(_) => 2,
        })
    }
}
