//! Options that mean the same in every command that takes them.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, RangedU64ValueParser, TypedValueParser};
use shproj::gpu::Gpu;
use shproj::strum::{EnumMessage, VariantArray};
use shproj::{
    Backend, Environment, Layout, MAX_DEGREE, MapTarget, NonFinite, OpenOptions, Packing,
    Projector, Target,
};

use super::failure::{Failure, Result};

pub fn degree_parser() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(0..=MAX_DEGREE as u64)
}

/// Parses one of the library's enums. The first paragraph of each choice's documentation is its
/// help.
pub fn choice<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray
        + EnumMessage
        + Into<&'static str>
        + FromStr<Err = shproj::Error>
        + Copy
        + Send
        + Sync,
{
    let describe = |&choice: &T| {
        let help = choice
            .get_documentation()
            .unwrap_or_default()
            .lines()
            .take_while(|line| !line.is_empty());
        let help = Vec::from_iter(help).join(" ");
        PossibleValue::new(choice.into()).help(help.trim_end_matches('.').to_owned())
    };
    PossibleValuesParser::new(T::VARIANTS.iter().map(describe)).try_map(|name| name.parse())
}

#[derive(Args)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// How the sphere is laid out [default: by the image's shape].
    #[arg(long, value_parser = choice::<Layout>())]
    layout: Option<Layout>,
    /// Take the texels as linear, whatever the file declares: for occlusion and other data maps.
    #[arg(long)]
    linear: bool,
    /// Take integer texels, and floats that declare a curve, as sRGB.
    #[arg(long, conflicts_with = "linear")]
    srgb: bool,
    /// Leave colours in the primaries that they are stored in, and do not convert to Rec. 709.
    #[arg(long)]
    keep_primaries: bool,
    /// How integer RGBA holds HDR: none, rgbm:R, rgbm-sqrt:R, rgbd or rgb32f.
    #[arg(long)]
    packing: Option<Packing>,
    /// What to do with NaN and infinite texels.
    #[arg(long, default_value_t, value_parser = choice::<NonFinite>(), value_name = "POLICY")]
    non_finite: NonFinite,
}

impl InputOptions {
    pub fn open(&self, paths: &[PathBuf]) -> shproj::Result<Environment<'static>> {
        self.options().open(paths)
    }

    /// Those that were given, as they are typed.
    pub fn words(&self) -> Vec<String> {
        let flags = [
            (self.linear, "--linear"),
            (self.srgb, "--srgb"),
            (self.keep_primaries, "--keep-primaries"),
        ];
        let mut words = Vec::from_iter(self.layout.map(|layout| format!("--layout {layout}")));
        words.extend(
            flags.into_iter().filter(|(is_given, _)| *is_given).map(|(_, flag)| flag.into()),
        );
        words.extend(self.packing.map(|packing| format!("--packing {packing}")));
        if self.non_finite != NonFinite::default() {
            words.push(format!("--non-finite {}", self.non_finite));
        }
        words
    }

    pub fn options(&self) -> OpenOptions {
        OpenOptions::new()
            .layout(self.layout)
            .linear(self.linear)
            .srgb(self.srgb)
            .keep_primaries(self.keep_primaries)
            .packing(self.packing)
            .non_finite(self.non_finite)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Backend")]
pub struct HardwareOptions {
    /// The GPU: a number or part of a name from `shproj adapters`.
    #[arg(long)]
    adapter: Option<String>,
    /// CPU threads [default: all cores].
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl HardwareOptions {
    pub fn start_threads(&self) -> Result {
        let Some(threads) = self.threads else { return Ok(()) };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build_global();
        pool.map_err(|error| {
            Failure::Failed(format!("cannot start {threads} threads: {error}; ask for fewer"))
        })
    }

    pub fn gpu(&self) -> Result<Gpu> {
        Ok(Gpu::open(self.adapter.as_deref())?)
    }

    fn projector(&self, backend: Backend) -> Result<Projector> {
        Ok(match backend {
            Backend::Gpu => Projector::on_gpu(self.gpu()?),
            _ => Projector::new(backend)?,
        })
    }
}

#[derive(Args)]
#[command(next_help_heading = "Backend")]
pub struct BackendOptions {
    /// What does the arithmetic. With `--adapter`, auto means gpu.
    #[arg(long, default_value_t, value_parser = choice::<Backend>())]
    backend: Backend,
    #[command(flatten)]
    hardware: HardwareOptions,
}

impl BackendOptions {
    pub fn start(&self) -> Result<Projector> {
        self.start_threads()?;
        self.projector()
    }

    pub fn start_threads(&self) -> Result {
        self.hardware.start_threads()
    }

    /// The options that can change a result.
    pub fn identity(&self) -> String {
        format!("{:?} {:?}", self.backend, self.hardware.adapter)
    }

    pub fn projector(&self) -> Result<Projector> {
        match (self.backend, &self.hardware.adapter) {
            (backend, None) => self.hardware.projector(backend),
            (Backend::Auto | Backend::Gpu, Some(_)) => self.hardware.projector(Backend::Gpu),
            _ => {
                Err(Failure::Usage("`--adapter` chooses a GPU, so it needs `--backend gpu`".into()))
            }
        }
    }
}

/// Takes the name of a target of either kind.
pub fn target_parser() -> PossibleValuesParser {
    let mut names: Vec<_> = choice::<Target>().possible_values().into_iter().flatten().collect();
    for target in choice::<MapTarget>().possible_values().into_iter().flatten() {
        let help = format!("With `--bake`: {}", target.get_help().cloned().unwrap_or_default());
        let with_help = |value: &PossibleValue, help| value.clone().help(help);
        match names.iter_mut().find(|name| name.get_name() == target.get_name()) {
            Some(name) => {
                let first = name.get_help().cloned().unwrap_or_default();
                *name = with_help(name, format!("{first}. {help}"));
            }
            None => names.push(with_help(&target, help)),
        }
    }
    PossibleValuesParser::new(names)
}
