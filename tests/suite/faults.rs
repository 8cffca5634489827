//! A driver that goes wrong. `SHPROJ_FAULTY_DRIVER` names the library that is built from
//! `tests/drivers/faulty.rs`.

use std::path::Path;
use std::process::Output;

use assert_cmd::Command;
use shproj::gpu::Gpu;
use shproj::{Backend, Environment, Error, Projector};
use tempfile::{TempDir, tempdir};

use crate::cli::{Run, command, finish, shproj};
use crate::support::*;

/// A folder with the manifest from which Vulkan's loader learns of the driver.
struct Driver(TempDir);

impl Driver {
    fn find() -> Option<Self> {
        let Ok(library) = std::env::var("SHPROJ_FAULTY_DRIVER") else {
            skip("the faulty driver, since SHPROJ_FAULTY_DRIVER is not set");
            return None;
        };
        let folder = tempdir().unwrap();
        let driver = serde_json::json!({ "api_version": "1.3.0", "library_path": library });
        let manifest = serde_json::json!({ "file_format_version": "1.0.0", "ICD": driver });
        std::fs::write(folder.path().join("driver.json"), manifest.to_string()).unwrap();
        Some(Self(folder))
    }

    /// A free start, beside narrow vectors on one thread, makes `auto` want a GPU.
    fn under(&self, fault: &str, mut command: Command) -> Command {
        let manifest = self.0.path().join("driver.json");
        command
            .env("VK_ICD_FILENAMES", &manifest)
            .env("VK_DRIVER_FILES", &manifest)
            .env("SHPROJ_FAULT", fault);
        command
            .env("SHPROJ_GPU_START", "0")
            .env("SHPROJ_SIMD", "sse2")
            .env("RAYON_NUM_THREADS", "1");
        command.timeout(std::time::Duration::from_secs(300));
        command
    }

    fn shproj(&self, fault: &str, arguments: &str) -> Command {
        self.under(fault, command(self.0.path(), arguments))
    }

    /// Runs the job with each call of these kinds going wrong in turn. It must give the right
    /// answer, or an error and none.
    fn spoil_each_call(&self, job: &str, kinds: &[&str], answer_of: impl Fn(Output) -> Vec<u8>) {
        let right = answer_of(self.shproj("none", job).output().unwrap());
        assert!(!right.is_empty());
        for &kind in kinds {
            let mut errors = 0;
            for nth in 1.. {
                let output = self.shproj(&format!("{kind}:{nth}"), job).output().unwrap();
                let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
                let (status, answer) = (output.status.code(), answer_of(output));
                if !stderr.contains("spoiled") {
                    break;
                }
                // Some calls are wgpu's own, and have no part in the answer. No dispatch is.
                if status == Some(0) && kind != "dispatch" {
                    assert!(answer == right, "{kind}:{nth}");
                    continue;
                }
                assert_eq!((status, answer.len()), (Some(1), 0), "{kind}:{nth}: {stderr}");
                let error = stderr.lines().find(|line| line.starts_with("error: "));
                assert!(error.unwrap().contains("the GPU failed: "), "{kind}:{nth}: {stderr}");
                errors += 1;
            }
            assert!(errors > 0, "no {kind} fault was tried");
        }
    }

    /// Runs one of the ignored tests below, in a process that has this driver.
    fn test(&self, fault: &str, name: &str) -> Run {
        let mut test = Command::new(std::env::current_exe().unwrap());
        test.args(["--ignored", "--nocapture", "--exact", &format!("faults::{name}")]);
        let run = finish(&mut self.under(fault, test), 0);
        assert_mentions(&run.stdout, &["1 passed"]);
        run
    }
}

/// Six uploads of one size, so that a dropped one leaves the last in its place; and a job with a
/// reduction.
const JOBS: [&str; 2] =
    ["project @/assets/interior-cube -d 2", "project @/tests/golden/pano.exr -d 5"];

#[test]
fn whichever_call_goes_wrong_the_answer_is_right_or_an_error() {
    let Some(driver) = Driver::find() else { return };
    for job in JOBS {
        let job = format!("{job} --backend gpu");
        let right = finish(&mut driver.shproj("none", &job), 0).stdout;
        let expected = shproj(&job.replace("gpu", "reference"), 0).json();
        let coefficients =
            &serde_json::from_str::<serde_json::Value>(&right).unwrap()["coefficients"];
        assert_close(
            &sh_from_json(coefficients),
            &sh_from_json(&expected["coefficients"]),
            1e-5,
            &job,
        );

        let kinds = ["dispatch", "copy", "commands", "submit", "wait", "buffer", "pipeline"];
        driver.spoil_each_call(&job, &kinds, |output| output.stdout);
    }
}

fn write_heavy_cube(folder: &Path) {
    write_exr(folder.join("heavy.exr"), 600, &Scene::noisy(cube(600), 1).texels);
}

