//! What each engine reads: its files, its axes and the roughness of its levels.

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::{babylon, dds, gltf, ktx, openexr};
use crate::error::{Error, Result, unknown_name};
use crate::lighting::saved::Saved;
use crate::sphere::raster::Raster;
use crate::write::export::{AxesByKind, MIRRORED, NATIVE, THREE};

/// A form of baked maps. See [`MapSet`](crate::MapSet).
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<MapTarget>)]
#[non_exhaustive]
pub enum MapTarget {
    /// A specular and a diffuse cube, as RGBA16F in KTX2.
    #[default]
    Ktx2,
    /// The same in DDS.
    Dds,
    /// The same as floats in OpenEXR, with a strip of six faces for each level.
    Exr,
    /// The two cubes of Bevy's `EnvironmentMapLight`.
    Bevy,
    /// A prefiltered cube for three.js, from r188.
    Three,
    /// The two files of `cmgen --format=ktx`.
    Filament,
    /// Babylon.js's `.env`.
    Babylon,
    /// A glTF scene with a light in `EXT_lights_image_based`.
    Gltf,
    /// The image itself in OpenEXR, for engines that filter their own.
    Panorama,
}

/// Makes a file of some levels and their light, in the target's axes.
type Encode = fn(&[Raster], &Saved) -> Result<Vec<u8>>;

/// One of a target's files.
#[derive(Clone, Copy)]
pub(super) struct Container {
    /// What follows the environment's name.
    pub suffix: &'static str,
    /// The greatest value that it holds.
    pub brightest: f32,
    pub encode: Encode,
}

pub(super) struct Scheme {
    pub main: Container,
    pub diffuse: Option<Container>,
    pub skybox: Option<Container>,
    pub ladder: Ladder,
    /// The last level's size, by default.
    pub smallest: usize,
    pub needs_power_of_two: bool,
    /// Whether it gets a skybox without asking.
    pub needs_skybox: bool,
    /// An engine's: those of its maps, and those of its world.
    pub axes: Option<[AxesByKind; 2]>,
}

/// How roughness rises from level to level.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ladder {
    Even,
    /// The level is in proportion to r (2 - r).
    Quadratic,
    /// α doubles every [`babylon::LEVELS_AN_OCTAVE`], and is one texel at level 0.
    Babylon,
}

impl Ladder {
    /// That of a level, among `count` whose first has this size.
    pub fn roughness(self, level: usize, count: usize, size: usize) -> f64 {
        if level == 0 {
            return 0.0;
        }
        let share = level as f64 / (count - 1) as f64;
        match self {
            Self::Even => share,
            Self::Quadratic => 1.0 - (1.0 - share).sqrt(),
            Self::Babylon => {
                let alpha = (level as f64 / babylon::LEVELS_AN_OCTAVE).exp2() / size as f64;
                alpha.min(1.0).sqrt()
            }
        }
    }
}

impl MapTarget {
    pub(super) fn scheme(self) -> Scheme {
        let plain = |[main, diffuse, skybox]: [Container; 3]| Scheme {
            main,
            diffuse: Some(diffuse),
            skybox: Some(skybox),
            ladder: Ladder::Even,
            smallest: 8,
            needs_power_of_two: false,
            needs_skybox: false,
            axes: None,
        };
        let ktx2 = ["_specular.ktx2", "_diffuse.ktx2", "_skybox.ktx2"].map(ktx::version_2);
        let dds = ["_specular.dds", "_diffuse.dds", "_skybox.dds"].map(dds::container);
        let exr = ["_specular.exr", "_diffuse.exr", "_skybox.exr"].map(openexr::container);
        let engine = |axes| Scheme { diffuse: None, axes: Some(axes), ..plain(ktx2) };
        match self {
            Self::Ktx2 => plain(ktx2),
            Self::Dds => plain(dds),
            Self::Exr => plain(exr),
            // Bevy negates z as it samples a cube, and three.js x.
            Self::Bevy => Scheme { axes: Some([NATIVE, ["x,y,-z"; 2]]), ..plain(ktx2) },
            Self::Three => {
                Scheme { ladder: Ladder::Quadratic, ..engine([["x,y,z", "z,y,-x"], THREE]) }
            }
            Self::Filament => Scheme {
                main: ktx::WITH_HARMONICS,
                skybox: Some(ktx::FILAMENT_SKYBOX),
                ladder: Ladder::Quadratic,
                smallest: 16,
                needs_skybox: true,
                ..engine([MIRRORED; 2])
            },
            Self::Babylon => Scheme {
                main: babylon::CONTAINER,
                skybox: Some(dds[2]),
                ladder: Ladder::Babylon,
                smallest: 1,
                needs_power_of_two: true,
                ..engine([NATIVE; 2])
            },
            Self::Gltf => Scheme {
                main: gltf::CONTAINER,
                smallest: 16,
                needs_power_of_two: true,
                ..engine([NATIVE, MIRRORED])
            },
            Self::Panorama => Scheme {
                main: openexr::container("_panorama.exr"),
                diffuse: None,
                skybox: None,
                ..plain(exr)
            },
        }
    }

    /// What follows the environment's name in each file of maps that it can have. The first is
    /// the main one.
    ///
    /// ```
    /// assert_eq!(shproj::MapTarget::Filament.suffixes(), ["_ibl.ktx", "_skybox.ktx"]);
    /// ```
    pub fn suffixes(self) -> Vec<&'static str> {
        let Scheme { main, diffuse, skybox, .. } = self.scheme();
        [Some(main), diffuse, skybox].into_iter().flatten().map(|file| file.suffix).collect()
    }

    /// That of its skybox, if it can have one.
    pub fn skybox_suffix(self) -> Option<&'static str> {
        self.scheme().skybox.map(|file| file.suffix)
    }
}
