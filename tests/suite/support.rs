//! Scenes, devices and comparisons that the tests share.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use serde_json::Value;
use shproj::glam::DVec3;
use shproj::gpu::Gpu;
use shproj::{
    Backend, Channels, Chart, Environment, Image, Kind, Projector, Quantity, Sh, promised_error,
    wgpu,
};

/// RGB texels of a chart, face after face.
#[derive(Clone)]
pub struct Scene {
    pub chart: Chart,
    pub texels: Vec<[f32; 3]>,
}

impl Scene {
    pub fn black(chart: Chart) -> Self {
        Self { chart, texels: vec![[0.0; 3]; chart.texels() as usize] }
    }

    pub fn from_fn(chart: Chart, mut radiance: impl FnMut(DVec3) -> DVec3) -> Self {
        let texels = places(chart)
            .map(|[face, x, y]| radiance(chart.direction(face, x, y)).as_vec3().into());
        Self { chart, texels: texels.collect() }
    }

    /// A lopsided, noisy sky.
    pub fn noisy(chart: Chart, seed: u64) -> Self {
        let mut random = Random(seed);
        Self::from_fn(chart, |d| sky(d) * DVec3::new(random.unit(), random.unit(), random.unit()))
    }

    pub fn with(mut self, [face, x, y]: [usize; 3], colour: [f32; 3]) -> Self {
        self.texels[(face * self.chart.height() + y) * self.chart.width() + x] = colour;
        self
    }

    pub fn face(&self, face: usize) -> &[[f32; 3]] {
        self.texels.chunks(self.chart.width() * self.chart.height()).nth(face).unwrap()
    }

    pub fn environment(&self) -> Environment<'_> {
        environment(self.chart, self.texels.as_flattened(), Channels::Rgb)
    }
}

/// Tightly packed faces, one after another.
pub fn environment<T: shproj::Sample>(
    chart: Chart,
    samples: &[T],
    channels: Channels,
) -> Environment<'_> {
    let length = samples.len() / chart.faces();
    let image = |face| {
        Image::new(&samples[face * length..][..length], chart.width(), chart.height(), channels)
            .unwrap()
    };
    match chart.kind() {
        Kind::Cube => Environment::cube(std::array::from_fn(image)).unwrap(),
        _ => Environment::panorama(image(0)).unwrap(),
    }
}

/// Every texel's face, column and row.
pub fn places(chart: Chart) -> impl Iterator<Item = [usize; 3]> {
    let (width, height) = (chart.width(), chart.height());
    (0..chart.texels() as usize).map(move |i| [i / (width * height), i % width, i / width % height])
}

pub fn cube(size: usize) -> Chart {
    Chart::cube(size).unwrap()
}

pub fn panorama(width: usize, height: usize) -> Chart {
    Chart::panorama(width, height).unwrap()
}

/// Smooth, positive, and with no symmetry.
pub fn sky(d: DVec3) -> DVec3 {
    DVec3::new(
        (1.1 * d.x + 0.4 * d.y - 0.7 * d.z).exp(),
        (0.3 * d.x - 0.9 * d.y * d.z + 0.5 * d.y).exp(),
        (0.8 * d.z + 1.2 * d.x * d.y - 0.6 * d.x * d.z).exp(),
    )
}

/// A seeded linear congruential generator, for texels by the million.
pub struct Random(pub u64);

impl Random {
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn direction(&mut self) -> DVec3 {
        let (z, phi) = (2.0 * self.unit() - 1.0, std::f64::consts::TAU * self.unit());
        (shproj::glam::DVec2::from_angle(phi) * (1.0 - z * z).sqrt()).extend(z)
    }

    /// Radiance with every coefficient between -1 and 1.
    pub fn sh(&mut self, degree: usize) -> Sh {
        let rows: Vec<_> =
            (0..(degree + 1).pow(2)).map(|_| [0; 3].map(|_| 2.0 * self.unit() - 1.0)).collect();
        Sh::new(&rows, Quantity::Radiance).unwrap()
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.unit() * limit as f64) as usize
    }
}

/// Property tests are seeded and keep no files.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// The projection as it is defined, of the colours at a chart's places.
pub fn chart_sum(chart: Chart, colour: impl Fn([usize; 3]) -> DVec3, degree: usize) -> Sh {
    let light = |place @ [face, x, y]: [usize; 3]| {
        let irradiance = colour(place) * chart.solid_angle(x, y);
        Sh::directional(chart.direction(face, x, y), irradiance, degree).unwrap()
    };
    places(chart).map(light).reduce(|sum, light| sum + light).unwrap()
}

pub fn reference(environment: &Environment, degree: usize) -> Sh {
    Projector::new(Backend::Reference).unwrap().project(environment, degree).unwrap()
}

#[track_caller]
pub fn assert_close(result: &Sh, expected: &Sh, tolerance: f64, context: impl std::fmt::Debug) {
    assert_eq!(result.degree(), expected.degree(), "{context:?}");
    let error = result.error_against(expected);
    assert!(error <= tolerance, "error {error:.2e} is above {tolerance:.0e}: {context:?}");
}