#[test]
fn the_commands_finish_on_the_cpu_and_say_so() {
    let Some(driver) = Driver::find() else { return };
    write_heavy_cube(driver.0.path());
    for (fault, job, cause) in [
        ("wait:2", "project heavy.exr -d 128", "the device was lost"),
        ("dispatch:all", "analyze heavy.exr -d 128", "not every texel was counted"),
        ("submit:3", "batch heavy.exr -d 128 -o out --force", "the device was lost"),
    ] {
        let run = finish(&mut driver.shproj(fault, job), 0);
        assert_mentions(
            &run.stderr,
            &["heavy.exr: the CPU finished the job, because the GPU failed", cause],
        );
        assert_eq!(
            run.stdout,
            finish(&mut driver.shproj("none", &format!("{job} --backend cpu")), 0).stdout
        );
    }
}

#[test]
fn a_bake_is_whole_or_an_error_and_auto_finishes_it_on_the_cpu() {
    let Some(driver) = Driver::find() else { return };
    let take_maps = |name: &str| {
        let folder = driver.0.path().join("maps");
        let maps = std::fs::read(folder.join(format!("{name}_specular.ktx2")));
        maps.inspect(|_| std::fs::remove_dir_all(folder).unwrap()).unwrap_or_default()
    };
    let job = "bake @/tests/golden/pano.exr -o maps --size 8 --levels 3 --backend gpu";
    driver.spoil_each_call(job, &["dispatch", "copy", "wait"], |_| take_maps("pano"));

    let job = "bake @/assets/sunrise.hdr -o maps";
    let run = finish(&mut driver.shproj("dispatch:1", job), 0);
    assert_mentions(run.stderr, &["the CPU finished the job, because the GPU failed"]);
    let after_failure = take_maps("sunrise");
    finish(&mut driver.shproj("none", &format!("{job} --backend cpu")), 0);
    assert!(!after_failure.is_empty() && take_maps("sunrise") == after_failure);
}

#[test]
fn a_batch_finishes_on_the_cpu_and_says_so() {
    let Some(driver) = Driver::find() else { return };
    for fault in ["dispatch:1", "wait:2"] {
        driver.test(fault, "a_batch_on_an_open_gpu");
    }
}

#[test]
#[ignore = "it is run under the faulty driver"]
fn a_batch_on_an_open_gpu() {
    let scenes = [1, 2].map(|seed| Scene::noisy(cube(40), seed));
    let environments = scenes.each_ref().map(Scene::environment);
    let auto = Projector::auto_with(Gpu::open(None).unwrap());
    for (report, environment) in
        auto.project_batch_and_report(&environments, 128).unwrap().iter().zip(&environments)
    {
        let report = report.as_ref().unwrap();
        assert_eq!(
            (report.backend, &report.sh),
            (Backend::Cpu, &cpu().project(environment, 128).unwrap())
        );
        assert_mentions(report.gpu_failure.as_ref().unwrap(), &["the GPU failed"]);
    }
}

#[test]
fn a_gpu_works_again_after_a_passing_fault() {
    let Some(driver) = Driver::find() else { return };
    for kind in ["buffer", "copy", "commands"] {
        let logs = (1..).map(|nth| driver.test(&format!("{kind}:{nth}"), "two_projections").stderr);
        let recoveries =
            logs.take_while(|log| log.contains("spoiled")).filter(|log| log.contains("recovered"));
        assert!(recoveries.count() >= 3, "{kind}");
    }
}

#[test]
#[ignore = "it is run under the faulty driver"]
fn two_projections() {
    let (Ok(gpu), scene) = (Projector::new(Backend::Gpu), Scene::noisy(panorama(16, 8), 1)) else {
        return;
    };
    if gpu.project(&scene.environment(), 2).is_ok() {
        return;
    }
    match gpu.project(&scene.environment(), 2) {
        Ok(sh) => assert_close(&sh, &reference(&scene.environment(), 2), 1e-5, "the second try"),
        // wgpu gives a device up when it lacks memory for itself.
        Err(error) => return assert_mentions(error, &["the device was lost"]),
    }
    eprintln!("recovered");
}

#[test]
fn many_probes_make_more_submits_and_not_longer_ones() {
    let Some(driver) = Driver::find() else { return };
    let log = driver.test("dispatch:all", "many_probes_at_the_highest_degree").stderr;
    let submits = log
        .lines()
        .filter_map(|line| line.strip_prefix("driver: workgroups ")?.parse::<u64>().ok());
    // Each upload has 256 tiles a face. Each workgroup after it takes 4096 samples through up to
    // 257 coefficients.
    let mut projecting: Vec<_> = submits.filter(|workgroups| workgroups % 256 != 0).collect();
    // The last submit also has the light workgroups of the reduction.
    projecting.pop();
    assert!(projecting.len() > 10, "{projecting:?}");
    assert!(
        projecting.iter().all(|workgroups| workgroups * 4096 * 257 <= 1 << 30),
        "{projecting:?}"
    );
}

#[test]
#[ignore = "it is run under the faulty driver"]
fn many_probes_at_the_highest_degree() {
    let scene = Scene::black(cube(128));
    let probes: Vec<Environment> = vec![scene.environment(); 300];
    assert!(matches!(
        Projector::new(Backend::Gpu).unwrap().project_batch(&probes, 128),
        Err(Error::Gpu(_))
    ));
}
