//! Files stay safe with links, streams, full disks and little memory.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;

use tempfile::tempdir;

use crate::cli::{finish, run};
use crate::pipeline::{level_of, tree};
use crate::safety::{assert_refused, contents, folder_with};
use crate::support::*;

/// Runs a shell's line, in which `shproj` is the program.
#[track_caller]
fn shell(folder: &Path, line: &str, status: i32) -> String {
    let mut shell = assert_cmd::Command::new("sh");
    shell.current_dir(folder).env("SHPROJ", program());
    finish(shell.args(["-c", &line.replace("shproj ", "\"$SHPROJ\" ")]), status).stderr
}

#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let root = tempdir().unwrap();
    let folder = root.path();
    fs::copy(in_repository("assets/sunrise.hdr"), folder.join("sky.hdr")).unwrap();
    let commands =
        ["batch sky.hdr -o o --to npy --stack all.npy -d 16", "project sky.hdr -o p.npy -d 16"];
    for command in commands {
        run(folder, &format!("{command} --split-sun"), 0);
        let before = contents(folder);
        for options in ["", "--split-sun --rotate y:90"] {
            // There is room for a sun, but not for its coefficients.
            let message =
                shell(folder, &format!("trap '' XFSZ; ulimit -f 2; shproj {command} {options}"), 1);
            assert_mentions(message, &["cannot write", "out of date"]);
            assert!(contents(folder) == before, "{command} {options}");
        }
    }
}

#[test]
fn a_bake_beyond_the_systems_memory_is_refused_before_it_starts() {
    let root = tempdir().unwrap();
    fs::copy(in_repository("assets/sunrise.hdr"), root.path().join("sky.hdr")).unwrap();
    let line = "ulimit -v 2000000; shproj bake sky.hdr -o maps --size 4096 --threads 2";
    assert_mentions(shell(root.path(), line, 1), &["sky.hdr", "MiB of memory"]);
    assert_eq!(tree(root.path()), ["sky.hdr"]);
}

#[test]
fn a_name_that_is_not_unicode_is_recorded() {
    let root = folder_with(&["sky.exr"]);
    let name = std::ffi::OsStr::from_bytes(b"caf\xe9.exr");
    fs::rename(root.path().join("sky.exr"), root.path().join(name)).unwrap();
    run(root.path(), "batch . -o . --to npy", 0);
    assert_mentions(run(root.path(), "batch . -o . --to npy", 0).stderr, &["1 unchanged"]);
}

#[test]
fn a_stream_is_added_to() {
    let root = folder_with(&["sky.exr"]);
    let json = run(root.path(), "project sky.exr", 0).stdout;
    for stream in ["/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/3 3>>log"] {
        shell(root.path(), &format!("echo before >log; shproj project sky.exr -q -o {stream}"), 0);
        assert_eq!(fs::read_to_string(root.path().join("log")).unwrap(), format!("before\n{json}"));
    }
    shell(root.path(), "{ shproj project sky.exr -o /dev/stdout; echo after; } >log", 0);
    assert_eq!(fs::read_to_string(root.path().join("log")).unwrap(), format!("{json}after\n"));
}

#[test]
fn a_link_is_written_through() {
    let root = folder_with(&["in/sky.exr"]);
    let folder = root.path();
    symlink("in/later.json", folder.join("link.json")).unwrap();
    run(folder, "project in/sky.exr -o link.json", 0);
    assert_eq!(level_of(folder.join("in/later.json")), 1.0);
    for target in ["nowhere/p.json", "broken.json"] {
        symlink(target, folder.join("broken.json")).unwrap();
        assert_refused(folder, "project in/sky.exr -o broken.json", 1, &["broken.json"]);
        assert!(folder.join("broken.json").is_symlink());
        fs::remove_file(folder.join("broken.json")).unwrap();
    }
    assert!(folder.join("link.json").is_symlink());
}

#[test]
fn the_sun_beside_a_links_target_changes_with_it() {
    let root = tempdir().unwrap();
    let (folder, project) = (root.path(), "project @/assets/sunrise.hdr --to three");
    run(folder, &format!("{project} --split-sun -o real.json"), 0);
    symlink("real.json", folder.join("link.json")).unwrap();
    run(folder, &format!("{project} --split-sun --rotate y:90 -o link.json"), 0);
    assert_eq!(read_json(folder.join("real.sun.json")), read_json(folder.join("link.sun.json")));
    run(folder, &format!("{project} -o link.json"), 0);
    assert!(read_json(folder.join("real.sun.json")).is_null());
}

#[test]
fn an_output_folder_may_be_on_another_file_system() {
    let root = folder_with(&["in/far/sky.exr"]);
    let device = |folder: &Path| folder.metadata().unwrap().dev();
    let Some(far) = tempfile::tempdir_in("/dev/shm")
        .ok()
        .filter(|far| device(far.path()) != device(root.path()))
    else {
        return skip("all of it, for lack of a second file system");
    };
    fs::create_dir(root.path().join("o")).unwrap();
    symlink(far.path(), root.path().join("o/far")).unwrap();
    run(root.path(), "batch in -o o --to npy --split-sun", 0);
    assert_eq!(tree(far.path()), ["sky.npy", "sky.npy.sun.json"]);
}

#[test]
fn folders_that_link_to_one_another_are_each_visited_once() {
    let root = folder_with(&["in/5/sky.exr"]);
    for from in 0..8 {
        let folder = root.path().join(format!("in/{from}"));
        fs::create_dir_all(&folder).unwrap();
        for to in 0..8 {
            symlink(format!("../{to}"), folder.join(format!("to{to}"))).unwrap();
        }
    }
    run(root.path(), "batch in -o o", 0);
    assert_eq!(tree(&root.path().join("o")), ["5/sky.json"]);
}

/// The most memory that a command holds, in MiB. The kernel's mark is read until the process
/// ends.
fn peak_memory(folder: &Path, arguments: &str) -> u64 {
    let mut command = std::process::Command::new(program());
    let mut child = command.current_dir(folder).args(arguments.split(' ')).spawn().unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let mark =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        peak = mark.map_or(peak, |kibibytes| kibibytes.parse::<u64>().unwrap() >> 10);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    assert!(child.wait().unwrap().success());
    peak
}

#[test]
fn a_batch_stays_within_its_memory() {
    let root = tempdir().unwrap();
    let grey = image::RgbImage::from_pixel(4096, 2048, [128; 3].into());
    grey.save(root.path().join("0.webp")).unwrap();
    for i in 1..32 {
        fs::copy(root.path().join("0.webp"), root.path().join(format!("{i}.webp"))).unwrap();
    }
    // Each is decoded whole, to 24 MiB, by way of 32 more.
    let peak = peak_memory(root.path(), "batch . -o o -q --backend cpu --threads 8 --memory 80");
    assert!((56..80 + 30).contains(&peak), "{peak} MiB");
}
