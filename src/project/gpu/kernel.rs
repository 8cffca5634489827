//! The kernels, each assembled from the files in `shaders/`.

use strum::VariantArray;

use super::low_basis::{self, LOW_DEGREE};
use super::unroll::unroll;
use super::volume::Volume;
use crate::environment::texels::Encoding;
use crate::error::limits::MAX_DEGREE;
use crate::project::grid::POINTS;
use crate::sphere::fold::OCTANTS;

/// The side of the square of folded samples that a workgroup takes in one step, at a low degree.
pub(crate) const SQUARE: usize = 8;
/// Threads in a workgroup that projects.
pub(crate) const THREADS: usize = SQUARE * SQUARE;
pub(super) const REDUCE_THREADS: usize = 256;
/// Above [`LOW_DEGREE`]: the folded samples that a thread holds, and the l between two reductions.
pub(super) const HELD: usize = 4;
pub(super) const RUN: usize = 8;
/// The fewest threads in a subgroup for which the kernels have room.
pub(super) const LEAST_SUBGROUP: usize = 4;
/// The vectors of four that hold a number for each band.
pub(super) const BAND_VECTORS: usize = MAX_DEGREE / 4 + 1;
/// The most workgroups along x, in a step on projected probes.
pub(super) const ROW: usize = 1 << 12;
/// The highest degree at which subgroup sums beat shared memory.
const SUBGROUP_DEGREE: usize = 4;

/// Where a kernel's texels come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Loader {
    Grid,
    Chunk,
    Texture,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Condense(Loader),
    Low {
        loader: Loader,
        degree: usize,
        subgroups: bool,
    },
    Any(Loader),
    /// As `Any`, for a list of rays in the place of the grid.
    Rays,
    Reduce,
    Blur,
    Finish(Finish),
}

/// A step on probes that are already projected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Finish {
    Window,
    DeringLow,
    DeringHigh,
    Blend,
    Store,
}

/// The name and the WGSL of every kernel that `shproj` may compile. Each entry point is `main`.
///
/// They are for checking with other compilers. Their names and bindings may change in any release.
///
/// ```
/// for (name, wgsl) in shproj::gpu::kernel_sources() {
///     assert!(wgsl.contains("fn main("), "{name}");
/// }
/// ```
pub fn kernel_sources() -> impl Iterator<Item = (String, String)> {
    Kernel::all().into_iter().map(|kernel| (kernel.name(), kernel.wgsl()))
}

macro_rules! shader {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../../shaders/", $name, ".wgsl"))),+)
    };
}

pub(super) const EVALUATE: &str = shader!("evaluate", "volumes");

impl Kernel {
    /// The kernel that takes samples to coefficients.
    pub fn project(loader: Loader, degree: usize, has_subgroups: bool) -> Self {
        if degree > LOW_DEGREE {
            return Self::Any(loader);
        }
        Self::Low { loader, degree, subgroups: has_subgroups && degree <= SUBGROUP_DEGREE }
    }

    fn all() -> Vec<Self> {
        let mut kernels = vec![
            Self::Condense(Loader::Chunk),
            Self::Condense(Loader::Texture),
            Self::Rays,
            Self::Reduce,
            Self::Blur,
        ];
        for loader in [Loader::Grid, Loader::Texture] {
            for degree in 0..=MAX_DEGREE {
                kernels.extend(
                    [false, true].map(|has_subgroups| Self::project(loader, degree, has_subgroups)),
                );
            }
        }
        kernels.extend(Finish::VARIANTS.iter().copied().map(Self::Finish));
        kernels.dedup();
        kernels
    }

    pub fn loader(self) -> Loader {
        match self {
            Self::Condense(loader) | Self::Low { loader, .. } | Self::Any(loader) => loader,
            Self::Rays | Self::Reduce | Self::Blur | Self::Finish(_) => Loader::Grid,
        }
    }

    pub fn name(self) -> String {
        let loader = format!("{:?}", self.loader()).to_lowercase();
        match self {
            Self::Condense(_) => format!("condense_{loader}"),
            Self::Low { degree, subgroups: false, .. } => format!("degree{degree}_{loader}"),
            Self::Low { degree, subgroups: true, .. } => {
                format!("degree{degree}_{loader}_subgroups")
            }
            Self::Any(_) => format!("any_{loader}"),
            Self::Rays => "any_rays".into(),
            Self::Reduce => "reduce".into(),
            Self::Blur => "blur".into(),
            Self::Finish(step) => step.to_string(),
        }
    }