/// Holds each projector to the accuracy promise.
#[track_caller]
pub fn assert_promise(
    projectors: &[&Projector],
    environment: &Environment,
    degree: usize,
    context: impl std::fmt::Debug,
) {
    let expected = reference(environment, degree);
    for projector in projectors {
        let result = projector.project(environment, degree).unwrap();
        assert_close(
            &result,
            &expected,
            promised_error(degree),
            (projector, environment, degree, &context),
        );
    }
}

/// Says past the test harness's capture that the running test skips something.
pub fn skip(what: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    std::io::stderr().write_all(format!("SKIPPED in {test}: {what}\n").as_bytes()).unwrap();
}

/// The best adapter. With none the test skips its GPU part, or fails if `SHPROJ_REQUIRE_GPU` is
/// set.
pub fn adapter() -> Option<&'static wgpu::Adapter> {
    static ADAPTER: LazyLock<Option<wgpu::Adapter>> =
        LazyLock::new(|| shproj::gpu::adapters().into_iter().next());
    if ADAPTER.is_none() {
        assert!(std::env::var_os("SHPROJ_REQUIRE_GPU").is_none(), "there is no GPU adapter");
        skip("the GPU, for lack of an adapter");
    }
    ADAPTER.as_ref()
}

/// Opening devices on several threads at once crashes some drivers.
pub static OPENING: Mutex<()> = Mutex::new(());

/// A device with those of `features` that the adapter has.
pub fn device(
    features: wgpu::Features,
    limits: wgpu::Limits,
) -> Option<(wgpu::Device, wgpu::Queue)> {
    let (adapter, _opening) = (adapter()?, OPENING.lock());
    let required_features = features & adapter.features();
    let descriptor =
        wgpu::DeviceDescriptor { required_features, required_limits: limits, ..Default::default() };
    Some(pollster::block_on(adapter.request_device(&descriptor)).unwrap())
}

pub fn gpu_with(features: wgpu::Features, limits: wgpu::Limits) -> Option<Projector> {
    device(features, limits).map(|(device, queue)| Projector::on_gpu(Gpu::on_device(device, queue)))
}

/// The shared GPU projector: default limits, with subgroups if the adapter has them.
pub fn gpu() -> Option<&'static Projector> {
    static GPU: LazyLock<Projector> =
        LazyLock::new(|| gpu_with(wgpu::Features::SUBGROUP, Default::default()).unwrap());
    adapter().map(|_| &*GPU)
}

/// The backends that are held to the reference.
pub fn fast_backends() -> Vec<&'static Projector> {
    gpu().into_iter().chain([cpu()]).collect()
}

pub fn all_backends() -> Vec<&'static Projector> {
    static REFERENCE: LazyLock<Projector> =
        LazyLock::new(|| Projector::new(Backend::Reference).unwrap());
    [fast_backends(), vec![&REFERENCE]].concat()
}

pub fn cpu() -> &'static Projector {
    static CPU: LazyLock<Projector> = LazyLock::new(|| Projector::new(Backend::Cpu).unwrap());
    &CPU
}

/// One of Cargo's variables. The GPU kit sets them again, since it runs far from where it was
/// built.
macro_rules! from_cargo {
    ($name:literal) => {
        PathBuf::from(std::env::var_os($name).unwrap_or(env!($name).into()))
    };
}

pub fn in_repository(path: &str) -> PathBuf {
    from_cargo!("CARGO_MANIFEST_DIR").join(path)
}

pub fn program() -> PathBuf {
    from_cargo!("CARGO_BIN_EXE_shproj")
}

/// Whether `SHPROJ_EXHAUSTIVE` asks for every case of each sweep.
pub fn is_exhaustive() -> bool {
    std::env::var_os("SHPROJ_EXHAUSTIVE").is_some()
}

/// Every nth of the cases, or all of them in an exhaustive run.
pub fn sweep<T>(cases: impl IntoIterator<Item = T>, nth: usize) -> impl Iterator<Item = T> {
    cases.into_iter().step_by(if is_exhaustive() { 1 } else { nth })
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn golden() -> &'static Value {
    static GOLDEN: LazyLock<Value> =
        LazyLock::new(|| read_json(in_repository("tests/golden/expected.json")));
    &GOLDEN
}

pub fn sh_from_json(rows: &Value) -> Sh {
    Sh::new(&serde_json::from_value::<Vec<[f64; 3]>>(rows.clone()).unwrap(), Quantity::Radiance)
        .unwrap()
}

#[track_caller]
pub fn assert_mentions(message: impl ToString, words: &[&str]) {
    let message = message.to_string();
    words.iter().for_each(|word| assert!(message.contains(word), "{word:?} is not in {message:?}"));
}

/// Writes a float OpenEXR file.
pub fn write_exr(path: impl AsRef<Path>, width: usize, texels: &[[f32; 3]]) {
    exr::prelude::write_rgb_file(path, width, texels.len() / width, |x, y| {
        texels[y * width + x].into()
    })
    .unwrap();
}

/// Whether an outside program answers `probe`. If not the test skips, or fails if
/// `SHPROJ_REQUIRE_TOOLS` is set.
pub fn has_tool(probe: &[&str]) -> bool {
    let found = std::process::Command::new(probe[0])
        .args(&probe[1..])
        .output()
        .is_ok_and(|output| output.status.success());
    if !found {
        assert!(std::env::var_os("SHPROJ_REQUIRE_TOOLS").is_none(), "{probe:?} does not run");
        skip(&format!("what needs {probe:?}"));
    }
    found
}
