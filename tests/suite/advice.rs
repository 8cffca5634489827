//! Each command that a message suggests is run, through to the right answer.

use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

use crate::cli::run;
use crate::samples::ramp;
use crate::support::*;
use crate::texture_host::srgb;

fn shell(folder: &Path, line: &str) {
    let line = line.replace("@/", &in_repository("tests/files/").to_string_lossy());
    let mut words = line.split(' ');
    let output =
        Command::new(words.next().unwrap()).args(words).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

/// Makes a file of the ramp with `making`, and follows the `nth` command of its refusal.
fn follow(making: &str, nth: usize, tolerance: f64) {
    let (folder, input) = (tempdir().unwrap(), making.rsplit(' ').next().unwrap());
    shell(folder.path(), making);
    let refusal = run(folder.path(), &format!("project {input}"), 1).stderr;
    let advice = refusal.split('`').nth(2 * nth + 1).unwrap_or_else(|| panic!("{refusal}"));
    shell(folder.path(), &advice.replace("IN", input).replace("LAYER", "b").replace("PART", "b"));
    let saved =
        run(folder.path(), &format!("project {}", advice.rsplit(' ').next().unwrap()), 0).json();
    let exact = reference(&ramp(|rgb| rgb.map(srgb)).environment(), 2);
    assert_close(&sh_from_json(&saved["coefficients"]), &exact, tolerance, (making, advice));
}

#[test]
fn what_oiiotool_is_suggested_for_comes_out_right() {
    if !has_tool(&["oiiotool", "--version"]) {
        return;
    }
    let cases = [
        ("@/plain.bmp -o a.ppm", 0, 1e-6),
        ("@/plain.bmp -o a.gif", 0, 1e-2),
        ("@/plain.bmp --rotate180 --orientation 3 --compression jpeg:100 -o a.jpg", 0, 1e-2),
        ("@/plain.bmp --flip --orientation 4 -o a.tif", 0, 1e-6),
        ("@/plain.bmp --ch R,G,B,Z=0.5 -o a.tif", 0, 1e-6),
        ("@/plain.bmp -d uint12 -o a.tif", 0, 1e-3),
        ("@/piz.exr -d double -o a.tif", 0, 3e-4),
        ("@/piz.exr --compression htj2k256 -o a.exr", 0, 3e-4),
        ("@/piz.exr --compression zstd -o a.exr", 0, 3e-4),
        ("@/piz.exr --ch R,G,B,A=1.0 --deepen -o a.exr", 0, 3e-4),
        ("@/piz.exr --ch a.R=B,a.G=R,a.B=G,b.R=R,b.G=G,b.B=B -o a.exr", 0, 3e-4),
        (
            "@/piz.exr --mulc 2 --sattrib name a @/piz.exr --sattrib name b --siappend -o a.exr",
            1,
            3e-4,
        ),
    ];
    for (making, nth, tolerance) in cases {
        follow(&format!("oiiotool {making}"), nth, tolerance);
    }
    follow("cp @/../refused/jpeg.tif a.tif", 0, 1e-2);
}

#[test]
fn avif_comes_out_right() {
    if has_tool(&["avifdec", "--version"]) {
        follow("avifenc --lossless @/interlaced.png a.avif", 0, 1e-6);
        let folder = tempdir().unwrap();
        for lost in ["--cicp 9/16/9", "--cicp 1/8/1", "--cicp 12/13/6", "--irot 2"] {
            shell(folder.path(), &format!("avifenc {lost} @/interlaced.png a.avif"));
            assert!(!run(folder.path(), "project a.avif", 1).stderr.contains("avifdec"), "{lost}");
        }
    }
}