    pub fn wgsl(self) -> String {
        let mut constants = vec![
            ("POINTS", POINTS),
            ("OCTANTS", OCTANTS),
            ("SQUARE", SQUARE),
            ("THREADS", THREADS),
            ("REDUCE_THREADS", REDUCE_THREADS),
            ("HELD", HELD),
            ("RUN", RUN),
            ("MOST_RUNS", MAX_DEGREE / RUN + 1),
            ("LEAST_SUBGROUP", LEAST_SUBGROUP),
            ("RGBE", Encoding::Rgbe as usize),
            ("HALF", Encoding::Half as usize),
        ];
        let mut source = String::from(shader!("plan"));
        source += match self.loader() {
            Loader::Grid => shader!("load_grid"),
            Loader::Chunk => shader!("load_chunk"),
            Loader::Texture => shader!("load_texture"),
        };
        match self {
            Self::Condense(_) => source += shader!("condense"),
            Self::Low { degree, subgroups, .. } => {
                constants.extend([
                    ("GROUPS", low_basis::groups(degree)),
                    ("SLOTS", low_basis::slots(degree)),
                ]);
                source += &shader!("basis_low").replace("@cases", &low_basis::cases(degree));
                source += shader!("fold", "gather_mirrors", "sums", "stash", "project_low");
                source +=
                    if subgroups { shader!("share_subgroup") } else { shader!("share_memory") };
            }
            Self::Any(_) | Self::Rays => {
                source += if self == Self::Rays {
                    shader!("gather_rays")
                } else {
                    shader!("gather_mirrors")
                };
                source += shader!("fold", "sums", "stash", "project_any", "share_memory");
            }
            Self::Reduce => source += shader!("sums", "reduce"),
            Self::Blur => source = shader!("blur").into(),
            Self::Finish(step) => {
                constants.extend([
                    ("BAND_VECTORS", BAND_VECTORS),
                    ("ROW", ROW),
                    ("L2", Volume::L2 as usize),
                    ("AMBIENT_CUBE", Volume::AmbientCube as usize),
                ]);
                source = shader!("probes").into();
                source += match step {
                    Finish::Window => shader!("window"),
                    Finish::DeringLow => shader!("dering", "dering_low"),
                    Finish::DeringHigh => shader!("evaluate", "dering", "dering_high"),
                    Finish::Blend => shader!("blend"),
                    // The readers of volumes are here so that every compiler sees them.
                    Finish::Store => shader!("evaluate", "volumes", "store"),
                };
            }
        }
        let declarations =
            constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n"));
        declarations.collect::<String>() + &unroll(&source, &constants)
    }
}

/// The offset of each member of a WGSL struct, and then its size.
#[cfg(test)]
pub(super) fn layout_of(name: &str) -> Vec<(String, usize)> {
    let kernel = if name == "Settings" {
        Kernel::Finish(Finish::Blend)
    } else {
        Kernel::Condense(Loader::Chunk)
    };
    let module = wgpu::naga::front::wgsl::parse_str(&kernel.wgsl()).unwrap();
    let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
    let wgpu::naga::TypeInner::Struct { members, span } = &ty.inner else {
        panic!("{name} is no struct")
    };
    let offsets =
        members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize));
    offsets.chain([("size".into(), *span as usize)]).collect()
}

/// Asserts that a Rust struct has the layout of the WGSL struct of the same name.
#[cfg(test)]
macro_rules! assert_shared_layout {
    ($name:ident: $($field:ident)*) => {
        let ours = [
            $((stringify!($field), std::mem::offset_of!($name, $field)),)*
            ("size", size_of::<$name>()),
        ];
        let theirs = crate::project::gpu::kernel::layout_of(stringify!($name));
        assert_eq!(theirs, ours.map(|(field, offset)| (field.to_string(), offset)));
    };
}
#[cfg(test)]
pub(super) use assert_shared_layout;
