//! The manual's commands, Makefile and Python. Its Rust runs as doctests.
#![cfg(unix)]

use assert_cmd::Command;
use tempfile::{TempDir, tempdir};

use crate::support::*;

/// A folder with the assets, in which a shell finds `shproj`.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let folder = tempdir().unwrap();
        std::os::unix::fs::symlink(in_repository("assets"), folder.path().join("assets")).unwrap();
        Self(folder)
    }

    fn shell(&self, script: &str, input: &str) -> String {
        let path =
            format!("{}:{}", program().parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = Command::new("bash");
        let done = shell
            .current_dir(&self.0)
            .env("PATH", path)
            .args(["-ec", script])
            .write_stdin(input)
            .assert()
            .success();
        String::from_utf8_lossy(&done.get_output().stdout).into()
    }

    fn command(&self, line: &str) -> Option<String> {
        let line = line.replace("cargo run --release --", "shproj");
        let needs_gpu = line.contains("compare") || line.contains("adapters");
        (line.contains("shproj ")
            && !line.starts_with("cargo")
            && (!needs_gpu || adapter().is_some()))
        .then(|| self.shell(&line, ""))
    }
}

#[test]
fn its_examples_run() {
    let pages = crate::pipeline::tree(&in_repository("docs"))
        .into_iter()
        .map(|name| format!("docs/{name}"));
    let mut commands = 0;
    for page in pages.filter(|name| name.ends_with(".md")).chain(["README.md".into()]) {
        let (text, desk) = (std::fs::read_to_string(in_repository(&page)).unwrap(), Desk::new());
        for block in text.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("sh", lines) => {
                    commands += lines.lines().filter_map(|line| desk.command(line)).count()
                }
                ("console", transcript) => {
                    let (line, shown) =
                        transcript.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
                    // Times and adapters differ between machines.
                    if let Some(printed) = desk.command(line).filter(|_| !line.contains("compare"))
                    {
                        assert_eq!(printed, shown, "{page}: {line}");
                    }
                }
                // The Python package's own tests run these.
                ("python", script) if script.contains("import shproj") => {}
                ("python", script) if has_tool(&["python3", "-c", "import numpy"]) => {
                    assert_mentions(desk.shell("python3 -", script), &["sunrise"])
                }
                ("make", rules) if has_tool(&["make", "--version"]) => {
                    assert_mentions(desk.shell("make -f -; cat build/*", rules), &["sh_diffuse"])
                }
                ("wgsl", source) => drop(
                    shproj::wgpu::naga::front::wgsl::parse_str(
                        &[source, shproj::gpu::EVALUATE_WGSL].concat(),
                    )
                    .unwrap(),
                ),
                _ => {}
            }
        }
    }
    assert!(commands >= 20, "only {commands} commands were found");
}

#[test]
fn each_commands_help_has_an_example_that_runs() {
    let desk = Desk::new();
    for name in [
        "project",
        "bake",
        "compare",
        "analyze",
        "render",
        "convert",
        "batch",
        "adapters",
        "completions",
    ] {
        let help = desk.shell(&format!("shproj {name} --help"), "");
        let examples = help.rsplit_once("Example").unwrap().1;
        assert_mentions(examples, &[&format!("shproj {name}")]);
        examples.lines().for_each(|line| drop(desk.command(line)));
    }
    assert_mentions(desk.shell("shproj completions zsh", ""), &["--split-sun"]);
}
