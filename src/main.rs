//! The `shproj` command.

fn main() -> std::process::ExitCode {
    shproj::cli::main(std::env::args_os()).into()
}
